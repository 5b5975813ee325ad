//! The second stage: gathers ranked evidence from what the audience may read.

pub mod bands;
pub mod candidate;
pub mod cells;
mod pick;
pub mod rank;
pub mod retrieve;
pub mod select;
pub mod variants;

use std::time::Instant;

use anyhow::Result;
use itertools::Itertools;

use self::{
    rank::{Ranked, Scorer, rank},
    retrieve::{add_versions_in_force, retrieve},
    select::{Selection, select},
};
use super::{
    context::{Context, record_time},
    question::analysis::Analysis,
};
use crate::library::index::Hit;

/// The passages for one question, each list with the best first.
pub struct Evidence<'a> {
    pub analysis: &'a Analysis,
    /// From the versions that the question asks about.
    pub applicable: Vec<Ranked>,
    /// From drafts, from superseded versions and from quoted mail.
    pub others: Vec<Ranked>,
    pub scorer: Scorer,
}

impl Evidence<'_> {
    pub fn all(&self) -> impl Iterator<Item = &Ranked> {
        self.applicable.iter().chain(&self.others)
    }
}

/// Ranks at most `limit` passages that apply.
pub async fn gather<'a>(analysis: &'a Analysis, limit: usize, context: &Context<'_>) -> Result<Evidence<'a>> {
    ranked(candidates(analysis, limit, context).await?, analysis, context).await
}

pub async fn ranked<'a>(selection: Selection, analysis: &'a Analysis, context: &Context<'_>) -> Result<Evidence<'a>> {
    let Selection { applicable, others } = selection;
    let began = Instant::now();
    let leading = if applicable.is_empty() { &others } else { &applicable };
    let scorer = Scorer::choose(context.models.as_ref(), leading, &analysis.keywords);
    let applicable = rank(applicable, analysis, &scorer).await?;
    let others = rank(others, analysis, &scorer).await?;
    record_time("rank", began);
    Ok(Evidence {
        analysis,
        applicable,
        others,
        scorer,
    })
}

/// In the order of the search, before they are ranked.
pub async fn candidates(analysis: &Analysis, limit: usize, context: &Context<'_>) -> Result<Selection> {
    let Context { library, scope, .. } = context;
    let began = Instant::now();
    let mut hits = retrieve(analysis, library, scope, &context.embedders).await?;
    confirm_variants(&mut hits, limit, context).await?;
    let entries = hits.iter().map(|hit| &*hit.entry).collect();
    let versions = library.versions(entries, context.audience, scope).await?;
    add_versions_in_force(&mut hits, &versions, analysis, library, scope).await?;
    let selection = select(hits, &versions, analysis, context.choice.as_ref(), limit);
    record_time("retrieve", began);
    Ok(selection)
}

/// Variants show in each other's replies, so one that the audience may no longer read must go before they are compared.
async fn confirm_variants(hits: &mut Vec<Hit>, limit: usize, context: &Context<'_>) -> Result<()> {
    let labelled = variants::labels(hits, limit);
    let titles = hits
        .iter()
        .filter(|hit| labelled.contains_key(&hit.entry.document))
        .map(|hit| hit.entry.title.clone())
        .collect_vec();
    let mut gone = Vec::new();
    for hit in hits.iter().take(limit).filter(|hit| titles.contains(&hit.entry.title)) {
        if context.confirmer.require(&hit.entry).await?.is_none() {
            gone.push(hit.entry.document);
        }
    }
    hits.retain(|hit| !gone.contains(&hit.entry.document));
    Ok(())
}
