//! Who people are: member or guest, enabled or not, and in which groups.

use std::{collections::HashMap, time::Duration};

use anyhow::{Context, Result};
use futures_util::{StreamExt, TryStreamExt, stream};
use moka::future::Cache;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Graph, GraphError};
use crate::{
    access::{Person, Reader, Readers},
    http::segment,
    id::{GroupId, UserId},
};

/// Each person takes up to two of a batch's 20 requests.
const PEOPLE_PER_BATCH: usize = 10;
const BATCHES_AT_ONCE: usize = 4;

/// How much must be known about people to apply the readers in use. Less needs fewer permissions and calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Detail {
    Nothing,
    Account,
    Groups,
}

impl Detail {
    pub fn for_readers<'a>(readers: impl Iterator<Item = &'a Readers>) -> Self {
        let needed = readers.flat_map(Readers::entries).map(|reader| match reader {
            Reader::Anyone => Self::Nothing,
            Reader::Members | Reader::User(_) => Self::Account,
            Reader::Group(_) => Self::Groups,
        });
        needed.max().unwrap_or(Self::Nothing)
    }
}

pub struct Directory {
    graph: Graph,
    people: Cache<(UserId, Detail), Person>,
}

impl Directory {
    pub(super) fn new(graph: Graph, trust_for: Duration) -> Self {
        let people = Cache::builder().time_to_live(trust_for).max_capacity(200_000).build();
        Self { graph, people }
    }

    /// In the order given.
    pub async fn people(&self, ids: &[UserId], detail: Detail) -> Result<Vec<Person>, GraphError> {
        let mut found = HashMap::new();
        let mut missing = Vec::new();
        for &id in ids.iter().filter(|_| detail != Detail::Nothing) {
            match self.people.get(&(id, detail)).await {
                Some(person) => drop(found.insert(id, person)),
                None => missing.push(id),
            }
        }
        let fetched = look_up(&self.graph, &missing, detail).await?;
        for (id, person) in missing.iter().zip(fetched) {
            self.people.insert((*id, detail), person.clone()).await;
            found.insert(*id, person);
        }
        Ok(ids
            .iter()
            .map(|id| found.get(id).cloned().unwrap_or(Person::Unknown(Some(*id))))
            .collect())
    }

    pub async fn person(&self, id: UserId, detail: Detail) -> Result<Person, GraphError> {
        Ok(self
            .people(&[id], detail)
            .await?
            .pop()
            .unwrap_or(Person::Unknown(Some(id))))
    }

    /// Takes an object id or a user principal name.
    pub async fn find(&self, user: &str) -> Result<UserId> {
        #[derive(Deserialize)]
        struct Found {
            id: UserId,
        }
        if let Ok(id) = user.parse() {
            return Ok(id);
        }
        let found = self
            .graph
            .get::<Found>(&format!("/users/{}?$select=id", segment(user.trim())))
            .await;
        Ok(found
            .with_context(|| format!("can't find `{user}`: give an object id or a user principal name"))?
            .id)
    }
}

async fn look_up(graph: &Graph, ids: &[UserId], detail: Detail) -> Result<Vec<Person>, GraphError> {
    let batches: Vec<_> = ids
        .chunks(PEOPLE_PER_BATCH)
        .map(|ids| look_up_batch(graph, ids, detail))
        .collect();
    stream::iter(batches).buffered(BATCHES_AT_ONCE).try_concat().await
}

async fn look_up_batch(graph: &Graph, ids: &[UserId], detail: Detail) -> Result<Vec<Person>, GraphError> {
    let requests = ids.iter().flat_map(|id| {
        let account = json!({ "method": "GET", "url": format!("/users/{id}?$select=id,userType,accountEnabled") });
        let groups = json!({
            "method": "POST", "url": format!("/users/{id}/getMemberGroups"),
            "headers": { "Content-Type": "application/json" }, "body": { "securityEnabledOnly": false },
        });
        [Some(account), (detail == Detail::Groups).then_some(groups)]
            .into_iter()
            .flatten()
    });
    let mut replies = graph.batch(&requests.collect::<Vec<_>>()).await?.into_iter();
    let person = |&id: &UserId| {
        let account = replies.next().flatten().unwrap_or_default();
        let groups = if detail == Detail::Groups {
            replies.next().flatten()
        } else {
            None
        };
        let groups = groups
            .as_ref()
            .and_then(|groups| groups.get("value")?.as_array())
            .into_iter()
            .flatten();
        match account.get("accountEnabled").and_then(Value::as_bool) {
            Some(true) => Ok(Person::Account {
                id,
                is_member: account.get("userType").and_then(Value::as_str) == Some("Member"),
                groups: groups
                    .filter_map(|group| group.as_str()?.parse::<GroupId>().ok())
                    .collect(),
            }),
            None if !account.is_null() => Err(GraphError::Unreachable(
                "it withholds `accountEnabled`, which takes User.Read.All".into(),
            )),
            Some(false) | None => Ok(Person::Unknown(Some(id))),
        }
    };
    ids.iter().map(person).collect()
}
