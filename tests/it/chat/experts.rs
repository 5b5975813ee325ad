//! From a question with no answer, through a desk, to a verified answer.

use serde_json::{Value, json};

use crate::{
    cloud::{
        Call, Mishap,
        teams::{Kind, Post},
    },
    sample::*,
    stage::{PERSONAL, Stage, only},
};

on_both_back_ends!(
    a_kill_in_any_state_loses_and_repeats_nothing,
    a_ticket_is_reminded_once_and_then_lapses
);

const QUESTION: &str = "Are <b>sabbaticals</b> possible?";
const ANSWER: &str = "Yes, after **five** years at Larkspur.";
/// The first room that a test makes.
const DESK: u32 = 1;

/// The experts are the finance group.
pub async fn open_desk(stage: &mut Stage, members: &[Person]) {
    stage.configure(
        "[labels]",
        &format!("[[desk]]\nname = 'People'\nchannel = '19:{DESK}'\nexperts = '{FINANCE_GROUP}'\n[labels]"),
    );
    stage.room(Kind::Channel, members);
    stage.serve().await;
    // The bot hears only of another channel in that team.
    stage.join(ENGINEER, stage.room(Kind::Channel, &[])).await;
}

async fn with_desk() -> Stage {
    let mut stage = Stage::new().await;
    open_desk(&mut stage, &[ACCOUNTANT, CONTROLLER, ENGINEER]).await;
    stage
}

/// The card in a message or in the response to a press.
fn card(holder: &Value) -> &Value {
    let places = ["/attachments/0/content", "/task/value/card/content", "/value"];
    places
        .iter()
        .find_map(|place| holder.pointer(place))
        .unwrap_or_else(|| panic!("no card in {holder}"))
}

fn field<'a>(card: &'a Value, id: &str) -> &'a Value {
    &card["body"]
        .as_array()
        .unwrap()
        .iter()
        .find(|part| part["id"] == id)
        .unwrap()["value"]
}

/// Presses a button as Teams does, with the card's fields as they are and `typed` over them.
pub async fn press(stage: &Stage, person: Person, room: u32, holder: &Value, title: &str, typed: Value) -> Value {
    let body = card(holder)["body"].as_array().unwrap();
    let buttons = body.last().unwrap()["actions"].as_array().unwrap();
    let button = buttons.iter().find(|button| button["title"] == title).unwrap();
    let mut data = button["data"].clone();
    for part in body.iter().filter(|part| part["id"].is_string()) {
        let id = part["id"].as_str().unwrap();
        data[id] = typed.get(id).unwrap_or(&part["value"]).clone();
    }
    let mut invoke = stage.activity(person, room, "");
    invoke["type"] = "invoke".into();
    (invoke["name"], invoke["value"]) = match button["type"].as_str().unwrap() {
        "Action.Execute" => ("adaptiveCard/action".into(), json!({ "action": { "data": data } })),
        _ if data["msteams"].is_object() => ("task/fetch".into(), json!({ "data": data })),
        _ => ("task/submit".into(), json!({ "data": data })),
    };
    stage
        .request(stage.server(), &invoke)
        .send()
        .await
        .unwrap()
        .json()
        .await
        .unwrap()
}

fn posts_with(stage: &Stage, text: &str) -> Vec<Post> {
    let mut posts = stage.messages();
    posts.retain(|post| post.activity.to_string().contains(text));
    posts
}

async fn post_with(stage: &Stage, text: &str) -> Post {
    stage.until(text, async || !posts_with(stage, text).is_empty()).await;
    only(posts_with(stage, text))
}

/// Gives the form, after it was sent.
async fn send_question(stage: &Stage) -> Value {
    stage.ask(ENGINEER, PERSONAL, &html_escape::encode_text(QUESTION)).await;
    let form = only(
        stage
            .ask(ENGINEER, PERSONAL, "I'd like to talk to a person, please")
            .await,
    )
    .activity;
    assert_eq!(field(card(&form), "question"), QUESTION);
    let sent = press(stage, ENGINEER, PERSONAL, &form, "Send", json!({})).await;
    assert!(sent.to_string().contains("Sent to People"), "{sent}");
    form
}

