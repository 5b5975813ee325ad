//! Cited, labelled answers.

use serde_json::json;

use crate::{
    cloud::teams::Kind,
    fixtures,
    sample::*,
    stage::{PERSONAL, Stage, only},
};

on_both_back_ends!(
    each_scope_gets_a_cited_and_labelled_answer,
    codes_match_exactly_and_typos_are_forgiven,
    hidden_passages_never_crowd_out_readable_ones
);

async fn each_scope_gets_a_cited_and_labelled_answer(mut stage: Stage) {
    stage.serve().await;
    for room in [
        PERSONAL,
        stage.room(Kind::Chat, &[ENGINEER, ACCOUNTANT]),
        stage.room(Kind::Channel, &[ENGINEER, ACCOUNTANT]),
    ] {
        let question = stage.activity(ENGINEER, room, TRAVEL.question);
        let post = only(stage.send(&question).await);
        assert_eq!(post.conversation, question["conversation"]["id"]);
        assert_eq!(
            post.text(),
            "**Train tickets are booked through the Marzipan agency.**\n\nSource: Travel policy [1]"
        );
        assert_eq!(
            (post.label(), &post.activity["entities"][0]["additionalType"]),
            (Some(GENERAL), &json!(["AIGeneratedContent"]))
        );
        let citation = post.citations()[0];
        assert_eq!(
            [&citation["name"], &citation["url"]],
            ["Travel policy", "https://intranet.example.com/staff/travel%20policy.md"]
        );
    }
}

async fn codes_match_exactly_and_typos_are_forgiven(stage: Stage) {
    let rows: String = (1030..1045)
        .map(|number| format!("POL-{number},Keeper{number}\n"))
        .collect();
    stage.write("staff/policies.csv", format!("Policy,Owner\n{rows}"));
    let reply = stage.answer(None, "Who is the owner of pol-1037?").await;
    assert_eq!(
        reply["text"],
        "**Policy: POL-1037; Owner: Keeper1037**\n\nSource: policies [1]"
    );
    assert_eq!(
        stage.answer(None, "Who is the owner of POL-9999?").await["outcome"],
        "no_answer"
    );
    assert_eq!(
        stage.answer(None, "REVENEU FORCAST?").await["citations"][0]["path"],
        "finance/forecast.md"
    );
}

async fn hidden_passages_never_crowd_out_readable_ones(stage: Stage) {
    for number in 0..80 {
        stage.write(
            &format!("staff/finance/{number}.md"),
            format!("Agency {number} books train tickets, train tickets and more train tickets."),
        );
    }
    assert_eq!(
        stage.answer(Some(ENGINEER), TRAVEL.question).await["citations"][0]["path"],
        "travel policy.md"
    );
}

#[tokio::test]
async fn a_question_in_two_parts_cites_both_and_takes_the_higher_label() {
    let stage = Stage::serving().await;
    let post = only(
        stage
            .ask(
                ACCOUNTANT,
                PERSONAL,
                "Which agency books train tickets, and what does the revenue forecast depend on?",
            )
            .await,
    );
    let labels: Vec<_> = post
        .citations()
        .iter()
        .map(|citation| citation["usageInfo"]["name"].clone())
        .collect();
    assert_eq!(
        (post.label(), labels),
        (Some(FINANCE), vec![json!("General"), json!("Confidential \\ Finance")])
    );
}

#[tokio::test]
async fn an_unreadable_answer_reads_like_none_at_all() {
    let stage = Stage::serving().await;
    let hidden = only(stage.ask(ENGINEER, PERSONAL, FORECAST.question).await);
    let absent = only(stage.ask(ENGINEER, PERSONAL, "Where do zeppelins moor?").await);
    assert_eq!((hidden.text(), hidden.label()), (absent.text(), None));
    assert!(absent.text().contains("no answer"));
}

