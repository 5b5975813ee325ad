//! What has become of the words that a posted answer took from one document.

use std::time::Duration;

use anyhow::Result;
use citewell_core::{
    access::Protection,
    document::{Document, Edition, Placement, Presence, Reason, Root},
    id::Fingerprint,
    label::Ceiling,
};
use jiff::{SignedDuration, Timestamp};
use tokio::time::timeout;

use crate::{
    chat::delivery::posted::PostedSource,
    config::Source,
    library::{Certainty, Library, Policy, Recheck},
    store::StoredDocument,
};

/// Saving or moving a file can make it vanish for a moment.
const SHORTEST_WAIT: SignedDuration = SignedDuration::from_secs(4);
/// The longest wait for a file to turn up under another name, while a source is busy or withheld.
const LONGEST_WAIT: SignedDuration = SignedDuration::from_secs(35);
const RECHECK_TIME: Duration = Duration::from_secs(10);

/// The error says why nobody may be shown the words from this source any more.
pub type SourceNow = Result<Standing, String>;

pub struct Standing {
    /// The room must pass all of these.
    pub protections: Vec<Protection>,
    /// The room must pass this too, unless the sync is about to show that the words are still there under wider readers.
    pub until_synced: Option<Protection>,
    /// False while a copy of the file may yet turn up.
    pub is_settled: bool,
    /// Its source couldn't be asked, so this goes by what is stored.
    pub is_unconfirmed: bool,
    /// What to keep from now on.
    pub source: PostedSource,
}

pub struct Inquiry<'a> {
    pub library: &'a Library,
    pub policy: &'a Policy,
    pub posted_at: Timestamp,
    pub recheck: Recheck,
}

impl PostedSource {
    /// Its protection, with the label ranked as the catalogue ranks it now.
    pub fn last_protection(&self, policy: &Policy) -> Protection {
        let label = self.protection.label.as_ref();
        Protection {
            readers: self.protection.readers.clone(),
            label: label.map(|label| policy.catalog.get(label.id).unwrap_or(label).clone()),
        }
    }
}

/// Nothing if its readers or its label aren't known.
pub fn known_protection(document: &Document, policy: &Policy) -> Option<Protection> {
    let has_readers = document.item.as_ref().is_none_or(|item| item.grants.is_some());
    let is_placed = policy.place(document) != Placement::Gone;
    policy
        .protection_as(Certainty::Proven, document)
        .ok()
        .filter(|_| has_readers && is_placed)
}

