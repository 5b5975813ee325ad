//! Words that stand side by side.

use std::cmp::Reverse;

use citewell_core::{document::Link, text::is_unspaced};
use hayro::kurbo::Rect;
use itertools::Itertools;

use super::{
    markers,
    page::{Colour, SPACE, Word},
    tally::commonest,
};
use crate::BLACKED_OUT;

/// In ems. A wider gap is between two cells or columns.
const WIDEST_SPACE: f64 = 1.0;
/// In ems, from a bullet or a clause's number to its text.
const WIDEST_HANGING_INDENT: f64 = 6.0;

#[derive(Clone, Debug, Default)]
pub struct Line {
    /// From the left.
    pub words: Vec<Word>,
    pub area: Rect,
    pub baseline: f64,
    /// Of most of its letters.
    pub size: f64,
}

/// From the top.
pub fn lines(mut words: Vec<Word>) -> Vec<Line> {
    words.sort_by(|a, b| a.baseline.total_cmp(&b.baseline));
    let mut lines: Vec<Vec<Word>> = Vec::new();
    for word in words {
        let is_level = |other: &Word| {
            let (smaller, larger) = (word.size.min(other.size), word.size.max(other.size));
            // A footnote's mark is small, and raised.
            let reach = if smaller < larger * 0.8 {
                larger.min(smaller * 1.7) * 0.6
            } else {
                larger * 0.45
            };
            word.baseline - other.baseline < reach
        };
        match lines.last_mut() {
            Some(line) if line.first().is_some_and(is_level) => line.push(word),
            _ => lines.push(vec![word]),
        }
    }
    lines.into_iter().map(Line::new).collect()
}

impl Line {
    pub fn new(mut words: Vec<Word>) -> Self {
        words.sort_by(|a, b| a.area.x0.total_cmp(&b.area.x0));
        let area = words
            .iter()
            .map(|word| word.area)
            .reduce(|a, b| a.union(b))
            .unwrap_or_default();
        let sizes = words
            .iter()
            .map(|word| (Reverse((word.size * 10.0).round() as u32), word.text.len()));
        let Reverse(tenths) = commonest(sizes).unwrap_or_default();
        let longest = words.iter().max_by_key(|word| word.text.len());
        Self {
            baseline: longest.map_or(0.0, |word| word.baseline),
            size: f64::from(tenths) / 10.0,
            area,
            words,
        }
    }

    /// Its parts between wide gaps. A bullet or a number stays with the text that hangs from it.
    pub fn fragments(self) -> Vec<Self> {
        if self.is_justified() {
            return vec![self];
        }
        let mut fragments: Vec<Vec<Word>> = Vec::new();
        for word in self.words {
            match fragments.last_mut() {
                Some(fragment) if belongs_after(fragment, &word) => fragment.push(word),
                _ => fragments.push(vec![word]),
            }
        }
        // With more on its line, such a number is more likely a cell.
        if let [number, text] = fragments.as_mut_slice()
            && let ([marker], Some(first)) = (number.as_slice(), text.first())
            && markers::is_marker(&marker.text)
            && first.text.contains(char::is_alphabetic)
            && first.area.x0 - marker.area.x1 < WIDEST_HANGING_INDENT * first.size
        {
            fragments = vec![fragments.concat()];
        }
        fragments.into_iter().map(Self::new).collect()
    }

    /// In a narrow column its spaces may be as wide as the gaps between cells, but they are all alike.
    fn is_justified(&self) -> bool {
        let gaps = self.words.iter().tuple_windows().map(|(a, b)| b.area.x0 - a.area.x1);
        let in_lower_case = self
            .words
            .iter()
            .filter(|word| word.text.starts_with(char::is_lowercase))
            .count();
        self.words.len() > 2
            && in_lower_case * 2 >= self.words.len()
            && gaps
                .minmax()
                .into_option()
                .is_some_and(|(least, most)| most < least * 1.15 && most < self.size * 4.0)
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        let mut before: Option<&Word> = None;
        for word in &self.words {
            let is_footnote_mark = before.is_some()
                && word.size < self.size * 0.8
                && self.baseline - word.baseline > self.size * 0.2
                && word.text.len() <= 2
                && word.text.bytes().all(|byte| byte.is_ascii_digit());
            if is_footnote_mark {
                before = Some(word);
                continue;
            }
            if word.text == BLACKED_OUT && text.ends_with(BLACKED_OUT) {
                continue;
            }
            let is_apart = |before: &Word| {
                let gap = (word.area.x0 - before.area.x1) / word.size.max(before.size);
                let is_within_unspaced =
                    before.text.ends_with(is_unspaced) && word.text.starts_with(is_unspaced) && gap < 0.5;
                word.follows_space || word.is_sideways || (!(-0.3..SPACE).contains(&gap) && !is_within_unspaced)
            };
            if before.is_some_and(is_apart) {
                text.push(' ');
            }
            text.push_str(&word.text);
            before = Some(word);
        }
        in_reading_order(text)
    }

