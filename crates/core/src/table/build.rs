//! Collects a table's cells, and tells each column's type from all of them.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use jiff::civil::DateTime;

use super::{
    Column, ColumnKind, Meaning, Table, Value,
    date::{self, FieldOrder},
    number::{self, DecimalMark},
    totals,
};
use crate::text;

/// A wider grid is a matrix or a chart, and each of its columns would cost memory for every row.
const MAX_COLUMNS: usize = 250;
/// With more, such as "12 Oak" and "3 Elm", the words after the figures are no units.
const MOST_UNITS: usize = 6;
const MOST_DECIMALS: usize = 4;
/// The last word of the header of a column whose numbers are names.
const IDENTIFIERS: [&str; 9] = ["id", "no", "nr", "number", "code", "zip", "postcode", "phone", "sku"];
const YEAR: [&str; 5] = ["year", "fy", "jahr", "ano", "annee"];

/// What a workbook stores in a cell, which may show it rounded or in a local form.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exact {
    Number(f64),
    Date(DateTime),
}

#[derive(Default)]
pub struct TableBuilder {
    /// By their place from the left.
    columns: BTreeMap<usize, Cells>,
    rows: usize,
}

#[derive(Default)]
struct Cells {
    /// By a cell's text and the bits of its exact number, its index in `distinct` plus one.
    known: HashMap<(String, Option<u64>), u32>,
    distinct: Vec<(String, Option<Exact>)>,
    rows: Vec<u32>,
}

impl TableBuilder {
    /// Takes the cells that aren't blank, each with its column's place.
    pub fn add_row<'a>(&mut self, cells: impl IntoIterator<Item = (usize, &'a str, Option<Exact>)>) {
        for (place, text, exact) in cells {
            if self.columns.len() < MAX_COLUMNS || self.columns.contains_key(&place) {
                self.columns.entry(place).or_default().set(self.rows, text, exact);
            }
        }
        self.rows += 1;
    }

    /// `caption` gives the header at a place. Nothing if there are no rows.
    pub fn finish(self, caption: impl Fn(usize) -> String) -> Option<Table> {
        let usual_mark = commonest(self.columns.values().filter_map(Cells::evident_mark));
        let usual_order = commonest(self.columns.values().filter_map(Cells::evident_order));
        let mut columns: Vec<Column> = Vec::new();
        for (number, (place, mut cells)) in (1..).zip(self.columns) {
            let mut name = caption(place);
            if name.is_empty() || columns.iter().any(|column| column.name == name) {
                name = format!("{name} #{number}").trim_start().to_owned();
            }
            cells.rows.resize(self.rows, 0);
            columns.push(cells.typed(name, usual_mark, usual_order));
        }
        let total_rows = totals::remove(&mut columns);
        join_names(&mut columns);
        let table = Table {
            page: None,
            name: None,
            columns,
            total_rows,
        };
        (table.rows() > 0).then_some(table)
    }
}

/// A first and a last name side by side become one column, since neither tells people apart by itself.
fn join_names(columns: &mut Vec<Column>) {
    let is_called = |column: &Column, names: [&str; 3]| {
        let header = text::fold(&column.name).replace([' ', '_'], "");
        column.kind == ColumnKind::Text && names.contains(&header.as_str())
    };
    let is_first = |column| is_called(column, ["firstname", "givenname", "forename"]);
    let is_last = |column| is_called(column, ["lastname", "familyname", "surname"]);
    let found = columns
        .iter()
        .tuple_windows()
        .enumerate()
        .find_map(|(place, (left, right))| {
            [(left, right), (right, left)]
                .into_iter()
                .find(|(first, last)| is_first(first) && is_last(last))
                .map(|(first, last)| (place, first, last))
        });
    let Some((place, first, last)) = found else { return };
    let mut cells = Cells::default();
    for row in 0..first.rows.len() {
        let name = format!("{} {}", first.at(row).text, last.at(row).text);
        if !name.trim().is_empty() {
            cells.set(row, name.trim(), None);
        }
    }
    cells.rows.resize(first.rows.len(), 0);
    let joined = cells.typed(format!("{} + {}", first.name, last.name), None, None);
    columns.splice(place..place + 2, [joined]);
}

impl Cells {
    fn set(&mut self, row: usize, text: &str, exact: Option<Exact>) {
        let bits = match exact {
            Some(Exact::Number(number)) => Some(number.to_bits()),
            _ => None,
        };
        let index = *self.known.entry((text.to_owned(), bits)).or_insert_with(|| {
            self.distinct.push((text.to_owned(), exact));
            self.distinct.len().try_into().unwrap_or(0)
        });
        self.rows.resize(row, 0);
        self.rows.push(index);
    }

