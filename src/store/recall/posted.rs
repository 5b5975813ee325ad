//! Room answers that can still be recalled.

use std::time::Duration;

use anyhow::Result;
use citewell_core::id::{DocumentId, UserId};
use jiff::Timestamp;
use sqlx::{AnyConnection, FromRow};

use crate::store::{
    PostedAnswers,
    audit::{
        audience::AudienceRecord,
        record::{Amendment, AmendmentKind, EntryId, Front, Join, NewEntry, Record},
    },
    from_now, json, parsed,
};

/// A room can change after its answer was cleared and before the answer is recorded. The first review finds that.
const FIRST_REVIEW: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub struct NewPostedAnswer {
    /// The chat or team, as named to [`crate::store::Rooms::note_room_change`].
    pub room: String,
    /// What it takes to judge and edit the message later, as JSON. It holds no text.
    pub record: String,
    /// What it takes to post it again, as JSON.
    pub answer: String,
}

#[derive(FromRow)]
pub struct PostedAnswer {
    pub(in crate::store) id: String,
    platform: String,
    /// Its id on the platform. Absent while the send is under way, and when its outcome is unknown.
    pub message: Option<String>,
    record: String,
    /// Absent after erasure or retention.
    answer: Option<String>,
    asker: Option<String>,
    is_demanded: i64,
    pub(in crate::store) causes: i64,
    #[sqlx(flatten)]
    pub setbacks: Setbacks,
    /// Why the last attempt to recall it failed.
    pub failure: Option<String>,
}

/// Counts the reviews in a row that didn't settle the answer, by cause. Each cause has its own limit or back-off.
#[derive(Clone, Copy, Default, FromRow)]
pub struct Setbacks {
    #[sqlx(try_from = "i64")]
    pub waits: u32,
    #[sqlx(try_from = "i64")]
    pub outages: u32,
    #[sqlx(try_from = "i64")]
    pub refusals: u32,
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

    pub fn answer<T: serde::de::DeserializeOwned>(&self) -> Result<Option<T>> {
        self.answer.as_deref().map(parsed).transpose()
    }

    pub fn asker(&self) -> Option<UserId> {
        self.asker.as_ref()?.parse().ok()
    }

    /// The operator has asked for it to be taken back.
    pub fn is_demanded(&self) -> bool {
        self.is_demanded == 1
    }
}

pub(in crate::store) async fn insert(
    connection: &mut AnyConnection,
    entry: &NewEntry,
    answer: &NewPostedAnswer,
) -> Result<()> {
    let insert = "INSERT INTO posted_answer (id, platform, room, review_at, record, answer, asker) VALUES ($1, $2, $3, $4, $5, $6, $7)";
    sqlx::query(insert)
        .bind(&entry.id.0)
        .bind(entry.record.front.as_ref())
        .bind(&answer.room)
        .bind(from_now(FIRST_REVIEW))
        .bind(&answer.record)
        .bind(entry.reply.as_ref().map(|_| answer.answer.as_str()))
        .bind(entry.asker.map(|asker| asker.to_string()))
        .execute(&mut *connection)
        .await?;
    let documents = entry.record.documents.iter().map(|source| source.document);
    add_sources(connection, &entry.id.0, &Vec::from_iter(documents)).await
}

async fn add_sources(connection: &mut AnyConnection, answer: &str, documents: &[DocumentId]) -> Result<()> {
    for document in documents {
        let insert = sqlx::query("INSERT INTO posted_source (document, answer) VALUES ($1, $2) ON CONFLICT DO NOTHING");
        insert
            .bind(document.to_string())
            .bind(answer)
            .execute(&mut *connection)
            .await?;
    }
    Ok(())
}

pub(in crate::store) async fn delete(connection: &mut AnyConnection, id: &EntryId) -> Result<()> {
    for delete in [
        "DELETE FROM posted_answer WHERE id = $1",
        "DELETE FROM posted_source WHERE answer = $1",
    ] {
        sqlx::query(delete).bind(&id.0).execute(&mut *connection).await?;
    }
    Ok(())
}

impl PostedAnswers {
    pub async fn posted_answer(&self, id: &EntryId) -> Result<Option<PostedAnswer>> {
        let select = sqlx::query_as("SELECT * FROM posted_answer WHERE id = $1");
        Ok(select.bind(&id.0).fetch_optional(&self.db.reader).await?)
    }

    pub async fn answers_posted_from(&self, document: DocumentId) -> Result<Vec<PostedAnswer>> {
        let select = "SELECT * FROM posted_answer WHERE id IN (SELECT answer FROM posted_source WHERE document = $1) ORDER BY id";
        Ok(sqlx::query_as(select)
            .bind(document.to_string())
            .fetch_all(&self.db.reader)
            .await?)
    }

    pub async fn count_posted_from(&self, document: DocumentId) -> Result<i64> {
        let select = sqlx::query_scalar("SELECT COUNT(*) FROM posted_source WHERE document = $1");
        Ok(select.bind(document.to_string()).fetch_one(&self.db.reader).await?)
    }

    /// `documents` are those that the new record names.
    pub async fn update_posted(&self, answer: &PostedAnswer, record: &str, documents: &[DocumentId]) -> Result<()> {
        let mut transaction = self.db.begin().await?;
        let update = sqlx::query("UPDATE posted_answer SET record = $1 WHERE id = $2");
        if update
            .bind(record)
            .bind(&answer.id)
            .execute(&mut *transaction)
            .await?
            .rows_affected()
            == 1
        {
            add_sources(&mut transaction, &answer.id, documents).await?;
        }
        Ok(transaction.commit().await?)
    }

    /// Adds to the audit. `next` says what becomes of the posted answer.
    pub async fn amend(
        &self,
        answer: &PostedAnswer,
        action: AmendmentKind,
        reason: &str,
        next: AfterAmendment,
    ) -> Result<()> {
        let mut transaction = self.db.begin().await?;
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
            .fetch_optional(&self.db.reader)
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
            .fetch_optional(&self.db.reader)
            .await?;
        let mut joiners: AudienceRecord = later.as_deref().map(parsed).transpose()?.unwrap_or_default();
        let who = present.without(&first).without(&joiners);
        if who == AudienceRecord::default() {
            return Ok(());
        }
        joiners.add(&who);
        let mut transaction = self.db.begin().await?;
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
            update.bind(failure).bind(&answer.id).execute(&self.db.writer).await?;
        }
        Ok(())
    }

    pub async fn is_any_recall_failing(&self) -> Result<bool> {
        let select = sqlx::query("SELECT id FROM posted_answer WHERE failure IS NOT NULL LIMIT 1");
        Ok(select.fetch_optional(&self.db.reader).await?.is_some())
    }

    /// The documents of the answers whose recall is failing, once for each answer.
    pub async fn failing_recalls(&self) -> Result<Vec<DocumentId>> {
        let select = "SELECT MIN(document) FROM posted_source WHERE answer IN (SELECT id FROM posted_answer WHERE failure IS NOT NULL) GROUP BY answer";
        let ids: Vec<String> = sqlx::query_scalar(select).fetch_all(&self.db.reader).await?;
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
