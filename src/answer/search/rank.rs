//! Puts the candidates in order, and says which are about the question at all.

use std::sync::Arc;

use anyhow::Result;
use citewell_models::{Models, Pair};
use futures_util::future::try_join_all;
use itertools::Itertools;

use super::candidate::Candidate;
use crate::answer::{
    question::{analysis::Analysis, keywords::Keywords},
    tuning::{self, WORDS},
};

#[derive(Clone, Debug)]
pub struct Ranked {
    pub candidate: Candidate,
    /// The reranker's logit, if there is a reranker.
    pub relevance: Option<f32>,
    /// The candidates are judged in the order of this, highest first.
    pub rank: f32,
    /// Whether it is about the question at all.
    pub is_relevant: bool,
}

pub enum Scorer {
    Words,
    Reranker(Arc<Models>),
}

impl Scorer {
    /// The English models are confidently wrong about other languages, so a question that a foreign passage fits better
    /// than any English one is ranked by its words.
    pub fn choose(models: Option<&Arc<Models>>, candidates: &[Candidate], keywords: &Keywords) -> Self {
        let fit = |in_english: bool| {
            let among = candidates
                .iter()
                .filter(|candidate| candidate.is_english() == in_english);
            among
                .map(|candidate| keywords.share(candidate.keywords(), keywords.own))
                .reduce(f32::max)
        };
        let is_english = fit(true) >= fit(false);
        match models {
            Some(models) if is_english || models.pair() == Pair::Multilingual => Self::Reranker(models.clone()),
            _ => Self::Words,
        }
    }
}

/// Gives the best first.
pub async fn rank(mut candidates: Vec<Candidate>, analysis: &Analysis, scorer: &Scorer) -> Result<Vec<Ranked>> {
    match scorer {
        Scorer::Words => Ok(by_words(candidates, analysis)),
        Scorer::Reranker(models) => {
            candidates.retain(|candidate| candidate.is_english() || models.pair() == Pair::Multilingual);
            let question = analysis.for_models();
            let runs = candidates.iter().map(|candidate| {
                let passage = format!(
                    "{}: {}",
                    candidate.context_for_models(),
                    candidate.sentences_for_models(&analysis.keywords).join(" ")
                );
                models.relevance(question.clone(), passage)
            });
            let logits = try_join_all(runs).await?;
            Ok(by_logits(candidates, &logits, analysis, models.pair()))
        }
    }
}

fn by_logits(candidates: Vec<Candidate>, logits: &[f32], analysis: &Analysis, pair: Pair) -> Vec<Ranked> {
    let tuning = tuning::reranker(pair);
    best_first(candidates.into_iter().zip(logits).map(|(candidate, &logit)| {
        let overlap = tuning.overlap_weight * candidate.best_overlap(&analysis.keywords);
        let closeness = logit + overlap + tuning.cosine_weight * candidate.cosine.unwrap_or(tuning::USUAL_COSINE);
        Ranked {
            relevance: Some(logit),
            rank: closeness + tuning.search_weight * candidate.search_score,
            is_relevant: closeness >= tuning.thresholds.distant && has_subject(&candidate, &analysis.keywords),
            candidate,
        }
    }))
}

fn by_words(candidates: Vec<Candidate>, analysis: &Analysis) -> Vec<Ranked> {
    let keywords = &analysis.keywords;
    best_first(candidates.into_iter().map(|candidate| {
        let found = candidate.keywords();
        let best_sentence = sentence_scores(&candidate, analysis).into_iter().fold(0.0, f32::max);
        let share = keywords
            .share(found, keywords.own)
            .max(keywords.share(found, keywords.own | keywords.subject));
        Ranked {
            relevance: None,
            rank: candidate.search_score + WORDS.sentence_weight * best_sentence,
            is_relevant: share >= WORDS.relevant && found & keywords.own != 0 && has_subject(&candidate, keywords),
            candidate,
        }
    }))
}

/// How likely each sentence is to be the answer, going by its words.
pub fn sentence_scores(candidate: &Candidate, analysis: &Analysis) -> Vec<f32> {
    let keywords = &analysis.keywords;
    let mut scores = candidate.overlaps(keywords);
    for (score, sentence) in scores.iter_mut().zip(&candidate.entry.passage.sentences) {
        // Words can't tell the sentence that says how long a leave is from one that only mentions it, but a figure can.
        if analysis
            .quantity
            .is_some_and(|quantity| quantity.is_given_by(&sentence.text, candidate.entry.language))
        {
            *score *= WORDS.figure_factor;
        }
    }
    scores
}

/// A short follow-up can't be answered by a passage that has nothing of its subject.
pub fn has_subject(candidate: &Candidate, keywords: &Keywords) -> bool {
    keywords.subject == 0 || candidate.keywords() & keywords.subject != 0 || keywords.own.count_ones() > 2
}

fn best_first(ranked: impl Iterator<Item = Ranked>) -> Vec<Ranked> {
    ranked.sorted_by(|a, b| b.rank.total_cmp(&a.rank)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::answer::testing::{analysis, candidate};

    fn first_sentences(ranked: &[Ranked]) -> Vec<&str> {
        ranked
            .iter()
            .map(|ranked| ranked.candidate.entry.passage.sentences[0].text.as_str())
            .collect()
    }

    #[test]
    fn a_passage_with_the_figure_outranks_one_that_only_mentions_the_subject() {
        let asked = analysis("How long is a sabbatical?", None);
        let candidates = vec![
            candidate(&["Ask about a sabbatical early."], &asked),
            candidate(&["A sabbatical is 8 weeks."], &asked),
            candidate(&["Lunch is 30 minutes."], &asked),
        ];
        let ranked = by_words(candidates, &asked);
        assert_eq!(first_sentences(&ranked)[0], "A sabbatical is 8 weeks.");
        assert_eq!(
            ranked.iter().map(|ranked| ranked.is_relevant).collect_vec(),
            [true, true, false]
        );
    }

    #[test]
    fn the_search_score_settles_close_logits_and_not_distant_ones() {
        let asked = analysis("Where do I park?", None);
        let mut candidates = ["First.", "Second.", "Third."].map(|text| candidate(&[text], &asked));
        (
            candidates[0].search_score,
            candidates[1].search_score,
            candidates[2].search_score,
        ) = (0.2, 0.9, 1.0);
        let ranked = by_logits(candidates.into(), &[3.0, 2.0, -11.0], &asked, Pair::English);
        assert_eq!(first_sentences(&ranked), ["Second.", "First.", "Third."]);
        assert!(!ranked[2].is_relevant);
    }

    #[test]
    fn a_follow_up_is_not_answered_about_another_subject() {
        let asked = analysis("Who approves it?", Some("How long is a sabbatical?"));
        let candidates = vec![
            candidate(&["The desk approves a laptop."], &asked),
            candidate(&["A committee approves a sabbatical."], &asked),
        ];
        let ranked = by_words(candidates, &asked);
        let relevant = ranked.into_iter().filter(|ranked| ranked.is_relevant).collect_vec();
        assert_eq!(first_sentences(&relevant), ["A committee approves a sabbatical."]);
    }
}
