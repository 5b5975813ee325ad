//! The group chats and channels that the bot is in, with what it takes to write there unasked.

use anyhow::Result;
use sqlx::FromRow;

use crate::store::{
    Rooms, advance,
    audit::record::Front,
    now,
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

impl Rooms {
    /// Rises with each change in who is in a chat or team. A roster cached under an earlier value is void.
    pub async fn room_epoch(&self, room: &str) -> Result<i64> {
        self.db.counter(&format!("room {room}")).await
    }

    /// Voids the room's roster on every replica, and has its answers reviewed.
    pub async fn note_room_change(&self, room: &str) -> Result<()> {
        let mut transaction = self.db.begin().await?;
        advance(&mut transaction, &format!("room {room}"), 1).await?;
        reviews::make_due(&mut transaction, Cause::RoomChanged, "room = $1", &[room]).await?;
        // An outsider may have joined a desk's channel, so its tickets fall due. A ticket with no `due_at` is skipped,
        // since its card no longer shows the question.
        let tickets =
            "UPDATE ticket SET due_at = $1, revision = revision + 1 WHERE due_at IS NOT NULL AND record LIKE $2";
        sqlx::query(tickets)
            .bind(now())
            .bind(format!("%{room}%"))
            .execute(&mut *transaction)
            .await?;
        Ok(transaction.commit().await?)
    }

    pub async fn note_room(&self, platform: Front, room: StoredRoom) -> Result<()> {
        let key = format!("room {}", room.id);
        if self.db.noted.get(&key).await.as_ref() == Some(&room.record) {
            return Ok(());
        }
        let upsert =
            "INSERT INTO room VALUES ($1, $2, $3, $4) ON CONFLICT (id) DO UPDATE SET membership = $3, record = $4";
        sqlx::query(upsert)
            .bind(&room.id)
            .bind(platform.as_ref())
            .bind(&room.membership)
            .bind(&room.record)
            .execute(&self.db.writer)
            .await?;
        self.db.noted.insert(key, room.record).await;
        Ok(())
    }

    /// The bot was removed from a chat or a team.
    pub async fn forget_rooms(&self, membership: &str) -> Result<()> {
        let mut transaction = self.db.begin().await?;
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
        self.db.noted.invalidate_all();
        Ok(())
    }

    pub async fn rooms(&self, platform: Front) -> Result<Vec<StoredRoom>> {
        let select =
            sqlx::query_as("SELECT id, membership, record FROM room WHERE platform = $1 ORDER BY membership, id");
        Ok(select.bind(platform.as_ref()).fetch_all(&self.db.reader).await?)
    }

    /// Stores a setting, but skips the write if the same value was stored lately, as it nearly always was.
    pub async fn note_setting(&self, name: &str, value: String) -> Result<()> {
        if self.db.noted.get(name).await.as_ref() != Some(&value) {
            self.db.set(name, &value).await?;
            self.db.noted.insert(name.to_owned(), value).await;
        }
        Ok(())
    }
}
