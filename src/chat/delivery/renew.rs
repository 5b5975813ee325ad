//! Clears a reply again just before it is sent.

use citewell_core::id::TurnId;
use jiff::Timestamp;
use tokio::time::Instant;

use super::turn::{DURING_AN_OUTAGE, GIVE_UP_AFTER, Turn, TurnError};
use crate::{
    answer::Answer,
    chat::{
        message::reply::{Body, Reply},
        wording::phrases::Phrase,
    },
    store::Route,
};

/// Checks an answer against its audience and documents as they are now, and asks afresh if it no longer passes.
/// False if there is no question to ask, and so nothing to send.
pub async fn clear_again(turn: &Turn<'_>, reply: &mut Reply, route: Route) -> Result<bool, TurnError> {
    let Body::Answer(answer) = &reply.body else {
        return Ok(true);
    };
    let Some(question) = reply.question.clone() else {
        let Some(now) = renewed(answer, turn, route).await? else {
            return Ok(false);
        };
        (reply.body, reply.resolved, reply.cleared_at) = (now.body, now.resolved, now.cleared_at);
        return Ok(true);
    };
    let answerer = &turn.bot.answerer;
    let resolved = turn.bot.audiences.of(&turn.incoming, route).await;
    if let Ok(Some(answer)) = answerer.clear_again(answer, &resolved.audience).await {
        reply.body = Body::Answer(answer);
        reply.resolved = Some(resolved);
        reply.cleared_at = Instant::now();
    } else {
        *reply = Reply {
            screening: reply.screening,
            ..Reply::prepare(answerer, &question, turn.bot.audiences.of(&turn.incoming, route)).await
        };
    }
    Ok(true)
}

/// The answer as its documents and its audience are now. Nothing if it may no longer be given. An outage postpones the turn.
pub async fn renewed(answer: &Answer, turn: &Turn<'_>, route: Route) -> Result<Option<Reply>, TurnError> {
    let resolved = turn.bot.audiences.of(&turn.incoming, route).await;
    let may_wait = turn.queued.turn > TurnId::first_at(Timestamp::now() - GIVE_UP_AFTER);
    match turn.bot.answerer.renew(answer, &resolved.audience).await {
        Ok(Some(answer)) => Ok(Some(Reply {
            body: Body::Answer(answer),
            resolved: Some(resolved),
            ..Reply::phrase(Phrase::Recalled)
        })),
        Ok(None) if resolved.problems.is_empty() => Ok(None),
        _ if may_wait => Err(TurnError::Postponed(DURING_AN_OUTAGE)),
        _ => Ok(None),
    }
}
