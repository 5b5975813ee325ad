//! Finds documents by their paths and titles, without reading their records.

use anyhow::Result;
use citewell_core::{document::ClassId, id::DocumentId};
use futures_util::{StreamExt, TryStreamExt};
use itertools::Itertools;
use sqlx::AssertSqlSafe;

use crate::store::Documents;

const MOST_TEXTS: usize = 40;

/// An indexed document, whoever may read it.
pub struct Matching {
    pub id: DocumentId,
    pub class: ClassId,
    pub path: String,
    /// The day on which it was last saved, as ISO 8601, or nothing.
    pub saved: String,
    /// Folded. What it was searched by.
    pub text: String,
}

impl Documents {
    /// Those that have one of these folded texts in their path or title. With no texts, all of them.
    pub async fn named_with(&self, texts: &[String]) -> Result<Vec<Matching>> {
        self.matching("search_text", "document", texts).await
    }

    pub(super) async fn matching(
        &self,
        searched: &'static str,
        from: &'static str,
        texts: &[String],
    ) -> Result<Vec<Matching>> {
        let patterns = texts.iter().take(MOST_TEXTS).map(|text| like(text));
        let patterns = if texts.is_empty() {
            vec!["%".to_owned()]
        } else {
            patterns.collect()
        };
        let condition = (1..=patterns.len())
            .map(|number| format!("{searched} LIKE CAST(${number} AS TEXT)"))
            .join(" OR ");
        let select =
            format!("SELECT id, class, path, saved, {searched} FROM {from} WHERE state = 'indexed' AND ({condition})");
        let mut query = sqlx::query_as(AssertSqlSafe(select));
        for pattern in patterns {
            query = query.bind(pattern);
        }
        let found = query.fetch(&self.db.reader).map(|row| {
            let (id, class, path, saved, text): (String, i64, String, String, String) = row?;
            Ok(Matching {
                id: id.parse()?,
                class: ClassId(class),
                path,
                saved,
                text,
            })
        });
        found.try_collect().await
    }
}

/// The pattern for a text anywhere. Only its letters and digits must match, so it can hold no pattern of its own.
pub(super) fn like(text: &str) -> String {
    format!("%{}%", text.replace(|c: char| !c.is_alphanumeric(), "_"))
}
