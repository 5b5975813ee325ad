//! Who people are: member or guest, enabled or not, and in which groups.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result, bail};
use citewell_core::{
    access::{Person, Reader, Readers},
    id::{GroupId, UserId},
};
use futures_util::{StreamExt, TryStreamExt, stream};
use itertools::Itertools;
use moka::future::Cache;
use parking_lot::Mutex;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::{Graph, GraphError, Page};
use crate::http::segment;

const REQUESTS_PER_BATCH: usize = 20;
/// Graph allows no more in one `in` filter.
const IDS_PER_FILTER: usize = 15;
const BATCHES_AT_ONCE: usize = 4;
/// From this many people, accounts are listed many to a request.
const LARGE_ROOM: usize = 100;
/// How many people of a large room are looked up first: as many as fit in one batch.
const SAMPLE: usize = REQUESTS_PER_BATCH / 2;
/// Listing a group's members is taken to cost as much as asking for the groups of this many people.
const PEOPLE_PER_GROUP: usize = 20;
const ACCOUNT_FIELDS: &str = "id,userType,accountEnabled,userPrincipalName";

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

#[derive(Deserialize)]
struct Listed<T> {
    id: T,
}

pub struct Directory {
    graph: Graph,
    people: Cache<(UserId, Detail), Person>,
    members: Cache<GroupId, Arc<HashSet<uuid::Uuid>>>,
    answered_at: Mutex<Option<Instant>>,
}

impl Directory {
    pub(super) fn new(graph: Graph, trust_for: Duration) -> Self {
        Self {
            graph,
            people: Cache::builder().time_to_live(trust_for).max_capacity(200_000).build(),
            members: Cache::builder().time_to_live(trust_for).max_capacity(2000).build(),
            answered_at: Mutex::default(),
        }
    }

    /// In the order given. If there are many, they may come with only the groups that decide whether one of `readers` admits them all.
    pub async fn people(&self, ids: &[UserId], detail: Detail, readers: &[Readers]) -> Result<Vec<Person>, GraphError> {
        if detail < Detail::Groups || ids.len() < LARGE_ROOM {
            return self.look_up(ids, detail).await;
        }
        // A small sample of the people rules out most documents, so the groups that only those documents name are
        // skipped.
        let few = ids.iter().step_by(ids.len().div_ceil(SAMPLE)).copied().collect_vec();
        let few = self.look_up(&few, detail).await?;
        let possible = readers
            .iter()
            .filter(|readers| few.iter().all(|person| readers.admit(person)));
        let groups: BTreeSet<_> = possible.flat_map(Readers::groups).collect();
        let lists_groups = ids.len() >= groups.len() * PEOPLE_PER_GROUP;
        // A group may hide its members, and still be named among a person's groups.
        if lists_groups && let Ok(members) = self.members_of(&groups).await {
            let mut people = self.look_up(ids, Detail::Account).await?;
            for person in &mut people {
                if let Person::Account { id, groups, .. } = person {
                    groups.extend(
                        members
                            .iter()
                            .filter(|(_, members)| members.contains(&id.0))
                            .map(|(group, _)| *group),
                    );
                }
            }
            return Ok(people);
        }
        self.look_up(ids, detail).await
    }

    pub async fn person(&self, id: UserId, detail: Detail) -> Result<Person, GraphError> {
        Ok(self
            .look_up(&[id], detail)
            .await?
            .pop()
            .unwrap_or(Person::Unknown(Some(id))))
    }

    /// As the directory has them now, whatever is remembered. It takes one batch of people.
    pub async fn afresh(&self, ids: &[UserId], detail: Detail) -> Result<Vec<Person>, GraphError> {
        self.fetch(ids, detail, false).await
    }

    pub fn has_answered_since(&self, time: Instant) -> bool {
        *self.answered_at.lock() > Some(time)
    }

    async fn members_of(
        &self,
        groups: &BTreeSet<GroupId>,
    ) -> Result<Vec<(GroupId, Arc<HashSet<uuid::Uuid>>)>, Arc<GraphError>> {
        let of_group = |group: GroupId| async move {
            let list = async {
                let path = format!("/groups/{group}/transitiveMembers?$select=id&$top=999");
                let listed: Vec<Listed<_>> = match self.graph.list(&path).await {
                    // A group that was deleted has no members.
                    Err(error) if error.status() == Some(404) => vec![],
                    listed => listed?,
                };
                *self.answered_at.lock() = Some(Instant::now());
                Ok(Arc::new(listed.into_iter().map(|member| member.id).collect()))
            };
            Ok((group, self.members.try_get_with(group, list).await?))
        };
        let listings: Vec<_> = groups.iter().copied().map(of_group).collect();
        stream::iter(listings).buffered(BATCHES_AT_ONCE).try_collect().await
    }

