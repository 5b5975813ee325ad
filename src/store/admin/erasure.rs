//! Erasing what a person wrote, wherever it is kept.

use std::borrow::Cow;

use anyhow::Result;
use citewell_core::id::{TurnId, UserId};
use jiff::Timestamp;
use sqlx::AnyConnection;

use crate::store::{Store, audit::record::NewEntry, experts::verified};

/// The entry without its question and reply, if its asker was erased after they asked.
pub(in crate::store) async fn applied_to<'a>(
    connection: &mut AnyConnection,
    entry: &'a NewEntry,
) -> Result<Cow<'a, NewEntry>> {
    let Some(asker) = entry.asker else {
        return Ok(Cow::Borrowed(entry));
    };
    let began = TurnId::first_at(Timestamp::now() - entry.took)
        .to_string()
        .min(entry.id.to_string());
    let select = sqlx::query("SELECT 1 FROM erasure WHERE person = CAST($1 AS TEXT) AND turn > $2");
    Ok(
        match select
            .bind(asker.to_string())
            .bind(began)
            .fetch_optional(connection)
            .await?
        {
            None => Cow::Borrowed(entry),
            Some(_) => Cow::Owned(NewEntry {
                question: None,
                reply: None,
                ..entry.clone()
            }),
        },
    )
}

impl Store {
    /// Erases what a person wrote, and returns how many questions that was. Who could see what stays on record.
    pub async fn erase(&self, person: UserId) -> Result<u64> {
        let mut transaction = self.begin().await?;
        let upsert = sqlx::query("INSERT INTO erasure VALUES ($1, $2) ON CONFLICT (person) DO UPDATE SET turn = $2");
        upsert
            .bind(person.to_string())
            .bind(TurnId::now().to_string())
            .execute(&mut *transaction)
            .await?;
        for statement in [
            "DELETE FROM feedback WHERE person = $1",
            "UPDATE feedback SET question = NULL, asker = NULL WHERE asker = $1",
            "DELETE FROM history WHERE asker = $1",
            "DELETE FROM name WHERE id = $1",
            "UPDATE inbox SET payload = NULL, sender = NULL WHERE sender = $1",
            "UPDATE audit SET reply = NULL WHERE asker = $1",
            "UPDATE posted_answer SET answer = NULL, asker = NULL WHERE asker = $1",
            "UPDATE ticket SET asker = NULL, question = NULL, due_at = 0, revision = revision + 1 WHERE asker = $1",
        ] {
            sqlx::query(statement)
                .bind(person.to_string())
                .execute(&mut *transaction)
                .await?;
        }
        verified::erase(&mut transaction, person).await?;
        let update = sqlx::query("UPDATE audit SET question = NULL WHERE asker = $1 AND question IS NOT NULL");
        let questions = update
            .bind(person.to_string())
            .execute(&mut *transaction)
            .await?
            .rows_affected();
        transaction.commit().await?;
        if !self.is_shared() {
            sqlx::raw_sql("PRAGMA wal_checkpoint(TRUNCATE)")
                .execute(&self.writer)
                .await?;
        }
        Ok(questions)
    }

    /// A question that its author deleted can't be followed up, and is no gap. The audit keeps it.
    pub async fn withdraw_question(&self, asker: UserId, activity: &str) -> Result<()> {
        let mut transaction = self.begin().await?;
        for statement in [
            "UPDATE feedback SET question = NULL WHERE subject IN (SELECT id FROM audit WHERE asker = $1 AND activity = $2)",
            "UPDATE audit SET closed_at = sent_at WHERE asker = $1 AND activity = $2",
            "DELETE FROM history WHERE asker = $1 AND activity = $2",
        ] {
            sqlx::query(statement)
                .bind(asker.to_string())
                .bind(activity)
                .execute(&mut *transaction)
                .await?;
        }
        Ok(transaction.commit().await?)
    }
}
