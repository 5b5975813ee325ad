//! What people ask about, told by the words that several of them use.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use citewell_core::id::UserId;
use itertools::Itertools;
use serde::Serialize;

use crate::answer::stemmed_subject_words;

/// A word that fewer people use could tell who asked.
pub const FEWEST_PEOPLE: usize = 3;
const MOST_TOPICS: usize = 12;

#[derive(Serialize)]
pub struct Topic {
    pub topic: String,
    pub questions: usize,
    pub people: usize,
}

/// One word or two in a row, and where they occur.
#[derive(Default)]
struct Term {
    /// How often each spelling is used.
    spellings: BTreeMap<String, usize>,
    /// Indexes in the questions.
    questions: BTreeSet<usize>,
}

/// The commonest first. A question counts for one topic only.
pub fn topics(questions: &[(UserId, String)]) -> Vec<Topic> {
    let mut terms = BTreeMap::<Vec<String>, Term>::new();
    for (index, (_, question)) in questions.iter().enumerate() {
        let words = stemmed_subject_words(question);
        for run in words.windows(1).chain(words.windows(2)) {
            let term = terms
                .entry(run.iter().map(|(_, stem)| stem.clone()).collect())
                .or_default();
            *term
                .spellings
                .entry(run.iter().map(|(word, _)| word).join(" "))
                .or_default() += 1;
            term.questions.insert(index);
        }
    }
    let people = |term: &Term| {
        let asked = term.questions.iter().filter_map(|&index| questions.get(index));
        asked.map(|(asker, _)| asker).unique().count()
    };
    let mut topics = Vec::new();
    while topics.len() < MOST_TOPICS {
        terms.retain(|_, term| term.questions.len() >= FEWEST_PEOPLE && people(term) >= FEWEST_PEOPLE);
        // "Parental leave" says more than "leave", if it has over half of that word's questions.
        let best = terms
            .iter()
            .min_by_key(|(stems, term)| Reverse(term.questions.len() * stems.len()));
        let Some((_, term)) = best else { break };
        let spelling = term.spellings.iter().min_by_key(|(_, uses)| Reverse(**uses));
        topics.push(Topic {
            topic: spelling.map(|(spelling, _)| spelling.clone()).unwrap_or_default(),
            questions: term.questions.len(),
            people: people(term),
        });
        let taken = term.questions.clone();
        for term in terms.values_mut() {
            term.questions.retain(|index| !taken.contains(index));
        }
    }
    topics.sort_by_key(|topic| Reverse(topic.questions));
    topics
}
