//! Tries Purview's calls, for `doctor`.

use citewell_core::id::{DocumentId, UserId};
use jiff::Timestamp;
use uuid::Uuid;

use super::{api::Api, policy::Evaluation};
use crate::{
    microsoft::{GraphError, Tenant, Tried},
    store::{Activity, ActivityKind},
};

const QUESTION: &str = "This is a made-up question from citewell doctor.";
const BILLING: &str = "Purview's pay-as-you-go billing isn't set up. In the Microsoft Purview portal, link an Azure subscription \
                           under Settings, Account. These calls also need Microsoft 365 E5";
const UNPROVED: &str = "not refused for a made-up person. Only `doctor --live USER` proves that it works and is billed";
const DOWN: &str = "Purview is failing, so the permission can't be tried. Meanwhile records wait, and a question that has to be checked gets an outage";

/// Without a person, it names one who can't exist, so that nothing is recorded. Graph says so only to a caller who may ask.
pub async fn try_each_call(tenant: &Tenant, person: Option<UserId>) -> Vec<Tried> {
    let api = Api::new(tenant);
    let activity = |kind| Activity {
        id: Uuid::new_v4().to_string(),
        person: person.unwrap_or(UserId(Uuid::new_v4())),
        thread: "citewell doctor".into(),
        at: Timestamp::now(),
        kind,
    };
    let (question, answer) = (
        activity(ActivityKind::Question),
        activity(ActivityKind::Answer(vec![(DocumentId(Uuid::nil()), None)])),
    );
    let scopes = api.scopes(question.person).await.map(|scopes| match scopes.evaluation {
        Evaluation::Inline => "granted, and a policy checks this person's questions before they are answered",
        Evaluation::Offline => "granted. A policy collects this person's questions, and none checks them first",
        Evaluation::None => "granted. No policy covers this person's questions yet",
    });
    let processed = api.process(&question, QUESTION, None, true).await.map(|_| "granted");
    let recorded = api.record(&answer).await.map(|()| "granted");
    let roles = tenant.graph.roles().await;
    let tried = |(permission, result): (&'static str, Result<&str, GraphError>)| {
        // The permission for all users, which ends in `.All`, covers the one for each.
        let stem = permission.trim_end_matches(".User");
        let is_missing = roles
            .as_ref()
            .is_some_and(|roles| !roles.iter().any(|role| role.starts_with(stem)));
        let grant = format!(
            "Add the Microsoft Graph application permission {permission}, and grant admin consent, or run infra/grant-graph-roles.sh --purview"
        );
        match result {
            Ok(_) if person.is_none() => Tried::good(permission, "granted"),
            Ok(said) => Tried::good(permission, said),
            Err(error) => match error.status() {
                Some(402) => Tried::failed(permission, error, BILLING),
                Some(401 | 403) => Tried::failed(permission, error, &grant),
                Some(400 | 404) if person.is_none() && is_missing => Tried::fault(permission, grant),
                Some(400 | 404) if person.is_none() => Tried::good(permission, UNPROVED),
                _ => Tried::failed(permission, error, DOWN),
            },
        }
    };
    let calls = [
        ("ProtectionScopes.Compute.User", scopes),
        ("Content.Process.User", processed),
        ("ContentActivity.Write", recorded),
    ];
    calls.into_iter().map(tried).collect()
}
