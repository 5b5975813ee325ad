//! OpenDocument's tables, in a text or as a sheet.

use calamine::Dimensions;
use citewell_core::{
    document::{Hold, Reason},
    table::Exact,
};
use roxmltree::Node;

use super::styles::Styles;
use crate::{
    office::sheet::{Font, Sheet},
    table::{Header, Row},
    xml,
};

/// A few bytes can say that a cell is repeated a million times.
const MAX_REPEATED_CELLS: usize = 1_000_000;

pub fn table<'a>(
    table: Node<'a, 'a>,
    styles: &Styles<'a>,
    text_of: impl FnMut(Node<'a, 'a>) -> String,
) -> Result<(Vec<Row>, Header), Hold> {
    let (cells, merged) = sheet(table, styles, text_of)?;
    let is_marked = xml::child(table, "table-header-rows").is_some();
    Ok((
        cells.into_rows(&merged),
        if is_marked { Header::Marked } else { Header::Unknown },
    ))
}

/// A cell's paragraphs are its text as it is displayed.
pub fn sheet<'a>(
    table: Node<'a, 'a>,
    styles: &Styles<'a>,
    mut text_of: impl FnMut(Node<'a, 'a>) -> String,
) -> Result<(Sheet, Vec<Dimensions>), Hold> {
    let mut sheet = Sheet::default();
    let mut merged = Vec::new();
    let mut repeated = 0usize;
    for (columns, column) in places(parts(table, "table-column"), "number-columns-repeated") {
        if is_hidden(column) {
            sheet.hidden_columns.push(columns.start..=columns.end.saturating_sub(1));
        }
    }
    for (rows, row) in places(parts(table, "table-row"), "number-rows-repeated") {
        if is_hidden(row) {
            sheet.hidden_rows.insert(rows.start);
            continue;
        }
        for (columns, cell) in places(row.children().filter(Node::is_element), "number-columns-repeated") {
            let is_error = cell
                .attributes()
                .any(|attribute| attribute.name() == "value-type" && attribute.value() == "error");
            let text = if xml::name(cell) == "table-cell" && !is_error {
                text_of(cell)
            } else {
                String::new()
            };
            if text.trim().is_empty() {
                continue;
            }
            repeated = repeated.saturating_add(rows.len().saturating_mul(columns.len()).saturating_sub(1));
            if repeated > MAX_REPEATED_CELLS {
                return Err(Reason::TooLarge.because(format!("it repeats cells over {MAX_REPEATED_CELLS} times")));
            }
            let mut texts = cell
                .descendants()
                .filter(|node| node.is_text() && node.text().is_some_and(|text| !text.trim().is_empty()));
            let font = Font {
                is_bold: texts.all(|text| styles.is_bold(text)),
                is_struck: false,
            };
            let date = xml::attribute(cell, "date-value").and_then(|date| date.parse().ok());
            let amount = xml::attribute(cell, "value").and_then(|amount| amount.parse().ok());
            let exact = date.map(Exact::Date).or(amount.map(Exact::Number));
            for place in itertools::iproduct!(rows.clone(), columns.clone()) {
                sheet.set(place, text.clone(), exact, font);
            }
            let last = |start: u32, span| start.saturating_add(number(cell, span).unwrap_or(1).saturating_sub(1));
            let area = Dimensions::new(
                (rows.start, columns.start),
                (
                    last(rows.start, "number-rows-spanned"),
                    last(columns.start, "number-columns-spanned"),
                ),
            );
            merged.extend((area.start != area.end).then_some(area));
        }
    }
    Ok((sheet, merged))
}

pub fn number(node: Node, name: &str) -> Option<u32> {
    xml::attribute(node, name)?.parse::<i32>().ok()?.try_into().ok()
}

fn is_hidden(line: Node) -> bool {
    matches!(xml::attribute(line, "visibility"), Some("collapse" | "filter"))
}

/// A table's rows or columns, which groups may wrap.
fn parts<'a>(parent: Node<'a, 'a>, wanted: &'static str) -> Vec<Node<'a, 'a>> {
    let unwrapped = |child: Node<'a, 'a>| match xml::name(child) {
        name if name == wanted => vec![child],
        name if name.ends_with("-group") || name.ends_with("-rows") || name.ends_with("-columns") => {
            parts(child, wanted)
        }
        _ => vec![],
    };
    parent.children().flat_map(unwrapped).collect()
}

/// Each element with the places that it fills, by the attribute that says how often it is repeated.
fn places<'a>(
    elements: impl IntoIterator<Item = Node<'a, 'a>>,
    repeats: &'static str,
) -> impl Iterator<Item = (std::ops::Range<u32>, Node<'a, 'a>)> {
    elements.into_iter().scan(0u32, move |next, element| {
        let start = *next;
        *next = start.saturating_add(number(element, repeats).unwrap_or(1).max(1));
        Some((start..*next, element))
    })
}
