//! The fifth stage: whether each of the best few candidates answers the question, and with which sentence.

use std::sync::Arc;

use anyhow::Result;
use citewell_core::{
    document::{Kind, Sentence},
    text::Language,
};
use citewell_models::{Judge, Models};
use futures_util::future::try_join_all;
use itertools::Itertools;

use super::key_sentence::{self, key};
use crate::{
    answer::{
        compose::section::Section,
        question::analysis::Analysis,
        search::{
            candidate::{Candidate, has_figure},
            confirm::Confirmer,
            rank::{Scorer, has_subject, sentence_scores},
            variants::are_parallel,
        },
        tuning::{self, Effort, Lengths, WORDS},
    },
    library::Confirmed,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    Unrelated,
    /// Worth showing only after a passage that is closer.
    Distant,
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
    pub order: f32,
    /// For each sentence, the chance that it is the one that answers. They add up to 1.
    pub shares: Vec<f32>,
    /// How much to quote. The less the shares can be trusted, the more.
    pub lengths: Lengths,
}

/// A candidate whose document was confirmed, and the judgement on it.
pub struct Judged {
    pub candidate: Candidate,
    pub document: Confirmed,
    pub judgement: Judgement,
    /// What may be quoted: at first the passage alone.
    pub section: Section,
}

impl Judged {
    pub fn new(candidate: Candidate, document: Confirmed, judgement: Judgement, analysis: &Analysis) -> Self {
        let section = Section::new(candidate.clone(), judgement.shares.clone(), analysis);
        Self {
            candidate,
            document,
            judgement,
            section,
        }
    }

    pub fn key_sentence(&self) -> Option<&Sentence> {
        self.candidate.entry.passage.sentences.get(key(&self.judgement.shares))
    }
}

pub enum Method {
    Judge(Arc<Judge>),
    Reranker(Arc<Models>),
    Words,
}

impl Method {
    /// The judge reads English alone.
    pub fn choose(scorer: Scorer, judge: Option<Arc<Judge>>, analysis: &Analysis, best: Option<&Candidate>) -> Self {
        let is_english = analysis.is_english && best.is_some_and(|best| best.entry.language == Language::English);
        match (scorer, judge) {
            (Scorer::Words, _) => Self::Words,
            (Scorer::Reranker(_), Some(judge)) if is_english => Self::Judge(judge),
            (Scorer::Reranker(models), _) => Self::Reranker(models),
        }
    }

    fn is_worth_judging(&self, candidate: &Candidate, analysis: &Analysis) -> bool {
        match self {
            // The reranker gives many a paraphrase its lowest score, so it rules nothing out.
            Self::Judge(_) => {
                candidate.entry.language == Language::English && has_subject(candidate, &analysis.keywords)
            }
            Self::Reranker(_) | Self::Words => candidate.is_relevant,
        }
    }

