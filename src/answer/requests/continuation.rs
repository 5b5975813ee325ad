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
        self, Decision,
        quote::Quote,
        section::{Extent, Section},
    },
    pipeline::Pipeline,
    question::{
        Question,
        analysis::analyse,
        intent::{Command, Continuation, Intent},
    },
    reader::judge,
    reply::{
        Answer, Note, Voice,
        shown::{LastReply, Shown, ShownPassage},
    },
    tuning::{CLOSEST_PASSAGES, Effort, LIST_WORDS, SHORT},
};

enum Continued {
    Reply(Answer, Shown),
    Nothing,
    /// What was shown is gone, so the question must be answered anew.
    StartAgain,
}

/// `question` is the one that the reply was to.
async fn next(command: Command, question: &Question, shown: Shown, pipeline: &mut Pipeline<'_>) -> Result<Continued> {
    if command == Command::SomethingElse {
        let rejected = [shown.rejected, shown.passages].concat();
        let answer = next_best(question, &rejected, pipeline).await?;
        return Ok(answer.map_or(Continued::Nothing, |answer| {
            let shown = Shown {
                rejected,
                ..Shown::of(&answer)
            };
            Continued::Reply(answer, shown)
        }));
    }
    let part = shown.mores + 1;
    let answer = match (shown.voice, question.intent(), shown.document()) {
        (Voice::Outline, _, Some(document)) => lookup::outline_of(document, part, pipeline).await?,
        (Voice::Clause, Intent::Clause(number), _) => lookup::clause(&number, question, part, pipeline).await?,
        _ => more(question, &shown, pipeline).await?,
    };
    Ok(answer.map_or(Continued::StartAgain, |answer| {
        let shown = shown.after_more(&answer);
        Continued::Reply(answer, shown)
    }))
}

/// The closest passages among those that haven't been turned down.
async fn next_best(
    question: &Question,
    rejected: &[ShownPassage],
    pipeline: &mut Pipeline<'_>,
) -> Result<Option<Answer>> {
    pipeline.choice = None;
    let (_, mut ranking) = pipeline.decide(question).await?;
    let candidates = &mut ranking.selection.applicable;
    candidates.retain(|candidate| {
        !rejected.contains(&ShownPassage {
            document: candidate.entry.document,
            text: Fingerprint::of(candidate.entry.passage.text()),
        })
    });
    let effort = Effort {
        judged: CLOSEST_PASSAGES,
        stops_when_sure: false,
        ..Effort::USUAL
    };
    let judged = judge::best(
        candidates,
        &ranking.analysis,
        &ranking.method,
        &mut pipeline.confirmer,
        effort,
    )
    .await?;
    let mut decision = Decision::closest(judged);
    for judged in decision.passages() {
        judged
            .section
            .widen(Extent::ListOrTable, &ranking.analysis, &pipeline.library.store)
            .await?;
    }
    Ok(compose::reply(&decision, &pipeline.snapshot.policy))
}

/// The next part of the section that was quoted first.
async fn more(question: &Question, shown: &Shown, pipeline: &mut Pipeline<'_>) -> Result<Option<Answer>> {
    let Some(first) = shown.passages.first() else {
        return Ok(None);
    };
    let Some((document, passages)) = pipeline.read(first.document).await? else {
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
    let analysis = analyse(question, pipeline.library, &pipeline.scope).await?;
    let candidate = pipeline
        .candidate(&document, position, passage.clone(), &analysis.keywords)
        .await?;
    let shares = passage
        .sentences
        .iter()
        .map(|sentence| f32::from(is_key(sentence)))
        .collect();
    let mut section = Section::new(candidate.clone(), shares, &analysis);
    section.widen(Extent::Whole, &analysis, &pipeline.library.store).await?;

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
        &pipeline.snapshot.policy,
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
    let others = |places: std::ops::Range<usize>| places.filter(|place| !items.contains(place)).collect_vec();
    let mut parts = Vec::new();
    for run in [
        items.iter().copied().collect_vec(),
        others(start..sentences.len()),
        others(0..start),
    ] {
        let mut part = BTreeSet::new();
        let mut words = 0;
        for place in run.into_iter().filter(|place| !seen.contains(place)) {
            let length = sentences.get(place).map_or(0, |sentence| word_count(&sentence.text));
            if words + length > LIST_WORDS {
                parts.push(std::mem::take(&mut part));
                words = 0;
            }
            part.insert(place);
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
    pipeline: &mut Pipeline<'_>,
) -> Result<Option<(Answer, Shown)>> {
    let mut shown = match last_reply {
        LastReply::Showed(last) => Some(last),
        LastReply::Unrecorded => anew(&question, pipeline).await?.map(|(_, shown)| shown),
        LastReply::Empty => None,
    };
    let mut reply = None;
    for command in commands {
        let continued = match shown.clone() {
            Some(shown) => next(command, &question, shown, pipeline).await?,
            None => Continued::StartAgain,
        };
        reply = match continued {
            Continued::Reply(answer, shown) => Some((answer, shown)),
            Continued::Nothing => None,
            Continued::StartAgain => anew(&question, pipeline).await?,
        };
        shown = reply.as_ref().map(|(_, shown)| shown.clone()).or(shown);
    }
    Ok(reply)
}

async fn anew(question: &Question, pipeline: &mut Pipeline<'_>) -> Result<Option<(Answer, Shown)>> {
    let answer = match lookup::requested(question, pipeline).await? {
        None => pipeline.answer(question).await?,
        answer => answer,
    };
    Ok(answer.map(|answer| {
        let shown = Shown::of(&answer);
        (answer, shown)
    }))
}
