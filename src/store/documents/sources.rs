//! How each source's last sync went, and where the next one starts.

use std::{collections::BTreeMap, fmt};

use anyhow::Result;
use citewell_core::{document::Root, id::Fingerprint, text::counted};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sqlx::FromRow;

use super::records::Revision;
use crate::store::{DocumentWriter, Documents, SyncMarks, advance, json, now, parsed, time};

#[derive(Clone, Debug, Default)]
pub struct SourceState {
    /// While there is one, the source's documents are withheld.
    pub error: Option<String>,
    pub synced_at: Option<Timestamp>,
    pub progress: Option<SyncProgress>,
    /// The site of which SharePoint said, at the last listing, that it has no restricted access policy.
    pub unrestricted: Option<Root>,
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

impl Documents {
    pub async fn sources(&self) -> Result<BTreeMap<String, SourceState>> {
        #[derive(FromRow)]
        struct SourceRow {
            name: String,
            error: Option<String>,
            synced_at: Option<i64>,
            progress: Option<String>,
            unrestricted: Option<String>,
        }
        let rows: Vec<SourceRow> = sqlx::query_as("SELECT name, error, synced_at, progress, unrestricted FROM source")
            .fetch_all(&self.db.reader)
            .await?;
        let state = |row: SourceRow| {
            (
                row.name,
                SourceState {
                    error: row.error,
                    synced_at: row.synced_at.map(time),
                    progress: row.progress.and_then(|progress| parsed(&progress).ok()),
                    unrestricted: row.unrestricted.and_then(|root| parsed(&root).ok()),
                },
            )
        };
        Ok(rows.into_iter().map(state).collect())
    }

    /// Whether the search index is being filled from the start, and so lacks documents.
    pub async fn is_rebuilding(&self) -> Result<bool> {
        Ok(self.db.counter("rebuilding").await? != 0)
    }

    /// The last revision that the search index has.
    pub async fn indexed_revision(&self) -> Result<Revision> {
        self.db.counter("indexed").await.map(Revision)
    }

    /// Of the policy by which the documents are placed.
    pub async fn applied_policy(&self) -> Result<Fingerprint> {
        let stored = self.db.setting("policy").await?;
        Ok(stored.and_then(|stored| parsed(&stored).ok()).unwrap_or_default())
    }

    pub async fn bookmark(&self, source: &str) -> Result<Option<String>> {
        let select = sqlx::query_scalar("SELECT bookmark FROM source WHERE name = $1").bind(source);
        Ok(select.fetch_optional(&self.db.reader).await?.flatten())
    }
}

impl DocumentWriter {
    /// Withholds a source.
    pub async fn set_error(&self, source: &str, error: &str) -> Result<()> {
        self.set_standing(source, Some(error), None).await
    }

    /// A source has been listed, and is no longer withheld for an error.
    pub async fn note_listed(&self, source: &str, unrestricted: Option<&Root>) -> Result<()> {
        self.set_standing(source, None, unrestricted).await
    }

    fn documents(&self) -> Documents {
        Documents { db: self.db.clone() }
    }

    async fn set_standing(&self, source: &str, error: Option<&str>, unrestricted: Option<&Root>) -> Result<()> {
        let is_so =
            |state: &SourceState| state.error.as_deref() == error && state.unrestricted.as_ref() == unrestricted;
        if self.documents().sources().await?.get(source).is_some_and(is_so) {
            return Ok(());
        }
        let mut transaction = self.db.begin().await?;
        advance(&mut transaction, "revision", 1).await?;
        let upsert = "INSERT INTO source (name, error, unrestricted) VALUES ($1, $2, $3)
                      ON CONFLICT (name) DO UPDATE SET error = $2, unrestricted = $3";
        sqlx::query(upsert)
            .bind(source)
            .bind(error)
            .bind(unrestricted.map(json).transpose()?)
            .execute(&mut *transaction)
            .await?;
        Ok(transaction.commit().await?)
    }

    pub async fn note_synced(&self, source: &str) -> Result<()> {
        let is_first = self
            .documents()
            .sources()
            .await?
            .get(source)
            .is_none_or(|state| state.synced_at.is_none());
        let mut transaction = self.db.begin().await?;
        if is_first {
            advance(&mut transaction, "revision", 1).await?;
        }
        let update = sqlx::query("UPDATE source SET synced_at = $1, progress = NULL WHERE name = $2");
        update.bind(now()).bind(source).execute(&mut *transaction).await?;
        Ok(transaction.commit().await?)
    }

    pub async fn note_progress(&self, source: &str, progress: SyncProgress) -> Result<()> {
        let update = sqlx::query("UPDATE source SET progress = $1 WHERE name = $2");
        update
            .bind(json(&progress)?)
            .bind(source)
            .execute(&self.db.writer)
            .await?;
        Ok(())
    }

    pub async fn set_rebuilding(&self, is_rebuilding: bool) -> Result<()> {
        self.set_for_snapshots("rebuilding", is_rebuilding.into()).await
    }

    pub async fn set_indexed_revision(&self, revision: Revision) -> Result<()> {
        self.set_for_snapshots("indexed", revision.0).await
    }

    /// A change gets a revision, so that every replica takes it up.
    async fn set_for_snapshots(&self, counter: &str, value: i64) -> Result<()> {
        if self.db.counter(counter).await? == value {
            return Ok(());
        }
        let mut transaction = self.db.begin().await?;
        advance(&mut transaction, "revision", 1).await?;
        let upsert = sqlx::query("INSERT INTO counter VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2");
        upsert.bind(counter).bind(value).execute(&mut *transaction).await?;
        Ok(transaction.commit().await?)
    }

    pub async fn set_applied_policy(&self, policy: &Fingerprint) -> Result<()> {
        self.db.set("policy", &json(policy)?).await
    }

    pub async fn forget_source(&self, source: &str) -> Result<()> {
        sqlx::query("DELETE FROM source WHERE name = $1")
            .bind(source)
            .execute(&self.db.writer)
            .await?;
        Ok(())
    }
}

impl SyncMarks {
    pub async fn set_bookmark(&self, source: &str, bookmark: &str) -> Result<()> {
        let upsert =
            "INSERT INTO source (name, bookmark) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET bookmark = $2";
        sqlx::query(upsert)
            .bind(source)
            .bind(bookmark)
            .execute(&self.db.writer)
            .await?;
        Ok(())
    }
}
