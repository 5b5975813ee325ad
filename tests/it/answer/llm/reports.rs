//! The model tells what is asked for, and code works it out.

use itertools::Itertools;
use serde_json::{Value, json};

use super::{all_sent, sent, steps};
use crate::{cloud::llm::selection, sample::*, stage::Stage};

const QUESTION: &str = "how much stuff have we got up in Leeds";

fn plans(stage: &Stage, plan: Value) {
    stage.world().script.on("plan", move |_| plan.clone());
}

fn fills_in(stage: &Stage, depot: &'static str, column: &'static str) {
    plans(
        stage,
        json!({ "question": "What is the total stock in Leeds?", "searches": ["stock by depot"], "kind": "calculate" }),
    );
    let filter = json!({ "column": "Depot", "test": "is", "values": [depot] });
    let query = json!({ "table": 1, "filters": [filter], "operation": "sum", "column": column });
    stage.world().script.on("query", move |_| json!({ "queries": [query] }));
}

#[tokio::test]
async fn code_checks_the_models_query_and_does_the_arithmetic() {
    let stage = Stage::with_model(|stage| stage.write("staff/parts.csv", STOCK)).await;
    fills_in(&stage, "leeds", "Stock");
    assert_has(
        &stage.reply(QUESTION).await,
        &["**Sum of Stock where Depot is Leeds: 1,240**"],
        &[],
    );
    assert_eq!(steps(&stage), ["plan", "query"]);
    for (depot, column) in [("Hull", "Stock"), ("Leeds", "Weight"), ("Leeds", "Part")] {
        fills_in(&stage, depot, column);
        assert_has(
            &stage.reply(QUESTION).await,
            &["I can't calculate that"],
            &["Hull", "Weight"],
        );
    }
}

#[tokio::test]
async fn a_table_above_the_ceiling_is_calculated_without_the_model() {
    let stage = Stage::with_model(|stage| {
        stage.configure(
            "[[source.rule]]",
            "[[source.rule]]\nglob = '*.csv'\nlabel = 'Confidential'\n[[source.rule]]",
        );
        stage.write("staff/parts.csv", STOCK);
    })
    .await;
    fills_in(&stage, "Leeds", "Stock");
    assert_has(&stage.reply("What is the total stock in Leeds?").await, &["1,240"], &[]);
    assert_has(&stage.reply(QUESTION).await, &["I can't calculate that", "parts"], &[]);
    assert_has(&all_sent(&stage), &[], &["Funnel", "York", "parts.csv"]);
}

#[tokio::test]
async fn a_figure_taken_from_another_table_brings_that_tables_label() {
    let stage = Stage::with_model(|stage| {
        stage.configure(
            "[[source.rule]]",
            "[[source.rule]]\nglob = 'reserve.csv'\nlabel = 'General'\n[[source.rule]]",
        );
        stage.write("staff/parts.csv", STOCK);
        stage.write("staff/reserve.csv", "Part,Depot,Stock\nVane,Leeds,317\nMast,York,11\n");
    })
    .await;
    fills_in(&stage, "Leeds", "Stock");
    let filter = json!({ "column": "Stock", "test": ">", "values": ["317"] });
    let query = json!({ "table": 1, "filters": [filter], "operation": "count" });
    stage.world().script.on("query", move |_| json!({ "queries": [query] }));
    let answer = stage
        .answer(None, "How many parts have more stock than our largest reserve?")
        .await;
    assert_has(&answer.to_string(), &["is above 317: 1", "General"], &[]);
}

#[tokio::test]
async fn the_model_reads_for_each_side_of_a_comparison() {
    let (oak, elm) = ("Oak needs 30 days of notice.", "Elm needs 90 days of notice.");
    let stage = Stage::with_model(|stage| {
        stage.write("staff/Oak.md", oak);
        stage.write("staff/Elm.md", elm);
    })
    .await;
    plans(
        &stage,
        json!({ "question": "Compare notice", "searches": [], "kind": "compare", "things": ["Oak", "Elm"], "point": "notice" }),
    );
    stage.world().script.on("select", move |input| {
        let is_oak = input["asked"]["question"].as_str().unwrap().contains("Oak");
        selection(input, "full", &[if is_oak { oak } else { elm }])
    });
    let reply = stage.reply("who can we drop quicker, Oak or Elm").await;
    let places = ["*Oak*", oak, "*Elm*", elm].map(|part| reply.find(part));
    assert!(places[0].is_some() && places.is_sorted(), "{reply}");
}

#[tokio::test]
async fn a_summary_reads_a_long_document_to_its_end_and_rests_on_its_own_sentences() {
    const LAST: &str = "The mast is lowered in a storm.";
    let mut sections = (1..=400)
        .map(|number| format!("## Step {number}\n\nCheck bolt {number} of the frame, and write down what you find.\n"));
    let manual = format!("# Mast manual\n\n{}\n## Storms\n\n{LAST}\n", sections.join("\n"));
    let stage = Stage::with_model(|stage| stage.write("staff/Mast manual.md", manual)).await;
    stage
        .world()
        .script
        .on("pick", |input| selection(input, "full", &[LAST]))
        .writes(&[("Lower the mast in a storm.", 1)]);
    assert_has(
        &stage.reply("Summarise the mast manual").await,
        &["Lower the mast in a storm. [1]"],
        &[],
    );
    assert_has(&sent(&stage, &["pick"]), &["bolt 1 ", "bolt 200 ", LAST], &[]);
    assert_has(&sent(&stage, &["summarise"]), &[LAST], &["bolt"]);
}
