//! In a personal chat, a slow answer shows a status, and then any checked sentences that carry no label.

use std::time::Duration;

use citewell_core::access::Cleared;
use tokio::{
    sync::watch,
    time::{Instant, sleep_until, timeout},
};

use super::turn::{Turn, TurnState};
use crate::{
    answer::Answer,
    chat::{
        message::{
            envelope::{Envelope, Framing},
            reply::Body,
        },
        platform::LiveMessage,
        wording::{
            phrases::{Phrase, Phrases},
            writer::Writer,
        },
    },
    store::{NewEntry, Outcome},
};

const SLOW: Duration = Duration::from_secs(2);
const BETWEEN_UPDATES: Duration = Duration::from_secs(1);

/// Streams until the sender of `written` is dropped, which is when the answer is ready.
pub async fn stream(
    turn: &Turn<'_>,
    mut written: watch::Receiver<Option<Cleared<Answer>>>,
) -> Option<Box<dyn LiveMessage>> {
    if turn.state() != TurnState::Fresh || matches!(timeout(SLOW, written.changed()).await, Ok(Err(_))) {
        return None;
    }
    let origin = &turn.incoming.conversation;
    let address = turn.address();
    let framing = Framing {
        locale: turn.incoming.locale,
        in_reply_to: Some(&turn.incoming.id),
        ..Framing::default()
    };
    let mut next_update = Instant::now() + BETWEEN_UPDATES;
    let status = Body::Phrase(Phrase::Searching);
    let mut live = turn
        .bot
        .platform
        .start_live_message(&Envelope::new(origin, &address, &status, framing).ok()?)
        .await?;

    let mut is_recorded = false;
    written.mark_changed();
    while written.changed().await.is_ok() {
        sleep_until(next_update).await;
        let Some(answer) = written.borrow_and_update().clone() else {
            continue;
        };
        if written.has_changed().is_err() || !(is_recorded || record(turn, &answer, live.id()).await) {
            break;
        }
        is_recorded = true;
        next_update = Instant::now() + BETWEEN_UPDATES;
        if !live
            .update(&Envelope::new(origin, &address, &Body::Answer(answer), framing).ok()?)
            .await
        {
            return Some(live);
        }
    }
    sleep_until(next_update).await;
    Some(live)
}

/// Streamed text stays on screen even if no final message follows, so it has an audit entry of its own.
async fn record(turn: &Turn<'_>, answer: &Answer, message: &str) -> bool {
    let mut entry = NewEntry::new(turn.bot.platform.front(), Outcome::Streamed, turn.incoming.sender.id);
    entry.took = turn.began.elapsed();
    entry.conversation = Some(turn.incoming.conversation.id.clone());
    entry.message = Some(String::new());
    entry.reply = Some(Writer::plain(&Phrases::of(turn.incoming.locale)).phrased(answer));
    entry.record.documents = answer.records();
    entry.record.reasons.push(format!("streamed into message {message}"));
    turn.bot.store().audit_log.record(&entry).await.is_ok()
}
