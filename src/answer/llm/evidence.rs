//! Runs the model's searches within what the audience may read, and picks the passages for it to read.

use std::collections::HashMap;

use anyhow::Result;
use citewell_core::document::Status;
use futures_util::future::join_all;
use itertools::Itertools;

use super::{
    failure::Failure,
    passage::Prompted,
    plan::{Plan, Search},
};
use crate::answer::{
    context::Context,
    question::{
        Question,
        analysis::{Analysis, analyse},
        version::{Wanted, wanted},
    },
    reader::decision::Considered,
    reply::shown::ShownPassage,
    search::{candidate::Candidate, candidates, select::Selection, variants::are_parallel},
};

const PASSAGES_READ: usize = 14;
/// More than are read, since some may be above the ceiling or parts of one list.
const FOUND_BY_A_SEARCH: usize = 24;
/// The constant of reciprocal rank fusion.
const RANK_OFFSET: f32 = 10.0;

pub struct Evidence<'a> {
    /// The best first.
    pub(super) passages: Vec<Prompted>,
    pub above_ceiling: AboveCeiling,
    /// The passages that the model has been given, over all searches.
    pub considered: Vec<Considered>,
    wanted: Wanted,
    rejected: &'a [ShownPassage],
}

/// How much the passages that the model may not see bear on the question.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum AboveCeiling {
    Nothing,
    /// One would have been read.
    Some,
    /// One is the best, or is one country's or site's variant of a document.
    Leading,
}

impl<'a> Evidence<'a> {
    /// Leaves out the passages that the asker has `rejected`.
    pub async fn gather(plan: &Plan, rejected: &'a [ShownPassage], context: &Context<'_>) -> Result<Self, Failure> {
        let mut evidence = Self {
            passages: vec![],
            above_ceiling: AboveCeiling::Nothing,
            considered: vec![],
            wanted: wanted(&plan.standalone.text),
            rejected,
        };
        evidence.search(&plan.searches, context).await?;
        Ok(evidence)
    }

    /// Adds passages that haven't been read yet, and says whether there were any.
    pub(super) async fn search(&mut self, searches: &[Search], context: &Context<'_>) -> Result<bool, Failure> {
        let (_slot, _) = context.enter_queue().await?;
        let mut lists = Vec::new();
        for search in searches {
            lists.push(self.find(search, context).await?);
        }
        let found = fuse(lists);
        // Confirming may take a call to SharePoint, so the likely documents are confirmed together.
        let documents = found
            .iter()
            .take(PASSAGES_READ)
            .map(|candidate| candidate.entry.document);
        join_all(documents.unique().map(|id| context.confirmer.document(id))).await;

        let read_before = self.considered.len();
        for (rank, candidate) in found.into_iter().enumerate() {
            if self.passages.len() >= PASSAGES_READ {
                break;
            }
            let Some(document) = context.confirmer.confirm(&candidate.entry).await else {
                continue;
            };
            if !context.may_go_to_model(&document) {
                self.above_ceiling = self.above_ceiling.max(AboveCeiling::of(rank, &candidate));
                continue;
            }
            let passage = Prompted::new(candidate, document, context).await?;
            if self.is_new(&passage) {
                self.considered.push(Considered::unjudged(passage.candidate.clone()));
                self.passages.push(passage);
            }
        }
        Ok(self.considered.len() > read_before)
    }

    fn is_new(&self, passage: &Prompted) -> bool {
        let mut considered = self.considered.iter();
        considered.all(|known| known.ranked.candidate.entry != passage.candidate.entry)
            && self
                .passages
                .iter()
                .all(|known| known.sentences() != passage.sentences())
    }

    async fn find(&self, search: &Search, context: &Context<'_>) -> Result<Vec<Candidate>> {
        // The asker says which version is meant. A year in one of the model's searches doesn't.
        let analysis = Analysis {
            wanted: self.wanted.clone(),
            ..analyse(&Question::new(&search.text, vec![]), &context.scope, context).await?
        };
        let Selection { applicable, mut others } = candidates(&analysis, FOUND_BY_A_SEARCH, context).await?;
        others.retain(|other| may_be_all_there_is(other, &applicable));
        let found = applicable
            .into_iter()
            .merge_by(others, |a, b| a.search_score >= b.search_score);
        Ok(found
            .filter(|candidate| Some(candidate.entry.language) != search.except_in)
            .filter(|candidate| !self.rejected.contains(&candidate.as_shown()))
            .collect())
    }
}

impl AboveCeiling {
    fn of(rank: usize, candidate: &Candidate) -> Self {
        match rank {
            PASSAGES_READ.. => Self::Nothing,
            0 => Self::Leading,
            _ if candidate.variant.is_some() => Self::Leading,
            _ => Self::Some,
        }
    }
}

/// Whether a draft, a retired document or quoted mail has nothing in force to stand in its place.
fn may_be_all_there_is(other: &Candidate, applicable: &[Candidate]) -> bool {
    (other.validity.status != Status::Current || other.entry.passage.is_quoted_mail)
        && other.successors.is_empty()
        && !applicable.iter().any(|own| are_parallel(own, other))
}

/// By reciprocal rank, but each search's first passage comes before all others. It may be the only search for one
/// part of the question, or in one language.
fn fuse(lists: Vec<Vec<Candidate>>) -> Vec<Candidate> {
    let place = |candidate: &Candidate| (candidate.entry.document, candidate.entry.position);
    let firsts = lists.iter().filter_map(|list| list.first()).map(place).collect_vec();
    let mut scores = HashMap::<_, f32>::new();
    for (rank, candidate) in lists.iter().flat_map(|list| (1..).zip(list)) {
        *scores.entry(place(candidate)).or_default() += 1.0 / (RANK_OFFSET + rank as f32);
    }
    let score = |candidate: &Candidate| scores.get(&place(candidate)).copied().unwrap_or_default();
    let is_first = |candidate: &Candidate| firsts.contains(&place(candidate));
    lists
        .into_iter()
        .flatten()
        .unique_by(place)
        .sorted_by(|a, b| is_first(b).cmp(&is_first(a)).then(score(b).total_cmp(&score(a))))
        .collect()
}
