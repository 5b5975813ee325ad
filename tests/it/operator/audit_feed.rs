//! The audit as compliance uses it: names, exposure over time, and a feed for another system.

use std::process::Stdio;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::{
    cloud::{Call, Mishap, teams::Kind},
    sample::*,
    stage::{PERSONAL, Stage},
};

on_both_back_ends!(
    people_and_rooms_keep_the_names_that_they_had_and_erasure_takes_name_and_reply,
    the_feed_gives_each_entry_once_across_restarts_and_then_each_change,
    a_period_covers_room_answers_for_as_long_as_they_stood
);

async fn people_and_rooms_keep_the_names_that_they_had_and_erasure_takes_name_and_reply(mut stage: Stage) {
    stage.serve().await;
    let room = stage.room(Kind::Channel, &[ENGINEER, ACCOUNTANT]);
    stage.ask(ENGINEER, room, TRAVEL.question).await;
    let mut renamed = stage.activity(ENGINEER, PERSONAL, WIFI.question);
    renamed["from"]["name"] = "=Person Three".into();
    stage.send(&renamed).await;
    let [later, earlier] = <[Value; 2]>::try_from(stage.audit(&[]).await).unwrap();
    let name = |entry: &Value, person| entry["names"][object_id(person).to_string()].clone();
    assert_eq!(
        [
            name(&earlier, ENGINEER),
            name(&earlier, ACCOUNTANT),
            name(&later, ENGINEER)
        ],
        ["Person 3", "Person 1", "=Person Three"]
    );
    assert_eq!(
        earlier["names"][earlier["conversation"].as_str().unwrap()],
        "Team 1 › Channel 1"
    );
    assert_has(earlier["reply"].as_str().unwrap(), &[TRAVEL.marker], &[]);
    assert_has(
        &stage.run(&["audit", "--csv"]).await.ok(),
        &[
            "\"'=Person Three\"",
            "Person 1; Person 3",
            "exported the audit with no filter",
        ],
        &[],
    );
    assert_has(
        &stage
            .run(&["audit", "--people", "--document", "Travel Policy"])
            .await
            .ok(),
        &["Person 1\n", "In all: 2 people"],
        &[],
    );

    stage.run(&["erase", "--user", "3@example.com"]).await.ok();
    assert_has(
        &stage.run(&["audit", "--json"]).await.ok(),
        &["Person 1"],
        &["Person 3", "Three", TRAVEL.marker],
    );
}

async fn a_period_covers_room_answers_for_as_long_as_they_stood(mut stage: Stage) {
    stage.serve().await;
    let [kept, recalled] = [(); 2].map(|()| stage.room(Kind::Chat, &[ENGINEER]));
    for room in [kept, recalled, PERSONAL] {
        stage.ask(ENGINEER, room, TRAVEL.question).await;
    }
    stage.join(GUEST, recalled).await;
    stage
        .until("the recall", async || {
            stage.audit(&[]).await[1]["amendments"][0].is_object()
        })
        .await;
    let between = jiff::Timestamp::now().to_string();
    stage.join(ACCOUNTANT, kept).await;
    stage
        .until("the join", async || {
            stage.audit(&[]).await[2]["joins"][0]["people"] == json!([object_id(ACCOUNTANT)])
        })
        .await;

    let people = async |end| {
        stage
            .run(&["audit", "--people", "--document", "travel policy.md", end, &between])
            .await
            .ok()
    };
    assert_has(&people("--since").await, &["Person 1", "Person 3"], &["Person 4"]);
    assert_has(&people("--until").await, &["Person 3", "Person 4"], &["Person 1"]);
    assert!(
        stage
            .audit(&["--user", "1@example.com", "--until", &between])
            .await
            .is_empty()
    );
    assert!(stage.audit(&["--since", &between]).await.is_empty());
}

#[tokio::test]
async fn only_members_could_see_a_public_team_and_namesakes_are_told_apart() {
    let mut stage = Stage::new().await;
    stage.publish(Document {
        path: "lobby/travel policy.md",
        text: "Visitors walk.",
        title: "Visits",
        label: None,
        ..WIFI
    });
    stage.serve().await;
    stage
        .ask(ENGINEER, stage.room(Kind::PublicChannel, &[ENGINEER]), TRAVEL.question)
        .await;
    let [member, leaver, guest] = [CONTROLLER, LEAVER, GUEST].map(object_id);
    for (person, entries) in [(member, 1), (leaver, 1), (guest, 0), (uuid::Uuid::max(), 0)] {
        assert_eq!(
            stage.audit(&["--user", &person.to_string()]).await.len(),
            entries,
            "{person}"
        );
    }
    for (source, entries) in [("staff", 1), ("lobby", 0)] {
        assert_eq!(
            stage
                .audit(&["--document", "TRAVEL POLICY.MD", "--source", source])
                .await
                .len(),
            entries
        );
    }
    assert_has(
        &stage.run(&["audit", "--document", "travel policy"]).await.err,
        &["policy.md in lobby", "--source"],
        &[],
    );
}

/// Follows until a line is `last`, and stops as a service manager would.
async fn follow(stage: &Stage, options: &[&str], last: impl Fn(&Value) -> bool) -> Vec<Value> {
    let mut process = stage
        .command(&[&["audit", "--follow", "--json"], options].concat())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut output = BufReader::new(process.stdout.take().unwrap()).lines();
    let mut lines: Vec<Value> = Vec::new();
    while let Some(line) = output.next_line().await.unwrap() {
        lines.push(serde_json::from_str(&line).unwrap());
        if last(lines.last().unwrap()) {
            tokio::process::Command::new("sh")
                .args(["-c", &format!("kill {}", process.id().unwrap())])
                .status()
                .await
                .unwrap();
        }
    }
    assert!(process.wait().await.unwrap().success());
    lines
}

