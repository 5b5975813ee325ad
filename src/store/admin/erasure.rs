//! Erasing what a person wrote, wherever it is kept.

use anyhow::Result;
use citewell_core::id::{TurnId, UserId};

use crate::store::{Retention, Turns, experts::verified};

impl Retention {
    /// Erases what a person wrote, and returns how many questions that was. Who could see what stays on record.
    pub async fn erase(&self, person: UserId) -> Result<u64> {
        let mut transaction = self.db.begin().await?;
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
            "DELETE FROM dropped_file WHERE person = $1",
            "DELETE FROM name WHERE id = $1",
            "UPDATE inbox SET payload = NULL, sender = NULL WHERE sender = $1",
            "UPDATE audit SET reply = NULL WHERE asker = $1",
            "UPDATE purview_record SET question = NULL WHERE person = $1",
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
        if !self.db.is_shared() {
            sqlx::raw_sql("PRAGMA wal_checkpoint(TRUNCATE)")
                .execute(&self.db.writer)
                .await?;
        }
        Ok(questions)
    }
}

impl Turns {
    /// A question that its author deleted can't be followed up, and is no gap. The audit keeps it.
    pub async fn withdraw_question(&self, asker: UserId, activity: &str) -> Result<()> {
        let mut transaction = self.db.begin().await?;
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
