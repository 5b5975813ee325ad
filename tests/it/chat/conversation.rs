//! Being at home in Teams: small talk, follow-ups, languages, streaming and feedback.

use std::time::Duration;

use serde_json::{Value, json};

use crate::{
    cloud::{Call, Mishap, identity::amended, teams::Kind},
    sample::*,
    stage::{PERSONAL, Stage, only},
};

#[tokio::test]
async fn installing_brings_one_welcome_and_small_talk_brings_no_search() {
    let stage = Stage::serving().await;
    let event = |changes| amended(stage.activity(ENGINEER, PERSONAL, ""), changes);
    assert!(
        stage
            .send(&event(
                json!({ "type": "conversationUpdate", "membersAdded": [{ "id": "28:bot" }] })
            ))
            .await
            .is_empty()
    );
    assert!(
        only(
            stage
                .send(&event(json!({ "type": "installationUpdate", "action": "add" })))
                .await
        )
        .text()
        .contains("I answer questions")
    );
    for (said, reply) in [
        ("Hello!", "What would you like"),
        ("ok thanks", "welcome"),
        ("ok thanks, bye", "Goodbye"),
        ("HELP", "own words"),
        (&"why ".repeat(600), "shorten it"),
    ] {
        assert!(
            only(stage.ask(ENGINEER, PERSONAL, said).await).text().contains(reply),
            "{reply}"
        );
    }
    let file =
        event(json!({ "attachments": [{ "contentType": "application/vnd.microsoft.teams.file.download.info" }] }));
    assert!(only(stage.send(&file).await).text().contains("I read files only"));
}

#[tokio::test]
async fn its_own_words_follow_the_locale() {
    let stage = Stage::serving().await;
    let mut replies = std::collections::HashSet::new();
    for locale in ["en-GB", "es-MX", "fr-CA", "de-DE", "fi-FI"] {
        let question = amended(
            stage.activity(ENGINEER, PERSONAL, "zeppelin"),
            json!({ "locale": locale }),
        );
        replies.insert(only(stage.send(&question).await).text().to_owned());
    }
    assert_eq!(replies.len(), 4);
}

#[tokio::test]
async fn a_follow_up_keeps_its_askers_subject_until_a_new_question_or_an_uninstall() {
    let mut stage = Stage::new().await;
    stage.write(
        "staff/leave.md",
        "# Leave\n\nSabbaticals last six months.\n\n## Approval\n\nA director approves sabbaticals.",
    );
    stage.serve().await;
    let room = stage.room(Kind::Channel, &[ENGINEER, ACCOUNTANT]);
    stage.ask(ENGINEER, room, "How long do sabbaticals last?").await;
    stage.ask(ACCOUNTANT, room, TRAVEL.question).await;
    assert!(
        only(stage.ask(ENGINEER, room, "Who approves them?").await)
            .text()
            .contains("**A director")
    );
    assert!(
        only(stage.ask(ACCOUNTANT, room, "Who approves them?").await)
            .text()
            .contains("**A team lead")
    );
    assert!(only(stage.ask(ENGINEER, room, WIFI.question).await).shows(WIFI));
    stage
        .send(&amended(
            stage.activity(ENGINEER, room, ""),
            json!({ "type": "installationUpdate", "action": "remove" }),
        ))
        .await;
    assert!(!only(stage.ask(ENGINEER, room, "What about it?").await).shows(WIFI));
}

#[tokio::test]
async fn edits_and_messages_for_others_get_no_answer() {
    let stage = Stage::serving().await;
    let question = stage.activity(ENGINEER, stage.room(Kind::Chat, &[ENGINEER]), TRAVEL.question);
    for change in [json!({ "type": "messageUpdate" }), json!({ "entities": [] })] {
        assert!(stage.send(&amended(question.clone(), change)).await.is_empty());
    }
}

#[tokio::test]
async fn a_slow_answer_streams_a_status_and_ends_with_the_labelled_message() {
    let stage = Stage::serving().await;
    stage
        .world()
        .fail(2, Call::is_graph, Mishap::Stall(Duration::from_secs(3)));
    let answer = only(stage.ask(ENGINEER, PERSONAL, TRAVEL.question).await);
    let status = stage.world().teams.posts[0].clone();
    assert_eq!(
        (status.text(), &status.activity["entities"][0]["streamType"]),
        ("Searching…", &json!("informative"))
    );
    assert_eq!(
        (answer.label(), &answer.activity["entities"][1]),
        (
            Some(GENERAL),
            &json!({ "type": "streaminfo", "streamId": "0", "streamType": "final" })
        )
    );

    stage
        .world()
        .fail(1, |call| call.body["type"] == "typing", Mishap::Status(403));
    let unstreamed = only(stage.ask(ACCOUNTANT, PERSONAL, TRAVEL.question).await);
    assert!(unstreamed.shows(TRAVEL) && unstreamed.activity["entities"][1].is_null());
}

#[tokio::test]
async fn card_citations_show_the_passage_as_plain_runs() {
    let mut stage = Stage::new().await;
    stage.configure("[teams]", "[teams]\ncard_citations = true");
    stage.serve().await;
    let post = only(stage.ask(GUEST, PERSONAL, WIFI.question).await);
    let card: Value = serde_json::from_str(post.citations()[0]["text"].as_str().unwrap()).unwrap();
    assert_eq!(
        card["body"][0]["inlines"],
        json!([{ "type": "TextRun", "text": WIFI.text, "weight": "Bolder" }])
    );
}

#[tokio::test]
async fn a_thumb_opens_a_form_and_a_person_has_one_vote() {
    let stage = Stage::serving().await;
    stage.ask(ENGINEER, PERSONAL, TRAVEL.question).await;
    let invoke = async |name: &str, comment: &str| {
        let value = json!({ "actionValue": { "reaction": "dislike", "feedback": json!({ "feedbackText": comment }).to_string() } });
        let activity = amended(
            stage.activity(ENGINEER, PERSONAL, ""),
            json!({ "type": "invoke", "name": name, "replyToId": "0", "value": value }),
        );
        stage
            .request(stage.server(), &activity)
            .send()
            .await
            .unwrap()
            .error_for_status()
            .unwrap()
            .text()
            .await
            .unwrap()
    };
    assert!(invoke("message/fetchTask", "").await.contains("Input.Text"));
    for comment in ["Wrong.", "Outdated."] {
        assert_eq!(invoke("message/submitAction", comment).await, "");
    }
    let votes = citewell::store::Store::open(&stage.config())
        .await
        .unwrap()
        .votes
        .complaints(0, 10)
        .await
        .unwrap();
    let [vote] = votes.as_slice() else { panic!("{votes:?}") };
    assert_eq!(
        (&*vote.comment, vote.question.as_deref(), &*vote.sources[0].path),
        ("Outdated.", Some(TRAVEL.question), "travel policy.md")
    );
}
