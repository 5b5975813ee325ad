//! Posts a recalled answer again, under its higher label.

use anyhow::Result;

use super::{
    outbox::Outbox,
    platform_outbox::PlatformOutbox,
    renew::renewed,
    turn::{Turn, TurnError},
};
use crate::{answer::Answer, store::Route};

pub async fn repost(answer: &Answer, turn: &Turn<'_>, outbox: &PlatformOutbox<'_>) -> Result<(), TurnError> {
    let Some(mut reply) = renewed(answer, turn, Route::Room).await? else {
        return Ok(());
    };
    reply.reasons = vec![format!(
        "it replaces the recalled answer {}, under a higher label",
        turn.incoming.id
    )];
    outbox.reply(&mut reply).await.map(drop)
}
