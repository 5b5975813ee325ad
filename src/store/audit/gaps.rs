//! The questions that got no answer, until they are dealt with.

use anyhow::Result;
use citewell_core::id::{DocumentId, UserId};
use jiff::{SignedDuration, Timestamp};
use sqlx::FromRow;

use super::record::Record;
use crate::store::{Gaps, now, parsed, time};

#[derive(Clone)]
pub struct UnansweredQuestion {
    /// Of its audit entry.
    pub entry: String,
    pub at: Timestamp,
    pub question: String,
    pub asker: Option<UserId>,
}

pub struct EarlierQuestion {
    /// Of one of its audit entries.
    pub entry: String,
    pub question: String,
}

impl Gaps {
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
        let rows: Vec<GapRow> = sqlx::query_as(select).bind(limit).fetch_all(&self.db.reader).await?;
        let question = |row: GapRow| UnansweredQuestion {
            entry: row.id,
            at: time(row.sent_at),
            question: row.question,
            asker: row.asker.and_then(|asker| asker.parse().ok()),
        };
        Ok(rows.into_iter().map(question).collect())
    }

    /// What the asker of an audit entry had asked in that conversation within `span` before it, oldest first.
    pub async fn asked_before(&self, entry: &str, span: SignedDuration) -> Result<Vec<EarlierQuestion>> {
        let select = "SELECT MIN(earlier.id), MIN(earlier.question) FROM audit own JOIN audit earlier
                ON earlier.asker = own.asker AND earlier.id < SUBSTR(own.id, 1, 32) AND earlier.conversation = own.conversation
            WHERE own.id = $1 AND earlier.sent_at > own.sent_at - $2 AND earlier.question IS NOT NULL
            GROUP BY SUBSTR(earlier.id, 1, 32) ORDER BY SUBSTR(earlier.id, 1, 32)";
        let query = sqlx::query_as(select).bind(entry).bind(span.as_secs() * 1000);
        let rows = query.fetch_all(&self.db.reader).await?.into_iter();
        Ok(rows
            .map(|(entry, question)| EarlierQuestion { entry, question })
            .collect())
    }

    /// The documents behind every reply to the question of an audit entry.
    pub async fn documents_of_exchange(&self, entry: &str) -> Result<Vec<DocumentId>> {
        let turn: String = entry.chars().take(32).collect();
        let select = sqlx::query_scalar::<_, String>("SELECT record FROM audit WHERE id > $1 AND id < $2");
        let mut documents = Vec::new();
        for record in select
            .bind(&turn)
            .bind(format!("{turn}z"))
            .fetch_all(&self.db.reader)
            .await?
        {
            documents.extend(
                parsed::<Record>(&record)?
                    .documents
                    .iter()
                    .map(|source| source.document),
            );
        }
        Ok(documents)
    }

    /// Takes the ids of audit entries, or the subjects of complaints.
    pub async fn close_gaps(&self, ids: &[String]) -> Result<()> {
        let mut transaction = self.db.begin().await?;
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
