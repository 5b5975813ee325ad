//! What the page calls, and the endpoint for Microsoft's Agents Playground.

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result, anyhow};
use axum::{
    Json, Router,
    extract::{DefaultBodyLimit, Path, State},
    http::StatusCode,
    response::Response,
    routing::{any, get, post},
};
use citewell_core::id::{DocumentId, LabelId, UserId};
use include_dir::{Dir, include_dir};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Demo, cloud, files,
    handler::{Reply, Shared},
    organisation::PERSONAL,
    playground, state,
    transcript::Turn,
    uploads::{self, Upload},
};
use crate::{
    config::{Changes, Config, Glob, LabelName, Rule},
    front::{
        console,
        teams::{self, Authenticated},
        web,
    },
    store::Front,
};

static ASSETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/app/demo/assets");

/// All but the page's own scripts and styles is under `prefix`.
pub fn routes(prefix: &str) -> Router<Arc<Demo>> {
    let at = |path: &str| format!("{prefix}{path}");
    Router::new()
        .route(
            "/assets/{*name}",
            get(async |Path(name): Path<String>| web::asset(&ASSETS, &name)),
        )
        .route(&at("/"), get(async || web::asset(&ASSETS, "index.html")))
        .route(&at("/files/{source}/{*path}"), get(files::show))
        .route(
            &at("/demo/state"),
            get(async |State(demo): Shared| Reply::Ok(Json(state::snapshot(&demo).await?))),
        )
        .route(&at("/demo/ask"), post(ask))
        .route(
            &at("/demo/uploads"),
            post(uploads::keep).layer(DefaultBodyLimit::max(uploads::MOST_BYTES)),
        )
        .route(&at("/cloud/sharepoint/{id}"), get(uploads::download))
        .route(&at("/demo/feedback"), post(feedback))
        .route(&at("/demo/press"), post(press))
        .route(&at("/demo/relabel"), post(relabel))
        .route(&at("/demo/membership"), post(membership))
        .route(&at("/demo/console"), post(console_link))
        .route(&at("/api/messages"), post(playground::receive))
        .route(&at("/playground/{*path}"), any(playground::forward))
        .nest(&at("/cloud"), cloud::routes())
        .fallback(async || {
            (
                StatusCode::NOT_FOUND,
                "There is nothing here. Open the address that `citewell demo` printed.",
            )
        })
}

impl Demo {
    fn activity(&self, person: UserId, room: &str, fields: Value) -> Result<Value> {
        self.organisation
            .lock()
            .activity(&self.address, person, room, fields)
            .context("There is no such room.")
    }

    /// Hands an activity to the bot, as `/api/messages` does once it has checked the token.
    pub(super) async fn deliver(&self, activity: Value) -> Result<Response> {
        let activity = Authenticated::unsigned_on_loopback(activity)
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
}

#[derive(Deserialize)]
struct Ask {
    person: UserId,
    room: String,
    text: String,
    locale: String,
    slow: bool,
    /// It starts a thread in a channel, and doesn't mention the bot.
    #[serde(default)]
    post: bool,
    file: Option<Upload>,
}

async fn ask(
    State(demo): Shared,
    Json(Ask {
        person,
        room,
        text,
        locale,
        slow,
        post,
        file,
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
    let attachments = file
        .iter()
        .map(|file| file.attachment(&demo.address))
        .collect::<Vec<_>>();
    let message = json!({ "type": "message", "id": id, "locale": locale, "text": html_escape::encode_text(&text), "attachments": attachments });
    let mut activity = demo.activity(person, &room, message)?;
    if post && let Some(fields) = activity.as_object_mut() {
        fields.remove("entities");
        fields.insert(
            "conversation".into(),
            json!({ "id": format!("{room};messageid={id}"), "conversationType": "channel" }),
        );
    }
    let text = file.map_or_else(|| text.clone(), |file| format!("📎 {} {text}", file.name));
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
        demo.service.readiness().wait_for(|ready| *ready).await.ok();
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
    let response = demo.deliver(demo.activity(vote.person, &room, invoke)?).await?;
    if let (Some(form), Some(message)) = (&vote.form, demo.transcript.lock().message(&vote.message)) {
        let comment = form.get("feedbackText").and_then(Value::as_str).unwrap_or_default();
        let kept = message.votes.entry(vote.person).or_default();
        kept.reaction = vote.reaction;
        if !comment.trim().is_empty() {
            kept.comment = comment.to_owned();
        }
    }
    Ok(response)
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

/// Gives the document a rule of its own, as an operator could, so that no file is changed.
async fn relabel(State(demo): Shared, Json(Relabel { document, label }): Json<Relabel>) -> Reply {
    let library = demo.library();
    let document = library
        .documents
        .document(document)
        .await?
        .context("There is no such document.")?
        .document;
    let mut config = Config::clone(&library.config());
    let source = config
        .sources
        .iter_mut()
        .find(|source| source.name == document.source)
        .context("There is no such source.")?;
    let glob = Glob::try_from(globset::escape(&document.path)).map_err(anyhow::Error::msg)?;
    source
        .rules
        .retain(|rule| !(rule.optional && rule.glob.written == glob.written));
    source.rules.push(Rule {
        glob,
        readers: None,
        label: Some(LabelName::new(0..0, label.to_string())),
        status: None,
        optional: true,
    });
    Ok(library.reconfigure(&Changes::none(config)).await?)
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
        if !member && changed.members == [person] {
            Err(anyhow!("A room needs at least one person: add someone else first."))?;
        }
        changed.members.retain(|id| *id != person);
        changed.members.extend(member.then_some(person));
    }
    Ok(demo
        .deliver(demo.activity(person, &room, json!({ "type": "conversationUpdate" }))?)
        .await?)
}

async fn console_link(State(demo): Shared) -> Reply<Json<Value>> {
    Ok(Json(
        json!({ "url": console::sign_in_link(&demo.service.app.store.console_tokens, demo.console).await? }),
    ))
}
