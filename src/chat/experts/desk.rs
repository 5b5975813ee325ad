//! Brings each ticket's card, and its asker, up to date with the store. Only the leader does this.

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result};
use citewell_core::{
    access::{Audience, Cleared, Person, Reader, clear},
    id::Fingerprint,
};
use futures_util::{StreamExt, stream};
use jiff::{SignedDuration, Timestamp};
use tokio::time::sleep;

use super::{
    forms,
    owners::{remind_owners, report_departed_owners},
    ticket::{PostedCard, Ticket, TicketState},
};
use crate::{
    chat::{
        Bot,
        inbox::Inbox,
        message::{
            card::RoomCard,
            envelope::{Address, Envelope, Framing},
            event::{Conversation, Event, Incoming, News, Sender},
            reply::Body,
        },
        platform::{PostError, SendError},
        wording::phrases::{Locale, Phrase, Phrases},
    },
    config::Source,
    microsoft::Detail,
    store::{AudienceRecord, NewEntry, Route, StoredTicket},
};

const REMIND_AFTER: SignedDuration = SignedDuration::from_hours(2 * 24);
const LAPSE_AFTER: SignedDuration = SignedDuration::from_hours(7 * 24);
/// Some changes to a channel's members send no event.
const CHECK_EVERY: Duration = Duration::from_secs(60);
const AFTER_A_FAILURE: Duration = Duration::from_secs(10);
const TICK: Duration = Duration::from_millis(500);
const OWNERS_EVERY: Duration = Duration::from_secs(10);
/// How often to look for owners who have left, in lifetimes of the directory's cache.
const LEAVERS_EVERY: u32 = 10;
/// A card that can't be edited is tried for this long after its ticket would have lapsed.
const GIVE_UP_AFTER: SignedDuration = SignedDuration::from_hours(30 * 24);
const MAX_UNCONFIRMED_POSTS: usize = 2;
const AT_ONCE: usize = 8;

enum ShowError {
    /// Something that keeps a ticket from its desk until a person mends it.
    Obstacle(String),
    Post(PostError),
}

impl<E: Into<anyhow::Error>> From<E> for ShowError {
    fn from(error: E) -> Self {
        Self::Post(PostError::Failed(error.into()))
    }
}

impl Inbox {
    /// Keeps the desks and reminds the owners of answers, for ever.
    pub async fn keep_desks(self: Arc<Self>) {
        let tickets = async {
            loop {
                match self.bot.store().tickets.due_tickets(self.bot.front()).await {
                    Ok(due) => {
                        stream::iter(due)
                            .for_each_concurrent(AT_ONCE, |ticket| self.keep(ticket))
                            .await
                    }
                    Err(error) => tracing::error!(error = format!("{error:#}"), "the tickets can't be read"),
                }
                sleep(TICK).await;
            }
        };
        let leavers = async {
            loop {
                let pause = match report_departed_owners(&self).await {
                    Ok(()) => self.bot.library().config().microsoft.directory_cache() * LEAVERS_EVERY,
                    Err(error) => {
                        tracing::warn!(error = format!("{error:#}"), "the owners of answers can't be looked up");
                        CHECK_EVERY
                    }
                };
                sleep(pause.max(OWNERS_EVERY)).await;
            }
        };
        let owners = async {
            loop {
                if let Err(error) = remind_owners(&self).await {
                    tracing::error!(error = format!("{error:#}"), "the owners of answers can't be reminded");
                }
                sleep(OWNERS_EVERY).await;
            }
        };
        tokio::join!(tickets, owners, leavers);
    }

    async fn keep(self: &Arc<Self>, mut stored: StoredTicket) {
        let advance = async {
            let mut ticket = Ticket::read(stored.clone())?;
            let wait = Box::pin(self.advance(&mut ticket)).await;
            stored = ticket.stored;
            wait
        };
        let wait = advance.await.unwrap_or_else(|error| {
            tracing::warn!(ticket = %stored.id, %error, "a ticket will be tried again");
            let told = match error {
                PostError::Platform(SendError::Later { wait, .. }) => wait,
                _ => None,
            };
            (age(&stored) < LAPSE_AFTER + GIVE_UP_AFTER).then_some(told.unwrap_or(AFTER_A_FAILURE))
        });
        self.bot.store().tickets.postpone_ticket(&stored, wait).await.ok();
    }

