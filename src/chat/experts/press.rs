//! What the buttons on a ticket and on the asker's form do. Who pressed is checked each time.

use std::time::Duration;

use anyhow::{Context, Result};
use citewell_core::{
    access::{Audience, Person, Reader, decide},
    id::{DocumentId, Fingerprint, GroupId, TicketId, UserId, VerifiedId},
    text,
};
use itertools::Itertools;
use tokio::time::timeout;

use self::PressError::Refused;
use super::{
    forms::{self, AnswerForm, NONE, Sharing, Suggestions, ask_form, button},
    ticket::{Contact, Ticket, TicketState},
};
use crate::{
    answer::{Finding, Question},
    chat::{
        Bot,
        message::{
            card::{Action, Card, CardPart, FieldName, Press, PressResponse},
            event::{Conversation, ConversationKind, Sender},
        },
        wording::phrases::{Locale, Phrase, Phrases},
    },
    config::Desk,
    library::verified::draft::{Draft, Invalid, Pointer},
    microsoft::Detail,
    purview::{Asked, Screening},
    store::{NewEntry, Outcome, Owner, VerifiedAnswer},
};

/// A platform waits only a few seconds for a dialog, which can do without suggesting documents.
const SEARCH_TIME: Duration = Duration::from_millis(2500);
const CHARACTERS_OF_A_CHOICE: usize = 160;
const DOCUMENTS_SUGGESTED: usize = 5;

/// One press, by someone who is known by their object id.
pub(super) struct Pressed<'a> {
    pub bot: &'a Bot,
    pub press: &'a Press,
    pub person: UserId,
    pub locale: Locale,
}

/// A ticket that is still open, and the expert who pressed a button on it.
struct Opened {
    ticket: Ticket,
    experts: GroupId,
    expert: Audience,
}

pub(super) enum PressError {
    /// The press does nothing, and this says why.
    Refused(Phrase),
    Failed(anyhow::Error),
}

impl<E: Into<anyhow::Error>> From<E> for PressError {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

impl Bot {
    pub async fn press(
        &self,
        press: &Press,
        conversation: &Conversation,
        sender: &Sender,
        locale: Locale,
    ) -> PressResponse {
        let Some(person) = sender.id else {
            let is_asking = matches!(press.action, Action::Ask { .. });
            return PressResponse::Say(if is_asking { Phrase::NoDesk } else { Phrase::NotAnExpert });
        };
        let pressed = Pressed {
            bot: self,
            press,
            person,
            locale,
        };
        let response = match press.action {
            Action::Ask { form, desks } => pressed.ask(form, desks, conversation, sender).await,
            Action::Take { ticket } => pressed.take(ticket).await,
            Action::Decline { ticket } => pressed.decline(ticket).await,
            Action::OpenAnswer { ticket } => pressed.open_answer(ticket).await,
            Action::Answer { ticket } => pressed.answer(ticket).await,
            Action::OpenReview { verified } => pressed.open_review(verified).await,
            Action::Confirm { verified, revision } => pressed.confirm(verified, revision).await,
            Action::Remove { verified } => pressed.remove(verified).await,
        };
        response.unwrap_or_else(|error| {
            let phrase = match error {
                Refused(phrase) => phrase,
                PressError::Failed(error) => {
                    tracing::error!(error = format!("{error:#}"), "a button's press can't be handled");
                    Phrase::Outage
                }
            };
            pressed.keeping_what_was_typed(phrase)
        })
    }
}

/// The choice that leaves an answer's documents as they are.
const AS_BEFORE: &str = "unchanged";

/// A passage's value in the form is its document's id and its fingerprint.
fn pointed_at(form: &AnswerForm) -> Option<(DocumentId, Pointer)> {
    let (document, fingerprint) = form.passage.split_once(' ')?;
    Some((document.parse().ok()?, Pointer::Text(fingerprint.to_owned())))
}

impl Pressed<'_> {
    /// Closing a dialog would lose its text, so a refusal comes with the form as it was filled in.
    fn keeping_what_was_typed(&self, problem: Phrase) -> PressResponse {
        let offered: &[_] = match self.press.action {
            Action::Answer { .. } => &[Sharing::Asker, Sharing::Desk, Sharing::Members],
            Action::Confirm { .. } => &[Sharing::Unchanged, Sharing::Members],
            _ => return PressResponse::Say(problem),
        };
        if problem == Phrase::NotAnExpert {
            return PressResponse::Say(problem);
        }
        let words = Phrases::of(self.locale);
        let mut form = AnswerForm::filled_in(self.press);
        if problem == Phrase::DocumentGone {
            form.rests_on = AS_BEFORE.into();
        }
        let has_document = form.rests_on == AS_BEFORE || form.rests_on.parse::<DocumentId>().is_ok();
        let chosen = has_document.then(|| (form.rests_on.clone(), words.say(Phrase::ChosenDocument)));
        let passage = pointed_at(&form).map(|_| (form.passage.clone(), words.say(Phrase::ChosenDocument)));
        let mut parts = vec![CardPart::Problem(words.say(problem))];
        parts.extend(form.fields(
            offered,
            &self.bot.library().snapshot().policy.catalog,
            Suggestions {
                documents: Vec::from_iter(chosen),
                passages: Vec::from_iter(passage),
            },
            &words,
        ));
        let buttons = vec![button(&words, Phrase::KeepAnswer, self.press.action)];
        PressResponse::Dialog(Card { parts, buttons }, Phrase::YourAnswer)
    }

