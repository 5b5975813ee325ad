//! A region's lines as paragraphs.

use citewell_core::{
    document::Link,
    text::{self, is_unspaced},
};
use itertools::Itertools;

use super::{
    line::Line,
    markers,
    page::Colour,
    region::{Content, Region, Role, Table, bounds},
};

/// From one baseline to the next, in ems, for a document with too few lines to tell.
const USUAL_LEADING: f64 = 1.3;
/// Words with which neither a heading nor a paragraph ends.
const OPEN_ENDS: [&str; 10] = ["the", "a", "an", "of", "for", "and", "or", "to", "with", "&"];
/// In points. Lines of larger text are seldom a list.
const SMALLEST_DISPLAY: f64 = 20.0;
const WORDS_OF_A_FULL_LINE: usize = 9;

pub enum Block {
    Text(Paragraph),
    Table(Table),
}

pub struct Paragraph {
    pub page: u32,
    pub lines: Vec<String>,
    pub links: Vec<Link>,
    pub role: Role,
    pub style: Style,
    /// Its last line reaches the right of its column.
    ends_full: bool,
    /// Those of its first and its last line.
    baselines: (f64, f64),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Style {
    /// In half points. None is known for a scan.
    pub size: u32,
    pub is_bold: bool,
    pub colour: Option<Colour>,
}

impl Block {
    pub fn page(&self) -> u32 {
        match self {
            Self::Text(paragraph) => paragraph.page,
            Self::Table(table) => table.rows.first().map_or(0, |row| row.page),
        }
    }

    pub fn paragraph(&self) -> Option<&Paragraph> {
        match self {
            Self::Text(paragraph) => Some(paragraph),
            Self::Table(_) => None,
        }
    }
}

impl Paragraph {
    fn new(lines: &[Line], role: Role, page: u32) -> Self {
        let size = lines.iter().map(|line| line.size).fold(f64::MAX, f64::min);
        Self {
            page,
            lines: lines.iter().map(Line::text).collect(),
            links: lines.iter().flat_map(Line::links).collect(),
            role,
            ends_full: false,
            baselines: (
                lines.first().map_or(0.0, |line| line.baseline),
                lines.last().map_or(0.0, |line| line.baseline),
            ),
            style: Style {
                size: (size * 2.0).round() as u32,
                is_bold: lines.iter().all(Line::is_bold),
                colour: lines.iter().map(Line::colour).all_equal_value().ok().flatten(),
            },
        }
    }

    pub fn text(&self) -> String {
        self.lines.join(" ")
    }
}

pub fn ends_sentence(text: &str) -> bool {
    text.trim_end_matches(['"', '”', '’', ')'])
        .ends_with(['.', '!', '?', ':', ';', '。'])
}

pub fn blocks(regions: Vec<Region>) -> Vec<Block> {
    let leading = usual_leading(&regions);
    let mut blocks = Vec::new();
    for Region { page, content } in regions {
        match content {
            Content::Table(table) => blocks.push(Block::Table(table)),
            Content::Text(lines, role) => {
                let column = Column::new(&lines, role, leading);
                for (index, lines) in column.paragraphs().into_iter().enumerate() {
                    let role = if index > 0 && role == Role::Item {
                        Role::Paragraph
                    } else {
                        role
                    };
                    let ends_full = lines.last().is_some_and(|last| {
                        last.words.len() >= WORDS_OF_A_FULL_LINE && last.area.x1 > column.right - last.size * 5.0
                    });
                    add(
                        &mut blocks,
                        Paragraph {
                            ends_full,
                            ..Paragraph::new(lines, role, page)
                        },
                    );
                }
            }
        }
    }
    blocks
}

/// A sentence may go on in the next column or on the next page, and some programs tag each line by itself.
fn add(blocks: &mut Vec<Block>, mut next: Paragraph) {
    const MOST_FOOTNOTES: usize = 10;
    let is_footnote = |block: &&mut Block| {
        block.paragraph().is_some_and(|note| {
            (note.page < next.page || next.text().starts_with(char::is_lowercase))
                && note.style.size + 1 < next.style.size
        })
    };
    let before = blocks
        .iter_mut()
        .rev()
        .take(MOST_FOOTNOTES)
        .find(|block| !is_footnote(block));
    if let Some(Block::Text(last)) = before
        && next.goes_on_from(last)
    {
        // What follows the sentence is cited by its own page.
        let lines = if last.page == next.page {
            std::mem::take(&mut next.lines)
        } else {
            next.take_first_sentence()
        };
        if let Role::Heading(_) = next.role
            && !matches!(last.role, Role::Heading(_))
        {
            last.role = next.role;
        }
        if last.text().split(' ').count() == 1 {
            last.style = next.style;
        }
        last.style.is_bold &= next.style.is_bold;
        last.ends_full = next.ends_full;
        last.baselines.1 = next.baselines.1;
        last.lines.extend(lines);
        last.links.extend(next.links.iter().cloned());
        next.role = Role::Paragraph;
    }
    if !next.lines.is_empty() {
        blocks.push(Block::Text(next));
    }
}

impl Paragraph {
    fn goes_on_from(&self, last: &Self) -> bool {
        let Some((end, start)) = last.lines.last().zip(self.lines.first()) else {
            return false;
        };
        let first_word = start.split(' ').next().unwrap_or_default();
        let is_heading = |paragraph: &Self| matches!(paragraph.role, Role::Heading(_));
        if markers::is_marker(first_word) {
            return false;
        }
        if last.lines.len() == 1 && markers::is_marker(end) {
            return last.page == self.page;
        }
        if ends_sentence(end) || last.style.size != self.style.size || is_heading(last) != is_heading(self) {
            return false;
        }
        let is_on_a_new_page = last.page < self.page;
        let last_word = end.rsplit(' ').next().unwrap_or_default();
        let leading = (self.baselines.0 - last.baselines.1) / f64::from(self.style.size) * 2.0;
        let is_just_below = last.page == self.page && (0.8..1.4).contains(&leading);
        let ends_openly = OPEN_ENDS.contains(&last_word) && (is_heading(last) || last.ends_full || is_just_below);
        if is_heading(last) && last.role == self.role && is_just_below {
            return true;
        }
        let runs_on = first_word.starts_with(char::is_lowercase) && end.split(' ').count() > 2;
        let is_the_rest = is_on_a_new_page && last.style.is_bold == self.style.is_bold
            || self.lines.len() == 1 && start.ends_with('.') && start.split(' ').count() <= 4;
        let is_cut = ends_openly || (last.ends_full && is_the_rest);
        if self.role == Role::Item {
            is_on_a_new_page && runs_on
        } else {
            runs_on || is_cut
        }
    }

