//! In a personal chat, a slow answer shows a status, which the reply then replaces.

use std::time::Duration;

use tokio::time::{Instant, sleep_until, timeout};
use tokio_util::sync::CancellationToken;

use super::turn::{Turn, TurnState};
use crate::chat::{
    message::{
        envelope::{Envelope, Framing},
        reply::Body,
    },
    platform::LiveMessage,
    wording::phrases::Phrase,
};

const SLOW: Duration = Duration::from_secs(2);
/// Teams takes one step of a stream in a second.
const BETWEEN_STEPS: Duration = Duration::from_secs(1);

/// Returns when the reply may take the status's place.
pub async fn stream(turn: &Turn<'_>, ready: &CancellationToken) -> Option<Box<dyn LiveMessage>> {
    if turn.state() != TurnState::Fresh || timeout(SLOW, ready.cancelled()).await.is_ok() {
        return None;
    }
    let origin = &turn.incoming.conversation;
    let address = turn.address();
    let framing = Framing {
        locale: turn.incoming.locale,
        in_reply_to: Some(&turn.incoming.id),
        ..Framing::default()
    };
    let next_step = Instant::now() + BETWEEN_STEPS;
    let status = Body::Phrase(Phrase::Searching);
    let status = Envelope::new(origin, &address, &status, framing).ok()?;
    let live = turn.bot.platform.start_live_message(&status).await?;
    sleep_until(next_step).await;
    Some(live)
}
