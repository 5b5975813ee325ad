//! The usage report, on the command line and in the console.

use jiff::ToSpan;
use serde_json::json;

use crate::{
    cloud::teams::Kind,
    sample::*,
    stage::{PERSONAL, Stage},
};

on_both_back_ends!(it_counts_each_question_once_and_names_no_asker);

async fn it_counts_each_question_once_and_names_no_asker(mut stage: Stage) {
    stage.serve().await;
    let today = citewell::store::today();
    let earlier = today - 40.days();
    stage.ask(ENGINEER, PERSONAL, TRAVEL.question).await;
    stage.ask(ENGINEER, PERSONAL, WIFI.question).await;
    stage
        .sql(&format!(
            "UPDATE audit SET sent_at = {}",
            citewell::store::midnight(earlier).as_millisecond() + 1000
        ))
        .await;
    for person in [ENGINEER, ACCOUNTANT, CONTROLLER] {
        stage.ask(person, PERSONAL, "Where do zeppelins moor?").await;
    }
    // A notice in the room and a private answer are one question.
    stage
        .ask(
            ACCOUNTANT,
            stage.room(Kind::Chat, &[ACCOUNTANT, ENGINEER]),
            FORECAST.question,
        )
        .await;
    stage.ask(ENGINEER, PERSONAL, "Hello").await;
    stage
        .send(&stage.with_file(CONTROLLER, "", "notes.md", "Nobody sails."))
        .await;
    stage.ask(ENGINEER, PERSONAL, TRAVEL.question).await;
    stage.vote(ENGINEER, "like").await;

    let usage = async |options: &[&str]| stage.run(&[&["report", "usage"], options].concat()).await;
    let figures = async |options: &[&str]| {
        let report = usage(&[&["--json"], options].concat()).await.json();
        json!(
            [
                "questions",
                "people",
                "returning_people",
                "answered",
                "not_found",
                "thumbs_up"
            ]
            .map(|name| &report[name])
        )
    };
    let since = ["--since", &earlier.to_string()];
    assert_eq!(figures(&[]).await, json!([5, 3, 0, 2, 3, 1]));
    // The second time, the earlier day's sums have been kept.
    for _ in 0..2 {
        assert_eq!(figures(&since).await, json!([7, 3, 1, 4, 3, 1]));
    }
    assert_eq!(
        figures(&["--until", &earlier.to_string()]).await,
        json!([2, 1, 0, 2, 0, 0])
    );
    assert_eq!(
        figures(&["--since", "1990-01-01", "--until", "1990-12-31"]).await,
        json!([0, 0, 0, 0, 0, 0])
    );

    let whole = usage(&[&since[..], &["--json"]].concat()).await.json();
    assert_eq!(
        whole["topics"],
        json!([{ "topic": "zeppelins moor", "questions": 3, "people": 3 }])
    );
    assert_eq!(
        (&whole["documents"][0]["path"], &whole["documents"][0]["answers"]),
        (&json!("travel policy.md"), &json!(2))
    );
    let operator = stage.operator().await;
    let csv = usage(&[&since[..], &["--csv"]].concat()).await.ok();
    assert_has(
        &csv,
        &[&format!("day,{today},questions,5"), "lobby: wifi.md,answers,1"],
        &[],
    );
    let exported = operator.result_of("/usage/export", &[("since", since[1])]).await;
    assert_eq!(
        exported.trim_start_matches('\u{feff}'),
        csv.trim_start_matches('\u{feff}')
    );
    for output in [
        whole.to_string(),
        csv,
        usage(&since).await.ok(),
        operator.read(&format!("/usage?since={earlier}")).await,
    ] {
        assert_has(
            &output,
            &["zeppelins moor"],
            &["Person ", &object_id(ENGINEER).to_string()],
        );
    }

    usage(&["--since", "last week"]).await.fails(2, &["2027-03-31"]);
    assert_has(
        &operator.read("/usage?since=2027-02-01&until=2027-01-01").await,
        &["ends before it begins"],
        &[],
    );
}
