//! Glyphs as words.

use std::{collections::HashMap, sync::Arc};

use hayro::kurbo::{Point, Rect, Vec2};
use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

use super::{
    font::UNKNOWN,
    paint::{Colour, Glyph, Mark},
    shapes::overlap,
};
use crate::BLACKED_OUT;

/// Lengths here are in ems. A gap this much wider than that between letters is a space.
pub const SPACE: f64 = 0.12;
const WIDEST_LETTER_GAP: f64 = 0.6;
const SUPERSCRIPTS: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹";
/// Accents that TeX paints by themselves, each with its combining form.
const ACCENTS: [(char, char); 7] = [
    ('´', '\u{301}'),
    ('`', '\u{300}'),
    ('¨', '\u{308}'),
    ('ˆ', '\u{302}'),
    ('˜', '\u{303}'),
    ('ˇ', '\u{30c}'),
    ('˚', '\u{30a}'),
];

#[derive(Clone, Debug, Default)]
pub struct Word {
    pub text: String,
    pub area: Rect,
    pub baseline: f64,
    pub size: f64,
    pub is_bold: bool,
    pub colour: Option<Colour>,
    pub mark: Mark,
    /// Its place in the order of painting.
    pub order: usize,
    /// A space was painted before it, however narrow.
    pub follows_space: bool,
    /// It doesn't run along the page. It is then a whole line of text, with an area of no height at its middle.
    pub is_sideways: bool,
    pub link: Option<Arc<str>>,
    /// It has a form field's value, after which a new paragraph begins.
    pub ends_paragraph: bool,
}

pub fn of(glyphs: &[Glyph]) -> Vec<Word> {
    let glyphs = without_doubles(glyphs);
    let mut words = Vec::new();
    let mut follows_space = false;
    for run in glyphs.chunk_by(continues) {
        let first_of_run = words.len();
        let widest_gap = letter_gap(run) + SPACE;
        let is_one_word =
            |a: &Glyph, b: &Glyph| a.character != ' ' && b.character != ' ' && (gap(a, b) < widest_gap || is_accent(a));
        for letters in run.chunk_by(is_one_word) {
            let is_space = letters.iter().all(|glyph| glyph.character == ' ');
            if !is_space && let Some(word) = word(letters) {
                words.push(Word {
                    order: words.len(),
                    follows_space,
                    ..word
                });
            }
            follows_space = is_space;
        }
        if run.first().is_some_and(|first| first.quarter_turns != Some(0)) {
            let line = words.drain(first_of_run..).reduce(|line, word| Word {
                text: format!("{} {}", line.text, word.text),
                area: line.area.union(word.area),
                ..line
            });
            words.extend(line.map(as_sideways));
        }
    }
    words
}

/// Removes unknown characters, words that were painted twice, and masked ones that others were painted over.
pub fn tidy(words: &mut Vec<Word>) {
    for word in words.iter_mut().filter(|word| word.text.contains(UNKNOWN)) {
        // One alone is most often a bullet.
        word.text = if word.text.chars().count() == 1 {
            "•".into()
        } else {
            word.text.replace(UNKNOWN, "")
        };
    }
    let band = |word: &Word| (word.baseline / 4.0) as i64;
    let mut kept = HashMap::<i64, Vec<Word>>::new();
    for word in words.drain(..).sorted_by_key(|word| word.text == BLACKED_OUT) {
        let repeats = |other: &Word| {
            let is_same = other.text == word.text
                && (other.area.x0 - word.area.x0).abs() < word.area.width().min(word.size) * 0.3;
            (other.baseline - word.baseline).abs() < word.size * 0.3
                && (is_same || (word.text == BLACKED_OUT && overlap(other.area, word.area)))
        };
        let mut near = (band(&word) - 1..=band(&word) + 1)
            .filter_map(|band| kept.get(&band))
            .flatten();
        if !word.text.is_empty() && !near.any(repeats) {
            kept.entry(band(&word)).or_default().push(word);
        }
    }
    words.extend(kept.into_values().flatten().sorted_by_key(|word| word.order));
}

/// Browsers draw a list's bullets as shapes.
pub fn add_drawn_bullets(words: &mut Vec<Word>, dots: &[Rect]) {
    let dots = dots
        .iter()
        .sorted_by(|a, b| a.center().y.total_cmp(&b.center().y))
        .collect_vec();
    let mut marked: Vec<Word> = Vec::with_capacity(words.len());
    for word in words.drain(..) {
        let starts_a_line = marked
            .last()
            .is_none_or(|before| (before.baseline - word.baseline).abs() > word.size / 2.0);
        let level = dots
            .iter()
            .skip(dots.partition_point(|dot| dot.center().y < word.area.y0));
        let mut level = level.take_while(|dot| dot.center().y < word.baseline);
        if let Some(dot) =
            level.find(|dot| starts_a_line && (0.2..2.0).contains(&((word.area.x0 - dot.x1) / word.size)))
        {
            let area = Rect {
                x0: dot.x0,
                x1: dot.x1,
                ..word.area
            };
            marked.push(Word {
                text: "•".into(),
                area,
                link: None,
                ..word.clone()
            });
        }
        marked.push(word);
    }
    *words = marked;
}