    /// Each batch is cached as it arrives, so that a look-up which fails or is cut short helps the next.
    async fn look_up(&self, ids: &[UserId], detail: Detail) -> Result<Vec<Person>, GraphError> {
        let mut found = HashMap::new();
        let mut missing = Vec::new();
        for &id in ids.iter().filter(|_| detail != Detail::Nothing) {
            match self.people.get(&(id, detail)).await {
                Some(person) => drop(found.insert(id, person)),
                None => missing.push(id),
            }
        }
        let is_bulk = detail == Detail::Account && missing.len() >= LARGE_ROOM;
        let per_batch = if is_bulk {
            REQUESTS_PER_BATCH * IDS_PER_FILTER
        } else {
            REQUESTS_PER_BATCH / 2
        };
        let batches: Vec<_> = missing
            .chunks(per_batch)
            .map(|ids| self.fetch(ids, detail, is_bulk))
            .collect();
        let fetched: Vec<Person> = stream::iter(batches).buffered(BATCHES_AT_ONCE).try_concat().await?;
        found.extend(missing.into_iter().zip(fetched));
        Ok(ids
            .iter()
            .map(|id| found.get(id).cloned().unwrap_or(Person::Unknown(Some(*id))))
            .collect())
    }

    async fn fetch(&self, ids: &[UserId], detail: Detail, is_bulk: bool) -> Result<Vec<Person>, GraphError> {
        let people = if is_bulk {
            accounts(&self.graph, ids).await?
        } else {
            one_by_one(&self.graph, ids, detail).await?
        };
        *self.answered_at.lock() = Some(Instant::now());
        for (id, person) in ids.iter().zip(&people) {
            self.people.insert((*id, detail), person.clone()).await;
        }
        Ok(people)
    }

    /// Nothing if there is no such account. A disabled one has its name too.
    pub async fn name_of(&self, id: UserId) -> Result<Option<String>, GraphError> {
        self.display_name(&format!("/users/{id}?$select=displayName,userPrincipalName"))
            .await
    }

    /// The same for a person or a group. Other readers have none.
    pub async fn name_of_reader(&self, reader: Reader) -> Result<Option<String>, GraphError> {
        match reader {
            Reader::User(id) => self.name_of(id).await,
            Reader::Group(id) => self.display_name(&format!("/groups/{id}?$select=displayName")).await,
            Reader::Anyone | Reader::Members => Ok(None),
        }
    }

    async fn display_name(&self, path: &str) -> Result<Option<String>, GraphError> {
        let name = |found: Value| {
            ["displayName", "userPrincipalName"]
                .iter()
                .find_map(|key| found.get(key)?.as_str())
                .map(citewell_core::text::tidy)
        };
        Ok(self.object(path).await?.map(|found| name(found).unwrap_or_default()))
    }

    /// Whether or not the account is still enabled.
    pub async fn is_member(&self, id: UserId) -> Result<bool, GraphError> {
        Ok(self
            .object(&format!("/users/{id}?$select={ACCOUNT_FIELDS}"))
            .await?
            .as_ref()
            .is_some_and(is_member))
    }

    async fn object(&self, path: &str) -> Result<Option<Value>, GraphError> {
        match self.graph.get(path).await {
            Err(error) if error.status() == Some(404) => Ok(None),
            found => found.map(Some),
        }
    }

    /// Takes an object id, a user principal name, or a full name that only one person has.
    pub async fn find(&self, user: &str) -> Result<UserId> {
        if let Ok(id) = user.parse() {
            return Ok(id);
        }
        let found = self.people_named(user.trim()).await;
        only_person(user, &found.context("the directory can't be asked just now")?)
    }

    /// Takes a user principal name or a full name.
    pub async fn people_named(&self, name: &str) -> Result<Vec<UserId>, GraphError> {
        if !name.contains('@') {
            return self.named("users", name).await;
        }
        match self
            .graph
            .get::<Listed<UserId>>(&format!("/users/{}?$select=id", segment(name)))
            .await
        {
            Err(error) if matches!(error.status(), Some(400 | 404)) => Ok(vec![]),
            found => found.map(|found| vec![found.id]),
        }
    }

