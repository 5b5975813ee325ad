//! Purview's three calls for AI apps, in Graph.

use std::time::Duration;

use citewell_core::id::{ClientId, UserId};
use reqwest::{
    Method, Response, StatusCode,
    header::{ETAG, IF_NONE_MATCH},
};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::policy::{PolicyAction, Scope, Scopes};
use crate::{
    microsoft::{Graph, GraphError, Tenant},
    store::{Activity, ActivityKind},
};

/// As in Microsoft's own SDK.
const CALL_TIME: Duration = Duration::from_secs(10);
/// Without it, `restrictAccess` may come as an unknown value.
const NEW_VALUES: &str = "include-unknown-enum-members";

pub struct Api<'a> {
    graph: &'a Graph,
    app: ClientId,
}

/// What Purview made of a text.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Processed {
    protection_scope_state: Option<String>,
    policy_actions: Option<Vec<PolicyAction>>,
    processing_errors: Option<Vec<Value>>,
}

impl Processed {
    pub fn actions(&self) -> &[PolicyAction] {
        self.policy_actions.as_deref().unwrap_or_default()
    }

    pub fn has_other_scopes(&self) -> bool {
        self.protection_scope_state.as_deref() == Some("modified")
    }

    pub fn has_errors(&self) -> bool {
        self.processing_errors.as_ref().is_some_and(|errors| !errors.is_empty())
    }

    /// Whether every policy has had its say.
    pub fn is_complete(&self) -> bool {
        (self.policy_actions.is_some() || self.protection_scope_state.is_some()) && !self.has_errors()
    }
}

impl<'a> Api<'a> {
    pub fn new(tenant: &'a Tenant) -> Self {
        Self {
            graph: &tenant.graph,
            app: tenant.client_id,
        }
    }

    pub async fn scopes(&self, person: UserId) -> Result<Scopes, GraphError> {
        #[derive(Deserialize)]
        struct Listed {
            value: Vec<Scope>,
        }
        let body = json!({ "activities": "uploadText", "locations": [self.location()] });
        let response = self
            .post(person, "protectionScopes/compute", &body, NEW_VALUES, None)
            .await?;
        let tag = response
            .headers()
            .get(ETAG)
            .and_then(|tag| tag.to_str().ok())
            .map(String::from);
        let listed: Listed = response.json().await.map_err(|_| GraphError::malformed())?;
        Ok(Scopes::of_questions(listed.value, self.app, tag))
    }

    /// `tag` is that of the person's scopes, by which Purview tells whether they have changed.
    pub async fn process(
        &self,
        activity: &Activity,
        text: &str,
        tag: Option<&str>,
        is_inline: bool,
    ) -> Result<Processed, GraphError> {
        let body = json!({ "contentToProcess": self.described(activity, Some(text)) });
        let prefer = if is_inline {
            &format!("{NEW_VALUES}, evaluateInline")
        } else {
            NEW_VALUES
        };
        let response = self.post(activity.person, "processContent", &body, prefer, tag).await?;
        match response.status() {
            StatusCode::ACCEPTED | StatusCode::NO_CONTENT => Ok(Processed::default()),
            _ => response.json().await.map_err(|_| GraphError::malformed()),
        }
    }

    /// With no text.
    pub async fn record(&self, activity: &Activity) -> Result<(), GraphError> {
        let body = json!({ "userId": activity.person, "contentMetadata": self.described(activity, None) });
        self.post(activity.person, "activities/contentActivities", &body, NEW_VALUES, None)
            .await
            .map(drop)
    }

    async fn post(
        &self,
        person: UserId,
        call: &str,
        body: &Value,
        prefer: &str,
        tag: Option<&str>,
    ) -> Result<Response, GraphError> {
        let path = format!("/users/{person}/dataSecurityAndGovernance/{call}");
        let sent = self.graph.send(Method::POST, &path, |request| {
            let request = request.json(body).header("Prefer", prefer).timeout(CALL_TIME);
            match tag {
                Some(tag) => request.header(IF_NONE_MATCH, tag),
                None => request,
            }
        });
        let late = |_| GraphError::Unreachable("Purview takes too long".into());
        timeout(CALL_TIME, sent).await.map_err(late)?
    }

    fn location(&self) -> Value {
        json!({ "@odata.type": "microsoft.graph.policyLocationApplication", "value": self.app })
    }

    fn described(&self, activity: &Activity, text: Option<&str>) -> Value {
        let at = activity.at.strftime("%FT%TZ").to_string();
        let mut entry = serde_json::Map::from_iter([
            (
                "@odata.type".into(),
                "microsoft.graph.processConversationMetadata".into(),
            ),
            ("identifier".into(), activity.id.as_str().into()),
            ("name".into(), "Citewell".into()),
            ("correlationId".into(), activity.thread.as_str().into()),
            ("sequenceNumber".into(), activity.at.as_millisecond().into()),
            ("isTruncated".into(), false.into()),
            ("createdDateTime".into(), at.as_str().into()),
            ("modifiedDateTime".into(), at.into()),
        ]);
        if let Some(text) = text {
            entry.insert(
                "content".into(),
                json!({ "@odata.type": "microsoft.graph.textContent", "data": text }),
            );
        }
        let direction = match &activity.kind {
            ActivityKind::Question => "uploadText",
            ActivityKind::Answer(sources) => {
                // A title or an address would tell of the document to people who may not read it.
                let resource = |(id, label): &(_, _)| json!({ "identifier": id, "name": id, "labelId": label, "accessType": "read", "status": "success" });
                entry.insert("accessedResources_v2".into(), sources.iter().map(resource).collect());
                "downloadText"
            }
        };
        let version = env!("CARGO_PKG_VERSION");
        let system = json!({ "operatingSystemPlatform": "Unknown", "operatingSystemVersion": "Unknown" });
        json!({
            "contentEntries": [entry],
            "activityMetadata": { "activity": direction },
            "deviceMetadata": { "operatingSystemSpecifications": system },
            "integratedAppMetadata": { "name": "Citewell", "version": version },
            "protectedAppMetadata": { "name": "Citewell", "version": version, "applicationLocation": self.location() },
        })
    }
}
