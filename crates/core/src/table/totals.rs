//! Finds the rows that only add up other rows, so that no figure is counted twice.

use itertools::Itertools;

use super::{Column, ColumnKind, Value};
use crate::text;

/// Folded.
const TOTAL: [&str; 13] = [
    "total",
    "totals",
    "subtotal",
    "subtotals",
    "sum",
    "average",
    "summe",
    "gesamt",
    "gesamtsumme",
    "zwischensumme",
    "suma",
    "totale",
    "totaux",
];
const QUALIFIERS: [&str; 6] = ["grand", "sub", "overall", "general", "sous", "all"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Label {
    Blank,
    Other,
    /// Such as "Total North", but also "Total Energies".
    MaybeTotal,
    Total,
}

/// The sums of one column of numbers, since the last total and since the top.
struct Running<'a> {
    column: &'a Column,
    part: f64,
    whole: f64,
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
            part: 0.0,
            whole: 0.0,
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
        let adds_up = sums.iter().any(|running| running.is_reached_at(row));
        let found = match labels.as_slice() {
            [] => has_names && row > 1 && adds_up,
            [Label::Total] | [Label::Total, ..] => !sums.is_empty() || labels.len() == 1,
            _ => adds_up && labels.iter().any(|label| *label >= Label::MaybeTotal),
        };
        for running in &mut sums {
            let number = running.column.at(row).number().unwrap_or(0.0);
            running.part = if found { 0.0 } else { running.part + number };
            running.whole += if found { 0.0 } else { number };
        }
        is_total.push(found);
    }
    is_total
}

impl Running<'_> {
    fn is_reached_at(&self, row: usize) -> bool {
        // A total that was typed, or exported as it was shown, is off by the rounding of its rows.
        let is_near = |number: f64, sum: f64| number != 0.0 && (number - sum).abs() <= 0.001 * sum.abs();
        let number = self.column.at(row).number();
        number.is_some_and(|number| is_near(number, self.part) || is_near(number, self.whole))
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
    if !words.iter().any(|word| is_in(&TOTAL, word)) {
        Label::Other
    } else if words.iter().all(|word| is_in(&TOTAL, word) || is_in(&QUALIFIERS, word)) {
        Label::Total
    } else {
        Label::MaybeTotal
    }
}
