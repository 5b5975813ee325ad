//! Puts names in the place of the ids that the audit keeps.

use std::collections::HashMap;

use anyhow::Result;
use citewell_core::id::VerifiedId;
use itertools::Itertools;
use uuid::Uuid;

use super::session::Session;
use crate::{config::Source, front::operator, store::SourceRecord};

const ID_LENGTH: usize = 36;
const UNNAMED: &str = "a verified answer";

/// Of people, and of the verified answers that this person may read.
#[derive(Default)]
pub struct Names(HashMap<Uuid, String>);

impl Names {
    pub async fn of(
        session: &Session,
        sources: &[SourceRecord],
        texts: impl IntoIterator<Item = String>,
    ) -> Result<Self> {
        let verified = sources.iter().filter(|source| source.source == Source::VERIFIED);
        let texts = texts.into_iter().chain(verified.map(|source| source.path.clone()));
        let ids = texts
            .flat_map(|text| ids_in(&text).collect_vec())
            .unique()
            .collect_vec();
        let store = session.store();
        let people = store.people.names(ids.iter().map(Uuid::to_string).collect()).await?;
        let mut names = Self::default();
        for id in ids {
            if let Some(name) = people.now(id) {
                names.0.insert(id, name.to_owned());
            } else if let Some(stored) = store
                .documents
                .document_by_key(Source::VERIFIED, &VerifiedId(id).to_string())
                .await?
                && session.may_read_now(stored.document.id).await
            {
                names
                    .0
                    .insert(id, format!("“{}”", operator::place_of(&stored.document)));
            }
        }
        Ok(names)
    }

    /// Its path, or for a verified answer its question.
    pub fn of_source<'a>(&'a self, source: &'a SourceRecord) -> &'a str {
        match ids_in(&source.path)
            .next()
            .filter(|_| source.source == Source::VERIFIED)
        {
            Some(id) => self.0.get(&id).map_or(UNNAMED, String::as_str),
            None => &source.path,
        }
    }

    pub fn put_in(&self, text: &str) -> String {
        let named = ids_in(text).filter_map(|id| Some((id, self.0.get(&id)?)));
        named.fold(text.to_owned(), |text, (id, name)| {
            text.replace(&format!("{id}.txt"), name).replace(&id.to_string(), name)
        })
    }
}

fn ids_in(text: &str) -> impl Iterator<Item = Uuid> {
    let words = text.split(|c: char| !c.is_ascii_hexdigit() && c != '-');
    words
        .filter(|word| word.len() == ID_LENGTH)
        .filter_map(|word| word.parse().ok())
}
