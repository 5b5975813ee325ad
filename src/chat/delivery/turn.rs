//! One event from the inbox, and the facts about it that the steps of its reply share.

use std::{sync::atomic::AtomicBool, time::Duration};

use anyhow::{Result, bail};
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
    store::{Queued, Replica, Route},
};

pub const GIVE_UP_AFTER: Duration = Duration::from_hours(6);
/// A private message or a repost holds up the other questions in a room for no longer than this.
const ROOMS_PATIENCE: Duration = Duration::from_secs(5);

/// The turn should leave its room's queue, and go on by itself after this long.
#[derive(Debug, thiserror::Error)]
#[error("a message has to wait")]
pub struct Postponed(pub Duration);

/// The process is stopping, and the turn stays in the inbox.
#[derive(Debug, thiserror::Error)]
#[error("interrupted by shutdown")]
pub struct Interrupted;

pub struct Turn<'a> {
    pub bot: &'a Bot,
    pub queued: &'a Queued,
    pub replica: &'a Replica,
    pub incoming: Incoming,
    /// Some of its sends may have been made already.
    pub is_resumed: bool,
    /// This run of it has begun a send.
    pub has_sent: AtomicBool,
    /// It left the inbox when its reply was confirmed.
    pub is_dequeued: AtomicBool,
    pub began: Instant,
    pub stopping: &'a CancellationToken,
}

impl Turn<'_> {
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
    pub async fn pause(&self, wait: Duration, route: Route) -> Result<()> {
        let conversation = &self.incoming.conversation;
        let is_in_rooms_queue =
            conversation.kind != ConversationKind::Personal && self.queued.conversation == conversation.id;
        let is_asked_for = route == Route::Room && !matches!(self.incoming.event, Event::Repost(_));
        if !is_asked_for && is_in_rooms_queue && self.began.elapsed() + wait > ROOMS_PATIENCE {
            bail!(Postponed(wait));
        }
        Ok(self.unless_stopping(sleep(wait)).await?)
    }

    /// Waits for `work`, unless the process is told to stop.
    pub async fn unless_stopping<T>(&self, work: impl Future<Output = T>) -> Result<T, Interrupted> {
        self.stopping.run_until_cancelled(work).await.ok_or(Interrupted)
    }
}
