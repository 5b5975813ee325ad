//! A channel whose posts are answered without a mention.

use std::time::Duration;

use serde_json::{Value, json};

use crate::{
    cloud::{Mishap, teams::Kind},
    sample::*,
    stage::{PERSONAL, Stage, only},
};

const HELP: u32 = 1;
const DESK: &str = "[[desk]]\nname = 'IT'\nchannel = '19:9'\nexperts = '90000000-0000-4000-8000-000000000001'\n";

fn listen(stage: &Stage) {
    stage.configure(
        "[[source]]",
        &format!("[[room]]\nid = '19:{HELP}'\nlisten = true\n{DESK}[[source]]"),
    );
}

async fn serve(stage: &mut Stage, members: &[Person]) {
    assert_eq!(stage.room(Kind::Channel, members), HELP);
    listen(stage);
    stage.serve().await;
}

async fn serving(members: &[Person]) -> Stage {
    let mut stage = Stage::new().await;
    serve(&mut stage, members).await;
    stage
}

fn reply_to(post: &Value, person: Person, text: &str, stage: &Stage) -> Value {
    let mut reply = stage.post(person, HELP, text);
    reply["conversation"] = post["conversation"].clone();
    reply
}

on_both_back_ends!(
    an_answer_goes_into_the_thread_once_and_can_be_recalled,
    only_a_question_is_kept_and_an_unanswered_one_is_a_gap
);

async fn an_answer_goes_into_the_thread_once_and_can_be_recalled(mut stage: Stage) {
    serve(&mut stage, &[ENGINEER, ACCOUNTANT]).await;
    let post = stage.post(ENGINEER, HELP, &format!("Hi all! {} Thanks", TRAVEL.question));
    let answer = only(stage.send(&post).await);
    assert_has(answer.text(), &["automatic reply", TRAVEL.marker], &[]);
    assert_eq!(
        (json!(answer.conversation), answer.label()),
        (post["conversation"]["id"].clone(), Some(GENERAL))
    );
    assert_has(
        &answer.activity["suggestedActions"].to_string(),
        &["That solved it", "Ask an expert"],
        &[],
    );
    assert!(stage.send(&post).await.is_empty());

    assert!(
        stage
            .send(&reply_to(&post, ACCOUNTANT, "That solved it", &stage))
            .await
            .is_empty()
    );
    assert_has(
        only(stage.send(&reply_to(&post, ENGINEER, "That solved it", &stage)).await).text(),
        &["Glad"],
        &[],
    );
    let form = stage
        .send(&reply_to(&post, ENGINEER, "Ask an expert", &stage))
        .await
        .pop()
        .unwrap();
    assert!(form.is_private && form.activity.to_string().contains(TRAVEL.question));

    stage.join(GUEST, HELP).await;
    stage.until("the recall", async || stage.messages()[0].is_deleted).await;
}

async fn only_a_question_is_kept_and_an_unanswered_one_is_a_gap(mut stage: Stage) {
    serve(&mut stage, &[ENGINEER, ACCOUNTANT]).await;
    let elsewhere = stage.room(Kind::Channel, &[ENGINEER]);
    let asked = format!("{} Pelican", TRAVEL.question);
    let unanswered = stage.post(ENGINEER, HELP, "Where do penguins hibernate?");
    let mut announcement = stage.post(ENGINEER, HELP, &asked);
    announcement["attachments"] =
        json!([{ "contentType": "application/vnd.microsoft.teams.messaging-announcementBanner" }]);
    let mut to_a_colleague = stage.post(ENGINEER, HELP, &format!("<at>Kim</at> {asked}"));
    to_a_colleague["entities"] = json!([{ "type": "mention", "text": "<at>Kim</at>", "mentioned": { "id": "29:1" } }]);
    for activity in [
        &unanswered,
        &stage.post(
            ENGINEER,
            HELP,
            "Train tickets are booked through an agency, says Pelican.",
        ),
        &stage.post(ENGINEER, elsewhere, &asked),
        &reply_to(&unanswered, ACCOUNTANT, &asked, &stage),
        &announcement,
        &to_a_colleague,
    ] {
        stage.send(activity).await;
    }
    assert!(stage.world().teams.posts.is_empty());
    assert!(!stage.has_stored("Pelican").await && !stage.log().contains("Pelican"));
    let store = citewell::store::Store::open(&stage.config()).await.unwrap();
    let gaps = store.gaps.unanswered(10).await.unwrap();
    assert_eq!(
        gaps.iter().map(|gap| &gap.question).collect::<Vec<_>>(),
        ["Where do penguins hibernate?"]
    );
}

