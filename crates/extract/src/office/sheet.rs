//! A worksheet's cells as Excel displays them, whichever format they came from.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    ops::RangeInclusive,
};

use calamine::{Data, Dimensions};
use citewell_core::{
    document::Link,
    table::{Exact, names_years},
};
use itertools::Itertools;
use jiff::civil::DateTime;
use ssfmt::{DateSystem, FormatOptions, NumberFormat};

use crate::{
    Outline,
    table::{self, Header, Row},
};

/// A cell that is merged down over more rows than this is decoration.
const MAX_MERGED_ROWS: u32 = 1000;
const MOST_NAMES_COMPARED: usize = 200;

#[derive(Default)]
pub struct Sheet {
    pub hidden_rows: HashSet<u32>,
    pub hidden_columns: Vec<RangeInclusive<u32>>,
    pub declared: Vec<DeclaredTable>,
    /// Web addresses, by row and column.
    pub links: HashMap<(u32, u32), String>,
    rows: BTreeMap<u32, BTreeMap<usize, Cell>>,
}

/// Cells that the author has formatted as a table.
pub struct DeclaredTable {
    pub area: Dimensions,
    pub has_header: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Font {
    pub is_bold: bool,
    pub is_struck: bool,
}

#[derive(Clone)]
struct Cell {
    text: String,
    link: Option<Box<Link>>,
    font: Font,
    exact: Option<Exact>,
    is_merged_amount: bool,
}

impl Sheet {
    pub fn set(&mut self, (row, column): (u32, u32), text: String, exact: Option<Exact>, font: Font) {
        let is_hidden =
            self.hidden_rows.contains(&row) || self.hidden_columns.iter().any(|hidden| hidden.contains(&column));
        if !is_hidden && !font.is_struck && !text.trim().is_empty() {
            let link = self
                .links
                .get(&(row, column))
                .and_then(|address| Link::new(&text, address))
                .map(Box::new);
            self.rows.entry(row).or_default().insert(
                column as usize,
                Cell {
                    text,
                    link,
                    font,
                    exact,
                    is_merged_amount: false,
                },
            );
        }
    }

    pub fn write(mut self, number: usize, name: &str, merged: &[Dimensions], outline: &mut Outline) {
        let spans = self.merge(merged);
        if self.rows.is_empty() {
            return;
        }
        outline.fresh_page(number);
        outline.heading(1, name);
        let declared = std::mem::take(&mut self.declared)
            .into_iter()
            .sorted_by_key(|table| table.area.start)
            .map(|table| (self.take(table.area), table))
            .collect_vec();
        for (cells, DeclaredTable { area, has_header }) in declared {
            // The rows above a table may be its caption, so they are written first, unless other cells lie beside it.
            if self.rows.range(area.start.0..=area.end.0).next().is_none() {
                let below = self.rows.split_off(&area.start.0);
                self.write_undeclared(&spans, outline);
                self.rows = below;
            }
            let is_marked = has_header && cells.rows.contains_key(&area.start.0);
            let header = if is_marked { Header::Marked } else { Header::None };
            table::write(&cells.rows_in(0..=usize::MAX, &spans), header, outline);
        }
        self.write_undeclared(&spans, outline);
    }

    fn write_undeclared(&self, spans: &HashMap<(u32, usize), usize>, outline: &mut Outline) {
        for columns in self.tables_side_by_side() {
            table::write(&self.rows_in(columns, spans), Header::Unknown, outline);
        }
    }

    fn take(&mut self, area: Dimensions) -> Self {
        let columns = area.start.1 as usize..=area.end.1 as usize;
        let mut taken = Self::default();
        for (&row, cells) in self.rows.range_mut(area.start.0..=area.end.0) {
            taken
                .rows
                .insert(row, cells.extract_if(columns.clone(), |_, _| true).collect());
        }
        self.rows
            .extract_if(area.start.0..=area.end.0, |_, cells| cells.is_empty())
            .for_each(drop);
        taken.rows.retain(|_, cells| !cells.is_empty());
        taken
    }

    pub fn into_rows(mut self, merged: &[Dimensions]) -> Vec<Row> {
        let spans = self.merge(merged);
        self.rows_in(0..=usize::MAX, &spans)
    }

    /// Repeats a merged cell in each of its rows, and gives how many columns each spans.
    fn merge(&mut self, merged: &[Dimensions]) -> HashMap<(u32, usize), usize> {
        let mut spans = HashMap::new();
        for Dimensions {
            start: (top, column),
            end: (bottom, right),
        } in merged.iter().copied()
        {
            spans.insert((top, column as usize), right.saturating_sub(column) as usize + 1);
            let Some(cell) = self.rows.get(&top).and_then(|row| row.get(&(column as usize))).cloned() else {
                continue;
            };
            let is_amount = matches!(cell.exact, Some(Exact::Number(_))) && !self.is_headed_as_years(column as usize);
            let below = top.saturating_add(1)..=bottom.min(top.saturating_add(MAX_MERGED_ROWS));
            for row in below.filter(|row| self.rows.contains_key(row)).collect::<Vec<_>>() {
                self.set((row, column), cell.text.clone(), cell.exact, cell.font);
                if let Some(repeat) = self.rows.get_mut(&row).and_then(|row| row.get_mut(&(column as usize))) {
                    repeat.is_merged_amount = is_amount;
                }
            }
        }
        spans
    }

