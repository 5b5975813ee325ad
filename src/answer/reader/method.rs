//! Whether one passage answers the question, and with which sentence: by the judge, the reranker or its words.

use std::sync::Arc;

use anyhow::Result;
use citewell_core::text::Language;
use citewell_models::{Judge, Models, Reading, cosine};
use futures_util::future::try_join_all;
use itertools::Itertools;

use super::{
    doubts,
    judgement::Judgement,
    key_sentence::{self, key},
};
use crate::answer::{
    confidence::Confidence,
    figures::has_figure,
    question::{analysis::Analysis, quantity::Quantity},
    search::{
        Evidence,
        candidate::Candidate,
        rank::{Ranked, Scorer, has_subject, sentence_scores},
    },
    tuning::{self, WORDS},
};

pub enum Method {
    Judge(Arc<Judge>, Arc<Models>),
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
            (Scorer::Reranker(models), Some(judge)) if is_english => Self::Judge(judge.clone(), models.clone()),
            (Scorer::Reranker(models), _) => Self::Reranker(models.clone()),
        }
    }

    pub fn is_worth_judging(
        &self,
        Ranked {
            candidate,
            is_relevant,
            rank,
            ..
        }: &Ranked,
        analysis: &Analysis,
    ) -> bool {
        match self {
            Self::Judge(judge, _) => {
                candidate.is_english()
                    && has_subject(candidate, &analysis.keywords)
                    && *rank >= tuning::judge(judge.size()).least_rank
            }
            Self::Reranker(_) | Self::Words => *is_relevant,
        }
    }

    /// `lead` is how far the candidate's rank is above the best of the others.
    pub async fn judge(&self, ranked: &Ranked, lead: f32, analysis: &Analysis) -> Result<Judgement> {
        let candidate = &ranked.candidate;
        let mut judgement = match self {
            Self::Judge(judge, _) => by_judge(ranked, lead, analysis, judge).await?,
            Self::Reranker(models) => by_reranker(ranked, lead, analysis, models).await?,
            Self::Words => by_words(ranked, lead, analysis),
        };
        key_sentence::correct(&mut judgement.shares, candidate, analysis);
        if judgement.confidence == Confidence::Sure
            && key_sentence::is_guessed_row(candidate, key(&judgement.shares), analysis)
        {
            match self
                .row_that_answers(candidate, key(&judgement.shares), analysis)
                .await?
            {
                Some(row) => judgement.shares = key_sentence::all_on(row, candidate),
                None => judgement.confidence = Confidence::Close,
            }
        }
        let key = key(&judgement.shares);
        let is_judged = matches!(self, Self::Judge(..));
        let holds_up = || {
            doubts::can_answer(candidate, key, analysis)
                && (is_judged || doubts::plainly_answers(candidate, key, analysis))
        };
        if judgement.confidence == Confidence::Sure && !holds_up() {
            judgement.confidence = Confidence::Close;
        } else if ranked.is_relevant && key_sentence::catch_all_row(candidate, key, analysis) == Some(key) {
            // The judge can't know that Paris is "anywhere else".
            judgement.confidence = judgement.confidence.max(Confidence::Close);
        }
        Ok(judgement)
    }

    /// A table on the right subject convinces the judge even when no row fits, and its attention points badly among
    /// rows. So the row that is nearest in meaning is judged again by itself.
    async fn row_that_answers(&self, candidate: &Candidate, key: usize, analysis: &Analysis) -> Result<Option<usize>> {
        let Self::Judge(judge, models) = self else {
            return Ok(None);
        };
        let mut row = key;
        if key_sentence::fitting_rows(candidate, analysis).is_empty()
            && key_sentence::catch_all_row(candidate, key, analysis).is_none()
        {
            let question = models.embed(analysis.for_models()).await?;
            let mut nearest = f32::MIN;
            for (index, text) in candidate
                .sentences_for_models(&analysis.keywords)
                .into_iter()
                .enumerate()
            {
                if key_sentence::is_row(candidate, index) && !text.is_empty() {
                    let cosine = cosine(&question, &models.embed(text).await?);
                    if cosine > nearest {
                        (row, nearest) = (index, cosine);
                    }
                }
            }
        }
        let reading = read(&candidate.only(|index| index == row), analysis, judge).await?;
        Ok((reading.verdict >= tuning::judge(judge.size()).answers).then_some(row))
    }
}

