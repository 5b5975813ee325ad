//! The addresses and ids that Copilot and its tokens name.

use anyhow::Result;

use crate::{config::Config, microsoft::Tenant};

/// The addresses by which a client finds the API and signs in to it.
pub struct Addresses {
    pub public_url: String,
    /// The tenant's, at the login service.
    pub(super) authority: String,
    pub(super) scope: String,
    pub(super) audiences: Vec<String>,
}

impl Addresses {
    pub fn new(config: &Config) -> Result<Self> {
        let (tenant, client) = Tenant::ids(config)?;
        let audiences = if config.copilot.audiences.is_empty() {
            vec![client.to_string()]
        } else {
            config.copilot.audiences.clone()
        };
        let as_uri = |audience: &String| {
            if audience.contains("://") {
                audience.clone()
            } else {
                format!("api://{audience}")
            }
        };
        let api = audiences
            .iter()
            .find(|audience| audience.contains("://"))
            .or(audiences.first())
            .map(as_uri)
            .unwrap_or_default();
        Ok(Self {
            public_url: config
                .public_url
                .as_ref()
                .map_or_else(|| format!("http://{}", config.listen), ToString::to_string),
            authority: format!("{}/{tenant}", config.microsoft.login()),
            scope: format!("{api}/{}", config.copilot.scope),
            audiences,
        })
    }
}
