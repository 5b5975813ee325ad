//! The index only proposes a passage. This asks the store whether the audience may still read its document.

use std::collections::HashMap;

use citewell_core::{
    access::{Audience, decide},
    id::DocumentId,
};
use parking_lot::Mutex;

use crate::library::{Confirmed, Library, index::Entry};

pub struct Confirmer<'a> {
    library: &'a Library,
    audience: &'a Audience,
    checks: Mutex<Checks>,
}

#[derive(Default)]
struct Checks {
    known: HashMap<DocumentId, Option<Confirmed>>,
    failed: Vec<DocumentId>,
    last_failure: Option<anyhow::Error>,
}

impl<'a> Confirmer<'a> {
    pub fn new(library: &'a Library, audience: &'a Audience) -> Self {
        Self {
            library,
            audience,
            checks: Mutex::default(),
        }
    }

    /// The entry's document, if the store still has that version and the audience may read it.
    pub async fn confirm(&self, entry: &Entry) -> Option<Confirmed> {
        let confirmed = self.document(entry.document).await?;
        (confirmed.document.content.version == entry.version).then_some(confirmed)
    }

    /// In whichever version it has now, if the audience may read it.
    pub async fn document(&self, id: DocumentId) -> Option<Confirmed> {
        if let Some(known) = self.checks.lock().known.get(&id) {
            return known.clone();
        }
        let readable = self.look_up(id).await;
        self.checks.lock().known.insert(id, readable.clone());
        readable
    }

    /// For a document without which the answer would mislead: failing to check it is an outage.
    pub async fn require(&self, entry: &Entry) -> anyhow::Result<Option<Confirmed>> {
        let confirmed = self.confirm(entry).await;
        anyhow::ensure!(
            !self.checks.lock().failed.contains(&entry.document),
            "a document that bears on the answer can't be checked"
        );
        Ok(confirmed)
    }

    /// Why a document that might have answered couldn't be checked.
    pub fn into_failure(self) -> Option<anyhow::Error> {
        self.checks.into_inner().last_failure
    }

    async fn look_up(&self, document: DocumentId) -> Option<Confirmed> {
        match self.library.confirm(document, None).await {
            Ok(found) => found.filter(|found| decide(&found.protection, self.audience).is_ok()),
            Err(failure) => {
                tracing::warn!(%document, error = format!("{failure:#}"), "a document is withheld");
                let mut checks = self.checks.lock();
                checks.failed.push(document);
                checks.last_failure = Some(failure);
                None
            }
        }
    }
}
