//! The piece of a document that is searched and quoted.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// Stands between the levels of a passage's heading.
pub const HEADING_SEPARATOR: &str = " › ";

/// The lowest level of a passage's heading.
pub fn last_heading(trail: &str) -> &str {
    trail.rsplit(HEADING_SEPARATOR).next().unwrap_or(trail)
}

/// Stands between the cells of a row.
pub const CELL_SEPARATOR: &str = "; ";

/// Whole sentences under one heading, all on one page, slide or sheet.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Passage {
    pub page: Option<u32>,
    pub heading: Option<String>,
    pub sentences: Vec<Sentence>,
    /// It is from an earlier mail, which a reply quotes.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_quoted_mail: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sentence {
    pub kind: Kind,
    pub text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<Link>,
}

impl Sentence {
    pub fn new(kind: Kind, text: impl Into<String>) -> Self {
        Self {
            kind,
            text: text.into(),
            links: vec![],
        }
    }

    /// The cells of a row. Any other sentence is one cell with no caption.
    pub fn cells(&self) -> Vec<Cell<'_>> {
        if self.kind != Kind::Row {
            return vec![Cell {
                caption: None,
                value: &self.text,
            }];
        }
        // A part with no caption, after one that has one, is the rest of a value with a semicolon in it.
        let starts = self.text.match_indices(CELL_SEPARATOR).map(|(at, _)| at).filter(|&at| {
            let (before, after) = self.text.split_at(at);
            let next = after.split(CELL_SEPARATOR).nth(1).unwrap_or_default();
            next.contains(": ") || !before.contains(": ")
        });
        let bounds = [0].into_iter().chain(starts).chain([self.text.len()]);
        let texts = bounds
            .tuple_windows()
            .filter_map(|(start, end)| self.text.get(start..end));
        texts
            .map(|text| Cell::of(text.trim_start_matches(CELL_SEPARATOR)))
            .collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell<'a> {
    /// Its column's header.
    pub caption: Option<&'a str>,
    pub value: &'a str,
}

impl<'a> Cell<'a> {
    fn of(text: &'a str) -> Self {
        match text.split_once(": ") {
            Some((caption, value)) => Self {
                caption: Some(caption),
                value,
            },
            None => Self {
                caption: None,
                value: text,
            },
        }
    }
}

/// As it stands in its row.
impl std::fmt::Display for Cell<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.caption.iter().try_for_each(|caption| write!(out, "{caption}: "))?;
        out.write_str(self.value)
    }
}

/// Words in a sentence that lead to a web page.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub words: String,
    pub address: String,
}

impl Link {
    /// Longer addresses are mostly tracking, and would swamp a reply.
    const MAX_BYTES: usize = 500;

    /// Only for an https address that the words don't show already.
    pub fn new(words: &str, address: &str) -> Option<Self> {
        let url = url::Url::parse(address.trim())
            .ok()
            .filter(|url| url.scheme() == "https" && url.username().is_empty())?;
        let words = crate::text::tidy(words);
        let is_shown = words.contains(address.trim().trim_end_matches('/'));
        let is_useful = words.contains(char::is_alphanumeric) && !is_shown && url.as_str().len() <= Self::MAX_BYTES;
        is_useful.then(|| Self {
            words,
            address: url.into(),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Begins a paragraph.
    Paragraph,
    /// Goes on with the paragraph or list item before it.
    More,
    Bullet,
    Step(u32),
    /// A table row, each cell after its header.
    Row,
}

impl Kind {
    /// A sentence of this kind as plain text, with what sets it off from the sentence before.
    pub fn with_separator(self, text: &str) -> String {
        match self {
            Self::More => format!(" {text}"),
            Self::Paragraph | Self::Row => format!("\n{text}"),
            Self::Bullet => format!("\n- {text}"),
            Self::Step(number) => format!("\n{number}. {text}"),
        }
    }

    /// A list item whose marker was typed by hand, and its text.
    pub fn of_typed_item(line: &str) -> Option<(Self, &str)> {
        let (marker, rest) = line.trim_start().split_once(char::is_whitespace)?;
        match marker {
            "-" | "*" | "•" | "–" | "·" | "▪" | "●" | "\u{f0b7}" => Some((Self::Bullet, rest)),
            _ => marker
                .strip_suffix(['.', ')'])?
                .parse()
                .ok()
                .filter(|&n| n < 100)
                .map(|number| (Self::Step(number), rest)),
        }
    }

    pub fn is_list_item(self) -> bool {
        matches!(self, Self::Bullet | Self::Step(_))
    }
}

impl Passage {
    pub fn text(&self) -> String {
        self.sentences.iter().map(|sentence| &sentence.text).join(" ")
    }

    /// The text as a model reads it, after the document's title and the passage's heading.
    pub fn in_context(&self, title: Option<&str>) -> String {
        title
            .into_iter()
            .chain(self.heading.as_deref())
            .dedup()
            .chain([self.text().as_str()])
            .join(": ")
    }
}
