//! "More" and "that's not what I meant". Each goes on from what the last reply showed.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;
use citewell_core::{
    document::{Passage, Sentence},
    id::Fingerprint,
    text::word_count,
};
use itertools::Itertools;

use super::lookup;
use crate::answer::{
    compose::{
        self, Composed,
        quote::Quote,
        section::{Extent, Section},
    },
    context::Context,
    error::AskError,
    interpret::decide,
    pipeline,
    question::{
        Question,
        analysis::analyse,
        intent::{Command, Continuation, Intent},
        request::Interpretations,
    },
    reader::{
        local::{BestPassage, NextBest},
        passage_reader::PassageReader,
    },
    reply::{
        Answer, Note, Voice,
        shown::{LastReply, Shown, ShownPassage},
    },
    search::candidate::Candidate,
    tuning::{LIST_WORDS, SHORT},
};

/// A reply, and all that has been shown once it is.
pub struct Continued {
    pub composed: Composed,
    pub shown: Option<Shown>,
}

/// `question` is the one that the reply was to. If what was shown is gone, it is answered anew.
async fn next(
    command: Command,
    question: &Question,
    shown: Shown,
    context: &mut Context<'_>,
) -> Result<Continued, AskError> {
    if command == Command::SomethingElse {
        let rejected = [shown.rejected, shown.passages].concat();
        let composed = next_best(question, &rejected, context).await?;
        let shown = composed.answer.as_ref().map(|answer| Shown {
            rejected,
            ..Shown::of(answer)
        });
        return Ok(Continued { composed, shown });
    }
    let part = shown.mores + 1;
    let composed = match (shown.voice, question.intent(), shown.document()) {
        (Voice::Outline, _, Some(document)) => Composed::of(lookup::outline_of(document, part, context).await?),
        (Voice::Reported, Intent::Ask | Intent::Locate(_) | Intent::Summarise(_), _) => {
            Box::pin(pipeline::answer(question, part, context)).await?
        }
        (Voice::Clause, Intent::Clause(number), _) => {
            Composed::of(lookup::clause(&number, question, part, context).await?)
        }
        _ => Composed::of(more(question, &shown, context).await?),
    };
    match &composed.answer {
        Some(answer) => Ok(Continued {
            shown: Some(shown.after_more(answer)),
            composed,
        }),
        None => anew(question, context).await,
    }
}

/// The closest passages among those that haven't been turned down.
async fn next_best(
    question: &Question,
    rejected: &[ShownPassage],
    context: &mut Context<'_>,
) -> Result<Composed, AskError> {
    context.choice = None;
    if let Some(composed) = pipeline::by_model(question, rejected, 0, context).await? {
        return Ok(composed);
    }
    let (_slot, effort) = context.enter_queue().await?;
    let question = Interpretations::of(question, context).await?;
    // The interpretation is the one that the first reply had.
    let (first, evidence) = decide(&question, &BestPassage(effort), effort, context).await?;
    let next = NextBest { rejected }.read(&evidence, context).await?;
    Ok(Composed {
        answer: compose::reply(&next.decision, evidence.analysis, context).await?,
        considered: first.considered,
    })
}