async fn the_feed_gives_each_entry_once_across_restarts_and_then_each_change(mut stage: Stage) {
    stage.serve().await;
    let room = stage.room(Kind::Chat, &[ENGINEER]);
    // This question is asked first and recorded last, after a send that was taken out again.
    stage.world().fail(1, Call::is_message, Mishap::Throttled(6));
    stage.deliver(&stage.activity(ENGINEER, room, TRAVEL.question)).await;
    stage
        .until("a try", async || stage.world().calls.iter().any(Call::is_message))
        .await;
    stage
        .deliver(&stage.activity(ACCOUNTANT, PERSONAL, WIFI.question))
        .await;
    let resumed = ["--position-file", "position"];
    let mut lines = follow(&stage, &resumed, |line| line["question"] == WIFI.question).await;
    stage.settle().await;
    let is_travel = |line: &Value| line["question"] == TRAVEL.question;
    if !lines.iter().any(is_travel) {
        lines.extend(follow(&stage, &resumed, is_travel).await);
    }
    stage.join(GUEST, room).await;
    let is_recall = |line: &Value| line["event"] == "change" && line["amendments"][0]["action"] == "recalled";
    lines.extend(follow(&stage, &resumed, is_recall).await);

    assert!(
        lines
            .iter()
            .zip(1..)
            .all(|(line, position)| line["position"] == position),
        "{lines:?}"
    );
    let answers: Vec<_> = lines.iter().filter(|line| line["question"].is_string()).collect();
    assert!(
        answers.len() == 2 && answers.iter().all(|line| line["confirmed"] == true),
        "{answers:?}"
    );
    assert_eq!(
        follow(&stage, &["--after", "1"], |line| line["position"] == 2).await[0]["id"],
        lines[1]["id"]
    );
    stage
        .run(&["audit", "--follow", "--json", "--after", "999"])
        .await
        .fails(2, &["start again from 0"]);
}

#[tokio::test]
async fn the_feed_ends_when_its_database_is_replaced_and_then_goes_on_from_its_position() {
    let mut stage = Stage::serving().await;
    stage.run(&["backup", "copy.db"]).await.ok();
    for _ in 0..5 {
        stage.ask(ENGINEER, PERSONAL, WIFI.question).await;
    }
    let follow = |stage: &Stage| {
        let mut command = stage.command(&["audit", "--follow", "--json", "--position-file", "position"]);
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    let follower = follow(&stage);
    let position = || std::fs::read_to_string(stage.path("position")).unwrap_or_default();
    stage.until("six lines", async || position() == "6\n").await;
    stage.kill().await;
    std::fs::rename(stage.path("state"), stage.path("old state")).unwrap();
    stage.write("state/citewell.db", std::fs::read(stage.path("copy.db")).unwrap());
    assert_has(
        &String::from_utf8_lossy(&follower.wait_with_output().await.unwrap().stderr),
        &["was replaced"],
        &[],
    );

    stage.serve().await;
    stage.ask(ENGINEER, PERSONAL, TRAVEL.question).await;
    let mut follower = follow(&stage);
    let line = BufReader::new(follower.stdout.take().unwrap())
        .lines()
        .next_line()
        .await
        .unwrap()
        .unwrap();
    let line: Value = serde_json::from_str(&line).unwrap();
    assert_eq!(
        [&line["position"], &line["question"]],
        [&json!(7), &json!(TRAVEL.question)]
    );
}

#[tokio::test]
async fn erasure_reaches_a_question_that_is_waiting_and_a_deleted_message_stays_on_record() {
    let stage = Stage::serving().await;
    let mut deleted = stage.activity(ACCOUNTANT, PERSONAL, WIFI.question);
    stage.send(&deleted).await;
    deleted["type"] = "messageDelete".into();
    stage.send(&deleted).await;

    stage.world().fail(1, Call::is_message, Mishap::Throttled(3));
    stage
        .deliver(&stage.activity(ENGINEER, PERSONAL, "Is my tonsil surgery covered?"))
        .await;
    stage
        .until("a try", async || stage.log().contains("a send failed"))
        .await;
    stage.run(&["erase", "--user", "3@example.com"]).await.ok();
    stage.run(&["backup", "early.db"]).await.ok();
    stage.until("the reply", async || stage.messages().len() == 2).await;
    stage.run(&["backup", "late.db"]).await.ok();
    for copy in ["early.db", "late.db"] {
        assert_has(
            &String::from_utf8_lossy(&std::fs::read(stage.path(copy)).unwrap()),
            &[],
            &["tonsil"],
        );
    }
    assert_eq!(
        stage.audit(&["--user", "1@example.com"]).await[0]["question"],
        WIFI.question
    );
}

#[tokio::test]
async fn a_page_of_the_audit_holds_only_a_few_entries_from_large_rooms() {
    let stage = Stage::serving().await;
    let room = stage.room(Kind::Chat, &Vec::from_iter(100..3100));
    for asker in 100..112 {
        stage.ask(asker, room, WIFI.question).await;
    }
    let store = citewell::store::Store::open(&stage.config()).await.unwrap();
    assert!(
        store
            .audit
            .audit_page(&mut Default::default())
            .await
            .unwrap()
            .unwrap()
            .len()
            < 12
    );
    assert_eq!(stage.audit(&[]).await.len(), 12);
}
