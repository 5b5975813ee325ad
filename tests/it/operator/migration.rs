//! What a released format stored opens whole.

use citewell::store::Store;
use jiff::Timestamp;
use serde_json::json;
use sqlx::{
    AnyConnection, AssertSqlSafe, Connection, SqlSafeStr,
    migrate::{Migration, MigrationType, Migrator},
};

use crate::{
    cloud::teams::{Kind, Post},
    sample::*,
    stage::{PERSONAL, Stage, only},
};

on_both_back_ends!(
    format_one_opens_with_its_audit_votes_history_waiting_questions_and_recallable_answers,
    format_three_opens_with_its_tickets_verified_answers_and_pushed_items_too
);

async fn empty_database(stage: &Stage) -> AnyConnection {
    sqlx::any::install_default_drivers();
    stage.write("state/citewell.db", "");
    let sqlite = format!("sqlite:{}", stage.path("state/citewell.db").display());
    let address = stage
        .config()
        .cluster
        .map_or(sqlite, |cluster| cluster.postgres.get_ref().to_string());
    AnyConnection::connect(&address).await.unwrap()
}

async fn format_one_opens_with_its_audit_votes_history_waiting_questions_and_recallable_answers(mut stage: Stage) {
    let mut database = empty_database(&stage).await;
    let rows = include_str!("../../data/format-1.sql").replace("{cloud}", &stage.url);
    for script in [include_str!("../../data/format-1-schema.sql").to_owned(), rows] {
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
    assert_eq!(store.votes.complaints(0, 9).await.unwrap()[0].comment, "Outdated.");
    let asker = citewell_core::id::UserId(object_id(ENGINEER));
    let history = store
        .turns
        .history(asker, "19:1", Timestamp::UNIX_EPOCH, citewell_core::id::TurnId::now())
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

async fn format_three_opens_with_its_tickets_verified_answers_and_pushed_items_too(mut stage: Stage) {
    let mut database = empty_database(&stage).await;
    let released = [
        include_str!("../../../src/store/migrations/1.sql"),
        include_str!("../../../src/store/migrations/2.sql"),
        include_str!("../../../src/store/migrations/3.sql"),
    ];
    let migration = |(version, sql): (i64, &'static str)| {
        Migration::new(version, "".into(), MigrationType::Simple, sql.into_sql_str(), false)
    };
    let migrator = Migrator::with_migrations((1..).zip(released).map(migration).collect());
    migrator.run_direct(None, &mut database, false).await.unwrap();
    let is_shared = stage.config().cluster.is_some();
    let rows = include_str!("../../data/format-3.sql").replace("{cloud}", &stage.url);
    let (before, rest) = rows.rsplit_once("{bytes ").unwrap();
    let (digits, after) = rest.split_once('}').unwrap();
    let bytes = if is_shared {
        format!("'\\x{digits}'")
    } else {
        format!("X'{digits}'")
    };
    sqlx::raw_sql(AssertSqlSafe([before, &bytes, after].concat()))
        .execute(&mut database)
        .await
        .unwrap();
    stage.configure("[teams]", "[audit]\nretention_days = 0\n[teams]");
    stage.configure(
        "[[source]]",
        "[[source]]\nname = 'kb'\npush = true\nreaders = ['members']\n[[source]]",
    );

    if !is_shared {
        stage.run(&["backup", "copy.db"]).await.ok();
        let format = sqlx::query_scalar::<_, i64>("SELECT MAX(version) FROM format");
        assert_eq!(
            format.fetch_one(&mut database).await.unwrap(),
            3,
            "a backup migrates nothing"
        );
    }
    assert_eq!(
        stage.audit(&["--document", "travel policy.md"]).await[0]["question"],
        TRAVEL.question
    );

    // The fake Teams numbers messages by their place, so the old ones need places.
    let rooms = [Kind::Channel, Kind::Channel, Kind::Chat].map(|kind| stage.room(kind, &[ENGINEER, ACCOUNTANT]));
    let old = Post {
        activity: json!({}),
        ..Post::default()
    };
    stage.world().teams.posts = vec![old; 6];
    stage.serve().await;
    stage
        .until("the waiting question", async || {
            stage.messages().iter().any(|post| post.shows(WIFI))
        })
        .await;
    for (question, answer) in [
        ("Is rail travel arranged for us?", "Sandpiper"),
        ("Which gateway does the VPN use?", "Oslo"),
    ] {
        let posts = stage.ask(ENGINEER, PERSONAL, question).await;
        assert!(posts.iter().any(|post| post.text().contains(answer)), "{posts:?}");
    }
    assert_has(
        &stage.operator().await.read("/verified").await,
        &["sabbaticals", "People"],
        &[],
    );
    let is_recalled = || stage.world().teams.posts[1].edits == 1;
    assert!(!is_recalled());
    stage.join(GUEST, rooms[2]).await;
    stage.until("the recall", async || is_recalled()).await;
}
