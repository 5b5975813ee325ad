//! The console's forms and filters do what they say, and no more.

use jiff::ToSpan;
use serde_json::{Value, json};
use uuid::Uuid;

use super::roles::{AUDITOR, EDITOR, sign_in, with_roles};
use crate::{
    cloud::teams::Kind,
    sample::*,
    stage::{Browser, PERSONAL, Stage, value_of},
};

const QUESTION: &str = "How do I claim expenses?";

/// Saves a verified answer with these fields over the usual ones, and gives the next page.
async fn save(browser: &Browser<'_>, id: Uuid, fields: &[(&str, &str)]) -> String {
    let usual = [
        ("question", QUESTION),
        ("answer", "In Osprey."),
        ("owner", "Person 2"),
        ("readers", "members"),
    ];
    let usual = usual
        .into_iter()
        .filter(|(name, _)| fields.iter().all(|(own, _)| own != name));
    browser
        .result_of(
            &format!("/verified/{id}"),
            &usual.chain(fields.iter().copied()).collect::<Vec<_>>(),
        )
        .await
}

async fn verified(stage: &Stage) -> Value {
    stage.run(&["verified", "list", "--json"]).await.json()
}

#[tokio::test]
async fn readers_and_owners_go_by_name_must_exist_and_an_edit_keeps_the_last_day() {
    let stage = Stage::serving().await;
    let operator = stage.operator().await;
    let (id, nobody) = (Uuid::new_v4(), Uuid::max());
    for (field, value, refusal) in [
        ("readers", format!("group:{nobody}"), "no such group or person"),
        ("readers", format!("members, user:{nobody}"), "no such group or person"),
        ("readers", "Finance, Astronauts".into(), "`Astronauts`"),
        ("readers", "Namesake".into(), "several are called"),
        ("owner", nobody.to_string(), "no such person"),
        ("owner", "Namesake".into(), "several people are called"),
    ] {
        assert_has(
            &save(&operator, id, &[(field, &value)]).await,
            &[refusal, "In Osprey."],
            &[],
        );
    }
    assert_eq!(verified(&stage).await, json!([]));

    let next_week = (citewell::store::today() + 7.days()).to_string();
    let list = save(
        &operator,
        id,
        &[
            ("readers", "finance\r\nPerson, One\r\n3@example.com"),
            ("review_by", &next_week),
        ],
    )
    .await;
    assert_has(
        &list,
        &["<div>Finance</div><div>Person 1</div><div>Person 3</div>", "Person 2"],
        &[],
    );
    let form = operator.read(&format!("/verified/{id}")).await;
    assert_has(&form, &["Finance\nPerson 1\nPerson 3"], &[]);
    assert_eq!(value_of(&form, "review_by"), next_week);
    stage
        .run(&["verified", "edit", &id.to_string(), "--answer", "In Kestrel."])
        .await
        .ok();
    assert_eq!(verified(&stage).await[0]["review_by"], next_week);
    stage.run(&["verified", "edit", &id.to_string()]).await.ok();
    assert_ne!(verified(&stage).await[0]["review_by"], next_week);

    stage
        .until("the answer", async || stage.reply(QUESTION).await.contains("Kestrel"))
        .await;
    assert_has(
        &operator.read("/audit").await,
        &[&format!("confirmed the verified answer “{QUESTION}”")],
        &[&id.to_string()],
    );
    assert_has(&operator.read("/").await, &["source=verified"], &[]);
}

#[tokio::test]
async fn an_answer_closes_only_the_questions_that_it_answers() {
    let stage = Stage::serving().await;
    for (person, question) in [
        (ENGINEER, "How do I claim dental expenses?"),
        (ENGINEER, "How do I claim relocation expenses?"),
        (ENGINEER, QUESTION),
        (ACCOUNTANT, QUESTION),
    ] {
        stage.ask(person, PERSONAL, question).await;
    }
    let operator = stage.operator().await;
    let page = operator.read("/gaps").await;
    assert_eq!(page.matches("Answer this").count(), 1);
    let gap = value_of(&page, "gap");
    save(&operator, Uuid::new_v4(), &[("gap", &gap), ("readers", "Finance")]).await;
    // The engineer may not read it.
    let page = operator.read("/gaps").await;
    assert_has(
        &page,
        &["dental", "relocation", QUESTION, "<td class=\"num\">3</td>"],
        &[],
    );
    save(&operator, Uuid::new_v4(), &[("gap", &value_of(&page, "gap"))]).await;
    assert_has(&operator.read("/gaps").await, &["dental", "relocation"], &[QUESTION]);
}

