//! Picks the lines in which a document may give its own status, date and version.

use citewell_core::{
    document::{HEADING_SEPARATOR, Kind, Markers, Passage, Sentence},
    version::{MarkerLines, read_markers},
};
use itertools::Itertools;

const OPENING_PASSAGES: usize = 5;
const OPENING_LINES: usize = 15;
/// About two pages: a cover, and the page with the revision history.
const FURTHER_PASSAGES: usize = 12;
const HEADINGS_OF_A_PAGE: usize = 4;
const CLOSING_PASSAGES: usize = 3;

/// `properties` are the lines of its front matter.
pub fn read(properties: &[String], passages: &[Passage]) -> Markers {
    let properties = properties.iter().map(String::as_str);
    let early = passages
        .iter()
        .take(FURTHER_PASSAGES)
        .filter(|passage| !passage.is_quoted_mail);
    let first_pages = lines_of(
        early
            .clone()
            .filter(|passage| passage.page.is_none_or(|page| page <= 2)),
    );
    // Further down, "Status: Draft" is more likely an example. Not every format has pages.
    let headings = early
        .clone()
        .map(|passage| &passage.heading)
        .dedup()
        .take(HEADINGS_OF_A_PAGE)
        .collect_vec();
    let first_page = lines_of(
        early.filter(|passage| passage.page.is_none_or(|page| page == 1) && headings.contains(&&passage.heading)),
    );
    let closing = lines_of(passages.iter().rev().take(CLOSING_PASSAGES));
    read_markers(MarkerLines {
        opening: &properties.chain(opening_lines(passages)).collect_vec(),
        first_page: &first_page.iter().map(String::as_str).collect_vec(),
        first_pages: &first_pages.iter().map(String::as_str).collect_vec(),
        closing: &closing.iter().map(String::as_str).collect_vec(),
    })
}

/// Its first sentences, and the headings above them.
fn opening_lines(passages: &[Passage]) -> impl Iterator<Item = &str> {
    let own = passages
        .iter()
        .take(OPENING_PASSAGES)
        .filter(|passage| !passage.is_quoted_mail);
    let lines = own.enumerate().flat_map(|(index, passage)| {
        // Further down, "Drafts" is the subject of a section.
        let headings = passage
            .heading
            .iter()
            .filter(move |_| index == 0)
            .flat_map(|trail| trail.split(HEADING_SEPARATOR));
        // The status in a register's row, or a list's item "Draft", is not the document's.
        let rows = passage
            .sentences
            .iter()
            .filter(|sentence| sentence.kind == Kind::Row)
            .count();
        let is_about_document = move |sentence: &&Sentence| match sentence.kind {
            Kind::Row => rows == 1 || !sentence.text.contains(';'),
            Kind::Bullet | Kind::Step(_) => sentence.text.contains(':'),
            Kind::Paragraph | Kind::More => true,
        };
        headings.chain(
            passage
                .sentences
                .iter()
                .filter(is_about_document)
                .map(|sentence| sentence.text.as_str()),
        )
    });
    lines.take(OPENING_LINES)
}

/// Their sentences, and those of a table's rows that may be about the document itself.
fn lines_of<'a>(passages: impl Iterator<Item = &'a Passage>) -> Vec<String> {
    let sentences = passages.flat_map(|passage| &passage.sentences).collect_vec();
    let first_caption = |row: &Sentence| row.cells().first().and_then(|cell| cell.caption).map(str::to_lowercase);
    let rows = sentences.iter().filter(|sentence| sentence.kind == Kind::Row);
    let captions = rows.map(|row| first_caption(row)).counts();
    let line = |sentence: &&Sentence| {
        let caption = first_caption(sentence);
        let is_in_a_list = sentence.kind == Kind::Row && captions.get(&caption).is_some_and(|&rows| rows > 1);
        let is_history = caption.is_some_and(|caption| {
            ["ver", "rev", "date", "issue"]
                .iter()
                .any(|start| caption.starts_with(start))
        });
        match sentence.cells().as_slice() {
            _ if !is_in_a_list || is_history => Some(sentence.text.clone()),
            // A box of captions and values, under a header such as "Field" and "Value".
            [caption, value] => Some(format!("{}: {}", caption.value, value.value)),
            _ => None,
        }
    };
    sentences.iter().filter_map(line).collect()
}
