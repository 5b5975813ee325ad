//! A table's row as a format gives it, and what its cells suggest that it is.

use std::ops::Range;

use citewell_core::{document::Link, table::Exact, text};
use itertools::Itertools;

use super::Header;

/// A table of two columns with more rows than this is a list with a header, and not a form.
const ROWS_OF_A_FORM: usize = 12;
const LONGEST_LABEL: usize = 80;

#[derive(Clone, Debug, Default)]
pub struct Row {
    /// Where it differs from the page that the outline is on.
    pub page: Option<u32>,
    pub links: Vec<Link>,
    /// The tables inside its cells.
    pub nested: Vec<Nested>,
    /// What a workbook stores in its cells, by their columns.
    pub exact: Vec<(usize, Exact)>,
    /// The columns in which it only repeats an amount that is merged down from a row above.
    pub merged_amounts: Vec<usize>,
    /// The columns and text of each cell that isn't empty, from the left.
    pub(super) cells: Vec<(Range<usize>, String)>,
    /// For each cell. Empty if the format doesn't say.
    bold: Vec<bool>,
}

#[derive(Clone, Debug)]
pub struct Nested {
    /// That of the cell which it is in.
    pub column: usize,
    pub rows: Vec<Row>,
    pub header: Header,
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
            cells: cells.filter(|(_, text)| !text.is_empty()).collect(),
            ..Self::default()
        }
    }

    /// `is_bold` takes a cell's first column.
    pub fn with_bold(mut self, is_bold: impl Fn(usize) -> bool) -> Self {
        self.bold = self.cells.iter().map(|(columns, _)| is_bold(columns.start)).collect();
        self
    }

    pub(super) fn is_bold(&self) -> bool {
        !self.bold.is_empty() && self.bold.iter().all(|bold| *bold)
    }

    /// Whether its cells are captions and values by turns, as in the box at the top of a policy.
    pub(super) fn is_pairs(&self) -> bool {
        let is_caption = |(index, text): (usize, &str)| self.bold.get(index) == Some(&true) || text.ends_with(':');
        let mut captions = self.texts().enumerate().map(is_caption).enumerate();
        !self.cells.is_empty()
            && self.cells.len().is_multiple_of(2)
            && captions.all(|(index, is_caption)| is_caption == index.is_multiple_of(2))
    }

    /// Whether its figures can head columns. They must count from 0 or 1, or else rise, and be bold or be the only whole
    /// numbers in their columns.
    pub(super) fn is_series(&self, below: &[Self]) -> bool {
        let number = |text: &str| text.trim_end_matches(['%', '+']).parse::<f64>().ok();
        let after_corner = self.texts().skip_while(|text| number(text).is_none()).collect_vec();
        let Some(series) = after_corner.iter().map(|text| number(text)).collect::<Option<Vec<_>>>() else {
            return false;
        };
        let mut steps = series.iter().tuple_windows().map(|(a, b)| b - a);
        let counts =
            series.len() >= 3 && matches!(series.first(), Some(0.0 | 1.0)) && steps.clone().all(|step| step == 1.0);
        let is_whole = |text: &str| text.parse::<u32>().is_ok();
        let mut values = below.iter().take(ROWS_OF_A_FORM).flat_map(|row| row.texts().skip(1));
        let stands_out =
            self.is_bold() || (below.len() > 1 && self.texts().skip(1).all(is_whole) && !values.any(is_whole));
        self.cells.len() <= series.len() + 1
            && (counts || (stands_out && series.len() >= 2 && steps.all(|step| step > 0.0)))
    }

    /// Its text, if it is one short cell that isn't a sentence.
    pub(super) fn label(&self) -> Option<&str> {
        let [(_, text)] = self.cells.as_slice() else {
            return None;
        };
        Some(text.trim_end_matches(':')).filter(|text| text.len() <= LONGEST_LABEL && !text.ends_with(['.', '!', '?']))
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

    pub(super) fn texts(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(|(_, text)| text.as_str())
    }

    /// Years don't count, since they often head columns.
    pub(super) fn figures(&self) -> usize {
        let is_year = |text: &str| text.parse().is_ok_and(|year: u16| (1900..2200).contains(&year));
        let is_figure = |text: &&str| has_digit(text) && !text.contains(char::is_alphabetic);
        self.texts().filter(is_figure).filter(|text| !is_year(text)).count()
    }

    pub(super) fn could_be_header(&self, width: usize) -> bool {
        let is_caption = self.texts().next().is_some_and(|first| first.ends_with(':'));
        let has_prose = self.cells.len() == 2 && self.texts().any(|text| text.len() > LONGEST_LABEL);
        // Months and quarters as figures may head a wide table.
        let figures_allowed = self.cells.len() > 2 && self.texts().skip(1).all(|text| text.contains(['/', '-']));
        let covered: usize = self.cells.iter().map(|(columns, _)| columns.len()).sum();
        self.cells.len() > 1
            && covered * 2 > width
            && !is_caption
            && !has_prose
            && (self.figures() == 0 || figures_allowed)
    }

    /// Whether in most columns its text is of another shape than that of `others`, which agree among themselves.
    pub(super) fn is_unlike<'a>(&self, others: impl Iterator<Item = &'a Self> + Clone) -> bool {
        let differs = |(columns, text): &&(Range<usize>, String)| {
            let shapes = others
                .clone()
                .filter_map(|row| row.get(columns.start))
                .map(shape)
                .collect_vec();
            !shapes.is_empty() && shapes.iter().all_equal() && !shapes.contains(&shape(text))
        };
        self.cells.iter().filter(differs).count() * 2 >= self.cells.len()
    }

    /// With each caption over the unnamed columns to its right, as if its cells were merged above `lower`.
    pub(super) fn spread_over(&self, lower: &Self) -> Self {
        let mut spread = self.clone();
        for (columns, _) in spread
            .cells
            .iter_mut()
            .filter(|(columns, _)| lower.get(columns.start).is_some())
        {
            while self.get(columns.end).is_none() && lower.get(columns.end).is_some() {
                columns.end += 1;
            }
        }
        spread
    }

    pub(super) fn has_after_its_first(&self, column: usize) -> bool {
        self.cells.iter().skip(1).any(|(columns, _)| columns.contains(&column))
    }

    /// Whether both have words in the same columns and leave the first empty, as headers over named rows do.
    pub(super) fn is_laid_out_like(&self, header: &Self) -> bool {
        let columns = |row: &Self| row.cells.iter().map(|(columns, _)| columns.clone()).collect_vec();
        self.cells.len() > 1 && self.get(0).is_none() && self.figures() == 0 && columns(self) == columns(header)
    }

    pub(super) fn is_total(&self) -> bool {
        self.is_bold()
            || self
                .texts()
                .next()
                .is_some_and(|first| first.to_lowercase().starts_with("total"))
    }

    /// Whether it starts to the right of `column`, with words: a row that only adds up those above has none.
    pub(super) fn is_indented_past(&self, column: usize) -> bool {
        let starts_later =
            |(columns, text): &(Range<usize>, String)| columns.start > column && text.contains(char::is_alphabetic);
        self.cells.len() > 1 && !self.is_total() && self.cells.first().is_some_and(starts_later)
    }

    /// Two columns are as often a form, with a caption on each row. A header shows by the figures under it.
    pub(super) fn heads_two_columns(&self, below: &[Self]) -> bool {
        let pairs = below
            .iter()
            .filter(|row| row.cells.len() > 1)
            .take_while(|row| row.cells.len() == 2)
            .take(ROWS_OF_A_FORM + 1)
            .collect_vec();
        let contrasts = |index: usize| {
            let has_figure = |row: &Self| row.texts().nth(index).is_some_and(has_digit);
            !has_figure(self) && pairs.iter().all(|row| has_figure(row))
        };
        !pairs.is_empty() && (pairs.len() > ROWS_OF_A_FORM || contrasts(0) || contrasts(1))
    }

    /// Whether it completes a header that leaves some columns unnamed, as a CSV file's must when it has two levels.
    pub(super) fn completes(&self, header: &Self, below: &[Self]) -> bool {
        let has_digits = |row: &Self| row.texts().any(has_digit);
        let names_more = self
            .cells
            .iter()
            .skip(1)
            .any(|(columns, _)| header.get(columns.start).is_none());
        names_more && !has_digits(self) && !below.is_empty() && below.iter().take(ROWS_OF_A_FORM).all(has_digits)
    }

    /// Whether it names the single columns under a header's cell that spans several.
    pub(super) fn subdivides(&self, header: &Self) -> bool {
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

/// Whether it has a figure, and otherwise whether it has several words, and several capitals as a name has.
fn shape(text: &str) -> (bool, bool, bool) {
    let capitals = text
        .split(' ')
        .filter(|word| word.starts_with(char::is_uppercase))
        .count();
    if has_digit(text) {
        (true, false, false)
    } else {
        (false, text.contains(' '), capitals > 1)
    }
}
