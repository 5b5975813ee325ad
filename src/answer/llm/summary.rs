//! A summary of one document, in the place of its outline.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::{
    asked::Asked,
    check::check,
    cited::Cited,
    write::{Claim, Task, write},
};
use crate::{
    answer::{
        compose::{add_quotation, quote::Quote, section::Section},
        context::Context,
        question::{Question, analysis::Analysis},
        reader::decision::Considered,
        reply::{Answer, Voice},
    },
    language_model::{Calls, ModelError},
};

pub const SUMMARISED_PASSAGES: usize = 8;

/// Absent if the document may not go to the model, or if less than half of the summary holds.
pub async fn summarise(
    question: &Question,
    openings: &[Considered],
    calls: &Calls,
    context: &Context<'_>,
) -> Result<Option<Answer>, ModelError> {
    let mut quoted = Answer::new(Voice::Quoted);
    for candidate in openings.iter().map(|opening| &opening.ranked.candidate) {
        if let Some(document) = context.confirmer.confirm(&candidate.entry).await
            && context.may_go_to_model(&document)
        {
            let section = Section::new(candidate.clone(), vec![], &Analysis::default());
            let all: BTreeSet<_> = (0..section.sentences().len()).collect();
            add_quotation(
                &mut quoted,
                &document,
                candidate,
                &Quote::of(&section, all),
                &context.snapshot.policy,
            );
        }
    }
    if quoted.lines.is_empty() {
        return Ok(None);
    }
    let asked = Asked::new(&question.alone());
    let claims = write(Task::SUMMARY, &asked, &quoted, calls).await?;
    let written = claims.len();
    let checked = check(claims, &asked, &Cited::quotations(&quoted), calls).await?;
    let lines = checked.claims.into_iter().flatten().map(Claim::into_line).collect_vec();
    if lines.is_empty() || lines.len() * 2 < written {
        return Ok(None);
    }
    // Appending keeps only the citations that the sentences use.
    let mut summary = Answer::new(Voice::Phrased);
    summary.append(&Answer { lines, ..quoted });
    Ok(Some(summary))
}
