//! The record of a send to a chat platform. It is written before the send, so nothing goes out unrecorded or twice.

use anyhow::Result;
use async_trait::async_trait;
use citewell_core::id::{DocumentId, TurnId};
use sqlx::{AnyConnection, FromRow};

use super::{
    history::{self, NewHistory},
    inbox::{Dequeue, Queued},
};
use crate::store::{
    Turns,
    audit::{
        entries,
        erased::without_erased,
        purview,
        record::{EntryId, NewEntry, Part, Record},
    },
    group_commit::Write,
    parsed,
    recall::{
        posted::{self, NewPostedAnswer},
        reviews::{self, Cause},
    },
};

#[derive(Clone)]
pub struct NewSend {
    pub turn: TurnId,
    pub part: Part,
    pub entry: NewEntry,
    pub history: NewHistory,
    /// For an answer in a room.
    pub posted: Option<NewPostedAnswer>,
}

pub struct EarlierSend {
    /// False if nobody knows whether it was posted.
    pub is_confirmed: bool,
    pub documents: Vec<DocumentId>,
    pub reasons: Vec<String>,
}

impl Turns {
    /// Writes the send, its audit entry, its question and its posted answer together. It gives `false` if the id is taken, which
    /// keeps two replicas from making the same send.
    pub async fn record_send(&self, send: &NewSend) -> Result<bool> {
        self.db.write(send.clone()).await
    }

    /// The send went through. The platform may give no id, and then `message` is empty. If it was the last thing that
    /// a turn had to do, that turn is dequeued with it, which saves a write to disk.
    pub async fn confirm_send(&self, send: &NewSend, message: &str, ends: Option<&Queued>) -> Result<()> {
        let confirmation = Confirmation {
            id: send.entry.id.clone(),
            message: message.to_owned(),
            room: send.posted.as_ref().map(|posted| posted.room.clone()),
            is_for_purview: send.entry.purview_thread.is_some(),
            dequeue: ends.map(Dequeue::of),
        };
        self.db.write(confirmation).await.map(drop)
    }

    /// The send is known to have posted nothing.
    pub async fn retract_send(&self, send: &NewSend) -> Result<()> {
        let entry = &send.entry;
        let mut transaction = self.db.begin().await?;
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
        purview::delete(&mut transaction, &entry.id.0).await?;
        history::retract(&mut transaction, send.turn, send.part).await?;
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
            .fetch_all(&self.db.reader)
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
                reasons: record.map(|record| record.reasons).unwrap_or_default(),
            });
        }
        Ok(sends)
    }
}

#[async_trait]
impl Write for NewSend {
    async fn apply(&self, connection: &mut AnyConnection) -> Result<bool> {
        let insert = "INSERT INTO send (id, turn, part, is_confirmed) VALUES ($1, $2, $3, 0) ON CONFLICT DO NOTHING";
        let insert = sqlx::query(insert)
            .bind(&self.entry.id.0)
            .bind(self.turn.to_string())
            .bind(self.part.as_ref());
        if insert.execute(&mut *connection).await?.rows_affected() == 0 {
            return Ok(false);
        }
        let entry = without_erased(connection, &self.entry).await?;
        entries::insert(connection, &entry).await?;
        history::insert(connection, self.turn, self.part, &self.history, &entry).await?;
        if let Some(answer) = &self.posted {
            posted::insert(connection, &entry, answer).await?;
        }
        Ok(true)
    }
}

struct Confirmation {
    id: EntryId,
    message: String,
    /// For an answer in a room.
    room: Option<String>,
    is_for_purview: bool,
    dequeue: Option<Dequeue>,
}

#[async_trait]
impl Write for Confirmation {
    async fn apply(&self, connection: &mut AnyConnection) -> Result<bool> {
        let update = sqlx::query("UPDATE send SET is_confirmed = 1 WHERE id = $1");
        update.bind(&self.id.0).execute(&mut *connection).await?;
        let note_message = |update| sqlx::query(update).bind(&self.message).bind(&self.id.0);
        note_message("UPDATE audit SET message = $1 WHERE id = $2")
            .execute(&mut *connection)
            .await?;
        if let Some(room) = &self.room {
            note_message("UPDATE posted_answer SET message = $1 WHERE id = $2")
                .execute(&mut *connection)
                .await?;
            // A review that came before the message had an id could do nothing.
            reviews::make_due(connection, Cause::RoomChanged, "id = $1 AND waits > 0", &[&self.id.0]).await?;
            reviews::resume(connection, room).await?;
        }
        if self.is_for_purview {
            purview::note_posted(connection, &self.id).await?;
        }
        if let Some(dequeue) = &self.dequeue {
            dequeue.apply(connection).await?;
        }
        Ok(true)
    }
}
