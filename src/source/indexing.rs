//! The way of a change: placed by the policy, saved in the store, and followed by the index.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::{Library, Policy, embedding};
use crate::{
    document::{Document, Passage, Placement, Presence, Reason},
    extract::Extraction,
    id::Fingerprint,
    index::{Contents, Entry, Update},
    models::{Pair, Vector},
    store::{Change, Filed, Revision},
};

const PASSAGES_PER_COMMIT: usize = 10_000;
const DOCUMENTS_PER_COMMIT: usize = 500;
/// So that documents become searchable as a long import goes.
const COMMIT_EVERY: Duration = Duration::from_secs(2);

/// A document's new facts, and its new text if that changed.
pub struct Edit {
    pub document: Document,
    pub passages: Option<Vec<Passage>>,
}

impl Edit {
    pub async fn read(mut document: Document, extraction: Extraction, version: Fingerprint) -> Result<Self> {
        let (content, passages) = tokio::task::spawn_blocking(|| extraction.into_passages(version)).await?;
        (document.content, document.presence) = (content, Presence::Present);
        Ok(Self { document, passages: Some(passages) })
    }

    /// Drops the text. The record stays, for the audit and in case the file turns up under another name.
    pub fn removal(mut document: Document, presence: Presence) -> Self {
        (document.presence, document.stamp) = (presence, String::new());
        Self { document, passages: Some(vec![]) }
    }
}

/// Gathers edits into commits of a bounded size.
pub struct Batch<'a> {
    library: &'a Library,
    edits: Vec<Edit>,
    passages: usize,
    since: Instant,
    indexed: u64,
}

impl<'a> Batch<'a> {
    pub fn new(library: &'a Library) -> Self {
        Self { library, edits: vec![], passages: 0, since: Instant::now(), indexed: 0 }
    }

    pub async fn add(&mut self, edit: Edit) -> Result<()> {
        self.passages += edit.passages.as_ref().map_or(0, Vec::len);
        self.edits.push(edit);
        let is_full = self.passages >= PASSAGES_PER_COMMIT || self.edits.len() >= DOCUMENTS_PER_COMMIT;
        if is_full || self.since.elapsed() > COMMIT_EVERY { self.commit().await.map(drop) } else { Ok(()) }
    }

    /// Returns how many documents this batch has indexed in all.
    pub async fn commit(&mut self) -> Result<u64> {
        if !self.edits.is_empty() {
            let _writing = self.library.writing.lock().await;
            let policy = self.library.view().policy.clone();
            let changes: Vec<_> = self.edits.drain(..).map(|edit| placed(&policy, edit)).collect();
            self.indexed +=
                changes.iter().filter(|change| matches!(change.placement, Placement::Indexed(_))).count() as u64;
            self.library.store.save(&changes).await?;
            drop(changes);
            self.library.catch_up().await?;
            self.library.has_new_text.notify_one();
        }
        (self.passages, self.since) = (0, Instant::now());
        Ok(self.indexed)
    }
}

fn placed(policy: &Policy, Edit { document, passages }: Edit) -> Change {
    let placement = policy.place(&document);
    if let Placement::Held(hold) = &placement
        && hold.reason == Reason::UnknownLabel
    {
        metrics::counter!("citewell_label_failures_total", "cause" => "unknown").increment(1);
        let labels = document.content.labels.iter().chain(document.item.iter().flat_map(|item| &item.labels));
        let labels: Vec<_> = labels.map(|label| label.label_id.to_string()).collect();
        tracing::warn!(document = %document.id, source = document.source, ?labels, "held: its label is not in the catalogue");
    }
    Change { document, placement, passages }
}

impl Library {
    /// Places every document again if the policy has changed, and rebuilds or updates the index. Reads no files.
    pub(super) async fn apply_policy(&self) -> Result<()> {
        let _writing = self.writing.lock().await;
        let (policy, store) = (self.view().policy.clone(), &self.store);
        if store.setting("policy").await?.as_deref() != Some(policy.fingerprint.as_str()) {
            let mut seen = Revision::default();
            while let page = store.changes_after(seen).await?
                && let Some(last) = page.last()
            {
                seen = last.revision;
                let changes: Vec<_> = page.into_iter().filter_map(|filed| replaced(&policy, filed)).collect();
                store.save(&changes).await?;
            }
            for name in store.sources().await?.keys().filter(|name| self.config.source(name).is_none()) {
                store.forget_source(name).await?;
            }
            store.review_everything().await?;
            store.set("policy", policy.fingerprint.as_str()).await?;
            self.has_new_text.notify_one();
        }
        self.catch_up().await
    }

    /// Gives the index every change that it lacks. The caller holds `writing`.
    pub(super) async fn catch_up(&self) -> Result<()> {
        let mut position = match self.index.position(self.store.revision().await?).await? {
            Some(position) => position,
            None => self.index.clear().await.map(|()| Revision::default())?,
        };
        loop {
            let (mut updates, mut passages) = (Vec::new(), 0);
            for filed in self.store.changes_after(position).await? {
                position = filed.revision;
                updates.push(Update { document: filed.document.id, contents: self.contents(&filed).await? });
                passages += filed.document.content.passages as usize;
                if passages >= PASSAGES_PER_COMMIT {
                    break;
                }
            }
            if updates.is_empty() {
                return self.refresh_view().await;
            }
            self.index.apply(updates, position).await?;
        }
    }

    async fn contents(&self, filed: &Filed) -> Result<Option<Contents>> {
        let (document, Some(class)) = (&filed.document, filed.class) else { return Ok(None) };
        let vectors = self.store.vectors(document.id).await?;
        let preferred = self.models().map(|models| models.pair());
        let entry = |(position, passage): (usize, Passage)| {
            let vector = preferred.into_iter().chain(Pair::ALL).filter(|_| !vectors.is_empty()).find_map(|pair| {
                let stored = vectors.get(embedding::vector_key(pair, document, &passage).as_str())?;
                Some((pair, Vector::from_bytes(stored)?))
            });
            (Entry::new(document, position, passage), vector)
        };
        let entries = self.store.passages(document.id).await?.into_iter().enumerate().map(entry).collect();
        let profile =
            self.view().policy.profile(&document.source, &document.path, &document.title(), &document.content.markers);
        Ok(Some(Contents { class, tags: profile.tags(), entries }))
    }
}

/// The change that a new policy makes to a document, if any.
fn replaced(policy: &Policy, filed: Filed) -> Option<Change> {
    match policy.place(&filed.document) {
        placement if filed.is_placed(&placement) => None,
        Placement::Gone => Some(placed(policy, Edit::removal(filed.document, Presence::Retired))),
        _ => Some(placed(policy, Edit { document: filed.document, passages: None })),
    }
}
