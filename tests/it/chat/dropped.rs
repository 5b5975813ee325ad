//! A file that someone sends in their own chat.

use std::time::Duration;

use serde_json::{Value, json};

use crate::{
    cloud::{Mishap, teams::Kind},
    fixtures::{compound, docx, pdf},
    sample::*,
    stage::{PERSONAL, Stage, only},
};

const LEASE: &str = "The orchard gate code is Bergamot.";
const QUESTION: &str = "What is the orchard gate code?";
const MARKER: &str = "Bergamot";

fn lease(stage: &Stage, text: &str, label: uuid::Uuid) -> Value {
    stage.with_file(ENGINEER, text, "Lease.docx", docx(LEASE, Some((TENANT, label))))
}

async fn reply(stage: &Stage, person: Person, text: &str) -> String {
    only(stage.ask(person, PERSONAL, text).await).text().to_owned()
}

on_both_back_ends!(
    a_file_answers_its_sender_alone_until_it_is_forgotten,
    a_file_is_kept_through_a_kill_and_for_an_hour
);

async fn a_file_answers_its_sender_alone_until_it_is_forgotten(mut stage: Stage) {
    stage.serve().await;
    let sent = lease(&stage, "", CONFIDENTIAL);
    let read = only(stage.send(&sent).await);
    assert_has(
        &read.activity.to_string(),
        &["I have read this", "Lease.docx", "Show its outline"],
        &[],
    );
    assert!(stage.send(&sent).await.is_empty());
    let answer = only(stage.ask(ENGINEER, PERSONAL, QUESTION).await);
    assert_has(answer.text(), &[MARKER], &[]);
    assert_eq!((read.label(), answer.label()), (Some(CONFIDENTIAL), Some(CONFIDENTIAL)));
    assert_has(&reply(&stage, ENGINEER, TRAVEL.question).await, &[TRAVEL.marker], &[]);

    let outline = read.activity["suggestedActions"]["actions"][0]["value"]
        .as_str()
        .unwrap();
    assert_has(&reply(&stage, ENGINEER, outline).await, &[MARKER], &[]);
    for question in [QUESTION, outline, "Summarise Lease.docx"] {
        assert_has(&reply(&stage, ACCOUNTANT, question).await, &[], &[MARKER]);
    }
    let alone = stage.room(Kind::Chat, &[ENGINEER]);
    assert_has(only(stage.ask(ENGINEER, alone, QUESTION).await).text(), &[], &[MARKER]);
    assert_has(&stage.reply(QUESTION).await, &[], &[MARKER]);
    assert_has(
        &json!(stage.audit(&[]).await).to_string(),
        &["Lease.docx"],
        &[MARKER, ADDRESS_SECRET],
    );

    assert_has(
        &reply(&stage, ENGINEER, "Please delete the lease I uploaded").await,
        &["forgotten"],
        &[],
    );
    stage.send(&sent).await;
    assert_has(&reply(&stage, ENGINEER, QUESTION).await, &[], &[MARKER]);
    assert_eq!(stage.world().count("/personal/"), 1);
}

async fn a_file_is_kept_through_a_kill_and_for_an_hour(mut stage: Stage) {
    stage.serve().await;
    stage.world().fail(
        1,
        |call| call.path.starts_with("/personal/"),
        Mishap::Stall(Duration::from_secs(100)),
    );
    stage.deliver(&lease(&stage, QUESTION, GENERAL)).await;
    stage
        .until("the download", async || stage.world().count("/personal/") > 0)
        .await;
    stage.kill().await;
    stage.serve().await;
    stage.settle().await;
    assert_has(only(stage.messages()).text(), &[MARKER], &[]);
    stage.kill().await;
    stage.serve().await;
    assert_has(&reply(&stage, ENGINEER, QUESTION).await, &[MARKER], &[]);
    stage
        .sql("UPDATE dropped_file SET expires_at = expires_at - 3600000")
        .await;
    assert_has(&reply(&stage, ENGINEER, QUESTION).await, &[], &[MARKER]);
}

