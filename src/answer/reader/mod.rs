//! The third stage: a reader decides which passages of the evidence answer.

mod best;
pub mod decision;
mod doubts;
mod exception;
mod fallback;
pub mod judgement;
pub mod key_sentence;
pub mod local;
mod method;
pub mod passage_reader;
mod rivals;
