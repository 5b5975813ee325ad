//! `serve`: the listeners, their limits, and an orderly stop.

mod faults;
mod gauges;
mod reload;
mod service;

use std::{net::SocketAddr, time::Duration};

use anyhow::{Context, Result};
use axum::{
    Router,
    http::StatusCode,
    routing::get,
    serve::{Listener, ListenerExt},
};
use citewell_models::Announce;
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::{
    net::{TcpListener, TcpStream},
    time::timeout,
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tower_http::{catch_panic::CatchPanicLayer, timeout::TimeoutLayer};

pub use self::service::Service;
use super::state::AppState;
use crate::{
    config::Config,
    front::{copilot, push, teams},
    ingest::StateLock,
    microsoft::Tenant,
    store::Front,
};

/// Longer than any handler's own deadline, so that it ends only a client that never finishes its request.
const REQUEST_TIME: Duration = Duration::from_secs(60);
/// Also the longest that a connection stays open between requests.
const HEADER_TIME: Duration = Duration::from_secs(20);
/// A process that is being replaced may hold the state for this long.
const PREDECESSOR_TIME: Duration = Duration::from_secs(25);
const LAST_REQUESTS: Duration = Duration::from_secs(2);

pub async fn serve(config: Config) -> Result<()> {
    let tenant = Tenant::new(&config)?;
    let stop = stop_signal()?;
    let public = bind(config.listen, "`listen`").await?;
    let admin = bind(config.admin_listen, "`admin_listen`").await?;
    let addresses = (public.local_addr()?, admin.local_addr()?);
    let recorder = gauges::install()?;
    let lock = StateLock::wait(&config, PREDECESSOR_TIME).await?;
    let app = AppState::open_announcing(config, Some(tenant), Announce::Log).await?;
    let service = Service::new(app.clone(), lock).await?;
    let admin_routes = service.console()?.merge(gauges::routes(recorder, app.clone()));
    let reloader = reload::Reloader::new(app.library, app.store.replicas);

    let closing = CancellationToken::new();
    let requests = tokio::spawn(listen(public, public_routes(&service)?, closing.clone()));
    tokio::spawn(listen(admin, admin_routes, closing.clone()));
    tracing::info!(listen = %addresses.0, admin_listen = %addresses.1, version = env!("CARGO_PKG_VERSION"), "listening");
    let start = async {
        service.warm_up().await?;
        service.open();
        stop.cancelled().await;
        tracing::info!("stopping");
        closing.cancel();
        // The background work goes on during the drain, since its heartbeat keeps other replicas from adopting the
        // turns.
        let _ = tokio::join!(service.drain(), timeout(LAST_REQUESTS * 10, requests));
        anyhow::Ok(())
    };
    let stopped_early = async {
        stop.cancelled().await;
        if service.is_open() {
            std::future::pending::<()>().await;
        }
    };
    let result = tokio::select! { result = start => result, () = stopped_early => Ok(()), result = service.run() => result, () = reloader.run() => Ok(()) };
    timeout(LAST_REQUESTS, async {
        tokio::join!(service.resign(), reloader.leave())
    })
    .await
    .ok();
    result
}

fn public_routes(service: &Service) -> Result<Router> {
    let ready = service.readiness();
    let readiness = async move || {
        if *ready.borrow() {
            (StatusCode::OK, "ready")
        } else {
            (StatusCode::SERVICE_UNAVAILABLE, "starting")
        }
    };
    let AppState { store, library, .. } = &service.app;
    Ok(teams::routes(service.inbox(Front::Teams)?)?
        .merge(copilot::routes(
            service.answerer.clone(),
            service.app.purview.clone(),
            store.audit_log.clone(),
            store.people.clone(),
            store.votes.clone(),
            service.readiness(),
        )?)
        .merge(push::routes(library.clone(), store.pushed_items.clone()))
        .route("/healthz", get(async || "alive"))
        .route("/readyz", get(readiness)))
}

/// `setting` names where the address came from.
pub async fn bind(address: SocketAddr, setting: &str) -> Result<TcpListener> {
    TcpListener::bind(address)
        .await
        .with_context(|| format!("can't listen on {address}: free that port, or change {setting}"))
}

pub async fn listen(listener: TcpListener, routes: Router, closing: CancellationToken) {
    let routes = routes
        .layer(TimeoutLayer::with_status_code(
            StatusCode::REQUEST_TIMEOUT,
            REQUEST_TIME,
        ))
        .layer(CatchPanicLayer::new());
    let mut listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
    let connections = TaskTracker::new();
    while let Some((stream, _)) = closing.run_until_cancelled(listener.accept()).await {
        connections.spawn(serve_connection(stream, routes.clone(), closing.clone()));
    }
    drop(listener);
    connections.close();
    connections.wait().await;
}

/// `axum::serve` would wait for a request's headers for ever.
async fn serve_connection(stream: TcpStream, routes: Router, closing: CancellationToken) {
    let mut http = hyper::server::conn::http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEADER_TIME);
    let mut connection = std::pin::pin!(http.serve_connection(TokioIo::new(stream), TowerToHyperService::new(routes)));
    if closing.run_until_cancelled(connection.as_mut()).await.is_none() {
        connection.as_mut().graceful_shutdown();
        connection.await.ok();
    }
}

#[cfg(unix)]
pub fn stop_on(kind: tokio::signal::unix::SignalKind, stop: &CancellationToken) -> Result<()> {
    let mut signal = tokio::signal::unix::signal(kind)?;
    let stop = stop.clone();
    tokio::spawn(async move { signal.recv().await.map(|()| stop.cancel()) });
    Ok(())
}

/// Is cancelled by SIGTERM or Ctrl-C.
pub fn stop_signal() -> Result<CancellationToken> {
    let stop = CancellationToken::new();
    #[cfg(unix)]
    stop_on(tokio::signal::unix::SignalKind::terminate(), &stop)?;
    let interrupted = stop.clone();
    tokio::spawn(async move { tokio::signal::ctrl_c().await.map(|()| interrupted.cancel()) });
    Ok(stop)
}
