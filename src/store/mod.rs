//! All that Citewell remembers, in SQLite or PostgreSQL. Both run the same queries.
//!
//! Some queries of every turn cast their parameters. SQLite would otherwise plan for each value, and so compile the
//! query every time.

mod admin;
mod audit;
mod content_health;
mod database;
mod documents;
mod experts;
mod group_commit;
mod handles;
mod migrations;
mod recall;
mod turns;

use std::{fs, path::Path, time::Duration};

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::{Serialize, de::DeserializeOwned};
use sqlx::AnyConnection;

pub use self::{
    admin::{
        console_tokens::{ConsoleToken, SignedIn},
        coordination::Replica,
        faults::{Fault, FaultKind, FaultNews},
        llm_usage::DayUsage,
        replicas::SettingsStatus,
    },
    audit::{
        audience::AudienceRecord,
        entries::{AuditEntry, AuditFilter, AuditPerson},
        export::as_text_cell,
        feed::FeedItem,
        feedback::{Feedback, FeedbackKind},
        gaps::{EarlierQuestion, UnansweredQuestion},
        names::Names,
        purview::{Activity, ActivityKind, QueuedActivity},
        record::{
            Amendment, AmendmentKind, EntryId, Front, Join, NewEntry, Outcome, Part, Record, Route, SourceRecord,
        },
        usage::{Ending, Tally},
    },
    content_health::{
        contradictions::{Contradiction, Side},
        examinations::{Condition, Examined},
        findings::{FindingId, FindingKind, FindingQuery, ListedFinding},
    },
    database::{is_unusable, sqlite_file},
    documents::{
        listing::Matching,
        pushed::{ListedItem, PushRefusal, PushedItem, SentContent},
        records::{Change, ClassRecord, ClassSize, DocumentState, KnownDocument, Revision, StoredDocument},
        reports::{DocumentCount, DocumentFilter, FolderCount, LabelFilter},
        sources::{SourceState, SyncProgress},
    },
    experts::{
        tickets::StoredTicket,
        verified::{Basis, Doubt, Overtaken, Owner, VerifiedAnswer},
    },
    handles::{
        Audit, AuditLog, ConsoleTokens, DocumentWriter, Documents, DroppedFiles, Examinations, Faults, Findings, Gaps,
        Health, LlmUsage, People, PostedAnswers, PurviewQueue, PushedItems, Replicas, Retention, Rooms, Settings,
        Store, SyncMarks, Tickets, Turns, VerifiedAnswers, VerifiedWriter, Votes,
    },
    recall::{
        posted::{AfterAmendment, NewPostedAnswer, PostedAnswer, Setbacks},
        reviews::Cause,
    },
    turns::{
        dropped::{MOST_FILES, MOST_TEXT_BYTES, NewFile},
        history::NewHistory,
        inbox::{Queued, TurnStatus},
        rooms::StoredRoom,
        sends::{EarlierSend, NewSend},
    },
};

const CONTENT_COUNTER: &str = "stored content";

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
    day_of(Timestamp::now())
}

/// When a day begins, in UTC.
pub fn midnight(day: jiff::civil::Date) -> Timestamp {
    let midnight = day.to_datetime(jiff::civil::Time::midnight());
    jiff::tz::Offset::UTC.to_timestamp(midnight).unwrap_or(Timestamp::MAX)
}

/// In UTC.
pub fn day_of(time: Timestamp) -> jiff::civil::Date {
    jiff::tz::Offset::UTC.to_datetime(time).date()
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