/// The next part of the section that was quoted first.
async fn more(question: &Question, shown: &Shown, context: &Context<'_>) -> Result<Option<Answer>> {
    let Some(first) = shown.passages.first() else {
        return Ok(None);
    };
    let Some((document, passages)) = context.document(first.document).await? else {
        return Ok(None);
    };
    let is_key = |sentence: &Sentence| Fingerprint::of(&sentence.text) == shown.key;
    let position = passages
        .iter()
        .position(|passage: &Passage| Fingerprint::of(passage.text()) == first.text)
        .or_else(|| passages.iter().position(|passage| passage.sentences.iter().any(is_key)))
        // A document that was only named is continued from its start.
        .or((shown.voice == Voice::Document).then_some(0));
    let Some((position, passage)) = position.and_then(|position| Some((position, passages.get(position)?))) else {
        return Ok(None);
    };
    let analysis = analyse(question, &context.scope, context).await?;
    let candidate = Candidate::at(&document, position, passage.clone(), &analysis.keywords, context).await?;
    let shares = passage
        .sentences
        .iter()
        .map(|sentence| f32::from(is_key(sentence)))
        .collect();
    let mut section = Section::new(candidate.clone(), shares, &analysis);
    section
        .widen(Extent::Whole, &analysis, &context.library.documents)
        .await?;

    let mut parts = unseen_parts(&section, &shown.sentences.iter().collect()).into_iter();
    let part = parts.next().unwrap_or_default();
    let note = if parts.next().is_some() {
        Note::SectionGoesOn
    } else {
        Note::EndOfSection
    };
    let voice = if shown.voice == Voice::Closest {
        Voice::Closest
    } else {
        Voice::Quoted
    };
    let mut answer = Answer {
        note: Some(note),
        ..Answer::new(voice)
    };
    compose::add_quotation(
        &mut answer,
        &document,
        &candidate,
        &Quote::of(&section, part),
        &context.snapshot.policy,
    );
    Ok(Some(answer))
}

/// The items that were left out, then what follows, then what came before, in parts of a reply's length.
fn unseen_parts(section: &Section, shown: &HashSet<&Fingerprint>) -> Vec<BTreeSet<usize>> {
    let sentences = section.sentences();
    let seen: BTreeSet<_> = sentences
        .iter()
        .positions(|sentence| shown.contains(&Fingerprint::of(&sentence.text)))
        .collect();
    let items: BTreeSet<_> = Quote::new(section, SHORT.answer).items.into_iter().flatten().collect();
    let start = seen.first().copied().unwrap_or_default();
    let others = |indexes: std::ops::Range<usize>| indexes.filter(|index| !items.contains(index)).collect_vec();
    let mut parts = Vec::new();
    for run in [
        items.iter().copied().collect_vec(),
        others(start..sentences.len()),
        others(0..start),
    ] {
        let mut part = BTreeSet::new();
        let mut words = 0;
        for index in run.into_iter().filter(|index| !seen.contains(index)) {
            let length = sentences.get(index).map_or(0, |sentence| word_count(&sentence.text));
            if words + length > LIST_WORDS {
                parts.push(std::mem::take(&mut part));
                words = 0;
            }
            part.insert(index);
            words += length;
        }
        parts.push(part);
    }
    parts.retain(|part| !part.is_empty());
    parts
}

/// The reply to the last of the commands, and what has been shown by then.
pub async fn reply(
    Continuation { question, commands }: Continuation,
    last_reply: LastReply,
    context: &mut Context<'_>,
) -> Result<Continued, AskError> {
    let mut reply = Continued {
        composed: Composed::of(None),
        shown: None,
    };
    let mut shown = match last_reply {
        LastReply::Showed(last) => Some(last),
        LastReply::Unrecorded => {
            let first = anew(&question, context).await?;
            reply.composed.considered = first.composed.considered;
            first.shown
        }
        LastReply::Empty => None,
    };
    for command in commands {
        let continued = match shown.clone() {
            Some(shown) => next(command, &question, shown, context).await?,
            None => anew(&question, context).await?,
        };
        reply.composed.considered.extend(continued.composed.considered);
        reply.composed.answer = continued.composed.answer;
        reply.shown = continued.shown;
        shown = reply.shown.clone().or(shown);
    }
    Ok(reply)
}

async fn anew(question: &Question, context: &Context<'_>) -> Result<Continued, AskError> {
    let mut composed = lookup::requested(question, context).await?;
    if composed.answer.is_none() {
        composed = pipeline::answer(question, 0, context).await?;
    }
    Ok(Continued {
        shown: composed.answer.as_ref().map(Shown::of),
        composed,
    })
}
