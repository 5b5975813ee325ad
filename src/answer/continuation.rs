//! "More" and "that's not what I meant". Nothing is kept of earlier replies: their question is asked again.

use std::collections::BTreeSet;

use anyhow::Result;
use itertools::Itertools;

use super::{
    Answer, Note, Voice,
    compose::{self, Decision},
    intent::{Continuation, Intent},
    judge::{self, Judged},
    lookup,
    pipeline::{Pipeline, Ranking},
    quote::Quote,
    section::{Extent, Section},
    tuning::{CLOSEST_PASSAGES, Effort, LIST_WORDS},
};
use crate::{library::Policy, text::word_count};

pub async fn reply(continuation: &Continuation, pipeline: &mut Pipeline<'_>) -> Result<Option<Answer>> {
    let Continuation {
        question,
        rejections,
        mores,
    } = continuation;
    let requested = match question.intent() {
        Intent::Summarise(name) if *rejections == 0 => lookup::outline(&name, question, *mores, pipeline).await?,
        Intent::Clause(number) if *rejections == 0 => lookup::clause(&number, question, *mores, pipeline).await?,
        _ => None,
    };
    if requested.is_some() {
        return Ok(requested);
    }
    let (mut decision, mut ranking) = pipeline.decide(&continuation.question).await?;
    for _ in 0..continuation.rejections {
        decision = next_best(&mut decision, &mut ranking, pipeline).await?;
    }
    let extent = if continuation.mores == 0 {
        Extent::ListOrTable
    } else {
        Extent::Whole
    };
    let is_answer = matches!(decision, Decision::Answer(_));
    for judged in decision.passages() {
        judged
            .section
            .widen(extent, &ranking.analysis, &pipeline.library.store)
            .await?;
    }
    let policy = &pipeline.snapshot.policy;
    if continuation.mores == 0 {
        return Ok(compose::reply(&decision, policy));
    }
    Ok(decision
        .passages()
        .first()
        .map(|judged| more(judged, is_answer, continuation.mores, policy)))
}

/// The closest passages among those that haven't been shown.
async fn next_best(shown: &mut Decision, ranking: &mut Ranking, pipeline: &mut Pipeline<'_>) -> Result<Decision> {
    let Ranking {
        analysis,
        method,
        selection,
    } = ranking;
    let shown = shown.passages();
    selection
        .applicable
        .retain(|candidate| shown.iter().all(|judged| judged.candidate.entry != candidate.entry));
    let effort = Effort {
        judged: CLOSEST_PASSAGES,
        stops_when_sure: false,
        ..Effort::USUAL
    };
    let judged = judge::best(
        &mut selection.applicable,
        analysis,
        method,
        &mut pipeline.confirmer,
        effort,
    )
    .await?;
    Ok(Decision::closest(judged))
}

/// The part of the section that comes at the `times`th request.
fn more(judged: &Judged, was_answer: bool, times: usize, policy: &Policy) -> Answer {
    let lengths = judged.judgement.lengths;
    let first = Quote::new(
        &judged.section,
        if was_answer { lengths.answer } else { lengths.closest },
    );
    let mut parts = unseen_parts(&judged.section, &first).into_iter().skip(times - 1);
    let part = parts.next().unwrap_or_default();
    let note = if parts.next().is_some() {
        Note::SectionGoesOn
    } else {
        Note::EndOfSection
    };
    let mut answer = Answer {
        note: Some(note),
        ..Answer::new(if was_answer { Voice::Quoted } else { Voice::Closest })
    };
    compose::add_quotation(&mut answer, judged, &Quote::of(&judged.section, part), policy);
    answer
}

/// The items that were left out, then what follows, then what came before, in parts of a reply's length.
fn unseen_parts(section: &Section, shown: &Quote) -> Vec<BTreeSet<usize>> {
    let items: BTreeSet<_> = shown.items.iter().cloned().flatten().collect();
    let start = shown.sentences.first().copied().unwrap_or_default();
    let others = |places: std::ops::Range<usize>| places.filter(|place| !items.contains(place)).collect_vec();
    let mut parts = Vec::new();
    for run in [
        items.iter().copied().collect_vec(),
        others(start..section.sentences().len()),
        others(0..start),
    ] {
        let mut part = BTreeSet::new();
        let mut words = 0;
        for place in run.into_iter().filter(|place| !shown.sentences.contains(place)) {
            let length = section
                .sentences()
                .get(place)
                .map_or(0, |sentence| word_count(&sentence.text));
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
