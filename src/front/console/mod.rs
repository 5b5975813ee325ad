//! The operator's pages, on `admin_listen`. They show confidential text, so every one needs a sign-in.

mod audit;
mod chart;
mod content;
mod document;
mod documents;
mod gaps;
mod names;
mod oversharing;
mod overview;
mod page;
mod rehearse;
mod roles;
mod rooms;
mod session;
mod sign_in;
mod store;
mod unsent;
mod usage;
mod verified;

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use axum::{
    Router,
    extract::{Path, Request, State},
    http::StatusCode,
    middleware::{Next, from_fn_with_state, map_response},
    response::Response,
    routing::{get, post},
};
use include_dir::{Dir, include_dir};
use moka::future::Cache;

pub use self::{sign_in::sign_in_link, store::ConsoleStore};
use super::web::{self, Site};
use crate::{chat::Bot, config::Role, microsoft::SignIn, models::ModelLoader};

static ASSETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/front/console/assets");

/// What all requests share.
struct Console {
    bot: Arc<Bot>,
    store: ConsoleStore,
    loader: Arc<ModelLoader>,
    entra: SignIn,
    /// The latest results, so that going back to one asks nothing again.
    rehearsals: Cache<uuid::Uuid, Arc<rehearse::Played>>,
}

type Shared = State<Arc<Console>>;

pub fn routes(bot: Arc<Bot>, store: ConsoleStore, loader: Arc<ModelLoader>) -> Result<Router> {
    let console = Arc::new(Console {
        entra: SignIn::new(bot.library().tenant()?, &bot.library().config().microsoft),
        rehearsals: Cache::builder()
            .time_to_live(Duration::from_mins(30))
            .max_capacity(200)
            .build(),
        bot,
        store,
        loader,
    });
    let only = |role: Role, routes: Router<Arc<Console>>| {
        routes.route_layer(from_fn_with_state((console.clone(), role), roles::require))
    };
    let for_operators = Router::new()
        .route("/", get(overview::show))
        .route("/documents", get(documents::list))
        .route("/documents/{id}", get(document::show))
        .route("/documents/{id}/recall", post(document::recall))
        .route("/oversharing", get(oversharing::show))
        .route("/usage", get(usage::show))
        .route("/usage/export", post(usage::export))
        .route("/rooms", get(rooms::show))
        .route("/rehearse", get(rehearse::blank).post(rehearse::run))
        .route("/rehearse/{id}", get(rehearse::result));
    let for_editors = Router::new()
        .route("/content", get(content::show))
        .route("/content/dismiss", post(content::dismiss))
        .route("/gaps", get(gaps::show))
        .route("/gaps/export", post(gaps::export))
        .route("/gaps/done", post(gaps::done))
        .route("/gaps/send", get(gaps::offer_desks).post(gaps::send))
        .route("/verified", get(verified::list))
        .route("/verified/new", get(verified::new))
        .route("/verified/{id}", get(verified::show).post(verified::save))
        .route("/verified/{id}/remove", post(verified::remove));
    let for_auditors = Router::new()
        .route("/audit", get(audit::show))
        .route("/audit/export", post(audit::export));
    Ok(only(Role::Operator, for_operators)
        .merge(only(Role::Editor, for_editors))
        .merge(only(Role::Auditor, for_auditors))
        .route("/sign-in", get(sign_in::offer).post(sign_in::by_link))
        .route("/sign-in/entra", get(sign_in::begin))
        .route("/sign-in/done", get(sign_in::finish))
        .route("/sign-out", post(sign_in::sign_out))
        .route(
            "/assets/{name}",
            get(async |Path(name): Path<String>| web::asset(&ASSETS, &name)),
        )
        .fallback(async || StatusCode::NOT_FOUND)
        .layer(map_response(page::explain_refusal))
        .layer(from_fn_with_state(console.clone(), guard))
        .with_state(console))
}

async fn guard(State(console): Shared, request: Request, next: Next) -> Response {
    let url = console
        .bot
        .library()
        .config()
        .console
        .as_ref()
        .map(|console| (*console.url).clone());
    web::guard(Site::Console(url), request, next).await
}
