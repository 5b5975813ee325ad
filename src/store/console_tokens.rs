//! The sign-in links and sessions of the console.

use std::time::Duration;

use anyhow::Result;
use strum::AsRefStr;

use super::{Store, from_now, now};
use crate::id::Fingerprint;

/// A secret that opens the console. Only its fingerprint is stored.
#[derive(Clone, Copy, AsRefStr)]
#[strum(serialize_all = "lowercase")]
pub enum ConsoleToken {
    Link,
    Session,
}

impl ConsoleToken {
    pub fn lifetime(self) -> Duration {
        match self {
            Self::Link => Duration::from_mins(5),
            Self::Session => Duration::from_hours(8),
        }
    }
}

impl Store {
    pub async fn issue_token(&self, kind: ConsoleToken) -> Result<String> {
        let mut random = [0; 32];
        aws_lc_rs::rand::fill(&mut random)?;
        let secret = hex::encode(random);
        let insert = sqlx::query("INSERT INTO console_token VALUES ($1, $2, $3)")
            .bind(Fingerprint::of(&secret).as_str().to_owned());
        insert
            .bind(kind.as_ref())
            .bind(from_now(kind.lifetime()))
            .execute(&self.writer)
            .await?;
        Ok(secret)
    }

    pub async fn is_valid_token(&self, kind: ConsoleToken, secret: &str) -> Result<bool> {
        let select =
            sqlx::query("SELECT expires FROM console_token WHERE fingerprint = $1 AND kind = $2 AND expires > $3");
        let select = select
            .bind(Fingerprint::of(secret).as_str().to_owned())
            .bind(kind.as_ref())
            .bind(now());
        Ok(select.fetch_optional(&self.reader).await?.is_some())
    }

    /// Says whether it was still good.
    pub async fn spend_token(&self, kind: ConsoleToken, secret: &str) -> Result<bool> {
        let delete = sqlx::query("DELETE FROM console_token WHERE fingerprint = $1 AND kind = $2 AND expires > $3");
        let delete = delete
            .bind(Fingerprint::of(secret).as_str().to_owned())
            .bind(kind.as_ref())
            .bind(now());
        Ok(delete.execute(&self.writer).await?.rows_affected() == 1)
    }
}
