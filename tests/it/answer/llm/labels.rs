//! What the model may see, and what a reply's label and record then rest on.

use serde_json::json;

use super::*;
use crate::{
    cloud::teams::Kind,
    sample::*,
    stage::{PERSONAL, Stage, only},
};

const DISCOUNT: Document = Document {
    path: "staff/discount.md",
    title: "Agency contract",
    label: Some(CONFIDENTIAL),
    text: "The Saffron discount applies to train tickets.",
    question: "Which discount applies to train tickets?",
    marker: "Saffron",
};

#[tokio::test]
async fn a_passage_that_is_read_and_not_quoted_neither_labels_nor_reaches_the_wording() {
    let stage = Stage::with_model(|stage| {
        stage.configure("ceiling = 'General'", "ceiling = 'Confidential'");
        stage.publish(DISCOUNT);
    })
    .await;
    behave(&stage);
    let post = only(stage.ask(ENGINEER, PERSONAL, TRAVEL.question).await);
    assert_eq!((post.text(), post.label()), (WORDED, Some(GENERAL)));
    assert_has(&sent(&stage, &["select"]), &[DISCOUNT.marker], &[]);
    assert_has(
        &sent(&stage, &["write", "check"]),
        &[TRAVEL.marker],
        &[DISCOUNT.marker, DISCOUNT.title],
    );
    assert_has(
        &json!(stage.audit(&[]).await).to_string(),
        &["travel policy.md"],
        &["discount.md"],
    );

    // The wording has seen both quotations, though it cites one.
    stage.world().script.quotes("full", &[BOOKED, DISCOUNT.text]);
    let post = only(stage.ask(100, PERSONAL, TRAVEL.question).await);
    assert!(post.label() == Some(CONFIDENTIAL) && post.shows(DISCOUNT), "{post:?}");
}

#[tokio::test]
async fn what_is_above_the_ceiling_never_goes_to_the_model_and_still_answers() {
    let stage = Stage::with_model(|stage| stage.publish(DISCOUNT)).await;
    for document in [FORECAST, DISCOUNT] {
        let post = only(stage.ask(ACCOUNTANT, PERSONAL, document.question).await);
        assert!(
            post.text().starts_with("**") && post.shows(document) && post.label() == document.label,
            "{post:?}"
        );
    }
    // The model's searches put another passage first, in which it finds nothing.
    stage.world().script.plans(TRAVEL.question, "agency books");
    assert!(only(stage.ask(100, PERSONAL, DISCOUNT.question).await).shows(DISCOUNT));
    stage.ask(ACCOUNTANT, PERSONAL, "Summarise the revenue forecast").await;
    behave(&stage);
    assert_eq!(only(stage.ask(101, PERSONAL, TRAVEL.question).await).text(), WORDED);
    assert_has(
        &all_sent(&stage),
        &[TRAVEL.marker],
        &[FORECAST.marker, DISCOUNT.marker, DISCOUNT.title],
    );
}

#[tokio::test]
async fn the_ceiling_unlabelled_keeps_every_label_from_the_model() {
    let stage = Stage::with_model(|stage| stage.configure("ceiling = 'General'", "ceiling = 'unlabelled'")).await;
    behave(&stage);
    assert_eq!(only(stage.ask(100, PERSONAL, TRAVEL.question).await).text(), QUOTED);
    stage.ask(101, PERSONAL, WIFI.question).await;
    assert_has(&all_sent(&stage), &[WIFI.marker], &[TRAVEL.marker]);
}

#[tokio::test]
async fn with_no_tenant_and_no_catalogue_a_labelled_file_answers_without_the_model() {
    let stage = Stage::new().await;
    let llm = format!("url = '{}/llm'\nmodel = 'scripted'\nceiling = 'unlabelled'", stage.url);
    let source = "name = 'all'\nfolder = 'all'\nreaders = ['anyone']";
    stage.write(
        "citewell.toml",
        format!("[answers]\nengine = 'llm'\nmodels_dir = 'none'\n[answers.llm]\n{llm}\n[[source]]\n{source}"),
    );
    stage.write("all/wifi.md", WIFI.markdown());
    stage.write("all/merger.md", MERGER.markdown());
    stage.write(
        "all/named.md",
        format!("---\nsensitivity_label: Secret\n---\n{}", DISCOUNT.text),
    );
    assert_has(&stage.reply(DISCOUNT.question).await, &[DISCOUNT.text], &[]);
    assert_has(&stage.reply(MERGER.question).await, &[MERGER.text], &[]);
    stage.reply(WIFI.question).await;
    assert_has(&all_sent(&stage), &[WIFI.marker], &[MERGER.marker, DISCOUNT.marker]);
}

#[tokio::test]
async fn the_model_sees_nothing_that_the_room_may_not_read_nor_a_quoted_message() {
    let stage =
        Stage::with_model(|stage| stage.write("staff/finance/fares.md", "Train tickets go at the Saffron rate.")).await;
    behave(&stage);
    let mut question = stage.activity(
        ENGINEER,
        stage.room(Kind::Chat, &[ENGINEER, ACCOUNTANT]),
        TRAVEL.question,
    );
    let quoted = json!({ "type": "quotedReply", "quotedReply": { "preview": MERGER.text } });
    question["entities"].as_array_mut().unwrap().push(quoted);
    assert_eq!(only(stage.send(&question).await).text(), WORDED);
    assert_has(&all_sent(&stage), &[TRAVEL.marker], &["Saffron", MERGER.marker]);
}

#[tokio::test]
async fn a_room_and_its_asker_share_the_calls_that_are_the_same() {
    let stage =
        Stage::with_model(|stage| stage.write("staff/finance/rates.md", "The Saffron rate is for hotels.")).await;
    behave(&stage);
    let room = stage.room(Kind::Chat, &[ENGINEER, ACCOUNTANT]);
    assert_eq!(only(stage.ask(ACCOUNTANT, room, TRAVEL.question).await).text(), WORDED);
    assert_eq!(steps(&stage), ["plan", "select", "write", "check"]);

    stage
        .world()
        .script
        .quotes("full", &["The Saffron rate is for hotels."]);
    let posts = stage.ask(ACCOUNTANT, room, "Which rate is for hotels?").await;
    assert_eq!(
        posts
            .iter()
            .map(|post| post.text().contains("Saffron"))
            .collect::<Vec<_>>(),
        [false, true]
    );
    assert_eq!(steps(&stage).iter().filter(|step| **step == "plan").count(), 2);
}

#[tokio::test]
async fn a_worded_answer_is_recalled_when_a_guest_joins() {
    let stage = Stage::with_model(|_| {}).await;
    behave(&stage);
    let room = stage.room(Kind::Chat, &[ENGINEER, ACCOUNTANT]);
    assert_eq!(only(stage.ask(ENGINEER, room, TRAVEL.question).await).text(), WORDED);
    stage.join(GUEST, room).await;
    stage
        .until("the recall", async || {
            stage.messages().iter().all(|post| !post.shows(TRAVEL))
        })
        .await;
}
