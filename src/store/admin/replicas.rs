//! Which settings each running `serve` has in force, for the other processes to see.

use std::time::Duration;

use anyhow::Result;
use citewell_core::id::Fingerprint;
use serde::{Deserialize, Serialize};

use super::coordination::Replica;
use crate::store::{Replicas, from_now, json, now, parsed};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SettingsStatus {
    pub in_force: Fingerprint,
    /// Why the file as it is now isn't in force.
    pub refusal: Option<String>,
    pub need_restart: Vec<String>,
    /// The file has lately changed, and only what it narrows is in force.
    #[serde(default)]
    pub is_waiting: bool,
}

impl SettingsStatus {
    /// How often a process renews its status. After three missed renewals, the process is taken to have died.
    pub const RENEW_EVERY: Duration = Duration::from_secs(10);
}

impl Replicas {
    /// Whether other replicas may be using the database too.
    pub fn is_shared(&self) -> bool {
        self.db.is_shared()
    }

    pub async fn report_settings(&self, replica: &Replica, status: &SettingsStatus) -> Result<()> {
        let mut transaction = self.db.begin().await?;
        // On SQLite there is one `serve` at a time.
        let dead_before = if self.db.is_shared() { now() } else { i64::MAX };
        let delete = sqlx::query("DELETE FROM replica WHERE id = $1 OR expires < $2");
        delete
            .bind(&replica.0)
            .bind(dead_before)
            .execute(&mut *transaction)
            .await?;
        let insert = sqlx::query("INSERT INTO replica VALUES ($1, $2, $3)").bind(&replica.0);
        insert
            .bind(from_now(SettingsStatus::RENEW_EVERY * 3))
            .bind(json(status)?)
            .execute(&mut *transaction)
            .await?;
        Ok(transaction.commit().await?)
    }

    pub async fn withdraw_settings(&self, replica: &Replica) -> Result<()> {
        sqlx::query("DELETE FROM replica WHERE id = $1")
            .bind(&replica.0)
            .execute(&self.db.writer)
            .await?;
        Ok(())
    }

    pub async fn settings_statuses(&self) -> Result<Vec<SettingsStatus>> {
        let select = sqlx::query_scalar::<_, String>("SELECT record FROM replica WHERE expires >= $1").bind(now());
        select
            .fetch_all(&self.db.reader)
            .await?
            .iter()
            .map(|record| parsed(record))
            .collect()
    }
}
