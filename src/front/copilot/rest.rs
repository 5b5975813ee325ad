//! The operations as a REST API, and its OpenAPI 3.0 description.

use std::sync::Arc;

use axum::{
    Extension, Json, Router,
    extract::State,
    http::StatusCode,
    response::{IntoResponse, Response},
    routing::post,
};
use serde_json::{Map, Value, json};

use super::{Addresses, Copilot, OPERATIONS, Operation, caller::Caller, operations::CallError, results};
use crate::store::Front;

/// All by POST, which keeps questions out of proxies' logs.
pub fn routes(copilot: Arc<Copilot>) -> Router {
    let route = |router: Router<Arc<Copilot>>, operation: &'static Operation| {
        let call = async move |State(copilot): State<Arc<Copilot>>,
                               Extension(caller): Extension<Caller>,
                               Json(arguments): Json<Value>| {
            copilot
                .call(operation, &arguments, &caller, Front::Rest)
                .await
                .map(Json)
        };
        router.route(operation.path, post(call))
    };
    OPERATIONS.iter().fold(Router::new(), route).with_state(copilot)
}

impl IntoResponse for CallError {
    fn into_response(self) -> Response {
        let status = match self {
            Self::BadArgument(_) => StatusCode::BAD_REQUEST,
            Self::NoSuchDocument => StatusCode::NOT_FOUND,
            Self::TooFast => StatusCode::TOO_MANY_REQUESTS,
            Self::Outage => StatusCode::SERVICE_UNAVAILABLE,
        };
        (status, Json(json!({ "error": self.to_string() }))).into_response()
    }
}

pub fn openapi(addresses: &Addresses) -> Value {
    let Addresses {
        public_url,
        authority,
        scope,
        ..
    } = addresses;
    let content = |schema: Value| json!({ "application/json": { "schema": schema } });
    let error = json!({ "type": "object", "properties": { "error": { "type": "string" } } });
    let path = |operation: &Operation| {
        let post = json!({
            "operationId": operation.name, "summary": operation.title, "description": operation.description,
            "x-openai-isConsequential": operation.writes(),
            "security": [{ "entra": [scope] }],
            "requestBody": { "required": true, "content": content(operation.input_schema()) },
            "responses": {
                "200": { "description": "The result.", "content": content(results::schema()) },
                "401": { "description": "The token is missing or not valid." },
                "default": { "description": "What went wrong.", "content": content(error.clone()) },
            },
        });
        (operation.path.to_owned(), json!({ "post": post }))
    };
    let flow = json!({
        "authorizationUrl": format!("{authority}/oauth2/v2.0/authorize"), "tokenUrl": format!("{authority}/oauth2/v2.0/token"),
        "scopes": { scope: "Use Citewell as the signed-in user" },
    });
    json!({
        "openapi": "3.0.3",
        "info": { "title": "Citewell", "version": env!("CARGO_PKG_VERSION"), "description": "Cited, labelled answers from your documents." },
        "servers": [{ "url": public_url }],
        "paths": OPERATIONS.iter().map(path).collect::<Map<_, _>>(),
        "components": { "securitySchemes": { "entra": { "type": "oauth2", "flows": { "authorizationCode": flow } } } },
    })
}
