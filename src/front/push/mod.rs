//! The HTTP API by which another system sends its documents. `connector::push` then syncs them from the store.

mod item;

use std::{collections::HashMap, sync::Arc, time::Duration};

use axum::{
    Extension, Json, Router,
    body::{Bytes, HttpBody},
    extract::{
        DefaultBodyLimit, Path, Query, Request, State,
        rejection::{BytesRejection, QueryRejection},
    },
    http::{StatusCode, header},
    middleware::{Next, from_fn_with_state},
    response::{IntoResponse, Response},
    routing::{get, post, put},
};
use futures_util::StreamExt;
use governor::DefaultKeyedRateLimiter;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::Semaphore;

use crate::{
    http::quota,
    library::Library,
    microsoft::bearer,
    store::{PushRefusal, PushedItems},
};

const OPENAPI: &str = include_str!("openapi.json");
const MAX_BODY_MEGABYTES: usize = 40;
const REQUESTS_PER_SECOND: f64 = 100.0;
const BURST: u32 = 500;
/// How many requests of one source are handled at once, which bounds the bodies in memory. Small requests have a limit
/// of their own, so that none waits for a slow upload.
const LARGE_AT_ONCE: usize = 8;
const SMALL_AT_ONCE: usize = 64;
const SMALL_BODY_BYTES: u64 = 1 << 20;

struct Api {
    library: Arc<Library>,
    items: PushedItems,
    sources: DefaultKeyedRateLimiter<String>,
    /// By source, and by whether the body is large.
    requests: Mutex<HashMap<(String, bool), Arc<Semaphore>>>,
}

/// The source whose token a request has. Only [`authorise`] makes one.
#[derive(Clone)]
struct Sender {
    source: String,
    lifetime: Duration,
}

struct Refusal(StatusCode, String);

impl From<anyhow::Error> for Refusal {
    fn from(error: anyhow::Error) -> Self {
        tracing::error!(error = format!("{error:#}"), "a pushed item can't be stored");
        Self(
            StatusCode::SERVICE_UNAVAILABLE,
            "it can't be stored just now: try again".into(),
        )
    }
}

impl From<PushRefusal> for Refusal {
    fn from(refusal: PushRefusal) -> Self {
        Self(StatusCode::CONFLICT, refusal.to_string())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let Self(status, message) = self;
        let header = match status {
            StatusCode::UNAUTHORIZED => Some([(header::WWW_AUTHENTICATE, "Bearer")]),
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => Some([(header::RETRY_AFTER, "2")]),
            _ => None,
        };
        (status, header, Json(json!({ "error": { "message": message } }))).into_response()
    }
}

pub fn routes(library: Arc<Library>, items: PushedItems) -> Router {
    let api = Arc::new(Api {
        library,
        items,
        sources: DefaultKeyedRateLimiter::keyed(quota(REQUESTS_PER_SECOND, BURST)),
        requests: Mutex::default(),
    });
    Router::new()
        .route("/api/v1/sources/{source}/items/{id}", put(put_item).delete(delete_item))
        .route("/api/v1/sources/{source}/uploads", post(begin_upload))
        .route("/api/v1/sources/{source}/uploads/{id}/finish", post(finish_upload))
        .route_layer(from_fn_with_state(api.clone(), authorise))
        .route(
            "/api/v1/sources/openapi.json",
            get(async || ([(header::CONTENT_TYPE, "application/json")], OPENAPI)),
        )
        .layer(DefaultBodyLimit::max(MAX_BODY_MEGABYTES << 20))
        .with_state(api)
}

#[derive(Deserialize)]
struct InSource {
    source: String,
}

#[derive(Deserialize)]
struct Named {
    id: String,
}

/// A sender whose body is left unread sees a broken connection, and not the reason for the refusal.
async fn discard(request: Request, most_bytes: usize) {
    let mut pieces = request.into_body().into_data_stream();
    let mut bytes = 0;
    while bytes <= most_bytes
        && let Some(Ok(piece)) = pieces.next().await
    {
        bytes += piece.len();
    }
}