    fn take_first_sentence(&mut self) -> Vec<String> {
        let first = text::sentences(&self.text()).into_iter().next().unwrap_or_default();
        let mut words = first.split(' ').count();
        let mut taken = Vec::new();
        while words > 0 && !self.lines.is_empty() {
            let line = self.lines.remove(0);
            let pieces = line.split(' ').collect_vec();
            let (own, rest) = pieces.split_at(words.min(pieces.len()));
            words -= own.len();
            taken.push(own.join(" "));
            self.lines
                .splice(..0, Some(rest.join(" ")).filter(|rest| !rest.is_empty()));
        }
        taken
    }
}

/// Between lines that are surely of one paragraph.
fn usual_leading(regions: &[Region]) -> f64 {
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

struct Column<'a> {
    lines: &'a [Line],
    role: Role,
    leading: f64,
    right: f64,
    /// Few of its lines go on from the one above, so its longest may not have reached the margin.
    is_of_short_lines: bool,
}

impl<'a> Column<'a> {
    fn new(lines: &'a [Line], role: Role, leading: f64) -> Self {
        Self {
            lines,
            role,
            leading,
            right: bounds(lines).x1,
            is_of_short_lines: lines.iter().filter(|line| line.starts_in_lower_case()).count() * 7 < lines.len(),
        }
    }

    fn paragraphs(&self) -> Vec<&'a [Line]> {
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

    fn goes_on(&self, paragraph: &[Line], next: &Line) -> bool {
        let Some((first, last)) = paragraph.first().zip(paragraph.last()) else {
            return false;
        };
        let leading = (next.baseline - last.baseline) / next.size.max(last.size);
        let is_alike = (next.size / last.size - 1.0).abs() < 0.08;
        let has_ended = ends_sentence(last.last_word());
        let runs_on = (next.starts_in_lower_case() || last.last_word().len() > 1 && last.last_word().ends_with('-'))
            && !has_ended;
        // The next line's first word would have fitted on this one.
        let word = next.words.first().map_or(0.0, |word| word.area.width());
        let is_short = last.area.x1 + word + next.size * 1.5 < self.right_near(first, next)
            || (self.is_of_short_lines
                && self.role == Role::Unknown
                && last.area.width() < last.size * 22.0
                && !last.is_bold()
                && !has_ended
                && !last.last_word().ends_with(|c| c == '-' || is_unspaced(c)));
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

/// The paragraphs of what OCR found on a page.
pub fn recognised(text: &str, page: u32) -> Vec<Block> {
    let mut paragraphs: Vec<Vec<String>> = Vec::new();
    for line in text.lines().map(str::trim) {
        if paragraphs.is_empty() || line.is_empty() || markers::item(line).is_some() {
            paragraphs.push(vec![]);
        }
        paragraphs
            .last_mut()
            .into_iter()
            .filter(|_| !line.is_empty())
            .for_each(|lines| lines.push(line.to_owned()));
    }
    let paragraph = |lines| {
        Block::Text(Paragraph {
            page,
            lines,
            links: vec![],
            role: Role::Paragraph,
            style: Style::default(),
            baselines: (0.0, 0.0),
            ends_full: false,
        })
    };
    paragraphs
        .into_iter()
        .filter(|lines| !lines.is_empty())
        .map(paragraph)
        .collect()
}
