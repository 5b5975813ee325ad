//! What one call asks.

use serde_json::Value;

pub struct Prompt {
    /// Names the call in the metrics, and its schema to the server.
    pub step: &'static str,
    /// They describe the reply's shape too, since some servers ignore the schema.
    pub instructions: &'static str,
    /// As JSON, so that no question or document can pass for instructions or for another passage.
    pub input: Value,
    pub schema: Value,
}

/// JSON schemas in the subset that every server takes: all properties required, and no bounds or formats.
pub mod schema {
    use serde_json::{Map, Value, json};

    pub fn object<const N: usize>(properties: [(&str, Value); N]) -> Value {
        let properties: Map<_, _> = properties
            .map(|(name, kind)| (name.to_owned(), kind))
            .into_iter()
            .collect();
        let required: Vec<_> = properties.keys().collect();
        json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
    }

    pub fn list(items: Value) -> Value {
        json!({ "type": "array", "items": items })
    }

    pub fn one_of(words: &[&str]) -> Value {
        json!({ "type": "string", "enum": words })
    }

    pub fn text() -> Value {
        json!({ "type": "string" })
    }

    pub fn integer() -> Value {
        json!({ "type": "integer" })
    }

    pub fn boolean() -> Value {
        json!({ "type": "boolean" })
    }
}
