//! Which version of a document is in force, going by what it and its path say. Pure functions over plain data.

mod date;
mod markers;
mod name;
mod profile;
mod review;
mod vocabulary;
#[rustfmt::skip]
mod word_lists;

pub use self::{
    date::{dates_in, month, year_in},
    markers::{MarkerLines, read_markers},
    name::{is_document_noun, is_status_folder, subject_words, version_in},
    profile::{Evidence, Profile, Succession},
    vocabulary::{Vocabulary, likeness},
};
