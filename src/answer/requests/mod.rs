//! What people ask for besides facts: a document, an outline, a clause, or more.

pub mod continuation;
pub mod lookup;
pub mod unread;
