//! Each document's status among all its versions, and the queue of those that are to be examined again.

use anyhow::{Context, Result};
use citewell_core::{
    document::Status,
    id::{DocumentId, Fingerprint},
};
use jiff::{Timestamp, civil::Date};
use sqlx::{AnyConnection, FromRow};

use crate::store::{Documents, Examinations, now};

#[derive(Clone, Debug)]
pub struct Condition {
    pub status: Status,
    /// Why it has that status, as a clause.
    pub evidence: String,
    /// The later version, if that is why.
    pub successor: Option<DocumentId>,
    /// When it took effect or was issued, or else when it was last saved.
    pub dated: Option<Date>,
    pub review_by: Option<Date>,
    /// It is in force for someone, and states rules that another document could contradict.
    pub is_comparable: bool,
}

pub struct Examined {
    pub condition: Condition,
    /// Of its words, whatever its format.
    pub text: Fingerprint,
    pub is_partly_read: bool,
    /// When this changes, it is compared again, and its earlier versions are examined again.
    pub stamp: Fingerprint,
    /// By which its earlier versions are found.
    pub tags: Vec<String>,
    pub successor_tags: Vec<String>,
    /// When its status may change by itself.
    pub next_at: Option<Timestamp>,
}

const ENQUEUE: &str = "INSERT INTO health_queue VALUES ($1, $2) ON CONFLICT (document) DO UPDATE SET due_at = $2";

impl Examinations {
    /// `cursor` says how far through the documents' changes this goes.
    pub async fn enqueue(&self, documents: &[DocumentId], cursor: &str) -> Result<()> {
        let mut transaction = self.db.begin().await?;
        for document in documents {
            let insert = sqlx::query(ENQUEUE).bind(document.to_string()).bind(now());
            insert.execute(&mut *transaction).await?;
        }
        transaction.commit().await?;
        self.db.set("examined changes", cursor).await
    }

    pub async fn cursor(&self) -> Result<Option<String>> {
        self.db.setting("examined changes").await
    }

    pub async fn postpone(&self, document: DocumentId, until: Timestamp) -> Result<()> {
        let update = sqlx::query(ENQUEUE)
            .bind(document.to_string())
            .bind(until.as_millisecond());
        update.execute(&self.db.writer).await?;
        Ok(())
    }

    pub async fn due(&self) -> Result<Vec<DocumentId>> {
        let select =
            sqlx::query_scalar("SELECT document FROM health_queue WHERE due_at <= $1 ORDER BY due_at LIMIT 50");
        let ids: Vec<String> = select.bind(now()).fetch_all(&self.db.reader).await?;
        ids.iter().map(|id| Ok(id.parse()?)).collect()
    }

    /// A document that is no longer indexed has no result.
    pub async fn note_examined(&self, results: &[(DocumentId, Option<Examined>)]) -> Result<()> {
        let mut transaction = self.db.begin().await?;
        for (document, _) in results {
            let delete = sqlx::query("DELETE FROM health_queue WHERE document = $1");
            delete.bind(document.to_string()).execute(&mut *transaction).await?;
        }
        for (document, examined) in results {
            save(&mut transaction, &document.to_string(), examined.as_ref()).await?;
        }
        Ok(transaction.commit().await?)
    }
}

async fn save(connection: &mut AnyConnection, id: &str, examined: Option<&Examined>) -> Result<()> {
    let select = sqlx::query_scalar::<_, String>("SELECT stamp FROM document_health WHERE document = $1");
    let stamp = select.bind(id).fetch_optional(&mut *connection).await?;
    if stamp.as_deref() != examined.map(|examined| examined.stamp.as_str()) {
        start_afresh(connection, id, examined).await?;
    }
    let Some(examined) = examined else { return Ok(()) };
    let condition = &examined.condition;
    let day = |day: Option<Date>| day.map(|day| day.to_string()).unwrap_or_default();
    let upsert = "INSERT INTO document_health VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, 1 - $9, $10)
                  ON CONFLICT (document) DO UPDATE SET evidence = $3, successor = $4, dated = $5, review_by = $6, is_partly_read = $8";
    sqlx::query(upsert)
        .bind(id)
        .bind(condition.status.name())
        .bind(&condition.evidence)
        .bind(condition.successor.map(|successor| successor.to_string()))
        .bind(day(condition.dated))
        .bind(day(condition.review_by))
        .bind(examined.text.as_str())
        .bind(i64::from(examined.is_partly_read))
        .bind(i64::from(condition.is_comparable))
        .bind(examined.stamp.as_str())
        .execute(&mut *connection)
        .await?;
    if let Some(at) = examined.next_at {
        let insert = sqlx::query("INSERT INTO health_queue VALUES ($1, $2) ON CONFLICT DO NOTHING");
        insert.bind(id).bind(at.as_millisecond()).execute(connection).await?;
    }
    Ok(())
}

/// Drops what was known of a document, and queues those that it may have superseded, or may now.
async fn start_afresh(connection: &mut AnyConnection, id: &str, examined: Option<&Examined>) -> Result<()> {
    for statement in [
        // A pair may have been found only from its other side.
        "UPDATE document_health SET is_compared = 0 WHERE document IN (
             SELECT other FROM contradiction WHERE one = $1 UNION SELECT one FROM contradiction WHERE other = $1)",
        "DELETE FROM document_health WHERE document = $1",
        "DELETE FROM successor_tag WHERE document = $1",
        "DELETE FROM contradiction WHERE one = $1 OR other = $1",
    ] {
        sqlx::query(statement).bind(id).execute(&mut *connection).await?;
    }
    let by_successor = "INSERT INTO health_queue SELECT document, $2 FROM document_health WHERE successor = $1
                        ON CONFLICT (document) DO UPDATE SET due_at = $2";
    let by_tag = "INSERT INTO health_queue SELECT document, $2 FROM successor_tag WHERE tag = $1
                  ON CONFLICT (document) DO UPDATE SET due_at = $2";
    sqlx::query(by_successor)
        .bind(id)
        .bind(now())
        .execute(&mut *connection)
        .await?;
    let Some(examined) = examined else { return Ok(()) };
    for tag in &examined.tags {
        sqlx::query(by_tag)
            .bind(tag)
            .bind(now())
            .execute(&mut *connection)
            .await?;
    }
    for tag in &examined.successor_tags {
        let insert = sqlx::query("INSERT INTO successor_tag VALUES ($1, $2) ON CONFLICT DO NOTHING");
        insert.bind(id).bind(tag).execute(&mut *connection).await?;
    }
    Ok(())
}

impl Documents {
    /// As it was last examined, for someone who may read all its versions.
    pub async fn condition(&self, document: DocumentId) -> Result<Option<Condition>> {
        #[derive(FromRow)]
        struct ConditionRow {
            status: String,
            evidence: String,
            successor: Option<String>,
            dated: String,
            review_by: String,
            is_comparable: i64,
        }
        let select = "SELECT status, evidence, successor, dated, review_by, is_comparable FROM document_health WHERE document = $1";
        let select = sqlx::query_as::<_, ConditionRow>(select).bind(document.to_string());
        let Some(row) = select.fetch_optional(&self.db.reader).await? else {
            return Ok(None);
        };
        Ok(Some(Condition {
            status: row.status.parse().context("a document's stored status is damaged")?,
            evidence: row.evidence,
            successor: row.successor.map(|id| id.parse()).transpose()?,
            dated: row.dated.parse().ok(),
            review_by: row.review_by.parse().ok(),
            is_comparable: row.is_comparable == 1,
        }))
    }
}
