//! `GET /metrics`, and the figures that are read from the store when it is asked for.

use std::time::Duration;

use anyhow::Result;
use axum::{
    Router,
    http::{HeaderMap, StatusCode},
    routing::get,
};
use itertools::Itertools;
use jiff::Timestamp;
use metrics::gauge;
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};

use crate::{app::AppState, front::web, store::DocumentCount};

const BUCKETS: [f64; 12] = [0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0, 60.0];

pub fn install() -> Result<PrometheusHandle> {
    let recorder = PrometheusBuilder::new().set_buckets(&BUCKETS)?.install_recorder()?;
    let samples = recorder.clone();
    // Samples pile up until they are sorted into buckets, which must not depend on anyone scraping.
    tokio::spawn(async move {
        loop {
            tokio::time::sleep(Duration::from_secs(10)).await;
            samples.run_upkeep();
        }
    });
    metrics::counter!("citewell_label_failures_total", "cause" => "unknown").increment(0);
    Ok(recorder)
}

pub fn routes(recorder: PrometheusHandle, app: AppState) -> Router {
    let scrape = async move |headers: HeaderMap| {
        // `/metrics` has no sign-in, so it refuses requests that come through the console's proxy.
        if app
            .library
            .config()
            .console
            .as_ref()
            .is_some_and(|console| console.url.scheme() == "https" && web::is_for(&console.url, &headers))
        {
            return Err(StatusCode::NOT_FOUND);
        }
        gauge!("citewell_store_up").set(u8::from(measure(&app).await.is_ok() && app.store.health.is_up()));
        Ok(recorder.render())
    };
    Router::new().route("/metrics", get(scrape))
}

async fn measure(app: &AppState) -> Result<()> {
    let document_counts = app.library.documents.document_counts().await?;
    let states = app.library.documents.sources().await?;
    gauge!("citewell_inbox_depth").set(app.store.turns.inbox_depth().await? as f64);
    gauge!("citewell_purview_queue").set(app.store.purview_queue.backlog().await?.0 as f64);
    gauge!("citewell_judge_loaded").set(u8::from(app.loader.judge().is_some()));
    let running = app.store.replicas.settings_statuses().await?;
    gauge!("citewell_config_refused").set(u8::from(running.iter().any(|status| status.refusal.is_some())));
    gauge!("citewell_config_needs_restart").set(u8::from(running.iter().any(|status| !status.need_restart.is_empty())));
    gauge!("citewell_config_differs").set(u8::from(!running.iter().map(|status| &status.in_force).all_equal()));
    for name in app.library.config().sources.iter().map(|source| &source.name) {
        let count = |indexed: bool| {
            DocumentCount::sum(&document_counts, |count_row| {
                count_row.source == *name && count_row.is_indexed() == indexed
            }) as f64
        };
        let state = states.get(name).cloned().unwrap_or_default();
        let source = [("source", name.clone())];
        let age = state
            .synced_at
            .map_or(f64::INFINITY, |at| Timestamp::now().duration_since(at).as_secs_f64());
        gauge!("citewell_documents_indexed", &source).set(count(true));
        gauge!("citewell_documents_held", &source).set(count(false));
        gauge!("citewell_source_withheld", &source).set(u8::from(state.error.is_some()));
        gauge!("citewell_last_sync_age_seconds", &source).set(age);
    }
    Ok(())
}
