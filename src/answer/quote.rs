//! Chooses the sentences to quote from a passage: the one that answers, its rivals, and the context that it needs.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::{Candidate, candidate::refers_back, key_sentence::key, tuning::Length};
use crate::{document::Kind, text::word_count};

pub struct Quote<'a> {
    pub candidate: &'a Candidate,
    /// The place of the sentence that answers.
    pub key: usize,
    pub sentences: BTreeSet<usize>,
}

impl<'a> Quote<'a> {
    /// `shares` gives each sentence's chance of being the one that answers.
    pub fn new(candidate: &'a Candidate, shares: &[f32], length: Length) -> Self {
        let key = key(shares);
        let mut quote = Self { candidate, key, sentences: [key].into() };
        for (place, _) in shares.iter().enumerate().sorted_by(|a, b| b.1.total_cmp(a.1)) {
            let covered: f32 = quote.sentences.iter().filter_map(|&place| shares.get(place)).sum();
            if covered < length.cover {
                quote.add(place, length.words);
            }
        }
        for place in quote.context() {
            quote.add(place, length.words_with_context);
        }
        quote
    }

    pub fn words(&self) -> usize {
        self.sentences.iter().map(|&place| word_count(self.text(place))).sum()
    }

    fn add(&mut self, place: usize, max_words: usize) {
        let belongs = self.candidate.matches.get(place).is_some_and(|sentence| !sentence.has_other_code);
        if belongs && self.words() + word_count(self.text(place)) <= max_words {
            self.sentences.insert(place);
        }
    }

    fn text(&self, place: usize) -> &str {
        self.candidate.entry.passage.sentences.get(place).map_or("", |sentence| &sentence.text)
    }

    fn kind(&self, place: usize) -> Option<Kind> {
        self.candidate.entry.passage.sentences.get(place).map(|sentence| sentence.kind)
    }

    /// Whether a sentence begins a list item, or goes on with one.
    fn is_in_list(&self, place: usize) -> bool {
        let opening = (0..=place).rev().map(|place| self.kind(place)).find(|kind| *kind != Some(Kind::More));
        opening.flatten().is_some_and(Kind::is_list_item)
    }

    /// The list that the key sentence is in or introduces, the sentence that it refers to, or what it leads in to.
    fn context(&self) -> Vec<usize> {
        if self.kind(self.key) == Some(Kind::Row) {
            return vec![];
        }
        let later_items = (self.key + 1..).take_while(|&place| self.is_in_list(place));
        let text = self.text(self.key);
        if self.is_in_list(self.key) {
            let start = (0..self.key).rev().take_while(|&place| self.is_in_list(place)).last().unwrap_or(self.key);
            let lead_in = start.checked_sub(1).filter(|&place| self.text(place).ends_with(':'));
            lead_in.into_iter().chain(start..self.key).chain(later_items).collect()
        } else if self.is_in_list(self.key + 1) {
            later_items.collect()
        } else if text.ends_with(':') {
            (self.key + 1..self.candidate.matches.len()).collect()
        } else {
            let is_needed = |before: &usize| refers_back(text) || self.text(*before).ends_with('?');
            self.key.checked_sub(1).filter(is_needed).into_iter().collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::answer::{
        testing::{analysis, candidate},
        tuning::SHORT,
    };

    fn quoted(question: &str, lines: &[&str], shares: &[f32]) -> Vec<usize> {
        let candidate = candidate(lines, &analysis(question, None));
        Quote::new(&candidate, shares, SHORT.answer).sentences.into_iter().collect()
    }

    #[test]
    fn a_sentence_that_stands_out_is_quoted_alone_and_a_doubtful_one_with_its_rival() {
        let lines = ["Parking is behind the building.", "+ Visitors get three hours.", "+ Staff park all day."];
        assert_eq!(quoted("", &lines, &[0.1, 0.8, 0.1]), [1]);
        assert_eq!(quoted("", &lines, &[0.1, 0.5, 0.4]), [1, 2]);
    }

    #[test]
    fn a_sentence_brings_the_one_that_it_refers_to() {
        assert_eq!(quoted("", &["A sabbatical is unpaid.", "+ It lasts eight weeks."], &[0.0, 1.0]), [0, 1]);
    }

    #[test]
    fn an_item_brings_its_list_and_lead_in_and_no_more() {
        let lines = ["Welcome.", "You may not claim:", "- Fines.", "+ Nor fees.", "- Gifts.", "Ask if unsure."];
        assert_eq!(quoted("", &lines, &[0.0, 0.0, 0.0, 0.0, 1.0, 0.0]), [1, 2, 3, 4]);
        assert_eq!(quoted("", &lines, &[0.0, 1.0, 0.0, 0.0, 0.0, 0.0]), [1, 2, 3, 4]);
    }

    #[test]
    fn a_row_with_another_code_is_never_added() {
        let lines = ["| Policy: POL-1036; Owner: Ash", "| Policy: POL-1037; Owner: Birch"];
        assert_eq!(quoted("Who owns POL-1037?", &lines, &[0.45, 0.55]), [1]);
    }

    #[test]
    fn a_rival_is_left_out_when_it_would_pass_the_word_limit() {
        let long = format!("+ {}", "word ".repeat(SHORT.answer.words));
        assert_eq!(quoted("", &["Short.", &long], &[0.55, 0.45]), [0]);
    }
}
