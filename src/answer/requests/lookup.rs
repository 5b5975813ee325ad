//! Requests for a document, its outline, its author or a numbered clause. Each gives nothing unless it finds just that.

use std::collections::BTreeSet;

use anyhow::Result;
use citewell_core::{
    document::{HEADING_SEPARATOR, Kind, Passage, Sentence},
    id::DocumentId,
    text::{self, word_count},
    version::subject_words,
};
use itertools::Itertools;

use crate::{
    answer::{
        compose::Composed,
        context::Context,
        error::AskError,
        pipeline,
        question::{
            Question,
            analysis::analyse,
            content_words,
            intent::{Intent, is_clause_word},
            keywords::Keywords,
            words,
        },
        reply::{Answer, Citation, CitedDocument, Line, Note, Voice, report::Report, shown::LastReply},
        reports::{changes, find, terms},
        search::{self, candidate::Candidate, select::Selection},
        tuning::LIST_WORDS,
        word_lists::ASKING_WORDS,
    },
    library::{
        Confirmed,
        index::{DEPTH, Entry},
    },
};

const MAX_DOCUMENTS: usize = 3;
const MAX_OUTLINE_LINES: usize = 15;

/// "Where is the leave request form?"
pub async fn document(name: &str, context: &Context<'_>) -> Result<Option<Answer>> {
    let mut answer = Answer::new(Voice::Document);
    for (candidate, document) in named(name, context).await? {
        cite_whole(&mut answer, &document, &candidate, context);
    }
    Ok(Some(answer).filter(|answer| !answer.citations.is_empty()))
}

/// "Summarise the travel policy", or "summarise it" after a question.
async fn outline(name: &str, question: &Question, context: &Context<'_>) -> Result<Option<Answer>, AskError> {
    match meant(name, question, context).await? {
        Some(document) => Ok(outline_of(document, 0, context).await?),
        None => Ok(None),
    }
}

/// "Who wrote the travel policy?", or "who wrote this?" after a question.
async fn author(name: &str, question: &Question, context: &Context<'_>) -> Result<Option<Answer>, AskError> {
    let Some(id) = meant(name, question, context).await? else {
        return Ok(None);
    };
    let Some(document) = context.confirm(id).await else {
        return Ok(None);
    };
    let source = context.cited(&document).await?;
    let author = document.document.content.author;
    let mut answer = Answer::new(if author.is_some() {
        Voice::Reported
    } else {
        Voice::Closest
    });
    answer.cite_whole(&source);
    answer.report = Some(Report::Author(author));
    Ok(Some(answer))
}

/// The document that a button chose, that the words name, or with no such words that the last reply came from.
pub async fn meant(name: &str, question: &Question, context: &Context<'_>) -> Result<Option<DocumentId>, AskError> {
    let is_unnamed = subject_words(&content_words(name).join(" ")).is_empty();
    let chosen = context.choice.as_ref().filter(|choice| !choice.is_follow_up);
    let earlier = question.without_commands().earlier_questions().last().cloned();
    Ok(match (chosen, &question.last_reply, earlier) {
        (Some(choice), ..) => Some(choice.document.document.id),
        (None, LastReply::Showed(shown), _) if is_unnamed => shown.document(),
        (None, LastReply::Unrecorded, Some(earlier)) if is_unnamed => {
            let earlier = Box::pin(pipeline::locally(&Question::new(&earlier, vec![]), 0, context)).await?;
            earlier.answer.and_then(|answer| answer.documents().next())
        }
        _ => match named(name, context).await?.first() {
            Some((candidate, _)) => Some(candidate.entry.document),
            None => find::described_as(name, context).await?,
        },
    })
}

/// `part` counts from 0, and rises with each "more".
pub async fn outline_of(document: DocumentId, part: usize, context: &Context<'_>) -> Result<Option<Answer>> {
    let Some((document, passages)) = context.document(document).await? else {
        return Ok(None);
    };
    let candidate = Candidate::at(&document, 0, Passage::default(), &Keywords::default(), context).await?;
    let mut answer = Answer::new(Voice::Outline);
    let cited = cite_whole(&mut answer, &document, &candidate, context);
    let lines = outline_lines(&passages);
    let mut parts = lines.chunks(MAX_OUTLINE_LINES).skip(part);
    answer.lines = parts
        .next()
        .unwrap_or_default()
        .iter()
        .map(|text| Line::quoting(&Sentence::new(Kind::Bullet, text), cited))
        .collect();
    answer.note = Note::of_part(part, parts.next().is_some());
    Ok(Some(answer).filter(|_| !lines.is_empty()))
}

