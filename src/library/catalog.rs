//! Loading the label catalogue from where the configuration says.

use std::sync::OnceLock;

use anyhow::{Context, Result};
use serde_json::Value;

use super::tenant_in;
use crate::{
    config::{CatalogSource, Config},
    label::Catalog,
    microsoft::Tenant,
    store::Store,
};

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
pub(super) async fn current_catalog(config: &Config, store: &Store, tenant: &OnceLock<Tenant>) -> Result<Catalog> {
    let loaded = load_catalog(config, || tenant_in(tenant, config)).await;
    if config.labels.catalog != Some(CatalogSource::Graph) {
        return loaded;
    }
    let key = format!("catalog {}", Tenant::ids(config)?.0);
    match (loaded, store.setting(&key).await?) {
        (Ok(catalog), _) => store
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
