//! Applies a changed policy to the stored documents, each of which follows its file to the source that has it now.

use std::path::Path;

use anyhow::Result;
use citewell_core::document::{Body, Document, Presence, Reason, Root};

use super::{
    commit::{Edit, placed, update_index},
    writer::LibraryWriter,
};
use crate::{
    library::{ChangeLock, Policy},
    store::{Change, Documents, Revision, StoredDocument},
};

/// Places every document again if the policy has changed, and rebuilds or updates the index. Reads no files.
pub async fn apply_policy(library: &LibraryWriter, lock: &ChangeLock<'_>) -> Result<()> {
    let policy = library.snapshot().policy.clone();
    if library.documents.applied_policy().await? != policy.fingerprint {
        let mut seen = Revision::default();
        while let page = library.documents.changes_after(seen).await?
            && let Some(last) = page.last()
        {
            seen = last.revision;
            let mut changes = Vec::new();
            let mut rooted = Vec::new();
            for mut stored in page {
                if let (None, Some(home)) = (&stored.document.root, policy.at_home(&stored.document)) {
                    stored.document.root = home.root;
                    rooted.push(stored.document.clone());
                }
                changes.extend(placed_again(&policy, stored, &library.documents).await?);
            }
            library.document_writer.restamp(&rooted).await?;
            library.document_writer.save(&changes).await?;
        }
        for name in library.documents.sources().await?.keys() {
            if library.config().source(name).is_none() {
                library.document_writer.forget_source(name).await?;
            }
        }
        library.document_writer.set_applied_policy(&policy.fingerprint).await?;
        library.has_new_text.notify_one();
    }
    update_index(library, lock).await
}

/// The change that a new policy makes to a document, if any.
async fn placed_again(policy: &Policy, stored: StoredDocument, documents: &Documents) -> Result<Option<Change>> {
    let before = &stored.document;
    if before.presence == Presence::Deleted {
        return Ok(None);
    }
    let mut edit = match (policy.at_home(before), before.presence) {
        (Some(document), Presence::Present) => Some(Edit { document, body: None }),
        (Some(document), _) => Some(to_be_read(document)),
        (None, _) => in_wider_site(policy, before).or_else(|| in_moved_folder(policy, &stored)),
    };
    if let Some(Edit { document, .. }) = &edit
        && (document.source != before.source || document.key != before.key || before.presence != Presence::Present)
        && is_taken(document, documents).await?
    {
        edit = None;
    }
    Ok(match edit {
        Some(edit) if edit.document == *before && stored.is_placed(&policy.place(before)) => None,
        Some(edit) => Some(placed(policy, edit)),
        None if before.presence == Presence::Retired => None,
        None => Some(placed(policy, Edit::removal(stored.document, Presence::Retired))),
    })
}

/// Whether its new source has read that file already, as a document of its own.
async fn is_taken(moved: &Document, documents: &Documents) -> Result<bool> {
    let there = documents.document_by_key(&moved.source, &moved.key).await?;
    Ok(there.is_some_and(|StoredDocument { document, .. }| {
        document.id != moved.id && document.presence == Presence::Present && document.root == moved.root
    }))
}

/// With no text and no readers. The sync then reads it, or finds that it is gone.
fn to_be_read(mut document: Document) -> Edit {
    document.presence = Presence::Present;
    document.stamp = "unread".into();
    document.content.hold = Some(Reason::Unreadable.because("it hasn't been read since its source changed"));
    if let Some(item) = &mut document.item {
        item.grants = None;
    }
    Edit {
        document,
        body: Some(Body::default()),
    }
}

fn in_wider_site(policy: &Policy, document: &Document) -> Option<Edit> {
    let source = policy.site_around(document)?;
    Some(to_be_read(Document {
        source: source.name.clone(),
        root: Some(source.root()),
        ..document.clone()
    }))
}

/// A folder that is no longer at its old path has been moved. Its text is kept, unless its readers have changed as well.
fn in_moved_folder(policy: &Policy, stored: &StoredDocument) -> Option<Edit> {
    let Some(Root::Folder(old)) = &stored.document.root else {
        return None;
    };
    let document = policy.at_home(&Document {
        root: None,
        ..stored.document.clone()
    })?;
    if !matches!(document.root, Some(Root::Folder(_)))
        || document.presence != Presence::Present
        || Path::new(old).exists()
    {
        return None;
    }
    Some(if stored.is_placed(&policy.place(&document)) {
        Edit { document, body: None }
    } else {
        to_be_read(document)
    })
}
