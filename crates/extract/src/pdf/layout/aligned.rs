//! A table that only the alignment of its cells marks out.

use itertools::Itertools;

use super::bands::{self, Band, Stretch};
use crate::pdf::{
    line::{self, Line},
    page::Drawing,
    region::{Cell, Row, Table},
};

/// In ems. The lines of one cell are no further apart.
const WIDEST_LINE_GAP: f64 = 0.7;

/// The table that these bands begin with, and how many of them it takes.
pub fn table(run: &[Band], drawing: &Drawing, page: u32) -> Option<(Table, usize)> {
    let run = run.get(..length(run))?;
    if run.iter().filter(|band| band.is_divided()).count() < 2 {
        return None;
    }
    let columns = columns(run);
    let grouped = rows(run, &columns, drawing);
    let gaps = grouped
        .iter()
        .tuple_windows()
        .filter_map(|(above, below)| Some(gap(above.last()?, below.first()?)))
        .collect_vec();
    let usual = gaps
        .iter()
        .copied()
        .sorted_by(f64::total_cmp)
        .nth(gaps.len() / 2)
        .unwrap_or_default();
    let mut rows = Vec::new();
    for (gap, bands) in [usual].into_iter().chain(gaps).zip(grouped) {
        // Another table may begin after an empty line.
        rows.extend((gap > usual + 1.0).then(|| Row { page, cells: vec![] }));
        rows.push(row(bands, &columns, page));
    }
    let has_rows = rows.iter().filter(|row| row.filled().count() > 1).count() > 1;
    has_rows.then_some((Table { rows }, run.len()))
}

fn gap(above: &Band, below: &Band) -> f64 {
    (below.area.y0 - above.area.y1) / below.size()
}

/// It ends before a table with rules, a larger heading, and lone lines that aren't the rest of its last row.
fn length(run: &[Band]) -> usize {
    let size = run.iter().take(2).map(Band::size).fold(0.0, f64::max);
    let belongs =
        |band: &&Band| band.lines().count() == band.pieces.len() && (band.is_divided() || band.size() < size * 1.1);
    let run = run.iter().take_while(belongs).collect_vec();
    let Some(last) = run.iter().rposition(|band| band.is_divided()) else {
        return 0;
    };
    let left = run.iter().map(|band| band.area.x0).fold(f64::MAX, f64::min);
    let wraps = |(above, below): &(&&Band, &&Band)| {
        gap(above, below) < WIDEST_LINE_GAP
            && (below.area.x0 > left + below.size() * 3.0 || below.lines().all(Line::starts_in_lower_case))
    };
    last + 1 + run.iter().skip(last).tuple_windows().take_while(wraps).count()
}

/// The rows with the most cells say where the columns are, and the others may only widen them.
fn columns(run: &[Band]) -> Vec<Stretch> {
    let mut columns: Vec<Stretch> = Vec::new();
    for band in run.iter().sorted_by_key(|band| std::cmp::Reverse(band.stretches.len())) {
        for stretch in &band.stretches {
            if !bands::gutters(&columns)
                .iter()
                .any(|gutter| gutter.is_closed_by(&[*stretch], band.size()))
            {
                columns = bands::merged(columns.into_iter().chain([*stretch]), band.size());
            }
        }
    }
    // A caption that is centred may miss the short values under it, which stand to its left or its right.
    let is_in = |bands: &[Band], column: &Stretch| {
        bands
            .iter()
            .flat_map(|band| &band.stretches)
            .any(|own| own.0 < column.1 && column.0 < own.1)
    };
    let (header, body) = run.split_at_checked(1).unwrap_or_default();
    let are_one = |a: &Stretch, b: &Stretch| {
        let is_pair = |caption: &Stretch, values: &Stretch| !is_in(body, caption) && !is_in(header, values);
        is_pair(a, b) || (is_pair(b, a) && Some(a) != columns.first())
    };
    columns
        .iter()
        .copied()
        .coalesce(|a, b| if are_one(&a, &b) { Ok((a.0, b.1)) } else { Err((a, b)) })
        .collect()
}

/// The first column that a line is in, and how many it reaches.
fn place(line: &Line, columns: &[Stretch]) -> (usize, usize) {
    let first = columns
        .partition_point(|column| column.1 < line.area.x0)
        .min(columns.len().saturating_sub(1));
    let end = columns.partition_point(|column| column.0 <= line.area.x1);
    (first, end.saturating_sub(first).max(1))
}

/// Groups the bands of each row, whose cells may wrap.
fn rows<'a>(run: &'a [Band], columns: &[Stretch], drawing: &Drawing) -> Vec<&'a [Band]> {
    let (left, right) = (
        columns.first().map_or(0.0, |first| first.1),
        columns.last().map_or(0.0, |last| last.0),
    );
    let marks = drawing
        .rules
        .iter()
        .chain(&drawing.shading)
        .filter(|mark| mark.x0 < left && mark.x1 > left.min(right) - 1.0 && mark.width() > mark.height().min(20.0));
    let edges = marks.flat_map(|mark| [mark.y0, mark.y1]).collect_vec();
    let is_ruled_off = |above: &Band, below: &Band| {
        edges
            .iter()
            .any(|edge| (above.area.y1 - 0.5..below.area.y0 + 0.5).contains(edge))
    };
    let pairs = || run.iter().tuple_windows();
    let has_ruled_rows = pairs().filter(|(above, below)| is_ruled_off(above, below)).count() >= 2;
    let widest = pairs()
        .skip(1)
        .map(|(above, below)| gap(above, below))
        .fold(0.0, f64::max);

    let is_one_row = |above: &Band, below: &Band| {
        let gap = gap(above, below);
        let is_full = below.stretches.len() == columns.len();
        let is_figure = |line: &Line| !line.text().contains(char::is_alphabetic);
        let has_figures_again = below.lines().filter(|line| is_figure(line)).any(|line| {
            above
                .lines()
                .any(|other| is_figure(other) && place(other, columns) == place(line, columns))
        });
        let first = below.lines().find(|line| place(line, columns).0 == 0);
        let goes_on = first.map_or(
            below.lines().any(Line::starts_in_lower_case) || !is_full,
            Line::starts_in_lower_case,
        );
        let has_a_value = above
            .lines()
            .flat_map(|line| &line.words)
            .any(|word| word.ends_paragraph);
        if is_ruled_off(above, below) || has_a_value || has_figures_again || gap > WIDEST_LINE_GAP {
            false
        } else if has_ruled_rows || gap < widest - 0.25 {
            !is_full || goes_on || gap < widest - 0.25 && has_ruled_rows
        } else {
            goes_on
                && (!is_full
                    || below.lines().all(Line::starts_in_lower_case) && !above.lines().all(Line::starts_in_lower_case))
        }
    };
    run.chunk_by(is_one_row).collect()
}

fn row(bands: &[Band], columns: &[Stretch], page: u32) -> Row {
    let placed = bands
        .iter()
        .flat_map(Band::lines)
        .map(|line| (place(line, columns), line));
    let mut cells: Vec<Cell> = Vec::new();
    for ((column, span), line) in placed.sorted_by_key(|((column, _), _)| *column) {
        match cells.last_mut() {
            Some(cell) if column < cell.column + cell.span => {
                cell.span = cell.span.max(column + span - cell.column);
                cell.lines.push(line.clone());
            }
            _ => cells.push(Cell {
                column,
                span,
                lines: vec![line.clone()],
                is_header: false,
            }),
        }
    }
    for cell in &mut cells {
        cell.lines = line::lines(cell.lines.drain(..).flat_map(|line| line.words).collect());
    }
    Row { page, cells }
}
