//! The plugin manifest's functions and runtime, from the operations.

use serde_json::{Map, Value, json};

use crate::front::copilot::{Addresses, OPERATIONS, Operation};

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Plugin {
    /// MCP, with the tools and their confirmation pinned in the package
    Mcp,
    /// MCP, with the tools listed anew in each conversation
    Dynamic,
    /// The REST API, described by OpenAPI
    Api,
}

impl Plugin {
    pub(super) fn complete(
        self,
        mut manifest: Map<String, Value>,
        addresses: &Addresses,
        auth_reference: &str,
    ) -> Value {
        let url = format!("{}/mcp", addresses.public_url);
        let tools = OPERATIONS.each_ref().map(Operation::tool);
        let (functions, names) = match self {
            Self::Dynamic => (json!([]), json!(["*"])),
            _ => (
                json!(OPERATIONS.each_ref().map(function)),
                json!(OPERATIONS.each_ref().map(|operation| operation.name)),
            ),
        };
        let (kind, spec) = match self {
            Self::Mcp => (
                "RemoteMCPServer",
                json!({ "url": url, "mcp_tool_description": { "tools": tools } }),
            ),
            Self::Dynamic => ("RemoteMCPServer", json!({ "url": url })),
            Self::Api => ("OpenApi", json!({ "url": "openapi.json" })),
        };
        let auth = json!({ "type": "OAuthPluginVault", "reference_id": auth_reference });
        manifest.insert("functions".into(), functions);
        manifest.insert(
            "runtimes".into(),
            json!([{ "type": kind, "auth": auth, "run_for_functions": names, "spec": spec }]),
        );
        manifest.into()
    }
}

fn function(operation: &Operation) -> Value {
    let capabilities = if operation.writes() {
        json!({
            "security_info": { "data_handling": ["ResourceStateUpdate"] },
            "confirmation": { "type": "AdaptiveCard", "title": "[[report_title]]", "body": "[[report_body]]" },
        })
    } else {
        json!({
            "security_info": { "data_handling": ["GetPrivateData"] },
            "response_semantics": { "data_path": "$.results", "properties": {
                "title": "$.title", "subtitle": "$.subtitle", "url": "$.url", "information_protection_label": "$.labelId",
            } },
        })
    };
    json!({ "name": operation.name, "description": operation.description, "capabilities": capabilities })
}
