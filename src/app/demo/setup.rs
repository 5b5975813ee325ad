//! The demo's configuration: the sample's own, or one for the visitor's folder, pointed at the stand-in.

use std::{fs, path::Path};

use anyhow::{Result, bail};
use citewell_core::{
    id::{ClientId, TenantId},
    label::Catalog,
};

use super::{Options, organisation::Organisation};
use crate::{
    app::sample,
    config::{Config, ConfigError, Endpoints, Engine, Llm, Location, RecallBy, Room, SecureUrl},
    microsoft::Tenant,
};

pub fn configure(options: &Options, scratch: &Path, address: &str) -> Result<(Config, Tenant)> {
    let text = match &options.docs {
        Some(folder) => for_folder(folder, options.labels.as_deref())?,
        None => sample::unpack(scratch).map(|()| sample::CONFIGURATION.into())?,
    };
    let mut config = Config::parse(text, &scratch.join("citewell.toml"))?;
    config.desks = Config::parse(sample::CONFIGURATION.into(), scratch)?.desks;
    config.answers.llm = language_model(options)?;
    config.answers.engine = match (&config.answers.llm, options.engine.as_str()) {
        (Some(_), _) => Engine::Llm,
        (None, "keyword") => Engine::Keyword,
        (None, _) => Engine::Local,
    };
    for source in &mut config.sources {
        if let Location::Folder(folder) = &mut source.location {
            folder.url_base = Some(format!("{address}/files/{}/", source.name).parse()?);
        }
    }
    for channel in Organisation::sample()?
        .rooms
        .into_iter()
        .filter(|room| room.kind == "channel")
    {
        let id = channel.id.try_into().map_err(anyhow::Error::msg)?;
        config.rooms.push(Room {
            id,
            sources: None,
            listen: true,
        });
    }
    // The stand-in for Teams takes the citations off a message that is edited.
    config.teams.recall = RecallBy::Edit;
    let stand_in = |name: &str| SecureUrl::try_from(format!("{address}/cloud/{name}")).ok();
    let settings = &mut config.microsoft;
    let placeholder = uuid::Uuid::max();
    settings.endpoints = Endpoints {
        login: stand_in("login"),
        graph: stand_in("graph"),
        sharepoint: stand_in("sharepoint"),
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

fn language_model(options: &Options) -> Result<Option<Llm>, ConfigError> {
    let Some((url, model)) = options.llm.clone().zip(options.model.clone()) else {
        return Ok(None);
    };
    let url = SecureUrl::try_from(url).map_err(|error| ConfigError(format!("--llm: {error}")))?;
    let ceiling = if options.docs.is_some() {
        Llm::UNLABELLED
    } else {
        sample::CEILING
    };
    Ok(Some(Llm::new(url, model, ceiling)))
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
