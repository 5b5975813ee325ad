//! Documents, their passages and vectors, and the state of their sources.

pub mod pushed;
pub mod recognised;
pub mod records;
pub mod reports;
pub mod sources;
pub mod vectors;
