//! `citewell.toml`, read once into checked values.

mod answers;
mod bot;
mod console;
mod desk;
mod microsoft;
mod reload;
mod room;
mod source;
mod values;
mod waiting;

use std::{
    collections::{BTreeSet, HashSet},
    env, fmt, fs,
    net::SocketAddr,
    path::{Path, PathBuf},
    str::FromStr,
};

use citewell_core::{
    id::ClientId,
    label::{Catalog, Label},
};
use itertools::Itertools;
use serde::Deserialize;
use toml::Spanned;

pub use self::{
    answers::{Answers, Engine, JudgeChoice, Llm, LlmAuth, ModelChoice},
    bot::{Bot, Identity},
    console::{Console, Role},
    desk::Desk,
    microsoft::{Cloud, Credential, Endpoints, Microsoft},
    room::{Room, RoomId},
    source::{Folder, Glob, Location, Push, Rule, Site, Source},
    values::SecureUrl,
    waiting::Changes,
};

/// An error in the configuration or on the command line. The process exits with 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ConfigError(pub String);

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Config {
    pub state_dir: PathBuf,
    pub listen: SocketAddr,
    pub admin_listen: SocketAddr,
    pub public_url: Option<SecureUrl>,
    pub bot: Bot,
    pub microsoft: Microsoft,
    pub labels: Labels,
    pub answers: Answers,
    pub teams: Teams,
    pub copilot: Copilot,
    pub package: Package,
    pub audit: Audit,
    pub purview: Purview,
    pub alerts: Alerts,
    pub cluster: Option<Cluster>,
    pub console: Option<Console>,
    #[serde(rename = "room")]
    pub rooms: Vec<Room>,
    #[serde(rename = "source")]
    pub sources: Vec<Source>,
    #[serde(rename = "desk")]
    pub desks: Vec<Desk>,
    #[serde(skip)]
    verified: Source,
    #[serde(skip)]
    file: PathBuf,
    #[serde(skip)]
    text: String,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            state_dir: "state".into(),
            listen: ([127, 0, 0, 1], 3978).into(),
            admin_listen: ([127, 0, 0, 1], 3979).into(),
            public_url: None,
            bot: Bot::default(),
            microsoft: Microsoft::default(),
            labels: Labels::default(),
            answers: Answers::default(),
            teams: Teams::default(),
            copilot: Copilot::default(),
            package: Package::default(),
            audit: Audit::default(),
            purview: Purview::default(),
            alerts: Alerts::default(),
            cluster: None,
            console: None,
            rooms: Vec::new(),
            sources: Vec::new(),
            desks: Vec::new(),
            verified: Source::verified(),
            file: PathBuf::new(),
            text: String::new(),
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Labels {
    pub catalog: Option<CatalogSource>,
    pub room_ceiling: Option<LabelName>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "String")]
pub enum CatalogSource {
    Graph,
    File(PathBuf),
}

impl From<String> for CatalogSource {
    fn from(value: String) -> Self {
        if value.eq_ignore_ascii_case("graph") {
            Self::Graph
        } else {
            Self::File(value.into())
        }
    }
}

/// A label as the operator wrote it. It can be checked only once the catalogue is loaded.
pub type LabelName = Spanned<String>;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Teams {
    pub card_citations: bool,
    /// Teams allows an app 50 requests a second in a tenant, which replicas must share.
    pub requests_per_second: u32,
    pub recall: RecallBy,
}

/// Nobody has shown that Teams takes the citations off a message that is edited, so by default it is deleted.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RecallBy {
    Delete,
    Edit,
}

