//! The model has told what kind of request a message is, and code does it.

use super::{
    Failure,
    evidence::{AboveCeiling, Evidence},
    plan::{Plan, RequestKind},
    query,
    quoted::Quoted,
    read::{select_with_one_more_search, worded},
    select::{Coverage, Selected},
};
use crate::{
    answer::{
        context::Context,
        reports::{
            Offer, Rival, changes,
            compare::{self, Finding},
            find, terms,
        },
    },
    language_model::Calls,
};

pub async fn offer(plan: &Plan, part: usize, calls: &Calls, context: &Context<'_>) -> Result<Option<Offer>, Failure> {
    let asked = terms::of_request(&plan.standalone.text);
    Ok(match plan.kind {
        RequestKind::Fact => None,
        RequestKind::Calculate => query::calculate(plan, part, calls, context).await?,
        RequestKind::Compare => compared(plan, calls, context).await?,
        RequestKind::Find => {
            let (_slot, _) = context.enter_queue().await?;
            let by_model = plan
                .things
                .first()
                .and_then(|words| find::Request::for_documents(words));
            let mut offer = None;
            for request in find::Request::read(&asked).into_iter().chain(by_model) {
                if offer.is_none() {
                    offer = find::list(&request, part, context).await?;
                }
            }
            offer
        }
        RequestKind::Changes => {
            let (_slot, _) = context.enter_queue().await?;
            // The asker says which versions are meant.
            let request = changes::Request {
                words: changes::Request::of(&terms::terms(&format!("{} {}", plan.things.join(" "), plan.point))).words,
                ..changes::Request::of(&asked)
            };
            changes::between_versions(&request, part, context).await?
        }
    })
}

/// The model reads for each side by itself, so that no side is given another's words.
async fn compared(plan: &Plan, calls: &Calls, context: &Context<'_>) -> Result<Option<Offer>, Failure> {
    if !(2..=compare::MOST_SIDES).contains(&plan.things.len()) {
        return Ok(None);
    }
    let findings = plan
        .things
        .iter()
        .map(|side| finding(side, plan.for_side(side), calls, context));
    let findings = futures_util::future::try_join_all(findings).await?;
    let Some(findings) = findings.into_iter().collect::<Option<Vec<_>>>() else {
        let (_slot, _) = context.enter_queue().await?;
        let request = compare::Request {
            sides: plan.things.clone(),
            points: Some(plan.point.clone())
                .filter(|point| !point.is_empty())
                .into_iter()
                .collect(),
            is_explicit: true,
        };
        return Ok(Box::pin(compare::side_by_side(&request, context)).await?);
    };
    let sides = plan
        .things
        .iter()
        .cloned()
        .zip(findings.into_iter().map(|finding| vec![finding]));
    let Some(mut answer) = compare::together(sides.collect()) else {
        return Ok(None);
    };
    if answer.is_sure() && !answer.has_a_silent_side() {
        let quoted = Quoted {
            clipped: answer.clone(),
            whole: answer,
        };
        answer = worded(quoted, None, &plan.asked, calls).await?;
    }
    let yields_to = if answer.is_sure() {
        Rival::Nothing
    } else {
        Rival::AnyAnswer
    };
    Ok(Some(Offer { answer, yields_to }))
}

/// Nothing if the answer may be in a document that the model may not see.
async fn finding(side: &str, plan: Plan, calls: &Calls, context: &Context<'_>) -> Result<Option<Finding>, Failure> {
    let mut evidence = Evidence::gather(&plan, &[], context).await?;
    let may_be_above = evidence.above_ceiling > AboveCeiling::Nothing;
    if evidence.above_ceiling == AboveCeiling::Leading {
        return Ok(None);
    }
    if evidence.passages.is_empty() {
        return Ok((!may_be_above).then_some(Finding::Unknown));
    }
    let Selected { coverage, picks, .. } =
        select_with_one_more_search(&plan.asked, &mut evidence, calls, context).await?;
    // Three sides must fit into one message's citations.
    let quoted = Quoted::new(
        picks.get(..3).unwrap_or(&picks),
        &evidence.passages,
        &context.snapshot.policy,
    )
    .whole;
    let name = terms::stems(side);
    let is_known = evidence.passages.iter().any(|passage| {
        let entry = &passage.candidate.entry;
        name.is_subset(&terms::stems(&format!(
            "{} {}",
            entry.path,
            entry.passage.in_context(Some(&entry.title))
        )))
    });
    Ok(match coverage {
        Coverage::Full | Coverage::Conflict | Coverage::Part => Some(Finding::Says(quoted)),
        _ if may_be_above => None,
        Coverage::Related => Some(Finding::Unclear(quoted)),
        Coverage::None if is_known => Some(Finding::Silent),
        Coverage::None => Some(Finding::Unknown),
    })
}
