//! The connections that all handles share.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::atomic::AtomicI64,
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use moka::future::Cache;
use sqlx::{AnyPool, any::AnyPoolOptions};
use tokio::time::timeout;
use url::Url;

use super::{
    group_commit::{BEGIN_ON_SQLITE, CONNECTION_WAIT, GroupCommit, Write},
    set_mode,
};
use crate::http::is_loopback;

/// A connection may go silent in a failover. If the write went through after all, [`super::Turns::adopt_orphans`] finds it.
const SHARED_WRITE_TIME: Duration = Duration::from_secs(12);
pub(in crate::store) const RESTORE: &str =
    "Restore it from a backup. To start afresh without the audit, move the whole `state_dir` away";

pub(super) struct Database {
    /// One connection on SQLite, so that writers queue here and not in its busy handler.
    pub writer: AnyPool,
    pub reader: AnyPool,
    /// Absent on PostgreSQL, which commits transactions concurrently.
    pub group_commit: Option<GroupCommit>,
    /// A file whose room on the disk can be given up. Absent on PostgreSQL.
    pub reserve: Option<PathBuf>,
    /// When a write last failed, in milliseconds.
    pub failed_at: AtomicI64,
    /// Names and rooms as they were lately stored, which saves a query for each message.
    pub noted: Cache<String, String>,
}

impl Database {
    pub async fn sqlite(state_dir: &Path) -> Result<Self> {
        let file = sqlite_file(state_dir);
        let open = async {
            refuse_if_lost(state_dir)?;
            fs::create_dir_all(state_dir)?;
            set_mode(state_dir, 0o700)?;
            let url = sqlite_url(&file, "rwc");
            // One plain connection is tried first, since a pool would retry until its time is up and never give the
            // cause.
            let mut first = <sqlx::SqliteConnection as sqlx::Connection>::connect(&url).await?;
            match sqlx::raw_sql("SELECT COUNT(*) FROM sqlite_schema")
                .execute(&mut first)
                .await
                .map_err(anyhow::Error::from)
            {
                Err(error) if is_damage(&error) => bail!("it is damaged. {}", RESTORE),
                _ => sqlx::Connection::close(first).await?,
            }
            let connect = |size| {
                let options = pool(size).after_connect(|connection, _| {
                    let pragmas = "PRAGMA busy_timeout = 20000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
                                   PRAGMA secure_delete = ON";
                    Box::pin(async move { sqlx::raw_sql(pragmas).execute(connection).await.map(drop) })
                });
                options.connect_lazy(&url)
            };
            let writer = connect(1)?;
            Self {
                group_commit: Some(GroupCommit::start(writer.clone())),
                writer,
                reader: connect(4)?,
                reserve: Some(state_dir.join("reserve")),
                failed_at: AtomicI64::default(),
                noted: noted(),
            }
            .migrated()
            .await
        };
        open.await
            .with_context(|| format!("can't open the database {}", file.display()))
    }

    pub async fn in_memory() -> Result<Self> {
        let url = format!("sqlite:/{}?vfs=memdb&mode=rwc", uuid::Uuid::new_v4());
        let connect = |size| {
            // The database lasts for as long as a connection to it does.
            let options = pool(size)
                .idle_timeout(None)
                .max_lifetime(None)
                .after_connect(|connection, _| {
                    let pragmas = "PRAGMA busy_timeout = 20000; PRAGMA temp_store = MEMORY";
                    Box::pin(async move { sqlx::raw_sql(pragmas).execute(connection).await.map(drop) })
                });
            options.connect_lazy(&url)
        };
        let writer = connect(1)?;
        Self {
            group_commit: Some(GroupCommit::start(writer.clone())),
            writer,
            reader: connect(2)?,
            reserve: None,
            failed_at: AtomicI64::default(),
            noted: noted(),
        }
        .migrated()
        .await
    }

    pub async fn postgres(url: &Url) -> Result<Self> {
        let mut url = url.clone();
        if !is_loopback(&url) && !url.query_pairs().any(|(key, _)| key == "sslmode") {
            url.query_pairs_mut().append_pair("sslmode", "verify-full");
        }
        let open = async {
            let pool = pool(12).test_before_acquire(true).connect(url.as_str()).await?;
            Self {
                writer: pool.clone(),
                reader: pool,
                group_commit: None,
                reserve: None,
                failed_at: AtomicI64::default(),
                noted: noted(),
            }
            .migrated()
            .await
        };
        open.await
            .context("can't open the PostgreSQL database in `postgres` (its password comes from PGPASSWORD)")
    }

    /// Whether other replicas may be using it too.
    pub fn is_shared(&self) -> bool {
        self.group_commit.is_none()
    }

    pub async fn begin(&self) -> sqlx::Result<sqlx::Transaction<'static, sqlx::Any>> {
        self.writer
            .begin_with(if self.is_shared() { "BEGIN" } else { BEGIN_ON_SQLITE })
            .await
    }

    /// Returns once it is on disk.
    pub async fn write(&self, write: impl Write) -> Result<bool> {
        if let Some(group_commit) = &self.group_commit {
            return group_commit.write(Box::new(write)).await;
        }
        let alone = async {
            let mut transaction = self.begin().await?;
            let is_new = write.apply(&mut transaction).await?;
            transaction.commit().await?;
            Ok(is_new)
        };
        timeout(SHARED_WRITE_TIME, alone)
            .await
            .context("PostgreSQL takes too long")?
    }

    pub async fn setting(&self, name: &str) -> Result<Option<String>> {
        Ok(sqlx::query_scalar("SELECT value FROM setting WHERE name = $1")
            .bind(name)
            .fetch_optional(&self.reader)
            .await?)
    }

    pub async fn set(&self, name: &str, value: &str) -> Result<()> {
        let upsert = "INSERT INTO setting VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = excluded.value";
        sqlx::query(upsert).bind(name).bind(value).execute(&self.writer).await?;
        Ok(())
    }

    pub async fn counter(&self, name: &str) -> Result<i64> {
        let query = sqlx::query_scalar("SELECT value FROM counter WHERE name = $1").bind(name);
        Ok(query.fetch_optional(&self.reader).await?.unwrap_or(0))
    }
}

pub(super) fn sqlite_url(file: &Path, mode: &str) -> String {
    let path = file.to_string_lossy();
    let path = percent_encoding::utf8_percent_encode(&path, percent_encoding::NON_ALPHANUMERIC);
    format!("sqlite:{path}?mode={mode}")
}

fn noted() -> Cache<String, String> {
    Cache::builder()
        .time_to_live(Duration::from_mins(10))
        .max_capacity(100_000)
        .build()
}

pub(super) fn pool(size: u32) -> AnyPoolOptions {
    sqlx::any::install_default_drivers();
    AnyPoolOptions::new()
        .max_connections(size)
        .test_before_acquire(false)
        .acquire_timeout(CONNECTION_WAIT)
}

pub fn sqlite_file(state_dir: &Path) -> PathBuf {
    state_dir.join("citewell.db")
}

/// The search index is made after the database, so an index alone means that the database was lost.
fn refuse_if_lost(state_dir: &Path) -> Result<()> {
    let had_one = state_dir.join("index/meta.json").exists();
    let has_one = sqlite_file(state_dir).metadata().is_ok_and(|file| file.len() > 0);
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

/// Whether an error says that the database is damaged or its disk is full, so that trying again soon is no use.
pub fn is_unusable(error: &anyhow::Error) -> bool {
    // SQLITE_FULL.
    is_damage(error) || sqlite_code(error) == Some(13)
}
