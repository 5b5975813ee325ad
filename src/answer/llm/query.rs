//! The model fills in a query on a table. It sees the columns and a few of their values, and no rows. Code checks the
//! query and runs it.

use std::cmp::Reverse;

use citewell_core::{
    table::{
        Column, ColumnKind, Comparison, Filter, Function, Grouping, Measure, Operation, Order, Period, Query, Ranking,
        Table, Test,
    },
    text,
};
use itertools::Itertools;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Failure, plan::Plan};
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
const MOST_FILTERS: usize = 12;
const MOST_SHOWN: usize = 6;

#[derive(Deserialize)]
struct Reply {
    queries: Vec<Filled>,
    #[serde(default)]
    nearest_table: usize,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Filled {
    table: usize,
    filters: Vec<FilledFilter>,
    operation: String,
    column: String,
    group_by: String,
    period: String,
    order: String,
    places: usize,
    show: Vec<String>,
}

#[derive(Deserialize)]
struct FilledFilter {
    column: String,
    test: String,
    #[serde(default)]
    values: Vec<Value>,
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

impl Filled {
    /// Every text in the query is the table's or the asker's, so the model can carry nothing into the reply from
    /// another table that it was shown.
    fn checked(&self, table: &Table, asked: &str) -> Option<Query> {
        let name = |name: &String| table.column(name).map(|column| column.name.clone());
        let order = match self.order.as_str() {
            "highest" => Some(Order::HighestFirst),
            "lowest" => Some(Order::LowestFirst),
            _ => None,
        };
        let ranking = order.map(|order| Ranking {
            order,
            places: self.places.max(1),
        });
        let shown = || self.show.iter().take(MOST_SHOWN).map(name).collect::<Option<Vec<_>>>();
        let operation = match (self.operation.as_str(), ranking) {
            ("rows" | "values", _) if !self.group_by.is_empty() => return None,
            ("rows" | "values", Some(ranking)) => Operation::Ranked {
                columns: shown()?.into_iter().chain([name(&self.column)?]).unique().collect(),
                by: name(&self.column)?,
                ranking,
            },
            ("rows", None) => Operation::Rows { columns: shown()? },
            ("values", None) => Operation::Values { columns: shown()? },
            _ if self.group_by.is_empty() => Operation::Total(self.measure(table)?),
            _ => Operation::Groups {
                by: self.grouping(table)?,
                measure: self.measure(table)?,
                ranking,
            },
        };
        let filters = self
            .filters
            .iter()
            .map(|filter| filter.checked(table, asked))
            .collect::<Option<Vec<_>>>()?;
        (filters.len() <= MOST_FILTERS).then_some(Query { filters, operation })
    }

    fn measure(&self, table: &Table) -> Option<Measure> {
        let function = match self.operation.as_str() {
            "count" => return Some(Measure::Rows),
            "distinct" => Function::Distinct,
            "sum" => Function::Sum,
            "average" => Function::Average,
            "median" => Function::Median,
            "lowest" => Function::Lowest,
            "highest" => Function::Highest,
            _ => return None,
        };
        Some(Measure::Of(function, table.column(&self.column)?.name.clone()))
    }

    fn grouping(&self, table: &Table) -> Option<Grouping> {
        let column = table.column(&self.group_by)?;
        let period = match self.period.as_str() {
            "day" => Some(Period::Day),
            "month" => Some(Period::Month),
            "quarter" => Some(Period::Quarter),
            "year" => Some(Period::Year),
            _ => None,
        };
        Some(Grouping {
            column: column.name.clone(),
            period: period.filter(|_| column.is_date()),
        })
    }
}

impl FilledFilter {
    fn checked(&self, table: &Table, asked: &str) -> Option<Filter> {
        let column = table.column(&self.column)?;
        let written = self
            .values
            .iter()
            .map(|value| value.as_str().map_or_else(|| value.to_string(), text::tidy))
            .collect_vec();
        // A value that no row has would give a count of 0, where the model may only have misspelt it.
        let as_in_table = |written: &String| {
            let folded = text::fold(written);
            column
                .values()
                .iter()
                .map(|value| &value.text)
                .find(|own| text::fold(own) == folded)
                .cloned()
        };
        let values = || {
            written
                .iter()
                .map(as_in_table)
                .collect::<Option<Vec<_>>>()
                .filter(|values| !values.is_empty())
        };
        let compared = |comparison| {
            let bound = written.iter().exactly_one().ok()?;
            match table.column(bound) {
                Some(other) => Some(Test::Column(comparison, other.name.clone())),
                None if column.is_date() => Some(Test::Date(comparison, bound.parse().ok()?)),
                None => Some(Test::Number(
                    comparison,
                    bound.parse().ok().filter(|bound: &f64| bound.is_finite())?,
                )),
            }
        };
        let test = match self.test.as_str() {
            "is" if column.kind != ColumnKind::Text && written.len() == 1 => compared(Comparison::Equal)?,
            "=" if column.kind == ColumnKind::Text => Test::Is(values()?),
            "is" => Test::Is(values()?),
            "is_not" => Test::IsNot(values()?),
            "contains" => {
                let part = written.iter().exactly_one().ok()?;
                let folded = text::fold(part);
                let mut known = column.values().iter().map(|value| value.text.as_str()).chain([asked]);
                known
                    .any(|text| text::fold(text).contains(&folded))
                    .then(|| Test::Contains(part.clone()))?
            }
            "blank" => Test::Blank,
            "filled" => Test::Filled,
            "<" => compared(Comparison::Below)?,
            "<=" => compared(Comparison::AtMost)?,
            "=" => compared(Comparison::Equal)?,
            ">=" => compared(Comparison::AtLeast)?,
            ">" => compared(Comparison::Above)?,
            _ => return None,
        };
        Some(Filter {
            column: column.name.clone(),
            test,
        })
    }
}