/// Gives the form, after it was sent.
async fn answer(stage: &Stage, ticket: &Value, typed: Value) -> Value {
    let form = press(stage, ACCOUNTANT, DESK, ticket, "Answer", json!({})).await;
    let kept = press(stage, ACCOUNTANT, DESK, &form, "Keep this answer", typed).await;
    assert_eq!(kept["task"]["type"], "message", "{kept}");
    form
}

#[tokio::test]
async fn the_offer_is_the_same_whether_nothing_exists_or_nothing_is_readable() {
    let without = Stage::serving().await;
    let plain = only(without.ask(ENGINEER, PERSONAL, QUESTION).await).activity;
    assert!(!plain.to_string().contains("expert"));

    let stage = with_desk().await;
    let [missing, hidden] = [
        only(stage.ask(ENGINEER, PERSONAL, QUESTION).await),
        only(stage.ask(ENGINEER, PERSONAL, FORECAST.question).await),
    ];
    assert_eq!(missing.text(), hidden.text());
    let [older, latest] =
        [missing, hidden].map(|post| post.activity["suggestedActions"]["actions"][0]["value"].clone());
    assert_eq!(latest, format!("Ask an expert: {}", FORECAST.question));
    let form = only(stage.ask(ENGINEER, PERSONAL, older.as_str().unwrap()).await);
    assert_eq!(field(card(&form.activity), "question"), QUESTION);
    let posts = stage
        .ask(ENGINEER, stage.room(Kind::Chat, &[ENGINEER, GUEST]), "Ask an expert")
        .await;
    assert!(!posts[0].is_private && !posts[0].activity.to_string().contains("forecast"));
    assert!(posts[1].is_private && field(card(&posts[1].activity), "question") == FORECAST.question);
}

