//! Content health: which documents are stale, duplicated or unread, and which contradict each other.
//!
//! The [`Examiner`] keeps that in the store as documents change, and a [`Viewer`] lists what one person may see of it.

mod compare;
mod condition;
mod examiner;
mod findings;
mod likeness;
mod statement;
mod variants;

pub use self::{
    examiner::Examiner,
    findings::{Finding, NamedDocument, Viewer},
};
