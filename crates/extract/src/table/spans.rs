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
    /// A cell that spans rows is repeated in each.
    pub fn next_row(&mut self, cells: impl Iterator<Item = SpanningCell>) -> Row {
        let mut column = 0;
        for cell in cells {
            while let Some(above) = self.0.get(&column) {
                column += above.columns;
            }
            let columns = cell.columns.clamp(1, MAX_SPAN);
            self.0.insert(
                column,
                SpanningCell {
                    columns,
                    rows: cell.rows.clamp(1, MAX_SPAN),
                    ..cell
                },
            );
            column += columns;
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
