//! What a connector may touch in the store.

use crate::store::{Documents, PushedItems, Store, SyncMarks};

/// It can change no document: a connector only reports.
#[derive(Clone)]
pub struct ConnectorStore {
    pub documents: Documents,
    pub sync_marks: SyncMarks,
    pub pushed_items: PushedItems,
}

impl From<&Store> for ConnectorStore {
    fn from(store: &Store) -> Self {
        Self {
            documents: store.documents.clone(),
            sync_marks: store.sync_marks.clone(),
            pushed_items: store.pushed_items.clone(),
        }
    }
}
