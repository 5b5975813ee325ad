//! What the page calls, and the endpoint for Microsoft's Agents Playground.

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result, ensure};
use axum::{
    Json, Router,
    extract::{Path, State},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use include_dir::{Dir, include_dir};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Demo, organisation::PERSONAL, state, transcript::Turn};
use crate::{
    console,
    document::{Document, Format},
    id::{DocumentId, LabelId, UserId},
    store::Front,
    teams::{self, Verified},
    text, web,
};

static ASSETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/demo/assets");

type Shared = State<Arc<Demo>>;
type Reply<T = ()> = Result<T, Refused>;

struct Refused(anyhow::Error);

impl<E: Into<anyhow::Error>> From<E> for Refused {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        (StatusCode::BAD_REQUEST, format!("{:#}", self.0)).into_response()
    }
}

pub fn routes() -> Router<Arc<Demo>> {
    Router::new()
        .route("/", get(async || web::asset(&ASSETS, "index.html")))
        .route(
            "/assets/{name}",
            get(async |Path(name): Path<String>| web::asset(&ASSETS, &name)),
        )
        .route("/files/{source}/{*path}", get(file))
        .route(
            "/demo/state",
            get(async |State(demo): Shared| Reply::Ok(Json(state::snapshot(&demo).await?))),
        )
        .route("/demo/ask", post(ask))
        .route("/demo/feedback", post(feedback))
        .route("/demo/press", post(press))
        .route("/demo/relabel", post(relabel))
        .route("/demo/membership", post(membership))
        .route("/demo/console", post(console_link))
        .route("/api/messages", post(playground))
}

impl Demo {
    fn activity(&self, person: UserId, room: &str, fields: Value) -> Result<Value> {
        self.organisation
            .lock()
            .activity(&self.address, person, room, fields)
            .context("There is no such room.")
    }

    /// Hands an activity to the bot, as `/api/messages` does once it has checked the token.
    async fn deliver(&self, activity: Value) -> Result<Response> {
        let activity = Verified::unsigned_on_loopback(activity)
            .context("That is not an activity whose replies stay on this machine.")?;
        Ok(teams::accept(self.service.inbox(Front::Teams)?, activity).await)
    }

    /// Tells the bot of each room, as adding it there would.
    pub(super) async fn introduce_rooms(&self) -> Result<()> {
        let rooms = self.organisation.lock().rooms.clone();
        for room in rooms {
            let member = *room.members.first().context("a room is empty")?;
            self.deliver(self.activity(member, &room.id, json!({ "type": "conversationUpdate" }))?)
                .await?;
        }
        Ok(())
    }

    fn location(&self, document: &Document) -> Result<std::path::PathBuf> {
        let config = self.library().config();
        let folder = config.source(&document.source).and_then(|source| source.folder());
        Ok(folder.context("There is no such source.")?.path.join(&document.path))
    }
}

#[derive(Deserialize)]
struct Ask {
    person: UserId,
    room: String,
    text: String,
    locale: String,
    slow: bool,
}

async fn ask(
    State(demo): Shared,
    Json(Ask {
        person,
        room,
        text,
        locale,
        slow,
    }): Json<Ask>,
) -> Reply {
    let is_there = room == PERSONAL
        || demo
            .organisation
            .lock()
            .room(&room)
            .is_some_and(|room| room.members.contains(&person));
    is_there.then_some(()).context("That person isn't in that room.")?;
    let id = uuid::Uuid::new_v4().to_string();
    let activity = demo.activity(
        person,
        &room,
        json!({ "type": "message", "id": id, "locale": locale, "text": html_escape::encode_text(&text) }),
    )?;
    let turn = Turn {
        id,
        person,
        room,
        text,
        done: false,
        why: None,
        messages: vec![],
        is_slow: slow,
    };
    demo.transcript.lock().turns.push(turn);
    tokio::spawn(async move {
        let _floor = demo.floor.lock().await;
        demo.deliver(activity).await.ok();
        while !demo.service.is_idle() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        demo.transcript.lock().current().map(|turn| turn.done = true)
    });
    Ok(())
}

#[derive(Deserialize)]
struct Vote {
    person: UserId,
    message: String,
    reaction: String,
    /// The fields of the form. Absent to get it.
    form: Option<Value>,
    locale: String,
}

async fn feedback(State(demo): Shared, Json(vote): Json<Vote>) -> Reply<Response> {
    let room = demo
        .transcript
        .lock()
        .room_of(&vote.message)
        .context("There is no such message.")?;
    let name = if vote.form.is_some() {
        "message/submitAction"
    } else {
        "message/fetchTask"
    };
    let action = json!({ "reaction": vote.reaction, "feedback": json!(vote.form).to_string() });
    let invoke = json!({ "type": "invoke", "name": name, "locale": vote.locale, "replyToId": vote.message, "value": { "actionValue": action } });
    Ok(demo.deliver(demo.activity(vote.person, &room, invoke)?).await?)
}

