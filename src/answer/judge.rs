//! The fourth stage: whether each of the best few candidates answers the question, and with which sentence.

use std::sync::Arc;

use anyhow::Result;
use futures_util::future::try_join_all;
use itertools::Itertools;

use super::{
    Candidate,
    analysis::Analysis,
    candidate::has_figure,
    confirm::Confirmer,
    rank::{Scorer, has_subject, sentence_scores},
    tuning::{self, Effort, Thresholds, WORDS},
};
use crate::{
    document::Kind,
    models::{Judge, Models},
    source::Confirmed,
    text::Language,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    Unrelated,
    /// Worth showing as a closest passage.
    Close,
    /// Worth giving as the answer.
    Sure,
}

#[derive(Clone, Debug)]
pub struct Judgement {
    pub confidence: Confidence,
    /// The judge model's log-odds that the passage answers.
    pub verdict: Option<f32>,
    /// The judged passages are shown in the order of this, highest first.
    pub(super) order: f32,
    /// For each sentence, the chance that it is the one that answers. They add up to 1.
    pub(super) shares: Vec<f32>,
}

/// A candidate whose document was confirmed, and the judgement on it.
pub struct Judged {
    pub candidate: Candidate,
    pub document: Confirmed,
    pub judgement: Judgement,
}

pub enum Method {
    Judge(Arc<Judge>),
    Reranker(Arc<Models>),
    Words,
}

impl Method {
    /// The judge reads English alone.
    pub fn choose(scorer: Scorer, judge: Option<Arc<Judge>>, analysis: &Analysis, candidates: &[Candidate]) -> Self {
        let is_english =
            analysis.is_english && candidates.first().is_some_and(|best| best.entry.language == Language::English);
        match (scorer, judge) {
            (Scorer::Words, _) => Self::Words,
            (Scorer::Reranker(_), Some(judge)) if is_english => Self::Judge(judge),
            (Scorer::Reranker(models), _) => Self::Reranker(models),
        }
    }

    fn is_worth_judging(&self, candidate: &Candidate, analysis: &Analysis) -> bool {
        match self {
            Self::Judge(_) => {
                candidate.entry.language == Language::English
                    && candidate.relevance.is_some_and(|logit| logit >= tuning::WORTH_JUDGING)
                    && has_subject(candidate, &analysis.keywords)
            }
            Self::Reranker(_) | Self::Words => candidate.is_relevant,
        }
    }

    async fn judge(&self, candidate: &Candidate, analysis: &Analysis) -> Result<Judgement> {
        let mut judgement = match self {
            Self::Judge(judge) => by_judge(candidate, analysis, judge).await?,
            Self::Reranker(models) => by_reranker(candidate, analysis, models).await?,
            Self::Words => by_words(candidate, analysis),
        };
        if !can_be_the_answer(candidate, key(&judgement.shares), analysis) {
            judgement.confidence = judgement.confidence.min(Confidence::Close);
        }
        Ok(judgement)
    }
}

/// Judges the candidates in their order, until one surely answers. Gives the best first.
pub async fn best(
    candidates: &mut [Candidate],
    analysis: &Analysis,
    method: &Method,
    confirmer: &mut Confirmer<'_>,
    effort: Effort,
) -> Result<Vec<Judged>> {
    let mut judged = Vec::new();
    for candidate in candidates {
        if !method.is_worth_judging(candidate, analysis) {
            continue;
        }
        let Some(document) = confirmer.confirm(&candidate.entry).await else { continue };
        let judgement = method.judge(candidate, analysis).await?;
        let is_settled = effort.stops_when_sure && judgement.confidence == Confidence::Sure;
        candidate.judgement = Some(judgement.clone());
        judged.push(Judged { candidate: candidate.clone(), document, judgement });
        if is_settled || judged.len() == effort.judged {
            break;
        }
    }
    judged.sort_by(|a, b| b.judgement.order.total_cmp(&a.judgement.order));
    Ok(judged)
}

async fn by_judge(candidate: &Candidate, analysis: &Analysis, judge: &Arc<Judge>) -> Result<Judgement> {
    let entry = &candidate.entry;
    let sentences = entry.passage.sentences.iter().map(|sentence| sentence.text.clone()).collect_vec();
    let reading = judge.read(analysis.for_judge(), entry.context(), sentences).await?;
    let tuning = tuning::judge(judge.size());
    let score = reading.verdict + tuning.relevance_weight * candidate.relevance.unwrap_or_default();
    Ok(Judgement {
        confidence: tuning.thresholds.confidence(score),
        verdict: Some(reading.verdict),
        order: reading.verdict + tuning.rank_weight * candidate.rank,
        shares: reading.shares,
    })
}

async fn by_reranker(candidate: &Candidate, analysis: &Analysis, models: &Arc<Models>) -> Result<Judgement> {
    let tuning = tuning::reranker(models.pair());
    let mut scores = sentence_scores(candidate, analysis);
    if scores.len() > 1 {
        let question = analysis.for_reranker();
        let sentences = candidate.entry.passage.sentences.iter();
        let logits = try_join_all(sentences.map(|sentence| models.relevance(question.clone(), sentence.text.clone())));
        for (score, logit) in scores.iter_mut().zip(logits.await?) {
            *score += tuning.sentence_weight * logit;
        }
    }
    let overlap = tuning.overlap_weight * candidate.best_overlap(&analysis.keywords);
    let thresholds = Thresholds { sure: tuning.sure, close: tuning.relevant };
    Ok(Judgement {
        confidence: thresholds.confidence(candidate.relevance.unwrap_or_default() + overlap),
        verdict: None,
        order: candidate.rank,
        shares: softmax(&scores),
    })
}

fn by_words(candidate: &Candidate, analysis: &Analysis) -> Judgement {
    let shares = softmax(&sentence_scores(candidate, analysis));
    let key = key(&shares);
    let overlap = candidate.overlaps(&analysis.keywords).get(key).copied().unwrap_or_default();
    let gives_figure = candidate.entry.passage.sentences.get(key).is_some_and(|sentence| has_figure(&sentence.text));
    let lacks_figure = analysis.seeks_figure && !gives_figure && candidate.entry.language == Language::English;
    let confidence = if overlap >= WORDS.sure && !lacks_figure { Confidence::Sure } else { Confidence::Close };
    Judgement { confidence, verdict: None, order: candidate.rank, shares }
}

/// Rules out what the models mistake for an answer.
fn can_be_the_answer(candidate: &Candidate, key: usize, analysis: &Analysis) -> bool {
    let Some(found) = candidate.matches.get(key) else { return false };
    let _ = Kind::Row;
    // "And in Spain?" isn't answered by the sentence that answered the question before it.
    let has_what_is_new = (found.keywords | found.inherited | candidate.context) & analysis.keywords.own != 0;
    !found.has_other_code && (has_what_is_new || !analysis.is_elliptical)
}

/// The place of the sentence with the largest share, and of the earliest among equals.
pub fn key(shares: &[f32]) -> usize {
    shares.iter().position_min_by(|a, b| b.total_cmp(a)).unwrap_or(0)
}

fn softmax(scores: &[f32]) -> Vec<f32> {
    let highest = scores.iter().copied().fold(f32::MIN, f32::max);
    let weights = scores.iter().map(|score| ((score - highest) * tuning::SHARPNESS).exp()).collect_vec();
    let total: f32 = weights.iter().sum();
    weights.into_iter().map(|weight| weight / total).collect()
}
