//! Questions and answers that Microsoft Purview has yet to be told of. An activity is a stored format.

use std::time::Duration;

use anyhow::Result;
use async_trait::async_trait;
use citewell_core::id::{DocumentId, LabelId, UserId};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sqlx::AnyConnection;

use super::record::{EntryId, NewEntry};
use crate::store::{PurviewQueue, from_now, group_commit::Write, json, now, parsed};

/// An answer whose send is neither confirmed nor retracted by then may have been posted.
const UNCONFIRMED_SEND: Duration = Duration::from_secs(60);

#[derive(Clone, Serialize, Deserialize)]
pub struct Activity {
    pub id: String,
    pub person: UserId,
    /// Ties a question to its answer and its follow-ups.
    pub thread: String,
    pub at: Timestamp,
    pub kind: ActivityKind,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum ActivityKind {
    Question,
    /// With its sources and their labels.
    Answer(Vec<(DocumentId, Option<LabelId>)>),
}

#[derive(Clone)]
pub struct QueuedActivity {
    pub activity: Activity,
    /// Present if a policy is to look at the text.
    pub question: Option<String>,
    pub failures: u32,
}

impl PurviewQueue {
    /// Does nothing if its id is queued already.
    pub async fn add(&self, activity: Activity, question: Option<String>) -> Result<()> {
        self.db
            .write(QueuedActivity {
                activity,
                question,
                failures: 0,
            })
            .await
            .map(drop)
    }

    pub async fn due(&self, limit: i64) -> Result<Vec<QueuedActivity>> {
        let select =
            "SELECT record, question, failures FROM purview_record WHERE due_at <= $1 ORDER BY due_at, id LIMIT $2";
        let rows = sqlx::query_as(select)
            .bind(now())
            .bind(limit)
            .fetch_all(&self.db.reader)
            .await?;
        let queued = |(record, question, failures): (String, _, i64)| {
            Ok(QueuedActivity {
                activity: parsed(&record)?,
                question,
                failures: failures.try_into()?,
            })
        };
        rows.into_iter().map(queued).collect()
    }

    pub async fn remove(&self, id: &str) -> Result<()> {
        delete(&mut *self.db.writer.acquire().await?, id).await
    }

    pub async fn postpone(&self, id: &str, wait: Duration, failure: &str) -> Result<()> {
        let update =
            sqlx::query("UPDATE purview_record SET due_at = $1, failures = failures + 1, failure = $2 WHERE id = $3");
        update
            .bind(from_now(wait))
            .bind(failure)
            .bind(id)
            .execute(&self.db.writer)
            .await?;
        Ok(())
    }

    /// How many wait, and why one of them couldn't be sent.
    pub async fn backlog(&self) -> Result<(u64, Option<String>)> {
        let select = sqlx::query_as("SELECT COUNT(*), MAX(failure) FROM purview_record");
        let (count, failure): (i64, _) = select.fetch_one(&self.db.reader).await?;
        Ok((count.try_into()?, failure))
    }
}

#[async_trait]
impl Write for QueuedActivity {
    async fn apply(&self, connection: &mut AnyConnection) -> Result<bool> {
        insert(connection, &self.activity, self.question.as_deref(), Duration::ZERO)
            .await
            .map(|()| true)
    }
}

async fn insert(
    connection: &mut AnyConnection,
    activity: &Activity,
    question: Option<&str>,
    wait: Duration,
) -> Result<()> {
    sqlx::query("INSERT INTO purview_record VALUES ($1, $2, $3, $4, $5, $6, 0, NULL) ON CONFLICT DO NOTHING")
        .bind(&activity.id)
        .bind(activity.person.to_string())
        .bind(question)
        .bind(json(activity)?)
        .bind(now())
        .bind(from_now(wait))
        .execute(connection)
        .await?;
    Ok(())
}

/// In the transaction that writes the answer's audit entry, so that neither is lost without the other.
pub(super) async fn insert_answer(connection: &mut AnyConnection, entry: &NewEntry) -> Result<()> {
    let sources = entry
        .record
        .documents
        .iter()
        .map(|source| (source.document, source.label_id));
    let (Some(thread), Some(person), 1..) = (&entry.purview_thread, entry.asker, sources.len()) else {
        return Ok(());
    };
    let activity = Activity {
        id: entry.id.to_string(),
        person,
        thread: thread.clone(),
        at: Timestamp::now(),
        kind: ActivityKind::Answer(sources.collect()),
    };
    let is_yet_to_be_sent = entry.conversation.is_some() && entry.message.is_none();
    insert(
        connection,
        &activity,
        None,
        if is_yet_to_be_sent {
            UNCONFIRMED_SEND
        } else {
            Duration::ZERO
        },
    )
    .await
}

pub(in crate::store) async fn note_posted(connection: &mut AnyConnection, id: &EntryId) -> Result<()> {
    let update = sqlx::query("UPDATE purview_record SET due_at = $1 WHERE id = $2");
    update.bind(now()).bind(&id.0).execute(connection).await?;
    Ok(())
}

pub(in crate::store) async fn delete(connection: &mut AnyConnection, id: &str) -> Result<()> {
    sqlx::query("DELETE FROM purview_record WHERE id = $1")
        .bind(id)
        .execute(connection)
        .await?;
    Ok(())
}
