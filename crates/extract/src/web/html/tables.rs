//! A page's tables, whether they are made of table tags or of other elements.

use citewell_core::document::Link;
use ego_tree::NodeRef;
use itertools::Itertools;
use scraper::{ElementRef, Node};

use super::PageWalker;
use crate::{
    limits,
    table::{self, Header, Nested, Row, SpanningCell, Spans},
};

/// Its tag's name, or that of the part of a table whose role or display it has.
pub fn part_name<'a>(element: &ElementRef<'a>) -> &'a str {
    let declarations = element.attr("style").into_iter().flat_map(|style| style.split(';'));
    let display = declarations
        .filter_map(|declaration| declaration.split_once(':'))
        .find(|(name, _)| name.trim() == "display");
    let display = display
        .map(|(_, value)| value.trim())
        .filter(|_| element.value().name() == "div");
    match element.attr("role").or(display) {
        Some("table" | "grid") => "table",
        Some("row" | "table-row") => "tr",
        Some("cell" | "gridcell" | "table-cell") => "td",
        Some("columnheader" | "rowheader") => "th",
        _ => element.value().name(),
    }
}

impl PageWalker<'_> {
    pub(super) fn table(&mut self, table: ElementRef) {
        if !self.is_a_grid(table) {
            return self.children(*table);
        }
        self.parts(table, &["caption"])
            .into_iter()
            .for_each(|caption| self.element(caption));
        let (rows, header) = self.grid(table);
        table::write(&rows, header, self.outline);
    }

    /// The parts with these names, looking through any wrappers, but not into another table.
    fn parts<'t>(&self, parent: ElementRef<'t>, names: &[&str]) -> Vec<ElementRef<'t>> {
        let found = |child: ElementRef<'t>| match part_name(&child) {
            name if names.contains(&name) => vec![child],
            "table" => vec![],
            _ => self.parts(child, names),
        };
        parent
            .child_elements()
            .filter(|child| self.is_seen(child))
            .flat_map(found)
            .collect()
    }

    fn rows<'t>(&self, table: ElementRef<'t>) -> Vec<Vec<ElementRef<'t>>> {
        self.parts(table, &["tr"])
            .into_iter()
            .map(|row| self.parts(row, &["td", "th"]))
            .collect()
    }

    /// False if it only lays out the page, and so is to be read as ordinary text.
    pub(super) fn is_a_grid(&self, table: ElementRef) -> bool {
        let rows = self.rows(table);
        let holds_page = || {
            table
                .descendent_elements()
                .skip(1)
                .any(|inner| matches!(part_name(&inner), "table" | "h1" | "h2" | "h3"))
        };
        rows.iter().flatten().any(is_th)
            || (rows.len() > 1 && rows.iter().any(|cells| cells.len() > 1) && !holds_page())
    }

    fn grid(&self, table: ElementRef) -> (Vec<Row>, Header) {
        let rows = self.rows(table);
        let header = match rows.iter().find(|cells| cells.len() > 1).map(Vec::as_slice) {
            Some(cells) if cells.iter().skip(1).all(is_th) => Header::Marked,
            Some([first, _]) if is_th(first) => Header::None,
            _ => Header::Unknown,
        };
        let cell = |cell: &ElementRef| {
            let span = |name: &str| {
                cell.attr(name)
                    .or(cell.attr(&format!("aria-{name}")))
                    .and_then(|span| span.parse().ok())
                    .unwrap_or(1)
            };
            SpanningCell {
                text: self.text(*cell),
                is_bold: is_bold(*cell),
                columns: span("colspan"),
                rows: span("rowspan"),
            }
        };
        let link = |anchor: ElementRef| Link::new(&self.text(anchor), anchor.attr("href")?);
        let mut spans = Spans::default();
        let row = |cells: &Vec<ElementRef>| {
            let inside = |name| cells.iter().flat_map(move |cell| self.parts(*cell, &[name]));
            let read = cells.iter().map(cell).collect_vec();
            let columns = spans.columns(read.iter().map(|cell| cell.columns));
            let mut row = spans.next_row(read.into_iter());
            row.links = inside("a").filter_map(link).take(limits::LINKS_IN_A_BLOCK).collect();
            for (column, cell) in columns.into_iter().zip(cells) {
                let inner = self.grids_in(*cell).into_iter().map(|table| self.grid(table));
                row.nested
                    .extend(inner.map(|(rows, header)| Nested { column, rows, header }));
            }
            row
        };
        (rows.iter().map(row).collect(), header)
    }

    fn grids_in<'t>(&self, parent: ElementRef<'t>) -> Vec<ElementRef<'t>> {
        let grids = |table| {
            if self.is_a_grid(table) {
                vec![table]
            } else {
                self.grids_in(table)
            }
        };
        self.parts(parent, &["table"]).into_iter().flat_map(grids).collect()
    }
}

fn is_th(cell: &ElementRef) -> bool {
    part_name(cell) == "th"
}

pub fn is_in_a_cell(element: &ElementRef) -> bool {
    element
        .ancestors()
        .filter_map(ElementRef::wrap)
        .any(|above| matches!(part_name(&above), "td" | "th"))
}

/// Whether a cell is a header, or has all its text in bold.
fn is_bold(cell: ElementRef) -> bool {
    let is_strong = |node: NodeRef<Node>| {
        node.value()
            .as_element()
            .is_some_and(|tag| matches!(tag.name(), "b" | "strong" | "th"))
    };
    let mut texts = cell
        .descendants()
        .filter(|node| node.value().as_text().is_some_and(|text| !text.trim().is_empty()));
    is_th(&cell)
        || texts.all(|text| {
            text.ancestors()
                .take_while(|above| above.id() != cell.id())
                .any(is_strong)
        })
}
