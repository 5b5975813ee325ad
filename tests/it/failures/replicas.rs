//! Several replicas on one OpenSearch and one PostgreSQL.

use crate::{
    cloud::teams::Kind,
    failures::chaos::Crowd,
    sample::*,
    stage::{PERSONAL, Stage, only},
};

async fn two_replicas() -> Stage {
    let mut stage = Stage::clustered().await;
    stage.serve().await;
    stage.serve().await;
    stage
}

#[tokio::test]
#[ignore = "needs the servers that .ci/servers starts"]
async fn a_membership_event_on_one_replica_holds_on_the_other() {
    let stage = two_replicas().await;
    let room = stage.room(Kind::Chat, &[ACCOUNTANT, CONTROLLER]);
    let ask_first = async || {
        stage
            .request(&stage.servers[0], &stage.activity(ACCOUNTANT, room, FORECAST.question))
            .send()
            .await
            .unwrap()
    };
    ask_first().await;
    stage.settle().await;
    stage.join(ENGINEER, room).await;
    ask_first().await;
    stage.settle().await;
    stage
        .until("the recall", async || !stage.messages()[0].shows(FORECAST))
        .await;
    assert_eq!(
        stage
            .messages()
            .iter()
            .map(|post| post.shows(FORECAST))
            .collect::<Vec<_>>(),
        [false, false, true]
    );
}

/// `CHAOS_NODE_PID` names an OpenSearch node of `.ci/servers` to kill at the same moment.
#[tokio::test]
#[ignore = "needs the servers that .ci/servers starts"]
async fn when_the_syncing_replica_dies_under_load_the_other_takes_over_its_questions_and_its_sources() {
    let waves = std::env::var("CHAOS_QUESTIONS").map_or(100, |count| count.parse().unwrap()) / 25;
    let mut stage = two_replicas().await;
    let mut crowd = Crowd::new(&stage);
    for wave in 0..waves {
        crowd.wave(&stage).await;
        if wave == waves / 2 {
            stage.servers[0].process.kill().await.unwrap();
            if let Ok(node) = std::env::var("CHAOS_NODE_PID") {
                assert!(
                    std::process::Command::new("sh")
                        .args(["-c", &format!("kill -9 {}", node.parse::<u32>().unwrap())])
                        .status()
                        .unwrap()
                        .success()
                );
            }
        }
    }
    crowd.check(&stage).await;
    stage.world().traps.clear();
    stage.write("lobby/lockers.md", "Lockers take a coin.");
    stage
        .until("the new file", async || {
            stage.answer(None, "lockers").await["outcome"] == "answered"
        })
        .await;
}

#[tokio::test]
#[ignore = "needs the servers that .ci/servers starts"]
async fn migrating_moves_the_audit_the_standing_answers_and_the_waiting_questions() {
    let mut stage = Stage::serving().await;
    stage
        .ask(
            ENGINEER,
            stage.room(Kind::Chat, &[ENGINEER, ACCOUNTANT]),
            TRAVEL.question,
        )
        .await;
    let audit = stage.audit(&[]).await;
    stage
        .world()
        .fail(1, crate::cloud::Call::is_message, crate::cloud::Mishap::Throttled(600));
    stage.deliver(&stage.activity(GUEST, PERSONAL, WIFI.question)).await;
    stage
        .until("the first attempt", async || {
            stage.log().contains("a send failed") && stage.audit(&[]).await == audit
        })
        .await;
    stage.join_cluster().await;
    stage.run(&["migrate"]).await.fails(1, &["stop it first"]);
    stage.kill().await;
    stage.run(&["migrate"]).await.ok();
    stage.run(&["migrate"]).await.fails(1, &["in use already"]);
    assert_eq!(stage.audit(&[]).await, audit);
    stage.serve().await;
    stage.settle().await;
    assert!(only(stage.messages().split_off(1)).shows(WIFI));
    std::fs::remove_file(stage.path(TRAVEL.path)).unwrap();
    stage
        .until("the recall", async || !stage.messages()[0].shows(TRAVEL))
        .await;
}

#[tokio::test]
async fn partial_results_from_opensearch_are_an_outage_and_the_password_is_sent() {
    use axum::http::HeaderMap;
    use citewell::library::index::{Index, OpenSearch, Query};
    let partial = async |headers: HeaderMap| {
        assert_eq!(headers["authorization"], "Basic Y2l0ZXdlbGw6");
        axum::Json(
            serde_json::json!({ "responses": [{ "_shards": { "total": 3, "successful": 2, "failed": 0 }, "hits": { "hits": [] } }] }),
        )
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let settings = format!(
        "opensearch = 'http://{}'\nopensearch_user = 'citewell'\npostgres = 'postgres://unused'",
        listener.local_addr().unwrap()
    );
    tokio::spawn(async move { axum::serve(listener, axum::Router::new().fallback(partial)).await });
    let index = OpenSearch::new(&toml::from_str(&settings).unwrap(), "store".into()).unwrap();
    let query = Query {
        terms: vec![("train".into(), 1.0)],
        meaning: vec![],
        meaning_share: 0.0,
        classes: Default::default(),
        documents: vec![],
        limit: 8,
    };
    assert!(
        index
            .search(query)
            .await
            .unwrap_err()
            .to_string()
            .contains("partial results")
    );
}