    async fn ask(
        &self,
        form: uuid::Uuid,
        offered: u32,
        conversation: &Conversation,
        sender: &Sender,
    ) -> Result<PressResponse, PressError> {
        let config = self.bot.library().config();
        let words = Phrases::of(self.locale);
        if config.desks.is_empty() || conversation.kind != ConversationKind::Personal {
            return Err(Refused(Phrase::NoDesk));
        }
        let typed = self.press.field(FieldName::Question);
        let chosen = self.press.field(FieldName::Desk);
        let again = |problem| {
            let mut card = ask_form(&config.desks, chosen, typed, &words);
            card.parts.insert(1, CardPart::Problem(words.say(problem)));
            Ok(PressResponse::Replace(card, problem))
        };
        let question = text::tidy(typed);
        let named = config
            .desk(chosen)
            .filter(|_| offered == forms::checksum(&config.desks));
        let desk: &Desk = match (config.desks.as_slice(), named) {
            _ if !Draft::has_text(&question) => return again(Phrase::InvalidQuestion),
            (_, Some(desk)) | ([desk], None) => desk,
            (_, None) => return again(Phrase::ChooseDesk),
        };
        let id = TicketId(uuid::Uuid::new_v5(&self.person.0, form.as_bytes()));
        let asked = Asked {
            id: uuid::Uuid::new_v5(&id.0, question.as_bytes()).to_string(),
            thread: &conversation.id,
            person: Some(self.person),
            text: &question,
        };
        let screening = self.bot.purview.screen(asked).await;
        match screening {
            Screening::Allowed | Screening::Warned => {}
            Screening::Failed => return again(Phrase::Outage),
            Screening::Blocked | Screening::NoAccount => {
                let reason = screening.reason().unwrap_or_default().to_owned();
                let entry = NewEntry::of_action(self.bot.front(), Outcome::Blocked, Some(self.person), reason);
                self.bot.store().audit_log.record(&entry).await?;
                return again(Phrase::Blocked);
            }
        }
        let mut ticket = Ticket::new(id, desk, &question);
        ticket.stored.asker = Some(self.person);
        ticket.progress.asked_in = Some(Contact {
            conversation: conversation.clone(),
            address: sender.address.clone(),
            locale: self.locale,
        });
        ticket
            .open(
                &self.bot.store().tickets,
                self.bot.front(),
                self.bot.front(),
                Some(self.person),
            )
            .await?;
        // The ticket is read back, so that a second press shows what the first press sent.
        let sent = Ticket::find(&self.bot.store().tickets, id)
            .await?
            .context("a ticket wasn't stored")?;
        let warning = (screening == Screening::Warned).then(|| words.say(Phrase::Warned));
        let line = [words.naming(Phrase::SentToDesk, sent.desk_name(&config))]
            .into_iter()
            .chain(warning)
            .join(" ");
        Ok(PressResponse::Replace(
            forms::about_question(line, &sent.stored.question.unwrap_or_default()),
            Phrase::QuestionSent,
        ))
    }

