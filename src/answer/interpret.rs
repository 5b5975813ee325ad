//! Reads the evidence for a question's likely interpretation, and for its other one if that has no sure answer.

use anyhow::Result;

use super::{
    confidence::Confidence,
    context::Context,
    figures::{Figure, Unit, figures},
    question::{
        analysis::Analysis,
        request::{Alternative, Interpretations},
    },
    reader::{
        decision::{Decided, Decision},
        judgement::Judged,
        passage_reader::PassageReader,
    },
    search::{Evidence, bands::Band, gather},
    tuning::Effort,
};

pub async fn decide<'a>(
    Interpretations { likely, other }: &'a Interpretations,
    reader: &impl PassageReader,
    effort: Effort,
    context: &Context<'_>,
) -> Result<(Decided, Evidence<'a>)> {
    let evidence = gather(likely, effort.ranked, context).await?;
    let mut decided = reader.read(&evidence, context).await?;
    let Some((alternative, analysis)) = other else {
        return Ok((decided, evidence));
    };
    if matches!(alternative, Alternative::Alone) && is_only_about_the_earlier_subject(&decided.decision, likely) {
        decided.decision = Decision::Nothing;
    }
    // "What about sabbaticals?" may be a new subject, but by itself it asks nothing that could be answered in bold.
    let is_ellipsis = likely.swapped_in != 0;
    let enough = if is_ellipsis {
        Confidence::Close
    } else {
        Confidence::Sure
    };
    if effort.is_reduced || decided.decision.confidence() >= enough {
        return Ok((decided, evidence));
    }

    let other_evidence = gather(analysis, effort.ranked, context).await?;
    let Decided {
        mut decision,
        considered,
    } = reader.read(&other_evidence, context).await?;
    decided.considered.extend(considered);
    let (may_be_bold, is_better) = match alternative {
        Alternative::Alone => (!is_ellipsis, decision.confidence() > decided.decision.confidence()),
        Alternative::WithoutAside(figure) => {
            let depends_on_it = decision
                .passages()
                .iter()
                .any(|judged| has_threshold_for(figure, judged));
            let was_looked_up = decided
                .decision
                .passages()
                .iter()
                .any(|judged| !judged.candidate.picked.is_empty());
            (
                !depends_on_it,
                !was_looked_up && decision.confidence() >= decided.decision.confidence(),
            )
        }
    };
    if !is_better {
        return Ok((decided, evidence));
    }
    if !may_be_bold {
        decision = Decision::closest(decision.passages().to_vec());
    }
    Ok((Decided { decision, ..decided }, other_evidence))
}

/// Whether no passage has anything of a follow-up's own words.
fn is_only_about_the_earlier_subject(decision: &Decision, follow_up: &Analysis) -> bool {
    let new = if follow_up.swapped_in == 0 {
        follow_up.keywords.own
    } else {
        follow_up.swapped_in
    };
    decision
        .passages()
        .iter()
        .all(|judged| judged.candidate.keywords() & new == 0)
}

/// Whether a passage draws a line, such as "above 40,000", that a figure could fall on either side of.
fn has_threshold_for(given: &Figure, judged: &Judged) -> bool {
    const TIMES_AS_LARGE: f64 = 10.0;
    let entry = &judged.candidate.entry;
    let is_comparable = |figure: &Figure| match (&given.unit, &figure.unit) {
        (Some(unit @ Unit::Time(_)), other) => other.as_ref().is_none_or(|other| other == unit),
        _ => figure.value * TIMES_AS_LARGE > given.value && given.value * TIMES_AS_LARGE > figure.value,
    };
    let mut cells = entry.passage.sentences.iter().flat_map(|sentence| sentence.cells());
    cells.any(|cell| {
        Band::of(cell, entry.language).is_some() && figures(cell.value, entry.language).iter().any(is_comparable)
    })
}
