//! Trying a model before trusting it.

use serde_json::json;

use super::*;
use crate::{
    cloud::{Mishap, llm::selection},
    sample::*,
    stage::Stage,
};

#[tokio::test]
async fn doctor_says_whether_the_model_is_fit_and_sends_only_the_sample() {
    let stage = Stage::with_model(|_| {}).await;
    let verdict = async || {
        let report = stage.run(&["doctor"]).await.out;
        report
            .lines()
            .find(|line| line.contains("Language model"))
            .unwrap()
            .to_owned()
    };
    assert_has(
        &verdict().await,
        &["is not fit", "1 right and 0 wrong", "can't tell"],
        &[],
    );

    const ANSWERS: [(&str, &str, &str); 4] = [
        (
            "nicked",
            "device lost or stolen",
            "Call the service desk within two hours",
        ),
        ("Berlin", "hotel allowance Berlin", "Berlin"),
        ("present", "gift for a customer", "Gift for a customer"),
        (
            "Passwort",
            "password length",
            "Passwords must be at least 14 characters long.",
        ),
    ];
    let known = |input: &Value| {
        ANSWERS
            .into_iter()
            .find(|(word, ..)| input["asked"]["question"].to_string().contains(word))
    };
    stage
        .world()
        .script
        .on(
            "plan",
            move |input| json!({ "question": known(input).map_or("lunch", |(_, search, _)| search), "searches": [] }),
        )
        .on("select", move |input| {
            selection(input, "full", known(input).map(|(.., quotation)| quotation).as_slice())
        })
        .rejects("after");
    assert_has(&verdict().await, &["scripted is fit", "5 right"], &[]);
    assert_has(&all_sent(&stage), &["Lisbon"], &[TRAVEL.marker, WIFI.marker]);

    stage.world().fail(1, is_model, Mishap::Status(401));
    assert_has(&verdict().await, &["status_401", "LLM_API_KEY"], &[]);
    stage.world().fail(1, is_model, Mishap::Status(404));
    assert_has(
        &verdict().await,
        &["status_404", "no such address or model"],
        &["LLM_API_KEY"],
    );
    stage.configure("engine = 'llm'", "engine = 'keyword'");
    assert_has(&verdict().await, &["It isn't used"], &[]);
}

/// The scripted check passes every sentence, so these figures are those of the code's part alone.
#[tokio::test]
async fn code_alone_keeps_faithful_sentences_and_drops_most_wrong_figures() {
    let stage = Stage::with_model(|_| {}).await;
    let pairs = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/faithfulness.jsonl");
    let report = stage.run(&["eval", "--faithfulness", pairs]).await.ok();
    let share = |group: &str| -> f64 {
        let rest = report
            .lines()
            .find_map(|line| line.strip_prefix(&format!("  {group}  ")));
        rest.unwrap().split_whitespace().next().unwrap().parse().unwrap()
    };
    assert!(
        share("Faithful, kept") >= 0.97 && share("Errors, dropped: figure") >= 0.5,
        "{report}"
    );
}
