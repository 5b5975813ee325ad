//! The record of a send to a chat platform. It is written before the send, so nothing goes out unrecorded or twice.

use anyhow::Result;
use sqlx::FromRow;

use super::{EntryId, NewEntry, NewPostedAnswer, Part, Record, Store, audit, history, parsed, posted};
use crate::id::{DocumentId, TurnId};

pub struct NewSend {
    pub turn: TurnId,
    pub part: Part,
    pub entry: NewEntry,
    /// The thread in which a later question may follow this one up.
    pub thread: String,
    /// For an answer in a room.
    pub posted: Option<NewPostedAnswer>,
}

pub struct EarlierSend {
    /// False if nobody knows whether it was posted.
    pub is_confirmed: bool,
    pub documents: Vec<DocumentId>,
}

impl Store {
    /// Writes the send, its audit entry, its question and its posted answer together. It gives `false` if the id is taken, which
    /// keeps two replicas from making the same send.
    pub async fn record_send(&self, send: &NewSend) -> Result<bool> {
        self.within_time_limit(async {
            let mut transaction = self.begin().await?;
            let inserted = sqlx::query(
                "INSERT INTO send (id, turn, part, is_confirmed) VALUES ($1, $2, $3, 0) ON CONFLICT DO NOTHING",
            )
            .bind(&send.entry.id.0)
            .bind(send.turn.to_string())
            .bind(send.part.as_ref())
            .execute(&mut *transaction)
            .await?;
            if inserted.rows_affected() == 0 {
                return Ok(false);
            }
            audit::insert(&mut transaction, &send.entry).await?;
            history::insert(&mut transaction, send).await?;
            if let Some(answer) = &send.posted {
                posted::insert(&mut transaction, &send.entry, answer).await?;
            }
            transaction.commit().await?;
            Ok(true)
        })
        .await
    }

    /// The send went through. The platform may give no id, and then `message` is empty.
    pub async fn confirm_send(&self, id: &EntryId, message: &str) -> Result<()> {
        let mut transaction = self.begin().await?;
        sqlx::query("UPDATE send SET is_confirmed = 1 WHERE id = $1")
            .bind(&id.0)
            .execute(&mut *transaction)
            .await?;
        for update in [
            "UPDATE audit SET message = $1 WHERE id = $2",
            "UPDATE posted_answer SET message = $1 WHERE id = $2",
        ] {
            sqlx::query(update)
                .bind(message)
                .bind(&id.0)
                .execute(&mut *transaction)
                .await?;
        }
        Ok(transaction.commit().await?)
    }

    /// The send is known to have posted nothing.
    pub async fn retract_send(&self, entry: &NewEntry) -> Result<()> {
        let mut transaction = self.begin().await?;
        for delete in ["DELETE FROM send WHERE id = $1", "DELETE FROM audit WHERE id = $1"] {
            sqlx::query(delete).bind(&entry.id.0).execute(&mut *transaction).await?;
        }
        for source in &entry.record.documents {
            let delete = sqlx::query("DELETE FROM audit_source WHERE document = $1 AND entry = $2");
            delete
                .bind(source.document.to_string())
                .bind(&entry.id.0)
                .execute(&mut *transaction)
                .await?;
        }
        posted::delete(&mut transaction, &entry.id).await?;
        Ok(transaction.commit().await?)
    }

    /// Oldest first.
    pub async fn earlier_sends(&self, turn: TurnId, part: Part) -> Result<Vec<EarlierSend>> {
        #[derive(FromRow)]
        struct SendRow {
            is_confirmed: i64,
            record: Option<String>,
        }
        let select = "SELECT is_confirmed, record FROM send LEFT JOIN audit ON audit.id = send.id
                      WHERE turn = $1 AND part = $2 ORDER BY send.id";
        let rows: Vec<SendRow> = sqlx::query_as(select)
            .bind(turn.to_string())
            .bind(part.as_ref())
            .fetch_all(&self.reader)
            .await?;
        let mut sends = Vec::new();
        for row in rows {
            let record: Option<Record> = row.record.as_deref().map(parsed).transpose()?;
            let documents = record
                .iter()
                .flat_map(|record| &record.documents)
                .map(|source| source.document);
            sends.push(EarlierSend {
                is_confirmed: row.is_confirmed == 1,
                documents: documents.collect(),
            });
        }
        Ok(sends)
    }
}
