//! Regions from the places of words alone: columns, and tables with rules or without.

mod aligned;
mod bands;
mod ruled;

use hayro::kurbo::Rect;
use itertools::{Either, Itertools};

use self::bands::{Band, Gutter, Piece};
use super::{
    line::{self, Line},
    markers,
    page::{Drawing, Word},
    region::{Content, Role},
};

const MAX_NESTING: usize = 8;
/// In points.
const NARROWEST_GAP_BETWEEN_TABLES: f64 = 12.0;
/// Lines of prose have at least this many words on average.
const WORDS_OF_PROSE: f64 = 4.0;

struct Layout<'a> {
    drawing: &'a Drawing,
    page: u32,
    contents: Vec<Content>,
    /// The text since the last table or column break.
    open: Vec<Word>,
}

/// In reading order.
pub fn arrange(mut words: Vec<Word>, drawing: &Drawing, page: u32) -> Vec<Content> {
    if words.is_empty() {
        return vec![];
    }
    let tables = ruled::take_tables(&mut words, &drawing.rules, page);
    let (sideways, level): (Vec<_>, Vec<_>) = words.into_iter().partition(|word| word.is_sideways);
    let mut layout = Layout {
        drawing,
        page,
        contents: vec![],
        open: vec![],
    };
    layout.add(pieces_of(level, tables), 0);
    layout.contents.extend(
        sideways
            .into_iter()
            .map(|word| Content::Text(vec![Line::new(vec![word])], Role::Paragraph)),
    );
    layout.contents
}

fn pieces_of(words: Vec<Word>, tables: Vec<Piece>) -> Vec<Piece> {
    let fragments = line::lines(words).into_iter().flat_map(Line::fragments);
    fragments.map(Piece::Text).chain(tables).collect()
}

/// The lines of one column by themselves may join what those across the page kept apart.
fn regrouped(pieces: Vec<Piece>) -> Vec<Piece> {
    let (lines, tables): (Vec<_>, _) = pieces.into_iter().partition_map(|piece| match piece {
        Piece::Text(line) => Either::Left(line.words),
        table => Either::Right(table),
    });
    pieces_of(lines.concat(), tables)
}

impl Layout<'_> {
    /// Takes the pieces of one column.
    fn add(&mut self, pieces: Vec<Piece>, nesting: usize) {
        let mut rest = bands::of(pieces);
        while !rest.is_empty() {
            let (length, gutters) = bands::side_by_side(&rest);
            let run = rest.get(..length).unwrap_or_default();
            match gutters
                .iter()
                .find(|gutter| divides_columns(gutter, run) || divides_tables(gutter, run, self.drawing))
                .filter(|_| nesting < MAX_NESTING)
            {
                Some(gutter) => {
                    let length = length - after_the_columns(gutter, run);
                    let pieces = rest.drain(..length).flat_map(|band| band.pieces);
                    let (left, right) = pieces.partition(|piece| gutter.has_on_its_left(piece));
                    self.close();
                    self.add(regrouped(left), nesting + 1);
                    self.add(regrouped(right), nesting + 1);
                }
                None => match aligned::table(run, self.drawing, self.page) {
                    Some((table, length)) => {
                        rest.drain(..length);
                        self.close();
                        self.contents.push(Content::Table(table));
                    }
                    None => rest.remove(0).pieces.into_iter().for_each(|piece| self.push(piece)),
                },
            }
        }
        self.close();
    }

    fn push(&mut self, piece: Piece) {
        match piece {
            Piece::Text(line) => self.open.extend(line.words),
            Piece::Table(table, _) => {
                self.close();
                self.contents.push(Content::Table(table));
            }
        }
    }

    fn close(&mut self) {
        if !self.open.is_empty() {
            self.contents.push(Content::Text(
                line::lines(std::mem::take(&mut self.open)),
                Role::Unknown,
            ));
        }
    }
}

