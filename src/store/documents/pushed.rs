//! The items that other systems have sent, and their tokens. Items are kept here, and synced from here like files.

use std::time::Duration;

use anyhow::Result;
use citewell_core::{
    document::Item,
    id::{self, Fingerprint},
};
use jiff::{SignedDuration, Timestamp};
use sqlx::AnyConnection;

use crate::store::{CONTENT_COUNTER, PushedItems, Retention, advance, from_now, json, now, parsed};

/// An expired item is listed as such for this long, and then counts as deleted.
const EXPIRED_FOR: SignedDuration = SignedDuration::from_hours(30 * 24);

pub struct PushedItem {
    pub id: String,
    pub version: Option<i64>,
    /// Its id, with an ending that gives its format.
    pub path: String,
    pub item: Item,
    pub content: Vec<u8>,
}

pub struct ListedItem {
    pub id: String,
    pub path: String,
    pub stamp: String,
    pub is_expired: bool,
}

pub struct SentContent {
    pub item: Item,
    pub stamp: String,
    pub content: Vec<u8>,
}

#[derive(Debug, thiserror::Error)]
pub enum PushRefusal {
    #[error("version {0} is stored already, and this write has no higher `version`")]
    Outdated(i64),
    #[error("that upload isn't the latest one: begin another")]
    NoSuchUpload,
    #[error("no item was sent in that upload, so it would remove them all: delete them one by one if that is meant")]
    EmptyUpload,
}

impl PushedItems {
    /// Ends the source's last token.
    pub async fn issue_push_token(&self, source: &str) -> Result<String> {
        let token = format!("citewell_push_{}", id::secret()?);
        let upsert =
            sqlx::query("INSERT INTO push_source VALUES ($1, $2, '') ON CONFLICT (name) DO UPDATE SET token = $2");
        upsert
            .bind(source)
            .bind(Fingerprint::of(&token).as_str())
            .execute(&self.db.writer)
            .await?;
        Ok(token)
    }

    pub async fn is_push_token(&self, source: &str, token: &str) -> Result<bool> {
        let select = sqlx::query("SELECT 1 FROM push_source WHERE name = $1 AND token = $2").bind(source);
        Ok(select
            .bind(Fingerprint::of(token).as_str())
            .fetch_optional(&self.db.reader)
            .await?
            .is_some())
    }

    /// Returns once it is on disk. The same version may come again, which renews it.
    pub async fn put_item(
        &self,
        source: &str,
        pushed: &PushedItem,
        lifetime: Duration,
    ) -> Result<Result<(), PushRefusal>> {
        let record = json(&pushed.item)?;
        let stamp = format!(
            "{} {}",
            Fingerprint::of(&pushed.content).as_str(),
            Fingerprint::of(format!("{}\n{record}", pushed.path)).as_str()
        );
        let mut transaction = self.db.begin().await?;
        let upload = lock_source(&mut transaction, source).await?;
        let stored = stored(&mut transaction, source, &pushed.id).await?;
        let is_outdated = |later: &i64| match pushed.version {
            Some(own) => own < *later || (own == *later && stored.is_deleted),
            None => stored.is_deleted,
        };
        if let Some(later) = stored.version.filter(is_outdated) {
            // The item was listed all the same, so a full upload must not remove it.
            let update = sqlx::query("UPDATE pushed_item SET upload = $1 WHERE source = $2 AND id = $3");
            update
                .bind(upload)
                .bind(source)
                .bind(&pushed.id)
                .execute(&mut *transaction)
                .await?;
            transaction.commit().await?;
            return Ok(Err(PushRefusal::Outdated(later)));
        }
        let upsert = "INSERT INTO pushed_item VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (source, id)
            DO UPDATE SET version = $3, upload = $4, expires_at = $5, stamp = $6, path = $7, record = $8";
        sqlx::query(upsert)
            .bind(source)
            .bind(&pushed.id)
            .bind(pushed.version.or(stored.version))
            .bind(upload)
            .bind(from_now(lifetime))
            .bind(&stamp)
            .bind(&pushed.path)
            .bind(record)
            .execute(&mut *transaction)
            .await?;
        if stored.stamp != Some(stamp) {
            let upsert = sqlx::query(
                "INSERT INTO pushed_content VALUES ($1, $2, $3) ON CONFLICT (source, id) DO UPDATE SET content = $3",
            );
            upsert
                .bind(source)
                .bind(&pushed.id)
                .bind(&pushed.content)
                .execute(&mut *transaction)
                .await?;
            advance(&mut transaction, CONTENT_COUNTER, 1).await?;
        }
        transaction.commit().await?;
        Ok(Ok(()))
    }

