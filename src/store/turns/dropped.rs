//! The files that people have sent in their own chat. They are in no backup, so their shape is no stored format.

use std::time::Duration;

use anyhow::Result;
use citewell_core::id::{DocumentId, UserId};
use secrecy::{ExposeSecret, SecretString};

use crate::store::{DroppedFiles, from_now, now};

const KEPT_FOR: Duration = Duration::from_hours(1);
/// For one person. The oldest makes way.
pub const MOST_FILES: usize = 5;
/// Of one person's files together, as JSON. It is some 10,000 pages, or 300,000 rows. The oldest makes way.
pub const MOST_TEXT_BYTES: usize = 32 << 20;

pub struct NewFile {
    /// The same for a redelivery.
    pub id: DocumentId,
    pub name: String,
    /// Whoever has it can download the file.
    pub address: SecretString,
}

impl DroppedFiles {
    pub async fn add(&self, person: UserId, file: &NewFile) -> Result<()> {
        sqlx::query("INSERT INTO dropped_file VALUES ($1, $2, $3, $4, NULL, $5) ON CONFLICT DO NOTHING")
            .bind(file.id.to_string())
            .bind(person.to_string())
            .bind(&file.name)
            .bind(file.address.expose_secret())
            .bind(from_now(KEPT_FOR))
            .execute(&self.db.writer)
            .await?;
        Ok(())
    }

    pub async fn unread(&self, person: UserId, id: DocumentId) -> Result<Option<NewFile>> {
        let select = "SELECT name, address FROM dropped_file WHERE id = $1 AND person = $2 AND address IS NOT NULL";
        let select = sqlx::query_as(select).bind(id.to_string()).bind(person.to_string());
        let row: Option<(String, String)> = select.fetch_optional(&self.db.reader).await?;
        Ok(row.map(|(name, address)| NewFile {
            id,
            name,
            address: address.into(),
        }))
    }

    /// Forgets the address, and the person's files that this one replaces.
    pub async fn save(&self, person: UserId, file: &NewFile, extraction: &str) -> Result<()> {
        let mut transaction = self.db.begin().await?;
        let (person, id) = (person.to_string(), file.id.to_string());
        let update = "UPDATE dropped_file SET address = NULL, extraction = $1, expires_at = $2 WHERE id = $3";
        let update = sqlx::query(update).bind(extraction).bind(from_now(KEPT_FOR)).bind(&id);
        update.execute(&mut *transaction).await?;
        let select = "SELECT id, name, CAST(LENGTH(extraction) AS BIGINT) FROM dropped_file
                      WHERE person = $1 AND address IS NULL AND id <> $2 ORDER BY expires_at DESC";
        let select = sqlx::query_as::<_, (String, String, i64)>(select)
            .bind(&person)
            .bind(&id);
        let (mut files, mut bytes) = (1, extraction.len());
        for (earlier, name, length) in select.fetch_all(&mut *transaction).await? {
            if name != file.name {
                files += 1;
                bytes += usize::try_from(length)?;
            }
            if name == file.name || files > MOST_FILES || bytes > MOST_TEXT_BYTES {
                let delete = sqlx::query("DELETE FROM dropped_file WHERE id = $1").bind(earlier);
                delete.execute(&mut *transaction).await?;
            }
        }
        Ok(transaction.commit().await?)
    }

    /// The ids and names of those that have been read, oldest first.
    pub async fn held_for(&self, person: UserId) -> Result<Vec<(DocumentId, String)>> {
        let select = "SELECT id, name FROM dropped_file WHERE person = $1 AND address IS NULL AND expires_at > $2 ORDER BY expires_at, id";
        let select = sqlx::query_as(select).bind(person.to_string()).bind(now());
        let rows: Vec<(String, String)> = select.fetch_all(&self.db.reader).await?;
        rows.into_iter().map(|(id, name)| Ok((id.parse()?, name))).collect()
    }

    /// As JSON.
    pub async fn extraction(&self, id: DocumentId) -> Result<Option<String>> {
        let select = sqlx::query_scalar("SELECT extraction FROM dropped_file WHERE id = $1").bind(id.to_string());
        Ok(select.fetch_optional(&self.db.reader).await?.flatten())
    }

    pub async fn remove(&self, id: DocumentId) -> Result<()> {
        let delete = sqlx::query("DELETE FROM dropped_file WHERE id = $1").bind(id.to_string());
        delete.execute(&self.db.writer).await?;
        Ok(())
    }

    pub async fn remove_expired(&self) -> Result<()> {
        // Reading first spares a write, since there is seldom one.
        let select = sqlx::query_scalar("SELECT id FROM dropped_file WHERE expires_at <= $1").bind(now());
        let expired: Vec<String> = select.fetch_all(&self.db.reader).await?;
        for id in expired {
            self.remove(id.parse()?).await?;
        }
        Ok(())
    }
}
