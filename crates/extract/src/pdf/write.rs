//! Puts a PDF's blocks in the outline.

use citewell_core::{document::Kind, text::word_count};
use itertools::Itertools;

use super::{
    hyphens::Vocabulary,
    line::Line,
    markers,
    paragraphs::{Block, Paragraph},
    region::{self, Role, Table},
};
use crate::{
    Outline,
    table::{self, Header, Row},
};

/// A title is among the first blocks of the first page.
const BLOCKS_ABOVE_A_TITLE: usize = 8;

/// `running` has the text of the headers and footers.
pub fn write(mut blocks: Vec<Block>, running: &[String], outline: &mut Outline) {
    remove_contents(&mut blocks);
    let vocabulary = Vocabulary::of(
        blocks
            .iter()
            .filter_map(Block::paragraph)
            .flat_map(|paragraph| &paragraph.lines),
    );
    // A first line that heads the other pages too is the title, however plain.
    let first = blocks.first().and_then(Block::paragraph).map(Paragraph::text);
    outline.likely_title = title(&blocks).or(first.filter(|first| running.contains(first)));
    for block in &blocks {
        outline.page = Some(block.page());
        match block {
            Block::Text(paragraph) => write_paragraph(paragraph, &vocabulary, outline),
            Block::Table(table) => write_table(table, &vocabulary, outline),
        }
    }
    running.iter().for_each(|line| outline.note_running_line(line));
}

fn write_paragraph(paragraph: &Paragraph, vocabulary: &Vocabulary, outline: &mut Outline) {
    let text = vocabulary.join(&paragraph.lines);
    outline.links.clone_from(&paragraph.links);
    match (paragraph.role, markers::item(&text)) {
        (Role::Heading(level), _) => outline.heading(level, &text),
        (_, Some((kind, text))) => outline.block(kind, text),
        (Role::Item, None)
            if let Some((Ok(number @ ..100), rest)) =
                text.split_once(' ').map(|(label, rest)| (label.parse(), rest)) =>
        {
            outline.block(Kind::Step(number), rest)
        }
        (Role::Item, None) if !text.split(' ').next().is_some_and(markers::is_marker) => {
            outline.block(Kind::Bullet, &text)
        }
        _ => outline.block(Kind::Paragraph, &text),
    }
}

fn write_table(table: &Table, vocabulary: &Vocabulary, outline: &mut Outline) {
    let row = |row: &region::Row| {
        let cells = row.cells.iter().map(|cell| {
            (
                cell.column,
                cell.span,
                vocabulary.join(cell.lines.iter().map(Line::text)),
            )
        });
        let is_bold = |column| {
            row.filled()
                .any(|cell| cell.column == column && (cell.is_header || cell.lines.iter().all(Line::is_bold)))
        };
        let mut written = Row::new(cells).with_bold(is_bold);
        written.page = Some(row.page);
        written.links = row.lines().flat_map(Line::links).collect();
        written
    };
    outline.links.clear();
    // A gap lets the table model take a bold row further down for a new header.
    let mut rows = Vec::new();
    for (above, own) in [None].into_iter().chain(table.rows.iter().map(Some)).zip(&table.rows) {
        rows.extend((own.is_bold() && above.is_some_and(|above| !above.is_bold())).then(Row::default));
        rows.push(row(own));
    }
    table::write(&rows, Header::Unknown, outline);
}

/// The heading that is tagged as the title, or else the first page's largest, if no later one is as large.
fn title(blocks: &[Block]) -> Option<String> {
    let headings = blocks
        .iter()
        .enumerate()
        .filter_map(|(index, block)| Some((index, block.paragraph()?)));
    let headings = headings
        .filter(|(_, paragraph)| matches!(paragraph.role, Role::Heading(_)))
        .collect_vec();
    let first_page = blocks.first()?.page();
    let (early, later): (Vec<_>, Vec<_>) = headings
        .into_iter()
        .partition(|(index, heading)| *index < BLOCKS_ABOVE_A_TITLE && heading.page == first_page);
    let is_tagged = early.iter().any(|(_, heading)| heading.role == Role::Heading(0));
    let largest = early.iter().map(|(_, heading)| heading.style.size).max()?;
    let parts = early
        .iter()
        .filter(|(_, heading)| {
            if is_tagged {
                heading.role == Role::Heading(0)
            } else {
                heading.style.size == largest
            }
        })
        .collect_vec();
    let are_together = parts.iter().tuple_windows().all(|(a, b)| b.0 == a.0 + 1);
    let is_alone = is_tagged
        || later
            .iter()
            .filter(|(_, heading)| heading.style.size >= largest)
            .count()
            <= usize::from(later.len() > 5);
    let mut title = parts.iter().map(|(_, heading)| heading.text()).join(" ");
    // A cover may set the organisation's name larger than the document's.
    let next = blocks
        .get(parts.last()?.0 + 1)
        .and_then(Block::paragraph)
        .filter(|next| next.page == first_page);
    let is_cover = blocks.iter().filter(|block| block.page() == first_page).count() <= BLOCKS_ABOVE_A_TITLE
        && blocks.last()?.page() > first_page;
    if let Some(next) = next.map(Paragraph::text).filter(|next| {
        is_cover
            && word_count(&title) <= 2
            && (2..=8).contains(&word_count(next))
            && !next.contains(|c: char| c.is_ascii_digit())
    }) {
        title = format!("{title}: {next}");
    }
    (are_together && is_alone).then_some(title)
}

/// Removes each run of lines with dots that lead to rising page numbers.
fn remove_contents(blocks: &mut Vec<Block>) {
    const SHORTEST: usize = 3;
    let pages = blocks.last().map_or(0, Block::page);
    let page_led_to = |block: &Block| {
        let line = block.paragraph()?.lines.last()?;
        let (start, number) = line.rsplit_once(['.', ' '])?;
        let has_dots = start.replace(' ', "").ends_with("...");
        let is_front_matter = !number.is_empty() && number.bytes().all(|byte| b"ivx".contains(&byte));
        number
            .parse::<u32>()
            .ok()
            .or(is_front_matter.then_some(0))
            .filter(|page| has_dots && *page <= pages + 2)
    };
    let is_contents = blocks
        .iter()
        .filter_map(page_led_to)
        .tuple_windows()
        .filter(|(a, b)| a <= b)
        .count()
        + 1
        >= SHORTEST;
    if is_contents {
        blocks.retain(|block| page_led_to(block).is_none());
    }
}
