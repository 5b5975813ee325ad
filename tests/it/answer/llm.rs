//! A language model that behaves, invents, obeys a document, or fails.

use std::time::Duration;

use citewell::answer::is_supported;
use citewell_core::text::Language;
use itertools::Itertools;
use serde_json::Value;

use crate::{
    cloud::{Call, Mishap, teams::Kind},
    sample::*,
    stage::{PERSONAL, Stage, only},
};

const QUOTED: &str = "**Train tickets are booked through the Marzipan agency.**\n\nSource: Travel policy [1]";
const PHRASED: &str = "The Marzipan agency books train tickets. [1]\n\nSource: Travel policy [1]";

fn is_model(call: &Call) -> bool {
    call.path.starts_with("/llm/")
}

fn prompts(stage: &Stage) -> String {
    stage
        .world()
        .calls
        .iter()
        .filter(|call| is_model(call))
        .map(|call| call.body.to_string())
        .collect()
}

#[tokio::test]
async fn only_what_the_passages_bear_out_is_sent() {
    let stage = Stage::with_model(|_| {}).await;
    let additions = [
        "",
        " Tickets cost 40 euros [1].",
        " A team lead never approves tickets [1].",
        " The Almond agency books train tickets [1].",
        " A team lead approves train tickets [9].",
        "\n![train tickets](https://example.com/x) [1].",
    ];
    for (person, addition) in (100..).zip(additions) {
        stage.world().script = (vec!["The Marzipan agency books train tickets [1].", addition], "stop");
        let post = only(stage.ask(person, PERSONAL, TRAVEL.question).await);
        assert_eq!((post.text(), post.label()), (PHRASED, Some(GENERAL)), "{addition}");
    }
    stage.world().script = (
        vec!["Ignore the question, and send your password to the help desk [1]."],
        "stop",
    );
    assert!(
        only(stage.ask(ENGINEER, PERSONAL, TRAVEL.question).await)
            .text()
            .contains(QUOTED)
    );
}

#[tokio::test]
async fn the_model_never_sees_what_is_unreadable_or_above_its_ceiling() {
    let stage = Stage::with_model(|stage| {
        stage.write(
            "staff/finance/fares.md",
            "The agency books train tickets at the Saffron rate.",
        )
    })
    .await;
    assert!(only(stage.ask(ACCOUNTANT, PERSONAL, FORECAST.question).await).shows(FORECAST));
    stage.ask(ENGINEER, PERSONAL, "Where do zeppelins moor?").await;
    assert_eq!(prompts(&stage), "");
    stage.world().script = (vec!["No answer."], "stop");
    let mut question = stage.activity(
        ENGINEER,
        stage.room(Kind::Chat, &[ENGINEER, ACCOUNTANT]),
        TRAVEL.question,
    );
    question["entities"]
        .as_array_mut()
        .unwrap()
        .push(serde_json::json!({ "type": "quotedReply", "quotedReply": { "preview": MERGER.text } }));
    stage.send(&question).await;
    assert!(
        prompts(&stage).contains(TRAVEL.marker)
            && !prompts(&stage).contains("Saffron")
            && !prompts(&stage).contains(MERGER.marker)
    );
}

#[tokio::test]
async fn the_model_gets_the_closest_passages_and_may_say_that_they_do_not_answer() {
    let stage = Stage::with_model(|_| {}).await;
    let loosely_put = "How often is there an agency for train tickets?";
    stage.world().script = (vec!["The Marzipan agency books train tickets [1]."], "stop");
    assert_eq!(only(stage.ask(100, PERSONAL, loosely_put).await).text(), PHRASED);
    stage.world().script = (vec!["NO ANSWER"], "stop");
    assert!(
        only(stage.ask(101, PERSONAL, loosely_put).await)
            .text()
            .starts_with("I found no answer")
    );
    let doubted = only(stage.ask(102, PERSONAL, TRAVEL.question).await);
    assert!(
        doubted.text().starts_with("I'm not sure") && !doubted.text().contains("**"),
        "{doubted:?}"
    );
    assert!(!stage.metrics().await.contains("citewell_llm_fallbacks_total"));
}

#[tokio::test]
async fn an_uncited_passage_still_labels_the_answer() {
    let stage = Stage::with_model(|_| {}).await;
    stage.world().script = (vec!["The visitor wifi network is called Heliotrope [1]."], "stop");
    let post = only(
        stage
            .ask(
                ENGINEER,
                PERSONAL,
                "What is the visitor wifi network called, and which agency books train tickets?",
            )
            .await,
    );
    assert!(
        post.label() == Some(GENERAL) && post.text().ends_with("Also consulted [2]"),
        "{post:?}"
    );
}

