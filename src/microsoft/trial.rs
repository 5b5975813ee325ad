//! The result of trying one call on a real tenant. All but its detail can go into a bug report.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::Value;

use super::GraphError;

pub const REPORT_IT: &str = "Please send the report of `doctor --live --report FILE` with a bug report";

/// Deeper fields are a page's layout, or an organisation's own.
const DEEPEST_FIELD: usize = 3;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Good,
    /// Citewell works, but the operator should know.
    Note,
    Fault,
}

#[derive(Serialize)]
pub struct Tried {
    pub step: &'static str,
    pub verdict: Severity,
    /// Of a call that was refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    /// The names of the fields in the replies, without their values.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    fields: BTreeSet<String>,
    /// With the fix. It may have names and ids in it.
    #[serde(skip)]
    pub detail: String,
}

impl Tried {
    pub fn good(step: &'static str, detail: impl Into<String>) -> Self {
        Self {
            step,
            verdict: Severity::Good,
            status: None,
            fields: BTreeSet::new(),
            detail: detail.into(),
        }
    }

    pub fn note(step: &'static str, detail: impl Into<String>) -> Self {
        Self::good(step, detail).into_note()
    }

    pub fn fault(step: &'static str, detail: impl Into<String>) -> Self {
        Self {
            verdict: Severity::Fault,
            ..Self::good(step, detail)
        }
    }

    pub fn failed(step: &'static str, error: impl Into<anyhow::Error>, fix: &str) -> Self {
        let error = error.into();
        Self {
            status: error.downcast_ref().and_then(GraphError::status),
            ..Self::fault(step, format!("{error:#}. {fix}"))
        }
    }

    pub fn into_note(mut self) -> Self {
        self.verdict = Severity::Note;
        self
    }

    pub fn with_status(mut self, status: u16) -> Self {
        self.status = Some(status);
        self
    }

    pub fn showing(mut self, reply: &Value) -> Self {
        add_fields(reply, &[], &mut self.fields);
        self
    }
}

fn add_fields(value: &Value, above: &[&str], found: &mut BTreeSet<String>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| add_fields(item, above, found)),
        Value::Object(fields) if above.len() < DEEPEST_FIELD => {
            // A key of any other form may be an id or an address.
            let is_a_name = |key: &str| {
                key.trim_start_matches('@')
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "._".contains(c))
            };
            for (key, inner) in fields.iter().filter(|(key, _)| is_a_name(key)) {
                let path = [above, &[key]].concat();
                found.insert(path.join("/"));
                add_fields(inner, &path, found);
            }
        }
        _ => {}
    }
}
