//! When each posted answer is next to be reviewed.

use std::time::Duration;

use anyhow::Result;
use async_trait::async_trait;
use citewell_core::id::{DocumentId, Fingerprint};
use itertools::Itertools;
use sqlx::{AnyConnection, AssertSqlSafe};

use super::posted::{PostedAnswer, Setbacks};
use crate::store::{
    PostedAnswers, Rooms,
    audit::{
        audience::AudienceRecord,
        record::{EntryId, Front},
    },
    documents::records::Revision,
    from_now,
    group_commit::Write,
    json, now,
};

/// The most due answers taken from one room at a time, so that a rate-limited room can't hold up the others.
const DUE_PER_ROOM: i64 = 32;

/// Why an answer is due ahead of its timer. It is stored as the time of its review, so these come first, in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cause {
    /// It will be recalled, whoever is in the room.
    Certain = 0,
    RoomChanged = 1,
    DocumentChanged = 2,
}

/// `selection` follows WHERE, and its arguments are numbered from 1.
pub(in crate::store) async fn make_due(
    connection: &mut AnyConnection,
    cause: Cause,
    selection: &str,
    arguments: &[&str],
) -> Result<()> {
    let time = cause as i64;
    let update = format!(
        "UPDATE posted_answer SET causes = causes + 1, review_at = CASE WHEN review_at < {time} THEN review_at ELSE {time} END
         WHERE {selection}"
    );
    let update = arguments
        .iter()
        .fold(sqlx::query(AssertSqlSafe(update)), |update, argument| {
            update.bind(*argument)
        });
    update.execute(connection).await?;
    Ok(())
}

/// The app is in a chat or a team again.
pub(in crate::store) async fn resume(connection: &mut AnyConnection, room: &str) -> Result<()> {
    let delete = sqlx::query("DELETE FROM left_room WHERE id = $1").bind(room);
    if delete.execute(&mut *connection).await?.rows_affected() == 1 {
        make_due(connection, Cause::RoomChanged, "room = $1", &[room]).await?;
    }
    Ok(())
}

impl PostedAnswers {
    /// The next page of posted answers. With a revision, only those whose documents have changed since.
    pub async fn posted_after(
        &self,
        last: Option<&PostedAnswer>,
        changed_after: Option<Revision>,
    ) -> Result<Vec<PostedAnswer>> {
        let last = last.map_or("", |last| &last.id);
        let select = match changed_after {
            None => sqlx::query_as("SELECT * FROM posted_answer WHERE id > $1 ORDER BY id LIMIT 1000").bind(last),
            Some(revision) => {
                let select = "SELECT * FROM posted_answer WHERE id > $1 AND id IN (
                    SELECT answer FROM posted_source WHERE document IN (SELECT id FROM document WHERE revision > $2))
                    ORDER BY id LIMIT 1000";
                sqlx::query_as(select).bind(last).bind(revision.0)
            }
        };
        Ok(select.fetch_all(&self.db.reader).await?)
    }

    pub async fn review_for(&self, cause: Cause, answers: &[&PostedAnswer]) -> Result<()> {
        let selection = format!("id IN (${})", (1..=answers.len()).join(", $"));
        let ids = answers.iter().map(|answer| answer.id.as_str()).collect_vec();
        make_due(&mut *self.db.writer.acquire().await?, cause, &selection, &ids).await
    }

    /// The last revision whose changes have made their answers due.
    pub async fn reviewed_revision(&self) -> Result<Revision> {
        self.db.counter("reviewed").await.map(Revision)
    }

    pub async fn set_reviewed_revision(&self, revision: Revision) -> Result<()> {
        let upsert = "INSERT INTO counter VALUES ('reviewed', $1) ON CONFLICT (name) DO UPDATE SET value = $1";
        sqlx::query(upsert).bind(revision.0).execute(&self.db.writer).await?;
        Ok(())
    }

    /// Marks every posted answer that rests on a document for recall.
    pub async fn demand_recall(&self, document: DocumentId) -> Result<()> {
        let update = "UPDATE posted_answer SET is_demanded = 1, causes = causes + 1, review_at = $1
                      WHERE id IN (SELECT answer FROM posted_source WHERE document = $2)";
        let update = sqlx::query(update)
            .bind(Cause::Certain as i64)
            .bind(document.to_string());
        update.execute(&self.db.writer).await?;
        Ok(())
    }

    /// Notes the audience that a send found in a chat or channel. If it differs from last time, `room` is reviewed.
    pub async fn review_if_changed(&self, room: &str, channel: &str, audience: &AudienceRecord) -> Result<()> {
        let name = format!("listeners {channel}");
        let seen = Fingerprint::of(json(audience)?);
        let before = self.db.setting(&name).await?;
        if before.as_deref() == Some(seen.as_str()) {
            return Ok(());
        }
        if before.is_some() {
            make_due(
                &mut *self.db.writer.acquire().await?,
                Cause::RoomChanged,
                "room = $1",
                &[room],
            )
            .await?;
        }
        self.db.set(&name, seen.as_str()).await
    }

    /// The most pressing first.
    pub async fn due_for_review(&self, platform: Front, limit: usize) -> Result<Vec<EntryId>> {
        let select = "SELECT id FROM (
                SELECT id, review_at, ROW_NUMBER() OVER (PARTITION BY room ORDER BY review_at, id) AS nth
                FROM posted_answer WHERE review_at <= $1 AND platform = $2) due
            WHERE nth <= $3 ORDER BY review_at, nth LIMIT $4";
        let select = sqlx::query_scalar(select).bind(now()).bind(platform.as_ref());
        let ids = select
            .bind(DUE_PER_ROOM)
            .bind(i64::try_from(limit)?)
            .fetch_all(&self.db.reader)
            .await?;
        Ok(ids.into_iter().map(EntryId).collect())
    }

    /// With no `wait`, only a new cause makes the answer due again. Does nothing if a cause came up during the review.
    pub async fn review_again(&self, answer: &PostedAnswer, wait: Option<Duration>, setbacks: Setbacks) -> Result<()> {
        let next = NextReview {
            id: answer.id(),
            causes: answer.causes,
            at: wait.map_or(i64::MAX, from_now),
            setbacks,
        };
        self.db.write(next).await.map(drop)
    }
}

impl Rooms {
    /// Whether the app has been removed from a chat or a team.
    pub async fn has_left(&self, room: &str) -> Result<bool> {
        let select = sqlx::query("SELECT 1 FROM left_room WHERE id = $1").bind(room);
        Ok(select.fetch_optional(&self.db.reader).await?.is_some())
    }

    pub async fn note_installed(&self, room: &str) -> Result<()> {
        let mut transaction = self.db.begin().await?;
        resume(&mut transaction, room).await?;
        Ok(transaction.commit().await?)
    }
}

struct NextReview {
    id: EntryId,
    causes: i64,
    at: i64,
    setbacks: Setbacks,
}

#[async_trait]
impl Write for NextReview {
    async fn apply(&self, connection: &mut AnyConnection) -> Result<bool> {
        let update = "UPDATE posted_answer SET review_at = CASE WHEN causes = $1 THEN $2 ELSE review_at END,
                      waits = $3, outages = $4, refusals = $5 WHERE id = $6";
        sqlx::query(update)
            .bind(self.causes)
            .bind(self.at)
            .bind(i64::from(self.setbacks.waits))
            .bind(i64::from(self.setbacks.outages))
            .bind(i64::from(self.setbacks.refusals))
            .bind(&self.id.0)
            .execute(connection)
            .await?;
        Ok(true)
    }
}
