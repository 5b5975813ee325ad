//! A query as the model filled it in, and the check that makes a real one of it.

use citewell_core::{
    table::{
        ColumnKind, Comparison, Filter, Function, Grouping, Measure, Operation, Order, Period, Query, Ranking, Table,
        Test,
    },
    text,
};
use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;

const MOST_FILTERS: usize = 12;
const MOST_SHOWN: usize = 6;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Filled {
    pub table: usize,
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

impl Filled {
    /// Every text in the query is the table's or the asker's, so the model can carry nothing into the reply from
    /// another table that it was shown.
    pub fn checked(&self, table: &Table, asked: &str) -> Option<Query> {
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
