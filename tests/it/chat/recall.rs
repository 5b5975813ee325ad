//! Taking back room answers.

use std::fs;

use citewell::app::AppState;

use crate::{
    cloud::{Call, Mishap, teams::Kind},
    sample::*,
    stage::{Stage, only},
};

on_both_back_ends!(
    a_raised_label_brings_a_new_message_and_one_above_the_ceiling_recalls_that,
    a_newcomer_who_may_not_read_it_recalls_even_after_erasure,
    widening_counts_only_while_the_document_still_has_the_answers_words,
    reviews_end_with_an_uninstall_and_go_on_after_an_install,
    a_lowered_ceiling_asks_nothing_about_the_rooms_that_it_leaves_alone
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
    assert!(stage.messages()[0].is_deleted);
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
    if stage.config().cluster.is_none() {
        stage.sql("DELETE FROM content").await;
        stage.run(&["backup", "copy.db"]).await.ok();
        assert_has(
            &String::from_utf8_lossy(&fs::read(stage.path("copy.db")).unwrap()),
            &[],
            &[TRAVEL.marker],
        );
    }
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
    stage.world().fail(1, |call| call.is_amendment(), Mishap::Throttled(1));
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
    stage.world().fail(2, |call| call.is_amendment(), Mishap::Status(403));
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
    let app = AppState::open(stage.config(), None).await.unwrap();
    let labels = || app.library.snapshot().policy.catalog.labels().len();
    let all = labels();
    stage.write(
        "labels.json",
        serde_json::json!(catalog().as_array().unwrap()[..all - 1]).to_string(),
    );
    app.library.reload_catalog().await.unwrap();
    assert_eq!(labels(), all);
    let file = fs::File::options().write(true).open(stage.path("labels.json")).unwrap();
    file.set_modified(std::time::SystemTime::UNIX_EPOCH).unwrap();
    app.library.reload_catalog().await.unwrap();
    assert_eq!(labels(), all - 1);
}

async fn widening_counts_only_while_the_document_still_has_the_answers_words(mut stage: Stage) {
    let memo = |name: &str, code: &str, more: &str| {
        format!("# Memo\n\n## Code\n\nThe {name} code is {code}.\n\n## Rest\n\n{more}")
    };
    for (name, code) in [("vault", "Osier"), ("cellar", "Alder")] {
        stage.write(&format!("staff/finance/{name}.md"), memo(name, code, "Nothing else."));
    }
    stage.serve().await;
    let room = stage.room(Kind::Chat, &[ACCOUNTANT]);
    for name in ["vault", "cellar"] {
        stage.ask(ACCOUNTANT, room, &format!("What is the {name} code?")).await;
    }
    stage.kill().await;
    stage.write("staff/finance/vault.md", memo("vault", "Osier", "An ordinary edit."));
    stage.write(
        "staff/finance/cellar.md",
        memo("cellar", "not given here", "Nothing else."),
    );
    stage.configure("glob = \"finance\"", "glob = 'finance/forecast.md'");
    stage.serve().await;
    stage.join(ENGINEER, room).await;
    stage.until("the recall", async || stage.messages()[1].edits == 1).await;
    stage
        .until("both reviews", async || {
            stage.audit(&["--user", "3@example.com"]).await.len() == 2
        })
        .await;
    assert_has(stage.messages()[0].text(), &["Osier"], &[]);
}

