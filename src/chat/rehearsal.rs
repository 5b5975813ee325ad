//! A turn that follows the same rules as any other, and keeps its replies in place of sending them.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use citewell_core::access::{Audience, Person};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::{
    Bot,
    delivery::outbox::{Outbox, Sent},
    message::{
        event::Message,
        reply::{Body, Reply},
        resolved::Resolved,
    },
    respond::respond,
    wording::phrases::Locale,
};
use crate::{
    answer::{Answerer, LastReply},
    purview::Screening,
    store::{Part, Route},
};

#[derive(Default)]
pub struct Rehearsed {
    /// What is said where the question was asked.
    pub reply: Option<Reply>,
    /// What the asker in a room is told in private.
    pub aside: Option<Reply>,
}

/// A room that the bot is in, as it would be answered now.
pub struct RealRoom {
    pub people: Vec<Person>,
    /// Absent for no limit.
    pub sources: Option<BTreeSet<String>>,
}

impl Bot {
    pub async fn real_room(&self, id: &str) -> Result<RealRoom> {
        let room = self.channel(id).await?.context("Citewell is no longer in that room")?;
        let roster = self
            .audiences
            .roster(&room)
            .await
            .context("the room's members can't be read just now")?;
        let snapshot = self.library().snapshot();
        Ok(RealRoom {
            people: self
                .audiences
                .people(&roster, snapshot.detail, &snapshot.readers)
                .await?,
            sources: snapshot.config.sources_for([room.room(), room.membership()]),
        })
    }
}

/// Without a `room`, the question is asked in a personal chat. `sources` is the room's limit.
pub async fn rehearse(
    answerer: &Answerer,
    text: &str,
    history: &[String],
    asker: &Audience,
    room: Option<&Audience>,
    sources: Option<&BTreeSet<String>>,
) -> Result<Rehearsed> {
    let rehearsal = Rehearsal {
        history,
        asker,
        room,
        sources,
        said: Mutex::default(),
    };
    let message = Message {
        text: text.to_owned(),
        quoted: None,
        is_targeted: false,
        ..Message::default()
    };
    respond(&message, answerer, &rehearsal).await?;
    Ok(rehearsal.said.into_inner())
}

struct Rehearsal<'a> {
    history: &'a [String],
    asker: &'a Audience,
    room: Option<&'a Audience>,
    sources: Option<&'a BTreeSet<String>>,
    said: Mutex<Rehearsed>,
}

impl Outbox for Rehearsal<'_> {
    type Error = anyhow::Error;

    fn route(&self) -> Route {
        if self.room.is_some() {
            Route::Room
        } else {
            Route::Private
        }
    }

    fn sources(&self) -> Option<BTreeSet<String>> {
        self.sources.cloned()
    }

    /// The question is the operator's, and not that of the person whom they play.
    async fn screen(&self, _text: &str) -> Result<Screening> {
        Ok(Screening::Allowed)
    }

    async fn history(&self) -> Result<Vec<String>> {
        Ok(self.history.to_vec())
    }

    async fn last_reply(&self, _part: Part) -> Result<LastReply> {
        Ok(LastReply::Unrecorded)
    }

    async fn audience(&self, route: Route) -> Resolved {
        let audience = self.room.filter(|_| route == Route::Room).unwrap_or(self.asker);
        Resolved {
            audience: audience.clone(),
            problems: vec![],
            is_degraded: false,
            epoch: None,
        }
    }

    async fn show_progress(&self, _ready: &CancellationToken) {}

    async fn reply(&self, reply: &mut Reply) -> Result<Sent> {
        self.said.lock().reply = Some(reply.clone());
        Ok(Sent::Now(match &reply.body {
            Body::Answer(answer) => answer.documents().collect(),
            _ => vec![],
        }))
    }

    fn locale(&self) -> Locale {
        Locale::default()
    }

    async fn last_question(&self) -> Result<Option<String>> {
        Ok(self.history.last().cloned())
    }

    async fn tell_privately(&self, reply: &mut Reply) -> Result<Sent> {
        if self.room.is_none() {
            return self.reply(reply).await;
        }
        self.aside(reply.clone()).await.map(|()| Sent::Now(vec![]))
    }

    async fn aside(&self, reply: Reply) -> Result<()> {
        self.said.lock().aside = Some(reply);
        Ok(())
    }
}
