//! The readers that need no service: they use the local models, or the passages' words alone.

use std::time::Instant;

use anyhow::Result;

use super::{
    best::{judge_best, unjudged},
    decision::{Decided, Decision},
    exception::with_its_rule,
    fallback,
    judgement::Judged,
    method::Method,
    passage_reader::PassageReader,
    rivals::rivals,
};
use crate::answer::{
    confidence::Confidence,
    confirm::Confirmer,
    context::{Context, record_time},
    question::analysis::Analysis,
    reply::shown::ShownPassage,
    search::{Evidence, rank::Ranked},
    tuning::{CLOSEST_PASSAGES, Effort},
};

/// Looks for one passage that answers, and then for others that answer differently.
pub struct BestPassage(pub Effort);

impl PassageReader for BestPassage {
    async fn read(&self, evidence: &Evidence<'_>, context: &Context<'_>) -> Result<Decided> {
        let Evidence {
            analysis,
            applicable,
            others,
            ..
        } = evidence;
        let began = Instant::now();
        let method = Method::choose(evidence, context.judge.as_ref());
        let confirmer = &context.confirmer;
        let (mut decision, mut judged) = self.among(applicable, analysis, &method, confirmer).await?;
        // A version that isn't in force may answer only once those in force have been given every chance.
        let may_fall_back = !self.0.is_reduced || applicable.is_empty();
        if decision.confidence() < Confidence::Sure && !others.is_empty() && may_fall_back {
            let (other, also_judged) = self.among(others, analysis, &method, confirmer).await?;
            judged.extend(also_judged);
            decision = fallback::combine(decision, other, applicable, analysis, &method, confirmer).await?;
        } else if let Decision::Answer(answer) = &decision
            && let Some(best) = answer.first()
        {
            let answer = with_its_rule(best.clone(), applicable, analysis, &method).await?;
            let rivals = rivals(answer.first().unwrap_or(best), applicable, analysis, &method, confirmer).await?;
            decision = with_rivals(answer, rivals, analysis);
        }
        record_time("judge", began);
        Ok(Decided::new(decision, evidence, &judged))
    }
}

impl BestPassage {
    /// The decision on one list, and the passages that were judged for it.
    async fn among(
        &self,
        list: &[Ranked],
        analysis: &Analysis,
        method: &Method,
        confirmer: &Confirmer<'_>,
    ) -> Result<(Decision, Vec<Judged>)> {
        let judged = judge_best(list, analysis, method, confirmer, self.0).await?;
        let mut offered = judged.clone();
        if self.0.is_reduced
            && judged
                .iter()
                .all(|judged| judged.judgement.confidence < Confidence::Sure)
        {
            offered.retain(|judged| judged.judgement.confidence == Confidence::Close);
            offered.extend(unjudged(list, &judged, analysis, confirmer).await);
        }
        Ok((Decision::of(offered), judged))
    }
}

/// `answer` has the passage that answers, and perhaps its exception.
fn with_rivals(answer: Vec<Judged>, rivals: Vec<Judged>, analysis: &Analysis) -> Decision {
    if answer
        .iter()
        .all(|judged| judged.judgement.confidence < Confidence::Sure)
    {
        return Decision::closest(answer);
    }
    let has_rivals = !rivals.is_empty();
    // Asked about Italy, the other countries' answers are only close.
    let is_about_another = answer.first().is_some_and(|best| {
        (best.candidate.variant.is_some() || has_rivals) && analysis.names & !best.candidate.keywords() != 0
    });
    if !is_about_another && !has_rivals {
        return Decision::Answer(answer);
    }
    let all = answer.into_iter().take(1).chain(rivals).collect();
    if is_about_another {
        Decision::closest(all)
    } else {
        Decision::Variants(all)
    }
}

/// Gives the closest passages among those that the asker hasn't turned down.
pub struct NextBest<'a> {
    pub rejected: &'a [ShownPassage],
}

impl PassageReader for NextBest<'_> {
    async fn read(&self, evidence: &Evidence<'_>, context: &Context<'_>) -> Result<Decided> {
        let mut left = evidence.applicable.clone();
        left.retain(|ranked| !self.rejected.contains(&ranked.candidate.as_shown()));
        let effort = Effort {
            judged: CLOSEST_PASSAGES,
            widest_gap: f32::INFINITY,
            stops_when_sure: false,
            ..Effort::USUAL
        };
        let method = Method::choose(evidence, context.judge.as_ref());
        let judged = judge_best(&left, evidence.analysis, &method, &context.confirmer, effort).await?;
        Ok(Decided::new(Decision::closest(judged.clone()), evidence, &judged))
    }
}
