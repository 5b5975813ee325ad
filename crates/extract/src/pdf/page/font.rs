//! Which characters a glyph stands for, and whether its font is bold.

use hayro::{
    hayro_interpret::{font::Glyph, hayro_cmap::BfString},
    kurbo::{Line, ParamCurve},
};
use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

use crate::office::symbols;

/// For a glyph whose font doesn't say what it is.
pub const UNKNOWN: char = char::REPLACEMENT_CHARACTER;
const LIGHTEST_BOLD: u32 = 600;
/// In thousandths of an em. Regular stems are 70 to 95 wide, and bold ones 115 to 150.
const THINNEST_BOLD_STEM: f64 = 108.0;
/// Letters whose leftmost stroke is an upright stem.
const STEMMED: &str = "bfhiklmnprtuBDEFHIKLPRT";

#[derive(Default)]
pub struct Font {
    /// Without the prefix of a subset.
    name: String,
    /// Absent while the font has neither said nor shown it.
    pub is_bold: Option<bool>,
}

pub type FontKey = u128;

pub fn key(glyph: &Glyph) -> FontKey {
    match glyph {
        Glyph::Outline(glyph) => glyph.identifier().font_key(),
        Glyph::Type3(_) => 0,
    }
}

impl Font {
    pub fn of(glyph: &Glyph) -> Self {
        let Glyph::Outline(glyph) = glyph else {
            return Self::default();
        };
        let Some(data) = glyph.font_data() else {
            return Self::default();
        };
        let name = data.postscript_name.unwrap_or_default();
        let name = name.rsplit('+').next().unwrap_or_default().to_lowercase();
        let is_bold = ["bold", "black", "heavy", "demi"]
            .iter()
            .any(|weight| name.contains(weight))
            || data.weight.is_some_and(|weight| weight >= LIGHTEST_BOLD);
        Self {
            name,
            is_bold: is_bold.then_some(true),
        }
    }

    /// Many fonts don't give their name or their weight, but the width of a stem shows it.
    pub fn detect_bold(&mut self, glyph: &Glyph, character: char) {
        if let (None, Glyph::Outline(glyph)) = (self.is_bold, glyph)
            && STEMMED.contains(character)
        {
            let across = Line::new((-1000.0, 190.0), (2000.0, 190.0));
            let outline = glyph.outline();
            let edges = outline.segments().flat_map(|segment| segment.intersect_line(across));
            let edges = edges.map(|edge| across.eval(edge.line_t).x).sorted_by(f64::total_cmp);
            self.is_bold = edges
                .dedup_by(|a, b| b - a < 1.0)
                .next_tuple()
                .map(|(left, right)| right - left >= THINNEST_BOLD_STEM);
        }
    }

    pub fn characters(&self, glyph: &Glyph) -> Vec<char> {
        let stored = match glyph.as_unicode() {
            Some(BfString::Char(character)) => vec![character],
            Some(BfString::String(text)) => text.chars().collect(),
            None => vec![UNKNOWN],
        };
        let mut shown = Vec::with_capacity(stored.len());
        for character in stored {
            match character {
                'ﬀ'..='ﬆ' | '\u{fb50}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}' | '\u{2f00}'..='\u{2fdf}' => {
                    shown.extend(character.nfkc())
                }
                '\u{ad}' | '\u{2010}' | '\u{2011}' => shown.push('-'),
                _ if character.is_whitespace() => shown.push(' '),
                _ if character.is_control() => shown.push(UNKNOWN),
                '\u{f000}'..='\u{f0ff}' => shown.push(self.sign(character)),
                _ if self.name.contains("dings") && character <= 'ÿ' && character != '·' => {
                    shown.push(self.sign(character))
                }
                _ => shown.push(character),
            }
        }
        shown
    }

    /// A sign that says nothing is an ornament, and most of those are bullets.
    fn sign(&self, stored: char) -> char {
        let families = [
            ("symbol", "symbol"),
            ("wingdings2", "wingdings 2"),
            ("wingdings3", "wingdings 3"),
            ("wingdings", "wingdings"),
            ("webdings", "webdings"),
        ];
        let name = self.name.replace([' ', '-'], "");
        let family = families.into_iter().find(|(part, _)| name.contains(part));
        family
            .and_then(|(_, family)| symbols::shown(family, stored.into()))
            .unwrap_or('•')
    }
}
