//! A passage or a quotation as the model is given it: its text, and where that stands.

use citewell_core::{
    document::{Kind, Sentence, Status, Validity},
    text,
};
use itertools::Itertools;
use serde::Serialize;

use super::passage::Prompted;
use crate::answer::reply::{Answer, Quotation};

/// Passages are far shorter, but for a row of a very wide table.
const MAX_CHARACTERS: usize = 3000;

#[derive(Default, Serialize)]
pub struct Cited {
    pub number: usize,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub document: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub heading: Option<String>,
    /// Its document's date, version and status.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub status: String,
    pub text: String,
}

impl Cited {
    pub fn passage(number: usize, passage: &Prompted) -> Self {
        let entry = &passage.candidate.entry;
        Self {
            number,
            document: entry.title.clone(),
            file: Some(entry.path.clone()),
            heading: entry.passage.heading.clone().filter(|heading| *heading != entry.title),
            status: status(&passage.candidate.validity, entry.passage.is_quoted_mail),
            text: Self::text_of(passage.sentences()),
        }
    }

    pub fn text_of(sentences: &[Sentence]) -> String {
        as_text(sentences.iter().map(|sentence| (sentence.kind, sentence.text.as_str())))
    }

    /// Nothing is in these that the reply doesn't show.
    pub fn quotations(answer: &Answer) -> Vec<Self> {
        let cited = |quotation: Quotation| Self {
            number: quotation.position,
            document: quotation.source.title.clone(),
            file: None,
            heading: quotation.heading(),
            status: status(&quotation.source.validity, quotation.citation.is_quoted_mail),
            text: as_text(quotation.lines.iter().map(|line| (line.kind, line.text.as_str()))),
        };
        answer.quotations().map(cited).collect()
    }

    pub fn all_words(&self) -> String {
        [&self.document, &self.status]
            .into_iter()
            .chain(&self.heading)
            .chain([&self.text])
            .join("\n")
    }
}

fn status(validity: &Validity, is_quoted_mail: bool) -> String {
    let status = match validity.status {
        _ if is_quoted_mail => "an earlier mail, which a later one may correct",
        Status::Current => "in force",
        Status::Draft => "a draft, not in force",
        Status::Superseded => "no longer in force",
        Status::NotYetInForce => "not yet in force",
    };
    let date = validity.date.map(|date| format!("dated {date}"));
    let version = validity.version.as_ref().map(|version| format!("version {version}"));
    [status.to_owned()].into_iter().chain(date).chain(version).join(", ")
}

fn as_text<'a>(sentences: impl Iterator<Item = (Kind, &'a str)>) -> String {
    let joined: String = sentences.map(|(kind, text)| kind.with_separator(text)).collect();
    text::shorten(joined.trim_start(), MAX_CHARACTERS)
}
