//! Purview's calls for AI apps. Its one policy blocks a card number, and warns of the word "salary".

use serde_json::{Value, json};

use super::Call;
use crate::sample::{CLIENT, Person};

pub const CARD: &str = "4111 1111 1111 1111";

#[derive(Default)]
pub struct Purview {
    /// The policy's `executionMode`, if it covers the app.
    pub mode: Option<&'static str>,
    /// What the scope itself demands of every question.
    pub scope_actions: Vec<Value>,
    pub processing_errors: Vec<Value>,
    /// The body of each text that was processed, and of each activity.
    pub processed: Vec<Value>,
    pub activities: Vec<Value>,
}

pub fn restriction(name: &str) -> Value {
    json!({ "@odata.type": "#microsoft.graph.restrictAccessAction", "action": "restrictAccess", "restrictionAction": name })
}

impl Purview {
    pub fn tag(&self) -> String {
        format!("\"{}\"", self.mode.unwrap_or("none"))
    }

    pub fn answer(&mut self, call: &Call, person: Option<Person>, names: &[&str]) -> (u16, Value) {
        let header = |name| call.headers.get(name).map_or("", |value| value.to_str().unwrap());
        match names {
            _ if person.is_none() => (404, json!({ "error": { "code": "ResourceNotFound" } })),
            ["protectionScopes", "compute"] => {
                let scope = |mode, app: &str, actions: &[Value]| json!({ "activities": "uploadText, downloadText", "executionMode": mode, "locations": [{ "value": app }], "policyActions": actions });
                // Purview may ignore the request's filter.
                let foreign = scope("evaluateInline", "another app", &[restriction("block")]);
                let own = self
                    .mode
                    .map(|mode| scope(mode, &CLIENT.to_string(), &self.scope_actions));
                (
                    200,
                    json!({ "value": own.into_iter().chain([foreign]).collect::<Vec<_>>() }),
                )
            }
            ["processContent"] => {
                let request = &call.body["contentToProcess"];
                let text = request["contentEntries"][0]["content"]["data"].as_str().unwrap();
                let is_inline = self.mode == Some("evaluateInline") && header("prefer").contains("evaluateInline");
                let matched = [(CARD, "block"), ("salary", "warn")]
                    .into_iter()
                    .filter(|(word, _)| is_inline && text.contains(word));
                let actions: Vec<_> = matched.map(|(_, name)| restriction(name)).collect();
                let state = if header("if-none-match") == self.tag() {
                    "notModified"
                } else {
                    "modified"
                };
                self.processed.push(request.clone());
                (
                    200,
                    json!({ "protectionScopeState": state, "policyActions": actions, "processingErrors": self.processing_errors }),
                )
            }
            ["activities", "contentActivities"] if call.body["contentMetadata"].is_object() => {
                self.activities.push(call.body["contentMetadata"].clone());
                (201, json!({ "id": "activity" }))
            }
            _ => (400, json!({ "error": { "code": "BadRequest" } })),
        }
    }
}
