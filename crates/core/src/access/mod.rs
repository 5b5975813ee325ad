//! Who may see what: one pure decision over plain data.

mod audience;
mod decision;
mod readers;
#[cfg(test)]
mod tests;

pub use self::{
    audience::{Audience, Person, Recipient},
    decision::{Cleared, Derived, Protection, Refusal, clear, decide},
    readers::{Reader, Readers},
};
