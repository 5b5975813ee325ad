//! The audit in the order in which its entries became final, for a reader that must miss none and see none twice.
//!
//! An entry's id won't do as a position: a slow turn is recorded after later ones, and a failed send is taken out again.

use anyhow::Result;
use itertools::Itertools;
use sqlx::AssertSqlSafe;

use super::entries::{AUDIENCE_BYTES, AuditEntry, within_a_page};
use crate::store::{Audit, AuditLog, advance, now};

const AT_ONCE: i64 = 500;
/// After this long a send has been confirmed or retracted, or never will be, so its entry counts as final.
const SETTLED_AFTER_MILLIS: i64 = 120_000;

pub struct FeedItem {
    pub position: i64,
    /// The entry was given at an earlier position, and has had a recall or a join since.
    pub is_change: bool,
    /// Absent if retention has just dropped it.
    pub entry: Option<AuditEntry>,
}

impl Audit {
    pub async fn feed_after(&self, position: i64) -> Result<Vec<FeedItem>> {
        self.extend_feed().await?;
        let select = format!(
            "SELECT position, entry, is_change, {AUDIENCE_BYTES} FROM audit_feed LEFT JOIN audit d ON d.id = entry
             WHERE position > $1 ORDER BY position LIMIT $2"
        );
        let select = sqlx::query_as(AssertSqlSafe(select)).bind(position).bind(AT_ONCE);
        let rows: Vec<(i64, String, i64, i64)> = select.fetch_all(&self.db.reader).await?;
        let rows = within_a_page(
            rows.into_iter()
                .map(|(position, id, is_change, bytes)| ((position, id, is_change), bytes))
                .collect(),
        );
        if rows.is_empty() {
            return Ok(vec![]);
        }
        let entries = self
            .entries(&rows.iter().map(|(_, id, _)| id.clone()).collect_vec())
            .await?;
        let item = |(position, id, is_change): (i64, String, i64)| FeedItem {
            position,
            is_change: is_change == 1,
            entry: entries.iter().find(|entry| entry.id.0 == id).cloned(),
        };
        Ok(rows.into_iter().map(item).collect())
    }

    pub async fn last_feed_position(&self) -> Result<i64> {
        self.db.counter("feed").await
    }

    async fn extend_feed(&self) -> Result<()> {
        let select = "SELECT id, feed FROM audit WHERE feed <> 1 AND (sent_at < $1 OR (
                id NOT IN (SELECT id FROM send WHERE is_confirmed = 0)
                AND SUBSTR(id, 1, 32) NOT IN (SELECT turn FROM inbox WHERE payload IS NOT NULL)))
            ORDER BY id LIMIT $2";
        let due = sqlx::query_as::<_, (String, i64)>(select)
            .bind(now() - SETTLED_AFTER_MILLIS)
            .bind(AT_ONCE);
        let due = due.fetch_all(&self.db.reader).await?;
        if due.is_empty() {
            return Ok(());
        }
        let mut transaction = self.db.begin().await?;
        // This locks the counter, so that several readers give out positions in the order of their commits.
        advance(&mut transaction, "feed", 0).await?;
        for (id, state) in due {
            let claim = sqlx::query("UPDATE audit SET feed = 1 WHERE id = $1 AND feed = $2")
                .bind(&id)
                .bind(state);
            if claim.execute(&mut *transaction).await?.rows_affected() == 1 {
                let position = advance(&mut transaction, "feed", 1).await?;
                let insert = sqlx::query("INSERT INTO audit_feed VALUES ($1, $2, $3)")
                    .bind(position)
                    .bind(&id);
                insert.bind(i64::from(state != 0)).execute(&mut *transaction).await?;
            }
        }
        Ok(transaction.commit().await?)
    }
}

impl AuditLog {
    /// Has later entries come after this position, which a reader reached before the database was restored.
    pub async fn continue_feed_after(&self, position: i64) -> Result<()> {
        let upsert = "INSERT INTO counter VALUES ('feed', $1) ON CONFLICT (name) DO UPDATE SET value = $1 WHERE counter.value < $1";
        sqlx::query(upsert).bind(position).execute(&self.db.writer).await?;
        Ok(())
    }
}