/// The highest level of headings that has several, or else each passage's first sentence. A short text is given whole.
fn outline_lines(passages: &[Passage]) -> Vec<String> {
    let at_level = |level: usize| {
        let headings = passages
            .iter()
            .filter_map(|passage| passage.heading.as_deref()?.split(HEADING_SEPARATOR).nth(level));
        headings.unique().map(String::from).collect_vec()
    };
    let first_sentences = || {
        // A greeting or a signature says nothing.
        let says_something = |sentence: &&Sentence| word_count(&sentence.text) > 2 || sentence.kind != Kind::Paragraph;
        let from_each = if passages.len() > 2 { 1 } else { MAX_OUTLINE_LINES };
        passages
            .iter()
            .flat_map(|passage| passage.sentences.iter().filter(says_something).take(from_each))
            .map(|sentence| text::shorten(&sentence.text, 160))
            .collect()
    };
    (0..2)
        .map(at_level)
        .find(|headings| headings.len() > 1)
        .unwrap_or_else(first_sentences)
}

/// "What does clause 2.2 of the supplier terms say?"
pub async fn clause(number: &str, question: &Question, part: usize, context: &Context<'_>) -> Result<Option<Answer>> {
    let is_own = |word: &String| word != number && !is_clause_word(word) && !ASKING_WORDS.has(word);
    let rest = content_words(question.without_greeting())
        .into_iter()
        .filter(is_own)
        .join(" ");
    let wanted = subject_words(&rest);
    let selection = search_for(&format!("{number} {rest}"), context).await?;
    let mut answer = Answer::new(Voice::Clause);
    for candidate in in_force_or_else_others(selection, |candidate| {
        !sentences_of_clause(&candidate.entry.passage, number).is_empty()
    }) {
        let entry = &candidate.entry;
        let is_named = wanted.is_subset(
            &name_words(entry)
                .union(&subject_words(&entry.passage.in_context(None)))
                .cloned()
                .collect(),
        );
        let is_new = answer.documents().all(|document| document != entry.document);
        if is_named
            && is_new
            && answer.citations.len() < MAX_DOCUMENTS
            && let Some(document) = context.confirmer.confirm(entry).await
        {
            let passages = context
                .library
                .documents
                .passages_of_version(entry.document, &entry.version)
                .await?;
            let parts = in_parts(whole_clause(&passages, entry.position, number));
            let sentences = parts.get(part).map_or(&[][..], Vec::as_slice);
            answer.note = answer.note.or(Note::of_part(part, parts.len() > part + 1));
            let policy = &context.snapshot.policy;
            let citation = Citation::new(
                &document,
                &candidate,
                sentences.first().map_or("", |first| &first.text),
                policy,
            );
            let cited = answer.add_citation(CitedDocument::of(&document, &candidate, policy), citation);
            answer
                .lines
                .extend(sentences.iter().map(|sentence| Line::quoting(sentence, cited)));
        }
    }
    Ok(Some(answer).filter(|answer| !answer.citations.is_empty()))
}

/// The clause that the passage at `position` has a part of.
fn whole_clause(passages: &[Passage], position: usize, number: &str) -> Vec<Sentence> {
    let Some(found) = passages.get(position) else {
        return vec![];
    };
    let is_in_clause = |passage: &&Passage| passage.heading == found.heading || has_numbered_heading(passage, number);
    let (before, after) = passages.split_at(position);
    let start = position - before.iter().rev().take_while(is_in_clause).count();
    let end = position + after.iter().take_while(is_in_clause).count();
    let sentences = passages
        .get(start..end)
        .unwrap_or_default()
        .iter()
        .flat_map(|passage| passage.sentences.clone());
    sentences_of_clause(
        &Passage {
            sentences: sentences.collect(),
            ..found.clone()
        },
        number,
    )
    .to_vec()
}

/// In parts of a reply's length.
fn in_parts(sentences: Vec<Sentence>) -> Vec<Vec<Sentence>> {
    let mut parts: Vec<Vec<Sentence>> = Vec::new();
    let mut words = 0;
    for sentence in sentences {
        let length = word_count(&sentence.text);
        match parts.last_mut() {
            Some(part) if words + length <= LIST_WORDS * 2 => part.push(sentence),
            _ => {
                parts.push(vec![sentence]);
                words = 0;
            }
        }
        words += length;
    }
    parts
}

fn has_numbered_heading(passage: &Passage, number: &str) -> bool {
    passage
        .heading
        .iter()
        .flat_map(|trail| trail.split(HEADING_SEPARATOR))
        .any(|heading| begins_with(heading, number))
}

