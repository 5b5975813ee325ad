//! What a released format stored opens whole.

use citewell::store::Store;
use jiff::Timestamp;
use serde_json::json;
use sqlx::{AnyConnection, AssertSqlSafe, Connection};

use crate::{
    cloud::teams::Kind,
    sample::*,
    stage::{Stage, only},
};

on_both_back_ends!(format_one_opens_with_its_audit_votes_history_waiting_questions_and_recallable_answers);

async fn format_one_opens_with_its_audit_votes_history_waiting_questions_and_recallable_answers(mut stage: Stage) {
    sqlx::any::install_default_drivers();
    stage.write("state/citewell.db", "");
    let sqlite = format!("sqlite:{}", stage.path("state/citewell.db").display());
    let address = stage
        .config()
        .cluster
        .map_or(sqlite, |cluster| cluster.postgres.get_ref().to_string());
    let mut database = AnyConnection::connect(&address).await.unwrap();
    let rows = include_str!("../data/format-1.sql").replace("{cloud}", &stage.url);
    for script in [include_str!("../data/format-1-schema.sql").to_owned(), rows] {
        sqlx::raw_sql(AssertSqlSafe(script))
            .execute(&mut database)
            .await
            .unwrap();
    }
    stage.configure("[teams]", "[audit]\nretention_days = 0\n[teams]");

    let entry = &stage
        .audit(&["--user", "1@example.com", "--document", "travel policy.md"])
        .await[0];
    assert_eq!(
        [&entry["question"], &entry["documents"][0]["label"]],
        [&json!(TRAVEL.question), &json!("General")]
    );
    assert_eq!(entry["amendments"][0]["action"], "relabelled");
    let store = Store::open(&stage.config()).await.unwrap();
    assert_eq!(store.complaints(0, 9).await.unwrap()[0].comment, "Outdated.");
    let asker = citewell::id::UserId(object_id(ENGINEER));
    let history = store
        .history(asker, "19:1", Timestamp::UNIX_EPOCH, citewell::id::TurnId::now())
        .await
        .unwrap();
    assert_eq!(history, [TRAVEL.question]);
    assert!(
        stage
            .run(&["recall", "--document", "travel policy.md", "--dry-run"])
            .await
            .ok()
            .contains(" in 19:1\n")
    );

    let room = stage.room(Kind::Chat, &[ENGINEER, ACCOUNTANT]);
    stage.serve().await;
    stage.settle().await;
    assert!(only(stage.messages()).shows(WIFI));
    // The old answer's message is the first that the fake Teams knows, so the edit lands on it.
    stage.join(GUEST, room).await;
    stage.until("the recall", async || stage.messages()[0].edits == 1).await;

    sqlx::raw_sql("INSERT INTO format VALUES (999)")
        .execute(&mut database)
        .await
        .unwrap();
    stage
        .run(&["audit"])
        .await
        .fails(1, &["format 999", "upgrade Citewell"]);
}
