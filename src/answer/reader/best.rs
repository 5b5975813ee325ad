//! Judges the best few of a ranked list.

use anyhow::Result;
use citewell_core::document::Kind;

use super::{
    judgement::{Judged, Judgement},
    method::{Method, by_words},
};
use crate::{
    answer::{
        confidence::Confidence,
        confirm::Confirmer,
        question::analysis::Analysis,
        search::{rank::Ranked, variants::are_parallel},
        tuning::{self, Effort},
    },
    library::index::Entry,
};

/// Judges the passages in their order, until one surely answers. Gives the best first.
pub async fn judge_best(
    list: &[Ranked],
    analysis: &Analysis,
    method: &Method,
    confirmer: &Confirmer<'_>,
    effort: Effort,
) -> Result<Vec<Judged>> {
    let mut judged: Vec<Judged> = Vec::new();
    let mut first_rank = None;
    for ranked in list {
        let is_far_behind = first_rank.is_some_and(|first| first - ranked.rank > effort.widest_gap);
        if is_far_behind && matches!(method, Method::Judge(..)) {
            break;
        }
        if !method.is_worth_judging(ranked, analysis) {
            continue;
        }
        let Some(document) = confirmer.confirm(&ranked.candidate.entry).await else {
            continue;
        };
        first_rank.get_or_insert(ranked.rank);
        let judgement = method.judge(ranked, lead(ranked, list), analysis).await?;
        let is_settled = effort.stops_when_sure && judgement.confidence == Confidence::Sure;
        judged.push(Judged {
            candidate: ranked.candidate.clone(),
            document,
            judgement,
        });
        if is_settled || judged.len() == effort.judged {
            break;
        }
    }
    judged.sort_by(|a, b| b.judgement.order.total_cmp(&a.judgement.order));
    Ok(judged)
}

/// The best that there was no time to judge, as closest passages. Without them, load would turn answers into "nothing found".
pub async fn unjudged(
    list: &[Ranked],
    judged: &[Judged],
    analysis: &Analysis,
    confirmer: &Confirmer<'_>,
) -> Vec<Judged> {
    let is_left = |ranked: &&Ranked| {
        ranked.is_relevant
            && judged
                .iter()
                .all(|judged| judged.candidate.entry != ranked.candidate.entry)
    };
    let mut closest = Vec::new();
    for ranked in list.iter().filter(is_left).take(tuning::CLOSEST_PASSAGES) {
        if let Some(document) = confirmer.confirm(&ranked.candidate.entry).await {
            let judgement = Judgement {
                confidence: Confidence::Close,
                ..by_words(ranked, 0.0, analysis)
            };
            closest.push(Judged {
                candidate: ranked.candidate.clone(),
                document,
                judgement,
            });
        }
    }
    closest
}

/// How far a passage's rank is above the best of those that say something else. Negative if it is below.
fn lead(Ranked { candidate, rank, .. }: &Ranked, list: &[Ranked]) -> f32 {
    let own = &candidate.entry;
    let competes = |other: &&Ranked| {
        let entry = &other.candidate.entry;
        let is_of_its_kind = if entry.document == own.document {
            let is_one_section = own.passage.heading.is_some() || (has_rows(own) && has_rows(entry));
            entry.position == own.position || (is_one_section && entry.passage.heading == own.passage.heading)
        } else {
            entry.title == own.title
        };
        !is_of_its_kind && !are_parallel(candidate, &other.candidate)
    };
    let lead = list.iter().find(competes).map_or(f32::MAX, |next| rank - next.rank);
    lead.min(tuning::GREATEST_LEAD)
}

fn has_rows(entry: &Entry) -> bool {
    entry
        .passage
        .sentences
        .iter()
        .any(|sentence| sentence.kind == Kind::Row)
}
