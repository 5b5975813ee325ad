//! What all turns on one platform share.

use std::sync::Arc;

use super::{audience::Audiences, platform::Platform, store::ChatStore};
use crate::{answer::Answerer, library::Library, purview::Purview, store::Front};

/// Citewell on one chat platform.
pub struct Bot {
    pub answerer: Arc<Answerer>,
    pub(super) purview: Purview,
    pub(super) platform: Arc<dyn Platform>,
    pub(super) audiences: Audiences,
    store: ChatStore,
}

impl Bot {
    pub fn new(answerer: Arc<Answerer>, purview: Purview, platform: Arc<dyn Platform>, store: ChatStore) -> Self {
        let audiences = Audiences::new(answerer.library.clone(), platform.clone(), store.rooms.clone());
        Self {
            answerer,
            purview,
            platform,
            audiences,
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
