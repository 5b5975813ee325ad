//! What Citewell sends to others, word for word: prompts, activities and manifests.
//!
//! After an intended change, run `INSTA_UPDATE=always cargo test snapshots` and read the difference.

use itertools::Itertools;
use serde_json::Value;

use crate::{
    cloud::teams::Kind,
    sample::*,
    stage::{PERSONAL, Stage},
};

/// Compares values as JSON, without what differs from run to run.
fn check(name: &str, values: &[Value]) {
    assert!(!values.is_empty(), "nothing was sent for {name}");
    let text = values.iter().map(|value| format!("{value:#}")).join("\n");
    let filters = vec![
        (r"127\.0\.0\.1:\d+", "[cloud]"),
        (r#"("(replyToId|messageId)": )"[^"]*""#, r#"$1"[id]""#),
        (env!("CARGO_PKG_VERSION"), "[version]"),
    ];
    insta::with_settings!({ filters => filters, omit_expression => true, prepend_module_to_snapshot => false }, {
        insta::assert_snapshot!(name, text);
    });
}

/// The bodies of the calls whose path has `part`, since the last time that any were taken.
fn take_bodies(stage: &Stage, part: &str) -> Vec<Value> {
    let calls = std::mem::take(&mut stage.world().calls).into_iter();
    calls
        .filter(|call| call.path.contains(part))
        .map(|call| call.body)
        .collect()
}

/// Without typing indicators, whose number depends on timing.
fn take_activities(stage: &Stage) -> Vec<Value> {
    let mut activities = take_bodies(stage, "/activities");
    activities.retain(|activity| activity["type"] == "message");
    activities
}

#[tokio::test]
async fn prompts() {
    let stage = Stage::with_model(|_| {}).await;
    stage.ask(ENGINEER, PERSONAL, TRAVEL.question).await;
    take_bodies(&stage, "/llm/");
    stage
        .world()
        .script
        .plans("Who approves train tickets?", "approval of train tickets")
        .quotes("full", &["A team lead approves all train tickets."])
        .writes(&[("A team lead does.", 1)]);
    stage.ask(ENGINEER, PERSONAL, "Who approves them?").await;
    check("prompts_for_a_follow_up", &take_bodies(&stage, "/llm/"));
}

#[tokio::test]
async fn activities() {
    let mut stage = Stage::new().await;
    stage.configure("[teams]", "[teams]\nrecall = 'edit'");
    stage.serve().await;
    let chat = stage.room(Kind::Chat, &[ENGINEER, ACCOUNTANT]);
    stage.ask(ENGINEER, chat, TRAVEL.question).await;
    check("answer_in_a_room", &take_activities(&stage));
    stage.ask(ACCOUNTANT, chat, FORECAST.question).await;
    check("notice_and_private_answer", &take_activities(&stage));
    stage
        .ask(ENGINEER, PERSONAL, "Which train agency has wheelchairs?")
        .await;
    check("closest_passage", &take_activities(&stage));
    stage.ask(ENGINEER, PERSONAL, "Where do penguins hibernate?").await;
    check("no_answer", &take_activities(&stage));
    std::fs::remove_file(stage.path(TRAVEL.path)).unwrap();
    let is_edited = async || stage.world().calls.iter().any(|call| call.is_amendment());
    stage.until("the recall", is_edited).await;
    check("recall", &take_activities(&stage));
}

#[tokio::test]
async fn manifests() {
    let stage = Stage::new().await;
    let files = async |options| {
        let files = stage.package(options).await.into_iter();
        // The translations repeat the files in `appPackage`.
        let kept = files.filter(|(name, _)| !["es.json", "fr.json", "de.json"].contains(&name.as_str()));
        vec![Value::from_iter(kept)]
    };
    check("package_of_the_bot", &files(&[]).await);
    stage.configure("[teams]", "[copilot]\nauth_reference_id = 'reference'\n[teams]");
    check("package_with_the_agent", &files(&[]).await);
    check(
        "package_of_the_rest_agent",
        &files(&["--only", "agent", "--plugin", "api"]).await,
    );
}
