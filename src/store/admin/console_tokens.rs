//! The sign-in links and sessions of the console.

use std::time::Duration;

use anyhow::Result;
use citewell_core::id::{self, Fingerprint, UserId};
use strum::AsRefStr;

use crate::store::{
    ConsoleTokens,
    audit::{entries, record::NewEntry},
    from_now, now,
};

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

/// Whose a session is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SignedIn {
    /// Whoever got a link from the command line.
    ByLink,
    As(UserId),
}

impl ConsoleTokens {
    /// Gives the new token's secret. A sign-in link has no `person`.
    pub async fn issue_token(&self, kind: ConsoleToken, person: Option<UserId>) -> Result<String> {
        let secret = id::secret()?;
        let insert = sqlx::query("INSERT INTO console_token VALUES ($1, $2, $3, $4)")
            .bind(fingerprint(&secret))
            .bind(kind.as_ref());
        insert
            .bind(from_now(kind.lifetime()))
            .bind(person.map(|id| id.to_string()))
            .execute(&self.db.writer)
            .await?;
        Ok(secret)
    }

    /// Turns a link that is still good into a session, and puts `entry` into the audit with it.
    pub async fn redeem_link(&self, link: &str, session: &str, entry: &NewEntry) -> Result<()> {
        let mut transaction = self.db.begin().await?;
        let update = "UPDATE console_token SET fingerprint = $1, kind = 'session', expires = $2
            WHERE fingerprint = $3 AND kind = 'link' AND expires > $4";
        let update = sqlx::query(update)
            .bind(fingerprint(session))
            .bind(from_now(ConsoleToken::Session.lifetime()));
        if update
            .bind(fingerprint(link))
            .bind(now())
            .execute(&mut *transaction)
            .await?
            .rows_affected()
            == 1
        {
            entries::insert(&mut transaction, entry).await?;
        }
        Ok(transaction.commit().await?)
    }

    pub async fn session(&self, secret: &str) -> Result<Option<SignedIn>> {
        let select = "SELECT person FROM console_token WHERE fingerprint = $1 AND kind = 'session' AND expires > $2";
        let select = sqlx::query_scalar::<_, Option<String>>(select)
            .bind(fingerprint(secret))
            .bind(now());
        Ok(match select.fetch_optional(&self.db.reader).await? {
            None => None,
            Some(None) => Some(SignedIn::ByLink),
            Some(Some(person)) => Some(SignedIn::As(person.parse()?)),
        })
    }

    pub async fn end_session(&self, secret: &str) -> Result<()> {
        sqlx::query("DELETE FROM console_token WHERE fingerprint = $1")
            .bind(fingerprint(secret))
            .execute(&self.db.writer)
            .await?;
        Ok(())
    }
}

fn fingerprint(secret: &str) -> String {
    Fingerprint::of(secret).as_str().to_owned()
}
