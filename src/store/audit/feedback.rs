//! Votes on answers, and reports of problems in documents.

use std::ops::Range;

use anyhow::{Context, Result};
use citewell_core::id::{TurnId, UserId};
use jiff::Timestamp;
use serde::Serialize;
use sqlx::FromRow;
use strum::{AsRefStr, EnumString};

use super::record::{Outcome, Record, SourceRecord};
use crate::store::{Votes, json, now, parsed, time};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, AsRefStr, EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum FeedbackKind {
    Like,
    Dislike,
    Problem,
}

#[derive(Debug, Serialize)]
pub struct Feedback {
    /// For a vote, the id of the audit entry.
    pub subject: String,
    pub kind: FeedbackKind,
    pub at: Timestamp,
    pub question: Option<String>,
    pub comment: String,
    pub sources: Vec<SourceRecord>,
}

pub struct GivenAnswer {
    /// Its id on the platform.
    pub message: String,
    pub question: String,
    pub is_in_a_room: bool,
}

const UPSERT: &str = "INSERT INTO feedback (subject, person, asker, kind, given_at, question, comment, sources)
                      VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
                      ON CONFLICT (subject, person) DO UPDATE SET kind = $4, given_at = $5, closed_at = NULL,
        comment = CASE WHEN $7 = '' THEN feedback.comment ELSE $7 END";

impl Votes {
    /// Keeps a person's latest vote on a message. Says whether that conversation has such a message.
    pub async fn vote(
        &self,
        conversation: &str,
        message: &str,
        voter: &str,
        kind: FeedbackKind,
        comment: &str,
    ) -> Result<bool> {
        #[derive(FromRow)]
        struct Subject {
            id: String,
            asker: Option<String>,
            question: Option<String>,
            record: String,
        }
        let select = "SELECT id, asker, question, record FROM audit WHERE message = $1 AND SUBSTR(conversation, 1, LENGTH($2)) = $2";
        let found = sqlx::query_as(select)
            .bind(message)
            .bind(conversation)
            .fetch_optional(&self.db.reader)
            .await?;
        let Some(Subject {
            id,
            asker,
            question,
            record,
        }) = found
        else {
            return Ok(false);
        };
        let sources = json(&parsed::<Record>(&record)?.documents)?;
        let upsert = sqlx::query(UPSERT)
            .bind(id)
            .bind(voter)
            .bind(asker)
            .bind(kind.as_ref())
            .bind(now());
        upsert
            .bind(question)
            .bind(comment)
            .bind(sources)
            .execute(&self.db.writer)
            .await?;
        Ok(true)
    }

    /// The last message in a conversation that gave this person an answer.
    pub async fn last_answer(&self, conversation: &str, asker: UserId) -> Result<Option<GivenAnswer>> {
        let select = "SELECT message, question, outcome FROM audit WHERE asker = $1 AND SUBSTR(conversation, 1, LENGTH($2)) = $2
                      AND outcome IN ('room', 'private') AND message IS NOT NULL AND question IS NOT NULL ORDER BY id DESC LIMIT 1";
        let select = sqlx::query_as::<_, (String, String, String)>(select);
        let row = select
            .bind(asker.to_string())
            .bind(conversation)
            .fetch_optional(&self.db.reader)
            .await?;
        Ok(row.map(|(message, question, outcome)| GivenAnswer {
            message,
            question,
            is_in_a_room: outcome == Outcome::Room.as_ref(),
        }))
    }

    /// The question that a message answered, if this person asked it.
    pub async fn question_behind(&self, message: &str, asker: UserId) -> Result<Option<String>> {
        let select =
            sqlx::query_scalar("SELECT question FROM audit WHERE message = $1 AND asker = $2 ORDER BY id DESC");
        Ok(select
            .bind(message)
            .bind(asker.to_string())
            .fetch_optional(&self.db.reader)
            .await?
            .flatten())
    }

    /// It is kept with the reporter's last question that the document answered, if there was one.
    pub async fn report_problem(&self, reporter: UserId, document: SourceRecord, comment: &str) -> Result<()> {
        let select = "SELECT question FROM audit WHERE asker = $1 AND question IS NOT NULL
            AND EXISTS (SELECT 1 FROM audit_source WHERE document = $2 AND entry = audit.id) ORDER BY id DESC LIMIT 1";
        let select = sqlx::query_scalar::<_, String>(select)
            .bind(reporter.to_string())
            .bind(document.document.to_string());
        let question = select.fetch_optional(&self.db.reader).await?;
        sqlx::query(UPSERT)
            .bind(TurnId::now().to_string())
            .bind(reporter.to_string())
            .bind(reporter.to_string())
            .bind(FeedbackKind::Problem.as_ref())
            .bind(now())
            .bind(question)
            .bind(comment)
            .bind(json(&[document])?)
            .execute(&self.db.writer)
            .await?;
        Ok(())
    }

    /// Thumbs down and problem reports, newest first.
    pub async fn complaints(&self, skip: i64, limit: i64) -> Result<Vec<Feedback>> {
        #[derive(FromRow)]
        struct FeedbackRow {
            subject: String,
            kind: String,
            given_at: i64,
            question: Option<String>,
            comment: String,
            sources: String,
        }
        let select = "SELECT subject, kind, given_at, question, comment, sources FROM feedback WHERE kind <> 'like' AND closed_at IS NULL
                      ORDER BY given_at DESC LIMIT $1 OFFSET $2";
        let rows: Vec<FeedbackRow> = sqlx::query_as(select)
            .bind(limit)
            .bind(skip)
            .fetch_all(&self.db.reader)
            .await?;
        let feedback = |FeedbackRow {
                            subject,
                            kind,
                            given_at,
                            question,
                            comment,
                            sources,
                        }| {
            let kind = kind.parse().context("a stored vote is damaged")?;
            Ok(Feedback {
                subject,
                kind,
                at: time(given_at),
                question,
                comment,
                sources: parsed(&sources)?,
            })
        };
        rows.into_iter().map(feedback).collect()
    }

    pub async fn feedback_count(&self, kind: FeedbackKind, period: Range<Timestamp>) -> Result<i64> {
        let select =
            sqlx::query_scalar("SELECT COUNT(*) FROM feedback WHERE given_at >= $1 AND given_at < $2 AND kind = $3");
        Ok(select
            .bind(period.start.as_millisecond())
            .bind(period.end.as_millisecond())
            .bind(kind.as_ref())
            .fetch_one(&self.db.reader)
            .await?)
    }
}
