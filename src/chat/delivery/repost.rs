//! Answers that nobody is asking for just now: one that is posted again under a higher label, or an expert's.

use std::time::Duration;

use anyhow::{Result, bail};
use citewell_core::id::TurnId;
use jiff::Timestamp;

use super::{
    platform_outbox::PlatformOutbox,
    turn::{GIVE_UP_AFTER, Postponed, Turn},
};
use crate::{
    answer::Answer,
    chat::{
        message::reply::{Body, Reply},
        respond::Outbox,
        wording::phrases::Phrase,
    },
    store::Route,
};

const DURING_AN_OUTAGE: Duration = Duration::from_secs(10);

pub async fn repost(answer: &Answer, turn: &Turn<'_>, outbox: &PlatformOutbox<'_>) -> Result<()> {
    let Some(mut reply) = renewed(answer, turn, Route::Room).await? else {
        return Ok(());
    };
    reply.reasons = vec![format!(
        "it replaces the recalled answer {}, under a higher label",
        turn.incoming.id
    )];
    outbox.reply(&mut reply).await.map(drop)
}

/// The answer as its documents and its audience are now. Nothing if it may no longer be given. An outage postpones the turn.
pub async fn renewed(answer: &Answer, turn: &Turn<'_>, route: Route) -> Result<Option<Reply>> {
    let resolved = turn.bot.audiences.of(&turn.incoming, route).await;
    let may_wait = turn.queued.turn > TurnId::first_at(Timestamp::now() - GIVE_UP_AFTER);
    match turn.bot.answerer.renew(answer, &resolved.audience).await {
        Ok(Some(answer)) => Ok(Some(Reply {
            body: Body::Answer(answer),
            resolved: Some(resolved),
            ..Reply::phrase(Phrase::Recalled)
        })),
        Ok(None) if resolved.problems.is_empty() => Ok(None),
        _ if may_wait => bail!(Postponed(DURING_AN_OUTAGE)),
        _ => Ok(None),
    }
}
