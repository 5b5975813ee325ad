//! The typed tables of workbooks and CSV files.

use anyhow::Result;
use citewell_core::{
    document::Document,
    id::{DocumentId, Fingerprint},
    table::{ColumnKind, Table},
    text::{self, Language},
};
use itertools::Itertools;
use sqlx::AnyConnection;

use super::listing::Matching;
use crate::store::{Documents, json, parsed};

/// A table is found by the values of a column that has no more than this many, as one of sites or statuses has.
const MOST_VALUES: usize = 60;
const MOST_STEMS: usize = 1000;

impl Documents {
    /// None if the document has changed since that version.
    pub async fn tables(&self, document: DocumentId, version: &Fingerprint) -> Result<Vec<Table>> {
        let select = "SELECT tables FROM document_tables JOIN document ON id = document WHERE id = $1 AND version = $2";
        let query = sqlx::query_scalar::<_, String>(select)
            .bind(document.to_string())
            .bind(version.as_str());
        match query.fetch_optional(&self.db.reader).await? {
            Some(text) => tokio::task::spawn_blocking(move || parsed(&text)).await?,
            None => Ok(vec![]),
        }
    }

    /// The indexed documents with tables that have one of these texts in their path, title or stems. The `text` of each
    /// has all three.
    pub async fn with_tables_about(&self, texts: &[String]) -> Result<Vec<Matching>> {
        self.matching(
            "search_text || ' ' || stems",
            "document_tables JOIN document ON id = document",
            texts,
        )
        .await
    }
}

pub(super) async fn save(connection: &mut AnyConnection, document: &Document, tables: &[Table]) -> Result<()> {
    let id = document.id.to_string();
    let delete = sqlx::query("DELETE FROM document_tables WHERE document = $1");
    delete.bind(&id).execute(&mut *connection).await?;
    if !tables.is_empty() {
        let insert = sqlx::query("INSERT INTO document_tables VALUES ($1, $2, $3)");
        insert
            .bind(&id)
            .bind(stems(tables))
            .bind(json(&tables)?)
            .execute(connection)
            .await?;
    }
    Ok(())
}

fn stems(tables: &[Table]) -> String {
    let columns = || tables.iter().flat_map(|table| &table.columns);
    let names = tables
        .iter()
        .flat_map(|table| &table.name)
        .chain(columns().map(|column| &column.name));
    let categories = columns().filter(|column| column.kind == ColumnKind::Text && column.values().len() <= MOST_VALUES);
    let values = categories.flat_map(|column| column.values()).map(|value| &value.text);
    let words = names
        .map(|name| text::spaced(name))
        .chain(values.cloned())
        .flat_map(|text| text::tokens(&text));
    words
        .map(|word| Language::English.stem(&word.text).into_owned())
        .unique()
        .take(MOST_STEMS)
        .join(" ")
}
