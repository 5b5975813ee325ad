//! What is wrong with the documents. All of it is derived from them, but for the dismissals.

pub mod contradictions;
pub mod examinations;
pub mod findings;