#[tokio::test]
async fn gaps_show_a_follow_ups_subject_and_a_thumbs_reply_and_export_the_present_path() {
    let stage = with_roles().await;
    stage.ask(ENGINEER, PERSONAL, TRAVEL.question).await;
    stage.vote(ENGINEER, "dislike").await;
    stage.ask(ENGINEER, PERSONAL, "Who founded it?").await;
    let (operator, editor) = (stage.operator().await, sign_in(&stage, EDITOR).await);
    assert_has(
        &operator.read("/gaps").await,
        &[&format!("After <q>{}", TRAVEL.question), TRAVEL.marker],
        &[],
    );
    assert_has(
        &editor.read("/gaps").await,
        &["After a question about <q>Travel policy", TRAVEL.marker],
        &[],
    );

    std::fs::rename(stage.path(TRAVEL.path), stage.path("staff/trains.md")).unwrap();
    operator.read_until("/documents", "trains.md").await;
    assert_has(
        &operator.result_of("/gaps/export", &[]).await,
        &["trains.md"],
        &["travel policy.md"],
    );
}

#[tokio::test]
async fn an_auditor_keeps_a_reply_through_an_edit_and_is_told_when_it_is_hidden() {
    let stage = with_roles().await;
    stage.ask(ENGINEER, PERSONAL, TRAVEL.question).await;
    stage.ask(ACCOUNTANT, PERSONAL, FORECAST.question).await;
    let (operator, auditor) = (stage.operator().await, sign_in(&stage, AUDITOR).await);
    stage.publish(Document {
        title: "Rail policy",
        text: "Book your own tickets.",
        ..TRAVEL
    });
    operator.read_until("/documents", "Rail policy").await;
    assert_has(
        &auditor.read("/audit").await,
        &[TRAVEL.marker, "The reply isn't shown"],
        &[FORECAST.marker],
    );
    assert_has(
        &auditor.read("/audit?user=person+3").await,
        &[TRAVEL.question],
        &[FORECAST.question],
    );

    // What it said for the finance group stays hidden once it is rewritten for everyone.
    std::fs::rename(stage.path(FORECAST.path), stage.path("staff/outlook.md")).unwrap();
    operator.read_until("/documents", "outlook.md").await;
    stage.write("staff/outlook.md", "# Sales outlook\n\nIt is good.");
    operator.read_until("/documents", "Sales outlook").await;
    assert_has(
        &auditor.read("/audit").await,
        &["The reply isn't shown"],
        &[FORECAST.marker],
    );
}

#[tokio::test]
async fn a_rehearsal_in_a_room_keeps_to_its_limit_and_shows_the_real_reply() {
    let mut stage = Stage::new().await;
    stage.configure("[labels]", "[[room]]\nid = '19:1'\nsources = ['lobby']\n[labels]");
    stage.write(
        "staff/kiln.md",
        "# Kiln\n\nStatus: Retired\n\nThe kiln is fired on Mondays.",
    );
    stage.serve().await;
    stage.join(ACCOUNTANT, stage.room(Kind::Chat, &[ENGINEER])).await;
    let operator = stage.operator().await;
    let rehearse = async |question, room| {
        let page = operator
            .result_of(
                "/rehearse",
                &[("question", question), ("asker", "Person 3"), ("room", room)],
            )
            .await;
        page.split_once("action=\"/rehearse\"").unwrap().0.to_owned()
    };
    assert_has(
        &rehearse(TRAVEL.question, "19:1").await,
        &["The room gets"],
        &[TRAVEL.marker],
    );
    assert_has(&rehearse(WIFI.question, "19:1").await, &[WIFI.marker], &[]);
    let question = "When is the kiln fired?";
    let real = stage.ask(ENGINEER, PERSONAL, question).await.remove(0);
    let warning = real.text().lines().next().unwrap();
    assert_has(
        &rehearse(question, "").await,
        &[&format!("<p>{warning}</p>"), "Mondays"],
        &[],
    );
}

#[tokio::test]
async fn documents_are_filtered_by_status_and_date_and_a_bad_filter_is_explained() {
    let mut stage = Stage::new().await;
    stage.write(
        "staff/kiln.md",
        "# Kiln\n\nStatus: Draft\n\nDate: 3 May 2019\n\nLet it cool.",
    );
    stage.write("staff/lathe.md", "# Lathe\n\nDate: 3 May 2021\n\nTie your hair back.");
    stage.serve().await;
    let operator = stage.operator().await;
    assert_has(
        &operator.read_until("/documents?status=draft", "kiln.md").await,
        &["2019-05-03"],
        &["lathe.md"],
    );
    assert_has(
        &operator
            .read_until("/documents?since=2021-05-03&until=2021-05-03", "lathe.md")
            .await,
        &[],
        &["kiln.md", "wifi.md"],
    );
    for filter in ["label=zzz", "status=zzz", "since=zzz"] {
        let response = operator.get(&format!("/documents?{filter}")).await;
        assert_eq!(response.status(), 200);
        assert_has(&response.text().await.unwrap(), &["role=\"alert\""], &["lathe.md"]);
    }
}
