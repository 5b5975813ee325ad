//! Reminding the owner of a verified answer, who then confirms, changes or removes it.

use std::sync::Arc;

use anyhow::{Result, bail};
use jiff::ToSpan;

use super::{
    News,
    forms::{AnswerForm, Sharing, button},
    press::{Pressed, Refused},
};
use crate::{
    access::Reader,
    chat::{Action, Card, CardPart, Event, Inbox, Incoming, Locale, Phrase, Phrases, PressResponse, Sender, Words},
    id::{Fingerprint, VerifiedId},
    store::{Doubt, NewEntry, Outcome, VerifiedAnswer},
    verified::Draft,
};

const DAYS_OF_NOTICE: i8 = 7;

/// Queues one reminder for each answer that is due soon, and one for each whose document has changed.
pub(super) async fn remind_owners(inbox: &Arc<Inbox>) -> Result<()> {
    let store = inbox.bot.store();
    let soon = crate::store::today().saturating_add(DAYS_OF_NOTICE.days());
    for answer in store.verified_answers().await? {
        let has_changed = store.doubt_about(&answer).await? == Some(Doubt::DocumentChanged);
        let Some(owner) = answer.owner.id.filter(|_| has_changed || answer.review_by <= soon) else {
            continue;
        };
        let setting = format!("reminder {}", answer.id);
        let cause = Fingerprint::of(serde_json::to_vec(&(answer.review_by, &answer.rests_on, has_changed))?);
        if store.setting(&setting).await?.as_deref() == Some(cause.as_str()) {
            continue;
        }
        let Some(conversation) = inbox.bot.outside_any_room(&setting).await? else {
            return Ok(());
        };
        let incoming = Incoming {
            id: cause.as_str().to_owned(),
            conversation,
            sender: Sender {
                address: owner.to_string(),
                id: Some(owner),
            },
            locale: Locale::default(),
            event: Event::News(News::ReviewDue(answer.id)),
        };
        inbox.enqueue(incoming).await?;
        store.set(&setting, cause.as_str()).await?;
    }
    Ok(())
}

/// It has nothing of the answer, since a card can carry no label.
pub(super) fn reminder(answer: &VerifiedAnswer, doubt: Option<Doubt>, words: &Words) -> Card {
    let line = match doubt {
        Some(Doubt::DocumentChanged) => words.say(Phrase::ReviewChanged),
        Some(Doubt::PastReview) | None => words.naming(Phrase::ReviewDue, &answer.review_by.to_string()),
    };
    Card {
        parts: vec![CardPart::Text(line)],
        buttons: vec![button(
            words,
            Phrase::Review,
            Action::OpenReview { verified: answer.id },
        )],
    }
}

impl Pressed<'_> {
    async fn owned(&self, id: VerifiedId) -> Result<VerifiedAnswer> {
        let is_enabled = Reader::User(self.person).admits(&self.account().await?);
        match self.bot.store().verified_answer(id).await? {
            Some(answer) if is_enabled && answer.owner.id == Some(self.person) => Ok(answer),
            _ => bail!(Refused(Phrase::NotYours)),
        }
    }

    async fn record(&self, what: &str, id: VerifiedId) -> Result<()> {
        let what = format!("{what} the verified answer {id}");
        self.bot
            .store()
            .record(&NewEntry::of_action(
                self.bot.front(),
                Outcome::Expert,
                Some(self.person),
                what,
            ))
            .await
    }

    pub(super) async fn open_review(&self, id: VerifiedId) -> Result<PressResponse> {
        let form = AnswerForm::of(&Draft::of(&self.owned(id).await?), Sharing::Unchanged);
        self.record("opened", id).await?;
        let words = Phrases::of(self.locale);
        let catalog = &self.bot.library().snapshot().policy.catalog;
        let card = Card {
            parts: form.fields(&[Sharing::Unchanged, Sharing::Members], catalog, vec![], &words),
            buttons: vec![
                button(&words, Phrase::KeepAnswer, Action::Confirm { verified: id }),
                button(&words, Phrase::RemoveAnswer, Action::Remove { verified: id }),
            ],
        };
        Ok(PressResponse::Dialog(card, Phrase::Review))
    }

    pub(super) async fn confirm(&self, id: VerifiedId) -> Result<PressResponse> {
        let before = self.owned(id).await?;
        let mut draft = Draft::of(&before);
        let form = AnswerForm::filled_in(self.press);
        draft
            .readers
            .extend((form.sharing == Some(Sharing::Members)).then_some(Reader::Members));
        let answer = self.verify(form, draft, id).await?;
        if answer != before {
            self.bot.store().save_verified(&answer).await?;
            self.record("confirmed", id).await?;
        }
        Ok(PressResponse::Say(Phrase::AnswerConfirmed))
    }

    pub(super) async fn remove(&self, id: VerifiedId) -> Result<PressResponse> {
        self.owned(id).await?;
        if self.bot.store().remove_verified(id).await? {
            self.record("removed", id).await?;
        }
        Ok(PressResponse::Say(Phrase::AnswerRemoved))
    }
}
