//! Questions that were sent to a desk.

use std::{ops::Range, time::Duration};

use anyhow::Result;
use citewell_core::id::{TicketId, UserId};
use jiff::Timestamp;
use sqlx::FromRow;

use super::verified::{self, VerifiedAnswer};
use crate::store::{
    Tickets,
    audit::{
        entries,
        record::{Front, NewEntry},
    },
    from_now, now, time,
};

#[derive(Clone)]
pub struct StoredTicket {
    pub id: TicketId,
    pub opened_at: Timestamp,
    /// Absent for a ticket from the console, and once the asker has been erased.
    pub asker: Option<UserId>,
    /// Absent once the asker has been erased.
    pub question: Option<String>,
    /// The revision that was read. A change is saved only if the stored ticket still has this revision.
    pub revision: i64,
    /// The rest of it, as JSON.
    pub record: String,
}

#[derive(FromRow)]
struct TicketRow {
    id: String,
    opened_at: i64,
    asker: Option<String>,
    question: Option<String>,
    revision: i64,
    record: String,
}

fn tickets(rows: Vec<TicketRow>) -> Result<Vec<StoredTicket>> {
    let ticket = |row: TicketRow| {
        Ok(StoredTicket {
            id: row.id.parse()?,
            opened_at: time(row.opened_at),
            asker: row.asker.map(|asker| asker.parse()).transpose()?,
            question: row.question,
            revision: row.revision,
            record: row.record,
        })
    };
    rows.into_iter().map(ticket).collect()
}

impl Tickets {
    /// Does nothing if it is there already.
    pub async fn open_ticket(&self, platform: Front, ticket: &StoredTicket, entry: &NewEntry) -> Result<()> {
        let mut transaction = self.db.begin().await?;
        let insert = sqlx::query("INSERT INTO ticket VALUES ($1, $2, $3, $4, $5, $3, 0, $6) ON CONFLICT DO NOTHING")
            .bind(ticket.id.to_string())
            .bind(platform.as_ref())
            .bind(ticket.opened_at.as_millisecond())
            .bind(ticket.asker.map(|asker| asker.to_string()))
            .bind(ticket.question.as_deref())
            .bind(&ticket.record);
        if insert.execute(&mut *transaction).await?.rows_affected() == 0 {
            return Ok(());
        }
        entries::insert(&mut transaction, entry).await?;
        Ok(transaction.commit().await?)
    }

    /// Saves a new record with its audit entry and its answer, and makes the ticket due. It gives `false`, and saves
    /// nothing, if the ticket has changed since it was read.
    pub async fn change_ticket(
        &self,
        ticket: &StoredTicket,
        entry: Option<&NewEntry>,
        answer: Option<&VerifiedAnswer>,
    ) -> Result<bool> {
        let mut transaction = self.db.begin().await?;
        let update = sqlx::query(
            "UPDATE ticket SET record = $1, due_at = $2, revision = revision + 1 WHERE id = $3 AND revision = $4",
        )
        .bind(&ticket.record)
        .bind(now())
        .bind(ticket.id.to_string())
        .bind(ticket.revision);
        if update.execute(&mut *transaction).await?.rows_affected() == 0 {
            return Ok(false);
        }
        if let Some(entry) = entry {
            entries::insert(&mut transaction, entry).await?;
        }
        if let Some(answer) = answer {
            verified::save(&mut transaction, answer).await?;
        }
        transaction.commit().await?;
        Ok(true)
    }

    /// With no `wait`, it is never due again. Does nothing if the ticket has changed since it was read.
    pub async fn postpone_ticket(&self, ticket: &StoredTicket, wait: Option<Duration>) -> Result<()> {
        let update = sqlx::query("UPDATE ticket SET due_at = $1 WHERE id = $2 AND revision = $3");
        update
            .bind(wait.map(from_now))
            .bind(ticket.id.to_string())
            .bind(ticket.revision)
            .execute(&self.db.writer)
            .await?;
        Ok(())
    }

    pub async fn ticket(&self, id: TicketId) -> Result<Option<StoredTicket>> {
        let select = sqlx::query_as("SELECT * FROM ticket WHERE id = $1").bind(id.to_string());
        Ok(tickets(select.fetch_all(&self.db.reader).await?)?.pop())
    }

    pub async fn due_tickets(&self, platform: Front) -> Result<Vec<StoredTicket>> {
        let select =
            sqlx::query_as("SELECT * FROM ticket WHERE due_at <= $1 AND platform = $2 ORDER BY opened_at LIMIT 100");
        tickets(
            select
                .bind(now())
                .bind(platform.as_ref())
                .fetch_all(&self.db.reader)
                .await?,
        )
    }

    pub async fn tickets_opened_in(&self, period: Range<Timestamp>) -> Result<Vec<StoredTicket>> {
        let select = sqlx::query_as("SELECT * FROM ticket WHERE opened_at >= $1 AND opened_at < $2");
        let select = select
            .bind(period.start.as_millisecond())
            .bind(period.end.as_millisecond());
        tickets(select.fetch_all(&self.db.reader).await?)
    }

    /// Newest first.
    pub async fn latest_tickets(&self, limit: i64) -> Result<Vec<StoredTicket>> {
        let select = sqlx::query_as("SELECT * FROM ticket ORDER BY opened_at DESC LIMIT $1");
        tickets(select.bind(limit).fetch_all(&self.db.reader).await?)
    }
}
