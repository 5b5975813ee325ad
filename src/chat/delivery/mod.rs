//! Sends a turn's replies once, and records them first.

pub mod platform_outbox;
pub mod posted;
pub mod repost;
pub mod send;
pub mod stream;
pub mod turn;
