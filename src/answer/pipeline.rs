//! The four stages, in order: understand the question, gather evidence, have a reader decide, and compose.

use std::time::Instant;

use anyhow::Result;

use super::{
    compose::{self, Composed},
    confidence::Confidence,
    context::{Context, record_time},
    error::AskError,
    question::{
        Question,
        request::{Interpretations, Request},
    },
    reader::{decision::Decided, local::BestPassage, passage_reader::PassageReader},
    reply::Answer,
    search::{Evidence, gather},
    tuning::Effort,
    verified,
};

/// An answer in an expert's or the documents' own words, or the closest passages, or nothing.
pub async fn answer(question: &Question, context: &Context<'_>) -> Result<Composed, AskError> {
    let (_slot, effort) = context.enter_queue().await?;
    let began = Instant::now();
    let request = Request::understand(question, context).await?;
    record_time("understand", began);
    let verified = match &request.for_verified {
        Some(analysis) => verified::find(analysis, context).await?,
        None => None,
    };
    if verified.as_ref().is_some_and(Answer::is_sure) {
        return Ok(Composed::of(verified));
    }
    let mut composed = from_documents(&request, effort, context).await?;
    // A verified answer to a similar question is the first of the closest passages.
    if let Some(mut verified) = verified.filter(|_| !composed.answer.as_ref().is_some_and(Answer::is_sure)) {
        if let Some(closest) = composed.answer {
            verified.append(&closest.first_quotation());
        }
        composed.answer = Some(verified);
    }
    Ok(composed)
}

async fn from_documents(request: &Request, effort: Effort, context: &Context<'_>) -> Result<Composed> {
    let reader = BestPassage(effort);
    let mut considered = Vec::new();
    let mut parts = Vec::new();
    for part in request.parts.iter().flatten() {
        let (decided, evidence) = decide(part, &reader, effort, context).await?;
        considered.extend(decided.considered);
        parts.push((decided.decision, evidence.analysis));
    }
    let mut answer = compose::from_parts(&parts, context).await?;
    if answer.is_none() {
        let (decided, evidence) = decide(&request.whole, &reader, effort, context).await?;
        considered.extend(decided.considered);
        answer = compose::reply(&decided.decision, evidence.analysis, context).await?;
    }
    Ok(Composed { answer, considered })
}

/// Gathers and reads the evidence for the likely interpretation, and for the other only if that has no sure answer.
pub async fn decide<'a>(
    question: &'a Interpretations,
    reader: &impl PassageReader,
    effort: Effort,
    context: &Context<'_>,
) -> Result<(Decided, Evidence<'a>)> {
    let mut evidence = gather(&question.likely, effort.ranked, context).await?;
    let mut decided = reader.read(&evidence, context).await?;
    if let Some(alone) = &question.alone
        && !effort.is_reduced
        && decided.decision.confidence() < Confidence::Sure
    {
        let other_evidence = gather(alone, effort.ranked, context).await?;
        let other = reader.read(&other_evidence, context).await?;
        decided.considered.extend(other.considered);
        if other.decision.confidence() > decided.decision.confidence() {
            decided.decision = other.decision;
            evidence = other_evidence;
        }
    }
    Ok((decided, evidence))
}
