//! Tells the asker of an outage when the database can't record a reply.

use anyhow::Result;

use super::turn::Turn;
use crate::{
    chat::message::{
        envelope::{Envelope, Framing},
        event::Event,
        reply::Body,
    },
    store::{Part, Route},
};

/// Whether the turn's reply went out, or the turn is a repost. If so, the rest of the turn is tried again, and nobody
/// is told of an outage.
pub async fn has_replied(turn: &Turn<'_>) -> bool {
    let sends = turn
        .bot
        .store()
        .turns
        .earlier_sends(turn.queued.turn, Part::Reply)
        .await;
    matches!(turn.incoming.event, Event::Repost(_))
        || sends.is_ok_and(|sends| sends.iter().any(|send| send.is_confirmed))
}

/// For when nothing can be recorded. The phrase has nothing from a document, so it needs no record.
pub async fn tell_of_outage(turn: &Turn<'_>) -> Result<()> {
    let address = turn.address();
    let framing = Framing {
        locale: turn.incoming.locale,
        ..Framing::default()
    };
    let envelope = Envelope::new(&turn.incoming.conversation, &address, &Body::Outage, framing)?;
    if matches!(turn.incoming.event, Event::Message(_))
        && turn
            .bot
            .platform
            .private_routes(Part::Reply)
            .iter()
            .chain([&Route::Room])
            .any(|route| *route == address.route())
    {
        turn.bot.platform.wait_to_post(address.conversation()).await;
        turn.bot.platform.post(&envelope).await.ok();
    }
    Ok(())
}