#[tokio::test]
async fn what_the_room_may_not_read_goes_to_the_author_and_the_room_sees_nothing() {
    let stage = serving(&[ENGINEER, ACCOUNTANT, GUEST]).await;
    for (author, document) in [(ENGINEER, TRAVEL), (ACCOUNTANT, FORECAST), (ENGINEER, MERGER)] {
        let answer = only(stage.send(&stage.post(author, HELP, document.question)).await);
        assert_eq!(
            (answer.viewers.as_slice(), answer.label()),
            ([author].as_slice(), document.label)
        );
        assert_has(answer.text(), &["automatic reply", document.marker], &[]);
    }
    let post = stage.post(ACCOUNTANT, HELP, FORECAST.question);
    stage.send(&post).await;
    assert!(
        stage
            .send(&reply_to(&post, ACCOUNTANT, "That solved it", &stage))
            .await
            .is_empty()
    );
    for (author, document) in [(GUEST, TRAVEL), (ENGINEER, FORECAST)] {
        stage.send(&stage.post(author, HELP, document.question)).await;
    }
    assert_eq!(
        stage
            .world()
            .teams
            .posts
            .iter()
            .map(|post| post.is_private)
            .collect::<Vec<_>>(),
        [true; 4]
    );
    assert!(
        only(stage.send(&stage.post(GUEST, HELP, WIFI.question)).await)
            .viewers
            .contains(&ENGINEER)
    );
    assert_has(
        only(stage.ask(ENGINEER, PERSONAL, "That solved it").await).text(),
        &["Glad"],
        &[],
    );
}

#[tokio::test]
async fn a_post_that_a_person_answers_first_or_that_meets_an_outage_gets_nothing() {
    let stage = serving(&[ENGINEER, ACCOUNTANT]).await;
    let is_roster = |call: &crate::cloud::Call| call.path.ends_with("/pagedmembers");
    stage.world().fail(1, is_roster, Mishap::Stall(Duration::from_secs(2)));
    let post = stage.post(ENGINEER, HELP, TRAVEL.question);
    stage.deliver(&post).await;
    stage
        .until("the search", async || stage.world().calls.iter().any(is_roster))
        .await;
    stage
        .send(&reply_to(&post, ACCOUNTANT, "I'll book it for you", &stage))
        .await;

    stage
        .world()
        .fail(usize::MAX, |call| call.path.starts_with("/graph/"), Mishap::Status(403));
    stage.join(CONTROLLER, HELP).await;
    stage.send(&stage.post(CONTROLLER, HELP, FORECAST.question)).await;
    assert!(stage.world().teams.posts.is_empty());
}

#[tokio::test]
async fn a_post_survives_a_kill() {
    let mut stage = serving(&[ENGINEER, ACCOUNTANT]).await;
    stage.world().fail(
        1,
        |call| call.path.ends_with("/pagedmembers"),
        Mishap::Stall(Duration::from_secs(100)),
    );
    stage.deliver(&stage.post(ENGINEER, HELP, TRAVEL.question)).await;
    stage
        .until("the search", async || stage.world().count("/pagedmembers") > 0)
        .await;
    stage.kill().await;
    stage.serve().await;
    stage.settle().await;
    assert!(only(stage.messages()).shows(TRAVEL));
}

