//! Leaves out a table of contents, whose lines look like answers and are none.

use std::collections::HashSet;

use citewell_core::{document::last_heading, text};
use itertools::Itertools;

use crate::Section;

/// Fewer headings in a row may be a list that happens to name them.
const SHORTEST: usize = 3;
const HEADINGS: &[&str] = &[
    "contents",
    "table of contents",
    "on this page",
    "in this document",
    "indice",
    "contenido",
    "sommaire",
    "table des matieres",
    "inhalt",
    "inhaltsverzeichnis",
];

pub fn is_heading(line: &str) -> bool {
    HEADINGS.contains(&words(line).as_str())
}

/// Removes each run of lines that name the document's own headings, if it is headed or numbered as a table of contents.
pub fn remove(sections: &mut Vec<Section>) {
    let own_heading = |section: &Section| section.heading.as_deref().map(last_heading).map(words);
    let headings: HashSet<_> = sections.iter().filter_map(own_heading).collect();
    let is_entry = |line: &str| {
        let mut entries = line
            .split("...")
            .map(words)
            .filter(|entry| !entry.is_empty())
            .peekable();
        entries.peek().is_some() && entries.all(|entry| headings.contains(&entry))
    };
    sections.retain_mut(|section| {
        let mut is_headed = own_heading(section).as_deref().is_some_and(is_heading);
        let had_text = !section.blocks.is_empty();
        for (are_entries, run) in &std::mem::take(&mut section.blocks)
            .into_iter()
            .chunk_by(|block| is_entry(&block.text))
        {
            let run = run.collect_vec();
            let count: usize = run
                .iter()
                .map(|block| block.text.split("...").filter(|part| !words(part).is_empty()).count())
                .sum();
            let pages: Option<Vec<_>> = run.iter().map(|block| page_number(&block.text)).collect();
            let has_pages = pages.is_some_and(|pages| pages.is_sorted());
            if !(are_entries && (is_headed || (has_pages && count >= SHORTEST))) {
                is_headed = run.last().is_some_and(|last| is_heading(&last.text));
                section.blocks.extend(run);
            }
        }
        !(had_text && section.blocks.is_empty())
    });
}

/// "Annual leave: 25" gives a figure, and no page.
fn page_number(line: &str) -> Option<u16> {
    line.rsplit([' ', '.'])
        .next()
        .filter(|_| !line.contains(':'))?
        .parse()
        .ok()
}

/// Without numbering and page numbers.
fn words(line: &str) -> String {
    // No heading is this long, and most lines are.
    let short = if line.len() > 300 {
        line.get(..300).unwrap_or(line)
    } else {
        line
    };
    text::fold(short)
        .split(|c: char| !c.is_alphabetic())
        .filter(|word| !word.is_empty())
        .join(" ")
}
