//! The words of a question that matter, each with its weight among the passages that the audience may read.

use anyhow::Result;
use citewell_core::text::{self, Language, Token};
use itertools::Itertools;

use super::{given::Given, words};
use crate::{
    answer::word_lists::MEASURES,
    library::{
        Scope,
        index::{COMMON, Index},
    },
};

/// A set of keywords, with a bit for each index in [`Keywords::list`].
pub type Mask = u64;

/// The most keywords from the question itself. The rest of a mask is for those of a follow-up's subject.
pub const MAX_OWN: usize = 48;

#[derive(Clone, Debug)]
pub struct Keyword {
    pub word: String,
    /// In each language that there is to search, and for whatever the glossary says is the same.
    pub stems: Vec<String>,
    pub is_code: bool,
    /// How many readable passages have it.
    pub passages: u32,
    pub weight: f32,
}

#[derive(Clone, Debug, Default)]
pub struct Keywords {
    /// The question's own, then those of the earlier question that it follows up.
    pub list: Vec<Keyword>,
    pub own: Mask,
    pub subject: Mask,
    pub given: Vec<Given>,
}

impl Keyword {
    pub fn new(token: Token, scope: &Scope) -> Self {
        Self {
            stems: scope
                .languages
                .iter()
                .map(|language| language.stem(&token.text).into_owned())
                .unique()
                .collect(),
            is_code: token.is_like_a_code(),
            word: token.text,
            passages: 0,
            weight: 1.0,
        }
    }
}

impl Keywords {
    pub fn new(mut list: Vec<Keyword>, subject: Vec<Keyword>) -> Self {
        list.truncate(MAX_OWN);
        let own = first_bits(list.len());
        for keyword in subject {
            if list.len() < Mask::BITS as usize && !list.iter().any(|known| known.stems == keyword.stems) {
                list.push(Keyword {
                    is_code: false,
                    ..keyword
                });
            }
        }
        let subject = first_bits(list.len()) & !own;
        // "Up to how much?" has no word of its own to search for.
        if own == 0 {
            Self {
                list,
                own: subject,
                subject: 0,
                given: vec![],
            }
        } else {
            Self {
                list,
                own,
                subject,
                given: vec![],
            }
        }
    }

    /// Gives each keyword its inverse document frequency.
    pub async fn weigh(&mut self, scope: &Scope, index: &dyn Index) -> Result<()> {
        count_passages(&mut self.list, scope, index).await?;
        // Counts stop at `COMMON`, so the total must stop too, or common words would look rare.
        let total = scope.passages.min(u64::from(COMMON) * 8) as f32;
        for keyword in &mut self.list {
            keyword.weight = (1.0 + (total + 1.0) / (keyword.passages as f32 + 1.0)).ln();
        }
        Ok(())
    }

    pub fn among(&self, mask: Mask) -> impl Iterator<Item = &Keyword> {
        self.list
            .iter()
            .enumerate()
            .filter(move |(bit, _)| mask >> bit & 1 == 1)
            .map(|(_, keyword)| keyword)
    }

    pub fn mask(&self, wanted: impl Fn(&Keyword) -> bool) -> Mask {
        self.list
            .iter()
            .enumerate()
            .map(|(bit, keyword)| Mask::from(wanted(keyword)) << bit)
            .sum()
    }

    pub fn codes(&self) -> Mask {
        self.mask(|keyword| keyword.is_code)
    }

    pub fn figures(&self) -> Mask {
        self.mask(|keyword| keyword.word.starts_with(|c: char| c.is_ascii_digit()))
    }

    /// The codes that a passage must have. Digits alone may as well be an amount, such as the asker's salary.
    pub fn required(&self) -> Mask {
        self.mask(|keyword| keyword.is_code && keyword.word.contains(char::is_alphabetic))
    }

    /// The share of the weight of `wanted` that `found` has, from 0 to 1.
    pub fn share(&self, found: Mask, wanted: Mask) -> f32 {
        let weight = |mask| self.among(mask).map(|keyword| keyword.weight).sum::<f32>();
        weight(found & wanted) / weight(wanted).max(f32::EPSILON)
    }
}

fn first_bits(count: usize) -> Mask {
    Mask::MAX.checked_shr(Mask::BITS - count as u32).unwrap_or(0)
}

pub async fn count_passages(keywords: &mut [Keyword], scope: &Scope, index: &dyn Index) -> Result<()> {
    let stems = keywords.iter().flat_map(|keyword| keyword.stems.clone()).collect();
    let mut counts = index.frequencies(stems, scope.classes.clone()).await?.into_iter();
    for keyword in keywords {
        keyword.passages = counts.by_ref().take(keyword.stems.len()).max().unwrap_or(0);
    }
    Ok(())
}

/// The language whose stop words a question has most of. It is too short for a detector.
pub fn language_of(question: &str, scope: &Scope) -> Language {
    let words = words(question);
    let stop_words = |language: &Language| words.iter().filter(|word| language.is_stop_word(word)).count();
    let likeliest = scope
        .languages
        .iter()
        .copied()
        .chain(Language::SPOKEN)
        .max_by_key(stop_words)
        .unwrap_or_default();
    let is_latin = words.iter().filter(|word| word.is_ascii()).count() * 2 >= words.len();
    if likeliest == Language::English && !is_latin {
        Language::Other
    } else {
        likeliest
    }
}

/// A text's words without its stop words.
pub fn read(text: &str, scope: &Scope) -> Vec<Keyword> {
    let language = language_of(text, scope);
    let measures = measures(&words(text));
    text::tokens(text)
        .into_iter()
        .filter(|token| !language.is_stop_word(&token.text) && !measures.contains(&token.text))
        .map(|token| Keyword::new(token, scope))
        .unique_by(|keyword| keyword.stems.clone())
        .collect()
}

/// The "long" of "how long", and its like. It asks for a figure, and the sentence that gives one seldom has the word.
pub fn measures(words: &[String]) -> Vec<String> {
    let is_measure = |(before, word): &(&String, &String)| MEASURES.has(&format!("{before} {word}"));
    // As in "combien de temps".
    let words = words.iter().filter(|word| *word != "de");
    words
        .tuple_windows()
        .filter(is_measure)
        .map(|(_, word)| word.clone())
        .collect()
}
