//! Whether a document still has the words that were quoted from it, which are known only by their fingerprints.

use std::{collections::HashSet, sync::Arc, time::Duration};

use anyhow::{Result, anyhow};
use citewell_core::{
    document::{Document, HEADING_SEPARATOR, Passage},
    id::{DocumentId, Fingerprint},
};
use moka::future::Cache;

use super::Library;

/// The fingerprints in each version of a document. They are cached, since all of a document's answers are reviewed
/// together when it changes.
pub(super) struct WordingCache(Cache<(DocumentId, Fingerprint), Arc<HashSet<Fingerprint>>>);

impl Default for WordingCache {
    fn default() -> Self {
        let cache = Cache::builder()
            .time_to_live(Duration::from_secs(20))
            .weigher(|_, wording: &Arc<HashSet<_>>| wording.len().try_into().unwrap_or(u32::MAX))
            .max_capacity(500_000);
        Self(cache.build())
    }
}

impl Library {
    /// Each of `wording` is of a sentence, a heading or a passage.
    pub async fn has_wording(&self, document: &Document, wording: &[Fingerprint]) -> Result<bool> {
        let version = &document.content.version;
        let read = async {
            let passages = self.documents.passages_of_version(document.id, version).await?;
            let all = tokio::task::spawn_blocking(move || passages.iter().flat_map(fingerprints).collect());
            anyhow::Ok(Arc::new(all.await?))
        };
        let key = (document.id, version.clone());
        let all = self.wordings.0.try_get_with_by_ref(&key, read).await;
        let all = all.map_err(|error| anyhow!("{error:#}"))?;
        // No passages means that the document has just changed. It may change back, so that result isn't cached.
        if all.is_empty() {
            self.wordings.0.invalidate(&key).await;
        }
        Ok(wording.iter().all(|piece| all.contains(piece)))
    }
}

fn fingerprints(passage: &Passage) -> impl Iterator<Item = Fingerprint> {
    let headings = passage.heading.iter().flat_map(|trail| trail.split(HEADING_SEPARATOR));
    let sentences = passage.sentences.iter().map(|sentence| sentence.text.as_str());
    headings
        .chain(sentences)
        .map(Fingerprint::of)
        .chain([Fingerprint::of(passage.text())])
}
