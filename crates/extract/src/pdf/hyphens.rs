//! Words that a line's end has split.

use std::collections::HashSet;

use citewell_core::text::is_unspaced;
use itertools::Itertools;

/// Words that keep their hyphen when they begin a compound, and when they end one.
const FIRST_PARTS: [&str; 16] = [
    "part", "full", "half", "self", "non", "well", "long", "short", "high", "low", "cross", "third", "fixed", "e",
    "all", "one",
];
const LAST_PARTS: [&str; 16] = [
    "time", "term", "based", "related", "year", "month", "week", "day", "hour", "up", "off", "out", "free", "wide",
    "party", "site",
];
/// These begin the rest of a word, and no second word.
const ENDINGS: [&str; 10] = [
    "ing", "ment", "tion", "ation", "ness", "able", "ance", "ence", "ship", "ities",
];
/// As in "part- and full-time".
const JOINING_WORDS: [&str; 8] = ["and", "or", "to", "und", "oder", "bis", "et", "y"];

fn bare(word: &str) -> String {
    word.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase()
}

/// The document's words, by which its own spelling elsewhere comes first.
pub struct Vocabulary(HashSet<String>);

impl Vocabulary {
    pub fn of<'a>(lines: impl Iterator<Item = &'a String>) -> Self {
        let words = [""]
            .into_iter()
            .chain(lines.flat_map(|line| line.split(' ')))
            .tuple_windows();
        let whole = words.filter(|(before, word)| !before.ends_with('-') && !word.ends_with('-'));
        Self(whole.map(|(_, word)| word).unique().map(bare).collect())
    }

    /// The lines as one text.
    pub fn join(&self, lines: impl IntoIterator<Item = impl AsRef<str>>) -> String {
        let mut text = String::new();
        for line in lines {
            let line = line.as_ref();
            let last = text.rsplit(' ').next().unwrap_or_default();
            let next = line.split(' ').next().unwrap_or_default();
            let is_split = last.len() > 1
                && last.ends_with('-')
                && next.starts_with(char::is_alphanumeric)
                && !JOINING_WORDS.contains(&bare(next).as_str());
            let is_unspaced = last.ends_with(|c| is_unspaced(c) || "。、，".contains(c))
                && next.starts_with(is_unspaced)
                && !next.starts_with(|c| ('가'..='힣').contains(&c));
            if is_split && !self.is_compound(last, next) {
                text.pop();
            } else if !is_split && !is_unspaced && !text.is_empty() {
                text.push(' ');
            }
            text.push_str(line);
        }
        text
    }

    fn is_compound(&self, last: &str, next: &str) -> bool {
        let first = bare(last);
        let second = bare(next);
        let is_word = |part: &String| part.len() > 3 && self.0.contains(part);
        let are_words =
            (is_word(&first) || is_word(&second) || first.ends_with("ing") || FIRST_PARTS.contains(&first.as_str()))
                && second.len() > 3
                && !ENDINGS.iter().any(|ending| second.starts_with(ending));
        let is_one_word = self.0.contains(&format!("{first}{second}")) && first.ends_with(char::is_alphabetic);
        !is_one_word
            && (!next.starts_with(char::is_lowercase)
                || !first.chars().all(char::is_alphabetic)
                || self.0.contains(&format!("{first}-{second}"))
                || LAST_PARTS.contains(&second.as_str())
                || are_words)
    }
}
