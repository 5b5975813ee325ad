//! Corrects a question's typos, towards words that the audience's documents have or that questions are made of.

use std::cmp::Reverse;

use anyhow::Result;
use citewell_core::text;
use itertools::Itertools;

use super::keywords::{self, MAX_OWN};
use crate::{
    answer::{context::Context, word_lists::OFTEN_MISTYPED},
    library::{Scope, index::Index},
};

const MAX_CORRECTIONS: usize = 2;
const LETTERS_FOR_ONE_EDIT: usize = 5;
const LETTERS_FOR_TWO_EDITS: usize = 10;
const LETTERS_FOR_A_SWAP: usize = 3;

pub async fn correct(question: &str, scope: &Scope, context: &Context<'_>) -> Result<String> {
    let Context { library, models, .. } = context;
    let index = &*library.index;
    let mut keywords = keywords::read(question, scope);
    keywords.truncate(MAX_OWN);
    keywords::count_passages(&mut keywords, scope, index).await?;
    let is_acronym = |word: &str| {
        library
            .config()
            .answers
            .glossary
            .keys()
            .any(|acronym| text::fold(acronym) == word)
    };
    let unknown = keywords
        .iter()
        .filter(|keyword| keyword.passages == 0)
        .map(|keyword| keyword.word.as_str());
    // "Storm" is no typo for "store", though the documents have only the second.
    let is_word = |word: &str| models.as_ref().is_some_and(|models| models.knows(word));
    let suspects = unknown.filter(|word| word.chars().all(char::is_alphabetic) && !is_acronym(word) && !is_word(word));
    // With nothing to tell a word from a typo, short ones are left alone.
    let shortest = if models.is_some() {
        LETTERS_FOR_ONE_EDIT - 1
    } else {
        LETTERS_FOR_ONE_EDIT
    };

    let mut corrected = question.to_owned();
    let mut corrections = 0;
    for typed in suspects.take(MAX_CORRECTIONS * 2).collect_vec() {
        if corrections < MAX_CORRECTIONS
            && let Some(meant) = meant_by(typed, shortest, scope, index).await?
        {
            corrected = replace_word(&corrected, typed, &meant);
            corrections += 1;
        }
    }
    Ok(corrected)
}

/// In a word of fewer than `shortest` letters, only a swap is corrected.
async fn meant_by(typed: &str, shortest: usize, scope: &Scope, index: &dyn Index) -> Result<Option<String>> {
    let letters = typed.chars().count();
    if letters < LETTERS_FOR_A_SWAP {
        return Ok(None);
    }
    if let Some(word) = OFTEN_MISTYPED.iter().find(|word| is_swap(typed, word)) {
        return Ok(Some(word.to_owned()));
    }
    let edits = if letters >= LETTERS_FOR_TWO_EDITS { 2 } else { 1 };
    // People seldom mistype a word's first letter, while "house" and "mouse" are a letter apart.
    let near = index.near_words(typed.to_owned(), edits, scope.classes.clone()).await?;
    let possible = near
        .into_iter()
        .filter(|(word, _)| letters >= shortest || is_swap(typed, word));
    let ranked = possible.map(|(word, passages)| (strsim::osa_distance(&word, typed), Reverse(passages), word));
    Ok(ranked.min().map(|(.., word)| word))
}

/// Whether two neighbouring letters have changed places.
fn is_swap(typed: &str, word: &str) -> bool {
    typed.chars().sorted().eq(word.chars().sorted()) && strsim::osa_distance(typed, word) == 1
}

/// The text with `new` in the place of the folded word `old`.
pub fn replace_word(text: &str, old: &str, new: &str) -> String {
    let replace = |piece: &str| {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        if text::fold(word) == old {
            piece.replacen(word, new, 1)
        } else {
            piece.to_owned()
        }
    };
    text.split_inclusive(|c: char| !c.is_alphanumeric())
        .map(replace)
        .collect()
}