    /// Gives the time until it should be looked at again, if ever.
    async fn advance(self: &Arc<Self>, ticket: &mut Ticket) -> Result<Option<Duration>, PostError> {
        let store = self.bot.store();
        if ticket.stored.question.is_none() {
            let entry = ticket.entry(self.bot.front(), None, "withdrew");
            ticket
                .close(&store.tickets, TicketState::Withdrawn, entry, None)
                .await?;
            if ticket.progress.asked_in.is_some() {
                ticket.note(&store.tickets, |progress| progress.asked_in = None).await?;
            }
        } else if age(&ticket.stored) > LAPSE_AFTER {
            let entry = ticket.entry(self.bot.front(), None, "nobody answered");
            ticket.close(&store.tickets, TicketState::Lapsed, entry, None).await?;
        }
        // The steps below may load a later state of the ticket. When to look again goes by the state that was shown.
        let is_closed = ticket.progress.state.is_closed();
        let is_reported = is_closed && self.report(ticket).await?;
        let shown_as = ticket.progress.clone();
        let obstacle = match self.bot.show(ticket).await {
            Ok(()) => None,
            Err(ShowError::Obstacle(why)) => Some(why),
            Err(ShowError::Post(error)) => return Err(error),
        };
        if obstacle != ticket.progress.obstacle {
            if ticket.progress.obstacle.is_none() && ticket.progress.card.is_none() {
                self.queue(ticket, News::Delayed(ticket.stored.id), "delayed").await?;
            }
            ticket
                .note(&store.tickets, |progress| progress.obstacle.clone_from(&obstacle))
                .await?;
        }
        let has_moved_on =
            (shown_as.state, shown_as.is_undelivered) != (ticket.progress.state, ticket.progress.is_undelivered);
        Ok(match (is_closed, is_reported) {
            _ if has_moved_on => Some(Duration::ZERO),
            (false, _) => Some(CHECK_EVERY),
            (true, false) => Some(TICK),
            (true, true) => None,
        })
    }

    /// Queues the news of a closed ticket for its asker. False while its answer has yet to be indexed.
    async fn report(self: &Arc<Self>, ticket: &mut Ticket) -> Result<bool> {
        let store = self.bot.store();
        if ticket.progress.was_reported {
            return Ok(true);
        }
        if let TicketState::Answered { answer, .. } = ticket.progress.state
            && store
                .documents
                .document_by_key(Source::VERIFIED, &answer.to_string())
                .await?
                .is_none()
            && store.verified.verified_answer(answer).await?.is_some()
        {
            return Ok(false);
        }
        self.queue(ticket, News::Closed(ticket.stored.id), "closed").await?;
        ticket
            .note(&store.tickets, |progress| progress.was_reported = true)
            .await?;
        Ok(true)
    }

    /// The inbox takes each `key` once for a ticket.
    async fn queue(self: &Arc<Self>, ticket: &Ticket, news: News, key: &str) -> Result<()> {
        let Some(contact) = ticket.progress.asked_in.clone() else {
            return Ok(());
        };
        let incoming = Incoming {
            id: format!("{} {key}", ticket.stored.id),
            conversation: contact.conversation,
            sender: Sender {
                address: contact.address,
                id: ticket.stored.asker,
            },
            locale: contact.locale,
            event: Event::News(news),
        };
        self.enqueue(incoming).await
    }
}

fn age(ticket: &StoredTicket) -> SignedDuration {
    Timestamp::now().duration_since(ticket.opened_at)
}

impl Bot {
    /// Posts or edits the ticket's card, if it isn't as it should be.
    async fn show(&self, ticket: &mut Ticket) -> Result<(), ShowError> {
        let config = self.library().config();
        let desk = ticket.desk(&config);
        let locale = desk.map(|desk| Locale::of(&desk.language)).unwrap_or_default();
        let words = Phrases::of(locale);
        let expert = match ticket.progress.state {
            TicketState::Taken { by } | TicketState::Answered { by, .. } | TicketState::Declined { by } => Some(by),
            TicketState::Open | TicketState::Lapsed | TicketState::Withdrawn => None,
        };
        let people = ticket.stored.asker.into_iter().chain(expert).map(|id| id.to_string());
        let names = self.store().people.names(people.collect()).await?;
        let bare = RoomCard::new(forms::bare_ticket(ticket, &names, &words), Reader::Anyone);
        let channel = match (&ticket.progress.card, desk) {
            (Some(posted), _) => posted.thread.clone(),
            (None, _) if ticket.progress.state.is_closed() => return Ok(()),
            (None, Some(desk)) => match self.channel(desk.channel.as_str()).await? {
                Some(channel) => channel,
                None => {
                    return Err(ShowError::Obstacle(
                        "Citewell isn't in the desk's channel: add the app to its team".into(),
                    ));
                }
            },
            (None, None) => return Err(ShowError::Obstacle("its desk is no longer in the configuration".into())),
        };
        let anyone = Audience::room(
            channel.room(),
            vec![Person::Unknown(None)],
            citewell_core::label::Ceiling::Unlimited,
        );
        if ticket.progress.state.is_closed() {
            return self.put_card(ticket, &channel, clear(bare, &anyone)?).await;
        }
        let roster = self.audiences.roster(&channel).await?;
        let people = self.audiences.people(&roster, Detail::Account, &[]).await?;
        let audience = Audience::room(channel.room(), people, citewell_core::label::Ceiling::Unlimited);
        let Ok(card) = clear(
            RoomCard::new(forms::full_ticket(ticket, &names, &words), Reader::Members),
            &audience,
        ) else {
            if ticket.progress.card.is_some() {
                self.put_card(ticket, &channel, clear(bare, &anyone)?).await?;
            }
            return Err(ShowError::Obstacle(
                "a guest, or someone else from outside the organisation, is in the desk's channel".into(),
            ));
        };
        // A post can go through unconfirmed, and could then never be hidden. So a blank card is posted first, and the
        // question is added by an edit.
        if ticket.progress.card.is_none() {
            let blank = RoomCard::new(forms::blank_ticket(&words), Reader::Anyone);
            self.put_card(ticket, &channel, clear(blank, &anyone)?).await?;
            return Box::pin(self.show(ticket)).await;
        }
        self.put_card(ticket, &channel, card).await?;
        self.remind_desk(ticket, locale).await
    }

