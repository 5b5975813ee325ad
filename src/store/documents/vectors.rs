//! Vectors, kept by the fingerprint of model and text so that nothing is embedded twice.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use citewell_core::id::{DocumentId, Fingerprint};

use super::records::{StoredDocument, select_documents, stored_documents};
use crate::store::{DocumentWriter, Documents, advance};

impl Documents {
    /// Some of the documents that still lack vectors from `model`.
    pub async fn unembedded(&self, model: &str) -> Result<Vec<StoredDocument>> {
        let query = select_documents!("WHERE state = 'indexed' AND (embedded_by < $1 OR embedded_by > $1) LIMIT 32");
        stored_documents(query.bind(model).fetch_all(&self.db.reader).await?)
    }

    pub async fn unembedded_passages(&self, model: &str) -> Result<u64> {
        let select = "SELECT CAST(COALESCE(SUM(passages), 0) AS BIGINT) FROM document
                      WHERE state = 'indexed' AND (embedded_by < $1 OR embedded_by > $1)";
        Ok(sqlx::query_scalar::<_, i64>(select)
            .bind(model)
            .fetch_one(&self.db.reader)
            .await?
            .unsigned_abs())
    }

    /// Whether any document has its vectors from `model`.
    pub async fn has_vectors_from(&self, model: &str) -> Result<bool> {
        let select = "SELECT id FROM document WHERE state = 'indexed' AND embedded_by = $1 LIMIT 1";
        let found = sqlx::query(select).bind(model).fetch_optional(&self.db.reader).await?;
        Ok(found.is_some())
    }

    /// From whichever document has that text.
    pub async fn vector(&self, text: &Fingerprint) -> Result<Option<Vec<u8>>> {
        let query = sqlx::query_scalar("SELECT value FROM vector WHERE text = $1 LIMIT 1");
        Ok(query.bind(text.as_str()).fetch_optional(&self.db.reader).await?)
    }

    /// By the text of their fingerprints.
    pub async fn vectors(&self, document: DocumentId) -> Result<HashMap<String, Vec<u8>>> {
        let query = sqlx::query_as("SELECT text, value FROM vector WHERE document = $1").bind(document.to_string());
        Ok(query.fetch_all(&self.db.reader).await?.into_iter().collect())
    }
}

impl DocumentWriter {
    pub async fn add_vectors(&self, document: DocumentId, vectors: &[(Fingerprint, Vec<u8>)]) -> Result<()> {
        let mut transaction = self.db.begin().await?;
        for (text, vector) in vectors {
            let insert = sqlx::query("INSERT INTO vector VALUES ($1, $2, $3) ON CONFLICT DO NOTHING");
            insert
                .bind(document.to_string())
                .bind(text.as_str())
                .bind(vector)
                .execute(&mut *transaction)
                .await?;
        }
        Ok(transaction.commit().await?)
    }

    /// Marks the document complete, unless it has changed meanwhile, and drops the vectors of its earlier text.
    pub async fn finish_vectors(&self, stored: &StoredDocument, model: &str, texts: &[Fingerprint]) -> Result<()> {
        let id = stored.document.id.to_string();
        let current: HashSet<_> = texts.iter().map(Fingerprint::as_str).collect();
        let mut transaction = self.db.begin().await?;
        let revision = advance(&mut transaction, "revision", 1).await?;
        let update = sqlx::query("UPDATE document SET embedded_by = $1, revision = $2 WHERE id = $3 AND revision = $4");
        update
            .bind(model)
            .bind(revision)
            .bind(&id)
            .bind(stored.revision.0)
            .execute(&mut *transaction)
            .await?;
        let stored = sqlx::query_scalar::<_, String>("SELECT text FROM vector WHERE document = $1").bind(&id);
        for text in stored
            .fetch_all(&mut *transaction)
            .await?
            .iter()
            .filter(|text| !current.contains(text.as_str()))
        {
            let delete = sqlx::query("DELETE FROM vector WHERE document = $1 AND text = $2");
            delete.bind(&id).bind(text).execute(&mut *transaction).await?;
        }
        Ok(transaction.commit().await?)
    }
}
