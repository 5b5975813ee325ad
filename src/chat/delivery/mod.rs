//! Sends a turn's replies once, and records them first.

pub mod outage;
pub mod outbox;
pub mod platform_outbox;
pub mod posted;
pub mod record;
pub mod renew;
pub mod repost;
pub mod send;
pub mod stream;
pub mod turn;
