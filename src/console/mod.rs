//! The operator's pages, on `admin_listen`. They show confidential text, so every one needs a sign-in.

mod audit;
mod chart;
mod document;
mod documents;
mod gaps;
mod oversharing;
mod overview;
mod page;
mod rehearse;
mod session;
mod verified;

use std::sync::Arc;

use axum::{
    Router,
    extract::{Path, State},
    middleware::from_fn_with_state,
    routing::{get, post},
};
use include_dir::{Dir, include_dir};

pub use self::session::sign_in_link;
use crate::{
    answer::Answerer,
    web::{self, Site},
};

static ASSETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/console/assets");

type Shared = State<Arc<Answerer>>;

pub fn routes(answerer: Arc<Answerer>) -> Router {
    Router::new()
        .route("/", get(overview::show))
        .route("/documents", get(documents::list))
        .route("/documents/{id}", get(document::show))
        .route("/documents/{id}/recall", post(document::recall))
        .route("/oversharing", get(oversharing::show))
        .route("/gaps", get(gaps::show))
        .route("/gaps/export", post(gaps::export))
        .route("/gaps/done", post(gaps::done))
        .route("/gaps/send", get(gaps::offer_desks).post(gaps::send))
        .route("/verified", get(verified::list))
        .route("/verified/new", get(verified::new))
        .route("/verified/{id}", get(verified::show).post(verified::save))
        .route("/verified/{id}/remove", post(verified::remove))
        .route("/rehearse", get(rehearse::blank).post(rehearse::run))
        .route("/audit", get(audit::show))
        .route("/audit/export", post(audit::export))
        .route("/sign-out", post(session::sign_out))
        .route_layer(from_fn_with_state(answerer.clone(), session::require))
        .route("/sign-in", get(session::offer).post(session::sign_in))
        .route(
            "/assets/{name}",
            get(async |Path(name): Path<String>| web::asset(&ASSETS, &name)),
        )
        .layer(from_fn_with_state(Site::Console, web::guard))
        .with_state(answerer)
}