    /// With all that the documents' readers ask about a person.
    async fn account_of(&self, id: UserId) -> Result<Person> {
        let library = self.bot.library();
        let detail = library.snapshot().detail.max(Detail::Groups);
        Ok(library.tenant()?.directory.person(id, detail).await?)
    }

    pub async fn account(&self) -> Result<Person> {
        Ok(self
            .bot
            .library()
            .tenant()?
            .directory
            .person(self.person, Detail::Groups)
            .await?)
    }

    async fn opened(&self, id: TicketId) -> Result<Opened, PressError> {
        let Some(ticket) = Ticket::find(&self.bot.store().tickets, id).await? else {
            return Err(Refused(Phrase::NotAnExpert));
        };
        let expert = self.account().await?;
        let experts = ticket.desk(&self.bot.library().config()).map(|desk| desk.experts);
        let Some(experts) =
            experts.filter(|group| Reader::Group(*group).admits(&expert) && Reader::Members.admits(&expert))
        else {
            return Err(Refused(Phrase::NotAnExpert));
        };
        if ticket.progress.state.is_closed() || ticket.stored.question.is_none() {
            return Err(Refused(Phrase::AlreadyClosed));
        }
        Ok(Opened {
            ticket,
            experts,
            expert: Audience::alone(expert),
        })
    }

    async fn take(&self, id: TicketId) -> Result<PressResponse, PressError> {
        let mut ticket = self.opened(id).await?.ticket;
        let entry = ticket.entry(self.bot.front(), Some(self.person), "took");
        let taken = TicketState::Taken { by: self.person };
        let take = |progress: &mut super::ticket::TicketProgress| {
            let is_open = progress.state == TicketState::Open;
            if is_open {
                progress.state = taken;
            }
            is_open
        };
        ticket
            .change(&self.bot.store().tickets, Some(entry), None, take)
            .await?;
        Ok(PressResponse::Say(if ticket.progress.state == taken {
            Phrase::YouTookIt
        } else {
            Phrase::AlreadyTaken
        }))
    }

    async fn decline(&self, id: TicketId) -> Result<PressResponse, PressError> {
        let mut ticket = self.opened(id).await?.ticket;
        let entry = ticket.entry(self.bot.front(), Some(self.person), "declined");
        let was_open = ticket
            .close(
                &self.bot.store().tickets,
                TicketState::Declined { by: self.person },
                entry,
                None,
            )
            .await?;
        Ok(PressResponse::Say(if was_open {
            Phrase::YouDeclinedIt
        } else {
            Phrase::AlreadyClosed
        }))
    }

    async fn open_answer(&self, id: TicketId) -> Result<PressResponse, PressError> {
        let Opened { ticket, expert, .. } = self.opened(id).await?;
        let draft = Draft {
            question: ticket.stored.question.clone().unwrap_or_default(),
            review_by: Draft::usual_review_date().to_string(),
            ..Draft::default()
        };
        let (narrowest, offered): (_, &[_]) = match ticket.stored.asker {
            Some(_) => (Sharing::Asker, &[Sharing::Asker, Sharing::Desk, Sharing::Members]),
            None => (Sharing::Desk, &[Sharing::Desk, Sharing::Members]),
        };
        let words = Phrases::of(self.locale);
        let suggestions = self.suggestions(&ticket, &expert).await?;
        let catalog = &self.bot.library().snapshot().policy.catalog;
        let card = Card {
            parts: AnswerForm::of(&draft, narrowest).fields(offered, catalog, suggestions, &words),
            buttons: vec![button(&words, Phrase::KeepAnswer, Action::Answer { ticket: id })],
        };
        Ok(PressResponse::Dialog(card, Phrase::YourAnswer))
    }

    /// The documents and passages on a ticket's subject that the expert may read.
    async fn suggestions(&self, ticket: &Ticket, expert: &Audience) -> Result<Suggestions> {
        let question = Question::new(ticket.stored.question.as_deref().unwrap_or_default(), vec![]);
        let search = Box::pin(self.bot.answerer.search(&question, expert, DOCUMENTS_SUGGESTED));
        let Ok(Ok(Finding {
            answer: Some(found), ..
        })) = timeout(SEARCH_TIME, search).await
        else {
            return Ok(Suggestions::default());
        };
        let mut entry = ticket.entry(self.bot.front(), Some(self.person), "was shown passages for");
        entry.record.documents = found.records();
        self.bot.store().audit_log.record(&entry).await?;
        let documents = found
            .sources
            .iter()
            .map(|source| (source.document.to_string(), source.title.clone()));
        let passages = found.cited().map(|(_, citation, source)| {
            let caption = [&source.title]
                .into_iter()
                .chain(&citation.heading)
                .chain([&citation.context])
                .join(": ");
            let value = format!("{} {}", source.document, Fingerprint::of(&citation.context).as_str());
            (value, text::shorten(&caption, CHARACTERS_OF_A_CHOICE))
        });
        Ok(Suggestions {
            documents: documents.collect(),
            passages: passages.collect(),
        })
    }

