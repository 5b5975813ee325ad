//! A request's words in their order, with their case, their signs and their commas.

use std::collections::BTreeSet;

use citewell_core::text::{self, Language};
use itertools::Itertools;

use crate::answer::word_lists::{Phrases, REQUEST_OPENINGS, SYNONYMS};

const SIGNS: [char; 11] = ['%', '$', '€', '£', '<', '>', '=', '≥', '≤', ',', ':'];

#[derive(Clone, Debug)]
pub struct Term {
    pub written: String,
    /// Folded.
    pub word: String,
    pub stem: String,
    /// No space stands before it, as before the `L` of `45L`.
    is_joined: bool,
}

impl Term {
    fn new(written: &str, is_joined: bool) -> Self {
        let word = text::fold(written);
        Self {
            written: written.to_owned(),
            stem: Language::English.stem(&word).into_owned(),
            word,
            is_joined,
        }
    }

    pub fn is_stop_word(&self) -> bool {
        let is_acronym = self.written.len() > 1 && !self.written.contains(char::is_lowercase);
        // The usual list has "won" for the sake of "won't".
        let is_listed = Language::English.is_stop_word(&self.word) && self.word != "won";
        self.word.starts_with([',', ':']) || (is_listed && !is_acronym)
    }

    pub fn is_capitalised(&self) -> bool {
        self.written.starts_with(char::is_uppercase)
    }

    pub fn is_figure(&self) -> bool {
        self.word.starts_with(|c: char| c.is_ascii_digit())
    }

    pub fn is_plural(&self) -> bool {
        self.word.ends_with('s') && !self.word.ends_with("ss") && self.word != self.stem
    }

    /// The same word, or one is the other's plural.
    pub fn is_spelt_as(&self, other: &Self) -> bool {
        self.word == other.word
            || (self.stem == other.stem
                && (self.is_plural() || other.is_plural())
                && self.word.len().abs_diff(other.word.len()) <= 2
                && self.word.len() != other.word.len())
    }

    /// Its stem, and those of the words that mean the same in a table's header.
    pub fn stems_alike(&self) -> Vec<String> {
        let stems = |group: &'static str| group.split(' ').map(|word| Language::English.stem(word).into_owned());
        let groups = SYNONYMS.iter().filter(|group| stems(group).contains(&self.stem));
        [self.stem.clone()]
            .into_iter()
            .chain(groups.flat_map(stems))
            .unique()
            .collect()
    }
}

/// Letters and digits are terms of their own. A figure or a date keeps the marks inside it.
pub fn terms(text: &str) -> Vec<Term> {
    let characters = text.char_indices().collect_vec();
    let is_digit = |index: Option<usize>| {
        index
            .and_then(|index| characters.get(index))
            .is_some_and(|(_, c)| c.is_ascii_digit())
    };
    // The dash of "1990 -1995" is no minus.
    let is_after_a_word = |index: usize| {
        characters.get(index.wrapping_sub(1)).is_some_and(|(_, c)| *c == ' ') && !is_digit(index.checked_sub(2))
    };
    let class = |index: usize, c: char| match c {
        '0'..='9' => Class::Digit,
        '.' | ',' | '/' | '-' | ':' if is_digit(index.checked_sub(1)) && is_digit(Some(index + 1)) => Class::Digit,
        '-' if is_digit(Some(index + 1)) && is_after_a_word(index) => Class::Digit,
        _ if SIGNS.contains(&c) => Class::Sign(index),
        // The accent of a letter may be a character of its own.
        _ if c.is_alphanumeric() || ('\u{300}'..='\u{36f}').contains(&c) => Class::Letter,
        _ => Class::Other,
    };
    let mut found = Vec::new();
    let mut is_joined = false;
    for (class, run) in &characters
        .iter()
        .enumerate()
        .chunk_by(|(index, (_, c))| class(*index, *c))
    {
        if class != Class::Other {
            found.push(Term::new(&run.map(|(_, (_, c))| c).collect::<String>(), is_joined));
        }
        is_joined = class != Class::Other;
    }
    found
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Digit,
    Letter,
    /// With its position, so that two signs are two terms.
    Sign(usize),
    Other,
}

/// Without what is only polite.
pub fn of_request(message: &str) -> Vec<Term> {
    let plain = text::split_courtesies(message)
        .1
        .replace('’', "'")
        .replace("won't", "will not")
        .replace("n't", " not");
    let mut all = terms(&plain);
    all.retain(|term| term.word != "please");
    while let Some(length) = phrase_at(REQUEST_OPENINGS, &all) {
        all.drain(..length);
    }
    all
}

/// How many terms the longest of the phrases has that they begin with.
pub fn phrase_at(phrases: Phrases, terms: &[Term]) -> Option<usize> {
    let length = |phrase: &str| {
        let mut words = terms.iter().map(|term| term.word.as_str());
        phrase
            .split(' ')
            .all(|word| words.next() == Some(word))
            .then(|| phrase.split(' ').count())
    };
    phrases.iter().filter_map(length).max()
}

/// The word at an index, or nothing.
pub fn word_at(terms: &[Term], index: usize) -> &str {
    terms.get(index).map_or("", |term| &term.word)
}

pub fn after(terms: &[Term], count: usize) -> &[Term] {
    terms.get(count..).unwrap_or_default()
}

/// As they were typed.
pub fn written<'a>(terms: impl IntoIterator<Item = &'a Term>) -> String {
    let piece = |term: &Term| match term.word.as_str() {
        "s" => "'s".to_owned(),
        _ if term.is_joined => term.written.clone(),
        _ => format!(" {}", term.written),
    };
    terms.into_iter().map(piece).collect::<String>().trim_start().to_owned()
}

/// Those of the words that carry a meaning.
pub fn stems(text: &str) -> BTreeSet<String> {
    let all = terms(text).into_iter().chain(terms(&text::spaced(text)));
    all.filter(|term| !term.is_stop_word()).map(|term| term.stem).collect()
}

/// What a text must have in it, whichever form of the stem's word it has: "salari" stands for "salary" too.
pub fn root(stem: &str) -> String {
    stem.trim_end_matches(|c| stem.len() > 3 && matches!(c, 'i' | 'e'))
        .to_owned()
}
