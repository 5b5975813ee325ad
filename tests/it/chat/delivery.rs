//! An acknowledged question is answered once, whatever Teams or the machine does.

use std::time::Duration;

use crate::{
    cloud::{Call, Mishap, teams::Kind},
    sample::*,
    stage::{PERSONAL, Stage, only},
};

on_both_back_ends!(
    a_redelivery_is_answered_once_even_after_a_restart,
    after_a_kill_the_audience_is_looked_up_again,
    one_conversation_keeps_its_order_and_stalls_no_other
);

async fn a_redelivery_is_answered_once_even_after_a_restart(mut stage: Stage) {
    stage.serve().await;
    let question = stage.activity(ENGINEER, PERSONAL, TRAVEL.question);
    tokio::join!(
        stage.deliver(&question),
        stage.deliver(&question),
        stage.deliver(&question)
    );
    stage.settle().await;
    stage.kill().await;
    stage.serve().await;
    stage.send(&question).await;
    only(stage.messages());
}

async fn after_a_kill_the_audience_is_looked_up_again(mut stage: Stage) {
    stage.serve().await;
    let room = stage.room(Kind::Chat, &[ACCOUNTANT, CONTROLLER]);
    stage.world().fail(1, Call::is_message, Mishap::Throttled(600));
    stage
        .deliver(&stage.activity(ACCOUNTANT, room, FORECAST.question))
        .await;
    stage
        .until("the first attempt", async || {
            stage.log().contains("a send failed") && stage.audit(&[]).await.is_empty()
        })
        .await;
    stage.kill().await;
    stage.world().teams.rooms.get_mut(&room).unwrap().members.push(ENGINEER);
    stage.serve().await;
    stage.settle().await;
    assert_eq!(
        stage
            .messages()
            .iter()
            .map(|post| (post.is_private, post.shows(FORECAST)))
            .collect::<Vec<_>>(),
        [(false, false), (true, true)]
    );
}

async fn one_conversation_keeps_its_order_and_stalls_no_other(mut stage: Stage) {
    stage.serve().await;
    stage.world().fail(
        1,
        |call| call.is_message() && call.path.contains("/a:1/"),
        Mishap::Throttled(5),
    );
    for (person, document) in [(ACCOUNTANT, TRAVEL), (ACCOUNTANT, FORECAST), (ENGINEER, WIFI)] {
        stage
            .deliver(&stage.activity(person, PERSONAL, document.question))
            .await;
    }
    stage.settle().await;
    assert!(itertools::zip_eq(stage.messages(), [WIFI, TRAVEL, FORECAST]).all(|(post, document)| post.shows(document)));
}

#[tokio::test]
async fn each_failure_of_a_send_is_retried_by_its_rule() {
    let stage = Stage::serving().await;
    let rules = [
        (Mishap::Throttled(1), 2, 3, 1),
        (Mishap::Status(503), 1, 2, 1),
        (Mishap::Status(401), 1, 2, 1),
        (Mishap::Status(403), 1, 1, 0),
        (Mishap::Status(500), 1, 2, 1),
        (Mishap::LostReply(502), 9, 2, 2),
    ];
    for (person, (mishap, times, attempts, messages)) in (100..).zip(rules) {
        let is_theirs = move |call: &Call| call.is_message() && call.path.contains(&format!("/a:{person}/"));
        stage.world().fail(times, is_theirs, mishap);
        let posted = stage.ask(person, PERSONAL, TRAVEL.question).await.len();
        assert_eq!(
            (
                stage.world().calls.iter().filter(|call| is_theirs(call)).count(),
                posted
            ),
            (attempts, messages),
            "case {person}"
        );
    }
}

#[tokio::test]
async fn a_send_that_waited_is_cleared_again() {
    let stage = Stage::serving().await;
    let room = stage.room(Kind::Chat, &[ACCOUNTANT, CONTROLLER]);
    stage.world().fail(1, Call::is_message, Mishap::Throttled(4));
    stage
        .deliver(&stage.activity(ACCOUNTANT, room, FORECAST.question))
        .await;
    stage
        .until("the first attempt", async || {
            stage.world().calls.iter().any(Call::is_message)
        })
        .await;
    stage.join(ENGINEER, room).await;
    stage.settle().await;
    assert_eq!(
        stage
            .messages()
            .iter()
            .map(|post| (post.is_private, post.shows(FORECAST)))
            .collect::<Vec<_>>(),
        [(false, false), (true, true)]
    );
}

