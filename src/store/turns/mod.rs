//! Events that wait for a reply, what was sent for them, and where.

pub mod dropped;
pub mod history;
pub mod inbox;
pub mod rooms;
pub mod sends;
