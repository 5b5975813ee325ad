//! Tables whose cells have lines around them.

use std::collections::BTreeMap;

use hayro::kurbo::{Point, Rect};
use itertools::Itertools;

use super::bands::Piece;
use crate::pdf::{
    line::{self, Line},
    page::Word,
    region::{Cell, Row, Table},
};

/// In points. Rules that are this near each other meet, or are one.
const NEAR: f64 = 3.0;
/// More rules than this on a page, once they are joined, or more cells in a grid, make a drawing.
const MAX_RULES: usize = 1500;
const MAX_CELLS: usize = 20_000;
/// A cell with more lines is a frame around the page's text. So are a third as many, in most cells of a short grid.
const MOST_LINES: usize = 40;

/// A straight line, either across the page or down it.
#[derive(Clone, Copy)]
struct Rule {
    at: f64,
    from: f64,
    to: f64,
}

/// Rules that meet.
#[derive(Default)]
struct Grid {
    across: Vec<Rule>,
    down: Vec<Rule>,
}

/// Takes their words out of `words`.
pub fn take_tables(words: &mut Vec<Word>, rules: &[Rect], page: u32) -> Vec<Piece> {
    let (across, down): (Vec<&Rect>, Vec<&Rect>) = rules.iter().partition(|rule| rule.width() > rule.height());
    let across = joined(across.iter().map(|rule| Rule {
        at: rule.center().y,
        from: rule.x0,
        to: rule.x1,
    }));
    let down = joined(down.iter().map(|rule| Rule {
        at: rule.center().x,
        from: rule.y0,
        to: rule.y1,
    }));
    if across.len() + down.len() > MAX_RULES {
        return vec![];
    }
    let mut tables = Vec::new();
    // The smallest first, since a table may stand inside a frame.
    for grid in grids(across, down)
        .into_iter()
        .sorted_by(|a, b| a.area().area().total_cmp(&b.area().area()))
    {
        let area = grid.area();
        let is_inside = |word: &Word| area.contains(word.area.center());
        if let Some(table) = grid.table(words.iter().filter(|word| is_inside(word)), page) {
            words.retain(|word| !is_inside(word));
            tables.push(Piece::Table(table, area));
        }
    }
    tables
}

/// Programs draw a table's rules cell by cell, and often twice.
fn joined(rules: impl Iterator<Item = Rule>) -> Vec<Rule> {
    let rules = rules.sorted_by(|a, b| a.at.total_cmp(&b.at)).collect_vec();
    let mut joined = Vec::new();
    for in_line in rules.chunk_by(|a, b| b.at - a.at < NEAR / 2.0) {
        let in_order = in_line.iter().copied().sorted_by(|a, b| a.from.total_cmp(&b.from));
        joined.extend(in_order.coalesce(|a, b| {
            if b.from - a.to < NEAR {
                Ok(Rule {
                    to: a.to.max(b.to),
                    ..a
                })
            } else {
                Err((a, b))
            }
        }));
    }
    joined
}

impl Rule {
    fn reaches(&self, place: f64) -> bool {
        (self.from - NEAR..self.to + NEAR).contains(&place)
    }

    fn meets(&self, other: &Self) -> bool {
        self.reaches(other.at) && other.reaches(self.at)
    }
}

fn grids(mut across: Vec<Rule>, mut down: Vec<Rule>) -> Vec<Grid> {
    let mut grids = Vec::new();
    while let Some(first) = down.pop() {
        let mut grid = Grid::default();
        let mut new_down = vec![first];
        while !new_down.is_empty() {
            let new_across = across
                .extract_if(.., |rule| new_down.iter().any(|other| rule.meets(other)))
                .collect_vec();
            grid.down.append(&mut new_down);
            new_down = down
                .extract_if(.., |rule| new_across.iter().any(|other| rule.meets(other)))
                .collect();
            grid.across.extend(new_across);
        }
        if !grid.across.is_empty() {
            grids.push(grid);
        }
    }
    grids
}

/// Where the rules of one direction are, and where the others end, since a table may be open at its sides.
fn edges(own: &[Rule], others: &[Rule]) -> Vec<f64> {
    let ends = others
        .iter()
        .flat_map(|rule| [rule.from, rule.to])
        .minmax()
        .into_option();
    let places = own
        .iter()
        .map(|rule| rule.at)
        .chain(ends.into_iter().flat_map(|(first, last)| [first, last]));
    places
        .sorted_by(f64::total_cmp)
        .dedup_by(|a, b| (b - a).abs() < NEAR)
        .collect()
}

impl Grid {
    fn area(&self) -> Rect {
        let across = self
            .across
            .iter()
            .map(|rule| Rect::new(rule.from, rule.at, rule.to, rule.at));
        let down = self
            .down
            .iter()
            .map(|rule| Rect::new(rule.at, rule.from, rule.at, rule.to));
        across.chain(down).reduce(|a, b| a.union(b)).unwrap_or_default()
    }

