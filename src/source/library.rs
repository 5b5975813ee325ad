//! The documents as every front end sees them: store, index, policy and models together.

use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};
use jiff::Timestamp;
use parking_lot::RwLock;
use tokio::sync::{Mutex, Notify, OnceCell};

use super::{Policy, View, load_catalog, models::LoadedModels, sharepoint};
use crate::{
    access::{Audience, Protection, decide},
    config::{CatalogSource, Config},
    document::{Document, Edition, Placement, Reason},
    id::{DocumentId, Fingerprint},
    index::{Embedded, Index, OpenSearch},
    label::{Catalog, Ceiling},
    microsoft::Tenant,
    models::Announce,
    store::Store,
};

pub struct Library {
    pub config: Arc<Config>,
    pub store: Store,
    pub index: Box<dyn Index>,
    tenant: OnceLock<Tenant>,
    view: RwLock<Arc<View>>,
    pub(super) loaded: LoadedModels,
    pub(super) sharepoint: OnceCell<sharepoint::Client>,
    /// Held while documents are placed, saved and indexed, so that none is placed by an outdated policy.
    pub(super) writing: Mutex<()>,
    /// Signals that there may be passages without vectors.
    pub(super) has_new_text: Notify,
}

/// A document that the store, and SharePoint if need be, has just vouched for.
#[derive(Clone)]
pub struct Confirmed {
    pub document: Document,
    pub protection: Protection,
}

impl Library {
    /// Without a `tenant`, one is made from the configuration when it is first needed.
    pub async fn open(config: Config, tenant: Option<Tenant>) -> Result<Arc<Self>> {
        Self::open_announcing(config, tenant, Announce::Terminal).await
    }

    /// `announce` is where downloads of models are reported.
    pub async fn open_announcing(config: Config, tenant: Option<Tenant>, announce: Announce) -> Result<Arc<Self>> {
        let store = Store::open(&config).await?;
        let tenant = tenant.map(OnceLock::from).unwrap_or_default();
        let policy = Arc::new(Policy::new(&config, current_catalog(&config, &store, &tenant).await?)?);
        let identity = store.identity().await?;
        let index: Box<dyn Index> = match &config.cluster {
            Some(cluster) => Box::new(OpenSearch::new(cluster, identity)?),
            None => Box::new(Embedded::open(&config.state_dir.join("index"), identity).await?),
        };
        Ok(Arc::new(Self {
            view: RwLock::new(Arc::new(View::load(&store, policy).await?)),
            config: Arc::new(config),
            store,
            index,
            tenant,
            loaded: LoadedModels::none(announce),
            sharepoint: OnceCell::new(),
            writing: Mutex::default(),
            has_new_text: Notify::new(),
        }))
    }

    pub fn tenant(&self) -> Result<&Tenant> {
        tenant_in(&self.tenant, &self.config)
    }

    pub fn view(&self) -> Arc<View> {
        self.view.read().clone()
    }

    /// Catches up with the store, which another replica may have changed.
    pub async fn refresh(&self) -> Result<()> {
        let _writing = self.writing.lock().await;
        self.refresh_view().await
    }

    pub(super) async fn refresh_view(&self) -> Result<()> {
        let view = self.view();
        if self.store.revision().await? != view.revision {
            *self.view.write() = Arc::new(View::load(&self.store, view.policy.clone()).await?);
        }
        Ok(())
    }

    /// Keeps the present catalogue if the new one can't be loaded, or lacks a label that the configuration names.
    pub async fn reload_catalog(&self) -> Result<()> {
        let policy = Policy::new(&self.config, current_catalog(&self.config, &self.store, &self.tenant).await?)?;
        let _writing = self.writing.lock().await;
        if policy.fingerprint != self.view().policy.fingerprint {
            *self.view.write() = Arc::new(View::load(&self.store, Arc::new(policy)).await?);
        }
        Ok(())
    }

    pub async fn has_index(&self) -> Result<bool> {
        Ok(self.index.position(self.store.revision().await?).await?.is_some())
    }

