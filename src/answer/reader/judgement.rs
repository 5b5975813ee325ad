//! What a reader makes of one passage.

use citewell_core::document::Sentence;

use super::key_sentence::key;
use crate::{
    answer::{confidence::Confidence, search::candidate::Candidate, tuning::Lengths},
    library::Confirmed,
};

#[derive(Clone, Debug)]
pub struct Judgement {
    pub confidence: Confidence,
    /// The judge model's log-odds that the passage answers.
    pub verdict: Option<f32>,
    /// The judged passages are shown in the order of this, highest first.
    pub order: f32,
    /// For each sentence, the chance that it is the one that answers. They add up to 1.
    pub shares: Vec<f32>,
    /// How much to quote. The less the shares can be trusted, the more.
    pub lengths: Lengths,
}

/// A candidate whose document was confirmed, and the judgement on it.
#[derive(Clone)]
pub struct Judged {
    pub candidate: Candidate,
    pub document: Confirmed,
    pub judgement: Judgement,
}

impl Judged {
    pub fn key_sentence(&self) -> Option<&Sentence> {
        self.candidate.entry.passage.sentences.get(key(&self.judgement.shares))
    }
}
