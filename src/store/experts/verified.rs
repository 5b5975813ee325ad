//! The answers that experts have given. They are kept here, and synced from here like any source's files.

use std::fmt;

use anyhow::Result;
use citewell_core::{
    access::{Reader, Readers},
    document::{Body, Item, Placement, Presence},
    id::{DocumentId, Fingerprint, LabelId, UserId, VerifiedId},
};
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use sqlx::AnyConnection;

use crate::{
    config::Source,
    store::{
        CONTENT_COUNTER, Documents, VerifiedAnswers, VerifiedWriter, advance,
        documents::records::{Change, save_one, select_documents, stored_documents},
        json, parsed,
    },
};

/// This is a stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VerifiedAnswer {
    pub id: VerifiedId,
    /// Rises with each save, so that a change made from an older copy can be refused.
    #[serde(default)]
    pub revision: u32,
    pub question: String,
    pub answer: String,
    pub owner: Owner,
    pub readers: Vec<Reader>,
    pub label: Option<LabelId>,
    pub verified_on: Date,
    /// The last day on which it is used, in UTC.
    pub review_by: Date,
    pub rests_on: Vec<Basis>,
    /// The document that the answer is a passage of. It rests on that, and only that document's readers get it.
    #[serde(default)]
    pub quotes: Option<DocumentId>,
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
    /// Absent in an answer from format 3.
    #[serde(default)]
    pub readers: Option<Readers>,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "someone has changed or removed this answer meanwhile, so nothing was saved: look at it again, and repeat your change"
)]
pub struct Overtaken;

/// Why an answer isn't used until it is confirmed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Doubt {
    PastReview,
    DocumentChanged,
    DocumentRestricted,
}

impl fmt::Display for Doubt {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::PastReview => "its review date has passed",
            Self::DocumentChanged => "a document that it rests on has changed",
            Self::DocumentRestricted => "a document that it rests on has been restricted",
        })
    }
}

pub(in crate::store) async fn save(connection: &mut AnyConnection, answer: &VerifiedAnswer) -> Result<()> {
    advance(connection, CONTENT_COUNTER, 1).await?;
    let upsert = sqlx::query("INSERT INTO verified_answer VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET record = $2");
    upsert
        .bind(answer.id.to_string())
        .bind(json(answer)?)
        .execute(connection)
        .await?;
    Ok(())
}

async fn delete(connection: &mut AnyConnection, id: VerifiedId) -> Result<bool> {
    advance(connection, CONTENT_COUNTER, 1).await?;
    let delete = sqlx::query("DELETE FROM verified_answer WHERE id = $1").bind(id.to_string());
    Ok(delete.execute(connection).await?.rows_affected() == 1)
}

/// Makes all writes to verified answers take turns, on every replica.
async fn lock(connection: &mut AnyConnection) -> Result<()> {
    advance(connection, CONTENT_COUNTER, 0).await.map(drop)
}

/// Deletes the answers that only this person may read, since those hold the person's own questions. Other answers that
/// the person owns stay, with no owner.
pub(in crate::store) async fn erase(connection: &mut AnyConnection, person: UserId) -> Result<()> {
    lock(connection).await?;
    let select = sqlx::query_scalar::<_, String>("SELECT record FROM verified_answer WHERE record LIKE $1");
    for record in select.bind(format!("%{person}%")).fetch_all(&mut *connection).await? {
        let mut answer: VerifiedAnswer = parsed(&record)?;
        if answer.readers == [Reader::User(person)] {
            delete(connection, answer.id).await?;
            clear_document(connection, answer.id, Presence::Deleted).await?;
        } else if answer.owner.id == Some(person) {
            answer.owner = Owner::default();
            answer.revision += 1;
            save(connection, &answer).await?;
            clear_document(connection, answer.id, Presence::Retired).await?;
        }
    }
    Ok(())
}

