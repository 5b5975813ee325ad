//! The console says what happened, also when things fail or are asked for wrongly.

use serde_json::{Value, json};

use crate::{
    cloud::{Call, Mishap, teams::Kind},
    sample::*,
    stage::{PERSONAL, Stage},
};

#[tokio::test]
async fn a_question_counts_once_and_a_send_that_teams_never_confirmed_is_no_answer() {
    let stage = Stage::serving().await;
    let operator = stage.operator().await;
    stage.write(
        "staff/finance/tickets.md",
        "The finance team books train tickets through the Nutmeg agency.",
    );
    stage
        .until("the file", async || {
            operator.read("/documents").await.contains("tickets.md")
        })
        .await;
    let room = stage.room(Kind::Chat, &[ACCOUNTANT, ENGINEER]);
    let posts = stage
        .ask(
            ACCOUNTANT,
            room,
            "Which agency does the finance team book train tickets through?",
        )
        .await;
    assert_eq!(posts.len(), 2);
    assert_has(&operator.read("/").await, &["<strong>1</strong><span>questions"], &[]);

    stage.world().fail(2, Call::is_message, Mishap::Status(500));
    stage.ask(ENGINEER, room, WIFI.question).await;
    assert_has(
        &operator.read("/").await,
        &[
            "<strong>2</strong><span>questions",
            "<strong>50%</strong>",
            "may not have arrived",
        ],
        &[],
    );
    assert_has(
        &operator.read("/audit?document=wifi.md").await,
        &["Unconfirmed"],
        &["state good"],
    );
}

#[tokio::test]
async fn a_recall_that_teams_refuses_is_shown_as_failing_until_it_works() {
    let stage = Stage::serving().await;
    let operator = stage.operator().await;
    stage
        .ask(ENGINEER, stage.room(Kind::Chat, &[ENGINEER]), TRAVEL.question)
        .await;
    let id = stage.audit(&["--outcome", "room"]).await[0]["documents"][0]["document"].take();
    stage
        .world()
        .fail(usize::MAX, |call| call.is_amendment(), Mishap::Status(500));
    let page = operator
        .result_of(&format!("/documents/{}/recall", id.as_str().unwrap()), &[])
        .await;
    assert_has(&page, &[], &["li class=\"good\""]);
    stage
        .until("the failure", async || {
            operator.read("/audit").await.contains("Still failing")
        })
        .await;
    assert_has(&operator.read("/").await, &["Still failing: the recall of"], &[]);
    stage.world().traps.clear();
    stage
        .until("the recall", async || {
            !operator.read("/").await.contains("Still failing")
        })
        .await;
    assert_has(&operator.read("/audit").await, &["recalled"], &["Still failing"]);
}

