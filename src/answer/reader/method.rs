//! Whether one passage answers the question, and with which sentence: by the judge, the reranker or its words.

use std::sync::Arc;

use anyhow::Result;
use citewell_core::text::Language;
use citewell_models::{Judge, Models};
use futures_util::future::try_join_all;
use itertools::Itertools;

use super::{
    judgement::Judgement,
    key_sentence::{self, key},
};
use crate::answer::{
    confidence::Confidence,
    question::analysis::Analysis,
    search::{
        Evidence,
        candidate::{Candidate, has_figure},
        rank::{Ranked, Scorer, has_subject, sentence_scores},
    },
    tuning::{self, WORDS},
};

pub enum Method {
    Judge(Arc<Judge>),
    Reranker(Arc<Models>),
    Words,
}

impl Method {
    /// The judge reads English alone.
    pub fn choose(evidence: &Evidence, judge: Option<&Arc<Judge>>) -> Self {
        let is_english = evidence.analysis.is_english
            && evidence
                .all()
                .next()
                .is_some_and(|best| best.candidate.entry.language == Language::English);
        match (&evidence.scorer, judge) {
            (Scorer::Words, _) => Self::Words,
            (Scorer::Reranker(_), Some(judge)) if is_english => Self::Judge(judge.clone()),
            (Scorer::Reranker(models), _) => Self::Reranker(models.clone()),
        }
    }

    pub fn is_worth_judging(
        &self,
        Ranked {
            candidate, is_relevant, ..
        }: &Ranked,
        analysis: &Analysis,
    ) -> bool {
        match self {
            // The reranker gives many a paraphrase its lowest score, so it rules nothing out.
            Self::Judge(_) => {
                candidate.entry.language == Language::English && has_subject(candidate, &analysis.keywords)
            }
            Self::Reranker(_) | Self::Words => *is_relevant,
        }
    }

    /// `lead` is how far the candidate's rank is above the next one's.
    pub async fn judge(&self, ranked: &Ranked, lead: f32, analysis: &Analysis) -> Result<Judgement> {
        let candidate = &ranked.candidate;
        let mut judgement = match self {
            Self::Judge(judge) => by_judge(ranked, analysis, judge).await?,
            Self::Reranker(models) => by_reranker(ranked, analysis, models).await?,
            Self::Words => by_words(ranked, lead, analysis),
        };
        key_sentence::correct(&mut judgement.shares, candidate, analysis);
        let key = key(&judgement.shares);
        if judgement.confidence == Confidence::Sure && !self.bears_out(candidate, key, analysis).await? {
            judgement.confidence = Confidence::Close;
            judgement.order -= tuning::DOUBT_PENALTY;
        } else if judgement.confidence == Confidence::Sure && key_sentence::is_guessed_row(candidate, key, analysis) {
            judgement.shares = key_sentence::all_on(key, candidate);
        } else if ranked.is_relevant && key_sentence::catch_all_row(candidate, key, analysis) == Some(key) {
            // The judge can't know that Paris is "anywhere else".
            judgement.confidence = judgement.confidence.max(Confidence::Close);
        }
        Ok(judgement)
    }

    /// Whether the key sentence of a passage that seems to answer really may be the answer.
    async fn bears_out(&self, candidate: &Candidate, key: usize, analysis: &Analysis) -> Result<bool> {
        if !key_sentence::can_answer(candidate, key, analysis) {
            return Ok(false);
        }
        if !key_sentence::is_guessed_row(candidate, key, analysis) {
            return Ok(true);
        }
        // A table on the right subject convinces the judge even when no row fits, so the row is judged again by itself.
        let (Self::Judge(judge), Some(row)) = (self, candidate.entry.passage.sentences.get(key)) else {
            return Ok(false);
        };
        let input = (
            analysis.for_models(),
            candidate.context_for_models(),
            vec![row.text.clone()],
        );
        let reading = analysis.readings.get(judge, input).await?;
        Ok(reading.verdict >= tuning::judge(judge.size()).thresholds.sure)
    }
}

async fn by_judge(ranked: &Ranked, analysis: &Analysis, judge: &Arc<Judge>) -> Result<Judgement> {
    let candidate = &ranked.candidate;
    let entry = &candidate.entry;
    let sentences = entry
        .passage
        .sentences
        .iter()
        .map(|sentence| sentence.text.clone())
        .collect_vec();
    let input = (analysis.for_models(), candidate.context_for_models(), sentences);
    let reading = analysis.readings.get(judge, input).await?;
    let tuning = tuning::judge(judge.size());
    let score = reading.verdict + tuning.relevance_weight * ranked.relevance.unwrap_or_default();
    Ok(Judgement {
        confidence: tuning.thresholds.confidence(score),
        verdict: Some(reading.verdict),
        order: reading.verdict + tuning.rank_weight * ranked.rank,
        shares: reading.shares,
        lengths: tuning.lengths,
    })
}

async fn by_reranker(ranked: &Ranked, analysis: &Analysis, models: &Arc<Models>) -> Result<Judgement> {
    let candidate = &ranked.candidate;
    let tuning = tuning::reranker(models.pair());
    let mut scores = sentence_scores(candidate, analysis);
    if scores.len() > 1 {
        let question = analysis.for_models();
        let sentences = candidate.entry.passage.sentences.iter();
        let logits = try_join_all(sentences.map(|sentence| models.relevance(question.clone(), sentence.text.clone())));
        for (score, logit) in scores.iter_mut().zip(logits.await?) {
            *score += tuning.sentence_weight * logit;
        }
    }
    let overlap = tuning.overlap_weight * candidate.best_overlap(&analysis.keywords);
    let thresholds = tuning.thresholds;
    Ok(Judgement {
        confidence: thresholds.confidence(ranked.relevance.unwrap_or_default() + overlap),
        verdict: None,
        order: ranked.rank,
        shares: softmax(&scores, tuning.sharpness),
        lengths: tuning.lengths,
    })
}

pub fn by_words(ranked: &Ranked, lead: f32, analysis: &Analysis) -> Judgement {
    let candidate = &ranked.candidate;
    let shares = softmax(&sentence_scores(candidate, analysis), WORDS.sharpness);
    let key = key(&shares);
    let overlap = candidate
        .overlaps(&analysis.keywords)
        .get(key)
        .copied()
        .unwrap_or_default();
    let gives_figure = candidate
        .entry
        .passage
        .sentences
        .get(key)
        .is_some_and(|sentence| has_figure(&sentence.text));
    let lacks_figure = analysis.seeks_figure && !gives_figure && candidate.entry.language == Language::English;
    let is_sure = overlap >= WORDS.sure && lead >= WORDS.lead && !lacks_figure;
    let confidence = if is_sure { Confidence::Sure } else { Confidence::Close };
    Judgement {
        confidence,
        verdict: None,
        order: ranked.rank,
        shares,
        lengths: WORDS.lengths,
    }
}

fn softmax(scores: &[f32], sharpness: f32) -> Vec<f32> {
    let highest = scores.iter().copied().fold(f32::MIN, f32::max);
    let weights = scores
        .iter()
        .map(|score| ((score - highest) * sharpness).exp())
        .collect_vec();
    let total: f32 = weights.iter().sum();
    weights.into_iter().map(|weight| weight / total).collect()
}
