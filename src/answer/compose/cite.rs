//! Citations of passages that the search found.

use citewell_core::document::Passage;

use crate::{
    answer::{
        reply::{Answer, Citation, CitedDocument},
        search::candidate::Candidate,
    },
    library::{Confirmed, Policy},
};

impl CitedDocument {
    pub fn of(document: &Confirmed, candidate: &Candidate, policy: &Policy) -> Self {
        Self {
            validity: candidate.validity.clone(),
            ..Self::new(document, policy)
        }
    }
}

impl Citation {
    /// Its `source` is set when it is added to an answer.
    pub fn new(document: &Confirmed, candidate: &Candidate, excerpt: &str, policy: &Policy) -> Self {
        Self {
            variant: candidate.variant.clone(),
            ..Self::in_passage(document, &candidate.entry.passage, excerpt, policy)
        }
    }

    pub fn in_passage(document: &Confirmed, passage: &Passage, excerpt: &str, policy: &Policy) -> Self {
        Self {
            source: 0,
            page: passage.page,
            heading: passage.heading.clone(),
            url: policy.link(&document.document, passage.page),
            excerpt: excerpt.into(),
            context: passage.text(),
            variant: None,
            items: None,
            contradicts: false,
            is_quoted_mail: passage.is_quoted_mail,
            is_recognised: passage
                .page
                .is_some_and(|page| document.document.content.scans.recognised.contains(&page)),
        }
    }
}

impl Answer {
    pub fn add_passage(&mut self, document: &Confirmed, candidate: &Candidate, policy: &Policy) -> usize {
        let citation = Citation::new(document, candidate, &candidate.entry.passage.text(), policy);
        self.add_citation(CitedDocument::of(document, candidate, policy), citation)
    }
}
