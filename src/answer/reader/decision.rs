//! The third stage's output: which passages answer, if any.

use itertools::Itertools;

use super::judgement::{Judged, Judgement};
use crate::answer::{
    confidence::Confidence,
    search::{Evidence, candidate::Candidate, rank::Ranked},
    tuning::CLOSEST_PASSAGES,
};

/// No list is empty, and each has the best first.
pub enum Decision {
    /// The passages that together answer.
    Answer(Vec<Judged>),
    /// Passages that each answer, but differently, as the policies of two countries do.
    Variants(Vec<Judged>),
    Closest(Vec<Judged>),
    Nothing,
}

impl Decision {
    /// Takes passages that are best first. If the first surely answers, it is the answer alone.
    pub fn of(mut judged: Vec<Judged>) -> Self {
        match judged.first().map(|best| best.judgement.confidence) {
            Some(Confidence::Sure) => {
                judged.truncate(1);
                Self::Answer(judged)
            }
            Some(Confidence::Close) => Self::closest(judged),
            _ => Self::Nothing,
        }
    }

    pub fn closest(judged: Vec<Judged>) -> Self {
        let worth_showing = judged
            .into_iter()
            .filter(|judged| judged.judgement.confidence > Confidence::Unrelated);
        let closest = worth_showing.take(CLOSEST_PASSAGES).collect_vec();
        if closest.is_empty() {
            Self::Nothing
        } else {
            Self::Closest(closest)
        }
    }

    pub fn confidence(&self) -> Confidence {
        match self {
            Self::Answer(_) | Self::Variants(_) => Confidence::Sure,
            Self::Closest(_) => Confidence::Close,
            Self::Nothing => Confidence::Unrelated,
        }
    }

    pub fn passages(&self) -> &[Judged] {
        match self {
            Self::Answer(judged) | Self::Variants(judged) | Self::Closest(judged) => judged,
            Self::Nothing => &[],
        }
    }
}

/// A passage of the evidence that a reader was given.
#[derive(Clone, Debug)]
pub struct Considered {
    pub ranked: Ranked,
    /// Absent if it wasn't among the few that were judged.
    pub judgement: Option<Judgement>,
}

impl Considered {
    /// For a passage that goes to a language model, past the reranker and the judge.
    pub fn unjudged(candidate: Candidate) -> Self {
        let ranked = Ranked {
            rank: candidate.search_score,
            candidate,
            relevance: None,
            is_relevant: true,
        };
        Self {
            ranked,
            judgement: None,
        }
    }
}

/// A decision, and all that it was made from.
pub struct Decided {
    pub decision: Decision,
    pub considered: Vec<Considered>,
}

impl Decided {
    pub fn new(decision: Decision, evidence: &Evidence, judged: &[Judged]) -> Self {
        let considered = evidence.all().map(|ranked| {
            let judged = judged
                .iter()
                .find(|judged| judged.candidate.entry == ranked.candidate.entry);
            Considered {
                ranked: ranked.clone(),
                judgement: judged.map(|judged| judged.judgement.clone()),
            }
        });
        Self {
            decision,
            considered: considered.collect(),
        }
    }
}
