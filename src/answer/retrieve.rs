//! The second stage: finds the passages worth ranking, among those that the audience may read.

use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
};

use anyhow::Result;
use itertools::Itertools;

use super::{
    Candidate,
    analysis::Analysis,
    keywords::{self, Keywords, MAX_OWN},
    tuning::{self, SUBJECT_WEIGHT},
};
use crate::{
    index::{Hit, Query},
    models::{DIMENSIONS, Models, Vector},
    source::{Library, Scope},
};

/// Fetched when copies have taken the places of other passages.
const HITS_AMONG_COPIES: usize = 50;

pub async fn retrieve(
    analysis: &Analysis,
    library: &Library,
    scope: &Scope,
    models: Option<&Arc<Models>>,
    limit: usize,
) -> Result<Vec<Candidate>> {
    let keywords = &analysis.keywords;
    let has_unknown_code = keywords.codes() != 0 && keywords.among(keywords.codes()).all(|code| code.passages == 0);
    if keywords.own == 0 || has_unknown_code {
        return Ok(vec![]);
    }
    let mut query = Query {
        terms: terms(analysis, scope),
        meaning: None,
        meaning_share: 0.0,
        classes: scope.classes.clone(),
        limit,
    };
    if let Some(models) = models {
        query.meaning = Some((models.pair(), meaning(analysis, models).await?));
        query.meaning_share = tuning::reranker(models.pair()).meaning_share;
    }
    let found = library.index.search(query.clone()).await?;
    let was_full = found.len() == limit;
    let mut hits = without_copies(found);
    if was_full && hits.len() < limit / 2 {
        hits = without_copies(library.index.search(Query { limit: HITS_AMONG_COPIES, ..query }).await?);
    }
    let mut candidates = hits.into_iter().take(limit).map(|hit| Candidate::new(hit, keywords)).collect_vec();
    keep_those_with_the_code(&mut candidates, keywords);
    Ok(candidates)
}

/// Stems and their weights. Those of earlier questions steer the search, and count for nothing afterwards.
fn terms(analysis: &Analysis, scope: &Scope) -> Vec<(String, f32)> {
    let keywords = &analysis.keywords;
    let mut terms = BTreeMap::new();
    for (mask, weight) in [(keywords.own, 1.0), (keywords.subject, SUBJECT_WEIGHT)] {
        for stem in keywords.among(mask).flat_map(|keyword| &keyword.stems) {
            terms.entry(stem.clone()).or_insert(weight);
        }
    }
    for (earlier, weight) in &analysis.history {
        for stem in keywords::read(earlier, scope).into_iter().take(MAX_OWN).flat_map(|keyword| keyword.stems) {
            *terms.entry(stem).or_default() += weight;
        }
    }
    terms.into_iter().collect()
}

async fn meaning(analysis: &Analysis, models: &Arc<Models>) -> Result<Vector> {
    let mut sum = vec![0.0; DIMENSIONS];
    for (text, weight) in analysis.for_embedder() {
        for (total, value) in sum.iter_mut().zip(models.embed(text).await?) {
            *total += weight * value;
        }
    }
    Ok(Vector::of(&sum))
}

fn without_copies(hits: Vec<Hit>) -> Vec<Hit> {
    hits.into_iter().unique_by(|hit| hit.entry.passage.text()).collect()
}

/// A passage must have the code that was asked for, or be from a document that has it and not be about another.
fn keep_those_with_the_code(candidates: &mut Vec<Candidate>, keywords: &Keywords) {
    if keywords.codes() == 0 {
        return;
    }
    let has_code = |candidate: &Candidate| candidate.keywords() & keywords.codes() != 0;
    let documents: HashSet<_> =
        candidates.iter().filter(|candidate| has_code(candidate)).map(|candidate| candidate.entry.document).collect();
    candidates.retain(|candidate| {
        let has_other_code = candidate.matches.iter().any(|sentence| sentence.has_other_code);
        has_code(candidate) || (documents.contains(&candidate.entry.document) && !has_other_code)
    });
}
