//! Turns a table of any format into rows that can each be understood alone. A format gives only its cells and its hints.

mod row;
mod spans;
mod typed;

use std::{collections::HashSet, ops::Range};

use citewell_core::{
    document::{CELL_SEPARATOR, Format, Kind},
    text,
};
use itertools::Itertools;

pub use self::{
    row::{Nested, Row},
    spans::{SpanningCell, Spans},
};
use crate::Outline;

/// A header is looked for among this many rows, which may be a title and notes.
const ROWS_ABOVE_A_HEADER: usize = 12;
const LONGEST_NAME: usize = 80;
const ROWS_LOOKED_AHEAD: usize = 200;

/// What the format itself says about a table's first row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Header {
    Marked,
    /// The format usually has a header row, perhaps under a title.
    Usual,
    Unknown,
    /// The format says that it has none, as some programs say of every table.
    Unlikely,
    /// Each row starts with its own caption.
    None,
}

pub fn read_csv(text: &str, outline: &mut Outline) {
    let rows = text::csv_rows(text)
        .into_iter()
        .map(|cells| Row::new((0..).zip(cells).map(|(column, text)| (column, 1, text))));
    write(&rows.collect_vec(), Header::Usual, outline);
}

pub fn write(rows: &[Row], stated: Header, outline: &mut Outline) {
    write_within(rows, stated, None, outline);
}

/// `outer` names the row and the column of another table that this one is in.
fn write_within(rows: &[Row], stated: Header, outer: Option<&str>, outline: &mut Outline) {
    let mut table = Table {
        outer,
        ..Table::default()
    };
    let mut after_gap = false;
    for (index, row) in rows.iter().enumerate() {
        outline.page = row.page.or(outline.page);
        let below = rows.get(index + 1..).unwrap_or_default();
        outline.links.extend(row.links.iter().cloned());
        if row.cells.is_empty() && row.nested.is_empty() {
            after_gap = true;
            continue;
        }
        if table.header.is_empty() && stated != Header::Marked && row.is_pairs() {
            for (caption, value) in row.texts().tuples() {
                outline.block(Kind::Row, &format!("{}: {value}", caption.trim_end_matches(':')));
            }
            table.count(row);
        } else if table.rows_read() == 0
            && table
                .header
                .last()
                .is_some_and(|above| row.subdivides(above) || row.completes(above, below))
        {
            if let Some(upper) = table.header.last_mut().filter(|upper| row.completes(upper, below)) {
                *upper = upper.spread_over(row);
            }
            table.header.push(row.clone());
        } else if table.ends_at(row, below, stated, after_gap) {
            table.finish(outline);
            table = Table {
                header: vec![row.clone()],
                outer,
                repeats_first_cells: leaves_out_repeats(row, below),
                ..Table::default()
            };
        } else if let Some(name) = table.group_headed_by(row, below) {
            table.end_group(outline);
            table.group = Some(Group { name, has_rows: false });
        } else if table.header.iter().all(|above| above.cells != row.cells) {
            if row.cells.len() == 1
                || row.is_total()
                || (after_gap && table.group.as_ref().is_some_and(|group| group.has_rows))
            {
                table.end_group(outline);
            }
            table.above.retain(|_| !after_gap);
            table.write_row(row, below, outline);
        }
        outline.links.retain(|link| !row.links.contains(link));
        for Nested { column, rows, header } in &row.nested {
            let name = row
                .texts()
                .next()
                .filter(|name| name.len() <= LONGEST_NAME)
                .map(String::from);
            let place = name
                .into_iter()
                .chain([table.caption(*column)])
                .filter(|part| !part.is_empty())
                .join(", ");
            write_within(rows, *header, Some(&*place).filter(|place| !place.is_empty()), outline);
        }
        after_gap = row.cells.len() == 1;
    }
    table.finish(outline);
}

