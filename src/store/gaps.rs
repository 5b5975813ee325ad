//! The questions that got no answer, until they are dealt with.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use sqlx::FromRow;

use super::{Store, now, time};
use crate::id::UserId;

#[derive(Clone)]
pub struct UnansweredQuestion {
    /// Of its audit entry.
    pub entry: String,
    pub at: Timestamp,
    pub question: String,
    pub asker: Option<UserId>,
}

impl Store {
    /// The latest questions that got no answer, or only closest passages. A question counts once, and not at all if
    /// another of its replies was an answer or an outage.
    pub async fn unanswered(&self, limit: i64) -> Result<Vec<UnansweredQuestion>> {
        #[derive(FromRow)]
        struct GapRow {
            id: String,
            sent_at: i64,
            question: String,
            asker: Option<String>,
        }
        let select = "SELECT id, sent_at, question, asker FROM audit own
            WHERE outcome IN ('none', 'closest') AND question IS NOT NULL AND closed_at IS NULL AND NOT EXISTS (
                SELECT 1 FROM audit other WHERE other.id > SUBSTR(own.id, 1, 32) AND other.id < SUBSTR(own.id, 1, 32) || 'z'
                AND (other.id < own.id OR other.outcome IN ('room', 'private', 'outage')))
            ORDER BY id DESC LIMIT $1";
        let rows: Vec<GapRow> = sqlx::query_as(select).bind(limit).fetch_all(&self.reader).await?;
        let question = |row: GapRow| UnansweredQuestion {
            entry: row.id,
            at: time(row.sent_at),
            question: row.question,
            asker: row.asker.and_then(|asker| asker.parse().ok()),
        };
        Ok(rows.into_iter().map(question).collect())
    }

    /// What the asker of an audit entry had asked in that conversation within `span` before it, oldest first.
    pub async fn asked_before(&self, entry: &str, span: SignedDuration) -> Result<Vec<String>> {
        let select = "SELECT MIN(earlier.question) FROM audit own JOIN audit earlier
                ON earlier.asker = own.asker AND earlier.id < SUBSTR(own.id, 1, 32) AND earlier.conversation = own.conversation
            WHERE own.id = $1 AND earlier.sent_at > own.sent_at - $2 AND earlier.question IS NOT NULL
            GROUP BY SUBSTR(earlier.id, 1, 32) ORDER BY SUBSTR(earlier.id, 1, 32)";
        let query = sqlx::query_scalar(select).bind(entry).bind(span.as_secs() * 1000);
        Ok(query.fetch_all(&self.reader).await?)
    }

    /// Takes the ids of audit entries, or the subjects of complaints.
    pub async fn close_gaps(&self, ids: &[String]) -> Result<()> {
        let mut transaction = self.begin().await?;
        for id in ids {
            for update in [
                "UPDATE audit SET closed_at = $1 WHERE id = $2",
                "UPDATE feedback SET closed_at = $1 WHERE subject = $2",
            ] {
                sqlx::query(update)
                    .bind(now())
                    .bind(id)
                    .execute(&mut *transaction)
                    .await?;
            }
        }
        Ok(transaction.commit().await?)
    }
}
