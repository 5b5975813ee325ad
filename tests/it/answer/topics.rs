//! Keeping a room or a question to some sources.

use crate::{
    cloud::teams::Kind,
    sample::*,
    stage::{PERSONAL, Stage, only},
};

#[tokio::test]
async fn a_room_is_answered_from_its_sources_alone_and_so_is_its_asker() {
    let mut stage = Stage::new().await;
    let rooms = "[[room]]\nid = '19:1'\nsources = ['lobby', 'staff']\n[[room]]\nid = 'https://teams.microsoft.com/l/team/19%3A1/conversations'\nsources = ['lobby']";
    stage.configure("[labels]", &format!("{rooms}\n[labels]"));
    stage.serve().await;
    let [limited, free] = [(); 2].map(|()| stage.room(Kind::Channel, &[ACCOUNTANT, ENGINEER]));
    assert!(only(stage.ask(ACCOUNTANT, limited, WIFI.question).await).shows(WIFI));
    for question in [
        TRAVEL.question,
        FORECAST.question,
        &format!("in staff: {}", TRAVEL.question),
    ] {
        assert_has(
            only(stage.ask(ACCOUNTANT, limited, question).await).text(),
            &["no answer"],
            &[],
        );
    }
    assert!(only(stage.ask(ACCOUNTANT, free, TRAVEL.question).await).shows(TRAVEL));
    let page = stage.operator().await.read("/rooms").await;
    assert_has(
        &page,
        &["› Channel 1", "<td>lobby</td>", "Every source", "id = &quot;19:2&quot;"],
        &[],
    );

    stage.configure("sources = ['lobby']", "sources = ['loby']");
    stage.run(&["index"]).await.fails(2, &["`loby`", "lobby, staff"]);
}

#[tokio::test]
async fn a_question_can_name_a_source_and_learns_nothing_of_a_hidden_one() {
    let mut stage = Stage::new().await;
    stage.write(
        "lobby/trains.md",
        "Visitors book train tickets through the Saffron agency. The host approves visitors' train tickets.",
    );
    stage.serve().await;
    let said = async |person, question: &str| only(stage.ask(person, PERSONAL, question).await).text().to_owned();
    assert_has(
        &said(ENGINEER, &format!("In Lobby: {}", TRAVEL.question)).await,
        &["Saffron"],
        &[TRAVEL.title],
    );
    assert_has(&said(ENGINEER, "Who approves them?").await, &["host"], &[TRAVEL.title]);
    assert_has(
        &said(ENGINEER, &format!("in staff: {}", TRAVEL.question)).await,
        &[TRAVEL.marker],
        &["Saffron"],
    );
    let [hidden, missing] = ["staff", "stuff"].map(|name| format!("in {name}: {}", WIFI.question));
    assert_eq!(said(GUEST, &hidden).await, said(GUEST, &missing).await);
}
