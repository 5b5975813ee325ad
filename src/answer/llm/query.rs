//! The model fills in a query on a table. It sees the columns and a few of their values, and no rows. Code checks the
//! query and runs it.

use std::cmp::Reverse;

use citewell_core::{
    table::{Column, ColumnKind, Table, Test},
    text,
};
use itertools::Itertools;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Failure, filled::Filled, plan::Plan};
use crate::{
    answer::{
        context::Context,
        reports::{
            Offer, Rival,
            calculate::{
                self,
                sheets::{self, Sheet},
            },
            terms::{self, Term},
        },
    },
    language_model::{Calls, Prompt, schema},
};

const MOST_TABLES: usize = 8;
const MOST_COLUMNS: usize = 60;
/// A column with no more values than this shows all of them.
const ALL_VALUES: usize = 25;
const SOME_VALUES: usize = 8;
const LONGEST_VALUE: usize = 60;

#[derive(Deserialize)]
struct Reply {
    queries: Vec<Filled>,
    #[serde(default)]
    nearest_table: usize,
}

pub async fn calculate(
    plan: &Plan,
    part: usize,
    calls: &Calls,
    context: &Context<'_>,
) -> Result<Option<Offer>, Failure> {
    let (slot, _) = context.enter_queue().await?;
    let words = terms::terms(&plan.searches.iter().map(|search| &search.text).join(" "));
    let all = sheets::about(&words, context).await?;
    let likeliest = all.first().cloned();
    let (mut sheets, above_ceiling): (Vec<_>, Vec<_>) = all
        .into_iter()
        .partition(|sheet| context.may_go_to_model(&sheet.document));
    if !above_ceiling.is_empty()
        && let Some(offer) = calculate::by_words(&plan.standalone, part, context).await?
        && above_ceiling
            .iter()
            .any(|sheet| offer.answer.documents().contains(&sheet.document.document.id))
    {
        return Ok(Some(offer));
    }
    // The model would take a like table for the one that it isn't shown.
    if let Some(sheet) = likeliest.filter(|sheet| !context.may_go_to_model(&sheet.document)) {
        let answer = calculate::cannot(&sheet, None, context).await?;
        return Ok(Some(Offer {
            answer,
            yields_to: Rival::OtherAnswer,
        }));
    }
    sheets.truncate(MOST_TABLES);
    if sheets.is_empty() {
        return Ok(None);
    }
    let tables = (1..)
        .zip(&sheets)
        .map(|(number, sheet)| described(number, sheet, &words))
        .collect_vec();
    drop(slot);
    let prompt = Prompt {
        step: "query",
        instructions: include_str!("prompts/query.txt"),
        input: json!({ "today": crate::store::today(), "tables": tables, "asked": plan.asked }),
        schema: reply_schema(),
    };
    let Reply { queries, nearest_table } = calls.ask(prompt).await?;
    let numbered = |number: usize| sheets.get(number.checked_sub(1)?);
    let asked = plan.asked.own_words();
    let checked = queries.iter().take(MOST_TABLES).map(|filled| {
        let sheet = numbered(filled.table)?;
        Some((sheet.clone(), filled.checked(sheet.table(), &asked)?))
    });
    let (_slot, _) = context.enter_queue().await?;
    let checked: Vec<_> = checked.collect::<Option<_>>().unwrap_or_default();
    let bounds = checked
        .iter()
        .flat_map(|(_, query)| &query.filters)
        .map(|filter| &filter.test)
        .collect_vec();
    let further_sources = sheets
        .iter()
        .filter(|sheet| gave_a_bound(sheet.table(), &bounds, &asked))
        .collect_vec();
    let mut answer = calculate::run(checked, part, context).await?;
    for sheet in further_sources {
        let (source, _) = sheet.cited(context).await?;
        if let Some(answer) = &mut answer {
            answer.add_source(source);
        }
    }
    if answer.is_none()
        && let Some(nearest) = numbered(queries.first().map_or(nearest_table, |first| first.table))
    {
        answer = Some(calculate::cannot(nearest, None, context).await?);
    }
    Ok(answer.map(|answer| Offer {
        yields_to: if answer.is_sure() {
            Rival::Nothing
        } else {
            Rival::OtherAnswer
        },
        answer,
    }))
}

