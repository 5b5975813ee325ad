//! A fake Microsoft cloud. It keeps every call, and can be told to fail or stall some.

mod graph;
pub mod identity;
pub mod llm;
pub mod purview;
pub mod sharepoint;
pub mod teams;

use std::{collections::HashMap, sync::Arc, time::Duration};

use axum::{
    Json, Router,
    body::Bytes,
    http::{HeaderMap, Method, StatusCode, Uri},
    response::{IntoResponse, Response},
};
use parking_lot::Mutex;
use serde_json::{Value, json};

#[derive(Clone)]
pub struct Call {
    pub method: Method,
    /// Decoded.
    pub path: String,
    /// From the query and from a form.
    pub parameters: HashMap<String, String>,
    pub headers: HeaderMap,
    pub body: Value,
}

impl Call {
    fn new(method: Method, uri: &Uri, headers: HeaderMap, body: &[u8]) -> Self {
        let pairs = url::form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes());
        let json = serde_json::from_slice(body).unwrap_or(Value::Null);
        let form = url::form_urlencoded::parse(if json.is_null() { body } else { b"" });
        let path = percent_encoding::percent_decode_str(uri.path())
            .decode_utf8_lossy()
            .into_owned();
        Self {
            method,
            path,
            parameters: pairs
                .chain(form)
                .map(|(key, value)| (key.into(), value.into()))
                .collect(),
            headers,
            body: json,
        }
    }

    pub fn is_message(&self) -> bool {
        self.method == Method::POST && self.path.ends_with("/activities") && self.body["type"] == "message"
    }

    /// A message is edited or deleted.
    pub fn is_amendment(&self) -> bool {
        [Method::PUT, Method::DELETE].contains(&self.method)
    }

    pub fn is_graph(&self) -> bool {
        self.path.starts_with("/graph/")
    }

    pub fn token(&self) -> &str {
        self.headers
            .get("authorization")
            .map_or("", |value| value.to_str().unwrap().trim_start_matches("Bearer "))
    }
}

#[derive(Clone, Copy)]
pub enum Mishap {
    Status(u16),
    /// With `Retry-After`, in seconds.
    Throttled(u64),
    /// The call takes effect, and is then answered with this status.
    LostReply(u16),
    /// The call takes effect at once, and its reply this much later.
    Stall(Duration),
}

type Trap = Box<dyn FnMut(&Call) -> Option<Mishap> + Send>;

#[derive(Default)]
pub struct World {
    pub url: String,
    pub calls: Vec<Call>,
    /// How many requests came inside batches.
    pub batched: usize,
    pub teams: teams::Teams,
    pub sharepoint: sharepoint::SharePoint,
    pub purview: purview::Purview,
    pub script: llm::Script,
    pub publishes_second_key: bool,
    /// By their codes.
    pub sign_ins: HashMap<String, identity::Granted>,
    /// Besides the finance group.
    pub memberships: Vec<(crate::sample::Person, uuid::Uuid)>,
    /// The files that people have sent, by the secret in their address.
    pub one_drive: HashMap<String, Vec<u8>>,
    pub traps: Vec<Trap>,
}

impl World {
    /// The next `times` calls that match meet this mishap.
    pub fn fail(&mut self, mut times: usize, matches: impl Fn(&Call) -> bool + Send + 'static, mishap: Mishap) {
        self.traps.push(Box::new(move |call| {
            let springs = times > 0 && matches(call);
            times -= usize::from(springs);
            springs.then_some(mishap)
        }));
    }

    pub fn count(&self, part_of_path: &str) -> usize {
        self.calls
            .iter()
            .filter(|call| call.path.contains(part_of_path))
            .count()
    }

    fn answer(&mut self, call: &Call) -> Response {
        let names: Vec<_> = call.path.split('/').skip(1).collect();
        let is_for = |resource: &str| call.token().ends_with(&format!("for {resource}"));
        match names.as_slice() {
            ["login" | "bot" | "identity", ..] => identity::answer(self, call, &names),
            ["teams", "v3", rest @ ..] if is_for("https://api.botframework.com") => self.teams.answer(call, rest),
            ["graph", "v1.0", rest @ ..] if is_for("https://graph.microsoft.com") => {
                let (status, body) = graph::answer(self, call, rest);
                match body["redirect"].as_str() {
                    Some(location) => (StatusCode::FOUND, [("location", location)]).into_response(),
                    None if call.path.ends_with("/compute") => {
                        ([("etag", self.purview.tag())], reply(status, body)).into_response()
                    }
                    None => reply(status, body),
                }
            }
            ["sites", .., "_api", "site"] if is_for("https://example.sharepoint.com") => reply(
                200,
                json!({ "IsRestrictedAccessControlPolicyEnforcedOnSite": self.sharepoint.is_restricted }),
            ),
            ["sites", .., "users"] if is_for("https://example.sharepoint.com") => self.sharepoint.site_group(call),
            ["download", item] if call.token().is_empty() => self.sharepoint.download(item).into_response(),
            ["personal", "download.aspx"] if call.token().is_empty() => {
                match (call.parameters.get("to"), call.parameters.get("tempauth")) {
                    (Some(location), _) => (StatusCode::FOUND, [("location", location.as_str())]).into_response(),
                    (_, secret) => secret
                        .and_then(|secret| self.one_drive.get(secret))
                        .cloned()
                        .ok_or(StatusCode::UNAUTHORIZED)
                        .into_response(),
                }
            }
            ["llm", "chat", "completions"] => self.script.complete(call),
            _ => refusal(401, "Unauthorized"),
        }
    }
}

pub fn reply(status: u16, body: Value) -> Response {
    (StatusCode::from_u16(status).unwrap(), Json(body)).into_response()
}

pub fn refusal(status: u16, code: &str) -> Response {
    reply(status, json!({ "error": { "code": code, "message": code } }))
}

pub async fn start() -> Arc<Mutex<World>> {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let world = Arc::new(Mutex::new(World {
        url: format!("http://{}", listener.local_addr().unwrap()),
        ..World::default()
    }));
    let shared = world.clone();
    let handle = async move |method: Method, uri: Uri, headers: HeaderMap, body: Bytes| {
        let call = Call::new(method, &uri, headers, &body);
        let (response, delay) = {
            let mut world = shared.lock();
            world.calls.push(call.clone());
            match world.traps.iter_mut().find_map(|trap| trap(&call)) {
                None => (world.answer(&call), None),
                Some(Mishap::Stall(delay)) => (world.answer(&call), Some(delay)),
                Some(Mishap::Status(status)) => (refusal(status, "Injected"), None),
                Some(Mishap::Throttled(seconds)) => (
                    ([("retry-after", seconds.to_string())], refusal(429, "Throttled")).into_response(),
                    None,
                ),
                Some(Mishap::LostReply(status)) => {
                    drop(world.answer(&call));
                    (refusal(status, "Injected"), None)
                }
            }
        };
        if let Some(delay) = delay {
            tokio::time::sleep(delay).await;
        }
        response
    };
    let listener = axum::serve::ListenerExt::tap_io(listener, |connection| connection.set_nodelay(true).unwrap());
    tokio::spawn(async { axum::serve(listener, Router::new().fallback(handle)).await });
    world
}
