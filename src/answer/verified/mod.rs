//! An expert's answer comes before the documents, for the question that it was given for and for the passage that it
//! corrects.

mod correction;
pub mod same_question;

use anyhow::Result;
use citewell_core::document::Kind;
use itertools::Itertools;

use self::{
    correction::Reach,
    same_question::{Comparer, Likeness},
};
use super::{
    compose::Composed,
    context::Context,
    question::{
        analysis::Analysis,
        keywords::{self, Keywords},
    },
    reply::{Answer, Citation, CitedDocument, Line, Voice},
    search::{candidate::Candidate, retrieve::retrieve},
};
use crate::library::{Confirmed, Library, Scope, index::Hit};

/// Of the verified answers that the search finds, this many are compared with the question.
const COMPARED: usize = 3;

/// A verified answer that the search finds for a question.
pub struct Related {
    document: Confirmed,
    candidate: Candidate,
    likeness: Likeness,
}

/// The likest first.
pub async fn related(analysis: &Analysis, context: &Context<'_>) -> Result<Vec<Related>> {
    let scope = verified_scope(context);
    let mut comparer = Comparer::new(analysis, &scope, context);
    let mut found = Vec::new();
    for hit in search(analysis, context).await? {
        let candidate = Candidate::new(hit, &analysis.keywords);
        let (likeness, score) = comparer.compare(&candidate).await?;
        if let Some(document) = context.confirmer.confirm(&candidate.entry).await {
            // Of two that are equally alike, the later one corrects the earlier.
            let verification = document
                .document
                .item
                .as_ref()
                .and_then(|item| item.verification.as_ref());
            let day = verification.map(|verification| verification.on);
            let stored = context.library.documents.document(candidate.entry.document).await?;
            let order = (likeness, score, day, stored.map(|stored| stored.changed_at));
            found.push((
                order,
                Related {
                    document,
                    candidate,
                    likeness,
                },
            ));
        }
    }
    found.sort_by(|(a, _), (b, _)| b.partial_cmp(a).unwrap_or(std::cmp::Ordering::Equal));
    Ok(found.into_iter().map(|(_, related)| related).collect())
}

fn verified_scope(context: &Context<'_>) -> Scope {
    let mut scope = context.snapshot.with_verified(&context.scope);
    scope.classes = scope.verified.clone();
    scope
}

async fn search(analysis: &Analysis, context: &Context<'_>) -> Result<Vec<Hit>> {
    let hits = retrieve(analysis, context.library, &verified_scope(context), &context.embedders).await?;
    Ok(hits
        .into_iter()
        .unique_by(|hit| hit.entry.document)
        .take(COMPARED)
        .collect())
}

/// Those on the subject of what a reply quotes, which may be another than its question's.
async fn related_to_quotation(
    answer: &Answer,
    known: &[Related],
    asked: &Analysis,
    context: &Context<'_>,
) -> Result<Vec<Related>> {
    let wording = answer.quotations().map(|quotation| quotation.text()).join(" ");
    let mut words = keywords::read(&wording, &verified_scope(context));
    words.retain(|word| !word.is_code);
    let quoted = Analysis {
        keywords: Keywords::new(words, vec![]),
        wording,
        ..Analysis::default()
    };
    let mut found = Vec::new();
    for hit in search(&quoted, context).await? {
        if known
            .iter()
            .all(|known| known.candidate.entry.document != hit.entry.document)
            && let Some(document) = context.confirmer.confirm(&hit.entry).await
        {
            found.push(Related {
                document,
                candidate: Candidate::new(hit, &asked.keywords),
                likeness: Likeness::Other,
            });
        }
    }
    Ok(found)
}

/// The verified answer to this very question.
pub async fn same(related: &[Related], library: &Library) -> Result<Option<Answer>> {
    match related.first() {
        Some(first) if first.likeness == Likeness::Same => whole(&first.document, library).await,
        _ => Ok(None),
    }
}

/// The documents' reply, once the verified answers have had their say. One that corrects the sentence in bold takes
/// its place. One that may do so, or is for a like question, comes before it, and neither is in bold. One that corrects
/// another sentence comes after it, and that sentence is left out.
pub async fn applied_to(
    composed: &Composed,
    related: &[Related],
    analysis: &Analysis,
    context: &Context<'_>,
) -> Result<Option<Answer>> {
    let mut first = related.iter().find(|related| related.likeness == Likeness::Near);
    let mut last = None;
    let mut corrected = Vec::new();
    let further = match &composed.answer {
        Some(answer) => related_to_quotation(answer, related, analysis, context).await?,
        None => vec![],
    };
    for related in related.iter().chain(&further) {
        match correction::reach(related, composed, analysis, context).await? {
            Reach::Sentence => {
                if let Some(answer) = whole(&related.document, context.library).await? {
                    return Ok(Some(answer));
                }
            }
            Reach::Passage => first = first.or(Some(related)),
            Reach::Neighbour(sentence) => {
                last = last.or(Some(related));
                corrected.push(sentence);
            }
            Reach::Nothing => {}
        }
    }
    let verified = match first.or(last) {
        Some(related) => whole(&related.document, context.library).await?.map(under_its_question),
        None => None,
    };
    let mut answer = composed.answer.clone();
    if let Some(answer) = answer.as_mut().filter(|_| verified.is_some()) {
        answer.leave_out(&corrected);
    }
    Ok(match (verified, answer) {
        (Some(mut verified), Some(answer)) if first.is_some() => {
            verified.append(&answer.first_quotation());
            Some(verified.into_closest())
        }
        (Some(verified), Some(mut answer)) => {
            answer.append(&verified);
            Some(answer)
        }
        (verified, answer) => verified.or(answer),
    })
}

/// "One week." misleads unless it says that the question was about interns.
fn under_its_question(verified: Answer) -> Answer {
    let mut closest = verified.into_closest();
    for (citation, source) in closest.citations.iter_mut().zip(&closest.sources) {
        citation.variant = Some(source.title.clone());
    }
    closest
}

/// All of a verified answer, with its first sentence in bold if the expert wrote it. Nothing if it has changed meanwhile.
pub async fn whole(document: &Confirmed, library: &Library) -> Result<Option<Answer>> {
    let passages = library
        .documents
        .passages_of_version(document.document.id, &document.document.content.version)
        .await?;
    let sentences = passages.iter().flat_map(|passage| &passage.sentences).collect_vec();
    let source = CitedDocument::new(document, &library.snapshot().policy);
    let is_quotation = source
        .verification
        .as_ref()
        .is_some_and(|verification| verification.is_quotation);
    let Some(first) = sentences.get(usize::from(is_quotation)).or(sentences.first()) else {
        return Ok(None);
    };
    let citation = Citation {
        excerpt: first.text.clone(),
        context: sentences.iter().map(|sentence| &sentence.text).join(" "),
        ..Citation::default()
    };
    let mut answer = Answer::new(Voice::Quoted);
    let cited = answer.add_citation(source, citation);
    answer.lines = sentences
        .iter()
        .map(|sentence| Line::quoting(sentence, cited))
        .collect();
    if let Some(first) = answer.lines.first_mut() {
        first.is_key = first.kind == Kind::Paragraph && !is_quotation;
    }
    Ok(Some(answer))
}
