//! The app package to upload to Teams, from the templates in `appPackage/`.

mod check;
mod identity;
mod languages;
mod plugin;

use std::{
    collections::BTreeMap,
    io::{Cursor, Write},
};

use anyhow::{Context, Result};
use include_dir::{Dir, include_dir};
use serde_json::{Map, Value, json};
use uuid::Uuid;
use zip::{ZipWriter, write::SimpleFileOptions};

pub use self::plugin::Plugin;
use crate::{
    config::{Cloud, Config, SecureUrl},
    front::copilot::{self, Addresses},
    microsoft::Tenant,
};

static TEMPLATES: Dir = include_dir!("$CARGO_MANIFEST_DIR/appPackage");

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Only {
    Bot,
    Agent,
}

/// The JSON files of a package, by name.
type Files = BTreeMap<String, Value>;

pub struct Package {
    pub zip: Vec<u8>,
    pub has_bot: bool,
    pub has_agent: bool,
}

pub fn build(config: &Config, only: Option<Only>, plugin: Option<Plugin>) -> Result<Package> {
    let wants_agent = only == Some(Only::Agent) || (only.is_none() && plugin.is_some());
    let reference = match (&config.copilot.auth_reference_id, config.microsoft.cloud) {
        (Some(reference), Cloud::Public) => Some(reference).filter(|_| only != Some(Only::Bot)),
        _ if !wants_agent => None,
        (_, Cloud::Public) => {
            Err(config.error("the agent needs `auth_reference_id` under [copilot], from the Teams developer portal"))?
        }
        _ => Err(config.error("Copilot's signed-in actions don't work in this `cloud`: package the bot alone"))?,
    };
    let has_bot = only != Some(Only::Agent);
    let has_agent = reference.is_some();
    let mut manifest = template("manifest.json", &placeholders(config, has_bot)?)?;
    let bots_own = ["bots", "authorization", "webApplicationInfo", "supportsChannelFeatures"];
    manifest.retain(|key, _| (has_bot || !bots_own.contains(&key.as_str())) && (has_agent || key != "copilotAgents"));

    adjust_bot(&mut manifest, config);
    // Teams grants these permissions only to an app registration, and refuses a package that names anything else.
    if config.microsoft.credential == crate::config::Credential::ManagedIdentity {
        if has_bot && config.rooms.iter().any(|room| room.listen) {
            let problem = "a help channel needs an app registration: use `credential = \"federated\"` with one, or take `listen` out";
            Err(config.error(problem))?;
        }
        manifest.remove("webApplicationInfo");
        manifest.remove("authorization");
    }

    let mut files = Files::new();
    if let Some(reference) = reference {
        let addresses = Addresses::new(config)?;
        let plugin = plugin.unwrap_or(Plugin::Mcp);
        files.insert(
            "declarativeAgent.json".into(),
            identity::rename_agent(template("declarativeAgent.json", &[])?, &config.bot).into(),
        );
        files.insert(
            "plugin.json".into(),
            plugin.complete(template("plugin.json", &[])?, &addresses, reference),
        );
        files.extend((plugin == Plugin::Api).then(|| ("openapi.json".into(), copilot::openapi(&addresses))));
    }
    let mut languages = languages::load(config)?;
    identity::rename(&mut languages, &config.bot);
    check::package(&files, &languages).map_err(|problem| config.error(problem))?;
    identity::add_starters(&mut manifest, &mut languages, &config.bot);
    for language in languages.values_mut() {
        language.retain(|key, _| (has_bot || !key.starts_with("bots[")) && (has_agent || key != "localizationKeys"));
    }
    languages::word_manifest(&mut manifest, &languages);
    let others: Vec<_> = languages
        .keys()
        .filter(|tag| *tag != "en")
        .map(|tag| json!({ "languageTag": tag, "file": format!("{tag}.json") }))
        .collect();
    let info = json!({ "defaultLanguageTag": "en", "defaultLanguageFile": "en.json", "additionalLanguages": others });
    manifest.insert("localizationInfo".into(), info);
    files.insert("manifest.json".into(), manifest.into());
    files.extend(
        languages
            .into_iter()
            .map(|(tag, language)| (format!("{tag}.json"), language.into())),
    );
    Ok(Package {
        zip: zip(&files, config)?,
        has_bot,
        has_agent,
    })
}

