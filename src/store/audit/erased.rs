//! Keeps a turn that was under way during an erasure from writing the erased words back.

use std::borrow::Cow;

use anyhow::Result;
use citewell_core::id::TurnId;
use jiff::Timestamp;
use sqlx::AnyConnection;

use super::record::NewEntry;

/// The entry without its question and reply, if its asker was erased after they asked.
pub async fn without_erased<'a>(connection: &mut AnyConnection, entry: &'a NewEntry) -> Result<Cow<'a, NewEntry>> {
    let Some(asker) = entry.asker else {
        return Ok(Cow::Borrowed(entry));
    };
    let began = TurnId::first_at(Timestamp::now() - entry.took)
        .to_string()
        .min(entry.id.to_string());
    let select = sqlx::query("SELECT 1 FROM erasure WHERE person = CAST($1 AS TEXT) AND turn > $2");
    Ok(
        match select
            .bind(asker.to_string())
            .bind(began)
            .fetch_optional(connection)
            .await?
        {
            None => Cow::Borrowed(entry),
            Some(_) => Cow::Owned(NewEntry {
                question: None,
                reply: None,
                ..entry.clone()
            }),
        },
    )
}
