//! A model that fails, is slow, or has used its tokens.

use std::time::Duration;

use serde_json::json;

use super::*;
use crate::{
    cloud::{Mishap, llm::TOKENS_A_CALL, teams::Kind},
    sample::*,
    stage::{PERSONAL, Stage, only},
};

#[tokio::test]
async fn a_failure_in_any_call_gives_the_local_answer_and_is_counted() {
    let stage = Stage::with_model(|_| {}).await;
    behave(&stage);
    let mut people = 100..;
    for step in ["plan", "select", "write", "check"] {
        for mishap in [Mishap::Throttled(60), Mishap::Status(500), Mishap::Status(200)] {
            stage
                .world()
                .fail(1, move |call| is_model(call) && step_of(call) == step, mishap);
            assert_eq!(
                only(stage.ask(people.next().unwrap(), PERSONAL, TRAVEL.question).await).text(),
                QUOTED,
                "{step}"
            );
        }
    }
    for reason in ["content_filter", "length"] {
        stage.world().script.finish_reason = Some(reason);
        assert_eq!(
            only(stage.ask(people.next().unwrap(), PERSONAL, TRAVEL.question).await).text(),
            QUOTED
        );
    }
    stage.world().script.finish_reason = None;
    stage
        .world()
        .script
        .on("select", |_| json!({ "coverage": "all of it" }));
    assert_eq!(
        only(stage.ask(ENGINEER, PERSONAL, TRAVEL.question).await).text(),
        QUOTED
    );

    let metrics = stage.metrics().await;
    stage.world().fail(1, is_model, Mishap::Status(503));
    assert_has(
        &stage.reply("who sorts out my rail trip").await,
        &["I found no answer", "model wasn't available"],
        &[],
    );
    for (cause, count) in [
        ("status_429", 4),
        ("status_500", 4),
        ("malformed", 5),
        ("content_filter", 1),
        ("cut_off", 1),
    ] {
        assert_has(
            &metrics,
            &[&format!("citewell_llm_fallbacks_total{{cause=\"{cause}\"}} {count}")],
            &[],
        );
    }
    assert_has(&stage.log(), &["status_429"], &[TRAVEL.marker, TRAVEL.question]);
}

#[tokio::test]
async fn a_slow_model_shows_a_status_and_is_waited_for_once() {
    let stage = Stage::with_model(|stage| stage.configure("timeout_seconds = 9", "timeout_seconds = 4")).await;
    behave(&stage);
    stage.world().fail(2, is_model, Mishap::Stall(Duration::from_secs(60)));
    assert_eq!(
        only(stage.ask(ENGINEER, PERSONAL, TRAVEL.question).await).text(),
        QUOTED
    );
    assert_eq!(stage.world().teams.posts[0].text(), "Searching…");

    // The asker may read more than the room, so the question is answered twice.
    let room = stage.room(Kind::Chat, &[ENGINEER, ACCOUNTANT]);
    assert_eq!(only(stage.ask(ACCOUNTANT, room, TRAVEL.question).await).text(), QUOTED);
    assert_eq!(steps(&stage), ["plan", "plan"]);
    assert_has(&stage.metrics().await, &["cause=\"timeout\""], &[]);
}

#[tokio::test]
async fn a_short_throttle_is_waited_out_and_a_refused_schema_is_left_out() {
    let stage = Stage::with_model(|stage| {
        stage.configure("model = 'scripted'", "model = 'scripted'\nreasoning_effort = 'low'")
    })
    .await;
    behave(&stage);
    let has_options = |call: &Call| call.body["response_format"].is_object() && call.body["reasoning_effort"] == "low";
    stage.world().fail(1, is_model, Mishap::Throttled(1));
    stage.world().fail(usize::MAX, has_options, Mishap::Status(422));
    assert_eq!(
        only(stage.ask(ENGINEER, PERSONAL, TRAVEL.question).await).text(),
        WORDED
    );
    assert_eq!(steps(&stage), ["plan", "plan", "plan", "select", "write", "check"]);
}

#[tokio::test]
async fn tokens_are_counted_and_capped_across_a_restart() {
    let limit = "model = 'scripted'\ntokens_per_day = 500";
    let mut stage = Stage::with_model(|stage| stage.configure("model = 'scripted'", limit)).await;
    behave(&stage);
    for person in [100, 101] {
        assert_eq!(only(stage.ask(person, PERSONAL, TRAVEL.question).await).text(), WORDED);
    }
    assert_has(
        &stage.metrics().await,
        &["citewell_llm_tokens_total{kind=\"output\"} 80"],
        &[],
    );
    stage.kill().await;
    stage.serve().await;
    assert_eq!(only(stage.ask(102, PERSONAL, TRAVEL.question).await).text(), QUOTED);
    assert_eq!(steps(&stage).len(), 8);
    let overview = stage.operator().await.read("/").await;
    assert_has(
        &overview,
        &[
            &format!("Today: {} of 500", 8 * TOKENS_A_CALL),
            "8 calls",
            "until midnight",
        ],
        &[],
    );
}