/// Whether a filter has the lowest or highest value of one of the table's columns, which the model was shown and the
/// asker didn't give. The reply repeats the filter, so that table is a source too.
fn gave_a_bound(table: &Table, tests: &[&Test], asked: &str) -> bool {
    let asked = asked.replace(',', "");
    let mut shown = table
        .columns
        .iter()
        .filter_map(Column::range)
        .flat_map(|(lowest, highest)| [lowest, highest]);
    shown.any(|value| {
        tests.iter().any(|test| match test {
            Test::Number(_, bound) => {
                let is_near = value.number().is_some_and(|number| (number - bound).abs() <= 0.5);
                is_near && bound.abs() > 1.0 && !asked.contains(&bound.to_string())
            }
            // The ends of a month are those of a period that was asked about.
            Test::Date(_, bound) => {
                let is_usual = [bound.first_of_month(), bound.last_of_month()].contains(bound);
                !is_usual && value.date().is_some_and(|date| date.date() == *bound)
            }
            _ => false,
        })
    })
}

fn described(number: usize, sheet: &Sheet, words: &[Term]) -> Value {
    let table = sheet.table();
    let roots = words
        .iter()
        .filter(|term| !term.is_stop_word() && term.word.len() > 2)
        .map(|term| terms::root(&term.stem))
        .unique()
        .collect_vec();
    let column = |column: &Column| {
        let kind = match column.kind {
            ColumnKind::Text => "text",
            ColumnKind::Number { .. } => "number",
            ColumnKind::Year => "year",
            ColumnKind::Date { .. } => "date",
        };
        if let Some((lowest, highest)) = column.range() {
            return json!({ "name": column.name, "type": kind, "from": lowest.text, "to": highest.text });
        }
        let shared = |value: &str| {
            let folded = text::fold(value);
            roots.iter().filter(|root| folded.contains(*root)).count()
        };
        let distinct = column.values().len();
        let values = column.values().iter().map(|value| &value.text).enumerate();
        let closest = values.k_smallest_by_key(
            if distinct <= ALL_VALUES { distinct } else { SOME_VALUES },
            |(index, value)| (Reverse(shared(value)), *index),
        );
        let values = closest
            .map(|(_, value)| text::shorten(value, LONGEST_VALUE))
            .collect_vec();
        json!({ "name": column.name, "type": kind, "distinct": distinct, "values": values })
    };
    json!({
        "number": number, "file": sheet.document.document.path, "sheet": table.name, "rows": table.rows(),
        "columns": table.columns.iter().take(MOST_COLUMNS).map(column).collect_vec(),
    })
}

fn reply_schema() -> Value {
    let tests = ["is", "is_not", "contains", "blank", "filled", "<", "<=", "=", ">=", ">"];
    let filter = schema::object([
        ("column", schema::text()),
        ("test", schema::one_of(&tests)),
        ("values", schema::list(schema::text())),
    ]);
    let operations = [
        "count", "distinct", "sum", "average", "median", "lowest", "highest", "rows", "values",
    ];
    let query = schema::object([
        ("table", schema::integer()),
        ("filters", schema::list(filter)),
        ("operation", schema::one_of(&operations)),
        ("column", schema::text()),
        ("group_by", schema::text()),
        ("period", schema::one_of(&["", "day", "month", "quarter", "year"])),
        ("order", schema::one_of(&["", "highest", "lowest"])),
        ("places", schema::integer()),
        ("show", schema::list(schema::text())),
    ]);
    schema::object([("queries", schema::list(query)), ("nearest_table", schema::integer())])
}
