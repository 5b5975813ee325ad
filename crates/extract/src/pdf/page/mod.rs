//! The words that a reader sees on one page. Places are in points from the top left, with the text upright.

pub mod annotations;
mod font;
mod form;
mod paint;
mod shapes;
mod visibility;
mod words;

use std::f64::consts::FRAC_PI_2;

use hayro::{
    hayro_interpret::{InterpreterCache, util::TransformExt},
    hayro_syntax::page::Page as PdfPage,
    kurbo::{Affine, Rect},
};
use itertools::Itertools;

use self::paint::Paint;
pub use self::{
    paint::{Colour, Mark},
    words::{SPACE, Word},
};
use super::tally::commonest;

/// With more of its characters unknown than this, a page's text is of no use.
const MOST_UNKNOWN: f64 = 0.15;
const SHARE_OF_A_LOGO: f64 = 0.05;
/// A page with so many shapes and no words may have its letters drawn as outlines.
const SHAPES_OF_DRAWN_TEXT: usize = 20;

pub struct Page {
    /// From 1.
    pub number: u32,
    pub area: Rect,
    /// In the order of painting.
    pub words: Vec<Word>,
    pub drawing: Drawing,
    /// It has a picture that is larger than a logo.
    pub has_picture: bool,
    pub has_undecodable_text: bool,
}

/// What may mark out a table.
#[derive(Default)]
pub struct Drawing {
    /// Thin straight lines.
    pub rules: Vec<Rect>,
    /// Coloured boxes.
    pub shading: Vec<Rect>,
}

impl Page {
    pub fn read<'a>(page: &PdfPage<'a>, number: u32, cache: &InterpreterCache<'a>) -> Self {
        let mut frame = page.initial_transform(true).to_kurbo();
        let mut paint = Paint::of(page, frame, cache);
        let turns = paint.glyphs.iter().filter_map(|glyph| Some((glyph.quarter_turns?, 1)));
        if let Some(turns @ 1..) = commonest(turns) {
            frame = Affine::rotate(-FRAC_PI_2 * f64::from(turns)) * frame;
            paint = Paint::of(page, frame, cache);
        }
        let placed = |areas: Vec<Rect>| {
            areas
                .into_iter()
                .map(|area| frame.transform_rect_bbox(area))
                .collect_vec()
        };
        let covers = placed(annotations::covers(page));
        visibility::apply(&mut paint, &covers);

        let unknown = paint
            .glyphs
            .iter()
            .filter(|glyph| glyph.character == font::UNKNOWN)
            .count();
        let has_undecodable_text = unknown as f64 > paint.glyphs.len() as f64 * MOST_UNKNOWN && unknown > 10;
        let mut words = words::of(&paint.glyphs);
        if has_undecodable_text {
            words.retain(|word| !word.text.contains(font::UNKNOWN));
        }
        words::tidy(&mut words);
        words::add_drawn_bullets(&mut words, &paint.dots);
        visibility::remove_struck(&mut words, &paint.rules, &placed(annotations::strikes(page)));
        annotations::add_links(&mut words, page, frame);
        form::fill(&mut words, page, frame, &covers);

        let is_large = |area: Rect| area.area() >= paint.area.area() * SHARE_OF_A_LOGO;
        let has_picture = paint.fills.iter().any(|fill| fill.is_picture && is_large(fill.area))
            || (words.is_empty() && paint.fills.len() >= SHAPES_OF_DRAWN_TEXT);
        let is_shading =
            |fill: &&paint::Fill| fill.is_box && fill.colour.is_some_and(|colour| colour != visibility::WHITE);
        let shading = paint.fills.iter().filter(is_shading).map(|fill| fill.area).collect();
        Self {
            number,
            area: paint.area,
            words,
            drawing: Drawing {
                rules: paint.rules,
                shading,
            },
            has_picture,
            has_undecodable_text,
        }
    }
}