/// Whether a name in the first column stands for the rows under it too, which leave that column empty.
fn leaves_out_repeats(header: &Row, below: &[Row]) -> bool {
    let Some((first, _)) = header.cells.first() else {
        return false;
    };
    let rows = below.iter().take(ROWS_LOOKED_AHEAD).filter(|row| row.cells.len() > 1);
    let indented = rows.clone().filter(|row| row.is_indented_past(first.start)).count();
    indented > 1 && indented * 3 >= rows.count()
}

/// One of the tables that a grid holds, one under the other.
#[derive(Default)]
struct Table<'a> {
    /// A row for each level.
    header: Vec<Row>,
    outer: Option<&'a str>,
    repeats_first_cells: bool,
    before: Option<&'a Row>,
    /// The cells of the row before, with those that it took from its own row above.
    above: Vec<(Range<usize>, String)>,
    used_columns: HashSet<usize>,
    group: Option<Group<'a>>,
    typed: typed::TypedRows,
    rows_with_figures: usize,
    rows_without: usize,
}

/// A row that only names the rows under it.
struct Group<'a> {
    name: &'a str,
    has_rows: bool,
}

impl<'a> Table<'a> {
    fn rows_read(&self) -> usize {
        self.rows_with_figures + self.rows_without
    }

    fn count(&mut self, row: &Row) {
        match row.figures() {
            _ if row.cells.len() < 2 => {}
            0 => self.rows_without += 1,
            _ => self.rows_with_figures += 1,
        }
    }

    /// Whether `row` is the header of another table.
    fn ends_at(&self, row: &Row, below: &[Row], stated: Header, after_gap: bool) -> bool {
        match stated {
            Header::Marked => return self.header.is_empty() && row.cells.len() > 1,
            Header::None => return false,
            Header::Usual | Header::Unknown | Header::Unlikely => {}
        }
        let is_first = self.header.is_empty() && self.rows_read() < ROWS_ABOVE_A_HEADER;
        if !is_first && !after_gap {
            let is_among_figures = self.rows_without == 0 && self.before.is_some_and(|before| before.get(0).is_some());
            return is_among_figures
                && !below.is_empty()
                && self.header.last().is_some_and(|header| row.is_laid_out_like(header));
        }
        let data = || {
            // Those before the next gap, since another table may follow it.
            let own = below.iter().take(30).skip_while(|row| row.cells.len() < 2);
            own.take_while(|row| !row.cells.is_empty())
                .filter(|row| row.cells.len() > 1)
                .take(5)
        };
        let Some(width) = data().map(|row| row.cells.len()).sorted().nth(data().count() / 2) else {
            return false;
        };
        let is_over_plain_rows = data().next().is_some_and(|next| !next.is_bold());
        if (row.is_series(below) && (self.rows_read() == 0 || row.is_bold()))
            || (row.is_bold() && is_over_plain_rows && row.could_be_header(width))
        {
            return true;
        }
        // After a gap, another table begins with a row of words among rows of figures, or with a wider row.
        let stands_out = self.rows_with_figures > self.rows_without * 4
            || self.header.iter().all(|above| above.cells.len() < row.cells.len());
        let is_wide = stated == Header::Usual
            || row
                .cells
                .iter()
                .map(|(columns, _)| columns.len())
                .sum::<usize>()
                .max(width)
                > 2;
        let is_unlike_those_below = row.is_unlike(
            below
                .iter()
                .take_while(|row| !row.cells.is_empty())
                .take(ROWS_ABOVE_A_HEADER),
        );
        let is_unlike_its_neighbours = is_unlike_those_below
            && data().count() > 1
            && self.before.is_some_and(|before| row.is_unlike([before].into_iter()));
        let may_be_first = is_first
            && (stated != Header::Unlikely
                || is_unlike_those_below
                || (row.figures() == 0 && data().all(|row| row.figures() > 0)));
        (may_be_first || (!is_first && (stands_out || is_unlike_its_neighbours)))
            && row.could_be_header(width)
            && (is_wide || ((self.rows_read() == 0 || after_gap) && row.heads_two_columns(below)))
    }

