//! Finds the rows that only add up other rows, so that no figure is counted twice.

use itertools::Itertools;

use super::{Column, ColumnKind, Value};
use crate::text;

/// Folded.
const TOTAL: [&str; 12] = [
    "total",
    "totals",
    "subtotal",
    "subtotals",
    "sum",
    "summe",
    "gesamt",
    "gesamtsumme",
    "zwischensumme",
    "suma",
    "totale",
    "totaux",
];
/// How many subtotals a total may span.
const MOST_NESTED: usize = 1000;
const QUALIFIERS: [&str; 6] = ["grand", "sub", "overall", "general", "sous", "all"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Label {
    Blank,
    Other,
    /// "Average" may also be a rating, so it isn't always a total.
    Average,
    /// Such as "Total North", but also "Total Energies".
    MaybeTotal,
    Total,
}

/// The sum of one column of numbers since the top.
struct Running<'a> {
    column: &'a Column,
    sum: f64,
    /// What it was at each earlier total.
    at_totals: Vec<f64>,
}

/// Removes them, with the values that only they had. Returns how many there were.
pub fn remove(columns: &mut [Column]) -> usize {
    let is_total = find(columns);
    let count = is_total.iter().filter(|is_total| **is_total).count();
    for column in columns.iter_mut().filter(|_| count > 0) {
        let mut old = std::mem::replace(&mut column.values, vec![Value::default()]);
        let mut moved = vec![0; old.len()];
        let kept = column.rows.iter().zip(&is_total).filter(|(_, is_total)| !**is_total);
        let mut rows = Vec::new();
        for (&index, _) in kept {
            let (Some(value), Some(new)) = (old.get_mut(index as usize), moved.get_mut(index as usize)) else {
                continue;
            };
            if index != 0 && *new == 0 {
                *new = column.values.len().try_into().unwrap_or(0);
                column.values.push(std::mem::take(value));
            }
            rows.push(*new);
        }
        column.rows = rows;
    }
    count
}

fn find(columns: &[Column]) -> Vec<bool> {
    let labels = |column: &Column| column.values.iter().map(|value| label(value, column)).collect_vec();
    let labelled = columns.iter().map(|column| (column, labels(column))).collect_vec();
    let numbers = columns.iter().filter(|column| column.is_number());
    let mut sums = numbers
        .map(|column| Running {
            column,
            sum: 0.0,
            at_totals: vec![],
        })
        .collect_vec();
    let rows = columns.first().map_or(0, |column| column.rows.len());
    let has_names = columns.iter().any(|column| !column.is_number());
    let mut is_total = Vec::with_capacity(rows);
    for row in 0..rows {
        let labels = labelled
            .iter()
            .filter_map(|(column, labels)| labels.get(column.index_at(row)));
        let labels = labels.copied().filter(|label| *label != Label::Blank).collect_vec();
        let adds_up = |totals| sums.iter().any(|running| running.is_reached_at(row, totals));
        let is_last = row + 1 == rows;
        let found = match labels.as_slice() {
            [] => has_names && row > 1 && adds_up(1),
            [Label::Total] => true,
            [Label::Average] => is_last || is_total.last() == Some(&true),
            [Label::Total, ..] if is_last && !sums.is_empty() => true,
            _ => labels.iter().any(|label| *label >= Label::MaybeTotal) && adds_up(MOST_NESTED),
        };
        for running in &mut sums {
            if found {
                running.at_totals.push(running.sum);
            } else {
                running.sum += running.column.at(row).number().unwrap_or(0.0);
            }
        }
        is_total.push(found);
    }
    is_total
}

impl Running<'_> {
    /// Whether the row has the sum since the top, or since one of the last `totals`.
    fn is_reached_at(&self, row: usize, totals: usize) -> bool {
        // A total that was typed, or exported as it was shown, is off by the rounding of its rows.
        let is_near = |number: f64, sum: f64| number != 0.0 && (number - sum).abs() <= 0.001 * sum.abs();
        let number = self.column.at(row).number();
        let mut starts = self.at_totals.iter().rev().take(totals).chain(&[0.0]);
        number.is_some_and(|number| starts.any(|start| is_near(number, self.sum - start)))
    }
}

fn label(value: &Value, column: &Column) -> Label {
    const MOST_WORDS: usize = 5;
    if value.text.is_empty() || (value.meaning.is_some() && matches!(column.kind, ColumnKind::Number { .. })) {
        return Label::Blank;
    }
    if value.meaning.is_some() || value.text.split(' ').count() > MOST_WORDS {
        return Label::Other;
    }
    let words = text::tokens(&value.text);
    let is_in = |list: &[&str], word: &text::Token| list.contains(&word.text.as_str());
    if value.text.eq_ignore_ascii_case("average") {
        Label::Average
    } else if !words.iter().any(|word| is_in(&TOTAL, word)) {
        Label::Other
    } else if words.iter().all(|word| is_in(&TOTAL, word) || is_in(&QUALIFIERS, word)) {
        Label::Total
    } else {
        Label::MaybeTotal
    }
}
