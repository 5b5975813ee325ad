//! The record of who could see what, and looking after it.

use citewell::store::Store;
use serde_json::json;

use crate::{
    cloud::teams::Kind,
    sample::*,
    stage::{PERSONAL, Stage, only},
};

on_both_back_ends!(
    each_delivery_names_everyone_who_could_see_it,
    retention_drops_the_record_and_keeps_what_recall_needs
);

async fn each_delivery_names_everyone_who_could_see_it(mut stage: Stage) {
    stage.serve().await;
    stage
        .ask(
            ACCOUNTANT,
            stage.room(Kind::Channel, &[ACCOUNTANT, CONTROLLER]),
            FORECAST.question,
        )
        .await;
    stage.ask(ENGINEER, PERSONAL, "=SUM(1) train tickets").await;
    let found = stage.audit(&["--document", "finance/forecast.md"]).await;
    assert_eq!(
        found[0]["audience"]["people"],
        json!([object_id(ACCOUNTANT), object_id(CONTROLLER)])
    );
    assert_eq!(
        (&found[0]["question"], &found[0]["documents"][0]["label_id"]),
        (&json!(FORECAST.question), &json!(FINANCE))
    );
    for filter in [["--user", "2@example.com"], ["--label", "confidential/finance"]] {
        assert_eq!(stage.audit(&filter).await, found);
    }
    assert_eq!(
        (
            stage.audit(&["--since", "2020-01-01"]).await.len(),
            stage.audit(&["--until", "2020-01-01"]).await.len()
        ),
        (2, 0)
    );
    stage
        .run(&["audit", "--since", "31/12/2026"])
        .await
        .fails(2, &["2026-03-31"]);
    let csv = stage.run(&["audit", "--csv"]).await.ok().to_owned();
    assert!(
        csv.contains("\"'=SUM(1) train tickets\"") && csv.contains(",\"yes\",\"Person 3\","),
        "{csv}"
    );
    assert!(stage.run(&["audit"]).await.ok().contains("2 people"));
}

async fn retention_drops_the_record_and_keeps_what_recall_needs(mut stage: Stage) {
    stage.serve().await;
    let room = stage.room(Kind::Chat, &[ENGINEER]);
    for room in [room, PERSONAL] {
        stage.ask(ENGINEER, room, TRAVEL.question).await;
    }
    Store::open(&stage.config())
        .await
        .unwrap()
        .retention
        .delete_expired(Some(jiff::Timestamp::now()))
        .await
        .unwrap();
    assert!(stage.audit(&[]).await.is_empty());
    stage.join(GUEST, room).await;
    stage
        .until("the recall", async || !stage.messages()[0].shows(TRAVEL))
        .await;
}

#[tokio::test]
async fn erasure_leaves_no_trace_of_a_question_on_disk() {
    let stage = Stage::serving().await;
    stage
        .ask(ENGINEER, PERSONAL, "Do train tickets cover my xylophone?")
        .await;
    stage.ask(ACCOUNTANT, PERSONAL, TRAVEL.question).await;
    assert!(
        stage
            .run(&["erase", "--user", "3@example.com"])
            .await
            .ok()
            .contains("1 record")
    );
    assert_eq!(
        stage.audit(&["--user", "3@example.com"]).await[0]["question"],
        json!(null)
    );
    assert_eq!(
        stage.audit(&["--user", "1@example.com"]).await[0]["question"],
        TRAVEL.question
    );
    for file in ["state/citewell.db", "state/citewell.db-wal"] {
        assert!(
            !String::from_utf8_lossy(&std::fs::read(stage.path(file)).unwrap()).contains("xylophone"),
            "{file}"
        );
    }
}

#[tokio::test]
async fn a_backup_made_while_serving_restores() {
    let mut stage = Stage::serving().await;
    stage.ask(ENGINEER, PERSONAL, TRAVEL.question).await;
    stage.run(&["backup", "copy.db"]).await.ok();
    stage.run(&["backup", "copy.db"]).await.fails(1, &["exists already"]);
    let audit = stage.audit(&[]).await;
    stage.kill().await;
    std::fs::remove_dir_all(stage.path("state")).unwrap();
    stage.write("state/citewell.db", std::fs::read(stage.path("copy.db")).unwrap());
    assert_eq!(stage.audit(&[]).await, audit);
    stage.serve().await;
    assert!(only(stage.ask(ENGINEER, PERSONAL, TRAVEL.question).await).shows(TRAVEL));
    #[cfg(unix)]
    for (name, mode) in [("state", 0o700), ("copy.db", 0o600)] {
        assert_eq!(
            std::os::unix::fs::MetadataExt::mode(&stage.path(name).metadata().unwrap()) & 0o777,
            mode
        );
    }
}

#[tokio::test]
async fn explain_names_the_deciding_rule_and_the_labels_origin() {
    let stage = Stage::new().await;
    stage.index().await;
    let said = stage
        .run(&["explain", "--as", "3@example.com", "finance/forecast.md"])
        .await
        .ok();
    for part in [
        "may not read it",
        "source \"staff\" admits them as members",
        "rule \"finance\" does not admit",
        "from the file itself",
        "last sync",
    ] {
        assert!(said.contains(part), "{part}: {said}");
    }
    assert!(
        stage
            .run(&["explain", "--as", "1@example.com", "finance\\forecast.md"])
            .await
            .ok()
            .contains("may read it")
    );
}
