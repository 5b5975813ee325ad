//! The faults that some replica sees, and whether the operators have been told of each.

use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::store::{Faults, from_now, json, now, parsed};

/// No fault names a document, since anyone in the alerts' room sees it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, strum::EnumDiscriminants)]
#[strum_discriminants(
    name(FaultKind),
    derive(strum::Display, strum::VariantArray),
    strum(serialize_all = "snake_case")
)]
pub enum Fault {
    SourceWithheld { source: String },
    RecallFailing,
    ConfigurationRefused,
    CredentialRefused,
    CertificateEnding { on: jiff::civil::Date },
    LanguageModelFailing,
    DiskNearlyFull,
}

#[derive(Clone, Debug)]
pub enum FaultNews {
    Began(Fault),
    Ended(Fault),
}

impl Faults {
    /// Each lasts for `lifetime`, unless it is noted again.
    pub async fn note_faults(&self, faults: &[Fault], lifetime: Duration) -> Result<()> {
        for fault in faults {
            let upsert =
                sqlx::query("INSERT INTO fault VALUES ($1, $2, 0) ON CONFLICT (id) DO UPDATE SET expires = $2");
            let upsert = upsert.bind(json(fault)?).bind(from_now(lifetime));
            upsert.execute(&self.db.writer).await?;
        }
        Ok(())
    }

    /// What the operators have yet to be told.
    pub async fn fault_news(&self) -> Result<Vec<FaultNews>> {
        let select = "SELECT id, is_told FROM fault WHERE (is_told = 0 AND expires >= $1) OR (is_told = 1 AND expires < $1) ORDER BY id";
        let rows: Vec<(String, i64)> = sqlx::query_as(select).bind(now()).fetch_all(&self.db.reader).await?;
        let news = |(id, is_told): (String, i64)| {
            let fault = parsed(&id)?;
            Ok(if is_told == 0 {
                FaultNews::Began(fault)
            } else {
                FaultNews::Ended(fault)
            })
        };
        rows.into_iter().map(news).collect()
    }

    /// Notes that the news has been given, or takes that back.
    pub async fn set_told(&self, news: &FaultNews, is_given: bool) -> Result<()> {
        let (fault, is_told) = match news {
            FaultNews::Began(fault) => (fault, is_given),
            FaultNews::Ended(fault) => (fault, !is_given),
        };
        let update = sqlx::query("UPDATE fault SET is_told = $1 WHERE id = $2");
        update
            .bind(i64::from(is_told))
            .bind(json(fault)?)
            .execute(&self.db.writer)
            .await?;
        Ok(())
    }
}
