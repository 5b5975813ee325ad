//! The group chats and channels that the bot is in, with what it takes to write there unasked.

use anyhow::Result;
use sqlx::FromRow;

use crate::store::{
    Store,
    audit::record::Front,
    recall::reviews::{self, Cause},
};

#[derive(FromRow)]
pub struct StoredRoom {
    pub id: String,
    /// The chat itself, or the channel's team.
    pub membership: String,
    /// As JSON, in the platform's own terms.
    pub record: String,
}

impl Store {
    pub async fn note_room(&self, platform: Front, room: StoredRoom) -> Result<()> {
        let key = format!("room {}", room.id);
        if self.noted.get(&key).await.as_ref() == Some(&room.record) {
            return Ok(());
        }
        let upsert =
            "INSERT INTO room VALUES ($1, $2, $3, $4) ON CONFLICT (id) DO UPDATE SET membership = $3, record = $4";
        sqlx::query(upsert)
            .bind(&room.id)
            .bind(platform.as_ref())
            .bind(&room.membership)
            .bind(&room.record)
            .execute(&self.writer)
            .await?;
        self.noted.insert(key, room.record).await;
        Ok(())
    }

    /// The bot was removed from a chat or a team.
    pub async fn forget_rooms(&self, membership: &str) -> Result<()> {
        let mut transaction = self.begin().await?;
        for statement in [
            "DELETE FROM room WHERE membership = $1",
            "INSERT INTO left_room VALUES ($1) ON CONFLICT DO NOTHING",
        ] {
            sqlx::query(statement)
                .bind(membership)
                .execute(&mut *transaction)
                .await?;
        }
        reviews::make_due(&mut transaction, Cause::RoomChanged, "room = $1", &[membership]).await?;
        transaction.commit().await?;
        self.noted.invalidate_all();
        Ok(())
    }

    pub async fn rooms(&self, platform: Front) -> Result<Vec<StoredRoom>> {
        let select =
            sqlx::query_as("SELECT id, membership, record FROM room WHERE platform = $1 ORDER BY membership, id");
        Ok(select.bind(platform.as_ref()).fetch_all(&self.reader).await?)
    }

    /// Keeps a setting that nearly always has this value already.
    pub async fn note_setting(&self, name: &str, value: String) -> Result<()> {
        if self.noted.get(name).await.as_ref() != Some(&value) {
            self.set(name, &value).await?;
            self.noted.insert(name.to_owned(), value).await;
        }
        Ok(())
    }
}
