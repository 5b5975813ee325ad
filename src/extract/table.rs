//! Turns a table into rows that can each be understood alone.

use std::{collections::HashSet, ops::Range};

use itertools::Itertools;

use super::Outline;
use crate::{document::Kind, text};

/// A table of two columns with more rows than this is a list with a header, and not a form.
const ROWS_OF_A_FORM: usize = 12;

#[derive(Clone, Debug, Default)]
pub struct Row {
    /// Where it differs from the page that the outline is on.
    pub page: Option<u32>,
    /// The columns and text of each cell that isn't empty, from the left.
    cells: Vec<(Range<usize>, String)>,
}

impl Row {
    /// Takes each cell's first column, how many it spans, and its text.
    pub fn new<T: AsRef<str>>(cells: impl IntoIterator<Item = (usize, usize, T)>) -> Self {
        let cells = cells.into_iter().map(|(column, span, text)| {
            (
                column..column.saturating_add(span.clamp(1, 1000)),
                text::tidy(text.as_ref()),
            )
        });
        Self {
            page: None,
            cells: cells.filter(|(_, text)| !text.is_empty()).collect(),
        }
    }

    pub fn get(&self, column: usize) -> Option<&str> {
        let found = self.cells.get(
            self.cells
                .partition_point(|(columns, _)| columns.start <= column)
                .checked_sub(1)?,
        );
        found
            .filter(|(columns, _)| columns.contains(&column))
            .map(|(_, text)| text.as_str())
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(|(_, text)| text.as_str())
    }

    /// Years don't count, since they often head columns.
    fn figures(&self) -> usize {
        let is_year = |text: &str| text.parse().is_ok_and(|year: u16| (1900..2200).contains(&year));
        let is_figure = |text: &&str| has_digit(text) && !text.contains(char::is_alphabetic);
        self.texts().filter(is_figure).filter(|text| !is_year(text)).count()
    }

    fn could_be_header(&self, width: usize) -> bool {
        let is_caption = self.texts().next().is_some_and(|first| first.ends_with(':'));
        // Months and quarters as figures may head a wide table.
        let figures_allowed = self.cells.len() > 2 && self.texts().skip(1).all(|text| text.contains(['/', '-']));
        let covered: usize = self.cells.iter().map(|(columns, _)| columns.len()).sum();
        self.cells.len() > 1 && covered * 2 > width && !is_caption && (self.figures() == 0 || figures_allowed)
    }

    /// Two columns are as often a form, with a caption on each row. A header shows by the figures under it.
    fn heads_two_columns(&self, below: &[Self]) -> bool {
        let pairs = below
            .iter()
            .filter(|row| row.cells.len() > 1)
            .take_while(|row| row.cells.len() == 2)
            .take(ROWS_OF_A_FORM + 1)
            .collect_vec();
        let contrasts = |place: usize| {
            let has_figure = |row: &Self| row.texts().nth(place).is_some_and(has_digit);
            !has_figure(self) && pairs.iter().all(|row| has_figure(row))
        };
        !pairs.is_empty() && (pairs.len() > ROWS_OF_A_FORM || contrasts(0) || contrasts(1))
    }

    /// Whether it names the single columns under a header's cell that spans several.
    fn subdivides(&self, header: &Self) -> bool {
        let splits = |(span, _): &(Range<usize>, String)| {
            self.cells
                .iter()
                .filter(|(columns, _)| span.contains(&columns.start))
                .count()
                > 1
        };
        let is_own_row = header
            .cells
            .first()
            .is_some_and(|(span, caption)| span.len() == 1 && self.get(span.start).is_some_and(|text| text != caption));
        self.figures() == 0 && !is_own_row && header.cells.iter().any(splits)
    }
}

fn has_digit(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit())
}

/// What the format itself says about a table's first row.
#[derive(Clone, Copy, PartialEq)]
pub enum Header {
    Marked,
    /// By convention there is one, perhaps under a title.
    Usual,
    Unknown,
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
    let mut header = Vec::<&Row>::new();
    let mut used = HashSet::new();
    let mut after_gap = false;
    let mut rows_with_figures = 0;
    let mut rows_without = 0;
    for (place, row) in rows.iter().enumerate() {
        outline.page = row.page.or(outline.page);
        if row.cells.is_empty() {
            after_gap = true;
            continue;
        }
        let below = rows.get(place + 1..).unwrap_or_default();
        let widths = || {
            below
                .iter()
                .take(30)
                .map(|row| row.cells.len())
                .filter(|&width| width > 1)
                .take(5)
        };
        let rows_read = rows_with_figures + rows_without;
        let looks_like_header = || {
            let is_wide =
                stated == Header::Usual || row.cells.iter().map(|(columns, _)| columns.len()).sum::<usize>() > 2;
            widths()
                .sorted()
                .nth(widths().count() / 2)
                .is_some_and(|width| row.could_be_header(width))
                && (is_wide || ((rows_read == 0 || after_gap) && row.heads_two_columns(below)))
        };
        // After a gap, another table begins with a row of words among rows of figures, or with a wider row.
        let stands_out =
            rows_with_figures > rows_without * 4 || header.iter().all(|above| above.cells.len() < row.cells.len());
        let begins = match stated {
            Header::Marked => header.is_empty() && row.cells.len() > 1,
            Header::Usual | Header::Unknown => {
                ((header.is_empty() && rows_read < 12) || (after_gap && stands_out)) && looks_like_header()
            }
            Header::None => false,
        };
        if rows_read == 0 && header.last().is_some_and(|above| row.subdivides(above)) {
            header.push(row);
        } else if begins {
            write_unused(&header, &used, outline);
            header = vec![row];
            used = HashSet::new();
            rows_with_figures = 0;
            rows_without = 0;
        } else if header.iter().all(|above| above.cells != row.cells) {
            used.extend(
                row.cells
                    .iter()
                    .flat_map(|(columns, _)| columns.clone())
                    .filter(|_| row.cells.len() > 1),
            );
            write_row(row, &header, outline);
            *(if row.figures() > 0 {
                &mut rows_with_figures
            } else {
                &mut rows_without
            }) += usize::from(row.cells.len() > 1);
        }
        after_gap = row.cells.len() == 1;
    }
    write_unused(&header, &used, outline);
}

fn write_row(row: &Row, header: &[&Row], outline: &mut Outline) {
    let caption = |column: usize| {
        header
            .iter()
            .filter_map(|level| level.get(column))
            .map(|caption| caption.trim_end_matches(':'))
            .dedup()
            .join(", ")
    };
    let cell = |(columns, text): &(Range<usize>, String)| match columns
        .clone()
        .map(caption)
        .filter(|caption| !caption.is_empty())
        .dedup()
        .join(" / ")
    {
        captions if captions.is_empty() => text.clone(),
        captions => format!("{captions}: {text}"),
    };
    match row.cells.as_slice() {
        [(_, alone)] => outline.block(Kind::Paragraph, alone),
        [(_, caption), (_, value)] if header.is_empty() => {
            outline.block(Kind::Row, &format!("{}: {value}", caption.trim_end_matches(':')))
        }
        cells => outline.block(Kind::Row, &cells.iter().map(cell).join("; ")),
    }
}

/// The captions of empty columns are text too, as in a form that is still to be filled in.
fn write_unused(header: &[&Row], used: &HashSet<usize>, outline: &mut Outline) {
    let unused = header
        .iter()
        .flat_map(|level| &level.cells)
        .filter(|(columns, _)| !columns.clone().any(|column| used.contains(&column)));
    outline.block(Kind::Row, &unused.map(|(_, caption)| caption).join("; "));
}
