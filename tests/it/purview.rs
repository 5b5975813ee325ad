//! Purview's policies on questions, and its record of questions and answers.

use std::time::Duration;

use serde_json::{Value, json};

use crate::{
    chat::experts::{open_desk, press},
    cloud::{
        Call, Mishap,
        purview::{CARD, restriction},
        teams::{Kind, Post},
    },
    copilot::tool,
    sample::*,
    stage::{PERSONAL, Stage, only},
};

on_both_back_ends!(records_wait_for_billing_and_survive_a_kill);

const INLINE: Option<&str> = Some("evaluateInline");
const OFFLINE: Option<&str> = Some("evaluateOffline");
const POLICY: &str = "data loss prevention policy";
const OUTAGE: &str = "right now";

fn enable(stage: &Stage, mode: Option<&'static str>) {
    stage.configure("[labels]", "[purview]\nenabled = true\n[labels]");
    stage.world().purview.mode = mode;
}

async fn serving(mode: Option<&'static str>) -> Stage {
    let mut stage = Stage::new().await;
    enable(&stage, mode);
    stage.serve().await;
    stage
}

fn with_card() -> String {
    format!("{} My card is {CARD}", TRAVEL.question)
}

fn is_purview(call: &Call) -> bool {
    call.path.contains("/dataSecurityAndGovernance/")
}

async fn reply(stage: &Stage, question: &str) -> String {
    only(stage.ask(ENGINEER, PERSONAL, question).await).text().to_owned()
}

async fn all_sent(stage: &Stage) {
    let is_empty = async || stage.metrics().await.contains("citewell_purview_queue 0\n");
    stage.until("an empty queue", is_empty).await;
}

fn answers_recorded(stage: &Stage) -> Vec<Value> {
    let mut activities = stage.world().purview.activities.clone();
    activities.retain(|activity| activity["activityMetadata"]["activity"] == "downloadText");
    activities
}

#[tokio::test]
async fn purview_is_not_called_by_default() {
    let stage = Stage::serving().await;
    assert_has(&reply(&stage, TRAVEL.question).await, &[TRAVEL.marker], &[]);
    all_sent(&stage).await;
    assert!(!stage.world().calls.iter().any(is_purview));
}

#[tokio::test]
async fn a_blocked_question_reaches_no_model_then_or_later_and_is_not_kept() {
    let stage = Stage::with_model(|stage| enable(stage, INLINE)).await;
    assert_has(&reply(&stage, &with_card()).await, &[POLICY], &[TRAVEL.marker]);
    assert_eq!(stage.world().count("/llm/"), 0);
    reply(&stage, "Who approves them?").await;
    let to_model: Value = stage
        .world()
        .calls
        .iter()
        .filter(|call| call.path.starts_with("/llm/"))
        .map(|call| call.body.clone())
        .collect();
    assert_has(&to_model.to_string(), &["Who approves"], &[CARD]);
    assert_has(&json!(stage.audit(&[]).await).to_string(), &["\"blocked\""], &[CARD]);
    assert_has(&stage.log(), &[], &[CARD]);
}

#[tokio::test]
async fn a_room_gets_its_usual_notice_and_only_the_asker_is_told_why() {
    let stage = serving(INLINE).await;
    let room = stage.room(Kind::Channel, &[ENGINEER, ACCOUNTANT]);
    let usual = only(stage.ask(ENGINEER, room, "Where do penguins hibernate?").await);
    let posts = stage.ask(ENGINEER, room, &with_card()).await;
    assert_eq!(
        (posts.len(), posts[0].text(), posts[1].viewers.as_slice()),
        (2, usual.text(), [ENGINEER].as_slice())
    );
    assert_has(posts[1].text(), &[POLICY], &[TRAVEL.marker]);
}

#[tokio::test]
async fn a_warning_goes_to_the_asker_alone_and_the_question_is_answered() {
    let stage = serving(INLINE).await;
    stage.write("staff/pay.md", "The salary is paid on the 25th.");
    let question = "When is the salary paid?";
    stage
        .until("the file", async || stage.reply(question).await.contains("25th"))
        .await;
    assert_has(&reply(&stage, question).await, &["25th", "warns"], &[]);
    let posts = stage
        .ask(ENGINEER, stage.room(Kind::Chat, &[ENGINEER, ACCOUNTANT]), question)
        .await;
    assert_has(posts[0].text(), &["25th"], &[POLICY]);
    assert!(posts[1].is_private && posts[1].text().matches(POLICY).count() == 1);
}

