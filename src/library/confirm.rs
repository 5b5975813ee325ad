//! The check of a search hit against the store, and against its source if the stored permissions are old.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use citewell_core::{
    access::{Audience, Protection, decide},
    document::{Document, Edition, Item, Placement, Reason},
    id::{DocumentId, Fingerprint},
    label::Ceiling,
};
use jiff::Timestamp;
use moka::future::Cache;

use super::{Certainty, Library};
use crate::{config::Location, connector::Purpose};

/// How long permissions read for a recall are cached, so that many answers from one document share one call.
const SHARED_READ: Duration = Duration::from_secs(1);

/// Why a document's permissions are wanted.
#[derive(Clone, Copy, PartialEq)]
pub enum Recheck {
    Citation,
    Review,
    /// The permissions must be read afresh, however recent the stored ones are.
    BeforeRecall,
}

/// What a source last said of a document, by its id and by what the store had then.
pub(super) struct PermissionCache {
    lasting: Cache<(DocumentId, Fingerprint), Option<Item>>,
    brief: Cache<(DocumentId, Fingerprint), Option<Item>>,
}

impl PermissionCache {
    pub fn new(lifetime: Duration) -> Self {
        let cache = |lifetime| Cache::builder().time_to_live(lifetime).max_capacity(10_000).build();
        Self {
            lasting: cache(lifetime),
            brief: cache(SHARED_READ),
        }
    }
}

/// A document as it is now, with who may read it.
#[derive(Clone)]
pub struct Confirmed {
    pub document: Document,
    pub protection: Protection,
}

impl Library {
    /// A file that couldn't be read, if the audience may know of it.
    pub async fn confirm_unread(&self, id: DocumentId, audience: &Audience) -> Result<Option<Confirmed>> {
        let Some(stored) = self.documents.document(id).await? else {
            return Ok(None);
        };
        let mut document = stored.document;
        let snapshot = self.snapshot();
        let Placement::Held(hold) = snapshot.policy.place(&document) else {
            return Ok(None);
        };
        // A file that wasn't opened may have a label inside it, which might be above a room's ceiling.
        let is_label_settled = hold.reason == Reason::NoText || matches!(audience.ceiling(), Ceiling::Unlimited);
        let cleared = |document: &Document| {
            snapshot
                .policy
                .protection(document)
                .ok()
                .filter(|found| decide(found, audience).is_ok())
        };
        // What is stored is asked first, so that files which are hidden cost no call and can cause no outage.
        if !is_label_settled || snapshot.is_withheld(&document.source) || cleared(&document).is_none() {
            return Ok(None);
        }
        self.refresh_permissions(&mut document, stored.grants_at).await?;
        let is_published = document
            .item
            .as_ref()
            .is_none_or(|item| item.edition != Edition::Unpublished);
        Ok(cleared(&document)
            .filter(|_| is_published)
            .map(|protection| Confirmed { document, protection }))
    }

    /// The document as it is now, if it is indexed and (given a `version`) unchanged. An error means that nobody can tell.
    pub async fn confirm(&self, id: DocumentId, version: Option<&Fingerprint>) -> Result<Option<Confirmed>> {
        let Some(stored) = self.documents.document(id).await? else {
            return Ok(None);
        };
        let mut document = stored.document;
        let snapshot = self.snapshot();
        if version.is_some_and(|version| *version != document.content.version)
            || snapshot.policy.place(&document) == Placement::Gone
        {
            return Ok(None);
        }
        anyhow::ensure!(
            !snapshot.is_withheld(&document.source),
            "source `{}` is withheld",
            document.source
        );
        self.refresh_permissions(&mut document, stored.grants_at).await?;
        Ok(match snapshot.policy.place(&document) {
            Placement::Indexed(protection) => Some(Confirmed { document, protection }),
            Placement::Held(_) | Placement::Gone => None,
        })
    }

    /// Another service is asked if the stored permissions are older than the directory's cache. Callers share its answer.
    pub async fn current_permissions(
        &self,
        document: &Document,
        read_at: Timestamp,
        why: Recheck,
    ) -> Result<Option<Item>> {
        let config = self.config();
        let source = config.source(&document.source).context("its source is gone")?;
        let is_recent = Timestamp::now().duration_since(read_at).unsigned_abs() <= config.microsoft.directory_cache();
        let cache = match (&source.location, why) {
            (Location::Folder(_), _) => return Ok(None),
            (Location::Push(_), _) => return self.ask_source(document).await,
            (Location::Verified, _) => return Box::pin(self.verified_item(document, Some(why))).await.map(Some),
            (Location::SharePoint(_), Recheck::BeforeRecall) => &self.permissions.brief,
            (Location::SharePoint(_), _) if is_recent => return Ok(document.item.clone()),
            (Location::SharePoint(_), _) => &self.permissions.lasting,
        };
        let key = (document.id, Fingerprint::of(serde_json::to_vec(&document.item)?));
        let current = cache.try_get_with(key, Box::pin(self.read_permissions(document))).await;
        current.map_err(|error| anyhow!("a document's permissions can't be read: {error:#}"))
    }

    async fn refresh_permissions(&self, document: &mut Document, read_at: Timestamp) -> Result<()> {
        let current = self.current_permissions(document, read_at, Recheck::Citation).await?;
        if let (Some(stored), Some(current)) = (&mut document.item, current) {
            ensure!(
                stored.edition == current.edition,
                "a document's readers now see another version than the one that was read"
            );
            stored.restrict_by(&current);
        }
        Ok(())
    }

    /// Reads a document's permissions from its source. If they have changed, the stored ones are marked as old, so that
    /// the sync reads and saves them at its next round.
    async fn read_permissions(&self, stored: &Document) -> Result<Option<Item>> {
        let began = Timestamp::now();
        let item = self.ask_source(stored).await?;
        let at = if item == stored.item {
            began
        } else {
            Timestamp::UNIX_EPOCH
        };
        self.connector_store
            .sync_marks
            .set_grants_read_at(&stored.source, &[(stored.key.clone(), at)])
            .await?;
        Ok(item)
    }

    async fn ask_source(&self, stored: &Document) -> Result<Option<Item>> {
        let connector =
            self.configured_connector(self.config().source(&stored.source).context("its source is gone")?)?;
        let mut document = stored.clone();
        connector
            .permissions(&mut document, Purpose::Citation)
            .await
            .map_err(|failed| failed.error)?;
        Ok(document.item)
    }
}

impl Recheck {
    pub fn certainty(self) -> Certainty {
        match self {
            Self::Citation => Certainty::Possible,
            Self::Review | Self::BeforeRecall => Certainty::Proven,
        }
    }
}