#[tokio::test]
async fn an_answer_follows_a_file_that_is_renamed_and_edited_or_moved_to_another_source() {
    let mut stage = Stage::new().await;
    let room = post(&mut stage).await;
    stage.ask(ENGINEER, room, WIFI.question).await;
    stage.kill().await;
    fs::remove_file(stage.path(TRAVEL.path)).unwrap();
    stage.write(
        "lobby/trips.md",
        TRAVEL.markdown() + "\n\n## Taxis\n\nTaxis need a receipt.",
    );
    fs::remove_file(stage.path(WIFI.path)).unwrap();
    stage.serve().await;
    stage
        .until("the other recall", async || stage.messages()[1].edits == 1)
        .await;
    let follows = async || {
        stage
            .run(&["recall", "--document", "trips.md", "--dry-run"])
            .await
            .ok()
            .contains("1 room answer")
    };
    stage.until("the answer to follow", follows).await;
    assert_eq!(stage.messages()[0].edits, 0);
    fs::remove_file(stage.path("lobby/trips.md")).unwrap();
    stage.write("lobby/.keep", "");
    assert_recalled(&stage, "trips.md was deleted").await;
}

#[tokio::test]
async fn a_folder_that_becomes_a_source_keeps_its_documents() {
    let stage = Stage::new().await;
    stage.index().await;
    stage.configure(
        "[[source.rule]]\nglob = \"finance\"",
        "[[source]]\nname = 'money'\nfolder = 'staff/finance'",
    );
    let report = stage.index().await;
    assert_eq!([&report["indexed"], &report["removed"]], [0, 0]);
    let citation = &stage.answer(Some(ACCOUNTANT), FORECAST.question).await["citations"][0];
    assert_eq!([&citation["source"], &citation["path"]], ["money", "forecast.md"]);
}

#[tokio::test]
async fn a_relabelled_answer_outlasts_a_throttle_and_a_kill() {
    let mut stage = Stage::new().await;
    post(&mut stage).await;
    stage.world().fail(1, Call::is_message, Mishap::Throttled(600));
    let posts = |stage: &Stage| stage.world().calls.iter().filter(|call| call.is_message()).count();
    stage.publish(Document {
        label: Some(CONFIDENTIAL),
        ..TRAVEL
    });
    stage.until("a try", async || posts(&stage) == 2).await;
    stage.kill().await;
    stage.serve().await;
    stage
        .until("the new message", async || stage.messages().len() == 2)
        .await;
    assert!(stage.messages()[1].shows(TRAVEL) && stage.messages()[1].label() == Some(CONFIDENTIAL));
}

async fn reviews_end_with_an_uninstall_and_go_on_after_an_install(mut stage: Stage) {
    let room = post(&mut stage).await;
    let event = |action: &str| {
        let mut event = stage.activity(ENGINEER, room, "");
        (event["type"], event["action"]) = ("installationUpdate".into(), action.into());
        event
    };
    stage.send(&event("remove")).await;
    let is_noted = async || {
        stage.audit(&[]).await[0]["amendments"]
            .to_string()
            .contains("app was removed")
    };
    stage.until("the audit to say so", is_noted).await;
    fs::remove_file(stage.path(TRAVEL.path)).unwrap();
    // Once a later deletion has been acted on, this one has had its turn.
    stage
        .ask(ENGINEER, stage.room(Kind::Chat, &[ENGINEER]), WIFI.question)
        .await;
    stage.write("lobby/.keep", "");
    fs::remove_file(stage.path(WIFI.path)).unwrap();
    stage
        .until("the other recall", async || stage.messages()[1].edits == 1)
        .await;
    assert_eq!(stage.messages()[0].edits, 0);
    stage.send(&event("add")).await;
    assert_recalled(&stage, "was deleted").await;
}

async fn a_lowered_ceiling_asks_nothing_about_the_rooms_that_it_leaves_alone(mut stage: Stage) {
    post(&mut stage).await;
    let other = stage.room(Kind::Chat, &[ENGINEER]);
    stage.ask(ENGINEER, other, WIFI.question).await;
    stage.kill().await;
    stage.sql("UPDATE posted_answer SET review_at = 9000000000000").await;
    let rosters = stage.world().count("/pagedmembers");
    stage.configure("[labels]", "[labels]\nroom_ceiling = 'Public'");
    stage.serve().await;
    assert_recalled(&stage, "ceiling").await;
    assert_eq!(stage.world().count("/pagedmembers"), rosters);
}

