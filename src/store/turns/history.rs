//! The questions that a later one may follow up.

use anyhow::Result;
use citewell_core::id::{TurnId, UserId};
use itertools::Itertools;
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use sqlx::AnyConnection;

use crate::store::{
    Turns,
    audit::record::{NewEntry, Part},
    parsed,
};

const LONGEST: i64 = 24;

/// What a send adds to its asker's history.
#[derive(Clone)]
pub struct NewHistory {
    /// Where a later question may follow this one up.
    pub thread: String,
    /// False for "more" and the like, which go on with the question before.
    pub is_question: bool,
    /// As JSON, with no text in it.
    pub shown: Option<String>,
}

pub(in crate::store) async fn insert(
    connection: &mut AnyConnection,
    turn: TurnId,
    part: Part,
    history: &NewHistory,
    entry: &NewEntry,
) -> Result<()> {
    let (Some(asker), Some(question)) = (entry.asker, &entry.question) else {
        return Ok(());
    };
    let upsert = match part {
        Part::Reply => {
            "INSERT INTO history (turn, asker, thread, activity, question, shown) VALUES ($1, $2, $3, $4, $5, $6)
                        ON CONFLICT (turn) DO UPDATE SET shown = $6"
        }
        Part::Aside => {
            "INSERT INTO history (turn, asker, thread, activity, question, shown_aside) VALUES ($1, $2, $3, $4, $5, $6)
                        ON CONFLICT (turn) DO UPDATE SET shown_aside = $6"
        }
    };
    sqlx::query(upsert)
        .bind(turn.to_string())
        .bind(asker.to_string())
        .bind(&history.thread)
        .bind(entry.activity.as_deref())
        .bind(if history.is_question { question } else { "" })
        .bind(history.shown.as_deref())
        .execute(connection)
        .await?;
    Ok(())
}

/// The question stays, though its reply showed nothing.
pub(in crate::store) async fn retract(connection: &mut AnyConnection, turn: TurnId, part: Part) -> Result<()> {
    let update = match part {
        Part::Reply => "UPDATE history SET shown = NULL WHERE turn = $1",
        Part::Aside => "UPDATE history SET shown_aside = NULL WHERE turn = $1",
    };
    sqlx::query(update).bind(turn.to_string()).execute(connection).await?;
    Ok(())
}

impl Turns {
    /// The asker's last questions in a thread before this turn, oldest first.
    pub async fn history(&self, asker: UserId, thread: &str, since: Timestamp, before: TurnId) -> Result<Vec<String>> {
        let select = "SELECT question FROM history WHERE asker = CAST($1 AS TEXT) AND thread = CAST($2 AS TEXT)
                      AND turn > $3 AND turn < $4 AND question <> '' ORDER BY turn DESC LIMIT CAST($5 AS BIGINT)";
        let mut questions: Vec<String> = sqlx::query_scalar(select)
            .bind(asker.to_string())
            .bind(thread)
            .bind(TurnId::first_at(since).to_string())
            .bind(before.to_string())
            .bind(LONGEST)
            .fetch_all(&self.db.reader)
            .await?;
        questions.reverse();
        Ok(questions)
    }

    /// What the last reply in a thread showed. For an aside it is the last aside, if that question had one.
    pub async fn last_shown<T: DeserializeOwned>(
        &self,
        asker: UserId,
        thread: &str,
        before: TurnId,
        part: Part,
    ) -> Result<Option<T>> {
        let select = "SELECT question, shown, shown_aside FROM history WHERE asker = $1 AND thread = $2 AND turn < $3
                      ORDER BY turn DESC LIMIT $4";
        let select = sqlx::query_as(select)
            .bind(asker.to_string())
            .bind(thread)
            .bind(before.to_string());
        let rows: Vec<(String, Option<String>, Option<String>)> =
            select.bind(LONGEST).fetch_all(&self.db.reader).await?;
        let since_question = || rows.iter().take_while_inclusive(|(question, ..)| question.is_empty());
        let aside = since_question()
            .find_map(|(.., aside)| aside.as_deref())
            .filter(|_| part == Part::Aside);
        let shown = aside.or_else(|| since_question().find_map(|(_, shown, _)| shown.as_deref()));
        shown.map(parsed).transpose()
    }

    /// The asker's last questions in any conversation.
    pub async fn history_anywhere(&self, asker: UserId, since: Timestamp) -> Result<Vec<String>> {
        let select = "SELECT question FROM history WHERE asker = $1 AND turn > $2 AND question <> '' ORDER BY turn DESC LIMIT $3";
        let query = sqlx::query_scalar(select)
            .bind(asker.to_string())
            .bind(TurnId::first_at(since).to_string());
        let mut questions: Vec<String> = query.bind(LONGEST).fetch_all(&self.db.reader).await?;
        questions.reverse();
        Ok(questions)
    }

    /// Ends follow-ups in a conversation and its threads. The audit keeps its entries.
    pub async fn forget_history(&self, conversation: &str) -> Result<()> {
        let delete = sqlx::query("DELETE FROM history WHERE SUBSTR(thread, 1, LENGTH($1)) = $1");
        delete.bind(conversation).execute(&self.db.writer).await?;
        Ok(())
    }
}
