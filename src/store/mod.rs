//! All that Citewell remembers, in SQLite or PostgreSQL. Both run the same queries.
//!
//! Some queries of every turn cast their parameters. SQLite would otherwise plan for each value, and so compile the
//! query every time.

pub mod admin;
mod audit;
mod documents;
pub mod experts;
mod group_commit;
mod migrations;
pub mod recall;
pub mod turns;

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{Arc, atomic::AtomicI64},
    time::Duration,
};

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use moka::future::Cache;
use serde::{Serialize, de::DeserializeOwned};
use sqlx::{AnyConnection, AnyPool, any::AnyPoolOptions};
use url::Url;

use self::{admin::health, group_commit::GroupCommit};
pub use self::{
    admin::{
        console_tokens::{ConsoleToken, SignedIn},
        coordination::Replica,
        replicas::SettingsStatus,
    },
    audit::{
        audience::AudienceRecord,
        entries::{AuditEntry, AuditFilter, AuditPerson},
        feed::FeedItem,
        feedback::{Feedback, FeedbackKind},
        gaps::{EarlierQuestion, UnansweredQuestion},
        names::Names,
        record::{
            Amendment, AmendmentKind, EntryId, Front, Join, NewEntry, Outcome, Part, Record, Route, SourceRecord,
        },
    },
    documents::{
        pushed::{ListedItem, PushRefusal, PushedItem, SentContent},
        records::{Change, ClassRecord, ClassSize, DocumentState, KnownDocument, Revision, StoredDocument},
        reports::{DayCount, DocumentCount, DocumentFilter, Ending, FolderCount, LabelFilter},
        sources::{SourceState, SyncProgress},
    },
    experts::{
        tickets::StoredTicket,
        verified::{Basis, Doubt, Overtaken, Owner, VerifiedAnswer},
    },
    recall::{
        posted::{AfterAmendment, NewPostedAnswer, PostedAnswer},
        reviews::{Cause, Setbacks},
    },
    turns::{
        history::NewHistory,
        inbox::{Queued, TurnStatus},
        rooms::StoredRoom,
        sends::{EarlierSend, NewSend},
    },
};
use crate::{config::Config, http::is_loopback};

const CONNECTION_WAIT: Duration = Duration::from_secs(10);
/// SQLite must take its write lock at the start, since it can't wait for it later.
const BEGIN_ON_SQLITE: &str = "BEGIN IMMEDIATE";

#[derive(Clone)]
pub struct Store {
    /// One connection on SQLite, so that writers queue here and not in its busy handler.
    writer: AnyPool,
    reader: AnyPool,
    /// Absent on PostgreSQL, which commits transactions concurrently.
    group_commit: Option<GroupCommit>,
    /// A file whose room on the disk can be given up. Absent on PostgreSQL.
    reserve: Option<Arc<Path>>,
    /// When a write last failed, in milliseconds.
    failed_at: Arc<AtomicI64>,
    /// Names and rooms as they were lately stored, which saves a query for each message.
    noted: Cache<String, String>,
}

impl Store {
    pub async fn open(config: &Config) -> Result<Self> {
        match &config.cluster {
            Some(cluster) => Self::postgres(cluster.postgres.get_ref()).await,
            None => Self::sqlite(&config.state_dir).await,
        }
    }

    pub fn sqlite_file(state_dir: &Path) -> PathBuf {
        state_dir.join("citewell.db")
    }

    pub async fn sqlite(state_dir: &Path) -> Result<Self> {
        let file = Self::sqlite_file(state_dir);
        let open = async {
            health::refuse_if_lost(state_dir)?;
            fs::create_dir_all(state_dir)?;
            set_mode(state_dir, 0o700)?;
            let url = sqlite_url(&file, "rwc");
            // A pool would only try again until its time is up, and never say why.
            let mut first = <sqlx::SqliteConnection as sqlx::Connection>::connect(&url).await?;
            match sqlx::raw_sql("SELECT COUNT(*) FROM sqlite_schema")
                .execute(&mut first)
                .await
                .map_err(anyhow::Error::from)
            {
                Err(error) if health::is_damage(&error) => bail!("it is damaged. {}", health::RESTORE),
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
                reserve: Some(state_dir.join("reserve").into()),
                failed_at: Arc::default(),
                noted: noted(),
            }
            .migrated()
            .await
        };
        open.await
            .with_context(|| format!("can't open the database {}", file.display()))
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
                failed_at: Arc::default(),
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

    async fn begin(&self) -> sqlx::Result<sqlx::Transaction<'static, sqlx::Any>> {
        self.writer
            .begin_with(if self.is_shared() { "BEGIN" } else { BEGIN_ON_SQLITE })
            .await
    }

    /// Tells this database from any other, so that an index made from another is never used.
    pub async fn identity(&self) -> Result<String> {
        self.setting("identity").await?.context("the database has no identity")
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

    async fn counter(&self, name: &str) -> Result<i64> {
        let query = sqlx::query_scalar("SELECT value FROM counter WHERE name = $1").bind(name);
        Ok(query.fetch_optional(&self.reader).await?.unwrap_or(0))
    }
}

fn sqlite_url(file: &Path, mode: &str) -> String {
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

fn pool(size: u32) -> AnyPoolOptions {
    sqlx::any::install_default_drivers();
    AnyPoolOptions::new()
        .max_connections(size)
        .test_before_acquire(false)
        .acquire_timeout(CONNECTION_WAIT)
}

/// Returns the new value. The row stays locked until the transaction ends, so values are committed in order.
async fn advance(connection: &mut AnyConnection, counter: &str, by: i64) -> Result<i64> {
    let upsert = "INSERT INTO counter VALUES ($1, $2)
                  ON CONFLICT (name) DO UPDATE SET value = counter.value + excluded.value RETURNING value";
    Ok(sqlx::query_scalar(upsert)
        .bind(counter)
        .bind(by)
        .fetch_one(connection)
        .await?)
}

/// Sets Unix permissions, where there are such.
pub fn set_mode(path: &Path, mode: u32) -> std::io::Result<()> {
    #[cfg(unix)]
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode))?;
    #[cfg(not(unix))]
    let _ = (path, mode);
    Ok(())
}

fn now() -> i64 {
    Timestamp::now().as_millisecond()
}

/// In UTC.
pub fn today() -> jiff::civil::Date {
    jiff::tz::Offset::UTC.to_datetime(Timestamp::now()).date()
}

fn from_now(wait: Duration) -> i64 {
    now().saturating_add(i64::try_from(wait.as_millis()).unwrap_or(i64::MAX))
}

fn time(millis: i64) -> Timestamp {
    Timestamp::from_millisecond(millis).unwrap_or_default()
}

fn json(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value)?)
}

/// The parser's own message may quote the text, so it is left out.
fn parsed<T: DeserializeOwned>(record: &str) -> Result<T> {
    serde_json::from_str(record)
        .ok()
        .with_context(|| format!("a stored {} is damaged", std::any::type_name::<T>()))
}