    async fn put_card(
        &self,
        ticket: &mut Ticket,
        channel: &Conversation,
        card: Cleared<RoomCard>,
    ) -> Result<(), ShowError> {
        let store = self.store();
        let shown = Fingerprint::of(serde_json::to_vec(&card.card)?);
        let mut entry = NewEntry {
            conversation: Some(channel.id.clone()),
            audience: Some(AudienceRecord::of(card.audience())),
            ..ticket.entry(self.front(), None, "showed")
        };
        entry.record.route = Route::Room;
        let has_question = !card.card.buttons.is_empty();
        let address = Address::Room {
            conversation: channel.id.clone(),
        };
        let body = Body::RoomCard(card);
        let envelope = Envelope::new(channel, &address, &body, Framing::default())?;
        let posted = match ticket.progress.card.clone() {
            Some(posted) if posted.shown == shown => return Ok(()),
            Some(posted) => {
                if has_question {
                    store.audit_log.record(&entry).await?;
                }
                match self.platform.edit(&posted.message, &envelope).await {
                    // Someone has deleted the card.
                    Ok(()) | Err(SendError::Refused { status: 404, .. }) => PostedCard { shown, ..posted },
                    Err(error) => return Err(ShowError::Post(error.into())),
                }
            }
            None if ticket.progress.unconfirmed_posts >= MAX_UNCONFIRMED_POSTS => {
                return Err(ShowError::Obstacle(
                    "Teams never said whether its card was posted".into(),
                ));
            }
            None => {
                self.platform.wait_to_post(&channel.id).await;
                let count = |progress: &mut super::ticket::TicketProgress| {
                    progress.unconfirmed_posts += 1;
                    true
                };
                ticket.change(&store.tickets, None, None, count).await?;
                match self.platform.start_thread(&envelope).await {
                    Ok((thread, message)) => PostedCard { thread, message, shown },
                    Err(error @ SendError::Unknown { .. }) => return Err(ShowError::Post(error.into())),
                    Err(error) => {
                        ticket
                            .note(&store.tickets, |progress| progress.unconfirmed_posts -= 1)
                            .await?;
                        match error {
                            SendError::Refused { .. } => return Err(ShowError::Obstacle(error.to_string())),
                            _ => return Err(ShowError::Post(error.into())),
                        }
                    }
                }
            }
        };
        Ok(ticket
            .note(&store.tickets, |progress| progress.card = Some(posted.clone()))
            .await?)
    }

    /// It is noted before it is sent, so that a crash can't repeat it.
    async fn remind_desk(&self, ticket: &mut Ticket, locale: Locale) -> Result<(), ShowError> {
        if ticket.progress.was_reminded || age(&ticket.stored) < REMIND_AFTER {
            return Ok(());
        }
        let thread = ticket.progress.card.clone().context("the ticket has no card")?.thread;
        let address = Address::Room {
            conversation: thread.id.clone(),
        };
        let framing = Framing {
            locale,
            ..Framing::default()
        };
        let envelope = Envelope::new(&thread, &address, &Body::Phrase(Phrase::TicketReminder), framing)?;
        self.platform.wait_to_post(&thread.id).await;
        ticket
            .note(&self.store().tickets, |progress| progress.was_reminded = true)
            .await?;
        if let Err(error @ SendError::Later { .. }) = self.platform.post(&envelope).await {
            ticket
                .note(&self.store().tickets, |progress| progress.was_reminded = false)
                .await?;
            return Err(ShowError::Post(error.into()));
        }
        Ok(())
    }
}