#[tokio::test]
async fn questions_and_documents_are_never_syntax() {
    let stage = Stage::new().await;
    stage.write(
        "lobby/kite.txt",
        "The kite store is at [here](https://example.com) <at>all</at> [7].",
    );
    let mut stage = stage;
    stage.serve().await;
    let post = only(stage.ask(GUEST, PERSONAL, "kite AND store:\"( OR * -NOT").await);
    assert!(
        post.text()
            .contains(r"\[here\](https://example.com) &lt;at&gt;all&lt;/at&gt; (7)."),
        "{post:?}"
    );
}

#[tokio::test]
async fn a_citation_names_the_page_of_its_sentence() {
    let stage = Stage::new().await;
    stage.write(
        "staff/site.pdf",
        fixtures::pdf(
            &["Parking is free for everyone.", "The canteen opens at seven."],
            Some(CONFIDENTIAL),
        ),
    );
    let citation = &stage.answer(None, "When does the canteen open?").await["citations"][0];
    assert_eq!(
        (&citation["page"], &citation["label"]["id"]),
        (&json!(2), &json!(CONFIDENTIAL))
    );
    assert_eq!(citation["url"], "https://intranet.example.com/staff/site.pdf#page=2");
}

#[tokio::test]
async fn labels_come_from_this_tenant_from_rules_or_from_the_default() {
    let stage = Stage::new().await;
    stage.configure("url_base", "default_label = 'public'\nurl_base");
    stage.configure(
        "glob = \"finance\"",
        "glob = 'FINANCE/'\nlabel = 'confidential/finance'",
    );
    stage.write(
        "staff/theirs.docx",
        fixtures::docx("Lockers take a coin.", Some((OTHER_TENANT, RESTRICTED))),
    );
    stage.write(
        "staff/unknown.docx",
        fixtures::docx("Bicycles go in the shed.", Some((TENANT, UNLISTED))),
    );
    stage.write(
        "staff/finance/low.docx",
        fixtures::docx("Invoices are paid on Fridays.", Some((TENANT, GENERAL))),
    );
    stage.write(
        "staff/finance/high.docx",
        fixtures::docx("The vault code changes daily.", Some((TENANT, RESTRICTED))),
    );
    assert_eq!(stage.index().await["held"][0]["reason"], "unknown_label");
    for (question, label) in [
        ("lockers", json!(PUBLIC)),
        ("bicycles", json!(null)),
        ("invoices", json!(FINANCE)),
        ("vault", json!(RESTRICTED)),
    ] {
        assert_eq!(stage.answer(None, question).await["label"]["id"], label, "{question}");
    }
    assert!(
        stage
            .run(&["labels"])
            .await
            .ok()
            .contains(&format!("{UNLISTED}  1 document"))
    );
}