#[tokio::test]
async fn a_blocked_question_reaches_no_desk() {
    let mut stage = Stage::new().await;
    enable(&stage, INLINE);
    open_desk(&mut stage, &[ACCOUNTANT, ENGINEER]).await;
    stage.ask(ENGINEER, PERSONAL, &with_card()).await;
    let form = only(stage.ask(ENGINEER, PERSONAL, "Ask an expert").await).activity;
    assert_has(&form.to_string(), &[], &[CARD]);
    let refused = press(
        &stage,
        ENGINEER,
        PERSONAL,
        &form,
        "Send",
        json!({ "question": with_card() }),
    )
    .await;
    assert_has(&refused.to_string(), &[POLICY], &[]);
    press(
        &stage,
        ENGINEER,
        PERSONAL,
        &form,
        "Send",
        json!({ "question": "Are sabbaticals possible?" }),
    )
    .await;
    let at_desk = || {
        stage
            .messages()
            .into_iter()
            .filter(|post| !post.is_private)
            .collect::<Vec<_>>()
    };
    // The card is posted empty, and gets its question in an edit.
    let has_question = |post: &Post| post.activity.to_string().contains("sabbaticals");
    stage
        .until("the desk's card", async || at_desk().iter().any(has_question))
        .await;
    assert_has(&only(at_desk()).activity.to_string(), &[], &[CARD]);
}

#[tokio::test]
async fn copilot_is_screened_and_recorded_too() {
    let stage = serving(INLINE).await;
    for (name, argument) in [("ask_question", "question"), ("search_documents", "query")] {
        let blocked = tool(&stage, ENGINEER, name, json!({ argument: with_card() })).await;
        assert_eq!(
            (&blocked["outcome"], &blocked["results"]),
            (&json!("blocked"), &json!([]))
        );
        assert_eq!(
            tool(&stage, ENGINEER, name, json!({ argument: TRAVEL.question })).await["outcome"],
            "answered"
        );
    }
    let warned = tool(
        &stage,
        ENGINEER,
        "ask_question",
        json!({ "question": "What is my salary?" }),
    )
    .await;
    assert_has(warned["note"].as_str().unwrap(), &["warns"], &[]);
    all_sent(&stage).await;
    assert_eq!(answers_recorded(&stage).len(), 2);
    stage.world().fail(1, is_purview, Mishap::Status(402));
    let failed = tool(&stage, ENGINEER, "ask_question", json!({ "question": TRAVEL.question })).await;
    assert_has(&failed.to_string(), &[OUTAGE], &[TRAVEL.marker]);
}

#[tokio::test]
async fn an_answer_is_recorded_with_ids_and_labels_and_a_question_waits_for_one_call() {
    let stage = serving(INLINE).await;
    for _ in 0..3 {
        reply(&stage, TRAVEL.question).await;
    }
    all_sent(&stage).await;
    let calls = ["/compute", "/processContent"].map(|call| stage.world().count(call));
    assert_eq!((calls, answers_recorded(&stage).len()), ([1, 3], 3));
    let (entry, recorded) = (stage.audit(&[]).await.remove(0), json!(answers_recorded(&stage)));
    let known = [
        entry["id"].as_str().unwrap(),
        entry["documents"][0]["document"].as_str().unwrap(),
        &GENERAL.to_string(),
    ];
    assert_has(
        &recorded.to_string(),
        &known,
        &[TRAVEL.marker, TRAVEL.title, "travel", "textContent"],
    );
}

#[tokio::test]
async fn with_no_inline_policy_nobody_waits_and_text_leaves_only_for_an_offline_one() {
    for mode in [OFFLINE, None] {
        let stage = serving(mode).await;
        stage.world().fail(
            usize::MAX,
            |call| is_purview(call) && !call.path.ends_with("/compute"),
            Mishap::Status(403),
        );
        assert_has(&reply(&stage, TRAVEL.question).await, &[TRAVEL.marker], &[]);
        stage.world().traps.clear();
        all_sent(&stage).await;
        let world = stage.world();
        assert_eq!(world.purview.processed.len() + world.purview.activities.len(), 2);
        assert_eq!(
            json!([world.purview.processed, world.purview.activities])
                .to_string()
                .contains(TRAVEL.question),
            mode.is_some()
        );
    }
}

#[tokio::test]
async fn a_scopes_own_block_holds_whatever_the_question_says() {
    let stage = serving(OFFLINE).await;
    stage.world().purview.scope_actions = vec![restriction("block")];
    assert_has(&reply(&stage, TRAVEL.question).await, &[POLICY], &[TRAVEL.marker]);
}

