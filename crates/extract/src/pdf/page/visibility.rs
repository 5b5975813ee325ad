//! Text that is no part of what a reader reads: covered, blacked out, white on white, struck through or a watermark.

use hayro::kurbo::{Point, Rect};
use itertools::Itertools;

use super::{
    paint::{Colour, Fill, Glyph, Mark, Paint},
    words::Word,
};

const SMALLEST_FONT: f64 = 1.5;
const SMALLEST_WATERMARK: f64 = 24.0;
/// A picture on this much of the page is a scan, and the text behind it is its own.
const SHARE_OF_A_SCAN: f64 = 0.7;
pub const WHITE: Colour = [u8::MAX; 3];
/// Colours that differ by less in each part can't be told apart.
const SAME_COLOUR: u8 = 6;
const BANDS: usize = 64;

enum Seen {
    Yes,
    /// Someone has hidden it, and the gap shows.
    Masked,
    No,
}

/// The fills that reach into each horizontal band of the page, in the order of painting.
struct Layers<'a> {
    page: Rect,
    bands: Vec<Vec<(usize, &'a Fill)>>,
}

/// Removes the glyphs that leave no trace, and marks those that are masked. `covers` lie over all of the content.
pub fn apply(paint: &mut Paint, covers: &[Rect]) {
    let layers = Layers::new(&paint.fills, paint.area);
    paint.glyphs.retain_mut(|glyph| match layers.seen(glyph) {
        Seen::No => false,
        seen => {
            glyph.is_masked = matches!(seen, Seen::Masked) || covers.iter().any(|cover| cover.contains(glyph.centre()));
            true
        }
    });
}

impl<'a> Layers<'a> {
    fn new(fills: &'a [Fill], page: Rect) -> Self {
        let mut layers = Self {
            page,
            bands: vec![vec![]; BANDS],
        };
        for (order, fill) in fills.iter().enumerate() {
            let reach = layers.band(fill.area.y0)..=layers.band(fill.area.y1);
            layers
                .bands
                .get_mut(reach)
                .into_iter()
                .flatten()
                .for_each(|band| band.push((order, fill)));
        }
        layers
    }

    fn band(&self, y: f64) -> usize {
        (((y - self.page.y0) / self.page.height() * BANDS as f64) as usize).min(BANDS - 1)
    }

    fn at(&self, point: Point) -> impl Iterator<Item = &(usize, &'a Fill)> {
        let band = self.bands.get(self.band(point.y)).into_iter().flatten();
        band.filter(move |(_, fill)| fill.area.contains(point))
    }

    fn seen(&self, glyph: &Glyph) -> Seen {
        if glyph.size < SMALLEST_FONT || is_watermark(glyph) || !self.page.contains(glyph.centre()) {
            return Seen::No;
        }
        let is_invisible = glyph.opacity == 0.0;
        let mut backdrop = Some(WHITE);
        let mut is_on_a_picture = false;
        let mut is_covered = false;
        for (order, fill) in self.at(glyph.centre()) {
            let is_solid = fill.is_box && fill.is_opaque && (!fill.is_blended || fill.colour.is_some_and(is_black));
            is_on_a_picture |= fill.is_picture;
            if *order < glyph.fills_before {
                backdrop = fill.colour.filter(|_| is_solid);
            } else if fill.is_picture {
                is_covered |= is_solid && !is_invisible && fill.area.area() < self.page.area() * SHARE_OF_A_SCAN;
            } else {
                is_covered |= is_solid && fill.colour.is_some();
            }
        }
        match (glyph.colour, backdrop) {
            // A scan that has been through OCR shows what its invisible text says.
            _ if is_invisible && !is_on_a_picture => Seen::No,
            _ if is_covered => Seen::Masked,
            (_, Some(backdrop)) if is_invisible && is_black(backdrop) => Seen::Masked,
            _ if is_invisible => Seen::Yes,
            (Some(ink), Some(backdrop)) if is_black(backdrop) && is_dark(ink) => Seen::Masked,
            (Some(ink), Some(backdrop)) if is_alike(ink, backdrop) => {
                if is_alike(ink, WHITE) {
                    Seen::No
                } else {
                    Seen::Masked
                }
            }
            _ => Seen::Yes,
        }
    }
}

fn is_watermark(glyph: &Glyph) -> bool {
    let is_faint = glyph.opacity > 0.0 && glyph.opacity < 0.6;
    glyph.mark == Mark::Watermark
        || (glyph.size >= SMALLEST_WATERMARK && glyph.quarter_turns.is_none())
        || (glyph.size >= 2.0 * SMALLEST_WATERMARK && is_faint)
}

fn is_black(colour: Colour) -> bool {
    colour.iter().all(|&part| part < 40)
}

/// Too dark to be read on black.
fn is_dark(colour: Colour) -> bool {
    colour.iter().all(|&part| part <= 110)
}

fn is_alike(a: Colour, b: Colour) -> bool {
    a.into_iter().zip(b).all(|(a, b)| a.abs_diff(b) < SAME_COLOUR)
}

/// Removes each word that a line or a `strikes` annotation crosses out.
pub fn remove_struck(words: &mut Vec<Word>, rules: &[Rect], strikes: &[Rect]) {
    let crosses = |rule: &Rect, word: &Word| {
        let height = (word.baseline - rule.center().y) / word.size;
        (0.18..0.5).contains(&height) && (rule.x0..rule.x1).contains(&word.area.center().x) && !word.is_sideways
    };
    let level = rules.iter().filter(|rule| rule.width() > rule.height());
    let level = level
        .sorted_by(|a, b| a.center().y.total_cmp(&b.center().y))
        .collect_vec();
    let crossing = |word: &Word| {
        let first = level.partition_point(|rule| rule.center().y < word.area.y0);
        let near = level
            .iter()
            .enumerate()
            .skip(first)
            .take_while(|(_, rule)| rule.center().y < word.baseline);
        near.filter(|(_, rule)| crosses(rule, word))
            .map(|(index, _)| index)
            .collect_vec()
    };
    let crossed = words
        .iter()
        .flat_map(|word| crossing(word).into_iter().map(|index| (index, word.area.width())));
    let crossed = crossed.into_grouping_map().sum();
    // A chart's grid line runs on far past the words that it happens to cross.
    let is_a_strike = |index: usize| {
        level
            .get(index)
            .zip(crossed.get(&index))
            .is_some_and(|(rule, words)| *words > rule.width() * 0.6)
    };
    words.retain(|word| {
        !crossing(word).into_iter().any(is_a_strike) && !strikes.iter().any(|area| area.contains(word.area.center()))
    });
}
