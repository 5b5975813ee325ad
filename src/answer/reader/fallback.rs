//! What becomes of a passage from a draft, a superseded version or quoted mail, when nothing in force surely answers.

use anyhow::Result;

use super::{decision::Decision, judgement::Judged, method::Method};
use crate::answer::{
    confidence::Confidence,
    confirm::Confirmer,
    question::analysis::Analysis,
    search::{rank::Ranked, variants::are_parallel},
    tuning::{CLOSEST_PASSAGES, COMPARABLE_SEARCH_SCORE},
};

/// `other`, which isn't in force, is the answer only if it is all there is. Otherwise it comes after `in_force`, among
/// the closest passages.
pub async fn combine(
    in_force: Decision,
    other: Decision,
    applicable: &[Ranked],
    analysis: &Analysis,
    method: &Method,
    confirmer: &Confirmer<'_>,
) -> Result<Decision> {
    let is_sure = other.confidence() == Confidence::Sure;
    let others = match other {
        Decision::Answer(judged) | Decision::Variants(judged) | Decision::Closest(judged) => judged,
        Decision::Nothing => vec![],
    };
    let Some(best) = others.first().map(|best| &best.candidate) else {
        return Ok(in_force);
    };
    let mut first = if let Decision::Closest(judged) = in_force {
        judged
    } else {
        vec![]
    };

    let is_corrected_mail = best.entry.passage.is_quoted_mail
        && (is_sure
            || first
                .iter()
                .all(|judged| judged.candidate.entry.document == best.entry.document));
    // A reply that corrects a mail seldom repeats its words: "Sorry, make that Wednesday."
    let own_text = applicable
        .iter()
        .filter(|own| own.candidate.entry.document == best.entry.document)
        .min_by_key(|own| own.candidate.entry.position);
    if let Some(own) = own_text.filter(|_| is_corrected_mail)
        && let Some(document) = confirmer.confirm(&own.candidate.entry).await
    {
        let mut judgement = method.judge(own, 0.0, analysis).await?;
        judgement.confidence = Confidence::Close;
        judgement.lengths.closest.cover = f32::MAX;
        first.retain(|judged| judged.candidate.entry != own.candidate.entry);
        first.insert(
            0,
            Judged {
                candidate: own.candidate.clone(),
                document,
                judgement,
            },
        );
    } else if is_sure {
        first.retain(|judged| {
            best.successors.contains(&judged.candidate.entry.document)
                || judged.candidate.search_score >= COMPARABLE_SEARCH_SCORE * best.search_score
        });
    }
    // A later version that doesn't have the rule may have dropped it.
    if is_sure && first.is_empty() && best.successors.is_empty() {
        return Ok(Decision::Answer(others));
    }
    let is_counterpart = |judged: &Judged| {
        let own = &judged.candidate.entry;
        let has_its_heading = own.passage.heading.is_some() && own.passage.heading == best.entry.passage.heading;
        (best.successors.contains(&own.document) && has_its_heading) || are_parallel(&judged.candidate, best)
    };
    // Nobody asked for the other version, and what is in force says as much.
    if !is_corrected_mail && ((!is_sure && !first.is_empty()) || first.iter().any(is_counterpart)) {
        return Ok(Decision::closest(first));
    }
    if is_sure {
        first.truncate(CLOSEST_PASSAGES - 1);
    }
    first.extend(others);
    Ok(Decision::closest(first))
}
