//! A language model plans the searches, reads what they find and words the answer. Code decides what it sees, and
//! checks what it says.
//!
//! | Call | Sees | Gives |
//! |---|---|---|
//! | `plan` | The questions | The kind of request, and searches, which `evidence` runs |
//! | `query` | Tables' columns and a few values | A query, which code checks and runs |
//! | `select` | A dozen passages | Quotations, which `locate` must find in them |
//! | `write` | Only what the reply will quote | A few sentences |
//! | `check` | Those sentences, if `facts` passes them, and their quotations | Which of them follow |
//!
//! No word that `select` writes reaches the reply or a later prompt. So a passage that is read and not quoted can
//! neither leak into the reply nor label it.

mod asked;
mod check;
mod cited;
pub mod evidence;
mod facts;
mod failure;
mod filled;
mod locate;
mod orders;
mod passage;
pub mod plan;
mod query;
mod quoted;
mod read;
mod report;
mod select;
mod summary;
mod write;

pub use self::{check::is_faithful, failure::Failure, read::read, report::offer, summary::summarise};
