//! What processes tell each other through the store: who does what, and which rooms changed.

use std::time::Duration;

use anyhow::Result;

use crate::store::{
    Store, advance, from_now, now,
    recall::reviews::{self, Cause},
};

/// One run of one process.
#[derive(Clone, Debug)]
pub struct Replica(pub(in crate::store) String);

impl Replica {
    pub fn start() -> Self {
        Self(uuid::Uuid::new_v4().simple().to_string())
    }
}

impl Store {
    /// Takes or renews a lease, and says whether `replica` now holds it.
    pub async fn hold_lease(&self, name: &str, replica: &Replica, term: Duration) -> Result<bool> {
        let upsert = "INSERT INTO lease VALUES ($1, $2, $3) ON CONFLICT (name) DO UPDATE SET holder = $2, expires = $3
                      WHERE lease.holder = $2 OR lease.expires < $4";
        let done = sqlx::query(upsert)
            .bind(name)
            .bind(&replica.0)
            .bind(from_now(term))
            .bind(now());
        Ok(done.execute(&self.writer).await?.rows_affected() == 1)
    }

    /// Keeps others from adopting this replica's turns.
    pub async fn heartbeat(&self, replica: &Replica, term: Duration) -> Result<()> {
        self.hold_lease(&replica.0, replica, term).await.map(drop)
    }

    pub async fn release_leases(&self, replica: &Replica) -> Result<()> {
        sqlx::query("DELETE FROM lease WHERE holder = $1")
            .bind(&replica.0)
            .execute(&self.writer)
            .await?;
        Ok(())
    }

    /// Rises with each change in who is in a chat or team. A roster cached under an earlier value is void.
    pub async fn room_epoch(&self, room: &str) -> Result<i64> {
        self.counter(&format!("room {room}")).await
    }

    /// Voids the room's roster on every replica, and has its answers reviewed.
    pub async fn note_room_change(&self, room: &str) -> Result<()> {
        let mut transaction = self.begin().await?;
        advance(&mut transaction, &format!("room {room}"), 1).await?;
        reviews::make_due(&mut transaction, Cause::RoomChanged, "room = $1", &[room]).await?;
        // An outsider may have joined a desk's channel. A ticket is due only until its card shows no question.
        let tickets =
            "UPDATE ticket SET due_at = $1, revision = revision + 1 WHERE due_at IS NOT NULL AND record LIKE $2";
        sqlx::query(tickets)
            .bind(now())
            .bind(format!("%{room}%"))
            .execute(&mut *transaction)
            .await?;
        Ok(transaction.commit().await?)
    }
}
