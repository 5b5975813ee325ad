//! Judges the best few of a ranked list.

use anyhow::Result;
use citewell_core::document::Kind;

use super::{
    judgement::{Judged, Judgement},
    method::{Method, by_words},
};
use crate::answer::{
    confidence::Confidence,
    confirm::Confirmer,
    question::analysis::Analysis,
    search::{candidate::Candidate, rank::Ranked, variants::are_parallel},
    tuning::{self, Effort},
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
    let lead = lead(list);
    for (index, ranked) in list.iter().enumerate() {
        let is_far_behind = first_rank.is_some_and(|first| first - ranked.rank > tuning::RANK_GAP);
        if matches!(method, Method::Judge(_)) && is_far_behind {
            break;
        }
        if !method.is_worth_judging(ranked, analysis) {
            continue;
        }
        let Some(document) = confirmer.confirm(&ranked.candidate.entry).await else {
            continue;
        };
        first_rank.get_or_insert(ranked.rank);
        let judgement = method
            .judge(ranked, if index == 0 { lead } else { 0.0 }, analysis)
            .await?;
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

/// How far the first candidate's rank is above that of the next that isn't a variant of it.
fn lead(ranked: &[Ranked]) -> f32 {
    let Some((
        Ranked {
            candidate: first, rank, ..
        },
        rest,
    )) = ranked.split_first()
    else {
        return 0.0;
    };
    let is_variant = |other: &Candidate| {
        let is_namesake = other.entry.document != first.entry.document && other.entry.title == first.entry.title;
        is_namesake || are_of_one_table(first, other) || are_parallel(first, other)
    };
    rest.iter()
        .find(|other| !is_variant(&other.candidate))
        .map_or(f32::MAX, |next| rank - next.rank)
}

fn are_of_one_table(a: &Candidate, b: &Candidate) -> bool {
    let has_rows = |candidate: &Candidate| {
        candidate
            .entry
            .passage
            .sentences
            .iter()
            .any(|sentence| sentence.kind == Kind::Row)
    };
    a.entry.document == b.entry.document
        && a.entry.passage.heading == b.entry.passage.heading
        && has_rows(a)
        && has_rows(b)
}
