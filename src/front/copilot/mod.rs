//! Citewell for Microsoft 365 Copilot: three operations, served as MCP tools and as a REST API.

mod caller;
mod mcp;
mod operations;
mod rest;
mod results;

use std::sync::Arc;

use anyhow::Result;
use axum::{Json, Router, extract::DefaultBodyLimit, middleware::from_fn_with_state, routing::get};
use citewell_core::id::UserId;
use governor::DefaultKeyedRateLimiter;
use serde_json::json;
use tokio::sync::watch;

use self::caller::Gate;
pub use self::{
    operations::{OPERATIONS, Operation},
    rest::openapi,
};
use crate::{answer::Answerer, config::Config, http::quota, microsoft::Tenant};

const MAX_BODY_BYTES: usize = 64 * 1024;

pub struct Copilot {
    answerer: Arc<Answerer>,
    ready: watch::Receiver<bool>,
    callers: DefaultKeyedRateLimiter<UserId>,
}

/// The addresses by which a client finds the API and signs in to it.
pub struct Addresses {
    pub public_url: String,
    /// The tenant's, at the login service.
    authority: String,
    scope: String,
    audiences: Vec<String>,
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

pub fn routes(answerer: Arc<Answerer>, ready: watch::Receiver<bool>) -> Result<Router> {
    let config = answerer.library.config().clone();
    let addresses = Addresses::new(&config)?;
    let gate = Arc::new(Gate::new(answerer.library.tenant()?, &config, &addresses));
    let copilot = Arc::new(Copilot {
        answerer,
        ready,
        callers: DefaultKeyedRateLimiter::keyed(quota(1.0, 60)),
    });
    let resource = |path: &str| {
        let metadata = json!({
            "resource": format!("{}{path}", addresses.public_url),
            "authorization_servers": [format!("{}/v2.0", addresses.authority)],
            "scopes_supported": [addresses.scope], "bearer_methods_supported": ["header"],
        });
        get(async move || Json(metadata))
    };
    let description = openapi(&addresses);
    Ok(rest::routes(copilot.clone())
        .route_service("/mcp", mcp::service(copilot, &config))
        .route_layer(from_fn_with_state(gate, caller::require))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .route("/openapi.json", get(async move || Json(description)))
        .route("/.well-known/oauth-protected-resource", resource("/mcp"))
        .route("/.well-known/oauth-protected-resource/mcp", resource("/mcp")))
}