#[tokio::test]
async fn chatter_reaches_neither_the_model_nor_purview_and_a_blocked_post_gets_nothing() {
    let stage = Stage::with_model(|stage| {
        stage.room(Kind::Channel, &[ENGINEER]);
        listen(stage);
        stage.configure("[labels]", "[purview]\nenabled = true\n[labels]");
        stage.world().purview.mode = Some("evaluateInline");
    })
    .await;
    stage
        .send(&stage.post(ENGINEER, HELP, "The train tickets have come."))
        .await;
    assert_eq!(stage.world().count("/dataSecurityAndGovernance/"), 0);
    let with_card = format!("My card is {}. {}", crate::cloud::purview::CARD, TRAVEL.question);
    assert!(stage.send(&stage.post(ENGINEER, HELP, &with_card)).await.is_empty());
    assert_eq!(stage.world().count("/llm/"), 0);
    assert_has(
        &json!(stage.audit(&[]).await).to_string(),
        &["\"blocked\""],
        &["My card"],
    );
}

#[tokio::test]
async fn the_permission_is_asked_for_only_if_a_room_listens() {
    const PERMISSION: &str = "ChannelMessage.Read.Group";
    let stage = Stage::new().await;
    assert_has(
        &stage.package(&[]).await["manifest.json"].to_string(),
        &[],
        &[PERMISSION],
    );
    listen(&stage);
    assert_has(
        &stage.package(&[]).await["manifest.json"].to_string(),
        &[PERMISSION],
        &[],
    );
    assert_has(&stage.run(&["doctor"]).await.out, &["nothing has arrived from it"], &[]);
    stage.configure("[microsoft]", "[microsoft]\ncredential = 'managed-identity'");
    assert_has(
        &stage.run(&["doctor"]).await.out,
        &["FAIL  Help channel 19:1: no post can arrive"],
        &[],
    );
    stage.run(&["package"]).await.fails(2, &["needs an app registration"]);
    stage.configure("id = '19:1'", "id = '19:1@thread.v2'");
    stage.run(&["doctor"]).await.fails(2, &["only in a channel"]);
}

#[tokio::test]
async fn a_deleted_post_gets_nothing_and_other_deletions_are_not_kept() {
    let stage = serving(&[ENGINEER, ACCOUNTANT]).await;
    let deletion = |post: &Value| {
        let mut deletion = post.clone();
        deletion["type"] = "messageDelete".into();
        deletion
    };
    let elsewhere = stage.room(Kind::Channel, &[ACCOUNTANT]);
    stage.send(&deletion(&stage.post(ACCOUNTANT, elsewhere, "Lunch"))).await;
    assert!(!stage.has_stored(&format!("19:{elsewhere};")).await);

    let is_roster = |call: &crate::cloud::Call| call.path.ends_with("/pagedmembers");
    stage.world().fail(1, is_roster, Mishap::Stall(Duration::from_secs(2)));
    let post = stage.post(ENGINEER, HELP, TRAVEL.question);
    stage.deliver(&post).await;
    stage.send(&deletion(&post)).await;
    assert!(stage.world().teams.posts.is_empty());
}

#[tokio::test]
async fn a_guest_who_joins_at_the_last_moment_turns_the_answer_private() {
    let stage = serving(&[ENGINEER, ACCOUNTANT]).await;
    stage.world().fail(
        1,
        |call| call.path.ends_with("/activities") || call.path.contains("/activities/"),
        Mishap::Status(429),
    );
    stage.deliver(&stage.post(ENGINEER, HELP, TRAVEL.question)).await;
    stage
        .until("the send", async || stage.world().count("/activities") > 0)
        .await;
    stage.join(GUEST, HELP).await;
    stage.settle().await;
    assert_eq!(only(stage.messages()).viewers, [ENGINEER]);
}
