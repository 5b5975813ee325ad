//! Citewell for Microsoft 365 Copilot: three operations, served as MCP tools and as a REST API.

mod addresses;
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
    addresses::Addresses,
    operations::{OPERATIONS, Operation},
    rest::openapi,
};
use crate::{
    answer::Answerer,
    http::quota,
    purview::Purview,
    store::{AuditLog, People, Votes},
};

const MAX_BODY_BYTES: usize = 64 * 1024;

pub struct Copilot {
    answerer: Arc<Answerer>,
    purview: Purview,
    audit_log: AuditLog,
    people: People,
    votes: Votes,
    ready: watch::Receiver<bool>,
    callers: DefaultKeyedRateLimiter<UserId>,
}

pub fn routes(
    answerer: Arc<Answerer>,
    purview: Purview,
    audit_log: AuditLog,
    people: People,
    votes: Votes,
    ready: watch::Receiver<bool>,
) -> Result<Router> {
    let config = answerer.library.config().clone();
    let addresses = Addresses::new(&config)?;
    let gate = Arc::new(Gate::new(answerer.library.tenant()?, &config, &addresses));
    let copilot = Arc::new(Copilot {
        answerer,
        purview,
        audit_log,
        people,
        votes,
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
        .merge(mcp::routes(copilot, &config))
        .route_layer(from_fn_with_state(gate, caller::require))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .route("/openapi.json", get(async move || Json(description)))
        .route("/.well-known/oauth-protected-resource", resource("/mcp"))
        .route("/.well-known/oauth-protected-resource/mcp", resource("/mcp")))
}
