//! The documents as every front end sees them: store, index and policy together. It changes no document.

mod catalog;
mod confirm;
mod home;
pub mod index;
mod indexing;
mod policy;
mod snapshot;
mod tables;
mod vectors;
pub mod verified;
mod versions;
mod wording;

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use anyhow::Result;
use citewell_core::label::Catalog;
use parking_lot::RwLock;
use tokio::sync::{Mutex, MutexGuard, Notify, watch};

pub use self::{
    catalog::load_catalog,
    confirm::{Confirmed, Recheck},
    indexing::CatchUp,
    policy::{Certainty, Explanation, Origin, Policy, today},
    snapshot::{Class, Coverage, Scope, Snapshot},
    vectors::{embedding_input, vector_key},
    versions::{Version, Versions},
};
use self::{
    catalog::{current_catalog, tenant_in},
    confirm::PermissionCache,
    index::{Embedded, Index, OpenSearch},
    policy::Waiting,
};
use crate::{
    config::{CatalogSource, Changes, Config, Location, Source},
    connector::{Connector, ConnectorStore, Connectors},
    microsoft::Tenant,
    store::{Documents, Settings, Store, VerifiedAnswers},
};

pub struct Library {
    pub documents: Documents,
    pub verified: VerifiedAnswers,
    pub index: Box<dyn Index>,
    /// Signals that there may be passages without vectors.
    pub has_new_text: Notify,
    tenant: OnceLock<Tenant>,
    snapshot: RwLock<Arc<Snapshot>>,
    /// Holds the last good copy of the label catalogue.
    settings: Settings,
    connector_store: ConnectorStore,
    connectors: Connectors,
    permissions: PermissionCache,
    wordings: wording::WordingCache,
    tables: tables::TableCache,
    changing: Mutex<()>,
    reconfigured: watch::Sender<()>,
}

/// While one is held, nobody else changes the snapshot or the index. So no document is placed by an outdated policy.
pub struct ChangeLock<'a> {
    _guard: MutexGuard<'a, ()>,
}

/// Someone whom a source names as a reader, and who admits nobody because nothing says who they are.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct UnresolvedReader {
    pub source: String,
    pub name: String,
    /// `[source.site_groups]` could resolve it.
    pub is_site_group: bool,
}

impl Library {
    /// Without a `tenant`, one is made from the configuration when it is first needed.
    pub async fn open(config: Config, tenant: Option<Tenant>, store: &Store) -> Result<Arc<Self>> {
        let tenant = tenant.map(OnceLock::from).unwrap_or_default();
        let policy = Policy::new(&config, current_catalog(&config, &store.settings, &tenant).await?)?;
        let identity = store.settings.identity().await?;
        let index: Box<dyn Index> = match &config.cluster {
            Some(cluster) => Box::new(OpenSearch::new(cluster, identity)?),
            None => Box::new(Embedded::open(&config.state_dir.join("index"), identity).await?),
        };
        Self::new(config, policy, tenant, store, index).await
    }

    /// An empty one for a person's own files, under this one's labels and ceilings as they are now.
    pub async fn for_dropped_files(&self, store: &Store) -> Result<Arc<Self>> {
        let (config, policy) = self.policy_for_dropped_files()?;
        Self::new(config, policy, OnceLock::new(), store, Box::new(Embedded::in_memory())).await
    }

    pub fn policy_for_dropped_files(&self) -> Result<(Config, Policy)> {
        let shared = self.snapshot();
        let config = shared.config.for_dropped_files();
        let mut policy = Policy::new(&config, shared.policy.catalog.clone())?;
        policy.llm_ceiling = shared.policy.llm_ceiling.clone();
        Ok((config, policy))
    }

    async fn new(
        config: Config,
        policy: Policy,
        tenant: OnceLock<Tenant>,
        store: &Store,
        index: Box<dyn Index>,
    ) -> Result<Arc<Self>> {
        Ok(Arc::new(Self {
            permissions: PermissionCache::new(config.microsoft.directory_cache()),
            snapshot: RwLock::new(Arc::new(
                Snapshot::load(&store.documents, Arc::new(config), Arc::new(policy)).await?,
            )),
            documents: store.documents.clone(),
            verified: store.verified.clone(),
            index,
            has_new_text: Notify::new(),
            tenant,
            settings: store.settings.clone(),
            connector_store: store.into(),
            connectors: Connectors::default(),
            wordings: wording::WordingCache::default(),
            tables: tables::TableCache::default(),
            changing: Mutex::default(),
            reconfigured: watch::Sender::default(),
        }))
    }

    pub fn tenant(&self) -> Result<&Tenant> {
        tenant_in(&self.tenant, &self.config())
    }

    pub fn connector(self: &Arc<Self>, source: &Source) -> Result<Arc<dyn Connector>> {
        match source.location {
            Location::Verified => Ok(Arc::new(verified::VerifiedConnector(self.clone()))),
            _ => self.configured_connector(source),
        }
    }

