//! Takes a turn's replies to its platform, by the route that suits each.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use anyhow::Result;
use citewell_core::id::{DocumentId, UserId};
use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::{
    outbox::{Outbox, Sent},
    send::send,
    stream::stream,
    turn::{GIVE_UP_AFTER, Turn, TurnError, TurnState},
};
use crate::{
    answer::LastReply,
    chat::{
        message::{
            envelope::Address,
            event::Incoming,
            reply::{Body, Reply},
            resolved::Resolved,
        },
        platform::{LiveMessage, SendError},
        wording::phrases::{Locale, Phrase},
    },
    http,
    ingest::OwnFiles,
    purview::{Asked, Screening},
    store::{Part, Route},
};

/// How long a question can be followed up.
pub const HISTORY: SignedDuration = SignedDuration::from_mins(30);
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
    pub async fn send_privately(&self, part: Part, reply: &mut Reply) -> Result<Sent, TurnError> {
        self.send_by(self.turn.bot.platform.private_routes(part), part, reply)
            .await
    }

    async fn send_by(&self, routes: &[Route], part: Part, reply: &mut Reply) -> Result<Sent, TurnError> {
        let mut pauses = http::pauses();
        loop {
            let mut retry_after = None;
            for &route in routes {
                match self.private_address(route).await {
                    Ok(address) => match send(self.turn, part, &address, reply, None).await? {
                        Sent::Refused => {}
                        sent => return Ok(sent),
                    },
                    Err(error) => {
                        tracing::warn!(%error, "the 1:1 chat can't be opened");
                        retry_after = match error {
                            SendError::Later { wait, .. } => wait.or(pauses.next()),
                            SendError::Unknown { .. } => pauses.next(),
                            SendError::Refused { .. } => None,
                        };
                    }
                }
            }
            match retry_after.filter(|_| self.turn.began.elapsed() < GIVE_UP_AFTER) {
                Some(wait) => self.turn.pause(wait.min(GIVE_UP_AFTER), Route::Private).await?,
                None => return Ok(Sent::Refused),
            }
        }
    }

    /// Who asks, if it is in their own chat.
    fn owner(&self) -> Option<UserId> {
        self.turn.incoming.sender.id.filter(|_| self.route() == Route::Private)
    }

    async fn private_address(&self, route: Route) -> Result<Address, SendError> {
        let Incoming {
            conversation, sender, ..
        } = &self.turn.incoming;
        let person = sender.address.clone();
        Ok(if route == Route::Targeted {
            Address::Targeted {
                conversation: conversation.id.clone(),
                person,
            }
        } else {
            Address::Private {
                conversation: self.turn.bot.platform.open_chat(conversation, &person).await?,
                person,
            }
        })
    }
}

impl Outbox for PlatformOutbox<'_> {
    type Error = TurnError;

    fn route(&self) -> Route {
        self.turn.route()
    }

    fn sources(&self) -> Option<BTreeSet<String>> {
        let conversation = &self.turn.incoming.conversation;
        self.turn
            .bot
            .library()
            .config()
            .sources_for([conversation.room(), conversation.membership()])
    }

    async fn screen(&self, text: &str) -> Result<Screening> {
        // A turn that is run again keeps to the verdict that its first reply went by.
        if let Some(send) = self.turn.earlier_sends(Part::Reply).await?.first() {
            return Ok(Screening::among(&send.reasons));
        }
        let Incoming {
            conversation, sender, ..
        } = &self.turn.incoming;
        let asked = Asked {
            id: self.turn.queued.turn.to_string(),
            thread: &conversation.id,
            person: sender.id,
            text,
        };
        Ok(self.turn.bot.purview.screen(asked).await)
    }

    async fn read_files(&self, ids: &[DocumentId]) -> Result<Option<Phrase>> {
        match self.owner() {
            Some(owner) => self.turn.bot.read_files(owner, ids).await,
            None => Ok(Some(Phrase::Attachment)),
        }
    }

    async fn files(&self) -> Result<Option<Arc<OwnFiles>>> {
        match self.owner() {
            Some(owner) => self.turn.bot.files.files_of(owner).await,
            None => Ok(None),
        }
    }

    async fn forget_files(&self) -> Result<bool> {
        match self.owner() {
            Some(owner) => self.turn.bot.files.forget(owner).await,
            None => Ok(false),
        }
    }

    async fn history(&self) -> Result<Vec<String>> {
        let turn = self.turn;
        let Some(asker) = turn.incoming.sender.id else {
            return Ok(vec![]);
        };
        turn.bot
            .store()
            .turns
            .history(asker, &turn.thread(), Timestamp::now() - HISTORY, turn.queued.turn)
            .await
    }

    async fn last_reply(&self, part: Part) -> Result<LastReply> {
        let turn = self.turn;
        let Some(asker) = turn.incoming.sender.id else {
            return Ok(LastReply::Empty);
        };
        let shown = turn
            .bot
            .store()
            .turns
            .last_shown(asker, &turn.thread(), turn.queued.turn, part)
            .await?;
        Ok(shown.map_or(LastReply::Empty, LastReply::Showed))
    }

    async fn audience(&self, route: Route) -> Resolved {
        self.turn.bot.audiences.of(&self.turn.incoming, route).await
    }

    async fn show_progress(&self, ready: &CancellationToken) {
        match self.route() {
            Route::Private if self.live.lock().is_some() => {}
            Route::Private => {
                let live = stream(self.turn, ready).await;
                *self.live.lock() = live;
            }
            Route::Room if self.turn.state() == TurnState::Fresh => {
                timeout(
                    TYPING_TIME,
                    self.turn.bot.platform.show_typing(&self.turn.incoming.conversation),
                )
                .await
                .ok();
            }
            Route::Room | Route::Targeted => {}
        }
    }

    async fn reply(&self, reply: &mut Reply) -> Result<Sent, TurnError> {
        if self.route() == Route::Targeted {
            return self.send_privately(Part::Reply, reply).await;
        }
        let live = self.live.lock().take();
        send(self.turn, Part::Reply, &self.turn.address(), reply, live).await
    }

    fn locale(&self) -> Locale {
        self.turn.incoming.locale
    }

    async fn last_question(&self) -> Result<Option<String>> {
        let Some(asker) = self.turn.incoming.sender.id else {
            return Ok(None);
        };
        let history = self
            .turn
            .bot
            .store()
            .turns
            .history_anywhere(asker, Timestamp::now() - HISTORY)
            .await?;
        let conversation = &self.turn.incoming.conversation.id;
        Ok(match history.into_iter().next_back() {
            // People come back to a post after hours.
            None => self
                .turn
                .bot
                .store()
                .votes
                .last_answer(conversation, asker)
                .await?
                .map(|answer| answer.question),
            recent => recent,
        })
    }

    async fn tell_privately(&self, reply: &mut Reply) -> Result<Sent, TurnError> {
        if self.route() == Route::Private {
            return self.reply(reply).await;
        }
        self.send_by(&[Route::Private], Part::Aside, reply).await
    }

    async fn aside(&self, mut reply: Reply) -> Result<(), TurnError> {
        let sent = self.send_privately(Part::Aside, &mut reply).await?;
        if matches!(reply.body, Body::Answer(_)) && !matches!(sent, Sent::Refused) {
            self.turn.bot.store().turns.note_referred(self.turn.queued.turn).await?;
        }
        Ok(())
    }
}
