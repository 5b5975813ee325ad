//! Deleting what has expired.

use anyhow::Result;
use citewell_core::id::TurnId;
use jiff::{SignedDuration, Timestamp};

use crate::store::{Retention, day_of};

/// The time that retention goes by moves on by at most this much at each step, whatever the clock says.
const LONGEST_STEP: SignedDuration = SignedDuration::from_hours(6);

impl Retention {
    /// Moves the time that retention goes by towards `clock`, and returns it. So a clock that jumps ahead deletes little.
    pub async fn advance_retention_time(&self, clock: Timestamp) -> Result<Timestamp> {
        let last = self
            .db
            .setting("retention time")
            .await?
            .and_then(|time| time.parse::<Timestamp>().ok());
        let time = last.map_or(clock, |last| clock.min(last + LONGEST_STEP));
        self.db.set("retention time", &time.to_string()).await?;
        Ok(time)
    }

    /// Drops what has outlived its use, and the audit and feedback from before `keep_from`.
    pub async fn delete_expired(&self, keep_from: Option<Timestamp>) -> Result<()> {
        let yesterday = Timestamp::now() - SignedDuration::from_hours(24);
        for delete in [
            "DELETE FROM inbox WHERE payload IS NULL AND turn < $1",
            "DELETE FROM send WHERE turn < $1 AND turn NOT IN (SELECT turn FROM inbox WHERE payload IS NOT NULL)",
            "DELETE FROM history WHERE turn < $1",
            "DELETE FROM erasure WHERE turn < $1",
        ] {
            sqlx::query(delete)
                .bind(TurnId::first_at(yesterday).to_string())
                .execute(&self.db.writer)
                .await?;
        }
        for delete in [
            "DELETE FROM console_token WHERE expires < $1",
            "DELETE FROM lease WHERE expires < $1",
            "DELETE FROM vector WHERE document IN (SELECT id FROM document WHERE state = 'gone' AND changed_at < $1)",
        ] {
            sqlx::query(delete)
                .bind(yesterday.as_millisecond())
                .execute(&self.db.writer)
                .await?;
        }
        self.delete_unused_recognised_pages().await?;
        self.delete_audit_before(keep_from.unwrap_or_default()).await
    }

    async fn delete_audit_before(&self, time: Timestamp) -> Result<()> {
        let mut transaction = self.db.begin().await?;
        for update in [
            "UPDATE posted_answer SET answer = NULL, asker = NULL WHERE id < $1 AND answer IS NOT NULL",
            "UPDATE inbox SET payload = NULL, sender = NULL WHERE turn < $1",
        ] {
            sqlx::query(update)
                .bind(TurnId::first_at(time).to_string())
                .execute(&mut *transaction)
                .await?;
        }
        for delete in [
            "DELETE FROM feedback WHERE given_at < $1",
            "DELETE FROM purview_record WHERE queued_at < $1",
            "DELETE FROM ticket WHERE opened_at < $1 AND due_at IS NULL",
            "UPDATE ticket SET asker = NULL, question = NULL, due_at = 0, revision = revision + 1 WHERE opened_at < $1 AND question IS NOT NULL",
        ] {
            sqlx::query(delete)
                .bind(time.as_millisecond())
                .execute(&mut *transaction)
                .await?;
        }
        let delete = sqlx::query("DELETE FROM audit WHERE sent_at < $1").bind(time.as_millisecond());
        if delete.execute(&mut *transaction).await?.rows_affected() > 0 {
            let sums = sqlx::query("DELETE FROM usage_day WHERE day <= $1").bind(day_of(time).to_string());
            sums.execute(&mut *transaction).await?;
            for orphans in [
                "DELETE FROM audit_source WHERE NOT EXISTS (SELECT 1 FROM audit WHERE id = audit_source.entry)",
                "DELETE FROM audit_feed WHERE NOT EXISTS (SELECT 1 FROM audit WHERE id = audit_feed.entry)",
            ] {
                sqlx::query(orphans).execute(&mut *transaction).await?;
            }
        }
        let unused = "DELETE FROM audience WHERE NOT EXISTS (SELECT 1 FROM audit WHERE audience = audience.id)
                      AND NOT EXISTS (SELECT 1 FROM audit WHERE joiners = audience.id)";
        if sqlx::query(unused).execute(&mut *transaction).await?.rows_affected() > 0 {
            let orphans = "DELETE FROM audience_member WHERE NOT EXISTS (SELECT 1 FROM audience WHERE id = audience_member.audience)";
            sqlx::query(orphans).execute(&mut *transaction).await?;
        }
        // A name goes when a later one has held throughout, or when it is a person's who is no longer on record.
        let names = "DELETE FROM name WHERE since < $1 AND (
            EXISTS (SELECT 1 FROM name later WHERE later.id = name.id AND later.since > name.since AND later.since < $1)
            OR (id LIKE '________-____-____-____-____________' AND NOT EXISTS (SELECT 1 FROM audit WHERE asker = name.id)
                AND NOT EXISTS (SELECT 1 FROM audience_member WHERE person = name.id)))";
        sqlx::query(names)
            .bind(time.as_millisecond())
            .execute(&mut *transaction)
            .await?;
        Ok(transaction.commit().await?)
    }
}
