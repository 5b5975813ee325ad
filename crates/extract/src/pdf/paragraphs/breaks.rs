//! Where one paragraph of a column ends and the next begins.

use citewell_core::text::is_unspaced;
use itertools::Itertools;

use super::ends_sentence;
use crate::pdf::{
    line::Line,
    markers,
    region::{Content, Region, Role, bounds},
};

/// From one baseline to the next, in ems, for a document with too few lines to tell.
const USUAL_LEADING: f64 = 1.3;
/// In points. Lines of larger text are seldom a list.
const SMALLEST_DISPLAY: f64 = 20.0;
const WORDS_OF_A_FULL_LINE: usize = 9;
/// In ems.
const WIDEST_PHRASE: f64 = 22.0;

/// Between lines that are surely of one paragraph.
pub fn usual_leading(regions: &[Region]) -> f64 {
    let columns = regions.iter().filter_map(|region| match &region.content {
        Content::Text(lines, _) => Some(lines),
        Content::Table(_) => None,
    });
    let pairs = columns.flat_map(|lines| lines.iter().tuple_windows());
    let wrapped = pairs.filter(|(above, below)| below.starts_in_lower_case() && !ends_sentence(above.last_word()));
    let leadings = wrapped
        .map(|(above, below)| (below.baseline - above.baseline) / below.size)
        .sorted_by(f64::total_cmp)
        .collect_vec();
    leadings.get(leadings.len() / 2).copied().unwrap_or(USUAL_LEADING)
}

pub struct Column<'a> {
    lines: &'a [Line],
    role: Role,
    leading: f64,
    right: f64,
    /// Few of its lines go on from the one above, so its longest may not have reached the margin.
    is_of_short_lines: bool,
}

impl<'a> Column<'a> {
    pub fn new(lines: &'a [Line], role: Role, leading: f64) -> Self {
        Self {
            lines,
            role,
            leading,
            right: bounds(lines).x1,
            is_of_short_lines: lines.iter().filter(|line| line.starts_in_lower_case()).count() * 7 < lines.len(),
        }
    }

    pub fn paragraphs(&self) -> Vec<&'a [Line]> {
        let mut paragraphs = Vec::new();
        let mut start = 0;
        for end in 1..=self.lines.len() {
            let so_far = self.lines.get(start..end).unwrap_or_default();
            if self.lines.get(end).is_none_or(|next| !self.goes_on(so_far, next)) {
                paragraphs.push(so_far);
                start = end;
            }
        }
        paragraphs
    }

    pub fn is_filled_by(&self, line: &Line) -> bool {
        line.words.len() >= WORDS_OF_A_FULL_LINE && line.area.x1 > self.right - line.size * 5.0
    }

    /// Whether its writer ended `last`, where otherwise it wrapped. `first` begins its paragraph.
    fn is_short(&self, first: &Line, last: &Line, next: &Line) -> bool {
        let next_word = next.words.first().map_or(0.0, |word| word.area.width());
        let had_room = last.area.x1 + next_word + next.size * 1.5 < self.right_near(first, next);
        let may_be_an_item = self.is_of_short_lines && self.role == Role::Unknown && !last.is_bold();
        let is_a_phrase = last.area.width() < last.size * WIDEST_PHRASE
            && !ends_sentence(last.last_word())
            && !last.last_word().ends_with(|c| c == '-' || is_unspaced(c));
        had_room || (may_be_an_item && is_a_phrase)
    }

    fn goes_on(&self, paragraph: &[Line], next: &Line) -> bool {
        let Some((first, last)) = paragraph.first().zip(paragraph.last()) else {
            return false;
        };
        let leading = (next.baseline - last.baseline) / next.size.max(last.size);
        let is_alike = (next.size / last.size - 1.0).abs() < 0.08;
        let has_ended = ends_sentence(last.last_word());
        let runs_on = (next.starts_in_lower_case() || last.last_word().len() > 1 && last.last_word().ends_with('-'))
            && !has_ended;
        let is_short = self.is_short(first, last, next);
        if last.words.iter().any(|word| word.ends_paragraph) || last.text().contains("....") {
            return false;
        }
        if let Role::Heading(_) = self.role {
            return is_alike || self.lines.len() <= 2;
        }
        if begins_item(next, first, has_ended || is_short || last.is_bold() != next.is_bold()) {
            return false;
        }
        if runs_on && is_alike && leading < (self.leading * 1.3).max(2.1) {
            return true;
        }
        let is_heading_above =
            (is_short || has_ended || last.words.len() < WORDS_OF_A_FULL_LINE + 3 || leading > self.leading * 1.1)
                && paragraph.iter().all(Line::is_bold)
                && !next.is_bold()
                && !next.words.first().is_some_and(|word| word.is_bold && !is_short);
        let is_heading_below = next.is_bold() && !last.is_bold() && (has_ended || is_short);
        let is_recoloured = last.colour().zip(next.colour()).is_some_and(|(a, b)| a != b) && (has_ended || is_short);
        if !is_alike || is_heading_above || is_heading_below || is_recoloured {
            return false;
        }
        if self.role != Role::Unknown {
            return leading < self.leading * 1.7 && (!is_short || last.is_bold());
        }
        let is_hanging = markers::is_marker(first.first_word());
        let is_indented = has_ended && !is_hanging && next.area.x0 > last.area.x0 + next.size;
        let is_outdented =
            (is_hanging || paragraph.len() > 1) && has_ended && next.area.x0 < last.area.x0 - next.size * 0.5;
        // A title breaks where its writer likes.
        let is_centred = (last.area.center().x - next.area.center().x).abs() < 2.0;
        let is_title = !has_ended && ((last.is_bold() && is_centred) || last.size >= SMALLEST_DISPLAY);
        leading < self.leading * 1.15 + 0.05 && (is_title || !(is_short || is_indented || is_outdented))
    }

    /// Where the lines around these end, since a picture or an indent may narrow a part of the column.
    fn right_near(&self, first: &Line, next: &Line) -> f64 {
        let reach = next.size * 8.0;
        let from = self
            .lines
            .partition_point(|line| line.baseline < first.baseline.max(next.baseline - 2.0 * reach) - reach);
        let near = self
            .lines
            .iter()
            .skip(from)
            .take_while(|line| line.baseline < next.baseline + reach);
        let right = near.map(|line| line.area.x1).fold(0.0, f64::max);
        if right > self.right - (self.right - next.area.x0) * 0.25 {
            right
        } else {
            self.right
        }
    }
}

/// A wrapped line may begin with a dash or a figure too, but not after a break or under the marker before it.
fn begins_item(line: &Line, first: &Line, is_after_a_break: bool) -> bool {
    let marker = line.first_word();
    let is_under_marker = markers::is_marker(first.first_word()) && line.area.x0 < first.area.x0 + line.size * 0.5;
    let is_tabbed =
        matches!(line.words.as_slice(), [marker, text, ..] if text.area.x0 - marker.area.x1 > line.size * 0.6);
    let is_sign = marker.starts_with(['•', '▪', '●', '■', '◦', '✓', '☐', '☒']);
    is_sign || (markers::is_marker(marker) && (is_after_a_break || is_under_marker || is_tabbed))
}
