//! Site groups and the owners of Microsoft 365 groups, whose members Citewell lists itself. Graph reports no change in them.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow};
use citewell_core::{
    access::Reader,
    id::{Fingerprint, UserId},
};
use itertools::Itertools;
use moka::future::Cache;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::Value;

use super::{Client, budget::Cost, grants::Principal};
use crate::microsoft::Graph;

/// Many files share a few groups, which need not be listed for each.
const GOOD_FOR: Duration = Duration::from_secs(30);

/// A fingerprint of each group's members, by [`Principal::group_key`].
pub type Known = BTreeMap<String, Fingerprint>;

#[derive(Clone)]
pub enum Listing {
    Members(Arc<Vec<Principal>>),
    /// With this status.
    Refused(u16),
}

/// Both maps go by a drive and a group's key.
pub struct Groups {
    listings: Cache<(String, String), Listing>,
    last_seen: Mutex<HashMap<(String, String), Fingerprint>>,
    /// When each source's groups were last listed again.
    watched_at: Mutex<HashMap<String, Instant>>,
}

impl Default for Groups {
    fn default() -> Self {
        Self {
            listings: Cache::builder().time_to_live(GOOD_FOR).build(),
            last_seen: Mutex::default(),
            watched_at: Mutex::default(),
        }
    }
}

impl Listing {
    pub fn fingerprint(&self) -> Fingerprint {
        match self {
            Self::Members(members) => Fingerprint::of(members.iter().map(ToString::to_string).sorted().join("\n")),
            Self::Refused(_) => Fingerprint::of("refused"),
        }
    }
}

impl Groups {
    /// Adds the groups that a drive's files have been found to name. One that is new, or was seen with other members, gets
    /// no fingerprint, so that its files are looked at when it is next listed.
    pub fn add_seen(&self, drive: &str, known: &mut Known) {
        for ((_, key), seen) in self.last_seen.lock().iter().filter(|((own, _), _)| own == drive) {
            if known.get(key) != Some(seen) {
                known.insert(key.clone(), Fingerprint::default());
            }
        }
    }

    /// True at most once in `every`.
    pub fn is_due(&self, source: &str, every: Duration) -> bool {
        let mut watched_at = self.watched_at.lock();
        let is_due = watched_at.get(source).is_none_or(|at| at.elapsed() >= every);
        if is_due {
            watched_at.insert(source.to_owned(), Instant::now());
        }
        is_due
    }
}

impl Client {
    pub async fn group(&self, graph: &Graph, drive: &str, key: &str) -> Result<Listing> {
        let id = (drive.to_owned(), key.to_owned());
        let listing = self
            .groups
            .listings
            .try_get_with_by_ref(&id, self.list_group(graph, drive, key))
            .await;
        let listing = listing.map_err(|error| anyhow!("{error:#}"))?;
        self.groups.last_seen.lock().insert(id, listing.fingerprint());
        Ok(listing)
    }

    /// Lists the groups afresh, and gives those whose members are no longer the known ones.
    pub async fn changed_groups(&self, graph: &Graph, drive: &str, known: &Known) -> Result<Known> {
        let mut changed = Known::new();
        for (key, before) in known {
            self.spend(Cost::List).await;
            let now = self.list_group(graph, drive, key).await?.fingerprint();
            if now != *before {
                changed.insert(key.clone(), now);
            }
        }
        if !changed.is_empty() {
            self.groups.listings.invalidate_all();
            self.inherited.invalidate_all();
        }
        Ok(changed)
    }

    async fn list_group(&self, graph: &Graph, drive: &str, key: &str) -> Result<Listing> {
        #[derive(Deserialize)]
        struct Account {
            id: UserId,
        }
        if let Ok(id) = key.parse() {
            return self
                .site_group(graph, drive, id)
                .await
                .context("a site group can't be listed");
        }
        match graph.list::<Account>(&format!("/groups/{key}/owners?$select=id")).await {
            Ok(owners) => {
                let owners = owners.iter().map(|owner| Principal::Reader(Reader::User(owner.id)));
                Ok(Listing::Members(Arc::new(owners.collect())))
            }
            Err(error) if error.status() == Some(404) => Ok(Listing::Refused(404)),
            Err(error) => Err(error.into()),
        }
    }

    /// Graph can't list a site group, but SharePoint's own API can.
    async fn site_group(&self, graph: &Graph, drive: &str, id: u32) -> Result<Listing> {
        let path = format!("web/sitegroups/getbyid({id})/users?$select=LoginName,AadObjectId&$top=5000");
        let users = match self.ask_site(graph, drive, &path).await? {
            Ok(users) => users,
            Err(status) => return Ok(Listing::Refused(status)),
        };
        let member = |user: &Value| {
            let object_id = user
                .pointer("/AadObjectId/NameId")
                .and_then(|id| id.as_str()?.parse().ok());
            Some(
                match (Principal::from_claim(user.get("LoginName")?.as_str()?), object_id) {
                    (Principal::Login(_), Some(id)) => Principal::Reader(Reader::User(id)),
                    (other, _) => other,
                },
            )
        };
        let users = users.get("value").and_then(Value::as_array);
        let users = users.context("SharePoint's reply has an unexpected shape")?;
        Ok(Listing::Members(Arc::new(users.iter().filter_map(member).collect())))
    }
}
