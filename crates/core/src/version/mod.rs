//! Which version of a document is in force, going by what it and its path say. Pure functions over plain data.

mod date;
mod markers;
mod name;
mod profile;
mod vocabulary;

pub use self::{
    date::month,
    date::year_in,
    markers::read_markers,
    name::{is_document_noun, is_status_folder, subject_words},
    profile::{Evidence, Profile, Succession},
    vocabulary::{Vocabulary, likeness},
};
