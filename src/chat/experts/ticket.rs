//! A question that was sent to a desk, and how far it has come.

use anyhow::{Context, Result};
use citewell_core::id::{Fingerprint, TicketId, UserId, VerifiedId};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    chat::{message::event::Conversation, wording::phrases::Locale},
    config::{Config, Desk},
    store::{Front, NewEntry, Outcome, StoredTicket, Tickets, VerifiedAnswer},
};

#[derive(Clone)]
pub struct Ticket {
    pub stored: StoredTicket,
    pub progress: TicketProgress,
}

/// This is a stored format.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct TicketProgress {
    /// Its desk's name and channel when it was opened. A ticket from format 3 has no channel.
    desk: String,
    #[serde(default)]
    channel: Option<String>,
    pub state: TicketState,
    /// Absent too if it was closed before format 9.
    #[serde(default)]
    pub closed_at: Option<Timestamp>,
    /// Absent for a ticket from the console.
    pub(super) asked_in: Option<Contact>,
    pub(super) card: Option<PostedCard>,
    /// How many attempts to post the card had an unknown outcome.
    pub(super) unconfirmed_posts: usize,
    /// Why the desk can't see it, for the operator.
    pub obstacle: Option<String>,
    pub(super) was_reminded: bool,
    /// The news of its end is in the asker's queue.
    pub(super) was_reported: bool,
    pub is_undelivered: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum TicketState {
    #[default]
    Open,
    Taken {
        by: UserId,
    },
    Answered {
        by: UserId,
        answer: VerifiedId,
    },
    Declined {
        by: UserId,
    },
    Lapsed,
    /// The asker was erased.
    Withdrawn,
}

/// How to write to the asker.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Contact {
    pub conversation: Conversation,
    pub address: String,
    pub locale: Locale,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct PostedCard {
    pub thread: Conversation,
    pub message: String,
    /// Of the card as it was last sent.
    pub shown: Fingerprint,
}

impl TicketState {
    pub fn is_closed(self) -> bool {
        !matches!(self, Self::Open | Self::Taken { .. })
    }
}

impl Ticket {
    pub fn new(id: TicketId, desk: &Desk, question: &str) -> Self {
        Self {
            stored: StoredTicket {
                id,
                opened_at: Timestamp::now(),
                asker: None,
                question: Some(question.to_owned()),
                revision: 0,
                record: String::new(),
            },
            progress: TicketProgress {
                desk: desk.name.clone(),
                channel: Some(desk.channel.as_str().to_owned()),
                ..TicketProgress::default()
            },
        }
    }

    /// Its desk, which may have been renamed or have moved to another channel. The channel counts first.
    pub fn desk<'a>(&self, config: &'a Config) -> Option<&'a Desk> {
        let TicketProgress {
            desk: name,
            channel,
            card,
            ..
        } = &self.progress;
        let channel = channel.as_deref().or(card.as_ref().map(|card| card.thread.room()));
        let matches = |desk: &Desk| (Some(desk.channel.as_str()) == channel, desk.name == *name);
        let best = config.desks.iter().rev().max_by_key(|desk| matches(desk));
        best.filter(|desk| matches(desk) != (false, false))
    }

    pub fn desk_name<'a>(&'a self, config: &'a Config) -> &'a str {
        self.desk(config).map_or(&self.progress.desk, |desk| &desk.name)
    }

    pub fn read(stored: StoredTicket) -> Result<Self> {
        let progress = serde_json::from_str(&stored.record)
            .ok()
            .context("a stored ticket is damaged")?;
        Ok(Self { stored, progress })
    }

    pub(super) async fn find(tickets: &Tickets, id: TicketId) -> Result<Option<Self>> {
        tickets.ticket(id).await?.map(Self::read).transpose()
    }

    /// Does nothing if it was opened before. `by` sent it through `front`.
    pub async fn open(mut self, tickets: &Tickets, platform: Front, front: Front, by: Option<UserId>) -> Result<()> {
        self.stored.record = serde_json::to_string(&self.progress)?;
        let entry = NewEntry {
            question: self.stored.asker.and(self.stored.question.clone()),
            ..self.entry(front, by, "opened")
        };
        tickets.open_ticket(platform, &self.stored, &entry).await
    }

    pub(super) fn entry(&self, front: Front, by: Option<UserId>, what: &str) -> NewEntry {
        let what = format!(
            "{what} the ticket {} of the desk {}",
            self.stored.id, self.progress.desk
        );
        NewEntry::of_action(front, Outcome::Expert, by, what)
    }

    /// Applies `change` to the latest state of the ticket, and saves it. Both return whether anything changed.
    pub(super) async fn change(
        &mut self,
        tickets: &Tickets,
        entry: Option<NewEntry>,
        answer: Option<&VerifiedAnswer>,
        change: impl Fn(&mut TicketProgress) -> bool,
    ) -> Result<bool> {
        loop {
            if !change(&mut self.progress) {
                return Ok(false);
            }
            self.stored.record = serde_json::to_string(&self.progress)?;
            if tickets.change_ticket(&self.stored, entry.as_ref(), answer).await? {
                self.stored.revision += 1;
                return Ok(true);
            }
            *self = Self::find(tickets, self.stored.id)
                .await?
                .context("the ticket is gone")?;
        }
    }

    /// Notes something that holds whatever else has happened to the ticket.
    pub(super) async fn note(&mut self, tickets: &Tickets, note: impl Fn(&mut TicketProgress)) -> Result<()> {
        let change = |progress: &mut TicketProgress| {
            note(progress);
            true
        };
        self.change(tickets, None, None, change).await.map(drop)
    }

    /// False if it was closed already.
    pub(super) async fn close(
        &mut self,
        tickets: &Tickets,
        state: TicketState,
        entry: NewEntry,
        answer: Option<&VerifiedAnswer>,
    ) -> Result<bool> {
        let close = |progress: &mut TicketProgress| {
            let is_open = !progress.state.is_closed();
            if is_open {
                progress.state = state;
                progress.closed_at = Some(Timestamp::now());
            }
            is_open
        };
        self.change(tickets, Some(entry), answer, close).await
    }
}
