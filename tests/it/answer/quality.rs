//! The sample company's questions guard each way of answering. The local engine fetches its models on first use.

use serde_json::Value;

use crate::{sample::*, stage::Stage};

const DATA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/data");
const FIGURES: [&str; 4] = ["answers_right", "answer_found", "answer_shown", "abstained"];

async fn sample_company(settings: &str) -> Stage {
    let stage = Stage::new().await;
    let sample = include_str!("../../../data/citewell.toml").replace("\"documents/", &format!("\"{DATA}/documents/"));
    stage.write("citewell.toml", format!("{sample}\n[answers]\n{settings}"));
    stage.write("labels.json", include_str!("../../../data/labels.json"));
    stage
}

/// With `settings` under `[answers]`, each of [`FIGURES`] must reach its place in `least`.
async fn assert_figures(settings: &str, least: [f64; 4]) {
    let stage = sample_company(settings).await;
    let run = stage.run(&["eval", "--json", &format!("{DATA}/questions.jsonl")]).await;
    assert!(!run.err.contains("warning"), "{}", run.err);
    let figures: Value = run.json()["figures"].take();
    println!("{settings}: {figures}");
    assert!(
        FIGURES
            .iter()
            .zip(least)
            .all(|(name, least)| figures[name].as_f64().unwrap() >= least),
        "{figures}"
    );
}

#[tokio::test]
async fn the_sample_has_no_contradiction_that_would_reach_a_reply() {
    for (settings, most_doubtful) in [("engine = 'keyword'", 0), ("judge = 'none'", 3)] {
        let stage = sample_company(settings).await;
        let report = stage.run(&["report", "content", "--json"]).await.json();
        let listed = report["contradictions"].as_array().unwrap();
        assert!(
            listed.len() <= most_doubtful && listed.iter().all(|pair| pair["why"].is_string()),
            "{report}"
        );
        let answer = stage
            .run(&["ask", "How soon should a grievance investigation finish?"])
            .await;
        assert_has(&answer.ok(), &["20 working days"], &["different figure"]);
    }
}

#[tokio::test]
async fn the_keyword_engine_holds_its_figures() {
    assert_figures("engine = 'keyword'", [0.9, 0.37, 0.63, 0.93]).await;
}

#[tokio::test]
async fn the_local_engine_without_a_judge_holds_its_figures() {
    assert_figures("judge = 'none'", [0.93, 0.41, 0.8, 0.93]).await;
}

#[tokio::test]
async fn the_small_judge_holds_its_figures() {
    assert_figures("judge = 'small'", [0.9, 0.52, 0.8, 0.93]).await;
}

#[tokio::test]
#[ignore = "downloads 3 GB"]
async fn the_large_judge_holds_its_figures() {
    assert_figures("judge = 'large'", [0.94, 0.65, 0.87, 0.93]).await;
}

#[tokio::test]
async fn meaning_finds_what_words_cannot_and_text_is_embedded_only_once() {
    let mut stage = Stage::new().await;
    stage.configure(
        "\"keyword\"",
        "'local'\njudge = 'none'\nglossary = { HWB = 'bicycle allowance' }",
    );
    stage.write("staff/cycling.md", "The bicycle allowance is 300 euros a year.");
    stage.write("staff/pets.md", "Dogs are welcome in the office on Fridays.");
    stage.index().await;
    assert!(
        stage.answer(None, "Which day are pets allowed?").await["text"]
            .as_str()
            .unwrap()
            .contains("Fridays")
    );
    assert_eq!(
        stage.answer(Some(ENGINEER), "How much is the HWB?").await["citations"][0]["path"],
        "cycling.md"
    );
    assert_eq!(
        stage.answer(Some(ENGINEER), FORECAST.question).await["outcome"],
        "no_answer"
    );
    stage.serve().await;
    stage.publish(Document {
        label: Some(CONFIDENTIAL),
        ..TRAVEL
    });
    std::fs::rename(stage.path("staff/pets.md"), stage.path("lobby/animals.md")).unwrap();
    stage.write("staff/new.md", "Lockers take a coin.");
    let store = citewell::store::Store::open(&stage.config()).await.unwrap();
    let has = async |path: &str| !store.documents.documents_at(path).await.unwrap().is_empty();
    stage
        .until("the vectors", async || {
            has("new.md").await
                && has("animals.md").await
                && store.documents.unembedded("mpnet").await.unwrap().is_empty()
        })
        .await;
    assert!(stage.metrics().await.contains("citewell_passages_embedded_total 1\n"));
}
