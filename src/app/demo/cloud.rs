//! Stands in for the login service, Graph and Teams: just the calls that the bot makes.

use std::{collections::HashMap, sync::Arc, time::Duration};

use axum::{
    Json, Router,
    extract::{Path, Query, State},
    http::StatusCode,
    routing::{get, post, put},
};
use citewell_core::id::{GroupId, UserId};
use serde_json::{Value, json};

use super::{
    Demo,
    organisation::{PERSONAL, personal_chat},
};
use crate::{chat::room_of, store::Route};

/// Long enough for a personal chat to stream its status.
const SLOW: Duration = Duration::from_secs(3);

type Shared = State<Arc<Demo>>;
type Reply = Result<Json<Value>, StatusCode>;

pub fn routes() -> Router<Arc<Demo>> {
    let always = |reply: Value| async move || Json(reply);
    Router::new()
        .route(
            "/login/{tenant}/oauth2/v2.0/token",
            post(always(json!({ "access_token": "demo", "expires_in": 3600 }))),
        )
        .route("/graph/v1.0/$batch", post(batch))
        .route(
            "/graph/v1.0/users/{name}",
            get(async |State(demo): Shared, Path(name): Path<String>| found(user(&demo, &name))),
        )
        .route("/graph/v1.0/groups/{id}", get(group))
        .route("/graph/v1.0/{collection}", get(named))
        .route("/graph/v1.0/teams/{id}/channels/{channel}", get(channel))
        .route(
            "/teams/v3/teams/{id}",
            get(always(json!({ "aadGroupId": uuid::Uuid::max() }))),
        )
        .route("/teams/v3/conversations", post(open_conversation))
        .route("/teams/v3/teams/{id}/conversations", get(channels))
        .route("/teams/v3/conversations/{id}/pagedmembers", get(members))
        .route("/teams/v3/conversations/{id}/activities", post(send))
        .route("/teams/v3/conversations/{id}/activities/{message}", put(edit))
}

fn found(reply: Option<Value>) -> Reply {
    reply.map(Json).ok_or(StatusCode::NOT_FOUND)
}

/// Answers `/users/{path}`.
fn user(demo: &Demo, path: &str) -> Option<Value> {
    let person = demo.organisation.lock().person(path.split(['/', '?']).next()?)?.clone();
    Some(if path.ends_with("/getMemberGroups") {
        json!({ "value": person.groups })
    } else {
        json!({ "id": person.id, "displayName": person.name, "accountEnabled": true, "userType": if person.guest { "Guest" } else { "Member" } })
    })
}

/// Every team is private, and has the highest id.
async fn group(State(demo): Shared, Path(id): Path<GroupId>) -> Reply {
    let organisation = demo.organisation.lock();
    let name = organisation
        .groups
        .iter()
        .find(|group| group.id == id)
        .map(|group| &group.name);
    found((name.is_some() || id.0.is_max()).then(|| json!({ "visibility": "Private", "displayName": name })))
}

/// Answers `/users` and `/groups`, filtered by `displayName eq '…'`.
async fn named(
    State(demo): Shared,
    Path(collection): Path<String>,
    Query(query): Query<HashMap<String, String>>,
) -> Json<Value> {
    let name = query
        .get("$filter")
        .and_then(|filter| filter.split('\'').nth(1))
        .unwrap_or_default();
    let organisation = demo.organisation.lock();
    let all: Vec<_> = match collection.as_str() {
        "users" => organisation
            .people
            .iter()
            .map(|person| (person.id.0, &person.name))
            .collect(),
        _ => organisation
            .groups
            .iter()
            .map(|group| (group.id.0, &group.name))
            .collect(),
    };
    let found = all.into_iter().filter(|(_, own)| own.eq_ignore_ascii_case(name));
    Json(json!({ "value": found.map(|(id, _)| json!({ "id": id })).collect::<Vec<_>>() }))
}

async fn channel(State(demo): Shared, Path((_, id)): Path<(String, String)>) -> Json<Value> {
    Json(
        json!({ "membershipType": "standard", "displayName": demo.organisation.lock().room(&id).map(|room| &room.name) }),
    )
}

async fn batch(State(demo): Shared, Json(batch): Json<Value>) -> Json<Value> {
    let is_slow = demo
        .transcript
        .lock()
        .current()
        .is_some_and(|turn| std::mem::take(&mut turn.is_slow));
    if is_slow {
        tokio::time::sleep(SLOW).await;
    }
    let reply = |request: &Value| {
        let body = request
            .get("url")
            .and_then(|url| user(&demo, url.as_str()?.strip_prefix("/users/")?));
        json!({ "id": request.get("id"), "status": if body.is_some() { 200 } else { 404 }, "body": body })
    };
    let requests = batch.get("requests").and_then(Value::as_array).into_iter().flatten();
    Json(json!({ "responses": requests.map(reply).collect::<Vec<_>>() }))
}

async fn open_conversation(State(demo): Shared, Json(request): Json<Value>) -> Reply {
    let text = |pointer| request.pointer(pointer).and_then(Value::as_str);
    let (Some(channel), Some(activity)) = (text("/channelData/channel/id"), request.get("activity")) else {
        return found(text("/members/0/id").map(|person| json!({ "id": personal_chat(person) })));
    };
    let id = demo
        .transcript
        .lock()
        .post(Route::Room, channel, None, activity.clone());
    found(id.map(|id| json!({ "id": format!("{channel};messageid={id}"), "activityId": id })))
}

/// Each channel is the only one in its team.
async fn channels(State(demo): Shared, Path(team): Path<String>) -> Reply {
    let organisation = demo.organisation.lock();
    found(
        organisation
            .room(&team)
            .map(|room| json!({ "conversations": [{ "id": room.id, "name": room.name }] })),
    )
}

async fn members(State(demo): Shared, Path(room): Path<String>) -> Reply {
    let organisation = demo.organisation.lock();
    let member = |id: &UserId| json!({ "aadObjectId": id, "name": organisation.person(&id.to_string()).map(|person| &person.name) });
    let members = organisation
        .room(&room)
        .map(|room| room.members.iter().map(member).collect::<Vec<_>>());
    found(members.map(|members| json!({ "members": members })))
}

async fn send(State(demo): Shared, Path(conversation): Path<String>, Json(activity): Json<Value>) -> Reply {
    let room = demo
        .organisation
        .lock()
        .room(room_of(&conversation))
        .map(|room| room.id.clone());
    let route = match room {
        None => Route::Private,
        Some(_) if activity.pointer("/recipient/isTargeted").is_some() => Route::Targeted,
        Some(_) => Route::Room,
    };
    let person = conversation
        .strip_prefix(&personal_chat(""))
        .and_then(|id| id.parse().ok());
    found(
        demo.transcript
            .lock()
            .post(route, room.as_deref().unwrap_or(PERSONAL), person, activity)
            .map(|id| json!({ "id": id })),
    )
}

async fn edit(State(demo): Shared, Path((_, id)): Path<(String, String)>, Json(activity): Json<Value>) -> Reply {
    let mut transcript = demo.transcript.lock();
    let message = transcript.message(&id).ok_or(StatusCode::NOT_FOUND)?;
    message.edited = activity.get("attachments").is_none();
    message.recalled = Some(std::mem::replace(&mut message.activity, activity)).filter(|_| message.edited);
    Ok(Json(json!({ "id": id })))
}
