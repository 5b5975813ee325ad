//! The text that OCR found, kept by content so that no page is recognised twice.

use std::collections::BTreeMap;

use anyhow::Result;
use citewell_core::id::Fingerprint;

use super::records::{StoredDocument, select_documents, stored_documents};
use crate::store::{DocumentWriter, Documents, Retention};

impl Documents {
    /// The documents that have scanned pages which OCR has yet to look at.
    pub async fn waiting_for_ocr(&self) -> Result<Vec<StoredDocument>> {
        let query = select_documents!(
            r#"WHERE state IN ('indexed', 'no_text') AND record LIKE '%"waiting":[%' AND record NOT LIKE '%"waiting":[]%' ORDER BY revision"#
        );
        stored_documents(query.fetch_all(&self.db.reader).await?)
    }

    pub async fn recognised_pages(&self, version: &Fingerprint) -> Result<BTreeMap<u32, String>> {
        let select = sqlx::query_as("SELECT page, text FROM recognised_page WHERE version = $1");
        let rows: Vec<(i64, String)> = select.bind(version.as_str()).fetch_all(&self.db.reader).await?;
        rows.into_iter()
            .map(|(page, text)| Ok((page.try_into()?, text)))
            .collect()
    }
}

impl DocumentWriter {
    pub async fn add_recognised_page(&self, version: &Fingerprint, page: u32, text: &str) -> Result<()> {
        let insert = sqlx::query("INSERT INTO recognised_page VALUES ($1, $2, $3) ON CONFLICT DO NOTHING");
        insert
            .bind(version.as_str())
            .bind(i64::from(page))
            .bind(text)
            .execute(&self.db.writer)
            .await?;
        Ok(())
    }
}

impl Retention {
    pub(in crate::store) async fn delete_unused_recognised_pages(&self) -> Result<()> {
        let delete =
            "DELETE FROM recognised_page WHERE version NOT IN (SELECT version FROM document WHERE state <> 'gone')";
        sqlx::query(delete).execute(&self.db.writer).await?;
        Ok(())
    }
}
