//! One event from the inbox, and the facts about it that the steps of its reply share.

use std::time::Duration;

use anyhow::Result;
use parking_lot::Mutex;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use crate::{
    chat::{
        Bot,
        message::{
            envelope::Address,
            event::{ConversationKind, Event, Incoming},
        },
    },
    store::{EarlierSend, Part, Queued, Replica, Route},
};

pub const GIVE_UP_AFTER: Duration = Duration::from_hours(6);
/// How long a message that nobody is waiting for is put off while a service is down.
pub const DURING_AN_OUTAGE: Duration = Duration::from_secs(10);
/// A private message or a repost holds up the other questions in a room for no longer than this.
const ROOMS_PATIENCE: Duration = Duration::from_secs(5);

/// Why a turn ended early. It is no `std::error::Error`, so `?` can't turn a wait into a failure.
pub enum TurnError {
    /// The turn should leave its room's queue, and go on by itself after this long.
    Postponed(Duration),
    /// The process is stopping, and the turn stays in the inbox.
    Interrupted,
    Failed(anyhow::Error),
}

impl<E: Into<anyhow::Error>> From<E> for TurnError {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

/// How far a turn has come. It only moves forward.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum TurnState {
    /// Nothing has been sent, by this run or an earlier one.
    Fresh,
    MayHaveSent,
    /// It left the inbox when its reply was confirmed.
    Dequeued,
}

pub struct Turn<'a> {
    pub bot: &'a Bot,
    pub queued: &'a Queued,
    pub replica: &'a Replica,
    pub incoming: Incoming,
    pub state: Mutex<TurnState>,
    pub began: Instant,
    pub stopping: &'a CancellationToken,
}

impl Turn<'_> {
    pub fn state(&self) -> TurnState {
        *self.state.lock()
    }

    pub fn advance(&self, to: TurnState) {
        let mut state = self.state.lock();
        *state = to.max(*state);
    }

    /// By earlier attempts at this turn, oldest first.
    pub async fn earlier_sends(&self, part: Part) -> Result<Vec<EarlierSend>> {
        match self.state() {
            TurnState::Fresh => Ok(vec![]),
            _ => self.bot.store().turns.earlier_sends(self.queued.turn, part).await,
        }
    }

    /// Where the question was asked.
    pub fn address(&self) -> Address {
        let conversation = self.incoming.conversation.id.clone();
        let person = self.incoming.sender.address.clone();
        match self.incoming.conversation.kind {
            ConversationKind::Personal => Address::Private { conversation, person },
            _ if self.incoming.event.is_targeted() => Address::Targeted { conversation, person },
            _ => Address::Room { conversation },
        }
    }

    pub fn route(&self) -> Route {
        self.address().route()
    }

    /// Whether it is for a post that didn't mention the bot.
    pub fn is_unasked(&self) -> bool {
        matches!(self.incoming.event, Event::Post(_))
    }

    /// A message in a 1:1 chat gets one reply, and nothing follows that.
    pub fn ends_with_its_reply(&self) -> bool {
        self.route() == Route::Private && matches!(self.incoming.event, Event::Message(_))
    }

    /// Names the history that a follow-up draws on. What was asked in private never shapes an answer to the room.
    pub fn thread(&self) -> String {
        let conversation = &self.incoming.conversation.id;
        if self.route() == Route::Targeted {
            format!("{conversation} targeted")
        } else {
            conversation.clone()
        }
    }

    /// Waits before another try to send by `route`.
    pub async fn pause(&self, wait: Duration, route: Route) -> Result<(), TurnError> {
        let conversation = &self.incoming.conversation;
        let is_in_rooms_queue =
            conversation.kind != ConversationKind::Personal && self.queued.conversation == conversation.id;
        let is_asked_for = route == Route::Room && !matches!(self.incoming.event, Event::Repost(_));
        if !is_asked_for && is_in_rooms_queue && self.began.elapsed() + wait > ROOMS_PATIENCE {
            return Err(TurnError::Postponed(wait));
        }
        self.unless_stopping(sleep(wait)).await
    }

    /// Waits for `work`, unless the process is told to stop.
    pub async fn unless_stopping<T>(&self, work: impl Future<Output = T>) -> Result<T, TurnError> {
        self.stopping
            .run_until_cancelled(work)
            .await
            .ok_or(TurnError::Interrupted)
    }
}