impl Default for Teams {
    fn default() -> Self {
        Self {
            card_citations: false,
            requests_per_second: 50,
            recall: RecallBy::Delete,
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Copilot {
    pub auth_reference_id: Option<String>,
    /// Empty stands for the bot's own client id.
    pub audiences: Vec<String>,
    pub scope: String,
    pub clients: Vec<ClientId>,
}

impl Default for Copilot {
    fn default() -> Self {
        let token_store = ClientId(uuid::uuid!("ab3be6b7-f5df-413d-ac2d-abf1e3fd9c0b"));
        Self {
            auth_reference_id: None,
            audiences: vec![],
            scope: "access_as_user".into(),
            clients: vec![token_store],
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Package {
    pub version: Option<String>,
    pub developer: Option<String>,
    pub website_url: Option<SecureUrl>,
    pub privacy_url: Option<SecureUrl>,
    pub terms_url: Option<SecureUrl>,
    pub languages: Option<PathBuf>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Audit {
    /// Zero keeps everything.
    pub retention_days: u16,
}

impl Default for Audit {
    fn default() -> Self {
        Self { retention_days: 365 }
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Purview {
    pub enabled: bool,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Alerts {
    /// Where operators are told of faults.
    pub room: Option<RoomId>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cluster {
    pub opensearch: SecureUrl,
    pub opensearch_user: Option<String>,
    pub opensearch_index: Option<String>,
    pub ca_file: Option<PathBuf>,
    pub postgres: Spanned<url::Url>,
}

/// Citewell's own files, which no source may index.
pub struct ProgramFiles {
    paths: Vec<PathBuf>,
    config_file: PathBuf,
}

impl ProgramFiles {
    pub fn contains(&self, path: &Path) -> bool {
        self.paths.iter().any(|own| own == path) || path.file_name() == self.config_file.file_name()
    }
}

impl Config {
    /// Reads the file and applies the environment's overrides.
    pub fn load(file: &Path) -> Result<Self, ConfigError> {
        let bytes = fs::read(file).map_err(|error| {
            ConfigError(format!(
                "can't read {}: {error}\nRun `citewell init`, or name the file with --config.",
                file.display()
            ))
        })?;
        Self::from_bytes(bytes, file)
    }

    pub fn from_bytes(bytes: Vec<u8>, file: &Path) -> Result<Self, ConfigError> {
        let text = String::from_utf8(bytes)
            .map_err(|_| ConfigError(format!("{} is not UTF-8: save it as UTF-8", file.display())))?;
        let mut config = Self::parse(text, file)?;
        config.microsoft.tenant_id = from_environment("TENANT_ID")?.or(config.microsoft.tenant_id);
        config.microsoft.client_id = from_environment("CLIENT_ID")?.or(config.microsoft.client_id);
        config
            .listen
            .set_port(from_environment("PORT")?.unwrap_or(config.listen.port()));
        Ok(config)
    }

    /// Relative paths in `text` start at the folder of `file`.
    pub fn parse(text: String, file: &Path) -> Result<Self, ConfigError> {
        let parsed = toml::from_str(&text).map_err(|error| ConfigError(format!("{}: {error}", file.display())))?;
        let mut config = Self {
            file: file.to_owned(),
            text,
            ..parsed
        };
        config.anchor_paths();
        config.check()?;
        Ok(config)
    }

    fn anchor_paths(&mut self) {
        let file = std::path::absolute(&self.file).unwrap_or_else(|_| self.file.clone());
        let base = file.parent().unwrap_or(&file);
        let folders = self.sources.iter_mut().filter_map(|source| match &mut source.location {
            Location::Folder(folder) => Some(&mut folder.path),
            _ => None,
        });
        let optional = [
            self.labels.catalog.as_mut().and_then(|catalog| match catalog {
                CatalogSource::File(file) => Some(file),
                CatalogSource::Graph => None,
            }),
            self.microsoft.certificate.as_mut(),
            self.answers.models_dir.as_mut(),
            self.package.languages.as_mut(),
            self.bot.color_icon.as_mut(),
            self.bot.outline_icon.as_mut(),
            self.cluster.as_mut().and_then(|cluster| cluster.ca_file.as_mut()),
        ];
        for path in folders
            .chain([&mut self.state_dir])
            .chain(optional.into_iter().flatten())
        {
            *path = values::real_path(&base.join(&*path));
        }
    }

    fn check(&self) -> Result<(), ConfigError> {
        if self.sources.iter().any(|source| source.name == Source::VERIFIED) {
            return Err(self.error("the name `verified` is for the answers that experts give: rename that source"));
        }
        if self.sources.iter().any(|source| source.name == Source::DROPPED) {
            return Err(self.error("the name `dropped file` is for the files that people send: rename that source"));
        }
        if let Some(name) = self.desks.iter().map(|desk| &desk.name).duplicates().next() {
            return Err(self.error(format!("two desks have `name = \"{name}\"`: rename one")));
        }
        self.rooms
            .iter()
            .try_for_each(Room::check)
            .map_err(|problem| self.error(problem))?;
        self.bot.check().map_err(|problem| self.error(problem))?;
        if let Some(name) = self
            .rooms
            .iter()
            .flat_map(|room| room.sources.iter().flatten())
            .find(|name| self.source(name).is_none())
        {
            return Err(self.error(format!(
                "a [[room]] lists `{name}`, which is no source: use one of {}",
                self.all_sources().map(|source| &source.name).join(", ")
            )));
        }
        if let Some(console) = &self.console {
            console.check(&self.microsoft).map_err(|problem| self.error(problem))?;
        }
        let mut names = HashSet::new();
        if let Some(twin) = self.sources.iter().find(|source| !names.insert(&source.name)) {
            return Err(self.error(format!("two sources have `name = \"{}\"`: rename one", twin.name)));
        }
        if let Some(rule) = self
            .sources
            .iter()
            .flat_map(|source| &source.rules)
            .find(|rule| rule.readers.is_none() && rule.label.is_none() && rule.status.is_none())
        {
            return Err(self.error(format!(
                "the rule with `glob = \"{}\"` does nothing: give it `readers`, a `label` or a `status`",
                rule.glob.written
            )));
        }
        if self
            .sources
            .iter()
            .filter_map(Source::folder)
            .any(|folder| folder.path.starts_with(&self.state_dir))
        {
            return Err(self.error("`state_dir` holds a source's folder: give Citewell's state a folder of its own"));
        }
        if self.answers.engine == Engine::Llm && self.answers.llm.is_none() {
            return Err(self.error("`engine = \"llm\"` needs an [answers.llm] table with `url`, `model` and `ceiling`"));
        }
        if self.microsoft.credential == Credential::Certificate && self.microsoft.certificate.is_none() {
            return Err(
                self.error("`credential = \"certificate\"` needs `certificate`: a PEM file with it and its key")
            );
        }
        match self.cluster.as_ref().map(|cluster| &cluster.postgres) {
            Some(url) if !url.get_ref().scheme().starts_with("postgres") => {
                Err(self.error_at(url, "postgres", "write it as postgres://user@host/database"))
            }
            Some(url)
                if url.get_ref().password().is_some()
                    || url.get_ref().query_pairs().any(|(key, _)| key == "password") =>
            {
                Err(self.error_at(
                    url,
                    "postgres",
                    "take the password out, and set PGPASSWORD in the environment",
                ))
            }
            _ => Ok(()),
        }
    }

    pub fn source(&self, name: &str) -> Option<&Source> {
        self.all_sources().find(|source| source.name == name)
    }

    /// Those in the file, and the one that holds the verified answers.
    pub fn all_sources(&self) -> impl Iterator<Item = &Source> {
        self.sources.iter().chain([&self.verified])
    }

    pub fn desk(&self, name: &str) -> Option<&Desk> {
        self.desks.iter().find(|desk| desk.name == name)
    }

    /// The only sources for a room that has these ids, which are its own and its team's. Absent for no limit.
    pub fn sources_for(&self, ids: [&str; 2]) -> Option<BTreeSet<String>> {
        let limits = self.rooms.iter().filter(|room| ids.contains(&room.id.as_str()));
        limits
            .filter_map(|room| room.sources.clone().map(BTreeSet::from_iter))
            .reduce(|a, b| &a & &b)
    }

    pub fn listens_in(&self, channel: &str) -> bool {
        self.rooms.iter().any(|room| room.listen && room.id.as_str() == channel)
    }

    /// Where the tenant keeps its files: the origins of its SharePoint and its OneDrive, as far as they are known.
    pub fn file_origins(&self) -> Vec<url::Origin> {
        let sites = self.sources.iter().filter_map(|source| match &source.location {
            Location::SharePoint(site) => Some(&site.url),
            _ => None,
        });
        let settings = &self.microsoft;
        let known = sites
            .chain(&settings.sharepoint_url)
            .chain(&settings.endpoints.sharepoint);
        let twins = |url: &SecureUrl| {
            let (name, domain) = url.domain()?.split_once('.')?;
            let name = name.strip_suffix("-my").unwrap_or(name);
            let at = |suffix| url::Url::parse(&format!("https://{name}{suffix}.{domain}")).map(|url| url.origin());
            domain
                .contains("sharepoint")
                .then(|| ["", "-my"].map(at).into_iter().flatten().collect_vec())
        };
        known
            .flat_map(|url| twins(url).unwrap_or_else(|| vec![url.origin()]))
            .unique()
            .collect()
    }

    /// The same settings with one source, for the files that one person has sent.
    pub fn for_dropped_files(&self) -> Self {
        Self {
            sources: vec![Source::dropped()],
            cluster: None,
            ..self.clone()
        }
    }

    pub fn file(&self) -> &Path {
        &self.file
    }

    /// The label that the setting `key` names.
    pub fn label(&self, key: &str, name: &LabelName, catalog: &Catalog) -> Result<Label, ConfigError> {
        catalog
            .find(name.get_ref())
            .cloned()
            .map_err(|error| self.error_at(name, key, error))
    }

    pub fn own_files(&self) -> ProgramFiles {
        let mut paths = vec![self.state_dir.clone()];
        paths.extend(self.microsoft.certificate.clone());
        if let Some(CatalogSource::File(file)) = &self.labels.catalog {
            paths.push(file.clone());
        }
        ProgramFiles {
            paths,
            config_file: self.file.clone(),
        }
    }

    pub fn error(&self, problem: impl fmt::Display) -> ConfigError {
        ConfigError(format!("{}: {problem}", self.file.display()))
    }

    fn error_at<T>(&self, value: &Spanned<T>, key: &str, problem: impl fmt::Display) -> ConfigError {
        let line = self
            .text
            .bytes()
            .take(value.span().start)
            .filter(|&byte| byte == b'\n')
            .count()
            + 1;
        self.error(format!("line {line}, `{key}`: {problem}"))
    }
}

pub fn from_environment<T: FromStr<Err: fmt::Display>>(name: &str) -> Result<Option<T>, ConfigError> {
    let value = env::var(name).ok().filter(|value| !value.trim().is_empty());
    value
        .map(|value| value.trim().parse())
        .transpose()
        .map_err(|error| ConfigError(format!("{name} in the environment: {error}")))
}

/// Secrets come from the environment only.
pub fn secret(name: &str) -> Option<secrecy::SecretString> {
    env::var(name)
        .ok()
        .filter(|value| !value.trim().is_empty())
        .map(|value| value.trim().into())
}