    fn numbers(&self) -> impl Iterator<Item = number::Written<'_>> {
        self.distinct.iter().filter_map(|(text, _)| number::Written::of(text))
    }

    fn dates(&self) -> impl Iterator<Item = date::Written> {
        let typed = self.distinct.iter().filter(|(_, exact)| exact.is_none());
        typed.filter_map(|(text, _)| date::Written::of(text))
    }

    fn evident_mark(&self) -> Option<DecimalMark> {
        commonest(self.numbers().filter_map(|number| number.evident_mark()))
    }

    fn evident_order(&self) -> Option<FieldOrder> {
        commonest(self.dates().filter_map(|date| date.evident_order()))
    }

    /// The other columns' decimal mark and order of dates hold where its own cells don't tell.
    fn typed(self, name: String, usual_mark: Option<DecimalMark>, usual_order: Option<FieldOrder>) -> Column {
        let header = text::tokens(&name).into_iter().map(|token| token.text).collect_vec();
        let is_identifier = header.last().is_some_and(|last| IDENTIFIERS.contains(&last.as_str()));
        let numbers = || self.as_numbers(&name, usual_mark).filter(|_| !is_identifier);
        let typed = self.as_dates(usual_order).or_else(numbers);
        let (kind, meanings) = typed.unwrap_or((ColumnKind::Text, vec![]));
        let mut meanings = meanings.into_iter();
        let values = self.distinct.into_iter().map(|(text, _)| Value {
            text,
            meaning: meanings.next().flatten(),
        });
        Column {
            name,
            kind,
            values: [Value::default()].into_iter().chain(values).collect(),
            rows: self.rows,
        }
    }

    fn as_dates(&self, usual: Option<FieldOrder>) -> Option<(ColumnKind, Vec<Option<Meaning>>)> {
        let orders = self
            .dates()
            .filter_map(|date| date.evident_order())
            .unique()
            .collect_vec();
        let order = orders.first().copied().or(usual);
        let read = |(text, exact): &(String, Option<Exact>)| match exact {
            Some(Exact::Date(date)) => Some(*date),
            _ => date::Written::of(text)?.read(order.unwrap_or(FieldOrder::DayFirst)),
        };
        let meanings = self
            .distinct
            .iter()
            .map(|cell| read(cell).map(Meaning::Date))
            .collect_vec();
        let is_ambiguous = (order.is_none() || orders.len() > 1) && self.dates().any(|date| date.is_ambiguous());
        are_mostly_typed(&meanings).then_some((ColumnKind::Date { is_ambiguous }, meanings))
    }

    fn as_numbers(&self, name: &str, usual: Option<DecimalMark>) -> Option<(ColumnKind, Vec<Option<Meaning>>)> {
        // Beside 800, 1.250 is more than a thousand, while 6.125 beside 7 is not.
        let (pointed, whole): (Vec<_>, Vec<_>) = self.numbers().partition(|number| number.digits().contains('.'));
        let has_kept_zeros = pointed.iter().any(|number| number.digits().ends_with('0'));
        let has_points_for_thousands =
            !pointed.is_empty() && whole.iter().any(|number| has_kept_zeros || number.digits().len() >= 3);
        let likely = if has_points_for_thousands {
            DecimalMark::Comma
        } else {
            DecimalMark::Point
        };
        let mark = self.evident_mark().or(usual).unwrap_or(likely);
        let mut decimals = 0;
        let mut read = |(text, exact): &(String, Option<Exact>)| {
            let written = number::Written::of(text)?;
            // A workbook's own numbers are shown with a point.
            let usual = if exact.is_some() { DecimalMark::Point } else { mark };
            let (shown, places) = written.read(written.evident_mark().unwrap_or(usual))?;
            decimals = decimals.max(places.min(MOST_DECIMALS));
            let number = match exact {
                Some(Exact::Number(exact)) => unrounded(shown, *exact, &written.unit),
                _ => shown,
            };
            Some(Meaning::Number(number, written.unit))
        };
        let meanings = self.distinct.iter().map(&mut read).collect_vec();
        let numbers = || {
            meanings.iter().filter_map(|meaning| match meaning {
                Some(Meaning::Number(number, unit)) => Some((*number, unit)),
                _ => None,
            })
        };
        let is_years = names_years(name) && numbers().all(|(number, _)| (1900.0..2200.0).contains(&number));
        let kind = if is_years {
            ColumnKind::Year
        } else {
            ColumnKind::Number {
                decimals: decimals.try_into().unwrap_or(0),
            }
        };
        let units = numbers().map(|(_, unit)| unit).unique().count();
        (are_mostly_typed(&meanings) && units <= MOST_UNITS).then_some((kind, meanings))
    }
}

pub fn names_years(header: &str) -> bool {
    text::tokens(header)
        .iter()
        .any(|word| YEAR.contains(&word.text.as_str()))
}

/// The stored number, unless the cell's format shows it at another scale, such as in thousands.
fn unrounded(shown: f64, exact: f64, unit: &str) -> f64 {
    let exact = if unit == "%" { exact * 100.0 } else { exact };
    // A format may show a loss by its colour alone.
    let shown = shown.copysign(exact);
    if (exact - shown).abs() <= 0.5 { exact } else { shown }
}

/// Whether at least half of the distinct values have a meaning.
fn are_mostly_typed(meanings: &[Option<Meaning>]) -> bool {
    meanings.iter().flatten().count() * 2 >= meanings.len().max(1)
}

/// The earlier one wins a tie.
fn commonest<T: Copy + Eq + std::hash::Hash>(items: impl Iterator<Item = T>) -> Option<T> {
    let items = items.collect_vec();
    let counts = items.iter().counts();
    items
        .iter()
        .unique()
        .min_by_key(|item| std::cmp::Reverse(counts.get(item)))
        .copied()
}