    fn configured_connector(&self, source: &Source) -> Result<Arc<dyn Connector>> {
        self.connectors
            .open(&self.config(), source, &self.connector_store, || self.tenant())
    }

    pub fn snapshot(&self) -> Arc<Snapshot> {
        self.snapshot.read().clone()
    }

    pub fn config(&self) -> Arc<Config> {
        self.snapshot.read().config.clone()
    }

    pub async fn lock_changes(&self) -> ChangeLock<'_> {
        ChangeLock {
            _guard: self.changing.lock().await,
        }
    }

    /// Catches up with the store, which another replica may have changed.
    pub async fn refresh(&self) -> Result<()> {
        self.refresh_locked(&self.lock_changes().await).await
    }

    pub async fn refresh_locked(&self, _lock: &ChangeLock<'_>) -> Result<()> {
        let snapshot = self.snapshot();
        if self.documents.revision().await? != snapshot.revision {
            let next = Snapshot::load(&self.documents, snapshot.config.clone(), snapshot.policy.clone()).await?;
            *self.snapshot.write() = Arc::new(next);
        }
        Ok(())
    }

    /// Swaps in these settings as a whole. After an error the old ones stay.
    pub async fn reconfigure(&self, changes: &Changes) -> Result<()> {
        let mut waiting = Vec::new();
        for (config, is_whole) in changes.waiting() {
            let policy = Arc::new(self.policy_for(config).await?);
            waiting.push(Waiting { policy, is_whole });
        }
        let config = changes.in_force();
        let policy = self.policy_for(&config).await?.narrowed_by(waiting);
        self.swap(Arc::new(config), policy, &self.lock_changes().await).await
    }

    async fn policy_for(&self, config: &Config) -> Result<Policy> {
        let present = self.snapshot();
        // A change of rules must not wait for Graph.
        let catalog = if [config, &present.config]
            .iter()
            .all(|config| config.labels.catalog == Some(CatalogSource::Graph))
        {
            present.policy.catalog.clone()
        } else {
            self.settled_catalog(config).await?
        };
        Ok(Policy::new(config, catalog)?)
    }

    pub async fn reload_catalog(&self) -> Result<()> {
        let before = self.snapshot();
        let config = before.config.clone();
        let policy =
            Policy::new(&config, self.settled_catalog(&config).await?)?.narrowed_by(before.policy.waiting.clone());
        let lock = self.lock_changes().await;
        let present = self.snapshot();
        if policy.fingerprint != present.policy.fingerprint && Arc::ptr_eq(&config, &present.config) {
            self.swap(config, policy, &lock).await?;
        }
        Ok(())
    }

    async fn settled_catalog(&self, config: &Config) -> Result<Catalog> {
        let loaded = current_catalog(config, &self.settings, &self.tenant).await?;
        let present = self.snapshot();
        let is_same_file = config.labels.catalog == present.config.labels.catalog;
        let in_use = &present.policy.catalog;
        Ok(
            if is_same_file && catalog::may_be_half_written(config, &loaded, in_use).await {
                in_use.clone()
            } else {
                loaded
            },
        )
    }

    async fn swap(&self, config: Arc<Config>, policy: Policy, _lock: &ChangeLock<'_>) -> Result<()> {
        let next = Snapshot::load(&self.documents, config, Arc::new(policy)).await?;
        *self.snapshot.write() = Arc::new(next);
        self.reconfigured.send_replace(());
        Ok(())
    }

    /// Changes whenever the settings or the label catalogue do.
    pub fn settings_changes(&self) -> watch::Receiver<()> {
        self.reconfigured.subscribe()
    }

    /// Each unresolved reader, with the number of documents that are granted to that reader.
    pub async fn unresolved_readers(&self) -> Result<BTreeMap<UnresolvedReader, usize>> {
        let config = self.config();
        let mut found = BTreeMap::new();
        for stored in self.documents.with_unresolved_grants().await? {
            let Some(source) = config.source(&stored.document.source) else {
                continue;
            };
            let grants = stored.document.item.and_then(|item| item.grants).unwrap_or_default();
            let groups = grants
                .site_groups
                .into_iter()
                .filter(|group| source.members_of(group).is_none());
            let others = grants.unresolved.into_iter().map(|name| (name, false));
            for (name, is_site_group) in groups.map(|group| (group, true)).chain(others) {
                *found
                    .entry(UnresolvedReader {
                        source: source.name.clone(),
                        name,
                        is_site_group,
                    })
                    .or_default() += 1;
            }
        }
        Ok(found)
    }

    pub async fn has_index(&self) -> Result<bool> {
        Ok(self.index.position(self.documents.revision().await?).await?.is_some())
    }

    /// Whether some source has yet to be read for the first time. One that failed counts as read.
    pub async fn is_unsynced(&self) -> Result<bool> {
        let states = self.documents.sources().await?;
        let was_read = |name: &String| {
            states
                .get(name)
                .is_some_and(|state| state.synced_at.is_some() || state.error.is_some())
        };
        Ok(!self.config().sources.iter().all(|source| was_read(&source.name)))
    }
}
