//! Calls to the operator's language model: how they are made, how long they may take, and what they cost.
//!
//! What is asked, and what becomes of the replies, is in `answer::llm`.

mod calls;
mod completion;
mod endpoint;
mod error;
mod prompt;

pub use self::{
    calls::{Calls, Memo},
    endpoint::Endpoint,
    error::ModelError,
    prompt::{Prompt, schema},
};
