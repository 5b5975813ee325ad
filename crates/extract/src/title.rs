//! The title by which a person would know a document. With none, its file's name is used.

use std::collections::HashSet;

use citewell_core::{
    document::{Format, HEADING_SEPARATOR, last_heading},
    text,
};
use itertools::Itertools;

use crate::Outline;

/// How many headings and blocks may come before a document names itself.
const OPENING_PIECES: usize = 40;

pub fn choose(outline: &Outline, file_name: &str) -> Option<String> {
    let usable = |title: &Option<String>| {
        Some(text::shorten(&text::tidy(title.as_ref()?), 300)).filter(|title| is_recognisable(title))
    };
    let stated = usable(&outline.stated_title);
    let is_stale = stated
        .as_ref()
        .is_some_and(|title| !matches_name_or_opening(title, outline, file_name));
    // The first of several sections names only itself.
    let top_headings = outline
        .sections
        .iter()
        .filter_map(|section| section.heading.as_deref()?.split(HEADING_SEPARATOR).next());
    let has_a_title = outline.format != Format::Pdf
        && (!is_stale || outline.format == Format::PowerPoint || top_headings.dedup().count() == 1);
    usable(&outline.shown_title)
        .or(stated.filter(|_| !is_stale))
        .or_else(|| usable(&outline.likely_title))
        .or_else(|| usable(&opening(outline)).filter(|_| has_a_title))
}

/// A file that is saved from another or from a template keeps that one's title, which its own name and opening then lack.
fn matches_name_or_opening(stated: &str, outline: &Outline, file_name: &str) -> bool {
    if !matches!(outline.format, Format::Word | Format::PowerPoint | Format::Pdf) {
        return true;
    }
    let pieces = outline.sections.iter().flat_map(|section| {
        section
            .heading
            .iter()
            .chain(section.blocks.iter().map(|block| &block.text))
    });
    let pieces = pieces.take(OPENING_PIECES).map(String::as_str).chain([file_name]);
    let known: HashSet<_> = pieces.flat_map(text::tokens).map(|token| token.text).collect();
    !stated.contains('_')
        && text::tokens(stated)
            .iter()
            .all(|word| word.text.len() <= 2 || known.contains(&word.text))
}

/// All the headings of a cover page, or else the first heading. A sheet's name is no title.
fn opening(outline: &Outline) -> Option<String> {
    let first = outline.sections.first().filter(|_| outline.format != Format::Excel)?;
    let cover = outline
        .sections
        .iter()
        .take_while(|section| section.page == first.page)
        .collect_vec();
    let is_cover = cover.len() <= 3
        && cover.len() < outline.sections.len()
        && cover.iter().all(|section| section.blocks.is_empty());
    let lines = cover
        .iter()
        .filter_map(|section| section.heading.as_deref().map(last_heading));
    // A title may also be two headings of one level in a row, as under a company's name.
    let is_split = first.blocks.is_empty()
        && cover
            .get(1)
            .and_then(|next| next.heading.as_ref())
            .is_some_and(|next| !next.contains(HEADING_SEPARATOR));
    Some(
        lines
            .take(if is_cover {
                3
            } else {
                usize::from(first.heading.is_some()) + usize::from(is_split)
            })
            .join(" "),
    )
}

/// False for what an application fills in when nobody has chosen a title.
fn is_recognisable(title: &str) -> bool {
    const PLACEHOLDERS: &[&str] = &[
        "",
        "title",
        "untitled",
        "untitled document",
        "untitled presentation",
        "(anonymous)",
        "document",
        "word document",
        "dokument",
        "documento",
        "presentation",
        "book",
        "sheet",
        "tabelle",
        "feuil",
        "hoja",
        "slide",
        "page",
        "folie",
        "diapositive",
        "diapositiva",
        "no slide title",
        "contents",
        "table of contents",
        "introduction",
    ];
    let lower = title.to_lowercase();
    let stem = lower.trim_end_matches(|c: char| c.is_ascii_digit() || c == ' ' || c == '-');
    let is_application = stem.starts_with("microsoft ") && lower.contains(" - ");
    let is_default_deck = stem.contains("powerpoint")
        && (text::fold(stem).contains("sentat") || stem.contains("presentaci") || !stem.is_ascii());
    !(PLACEHOLDERS.contains(&stem) || is_application || is_default_deck || Format::of_name(&lower) != Format::Other)
}
