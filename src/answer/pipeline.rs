//! Chooses who answers a question: an expert, the language model or the local engine. The local engine has four
//! stages: understand the question, gather evidence, have a reader decide, and compose.

use std::time::Instant;

use anyhow::Result;

use super::{
    compose::{self, Composed},
    context::{Context, record_time},
    contradicted,
    error::AskError,
    interpret::decide,
    llm::{self, Failure, evidence::AboveCeiling, plan::Plan},
    question::{Question, request::Request},
    reader::local::BestPassage,
    reply::{
        Answer,
        shown::{Shown, ShownPassage},
    },
    reports::{self, Offer},
    tuning::Effort,
    verified,
};
use crate::language_model::Calls;

/// An answer in an expert's or the documents' own words, a report, the closest passages, or nothing. `part` is that of a
/// report: it counts from 0, and rises with each "more".
pub async fn answer(question: &Question, part: usize, context: &Context<'_>) -> Result<Composed, AskError> {
    let (slot, effort) = context.enter_queue().await?;
    let began = Instant::now();
    let request = Request::understand(question, context).await?;
    record_time("understand", began);
    let related = match &request.for_verified {
        Some(analysis) => verified::related(analysis, context).await?,
        None => vec![],
    };
    if let Some(answer) = verified::same(&related, context.library).await? {
        return Ok(Composed::of(Some(answer)));
    }

    let mut composed = if context.llm.is_some() {
        // Waiting for a language model is no work, so it keeps nobody else waiting.
        drop(slot);
        match by_model(question, &[], part, context).await? {
            Some(composed) => composed,
            None => locally(question, part, context).await?,
        }
    } else {
        let offer = Box::pin(reports::offer(question, part, context)).await?;
        offered_or(offer, from_documents(&request, effort, context)).await?
    };
    if let Some(analysis) = &request.for_verified {
        composed.answer = Box::pin(verified::applied_to(&composed, &related, analysis, context)).await?;
    }
    if let Some(answer) = &mut composed.answer {
        Box::pin(contradicted::add_other_sides(answer, context)).await?;
    }
    Ok(composed)
}

/// The language model's reply, from other passages than the `rejected`. Absent if there is no model, or it fails.
pub async fn by_model(
    question: &Question,
    rejected: &[ShownPassage],
    part: usize,
    context: &Context<'_>,
) -> Result<Option<Composed>, AskError> {
    let Some(calls) = &context.llm else { return Ok(None) };
    let composed = async {
        let plan = Plan::make(question, calls, context).await?;
        let offer = if rejected.is_empty() {
            Box::pin(llm::offer(&plan, part, calls, context)).await?
        } else {
            None
        };
        offered_or(offer, search_and_read(&plan, rejected, calls, context)).await
    };
    match composed.await {
        Ok(composed) => Ok(Some(composed)),
        Err(failure) => failure.fall_back(calls).map(|()| None),
    }
}

/// The search is run only if the offer might yield to what it finds.
async fn offered_or<E>(offer: Option<Offer>, search: impl Future<Output = Result<Composed, E>>) -> Result<Composed, E> {
    let found = match &offer {
        Some(offer) if offer.is_final() => Composed::of(None),
        _ => Box::pin(search).await?,
    };
    Ok(match offer {
        Some(offer) if offer.beats(found.answer.as_ref()) => Composed {
            answer: Some(offer.answer),
            ..found
        },
        _ => found,
    })
}

/// The local engine reads what is above the model's ceiling: first if that is the best evidence, and otherwise only if
/// the model has no whole answer.
async fn search_and_read(
    plan: &Plan,
    rejected: &[ShownPassage],
    calls: &Calls,
    context: &Context<'_>,
) -> Result<Composed, Failure> {
    let mut evidence = llm::evidence::Evidence::gather(plan, rejected, context).await?;
    let is_leading = evidence.above_ceiling == AboveCeiling::Leading;
    let mut local = None;
    if is_leading {
        local = above_ceiling(&plan.standalone, rejected, context).await?;
    }
    if let Some(settled) = local.take_if(|local| local.answer.as_ref().is_some_and(Answer::is_settled)) {
        return Ok(settled);
    }
    let answer = llm::read(plan, &mut evidence, calls, context).await?;
    if !is_leading && evidence.above_ceiling > AboveCeiling::Nothing && !answer.as_ref().is_some_and(Answer::is_settled)
    {
        local = above_ceiling(&plan.standalone, rejected, context).await?;
    }
    let worth = |answer: &Option<Answer>| answer.as_ref().map(|answer| (answer.is_settled(), answer.is_sure()));
    Ok(match local {
        Some(local) if worth(&local.answer) > worth(&answer) => local,
        _ => Composed {
            answer,
            considered: evidence.considered,
        },
    })
}

/// The local engine's reply, if it rests on a document that the model may not see.
async fn above_ceiling(
    question: &Question,
    rejected: &[ShownPassage],
    context: &Context<'_>,
) -> Result<Option<Composed>, AskError> {
    let composed = locally(question, 0, context).await?;
    let Some(answer) = &composed.answer else {
        return Ok(None);
    };
    let mut is_above = false;
    for id in answer.documents() {
        is_above |= context
            .confirmer
            .document(id)
            .await
            .is_some_and(|document| !context.may_go_to_model(&document));
    }
    let is_rejected = Shown::of(answer)
        .passages
        .iter()
        .any(|passage| rejected.contains(passage));
    Ok((is_above && !is_rejected).then_some(composed))
}

pub async fn locally(question: &Question, part: usize, context: &Context<'_>) -> Result<Composed, AskError> {
    let (_slot, effort) = context.enter_queue().await?;
    let offer = Box::pin(reports::offer(question, part, context)).await?;
    let search = async { from_documents(&Request::understand(question, context).await?, effort, context).await };
    Ok(offered_or(offer, search).await?)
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
