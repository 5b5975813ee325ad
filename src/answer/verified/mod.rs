//! An expert's answer comes before the documents, but only for the question that it was given for.

pub mod same_question;

use anyhow::Result;
use citewell_core::document::Kind;
use itertools::Itertools;

use self::same_question::{Comparer, Likeness};
use super::{
    context::Context,
    question::analysis::Analysis,
    reply::{Answer, Citation, CitedDocument, Line, Voice},
    search::{candidate::Candidate, retrieve::retrieve},
};
use crate::library::{Confirmed, Library};

/// Of the verified answers that the search finds, this many are compared with the question.
const COMPARED: usize = 3;

/// The verified answer for this question, or as a closest passage one for a question like it.
pub async fn find(analysis: &Analysis, context: &Context<'_>) -> Result<Option<Answer>> {
    let mut scope = context.snapshot.with_verified(&context.scope);
    scope.classes = scope.verified.clone();
    let hits = retrieve(analysis, context.library, &scope, &context.embedders).await?;
    let mut comparer = Comparer::new(analysis, &scope, context);
    let mut found = Vec::new();
    for hit in hits
        .into_iter()
        .unique_by(|hit| hit.entry.document)
        .take(COMPARED)
        .collect_vec()
    {
        let candidate = Candidate::new(hit, &analysis.keywords);
        let (likeness, score) = comparer.compare(&candidate).await?;
        if likeness > Likeness::Other
            && let Some(document) = context.confirmer.confirm(&candidate.entry).await
        {
            // Of two that are equally alike, the later one corrects the earlier.
            let verification = document
                .document
                .item
                .as_ref()
                .and_then(|item| item.verification.as_ref());
            let day = verification.map(|verification| verification.on);
            let stored = context.library.documents.document(candidate.entry.document).await?;
            found.push(((likeness, score, day, stored.map(|stored| stored.changed_at)), document));
        }
    }
    let best = found
        .into_iter()
        .max_by(|(a, _), (b, _)| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
    let Some(((likeness, ..), document)) = best else {
        return Ok(None);
    };
    let answer = whole(&document, context.library).await?;
    Ok(answer.map(|answer| {
        if likeness == Likeness::Same {
            answer
        } else {
            answer.into_closest()
        }
    }))
}

/// All of a verified answer, with its first sentence in bold. Nothing if it has changed meanwhile.
pub async fn whole(document: &Confirmed, library: &Library) -> Result<Option<Answer>> {
    let passages = library
        .documents
        .passages_of_version(document.document.id, &document.document.content.version)
        .await?;
    let sentences = passages.iter().flat_map(|passage| &passage.sentences).collect_vec();
    let Some(first) = sentences.first() else {
        return Ok(None);
    };
    let source = CitedDocument::new(document, &library.snapshot().policy);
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
        first.is_key = first.kind == Kind::Paragraph;
    }
    Ok(Some(answer))
}