async fn read(candidate: &Candidate, analysis: &Analysis, judge: &Arc<Judge>) -> Result<Reading> {
    let input = (
        analysis.for_models(),
        candidate.context_for_models(),
        candidate.sentences_for_models(&analysis.keywords),
    );
    analysis.readings.get(judge, input).await
}

async fn by_judge(ranked: &Ranked, lead: f32, analysis: &Analysis, judge: &Arc<Judge>) -> Result<Judgement> {
    let Reading { verdict, shares } = read(&ranked.candidate, analysis, judge).await?;
    let tuning = tuning::judge(judge.size());
    // The judge will say "no" to whatever a passage on the subject doesn't mention.
    let candidate = &ranked.candidate;
    let mentioned = candidate
        .matches
        .get(key(&shares))
        .map_or(0, |found| found.keywords | found.inherited)
        | candidate.context;
    let is_unmentioned = analysis.asks_whether && analysis.keywords.own & !mentioned != 0;
    let verdict = if is_unmentioned {
        verdict - tuning.unmentioned_penalty
    } else {
        verdict
    };
    // Nor does it mind that a sentence on the subject leaves out the amount.
    let sentence = candidate
        .entry
        .passage
        .sentences
        .get(key(&shares))
        .map_or("", |key| &key.text);
    let lacks_the_amount = analysis.quantity == Some(Quantity::Price) && !has_figure(sentence, Language::English);
    let verdict = if lacks_the_amount { verdict.min(0.0) } else { verdict };
    let sureness = if verdict >= tuning.least_verdict {
        verdict + tuning.sure_rank_weight * ranked.rank + tuning.lead_weight * lead
    } else {
        f32::MIN
    };
    let closeness = verdict + tuning.rank_weight * ranked.rank;
    Ok(Judgement {
        confidence: tuning.thresholds.confidence(sureness, closeness),
        verdict: Some(verdict),
        order: closeness,
        shares,
        lengths: tuning.lengths,
    })
}

async fn by_reranker(ranked: &Ranked, lead: f32, analysis: &Analysis, models: &Arc<Models>) -> Result<Judgement> {
    let candidate = &ranked.candidate;
    let tuning = tuning::reranker(models.pair());
    let mut scores = sentence_scores(candidate, analysis);
    if scores.len() > 1 {
        let question = analysis.for_models();
        let sentences = candidate.sentences_for_models(&analysis.keywords).into_iter();
        let logits = try_join_all(sentences.map(|sentence| models.relevance(question.clone(), sentence)));
        for (score, logit) in scores.iter_mut().zip(logits.await?) {
            *score += tuning.sentence_weight * logit;
        }
    }
    let overlap = tuning.overlap_weight * candidate.best_overlap(&analysis.keywords);
    let sureness = ranked.relevance.unwrap_or_default() + overlap + tuning.lead_weight * lead;
    let closeness = ranked.rank - tuning.search_weight * candidate.search_score;
    Ok(Judgement {
        confidence: tuning.thresholds.confidence(sureness, closeness),
        verdict: None,
        order: ranked.rank,
        shares: softmax(&scores),
        lengths: tuning.lengths,
    })
}

pub fn by_words(ranked: &Ranked, lead: f32, analysis: &Analysis) -> Judgement {
    let candidate = &ranked.candidate;
    let shares = softmax(&sentence_scores(candidate, analysis));
    let key = key(&shares);
    let overlap = candidate
        .overlaps(&analysis.keywords)
        .get(key)
        .copied()
        .unwrap_or_default();
    let is_sure = overlap >= WORDS.sure && lead >= WORDS.lead;
    let confidence = if is_sure { Confidence::Sure } else { Confidence::Close };
    Judgement {
        confidence,
        verdict: None,
        order: ranked.rank,
        shares,
        lengths: tuning::SHORT,
    }
}

fn softmax(scores: &[f32]) -> Vec<f32> {
    let highest = scores.iter().copied().fold(f32::MIN, f32::max);
    let weights = scores
        .iter()
        .map(|score| ((score - highest) * tuning::SHARPNESS).exp())
        .collect_vec();
    let total: f32 = weights.iter().sum();
    weights.into_iter().map(|weight| weight / total).collect()
}
