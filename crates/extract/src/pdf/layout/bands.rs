//! Pieces of a page that are level with each other, and the gutters that run down between them.

use hayro::kurbo::Rect;
use itertools::Itertools;

use crate::pdf::{line::Line, region::Table};

/// In ems.
const NARROWEST_GUTTER: f64 = 0.5;
/// In ems. Across a wider gap, what stands side by side is something new.
const WIDEST_ROW_GAP: f64 = 4.0;
/// No page has a longer table. It bounds the time that a page of scattered letters takes.
const LONGEST_RUN: usize = 300;

pub enum Piece {
    Text(Line),
    /// With the bounds of its rules.
    Table(Table, Rect),
}

pub struct Band {
    pub pieces: Vec<Piece>,
    pub area: Rect,
    /// Where it has anything, from the left.
    pub stretches: Vec<Stretch>,
}

pub type Stretch = (f64, f64);

pub struct Gutter {
    pub start: f64,
    pub end: f64,
}

impl Piece {
    pub fn area(&self) -> Rect {
        match self {
            Self::Text(line) => line.area,
            Self::Table(_, area) => *area,
        }
    }

    pub fn line(&self) -> Option<&Line> {
        match self {
            Self::Text(line) => Some(line),
            Self::Table(..) => None,
        }
    }

    /// Its place in the order of painting.
    pub fn order(&self) -> usize {
        let line = match self {
            Self::Text(line) => Some(line),
            Self::Table(table, _) => table.lines().next(),
        };
        line.and_then(|line| line.words.first()).map_or(0, |word| word.order)
    }
}

impl Band {
    pub fn lines(&self) -> impl Iterator<Item = &Line> {
        self.pieces.iter().filter_map(Piece::line)
    }

    pub fn size(&self) -> f64 {
        self.lines().map(|line| line.size).reduce(f64::min).unwrap_or(10.0)
    }

    pub fn is_divided(&self) -> bool {
        self.stretches.len() > 1
    }
}

impl Gutter {
    pub fn has_on_its_left(&self, piece: &Piece) -> bool {
        piece.area().x0 < self.start
    }

    /// Whether too little of it would be left beside these stretches.
    pub fn is_closed_by(&self, stretches: &[Stretch], size: f64) -> bool {
        let narrowest = size * NARROWEST_GUTTER;
        stretches
            .iter()
            .any(|(start, end)| *start < self.start + narrowest && *end > self.end - narrowest)
    }
}

/// From the top.
pub fn of(mut pieces: Vec<Piece>) -> Vec<Band> {
    pieces.sort_by(|a, b| a.area().y0.total_cmp(&b.area().y0));
    let mut bands: Vec<Band> = Vec::new();
    for piece in pieces {
        let area = piece.area();
        match bands.last_mut() {
            Some(band) if band.area.y1 - area.y0 > area.height().min(band.area.height()) * 0.2 => {
                band.area = band.area.union(area);
                band.pieces.push(piece);
            }
            _ => bands.push(Band {
                pieces: vec![piece],
                area,
                stretches: vec![],
            }),
        }
    }
    for band in &mut bands {
        band.stretches = merged(
            band.pieces.iter().map(|piece| (piece.area().x0, piece.area().x1)),
            band.size(),
        );
    }
    bands
}

pub fn merged(stretches: impl Iterator<Item = Stretch>, size: f64) -> Vec<Stretch> {
    let in_order = stretches.sorted_by(|a, b| a.0.total_cmp(&b.0));
    in_order
        .coalesce(|a, b| {
            if b.0 - a.1 < size * NARROWEST_GUTTER {
                Ok((a.0, a.1.max(b.1)))
            } else {
                Err((a, b))
            }
        })
        .collect()
}

pub fn gutters(stretches: &[Stretch]) -> Vec<Gutter> {
    stretches
        .iter()
        .tuple_windows()
        .map(|(left, right)| Gutter {
            start: left.1,
            end: right.0,
        })
        .collect()
}

/// How many of the first bands have a gutter in common, and the gutters that run through all of those.
pub fn side_by_side(bands: &[Band]) -> (usize, Vec<Gutter>) {
    let Some(first) = bands.first().filter(|first| first.is_divided()) else {
        return (0, vec![]);
    };
    let mut filled = first.stretches.clone();
    let mut length = 1;
    for (above, band) in bands.iter().take(LONGEST_RUN).tuple_windows() {
        let size = band.size();
        let with_band = merged(filled.iter().chain(&band.stretches).copied(), size);
        // A lone line across a gutter is a heading or a paragraph, but a cell of a row may span columns.
        let is_across = gutters(&filled)
            .iter()
            .any(|gutter| gutter.is_closed_by(&band.stretches, size));
        if with_band.len() < 2
            || (is_across && !band.is_divided())
            || band.area.y0 - above.area.y1 > size * WIDEST_ROW_GAP
        {
            break;
        }
        filled = with_band;
        length += 1;
    }
    (length, gutters(&filled))
}
