//! Answers that stand in rooms, for as long as they can be recalled.

pub mod posted;
pub mod reviews;
