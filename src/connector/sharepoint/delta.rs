//! A library's changes since the last look, and the folder tree that gives each file its path.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::Result;
use citewell_core::id::Fingerprint;
use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};
use reqwest::Method;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    Client,
    address::{Target, strip_names},
    budget::Cost,
};
use crate::{
    connector::paths::is_litter,
    microsoft::{Graph, GraphError, Page},
};

const PREFER: &str =
    "hierarchicalsharing, deltashowremovedasdeleted, deltatraversepermissiongaps, deltashowsharingchanges";
/// SharePoint's paths are at most 400 characters, so a longer chain of parents is a circle.
const MAX_DEPTH: usize = 200;
/// While nothing changes, the same link is used for this long, since saving a new one rewrites the whole folder tree.
const RENEW_LINK_AFTER: SignedDuration = SignedDuration::from_mins(10);

/// How many of the highest folders have their grants read at a full listing. The first edit under a folder whose grants
/// aren't known has everything under it read again, which is costly near the root.
const FOLDERS_NOTED_AT_FIRST: usize = 50;

/// Where the sync of one library stands.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Drive {
    pub target: Target,
    link: Option<String>,
    #[serde(default)]
    linked_at: Timestamp,
    /// Graph refused to report changes of sharing.
    hides_sharing: bool,
    folders: BTreeMap<String, Folder>,
    /// Files that are listed but not yet in the index as they are now, by id.
    pub pending: BTreeMap<String, File>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Folder {
    name: String,
    /// Absent for the root.
    parent: Option<String>,
    grants: Option<Fingerprint>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct File {
    pub name: String,
    pub folder: String,
    pub url: Option<String>,
    /// Changes with its bytes.
    pub content_tag: String,
    pub size: u64,
    pub reported_at: Timestamp,
    #[serde(default)]
    pub modified_at: Timestamp,
    /// The folder whose permissions it had when the whole library was listed, if Graph could be trusted to say.
    #[serde(default)]
    pub inherits_from: Option<String>,
    pub failures: u32,
    pub retry_at: Timestamp,
}

#[derive(Default)]
pub struct Delta {
    /// When the whole library was listed: every file in it.
    pub everything: Option<HashSet<String>>,
    pub deleted: HashSet<String>,
    /// Folders that were moved, renamed, deleted or shared differently, which bears on all that is under them.
    pub touched: HashSet<String>,
}

impl Delta {
    /// Whether it bears on no stored document but those that it made pending.
    pub fn is_empty(&self) -> bool {
        self.everything.is_none() && self.deleted.is_empty() && self.touched.is_empty()
    }
}

impl Drive {
    pub fn new(target: Target) -> Self {
        Self {
            target,
            ..Self::default()
        }
    }

    pub fn has_been_listed(&self) -> bool {
        !self.folders.is_empty()
    }

    /// Moves the position on, and notes the changed files as pending.
    pub async fn advance(&mut self, client: &Client, graph: &Graph) -> Result<Delta> {
        let mut delta = Delta::default();
        if self.link.is_some() {
            let earlier = (self.link.clone(), self.linked_at);
            let is_recent = Timestamp::now().duration_since(self.linked_at) < RENEW_LINK_AFTER;
            match self.list(client, graph).await {
                Ok(items) if items.is_empty() && is_recent => (self.link, self.linked_at) = earlier,
                Ok(items) => {
                    let outside = self.folders_outside();
                    self.apply(items, client, graph, &mut delta).await;
                    // What a folder brings along when it moves into the source is not listed.
                    if outside.iter().any(|folder| self.is_inside(folder)) {
                        self.link = None;
                    }
                }
                // The token has expired.
                Err(error) if error.status() == Some(410) => self.link = None,
                Err(error) => return Err(error.into()),
            }
        }
        if self.link.is_none() {
            let items = self.list(client, graph).await?;
            let unique: HashSet<_> = items
                .iter()
                .filter(|(_, item)| item.get("shared").is_some_and(Value::is_object))
                .map(|(id, _)| id.clone())
                .collect();
            self.folders.clear();
            self.pending.clear();
            self.apply(items, client, graph, &mut delta).await;
            // Microsoft guarantees the `shared` marks behind `unique` only to an app with full control.
            let may_inherit = !self.hides_sharing && self.pending.keys().any(|id| !unique.contains(id));
            if may_inherit && client.has_full_control(graph, &self.target.site).await {
                self.note_inheritance(&unique);
            }
            delta.everything = Some(self.pending.keys().cloned().collect());
            let highest = self
                .folders
                .keys()
                .cloned()
                .sorted_by_cached_key(|id| self.lineage(id).count())
                .take(FOLDERS_NOTED_AT_FIRST);
            for id in highest {
                let grants = self.folder_grants(&id, client, graph).await;
                self.folders.entry(id).and_modify(|folder| folder.grants = grants);
            }
        }
        if !delta.is_empty() {
            client.inherited.invalidate_all();
            self.forget_inheritance(&delta.touched);
        }
        Ok(delta)
    }

    /// `unique` are the items that Graph has marked as having permissions of their own.
    fn note_inheritance(&mut self, unique: &HashSet<String>) {
        let mut pending = std::mem::take(&mut self.pending);
        for (_, file) in pending.iter_mut().filter(|(id, _)| !unique.contains(*id)) {
            let folder = self
                .lineage(&file.folder)
                .find(|folder| unique.contains(*folder))
                .map(String::from);
            file.inherits_from = folder;
        }
        self.pending = pending;
    }

    fn forget_inheritance(&mut self, touched: &HashSet<String>) {
        let mut pending = std::mem::take(&mut self.pending);
        for file in pending.values_mut() {
            if self.lineage(&file.folder).any(|folder| touched.contains(folder)) {
                file.inherits_from = None;
            }
        }
        self.pending = pending;
    }

    async fn list(&mut self, client: &Client, graph: &Graph) -> Result<HashMap<String, Value>, GraphError> {
        let mut next = self
            .link
            .clone()
            .unwrap_or_else(|| format!("/drives/{}/root/delta", self.target.drive));
        let mut items = HashMap::new();
        loop {
            client
                .spend(if next.contains("token=") {
                    Cost::Item
                } else {
                    Cost::List
                })
                .await;
            let page = page(&next, &mut self.hides_sharing, self.link.is_none(), graph).await?;
            // An item may come more than once, and the last counts.
            items.extend(
                page.value
                    .into_iter()
                    .filter_map(|item| Some((item.get("id")?.as_str()?.to_owned(), item))),
            );
            match page.next {
                Some(link) => next = link,
                None => {
                    (self.link, self.linked_at) = (page.delta, Timestamp::now());
                    return Ok(items);
                }
            }
        }
    }

    async fn apply(&mut self, items: HashMap<String, Value>, client: &Client, graph: &Graph, delta: &mut Delta) {
        for (id, item) in items {
            let text = |pointer: &str| item.pointer(pointer).and_then(Value::as_str).map(String::from);
            let has = |facet: &str| item.get(facet).is_some_and(|value| !value.is_null());
            let name = text("/name").unwrap_or_default();
            let parent = text("/parentReference/id");
            if has("deleted") {
                self.pending.remove(&id);
                delta.touched.extend(self.folders.remove(&id).map(|_| id.clone()));
                delta.deleted.insert(id);
            } else if has("file") {
                let content_tag = content_tag(&item).or(text("/eTag")).unwrap_or_default();
                let size = item.get("size").and_then(Value::as_u64).unwrap_or(0);
                self.pending.insert(
                    id,
                    File {
                        name,
                        folder: parent.unwrap_or_default(),
                        url: text("/webUrl"),
                        content_tag,
                        reported_at: Timestamp::now(),
                        modified_at: text("/lastModifiedDateTime")
                            .and_then(|time| time.parse().ok())
                            .unwrap_or_default(),
                        size,
                        ..File::default()
                    },
                );
            } else {
                let mut folder = Folder {
                    name,
                    parent: parent.filter(|_| !has("root")),
                    grants: None,
                };
                // A folder is also listed whenever a file under it changes, so its grants say whether it changed itself.
                if let Some(before) = self.folders.get(&id) {
                    folder.grants = self.folder_grants(&id, client, graph).await;
                    if folder != *before || folder.grants.is_none() {
                        delta.touched.insert(id.clone());
                    }
                }
                self.folders.insert(id, folder);
            }
        }
    }

    /// A file that couldn't be read completely stays pending, and is tried again after a growing pause.
    pub fn note_attempt(&mut self, id: &str, is_complete: bool) {
        match self.pending.get_mut(id).filter(|_| !is_complete) {
            Some(file) => {
                file.retry_at = Timestamp::now() + SignedDuration::from_secs(1 << file.failures.min(9));
                file.failures += 1;
                file.inherits_from = None;
            }
            None => drop(self.pending.remove(id)),
        }
    }

    async fn folder_grants(&self, id: &str, client: &Client, graph: &Graph) -> Option<Fingerprint> {
        client.spend(Cost::Permissions).await;
        serde_json::to_string(&client.grants(graph, &self.target.drive, id).await.ok()?)
            .ok()
            .map(Fingerprint::of)
    }

    /// The folder and those above it, up to the root or to one that is gone.
    pub fn lineage<'a>(&'a self, folder: &'a str) -> impl Iterator<Item = &'a str> {
        std::iter::successors(Some(folder), |id| self.folders.get(*id)?.parent.as_deref()).take(MAX_DEPTH)
    }

    /// The path in the source of a name in a folder, unless it is outside the source or is litter.
    pub fn path(&self, folder: &str, name: &str) -> Option<String> {
        let folders: Vec<_> = self
            .lineage(folder)
            .map(|id| self.folders.get(id))
            .collect::<Option<_>>()?;
        let names: Vec<_> = folders.iter().rev().skip(1).map(|folder| folder.name.clone()).collect();
        let inside = strip_names(&names, &self.target.folder)?
            .iter()
            .map(String::as_str)
            .chain([name]);
        let path: Vec<_> = self.target.prefix.as_deref().into_iter().chain(inside).collect();
        let is_template =
            self.target.holds_pages() && path.get(1).is_some_and(|name| name.eq_ignore_ascii_case("Templates"));
        (!is_template && !path.iter().any(|name| is_litter(name))).then(|| path.join("/"))
    }

    pub fn folder_paths(&self) -> impl Iterator<Item = String> {
        let paths = self
            .folders
            .values()
            .filter_map(|folder| self.path(folder.parent.as_ref()?, &folder.name));
        paths.chain(self.target.prefix.clone())
    }

    /// False once the folder that the source names is renamed or deleted.
    pub fn has_its_folder(&self) -> bool {
        self.folders.keys().any(|id| self.is_inside(id))
    }

    /// Whether a file in this folder would be in the source.
    fn is_inside(&self, folder: &str) -> bool {
        self.path(folder, "x").is_some()
    }

    fn folders_outside(&self) -> Vec<String> {
        self.folders.keys().filter(|id| !self.is_inside(id)).cloned().collect()
    }
}

/// Changes with a file's bytes.
pub fn content_tag(item: &Value) -> Option<String> {
    let mut tags = ["/file/hashes/quickXorHash", "/cTag"].into_iter();
    tags.find_map(|pointer| item.pointer(pointer)?.as_str())
        .map(String::from)
}

/// Microsoft documents `PREFER` for apps with full control. If a new listing is refused with it, it is tried without.
async fn page(
    link: &str,
    hides_sharing: &mut bool,
    is_new_listing: bool,
    graph: &Graph,
) -> Result<Page<Value>, GraphError> {
    if !*hides_sharing {
        match graph
            .json(Method::GET, link, |request| request.header("Prefer", PREFER))
            .await
        {
            Err(error) if is_new_listing && matches!(error.status(), Some(400 | 403 | 410)) => {}
            page => return page,
        }
    }
    let page = graph.json(Method::GET, link, |request| request).await?;
    *hides_sharing = true;
    Ok(page)
}

pub struct Sample {
    /// The smallest file whose label SharePoint can keep, or else the smallest of any kind.
    pub file: Option<SampleFile>,
    pub shows_sharing: bool,
    /// As Graph gave them.
    pub items: Value,
}

pub struct SampleFile {
    pub id: String,
    pub name: String,
}

/// Lists a library until a file turns up that can have a label, or for a few pages.
pub async fn sample(drive: &str, graph: &Graph) -> Result<Sample> {
    const MOST_PAGES: usize = 10;
    let mut hides_sharing = false;
    let mut link = format!("/drives/{drive}/root/delta");
    let mut items = Vec::new();
    for _ in 0..MOST_PAGES {
        let page = page(&link, &mut hides_sharing, true, graph).await?;
        items.extend(page.value);
        let may_label = |item: &Value| item.get("name").and_then(Value::as_str).is_some_and(Client::may_label);
        match page.next {
            Some(next) if !items.iter().any(may_label) => link = next,
            _ => break,
        }
    }
    let files = items
        .iter()
        .filter(|item| item.get("file").is_some() && item.get("deleted").is_none());
    let sized = files.filter_map(|item| {
        let text = |key| item.get(key)?.as_str().map(String::from);
        let file = SampleFile {
            id: text("id")?,
            name: text("name")?,
        };
        Some((file, item.get("size").and_then(Value::as_u64)))
    });
    let best = sized.min_by_key(|(file, size)| (!Client::may_label(&file.name), *size == Some(0), *size));
    Ok(Sample {
        file: best.map(|(file, _)| file),
        shows_sharing: !hides_sharing,
        items: items.into(),
    })
}