#[tokio::test]
async fn changed_scopes_are_fetched_again_behind_the_answer() {
    let stage = serving(OFFLINE).await;
    reply(&stage, TRAVEL.question).await;
    stage.world().purview.mode = INLINE;
    reply(&stage, TRAVEL.question).await;
    stage
        .until("new scopes", async || stage.world().count("/compute") >= 2)
        .await;
    assert_has(&reply(&stage, &with_card()).await, &[POLICY], &[]);
}

#[tokio::test]
async fn a_check_that_fails_is_an_outage() {
    let stage = serving(INLINE).await;
    for (call, mishap) in [
        ("/compute", Mishap::Status(403)),
        ("/processContent", Mishap::Status(402)),
        ("/processContent", Mishap::LostReply(202)),
        ("/processContent", Mishap::LostReply(204)),
        ("/processContent", Mishap::Stall(Duration::from_secs(100))),
    ] {
        stage.world().fail(1, move |made| made.path.ends_with(call), mishap);
        assert_has(&reply(&stage, TRAVEL.question).await, &[OUTAGE], &[TRAVEL.marker]);
    }
    stage.world().purview.processing_errors = vec![json!({ "errorType": "transient" })];
    assert_has(&reply(&stage, TRAVEL.question).await, &[OUTAGE], &[TRAVEL.marker]);
    assert!(stage.audit(&[]).await.iter().all(|entry| entry["question"].is_null()));
}

#[tokio::test]
async fn someone_with_no_account_gets_no_answer() {
    let stage = serving(None).await;
    assert_has(
        only(stage.ask(ANONYMOUS, PERSONAL, WIFI.question).await).text(),
        &["signed in"],
        &[WIFI.marker],
    );
}

async fn records_wait_for_billing_and_survive_a_kill(mut stage: Stage) {
    enable(&stage, OFFLINE);
    stage.serve().await;
    stage.world().fail(
        usize::MAX,
        |call| is_purview(call) && !call.path.ends_with("/compute"),
        Mishap::Status(402),
    );
    reply(&stage, TRAVEL.question).await;
    stage.ask(ACCOUNTANT, PERSONAL, FORECAST.question).await;
    stage
        .until("a refusal", async || stage.log().contains("records wait"))
        .await;
    stage.kill().await;
    assert_has(
        &stage.run(&["doctor"]).await.out,
        &["billing", "4 records can't be sent yet"],
        &[],
    );
    stage.run(&["erase", "--user=1@example.com"]).await.ok();

    stage.world().traps.clear();
    stage.serve().await;
    all_sent(&stage).await;
    assert_eq!(answers_recorded(&stage).len(), 2);
    assert_has(
        &json!(stage.world().purview.processed).to_string(),
        &[TRAVEL.question],
        &[FORECAST.question],
    );
}

#[tokio::test]
async fn doctor_names_a_missing_permission_and_records_nothing() {
    let stage = Stage::new().await;
    enable(&stage, INLINE);
    stage.run(&["doctor"]).await.ok();
    stage.world().fail(
        usize::MAX,
        |call| call.path.ends_with("/contentActivities"),
        Mishap::Status(403),
    );
    let said = stage.run(&["doctor"]).await.out;
    assert_has(
        &said,
        &[
            "FAIL  Permission ContentActivity.Write",
            "--purview",
            "ok    Permission Content.Process.User",
        ],
        &[],
    );
    let world = stage.world();
    assert!(world.purview.processed.is_empty() && world.purview.activities.is_empty());
}

#[tokio::test]
async fn a_quoted_colleague_is_checked_too_and_the_bots_own_words_are_left_out() {
    let stage = serving(INLINE).await;
    for (author, shown, hidden) in [
        (Some("29:colleague"), POLICY, TRAVEL.marker),
        (None, TRAVEL.marker, POLICY),
    ] {
        let mut question = stage.activity(ENGINEER, PERSONAL, TRAVEL.question);
        question["entities"]
            .as_array_mut()
            .unwrap()
            .push(json!({ "type": "quotedReply", "quotedReply": { "preview": CARD, "senderId": author } }));
        assert_has(only(stage.send(&question).await).text(), &[shown], &[hidden]);
    }
}

#[tokio::test]
async fn a_turn_that_is_put_off_keeps_its_verdict() {
    let stage = serving(INLINE).await;
    let room = stage.room(Kind::Channel, &[ENGINEER, ACCOUNTANT]);
    stage
        .world()
        .fail(1, |call| call.path.ends_with("/v3/conversations"), Mishap::Throttled(6));
    stage.world().fail(
        1,
        |call| call.parameters.contains_key("isTargetedActivity"),
        Mishap::Throttled(6),
    );
    stage.ask(ENGINEER, room, &with_card()).await;
    stage.until("the reason", async || stage.messages().len() == 2).await;
    assert_eq!(stage.world().count("/processContent"), 1);
}
