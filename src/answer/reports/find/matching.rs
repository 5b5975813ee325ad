//! Which of the documents that the audience may read fit a request, by their names and their text.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashMap, HashSet},
};

use anyhow::Result;
use citewell_core::{document::Format, id::DocumentId};
use itertools::Itertools;

use super::Request;
use crate::{
    answer::{
        context::Context,
        question::keywords,
        reports::terms::{self, Term},
    },
    library::index::{Hit, Query},
    store::Matching,
};

/// How many passages one search for words reads.
const PASSAGES: usize = 400;
/// The text of no more documents than this is checked for words that their names lack.
const MOST_CHECKED: usize = 1000;
/// One document's passages can fill a search, which is then run again without it.
const MOST_SEARCHES: usize = 6;

#[derive(Default)]
pub struct Matches {
    /// The best first.
    pub files: Vec<Matching>,
    /// There may be more.
    pub is_partial: bool,
}

pub async fn matches(request: &Request, context: &Context<'_>) -> Result<Matches> {
    let mut found = by_name(request, context).await?;
    let has_subject = !request.subject.is_empty();
    let looks_in_text = request.is_about_text && request.wants_all;
    if has_subject && (looks_in_text || (found.files.is_empty() && (request.noun.is_none() || request.wants_all))) {
        let in_text = by_text(request, context).await?;
        found.is_partial |= in_text.is_partial;
        found.files = found
            .files
            .into_iter()
            .chain(in_text.files)
            .unique_by(|file| file.id)
            .collect();
    }
    Ok(found)
}

/// Those in the request's formats that have one of the words in their path or title. With no words, all.
async fn readable(words: &[&Term], request: &Request, context: &Context<'_>) -> Result<Vec<Matching>> {
    let roots = words.iter().map(|term| terms::root(&term.stem)).collect_vec();
    let mut files = context.library.documents.named_with(&roots).await?;
    files.retain(|file| {
        context.scope.classes.contains(&file.class)
            && (request.formats.is_empty() || request.formats.contains(&Format::of_name(&file.path)))
    });
    files.sort_by(|a, b| (&a.path, a.id).cmp(&(&b.path, b.id)));
    Ok(files)
}

/// One word of the subject must be in the name, and the others in the name or the text.
async fn by_name(request: &Request, context: &Context<'_>) -> Result<Matches> {
    let words = match request.subject.as_slice() {
        [] => request.noun.iter().collect_vec(),
        subject => subject.iter().collect_vec(),
    };
    let files = readable(&words, request, context).await?;
    if words.is_empty() {
        return Ok(Matches {
            files,
            is_partial: false,
        });
    }
    let mut named = files
        .into_iter()
        .map(|file| (&terms::stems(&file.text) | &terms::stems(&file.path), file))
        .collect_vec();
    let in_name = |name: &BTreeSet<String>| words.iter().filter(|word| name.contains(&word.stem)).count();
    let anchor = words
        .iter()
        .find(|word| named.iter().any(|(name, _)| name.contains(&word.stem)));
    named.retain(|(name, _)| {
        if request.wants_all {
            anchor.is_some_and(|anchor| name.contains(&anchor.stem))
        } else {
            in_name(name) > 0
        }
    });

    let mut missing: HashMap<DocumentId, usize> = HashMap::new();
    let mut is_partial = false;
    for word in &words {
        let lacking = named
            .iter()
            .filter(|(name, _)| !name.contains(&word.stem))
            .map(|(_, file)| file.id)
            .collect_vec();
        is_partial |= lacking.len() > MOST_CHECKED;
        let having = having(word, lacking.iter().copied().take(MOST_CHECKED).collect(), context).await?;
        for id in lacking.into_iter().filter(|id| !having.contains(id)) {
            *missing.entry(id).or_default() += 1;
        }
    }
    // One document is described from memory, so a word in three may be wrong.
    let may_miss = if request.wants_all { 0 } else { words.len() / 3 };
    let missed = |file: &Matching| missing.get(&file.id).copied().unwrap_or(0);
    named.retain(|(_, file)| missed(file) <= may_miss);

    if let Some(noun) = &request.noun {
        let is_called_so = |name: &BTreeSet<String>| name.contains(&noun.stem);
        // Where several are called so, that is the organisation's word for the kind. Otherwise it is only the asker's.
        let enough = if request.wants_all { 2 } else { 1 };
        let is_a_kind = named.iter().filter(|(name, _)| is_called_so(name)).count() >= enough;
        let is_prose = |file: &Matching| {
            noun.stem == "list" || !matches!(Format::of_name(&file.path), Format::Excel | Format::Csv)
        };
        named.retain(|(name, file)| is_called_so(name) || (!is_a_kind && is_prose(file)));
    }
    if !request.wants_all {
        named = named
            .into_iter()
            .min_set_by_key(|(name, file)| (missed(file), Reverse(in_name(name))));
    }
    Ok(Matches {
        files: named.into_iter().map(|(_, file)| file).collect(),
        is_partial,
    })
}

/// Those of the documents whose text has the word.
async fn having(word: &Term, mut documents: Vec<DocumentId>, context: &Context<'_>) -> Result<HashSet<DocumentId>> {
    let mut found = HashSet::new();
    for _ in 0..MOST_SEARCHES {
        if documents.is_empty() {
            break;
        }
        let hits = search(&word.written, documents.clone(), context).await?;
        found.extend(hits.iter().map(|hit| hit.entry.document));
        documents.retain(|id| hits.len() == PASSAGES && !found.contains(id));
    }
    Ok(found)
}

/// Those with a passage that has all of the subject's words, the one with the most such passages first.
async fn by_text(request: &Request, context: &Context<'_>) -> Result<Matches> {
    let files = readable(&request.noun.iter().collect_vec(), request, context).await?;
    let is_narrowed = request.noun.is_some() || !request.formats.is_empty();
    if files.is_empty() {
        return Ok(Matches::default());
    }
    let within = files
        .iter()
        .map(|file| file.id)
        .filter(|_| is_narrowed && files.len() <= MOST_CHECKED);
    let hits = search(&terms::written(&request.subject), within.collect(), context).await?;
    let has_all = |hit: &&Hit| {
        let stems = terms::stems(&hit.entry.passage.in_context(Some(&hit.entry.title)));
        request.subject.iter().all(|word| stems.contains(&word.stem))
    };
    let scores = hits
        .iter()
        .filter(has_all)
        .map(|hit| (hit.entry.document, hit.score))
        .into_grouping_map()
        .sum();
    let scored = files
        .into_iter()
        .filter_map(|file| Some((*scores.get(&file.id)?, file)));
    let best_first = scored.sorted_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, file)| file);
    Ok(Matches {
        files: best_first
            .take(if request.wants_all { usize::MAX } else { 1 })
            .collect(),
        is_partial: request.wants_all && hits.len() == PASSAGES && hits.last().as_ref().is_some_and(has_all),
    })
}

/// By words alone. With no documents, in all.
async fn search(words: &str, documents: Vec<DocumentId>, context: &Context<'_>) -> Result<Vec<Hit>> {
    let stems = keywords::read(words, &context.scope)
        .into_iter()
        .flat_map(|keyword| keyword.stems);
    let query = Query {
        terms: stems.unique().map(|stem| (stem, 1.0)).collect(),
        meaning: vec![],
        meaning_share: 0.0,
        classes: context.scope.classes.clone(),
        documents,
        limit: PASSAGES,
    };
    context.library.index.search(query).await
}
