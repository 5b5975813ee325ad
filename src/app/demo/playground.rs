//! Stands between the bot and Microsoft's Agents Playground, whose people and teams have ids that no directory knows.

use anyhow::Context;
use axum::{
    Json,
    body::Bytes,
    extract::{Path, State},
    http::{Method, StatusCode, Uri, header},
    response::{IntoResponse, Response},
};
use citewell_core::id::UserId;
use serde_json::{Value, json};
use uuid::Uuid;

use super::{
    Demo,
    handler::{Reply, Shared},
    organisation::Employee,
};
use crate::{config::SecureUrl, http, store::AuditFilter};

/// How far back a vote's answer is looked for.
const LATEST_ANSWERS: usize = 200;

pub async fn receive(State(demo): Shared, Json(mut activity): Json<Value>) -> Reply<Response> {
    let service_url = activity
        .get("serviceUrl")
        .and_then(Value::as_str)
        .and_then(|url| SecureUrl::try_from(url.to_owned()).ok());
    let service_url = service_url
        .filter(|url| http::is_loopback(url))
        .context("The demo replies only to this machine.")?;
    *demo.playground.lock() = Some(service_url);
    let voted_on = if is_vote(&activity) {
        latest_answer(&demo, &activity).await?
    } else {
        None
    };
    let fields = activity.as_object_mut().context("That is not an activity.")?;
    fields.insert("serviceUrl".into(), format!("{}/playground", demo.address).into());
    fields.extend(voted_on.map(|message| ("replyToId".into(), message.into())));
    if let Some(sender) = fields.get_mut("from") {
        employ(&demo, sender);
    }
    Ok(demo.deliver(activity).await?)
}

/// The Playground doesn't say which message a thumb was on.
fn is_vote(activity: &Value) -> bool {
    activity.get("name").is_some_and(|name| name == "message/submitAction") && activity.get("replyToId").is_none()
}

async fn latest_answer(demo: &Demo, vote: &Value) -> anyhow::Result<Option<String>> {
    let conversation = vote.pointer("/conversation/id").and_then(Value::as_str);
    let mut entries = demo
        .service
        .app
        .store
        .audit
        .audit(&AuditFilter::default(), LATEST_ANSWERS)
        .await?
        .into_iter();
    let answer =
        entries.find(|entry| entry.conversation.as_deref() == conversation && !entry.record.documents.is_empty());
    Ok(answer.and_then(|entry| entry.message_id))
}

/// Gives one of the Playground's people the object id of an employee who is in no group. The sample's own people stay who they are.
fn employ(demo: &Demo, account: &mut Value) {
    let text = |key| account.get(key).and_then(Value::as_str).unwrap_or_default().to_owned();
    let mut organisation = demo.organisation.lock();
    if organisation.person(&text("aadObjectId")).is_some() {
        return;
    }
    let id = UserId(Uuid::new_v5(&Uuid::nil(), text("id").as_bytes()));
    if organisation.person(&id.to_string()).is_none() {
        organisation.playground_people.push(Employee {
            id,
            name: text("name"),
            role: String::new(),
            upn: id.to_string(),
            guest: false,
            groups: vec![],
        });
    }
    if let Some(fields) = account.as_object_mut() {
        fields.insert("aadObjectId".into(), json!(id));
    }
}

/// Passes a call of the bot's on to the Playground.
pub async fn forward(
    State(demo): Shared,
    Path(path): Path<String>,
    method: Method,
    uri: Uri,
    body: Bytes,
) -> Reply<Response> {
    let Some(playground) = demo.playground.lock().clone() else {
        return Ok(StatusCode::NOT_FOUND.into_response());
    };
    let (_, rest) = uri
        .path_and_query()
        .and_then(|asked| asked.as_str().split_once("/playground"))
        .unwrap_or_default();
    let request = http::client()
        .no_proxy()
        .build()?
        .request(method, playground.with(rest));
    let reply = request
        .header(header::CONTENT_TYPE, "application/json")
        .body(without_suggestions(body))
        .send()
        .await?;
    let status = reply.status();
    let mut body: Value = reply.json().await.unwrap_or_default();
    for member in body
        .get_mut("members")
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten()
    {
        employ(&demo, member);
    }
    if let Some(team) = body.as_object_mut().filter(|_| path.starts_with("v3/teams/")) {
        team.insert("aadGroupId".into(), json!(Uuid::max()));
    }
    Ok((status, Json(body)).into_response())
}

/// The Playground shows a message that has suggestions as raw text, with no formatting or citations.
fn without_suggestions(body: Bytes) -> Bytes {
    let Ok(Value::Object(mut activity)) = serde_json::from_slice(&body) else {
        return body;
    };
    activity.remove("suggestedActions");
    Value::Object(activity).to_string().into()
}
