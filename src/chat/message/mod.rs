//! What comes from a chat platform and what goes to it, as plain data.

pub mod card;
pub mod envelope;
pub mod event;
pub mod reply;
pub mod resolved;
