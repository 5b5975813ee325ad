//! Commits changed documents: the policy places them, the store saves them, and the index follows the store.

use anyhow::Result;
use citewell_core::{
    document::{Body, Content, Document, Passage, Placement, Presence, Reason},
    id::Fingerprint,
};
use citewell_extract::Extraction;
use citewell_models::{Pair, Vector};

use super::writer::LibraryWriter;
use crate::{
    library::{
        ChangeLock, Policy,
        index::{Contents, Entry, Update},
        vector_key,
    },
    store::{Change, Revision, StoredDocument},
};

const PASSAGES_PER_COMMIT: usize = 10_000;
const DOCUMENTS_PER_COMMIT: usize = 500;

/// A document's new facts, and its new text if that changed.
pub struct Edit {
    pub document: Document,
    pub body: Option<Body>,
}

impl Edit {
    pub async fn read(mut document: Document, extraction: Extraction, version: Fingerprint) -> Result<Self> {
        let (content, body) = tokio::task::spawn_blocking(|| extraction.into_body(version)).await?;
        document.content = content;
        document.presence = Presence::Present;
        Ok(Self {
            document,
            body: Some(body),
        })
    }

    /// Whether the file's bytes were read, so that its version stands for them.
    pub fn has_content(&self) -> bool {
        self.document.content.version != Fingerprint::default()
    }

    /// Drops the text. The record stays, for the audit and in case the file turns up under another name.
    pub fn removal(mut document: Document, presence: Presence) -> Self {
        document.presence = presence;
        document.stamp = String::new();
        Self {
            document,
            body: Some(Body::default()),
        }
    }
}

/// Gathers edits for one commit.
#[derive(Default)]
pub struct Batch {
    edits: Vec<Edit>,
    passages: usize,
}

impl Batch {
    pub fn add(&mut self, edit: Edit) {
        self.passages += edit.body.as_ref().map_or(0, |body| body.passages.len());
        self.edits.push(edit);
    }

    pub fn is_full(&self) -> bool {
        self.passages >= PASSAGES_PER_COMMIT || self.edits.len() >= DOCUMENTS_PER_COMMIT
    }

    /// Empties it, and returns how many of its documents were indexed.
    pub async fn commit(&mut self, library: &LibraryWriter) -> Result<u64> {
        let edits = std::mem::take(self).edits;
        if edits.is_empty() {
            return Ok(0);
        }
        let lock = library.lock_changes().await;
        let policy = library.snapshot().policy.clone();
        let changes: Vec<_> = edits.into_iter().map(|edit| placed(&policy, edit)).collect();
        let indexed = changes
            .iter()
            .filter(|change| matches!(change.placement, Placement::Indexed(_)))
            .count();
        library.document_writer.save(&changes).await?;
        drop(changes);
        update_index(library, &lock).await?;
        library.has_new_text.notify_one();
        Ok(indexed as u64)
    }
}

/// Gives a document new text from the same bytes. All else about it stays as the sync has it by now.
pub async fn commit_text(library: &LibraryWriter, edit: Edit) -> Result<()> {
    let lock = library.lock_changes().await;
    let Some(stored) = library.documents.document(edit.document.id).await? else {
        return Ok(());
    };
    if stored.document.presence != Presence::Present || stored.document.content.version != edit.document.content.version
    {
        return Ok(());
    }
    let document = Document {
        content: Content {
            saved: stored.document.content.saved,
            ..edit.document.content
        },
        ..stored.document
    };
    library
        .document_writer
        .save(&[placed(
            &library.snapshot().policy,
            Edit {
                document,
                body: edit.body,
            },
        )])
        .await?;
    library.has_new_text.notify_one();
    update_index(library, &lock).await
}

pub fn placed(policy: &Policy, Edit { document, body }: Edit) -> Change {
    let placement = policy.place(&document);
    if let Placement::Held(hold) = &placement
        && hold.reason == Reason::UnknownLabel
    {
        metrics::counter!("citewell_label_failures_total", "cause" => "unknown").increment(1);
        let labels = document
            .content
            .labels
            .iter()
            .chain(document.item.iter().flat_map(|item| &item.labels));
        let labels: Vec<_> = labels.map(|label| label.label_id.to_string()).collect();
        tracing::warn!(document = %document.id, source = document.source, ?labels, "held: its label is not in the catalogue");
    }
    Change {
        document,
        placement,
        body,
    }
}

/// Gives the index every change that it lacks.
pub async fn update_index(library: &LibraryWriter, lock: &ChangeLock<'_>) -> Result<()> {
    let mut position = match library.index.position(library.documents.revision().await?).await? {
        Some(position) => position,
        None => {
            library.document_writer.set_rebuilding(true).await?;
            library.refresh_locked(lock).await?;
            library.index.clear().await?;
            Revision::default()
        }
    };
    loop {
        let mut updates = Vec::new();
        let mut passages = 0;
        for stored in library.documents.changes_after(position).await? {
            position = stored.revision;
            updates.push(Update {
                document: stored.document.id,
                contents: contents(library, &stored).await?,
            });
            passages += stored.document.content.passages as usize;
            if passages >= PASSAGES_PER_COMMIT {
                break;
            }
        }
        if updates.is_empty() {
            library.document_writer.set_rebuilding(false).await?;
            library.document_writer.set_indexed_revision(position).await?;
            return library.refresh_locked(lock).await;
        }
        library.index.apply(updates, position).await?;
    }
}

async fn contents(library: &LibraryWriter, stored: &StoredDocument) -> Result<Option<Contents>> {
    let (document, Some(class)) = (&stored.document, stored.class) else {
        return Ok(None);
    };
    let vectors = library.documents.vectors(document.id).await?;
    let preferred = library.loader.models().map(|models| models.pair());
    let entry = |(position, passage): (usize, Passage)| {
        let vector = preferred
            .into_iter()
            .chain(Pair::ALL)
            .filter(|_| !vectors.is_empty())
            .find_map(|pair| {
                let stored = vectors.get(vector_key(pair, document, &passage).as_str())?;
                Some((pair, Vector::from_bytes(stored)))
            });
        (Entry::new(document, position, passage), vector)
    };
    let entries = library
        .documents
        .passages(document.id)
        .await?
        .into_iter()
        .enumerate()
        .map(entry)
        .collect();
    let profile = library.snapshot().policy.profile(
        &document.source,
        &document.path,
        &document.title(),
        &document.content.markers,
    );
    Ok(Some(Contents {
        class,
        tags: profile.tags(),
        entries,
    }))
}
