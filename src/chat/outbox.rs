//! Takes a turn's replies to its platform, by the route that suits each.

use std::time::Duration;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use tokio::{sync::watch, time::timeout};

use super::{
    Address, Body, Incoming, LiveMessage,
    audience::Resolved,
    reply::Reply,
    respond::{Outbox, Sent},
    send::send,
    stream::stream,
    turn::Turn,
};
use crate::{
    access::Cleared,
    answer::Answer,
    store::{Part, Route},
};

/// How long a question can be followed up.
const HISTORY: SignedDuration = SignedDuration::from_mins(30);
const TYPING_TIME: Duration = Duration::from_secs(2);

pub struct PlatformOutbox<'a> {
    turn: &'a Turn<'a>,
    /// The message that shows progress, until the reply takes its place.
    live: Mutex<Option<Box<dyn LiveMessage>>>,
}

impl<'a> PlatformOutbox<'a> {
    pub fn new(turn: &'a Turn<'a>) -> Self {
        Self {
            turn,
            live: Mutex::default(),
        }
    }

    /// By the 1:1 chat or a targeted message, whichever suits and works. Never by the room.
    async fn send_privately(&self, part: Part, reply: &mut Reply) -> Result<Sent> {
        let platform = &self.turn.bot.platform;
        let Incoming {
            conversation, sender, ..
        } = &self.turn.incoming;
        for &route in platform.private_routes(part) {
            let person = sender.address.clone();
            let address = if route == Route::Targeted {
                Address::Targeted {
                    conversation: conversation.id.clone(),
                    person,
                }
            } else {
                match platform.open_chat(conversation, &person).await {
                    Ok(conversation) => Address::Private { conversation, person },
                    Err(error) => {
                        tracing::warn!(%error, "the 1:1 chat can't be opened");
                        continue;
                    }
                }
            };
            match send(self.turn, part, &address, reply, None).await? {
                Sent::Refused => {}
                sent => return Ok(sent),
            }
        }
        Ok(Sent::Refused)
    }
}

impl Outbox for PlatformOutbox<'_> {
    fn route(&self) -> Route {
        self.turn.route()
    }

    async fn history(&self) -> Result<Vec<String>> {
        let turn = self.turn;
        let Some(asker) = turn.incoming.sender.id else {
            return Ok(vec![]);
        };
        turn.bot
            .store()
            .history(asker, &turn.thread(), Timestamp::now() - HISTORY, turn.queued.turn)
            .await
    }

    async fn audience(&self, route: Route) -> Resolved {
        self.turn.bot.audiences.of(&self.turn.incoming, route).await
    }

    async fn show_progress(&self, written: watch::Receiver<Option<Cleared<Answer>>>) {
        match self.route() {
            Route::Private => {
                let live = stream(self.turn, written).await;
                *self.live.lock() = live;
            }
            Route::Room => {
                timeout(
                    TYPING_TIME,
                    self.turn.bot.platform.show_typing(&self.turn.incoming.conversation),
                )
                .await
                .ok();
            }
            Route::Targeted => {}
        }
    }

    async fn reply(&self, reply: &mut Reply) -> Result<Sent> {
        if self.route() == Route::Targeted {
            return self.send_privately(Part::Reply, reply).await;
        }
        let live = self.live.lock().take();
        send(self.turn, Part::Reply, &self.turn.address(), reply, live).await
    }

    async fn aside(&self, mut reply: Reply) -> Result<()> {
        let sent = self.send_privately(Part::Aside, &mut reply).await?;
        if matches!(reply.body, Body::Answer(_)) && !matches!(sent, Sent::Refused) {
            self.turn.bot.store().note_referred(self.turn.queued.turn).await?;
        }
        Ok(())
    }
}
