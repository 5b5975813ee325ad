//! Points to a file that couldn't be read, when there is no answer and its name fits the question.

use std::{cmp::Reverse, collections::BTreeSet};

use anyhow::Result;
use citewell_core::{
    document::{Document, Format},
    version::{is_document_noun, subject_words},
};
use itertools::Itertools;

use crate::answer::{
    context::Context,
    question::{Question, content_words},
    reply::{Answer, CitedDocument, Voice},
};

/// Besides those that Citewell reads, the kinds of file that may answer a question. A picture or an archive seldom does.
const DOCUMENT_ENDINGS: &[&str] = &[
    "doc", "ppt", "rtf", "odt", "ods", "odp", "pages", "one", "vsdx", "tif", "tiff", "pfile",
];

pub async fn add_to(answer: Option<Answer>, question: &Question, context: &Context<'_>) -> Result<Option<Answer>> {
    if answer
        .as_ref()
        .is_some_and(|answer| answer.is_sure() || answer.report.is_some())
    {
        return Ok(answer);
    }
    let asked = subject_words(&content_words(question.without_greeting()).join(" "));
    // Beside closest passages, one word of a longer name is too little.
    let fewest = if answer.is_some() { 2 } else { 1 };
    // A stem may end in a letter that its word lacks, as "salari" does.
    let longest_first = asked
        .iter()
        .sorted_by_key(|stem| Reverse(stem.len()))
        .map(|stem| stem.trim_end_matches('i'));
    // The three longest words, repeated if there are fewer.
    let Some(searched) = longest_first.cycle().next_array() else {
        return Ok(answer);
    };
    let held = context.library.documents.unread_with(searched).await?;
    let mut fitting = held
        .iter()
        .filter(|stored| context.includes_source(&stored.document.source))
        .filter_map(|stored| Some((fit(&stored.document, &asked, fewest)?, stored.document.id)))
        .collect_vec();
    fitting.sort_by_key(|(fit, _)| Reverse(*fit));
    for (_, id) in fitting {
        if let Some(document) = context.library.confirm_unread(id, context.audience).await? {
            let mut answer = answer.unwrap_or_else(|| Answer::new(Voice::Closest));
            let source = CitedDocument {
                is_unread: true,
                ..CitedDocument::new(&document, &context.snapshot.policy)
            };
            answer.cite_whole(&source);
            return Ok(Some(answer));
        }
    }
    Ok(answer)
}

/// How many words of its name the question has, if that is all of them or at least `fewest` and half. Then the length
/// of the longest, which settles a tie.
fn fit(document: &Document, asked: &BTreeSet<String>, fewest: usize) -> Option<(usize, usize)> {
    let ending = document.path.rsplit('.').next().unwrap_or_default().to_lowercase();
    let is_document = Format::of_name(&document.path) != Format::Other || DOCUMENT_ENDINGS.contains(&ending.as_str());
    let mut named = subject_words(document.name());
    named.retain(|word| !is_document_noun(word));
    let shared = named.intersection(asked).count();
    let longest = named.intersection(asked).map(String::len).max()?;
    (is_document && (shared == named.len() || (shared >= fewest && shared * 2 >= named.len())))
        .then_some((shared, longest))
}
