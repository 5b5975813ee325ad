//! The range of figures that a cell covers, such as "5 to 9", "up to 5,000" or "10+".

use std::ops::{Bound, RangeBounds};

use citewell_core::{document::Cell, text::Language};
use itertools::Itertools;

use crate::answer::{
    figures::{Piece, Unit, figures, pieces},
    word_lists::{ABOVE, AT_LEAST, AT_MOST, BELOW, OR_LESS, OR_MORE, Phrases, THROUGH},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Band {
    low: Bound<f64>,
    high: Bound<f64>,
}

impl Band {
    const ANY: Self = Self {
        low: Bound::Unbounded,
        high: Bound::Unbounded,
    };

    pub fn of(cell: Cell, language: Language) -> Option<Self> {
        let is_unit = |piece: &Piece| Unit::named(piece.word()).is_some();
        let without_units = |text: &str| {
            pieces(text, language)
                .into_iter()
                .filter(|piece| !is_unit(piece))
                .collect_vec()
        };
        let value = without_units(cell.value);
        let band = match value.as_slice() {
            [Piece::Number(figure)] => Self::by_header(&text_of(&without_units(cell.caption?)), *figure),
            _ => Self::by_words(&value),
        };
        (band != Self::ANY).then_some(band)
    }

    pub fn of_one_figure(value: &str, language: Language) -> Option<Self> {
        let figure = figures(value, language)
            .into_iter()
            .exactly_one()
            .ok()
            .filter(|_| value.split(' ').count() <= 2)?;
        Some(Self {
            low: Bound::Included(figure.value),
            high: Bound::Included(figure.value),
        })
    }

    /// As in a column "From", "To" or "Up to (EUR)".
    fn by_header(header: &str, figure: f64) -> Self {
        let says = |phrases: Phrases| phrases.occurs_in(header);
        let mut band = Self::ANY;
        band.bound(says, figure);
        if band == Self::ANY && header.split(' ').any(|word| word == "to") {
            band.high = Bound::Included(figure);
        }
        band
    }

    fn by_words(pieces: &[Piece]) -> Self {
        let mut band = Self::ANY;
        for (index, piece) in pieces.iter().enumerate() {
            let Piece::Number(figure) = *piece else { continue };
            let (before, rest) = pieces.split_at(index);
            let [leading, following] = [before, rest.get(1..).unwrap_or_default()].map(text_of);
            let follows = |phrases: Phrases| {
                phrases
                    .iter()
                    .any(|phrase| format!("{following} ").starts_with(&format!("{phrase} ")))
            };
            match before {
                [.., Piece::Number(low), Piece::Word(through)] if THROUGH.has(through) && *low < figure => {
                    if band.low == Bound::Unbounded {
                        band.low = Bound::Included(*low);
                    }
                    band.high = Bound::Included(figure);
                }
                _ if follows(OR_MORE) => band.low = Bound::Included(figure),
                _ if follows(OR_LESS) => band.high = Bound::Included(figure),
                _ => band.bound(|phrases| phrases.ending(&leading).is_some(), figure),
            }
        }
        band
    }

    /// Sets the end that some words name, unless it is set.
    fn bound(&mut self, says: impl Fn(Phrases) -> bool, figure: f64) {
        let (end, bound) = match [AT_MOST, BELOW, AT_LEAST, ABOVE].map(says) {
            [true, ..] => (&mut self.high, Bound::Included(figure)),
            [_, true, ..] => (&mut self.high, Bound::Excluded(figure)),
            [.., true, _] => (&mut self.low, Bound::Included(figure)),
            [.., true] => (&mut self.low, Bound::Excluded(figure)),
            _ => return,
        };
        if *end == Bound::Unbounded {
            *end = bound;
        }
    }

    /// With the upper end from the next cell, as in the columns "From" and "To".
    pub fn ending_at(self, next: Option<Self>) -> Self {
        match next {
            Some(Self {
                low: Bound::Unbounded,
                high,
            }) if self.high == Bound::Unbounded && self.ends().0 < (Self { high, ..self }).ends().1 => {
                Self { high, ..self }
            }
            _ => self,
        }
    }

    pub fn holds(self, figure: f64) -> bool {
        (self.low, self.high).contains(&figure)
    }

    /// Whether it is a later step of the same scale: where "up to 500" holds, "up to 5,000" isn't meant.
    pub fn extends(self, other: Self) -> bool {
        let ((low, high), (other_low, other_high)) = (self.ends(), other.ends());
        (low == other_low && high > other_high) || (high == other_high && low < other_low)
    }

    pub fn precedes(self, other: Self) -> bool {
        self.ends().0 <= other.ends().0 && self.ends().1 <= other.ends().1
    }

    fn ends(self) -> (f64, f64) {
        let end = |bound, otherwise| match bound {
            Bound::Included(figure) | Bound::Excluded(figure) => figure,
            Bound::Unbounded => otherwise,
        };
        (end(self.low, 0.0), end(self.high, f64::INFINITY))
    }
}

fn text_of(pieces: &[Piece]) -> String {
    let word = |piece: &Piece| {
        if piece.word().is_empty() {
            "#".to_owned()
        } else {
            piece.word().to_owned()
        }
    };
    pieces.iter().map(word).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_band_holds_its_ends_only_where_its_words_say_so() {
        for (caption, value, inside, outside) in [
            ("Service", "5 to 9 years", [5.0, 9.0], [4.0, 10.0]),
            ("Amount", "€5,001–€25,000", [5001.0, 25_000.0], [5000.0, 25_001.0]),
            ("Amount", "Over $150, up to $500", [151.0, 500.0], [150.0, 501.0]),
            ("Amount", "less than 2", [0.0, 1.5], [2.0, 3.0]),
            ("Amount", "not more than 2", [0.0, 2.0], [2.5, 3.0]),
            ("Service", "10 years or more", [10.0, 40.0], [9.0, 0.0]),
            ("Seats", "50+", [50.0, 51.0], [49.0, 0.0]),
            ("Up to (EUR)", "500", [1.0, 500.0], [501.0, 600.0]),
        ] {
            let band = Band::of(
                Cell {
                    caption: Some(caption),
                    value,
                },
                Language::English,
            )
            .unwrap();
            assert!(inside.iter().all(|&figure| band.holds(figure)), "{value}");
            assert!(!outside.iter().any(|&figure| band.holds(figure)), "{value}");
        }
        assert_eq!(
            Band::of(
                Cell {
                    caption: Some("Leave"),
                    value: "27 days"
                },
                Language::English
            ),
            None
        );
    }
}
