//! What a verified answer takes from the documents that it rests on: their label, and their readers once those are narrowed.

mod connector;
pub mod draft;

use anyhow::{Result, ensure};
use citewell_core::{
    access::Readers,
    document::{Document, Grants, Item, Placement, Verification},
    label::FileLabel,
};

pub(super) use self::connector::VerifiedConnector;
use super::{Certainty, Library, Recheck};
use crate::store::{Doubt, VerifiedAnswer, today};

/// A verified answer's permissions, and why it isn't used if it isn't.
struct Standing {
    item: Item,
    doubt: Option<Doubt>,
}

impl Library {
    pub async fn doubt_about(&self, answer: &VerifiedAnswer) -> Result<Option<Doubt>> {
        Ok(self.standing(answer, None).await?.doubt)
    }

    pub async fn readers_of(&self, answer: &VerifiedAnswer) -> Result<Readers> {
        let further = self.standing(answer, None).await?.item.further_grants.into_iter();
        let own = Readers::new(answer.readers.iter().copied());
        Ok(further.fold(own, |readers, grants| readers.narrowed(grants.readers)))
    }

    /// The permissions of the document that stands for a verified answer. They are unknown once that has been removed.
    pub(super) async fn verified_item(&self, document: &Document, recheck: Option<Recheck>) -> Result<Item> {
        Ok(match self.verified.verified_answer(document.key.parse()?).await? {
            Some(answer) => self.standing(&answer, recheck).await?.item,
            None => Item::default(),
        })
    }

    /// With no `recheck`, it goes by what the store has of the documents, and calls nothing.
    async fn standing(&self, answer: &VerifiedAnswer, recheck: Option<Recheck>) -> Result<Standing> {
        let snapshot = self.snapshot();
        let own_readers = Readers::new(answer.readers.iter().copied());
        let mut item = own_item(answer);
        let mut doubt = (answer.review_by < today()).then_some(Doubt::PastReview);
        // A quotation admits nobody while its document's readers aren't known.
        let mut is_closed = answer.quotes.is_some();
        for basis in &answer.rests_on {
            let stored = self.documents.document(basis.document).await?;
            let Some(stored) = stored.filter(|stored| snapshot.policy.place(&stored.document) != Placement::Gone)
            else {
                doubt = doubt.or(Some(Doubt::DocumentChanged));
                continue;
            };
            let mut document = stored.document;
            if document.content.version != basis.version {
                doubt = doubt.or(Some(Doubt::DocumentChanged));
            }
            if let Some(why) = recheck {
                let is_hidden = why == Recheck::Citation && snapshot.is_withheld(&document.source);
                ensure!(!is_hidden, "source `{}` is withheld", document.source);
                document.item = self.current_permissions(&document, stored.grants_at, why).await?;
            }
            let certainty = recheck.map_or(Certainty::Proven, Recheck::certainty);
            let is_known = document.item.as_ref().is_none_or(|item| item.grants.is_some());
            let Some(now) = snapshot
                .policy
                .protection_as(certainty, &document)
                .ok()
                .filter(|_| is_known)
            else {
                doubt = doubt.or(Some(Doubt::DocumentChanged));
                continue;
            };
            item.labels.extend(now.label.map(|label| FileLabel::ours(label.id)));
            let is_as_open = |then: &Readers| now.readers.include(then);
            let is_restricted = !(is_as_open(&own_readers) || basis.readers.as_ref().is_some_and(is_as_open));
            if is_restricted {
                doubt = doubt.or(Some(Doubt::DocumentRestricted));
            }
            let is_quoted = answer.quotes == Some(basis.document);
            is_closed &= !is_quoted;
            if is_restricted || is_quoted {
                item.further_grants.extend(now.readers.lists().map(|list| Grants {
                    readers: list.clone(),
                    ..Grants::default()
                }));
            }
        }
        item.further_grants.extend(is_closed.then(Grants::default));
        Ok(Standing { item, doubt })
    }
}

fn own_item(answer: &VerifiedAnswer) -> Item {
    Item {
        labels: Vec::from_iter(answer.label.map(FileLabel::ours)),
        grants: Some(Grants {
            readers: answer.readers.iter().copied().collect(),
            ..Grants::default()
        }),
        verification: Some(Verification {
            by: answer.owner.name.clone(),
            on: answer.verified_on,
            is_quotation: answer.quotes.is_some(),
        }),
        ..Item::default()
    }
}
