//! Collects what a reader finds, in reading order.

use citewell_core::{
    document::{Format, HEADING_SEPARATOR, Hold, Kind, Link, Reason, Scans, Sentence},
    label::FileLabel,
    text,
};
use itertools::Itertools;

use crate::{Extraction, Recognised, Section, limits};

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
    pub properties: Vec<String>,
    pub page: Option<u32>,
    /// Links that no block has taken yet. Each goes to the next block that has its words.
    pub links: Vec<Link>,
    pub sections: Vec<Section>,
    /// What OCR has found so far.
    pub recognised: Recognised,
    pub scans: Scans,
    /// The file is part of another.
    pub is_embedded: bool,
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
            self.headings.retain(|(above, _)| *above < level);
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

    /// All the headings of a cover page, or else the first heading. A sheet's name is no title.
    fn opening(&self) -> Option<String> {
        let first = self.sections.first().filter(|_| self.format != Format::Excel)?;
        let cover = self
            .sections
            .iter()
            .take_while(|section| section.page == first.page)
            .collect_vec();
        let is_cover = cover.len() <= 3
            && cover.len() < self.sections.len()
            && cover.iter().all(|section| section.blocks.is_empty());
        let lines = cover
            .iter()
            .filter_map(|section| section.heading.as_deref()?.rsplit(HEADING_SEPARATOR).next());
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

    /// A file that was read only in part gives no text, but keeps the labels that were found.
    pub fn finish(self, read: Result<(), Hold>) -> Extraction {
        let hold = match read {
            Ok(()) if self.bytes > limits::TEXT_BYTES => Some(limits::exceeded("its text", limits::TEXT_BYTES)),
            Ok(()) if self.sections.is_empty() => Some(Reason::NoText.because("it has no text that can be read")),
            read => read.err(),
        };
        let opening = self.opening();
        let titles = [self.shown_title, self.stated_title, opening].into_iter().flatten();
        let title = titles
            .map(|title| text::shorten(&text::tidy(&title), 300))
            .find(|title| is_recognisable(title));
        let (title, sections) = if hold.is_none() {
            (title, self.sections)
        } else {
            (None, vec![])
        };
        Extraction {
            format: self.format,
            title,
            labels: self.labels,
            label_name: self.label_name,
            properties: self.properties,
            sections,
            unread: self.unread,
            scans: self.scans,
            hold,
        }
    }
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
