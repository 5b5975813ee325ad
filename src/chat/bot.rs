//! What all turns on one platform share.

use std::sync::Arc;

use tokio::sync::Mutex;

use super::{audience::Audiences, platform::Platform, store::ChatStore};
use crate::{answer::Answerer, ingest::DroppedFileReader, library::Library, purview::Purview, store::Front};

/// Citewell on one chat platform.
pub struct Bot {
    pub answerer: Arc<Answerer>,
    pub(super) purview: Purview,
    pub(super) platform: Arc<dyn Platform>,
    pub(super) audiences: Audiences,
    pub files: DroppedFileReader,
    /// Held while a help channel's post is answered, so that one is at a time.
    pub(super) post_lock: Mutex<()>,
    store: ChatStore,
}

impl Bot {
    pub fn new(
        answerer: Arc<Answerer>,
        purview: Purview,
        files: DroppedFileReader,
        platform: Arc<dyn Platform>,
        store: ChatStore,
    ) -> Self {
        let audiences = Audiences::new(answerer.library.clone(), platform.clone(), store.rooms.clone());
        Self {
            answerer,
            purview,
            platform,
            audiences,
            files,
            post_lock: Mutex::default(),
            store,
        }
    }

    pub fn front(&self) -> Front {
        self.platform.front()
    }

    pub fn library(&self) -> &Library {
        &self.answerer.library
    }

    pub fn store(&self) -> &ChatStore {
        &self.store
    }
}
