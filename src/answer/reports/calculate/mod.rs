//! Calculates over all of a table's rows.
//!
//! `sheets` finds the tables. `reading` turns the question into queries on each: `mentions` tells what its words stand
//! for, and `filters` and `operations` put them together. This file runs the queries and makes the reply.

mod columns;
mod cues;
mod filters;
mod follow_up;
mod limits;
mod mentions;
mod operations;
mod reading;
mod schema;
pub mod sheets;
#[cfg(test)]
mod tests;
mod values;

use anyhow::Result;
use citewell_core::{
    document::Status,
    table::{Filter, Obstacle, Outcome, Query},
    text,
};
use itertools::Itertools;
use tokio::task::spawn_blocking;

use self::{schema::Schema, sheets::Sheet};
use super::{Offer, Rival, terms};
use crate::answer::{
    context::Context,
    question::Question,
    reply::{
        Answer, Note, Voice,
        report::{Calculation, Report},
    },
};

const LINES_IN_A_REPLY: usize = 15;
/// Where several results stand side by side.
const LINES_OF_A_VARIANT: usize = 5;
const MOST_VARIANTS: usize = 4;
const LONGEST_CELL: usize = 100;

/// If the question's words clearly name a table's columns and values.
pub async fn by_words(question: &Question, part: usize, context: &Context<'_>) -> Result<Option<Offer>> {
    let chain = reading::chain(question).into_iter().map(String::from).collect_vec();
    let words = chain.iter().flat_map(|text| terms::of_request(text)).collect_vec();
    if !cues::has_cue(&words) {
        return Ok(None);
    }
    let sheets = sheets::about(&words, context).await?;
    let read = move |sheet: Sheet| {
        let chain = chain.iter().map(String::as_str).collect_vec();
        (
            reading::read(&chain, &Schema::new(sheet.table(), &sheet.document.document)),
            sheet,
        )
    };
    let readings = spawn_blocking(|| sheets.into_iter().map(read).collect_vec()).await?;
    let readings = readings
        .into_iter()
        .max_set_by_key(|(reading, _)| (!reading.queries.is_empty(), reading.names_the_table));
    let Some((nearest, sheet)) = readings.iter().rev().max_by_key(|(reading, _)| reading.fit) else {
        return Ok(None);
    };
    if nearest.queries.is_empty() {
        let yields_to = match (nearest.names_the_table, nearest.needs_all_rows) {
            (true, true) => Rival::OtherAnswer,
            (false, true) if nearest.fit > 0 => Rival::OtherPassages,
            (true, false) => Rival::AnyPassages,
            (false, _) => return Ok(None),
        };
        let answer = cannot(sheet, None, context).await?;
        return Ok(Some(Offer { answer, yields_to }));
    }
    let is_plain = readings.iter().all(|(reading, _)| reading.is_plain);
    let queries = readings
        .into_iter()
        .flat_map(|(reading, sheet)| reading.queries.into_iter().map(move |query| (sheet.clone(), query)));
    let Some(answer) = run(queries.collect(), part, context).await? else {
        return Ok(None);
    };
    let yields_to = match &answer.report {
        // The figure may lie in a band, or the name be spelt otherwise.
        Some(Report::Calculations(all)) if !is_plain && all.iter().all(|one| one.outcome.rows == 0) => return Ok(None),
        // One row is a fact, which is better quoted.
        Some(Report::Calculations(all)) if !is_plain && all.iter().all(|one| one.outcome.rows <= 1) => Rival::AnyAnswer,
        Some(Report::Calculations(_)) if is_plain => Rival::Nothing,
        _ => Rival::OtherAnswer,
    };
    Ok(Some(Offer { answer, yields_to }))
}

/// The reply to queries that all fit one question. Nothing if there are none.
pub async fn run(queries: Vec<(Sheet, Query)>, part: usize, context: &Context<'_>) -> Result<Option<Answer>> {
    let skipped = part * LINES_IN_A_REPLY;
    let run = move |(sheet, query): (Sheet, Query)| {
        (
            sheet.table().run(&query, skipped..skipped + LINES_IN_A_REPLY),
            sheet,
            query,
        )
    };
    let tried = spawn_blocking(move || queries.into_iter().map(run).collect_vec()).await?;
    let Some((first, first_sheet, first_query)) = tried.first().cloned() else {
        return Ok(None);
    };
    let mut results = Vec::new();
    let mut failure = first
        .err()
        .map(|obstacle| (first_sheet.clone(), obstacle, first_query.filters));
    let mut is_in_doubt = false;
    for (outcome, sheet, query) in tried {
        match outcome {
            Ok(outcome) => results.push((sheet.cited(context).await?, sheet, query, outcome)),
            // This table has such rows too, so another's result might not be the one that was meant.
            Err(obstacle @ (Obstacle::MixedUnits(_) | Obstacle::AmbiguousDates(_))) => {
                failure = Some((sheet, obstacle, query.filters));
                is_in_doubt = true;
            }
            Err(_) => {}
        }
    }
    let results = results
        .into_iter()
        .max_set_by_key(|((source, _), .., outcome)| (outcome.rows > 0, source.validity.status == Status::Current));
    let results = without_repeats(results, |(.., outcome)| outcome);
    if results.is_empty() || results.len() > MOST_VARIANTS || is_in_doubt {
        let (sheet, cause) = failure.map_or((first_sheet, None), |(sheet, obstacle, filters)| {
            (sheet, Some((obstacle, filters)))
        });
        return cannot(&sheet, cause, context).await.map(Some);
    }
    let mut answer = Answer::new(Voice::Reported);
    let has_several = results.len() > 1;
    let mut calculations = Vec::new();
    for ((source, citation), sheet, query, mut outcome) in results {
        if has_several {
            outcome.lines.truncate(LINES_OF_A_VARIANT);
        }
        for cell in outcome.lines.iter_mut().flat_map(|line| &mut line.cells) {
            *cell = text::shorten(cell, LONGEST_CELL);
        }
        let goes_on = skipped + outcome.lines.len() < outcome.all_lines;
        answer.note = Note::of_part(part, goes_on).filter(|_| !has_several);
        calculations.push(Calculation {
            citation: answer.add_citation(source, citation),
            query,
            outcome,
            skipped,
            table_rows: sheet.table().rows(),
            total_rows: sheet.table().total_rows,
        });
    }
    answer.note = answer.note.or((answer.citations.len() > 1).then_some(Note::Variants));
    answer.report = Some(Report::Calculations(calculations));
    Ok(Some(answer))
}

/// Copies of a file give the same result, and so may two readings of a question.
fn without_repeats<T>(results: Vec<T>, outcome: impl Fn(&T) -> &Outcome) -> Vec<T> {
    let mut kept: Vec<T> = Vec::new();
    for result in results {
        if kept.iter().all(|known| outcome(known).lines != outcome(&result).lines) {
            kept.push(result);
        }
    }
    kept
}

/// "I can't calculate that", with a link to the file.
pub async fn cannot(sheet: &Sheet, cause: Option<(Obstacle, Vec<Filter>)>, context: &Context<'_>) -> Result<Answer> {
    let mut answer = Answer::new(Voice::Closest);
    let (source, citation) = sheet.cited(context).await?;
    answer.add_citation(source, citation);
    answer.report = Some(Report::CannotCalculate(cause));
    Ok(answer)
}
