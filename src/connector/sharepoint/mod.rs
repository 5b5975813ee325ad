//! SharePoint and OneDrive, through Graph.

mod address;
mod budget;
mod changes;
mod client;
mod delta;
mod edition;
mod grants;
mod groups;
mod pages;
mod permissions;
mod probe;
mod trial;

use std::sync::{Arc, atomic::AtomicBool};

use anyhow::{Context, Result, ensure};
use async_trait::async_trait;
use citewell_core::document::{Document, Edition, Reason};
use citewell_extract::limits;

use self::budget::Cost;
pub use self::{address::contains as site_contains, client::Client};
use super::{
    Attempt, ChangedFile, Changes, ChangesRequest, Checked, Connector, Fetched, PermissionsError, Purpose,
    store::ConnectorStore,
};
use crate::{
    config::{Location, Site, Source},
    microsoft::{Graph, GraphError, Tried},
};

pub struct SharePoint {
    source: Source,
    site: Site,
    client: Arc<Client>,
    /// For calls that someone waits for.
    graph: Graph,
    /// For the sync, which sits out throttling.
    patient_graph: Graph,
    /// Each rule matched some path when they were last checked, which holds until the site changes.
    rules_match: AtomicBool,
}

/// Whether both are in SharePoint, and one lies inside the other.
pub fn overlap(a: &Source, b: &Source) -> bool {
    let (Location::SharePoint(a), Location::SharePoint(b)) = (&a.location, &b.location) else {
        return false;
    };
    address::contains(&a.url, &b.url) || address::contains(&b.url, &a.url)
}

/// A document's key is its drive's id and its own.
fn split_key(key: &str) -> (&str, &str) {
    key.split_once('/').unwrap_or_default()
}

impl SharePoint {
    pub fn new(source: &Source, site: &Site, client: Arc<Client>, graph: &Graph) -> Self {
        Self {
            source: source.clone(),
            site: site.clone(),
            graph: graph.clone(),
            patient_graph: graph.patient(client.throttle.clone()),
            client,
            rules_match: AtomicBool::new(source.rules.is_empty()),
        }
    }

    /// The way to Graph for a call, once it may be made. Only the sync waits for the budget.
    async fn graph_for(&self, purpose: Purpose, cost: Cost) -> &Graph {
        if purpose == Purpose::Citation {
            return &self.graph;
        }
        self.client.spend(cost).await;
        &self.patient_graph
    }
}

#[async_trait]
impl Connector for SharePoint {
    async fn changes(&self, request: &ChangesRequest<'_>) -> Result<Changes> {
        self.list_changes(request).await
    }

    async fn permissions(&self, document: &mut Document, purpose: Purpose) -> Result<(), PermissionsError> {
        self.read_permissions(document, purpose).await
    }

    async fn first_permissions(&self, file: &ChangedFile, document: &mut Document) -> Result<(), PermissionsError> {
        self.read_first_permissions(file.inherits_from.as_deref(), document)
            .await
    }

    async fn complete(&self, document: &mut Document) -> Result<()> {
        if self.has_our_label(document) {
            Ok(())
        } else {
            self.read_labels(document, Purpose::Sync).await
        }
    }

    async fn content(&self, file: &ChangedFile, document: &Document) -> Result<Fetched> {
        let (drive, id) = split_key(&document.key);
        let edition = &document
            .item
            .as_ref()
            .context("its versions haven't been read")?
            .edition;
        let version = match edition {
            Edition::Latest | Edition::Published(_) => None,
            Edition::Earlier(version) => Some(version.as_str()),
            Edition::Unpublished => {
                let why = "it is a draft with no published version: publish it, or check it in";
                return Ok(Fetched::Held(Reason::Unreadable.because(why)));
            }
        };
        if let Some(site) = self.site_of_page(document).await? {
            return self.page(&site, document, edition, file.reported_at).await;
        }
        let bytes = self
            .client
            .download(self.graph_for(Purpose::Sync, Cost::Item).await, drive, id, version)
            .await?;
        let now = self
            .client
            .version(self.graph_for(Purpose::Sync, Cost::Item).await, drive, id, false)
            .await?;
        ensure!(now.edition == *edition, "it changed while it was read");
        if now.stamp_of(document).is_some_and(|stamp| stamp != document.stamp) {
            return Ok(Fetched::Changing);
        }
        Ok(bytes.map_or_else(|| Fetched::Held(limits::file_too_large()), Fetched::Bytes))
    }

    async fn acknowledge(&self, store: &ConnectorStore, attempts: &[Attempt]) -> Result<()> {
        self.note_attempts(store, attempts).await
    }

    async fn check(&self) -> Result<Checked> {
        self.probe().await
    }

    async fn trial(&self) -> Vec<Tried> {
        self.try_each_call().await
    }

    fn is_passing(&self, error: &anyhow::Error) -> bool {
        error.is::<client::SettingsUnreachable>() || error.downcast_ref().is_some_and(GraphError::is_passing)
    }
}
