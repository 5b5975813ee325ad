//! What people, groups and rooms are called, and were called.

use std::collections::HashMap;

use anyhow::Result;
use async_trait::async_trait;
use citewell_core::{id::UserId, text};
use itertools::Itertools;
use jiff::Timestamp;
use sqlx::AnyConnection;

use crate::store::{People, group_commit::Write, now};

const LONGEST_NAME: usize = 256;
const IDS_PER_QUERY: usize = 500;

/// For each id, its names with the time from which each was seen, oldest first.
#[derive(Default)]
pub struct Names(HashMap<String, Vec<(i64, String)>>);

impl Names {
    pub fn now(&self, id: impl ToString) -> Option<&str> {
        self.at(id, Timestamp::MAX)
    }

    /// The name that an id had at `time`. For a time before any name was seen, the earliest name.
    pub fn at(&self, id: impl ToString, time: Timestamp) -> Option<&str> {
        let names = self.0.get(&id.to_string())?;
        let then = names.iter().rfind(|(since, _)| *since <= time.as_millisecond());
        then.or(names.first()).map(|(_, name)| name.as_str())
    }
}

impl People {
    /// Takes ids with the names that they have now. Only a change is written.
    pub async fn note_names(&self, seen: impl IntoIterator<Item = (String, String)>) -> Result<()> {
        let since = now();
        let mut unchecked = Vec::new();
        for (id, name) in seen.into_iter().collect_vec() {
            let name = text::shorten(&text::tidy(&name), LONGEST_NAME);
            if !name.is_empty() && self.db.noted.get(&id).await.as_ref() != Some(&name) {
                unchecked.push((id, name));
            }
        }
        let mut to_write = unchecked.clone();
        // A roster has thousands of names and few new ones, so known names are dropped first. A single name needs no
        // such query, since the insert compares it.
        if to_write.len() > 1 {
            let known = self.names(to_write.iter().map(|(id, _)| id.clone()).collect()).await?;
            to_write.retain(|(id, name)| known.now(id) != Some(name));
        }
        // In parts, since a write has a time limit and turns wait behind it.
        for names in to_write.chunks(IDS_PER_QUERY) {
            self.db
                .write(SeenNames {
                    names: names.to_vec(),
                    since,
                })
                .await?;
        }
        for (id, name) in unchecked {
            self.db.noted.insert(id, name).await;
        }
        Ok(())
    }

    pub async fn names(&self, mut ids: Vec<String>) -> Result<Names> {
        ids.sort();
        ids.dedup();
        let mut names = Names::default();
        for ids in ids.chunks(IDS_PER_QUERY) {
            let places = (1..=ids.len()).join(", $");
            let select = format!("SELECT id, since, name FROM name WHERE id IN (${places}) ORDER BY since");
            let query = sqlx::query_as::<_, (String, i64, String)>(sqlx::AssertSqlSafe(select));
            let query = ids.iter().fold(query, |query, id| query.bind(id));
            for (id, since, name) in query.fetch_all(&self.db.reader).await? {
                names.0.entry(id).or_default().push((since, name));
            }
        }
        Ok(names)
    }

    /// The people who have had this name.
    pub async fn people_named(&self, name: &str) -> Result<Vec<UserId>> {
        let select = sqlx::query_scalar("SELECT DISTINCT id FROM name WHERE LOWER(name) = LOWER($1) ORDER BY id");
        let ids: Vec<String> = select.bind(text::tidy(name)).fetch_all(&self.db.reader).await?;
        Ok(ids.iter().filter_map(|id| id.parse().ok()).collect())
    }

    pub async fn name_of(&self, id: impl ToString) -> Result<Option<String>> {
        let id = id.to_string();
        Ok(self.names(vec![id.clone()]).await?.now(id).map(String::from))
    }
}

struct SeenNames {
    /// Pairs of id and name.
    names: Vec<(String, String)>,
    since: i64,
}

#[async_trait]
impl Write for SeenNames {
    async fn apply(&self, connection: &mut AnyConnection) -> Result<bool> {
        let insert = "INSERT INTO name SELECT $1, $2, $3
            WHERE $3 <> COALESCE((SELECT name FROM name WHERE id = CAST($1 AS TEXT) ORDER BY since DESC LIMIT 1), '')
            ON CONFLICT (id, since) DO UPDATE SET name = $3";
        for (id, name) in &self.names {
            sqlx::query(insert)
                .bind(id)
                .bind(self.since)
                .bind(name)
                .execute(&mut *connection)
                .await?;
        }
        Ok(true)
    }
}
