//! From a question and its audience to a reply that the audience may see. Every front end asks the [`Answerer`].
//!
//! `pipeline` runs four stages, each a folder with its own output type:
//!
//! 1. `question` understands the message, into a `Request`.
//! 2. `search` gathers ranked `Evidence`.
//! 3. `reader` makes a `Decision` on it.
//! 4. `compose` quotes that as an [`Answer`], which `reply` defines.
//!
//! `verified` puts an expert's answer first, `requests` serves what isn't a question, `reports` works out what no
//! passage says, and `llm` has a language model plan, read and write in the place of stages 2 to 4.
//! `tuning` holds the numbers that were fitted to questions, and `word_lists` the words that its rules look for.

mod answerer;
mod choice;
mod compose;
mod confidence;
mod confirm;
mod context;
mod contradicted;
mod dropped;
mod error;
pub mod figures;
mod interpret;
mod llm;
mod pipeline;
mod question;
mod queue;
mod reader;
mod recheck;
mod reply;
mod reports;
mod requests;
mod search;
#[cfg(test)]
pub(crate) mod testing;
mod tuning;
mod verified;
pub mod word_lists;

pub use self::{
    answerer::{Answerer, Caveats, Finding},
    confidence::Confidence,
    dropped::asks_to_forget,
    error::AskError,
    llm::is_faithful,
    question::{
        Question,
        language::WrongLanguage,
        post::{asked_in_post, has_a_question},
        reference::Reference,
        subject::{stemmed_content_words, stemmed_subject_words},
    },
    reader::decision::Considered,
    reply::{
        Answer, Citation, CitedDocument, Line, Note, Quotation, Voice, report,
        shown::{LastReply, Shown},
        without_markers,
    },
};
