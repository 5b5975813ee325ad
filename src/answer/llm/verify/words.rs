//! Reads a text as words that each have a role, a clause and a sentence.

use citewell_core::text::{self, Language, Token};

use super::lexicon::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Figure,
    /// A unit, a month or a weekday.
    Measure,
    /// Of a person, a thing or an office.
    Name,
    Content,
    Negation,
    Small,
}

pub struct Word {
    pub stem: String,
    pub role: Role,
    pub sentence: usize,
    pub clause: usize,
    pub says_no: bool,
    pub qualifier: Option<Qualifier>,
    /// It is "and" or "or".
    pub joins: bool,
    /// The word is a name, or has a capital at the start of a sentence and so might be one.
    pub may_be_name: bool,
}

impl Word {
    pub fn carries_meaning(&self) -> bool {
        !matches!(self.role, Role::Small | Role::Negation)
    }

    /// Stems that differ only in their ends, as "agree" and "agreement" do, count as one word.
    pub fn is(&self, other: &Self) -> bool {
        let shared = self
            .stem
            .chars()
            .zip(other.stem.chars())
            .take_while(|(a, b)| a == b)
            .count();
        let are_kin = shared >= 4 && shared + 1 >= self.stem.len().min(other.stem.len());
        self.stem == other.stem || (self.role == Role::Content && other.role == Role::Content && are_kin)
    }

    pub fn is_in(&self, words: &[Self]) -> bool {
        words.iter().any(|word| word.is(self))
    }
}

pub fn clauses(words: &[Word]) -> impl Iterator<Item = &[Word]> + Clone {
    words.chunk_by(|a, b| a.clause == b.clause)
}

pub fn meaningful(words: &[Word]) -> impl Iterator<Item = &Word> {
    words.iter().filter(|word| word.carries_meaning())
}

pub fn words(text: &str, language: Language) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    let mut clause = 0;
    let signs = [
        ("’", "'"),
        ("n't", " not"),
        ("%", " percent "),
        ("€", " euros "),
        ("$", " dollars "),
        ("£", " pounds "),
    ];
    let spelt_out = signs
        .iter()
        .fold(text.to_owned(), |text, (sign, word)| text.replace(sign, word));
    for (sentence, text) in text::sentences(&spelt_out).iter().enumerate() {
        let mut starts = true;
        let mut last_word = String::new();
        for written in text.split_whitespace() {
            let is_capital = written
                .trim_start_matches(|c: char| !c.is_alphanumeric())
                .starts_with(char::is_uppercase);
            for token in text::tokens(written) {
                let word = token.text.as_str();
                let previous = std::mem::replace(&mut last_word, word.to_owned());
                clause += usize::from(CLAUSE_OPENERS.contains(&word));
                if let Some(stem) = figure(word, &mut words, clause) {
                    words.push(Word {
                        stem,
                        role: Role::Figure,
                        sentence,
                        clause,
                        says_no: false,
                        qualifier: None,
                        joins: false,
                        may_be_name: false,
                    });
                    continue;
                }
                let role = role(&token, is_capital, starts, language);
                // "Finance director" and "Kim Lee" are each one name.
                if let Some(before) = words
                    .last_mut()
                    .filter(|before| before.clause == clause && before.role == Role::Content)
                    && role == Role::Name
                    && (TITLES.contains(&word) || (is_capital && before.may_be_name && !token.is_code))
                {
                    before.role = Role::Name;
                    before.may_be_name = true;
                }
                let base = SAME
                    .iter()
                    .find(|forms| forms.contains(&word))
                    .and_then(|forms| forms.first().copied())
                    .unwrap_or(word);
                let says_no = IMPLICIT_NEGATIONS.contains(&word);
                let may_be_name = role == Role::Name || (is_capital && role == Role::Content);
                words.push(Word {
                    stem: language.stem(base).into_owned(),
                    role,
                    sentence,
                    clause,
                    says_no,
                    qualifier: Qualifier::of(word, &previous).filter(|_| role != Role::Measure),
                    joins: word == "and" || word == "or",
                    may_be_name,
                });
            }
            starts = written.ends_with(':');
            clause += usize::from(written.ends_with([',', ';', ':']));
        }
        clause += 1;
    }
    words
}

fn role(token: &Token, is_capital: bool, starts: bool, language: Language) -> Role {
    let word = token.text.as_str();
    let singular = word.strip_suffix('s').unwrap_or(word);
    match word {
        _ if NEGATIONS.contains(&word) => Role::Negation,
        _ if MEASURES.contains(&singular) || (word == "may" && is_capital && !starts) => Role::Measure,
        _ if language.is_stop_word(word)
            || FILLERS.contains(&word)
            || (word.len() < 3 && word.is_ascii() && !is_capital) =>
        {
            Role::Small
        }
        _ if ACTORS.contains(&singular)
            || (singular.len() > 7 && ["ician", "ist"].iter().any(|ending| singular.ends_with(ending))) =>
        {
            Role::Name
        }
        // German writes every noun with a capital.
        _ if token.is_code || (is_capital && !starts && language != Language::German) => Role::Name,
        _ => Role::Content,
    }
}

/// A word's value, if it is a number. "Twenty-five" and "two hundred" take in the figure before them.
fn figure(word: &str, before: &mut Vec<Word>, clause: usize) -> Option<String> {
    if word.starts_with(|c: char| c.is_ascii_digit()) {
        let digits = word.trim_end_matches(char::is_alphabetic);
        return Some(
            digits
                .parse::<f64>()
                .map_or_else(|_| digits.to_owned(), |value| value.to_string()),
        );
    }
    let index = |list: &[&str]| list.iter().position(|name| *name == word);
    let earlier = before
        .last()
        .filter(|last| last.role == Role::Figure && last.clause == clause)
        .and_then(|last| last.stem.parse::<f64>().ok());
    let own = index(&SMALL_NUMBERS)
        .or(index(&TENS).map(|tens| tens * 10 + 20))
        .or(index(&ORDINALS).map(|n| n + 1))
        .or((word == "twice").then_some(2));
    let (value, joins) = match (word, own, earlier) {
        ("hundred", _, earlier) => (earlier.unwrap_or(1.0) * 100.0, earlier.is_some()),
        ("thousand", _, earlier) => (earlier.unwrap_or(1.0) * 1000.0, earlier.is_some()),
        (_, Some(own @ 1..10), Some(tens)) if tens >= 20.0 && tens % 10.0 == 0.0 && index(&SMALL_NUMBERS).is_some() => {
            (tens + own as f64, true)
        }
        (_, own, _) => (own? as f64, false),
    };
    if joins {
        before.pop();
    }
    Some(value.to_string())
}
