//! Headings that no tag marks, by how they stand out from the body's text.

use std::cmp::Reverse;

use citewell_core::text::word_count;
use itertools::Itertools;

use super::{
    markers,
    paragraphs::{Block, Paragraph, Style},
    region::Role,
    tally::commonest,
};

const MOST_WORDS: usize = 20;
/// For one that only its colour, its capitals or its number set apart.
const MOST_WORDS_IF_PLAIN: usize = 8;
const LARGER: f64 = 1.12;

/// What puts a heading above another. The least is the highest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    size: Reverse<u32>,
    /// How many levels its number has. One with no number is below those of its size that have one.
    depth: usize,
    is_not_bold: bool,
    ends_in_colon: bool,
    is_not_in_capitals: bool,
}

pub fn find(blocks: &mut [Block]) {
    let Some(body) = body_style(blocks) else { return };
    let tagged = blocks
        .iter()
        .filter_map(Block::paragraph)
        .filter_map(|paragraph| match paragraph.role {
            Role::Heading(level) => Some((paragraph.style, level)),
            _ => None,
        });
    let tagged = tagged.unique().collect_vec();
    let next = blocks.iter().skip(1).map(Some).chain([None]);
    let ranks = blocks
        .iter()
        .zip(next)
        .enumerate()
        .map(|(index, (block, next))| rank(block.paragraph()?, index == 0, next, body))
        .collect_vec();
    let order = ranks.iter().flatten().sorted().dedup().collect_vec();
    for (block, rank) in blocks.iter_mut().zip(&ranks) {
        if let (Block::Text(paragraph), Some(rank)) = (block, rank) {
            let size = paragraph.style.size;
            let same = tagged
                .iter()
                .find(|(style, level)| *style == paragraph.style && *level > 0);
            let above = tagged
                .iter()
                .filter(|(style, _)| style.size >= size || size <= body.size)
                .map(|(_, level)| *level)
                .max();
            let place = u8::try_from(order.partition_point(|other| *other < rank)).unwrap_or(u8::MAX);
            let level = same.map_or(
                above.unwrap_or(0).saturating_add(1).saturating_add(place),
                |(_, level)| *level,
            );
            paragraph.role = Role::Heading(level);
        }
    }
    demote_empty_headings(blocks, &ranks);
}

/// An untagged heading with no text under it, such as a subtitle or a slogan, becomes a paragraph.
fn demote_empty_headings(blocks: &mut [Block], ranks: &[Option<Rank>]) {
    let mut below = Some(0);
    for (index, (block, rank)) in blocks.iter_mut().zip(ranks).enumerate().rev() {
        if let Block::Text(paragraph) = block
            && let Role::Heading(level) = paragraph.role
        {
            if rank.is_some() && index > 0 && below.is_some_and(|below| below < level) {
                paragraph.role = Role::Paragraph;
                below = None;
            } else {
                below = Some(level);
            }
        } else {
            below = None;
        }
    }
}

/// That of most of the text.
fn body_style(blocks: &[Block]) -> Option<Style> {
    let paragraphs = blocks.iter().filter_map(Block::paragraph);
    let mut lengths = paragraphs
        .map(|paragraph| (paragraph.style, paragraph.lines.iter().map(String::len).sum::<usize>()))
        .collect_vec();
    let in_sentences: usize = lengths
        .iter()
        .map(|(_, length)| *length)
        .filter(|length| *length > 80)
        .sum();
    // Small print in tables would make all prose seem large, so they count only where there is little else.
    for block in blocks.iter().filter(|_| in_sentences < 200) {
        let Block::Table(table) = block else { continue };
        lengths.extend(
            table
                .lines()
                .map(|line| (Style::of(std::slice::from_ref(line)), line.text().len())),
        );
    }
    Some(Style {
        size: commonest(lengths.iter().map(|(style, length)| (style.size, *length)))?,
        is_bold: commonest(lengths.iter().map(|(style, length)| (style.is_bold, *length)))?,
        colour: commonest(
            lengths
                .iter()
                .filter_map(|(style, length)| Some((style.colour?, *length))),
        ),
    })
}

/// Absent unless it is a heading.
fn rank(paragraph: &Paragraph, is_first: bool, next: Option<&Block>, body: Style) -> Option<Rank> {
    let Style { size, is_bold, colour } = paragraph.style;
    let text = paragraph.text();
    let first_word = text.split(' ').next()?;
    let words = word_count(&text);
    let depth = markers::depth(first_word);
    let is_in_capitals = !text.contains(char::is_lowercase) && text.chars().filter(|c| c.is_uppercase()).count() > 3;
    let is_larger = f64::from(size) >= f64::from(body.size) * LARGER;
    let is_sentence =
        text.ends_with([',', ';']) || (text.ends_with(['.', '!']) && (words > 4 || first_word.ends_with(')')));
    if matches!(paragraph.role, Role::Heading(_))
        || is_sentence
        || words > MOST_WORDS
        || text
            .chars()
            .filter(|c| c.is_alphabetic())
            .map(char::len_utf8)
            .sum::<usize>()
            < 3
        || markers::is_bullet(first_word)
        || (paragraph.role == Role::Item && !markers::is_marker(first_word))
        || text.contains("....")
        || size + 1 < body.size
        || (!is_larger && text.starts_with(char::is_lowercase) && !markers::is_marker(first_word))
    {
        return None;
    }
    // A caption with its value, as in "Owner: Finance", says something itself.
    let has_value = text
        .split_once(": ")
        .is_some_and(|(caption, _)| !caption.contains(|c: char| c.is_ascii_digit()) && caption.len() > 1)
        && !text.ends_with('?');
    let next_text = next.and_then(Block::paragraph).map(Paragraph::text).unwrap_or_default();
    // A part of a document may be set larger than the rest.
    let is_like_the_prose = next
        .and_then(Block::paragraph)
        .is_some_and(|next| next.style == paragraph.style)
        && word_count(&next_text) > MOST_WORDS;
    let is_larger = is_larger && !is_like_the_prose;
    let heads_its_clauses = depth.is_some() && next_text.starts_with(&format!("{}.", first_word.trim_end_matches('.')));
    let heads_prose =
        word_count(&next_text) > MOST_WORDS_IF_PLAIN && !next_text.split(' ').next().is_some_and(markers::is_marker);
    let is_plain_heading = words <= MOST_WORDS_IF_PLAIN
        && !text.ends_with(['.', ':'])
        && (is_in_capitals || heads_its_clauses || (depth.is_some() && heads_prose && paragraph.role != Role::Item));
    let is_coloured = colour.is_some()
        && colour != body.colour
        && colour != Some([0; 3])
        && paragraph.lines.len() == 1
        && !text.ends_with('.');
    let is_in_title_case = text
        .split(' ')
        .all(|word| word.len() <= 4 && word != first_word || !word.starts_with(char::is_lowercase));
    let is_a_lone_title = is_in_title_case
        && !is_first
        && words <= 5
        && !text.contains(|c: char| c.is_ascii_digit() || ".,:;".contains(c))
        && heads_prose
        && next_text.ends_with(['.', ':'])
        && paragraph.role != Role::Item;
    let stands_out = is_a_lone_title || (is_bold && !body.is_bold) || is_coloured || is_plain_heading;
    (is_larger || (stands_out && !has_value && next.is_some())).then_some(Rank {
        size: Reverse(size.max(body.size)),
        depth: depth.unwrap_or(if is_in_capitals { 0 } else { usize::MAX }),
        is_not_bold: !is_bold,
        ends_in_colon: text.ends_with(':'),
        is_not_in_capitals: !is_in_capitals && depth.is_none(),
    })
}