    /// A lone cell may also be a row with nothing filled in. So it must stand out, or be one of a series from the top.
    fn group_headed_by(&self, row: &'a Row, below: &[Row]) -> Option<&'a str> {
        let name = row
            .label()
            .filter(|_| !self.header.is_empty() && below.first().is_some_and(|next| next.cells.len() > 1))?;
        let stands_out = row.is_bold() || row.cells.iter().any(|(columns, _)| columns.len() > 1);
        let starts_a_series =
            self.rows_read() == 0 && below.iter().take(ROWS_LOOKED_AHEAD).any(|row| row.label().is_some());
        (stands_out || starts_a_series || self.group.is_some()).then_some(name)
    }

    fn end_group(&mut self, outline: &mut Outline) {
        if let Some(Group { name, has_rows: false }) = self.group.take() {
            outline.block(Kind::Paragraph, name);
        }
    }

    fn write_row(&mut self, row: &'a Row, below: &[Row], outline: &mut Outline) {
        self.count(row);
        self.before = Some(row);
        let start = row.cells.first().map_or(0, |(columns, _)| columns.start);
        let mut cells = std::mem::take(&mut self.above);
        cells.retain(|(columns, _)| {
            self.repeats_first_cells && columns.end <= start && row.is_indented_past(columns.start)
        });
        cells.extend(row.cells.iter().cloned());
        if !self.header.is_empty() && matches!(outline.format, Format::Excel | Format::Csv) {
            let group = self.group.as_ref().map(|group| group.name);
            self.typed.add(row, &cells, group, below.first());
        }
        match cells.as_slice() {
            [] => {}
            [(columns, alone)]
                if columns.len() > 1
                    || self
                        .header
                        .iter()
                        .all(|level| !level.has_after_its_first(columns.start)) =>
            {
                outline.block(Kind::Paragraph, alone)
            }
            [(_, caption), (_, value)] if self.header.is_empty() => {
                outline.block(Kind::Row, &format!("{}: {value}", caption.trim_end_matches(':')))
            }
            cells => {
                self.used_columns
                    .extend(cells.iter().flat_map(|(columns, _)| columns.clone()));
                let mut parts = self.outer.map(String::from).into_iter().collect_vec();
                if let Some(group) = &mut self.group {
                    group.has_rows = true;
                    parts.push(group.name.to_owned());
                }
                parts.extend(cells.iter().map(|(columns, text)| self.with_captions(columns, text)));
                outline.block(Kind::Row, &parts.join(CELL_SEPARATOR));
            }
        }
        if !row.is_total() && row.cells.len() > 1 {
            self.above = cells;
        }
    }

    fn caption(&self, column: usize) -> String {
        let levels = self.header.iter().filter_map(|level| level.get(column));
        levels.map(|caption| caption.trim_end_matches(':')).dedup().join(", ")
    }

    fn with_captions(&self, columns: &Range<usize>, text: &str) -> String {
        let captions = columns
            .clone()
            .map(|column| self.caption(column))
            .filter(|caption| !caption.is_empty())
            .dedup()
            .join(" / ");
        if captions.is_empty() {
            text.to_owned()
        } else {
            format!("{captions}: {text}")
        }
    }

    /// The captions of empty columns are text too, as in a form that is still to be filled in.
    fn finish(&mut self, outline: &mut Outline) {
        let captions = self.header.iter().flat_map(|level| &level.cells);
        let unused = captions.filter(|(columns, _)| !columns.clone().any(|column| self.used_columns.contains(&column)));
        outline.block(Kind::Row, &unused.map(|(_, caption)| caption).join(CELL_SEPARATOR));
        self.end_group(outline);
        std::mem::take(&mut self.typed).finish(|column| self.caption(column), outline);
    }
}