    fn is_headed_as_years(&self, column: usize) -> bool {
        const ROWS_OF_A_HEADER: usize = 10;
        let mut top = self
            .rows
            .values()
            .take(ROWS_OF_A_HEADER)
            .filter_map(|cells| cells.get(&column));
        top.any(|cell| names_years(&cell.text))
    }

    fn rows_in(&self, columns: RangeInclusive<usize>, spans: &HashMap<(u32, usize), usize>) -> Vec<Row> {
        let mut rows = Vec::new();
        let mut next = 0;
        for (&row_index, cells) in &self.rows {
            if row_index > next && !self.hidden_rows.contains(&next) {
                rows.push(Row::default());
            }
            let span = |column: usize| spans.get(&(row_index, column)).copied().unwrap_or(1);
            let mut row = Row::new(
                cells
                    .range(columns.clone())
                    .map(|(&column, cell)| (column, span(column), &cell.text)),
            );
            row.links = cells
                .range(columns.clone())
                .filter_map(|(_, cell)| cell.link.as_deref().cloned())
                .collect();
            for (&column, cell) in cells.range(columns.clone()) {
                row.exact.extend(cell.exact.map(|exact| (column, exact)));
                row.merged_amounts.extend(cell.is_merged_amount.then_some(column));
            }
            rows.push(row.with_bold(|column| cells.get(&column).is_some_and(|cell| cell.font.is_bold)));
            next = row_index.saturating_add(1);
        }
        rows
    }

    /// The columns of each table. An empty column may be only a spacer, so it parts two tables only if each has two
    /// columns or more, and the second starts with a column of words. They must also end on different rows, or each be a
    /// column of names, all different, with figures beside it.
    fn tables_side_by_side(&self) -> Vec<RangeInclusive<usize>> {
        let mut used = BTreeMap::<usize, ColumnUse>::new();
        for (&row, cells) in &self.rows {
            for (&column, cell) in cells {
                let usage = used.entry(column).or_default();
                usage.last_row = row;
                if usage.texts.len() < MOST_NAMES_COMPARED {
                    usage.has_repeats |= !usage.texts.insert(&cell.text);
                }
                usage.has_figures |= !cell.text.contains(char::is_alphabetic);
                usage.has_amounts |= cell
                    .text
                    .trim_start_matches(['$', '€', '£'])
                    .starts_with(|c: char| c.is_ascii_digit());
            }
        }
        let used: Vec<_> = used.into_iter().collect();
        let is_hidden = |column: usize| {
            u32::try_from(column).is_ok_and(|column| self.hidden_columns.iter().any(|hidden| hidden.contains(&column)))
        };
        let blocks: Vec<_> = used.chunk_by(|(a, _), (b, _)| (a + 1..*b).all(is_hidden)).collect();
        let last_row = |block: &[(usize, ColumnUse)]| block.iter().map(|(_, usage)| usage.last_row).max();
        let is_a_list = |block: &[(usize, ColumnUse)]| match block {
            [(_, names), values @ ..] => {
                !names.has_amounts && !names.has_repeats && values.iter().all(|(_, usage)| usage.has_amounts)
            }
            [] => false,
        };
        let mut tables = Vec::new();
        let mut start = 0;
        for (left, right) in blocks.into_iter().tuple_windows() {
            if let ([_, _, ..], [(column, first), _, ..]) = (left, right)
                && !first.has_figures
                && (last_row(left) != last_row(right) || (is_a_list(left) && is_a_list(right)))
            {
                tables.push(start..=column - 1);
                start = *column;
            }
        }
        tables.push(start..=usize::MAX);
        tables
    }
}

#[derive(Default)]
struct ColumnUse<'a> {
    last_row: u32,
    texts: HashSet<&'a str>,
    has_repeats: bool,
    /// A figure may have a unit after it here.
    has_amounts: bool,
    has_figures: bool,
}

/// The number or the day that a cell holds, however it is shown.
pub fn exact(value: &Data) -> Option<Exact> {
    match value {
        Data::Float(number) => Some(Exact::Number(*number)),
        Data::Int(number) => Some(Exact::Number(*number as f64)),
        // Less than a day is a time of day.
        Data::DateTime(at) if at.is_datetime() && at.as_f64() >= 1.0 => {
            let (year, month, day, hour, minute, second, _) = at.to_ymd_hms_milli();
            let [month, day, hour, minute, second] = [month, day, hour, minute, second].map(u8::cast_signed);
            let date = DateTime::new(year.cast_signed(), month, day, hour, minute, second, 0);
            date.ok().map(Exact::Date)
        }
        _ => None,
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
            // Excel shows formats 14 and 22 by the reader's regional settings, so they get the unambiguous ISO form.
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
