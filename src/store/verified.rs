//! The answers that experts have given. They are kept here, and synced from here like any source's files.

use std::fmt;

use anyhow::Result;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use sqlx::AnyConnection;

use super::{DocumentState, Store, advance, json, parsed};
use crate::{
    access::Reader,
    id::{DocumentId, Fingerprint, LabelId, UserId, VerifiedId},
};

/// This is a stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VerifiedAnswer {
    pub id: VerifiedId,
    pub question: String,
    pub answer: String,
    pub owner: Owner,
    pub readers: Vec<Reader>,
    pub label: Option<LabelId>,
    pub verified_on: Date,
    /// The last day on which it is used, in UTC.
    pub review_by: Date,
    pub rests_on: Vec<Basis>,
}

/// The person who vouches for an answer. Both fields are absent once they have been erased.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Owner {
    /// Without it, they get no reminder.
    pub id: Option<UserId>,
    pub name: Option<String>,
}

/// A document as it was when an answer was verified.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Basis {
    pub document: DocumentId,
    pub version: Fingerprint,
}

/// Why an answer isn't used until it is confirmed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Doubt {
    PastReview,
    DocumentChanged,
}

impl fmt::Display for Doubt {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::PastReview => "its review date has passed",
            Self::DocumentChanged => "a document that it rests on has changed",
        })
    }
}

pub(super) async fn save(connection: &mut AnyConnection, answer: &VerifiedAnswer) -> Result<()> {
    advance(connection, Store::CONTENT_COUNTER, 1).await?;
    let upsert = sqlx::query("INSERT INTO verified_answer VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET record = $2");
    upsert
        .bind(answer.id.to_string())
        .bind(json(answer)?)
        .execute(connection)
        .await?;
    Ok(())
}

async fn delete(connection: &mut AnyConnection, id: VerifiedId) -> Result<bool> {
    advance(connection, Store::CONTENT_COUNTER, 1).await?;
    let delete = sqlx::query("DELETE FROM verified_answer WHERE id = $1").bind(id.to_string());
    Ok(delete.execute(connection).await?.rows_affected() == 1)
}

/// An answer for one person alone is their own question, and goes. Others stay, without their name.
pub(super) async fn erase(connection: &mut AnyConnection, person: UserId) -> Result<()> {
    let select = sqlx::query_scalar::<_, String>("SELECT record FROM verified_answer WHERE record LIKE $1");
    for record in select.bind(format!("%{person}%")).fetch_all(&mut *connection).await? {
        let mut answer: VerifiedAnswer = parsed(&record)?;
        if answer.readers == [Reader::User(person)] {
            delete(connection, answer.id).await?;
        } else if answer.owner.id == Some(person) {
            answer.owner = Owner::default();
            save(connection, &answer).await?;
        }
    }
    Ok(())
}

impl Store {
    pub(super) const CONTENT_COUNTER: &str = "stored content";

    /// Rises with each change to the sources that are kept in the store.
    pub async fn content_revision(&self) -> Result<i64> {
        self.counter(Self::CONTENT_COUNTER).await
    }

    pub async fn save_verified(&self, answer: &VerifiedAnswer) -> Result<()> {
        let mut transaction = self.begin().await?;
        save(&mut transaction, answer).await?;
        Ok(transaction.commit().await?)
    }

    /// Says whether there was one.
    pub async fn remove_verified(&self, id: VerifiedId) -> Result<bool> {
        let mut transaction = self.begin().await?;
        let existed = delete(&mut transaction, id).await?;
        transaction.commit().await?;
        Ok(existed)
    }

    pub async fn verified_answer(&self, id: VerifiedId) -> Result<Option<VerifiedAnswer>> {
        let select = sqlx::query_scalar::<_, String>("SELECT record FROM verified_answer WHERE id = $1");
        let record = select.bind(id.to_string()).fetch_optional(&self.reader).await?;
        record.as_deref().map(parsed).transpose()
    }

    /// The next to be reviewed comes first.
    pub async fn verified_answers(&self) -> Result<Vec<VerifiedAnswer>> {
        let records = sqlx::query_scalar::<_, String>("SELECT record FROM verified_answer")
            .fetch_all(&self.reader)
            .await?;
        let mut answers = records
            .iter()
            .map(|record| parsed(record))
            .collect::<Result<Vec<VerifiedAnswer>>>()?;
        answers.sort_by_key(|answer| (answer.review_by, answer.id));
        Ok(answers)
    }

    pub async fn doubt_about(&self, answer: &VerifiedAnswer) -> Result<Option<Doubt>> {
        if answer.review_by < super::today() {
            return Ok(Some(Doubt::PastReview));
        }
        for basis in &answer.rests_on {
            let stored = self.document(basis.document).await?;
            if !stored.is_some_and(|stored| {
                stored.state != DocumentState::Gone && stored.document.content.version == basis.version
            }) {
                return Ok(Some(Doubt::DocumentChanged));
            }
        }
        Ok(None)
    }
}
