//! Room answers that can still be recalled, and when each is next to be reviewed.

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use sqlx::{AnyConnection, FromRow};

use super::{
    Amendment, AmendmentKind, AudienceRecord, EntryId, Front, Join, NewEntry, Record, Revision, Store, from_now, json,
    now, parsed,
};
use crate::id::{DocumentId, Fingerprint};

/// A room can change after its answer was cleared and before the answer is recorded. The first review finds that.
const FIRST_REVIEW: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub struct NewPostedAnswer {
    /// The chat or team, as named to [`Store::note_room_change`].
    pub room: String,
    /// What it takes to edit the message later, as JSON.
    pub record: String,
}

#[derive(FromRow)]
pub struct PostedAnswer {
    id: String,
    platform: String,
    /// Its id on the platform. Absent while the send is under way, and when its outcome is unknown.
    pub message: Option<String>,
    record: String,
    review_at: i64,
    /// Why the last attempt to recall it failed.
    pub failure: Option<String>,
}

impl PostedAnswer {
    pub fn id(&self) -> EntryId {
        EntryId(self.id.clone())
    }

    pub fn is_on(&self, platform: Front) -> bool {
        self.platform == platform.as_ref()
    }

    pub fn read<T: serde::de::DeserializeOwned>(&self) -> Result<T> {
        parsed(&self.record)
    }
}

pub(super) async fn insert(connection: &mut AnyConnection, entry: &NewEntry, answer: &NewPostedAnswer) -> Result<()> {
    sqlx::query("INSERT INTO posted_answer (id, platform, room, review_at, record) VALUES ($1, $2, $3, $4, $5)")
        .bind(&entry.id.0)
        .bind(entry.record.front.as_ref())
        .bind(&answer.room)
        .bind(from_now(FIRST_REVIEW))
        .bind(&answer.record)
        .execute(&mut *connection)
        .await?;
    for source in &entry.record.documents {
        let insert = sqlx::query("INSERT INTO posted_source (document, answer) VALUES ($1, $2) ON CONFLICT DO NOTHING");
        insert
            .bind(source.document.to_string())
            .bind(&entry.id.0)
            .execute(&mut *connection)
            .await?;
    }
    Ok(())
}

pub(super) async fn delete(connection: &mut AnyConnection, id: &EntryId) -> Result<()> {
    for delete in [
        "DELETE FROM posted_answer WHERE id = $1",
        "DELETE FROM posted_source WHERE answer = $1",
    ] {
        sqlx::query(delete).bind(&id.0).execute(&mut *connection).await?;
    }
    Ok(())
}

