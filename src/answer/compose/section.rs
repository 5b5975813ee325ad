//! Widens a passage to the whole list or table that it has a part of, or to its whole section.

use std::sync::Arc;

use anyhow::Result;
use citewell_core::document::{Kind, Passage, Sentence};

use crate::{
    answer::{
        question::analysis::Analysis,
        reader::key_sentence::{self, fitting_rows, key},
        search::candidate::Candidate,
    },
    library::index::{Entry, Hit},
    store::Documents,
};

/// How far a passage is widened each way. That is some thousands of rows.
const MAX_PASSAGES: usize = 500;

#[derive(Clone)]
pub struct Section {
    /// Has all the sentences, as one passage.
    pub candidate: Candidate,
    /// For each sentence, the chance that it is the one that answers.
    pub shares: Vec<f32>,
    /// The indexes of the rows that the question's words choose.
    pub rows: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    ListOrTable,
    Whole,
}

impl Section {
    pub fn new(candidate: Candidate, shares: Vec<f32>, analysis: &Analysis) -> Self {
        Self {
            rows: fitting_rows(&candidate, analysis),
            candidate,
            shares,
        }
    }

    pub fn sentences(&self) -> &[Sentence] {
        &self.candidate.entry.passage.sentences
    }

    /// Takes in the neighbouring passages under the same heading. Call it once, on a single passage.
    pub async fn widen(&mut self, extent: Extent, analysis: &Analysis, documents: &Documents) -> Result<()> {
        let entry = &self.candidate.entry;
        let goes_back = |passage: &Passage| extent == Extent::Whole || begins_inside_a_list(passage);
        let goes_on = |passage: &Passage| extent == Extent::Whole || ends_inside_a_list(passage);
        if !goes_back(&entry.passage) && !goes_on(&entry.passage) {
            return Ok(());
        }
        let passages = documents.passages_of_version(entry.document, &entry.version).await?;
        if passages.get(entry.position) != Some(&entry.passage) {
            return Ok(());
        }
        let is_in_section = |index: usize| {
            passages.get(index).is_some_and(|passage| {
                passage.heading == entry.passage.heading && passage.is_quoted_mail == entry.passage.is_quoted_mail
            }) && index.abs_diff(entry.position) <= MAX_PASSAGES
        };
        let mut first = entry.position;
        let mut last = entry.position;
        while first > 0 && passages.get(first).is_some_and(goes_back) && is_in_section(first - 1) {
            first -= 1;
        }
        while passages.get(last).is_some_and(goes_on) && is_in_section(last + 1) {
            last += 1;
        }
        let sentences_of = |from: usize, to: usize| {
            passages
                .get(from..to)
                .unwrap_or_default()
                .iter()
                .flat_map(|passage| &passage.sentences)
        };
        let passage = Passage {
            sentences: sentences_of(first, last + 1).cloned().collect(),
            ..entry.passage.clone()
        };
        let mut shares = vec![0.0; sentences_of(first, entry.position).count()];
        shares.extend(&self.shares);
        shares.resize(passage.sentences.len(), 0.0);

        let hit = Hit {
            entry: Arc::new(Entry {
                passage,
                ..Entry::clone(entry)
            }),
            score: self.candidate.search_score,
            cosine: self.candidate.cosine,
        };
        let candidate = Candidate::new(hit, &analysis.keywords);
        // A row that fits better may be in another passage.
        if candidate
            .entry
            .passage
            .sentences
            .get(key(&shares))
            .is_some_and(|key| key.kind == Kind::Row)
        {
            key_sentence::correct(&mut shares, &candidate, analysis);
        }
        *self = Self::new(candidate, shares, analysis);
        Ok(())
    }
}

fn is_item(kind: Kind) -> bool {
    kind.is_list_item() || kind == Kind::Row
}

/// A passage that begins in the middle of a paragraph may begin in the middle of an item.
fn begins_inside_a_list(passage: &Passage) -> bool {
    let opening = passage
        .sentences
        .iter()
        .map(|sentence| sentence.kind)
        .find(|kind| *kind != Kind::More);
    opening.is_some_and(is_item)
}

fn ends_inside_a_list(passage: &Passage) -> bool {
    let opening = passage
        .sentences
        .iter()
        .map(|sentence| sentence.kind)
        .rfind(|kind| *kind != Kind::More);
    opening.is_some_and(is_item) || passage.sentences.last().is_some_and(|last| last.text.ends_with(':'))
}
