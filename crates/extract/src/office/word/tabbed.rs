//! Tells paragraphs that are the rows of a table, typed with tabs, from those that only have a tab after their number.

use citewell_core::text::word_count;
use roxmltree::Node;

use crate::xml;

const WORDS_OF_A_CELL: usize = 12;

/// How many cells a paragraph has, if it may be a row.
pub fn columns(paragraph: Node) -> Option<usize> {
    if xml::name(paragraph) != "p" || xml::at(paragraph, &["pPr", "numPr"]).is_some() {
        return None;
    }
    let pieces = paragraph
        .descendants()
        .filter(|node| node.parent().is_some_and(|run| xml::name(run) == "r"));
    if !pieces.clone().any(|node| xml::name(node) == "tab") {
        return None;
    }
    let piece = |node: Node| match xml::name(node) {
        "tab" => "\t".to_owned(),
        "t" => xml::text(node),
        _ => String::new(),
    };
    let text: String = pieces.map(piece).collect();
    let cells: Vec<_> = text
        .split('\t')
        .map(str::trim)
        .filter(|cell| !cell.is_empty())
        .collect();
    let first = cells.first()?;
    let is_a_marker =
        cells.len() == 2 && (first.chars().filter(|c| c.is_alphabetic()).count() < 2 || first.ends_with([')', '.']));
    let are_short = cells.iter().all(|cell| word_count(cell) <= WORDS_OF_A_CELL);
    (cells.len() > 1 && are_short && !is_a_marker).then_some(cells.len())
}

pub fn is_a_table(columns: usize, rows: usize) -> bool {
    rows > if columns == 2 { 2 } else { 1 }
}