#[tokio::test]
async fn someone_who_joins_while_the_room_is_looked_up_is_not_shown_the_answer() {
    let mut stage = Stage::new().await;
    stage.configure("directory_cache_seconds = 60", "directory_cache_seconds = 0");
    stage.serve().await;
    let room = stage.room(Kind::Chat, &[ACCOUNTANT, CONTROLLER]);
    stage
        .world()
        .fail(2, Call::is_graph, Mishap::Stall(Duration::from_secs(2)));
    stage
        .deliver(&stage.activity(ACCOUNTANT, room, FORECAST.question))
        .await;
    stage
        .until("the last look before the send", async || {
            stage.world().count("$batch") == 2
        })
        .await;
    stage.join(ENGINEER, room).await;
    stage.settle().await;
    assert!(
        stage
            .messages()
            .iter()
            .all(|post| post.is_private == post.shows(FORECAST))
    );
}

#[tokio::test]
async fn a_refused_message_gets_plainer_or_shorter_but_never_loses_its_label() {
    let stage = Stage::serving().await;
    let both = "Which agency books train tickets, and what does the revenue forecast depend on?";
    stage.world().fail(2, Call::is_message, Mishap::Status(400));
    assert_eq!(
        only(stage.ask(ACCOUNTANT, PERSONAL, both).await).activity["entities"][0]["usageInfo"]["name"],
        "Confidential \\ Finance"
    );
    stage.world().fail(1, Call::is_message, Mishap::Status(413));
    let shorter = only(stage.ask(CONTROLLER, PERSONAL, both).await);
    assert!(
        shorter.label() == Some(FINANCE) && !shorter.text().contains(FORECAST.marker),
        "{shorter:?}"
    );
    stage.world().fail(
        usize::MAX,
        |call| call.is_message() && call.body["entities"].is_array(),
        Mishap::Status(400),
    );
    assert!(
        only(stage.ask(ENGINEER, PERSONAL, TRAVEL.question).await)
            .text()
            .contains("couldn't deliver")
    );
}

#[tokio::test]
async fn sigterm_lets_a_send_finish_and_nothing_is_repeated() {
    let mut stage = Stage::serving().await;
    stage
        .world()
        .fail(1, Call::is_message, Mishap::Stall(Duration::from_secs(2)));
    stage
        .deliver(&stage.activity(ENGINEER, PERSONAL, TRAVEL.question))
        .await;
    stage.until("the send", async || !stage.messages().is_empty()).await;
    assert!(stage.servers[0].terminate().await.success());
    stage.serve().await;
    stage.settle().await;
    only(stage.messages());
}

#[tokio::test]
async fn a_flood_from_one_person_is_refused_and_others_are_answered() {
    let stage = Stage::serving().await;
    let flood = (0..120).map(|_| {
        stage
            .request(stage.server(), &stage.activity(GUEST, PERSONAL, WIFI.question))
            .send()
    });
    let replies = futures_util::future::try_join_all(flood).await.unwrap();
    assert!(replies.iter().any(|reply| reply.status() == 429));
    stage
        .deliver(&stage.activity(ENGINEER, PERSONAL, TRAVEL.question))
        .await;
    stage
        .until("the other answer", async || {
            stage.messages().iter().any(|post| post.shows(TRAVEL))
        })
        .await;
}

#[tokio::test]
async fn a_question_that_cannot_be_stored_is_not_acknowledged() {
    let stage = Stage::serving().await;
    let address = format!("sqlite:{}", stage.path("state/citewell.db").display());
    let mut database = <sqlx::SqliteConnection as sqlx::Connection>::connect(&address)
        .await
        .unwrap();
    let full =
        "CREATE TRIGGER full_disk BEFORE INSERT ON inbox BEGIN SELECT RAISE(FAIL, 'database or disk is full'); END";
    sqlx::raw_sql(full).execute(&mut database).await.unwrap();
    let question = stage.activity(ENGINEER, PERSONAL, TRAVEL.question);
    assert_eq!(
        stage.request(stage.server(), &question).send().await.unwrap().status(),
        503
    );
    sqlx::raw_sql("DROP TRIGGER full_disk")
        .execute(&mut database)
        .await
        .unwrap();
    assert!(only(stage.send(&question).await).shows(TRAVEL));
}

#[tokio::test]
async fn a_turn_shows_in_the_log_and_the_metrics() {
    let stage = Stage::serving().await;
    stage.ask(ENGINEER, PERSONAL, TRAVEL.question).await;
    let lines: Vec<serde_json::Value> = stage
        .log()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let turn = lines.iter().find(|line| line["message"] == "sent").unwrap()["span"]["id"]
        .as_str()
        .unwrap();
    assert!(stage.audit(&[]).await[0]["id"].as_str().unwrap().starts_with(turn));
    let metrics = stage.metrics().await;
    for figure in [
        "turns_total{outcome=\"private\"} 1",
        "stage_seconds_count{stage=\"retrieve\"} 1",
        "documents_held{source=\"staff\"} 0",
        "last_sync_age_seconds",
    ] {
        assert!(metrics.contains(figure), "{figure}");
    }
}
