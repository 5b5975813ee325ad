//! Loading the label catalogue from where the configuration says.

use std::{sync::OnceLock, time::Duration};

use anyhow::{Context, Result};
use citewell_core::label::Catalog;
use serde_json::Value;

use crate::{
    config::{CatalogSource, Config},
    microsoft::Tenant,
    store::Settings,
};

const EXPORT_SETTLES_IN: Duration = Duration::from_secs(30);

pub async fn load_catalog<'a>(config: &Config, tenant: impl FnOnce() -> Result<&'a Tenant>) -> Result<Catalog> {
    match &config.labels.catalog {
        None => Ok(Catalog::default()),
        Some(CatalogSource::File(file)) => {
            let read = tokio::fs::read(file)
                .await
                .map_err(anyhow::Error::from)
                .and_then(|bytes| Catalog::parse(&bytes));
            Ok(read.map_err(|error| config.error(format!("`catalog` {}: {error:#}", file.display())))?)
        }
        Some(CatalogSource::Graph) => {
            let labels = tenant()?
                .graph
                .list::<Value>("/security/dataSecurityAndGovernance/sensitivityLabels")
                .await;
            let labels = labels.context("can't list the sensitivity labels, which takes SensitivityLabel.Read")?;
            anyhow::ensure!(!labels.is_empty(), "Microsoft Graph lists no sensitivity labels");
            Catalog::parse(&serde_json::to_vec(&labels)?)
        }
    }
}

/// Graph's catalogue is kept in the store, and that copy stands in while Graph fails.
pub(super) async fn current_catalog(
    config: &Config,
    settings: &Settings,
    tenant: &OnceLock<Tenant>,
) -> Result<Catalog> {
    let loaded = load_catalog(config, || tenant_in(tenant, config)).await;
    if config.labels.catalog != Some(CatalogSource::Graph) {
        return loaded;
    }
    let key = format!("catalog {}", Tenant::ids(config)?.0);
    match (loaded, settings.setting(&key).await?) {
        (Ok(catalog), _) => settings
            .set(&key, &serde_json::to_string(&catalog)?)
            .await
            .map(|()| catalog),
        (Err(error), Some(copy)) => {
            tracing::warn!(
                error = format!("{error:#}"),
                "using the last good copy of the label catalogue"
            );
            Ok(serde_json::from_str(&copy)?)
        }
        (Err(error), None) => Err(error),
    }
}

/// An export writes its file a label at a time. So a file that lacks a label in use isn't trusted until it has stood
/// unchanged for a while.
pub(super) async fn may_be_half_written(config: &Config, loaded: &Catalog, in_use: &Catalog) -> bool {
    let Some(CatalogSource::File(file)) = &config.labels.catalog else {
        return false;
    };
    if in_use.labels().iter().all(|label| loaded.get(label.id).is_some()) {
        return false;
    }
    let modified = tokio::fs::metadata(file).await.and_then(|metadata| metadata.modified());
    modified.is_ok_and(|at| at.elapsed().is_ok_and(|age| age < EXPORT_SETTLES_IN))
}

pub(super) fn tenant_in<'a>(slot: &'a OnceLock<Tenant>, config: &Config) -> Result<&'a Tenant> {
    match slot.get() {
        Some(tenant) => Ok(tenant),
        None => Tenant::new(config).map(|tenant| slot.get_or_init(|| tenant)),
    }
}
