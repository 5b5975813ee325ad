//! How a button names a document or a passage: by the start of its id, as `#3f2a9c1b` or `#3f2a9c1b.07de`. A person
//! names one by its link.

use std::fmt;

use anyhow::Result;
use citewell_core::{
    access::{Audience, decide},
    id::DocumentId,
};
use itertools::Itertools;

use super::{Question, content_words, link, topic::follows_up};
use crate::{
    answer::{
        choice::{Choice, PASSAGE_DIGITS, passage_digits},
        reply::Quotation,
    },
    library::Library,
};

const DOCUMENT_DIGITS: usize = 8;

pub struct Reference {
    document: String,
    /// Empty for a whole document.
    passage: String,
}

impl Reference {
    pub fn to_document(document: DocumentId) -> Self {
        Self {
            document: document.to_string().chars().take(DOCUMENT_DIGITS).collect(),
            passage: String::new(),
        }
    }

    pub fn to_passage(quotation: &Quotation) -> Self {
        Self {
            passage: passage_digits(&quotation.citation.context),
            ..Self::to_document(quotation.source.document)
        }
    }

    pub fn removed_from(message: &str) -> String {
        message.split(' ').filter(|word| Self::parse(word).is_none()).join(" ")
    }

    fn parse(word: &str) -> Option<Self> {
        let digits = word.strip_prefix('#')?;
        let (document, passage) = digits.split_once('.').unwrap_or((digits, ""));
        let has = |text: &str, length| text.len() == length && text.bytes().all(|digit| digit.is_ascii_hexdigit());
        (has(document, DOCUMENT_DIGITS) && (passage.is_empty() || has(passage, PASSAGE_DIGITS))).then(|| Self {
            document: document.to_owned(),
            passage: passage.to_owned(),
        })
    }

    /// A document that the audience may not read is no document to them.
    async fn resolve(self, library: &Library, audience: &Audience) -> Result<Option<Choice>> {
        let policy = library.snapshot().policy.clone();
        for stored in library.documents.documents_with_id_prefix(&self.document).await? {
            if policy
                .protection(&stored.document)
                .is_ok_and(|protection| decide(&protection, audience).is_ok())
                && let Some(document) = library.confirm(stored.document.id, None).await?
                && decide(&document.protection, audience).is_ok()
            {
                return Ok(Some(Choice {
                    document,
                    passage: self.passage,
                    is_follow_up: false,
                }));
            }
        }
        Ok(None)
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let dot = if self.passage.is_empty() { "" } else { "." };
        write!(out, "#{}{dot}{}", self.document, self.passage)
    }
}

/// Takes the references off a question and its history, and gives the one that still holds.
pub async fn take_off(question: &mut Question, library: &Library, audience: &Audience) -> Result<Option<Choice>> {
    let mut choice: Option<Choice> = None;
    for message in question.history.iter_mut().chain([&mut question.text]) {
        if let Some((link, document)) = link::to_a_document(message, library, audience).await? {
            let rest = message.replace(&link, "");
            let rest = if content_words(&rest).is_empty() {
                "Summarise"
            } else {
                rest.trim()
            };
            *message = format!("{rest} {}", Reference::to_document(document));
        }
        let named = match message.split(' ').find_map(Reference::parse) {
            Some(reference) => reference.resolve(library, audience).await?,
            None => None,
        };
        if named.is_some() {
            *message = Reference::removed_from(message);
            choice = named;
        } else if choice.is_some() && !Question::is_command(message) {
            choice = choice.filter(|_| follows_up(message)).map(|earlier| Choice {
                is_follow_up: true,
                ..earlier
            });
        }
    }
    Ok(choice)
}
