//! Cuts sections into passages: whole sentences, never across a page or a heading.

use citewell_core::{
    document::{Body, Content, HEADING_SEPARATOR, Kind, Passage, Sentence, last_heading},
    id::Fingerprint,
    text::{self, Language, word_count},
};

use crate::{Extraction, Section, contents, markers};

const MAX_WORDS: usize = 110;
/// A passage of this length ends with its paragraph.
const ENOUGH_WORDS: usize = 55;
/// A list and its introduction are worth keeping together.
const MAX_LIST_WORDS: usize = 150;
/// A longer row holds prose, and is split like a paragraph.
const MAX_ROW_WORDS: usize = 200;

impl Extraction {
    pub fn into_body(self, version: Fingerprint) -> (Content, Body) {
        let Self {
            format,
            title,
            labels,
            label_name,
            properties,
            author,
            saved,
            mut sections,
            tables,
            unread,
            scans,
            hold,
        } = self;
        contents::remove(&mut sections);
        mend_page_breaks(&mut sections);
        let mut passages = Vec::new();
        let mut sections = sections.into_iter().peekable();
        while let Some(mut section) = sections.next() {
            let own_heading = section.heading.as_deref().map(last_heading);
            let mut leads_on = |heading: &str| {
                sections
                    .peek()
                    .and_then(|next| next.heading.as_ref())
                    .is_some_and(|next| next.contains(heading))
            };
            // A heading with nothing under it, as on many slides, is itself the text.
            if let Some(heading) = own_heading.filter(|heading| section.blocks.is_empty() && !leads_on(heading)) {
                section.blocks.push(Sentence::new(Kind::Paragraph, heading));
            }
            if section.blocks.len() > 1 && section.blocks.first().map(|block| &block.text) == title.as_ref() {
                section.blocks.remove(0);
            }
            cut(&section, title.as_deref(), &mut passages);
        }
        let sample: Vec<_> = passages
            .iter()
            .step_by(passages.len() / 6 + 1)
            .map(Passage::text)
            .collect();
        let language = Language::of(&sample.join(" "));
        let count = passages.len().try_into().unwrap_or(u32::MAX);
        let markers = markers::read(&properties, &passages);
        (
            Content {
                version,
                format,
                title,
                labels,
                label_name,
                language,
                passages: count,
                hold,
                markers,
                unread,
                scans,
                author,
                saved,
            },
            Body { passages, tables },
        )
    }
}

/// A sentence that runs over a page break belongs to the page where it begins.
fn mend_page_breaks(sections: &mut [Section]) {
    for later in 1..sections.len() {
        let Ok([before, after]) = sections.get_disjoint_mut([later - 1, later]) else {
            continue;
        };
        let (Some(end), Some(start)) = (before.blocks.last_mut(), after.blocks.first_mut()) else {
            continue;
        };
        let is_unfinished = end.kind != Kind::Row && end.text.ends_with(|c: char| c.is_alphanumeric() || c == ',');
        let goes_on =
            start.kind == Kind::More || (start.kind == Kind::Paragraph && start.text.starts_with(char::is_lowercase));
        if before.heading == after.heading && is_unfinished && goes_on {
            let mut sentences = text::sentences(&start.text).into_iter();
            end.text = format!("{} {}", end.text, sentences.next().unwrap_or_default());
            start.text = sentences.collect::<Vec<_>>().join(" ");
        }
    }
}

/// A question stays with its answer, though a run of questions is cut like any other text.
fn awaits_answer(sentences: &[Sentence]) -> bool {
    let is_question = |sentence: &&Sentence| sentence.text.ends_with('?');
    sentences.iter().rev().take(2).take_while(is_question).count() == 1
}

fn cut(section: &Section, title: Option<&str>, passages: &mut Vec<Passage>) {
    let headings = section.heading.iter().flat_map(|trail| trail.split(HEADING_SEPARATOR));
    let repeats_title = |heading: &str| {
        title.is_some_and(|title| title == heading || (heading.contains(' ') && title.contains(heading)))
    };
    let heading = headings
        .filter(|heading| !repeats_title(heading))
        .collect::<Vec<_>>()
        .join(HEADING_SEPARATOR);
    let heading = Some(heading).filter(|heading| !heading.is_empty());
    let mut close = |sentences: &mut Vec<Sentence>, words: &mut usize| {
        if !sentences.is_empty() {
            passages.push(Passage {
                page: section.page,
                heading: heading.clone(),
                sentences: std::mem::take(sentences),
                is_quoted_mail: section.is_quoted_mail,
            });
        }
        *words = 0;
    };
    let mut open = Vec::new();
    let mut words = 0;
    for (index, block) in section.blocks.iter().enumerate() {
        let length = word_count(&block.text);
        let in_list = block.kind.is_list_item();
        let next_is_item = section
            .blocks
            .get(index + 1)
            .is_some_and(|next| next.kind.is_list_item());
        let limit = if in_list { MAX_LIST_WORDS } else { MAX_WORDS };
        let introduces_list = next_is_item && !in_list;
        if (words + length > limit || introduces_list) && words * 2 >= ENOUGH_WORDS && !awaits_answer(&open) {
            close(&mut open, &mut words);
        }
        // A long paragraph is split evenly, which leaves no stub at its end.
        let share = (words + length) / (words + length).div_ceil(limit).max(1);
        let whole_row = block.kind == Kind::Row && length <= MAX_ROW_WORDS;
        let sentences = if whole_row {
            vec![block.text.clone()]
        } else {
            text::sentences(&block.text)
        };
        // Words that stand twice in a paragraph don't say which sentence has the link.
        let mut links = block.links.clone();
        links.retain(|link| block.text.matches(&link.words).count() == 1);
        for (index, text) in sentences.into_iter().enumerate() {
            let length = word_count(&text).max(1);
            if index > 0 && (words + length > limit + 10 || words + length / 2 > share) {
                close(&mut open, &mut words);
            }
            let links = links.extract_if(.., |link| text.contains(&link.words)).collect();
            open.push(Sentence {
                kind: if index == 0 { block.kind } else { Kind::More },
                text,
                links,
            });
            words += length;
        }
        if words >= ENOUGH_WORDS && !next_is_item && block.kind != Kind::Row && !awaits_answer(&open) {
            close(&mut open, &mut words);
        }
    }
    close(&mut open, &mut words);
}
