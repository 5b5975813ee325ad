//! A worksheet's cells as Excel displays them, whichever format they came from.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    ops::RangeInclusive,
};

use calamine::{Data, Dimensions};
use ssfmt::{DateSystem, FormatOptions, NumberFormat};

use crate::extract::{
    Outline,
    table::{self, Header, Row},
};

/// A cell that is merged down over more rows than this is decoration.
const MAX_MERGED_ROWS: u32 = 1000;

#[derive(Default)]
pub struct Sheet {
    pub hidden_rows: HashSet<u32>,
    pub hidden_columns: Vec<RangeInclusive<u32>>,
    rows: BTreeMap<u32, BTreeMap<usize, String>>,
}

impl Sheet {
    pub fn set(&mut self, (row, column): (u32, u32), text: String) {
        let is_hidden =
            self.hidden_rows.contains(&row) || self.hidden_columns.iter().any(|hidden| hidden.contains(&column));
        if !is_hidden && !text.trim().is_empty() {
            self.rows.entry(row).or_default().insert(column as usize, text);
        }
    }

    pub fn write(mut self, number: usize, name: &str, merged: &[Dimensions], outline: &mut Outline) {
        let mut spans = HashMap::new();
        for Dimensions {
            start: (top, column),
            end: (bottom, right),
        } in merged.iter().copied()
        {
            spans.insert((top, column as usize), right.saturating_sub(column) as usize + 1);
            let Some(text) = self.rows.get(&top).and_then(|row| row.get(&(column as usize))).cloned() else {
                continue;
            };
            let below = top.saturating_add(1)..=bottom.min(top.saturating_add(MAX_MERGED_ROWS));
            for row in below.filter(|row| self.rows.contains_key(row)).collect::<Vec<_>>() {
                self.set((row, column), text.clone());
            }
        }
        if self.rows.is_empty() {
            return;
        }
        let mut rows = Vec::new();
        let mut next = 0;
        for (place, cells) in self.rows {
            if place > next && !self.hidden_rows.contains(&next) {
                rows.push(Row::default());
            }
            rows.push(Row::new(cells.into_iter().map(|(column, text)| {
                (column, spans.get(&(place, column)).copied().unwrap_or(1), text)
            })));
            next = place.saturating_add(1);
        }
        outline.fresh_page(number);
        outline.heading(1, name);
        table::write(&rows, Header::Unknown, outline);
    }
}

pub struct Display {
    options: FormatOptions,
    parsed: HashMap<String, Option<NumberFormat>>,
}

impl Display {
    pub fn new(dates_from_1904: bool) -> Self {
        let date_system = if dates_from_1904 {
            DateSystem::Date1904
        } else {
            DateSystem::Date1900
        };
        Self {
            options: FormatOptions {
                date_system,
                ..FormatOptions::default()
            },
            parsed: HashMap::new(),
        }
    }

    /// Takes the id of the cell's number format, and its code where the file spells that out.
    pub fn cell(&mut self, value: &Data, id: Option<u32>, code: Option<&str>) -> String {
        let code = match id {
            // These follow the reader's own regional settings, so they are given the form that nobody misreads.
            Some(14) => "yyyy-mm-dd",
            Some(22) => "yyyy-mm-dd hh:mm",
            _ => code
                .filter(|code| !code.is_empty())
                .or(id.and_then(ssfmt::format_code_from_id))
                .unwrap_or("General"),
        };
        let number = match value {
            // Three semicolons are the usual way to hide a cell.
            _ if code == ";;;" => return String::new(),
            Data::Float(number) => *number,
            Data::Int(number) => *number as f64,
            Data::DateTime(date) => date.as_f64(),
            Data::Error(_) | Data::Empty => return String::new(),
            other => return other.to_string(),
        };
        let format = self
            .parsed
            .entry(code.to_owned())
            .or_insert_with(|| NumberFormat::parse(code).ok());
        format
            .as_ref()
            .map_or_else(|| number.to_string(), |format| format.format(number, &self.options))
    }
}
