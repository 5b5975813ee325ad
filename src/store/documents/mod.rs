//! Documents, their passages and vectors, and the state of their sources.

pub mod listing;
pub mod pushed;
pub mod recognised;
pub mod records;
pub mod reports;
pub mod sources;
pub mod tables;
pub mod vectors;
