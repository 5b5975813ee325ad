//! Cuts a wide row down to the cells that were asked for.

use citewell_core::document::{CELL_SEPARATOR, Cell, Kind};
use itertools::Itertools;

use crate::answer::{
    question::{keywords::Keywords, words},
    search::candidate::{Candidate, keywords_in},
    tuning::CELLS_OF_A_NARROW_ROW,
    word_lists::REMARKS,
};

/// The row's first cell, those that the question names, and any remark, with `…` for the others. Absent unless every
/// word of the question is accounted for, since otherwise the answer may be in a cell that it names in other words.
pub fn asked_cells(candidate: &Candidate, index: usize, keywords: &Keywords) -> Option<String> {
    let row = candidate
        .entry
        .passage
        .sentences
        .get(index)
        .filter(|row| row.kind == Kind::Row)?;
    if keywords.own & !(candidate.matches.get(index)?.keywords | candidate.context) != 0 || !candidate.picked.is_empty()
    {
        return None;
    }
    let cells = row.cells();
    let found = |text: &str| keywords_in(text, candidate.entry.language, keywords) & keywords.own;
    let is_asked_for = |cell: &Cell| cell.caption.is_some_and(|caption| found(caption) != 0) && found(cell.value) == 0;
    if cells.len() <= CELLS_OF_A_NARROW_ROW || !cells.iter().skip(1).any(is_asked_for) {
        return None;
    }
    let shown = cells.iter().enumerate().map(|(index, cell)| {
        let is_remark = REMARKS.has_any(&words(cell.caption.unwrap_or_default()));
        (index == 0 || is_remark || found(&cell.to_string()) != 0).then(|| cell.to_string())
    });
    let shown = shown.dedup_by(|a, b| a.is_none() && b.is_none());
    Some(
        shown
            .map(|cell| cell.unwrap_or_else(|| "…".into()))
            .join(CELL_SEPARATOR),
    )
    .filter(|cut| *cut != row.text)
}