    pub fn links(&self) -> impl Iterator<Item = Link> {
        self.words.chunk_by(|a, b| a.link == b.link).filter_map(|words| {
            let address = words.first()?.link.as_ref()?;
            Link::new(
                Self::new(words.to_vec()).text().trim_end_matches(['.', ',', ';', ':']),
                address,
            )
        })
    }

    pub fn first_word(&self) -> &str {
        self.words.first().map_or("", |word| &word.text)
    }

    pub fn last_word(&self) -> &str {
        self.words.last().map_or("", |word| &word.text)
    }

    pub fn starts_in_lower_case(&self) -> bool {
        self.first_word()
            .trim_start_matches(['(', '“', '"'])
            .starts_with(char::is_lowercase)
            && !markers::is_marker(self.first_word())
    }

    /// A number before a heading is often not.
    pub fn is_bold(&self) -> bool {
        let has_letters = |word: &&Word| word.text.contains(char::is_alphabetic);
        match self
            .words
            .iter()
            .filter(has_letters)
            .map(|word| word.is_bold)
            .all_equal_value()
        {
            Ok(is_bold) => is_bold,
            Err(None) => !self.words.is_empty() && self.words.iter().all(|word| word.is_bold),
            Err(Some(_)) => false,
        }
    }

    /// Absent unless all of its words have one, and none is a link.
    pub fn colour(&self) -> Option<Colour> {
        let colours = self.words.iter().filter(|word| word.text.contains(char::is_alphabetic));
        colours
            .map(|word| word.colour.filter(|_| word.link.is_none()))
            .all_equal_value()
            .ok()?
    }
}

fn belongs_after(fragment: &[Word], word: &Word) -> bool {
    let Some(last) = fragment.last() else { return false };
    let gap = (word.area.x0 - last.area.x1) / word.size.min(last.size);
    let is_a_bullet =
        markers::is_bullet(&last.text) && word.text.contains(char::is_alphabetic) && gap < WIDEST_HANGING_INDENT / 2.0;
    let is_a_currency =
        matches!(last.text.as_str(), "$" | "€" | "£") && word.text.starts_with(|c: char| c.is_ascii_digit());
    let hangs = fragment.len() == 1 && (is_a_bullet || is_a_currency);
    let leads = last.text.ends_with("...") || word.text.starts_with("...");
    // Columns may be closer than that, but are painted one after the other.
    let widest = if word.order.abs_diff(last.order) > 3 {
        WIDEST_SPACE / 2.0
    } else {
        WIDEST_SPACE
    };
    gap < widest || hangs || leads
}

pub fn is_right_to_left(character: char) -> bool {
    matches!(character, '\u{590}'..='\u{65f}' | '\u{66e}'..='\u{6ef}' | '\u{6fa}'..='\u{8ff}')
}

/// Takes characters from left to right. Arabic and Hebrew are read the other way, but not the figures and Latin words in them.
fn in_reading_order(seen: String) -> String {
    if !seen.contains(is_right_to_left) {
        return seen;
    }
    let letters = seen.chars().filter(|c| c.is_alphabetic()).count();
    let is_mostly_so = seen.chars().filter(|c| is_right_to_left(*c)).count() * 2 > letters;
    let level = if is_mostly_so {
        unicode_bidi::Level::rtl()
    } else {
        unicode_bidi::Level::ltr()
    };
    let line = unicode_bidi::ParagraphBidiInfo::new(&seen, Some(level));
    line.reorder_line(0..seen.len()).into_owned()
}
