//! What Citewell knows about a document, as plain data.

mod format;
mod markers;
mod passage;

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantArray};

pub use self::{
    format::{Format, is_audit_export},
    markers::{Markers, PartialDate, Status, Validity, VersionNumber},
    passage::{CELL_SEPARATOR, Cell, HEADING_SEPARATOR, Kind, Link, Passage, Sentence, last_heading},
};
use crate::{
    access::{Protection, Reader},
    id::{DocumentId, Fingerprint},
    label::FileLabel,
    text::Language,
};

/// The facts as read from a source. The configuration plays no part, so it can be applied again without the file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Document {
    pub id: DocumentId,
    pub source: String,
    /// Absent only until the first start after an upgrade from format 3.
    #[serde(default)]
    pub root: Option<Root>,
    /// What the source knows it by: its path, or its drive and item ids.
    pub key: String,
    /// Relative to the source, with `/` between names.
    pub path: String,
    /// Changes whenever the content may have, and is cheap to get. Empty to have the file read again.
    pub stamp: String,
    pub presence: Presence,
    pub content: Content,
    /// Only in a source with permissions of its own.
    pub item: Option<Item>,
}

impl Document {
    pub fn new(source: &str, key: &str) -> Self {
        Self {
            id: DocumentId(uuid::Uuid::new_v4()),
            source: source.to_owned(),
            root: None,
            key: key.to_owned(),
            path: key.to_owned(),
            stamp: String::new(),
            presence: Presence::Present,
            content: Content::default(),
            item: None,
        }
    }

    /// The file name, without its extension.
    pub fn name(&self) -> &str {
        split_path(&self.path).1
    }

    pub fn title(&self) -> String {
        let given = self.item.as_ref().and_then(|item| item.title.clone());
        given
            .or_else(|| self.content.title.clone())
            .unwrap_or_else(|| crate::text::tidy(&self.name().replace('_', " ")))
    }
}

/// Where a document's source pointed when it was read. By this the document follows its file to whichever source has it now.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Root {
    Folder(String),
    Site(url::Url),
    /// Pushed items and verified answers.
    Store,
}

/// A path's folders, and its file name without the extension.
pub fn split_path(path: &str) -> (&str, &str) {
    let (folders, file) = path.rsplit_once('/').unwrap_or(("", path));
    (folders, file.rsplit_once('.').map_or(file, |(name, _)| name))
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Presence {
    Present,
    Deleted,
    /// No source covers the file's folder or site any more. The file itself may still exist.
    Retired,
}

/// What reading one version of the file gave.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Content {
    pub version: Fingerprint,
    pub format: Format,
    pub title: Option<String>,
    pub labels: Vec<FileLabel>,
    /// A label that Markdown names in words.
    pub label_name: Option<String>,
    pub language: Language,
    pub passages: u32,
    #[serde(rename = "fault")]
    pub hold: Option<Hold>,
    #[serde(default)]
    pub markers: Markers,
    /// Pages and parts that a person would see, and that weren't read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unread: Vec<String>,
    #[serde(default)]
    pub scans: Scans,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
    /// When it was last saved, by its own properties or else by its source.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub saved: Option<PartialDate>,
}

/// What is stored of one version's text.
#[derive(Debug, Default)]
pub struct Body {
    pub passages: Vec<Passage>,
    /// Those of a workbook or a CSV file.
    pub tables: Vec<crate::table::Table>,
}

/// The numbers of a PDF's pages that are pictures.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scans {
    /// OCR has yet to look at these.
    pub waiting: Vec<u32>,
    /// Their text comes from OCR, and may have a wrong letter or digit.
    pub recognised: Vec<u32>,
}

/// What its source says about a file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Item {
    /// The source's title for the file, which overrides the title inside the file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    pub url: Option<String>,
    pub folder: String,
    pub labels: Vec<FileLabel>,
    /// Absent until they have been read, which admits nobody.
    pub grants: Option<Grants>,
    /// A reader must pass each of these too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub further_grants: Vec<Grants>,
    #[serde(default)]
    pub edition: Edition,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verification: Option<Verification>,
}

/// Who vouches for an expert's answer, and since when.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verification {
    /// Absent once that person has been erased.
    pub by: Option<String>,
    pub on: jiff::civil::Date,
    /// The answer is a document's passage, under a line that says where it is from.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_quotation: bool,
}

impl Item {
    /// A reader must pass every one.
    pub fn all_grants(&self) -> Vec<Grants> {
        let own = self.grants.clone().unwrap_or_default();
        [own].into_iter().chain(self.further_grants.iter().cloned()).collect()
    }

    /// Adds the grants and labels of `newer`, so that both the old and the new permissions apply. Stored text must not
    /// get readers or a lower label that were meant for a later version.
    pub fn restrict_by(&mut self, newer: &Self) {
        for grants in newer.all_grants() {
            if !self.all_grants().contains(&grants) {
                self.further_grants.push(grants);
            }
        }
        for label in &newer.labels {
            if !self.labels.contains(label) {
                self.labels.push(*label);
            }
        }
    }
}

/// The version of a SharePoint file that its readers see.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Edition {
    #[default]
    Latest,
    /// The id of the last published version, where a draft has followed it.
    Earlier(String),
    /// For a page: the id of its last published version, whether or not a draft has followed it.
    Published(String),
    Unpublished,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Grants {
    pub readers: BTreeSet<Reader>,
    /// Site groups that SharePoint didn't expand. The configuration may.
    pub site_groups: BTreeSet<String>,
    /// Principals that Citewell can't interpret, which admit nobody.
    pub unresolved: BTreeSet<String>,
    /// The groups whose members were listed to find the readers, each with a fingerprint of them.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub listed_groups: BTreeMap<String, Fingerprint>,
}

/// Why a document isn't indexed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{detail}")]
pub struct Hold {
    pub reason: Reason,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, EnumString, IntoStaticStr, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Reason {
    Encrypted,
    UnknownLabel,
    Unsupported,
    Unreadable,
    NoText,
    TooLarge,
    NeedsReview,
    Expired,
}

impl Reason {
    pub fn because(self, detail: impl fmt::Display) -> Hold {
        Hold {
            reason: self,
            detail: detail.to_string(),
        }
    }

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn remedy(self) -> &'static str {
        match self {
            Self::Encrypted => "Citewell doesn't decrypt. If it may be quoted, save a copy without encryption.",
            Self::UnknownLabel => "Export the label catalogue again, or give the file a label that is in it.",
            Self::Unsupported => {
                "Save it as .docx, .pptx, .xlsx, OpenDocument, RTF, PDF, HTML, Markdown, text, CSV, .eml or .msg."
            }
            Self::Unreadable => "Check that it opens and that Citewell may read it, then save it again.",
            Self::NoText => {
                "If it is a scan, install Tesseract (the package `tesseract-ocr`), or save a copy with real text."
            }
            Self::TooLarge => "Split it into smaller files.",
            Self::NeedsReview => "Confirm or remove it, in the console or with `citewell verified`.",
            Self::Expired => "Send it again, or delete it.",
        }
    }
}

/// What the configuration and the catalogue make of a document.
#[derive(Clone, Debug, PartialEq)]
pub enum Placement {
    Indexed(Protection),
    Held(Hold),
    Gone,
}

/// Names the documents of one source that have the same readers and label. A search filters on these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ClassId(pub i64);

impl From<i64> for ClassId {
    fn from(id: i64) -> Self {
        Self(id)
    }
}
