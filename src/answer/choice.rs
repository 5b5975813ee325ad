//! The document or passage that a button chose.

use citewell_core::id::Fingerprint;

use crate::library::{Confirmed, index::Hit};

pub const PASSAGE_DIGITS: usize = 4;

/// What a button chose, for its own question or for one that follows that up.
#[derive(Clone)]
pub struct Choice {
    pub document: Confirmed,
    /// As [`passage_digits`] gives them. Empty for a whole document.
    pub passage: String,
    pub is_follow_up: bool,
}

impl Choice {
    /// Keeps the hits for the chosen passage, or else for its document. For a follow-up, drops only the other documents
    /// that have the same title.
    pub fn narrow(&self, hits: &mut Vec<Hit>) {
        let chosen = &self.document.document;
        let title = chosen.title();
        hits.retain(|hit| hit.entry.document == chosen.id || (self.is_follow_up && hit.entry.title != title));
        self.narrow_to_passage(hits, |hit| hit.entry.passage.text());
    }

    /// Keeps only the chosen one of these passages or tables, if it is among them.
    pub fn narrow_to_passage<T>(&self, items: &mut Vec<T>, text: impl Fn(&T) -> String) {
        let is_chosen = |item: &T| passage_digits(&text(item)) == self.passage;
        if !self.is_follow_up && items.iter().any(is_chosen) {
            items.retain(is_chosen);
        }
    }
}

pub fn passage_digits(text: &str) -> String {
    Fingerprint::of(text).as_str().chars().take(PASSAGE_DIGITS).collect()
}
