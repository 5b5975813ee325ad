//! For formats that list a cell once, with how far it reaches, and leave out the places that it covers.

use std::collections::BTreeMap;

use super::Row;

const MAX_SPAN: usize = 1000;

pub struct SpanningCell {
    pub text: String,
    pub is_bold: bool,
    pub columns: usize,
    pub rows: usize,
}

/// The cells that reach into the next row, by their first column.
#[derive(Default)]
pub struct Spans(BTreeMap<usize, SpanningCell>);

impl Spans {
    /// The first column of each cell of the next row, given how many each spans.
    pub fn columns(&self, widths: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut column = 0;
        let place = |width: usize| {
            while let Some(above) = self.0.get(&column) {
                column += above.columns;
            }
            let first = column;
            column += width.clamp(1, MAX_SPAN);
            first
        };
        widths.map(place).collect()
    }

    /// A cell that spans rows is repeated in each.
    pub fn next_row(&mut self, cells: impl Iterator<Item = SpanningCell>) -> Row {
        let cells: Vec<_> = cells.collect();
        for (column, cell) in self
            .columns(cells.iter().map(|cell| cell.columns))
            .into_iter()
            .zip(cells)
        {
            let (columns, rows) = (cell.columns.clamp(1, MAX_SPAN), cell.rows.clamp(1, MAX_SPAN));
            self.0.insert(column, SpanningCell { columns, rows, ..cell });
        }
        let row = Row::new(self.0.iter().map(|(column, cell)| (*column, cell.columns, &cell.text)));
        let row = row.with_bold(|column| self.0.get(&column).is_some_and(|cell| cell.is_bold));
        self.0.retain(|_, cell| {
            cell.rows -= 1;
            cell.rows > 0
        });
        row
    }
}
