//! Noticing a database that is damaged, gone or can't be written.

use std::{path::Path, sync::atomic::Ordering};

use anyhow::{Result, bail, ensure};

use crate::store::{Store, now};

/// After a failure, the store counts as down for this many milliseconds.
const DOWN_FOR: i64 = 30_000;
const RESERVE_BYTES: usize = 1 << 20;
pub(in crate::store) const RESTORE: &str =
    "Restore it from a backup. To start afresh without the audit, move the whole `state_dir` away";

/// The search index is made after the database, so an index alone means that the database was lost.
pub(in crate::store) fn refuse_if_lost(state_dir: &Path) -> Result<()> {
    let had_one = state_dir.join("index/meta.json").exists();
    let has_one = Store::sqlite_file(state_dir)
        .metadata()
        .is_ok_and(|file| file.len() > 0);
    ensure!(
        has_one || !had_one,
        "it is gone or empty, though Citewell has run here before. {RESTORE}"
    );
    Ok(())
}

/// SQLite's result code, without the extended part.
fn sqlite_code(error: &anyhow::Error) -> Option<u32> {
    let code = error
        .downcast_ref::<sqlx::Error>()?
        .as_database_error()?
        .try_downcast_ref::<sqlx::sqlite::SqliteError>()?;
    Some(sqlx::error::DatabaseError::code(code)?.parse::<u32>().ok()? & 0xff)
}

pub(in crate::store) fn is_damage(error: &anyhow::Error) -> bool {
    // SQLITE_CORRUPT and SQLITE_NOTADB.
    matches!(sqlite_code(error), Some(11 | 26))
}

impl Store {
    /// Whether an error says that the database is damaged or its disk is full, so that trying again soon is no use.
    pub fn is_unusable(error: &anyhow::Error) -> bool {
        // SQLITE_FULL.
        is_damage(error) || sqlite_code(error) == Some(13)
    }

    /// As [`Self::is_unusable`]. If so, the store counts as down.
    pub fn note_if_unusable(&self, error: &anyhow::Error) -> bool {
        let is_unusable = Self::is_unusable(error);
        if is_unusable {
            self.note_failure();
        }
        is_unusable
    }

    pub fn note_failure(&self) {
        self.failed_at.store(now(), Ordering::Relaxed);
    }

    pub fn is_up(&self) -> bool {
        now() - self.failed_at.load(Ordering::Relaxed) > DOWN_FOR
    }

    /// Sets some of the disk aside, unless that has been done.
    pub async fn keep_reserve(&self) -> Result<()> {
        if let Some(file) = &self.reserve
            && !tokio::fs::metadata(file)
                .await
                .is_ok_and(|found| found.len() == RESERVE_BYTES as u64)
        {
            let mut bytes = vec![0; RESERVE_BYTES];
            // A file system may store zeros in no room at all.
            aws_lc_rs::rand::fill(&mut bytes)?;
            if let Err(error) = tokio::fs::write(file, bytes).await {
                self.spend_reserve().await;
                return Err(error.into());
            }
        }
        Ok(())
    }

    /// Makes room on a full disk, for a write that must not be lost.
    pub async fn spend_reserve(&self) {
        if let Some(file) = &self.reserve {
            tokio::fs::remove_file(file).await.ok();
        }
    }

    pub async fn check_writing(&self) -> Result<()> {
        self.keep_reserve().await.inspect_err(|_| self.note_failure())?;
        self.set("examined", &now().to_string())
            .await
            .inspect_err(|_| self.note_failure())
    }

    /// Reads every page of an SQLite database. PostgreSQL looks after its own.
    pub async fn check_integrity(&self) -> Result<()> {
        if self.is_shared() {
            return Ok(());
        }
        match sqlx::query_scalar::<_, String>("PRAGMA quick_check(1)")
            .fetch_one(&self.reader)
            .await
            .map_err(anyhow::Error::from)
        {
            Ok(verdict) if verdict == "ok" => Ok(()),
            Err(error) if !is_damage(&error) => Err(error),
            _ => bail!("the database is damaged. {RESTORE}"),
        }
    }
}