impl Store {
    /// Makes due every posted answer whose documents have changed since the last call.
    pub async fn schedule_reviews(&self) -> Result<()> {
        let seen = self.counter("reviewed").await?;
        let latest = self.revision().await?;
        if Revision(seen) >= latest {
            return Ok(());
        }
        let mut transaction = self.begin().await?;
        let update = "UPDATE posted_answer SET review_at = $1 WHERE id IN (
            SELECT answer FROM posted_source WHERE document IN (SELECT id FROM document WHERE revision > $2))";
        sqlx::query(update)
            .bind(now())
            .bind(seen)
            .execute(&mut *transaction)
            .await?;
        let upsert = "INSERT INTO counter VALUES ('reviewed', $1) ON CONFLICT (name) DO UPDATE SET value = $1";
        sqlx::query(upsert).bind(latest.0).execute(&mut *transaction).await?;
        Ok(transaction.commit().await?)
    }

    /// For a change, such as a new ceiling, that may bear on any answer.
    pub async fn review_everything(&self) -> Result<()> {
        sqlx::query("UPDATE posted_answer SET review_at = $1")
            .bind(now())
            .execute(&self.writer)
            .await?;
        Ok(())
    }

    /// Notes the audience that a send found in a chat or channel. If it differs from last time, `room` is reviewed.
    pub async fn review_if_changed(&self, room: &str, channel: &str, audience: &AudienceRecord) -> Result<()> {
        let name = format!("listeners {channel}");
        let seen = Fingerprint::of(json(audience)?);
        let before = self.setting(&name).await?;
        if before.as_deref() == Some(seen.as_str()) {
            return Ok(());
        }
        if before.is_some() {
            let update = sqlx::query("UPDATE posted_answer SET review_at = $1 WHERE room = $2");
            update.bind(now()).bind(room).execute(&self.writer).await?;
        }
        self.set(&name, seen.as_str()).await
    }

    /// Latest first, so that a new cause doesn't wait behind routine reviews.
    pub async fn due_for_review(&self, platform: Front) -> Result<Vec<PostedAnswer>> {
        let select =
            "SELECT * FROM posted_answer WHERE review_at <= $1 AND platform = $2 ORDER BY review_at DESC LIMIT 200";
        Ok(sqlx::query_as(select)
            .bind(now())
            .bind(platform.as_ref())
            .fetch_all(&self.reader)
            .await?)
    }

    pub async fn answers_posted_from(&self, document: DocumentId) -> Result<Vec<PostedAnswer>> {
        let select = "SELECT * FROM posted_answer WHERE id IN (SELECT answer FROM posted_source WHERE document = $1) ORDER BY id";
        Ok(sqlx::query_as(select)
            .bind(document.to_string())
            .fetch_all(&self.reader)
            .await?)
    }

    pub async fn count_posted_from(&self, document: DocumentId) -> Result<i64> {
        let select = sqlx::query_scalar("SELECT COUNT(*) FROM posted_source WHERE document = $1");
        Ok(select.bind(document.to_string()).fetch_one(&self.reader).await?)
    }

    /// Does nothing if a new cause came up during the review.
    pub async fn review_again(&self, answer: &PostedAnswer, after: Duration) -> Result<()> {
        let update = sqlx::query("UPDATE posted_answer SET review_at = $1 WHERE id = $2 AND review_at = $3");
        update
            .bind(from_now(after))
            .bind(&answer.id)
            .bind(answer.review_at)
            .execute(&self.writer)
            .await?;
        Ok(())
    }

    /// Replaces its record, and makes it due.
    pub async fn review_now(&self, answer: &PostedAnswer, record: &str) -> Result<()> {
        let update = sqlx::query("UPDATE posted_answer SET record = $1, review_at = $2 WHERE id = $3");
        update
            .bind(record)
            .bind(now())
            .bind(&answer.id)
            .execute(&self.writer)
            .await?;
        Ok(())
    }

    /// Adds to the audit. `next` says what becomes of the posted answer.
    pub async fn amend(
        &self,
        answer: &PostedAnswer,
        action: AmendmentKind,
        reason: &str,
        next: AfterAmendment,
    ) -> Result<()> {
        let mut transaction = self.begin().await?;
        let add = |record: &mut Record| {
            if !record
                .amendments
                .last()
                .is_some_and(|last| last.action == action && last.reason == reason)
            {
                record.amendments.push(Amendment {
                    at: Timestamp::now(),
                    action,
                    reason: reason.into(),
                });
            }
        };
        change_record(&mut transaction, answer, add).await?;
        match next {
            AfterAmendment::Keep => {}
            AfterAmendment::Forget => delete(&mut transaction, &answer.id()).await?,
        }
        Ok(transaction.commit().await?)
    }

    /// Who could see it when it was sent, unless retention has dropped that.
    pub async fn first_audience(&self, answer: &PostedAnswer) -> Result<Option<AudienceRecord>> {
        let select =
            "SELECT audience.record FROM audit JOIN audience ON audience.id = audit.audience WHERE audit.id = $1";
        let record: Option<String> = sqlx::query_scalar(select)
            .bind(&answer.id)
            .fetch_optional(&self.reader)
            .await?;
        record.as_deref().map(parsed).transpose()
    }

    /// Adds to the audit those who have joined the room since the answer was posted.
    pub async fn note_joiners(&self, answer: &PostedAnswer, present: &AudienceRecord) -> Result<()> {
        let Some(first) = self.first_audience(answer).await? else {
            return Ok(());
        };
        let select =
            "SELECT audience.record FROM audit JOIN audience ON audience.id = audit.joiners WHERE audit.id = $1";
        let later: Option<String> = sqlx::query_scalar(select)
            .bind(&answer.id)
            .fetch_optional(&self.reader)
            .await?;
        let mut joiners: AudienceRecord = later.as_deref().map(parsed).transpose()?.unwrap_or_default();
        let who = present.without(&first).without(&joiners);
        if who == AudienceRecord::default() {
            return Ok(());
        }
        joiners.add(&who);
        let mut transaction = self.begin().await?;
        let id = joiners.save(&mut transaction).await?;
        let update = sqlx::query("UPDATE audit SET joiners = $1 WHERE id = $2");
        update.bind(id).bind(&answer.id).execute(&mut *transaction).await?;
        change_record(&mut transaction, answer, |record| {
            record.joins.push(Join {
                at: Timestamp::now(),
                who,
            })
        })
        .await?;
        Ok(transaction.commit().await?)
    }

    pub async fn note_recall_failure(&self, answer: &PostedAnswer, failure: Option<&str>) -> Result<()> {
        if answer.failure.as_deref() != failure {
            let update = sqlx::query("UPDATE posted_answer SET failure = $1 WHERE id = $2");
            update.bind(failure).bind(&answer.id).execute(&self.writer).await?;
        }
        Ok(())
    }

    /// The documents of the answers whose recall is failing, once for each answer.
    pub async fn failing_recalls(&self) -> Result<Vec<DocumentId>> {
        let select = "SELECT MIN(document) FROM posted_source WHERE answer IN (SELECT id FROM posted_answer WHERE failure IS NOT NULL) GROUP BY answer";
        let ids: Vec<String> = sqlx::query_scalar(select).fetch_all(&self.reader).await?;
        ids.iter().map(|id| Ok(id.parse()?)).collect()
    }
}

/// Does nothing if retention has dropped the answer's audit entry.
async fn change_record(
    connection: &mut AnyConnection,
    answer: &PostedAnswer,
    change: impl FnOnce(&mut Record),
) -> Result<()> {
    let select = sqlx::query_scalar::<_, String>("SELECT record FROM audit WHERE id = $1").bind(&answer.id);
    let Some(stored) = select.fetch_optional(&mut *connection).await? else {
        return Ok(());
    };
    let mut record = parsed(&stored)?;
    change(&mut record);
    let update =
        "UPDATE audit SET record = $1, feed = CASE WHEN feed = 0 THEN 0 ELSE 2 END WHERE id = $2 AND record <> $1";
    sqlx::query(update)
        .bind(json(&record)?)
        .bind(&answer.id)
        .execute(connection)
        .await?;
    Ok(())
}

pub enum AfterAmendment {
    Keep,
    /// It needs no more reviews.
    Forget,
}