/// Some programs make bold by painting each letter or each few letters twice.
fn without_doubles(glyphs: &[Glyph]) -> Vec<Glyph> {
    const LOOKED_BACK: usize = 200;
    let mut single: Vec<Glyph> = Vec::with_capacity(glyphs.len());
    for glyph in glyphs {
        let near = glyph.advance.hypot() * 0.3;
        let goes_back = single
            .last()
            .is_some_and(|last| glyph.start.x < last.start.x + near && (glyph.start.y - last.start.y).abs() < near);
        let mut recent = single.iter_mut().rev().take(if goes_back { LOOKED_BACK } else { 0 });
        match recent.find(|other| other.character == glyph.character && other.start.distance(glyph.start) < near) {
            Some(first) => {
                first.is_bold |= first.start != glyph.start && glyph.colour == first.colour;
                first.is_masked &= glyph.is_masked;
            }
            None => single.push(glyph.clone()),
        }
    }
    single
}

fn direction(glyph: &Glyph) -> Vec2 {
    Vec2::from_angle(glyph.advance.atan2())
}

/// Along the line, from the end of one to the start of the next.
fn gap(a: &Glyph, b: &Glyph) -> f64 {
    (b.start - a.start - a.advance).dot(direction(a)) / a.size.max(b.size)
}

/// How far the second is above the first's baseline.
fn rise(a: &Glyph, b: &Glyph) -> f64 {
    (b.start - a.start).cross(direction(a)) / a.size.max(b.size)
}

fn continues(a: &Glyph, b: &Glyph) -> bool {
    a.quarter_turns == b.quarter_turns && rise(a, b).abs() < 0.6 && (-0.7..1.0).contains(&gap(a, b))
}

/// Titles are often set with space between their letters.
fn letter_gap(run: &[Glyph]) -> f64 {
    let pairs = run
        .iter()
        .tuple_windows()
        .filter(|(a, b)| a.character.is_alphabetic() && b.character.is_alphabetic());
    let mut gaps = pairs.map(|(a, b)| gap(a, b)).collect_vec();
    if gaps.len() < 4 {
        return 0.0;
    }
    let third = gaps.len() / 3;
    let (_, usual, _) = gaps.select_nth_unstable_by(third, f64::total_cmp);
    if *usual < WIDEST_LETTER_GAP {
        usual.max(0.0)
    } else {
        0.0
    }
}

fn is_accent(glyph: &Glyph) -> bool {
    ACCENTS.iter().any(|(accent, _)| *accent == glyph.character)
}

/// Absent if none of it is shown.
fn word(glyphs: &[Glyph]) -> Option<Word> {
    let main = glyphs.iter().rev().max_by(|a, b| a.size.total_cmp(&b.size))?;
    if glyphs.iter().all(|glyph| glyph.is_clipped) {
        return None;
    }
    let ends = glyphs
        .iter()
        .flat_map(|glyph| [glyph.start, glyph.start + glyph.advance]);
    let along = ends.map(|end| Rect::from_points(end, end)).reduce(|a, b| a.union(b))?;
    let area = if main.quarter_turns == Some(0) {
        Rect::new(
            along.x0,
            main.start.y - main.size * 0.72,
            along.x1,
            main.start.y + main.size * 0.18,
        )
    } else {
        along.union_pt(main.centre())
    };
    let mut letters = glyphs.iter().filter(|glyph| glyph.character.is_alphanumeric());
    let is_masked = letters.clone().any(|glyph| glyph.is_masked);
    Some(Word {
        text: if is_masked {
            BLACKED_OUT.into()
        } else {
            spelling(glyphs, main)
        },
        area,
        baseline: main.start.y,
        size: main.size,
        is_bold: main.is_bold && letters.all(|glyph| glyph.is_bold),
        colour: main.colour,
        mark: main.mark,
        ..Word::default()
    })
}

fn spelling(glyphs: &[Glyph], main: &Glyph) -> String {
    let mut text = String::new();
    let mut accent = None;
    for (index, glyph) in glyphs.iter().enumerate() {
        let is_over_next = glyphs.get(index + 1).is_some_and(|next| gap(glyph, next) < -SPACE);
        let is_raised = glyph.size < main.size * 0.85 && rise(main, glyph) > 0.2;
        match (
            ACCENTS.iter().find(|(accent, _)| *accent == glyph.character),
            glyph.character.to_digit(10),
        ) {
            (Some((_, combining)), _) if is_over_next => accent = Some(*combining),
            // It is a footnote's mark, unless it is a power of ten or of a unit.
            (_, Some(digit)) if is_raised && index > 0 => {
                let base = text.trim_end_matches(|c| SUPERSCRIPTS.contains(c));
                let is_unit = ["m", "cm", "mm", "km", "ft", "s"]
                    .contains(&base.rsplit(|c: char| !c.is_alphabetic()).next().unwrap_or_default());
                let is_ten = base
                    .rsplit(|c: char| !c.is_ascii_digit() && !"$€£,.".contains(c))
                    .next()
                    == Some("10");
                text.extend(SUPERSCRIPTS.chars().nth(digit as usize).filter(|_| is_unit || is_ten));
            }
            (_, Some(_)) if is_raised => {
                text.push(glyph.character);
                text.extend(
                    glyphs
                        .get(index + 1)
                        .filter(|next| next.character.is_alphabetic() && main.size == next.size)
                        .map(|_| ' '),
                );
            }
            _ => {
                text.push(glyph.character);
                text.extend(accent.take());
            }
        }
    }
    if text.is_ascii() { text } else { text.nfc().collect() }
}

fn as_sideways(word: Word) -> Word {
    let Point { x, y } = word.area.center();
    Word {
        area: Rect::new(x - 1.0, y, x + 1.0, y),
        baseline: y,
        is_sideways: true,
        ..word
    }
}
