//! What a passage is found by. Both back ends get their terms from here, so they rank alike.

use citewell_core::text;
use itertools::Itertools;

use super::Entry;

/// Shorter words have too many neighbours for a typo to be told from another word.
const SHORTEST_CORRECTABLE: usize = 4;

pub struct Terms {
    /// Separated by spaces.
    pub stems: String,
    /// Whole words, for correcting a question's spelling.
    pub spellings: String,
}

impl Terms {
    pub fn of(entry: &Entry, tags: &[String]) -> Self {
        let mut tokens = text::tokens(&entry.passage.in_context(Some(&entry.title)));
        let location = entry
            .location()
            .flat_map(text::tokens)
            .filter(|token| !tokens.contains(token))
            .collect_vec();
        tokens.extend(location.into_iter().unique_by(|token| token.text.clone()));
        let tags = tags.iter().filter(|_| entry.position == 0).map(Into::into);
        let words = || {
            tokens
                .iter()
                .map(|token| token.text.as_str())
                .filter(|word| !entry.language.is_stop_word(word))
        };
        let correctable =
            |word: &&str| word.chars().count() >= SHORTEST_CORRECTABLE && word.chars().all(char::is_alphabetic);
        Self {
            stems: words().map(|word| entry.language.stem(word)).chain(tags).join(" "),
            spellings: words().filter(correctable).join(" "),
        }
    }
}
