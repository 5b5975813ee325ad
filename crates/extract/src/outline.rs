//! Collects what a reader finds, in reading order.

use citewell_core::{
    document::{Format, HEADING_SEPARATOR, Hold, Kind, Link, Reason, Scans, Sentence},
    label::FileLabel,
    table::Table,
    text,
};
use itertools::Itertools;

use crate::{Extraction, Recognised, Section, contents, limits, provenance, title};

/// Anything longer is a paragraph that was only styled as a heading.
const MAX_HEADING_BYTES: usize = 200;
const MAX_UNREAD: usize = 200;

#[derive(Default)]
pub struct Outline {
    pub format: Format,
    pub labels: Vec<FileLabel>,
    pub label_name: Option<String>,
    /// The title that the document shows as such.
    pub shown_title: Option<String>,
    /// The title in its properties, which is often a leftover.
    pub stated_title: Option<String>,
    /// The title that its layout suggests.
    pub likely_title: Option<String>,
    pub properties: Vec<String>,
    /// The author in its properties, which is often a program.
    pub stated_author: Option<String>,
    /// When its properties say that it was last saved, in the form of ISO 8601.
    pub stated_saved: Option<String>,
    /// Only a workbook and a CSV file have any.
    pub tables: Vec<Table>,
    pub page: Option<u32>,
    /// Links that no block has taken yet. Each goes to the next block that has its words.
    pub links: Vec<Link>,
    pub sections: Vec<Section>,
    /// What OCR has found so far.
    pub recognised: Recognised,
    pub scans: Scans,
    /// The file is part of another.
    pub is_embedded: bool,
    /// Lines of page headers and footers that have the document's number.
    references: Vec<String>,
    unread: Vec<String>,
    headings: Vec<(u8, String)>,
    bytes: u64,
}

impl Outline {
    pub fn new(format: Format) -> Self {
        Self {
            format,
            ..Self::default()
        }
    }

    /// A page, slide or sheet that no earlier heading reaches into.
    pub fn fresh_page(&mut self, number: usize) {
        self.page = number.try_into().ok();
        self.headings.clear();
    }

    /// Level 1 is the highest.
    pub fn heading(&mut self, level: u8, text: &str) {
        let heading = text::tidy(text);
        if heading.len() > MAX_HEADING_BYTES {
            self.block(Kind::Paragraph, text);
        } else if !heading.is_empty() {
            // "Contents" is often set larger than the chapters, which aren't part of it.
            self.headings
                .retain(|(above, text)| *above < level && !contents::is_heading(text));
            self.headings.push((level, heading));
            self.open_section();
        }
    }

    pub fn block(&mut self, kind: Kind, text: &str) {
        let text = text::tidy(text);
        self.bytes += text.len() as u64;
        if !text.chars().any(char::is_alphanumeric) || self.bytes > limits::TEXT_BYTES {
            return;
        }
        if self.sections.last().is_none_or(|section| section.page != self.page) {
            self.open_section();
        }
        if let Some(section) = self.sections.last_mut() {
            let links = self.links.extract_if(.., |link| text.contains(&link.words)).collect();
            section.blocks.push(Sentence { kind, text, links });
        }
    }

    /// Page headers and footers aren't read, but for a line that has the document's number, such as `SOP-0412`.
    pub fn note_running_line(&mut self, line: &str) {
        const MOST: usize = 2;
        let line = text::tidy(line);
        let has_code = text::tokens(&line).iter().any(|token| token.is_code);
        if has_code
            && line.len() <= MAX_HEADING_BYTES
            && self.references.len() < MOST
            && !self.references.contains(&line)
        {
            self.references.push(line);
        }
    }

    /// Adds the text of an embedded file at this place.
    pub fn append(&mut self, inner: Self) {
        let mut above = None;
        for section in inner.sections {
            if inner.format != Format::Excel && section.heading != above {
                self.heading(u8::MAX, section.heading.as_deref().unwrap_or_default());
                above = section.heading;
            }
            for block in section.blocks {
                self.links = block.links;
                self.block(block.kind, &block.text);
            }
        }
        if !inner.unread.is_empty() {
            self.skip("part of an embedded object");
        }
    }

    /// Notes something that a person would see, and that wasn't read. `what` is Citewell's own words.
    pub fn skip(&mut self, what: &str) {
        let note = self.page.map_or_else(
            || what.to_owned(),
            |page| format!("{what} ({} {page})", self.format.unit()),
        );
        if self.unread.len() < MAX_UNREAD && !self.unread.contains(&note) {
            self.unread.push(note);
        }
    }

    pub fn open_section(&mut self) {
        let trail = self
            .headings
            .iter()
            .map(|(_, heading)| heading)
            .tail(3)
            .join(HEADING_SEPARATOR);
        self.sections.push(Section {
            page: self.page,
            heading: Some(trail).filter(|trail| !trail.is_empty()),
            ..Section::default()
        });
    }

    /// A file that was read only in part gives no text, but keeps the labels that were found.
    pub fn finish(mut self, name: &str, read: Result<(), Hold>) -> Extraction {
        if let Some(first) = self.sections.iter_mut().find(|section| !section.blocks.is_empty()) {
            let new = self
                .references
                .drain(..)
                .filter(|line| first.blocks.iter().all(|block| !block.text.contains(line)));
            let lines = new.map(|line| Sentence::new(Kind::Paragraph, line)).collect_vec();
            first.blocks.splice(..0, lines);
        }
        let hold = match read {
            Ok(()) if self.bytes > limits::TEXT_BYTES => Some(limits::exceeded("its text", limits::TEXT_BYTES)),
            Ok(()) if self.sections.is_empty() => Some(Reason::NoText.because("it has no text that can be read")),
            read => read.err(),
        };
        let title = title::choose(&self, name);
        let author = provenance::author(&self);
        let saved = provenance::saved(&self);
        let without_text = Extraction {
            format: self.format,
            labels: self.labels,
            label_name: self.label_name,
            properties: self.properties,
            unread: self.unread,
            scans: self.scans,
            hold,
            ..Extraction::default()
        };
        if without_text.hold.is_some() {
            return without_text;
        }
        Extraction {
            title,
            author,
            saved,
            sections: self.sections,
            tables: self.tables,
            ..without_text
        }
    }
}