#[tokio::test]
async fn a_thumb_down_can_ask_for_the_form() {
    let stage = with_desk().await;
    stage.ask(ENGINEER, PERSONAL, TRAVEL.question).await;
    let mut vote = stage.activity(ENGINEER, PERSONAL, "");
    vote["replyToId"] = (stage.world().teams.posts.len() - 1).to_string().into();
    (vote["type"], vote["name"]) = ("invoke".into(), "message/submitAction".into());
    vote["value"] = json!({ "actionValue": { "reaction": "dislike", "feedback": r#"{"askExpert":"true"}"# } });
    let form = only(stage.send(&vote).await).activity;
    assert_eq!(field(card(&form), "question"), TRAVEL.question);
    assert!(!form.to_string().contains(TRAVEL.marker));
}

#[tokio::test]
async fn only_experts_act_a_second_press_changes_nothing_and_the_asker_alone_gets_the_answer() {
    let stage = with_desk().await;
    let form = send_question(&stage).await;
    press(
        &stage,
        ENGINEER,
        PERSONAL,
        &form,
        "Send",
        json!({ "question": "Something else?" }),
    )
    .await;
    let ticket = post_with(&stage, "Question from Person 3").await.activity;
    for button in ["Take it", "Answer", "Decline"] {
        for outsider in [ENGINEER, LEAVER] {
            let refused = press(&stage, outsider, DESK, &ticket, button, json!({})).await;
            assert!(refused.to_string().contains("Only this desk's experts"), "{refused}");
        }
    }
    for (expert, said) in [
        (ACCOUNTANT, "It is yours."),
        (ACCOUNTANT, "It is yours."),
        (CONTROLLER, "Someone else has taken it."),
    ] {
        assert_eq!(
            press(&stage, expert, DESK, &ticket, "Take it", json!({})).await["value"],
            said
        );
    }
    post_with(&stage, "Taken by Person 1").await;

    let form = press(&stage, ACCOUNTANT, DESK, &ticket, "Answer", json!({})).await;
    let long = "word ".repeat(500);
    for (typed, problem) in [
        (json!({ "answer": " ", "readers": "members" }), "The answer must have"),
        (json!({ "answer": long }), "The answer must have"),
        (json!({ "answer": ANSWER, "review_by": "2001-01-01" }), "Choose today"),
    ] {
        let again = press(&stage, ACCOUNTANT, DESK, &form, "Keep this answer", typed.clone()).await;
        assert!(again.to_string().contains(problem), "{again}");
        for (id, value) in typed.as_object().unwrap() {
            assert_eq!(field(card(&again), id), value);
        }
    }
    let forged = press(
        &stage,
        ENGINEER,
        DESK,
        &form,
        "Keep this answer",
        json!({ "answer": "No." }),
    )
    .await;
    assert!(forged.to_string().contains("Only this desk's experts"));
    answer(&stage, &ticket, json!({ "answer": ANSWER, "label": GENERAL })).await;
    press(
        &stage,
        ACCOUNTANT,
        DESK,
        &form,
        "Keep this answer",
        json!({ "answer": "No." }),
    )
    .await;

    let delivered = post_with(&stage, "Larkspur").await;
    assert!(delivered.viewers == [ENGINEER] && delivered.label() == Some(GENERAL));
    assert!(
        delivered.text().contains(r"\*\*five\*\*") && delivered.text().contains("verified by Person 1"),
        "{delivered:?}"
    );
    let closed = post_with(&stage, "answered by Person 1").await;
    assert!(!closed.activity.to_string().contains("sabbaticals"));
    assert_eq!(stage.answer(Some(CONTROLLER), QUESTION).await["outcome"], "no_answer");
    assert_eq!(
        stage.answer(Some(ENGINEER), QUESTION).await["citations"][0]["source"],
        "verified"
    );
    assert_eq!(
        stage
            .audit(&[])
            .await
            .iter()
            .filter(|entry| entry["reasons"][0].as_str().unwrap_or_default().starts_with("took"))
            .count(),
        1
    );

    stage
        .run(&["erase", "--user", &object_id(ENGINEER).to_string()])
        .await
        .ok();
    assert_eq!(stage.run(&["verified", "list", "--json"]).await.json(), json!([]));
}

#[tokio::test]
async fn a_guest_in_the_channel_sees_no_question() {
    let mut stage = Stage::new().await;
    open_desk(&mut stage, &[ACCOUNTANT, GUEST]).await;
    send_question(&stage).await;
    assert!(post_with(&stage, "I can't reach People").await.is_private);
    assert!(stage.messages().iter().all(|post| post.is_private));

    stage.world().teams.rooms.get_mut(&DESK).unwrap().members.pop();
    stage.join(CONTROLLER, DESK).await;
    stage.join(CONTROLLER, DESK + 1).await;
    assert_eq!(
        post_with(&stage, "Question from").await.viewers,
        [ACCOUNTANT, CONTROLLER]
    );
    stage.join(GUEST, DESK).await;
    stage.join(GUEST, DESK + 1).await;
    let hidden = post_with(&stage, "A question is hidden").await.activity.to_string();
    assert!(!hidden.contains("sabbaticals") && !hidden.contains("Person 3"));
}

/// Kills the server, and starts another on the same state.
async fn restart(stage: &mut Stage) {
    stage.kill().await;
    stage.serve().await;
}

async fn a_kill_in_any_state_loses_and_repeats_nothing(mut stage: Stage) {
    open_desk(&mut stage, &[ACCOUNTANT]).await;
    let is_ticket = |call: &Call| call.body["isGroup"] == true;
    stage.world().fail(1, is_ticket, Mishap::Throttled(3));
    send_question(&stage).await;
    stage
        .until("a try", async || stage.world().calls.iter().any(is_ticket))
        .await;
    restart(&mut stage).await;
    let ticket = post_with(&stage, "Question from").await.activity;
    press(&stage, ACCOUNTANT, DESK, &ticket, "Take it", json!({})).await;
    post_with(&stage, "Taken by").await;
    restart(&mut stage).await;
    answer(&stage, &ticket, json!({ "answer": ANSWER })).await;
    restart(&mut stage).await;
    post_with(&stage, "Larkspur").await;
    post_with(&stage, "answered by").await;
    stage.settle().await;
    restart(&mut stage).await;
    stage.settle().await;
    only(posts_with(&stage, "Larkspur"));
    assert_eq!(stage.messages().iter().filter(|post| !post.is_private).count(), 1);
}

#[tokio::test]
async fn a_refused_delivery_is_shown_on_the_ticket_and_a_decline_reaches_the_asker() {
    let stage = with_desk().await;
    send_question(&stage).await;
    let ticket = post_with(&stage, "Question from").await.activity;
    stage.world().fail(
        1,
        |call| call.is_message() && call.body.to_string().contains("Larkspur"),
        Mishap::Status(403),
    );
    answer(&stage, &ticket, json!({ "answer": ANSWER })).await;
    post_with(&stage, "couldn't be sent to the asker").await;
    assert!(
        only(stage.ask(ENGINEER, PERSONAL, "Are sabbaticals possible?").await)
            .text()
            .contains("Larkspur")
    );

    send_question(&stage).await;
    let ticket = post_with(&stage, "Question from").await.activity;
    press(&stage, CONTROLLER, DESK, &ticket, "Decline", json!({})).await;
    assert_eq!(post_with(&stage, "People can't answer").await.viewers, [ENGINEER]);
}

async fn a_ticket_is_reminded_once_and_then_lapses(mut stage: Stage) {
    open_desk(&mut stage, &[ACCOUNTANT]).await;
    send_question(&stage).await;
    post_with(&stage, "Question from").await;
    let three_days_pass = "UPDATE ticket SET opened_at = opened_at - 259200000, due_at = 0, revision = revision + 1";
    stage.sql(three_days_pass).await;
    post_with(&stage, "has waited for two days").await;
    stage.sql(three_days_pass).await;
    stage.sql(three_days_pass).await;
    assert_eq!(
        post_with(&stage, "hasn't answered this question").await.viewers,
        [ENGINEER]
    );
    post_with(&stage, "got no answer in a week").await;
    only(posts_with(&stage, "has waited for two days"));
}

#[tokio::test]
async fn the_owner_is_told_when_a_document_changes_and_confirms_the_answer() {
    let stage = with_desk().await;
    let question = "Are sleeper trains allowed?";
    let owner = object_id(ACCOUNTANT).to_string();
    stage
        .run(&[
            "verified",
            "add",
            "--question",
            question,
            "--answer",
            ANSWER,
            "--owner",
            &owner,
            "--readers",
            "members",
            "--rests-on",
            "travel policy.md",
        ])
        .await
        .ok();
    let is_used = async || stage.answer(Some(ENGINEER), question).await["citations"][0]["source"] == "verified";
    stage.until("its use", is_used).await;
    stage.publish(Document {
        text: "Nobody travels.",
        ..TRAVEL
    });
    stage.until("its end", async || !is_used().await).await;

    let reminder = post_with(&stage, "has changed").await;
    assert!(reminder.viewers == [ACCOUNTANT] && !reminder.activity.to_string().contains("sleeper"));
    let refused = press(&stage, CONTROLLER, PERSONAL, &reminder.activity, "Review it", json!({})).await;
    assert_eq!(refused["task"]["type"], "message");
    let form = press(&stage, ACCOUNTANT, PERSONAL, &reminder.activity, "Review it", json!({})).await;
    press(&stage, ACCOUNTANT, PERSONAL, &form, "Keep this answer", json!({})).await;
    stage.until("its use", is_used).await;

    std::fs::remove_file(stage.path(TRAVEL.path)).unwrap();
    stage.until("its end", async || !is_used().await).await;
    let id = stage.run(&["verified", "list", "--json"]).await.json()[0]["id"].clone();
    let refused = stage.run(&["verified", "edit", id.as_str().unwrap()]).await;
    assert!(
        refused.code == 2 && refused.err.contains("--rests-on none"),
        "{}",
        refused.err
    );
    let page = stage
        .operator()
        .await
        .read(&format!("/verified/{}", id.as_str().unwrap()))
        .await;
    assert_has(&page, &["Let it rest only on those above"], &[]);
    let mut form = press(&stage, ACCOUNTANT, PERSONAL, &reminder.activity, "Review it", json!({})).await;
    for _ in 0..2 {
        form = press(&stage, ACCOUNTANT, PERSONAL, &form, "Keep this answer", json!({})).await;
        assert_has(&form.to_string(), &["rests on is gone"], &[]);
    }
    press(
        &stage,
        ACCOUNTANT,
        PERSONAL,
        &form,
        "Keep this answer",
        json!({ "rests_on": "none" }),
    )
    .await;
    stage.until("its use", is_used).await;
}

#[tokio::test]
async fn an_open_form_sends_nothing_to_a_desk_that_has_taken_the_chosen_ones_name() {
    let mut stage = Stage::new().await;
    let other = format!("[[desk]]\nname = 'Money'\nchannel = '19:9'\nexperts = '{FINANCE_GROUP}'\n[labels]");
    stage.configure("[labels]", &other);
    open_desk(&mut stage, &[ACCOUNTANT]).await;
    let form = only(stage.ask(ENGINEER, PERSONAL, "I'd like to talk to a person").await).activity;
    let typed = json!({ "question": "Any bonus?", "desk": "Money" });
    let send = async |stage: &Stage, form| {
        press(stage, ENGINEER, PERSONAL, form, "Send", typed.clone())
            .await
            .to_string()
    };
    assert_has(&send(&stage, &form).await, &["Sent to Money"], &[]);
    stage.kill().await;
    stage.configure("'Money'", "'Payroll'");
    stage.configure("'People'", "'Money'");
    stage.serve().await;
    assert_has(&send(&stage, &form).await, &["Payroll"], &["Sent to"]);
}

#[tokio::test]
async fn a_renamed_desk_keeps_its_questions() {
    let mut stage = with_desk().await;
    send_question(&stage).await;
    let ticket = post_with(&stage, "Take it").await.activity;
    stage.kill().await;
    stage.configure("name = 'People'", "name = 'Personnel'");
    stage.serve().await;
    press(&stage, CONTROLLER, DESK, &ticket, "Decline", json!({})).await;
    assert!(post_with(&stage, "Personnel").await.is_private);
}

#[tokio::test]
async fn the_desk_and_the_operator_hear_that_an_owner_has_left() {
    let mut stage = with_desk().await;
    let add = [
        "verified",
        "add",
        "--question",
        "Any bonus?",
        "--answer",
        "No.",
        "--owner",
        "5@example.com",
        "--readers",
        "members",
    ];
    stage.run(&add).await.ok();
    stage.kill().await;
    stage.serve().await;
    assert_eq!(post_with(&stage, "has left").await.conversation, format!("19:{DESK}"));
    for command in [&["verified", "list"][..], &["doctor"]] {
        assert_has(&stage.run(command).await.out, &["has left"], &[]);
    }
}

#[tokio::test]
async fn an_expert_may_point_at_a_passage_in_the_place_of_an_answer() {
    let mut stage = Stage::new().await;
    stage.write(
        "staff/breaks.md",
        "# Breaks\n\nSabbaticals are possible if agreed by the Juniper panel.",
    );
    open_desk(&mut stage, &[ACCOUNTANT]).await;
    send_question(&stage).await;
    let ticket = post_with(&stage, "Take it").await.activity;
    let form = press(&stage, ACCOUNTANT, DESK, &ticket, "Answer", json!({})).await;
    let parts = card(&form)["body"].as_array().unwrap();
    let passage = &parts.iter().find(|part| part["id"] == "passage").unwrap()["choices"][1]["value"];
    let both = json!({ "passage": passage, "answer": ANSWER });
    let refused = press(&stage, ACCOUNTANT, DESK, &form, "Keep this answer", both).await;
    assert!(refused.to_string().contains("Either write an answer"), "{refused}");
    answer(&stage, &ticket, json!({ "passage": passage })).await;
    let is_delivered = || {
        posts_with(&stage, "Juniper")
            .iter()
            .any(|post| post.text().contains("verified by"))
    };
    stage.until("the answer", async || is_delivered()).await;
}
