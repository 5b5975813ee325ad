//! From the evidence to the reply: the model selects, writes and checks.

use super::{
    asked::Asked,
    check::{Checked, check},
    cited::Cited,
    evidence::Evidence,
    failure::Failure,
    plan::Plan,
    quoted::Quoted,
    select::{Coverage, Selected, select},
    write::{Claim, Task, write},
};
use crate::{
    answer::{
        context::Context,
        reply::{Answer, Note},
    },
    language_model::{Calls, ModelError},
};

/// An answer, or a rule that bears on the question as the closest passage, or nothing.
pub async fn read(
    plan: &Plan,
    evidence: &mut Evidence<'_>,
    calls: &Calls,
    context: &Context<'_>,
) -> Result<Option<Answer>, Failure> {
    if evidence.passages.is_empty() {
        return Ok(None);
    }
    let Selected { coverage, picks, .. } = select_with_one_more_search(&plan.asked, evidence, calls, context).await?;
    let quoted = Quoted::new(&picks, &evidence.passages, &context.snapshot.policy);
    let note = match coverage {
        Coverage::None => return Ok(None),
        Coverage::Related => {
            return Ok(Some(Answer {
                note: Some(Note::NotStated),
                ..quoted.whole.into_closest()
            }));
        }
        // A later mail may have corrected it.
        _ if quoted.whole.citations.iter().any(|citation| citation.is_quoted_mail) => {
            return Ok(Some(quoted.whole.into_closest()));
        }
        Coverage::Conflict if quoted.whole.citations.len() > 1 => Some(Note::Variants),
        Coverage::Part => Some(Note::PartlyAnswered),
        Coverage::Full | Coverage::Conflict => None,
    };
    Ok(Some(worded(quoted, note, &plan.asked, calls).await?))
}

pub async fn select_with_one_more_search(
    asked: &Asked,
    evidence: &mut Evidence<'_>,
    calls: &Calls,
    context: &Context<'_>,
) -> Result<Selected, Failure> {
    let mut selected = select(asked, &evidence.passages, calls).await?;
    let Some(search) = selected.search.take() else {
        return Ok(selected);
    };
    // What was picked is read again beside what is new, and the rest makes room.
    let mut read = std::mem::take(&mut evidence.passages)
        .into_iter()
        .map(Some)
        .collect::<Vec<_>>();
    for pick in &mut selected.picks {
        let passage = read.get_mut(pick.passage).and_then(Option::take);
        pick.passage = evidence.passages.len();
        evidence.passages.extend(passage);
    }
    if evidence.search(&[search], context).await? {
        selected = select(asked, &evidence.passages, calls).await?;
    }
    Ok(selected)
}

pub async fn worded(quoted: Quoted, note: Option<Note>, asked: &Asked, calls: &Calls) -> Result<Answer, ModelError> {
    let Quoted { whole, clipped } = quoted;
    let claims = write(Task::ANSWER, asked, &clipped, calls).await?;
    let Checked {
        claims,
        quotations_answer,
    } = check(claims, asked, &Cited::quotations(&whole), calls).await?;
    if !quotations_answer {
        return Ok(whole.into_closest());
    }
    // The first sentence is the answer, and the others would mislead without it. So would one side of a disagreement.
    let needed = if note == Some(Note::Variants) { claims.len() } else { 1 };
    let holds = !claims.is_empty() && claims.iter().take(needed).all(Option::is_some);
    let only_repeats =
        matches!(claims.as_slice(), [Some(only)] if whole.lines.iter().all(|line| line.text == only.text));
    let answer = if holds && !only_repeats {
        clipped.led_by(claims.into_iter().flatten().map(Claim::into_line).collect())
    } else {
        whole
    };
    Ok(Answer { note, ..answer })
}