    /// With a `version`, no write of that version or an earlier one is taken afterwards.
    pub async fn delete_item(
        &self,
        source: &str,
        id: &str,
        version: Option<i64>,
        lifetime: Duration,
    ) -> Result<Result<(), PushRefusal>> {
        let mut transaction = self.db.begin().await?;
        lock_source(&mut transaction, source).await?;
        let stored = stored(&mut transaction, source, id).await?;
        if let Some(later) = stored.version.filter(|stored| version.is_some_and(|own| own < *stored)) {
            return Ok(Err(PushRefusal::Outdated(later)));
        }
        let upsert = "INSERT INTO pushed_item VALUES ($1, $2, $3, '', $4, NULL, '', '') ON CONFLICT (source, id)
            DO UPDATE SET version = $3, upload = '', expires_at = $4, stamp = NULL, record = ''";
        let upsert = sqlx::query(upsert)
            .bind(source)
            .bind(id)
            .bind(version.or(stored.version))
            .bind(from_now(lifetime));
        upsert.execute(&mut *transaction).await?;
        sqlx::query("DELETE FROM pushed_content WHERE source = $1 AND id = $2")
            .bind(source)
            .bind(id)
            .execute(&mut *transaction)
            .await?;
        advance(&mut transaction, CONTENT_COUNTER, 1).await?;
        transaction.commit().await?;
        Ok(Ok(()))
    }

    /// Keeps nothing of an item that the configuration excludes.
    pub async fn discard_item(&self, source: &str, id: &str) -> Result<()> {
        let mut transaction = self.db.begin().await?;
        for delete in [
            "DELETE FROM pushed_item WHERE source = $1 AND id = $2 AND stamp IS NOT NULL",
            "DELETE FROM pushed_content WHERE source = $1 AND id = $2",
        ] {
            sqlx::query(delete)
                .bind(source)
                .bind(id)
                .execute(&mut *transaction)
                .await?;
        }
        advance(&mut transaction, CONTENT_COUNTER, 1).await?;
        Ok(transaction.commit().await?)
    }

    /// Gives its id. An earlier upload can no longer be finished.
    pub async fn begin_upload(&self, source: &str) -> Result<String> {
        let upload = uuid::Uuid::new_v4().to_string();
        sqlx::query("UPDATE push_source SET upload = $1 WHERE name = $2")
            .bind(&upload)
            .bind(source)
            .execute(&self.db.writer)
            .await?;
        Ok(upload)
    }

    /// Removes the items that weren't sent since the upload began, and says how many. Their versions go too, so a later
    /// upload can bring them back.
    pub async fn finish_upload(&self, source: &str, upload: &str) -> Result<Result<u64, PushRefusal>> {
        let mut transaction = self.db.begin().await?;
        if lock_source(&mut transaction, source).await? != upload {
            return Ok(Err(PushRefusal::NoSuchUpload));
        }
        let listed = sqlx::query("SELECT 1 FROM pushed_item WHERE source = $1 AND upload = $2 LIMIT 1")
            .bind(source)
            .bind(upload);
        if listed.fetch_optional(&mut *transaction).await?.is_none() {
            return Ok(Err(PushRefusal::EmptyUpload));
        }
        let delete = sqlx::query("DELETE FROM pushed_item WHERE source = $1 AND upload <> $2 AND stamp IS NOT NULL");
        let removed = delete
            .bind(source)
            .bind(upload)
            .execute(&mut *transaction)
            .await?
            .rows_affected();
        delete_unused_content(&mut transaction).await?;
        advance(&mut transaction, CONTENT_COUNTER, 1).await?;
        transaction.commit().await?;
        Ok(Ok(removed))
    }

