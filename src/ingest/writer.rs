//! The library, with the right to change its documents. Nothing outside `ingest` can make one.

use std::{ops::Deref, sync::Arc};

use crate::{
    connector::ConnectorStore,
    library::Library,
    models::ModelLoader,
    store::{DocumentWriter, Store},
};

pub struct LibraryWriter {
    library: Arc<Library>,
    pub document_writer: DocumentWriter,
    pub connector_store: ConnectorStore,
    pub loader: Arc<ModelLoader>,
}

impl LibraryWriter {
    pub fn new(library: Arc<Library>, loader: Arc<ModelLoader>, store: &Store) -> Self {
        Self {
            library,
            document_writer: store.document_writer.clone(),
            connector_store: store.into(),
            loader,
        }
    }
}

impl Deref for LibraryWriter {
    type Target = Arc<Library>;

    fn deref(&self) -> &Self::Target {
        &self.library
    }
}
