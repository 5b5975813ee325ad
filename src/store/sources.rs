//! How each source's last sync went, and where the next one starts.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;

use super::{Store, advance, now, time};

#[derive(Clone, Debug, Default)]
pub struct SourceState {
    /// While there is one, the source's documents are withheld.
    pub error: Option<String>,
    pub synced_at: Option<Timestamp>,
}

impl Store {
    pub async fn sources(&self) -> Result<BTreeMap<String, SourceState>> {
        #[derive(sqlx::FromRow)]
        struct SourceRow {
            name: String,
            error: Option<String>,
            synced_at: Option<i64>,
        }
        let rows: Vec<SourceRow> = sqlx::query_as("SELECT name, error, synced_at FROM source")
            .fetch_all(&self.reader)
            .await?;
        let state = |row: SourceRow| {
            (
                row.name,
                SourceState {
                    error: row.error,
                    synced_at: row.synced_at.map(time),
                },
            )
        };
        Ok(rows.into_iter().map(state).collect())
    }

    /// Withholds a source, or with no error gives it back.
    pub async fn set_error(&self, source: &str, error: Option<&str>) -> Result<()> {
        if self
            .sources()
            .await?
            .get(source)
            .is_some_and(|state| state.error.as_deref() == error)
        {
            return Ok(());
        }
        let mut transaction = self.begin().await?;
        advance(&mut transaction, "revision", 1).await?;
        let upsert = "INSERT INTO source (name, error) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET error = $2";
        sqlx::query(upsert)
            .bind(source)
            .bind(error)
            .execute(&mut *transaction)
            .await?;
        Ok(transaction.commit().await?)
    }

    pub async fn note_synced(&self, source: &str) -> Result<()> {
        let is_first = self
            .sources()
            .await?
            .get(source)
            .is_none_or(|state| state.synced_at.is_none());
        let mut transaction = self.begin().await?;
        if is_first {
            advance(&mut transaction, "revision", 1).await?;
        }
        let update = sqlx::query("UPDATE source SET synced_at = $1 WHERE name = $2");
        update.bind(now()).bind(source).execute(&mut *transaction).await?;
        Ok(transaction.commit().await?)
    }

    /// Whether the search index is being filled from the start, and so lacks documents.
    pub async fn is_rebuilding(&self) -> Result<bool> {
        Ok(self.counter("rebuilding").await? != 0)
    }

    pub async fn set_rebuilding(&self, is_rebuilding: bool) -> Result<()> {
        if self.is_rebuilding().await? == is_rebuilding {
            return Ok(());
        }
        let mut transaction = self.begin().await?;
        advance(&mut transaction, "revision", 1).await?;
        let upsert = "INSERT INTO counter VALUES ('rebuilding', $1) ON CONFLICT (name) DO UPDATE SET value = $1";
        sqlx::query(upsert)
            .bind(i64::from(is_rebuilding))
            .execute(&mut *transaction)
            .await?;
        Ok(transaction.commit().await?)
    }

    pub async fn bookmark(&self, source: &str) -> Result<Option<String>> {
        let select = sqlx::query_scalar("SELECT bookmark FROM source WHERE name = $1").bind(source);
        Ok(select.fetch_optional(&self.reader).await?.flatten())
    }

    pub async fn set_bookmark(&self, source: &str, bookmark: &str) -> Result<()> {
        let upsert =
            "INSERT INTO source (name, bookmark) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET bookmark = $2";
        sqlx::query(upsert)
            .bind(source)
            .bind(bookmark)
            .execute(&self.writer)
            .await?;
        Ok(())
    }

    pub async fn forget_source(&self, source: &str) -> Result<()> {
        sqlx::query("DELETE FROM source WHERE name = $1")
            .bind(source)
            .execute(&self.writer)
            .await?;
        Ok(())
    }
}