#[tokio::test]
#[ignore = "needs the servers that .ci/servers starts"]
async fn another_replica_answers_from_it_and_forgets_it() {
    let mut stage = Stage::clustered().await;
    stage.serve().await;
    stage.send(&lease(&stage, "", GENERAL)).await;
    stage.serve().await;
    assert_has(&reply(&stage, ENGINEER, QUESTION).await, &[MARKER], &[]);
    reply(&stage, ENGINEER, "forget it").await;
    let at_the_first = stage.request(&stage.servers[0], &stage.activity(ENGINEER, PERSONAL, QUESTION));
    at_the_first.send().await.unwrap();
    stage.settle().await;
    assert_has(stage.messages()[3].text(), &[], &[MARKER]);
}

#[tokio::test]
async fn a_backup_has_nothing_of_it_and_erasing_removes_it() {
    let stage = Stage::serving().await;
    assert_has(
        only(stage.send(&lease(&stage, QUESTION, GENERAL)).await).text(),
        &[MARKER],
        &[],
    );
    stage.run(&["backup", "copy.db"]).await.ok();
    let copy = std::fs::read(stage.path("copy.db")).unwrap();
    assert_has(&String::from_utf8_lossy(&copy), &[QUESTION], &[MARKER, ADDRESS_SECRET]);
    stage.run(&["erase", "--user", "3@example.com"]).await.ok();
    assert_has(&reply(&stage, ENGINEER, QUESTION).await, &[], &[MARKER]);
}

#[tokio::test]
async fn it_is_summarised_calculated_over_and_compared() {
    let stage = Stage::serving().await;
    reply(&stage, ENGINEER, TRAVEL.question).await;
    let sum = stage.with_file(
        ENGINEER,
        "What is the total stock in Leeds in this file?",
        "stock.csv",
        STOCK,
    );
    assert_has(only(stage.send(&sum).await).text(), &["1,240"], &[]);
    let draft =
        "# Trips\n\n## Trains\n\nTrain tickets are booked through the Bergamot agency.\n\n## Ships\n\nNobody sails.\n";
    stage.send(&stage.with_file(ENGINEER, "", "trips.md", draft)).await;
    for question in ["Summarise it", "What's in this file?", "tl;dr", "Show its outline"] {
        assert_has(&reply(&stage, ENGINEER, question).await, &["Trains", "Ships"], &[]);
    }
    for question in [
        "How does this compare with the travel policy?",
        "Is this ok under our travel policy?",
        "Compare the file with our travel policy on the train ticket agency",
    ] {
        let answer = only(stage.ask(ENGINEER, PERSONAL, question).await);
        assert_has(answer.text(), &[MARKER, TRAVEL.marker, "trips.md"], &[]);
        assert_eq!(answer.label(), Some(GENERAL));
    }
    let guests = stage.with_file(
        GUEST,
        "How does this compare with the travel policy?",
        "trips.md",
        draft,
    );
    assert!(!only(stage.send(&guests).await).shows(TRAVEL));
}

#[tokio::test]
async fn another_unit_is_a_difference_and_a_longer_sentence_is_none() {
    let mut stage = Stage::new().await;
    let notice = |period: &str| format!("# Notice policy\n\nEmployees who resign give {period} of written notice.\n");
    let hours =
        "Core hours are 10:00 to 15:00, and you arrange the rest of the day with your team. Confirm your core hours.";
    stage.write("staff/notice.md", notice("3 months") + hours);
    stage.serve().await;
    let question = "How does this compare with the notice policy?";
    let message = stage.with_file(
        ENGINEER,
        question,
        "offer.md",
        notice("3 weeks") + "Core hours are 10:00 to 15:00.",
    );
    assert_has(
        only(stage.send(&message).await).text(),
        &["3 weeks", "3 months"],
        &["hours"],
    );
}

#[tokio::test]
async fn the_model_sees_a_file_only_within_its_ceiling() {
    for (label, is_seen) in [(GENERAL, true), (CONFIDENTIAL, false)] {
        let stage = Stage::with_model(|stage| {
            stage.world().script.quotes("full", &[LEASE]);
        })
        .await;
        assert_has(
            only(stage.send(&lease(&stage, QUESTION, label)).await).text(),
            &[MARKER],
            &[],
        );
        let has_the_text =
            |call: &crate::cloud::Call| call.path.starts_with("/llm/") && call.body.to_string().contains(MARKER);
        assert_eq!(stage.world().calls.iter().any(has_the_text), is_seen);
    }
}

