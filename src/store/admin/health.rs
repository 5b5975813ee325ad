//! Noticing a database that is damaged, gone or can't be written.

use std::sync::atomic::Ordering;

use anyhow::{Result, bail};

use crate::store::{
    Health,
    database::{RESTORE, is_damage},
    now,
};

/// After a failure, the store counts as down for this many milliseconds.
const DOWN_FOR: i64 = 30_000;
const RESERVE_BYTES: usize = 1 << 20;

impl Health {
    /// As [`is_unusable`]. If so, the store counts as down.
    pub fn note_if_unusable(&self, error: &anyhow::Error) -> bool {
        let is_unusable = crate::store::is_unusable(error);
        if is_unusable {
            self.note_failure();
        }
        is_unusable
    }

    pub fn note_failure(&self) {
        self.db.failed_at.store(now(), Ordering::Relaxed);
    }

    pub fn is_up(&self) -> bool {
        now() - self.db.failed_at.load(Ordering::Relaxed) > DOWN_FOR
    }

    /// Sets some of the disk aside, unless that has been done.
    pub async fn keep_reserve(&self) -> Result<()> {
        if let Some(file) = &self.db.reserve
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
        if let Some(file) = &self.db.reserve {
            tokio::fs::remove_file(file).await.ok();
        }
    }

    pub async fn check_writing(&self) -> Result<()> {
        self.keep_reserve().await.inspect_err(|_| self.note_failure())?;
        self.db
            .set("examined", &now().to_string())
            .await
            .inspect_err(|_| self.note_failure())
    }

    /// Reads every page of an SQLite database. PostgreSQL looks after its own.
    pub async fn check_integrity(&self) -> Result<()> {
        if self.db.is_shared() {
            return Ok(());
        }
        match sqlx::query_scalar::<_, String>("PRAGMA quick_check(1)")
            .fetch_one(&self.db.reader)
            .await
            .map_err(anyhow::Error::from)
        {
            Ok(verdict) if verdict == "ok" => Ok(()),
            Err(error) if !is_damage(&error) => Err(error),
            _ => bail!("the database is damaged. {RESTORE}"),
        }
    }
}