impl Inquiry<'_> {
    pub async fn about(&self, source: &PostedSource) -> Result<SourceNow> {
        match self.library.documents.document(source.document).await? {
            Some(stored) if stored.document.presence == Presence::Deleted => self.deleted(source, &stored).await,
            Some(stored) if self.policy.place(&stored.document) != Placement::Gone => {
                self.present(source, &stored).await
            }
            _ => Ok(Ok(self.unchanged(source))),
        }
    }

    fn unchanged(&self, source: &PostedSource) -> Standing {
        Standing {
            protections: vec![source.last_protection(self.policy)],
            until_synced: None,
            is_settled: true,
            is_unconfirmed: false,
            source: source.clone(),
        }
    }

    /// For a deleted document: looks for the answer's words in a file that appeared at about the same time.
    async fn deleted(&self, source: &PostedSource, gone: &StoredDocument) -> Result<SourceNow> {
        let successors = self.successors(source, gone).await?;
        let Some(first) = successors.first() else {
            return Ok(if self.is_settled(gone).await? {
                Err(format!("{} was deleted", gone.document.path))
            } else {
                Ok(Standing {
                    is_settled: false,
                    ..self.unchanged(source)
                })
            });
        };
        let moved = PostedSource {
            document: first.document.id,
            ..source.clone()
        };
        let mut now = self.present(&moved, first).await?;
        if let Ok(standing) = &mut now {
            standing
                .protections
                .extend(self.protections_of(successors.iter().skip(1)));
        }
        Ok(now)
    }

    async fn successors(&self, source: &PostedSource, gone: &StoredDocument) -> Result<Vec<StoredDocument>> {
        if gone.document.source == Source::VERIFIED {
            return Ok(vec![]);
        }
        let documents = &self.library.documents;
        let from = self.posted_at.max(gone.changed_at - LONGEST_WAIT);
        let mut found = Vec::new();
        if gone.document.content.version != Fingerprint::default() {
            found = documents.copies(&gone.document.content.version, from).await?;
        }
        if let Some(wording) = source
            .wording
            .as_ref()
            .filter(|wording| found.is_empty() && !wording.is_empty())
        {
            for other in documents.changed_between(from, gone.changed_at + LONGEST_WAIT).await? {
                if other.document.source != Source::VERIFIED
                    && self.library.has_wording(&other.document, wording).await?
                {
                    found.push(other);
                }
            }
        }
        Ok(found)
    }

    async fn present(&self, source: &PostedSource, stored: &StoredDocument) -> Result<SourceNow> {
        let document = &stored.document;
        let asked = self
            .library
            .current_permissions(document, stored.grants_at, self.recheck);
        let item = timeout(RECHECK_TIME, asked).await.ok().and_then(Result::ok);
        let mut standing = Standing {
            is_unconfirmed: item.is_none(),
            ..self.unchanged(source)
        };
        let current = Document {
            item: item.unwrap_or_else(|| document.item.clone()),
            ..document.clone()
        };
        if let Some(reason) = self.loss(source, &current) {
            return Ok(Err(format!("{} {reason}", document.path)));
        }
        let Some(now) = known_protection(&current, self.policy) else {
            return Ok(Ok(standing));
        };
        let has_words = self.has_words(source, document).await?;
        let is_open = !self.library.snapshot().is_withheld(&document.source);
        let is_behind = current.item != document.item || !self.was_synced(stored).await?;
        let last = source.last_protection(self.policy);
        if has_words && is_open && !is_behind && source.title == Fingerprint::of(document.title()) {
            standing.source.version = document.content.version.clone();
            standing.source.protection.readers = now.readers.clone();
            standing.protections.clear();
        } else if is_open && is_behind {
            standing.protections.clear();
            standing.until_synced = Some(last);
        }
        standing.protections.push(now);
        // In a folder, a file that was moved away and replaced looks like an edit. The quoted one is then a new document.
        if !has_words && document.item.is_none() && !source.is_unread {
            let copies = self.library.documents.copies(&source.version, self.posted_at).await?;
            standing.protections.extend(self.protections_of(copies.iter()));
            standing.is_settled = self.is_settled(stored).await?;
        }
        Ok(Ok(standing))
    }

    /// Why nobody may have anything from a document that is still there.
    fn loss(&self, source: &PostedSource, document: &Document) -> Option<String> {
        let Placement::Held(hold) = self.policy.place(document) else {
            return None;
        };
        let may_have_changed = document.content.version != source.version || document.item.is_some();
        // The answer only named a file that wasn't read, and no label could be too high for the room.
        let may_be_unread = source.is_unread && matches!(self.policy.proven_room_ceiling, Ceiling::Unlimited);
        if may_have_changed && !may_be_unread && matches!(hold.reason, Reason::Encrypted | Reason::UnknownLabel) {
            return Some(format!("is held: {hold}"));
        }
        let edition = document.item.as_ref().map(|item| &item.edition);
        (edition == Some(&Edition::Unpublished)).then(|| "is no longer published".into())
    }

    async fn has_words(&self, source: &PostedSource, document: &Document) -> Result<bool> {
        match &source.wording {
            _ if source.is_unread => Ok(true),
            _ if document.content.hold.is_some() => Ok(false),
            _ if document.content.version == source.version => Ok(true),
            Some(wording) => self.library.has_wording(document, wording).await,
            None => Ok(false),
        }
    }

    fn protections_of<'d>(&self, documents: impl Iterator<Item = &'d StoredDocument>) -> Vec<Protection> {
        documents
            .filter_map(|stored| known_protection(&stored.document, self.policy))
            .collect()
    }

    /// New settings are applied to the stored text before the file is looked at, and the file may have changed with them.
    async fn was_synced(&self, stored: &StoredDocument) -> Result<bool> {
        let state = self.library.documents.sources().await?.remove(&stored.document.source);
        Ok(state.is_some_and(|state| state.synced_at >= Some(stored.changed_at)))
    }

    /// Whether the sync has had time to find a changed document's content under another name.
    async fn is_settled(&self, stored: &StoredDocument) -> Result<bool> {
        let age = Timestamp::now().duration_since(stored.changed_at);
        let config = self.library.config();
        // A folder is watched, but a file that moved to another site shows only at that one's next round.
        let is_from_site = matches!(stored.document.root, Some(Root::Site(_)));
        let may_have_it = |name: &str| {
            name == stored.document.source
                || (is_from_site && config.source(name).is_some_and(|source| !source.is_local()))
        };
        let states = self.library.documents.sources().await?;
        let mut states = states.iter().filter(|(name, _)| may_have_it(name));
        let were_synced = states.all(|(_, state)| state.synced_at >= Some(stored.changed_at));
        Ok(age > LONGEST_WAIT || (age > SHORTEST_WAIT && were_synced))
    }
}