    /// Whether some source has yet to be read for the first time. One that failed counts as read.
    pub async fn is_unsynced(&self) -> Result<bool> {
        let states = self.store.sources().await?;
        let was_read =
            |name: &String| states.get(name).is_some_and(|state| state.synced_at.is_some() || state.fault.is_some());
        Ok(!self.config.sources.iter().all(|source| was_read(&source.name)))
    }

    /// A file that couldn't be read, if the audience may know of it.
    pub async fn confirm_unread(&self, id: DocumentId, audience: &Audience) -> Result<Option<Confirmed>> {
        let Some(filed) = self.store.document(id).await? else { return Ok(None) };
        let (mut document, view) = (filed.document, self.view());
        let Placement::Held(hold) = view.policy.place(&document) else { return Ok(None) };
        // A file that wasn't opened may have a label inside it, which might be above a room's ceiling.
        let is_label_settled = hold.reason == Reason::NoText || matches!(audience.ceiling(), Ceiling::Unlimited);
        let cleared =
            |document: &Document| view.policy.protection(document).ok().filter(|found| decide(found, audience).is_ok());
        // What is stored is asked first, so that files which are hidden cost no call and can cause no outage.
        if !is_label_settled || view.withheld.contains(&document.source) || cleared(&document).is_none() {
            return Ok(None);
        }
        if document.item.is_some() && Timestamp::now().duration_since(filed.grants_at) > sharepoint::GRANTS_GOOD_FOR {
            sharepoint::refresh_grants(self, &mut document).await.context("a document's permissions can't be read")?;
        }
        let is_published = document.item.as_ref().is_none_or(|item| item.edition != Edition::Unpublished);
        Ok(cleared(&document).filter(|_| is_published).map(|protection| Confirmed { document, protection }))
    }

    /// The document as it is now, if it is indexed and (given a `version`) unchanged. An error means that nobody can tell.
    pub async fn confirm(&self, id: DocumentId, version: Option<&Fingerprint>) -> Result<Option<Confirmed>> {
        let Some(filed) = self.store.document(id).await? else { return Ok(None) };
        let (mut document, view) = (filed.document, self.view());
        if version.is_some_and(|version| *version != document.content.version)
            || view.policy.place(&document) == Placement::Gone
        {
            return Ok(None);
        }
        anyhow::ensure!(!view.withheld.contains(&document.source), "source `{}` is withheld", document.source);
        if document.item.is_some() && Timestamp::now().duration_since(filed.grants_at) > sharepoint::GRANTS_GOOD_FOR {
            sharepoint::refresh_grants(self, &mut document).await.context("a document's permissions can't be read")?;
        }
        Ok(match view.policy.place(&document) {
            Placement::Indexed(protection) => Some(Confirmed { document, protection }),
            Placement::Held(_) | Placement::Gone => None,
        })
    }
}

fn tenant_in<'a>(slot: &'a OnceLock<Tenant>, config: &Config) -> Result<&'a Tenant> {
    match slot.get() {
        Some(tenant) => Ok(tenant),
        None => Tenant::new(config).map(|tenant| slot.get_or_init(|| tenant)),
    }
}

/// Graph's catalogue is kept in the store, and that copy stands in while Graph fails.
async fn current_catalog(config: &Config, store: &Store, tenant: &OnceLock<Tenant>) -> Result<Catalog> {
    let loaded = load_catalog(config, || tenant_in(tenant, config)).await;
    if config.labels.catalog != Some(CatalogSource::Graph) {
        return loaded;
    }
    let key = format!("catalog {}", Tenant::ids(config)?.0);
    match (loaded, store.setting(&key).await?) {
        (Ok(catalog), _) => store.set(&key, &serde_json::to_string(&catalog)?).await.map(|()| catalog),
        (Err(fault), Some(copy)) => {
            tracing::warn!(fault = format!("{fault:#}"), "using the last good copy of the label catalogue");
            Ok(serde_json::from_str(&copy)?)
        }
        (Err(fault), None) => Err(fault),
    }
}
