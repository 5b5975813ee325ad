//! What is read from a file.

use std::collections::BTreeMap;

use citewell_core::{
    document::{Format, Hold, Kind, PartialDate, Scans, Sentence},
    label::FileLabel,
    table::Table,
};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// The recognised text of pages, by their numbers.
pub type Recognised = BTreeMap<u32, String>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Extraction {
    pub format: Format,
    pub title: Option<String>,
    /// Latest first. A tenant has several only when the file is at odds with itself.
    pub labels: Vec<FileLabel>,
    /// A label that Markdown names in words.
    pub label_name: Option<String>,
    /// Lines of `key: value` from outside the text, such as front matter.
    pub properties: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub saved: Option<PartialDate>,
    pub sections: Vec<Section>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tables: Vec<Table>,
    /// As in [`citewell_core::document::Content`].
    pub unread: Vec<String>,
    pub scans: Scans,
    pub hold: Option<Hold>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Section {
    pub page: Option<u32>,
    pub heading: Option<String>,
    /// Paragraphs, list items and rows, not yet split into sentences.
    pub blocks: Vec<Sentence>,
    pub is_quoted_mail: bool,
}

impl Section {
    pub fn text(&self) -> String {
        let line = |block: &Sentence| match block.kind {
            Kind::Bullet => format!("- {}", block.text),
            Kind::Step(number) => format!("{number}. {}", block.text),
            _ => block.text.clone(),
        };
        self.blocks.iter().map(line).join("\n")
    }
}
