//! Reads a question as queries on one table. Every word must be accounted for, since one that is passed over may be
//! the condition that was meant.

use citewell_core::table::Query;
use itertools::Itertools;

use super::{
    columns::ColumnMention,
    cues::{Cue, Degree},
    filters, follow_up,
    limits::Limits,
    mentions::{Mention, mentions},
    operations,
    schema::{Field, Schema},
};
use crate::answer::{
    figures::Unit,
    question::{Dependence, Question, dependence},
    reports::terms,
    word_lists as lists,
};

/// More ways to read the words than this are too many to try.
const MOST_COMBINATIONS: usize = 16;

pub struct Reading {
    /// Several if the words can mean several. Empty if they weren't all understood.
    pub queries: Vec<Query>,
    /// As in [`operations::Meant`].
    pub is_plain: bool,
    pub names_the_table: bool,
    /// It asks for what no single row can give.
    pub needs_all_rows: bool,
    /// How many more of its mentions are of this table than are unknown.
    pub fit: isize,
}

/// The earlier questions that it follows up, oldest first, and then itself.
pub fn chain(question: &Question) -> Vec<&str> {
    let mut chain = vec![question.text.as_str()];
    let follows = |text: &str| matches!(dependence(text), Dependence::Elliptical | Dependence::Subject);
    for earlier in question.earlier_questions().collect_vec().into_iter().rev() {
        if chain.first().is_some_and(|later| follows(later)) {
            chain.insert(0, earlier);
        }
    }
    chain
}

pub fn read(chain: &[&str], schema: &Schema) -> Reading {
    let mut found = Vec::new();
    for (index, text) in chain.iter().enumerate() {
        let own = mentions(&terms::of_request(text), schema);
        found = match dependence(text) {
            _ if index == 0 => own,
            Dependence::Elliptical => follow_up::with_changes(found, own),
            _ => follow_up::on_the_same_rows(&found, own),
        };
    }
    let count = |counts: fn(&Mention) -> bool| found.iter().filter(|mention| counts(mention)).count().cast_signed();
    let unknown = count(|mention| matches!(mention, Mention::Unknown));
    let known = count(|mention| {
        matches!(
            mention,
            Mention::Columns(_) | Mention::Values(_) | Mention::WholeName | Mention::Name | Mention::RowNoun
        )
    });
    let names_the_table = count(|mention| matches!(mention, Mention::WholeName)) > 0;
    let mut reading = Reading {
        queries: vec![],
        is_plain: true,
        names_the_table,
        needs_all_rows: count(|mention| matches!(mention, Mention::Cue(cue) if cue.needs_all_rows())) > 0,
        fit: known - unknown,
    };
    if unknown > 0 || known == 0 {
        return reading;
    }
    add_unsaid_columns(&mut found, schema);
    let choices = (0..found.len())
        .filter_map(|index| choices(&found, index))
        .collect_vec();
    if choices.iter().map(Vec::len).fold(1, usize::saturating_mul) > MOST_COMBINATIONS {
        return reading;
    }
    for combination in choices.into_iter().multi_cartesian_product() {
        let Some(filtered) = filters::split(combination, schema) else {
            continue;
        };
        let Some(meant) = operations::meant(&filtered, schema) else {
            continue;
        };
        reading.is_plain &= meant.is_plain || names_the_table;
        for operation in meant.operations {
            let query = Query {
                filters: filtered.filters.clone(),
                operation,
            };
            if !reading.queries.contains(&query) {
                reading.queries.push(query);
            }
        }
    }
    reading
}

/// "The cheapest" needs a price, and "the latest" and "in May" need a date, though no word names the column.
fn add_unsaid_columns<'a>(found: &mut Vec<Mention<'a>>, schema: &'a Schema<'a>) {
    let mut prices = schema.fields_where(|field| field.column.is_number() && field.has_word(lists::PRICES));
    if prices.is_empty() {
        prices = schema.fields_where(|field| field.unit() == Some(Unit::Money));
    }
    let dates = schema.fields_where(Field::is_temporal);
    for index in (0..found.len()).rev() {
        let mut said = found.iter().flat_map(Mention::columns).map(|column| column.field);
        let (is_said, fields) = match found.get(index) {
            Some(Mention::Cue(Cue::Extreme(_, Degree::Price))) => (said.any(|field| field.column.is_number()), &prices),
            Some(Mention::Cue(Cue::Extreme(_, Degree::Time)) | Mention::Limits(Limits::Days(_))) => {
                (said.any(Field::is_temporal), &dates)
            }
            _ => continue,
        };
        if !is_said {
            let columns = fields.iter().copied().map(ColumnMention::of);
            found.insert(index + 1, Mention::Columns(columns.collect()));
        }
    }
}

/// Each thing that one mention can mean. A value beside its column's name is of that column.
fn choices<'a>(found: &[Mention<'a>], index: usize) -> Option<Vec<Mention<'a>>> {
    let beside = [index.wrapping_sub(1), index + 1]
        .into_iter()
        .filter_map(|other| found.get(other))
        .collect_vec();
    let is_beside = |field: &Field, as_value: bool| {
        beside.iter().any(|other| match other {
            Mention::Columns(columns) if !as_value => columns.iter().any(|column| column.field.name() == field.name()),
            Mention::Values(matches) if as_value => matches.iter().any(|(own, _)| own.name() == field.name()),
            _ => false,
        })
    };
    Some(match found.get(index)? {
        Mention::Values(matches) => {
            let best = matches.iter().max_set_by_key(|(field, _)| is_beside(field, false));
            best.into_iter().map(|one| Mention::Values(vec![one.clone()])).collect()
        }
        Mention::Columns(columns) => {
            let best = columns.iter().max_set_by_key(|column| is_beside(column.field, true));
            best.into_iter().map(|one| Mention::Columns(vec![*one])).collect()
        }
        other => vec![other.clone()],
    })
}
