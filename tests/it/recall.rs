//! Taking back room answers.

use std::fs;

use crate::{
    cloud::{Call, Mishap, teams::Kind},
    sample::*,
    stage::{Stage, only},
};

on_both_back_ends!(
    a_raised_label_brings_a_new_message_and_one_above_the_ceiling_recalls_that,
    a_newcomer_who_may_not_read_it_recalls_even_after_erasure
);

/// Starts the bot, and has it answer about travel in a channel.
async fn post(stage: &mut Stage) -> u32 {
    stage.serve().await;
    let room = stage.room(Kind::Channel, &[ENGINEER, ACCOUNTANT]);
    assert!(only(stage.ask(ENGINEER, room, TRAVEL.question).await).shows(TRAVEL));
    room
}

async fn assert_recalled(stage: &Stage, reason: &str) {
    stage
        .until("the recall", async || !stage.messages()[0].shows(TRAVEL))
        .await;
    assert_eq!(
        (stage.messages()[0].text(), stage.messages()[0].label()),
        ("This answer is no longer available.", None)
    );
    stage
        .until("its record", async || {
            stage
                .audit(&[])
                .await
                .iter()
                .any(|entry| entry["amendments"].to_string().contains(reason))
        })
        .await;
}

async fn a_raised_label_brings_a_new_message_and_one_above_the_ceiling_recalls_that(mut stage: Stage) {
    post(&mut stage).await;
    stage.publish(Document {
        label: Some(CONFIDENTIAL),
        ..TRAVEL
    });
    assert_recalled(&stage, "its label is now Confidential").await;
    stage
        .until("the new message", async || stage.messages().len() == 2)
        .await;
    assert!(stage.messages()[1].shows(TRAVEL) && stage.messages()[1].label() == Some(CONFIDENTIAL));
    stage.publish(Document {
        label: Some(RESTRICTED),
        ..TRAVEL
    });
    stage
        .until("its recall", async || !stage.messages()[1].shows(TRAVEL))
        .await;
}

async fn a_newcomer_who_may_not_read_it_recalls_even_after_erasure(mut stage: Stage) {
    let room = post(&mut stage).await;
    stage.run(&["erase", "--user", "3@example.com"]).await.ok();
    stage.join(GUEST, room).await;
    assert_recalled(&stage, "may not read").await;
    assert_eq!(
        stage.audit(&["--user", "4@example.com"]).await[0]["joined_later"]["people"][0],
        object_id(GUEST).to_string()
    );
}

#[tokio::test]
async fn a_deletion_while_stopped_recalls_and_a_failed_edit_is_retried() {
    let mut stage = Stage::new().await;
    post(&mut stage).await;
    stage.kill().await;
    fs::remove_file(stage.path(TRAVEL.path)).unwrap();
    stage.world().fail(1, |call| call.method == "PUT", Mishap::Throttled(1));
    stage.serve().await;
    assert_recalled(&stage, "was deleted").await;
}

#[tokio::test]
async fn narrower_readers_in_the_configuration_recall() {
    let mut stage = Stage::new().await;
    post(&mut stage).await;
    stage.kill().await;
    stage.configure("glob = \"finance\"", "glob = '*.md'");
    stage.serve().await;
    assert_recalled(&stage, "may not read").await;
}

#[tokio::test]
async fn a_failing_roster_an_emptied_file_and_a_refused_edit_do_not_stop_a_recall() {
    let mut stage = Stage::new().await;
    stage
        .world()
        .fail(usize::MAX, |call| call.path.contains("/channels/"), Mishap::Status(403));
    stage.world().fail(1, |call| call.method == "PUT", Mishap::Status(403));
    stage.serve().await;
    stage
        .ask(ENGINEER, stage.room(Kind::Channel, &[ENGINEER, GUEST]), WIFI.question)
        .await;
    stage.kill().await;
    stage.write(WIFI.path, "");
    stage.configure("[\"anyone\"]", "['members']");
    stage.serve().await;
    stage
        .until("the recall", async || !stage.messages()[0].shows(WIFI))
        .await;
}

#[tokio::test]
async fn a_team_that_turns_public_recalls() {
    let mut stage = Stage::serving().await;
    let room = stage.room(Kind::Channel, &[ACCOUNTANT, CONTROLLER]);
    stage.ask(ACCOUNTANT, room, FORECAST.question).await;
    stage.kill().await;
    stage.world().teams.rooms.get_mut(&room).unwrap().kind = Kind::PublicChannel;
    stage.serve().await;
    stage.ask(ACCOUNTANT, room, WIFI.question).await;
    stage
        .until("the recall", async || !stage.messages()[0].shows(FORECAST))
        .await;
}

