//! The index only proposes a passage. This asks the store whether the audience may still read its document.

use std::collections::HashMap;

use citewell_core::{
    access::{Audience, decide},
    id::DocumentId,
};

use crate::library::{Confirmed, Library, index::Entry};

pub struct Confirmer<'a> {
    library: &'a Library,
    audience: &'a Audience,
    known: HashMap<DocumentId, Option<Confirmed>>,
    unchecked: Vec<DocumentId>,
    /// Why a document that might have answered couldn't be checked.
    pub outage: Option<anyhow::Error>,
}

impl<'a> Confirmer<'a> {
    pub fn new(library: &'a Library, audience: &'a Audience) -> Self {
        Self {
            library,
            audience,
            known: HashMap::new(),
            unchecked: vec![],
            outage: None,
        }
    }

    /// The entry's document, if the store still has that version and the audience may read it.
    pub async fn confirm(&mut self, entry: &Entry) -> Option<Confirmed> {
        let confirmed = self.document(entry.document).await?;
        (confirmed.document.content.version == entry.version).then(|| confirmed.clone())
    }

    /// In whichever version it has now, if the audience may read it.
    pub async fn document(&mut self, id: DocumentId) -> Option<&Confirmed> {
        if !self.known.contains_key(&id) {
            let readable = self.look_up(id).await;
            self.known.insert(id, readable);
        }
        self.known.get(&id)?.as_ref()
    }

    /// For a document without which the answer would mislead: failing to check it is an outage.
    pub async fn require(&mut self, entry: &Entry) -> anyhow::Result<Option<Confirmed>> {
        let confirmed = self.confirm(entry).await;
        anyhow::ensure!(
            !self.unchecked.contains(&entry.document),
            "a document that bears on the answer can't be checked"
        );
        Ok(confirmed)
    }

    async fn look_up(&mut self, document: DocumentId) -> Option<Confirmed> {
        match self.library.confirm(document, None).await {
            Ok(found) => found.filter(|found| decide(&found.protection, self.audience).is_ok()),
            Err(outage) => {
                tracing::warn!(%document, error = format!("{outage:#}"), "a document is withheld");
                self.unchecked.push(document);
                self.outage = Some(outage);
                None
            }
        }
    }
}
