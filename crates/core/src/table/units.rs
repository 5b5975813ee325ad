//! The unit of each row's number: in its cell, or in a column such as "Currency".

use itertools::Itertools;

use super::{Column, ColumnKind, Table, number};
use crate::text;

/// Folded headers.
const CURRENCY: [&str; 6] = ["currency", "currency code", "ccy", "wahrung", "moneda", "devise"];
const UNIT: [&str; 6] = ["unit", "uom", "unit of measure", "einheit", "unidad", "unite"];
/// In the header of a column that is no money.
const QUANTITIES: [&str; 6] = ["quantity", "qty", "stock", "weight", "menge", "cantidad"];
/// The same, where the header is the unit. A column "Unit" beside it has departments.
const OWN_UNITS: [&str; 5] = ["units", "count", "headcount", "hours", "days"];
const MOST_UNITS: usize = 200;

/// Gives each row's unit for one column of numbers.
pub struct Units<'a> {
    numbers: &'a Column,
    named_in: Option<&'a Column>,
}

impl<'a> Units<'a> {
    pub fn of(numbers: &'a Column, table: &'a Table) -> Self {
        let named = |headers: &[&str]| {
            let mut texts = table.columns.iter().filter(|column| column.kind == ColumnKind::Text);
            texts.find(|column| {
                column.values().len() <= MOST_UNITS && headers.contains(&text::fold(&column.name).as_str())
            })
        };
        let header = text::tokens(&numbers.name);
        let has = |words: &[&str]| header.iter().any(|word| words.contains(&word.text.as_str()));
        let is_before = |unit: &&Column| {
            let mut pairs = table.columns.iter().tuple_windows();
            pairs.any(|(left, right)| left.name == numbers.name && right.name == unit.name)
        };
        let unit = named(&UNIT).filter(|unit| !has(&OWN_UNITS) && (has(&QUANTITIES) || is_before(unit)));
        let currency = named(&CURRENCY).filter(|_| !has(&QUANTITIES) && !has(&OWN_UNITS));
        Self {
            numbers,
            named_in: unit.or(currency).filter(|_| numbers.is_number()),
        }
    }

    /// The rows for each unit, in order of first use. Where there is only one, a bare number has it too.
    pub fn split(&self, rows: &[usize]) -> Vec<(String, Vec<usize>)> {
        let mut parts: Vec<(String, Vec<usize>)> = Vec::new();
        for (written, run) in &rows.iter().copied().chunk_by(|&row| self.at(row)) {
            let unit = number::standard_unit(written);
            match parts.iter_mut().find(|(known, _)| known.eq_ignore_ascii_case(&unit)) {
                Some((_, rows)) => rows.extend(run),
                None => parts.push((unit, run.collect())),
            }
        }
        let units = parts.iter().map(|(unit, _)| unit).filter(|unit| !unit.is_empty());
        match units.at_most_one() {
            // Among percentages, 0.5 may be a half.
            Ok(unit) if unit.is_none_or(|unit| unit != "%") => vec![(unit.cloned().unwrap_or_default(), rows.to_vec())],
            _ => parts,
        }
    }

    fn at(&self, row: usize) -> &'a str {
        match (self.numbers.at(row).unit(), self.named_in) {
            ("", Some(column)) => &column.at(row).text,
            (unit, _) => unit,
        }
    }
}
