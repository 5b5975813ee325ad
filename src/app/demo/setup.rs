//! The demo's configuration: the sample's own, or one for the visitor's folder, pointed at the stand-in.

use std::{fs, path::Path};

use anyhow::{Result, bail};
use citewell_core::{
    id::{ClientId, TenantId},
    label::Catalog,
};
use include_dir::{Dir, include_dir};

use super::Options;
use crate::{
    config::{Config, ConfigError, Endpoints, Location, SecureUrl},
    microsoft::Tenant,
};

const SAMPLE: &str = include_str!("../../../data/citewell.toml");
static DOCUMENTS: Dir = include_dir!("$CARGO_MANIFEST_DIR/data/documents");

pub fn configure(options: &Options, scratch: &Path, address: &str) -> Result<(Config, Tenant)> {
    let text = match &options.docs {
        Some(folder) => for_folder(folder, options.labels.as_deref())?,
        None => unpack_sample(scratch)?,
    };
    let mut config = Config::parse(text, &scratch.join("citewell.toml"))?;
    config.desks = Config::parse(SAMPLE.into(), scratch)?.desks;
    for source in &mut config.sources {
        if let Location::Folder(folder) = &mut source.location {
            folder.url_base = Some(format!("{address}/files/{}/", source.name).parse()?);
        }
    }
    let stand_in = |name: &str| SecureUrl::try_from(format!("{address}/cloud/{name}")).ok();
    let settings = &mut config.microsoft;
    let placeholder = uuid::Uuid::max();
    settings.endpoints = Endpoints {
        login: stand_in("login"),
        graph: stand_in("graph"),
        ..Endpoints::default()
    };
    // So that the "slow directory" switch is felt on every question.
    settings.directory_cache_seconds = 0;
    settings.client_id = Some(ClientId(placeholder));
    // The visitor's tenant isn't known, so their labels count when the catalogue has them.
    let own_tenant = settings.tenant_id.replace(TenantId(placeholder));
    let tenant = Tenant::with_secret(&config, Some("demo".into()))?;
    config.microsoft.tenant_id = own_tenant;
    Ok((config, tenant))
}

fn unpack_sample(scratch: &Path) -> Result<String> {
    fs::create_dir(scratch.join("documents"))?;
    DOCUMENTS.extract(scratch.join("documents"))?;
    fs::write(scratch.join("labels.json"), include_bytes!("../../../data/labels.json"))?;
    Ok(SAMPLE.into())
}

fn for_folder(folder: &Path, labels: Option<&Path>) -> Result<String> {
    if let Err(error) = fs::read_dir(folder) {
        bail!(ConfigError(format!("--docs {}: {error}", folder.display())));
    }
    if let Some(file) = labels
        && let Err(error) = fs::read(file)
            .map_err(anyhow::Error::from)
            .and_then(|bytes| Catalog::parse(&bytes))
    {
        bail!(ConfigError(format!("--labels {}: {error:#}", file.display())));
    }
    let quoted = |path: &Path| std::path::absolute(path).map(|path| toml::Value::from(path.to_string_lossy().as_ref()));
    let catalog = labels
        .map(quoted)
        .transpose()?
        .map(|file| format!("labels.catalog = {file}"))
        .unwrap_or_default();
    Ok(format!(
        "{catalog}\n[[source]]\nname = \"documents\"\nreaders = [\"members\"]\nfolder = {}",
        quoted(folder)?
    ))
}
