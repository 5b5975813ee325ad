//! A summary of one whole document, in the place of its outline.

use std::collections::BTreeSet;

use citewell_core::document::Passage;
use futures_util::future::try_join_all;
use itertools::Itertools;
use serde::Deserialize;
use serde_json::json;

use super::{
    Failure,
    asked::Asked,
    check::check,
    cited::Cited,
    passage::Prompted,
    select::{Copied, picks},
    write::{Claim, Task, write},
};
use crate::{
    answer::{
        compose::{add_quotation, quote::Quote, section::Section},
        context::Context,
        question::{Question, analysis::Analysis, keywords::Keywords},
        reply::{Answer, Note, Voice},
        search::candidate::Candidate,
    },
    language_model::{Calls, ModelError, Prompt, schema},
};

/// About 6,000 tokens, which a small model's context holds.
const BYTES_IN_A_CALL: usize = 24_000;
/// With [`BYTES_IN_A_CALL`], this is the budget of one summary.
const MOST_CALLS: usize = 6;
/// What a passage's number and the JSON around it take.
const BYTES_AROUND_A_PASSAGE: usize = 40;
/// A summary rests on about this many passages. A document with no more is quoted whole.
const QUOTED_PASSAGES: usize = 9;

/// Absent if the document may not go to the model, or if less than half of the summary holds.
pub async fn summarise(
    question: &Question,
    outline: &Answer,
    calls: &Calls,
    context: &Context<'_>,
) -> Result<Option<Answer>, Failure> {
    let Some(source) = outline.sources.first() else {
        return Ok(None);
    };
    let Some((document, passages)) = context
        .document(source.document)
        .await?
        .filter(|(document, _)| context.may_go_to_model(document))
    else {
        return Ok(None);
    };
    let step = passages
        .iter()
        .map(bytes)
        .sum::<usize>()
        .div_ceil(BYTES_IN_A_CALL * MOST_CALLS)
        .max(1);
    let read = passages
        .into_iter()
        .enumerate()
        .step_by(step)
        .map(|(position, passage)| {
            let candidate = Candidate::of(
                &document,
                position,
                passage,
                &Keywords::default(),
                source.validity.clone(),
            );
            Prompted {
                range: 0..candidate.entry.passage.sentences.len(),
                section: Section::new(candidate.clone(), vec![], &Analysis::default()),
                document: document.clone(),
                candidate,
            }
        });
    let read = read.collect_vec();
    let mut quoted = Answer::new(Voice::Quoted);
    for (passage, sentences) in key_sentences(&read, calls).await? {
        let quote = Quote::of(&passage.section, sentences);
        add_quotation(
            &mut quoted,
            &document,
            &passage.candidate,
            &quote,
            &context.snapshot.policy,
        );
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
    summary.note = (step > 1).then_some(Note::SummaryOfParts);
    Ok(Some(summary))
}

fn bytes(passage: &Passage) -> usize {
    Cited::text_of(&passage.sentences).len() + passage.heading.as_ref().map_or(0, String::len) + BYTES_AROUND_A_PASSAGE
}

/// The passages that the summary is to rest on, in their order, each with the indexes of its sentences that matter.
async fn key_sentences<'a>(
    passages: &'a [Prompted],
    calls: &Calls,
) -> Result<Vec<(&'a Prompted, BTreeSet<usize>)>, ModelError> {
    if passages.len() <= QUOTED_PASSAGES {
        return Ok(passages
            .iter()
            .map(|passage| (passage, passage.range.clone().collect()))
            .collect());
    }
    let all_bytes: usize = passages
        .iter()
        .map(|passage| bytes(&passage.candidate.entry.passage))
        .sum();
    let parts = all_bytes.div_ceil(BYTES_IN_A_CALL).min(MOST_CALLS);
    let picked = passages
        .chunks(passages.len().div_ceil(parts))
        .map(|part| pick(part, QUOTED_PASSAGES.div_ceil(parts), calls));
    Ok(try_join_all(picked).await?.concat())
}

async fn pick<'a>(
    passages: &'a [Prompted],
    most: usize,
    calls: &Calls,
) -> Result<Vec<(&'a Prompted, BTreeSet<usize>)>, ModelError> {
    #[derive(Deserialize)]
    struct Reply {
        quotations: Vec<Copied>,
    }
    let numbered = (1..).zip(passages).map(|(number, passage)| Cited {
        number,
        heading: passage.candidate.entry.passage.heading.clone(),
        text: Cited::text_of(passage.sentences()),
        ..Cited::default()
    });
    let prompt = Prompt {
        step: "pick",
        instructions: include_str!("prompts/pick.txt"),
        input: json!({ "passages": numbered.collect_vec(), "most": most }),
        schema: schema::object([("quotations", Copied::list_schema())]),
    };
    let Reply { quotations } = calls.ask(prompt).await?;
    let in_order = picks(&quotations, passages)
        .into_iter()
        .take(most)
        .sorted_by_key(|pick| pick.passage);
    Ok(in_order
        .filter_map(|pick| {
            Some((
                passages.get(pick.passage)?,
                pick.spans.iter().map(|span| span.sentence).collect(),
            ))
        })
        .collect())
}
