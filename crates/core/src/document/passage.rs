//! The piece of a document that is searched and quoted.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// Stands between the levels of a passage's heading.
pub const HEADING_SEPARATOR: &str = " › ";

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
