//! Words that a line's end has split.

use std::collections::HashSet;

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

/// `line_ends` has the last word of each line that ends in a hyphen. The document's own spelling elsewhere comes first.
pub fn join(pages: &mut [String], line_ends: &HashSet<String>) {
    if line_ends.is_empty() {
        return;
    }
    let words = [""]
        .into_iter()
        .chain(pages.iter().flat_map(|page| page.split_whitespace()))
        .tuple_windows();
    let whole_words = words.filter(|(before, word)| !before.ends_with('-') && !word.ends_with('-'));
    let vocabulary: HashSet<_> = whole_words.map(|(_, word)| bare(word)).collect();
    for page in pages {
        let mut joined = String::with_capacity(page.len());
        for (word, next) in page.split(' ').chain([""]).tuple_windows() {
            let last_word = word
                .split_whitespace()
                .next_back()
                .unwrap_or_default()
                .trim_start_matches(['*', '|']);
            let first = bare(last_word);
            let second = bare(next.split_whitespace().next().unwrap_or_default());
            if !line_ends.contains(last_word)
                || !next.starts_with(char::is_alphanumeric)
                || JOINING_WORDS.contains(&second.as_str())
            {
                joined.extend([word, " "]);
                continue;
            }
            let is_word = |part: &String| part.len() > 3 && vocabulary.contains(part);
            let are_words = (is_word(&first)
                || is_word(&second)
                || first.ends_with("ing")
                || FIRST_PARTS.contains(&first.as_str()))
                && second.len() > 3
                && !ENDINGS.iter().any(|ending| second.starts_with(ending));
            let is_compound = !next.starts_with(char::is_lowercase)
                || !first.chars().all(char::is_alphabetic)
                || vocabulary.contains(&format!("{first}-{second}"))
                || LAST_PARTS.contains(&second.as_str())
                || are_words;
            let is_one_word = vocabulary.contains(&format!("{first}{second}")) && first.ends_with(char::is_alphabetic);
            joined.push_str(if is_compound && !is_one_word {
                word
            } else {
                word.trim_end_matches('-')
            });
        }
        joined.pop();
        *page = joined;
    }
}
