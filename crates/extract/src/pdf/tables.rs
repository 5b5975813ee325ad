//! Tables that go on from one page to the next, downwards or to the right.

use itertools::Itertools;

use super::{
    line::Line,
    paragraphs::Block,
    region::{Cell, Row, Table},
};

pub fn join_across_pages(blocks: &mut Vec<Block>) {
    for block in std::mem::take(blocks) {
        match (blocks.last_mut(), block) {
            (Some(Block::Table(before)), Block::Table(after))
                if follows(before, &after) && is_to_the_right(before, &after) =>
            {
                let columns = before.columns();
                for (row, more) in before.rows.iter_mut().zip(after.rows) {
                    row.cells.extend(more.cells.into_iter().map(|cell| Cell {
                        column: cell.column + columns,
                        ..cell
                    }));
                }
            }
            (Some(Block::Table(before)), Block::Table(after))
                if follows(before, &after)
                    && before.columns() == after.columns()
                    && !has_own_header(before, &after) =>
            {
                append(before, after);
            }
            (_, block) => blocks.push(block),
        }
    }
}

fn follows(before: &Table, after: &Table) -> bool {
    before
        .rows
        .last()
        .zip(after.rows.first())
        .is_some_and(|(last, first)| last.page < first.page)
}

fn texts(row: &Row) -> Vec<String> {
    row.filled()
        .map(|cell| cell.lines.iter().map(Line::text).join(" "))
        .collect()
}

/// Whether the later table's first row is another header: it is bold, or all words above a row of figures.
fn has_own_header(before: &Table, after: &Table) -> bool {
    let Some(first) = after.rows.first() else { return false };
    let has_digits = |row: &Row| texts(row).concat().contains(|c: char| c.is_ascii_digit());

    let is_words = first.filled().count() == after.columns()
        && !has_digits(first)
        && after.rows.len() > 2
        && after.rows.iter().skip(1).all(has_digits);
    (first.is_bold() || is_words) && !before.rows.iter().take(3).any(|row| texts(row) == texts(first))
}

/// A sheet that is too wide for a page is printed on two, with each row at the same height on both.
fn is_to_the_right(before: &Table, after: &Table) -> bool {
    let height = |row: &Row| row.lines().map(|line| line.baseline).fold(0.0, f64::max);
    let are_level = |(a, b): (&Row, &Row)| (height(a) - height(b)).abs() < 1.0;
    let shares_captions = before
        .rows
        .first()
        .zip(after.rows.first())
        .is_some_and(|(a, b)| texts(a).iter().any(|text| texts(b).contains(text)));
    before.rows.len() == after.rows.len()
        && before.rows.iter().zip(&after.rows).all(are_level)
        && has_own_header(before, after)
        && !shares_captions
}

/// A row that the page's end has cut in two is put together again.
fn append(table: &mut Table, more: Table) {
    let header = table.rows.first().map(texts);
    let mut rows = more
        .rows
        .into_iter()
        .skip_while(|row| Some(texts(row)) == header)
        .peekable();
    let is_rest = |row: &Row| {
        let runs_on = |cell: &Cell| cell.lines.first().is_some_and(Line::starts_in_lower_case);
        row.filled().all(runs_on) || (row.filled().all(|cell| cell.column > 0) && row.filled().any(runs_on))
    };
    if let Some(last) = table.rows.last_mut().filter(|last| !is_rest(last))
        && let Some(rest) = rows.next_if(|row| {
            is_rest(row)
                && row
                    .cells
                    .iter()
                    .all(|cell| last.cells.iter().any(|own| own.column == cell.column))
        })
    {
        for cell in rest.cells {
            last.cells
                .iter_mut()
                .filter(|own| own.column == cell.column)
                .for_each(|own| own.lines.extend(cell.lines.clone()));
        }
    }
    table.rows.extend(rows);
}
