//! The operations as MCP tools, over streamable HTTP with no sessions.

use std::sync::Arc;

use axum::{
    Router,
    extract::Request,
    http::{HeaderValue, header::ACCEPT, request::Parts},
    middleware::map_request,
};
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
        PaginatedRequestParams, ServerCapabilities, ServerConfig,
    },
    service::RequestContext,
    transport::streamable_http_server::{
        StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
    },
};
use serde_json::{Value, json};

use super::{Copilot, MAX_BODY_BYTES, OPERATIONS, caller::Caller};
use crate::{config::Config, store::Front};

struct Tools(Arc<Copilot>);

pub fn routes(copilot: Arc<Copilot>, config: &Config) -> Router {
    let public_host = config.public_url.as_ref().and_then(|url| url.host_str());
    let settings = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_allowed_hosts(public_host.into_iter().chain(["localhost", "127.0.0.1", "::1"]))
        .with_max_request_body_bytes(MAX_BODY_BYTES);
    let sessions = Arc::new(NeverSessionManager::default());
    let service = StreamableHttpService::new(move || Ok(Tools(copilot.clone())), sessions, settings);
    Router::new()
        .route_service("/mcp", service)
        .route_layer(map_request(accepting_streams))
}

/// The protocol has a client accept event streams too, and Copilot may not. Every reply is JSON anyway.
async fn accepting_streams(mut request: Request) -> Request {
    let both = HeaderValue::from_static("application/json, text/event-stream");
    request.headers_mut().insert(ACCEPT, both);
    request
}

impl ServerHandler for Tools {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("citewell", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = serde_json::from_value(OPERATIONS.iter().map(|operation| operation.tool()).collect());
        tools
            .map(ListToolsResult::with_all_items)
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let caller = context
            .extensions
            .get::<Parts>()
            .and_then(|http| http.extensions.get::<Caller>());
        let caller = caller.ok_or_else(|| ErrorData::invalid_request("nobody is signed in", None))?;
        let operation = OPERATIONS.iter().find(|operation| operation.name == request.name);
        let operation = operation.ok_or_else(|| ErrorData::invalid_params("there is no such tool", None))?;
        let result = match self
            .0
            .call(operation, &Value::from(request.arguments), caller, Front::Mcp)
            .await
        {
            Ok(reply) => CallToolResult::structured(reply),
            Err(error) => CallToolResult::structured_error(json!({ "error": error.to_string() })),
        };
        Ok(result.into())
    }
}
