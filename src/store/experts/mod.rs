//! Questions at desks, and experts' answers.

pub mod tickets;
pub mod verified;
