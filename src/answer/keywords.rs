//! The words of a question that matter, each with its weight among the passages that the audience may read.

use std::collections::BTreeMap;

use anyhow::Result;
use itertools::Itertools;

use super::{
    Question,
    question::{has_negation, measures},
};
use crate::{
    index::{COMMON, Index},
    source::Scope,
    text::{self, Language, Token},
};

/// A set of keywords, a bit for each.
pub type Mask = u64;

const MAX_OWN: usize = 48;
/// How much the last, the second last and the third last question count in the search.
pub const HISTORY_WEIGHTS: [f32; 3] = [0.25, 0.125, 0.0625];
pub const SUBJECT_WEIGHT: f32 = 0.6;
const SHORTEST_TYPO: usize = 5;
const MAX_CORRECTIONS: usize = 2;
/// A figure this long is a reference number.
const DIGITS_OF_A_CODE: usize = 5;

#[derive(Clone, Debug)]
pub struct Keyword {
    pub word: String,
    /// In each language that there is to search, and for whatever the glossary says is the same.
    pub stems: Vec<String>,
    pub is_code: bool,
    /// It has a capital, and doesn't start a sentence.
    pub is_name: bool,
    /// How many readable passages have it.
    pub passages: u32,
    pub weight: f32,
}

#[derive(Clone, Debug, Default)]
pub struct Keywords {
    /// The question's own, then those of the subject that it follows up.
    pub list: Vec<Keyword>,
    pub own: Mask,
    pub subject: Mask,
    /// Stems of earlier questions, which steer the search and count for nothing else.
    earlier: Vec<(String, f32)>,
    /// The question as the models get it: spelt right, with acronyms spelt out.
    pub wording: String,
    /// It asks who, when, where, which or how much, and not for an explanation.
    pub seeks_fact: bool,
    pub seeks_figure: bool,
    pub is_negated: bool,
}

impl Keywords {
    pub async fn of(
        question: &Question,
        scope: &Scope,
        index: &dyn Index,
        glossary: &BTreeMap<String, String>,
    ) -> Result<Self> {
        let mut found = Self { list: read(&question.text, scope), wording: question.text.clone(), ..Self::default() };
        (found.seeks_fact, found.seeks_figure) = (question.seeks_fact(), question.seeks_figure());
        found.is_negated = has_negation(&question.text);
        found.apply(glossary, &question.text, scope, index).await?;
        found.list.truncate(MAX_OWN);
        found.own = first(found.list.len());
        let subject = question.subject().map(|subject| read(subject, scope)).unwrap_or_default();
        let is_new = |keyword: &Keyword| !found.list.iter().any(|known| known.stems == keyword.stems);
        let subject =
            subject.into_iter().filter(is_new).map(|keyword| Keyword { is_code: false, ..keyword }).collect_vec();
        found.list.extend(subject);
        found.list.truncate(Mask::BITS as usize);
        found.subject = first(found.list.len()) & !found.own;
        if found.own == 0 {
            (found.own, found.subject) = (found.subject, 0);
        }
        for (earlier, weight) in question.history.iter().rev().zip(HISTORY_WEIGHTS) {
            let stems = read(earlier, scope).into_iter().take(MAX_OWN).flat_map(|keyword| keyword.stems);
            found.earlier.extend(stems.map(|stem| (stem, weight)));
        }
        found.weigh(scope, index).await?;
        if found.correct(scope, index).await? {
            found.weigh(scope, index).await?;
        }
        Ok(found)
    }

    /// Makes an acronym and what it stands for find each other.
    async fn apply(
        &mut self,
        glossary: &BTreeMap<String, String>,
        question: &str,
        scope: &Scope,
        index: &dyn Index,
    ) -> Result<()> {
        let asked = text::tokens(question);
        for (short, long) in glossary {
            let (Some(acronym), spelt_out) = (text::tokens(short).into_iter().next(), read(long, scope)) else {
                continue;
            };
            // "IT" is meant as an acronym only where it is written as one.
            let is_asked = match self.list.iter().any(|keyword| keyword.word == acronym.text) {
                true => true,
                false => {
                    asked.contains(&acronym) && question.split(|c: char| !c.is_alphanumeric()).contains(&short.as_str())
                }
            };
            let acronym = keyword(acronym, scope);
            let is_spelt_out = |word: &Keyword| self.list.iter().any(|keyword| keyword.word == word.word);
            if !spelt_out.is_empty() && (is_asked || spelt_out.iter().all(is_spelt_out)) {
                self.list.retain(|keyword| {
                    keyword.word != acronym.word && !spelt_out.iter().any(|word| word.word == keyword.word)
                });
                let either = |word: Keyword| Keyword { stems: [word.stems, acronym.stems.clone()].concat(), ..word };
                self.list.extend(spelt_out.into_iter().map(either));
                // To the reranker, a word that the passage lacks counts against it, even with its meaning beside it.
                let is_unused = is_asked
                    && index.frequencies(acronym.stems, scope.classes.clone()).await?.iter().all(|&count| count == 0);
                self.wording = match is_asked {
                    true if is_unused => respelt(&self.wording, &acronym.word, long),
                    true => format!("{} ({long})", self.wording),
                    false => format!("{} ({short})", self.wording),
                };
            }
        }
        Ok(())
    }

