//! Puts the candidates in order, and says which of them answer the question at all.
//!
//! The weights and thresholds were chosen on the sets in `docs/quality.md`.

use std::sync::Arc;

use anyhow::Result;
use futures_util::future::try_join_all;

use super::{
    Candidate, Question,
    keywords::{Keyword, Keywords},
    question::has_negation,
};
use crate::{
    models::{Models, Pair},
    text::Language,
};

/// Candidates are judged in pairs, one on each of two cores.
const AT_ONCE: usize = 2;
/// With more runs than this waiting for each core, only the first pair is judged.
const OVERLOADED: usize = 8;
/// How many logits a whole point of promise is worth: in the final order, and as a lead over the unjudged.
const PROMISE_IN_THE_ORDER: f32 = 3.0;
const PROMISE_AS_A_LEAD: f32 = 18.0;
/// With this logit, lead included, the rest can hardly win.
const SURE: f32 = 5.0;

/// The logit that a passage needs to answer, and the one below which the less promising ones aren't worth judging.
fn thresholds(pair: Pair) -> (f32, f32) {
    match pair {
        Pair::English => (-5.0, -8.0),
        // Across languages the words say little, so the least promising may still be the best.
        Pair::Multilingual => (-2.3, f32::MIN),
    }
}

/// The worth of a candidate by its words alone: the search's score, and how much of the question one sentence has.
fn promise(candidate: &Candidate, keywords: &Keywords) -> f32 {
    candidate.found + 0.5 * candidate.best_fit(keywords) + 0.3 * keywords.share(candidate.all(), keywords.subject)
}

fn sort_by(candidates: &mut Vec<Candidate>, worth: impl Fn(&Candidate) -> f32) {
    let mut scored: Vec<_> = candidates.drain(..).map(|candidate| (worth(&candidate), candidate)).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    candidates.extend(scored.into_iter().map(|(_, candidate)| candidate));
}

/// A follow-up can't be answered by a passage that has nothing of its subject.
fn keeps_subject(candidate: &Candidate, keywords: &Keywords) -> bool {
    let findable = keywords.subject & keywords.mask(|keyword| keyword.passages > 0);
    keywords.subject == 0 || candidate.all() & findable != 0 || keywords.own.count_ones() > 2
}

pub fn by_words(candidates: &mut Vec<Candidate>, keywords: &Keywords) {
    // Words can't tell the sentence that says how long a leave is from one that only mentions it, but a figure can.
    let figure = |candidate: &Candidate| match keywords.seeks_figure {
        true => 0.4 * candidate.best_fit_with_figure(keywords),
        false => 0.0,
    };
    sort_by(candidates, |candidate| promise(candidate, keywords) + figure(candidate));
    // Half of the question's weight, or less when it is long: it then has more words that a right passage needn't have.
    let enough = 0.5 * (4.0 / keywords.own.count_ones() as f32).min(1.0).sqrt();
    for candidate in candidates {
        let share = keywords
            .share(candidate.all(), keywords.own)
            .max(keywords.share(candidate.all(), keywords.own | keywords.subject));
        candidate.answers =
            share >= enough && candidate.all() & keywords.own != 0 && keeps_subject(candidate, keywords);
    }
}

/// Reranks the most promising first, and unless `thorough` stops when the rest can hardly win.
pub async fn by_model(
    candidates: &mut Vec<Candidate>,
    keywords: &Keywords,
    question: &Question,
    models: &Arc<Models>,
    thorough: bool,
) -> Result<()> {
    sort_by(candidates, |candidate| promise(candidate, keywords));
    let asked = question
        .subject()
        .map_or_else(|| keywords.wording.clone(), |subject| format!("{subject} {}", keywords.wording));
    let (needed, hopeless) = thresholds(models.pair());
    let mut best: Option<(f32, f32)> = None;
    for pair in candidates.chunks_mut(AT_ONCE) {
        let next = pair.first().map_or(0.0, |candidate| promise(candidate, keywords));
        let is_settled = |(logit, promise): (f32, f32)| {
            (logit >= needed && logit + PROMISE_AS_A_LEAD * (promise - next) > SURE)
                || logit < hopeless
                || models.backlog() > OVERLOADED
        };
        if !thorough && best.is_some_and(is_settled) {
            break;
        }
        let texts = pair.iter().map(|candidate| candidate.entry.passage.in_context(Some(&candidate.entry.title)));
        let logits = try_join_all(texts.map(|text| models.relevance(asked.clone(), text))).await?;
        for (candidate, logit) in pair.iter_mut().zip(logits) {
            candidate.relevance = Some(logit);
            candidate.answers = logit + correction(candidate, keywords) >= needed && keeps_subject(candidate, keywords);
            if best.is_none_or(|(best, _)| logit > best) {
                best = Some((logit, promise(candidate, keywords)));
            }
        }
    }
    sort_by(candidates, |candidate| {
        candidate.relevance.map_or(f32::MIN, |logit| logit + PROMISE_IN_THE_ORDER * promise(candidate, keywords))
    });
    Ok(())
}

/// What the words add to a logit. The reranker notices a missing topic but not a missing fact, and outside English it
/// underrates close matches.
fn correction(candidate: &Candidate, keywords: &Keywords) -> f32 {
    if candidate.entry.language != Language::English {
        return 4.5 * (candidate.best_fit(keywords) - 0.3).max(0.0);
    }
    let lacks = |wanted: fn(&Keyword) -> bool| f32::from(keywords.mask(wanted) & keywords.own & !candidate.all() != 0);
    let lacks_year = lacks(|keyword| keyword.word.parse().is_ok_and(|year: u16| (1000..2200).contains(&year)));
    let lacks_negation = f32::from(keywords.is_negated && !has_negation(&candidate.entry.passage.text()));
    let unheard_of = keywords.share(keywords.mask(|keyword| keyword.passages == 0), keywords.own);
    -(9.0 * lacks_year + 4.0 * lacks(|keyword| keyword.is_name) + 3.0 * lacks_negation + 2.0 * unheard_of)
}