#[derive(Deserialize)]
struct Press {
    person: UserId,
    message: String,
    /// Of the invoke that Teams would send.
    name: String,
    data: Value,
    locale: String,
}

async fn press(State(demo): Shared, Json(press): Json<Press>) -> Reply<Json<Value>> {
    let room = demo
        .transcript
        .lock()
        .room_of(&press.message)
        .context("There is no such message.")?;
    let value = json!({ "data": press.data, "action": { "data": press.data } });
    let invoke = json!({ "type": "invoke", "name": press.name, "locale": press.locale, "replyToId": press.message, "value": value });
    let response = demo.deliver(demo.activity(press.person, &room, invoke)?).await?;
    let response: Value = serde_json::from_slice(&axum::body::to_bytes(response.into_body(), usize::MAX).await?)?;
    // A card in the response takes the place of the one that was pressed.
    if let Some(card) = response.get("value").filter(|value| value.is_object())
        && let Some(message) = demo.transcript.lock().message(&press.message)
        && let Some(content) = message.activity.pointer_mut("/attachments/0/content")
    {
        *content = card.clone();
    }
    Ok(Json(response))
}

#[derive(Deserialize)]
struct Relabel {
    document: DocumentId,
    label: LabelId,
}

/// Edits the demo's own copy of the file, which the bot then notices like any other change.
async fn relabel(State(demo): Shared, Json(Relabel { document, label }): Json<Relabel>) -> Reply {
    let edit = async {
        let document = demo
            .library()
            .store
            .document(document)
            .await?
            .context("There is no such document.")?
            .document;
        ensure!(
            demo.is_sample && document.content.format == Format::Markdown,
            "Only the sample's Markdown can be relabelled here."
        );
        let file = demo.location(&document)?;
        let before = tokio::fs::read_to_string(&file).await?;
        let (front, body) = before
            .strip_prefix("---\n")
            .and_then(|rest| rest.split_once("\n---\n"))
            .unwrap_or(("", &before));
        let others: String = front
            .lines()
            .filter(|line| !line.starts_with("sensitivity_label"))
            .flat_map(|line| [line, "\n"])
            .collect();
        Ok(tokio::fs::write(&file, format!("---\n{others}sensitivity_label: {label}\n---\n{body}")).await?)
    };
    Ok(edit.await?)
}

#[derive(Deserialize)]
struct Membership {
    room: String,
    person: UserId,
    member: bool,
}

async fn membership(
    State(demo): Shared,
    Json(Membership { room, person, member }): Json<Membership>,
) -> Reply<Response> {
    for changed in demo
        .organisation
        .lock()
        .rooms
        .iter_mut()
        .filter(|known| known.id == room)
    {
        changed.members.retain(|id| *id != person);
        changed.members.extend(member.then_some(person));
    }
    Ok(demo
        .deliver(demo.activity(person, &room, json!({ "type": "conversationUpdate" }))?)
        .await?)
}

async fn console_link(State(demo): Shared) -> Reply<Json<Value>> {
    Ok(Json(
        json!({ "url": console::sign_in_link(&demo.library().store, demo.console).await? }),
    ))
}

/// The Playground's users aren't in the directory, so each is taken for an employee who is in no group.
async fn playground(State(demo): Shared, Json(mut activity): Json<Value>) -> Reply<Response> {
    let employee = demo
        .organisation
        .lock()
        .people
        .iter()
        .find(|person| !person.guest && person.groups.is_empty())
        .map(|person| person.id);
    if let Some(sender) = activity.get_mut("from").and_then(Value::as_object_mut) {
        let is_known = sender
            .get("aadObjectId")
            .and_then(Value::as_str)
            .is_some_and(|id| demo.organisation.lock().person(id).is_some());
        if !is_known {
            sender.insert("aadObjectId".into(), json!(employee));
        }
    }
    Ok(demo.deliver(activity).await?)
}

/// Only what is indexed, and never as a page that could run.
async fn file(State(demo): Shared, Path((source, path)): Path<(String, String)>) -> Reply<Response> {
    let found = demo
        .library()
        .store
        .documents_at(&path)
        .await?
        .into_iter()
        .find(|stored| stored.document.source == source && stored.class.is_some());
    let Some(stored) = found else {
        return Ok(StatusCode::NOT_FOUND.into_response());
    };
    let bytes = tokio::fs::read(demo.location(&stored.document)?).await?;
    Ok(match stored.document.content.format {
        Format::Markdown | Format::Text | Format::Csv | Format::Html => text::decode(&bytes).into_response(),
        // A browser's own viewer needs inline styles.
        Format::Pdf => (
            [
                (header::CONTENT_TYPE, "application/pdf"),
                (header::CONTENT_SECURITY_POLICY, "frame-ancestors 'none'"),
            ],
            bytes,
        )
            .into_response(),
        _ => ([(header::CONTENT_DISPOSITION, "attachment")], bytes).into_response(),
    })
}
