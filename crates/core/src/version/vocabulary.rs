//! How alike two texts are in their words.

use std::hash::BuildHasher;

use crate::text::{self, Language};

/// The opening of a text is enough to go by.
const WORDS_COMPARED: usize = 3000;

/// A text's stems, without stop words. Figures are left out too, since versions and variants differ in them.
/// They are kept as sorted hashes, which are quicker to collect and to compare.
#[derive(Clone, Debug)]
pub struct Vocabulary(Vec<u64>);

impl Vocabulary {
    pub fn of(text: &str) -> Self {
        let end = text
            .match_indices(' ')
            .nth(WORDS_COMPARED - 1)
            .map_or(text.len(), |(offset, _)| offset);
        let mut stems = Vec::new();
        text::for_each_token(text.split_at(end).0, |word, _| {
            if !word.contains(char::is_numeric) && !Language::English.is_stop_word(word) {
                stems.push(hash(&Language::English.stem(word)));
            }
        });
        stems.sort_unstable();
        stems.dedup();
        Self(stems)
    }

    pub fn has(&self, stem: &str) -> bool {
        self.0.binary_search(&hash(stem)).is_ok()
    }

    /// The share of all their words that both have, from 0 to 1.
    pub fn likeness(&self, other: &Self) -> f32 {
        let shared = self.0.iter().filter(|stem| other.0.binary_search(stem).is_ok()).count();
        shared as f32 / (self.0.len() + other.0.len() - shared).max(1) as f32
    }
}

pub fn likeness(a: &str, b: &str) -> f32 {
    Vocabulary::of(a).likeness(&Vocabulary::of(b))
}

fn hash(stem: &str) -> u64 {
    foldhash::quality::FixedState::default().hash_one(stem)
}
