//! The second stage: gathers ranked evidence from what the audience may read.

pub mod candidate;
pub mod confirm;
pub mod rank;
pub mod retrieve;
pub mod select;
pub mod variants;
