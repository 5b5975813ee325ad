//! Finds the passages worth ranking, among those that the audience may read.

use std::{collections::BTreeMap, sync::Arc};

use anyhow::Result;
use citewell_core::id::DocumentId;
use citewell_models::{Models, Vector};
use itertools::Itertools;

use crate::{
    answer::{
        question::analysis::Analysis,
        tuning::{self, SUBJECT_WEIGHT},
    },
    library::{
        Library, Scope, Versions,
        index::{DEPTH, Hit, Query},
    },
};

/// The hits, best first. There are more than get ranked, since many may turn out to be copies or other versions.
pub async fn retrieve(
    analysis: &Analysis,
    library: &Library,
    scope: &Scope,
    embedders: &[Arc<Models>],
) -> Result<Vec<Hit>> {
    let keywords = &analysis.keywords;
    let has_unknown_code =
        keywords.required() != 0 && keywords.among(keywords.required()).all(|code| code.passages == 0);
    if keywords.own == 0 || has_unknown_code {
        return Ok(vec![]);
    }
    let mut query = Query {
        terms: terms(analysis),
        meaning: vec![],
        meaning_share: 0.0,
        classes: scope.classes.clone(),
        documents: vec![],
        limit: DEPTH,
    };
    for models in embedders {
        query.meaning.push((models.pair(), meaning(analysis, models).await?));
    }
    if let Some(in_use) = embedders.first() {
        query.meaning_share = tuning::reranker(in_use.pair()).meaning_share;
    }
    let mut hits = library.index.search(query).await?;
    sort(&mut hits);
    Ok(hits)
}

/// Earlier versions of one text can fill the search's results. This adds the passages of the version in force, with
/// scores scaled to those of the earlier versions.
pub async fn add_versions_in_force(
    hits: &mut Vec<Hit>,
    versions: &Versions,
    analysis: &Analysis,
    library: &Library,
    scope: &Scope,
) -> Result<()> {
    if hits.len() < DEPTH {
        return Ok(());
    }
    let in_force = |hit: &Hit| Some((*versions.get(&hit.entry.document)?.successors.first()?, hit.score));
    let is_missing = |(document, _): &(DocumentId, f32)| hits.iter().all(|hit| hit.entry.document != *document);
    let missing = hits
        .iter()
        .filter_map(in_force)
        .filter(is_missing)
        .into_grouping_map()
        .max_by(|_, a, b| a.total_cmp(b));
    if missing.is_empty() {
        return Ok(());
    }
    let query = Query {
        terms: terms(analysis),
        meaning: vec![],
        meaning_share: 0.0,
        classes: scope.classes.clone(),
        documents: missing.keys().copied().collect(),
        limit: DEPTH,
    };
    for hit in library.index.search(query).await? {
        let score = hit.score * missing.get(&hit.entry.document).copied().unwrap_or_default();
        hits.push(Hit { score, ..hit });
    }
    sort(hits);
    Ok(())
}

/// Equal scores come from the index in the order in which it happened to be built.
fn sort(hits: &mut [Hit]) {
    hits.sort_by(|a, b| b.score.total_cmp(&a.score).then_with(|| location(a).cmp(&location(b))));
}

fn location(hit: &Hit) -> (&str, &str, usize) {
    (&hit.entry.source, &hit.entry.path, hit.entry.position)
}

/// Stems and their weights.
fn terms(analysis: &Analysis) -> Vec<(String, f32)> {
    let keywords = &analysis.keywords;
    let mut terms = BTreeMap::new();
    for (mask, weight) in [(keywords.own, 1.0), (keywords.subject, SUBJECT_WEIGHT)] {
        for stem in keywords.among(mask).flat_map(|keyword| &keyword.stems) {
            terms.entry(stem.clone()).or_insert(weight);
        }
    }
    terms.into_iter().collect()
}

async fn meaning(analysis: &Analysis, models: &Arc<Models>) -> Result<Vector> {
    let mut sum = Vec::new();
    for (text, weight) in analysis.for_embedder() {
        let vector = models.embed(text).await?;
        sum.resize(vector.len(), 0.0);
        for (total, value) in sum.iter_mut().zip(vector) {
            *total += weight * value;
        }
    }
    Ok(Vector::of(&sum))
}
