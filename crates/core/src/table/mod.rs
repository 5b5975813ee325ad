//! A sheet's or a CSV file's table with typed columns, and the queries that can be run over its rows.

mod build;
mod date;
mod filter;
mod number;
mod query;
mod run;
#[cfg(test)]
mod tests;
mod totals;
mod units;

use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};

pub use self::{
    build::{Exact, TableBuilder, names_years},
    number::standard_unit,
    query::{
        Comparison, Figure, Filter, Function, Grouping, Measure, Obstacle, Operation, Order, Outcome, OutcomeLine,
        Period, Query, Ranking, Test,
    },
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Table {
    /// Its sheet's number.
    pub page: Option<u32>,
    /// Its sheet's name.
    pub name: Option<String>,
    /// No two have the same name, and all have the same number of rows.
    pub columns: Vec<Column>,
    /// How many rows only add up others. They are in no column.
    pub total_rows: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    pub kind: ColumnKind,
    /// Each distinct value once. The first is the blank.
    values: Vec<Value>,
    /// For each row, an index in `values`.
    rows: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum ColumnKind {
    Text,
    /// With the most decimals that a cell shows.
    Number {
        decimals: u8,
    },
    /// Numbers that can be compared and grouped by, and not added up.
    Year,
    /// It is ambiguous if nothing tells whether 3/4/2026 is in March or in April.
    Date {
        is_ambiguous: bool,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Value {
    /// As the cell shows it.
    pub text: String,
    /// Absent in a column of text, and for a cell such as "n/a".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub meaning: Option<Meaning>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Meaning {
    /// With its currency, percent sign or unit, or nothing.
    Number(f64, String),
    Date(DateTime),
}

impl Table {
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.rows.len())
    }

    /// Roughly how much memory it takes.
    pub fn bytes(&self) -> usize {
        let values = self.columns.iter().flat_map(|column| &column.values);
        values.map(|value| size_of::<Value>() + value.text.len()).sum::<usize>()
            + self.rows() * self.columns.len() * size_of::<u32>()
    }

    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }
}

impl Column {
    /// Each distinct value that isn't blank, in order of first use.
    pub fn values(&self) -> &[Value] {
        self.values.get(1..).unwrap_or_default()
    }

    pub fn has_blanks(&self) -> bool {
        self.rows.contains(&0)
    }

    pub fn is_number(&self) -> bool {
        matches!(self.kind, ColumnKind::Number { .. })
    }

    pub fn is_date(&self) -> bool {
        matches!(self.kind, ColumnKind::Date { .. })
    }

    /// That of its first number which has one.
    pub fn unit(&self) -> Option<&str> {
        self.values.iter().map(Value::unit).find(|unit| !unit.is_empty())
    }

    /// Its lowest and highest number or date.
    pub fn range(&self) -> Option<(&Value, &Value)> {
        let ordered = || self.values.iter().filter_map(|value| Some((value.position()?, value)));
        let lowest = ordered().min_by(|a, b| a.0.total_cmp(&b.0))?;
        let highest = ordered().max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some((lowest.1, highest.1))
    }

    fn index_at(&self, row: usize) -> usize {
        self.rows.get(row).map_or(0, |&index| index as usize)
    }

    fn at(&self, row: usize) -> &Value {
        static BLANK: Value = Value {
            text: String::new(),
            meaning: None,
        };
        self.values.get(self.index_at(row)).unwrap_or(&BLANK)
    }
}

impl Value {
    pub fn number(&self) -> Option<f64> {
        match self.meaning {
            Some(Meaning::Number(number, _)) => Some(number),
            _ => None,
        }
    }

    pub fn date(&self) -> Option<DateTime> {
        match self.meaning {
            Some(Meaning::Date(date)) => Some(date),
            _ => None,
        }
    }

    fn unit(&self) -> &str {
        match &self.meaning {
            Some(Meaning::Number(_, unit)) => unit,
            _ => "",
        }
    }

    /// What numbers and dates are ordered by.
    fn position(&self) -> Option<f64> {
        let seconds = |date: DateTime| date.duration_since(DateTime::ZERO).as_secs_f64();
        self.number().or_else(|| self.date().map(seconds))
    }
}