fn begins_with(text: &str, number: &str) -> bool {
    let mut pieces = text
        .split(' ')
        .skip_while(|piece| words(piece).iter().all(|word| is_clause_word(word)));
    pieces
        .next()
        .is_some_and(|first| first.trim_end_matches(['.', ':', ')']) == number)
}

/// All that stands under a heading with the number, or the paragraph that begins with it and its list.
fn sentences_of_clause<'a>(passage: &'a Passage, number: &str) -> &'a [Sentence] {
    if has_numbered_heading(passage, number) {
        return &passage.sentences;
    }
    // "3 days are granted" is no clause 3.
    let begins_clause = |sentence: &Sentence| {
        let is_marked = number.contains('.') || !sentence.text.starts_with(&format!("{number} "));
        sentence.kind != Kind::Row && is_marked && begins_with(&sentence.text, number)
    };
    let Some(start) = passage.sentences.iter().position(begins_clause) else {
        return &[];
    };
    let rest = passage.sentences.get(start..).unwrap_or_default();
    let belongs = |sentence: &&Sentence| {
        let is_next_clause = sentence.text.starts_with(|c: char| c.is_ascii_digit()) && sentence.kind != Kind::More;
        (sentence.kind != Kind::Paragraph || sentence.text.starts_with('(')) && !is_next_clause
    };
    rest.get(..=rest.iter().skip(1).take_while(belongs).count())
        .unwrap_or_default()
}

/// The documents whose names have all the words and the fewest others. Several are variants of one.
async fn named(name: &str, context: &Context<'_>) -> Result<Vec<(Candidate, Confirmed)>> {
    let wanted = subject_words(&content_words(name).join(" "));
    let selection = search_for(name, context).await?;
    let own_words = |entry: &Entry| [entry.location().next_back().unwrap_or_default(), &entry.title].map(subject_words);
    let fits = |candidate: &Candidate| {
        wanted.is_subset(&name_words(&candidate.entry))
            && own_words(&candidate.entry).iter().any(|own| !own.is_disjoint(&wanted))
    };
    let other_words = |candidate: &Candidate| {
        let named = own_words(&candidate.entry)
            .into_iter()
            .filter(|own| !own.is_disjoint(&wanted));
        named.map(|own| own.difference(&wanted).count()).min()
    };
    let fitting = in_force_or_else_others(selection, fits)
        .into_iter()
        .unique_by(|candidate| candidate.entry.document);
    let mut found = Vec::new();
    for candidate in fitting.min_set_by_key(other_words).into_iter().take(MAX_DOCUMENTS) {
        if let Some(document) = context.confirmer.confirm(&candidate.entry).await {
            found.push((candidate, document));
        }
    }
    Ok(found)
}

async fn search_for(words: &str, context: &Context<'_>) -> Result<Selection> {
    let analysis = analyse(&Question::new(words, vec![]), &context.scope, context).await?;
    search::candidates(&analysis, DEPTH, context).await
}

fn name_words(entry: &Entry) -> BTreeSet<String> {
    entry
        .location()
        .chain([entry.title.as_str()])
        .flat_map(subject_words)
        .collect()
}

fn in_force_or_else_others(selection: Selection, fits: impl Fn(&Candidate) -> bool) -> Vec<Candidate> {
    let in_force = selection.applicable.into_iter().filter(&fits).collect_vec();
    if in_force.is_empty() {
        selection.others.into_iter().filter(fits).collect()
    } else {
        in_force
    }
}

/// Returns the citation's index.
fn cite_whole(answer: &mut Answer, document: &Confirmed, candidate: &Candidate, context: &Context<'_>) -> usize {
    let source = CitedDocument::of(document, candidate, &context.snapshot.policy);
    let citation = Citation {
        variant: candidate.variant.clone(),
        ..Citation::of_whole(&source)
    };
    answer.add_citation(source, citation)
}

/// A document, an outline, an author or a clause, if the message asks for one and there is such.
pub async fn requested(question: &Question, context: &Context<'_>) -> Result<Composed, AskError> {
    let asks_for_a_list =
        find::Request::read(&terms::of_request(&question.text)).is_some_and(|request| request.wants_all);
    Ok(Composed::of(match question.intent() {
        Intent::Ask | Intent::Continue(_) => None,
        Intent::Locate(_) if asks_for_a_list => None,
        Intent::Locate(name) => document(&name, context).await?,
        Intent::Summarise(_) if changes::Request::read(&terms::of_request(&question.text)).is_some() => None,
        Intent::Summarise(name) => outline(&name, question, context).await?,
        Intent::Author(name) => author(&name, question, context).await?,
        Intent::Clause(number) => clause(&number, question, 0, context).await?,
    }))
}