/// Whether each side of a gutter is read by itself, where a table is read across it.
fn divides_columns(gutter: &Gutter, run: &[Band]) -> bool {
    let pieces = || run.iter().flat_map(|band| &band.pieces);
    let (left, right): (Vec<_>, Vec<_>) = pieces()
        .filter_map(Piece::line)
        .partition(|line| line.area.x0 < gutter.start);
    if pieces().any(|piece| piece.line().is_none()) {
        return run
            .iter()
            .any(|band| band.pieces.len() > 1 && band.pieces.iter().any(|piece| piece.line().is_none()))
            || (left.len() > 2 && right.len() > 2 && crossings(gutter, run) <= 2);
    }
    if left.len() < 2 || right.len() < 2 {
        return false;
    }
    let share = |lines: &[&Line], is_so: &dyn Fn(&Line) -> bool| {
        lines.iter().filter(|line| is_so(line)).count() as f64 / lines.len() as f64
    };
    let is_prose = |lines: &[&Line]| {
        lines.iter().map(|line| line.words.len()).sum::<usize>() as f64 >= lines.len() as f64 * WORDS_OF_PROSE
    };
    let has_bullets = |lines: &[&Line]| {
        share(lines, &|line| {
            markers::is_bullet(line.first_word()) && line.words.len() > 1
        }) >= 0.25
    };
    let runs_on =
        |lines: &[&Line]| is_prose(lines) && lines.len() > 3 && share(lines, &Line::starts_in_lower_case) >= 0.5;
    let (fewer, more) = if left.len() < right.len() {
        (&left, &right)
    } else {
        (&right, &left)
    };
    let are_level = share(fewer, &|line| {
        more.iter().any(|other| (other.baseline - line.baseline).abs() < 1.0)
    }) > 0.8;
    // Programs paint columns one after the other, and tables row by row.
    let is_painted_by_column = crossings(gutter, run) <= 2 + fewer.len() / 8;
    let width = |lines: &[&Line]| crate::pdf::region::bounds(lines.iter().copied()).width();
    let are_alike = (0.8..1.25).contains(&(width(&left) / width(&right)));
    (is_painted_by_column
        && (!are_level
            || (is_prose(&left) && is_prose(&right))
            || runs_on(&left)
            || runs_on(&right)
            || has_bullets(&left)
            || has_bullets(&right)))
        || (has_bullets(&left) && has_bullets(&right))
        || (runs_on(&left) && runs_on(&right) && are_alike && are_level && fewer.len() * 5 > more.len() * 4)
}

/// Whether it parts two tables: they have the same header, or each has rules that stop short of the other's.
fn divides_tables(gutter: &Gutter, run: &[Band], drawing: &Drawing) -> bool {
    let sides = |band: &Band| -> (Vec<_>, Vec<_>) {
        let lines = band.lines().sorted_by(|a, b| a.area.x0.total_cmp(&b.area.x0));
        lines.partition_map(|line| {
            if line.area.x0 < gutter.start {
                Either::Left(line.text())
            } else {
                Either::Right(line.text())
            }
        })
    };
    let mut headers = run
        .iter()
        .take(2)
        .map(sides)
        .filter(|(left, right)| left.len() > 1 && right.len() > 1)
        .peekable();
    let Some(area) = run
        .iter()
        .map(|band| band.area)
        .reduce(|a, b| a.union(b))
        .filter(|_| headers.peek().is_some())
    else {
        return false;
    };
    let rules = drawing
        .rules
        .iter()
        .filter(|rule| rule.width() > rule.height() && rule.overlaps(area));
    let (left, right): (Vec<&Rect>, Vec<&Rect>) = rules.partition(|rule| rule.x0 < gutter.start);
    let end = left.iter().map(|rule| rule.x1).fold(f64::MIN, f64::max);
    let are_ruled_apart =
        left.len() > 1 && right.len() > 1 && right.iter().all(|rule| rule.x0 > end + NARROWEST_GAP_BETWEEN_TABLES);
    // Captions that repeat under wider ones, and after a column of names, are one table's.
    are_ruled_apart
        || headers.any(|(left, right)| {
            left == right && left.iter().all(|text| text.contains(char::is_alphabetic)) && starts_at_its_header(run)
        })
}

fn starts_at_its_header(run: &[Band]) -> bool {
    let widths = run.iter().skip(1).take(2).map(|band| band.stretches.len());
    widths.clone().all_equal() && widths.max().is_some_and(|width| width.is_multiple_of(2))
}

/// How often the painting goes from one side of the gutter to the other.
fn crossings(gutter: &Gutter, run: &[Band]) -> usize {
    let pieces = run
        .iter()
        .flat_map(|band| &band.pieces)
        .sorted_by_key(|piece| piece.order());
    pieces
        .map(|piece| gutter.has_on_its_left(piece))
        .dedup()
        .count()
        .saturating_sub(1)
}

/// How many bands at the end are on the left alone and were painted after the right column, as the next heading is.
fn after_the_columns(gutter: &Gutter, run: &[Band]) -> usize {
    let right = run
        .iter()
        .flat_map(|band| &band.pieces)
        .filter(|piece| !gutter.has_on_its_left(piece));
    let last = right.map(Piece::order).max();
    let follows = |band: &&Band| {
        band.pieces
            .iter()
            .all(|piece| gutter.has_on_its_left(piece) && Some(piece.order()) > last)
    };
    let following = run.iter().rev().take_while(follows).count();
    // Where lines are painted across the page, the left column may simply be the longer.
    let gaps = run
        .iter()
        .tuple_windows()
        .map(|(above, below)| below.area.y0 - above.area.y1 > below.size() * 0.8);
    let goes_on = gaps
        .skip((run.len() - following).saturating_sub(1))
        .take_while(|is_wide| !is_wide)
        .count();
    following.saturating_sub(goes_on)
}
