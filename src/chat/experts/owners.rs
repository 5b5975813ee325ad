//! Reminding the owner of a verified answer, who then confirms, changes or removes it.

use std::sync::Arc;

use anyhow::Result;
use citewell_core::{
    access::Reader,
    id::{Fingerprint, TicketId, VerifiedId},
};
use jiff::ToSpan;
use serde_json::json;

use super::{
    forms::{AnswerForm, NONE, Sharing, Suggestions, button},
    press::{
        PressError::{self, Refused},
        Pressed,
    },
    ticket::Ticket,
};
use crate::{
    chat::{
        inbox::Inbox,
        message::{
            card::{Action, Card, CardPart, PressResponse},
            event::{Event, Incoming, News, Sender},
        },
        wording::phrases::{Locale, Phrase, Phrases, Words},
    },
    library::verified::draft::{self, Draft},
    store::{Doubt, NewEntry, Outcome, Overtaken, VerifiedAnswer},
};

const DAYS_OF_NOTICE: i8 = 7;

/// Queues one reminder for each answer that is due soon, and one for each whose document has changed.
pub(super) async fn remind_owners(inbox: &Arc<Inbox>) -> Result<()> {
    let store = inbox.bot.store();
    let soon = crate::store::today().saturating_add(DAYS_OF_NOTICE.days());
    for answer in store.verified.verified_answers().await? {
        let doubt = inbox.bot.library().doubt_about(&answer).await?;
        let has_changed = doubt.is_some_and(|doubt| doubt != Doubt::PastReview);
        let Some(owner) = answer.owner.id.filter(|_| has_changed || answer.review_by <= soon) else {
            continue;
        };
        let setting = format!("reminder {}", answer.id);
        let versions = answer
            .rests_on
            .iter()
            .map(|basis| json!({ "document": basis.document, "version": basis.version }));
        let versions: Vec<_> = versions.collect();
        let cause = Fingerprint::of(serde_json::to_vec(&(answer.review_by, versions, has_changed))?);
        if store.settings.setting(&setting).await?.as_deref() == Some(cause.as_str()) {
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
        store.settings.set(&setting, cause.as_str()).await?;
    }
    Ok(())
}

/// Tells a desk, once for each owner who has left: the one that the answer came from, or else the first.
pub(super) async fn report_departed_owners(inbox: &Arc<Inbox>) -> Result<()> {
    let library = inbox.bot.library();
    let (config, store) = (library.config(), inbox.bot.store());
    let Some(first_desk) = config.desks.first() else {
        return Ok(());
    };
    let answers = store.verified.verified_answers().await?;
    let departed = draft::departed_owners(library, &answers).await?;
    for answer in answers {
        let Some(owner) = answer.owner.id.filter(|owner| departed.contains(owner)) else {
            continue;
        };
        let ticket = Ticket::find(&store.tickets, TicketId(answer.id.0)).await?;
        let desk = ticket.and_then(|ticket| ticket.desk(&config)).unwrap_or(first_desk);
        let setting = format!(
            "owner left {}",
            Fingerprint::of(format!("{owner} {}", desk.channel.as_str())).as_str()
        );
        if store.settings.setting(&setting).await?.is_none()
            && let Some(conversation) = inbox.bot.channel(desk.channel.as_str()).await?
        {
            let incoming = Incoming {
                id: setting.clone(),
                conversation,
                sender: Sender::nobody(),
                locale: Locale::of(&desk.language),
                event: Event::Declined {
                    phrase: Phrase::OwnerLeft,
                    is_targeted: false,
                },
            };
            inbox.enqueue(incoming).await?;
            store.settings.set(&setting, "").await?;
        }
    }
    Ok(())
}

/// It has nothing of the answer, since a card can carry no label.
pub(super) fn reminder(answer: &VerifiedAnswer, doubt: Option<Doubt>, words: &Words) -> Card {
    let line = match doubt {
        Some(Doubt::DocumentChanged | Doubt::DocumentRestricted) => words.say(Phrase::ReviewChanged),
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
    async fn owned(&self, id: VerifiedId) -> Result<VerifiedAnswer, PressError> {
        let is_enabled = Reader::User(self.person).admits(&self.account().await?);
        match self.bot.store().verified.verified_answer(id).await? {
            Some(answer) if is_enabled && answer.owner.id == Some(self.person) => Ok(answer),
            _ => Err(Refused(Phrase::NotYours)),
        }
    }

    async fn record(&self, what: &str, id: VerifiedId) -> Result<()> {
        let what = format!("{what} the verified answer {id}");
        self.bot
            .store()
            .audit_log
            .record(&NewEntry::of_action(
                self.bot.front(),
                Outcome::Expert,
                Some(self.person),
                what,
            ))
            .await
    }

    pub(super) async fn open_review(&self, id: VerifiedId) -> Result<PressResponse, PressError> {
        let answer = self.owned(id).await?;
        let form = AnswerForm::of(&Draft::of(&answer), Sharing::Unchanged);
        self.record("opened", id).await?;
        let words = Phrases::of(self.locale);
        let catalog = &self.bot.library().snapshot().policy.catalog;
        let card = Card {
            parts: form.fields(
                &[Sharing::Unchanged, Sharing::Members],
                catalog,
                Suggestions::default(),
                &words,
            ),
            buttons: vec![
                button(
                    &words,
                    Phrase::KeepAnswer,
                    Action::Confirm {
                        verified: id,
                        revision: answer.revision,
                    },
                ),
                button(&words, Phrase::RemoveAnswer, Action::Remove { verified: id }),
            ],
        };
        Ok(PressResponse::Dialog(card, Phrase::Review))
    }

    pub(super) async fn confirm(&self, id: VerifiedId, revision: u32) -> Result<PressResponse, PressError> {
        let before = self.owned(id).await?;
        let mut draft = Draft::of(&before);
        let form = AnswerForm::filled_in(self.press);
        draft
            .readers
            .extend((form.sharing == Some(Sharing::Members)).then_some(Reader::Members));
        draft.drops_gone_documents = form.rests_on == NONE;
        let answer = self.verify(form, draft, id).await?;
        if answer != (VerifiedAnswer { revision: 0, ..before }) {
            let saved = self
                .bot
                .store()
                .verified_writer
                .save_verified(&answer, Some(revision))
                .await?;
            saved.map_err(|Overtaken| Refused(Phrase::AnswerOvertaken))?;
            self.record("confirmed", id).await?;
        }
        Ok(PressResponse::Say(Phrase::AnswerConfirmed))
    }

    pub(super) async fn remove(&self, id: VerifiedId) -> Result<PressResponse, PressError> {
        self.owned(id).await?;
        if self.bot.store().verified_writer.remove_verified(id).await? {
            self.record("removed", id).await?;
        }
        Ok(PressResponse::Say(Phrase::AnswerRemoved))
    }
}
