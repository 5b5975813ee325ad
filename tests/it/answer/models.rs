//! Fetching the models, doing without the judge, and what the judge reads.

use std::{fs, path::PathBuf, sync::Arc};

use axum::{
    Router,
    extract::{Path, State},
    http::{HeaderMap, StatusCode},
    routing::get,
};
use citewell_models::{Announce, Bundle, Download, Judge, JudgeSize, ModelCache, Pair};
use parking_lot::Mutex;

use crate::{
    sample::*,
    stage::{PERSONAL, Stage, only},
};

/// The user's own cache, which has the bundle on return.
async fn cache_with(bundle: Bundle) -> ModelCache {
    let cache = ModelCache::new(None);
    cache
        .fetch(bundle, &Download::new(Announce::Log, citewell::http::client_for))
        .await
        .unwrap();
    cache
}

/// Has the English pair and no judge. Each download of weights stops halfway unless it asks for a range.
struct Hub {
    folder: PathBuf,
    resumed: Mutex<usize>,
}

async fn file(
    State(hub): State<Arc<Hub>>,
    Path((owner, name, revision, file)): Path<(String, String, String, String)>,
    headers: HeaderMap,
) -> (StatusCode, Vec<u8>) {
    if owner == "google" {
        return (StatusCode::NOT_FOUND, vec![]);
    }
    let mut bytes = fs::read(hub.folder.join(owner).join(name).join(revision).join(&file)).unwrap();
    let start = headers
        .get("range")
        .map(|range| range.to_str().unwrap().trim_matches(|c: char| !c.is_numeric()));
    match start
        .map(|start| start.parse::<usize>().unwrap())
        .filter(|start| *start > 0)
    {
        Some(start) => {
            *hub.resumed.lock() += 1;
            (StatusCode::PARTIAL_CONTENT, bytes.split_off(start))
        }
        None => {
            bytes.truncate(if file.ends_with("safetensors") {
                bytes.len() / 2
            } else {
                bytes.len()
            });
            (StatusCode::OK, bytes)
        }
    }
}

#[tokio::test]
async fn a_broken_download_resumes_and_without_its_judge_the_bot_still_answers() {
    let hub = Arc::new(Hub {
        folder: cache_with(Bundle::Pair(Pair::English)).await.0,
        resumed: Mutex::new(0),
    });
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let mut stage = Stage::new().await;
    stage.environment.extend([
        ("HF_ENDPOINT", format!("http://{}", listener.local_addr().unwrap())),
        ("CITEWELL_MODELS", stage.path("models").display().to_string()),
    ]);
    let routes = Router::new()
        .route("/{owner}/{name}/resolve/{revision}/{file}", get(file))
        .with_state(hub.clone());
    tokio::spawn(async { axum::serve(listener, routes).await });
    stage.configure("\"keyword\"", "'local'");

    let indexed = stage.run(&["index"]).await;
    assert!(
        indexed.code == 0 && indexed.err.contains("530.02 MB to download"),
        "{indexed:?}"
    );
    assert_eq!(*hub.resumed.lock(), 2);
    assert!(
        stage
            .run(&["doctor"])
            .await
            .ok()
            .contains("citewell models fetch large-judge")
    );
    stage.serve().await;
    assert!(only(stage.ask(ENGINEER, PERSONAL, TRAVEL.question).await).shows(TRAVEL));
    assert!(stage.metrics().await.contains("citewell_judge_loaded 0\n"));
}

#[tokio::test]
async fn the_judge_tells_a_stated_fact_from_a_missing_one_and_points_at_its_sentence() {
    let cache = cache_with(Bundle::Judge(JudgeSize::Small)).await;
    let judge = Judge::load(&cache, JudgeSize::Small).await.unwrap();
    let sentences = [
        "The car park is behind the main building.",
        "Visitors can park for up to three hours.",
    ];
    let read = |question: &str| {
        judge.read(
            question.into(),
            "Office guide".into(),
            sentences.map(String::from).into(),
        )
    };
    let stated = read("How long can visitors park?").await.unwrap();
    let missing = read("How much does parking cost?").await.unwrap();
    assert!(stated.verdict > 3.5 && missing.verdict < 1.0, "{stated:?} {missing:?}");
    assert!(stated.shares[1] > 0.5, "{stated:?}");
}

#[tokio::test]
async fn passages_are_found_by_their_old_vectors_while_the_embedder_changes() {
    let mut stage = Stage::new().await;
    stage.configure("\"keyword\"", "'local'\njudge = 'none'\nmodels = 'small'");
    stage.write("staff/pets.md", "Dogs are welcome in the office on Fridays.");
    stage.index().await;
    stage.configure("'small'", "'english'");
    // While another process holds the lock, `ask` embeds nothing again.
    let lock = citewell::ingest::StateLock::take(&stage.config()).unwrap();
    assert_has(&stage.reply("Which day are pets allowed?").await, &["Fridays"], &[]);
    let store = citewell::store::Store::open(&stage.config()).await.unwrap();
    assert!(
        !store
            .documents
            .has_vectors_from(Pair::English.embedder_id())
            .await
            .unwrap()
    );
    drop(lock);
    stage.serve().await;
    let is_done = async || {
        !store
            .documents
            .has_vectors_from(Pair::Small.embedder_id())
            .await
            .unwrap()
    };
    stage.until("the new vectors", is_done).await;
}

#[tokio::test]
async fn a_few_foreign_files_are_found_by_their_words_and_leave_the_english_models_in_use() {
    let stage = Stage::new().await;
    stage.configure("\"keyword\"", "'local'\njudge = 'none'");
    stage.write("staff/pets.md", "Dogs are welcome in the office on Fridays.");
    stage.write(
        "staff/reisen.md",
        "Die Reisekostenabrechnung ist binnen vier Wochen bei der Buchhaltung einzureichen.",
    );
    assert_has(&stage.reply("Which day are pets allowed?").await, &["Fridays"], &[]);
    assert_has(
        &stage
            .reply("Wann geht die Abrechnung der Reisekosten an die Buchhaltung?")
            .await,
        &["vier Wochen"],
        &[],
    );
    assert_has(&stage.run(&["doctor"]).await.ok(), &["the english models"], &[]);
}
