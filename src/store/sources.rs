//! How each source's last sync went, and where the next one starts.

use std::{collections::BTreeMap, fmt};

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Store, advance, json, now, parsed, time};
use crate::text::counted;

#[derive(Clone, Debug, Default)]
pub struct SourceState {
    /// While there is one, the source's documents are withheld.
    pub error: Option<String>,
    pub synced_at: Option<Timestamp>,
    pub progress: Option<SyncProgress>,
}

/// How far a sync is that has files left to read.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct SyncProgress {
    pub read: u32,
    pub left: u32,
    pub seconds: u32,
}

impl fmt::Display for SyncProgress {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} of {} read", self.read, counted(self.read + self.left, "file"))?;
        let minutes = (u64::from(self.seconds) * u64::from(self.left)).checked_div(u64::from(self.read) * 60);
        match minutes {
            None => Ok(()),
            Some(0) => out.write_str(", under a minute left"),
            Some(minutes @ ..120) => write!(out, ", about {} left", counted(minutes, "minute")),
            Some(minutes) => write!(out, ", about {} left", counted(minutes / 60, "hour")),
        }
    }
}

impl Store {
    pub async fn sources(&self) -> Result<BTreeMap<String, SourceState>> {
        #[derive(sqlx::FromRow)]
        struct SourceRow {
            name: String,
            error: Option<String>,
            synced_at: Option<i64>,
            progress: Option<String>,
        }
        let rows: Vec<SourceRow> = sqlx::query_as("SELECT name, error, synced_at, progress FROM source")
            .fetch_all(&self.reader)
            .await?;
        let state = |row: SourceRow| {
            (
                row.name,
                SourceState {
                    error: row.error,
                    synced_at: row.synced_at.map(time),
                    progress: row.progress.and_then(|progress| parsed(&progress).ok()),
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
        let update = sqlx::query("UPDATE source SET synced_at = $1, progress = NULL WHERE name = $2");
        update.bind(now()).bind(source).execute(&mut *transaction).await?;
        Ok(transaction.commit().await?)
    }

    pub async fn note_progress(&self, source: &str, progress: SyncProgress) -> Result<()> {
        let update = sqlx::query("UPDATE source SET progress = $1 WHERE name = $2");
        update.bind(json(&progress)?).bind(source).execute(&self.writer).await?;
        Ok(())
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
