//! The third stage: decides which passages answer, if any.

pub mod fallback;
pub mod judge;
pub mod key_sentence;
