//! Finds the posted answers that a change to a document or to the policy may bear on. It calls no other service.

use std::collections::{HashMap, hash_map::Entry};

use anyhow::Result;
use citewell_core::{
    access::Protection,
    document::Presence,
    id::{DocumentId, Fingerprint},
};
use itertools::Itertools;

use super::source::known_protection;
use crate::{
    chat::{
        delivery::posted::{Posted, PostedSource},
        store::ChatStore,
    },
    library::{Library, Policy},
    store::{Cause, DocumentState, StoredDocument},
};

/// The setting that names the policy under which all answers were last looked at.
const REVIEWED_POLICY: &str = "reviewed policy";

/// Makes due those that the changes since the last call bear on.
pub async fn schedule_reviews(library: &Library, store: &ChatStore) -> Result<()> {
    let policy = library.snapshot().policy.clone();
    let (seen, latest) = (
        store.posted.reviewed_revision().await?,
        store.documents.revision().await?,
    );
    let is_new_policy = store.settings.setting(REVIEWED_POLICY).await?.as_deref() != Some(policy.fingerprint.as_str());
    if seen >= latest && !is_new_policy {
        return Ok(());
    }
    let mut documents = Documents {
        store,
        policy: &policy,
        known: HashMap::new(),
    };
    let mut last = None;
    loop {
        let mut page = store
            .posted
            .posted_after(last.as_ref(), (!is_new_policy).then_some(seen))
            .await?;
        let mut due = Vec::new();
        for answer in &page {
            let sources = answer.read::<Posted>().map(|posted| posted.sources).unwrap_or_default();
            let mut causes = Vec::new();
            for source in &sources {
                causes.extend(documents.cause(source).await?);
            }
            due.extend(causes.into_iter().min().map(|cause| (cause, answer)));
        }
        for (cause, answers) in due.into_iter().into_group_map() {
            store.posted.review_for(cause, &answers).await?;
        }
        last = page.pop();
        if last.is_none() {
            break;
        }
    }
    if is_new_policy {
        store.settings.set(REVIEWED_POLICY, policy.fingerprint.as_str()).await?;
    }
    store.posted.set_reviewed_revision(latest).await
}

/// Reads each document from the store once.
struct Documents<'a> {
    store: &'a ChatStore,
    policy: &'a Policy,
    known: HashMap<DocumentId, Option<Facts>>,
}

struct Facts {
    is_deleted: bool,
    is_indexed: bool,
    version: Fingerprint,
    protection: Option<Protection>,
}

impl Documents<'_> {
    async fn cause(&mut self, source: &PostedSource) -> Result<Option<Cause>> {
        let facts = match self.known.entry(source.document) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => slot.insert(
                self.store
                    .documents
                    .document(source.document)
                    .await?
                    .map(|stored| Facts::of(stored, self.policy)),
            ),
        };
        let last = source.last_protection(self.policy);
        let ceiling = &self.policy.proven_room_ceiling;
        let now = facts.as_ref().and_then(|facts| facts.protection.as_ref());
        let is_relabelled = now.is_some_and(|now| now.label > last.label || !ceiling.allows(now.label.as_ref()));
        if is_relabelled || !ceiling.allows(last.label.as_ref()) || facts.as_ref().is_some_and(|facts| facts.is_deleted)
        {
            return Ok(Some(Cause::Certain));
        }
        let is_as_before = facts
            .as_ref()
            .is_none_or(|facts| facts.is_indexed && facts.version == source.version)
            && now.is_none_or(|now| now.readers == last.readers);
        Ok((!is_as_before).then_some(Cause::DocumentChanged))
    }
}

impl Facts {
    fn of(StoredDocument { document, state, .. }: StoredDocument, policy: &Policy) -> Self {
        Self {
            is_deleted: document.presence == Presence::Deleted,
            is_indexed: state == DocumentState::Indexed,
            protection: known_protection(&document, policy),
            version: document.content.version,
        }
    }
}
