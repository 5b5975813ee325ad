//! A passage that the model reads.

use std::ops::Range;

use anyhow::Result;
use citewell_core::document::{Kind, Sentence};

use crate::{
    answer::{
        compose::section::{Extent, Section},
        context::Context,
        question::analysis::Analysis,
        search::candidate::Candidate,
    },
    library::Confirmed,
};

/// A longer list is read only in the part that was found.
const WHOLE_LIST_BYTES: usize = 2000;

pub struct Prompted {
    pub candidate: Candidate,
    pub document: Confirmed,
    /// The passage, with the rest of any list that it has a part of.
    pub section: Section,
    /// The section's sentences that the model is given.
    pub range: Range<usize>,
}

impl Prompted {
    pub async fn new(candidate: Candidate, document: Confirmed, context: &Context<'_>) -> Result<Self> {
        let own = &candidate.entry.passage.sentences;
        let no_question = Analysis::default();
        let mut section = Section::new(candidate.clone(), vec![1.0; own.len()], &no_question);
        if own.iter().all(|sentence| sentence.kind != Kind::Row) {
            section
                .widen(Extent::ListOrTable, &no_question, &context.library.documents)
                .await?;
        }
        let bytes: usize = section.sentences().iter().map(|sentence| sentence.text.len()).sum();
        let range = if bytes <= WHOLE_LIST_BYTES {
            0..section.sentences().len()
        } else {
            // Widening gives the sentences that it adds no share.
            let start = section.shares.iter().position(|share| *share > 0.0).unwrap_or_default();
            start..start + own.len()
        };
        Ok(Self {
            candidate,
            document,
            section,
            range,
        })
    }

    pub fn sentences(&self) -> &[Sentence] {
        self.section.sentences().get(self.range.clone()).unwrap_or_default()
    }
}