    /// `lead` is how far the candidate's rank is above the next one's.
    pub async fn judge(&self, candidate: &Candidate, lead: f32, analysis: &Analysis) -> Result<Judgement> {
        let mut judgement = match self {
            Self::Judge(judge) => by_judge(candidate, analysis, judge).await?,
            Self::Reranker(models) => by_reranker(candidate, analysis, models).await?,
            Self::Words => by_words(candidate, lead, analysis),
        };
        key_sentence::correct(&mut judgement.shares, candidate, analysis);
        let key = key(&judgement.shares);
        if judgement.confidence == Confidence::Sure && !self.bears_out(candidate, key, analysis).await? {
            judgement.confidence = Confidence::Close;
            judgement.order -= tuning::DOUBT_PENALTY;
        } else if judgement.confidence == Confidence::Sure && key_sentence::is_guessed_row(candidate, key, analysis) {
            judgement.shares = key_sentence::all_on(key, candidate);
        } else if candidate.is_relevant && key_sentence::catch_all_row(candidate, key, analysis) == Some(key) {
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
        // A table on the right subject convinces the judge even when no row fits. One row alone doesn't.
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

/// Judges the candidates in their order, until one surely answers. Gives the best first.
pub async fn best(
    candidates: &mut [Candidate],
    analysis: &Analysis,
    method: &Method,
    confirmer: &mut Confirmer<'_>,
    effort: Effort,
) -> Result<Vec<Judged>> {
    let mut judged: Vec<Judged> = Vec::new();
    let lead = lead(candidates);
    for (place, candidate) in candidates.iter_mut().enumerate() {
        let is_far_behind = |first: &Judged| first.candidate.rank - candidate.rank > tuning::RANK_GAP;
        if matches!(method, Method::Judge(_)) && judged.first().is_some_and(is_far_behind) {
            break;
        }
        if !method.is_worth_judging(candidate, analysis) {
            continue;
        }
        let Some(document) = confirmer.confirm(&candidate.entry).await else {
            continue;
        };
        let judgement = method
            .judge(candidate, if place == 0 { lead } else { 0.0 }, analysis)
            .await?;
        let is_settled = effort.stops_when_sure && judgement.confidence == Confidence::Sure;
        candidate.judgement = Some(judgement.clone());
        judged.push(Judged::new(candidate.clone(), document, judgement, analysis));
        if is_settled || judged.len() == effort.judged {
            break;
        }
    }
    judged.sort_by(|a, b| b.judgement.order.total_cmp(&a.judgement.order));
    if effort.is_reduced
        && judged
            .iter()
            .all(|judged| judged.judgement.confidence < Confidence::Sure)
    {
        judged.retain(|judged| judged.judgement.confidence == Confidence::Close);
        judged.extend(unjudged(candidates, analysis, confirmer).await);
    }
    Ok(judged)
}

/// The best that there was no time to judge, as closest passages. Without them, load would turn answers into "nothing found".
async fn unjudged(candidates: &[Candidate], analysis: &Analysis, confirmer: &mut Confirmer<'_>) -> Vec<Judged> {
    let left = candidates.iter().filter(|candidate| candidate.judgement.is_none());
    let mut closest = Vec::new();
    for candidate in left
        .filter(|candidate| candidate.is_relevant)
        .take(tuning::CLOSEST_PASSAGES)
    {
        if let Some(document) = confirmer.confirm(&candidate.entry).await {
            let judgement = Judgement {
                confidence: Confidence::Close,
                ..by_words(candidate, 0.0, analysis)
            };
            closest.push(Judged::new(candidate.clone(), document, judgement, analysis));
        }
    }
    closest
}

/// How far the first candidate's rank is above that of the next that isn't a variant of it.
fn lead(candidates: &[Candidate]) -> f32 {
    let Some((first, rest)) = candidates.split_first() else {
        return 0.0;
    };
    let is_variant = |other: &Candidate| {
        let is_namesake = other.entry.document != first.entry.document && other.entry.title == first.entry.title;
        is_namesake || are_of_one_table(first, other) || are_parallel(first, other)
    };
    rest.iter()
        .find(|other| !is_variant(other))
        .map_or(f32::MAX, |next| first.rank - next.rank)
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

async fn by_judge(candidate: &Candidate, analysis: &Analysis, judge: &Arc<Judge>) -> Result<Judgement> {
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
    let score = reading.verdict + tuning.relevance_weight * candidate.relevance.unwrap_or_default();
    Ok(Judgement {
        confidence: tuning.thresholds.confidence(score),
        verdict: Some(reading.verdict),
        order: reading.verdict + tuning.rank_weight * candidate.rank,
        shares: reading.shares,
        lengths: tuning.lengths,
    })
}

async fn by_reranker(candidate: &Candidate, analysis: &Analysis, models: &Arc<Models>) -> Result<Judgement> {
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
        confidence: thresholds.confidence(candidate.relevance.unwrap_or_default() + overlap),
        verdict: None,
        order: candidate.rank,
        shares: softmax(&scores, tuning.sharpness),
        lengths: tuning.lengths,
    })
}

fn by_words(candidate: &Candidate, lead: f32, analysis: &Analysis) -> Judgement {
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
        order: candidate.rank,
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