    /// Those that aren't deleted.
    pub async fn pushed_items(&self, source: &str) -> Result<Vec<ListedItem>> {
        let select = sqlx::query_as(
            "SELECT id, path, stamp, expires_at FROM pushed_item WHERE source = $1 AND stamp IS NOT NULL",
        );
        let rows: Vec<(String, String, String, i64)> = select.bind(source).fetch_all(&self.db.reader).await?;
        let now = now();
        let listed = |(id, path, stamp, expires_at)| ListedItem {
            id,
            path,
            stamp,
            is_expired: expires_at <= now,
        };
        Ok(rows.into_iter().map(listed).collect())
    }

    pub async fn pushed_item(&self, source: &str, id: &str) -> Result<Option<Item>> {
        let select =
            "SELECT record FROM pushed_item WHERE source = $1 AND id = $2 AND stamp IS NOT NULL AND expires_at > $3";
        let select = sqlx::query_scalar::<_, String>(select)
            .bind(source)
            .bind(id)
            .bind(now());
        select
            .fetch_optional(&self.db.reader)
            .await?
            .as_deref()
            .map(parsed)
            .transpose()
    }

    pub async fn pushed_content(&self, source: &str, id: &str) -> Result<Option<SentContent>> {
        let select = "SELECT record, stamp, content FROM pushed_item JOIN pushed_content USING (source, id) WHERE source = $1 AND id = $2";
        let row: Option<(String, String, Vec<u8>)> = sqlx::query_as(select)
            .bind(source)
            .bind(id)
            .fetch_optional(&self.db.reader)
            .await?;
        row.map(|(record, stamp, content)| {
            Ok(SentContent {
                item: parsed(&record)?,
                stamp,
                content,
            })
        })
        .transpose()
    }
}

impl Retention {
    /// Of an item that has expired, only its id, path and version are kept.
    pub async fn delete_items_expired_by(&self, time: Timestamp) -> Result<()> {
        let mut transaction = self.db.begin().await?;
        let delete =
            sqlx::query("DELETE FROM pushed_item WHERE expires_at < $1").bind((time - EXPIRED_FOR).as_millisecond());
        delete.execute(&mut *transaction).await?;
        let update = sqlx::query("UPDATE pushed_item SET record = '' WHERE expires_at < $1 AND record <> ''");
        update.bind(time.as_millisecond()).execute(&mut *transaction).await?;
        delete_unused_content(&mut transaction).await?;
        Ok(transaction.commit().await?)
    }
}

#[derive(Default)]
struct Stored {
    version: Option<i64>,
    /// Absent unless the item is in use.
    stamp: Option<String>,
    is_deleted: bool,
}

async fn stored(connection: &mut AnyConnection, source: &str, id: &str) -> Result<Stored> {
    let select = sqlx::query_as("SELECT version, stamp, expires_at FROM pushed_item WHERE source = $1 AND id = $2");
    let row: Option<(Option<i64>, Option<String>, i64)> =
        select.bind(source).bind(id).fetch_optional(connection).await?;
    Ok(row.map_or_else(Stored::default, |(version, stamp, expires_at)| Stored {
        version,
        is_deleted: stamp.is_none(),
        stamp: stamp.filter(|_| expires_at > now()),
    }))
}

/// Makes a source's writes take turns, on every replica. Gives its latest upload.
async fn lock_source(connection: &mut AnyConnection, source: &str) -> Result<String> {
    let update = sqlx::query_scalar("UPDATE push_source SET upload = upload WHERE name = $1 RETURNING upload");
    Ok(update.bind(source).fetch_one(connection).await?)
}

async fn delete_unused_content(connection: &mut AnyConnection) -> Result<()> {
    let delete = "DELETE FROM pushed_content WHERE NOT EXISTS (
        SELECT 1 FROM pushed_item WHERE source = pushed_content.source AND id = pushed_content.id AND record <> '')";
    sqlx::query(delete).execute(connection).await?;
    Ok(())
}
