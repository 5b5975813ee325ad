//! SharePoint and OneDrive, through Graph.

mod address;
mod changes;
mod client;
mod delta;
mod edition;
mod grants;
mod probe;

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use async_trait::async_trait;

pub use self::client::Client;
use self::client::Cost;
use super::{Attempt, ChangedFile, Changes, ChangesRequest, Checked, Connector, Fetched, PermissionsError, Purpose};
use crate::{
    config::{Location, Site, Source},
    document::{Document, Edition, Item, Reason},
    extract::limits,
    microsoft::{Graph, GraphError},
    store::Store,
};

pub struct SharePoint {
    source: Source,
    site: Site,
    client: Arc<Client>,
    /// For calls that someone waits for.
    graph: Graph,
    /// For the sync, which sits out throttling.
    patient_graph: Graph,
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

    async fn read_label_and_edition(&self, key: &str, name: &str, item: &mut Item, purpose: Purpose) -> Result<()> {
        let (drive, id) = split_key(key);
        if Client::may_label(name) {
            let graph = self.graph_for(purpose, Cost::Item).await;
            if let Some(labels) = self
                .client
                .labels(graph, drive, id)
                .await
                .context("its label can't be read")?
            {
                item.labels = labels;
            }
        }
        let graph = self.graph_for(purpose, Cost::Item).await;
        item.edition = self
            .client
            .edition(graph, drive, id)
            .await
            .context("its versions can't be read")?;
        Ok(())
    }
}

#[async_trait]
impl Connector for SharePoint {
    async fn changes(&self, request: &ChangesRequest<'_>) -> Result<Changes> {
        self.list_changes(request).await
    }

    async fn permissions(&self, document: &mut Document, purpose: Purpose) -> Result<(), PermissionsError> {
        let (drive, id) = split_key(&document.key);
        let item = document.item.get_or_insert_default();
        let graph = self.graph_for(purpose, Cost::Permissions).await;
        // After a failure the old grants only pick whom to tell of an outage: a citation needs them read afresh.
        let grants = self
            .client
            .grants(graph, drive, id)
            .await
            .map(|grants| item.grants = Some(grants));
        if grants.is_ok() || purpose == Purpose::Sync {
            let rest = self
                .read_label_and_edition(&document.key, &document.path, item, purpose)
                .await;
            rest.map_err(|error| PermissionsError {
                error,
                blocks_content: true,
            })?;
        }
        grants.map_err(|error| PermissionsError {
            error,
            blocks_content: false,
        })
    }

    async fn content(&self, _file: &ChangedFile, document: &Document) -> Result<Fetched> {
        let (drive, id) = split_key(&document.key);
        let edition = &document
            .item
            .as_ref()
            .context("its versions haven't been read")?
            .edition;
        let version = match edition {
            Edition::Latest => None,
            Edition::Earlier(version) => Some(version.as_str()),
            Edition::Unpublished => {
                let why = "it is a draft with no published version: publish it, or check it in";
                return Ok(Fetched::Held(Reason::Unreadable.because(why)));
            }
        };
        let bytes = self
            .client
            .download(self.graph_for(Purpose::Sync, Cost::Item).await, drive, id, version)
            .await?;
        let now = self
            .client
            .edition(self.graph_for(Purpose::Sync, Cost::Item).await, drive, id)
            .await?;
        ensure!(now == *edition, "it changed while it was read");
        Ok(bytes.map_or_else(|| Fetched::Held(limits::file_too_large()), Fetched::Bytes))
    }

    async fn acknowledge(&self, store: &Store, attempts: &[Attempt]) -> Result<()> {
        self.note_attempts(store, attempts).await
    }

    async fn check(&self) -> Result<Checked> {
        self.probe().await
    }

    fn is_passing(&self, error: &anyhow::Error) -> bool {
        error.downcast_ref().is_some_and(GraphError::is_passing)
    }
}
