//! The `[microsoft]` table, and the addresses of the four clouds.

use std::{num::NonZeroU32, path::PathBuf, time::Duration};

use citewell_core::id::{ClientId, TenantId};
use serde::Deserialize;

use super::SecureUrl;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Microsoft {
    pub tenant_id: Option<TenantId>,
    pub client_id: Option<ClientId>,
    pub cloud: Cloud,
    pub credential: Credential,
    pub certificate: Option<PathBuf>,
    /// The managed identity that vouches for a federated credential.
    pub identity_client_id: Option<ClientId>,
    pub directory_cache_seconds: u32,
    /// The sync's share of Graph's resource units. Without it, the sync finds out the tenant's limit.
    pub sharepoint_units_per_minute: Option<NonZeroU32>,
    /// Any address on the tenant's SharePoint, for files that people send when no source names one.
    pub sharepoint_url: Option<SecureUrl>,
    pub endpoints: Endpoints,
}

impl Default for Microsoft {
    fn default() -> Self {
        Self {
            tenant_id: None,
            client_id: None,
            cloud: Cloud::Public,
            credential: Credential::Secret,
            certificate: None,
            identity_client_id: None,
            directory_cache_seconds: 60,
            sharepoint_units_per_minute: None,
            sharepoint_url: None,
            endpoints: Endpoints::default(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cloud {
    Public,
    Gcc,
    GccHigh,
    Dod,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Credential {
    Secret,
    Certificate,
    Federated,
    ManagedIdentity,
}

/// Each overrides the cloud's own.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Endpoints {
    pub login: Option<SecureUrl>,
    pub bot_openid: Option<SecureUrl>,
    pub graph: Option<SecureUrl>,
    pub service_urls: Option<Vec<SecureUrl>>,
    pub managed_identity: Option<SecureUrl>,
    pub sharepoint: Option<SecureUrl>,
}

impl Cloud {
    /// Whether Teams gives a bot the files that people send it.
    pub fn delivers_files(self) -> bool {
        matches!(self, Self::Public | Self::Gcc)
    }

    fn pick(self, commercial: &'static str, government: &'static str) -> &'static str {
        if matches!(self, Self::Public | Self::Gcc) {
            commercial
        } else {
            government
        }
    }

    /// Issues the tokens on activities, and is the resource of the bot's own.
    pub fn bot_framework(self) -> &'static str {
        self.pick("https://api.botframework.com", "https://api.botframework.us")
    }

    pub fn graph(self) -> &'static str {
        match self {
            Self::Dod => "https://dod-graph.microsoft.us",
            _ => self.pick("https://graph.microsoft.com", "https://graph.microsoft.us"),
        }
    }

    pub fn token_exchange(self) -> &'static str {
        self.pick("api://AzureADTokenExchange", "api://AzureADTokenExchangeUSGov")
    }

    pub fn cognitive_services(self) -> &'static str {
        self.pick(
            "https://cognitiveservices.azure.com",
            "https://cognitiveservices.azure.us",
        )
    }

    fn teams(self) -> &'static [&'static str] {
        match self {
            Self::Public => &[
                "https://smba.trafficmanager.net",
                "https://smba.onyx.prod.teams.trafficmanager.net",
            ],
            Self::Gcc => &["https://smba.infra.gcc.teams.microsoft.com"],
            Self::GccHigh => &["https://smba.infra.gov.teams.microsoft.us"],
            Self::Dod => &["https://smba.infra.dod.teams.microsoft.us"],
        }
    }
}

impl Microsoft {
    pub fn directory_cache(&self) -> Duration {
        Duration::from_secs(self.directory_cache_seconds.into())
    }

    pub fn login(&self) -> String {
        let own = self
            .cloud
            .pick("https://login.microsoftonline.com", "https://login.microsoftonline.us");
        or_own(&self.endpoints.login, own)
    }

    pub fn bot_openid(&self) -> String {
        let host = self.cloud.pick("login.botframework.com", "login.botframework.azure.us");
        or_own(
            &self.endpoints.bot_openid,
            &format!("https://{host}/v1/.well-known/openidconfiguration"),
        )
    }

    pub fn graph(&self) -> String {
        or_own(&self.endpoints.graph, self.cloud.graph())
    }

    /// Where to reach Teams before any activity has named a service URL.
    pub fn first_service_url(&self) -> Option<String> {
        match &self.endpoints.service_urls {
            Some(allowed) => allowed.first().map(ToString::to_string),
            None => self.cloud.teams().first().map(|host| format!("{host}/teams/")),
        }
    }

    /// Whether the bot's token may be sent there.
    pub fn is_service_url(&self, url: &SecureUrl) -> bool {
        match &self.endpoints.service_urls {
            Some(allowed) => allowed.iter().any(|prefix| prefix.covers(url)),
            None => self
                .cloud
                .teams()
                .contains(&url.origin().ascii_serialization().as_str()),
        }
    }
}

fn or_own(configured: &Option<SecureUrl>, own: &str) -> String {
    configured.as_ref().map_or_else(|| own.to_owned(), SecureUrl::to_string)
}
