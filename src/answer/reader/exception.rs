//! The models often point at an exception, which repeats the question's words, and not at the rule before it.

use anyhow::Result;
use itertools::Itertools;

use super::{
    judgement::{Judged, Judgement},
    key_sentence::{all_on, is_row, key},
    method::Method,
};
use crate::answer::{
    confidence::Confidence,
    figures::measure_the_same,
    question::analysis::Analysis,
    search::{candidate::Candidate, rank::Ranked},
    tuning::GREATEST_LEAD,
};

/// The answer, or an earlier sentence of its section that answers as well with a figure of its own, and then the
/// first as its exception. Neither is sure if it can't be told which of the two answers.
pub async fn with_its_rule(best: Judged, list: &[Ranked], analysis: &Analysis, method: &Method) -> Result<Vec<Judged>> {
    let exception = key(&best.judgement.shares);
    let own = &best.candidate.entry;
    if analysis.quantity.is_none()
        || is_row(&best.candidate, exception)
        || best.key_sentence().is_some_and(|key| key.kind.is_list_item())
    {
        return Ok(vec![best]);
    }
    let section = list.iter().filter(|ranked| {
        let entry = &ranked.candidate.entry;
        entry.document == own.document
            && entry.passage.heading == own.passage.heading
            && (entry.position == own.position || entry.position + 1 == own.position)
    });
    for ranked in section.sorted_by_key(|ranked| ranked.candidate.entry.position) {
        let is_own = ranked.candidate.entry == *own;
        let before = ranked.candidate.only(|index| !is_own || index < exception);
        let rules = possible_rules(&before, &best, analysis);
        if rules.is_empty() {
            continue;
        }
        let rank = list.first().map_or(ranked.rank, |first| first.rank);
        let earlier = Ranked {
            candidate: before,
            rank,
            ..ranked.clone()
        };
        let judgement = method.judge(&earlier, GREATEST_LEAD, analysis).await?;
        let is_the_rule = judgement.confidence == Confidence::Sure && rules.contains(&key(&judgement.shares));
        // Only the judge can tell that the earlier figure is about something else.
        if is_the_rule || !matches!(method, Method::Judge(..)) {
            let judgement = if is_the_rule {
                judgement
            } else {
                Judgement {
                    confidence: Confidence::Close,
                    shares: all_on(rules.first().copied().unwrap_or_default(), &ranked.candidate),
                    ..judgement
                }
            };
            let rule = Judged {
                candidate: ranked.candidate.clone(),
                document: best.document.clone(),
                judgement,
            };
            let judgement = Judgement {
                confidence: Confidence::Close,
                shares: all_on(exception, &best.candidate),
                ..best.judgement
            };
            return Ok(vec![rule, Judged { judgement, ..best }]);
        }
    }
    Ok(vec![best])
}

/// The sentences of `before` with a figure of the answer's kind, unless a word of the question chooses the answer.
fn possible_rules(before: &Candidate, best: &Judged, analysis: &Analysis) -> Vec<usize> {
    let (Some(answer), Some(found)) = (
        best.key_sentence(),
        best.candidate.matches.get(key(&best.judgement.shares)),
    ) else {
        return vec![];
    };
    let kept = before.matches.iter().filter(|earlier| !earlier.is_ruled_out);
    let earlier = kept.fold(before.context, |all, earlier| all | earlier.keywords);
    if found.keywords & analysis.keywords.own & !earlier != 0 {
        return vec![];
    }
    let is_alike = |text: &String| measure_the_same(text, &answer.text, before.entry.language);
    before
        .sentences_for_models(&analysis.keywords)
        .iter()
        .positions(is_alike)
        .collect()
}
