//! The bot's own words, in four languages, and how an answer is written out.

pub mod phrases;
pub mod small_talk;
pub mod suggestions;
pub mod writer;