#[tokio::test]
async fn a_message_whose_id_cannot_be_stored_for_a_while_is_still_recalled() {
    let stage = Stage::serving().await;
    let room = stage.room(Kind::Chat, &[ENGINEER]);
    stage
        .sql("CREATE TRIGGER full BEFORE UPDATE ON send BEGIN SELECT RAISE(FAIL, 'no room'); END")
        .await;
    stage.deliver(&stage.activity(ENGINEER, room, TRAVEL.question)).await;
    stage
        .until("a failed write", async || stage.log().contains("can't be recorded yet"))
        .await;
    stage.sql("DROP TRIGGER full").await;
    fs::remove_file(stage.path(TRAVEL.path)).unwrap();
    assert_recalled(&stage, "was deleted").await;
    assert_eq!(stage.messages().len(), 1);
}

#[tokio::test]
async fn a_folder_that_is_excluded_and_made_a_source_keeps_its_answers() {
    let mut stage = Stage::serving().await;
    let room = stage.room(Kind::Chat, &[ACCOUNTANT, CONTROLLER]);
    stage.ask(ACCOUNTANT, room, FORECAST.question).await;
    stage.kill().await;
    stage.configure("url_base", "exclude = ['finance/**', '*.csv']\nurl_base");
    stage.configure(
        "[[source.rule]]",
        "[[source]]\nname = 'money'\nfolder = 'staff/finance'\n#",
    );
    stage.configure("#\nglob =", "#");
    stage.write("staff/finance/kites.csv", "Kite,Day\nRed,Monday");
    stage.serve().await;
    assert_eq!(
        stage.answer(Some(ACCOUNTANT), FORECAST.question).await["citations"][0]["source"],
        "money"
    );
    assert_has(&stage.reply("On which day is the red kite?").await, &[], &["Monday"]);
    assert_eq!(stage.messages()[0].edits, 0);
    stage.join(ENGINEER, room).await;
    stage.until("the recall", async || stage.messages()[0].edits == 1).await;
}

#[tokio::test]
async fn by_default_recalled_answers_are_deleted_and_nothing_is_posted() {
    let mut stage = Stage::new().await;
    let room = post(&mut stage).await;
    stage.ask(ACCOUNTANT, room, TRAVEL.question).await;
    stage.join(GUEST, room).await;
    let are_recalled = async || {
        stage
            .audit(&[])
            .await
            .iter()
            .all(|entry| entry["amendments"][0]["action"] == "recalled")
    };
    stage.until("both recalls", are_recalled).await;
    assert!(stage.messages().iter().all(|post| post.is_deleted));
    assert_eq!(stage.messages().len(), 2);
}

#[tokio::test]
async fn where_teams_refuses_one_way_to_recall_the_other_is_taken() {
    for (setting, refused, is_deleted) in [
        ("edit", "PUT", true),
        ("delete", "DELETE", false),
        ("edit", "DELETE", false),
    ] {
        let mut stage = Stage::new().await;
        stage.configure("[teams]", &format!("[teams]\nrecall = '{setting}'"));
        stage
            .world()
            .fail(usize::MAX, move |call| call.method == refused, Mishap::Status(400));
        let room = post(&mut stage).await;
        stage.join(GUEST, room).await;
        stage
            .until("the recall", async || !stage.messages()[0].shows(TRAVEL))
            .await;
        let left = if is_deleted {
            ""
        } else {
            "This answer is no longer available."
        };
        assert_eq!((stage.messages()[0].text(), stage.messages()[0].label()), (left, None));
    }
}

#[tokio::test]
async fn a_deletion_whose_reply_is_lost_counts_as_a_recall() {
    let mut stage = Stage::new().await;
    let room = post(&mut stage).await;
    stage
        .world()
        .fail(1, |call| call.is_amendment(), Mishap::LostReply(502));
    stage.join(GUEST, room).await;
    assert_recalled(&stage, "\"recalled\"").await;
}