    async fn answer(&self, id: TicketId) -> Result<PressResponse, PressError> {
        let verified = VerifiedId(id.0);
        let Opened {
            mut ticket,
            experts,
            expert,
        } = match self.opened(id).await {
            Err(Refused(_)) if self.is_repeat(verified).await? => return Ok(PressResponse::Say(Phrase::AnswerKept)),
            opened => opened?,
        };
        let form = AnswerForm::filled_in(self.press);
        let others = match form.sharing {
            Some(Sharing::Desk) => Some(Reader::Group(experts)),
            Some(Sharing::Members) => Some(Reader::Members),
            Some(Sharing::Asker | Sharing::Unchanged) | None => None,
        };
        let mut draft = Draft {
            readers: ticket
                .stored
                .asker
                .map(Reader::User)
                .into_iter()
                .chain(others)
                .collect(),
            ..Draft::default()
        };
        let (pointed, pointer) = pointed_at(&form).unzip();
        draft.passage = pointer;
        for document in pointed.into_iter().chain(form.rests_on.parse().ok()) {
            let confirmed = self.bot.library().confirm(document, None).await?;
            let Some(confirmed) = confirmed.filter(|confirmed| decide(&confirmed.protection, &expert).is_ok()) else {
                continue;
            };
            if let Some(asker) = ticket.stored.asker.filter(|_| pointed == Some(document))
                && decide(&confirmed.protection, &Audience::alone(self.account_of(asker).await?)).is_err()
            {
                return Err(Refused(Phrase::AskerMayNotRead));
            }
            draft.rests_on.push(document);
        }
        let answer = self.verify(form, draft, verified).await?;
        let entry = ticket.entry(self.bot.front(), Some(self.person), "answered");
        let state = TicketState::Answered {
            by: self.person,
            answer: verified,
        };
        if !ticket
            .close(&self.bot.store().tickets, state, entry, Some(&answer))
            .await?
            && ticket.progress.state != state
        {
            return Err(Refused(Phrase::AlreadyClosed));
        }
        Ok(PressResponse::Say(Phrase::AnswerKept))
    }

    async fn is_repeat(&self, id: VerifiedId) -> Result<bool> {
        let kept = self.bot.store().verified.verified_answer(id).await?;
        Ok(kept.is_some_and(|kept| kept.owner.id == Some(self.person)))
    }

    /// `draft` has what the form doesn't say outright: the readers and the documents.
    pub async fn verify(&self, form: AnswerForm, draft: Draft, id: VerifiedId) -> Result<VerifiedAnswer, PressError> {
        let label = match form.label.as_str() {
            NONE | "" => None,
            id => Some(id.parse().map_err(|_| Refused(Phrase::InvalidChoice))?),
        };
        let draft = Draft {
            question: form.question,
            answer: form.answer,
            label,
            review_by: form.review_by,
            ..draft
        };
        let owner = Owner {
            id: Some(self.person),
            name: self.bot.store().people.name_of(self.person).await?,
        };
        let verified = draft.verify_for_use(self.bot.library(), id, owner).await?;
        verified.map_err(|invalid| {
            Refused(match invalid {
                Invalid::Question => Phrase::InvalidQuestion,
                Invalid::Answer => Phrase::InvalidAnswer,
                Invalid::QuotedDocumentGone => Phrase::QuotedDocumentGone,
                Invalid::AnswerAndPassage => Phrase::AnswerOrPassage,
                Invalid::Readers | Invalid::Label | Invalid::Passage => Phrase::InvalidChoice,
                Invalid::Date | Invalid::PastDate => Phrase::InvalidDate,
                Invalid::DocumentGone => Phrase::DocumentGone,
            })
        })
    }
}