#[tokio::test]
async fn a_file_that_cannot_be_read_gets_its_cause() {
    let stage = Stage::serving().await;
    let encrypted = compound(&[("EncryptedPackage", vec![0; 9]), ("EncryptionInfo", vec![0; 9])]);
    let huge = format!("Key,Note\n{}", format!("1,{}\n", "word ".repeat(200)).repeat(40_000));
    for (name, bytes, cause) in [
        ("a.docx", encrypted, "encrypted"),
        ("a.docx", b"PK\x03\x04 and no more".to_vec(), "damaged"),
        ("a.docx", docx(LEASE, Some((TENANT, UNLISTED))), "sensitivity label"),
        ("a.pdf", pdf(&[""], None), "no text"),
        ("a.exe", vec![1], "kind of file"),
        ("a.csv", huge.into_bytes(), "too large"),
    ] {
        assert_has(
            only(stage.send(&stage.with_file(ENGINEER, QUESTION, name, bytes)).await).text(),
            &[cause],
            &[],
        );
    }
    let expired = lease(&stage, "", GENERAL);
    stage.world().one_drive.clear();
    assert_has(only(stage.send(&expired).await).text(), &["expired"], &[]);
}

#[tokio::test]
async fn nothing_is_fetched_from_another_host_even_by_a_redirect() {
    let (stage, other) = (Stage::serving().await, Stage::new().await);
    let theirs = lease(&other, "", GENERAL);
    let address = theirs["attachments"][0]["content"]["downloadUrl"].as_str().unwrap();
    let redirect = format!("{}/personal/download.aspx?to={address}", stage.url);
    for (address, said) in [(address, "own SharePoint"), (&redirect, "expired")] {
        let mut message = lease(&stage, "", GENERAL);
        message["attachments"][0]["content"]["downloadUrl"] = address.into();
        assert_has(only(stage.send(&message).await).text(), &[said], &[]);
    }
    assert!(other.world().calls.is_empty());
}

#[tokio::test]
async fn a_link_names_a_document_only_to_its_readers() {
    let stage = Stage::serving().await;
    let link = |path: &str| format!("Summarise https://intranet.example.com/staff/{path}");
    assert_has(
        &reply(&stage, ENGINEER, &link("travel%20policy.md")).await,
        &[TRAVEL.marker],
        &[],
    );
    assert_has(
        &reply(&stage, ACCOUNTANT, &link("finance/forecast.md")).await,
        &[FORECAST.marker],
        &[],
    );
    assert_eq!(
        reply(&stage, ENGINEER, &link("finance/forecast.md")).await,
        reply(&stage, ENGINEER, &link("finance/unknown.md")).await
    );
}

#[tokio::test]
async fn a_remark_gets_what_was_read_and_a_question_about_the_file_is_no_gap() {
    let stage = Stage::serving().await;
    let read = only(stage.send(&lease(&stage, "fresh off the press", GENERAL)).await);
    assert_has(read.text(), &["I have read this"], &[]);
    reply(&stage, ENGINEER, "Where do penguins hibernate in this file?").await;
    let store = citewell::store::Store::open(&stage.config()).await.unwrap();
    assert!(store.gaps.unanswered(10).await.unwrap().is_empty());
}

#[tokio::test]
async fn comparing_tells_the_model_nothing_of_a_file_above_its_ceiling() {
    let stage = Stage::with_model(|_| {}).await;
    let file = docx(
        "Train tickets are booked through the Bergamot agency.",
        Some((TENANT, CONFIDENTIAL)),
    );
    let message = stage.with_file(
        ENGINEER,
        "How does this compare with our policy?",
        "Bergamot trains.docx",
        file,
    );
    stage.send(&message).await;
    assert!(
        !stage
            .world()
            .calls
            .iter()
            .any(|call| call.path.starts_with("/llm/") && call.body.to_string().contains(MARKER))
    );
}
