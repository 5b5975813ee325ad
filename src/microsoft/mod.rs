//! Microsoft's cloud, apart from Teams itself: tokens, signing keys, Graph and the directory.

mod credential;
mod directory;
mod graph;
mod keys;
mod sign_in;
mod tokens;
mod trial;

use std::sync::Arc;

use anyhow::Result;
use citewell_core::id::{ClientId, TenantId};
use secrecy::SecretString;

pub use self::{
    directory::{Detail, Directory, no_such_person, only_person},
    graph::{Graph, GraphError, Page},
    keys::{KeySet, TokenError, bearer},
    sign_in::{Attempt, SignIn},
    tokens::Tokens,
    trial::{REPORT_IT, Severity, Tried},
};
use crate::config::{self, Config, ConfigError};

/// Citewell's identity and clients in one tenant.
pub struct Tenant {
    pub id: TenantId,
    pub client_id: ClientId,
    pub http: reqwest::Client,
    pub tokens: Arc<Tokens>,
    pub graph: Graph,
    pub directory: Directory,
}

impl Tenant {
    /// Calls nothing yet.
    pub fn new(config: &Config) -> Result<Self> {
        Self::with_secret(config, config::secret("CLIENT_SECRET"))
    }

    pub fn with_secret(config: &Config, secret: Option<SecretString>) -> Result<Self> {
        let (id, client_id) = Self::ids(config)?;
        let settings = &config.microsoft;
        let http = crate::http::client_for(&settings.login()).build()?;
        let credential = credential::Credential::new(settings, secret)?;
        let tokens = Arc::new(Tokens::new(http.clone(), settings, id, client_id, credential));
        let graph = Graph::new(http.clone(), tokens.clone(), settings);
        let directory = Directory::new(graph.clone(), settings.directory_cache());
        Ok(Self {
            id,
            client_id,
            http,
            tokens,
            graph,
            directory,
        })
    }

    pub fn ids(config: &Config) -> Result<(TenantId, ClientId), ConfigError> {
        let missing = |key: &str| {
            let variable = key.to_uppercase();
            config.error(format!(
                "`{key}` is missing: set it under [microsoft], or {variable} in the environment"
            ))
        };
        let tenant = config.microsoft.tenant_id.ok_or_else(|| missing("tenant_id"))?;
        Ok((tenant, config.microsoft.client_id.ok_or_else(|| missing("client_id"))?))
    }
}