/// Comes before the body is read.
async fn authorise(
    State(api): State<Arc<Api>>,
    Path(InSource { source }): Path<InSource>,
    mut request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let token = bearer(request.headers()).unwrap_or_default().to_owned();
    let config = api.library.config();
    let lifetime = match config.source(&source).and_then(|source| source.push()) {
        Some(push) if api.items.is_push_token(&source, &token).await? => push.lifetime,
        _ => {
            discard(request, 1 << 20).await;
            return Err(Refusal(
                StatusCode::UNAUTHORIZED,
                "that is not this source's token: `citewell push-token SOURCE` prints a new one".into(),
            ));
        }
    };
    if api.sources.check_key(&source).is_err() {
        discard(request, MAX_BODY_MEGABYTES << 20).await;
        return Err(Refusal(
            StatusCode::TOO_MANY_REQUESTS,
            format!("a source may send {REQUESTS_PER_SECOND} requests a second"),
        ));
    }
    let is_large = request
        .body()
        .size_hint()
        .upper()
        .is_none_or(|bytes| bytes > SMALL_BODY_BYTES);
    let at_once = || Arc::new(Semaphore::new(if is_large { LARGE_AT_ONCE } else { SMALL_AT_ONCE }));
    let queue = api
        .requests
        .lock()
        .entry((source.clone(), is_large))
        .or_insert_with(at_once)
        .clone();
    let _permit = queue.acquire().await;
    request.extensions_mut().insert(Sender { source, lifetime });
    Ok(next.run(request).await)
}

async fn put_item(
    State(api): State<Arc<Api>>,
    Extension(sender): Extension<Sender>,
    Path(Named { id }): Path<Named>,
    body: Result<Bytes, BytesRejection>,
) -> Result<Json<Value>, Refusal> {
    let body = body.map_err(|refused| {
        Refusal(
            refused.status(),
            format!("the body must be whole, and at most {MAX_BODY_MEGABYTES} MB"),
        )
    })?;
    let tenant = api.library.config().microsoft.tenant_id;
    let read = tokio::task::spawn_blocking(move || item::read(&id, &body, tenant))
        .await
        .map_err(anyhow::Error::from)?;
    let item = read.map_err(|problem| {
        Refusal(
            StatusCode::BAD_REQUEST,
            format!("{problem:#}. If this item was stored before, it is unchanged, until it expires or a full upload ends without it"),
        )
    })?;
    if api.library.snapshot().policy.excludes(&sender.source, &item.path) {
        api.items.discard_item(&sender.source, &item.id).await?;
        return Ok(Json(json!({ "id": item.id, "path": item.path, "excluded": true })));
    }
    api.items.put_item(&sender.source, &item, sender.lifetime).await??;
    Ok(Json(json!({ "id": item.id, "path": item.path })))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Deletion {
    version: Option<i64>,
}

async fn delete_item(
    State(api): State<Arc<Api>>,
    Extension(sender): Extension<Sender>,
    Path(Named { id }): Path<Named>,
    deletion: Result<Query<Deletion>, QueryRejection>,
) -> Result<StatusCode, Refusal> {
    let Query(deletion) = deletion.map_err(|refused| Refusal(StatusCode::BAD_REQUEST, refused.body_text()))?;
    item::check_id(&id).map_err(|problem| Refusal(StatusCode::BAD_REQUEST, problem.to_string()))?;
    api.items
        .delete_item(&sender.source, &id, deletion.version, sender.lifetime)
        .await??;
    Ok(StatusCode::NO_CONTENT)
}

async fn begin_upload(
    State(api): State<Arc<Api>>,
    Extension(sender): Extension<Sender>,
) -> Result<Json<Value>, Refusal> {
    Ok(Json(json!({ "id": api.items.begin_upload(&sender.source).await? })))
}

async fn finish_upload(
    State(api): State<Arc<Api>>,
    Extension(sender): Extension<Sender>,
    Path(Named { id }): Path<Named>,
) -> Result<Json<Value>, Refusal> {
    Ok(Json(
        json!({ "removed": api.items.finish_upload(&sender.source, &id).await?? }),
    ))
}
