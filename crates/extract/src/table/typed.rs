//! Keeps the rows under a sheet's header as a typed table, for calculations.

use std::ops::Range;

use citewell_core::table::{Table, TableBuilder};

use super::Row;
use crate::outline::Outline;

/// The place and the header of the column that is made of the rows which only name a group.
const GROUP: (usize, &str) = (usize::MAX, "Group");

#[derive(Default)]
pub struct TypedRows {
    builder: TableBuilder,
    follows_a_row: bool,
}

impl TypedRows {
    /// `cells` are the row's own, and those that it takes from the row above.
    pub fn add(&mut self, row: &Row, cells: &[(Range<usize>, String)], group: Option<&str>, next: Option<&Row>) {
        // A lone name among the rows is a row with nothing filled in. Anywhere else it is a note or a title.
        let is_among_rows = self.follows_a_row && next.is_none_or(|next| !next.cells.is_empty());
        let is_name = |(columns, text): &(Range<usize>, String)| {
            columns.len() == 1 && row.label().is_some() && !text.contains([':', '*']) && !row.is_bold()
        };
        let is_row = match cells {
            [] => false,
            [alone] => is_among_rows && is_name(alone),
            _ => true,
        };
        self.follows_a_row = is_row && next.is_some_and(|next| !next.cells.is_empty());
        if !is_row {
            return;
        }
        let exact = |column: usize| {
            row.exact
                .iter()
                .find(|(own, _)| *own == column)
                .map(|(_, exact)| *exact)
        };
        let cells = cells
            .iter()
            .filter(|(columns, _)| !row.merged_amounts.contains(&columns.start));
        let cells = cells.map(|(columns, text)| (columns.start, text.as_str(), exact(columns.start)));
        self.builder
            .add_row(cells.chain(group.map(|name| (GROUP.0, name, None))));
    }

    pub fn finish(self, caption: impl Fn(usize) -> String, outline: &mut Outline) {
        let caption = |place| {
            if place == GROUP.0 {
                GROUP.1.to_owned()
            } else {
                caption(place)
            }
        };
        let table = self.builder.finish(caption).map(|table| Table {
            page: outline.page,
            name: outline.sections.last().and_then(|section| section.heading.clone()),
            ..table
        });
        outline.tables.extend(table);
    }
}