#[tokio::test]
async fn a_rename_an_edit_and_an_outage_recall_nothing() {
    let mut stage = Stage::new().await;
    let room = post(&mut stage).await;
    stage.ask(ENGINEER, room, WIFI.question).await;
    fs::rename(stage.path(TRAVEL.path), stage.path("staff/renamed.md")).unwrap();
    stage
        .until("the rename", async || {
            stage.answer(None, TRAVEL.question).await["citations"][0]["path"] == "renamed.md"
        })
        .await;
    stage.write("staff/renamed.md", TRAVEL.markdown() + "\nTaxis need a receipt.");
    stage
        .until("the edit", async || {
            stage.answer(None, "taxis").await["outcome"] == "answered"
        })
        .await;
    fs::rename(stage.path("staff"), stage.path("unmounted")).unwrap();
    stage.world().fail(usize::MAX, Call::is_graph, Mishap::Status(503));
    // Once a later deletion has been acted on, the earlier changes have had their turn.
    stage.write("lobby/.keep", "");
    fs::remove_file(stage.path(WIFI.path)).unwrap();
    stage
        .until("the other recall", async || !stage.messages()[1].shows(WIFI))
        .await;
    assert_eq!(stage.messages()[0].edits, 0);
}

#[tokio::test]
async fn a_path_in_two_sources_is_recalled_only_from_the_one_that_is_named() {
    let mut stage = Stage::new().await;
    stage.write("lobby/travel policy.md", "Visitors come by bus.");
    post(&mut stage).await;
    stage
        .run(&["recall", "--document", "travel policy.md"])
        .await
        .fails(2, &["--source", "lobby", "staff"]);
    assert!(
        stage
            .run(&["recall", "--document", "travel policy.md", "--source", "lobby"])
            .await
            .ok()
            .starts_with("0 room answers")
    );
}

#[tokio::test]
async fn the_operator_recalls_on_demand_with_or_without_a_server() {
    for is_serving in [true, false] {
        let mut stage = Stage::new().await;
        post(&mut stage).await;
        if !is_serving {
            stage.kill().await;
        }
        assert!(
            stage
                .run(&["recall", "--document", "travel policy.md", "--dry-run"])
                .await
                .ok()
                .contains("1 room answer would")
        );
        assert!(stage.messages()[0].shows(TRAVEL));
        stage
            .run(&["recall", "--document", "travel.md"])
            .await
            .fails(1, &["no document"]);
        assert_eq!(
            stage.run(&["recall", "--document", "./travel policy.md"]).await.ok(),
            "1 room answer taken back.\n"
        );
        assert_recalled(&stage, "operator").await;
    }
}

#[tokio::test]
async fn a_renamed_source_still_recalls() {
    let mut stage = Stage::new().await;
    post(&mut stage).await;
    stage.kill().await;
    stage.configure("name = \"staff\"", "name = 'handbook'");
    stage.serve().await;
    assert_eq!(stage.messages()[0].edits, 0);
    fs::remove_file(stage.path(TRAVEL.path)).unwrap();
    assert_recalled(&stage, "was deleted").await;
}

#[tokio::test]
async fn a_move_to_a_restricted_folder_recalls_though_a_note_takes_its_place() {
    let mut stage = Stage::new().await;
    post(&mut stage).await;
    fs::rename(stage.path(TRAVEL.path), stage.path("staff/finance/travel.md")).unwrap();
    stage.write(TRAVEL.path, "This file has moved.");
    assert_recalled(&stage, "may not read").await;
}

#[tokio::test]
async fn deleting_the_folder_of_a_rule_recalls() {
    let stage = Stage::serving().await;
    stage
        .ask(
            ACCOUNTANT,
            stage.room(Kind::Chat, &[ACCOUNTANT, CONTROLLER]),
            FORECAST.question,
        )
        .await;
    assert!(stage.messages()[0].shows(FORECAST));
    fs::remove_dir_all(stage.path("staff/finance")).unwrap();
    stage
        .until("the recall", async || !stage.messages()[0].shows(FORECAST))
        .await;
}

#[tokio::test]
async fn a_catalogue_that_is_being_written_is_not_taken_up() {
    let stage = Stage::new().await;
    let library = citewell::library::Library::open(stage.config(), None).await.unwrap();
    let labels = || library.snapshot().policy.catalog.labels().len();
    let all = labels();
    stage.write(
        "labels.json",
        serde_json::json!(catalog().as_array().unwrap()[..all - 1]).to_string(),
    );
    library.reload_catalog().await.unwrap();
    assert_eq!(labels(), all);
    let file = fs::File::options().write(true).open(stage.path("labels.json")).unwrap();
    file.set_modified(std::time::SystemTime::UNIX_EPOCH).unwrap();
    library.reload_catalog().await.unwrap();
    assert_eq!(labels(), all - 1);
}
