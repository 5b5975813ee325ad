//! The questions that a later one may follow up.

use anyhow::Result;
use jiff::Timestamp;
use sqlx::AnyConnection;

use super::{NewSend, Store};
use crate::id::{TurnId, UserId};

/// Enough to count a run of "more" back to its question.
const LONGEST: i64 = 24;

pub(super) async fn insert(connection: &mut AnyConnection, send: &NewSend) -> Result<()> {
    let (Some(asker), Some(question)) = (send.entry.asker, &send.entry.question) else {
        return Ok(());
    };
    sqlx::query("INSERT INTO history (turn, asker, thread, activity, question) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING")
        .bind(send.turn.to_string())
        .bind(asker.to_string())
        .bind(&send.thread)
        .bind(send.entry.activity.as_deref())
        .bind(question)
        .execute(connection)
        .await?;
    Ok(())
}

impl Store {
    /// The asker's last questions in a thread before this turn, oldest first.
    pub async fn history(&self, asker: UserId, thread: &str, since: Timestamp, before: TurnId) -> Result<Vec<String>> {
        let select = "SELECT question FROM history WHERE asker = CAST($1 AS TEXT) AND thread = CAST($2 AS TEXT)
                      AND turn > $3 AND turn < $4 ORDER BY turn DESC LIMIT CAST($5 AS BIGINT)";
        let mut questions: Vec<String> = sqlx::query_scalar(select)
            .bind(asker.to_string())
            .bind(thread)
            .bind(TurnId::first_at(since).to_string())
            .bind(before.to_string())
            .bind(LONGEST)
            .fetch_all(&self.reader)
            .await?;
        questions.reverse();
        Ok(questions)
    }

    /// The same, in any conversation.
    pub async fn history_anywhere(&self, asker: UserId, since: Timestamp) -> Result<Vec<String>> {
        let select = "SELECT question FROM history WHERE asker = $1 AND turn > $2 ORDER BY turn DESC LIMIT $3";
        let query = sqlx::query_scalar(select)
            .bind(asker.to_string())
            .bind(TurnId::first_at(since).to_string());
        let mut questions: Vec<String> = query.bind(LONGEST).fetch_all(&self.reader).await?;
        questions.reverse();
        Ok(questions)
    }

    /// Ends follow-ups in a conversation and its threads. The audit keeps its entries.
    pub async fn forget_history(&self, conversation: &str) -> Result<()> {
        let delete = sqlx::query("DELETE FROM history WHERE SUBSTR(thread, 1, LENGTH($1)) = $1");
        delete.bind(conversation).execute(&self.writer).await?;
        Ok(())
    }
}