    async fn weigh(&mut self, scope: &Scope, index: &dyn Index) -> Result<()> {
        let stems = self.list.iter().flat_map(|keyword| keyword.stems.clone()).collect();
        let mut counts = index.frequencies(stems, scope.classes.clone()).await?.into_iter();
        // Counts stop at `COMMON`, so the total must stop too, or common words would look rare.
        let total = scope.passages.min(u64::from(COMMON) * 8) as f32;
        for keyword in &mut self.list {
            keyword.passages = counts.by_ref().take(keyword.stems.len()).max().unwrap_or(0);
            keyword.weight = (1.0 + (total + 1.0) / (keyword.passages as f32 + 1.0)).ln();
        }
        Ok(())
    }

    /// Replaces words that no readable passage has by near ones that some passage has. Says whether it did.
    async fn correct(&mut self, scope: &Scope, index: &dyn Index) -> Result<bool> {
        let could_be_typo = |keyword: &&mut Keyword| {
            keyword.passages == 0
                && keyword.word.chars().count() >= SHORTEST_TYPO
                && keyword.word.chars().all(char::is_alphabetic)
        };
        let mut corrected = false;
        for unknown in self.list.iter_mut().filter(could_be_typo).take(MAX_CORRECTIONS) {
            let edits = if unknown.word.chars().count() >= 10 { 2 } else { 1 };
            let entries = index.resembling(unknown.word.clone(), edits, scope.classes.clone()).await?;
            let words = entries.iter().flat_map(|entry| text::tokens(&entry.passage.in_context(Some(&entry.title))));
            // People seldom mistype a word's first letter, while "house" and "mouse" are a letter apart.
            let near = words.filter(|token| token.text.chars().next() == unknown.word.chars().next());
            let near = near.map(|token| (strsim::osa_distance(&token.text, &unknown.word), token));
            if let Some((_, meant)) =
                near.filter(|(distance, _)| *distance <= edits.into()).min_by_key(|(distance, _)| *distance)
            {
                self.wording = respelt(&self.wording, &unknown.word, &meant.text);
                (*unknown, corrected) = (keyword(meant, scope), true);
            }
        }
        Ok(corrected)
    }

    /// For the search.
    pub fn terms(&self) -> Vec<(String, f32)> {
        let weighted = self
            .among(self.own)
            .map(|keyword| (keyword, 1.0))
            .chain(self.among(self.subject).map(|keyword| (keyword, SUBJECT_WEIGHT)));
        let stems = weighted.flat_map(|(keyword, weight)| keyword.stems.iter().map(move |stem| (stem.clone(), weight)));
        let mut terms = BTreeMap::new();
        for (stem, weight) in stems.unique_by(|(stem, _)| stem.clone()).chain(self.earlier.iter().cloned()) {
            *terms.entry(stem).or_default() += weight;
        }
        terms.into_iter().collect()
    }

    pub fn among(&self, mask: Mask) -> impl Iterator<Item = &Keyword> {
        self.list.iter().enumerate().filter(move |(bit, _)| mask >> bit & 1 == 1).map(|(_, keyword)| keyword)
    }

    pub fn mask(&self, wanted: impl Fn(&Keyword) -> bool) -> Mask {
        self.list.iter().enumerate().map(|(bit, keyword)| Mask::from(wanted(keyword)) << bit).sum()
    }

    /// The share of the weight of `wanted` that `found` has, from 0 to 1.
    pub fn share(&self, found: Mask, wanted: Mask) -> f32 {
        let weight = |mask| self.among(mask).map(|keyword| keyword.weight).sum::<f32>();
        weight(found & wanted) / weight(wanted).max(f32::EPSILON)
    }
}

/// The text with `meant` in the place of the folded word `typed`.
fn respelt(text: &str, typed: &str, meant: &str) -> String {
    let respell = |piece: &str| {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        if text::fold(word) == typed { piece.replacen(word, meant, 1) } else { piece.to_owned() }
    };
    text.split_inclusive(|c: char| !c.is_alphanumeric()).map(respell).collect()
}

fn first(count: usize) -> Mask {
    Mask::MAX.checked_shr(Mask::BITS - count as u32).unwrap_or(0)
}

/// Drops the small words of whichever language the text seems to be in.
fn read(text: &str, scope: &Scope) -> Vec<Keyword> {
    let tokens = text::tokens(text);
    let small_words = |language: &Language| tokens.iter().filter(|token| language.is_stop_word(&token.text)).count();
    let language =
        scope.languages.iter().copied().chain([Language::English]).max_by_key(small_words).unwrap_or_default();
    let measures = measures(tokens.iter().map(|token| &token.text));
    let wanted =
        tokens.into_iter().filter(|token| !language.is_stop_word(&token.text) && !measures.contains(&token.text));
    let is_name = |(before, word): &(&str, &str)| {
        !before.ends_with(['.', '?', '!', ':'])
            && word.starts_with(char::is_uppercase)
            && word.contains(char::is_lowercase)
    };
    let names = text.split(' ').tuple_windows().filter(is_name).flat_map(|(_, name)| text::tokens(name)).collect_vec();
    // Some people give every word a capital.
    let names = if names.len() * 3 > text.split(' ').count() * 2 { vec![] } else { names };
    wanted
        .map(|token| Keyword { is_name: names.contains(&token), ..keyword(token, scope) })
        .unique_by(|keyword| keyword.stems.clone())
        .collect()
}

fn keyword(token: Token, scope: &Scope) -> Keyword {
    let stems = scope.languages.iter().map(|language| language.stem(&token.text).into_owned()).unique().collect();
    let is_reference = token.text.len() >= DIGITS_OF_A_CODE
        && token.text.bytes().all(|b| b.is_ascii_digit())
        && !token.text.ends_with("00");
    Keyword {
        is_code: token.is_code || is_reference,
        is_name: false,
        word: token.text,
        stems,
        passages: 0,
        weight: 0.0,
    }
}
