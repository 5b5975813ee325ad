//! Small named values.

use anyhow::{Context, Result};

use crate::store::Settings;

impl Settings {
    /// Tells this database from any other, so that an index made from another is never used.
    pub async fn identity(&self) -> Result<String> {
        self.db
            .setting("identity")
            .await?
            .context("the database has no identity")
    }

    pub async fn setting(&self, name: &str) -> Result<Option<String>> {
        self.db.setting(name).await
    }

    pub async fn set(&self, name: &str, value: &str) -> Result<()> {
        self.db.set(name, value).await
    }
}