#[tokio::test]
async fn the_glossary_joins_an_acronym_to_its_meaning_and_copies_are_cited_once() {
    let stage = Stage::new().await;
    stage.configure("engine", "glossary = { PTO = 'paid time off' }\nengine");
    for name in ["staff/leave.md", "staff/leave (copy).md"] {
        stage.write(name, "Everyone has 28 days of paid time off.");
    }
    let reply = stage.answer(None, "How much PTO do I have?").await;
    assert_eq!(
        reply["text"],
        "**Everyone has 28 days of paid time off.**\n\nSource: leave [1]"
    );
    assert_eq!(reply["citations"].as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn of_two_sentences_on_the_subject_the_one_with_the_figure_is_bold() {
    let stage = Stage::new().await;
    stage.write(
        "staff/drills.md",
        "We take care that fire drills are held well. Fire drills are held quarterly.",
    );
    assert!(
        stage.answer(None, "How often are fire drills held?").await["text"]
            .as_str()
            .unwrap()
            .contains("**Fire drills are held quarterly.**")
    );
}

#[tokio::test]
async fn steps_stay_a_list_and_japanese_is_searchable() {
    let stage = Stage::new().await;
    stage.write(
        "staff/badge.md",
        "To replace a lost badge:\n\n1. Call reception.\n2. Bring your passport.",
    );
    stage.write("staff/leave.md", "育児休業は二十週間です。駐車場は無料です。");
    let steps = stage.answer(None, "How do I replace a lost badge?").await;
    assert!(
        steps["text"]
            .as_str()
            .unwrap()
            .ends_with("\n\n1. Call reception.\n2. Bring your passport.\n\nSource: badge [1]"),
        "{steps}"
    );
    assert!(
        stage.answer(None, "育児休業は何週間ですか").await["text"]
            .as_str()
            .unwrap()
            .contains("育児休業は二十週間です。")
    );
}

#[tokio::test]
async fn how_long_needs_no_such_word_in_the_answer_and_prefers_a_figure() {
    let stage = Stage::new().await;
    stage.write(
        "staff/questions.md",
        "Holidays don't extend a sabbatical. Ask your manager about a sabbatical early.",
    );
    stage.write(
        "staff/leave.md",
        "After some years with the company, you may take a sabbatical of 8 weeks.",
    );
    assert_eq!(
        stage.answer(None, "How long is a sabbatical?").await["closest"][0]["path"],
        "leave.md"
    );
}

#[tokio::test]
async fn a_greeting_or_a_typo_changes_nothing() {
    let stage = Stage::new().await;
    stage.write(
        "staff/leave.csv",
        "Kind,Length\nAnnual leave,25 days\nParental leave,26 weeks\n",
    );
    for question in [
        "Hi Citewell, how long is parental leave?",
        "how lnog is parental leave",
        "how long is parentl leave",
    ] {
        let reply = stage.answer(None, question).await;
        assert_eq!(
            reply["text"], "**Kind: Parental leave; Length: 26 weeks**\n\nSource: leave [1]",
            "{question}"
        );
    }
}

#[tokio::test]
async fn a_question_with_one_part_answered_says_so() {
    let stage = Stage::new().await;
    let reply = stage
        .answer(None, "Which agency books train tickets, and where do zeppelins moor?")
        .await;
    let text = reply["text"].as_str().unwrap();
    assert!(
        text.contains(TRAVEL.marker) && text.contains("one part of your question"),
        "{text}"
    );
}

/// The travel policy is about this, and doesn't say.
const UNSTATED: &str = "How much do train tickets cost?";

#[tokio::test]
async fn closest_passages_are_never_bold_and_are_no_answer_in_json() {
    let stage = Stage::new().await;
    stage.write(
        "staff/fares.md",
        "# Fares\n\n## Rail\n\nThe cost of train tickets is refunded.",
    );
    let reply = stage.answer(None, UNSTATED).await;
    let text = reply["text"].as_str().unwrap();
    assert!(text.starts_with("I'm not sure") && !text.contains("**"), "{text}");
    assert_eq!(
        [&reply["outcome"], &reply["citations"], &reply["label"]["id"]],
        [&json!("no_answer"), &json!([]), &json!(GENERAL)]
    );
    assert_eq!(
        reply["closest"][0]["text"],
        "Rail: The cost of train tickets is refunded."
    );
    assert_eq!(
        [&reply["closest"][1]["position"], &reply["closest"][1]["path"]],
        [&json!(2), &json!("travel policy.md")]
    );
}

#[tokio::test]
async fn closest_passages_are_labelled_audited_counted_as_a_gap_and_recalled() {
    let stage = Stage::serving().await;
    let room = stage.room(Kind::Chat, &[ENGINEER, ACCOUNTANT]);
    let post = only(stage.ask(ENGINEER, room, UNSTATED).await);
    assert!(
        post.shows(TRAVEL) && post.text().starts_with("I'm not sure"),
        "{post:?}"
    );
    assert_eq!((post.label(), post.citations().len()), (Some(GENERAL), 1));
    assert_eq!(
        stage.audit(&["--document", "travel policy.md"]).await[0]["outcome"],
        "closest"
    );
    let store = citewell::store::Store::open(&stage.config()).await.unwrap();
    assert_eq!(store.gaps.unanswered(5).await.unwrap()[0].question, UNSTATED);
    stage.join(GUEST, room).await;
    stage
        .until("the recall", async || !stage.messages()[0].shows(TRAVEL))
        .await;
}
