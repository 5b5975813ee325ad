//! Alerts in the operators' room.

use base64::{Engine, engine::general_purpose::STANDARD};

use crate::{
    cloud::{Call, Mishap, teams::Kind},
    sample::*,
    stage::{PERSONAL, Stage},
};

on_both_back_ends!(a_fault_is_told_once_when_it_begins_and_once_when_it_ends);

const ALERTS: &str = "[alerts]\nroom = '19:1'\n[labels]";
/// Self-signed, with no key to go with it. It ended on 1 January 2021.
const EXPIRED_CERTIFICATE: &str = "MIHJMH2gAwIBAgIBATAFBgMrZXAwDzENMAsGA1UEAwwEdGVzdDAeFw0yMDAxMDEwMDAwMDBaFw0yMTAx\
    MDEwMDAwMDBaMA8xDTALBgNVBAMMBHRlc3QwKjAFBgMrZXADIQB9kmPY/EOA3HJjGOyvHqDPX4BswKdL\
    rIjO9mPLIu+iBzAFBgMrZXADQQBQfUOaNxcRrdIx9CO/pIuzDrexugWPLGFQSmgYNBwxcQCJLurgpSWn\
    THgTsw8UoJtkBqwFi73/1g3HDjkfXpMP";

fn told(stage: &Stage, words: &str) -> usize {
    let in_the_room = stage
        .messages()
        .into_iter()
        .filter(|post| post.conversation.starts_with("19:1"));
    in_the_room
        .filter(|post| post.activity.to_string().contains(words))
        .count()
}

async fn until_told(stage: &Stage, words: &str) {
    stage.until(words, async || told(stage, words) > 0).await;
}

async fn serve_with_an_alerts_channel(stage: &mut Stage) {
    stage.configure("[labels]", ALERTS);
    let room = stage.room(Kind::Channel, &[ENGINEER]);
    stage.serve().await;
    stage.join(ACCOUNTANT, room).await;
}

fn starts_a_thread(call: &Call) -> bool {
    call.path.ends_with("/v3/conversations")
}

async fn a_fault_is_told_once_when_it_begins_and_once_when_it_ends(mut stage: Stage) {
    serve_with_an_alerts_channel(&mut stage).await;
    stage.world().fail(1, starts_a_thread, Mishap::Status(403));
    std::fs::rename(stage.path("lobby"), stage.path("away")).unwrap();
    until_told(&stage, "Fault: the source").await;
    assert_has(
        &stage.metrics().await,
        &[r#"citewell_fault{kind="source_withheld"} 1"#],
        &[],
    );

    stage.kill().await;
    stage.serve().await;
    stage.configure("[labels]", "[lables]");
    until_told(&stage, "Fault: the changed configuration").await;
    stage.configure("[lables]", "[labels]");
    std::fs::rename(stage.path("away"), stage.path("lobby")).unwrap();
    until_told(&stage, "No longer so: the source").await;
    until_told(&stage, "No longer so: the changed configuration").await;
    assert_eq!([told(&stage, "lobby"), told(&stage, "configuration")], [2, 2]);
}

#[tokio::test]
async fn an_alert_is_sent_again_after_two_unconfirmed_sends() {
    let mut stage = Stage::new().await;
    serve_with_an_alerts_channel(&mut stage).await;
    stage.world().fail(2, starts_a_thread, Mishap::Status(500));
    stage.configure("[labels]", "[lables]");
    until_told(&stage, "Fault: the changed configuration").await;
}

#[tokio::test]
async fn a_failing_model_recall_and_credential_are_told_with_no_document() {
    let stage = Stage::with_model(|stage| stage.configure("[labels]", ALERTS)).await;
    stage.join(ACCOUNTANT, stage.room(Kind::Chat, &[ENGINEER])).await;
    stage
        .world()
        .fail(usize::MAX, |call| call.path.starts_with("/llm"), Mishap::Status(500));
    let room = stage.room(Kind::Chat, &[ENGINEER]);
    for place in [room, PERSONAL, PERSONAL] {
        stage.ask(ENGINEER, place, TRAVEL.question).await;
    }
    until_told(&stage, "Fault: the language model").await;

    stage
        .world()
        .fail(usize::MAX, |call| call.is_amendment(), Mishap::Status(500));
    std::fs::remove_file(stage.path(TRAVEL.path)).unwrap();
    until_told(&stage, "Fault: a recall").await;

    // Graph's token is void, and no new one is given. The one for Teams still works.
    stage.world().fail(
        usize::MAX,
        |call| call.is_graph() || call.path.ends_with("/token"),
        Mishap::Status(401),
    );
    stage.ask(CONTROLLER, PERSONAL, WIFI.question).await;
    until_told(&stage, "Fault: Microsoft Entra refuses").await;

    stage.world().traps.clear();
    until_told(&stage, "No longer so: Microsoft Entra").await;
    stage.ask(ENGINEER, PERSONAL, WIFI.question).await;
    until_told(&stage, "No longer so: the language model").await;
    assert_eq!(told(&stage, "ravel"), 0);
}

#[tokio::test]
async fn a_certificate_near_its_end_is_told_and_noted_by_doctor() {
    let mut stage = Stage::new().await;
    let mut blocks = pem::parse_many(super::credentials::certificate_file()).unwrap();
    blocks[0] = pem::Pem::new("CERTIFICATE", STANDARD.decode(EXPIRED_CERTIFICATE).unwrap());
    stage.write("app.pem", pem::encode_many(&blocks));
    stage.configure(
        "[microsoft]",
        "[microsoft]\ncredential = 'certificate'\ncertificate = 'app.pem'",
    );
    stage.configure("[labels]", ALERTS);
    let room = stage.room(Kind::Chat, &[ENGINEER]);
    stage.serve().await;
    assert_has(
        &stage.run(&["doctor"]).await.ok(),
        &["it ends on 2021-01-01", "Alerts"],
        &[],
    );
    stage.join(ACCOUNTANT, room).await;
    until_told(&stage, "certificate ends on 2021-01-01").await;
}