/// The permission to hear every message in a team is asked for only if some channel needs it.
fn adjust_bot(manifest: &mut Map<String, Value>, config: &Config) {
    if let Some(supports_files) = manifest
        .get_mut("bots")
        .and_then(|bots| bots.pointer_mut("/0/supportsFiles"))
    {
        *supports_files = config.microsoft.cloud.delivers_files().into();
    }
    let permissions = manifest
        .get_mut("authorization")
        .and_then(|all| all.pointer_mut("/permissions/resourceSpecific"));
    if let Some(Value::Array(permissions)) = permissions
        && config.rooms.iter().any(|room| room.listen)
    {
        permissions.push(json!({ "name": "ChannelMessage.Read.Group", "type": "Application" }));
    }
}

fn placeholders(config: &Config, has_bot: bool) -> Result<Vec<(&'static str, String)>> {
    let (_, client) = Tenant::ids(config)?;
    let settings = &config.package;
    let public = config
        .public_url
        .as_ref()
        .ok_or_else(|| config.error("set `public_url` to the https address at which Teams reaches Citewell"))?;
    let https = |key: &str, url: Option<&SecureUrl>| match url.unwrap_or(public) {
        url if url.scheme() == "https" => Ok(url.to_string()),
        _ => Err(config.error(format!(
            "`{key}` must start with https://, since Teams and Copilot call nothing else"
        ))),
    };
    let developer = settings.developer.as_deref().unwrap_or("Citewell");
    let version = settings.version.as_deref().unwrap_or("1.0.0");
    if !(1..=32).contains(&developer.chars().count()) {
        Err(config.error("`developer` must have 1 to 32 characters"))?;
    }
    if version.starts_with('0')
        || version.split('.').filter(|part| part.parse::<u32>().is_ok()).count() != 3
        || version.matches('.').count() != 2
    {
        Err(config.error("`version` must be three numbers from 1.0.0 up, such as 1.0.1"))?;
    }
    Ok(vec![
        // The app's id is the same each time, so that a new package updates the app. An agent alone has another id.
        (
            "APP_ID",
            Uuid::new_v5(&client.0, if has_bot { b"bot" } else { b"agent" }).to_string(),
        ),
        ("CLIENT_ID", client.to_string()),
        ("PUBLIC_URL", https("public_url", None)?),
        ("PUBLIC_HOST", public.host_str().unwrap_or_default().to_owned()),
        ("VERSION", version.into()),
        ("DEVELOPER", developer.into()),
        ("WEBSITE_URL", https("website_url", settings.website_url.as_ref())?),
        ("PRIVACY_URL", https("privacy_url", settings.privacy_url.as_ref())?),
        ("TERMS_URL", https("terms_url", settings.terms_url.as_ref())?),
    ])
}

fn asset(name: &str) -> Result<&'static [u8]> {
    Ok(TEMPLATES
        .get_file(name)
        .with_context(|| format!("{name} isn't built in"))?
        .contents())
}

/// Each placeholder is a whole JSON string.
fn template(name: &str, values: &[(&str, String)]) -> Result<Map<String, Value>> {
    let fill = |text: String, (key, value): &(&str, String)| {
        text.replace(&format!("\"${{{{{key}}}}}\""), &json!(value).to_string())
    };
    Ok(serde_json::from_str(
        &values
            .iter()
            .fold(String::from_utf8_lossy(asset(name)?).into_owned(), fill),
    )?)
}

fn zip(files: &Files, config: &Config) -> Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in identity::icons(config)? {
        zip.start_file(name, SimpleFileOptions::default())?;
        zip.write_all(&bytes)?;
    }
    for (name, json) in files {
        zip.start_file(name, SimpleFileOptions::default())?;
        serde_json::to_writer_pretty(&mut zip, json)?;
    }
    Ok(zip.finish()?.into_inner())
}