    pub async fn groups_named(&self, name: &str) -> Result<Vec<GroupId>, GraphError> {
        self.named("groups", name).await
    }

    /// Graph ignores letter case in this filter.
    async fn named<T: DeserializeOwned>(&self, collection: &str, name: &str) -> Result<Vec<T>, GraphError> {
        let filter = format!("displayName eq '{}'", name.replace('\'', "''"));
        let path = format!("/{collection}?$select=id&$top=10&$filter={}", segment(&filter));
        match self.graph.get::<Page<Listed<T>>>(&path).await {
            Err(error) if matches!(error.status(), Some(400 | 404)) => Ok(vec![]),
            page => Ok(page?.value.into_iter().map(|listed| listed.id).collect()),
        }
    }
}

pub fn no_such_person(user: &str) -> String {
    format!("there is no such person as `{user}`: give a full name, a user principal name or an object id")
}

/// `found` are those who go by `name`.
pub fn only_person(name: &str, found: &[UserId]) -> Result<UserId> {
    match found {
        [] => bail!(no_such_person(name)),
        [id] => Ok(*id),
        _ => bail!(
            "several people are called `{name}`: give a user principal name, or one of {}",
            found.iter().join(", ")
        ),
    }
}

fn is_member(account: &Value) -> bool {
    let text = |key: &str| account.get(key).and_then(Value::as_str);
    match text("userType") {
        Some(kind) => kind == "Member",
        // Old accounts have no type. A guest's name has this mark all the same.
        None => text("userPrincipalName").is_some_and(|name| !name.to_uppercase().contains("#EXT#")),
    }
}

/// In the order given, with no groups.
async fn accounts(graph: &Graph, ids: &[UserId]) -> Result<Vec<Person>, GraphError> {
    let request = |ids: &[UserId]| {
        let filter = format!("id in ({})", ids.iter().map(|id| format!("'{id}'")).join(","));
        json!({ "method": "GET", "url": format!("/users?$select={ACCOUNT_FIELDS}&$filter={}", segment(&filter)) })
    };
    let replies = graph
        .batch(&ids.chunks(IDS_PER_FILTER).map(request).collect_vec())
        .await?;
    let listed = replies
        .iter()
        .flatten()
        .filter_map(|reply| reply.get("value")?.as_array())
        .flatten();
    let by_id: HashMap<UserId, _> = listed
        .filter_map(|account| Some((account.get("id")?.as_str()?.parse().ok()?, account)))
        .collect();
    ids.iter()
        .map(|id| person(*id, by_id.get(id).copied(), BTreeSet::new()))
        .collect()
}

/// In the order given.
async fn one_by_one(graph: &Graph, ids: &[UserId], detail: Detail) -> Result<Vec<Person>, GraphError> {
    let mut requests = Vec::new();
    for id in ids {
        requests.push(json!({ "method": "GET", "url": format!("/users/{id}?$select={ACCOUNT_FIELDS}") }));
        if detail == Detail::Groups {
            requests.push(json!({
                "method": "POST", "url": format!("/users/{id}/getMemberGroups"),
                "headers": { "Content-Type": "application/json" }, "body": { "securityEnabledOnly": false },
            }));
        }
    }
    let mut replies = graph.batch(&requests).await?.into_iter();
    let next_person = |&id: &UserId| {
        let account = replies.next().flatten();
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
        person(
            id,
            account.as_ref(),
            groups.filter_map(|group| group.as_str()?.parse().ok()).collect(),
        )
    };
    ids.iter().map(next_person).collect()
}

fn person(id: UserId, account: Option<&Value>, groups: BTreeSet<GroupId>) -> Result<Person, GraphError> {
    let Some(account) = account else {
        return Ok(Person::Unknown(Some(id)));
    };
    match account.get("accountEnabled").and_then(Value::as_bool) {
        Some(true) => Ok(Person::Account {
            id,
            is_member: is_member(account),
            groups,
        }),
        Some(false) => Ok(Person::Unknown(Some(id))),
        None => Err(GraphError::Unreachable(
            "it withholds `accountEnabled`, which takes User.Read.All".into(),
        )),
    }
}