#[tokio::test]
async fn gaps_keep_different_questions_apart_and_export_rows_that_eval_can_judge() {
    let stage = Stage::serving().await;
    let kinds = ["jury", "study", "moving", "wedding", "volunteer"]
        .map(|kind| format!("How many days of {kind} leave do I get?"));
    let german = ["Wie ist das mit dem Zeppelin?", "Wie ist das mit dem Bienenstock?"];
    for question in kinds.iter().map(String::as_str).chain(german).chain([TRAVEL.question]) {
        stage.ask(ENGINEER, PERSONAL, question).await;
    }
    let mut vote = stage.activity(ENGINEER, PERSONAL, "");
    vote["replyToId"] = (stage.world().teams.posts.len() - 1).to_string().into();
    (vote["type"], vote["name"]) = ("invoke".into(), "message/submitAction".into());
    for form in [r#"{"feedbackText":"Wrong agency."}"#, "{}"] {
        vote["value"] = json!({ "actionValue": { "reaction": "dislike", "feedback": form } });
        stage.send(&vote).await;
    }
    let operator = stage.operator().await;
    let page = operator.read("/gaps").await;
    assert!(
        page.matches("Answer this").count() == 8 && page.contains("Wrong agency."),
        "{page}"
    );

    let export = operator.result_of("/gaps/export", &[]).await;
    let rows: Vec<Value> = export.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(rows.len(), 8);
    assert_eq!(
        [&rows[0]["history"], &rows[7]["history"]],
        [&json!([german[0]]), &json!([])]
    );
    stage.write("gaps.jsonl", export);
    assert_has(
        &stage.run(&["eval", "gaps.jsonl"]).await.ok(),
        &["wrong source: travel policy.md"],
        &[],
    );
    stage.write("typo.jsonl", r#"{"question": "Who?", "sources": ["travel.md"]}"#);
    stage.run(&["eval", "typo.jsonl"]).await.fails(2, &["`travel.md`"]);
}

#[tokio::test]
async fn oversharing_names_the_labels_that_it_checks() {
    for (names, checked) in [
        (&["Public", "Confidential", "Secret"][..], "Confidential, Secret."),
        (
            &["Public", "General", "Confidential", "Secret", "Board"],
            "Confidential, Secret, Board.",
        ),
        (
            &["Personal", "Public", "General", "Confidential", "Secret"],
            "Confidential, Secret.",
        ),
    ] {
        let mut stage = Stage::new().await;
        let label =
            |(place, name)| json!({ "id": uuid::Uuid::from_u128(place as u128 + 1), "name": name, "priority": place });
        stage.write(
            "labels.json",
            json!(names.iter().enumerate().map(label).collect::<Vec<_>>()).to_string(),
        );
        stage.write(
            "staff/pay.md",
            "---\nsensitivity_label: Confidential\n---\nPay is secret.",
        );
        stage.serve().await;
        assert_has(
            &stage.operator().await.read("/oversharing").await,
            &[&format!("sublabels: {checked}"), "Every member"],
            &[],
        );
    }
}

#[tokio::test]
async fn documents_are_found_as_they_were_counted_and_shown_as_they_are() {
    let mut stage = Stage::new().await;
    stage.write("staff/notes.md", "Notes with no label.");
    stage.write("staff/other/more notes.md", "More notes with no label.");
    stage.write(
        "staff/finance/empty.md",
        format!("---\nsensitivity_label: {FINANCE}\n---\n"),
    );
    stage.serve().await;
    let operator = stage.operator().await;
    let page = operator.read("/oversharing").await;
    let link = page
        .split("href=\"")
        .find(|rest| rest.contains("folder="))
        .unwrap()
        .split('"')
        .next()
        .unwrap();
    assert_has(
        &operator.read(&link.replace("&amp;", "&")).await,
        &["notes.md"],
        &["more notes.md", "wifi.md"],
    );
    assert_has(
        &operator
            .read(&format!("/documents?label={CONFIDENTIAL}&state=held"))
            .await,
        &["empty.md"],
        &["forecast.md"],
    );

    let found = operator.read("/documents?words=forecast").await;
    let id = found.split("href=\"/documents/").nth(1).unwrap().get(..36).unwrap();
    assert_has(
        &operator.read(&format!("/documents/{id}")).await,
        &["Finance <code>group:"],
        &[],
    );

    std::fs::rename(stage.path("lobby"), stage.path("away")).unwrap();
    stage.configure("folder = \"lobby\"", "folder = \"lobby\"\nsync_seconds = 1");
    stage
        .until("the source to fail", async || {
            operator
                .read("/documents?source=lobby")
                .await
                .contains("Withheld with its source")
        })
        .await;
}

#[tokio::test]
async fn a_rehearsal_says_what_the_bot_would_and_crowds_out_no_real_answer() {
    let stage = Stage::serving().await;
    stage.ask(ENGINEER, PERSONAL, TRAVEL.question).await;
    let operator = stage.operator().await;
    let rehearse = async |question: &str, earlier: &str, asker: &str| {
        operator
            .result_of(
                "/rehearse",
                &[("question", question), ("earlier", earlier), ("asker", asker)],
            )
            .await
    };
    let long = "word ".repeat(500);
    let nobody = uuid::Uuid::max().to_string();
    let two_before = format!("{}\nWho approves them?", TRAVEL.question);
    for (question, earlier, asker, said) in [
        ("help", "", "3@example.com", "Ask me a question in your own words"),
        (&long, "", "3@example.com", "Could you shorten it?"),
        ("Zeppelins?", "", "3@example.com", "I found no answer in the documents"),
        ("How are they booked?", &two_before, "3@example.com", TRAVEL.marker),
        (TRAVEL.question, "", &nobody, "no such person"),
    ] {
        assert_has(&rehearse(question, earlier, asker).await, &[said], &[]);
    }
    let more = rehearse("more", TRAVEL.question, "3@example.com").await;
    assert_has(&more, &["Cleared"], &["The search found nothing"]);
    for _ in 0..10 {
        rehearse(TRAVEL.question, "", "3@example.com").await;
    }
    let id = stage.audit(&["--outcome", "private"]).await[0]["documents"][0]["document"].take();
    assert_has(
        &operator.read(&format!("/documents/{}", id.as_str().unwrap())).await,
        &["Privately"],
        &["rehearsed as"],
    );
}

#[tokio::test]
async fn a_wrong_address_a_backward_period_and_an_outage_each_get_a_page_that_says_so() {
    let stage = Stage::serving().await;
    let operator = stage.operator().await;
    for (path, said) in [
        ("/audit?since=2026-02-01&until=2026-01-01", "ends before it begins"),
        ("/documents?page=abc", "can't be read"),
        ("/verified/7", "can't be read"),
        ("/nowhere", "There is nothing at this address"),
        ("/audit?user=nobody%40example.com", "no such person"),
    ] {
        assert_has(&operator.read(path).await, &["<html", said], &["Nothing is on record"]);
    }
    stage.world().fail(usize::MAX, Call::is_graph, Mishap::Status(503));
    assert_has(
        &operator.read("/audit?user=1%40example.com").await,
        &["directory can't be asked"],
        &["no such person"],
    );
}