    /// Absent if its rules are a frame, a chart or a diagram.
    fn table<'a>(&self, words: impl Iterator<Item = &'a Word>, page: u32) -> Option<Table> {
        let xs = edges(&self.down, &self.across);
        let ys = edges(&self.across, &self.down);
        let columns = xs
            .len()
            .checked_sub(1)
            .filter(|columns| *columns > 1 && columns * ys.len() <= MAX_CELLS)?;
        let owners = self.owners(&xs, &ys);
        let slot = |edges: &[f64], place: f64| {
            edges
                .partition_point(|edge| *edge <= place)
                .clamp(1, edges.len().max(2) - 1)
                - 1
        };
        let mut contents = BTreeMap::<usize, Vec<Word>>::new();
        for word in words {
            let Point { x, y } = word.area.center();
            let owner = owners.get(slot(&ys, y) * columns + slot(&xs, x))?;
            contents.entry(*owner).or_default().push(word.clone());
        }
        let contents: BTreeMap<_, _> = contents
            .into_iter()
            .map(|(owner, words)| (owner, line::lines(words)))
            .collect();
        let longer_than = |most: usize| contents.values().filter(|lines| lines.len() > most).count();
        if longer_than(MOST_LINES) > 0 || (ys.len() <= 3 && longer_than(MOST_LINES / 3) * 2 > contents.len()) {
            return None;
        }

        let mut rows = Vec::new();
        for (index, slots) in owners.chunks(columns).enumerate() {
            // A rule beside the table's cells, as between a shaded cell and its padding, begins no row.
            let begins_a_cell = slots
                .iter()
                .any(|owner| owner / columns == index && contents.contains_key(owner));
            let mut cells = Vec::new();
            for (span, (column, owner)) in slots.iter().enumerate().dedup_by_with_count(|a, b| a.1 == b.1) {
                cells.push(Cell {
                    column,
                    span,
                    lines: contents.get(owner).cloned().unwrap_or_default(),
                    is_header: false,
                });
            }
            if begins_a_cell {
                rows.extend(split_into_lines(Row { page, cells }));
            }
        }
        rows.iter()
            .any(|row| row.filled().count() > 1)
            .then_some(Table { rows })
    }

    /// For each place in the grid, row by row, the first place of the cell that it is part of.
    fn owners(&self, xs: &[f64], ys: &[f64]) -> Vec<usize> {
        let columns = xs.len().saturating_sub(1);
        let is_ruled = |rules: &[Rule], at: f64, middle: f64| {
            rules
                .iter()
                .any(|rule| (rule.at - at).abs() < NEAR && (rule.from..rule.to).contains(&middle))
        };
        let mut owners: Vec<usize> = Vec::new();
        for (top, bottom) in ys.iter().tuple_windows() {
            for (column, (left, right)) in xs.iter().tuple_windows().enumerate() {
                let before = owners
                    .last()
                    .filter(|_| column > 0 && !is_ruled(&self.down, *left, top.midpoint(*bottom)));
                let above = owners.len().checked_sub(columns).and_then(|above| owners.get(above));
                let above = above.filter(|_| !is_ruled(&self.across, *top, left.midpoint(*right)));
                owners.push(before.or(above).copied().unwrap_or(owners.len()));
            }
        }
        owners
    }
}

/// Many tables rule their columns and not their rows. That shows in a cell with a figure on each of its lines.
fn split_into_lines(row: Row) -> Vec<Row> {
    let is_figure = |line: &Line| {
        line.words.len() <= 2
            && line.text().contains(|c: char| c.is_ascii_digit())
            && !line.text().contains(char::is_alphabetic)
    };
    let figures = row
        .filled()
        .find(|cell| cell.lines.len() > 1 && cell.lines.iter().all(is_figure));
    let Some(tops) = figures.map(|cell| cell.lines.iter().map(|line| line.area.y0).collect_vec()) else {
        return vec![row];
    };
    // Two figures may be one cell's, as a price above its earlier one is.
    let are_rows = match tops.len() {
        2 => row.filled().count() > 2 && row.filled().all(|cell| cell.lines.len() == 2),
        count => row.filled().filter(|cell| cell.lines.len() >= count).count() > 1,
    };
    if !are_rows {
        return vec![row];
    }
    let row_of = |line: &Line| {
        tops.partition_point(|top| *top < line.area.center().y)
            .saturating_sub(1)
    };
    let part = |index: usize| {
        let cell = |cell: &Cell| Cell {
            lines: cell
                .lines
                .iter()
                .filter(|line| row_of(line) == index)
                .cloned()
                .collect(),
            ..*cell
        };
        Row {
            page: row.page,
            cells: row.cells.iter().map(cell).collect(),
        }
    };
    (0..tops.len()).map(part).collect()
}
