//! Leases and heartbeats, by which replicas agree who does what.

use std::time::Duration;

use anyhow::Result;

use crate::store::{Replicas, from_now, now};

/// One run of one process.
#[derive(Clone, Debug)]
pub struct Replica(pub(in crate::store) String);

impl Replica {
    pub fn start() -> Self {
        Self(uuid::Uuid::new_v4().simple().to_string())
    }
}

impl Replicas {
    /// Takes or renews a lease, and says whether `replica` now holds it.
    pub async fn hold_lease(&self, name: &str, replica: &Replica, term: Duration) -> Result<bool> {
        let upsert = "INSERT INTO lease VALUES ($1, $2, $3) ON CONFLICT (name) DO UPDATE SET holder = $2, expires = $3
                      WHERE lease.holder = $2 OR lease.expires < $4";
        let done = sqlx::query(upsert)
            .bind(name)
            .bind(&replica.0)
            .bind(from_now(term))
            .bind(now());
        Ok(done.execute(&self.db.writer).await?.rows_affected() == 1)
    }

    /// Keeps others from adopting this replica's turns.
    pub async fn heartbeat(&self, replica: &Replica, term: Duration) -> Result<()> {
        self.hold_lease(&replica.0, replica, term).await.map(drop)
    }

    pub async fn release_leases(&self, replica: &Replica) -> Result<()> {
        sqlx::query("DELETE FROM lease WHERE holder = $1")
            .bind(&replica.0)
            .execute(&self.db.writer)
            .await?;
        Ok(())
    }
}