/// Drops what the sync has copied from an answer. If the answer is still there, the sync copies it again.
async fn clear_document(connection: &mut AnyConnection, id: VerifiedId, presence: Presence) -> Result<()> {
    let select = select_documents!("WHERE source = $1 AND source_key = $2").bind(Source::VERIFIED);
    for stored in stored_documents(select.bind(id.to_string()).fetch_all(&mut *connection).await?)? {
        let mut document = stored.document;
        for statement in [
            "DELETE FROM vector WHERE document = $1",
            "UPDATE posted_answer SET answer = NULL WHERE id IN (SELECT answer FROM posted_source WHERE document = $1)",
        ] {
            sqlx::query(statement)
                .bind(document.id.to_string())
                .execute(&mut *connection)
                .await?;
        }
        document.presence = presence;
        document.stamp.clear();
        document.content.title = None;
        document.item = Some(Item::default());
        let change = Change {
            document,
            placement: Placement::Gone,
            body: Some(Body::default()),
        };
        let revision = advance(connection, "revision", 1).await?;
        save_one(connection, &change, revision).await?;
    }
    Ok(())
}

impl Documents {
    /// Rises with each change to the sources that are kept in the store.
    pub async fn content_revision(&self) -> Result<i64> {
        self.db.counter(CONTENT_COUNTER).await
    }
}

impl VerifiedWriter {
    /// `read_as` is the revision from which it was made, and absent for a new one.
    pub async fn save_verified(&self, answer: &VerifiedAnswer, read_as: Option<u32>) -> Result<Result<(), Overtaken>> {
        let mut transaction = self.db.begin().await?;
        lock(&mut transaction).await?;
        let select = sqlx::query_scalar::<_, String>("SELECT record FROM verified_answer WHERE id = $1");
        let stored = select
            .bind(answer.id.to_string())
            .fetch_optional(&mut *transaction)
            .await?;
        let stored: Option<VerifiedAnswer> = stored.as_deref().map(parsed).transpose()?;
        let as_revision = |revision| VerifiedAnswer {
            revision,
            ..answer.clone()
        };
        // A second press of the same button.
        if stored
            .as_ref()
            .is_some_and(|stored| *stored == as_revision(stored.revision))
        {
            return Ok(Ok(()));
        }
        let copy = sqlx::query("SELECT 1 FROM document WHERE source = $1 AND source_key = $2").bind(Source::VERIFIED);
        let was_removed = stored.is_none()
            && copy
                .bind(answer.id.to_string())
                .fetch_optional(&mut *transaction)
                .await?
                .is_some();
        if stored.map(|stored| stored.revision) != read_as || was_removed {
            return Ok(Err(Overtaken));
        }
        save(
            &mut transaction,
            &as_revision(read_as.map_or(0, |revision| revision + 1)),
        )
        .await?;
        transaction.commit().await?;
        Ok(Ok(()))
    }

    /// Says whether there was one.
    pub async fn remove_verified(&self, id: VerifiedId) -> Result<bool> {
        let mut transaction = self.db.begin().await?;
        let existed = delete(&mut transaction, id).await?;
        transaction.commit().await?;
        Ok(existed)
    }
}

impl VerifiedAnswers {
    pub async fn verified_answer(&self, id: VerifiedId) -> Result<Option<VerifiedAnswer>> {
        let select = sqlx::query_scalar::<_, String>("SELECT record FROM verified_answer WHERE id = $1");
        let record = select.bind(id.to_string()).fetch_optional(&self.db.reader).await?;
        record.as_deref().map(parsed).transpose()
    }

    /// The next to be reviewed comes first.
    pub async fn verified_answers(&self) -> Result<Vec<VerifiedAnswer>> {
        let records = sqlx::query_scalar::<_, String>("SELECT record FROM verified_answer")
            .fetch_all(&self.db.reader)
            .await?;
        let mut answers = records
            .iter()
            .map(|record| parsed(record))
            .collect::<Result<Vec<VerifiedAnswer>>>()?;
        answers.sort_by_key(|answer| (answer.review_by, answer.id));
        Ok(answers)
    }
}
