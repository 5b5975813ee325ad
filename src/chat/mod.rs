//! What a reply says to a person, whichever front end shows it.

mod phrases;
mod small_talk;
mod suggestions;
mod writer;

pub use self::{
    phrases::{Locale, Phrase, Phrases, Words},
    small_talk::small_talk,
    suggestions::suggestions,
    writer::Writer,
};