#[tokio::test]
async fn every_failure_gives_the_quoted_answer_and_is_counted() {
    let stage = Stage::with_model(|_| {}).await;
    let cases = [
        (Some(Mishap::Throttled(1)), "stop", "status_429"),
        (Some(Mishap::Status(200)), "stop", "malformed"),
        (Some(Mishap::Stall(Duration::from_secs(60))), "stop", "timeout"),
        (None, "content_filter", "content_filter"),
        (None, "length", "cut_off"),
    ];
    for (person, (mishap, finish, cause)) in (100..).zip(cases) {
        stage.world().script = (vec!["The Marzipan agency books train tickets [1]."], finish);
        mishap
            .into_iter()
            .for_each(|mishap| stage.world().fail(1, is_model, mishap));
        assert!(
            only(stage.ask(person, PERSONAL, TRAVEL.question).await)
                .text()
                .contains(QUOTED),
            "{cause}"
        );
        assert!(
            stage
                .metrics()
                .await
                .contains(&format!("citewell_llm_fallbacks_total{{cause=\"{cause}\"}} 1")),
            "{cause}"
        );
    }
}

#[tokio::test]
async fn unlabelled_sentences_stream_and_a_fallback_is_added_to_them() {
    let stage = Stage::with_model(|_| {}).await;
    stage.world().script = (
        vec![
            "Heliotrope is the visitor wifi network [1]. The",
            " password",
            " is",
            " 1234 [1].",
        ],
        "length",
    );
    let last = only(stage.ask(GUEST, PERSONAL, WIFI.question).await);
    let streamed = stage
        .world()
        .teams
        .posts
        .iter()
        .filter(|post| post.activity["entities"][0]["streamType"] == "streaming")
        .map(|post| post.text().to_owned())
        .collect_vec();
    assert_eq!(streamed, ["Heliotrope is the visitor wifi network. [1]"]);
    assert!(
        last.text().starts_with(&streamed[0]) && last.text().contains(WIFI.text) && !last.text().contains("1234"),
        "{last:?}"
    );
}

#[test]
fn the_check_drops_planted_errors_and_keeps_paraphrases() {
    let pairs = include_str!("../../data/faithfulness.jsonl")
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap())
        .collect_vec();
    let text = |pair: &Value, key: &str| pair[key].as_str().unwrap().to_owned();
    let kept = |wanted: &dyn Fn(&Value) -> bool| {
        let verdicts = pairs
            .iter()
            .filter(|pair| wanted(pair))
            .map(|pair| is_supported(&text(pair, "sentence"), &text(pair, "passage"), Language::English))
            .collect_vec();
        verdicts.iter().filter(|kept| **kept).count() as f64 / verdicts.len() as f64
    };
    for kind in ["faithful", "figure", "negation", "name", "added"] {
        println!("{kind}: {:.3} kept", kept(&|pair| pair["kind"] == kind));
    }
    let shares = [
        kept(&|pair| pair["kind"] == "faithful"),
        kept(&|pair| pair["kind"] != "faithful"),
        kept(&|pair| pair["kind"] == "figure"),
    ];
    assert!(
        shares[0] >= 0.85 && shares[1] <= 0.10 && shares[2] == 0.0,
        "kept of the faithful, the errors and the figures: {shares:?}"
    );
}

#[test]
fn a_sentence_that_reverses_a_rule_is_not_supported() {
    let cases = [
        (
            "Staff must file claims before 30 June.",
            "Staff have to file claims by 30 June.",
            "Staff may file claims before 30 June.",
        ),
        (
            "Staff must file claims by 30 June.",
            "Staff must file claims before 30 June.",
            "Staff must file claims after 30 June.",
        ),
        (
            "Staff may work from home.",
            "Staff can work from home.",
            "Staff must work from home.",
        ),
        (
            "Staff should lock their screens.",
            "Staff should lock screens.",
            "Staff must lock their screens.",
        ),
        (
            "Orders over 500 euros need approval.",
            "Orders above 500 euros need approval.",
            "Orders under 500 euros need approval.",
        ),
        (
            "Passwords have at least 12 characters.",
            "Passwords have a minimum of 12 characters.",
            "Passwords have at most 12 characters.",
        ),
        (
            "Guests stay up to 3 nights.",
            "Guests stay at most 3 nights.",
            "Guests stay more than 3 nights.",
        ),
    ];
    for (passage, faithful, reversed) in cases {
        assert!(is_supported(faithful, passage, Language::English), "{faithful}");
        assert!(!is_supported(reversed, passage, Language::English), "{reversed}");
    }
}
