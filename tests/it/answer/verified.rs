//! Verified answers from the command line: who gets them, for which questions, and for how long.

use serde_json::{Value, json};

use crate::{
    cloud::teams::Kind,
    sample::*,
    stage::{PERSONAL, Stage, only},
};

on_both_back_ends!(it_comes_before_the_documents_for_its_readers_and_is_recalled_when_removed);

const CORRECTION: &str = "They are booked through Sandpiper Travel.";

async fn add(stage: &Stage, question: &str, answer: &str, options: &[&str]) -> String {
    let required = [
        "verified",
        "add",
        "--question",
        question,
        "--answer",
        answer,
        "--owner",
        "1@example.com",
    ];
    stage.run(&[&required, options].concat()).await.ok().trim().to_owned()
}

async fn it_comes_before_the_documents_for_its_readers_and_is_recalled_when_removed(mut stage: Stage) {
    stage.serve().await;
    let readers = format!("group:{FINANCE_GROUP}");
    let id = add(
        &stage,
        TRAVEL.question,
        CORRECTION,
        &["--readers", &readers, "--label", "confidential"],
    )
    .await;
    let is_used =
        async |person| stage.answer(Some(person), TRAVEL.question).await["citations"][0]["source"] == "verified";
    stage.until("the answer", async || is_used(ACCOUNTANT).await).await;
    assert!(!is_used(ENGINEER).await);
    // No document is in bold over a verified answer to a like question.
    let like = stage.answer(Some(ACCOUNTANT), "Who approves train tickets?").await;
    assert_eq!(
        [&like["closest"][0]["source"], &like["closest"][1]["source"]],
        ["verified", "staff"]
    );

    let mixed = stage
        .ask(
            ACCOUNTANT,
            stage.room(Kind::Chat, &[ACCOUNTANT, ENGINEER]),
            TRAVEL.question,
        )
        .await;
    assert!(mixed[0].shows(TRAVEL) && mixed[1].is_private && mixed[1].text().contains(CORRECTION));
    let post = only(
        stage
            .ask(
                ACCOUNTANT,
                stage.room(Kind::Chat, &[ACCOUNTANT, CONTROLLER]),
                TRAVEL.question,
            )
            .await,
    );
    let today = jiff::Timestamp::now().strftime("%F").to_string();
    assert!(
        post.text().contains(&format!("verified by Person 1, {today}")) && post.label() == Some(CONFIDENTIAL),
        "{post:?}"
    );

    stage.run(&["verified", "remove", &id]).await.ok();
    stage
        .until("the recall", async || stage.messages().last().unwrap().edits == 1)
        .await;
    assert!(!is_used(ACCOUNTANT).await);
    stage
        .run(&["verified", "remove", &id])
        .await
        .fails(1, &["no verified answer"]);
}

#[tokio::test]
async fn past_its_date_it_is_unused_until_confirmed_and_it_survives_a_backup_and_its_owners_erasure() {
    let stage = Stage::new().await;
    let id = add(
        &stage,
        TRAVEL.question,
        CORRECTION,
        &["--readers", "members", "--review-by", "2020-01-31"],
    )
    .await;
    assert!(stage.reply(TRAVEL.question).await.contains(TRAVEL.marker));
    assert_eq!(
        stage.run(&["verified", "list", "--json"]).await.json()[0]["not_used_because"],
        "past_review"
    );
    stage.run(&["verified", "edit", &id]).await.ok();
    assert!(stage.reply(TRAVEL.question).await.contains("verified by Person 1"));

    stage.run(&["erase", "--user", "1@example.com"]).await.ok();
    stage.run(&["backup", "copy.db"]).await.ok();
    std::fs::remove_dir_all(stage.path("state")).unwrap();
    stage.write("state/citewell.db", std::fs::read(stage.path("copy.db")).unwrap());
    assert!(stage.reply(TRAVEL.question).await.contains("verified by an expert"));

    for (option, value, problem) in [
        ("--answer", " ", "1 to 2000"),
        ("--readers", "staff", "`staff`"),
        ("--label", "Secret", "no label"),
        ("--review-by", "1/2/27", "2027-03-31"),
        ("--rests-on", "none.md", "none.md"),
    ] {
        stage
            .run(&["verified", "edit", &id, option, value])
            .await
            .fails(2, &[problem]);
    }
}

#[tokio::test]
async fn a_gap_closes_when_its_asker_would_get_an_answer() {
    let stage = Stage::serving().await;
    for asker in [ENGINEER, GUEST] {
        stage.ask(asker, PERSONAL, "Where do zeppelins moor?").await;
    }
    stage.write("staff/zeppelins.md", "Zeppelins moor on the roof.");
    let store = citewell::store::Store::open(&stage.config()).await.unwrap();
    stage
        .until("one gap", async || store.gaps.unanswered(9).await.unwrap().len() == 1)
        .await;
    assert_eq!(
        store.gaps.unanswered(9).await.unwrap()[0].asker.unwrap().0,
        object_id(GUEST)
    );
}

/// Gives the shares of other wordings, and of other questions, that get a verified answer as the answer.
async fn shares_matched(engine: &str) -> [f64; 2] {
    let stage = Stage::new().await;
    stage.configure("\"keyword\"", engine);
    let cases = include_str!("../../data/verified-answers.jsonl")
        .lines()
        .map(|line| serde_json::from_str(line).unwrap());
    let cases: Vec<Value> = cases.collect();
    for case in &cases {
        add(
            &stage,
            case["question"].as_str().unwrap(),
            case["answer"].as_str().unwrap(),
            &["--readers", "anyone"],
        )
        .await;
    }
    let mut shares = [0.0; 2];
    for (share, kind) in shares.iter_mut().zip(["same", "other"]) {
        let questions = cases.iter().flat_map(|case| case[kind].as_array().unwrap());
        stage.write(
            "questions.jsonl",
            questions
                .map(|question| format!("{}\n", json!({ "question": question })))
                .collect::<String>(),
        );
        let replies = stage.run(&["ask", "--batch", "questions.jsonl"]).await.lines();
        let matched = replies
            .iter()
            .filter(|reply| reply["citations"][0]["source"] == "verified");
        *share = matched.count() as f64 / replies.len() as f64;
    }
    println!("{engine}: {shares:?}");
    shares
}

#[tokio::test]
#[ignore = "fetches the large judge"]
async fn with_the_judge_it_answers_more_other_wordings_and_no_other_question() {
    let [same, other] = shares_matched("'local'").await;
    assert!(same >= 0.45 && other == 0.0, "{same} and {other}");
}

#[tokio::test]
async fn it_answers_other_wordings_of_its_question_and_no_other_question() {
    for (engine, least) in [("'keyword'", 0.2), ("'local'\njudge = 'none'", 0.2)] {
        let [same, other] = shares_matched(engine).await;
        assert!(same >= least && other == 0.0, "{engine}: {same} and {other}");
    }
}

#[tokio::test]
async fn the_same_words_in_another_question_get_no_verified_answer_and_a_correction_wins() {
    let stage = Stage::new().await;
    let keep = async |question, answer| add(&stage, question, answer, &["--readers", "anyone"]).await;
    let cases = [
        ("Are sabbaticals possible?", "How long is a sabbatical?"),
        ("Are secondments possible?", "What is a secondment?"),
        ("Can I take gifts from suppliers?", "Can I give gifts to suppliers?"),
        ("May I work from home?", "Do I need to work from home?"),
        ("Can I swim before lunch?", "Can I swim after lunch?"),
        ("Can I park with a permit?", "Can I park without a permit?"),
    ];
    for (verified, _) in cases {
        keep(verified, "Yes, always.").await;
    }
    for (verified, other) in cases {
        assert_eq!(stage.answer(None, verified).await["outcome"], "answered", "{verified}");
        assert_eq!(stage.answer(None, other).await["outcome"], "no_answer", "{other}");
    }
    keep("May I work from home?", "Only on Fridays.").await;
    assert_has(&stage.reply("May I work from home?").await, &["Fridays"], &["always"]);
}

#[tokio::test]
async fn it_takes_its_documents_label_and_stops_when_that_is_restricted() {
    let mut stage = Stage::new().await;
    stage.index().await;
    let question = "Is rail travel arranged for us?";
    add(
        &stage,
        question,
        CORRECTION,
        &["--readers", "members", "--rests-on", "travel policy.md"],
    )
    .await;
    stage.serve().await;
    let post = only(stage.ask(ENGINEER, stage.room(Kind::Chat, &[ENGINEER]), question).await);
    assert!(
        post.text().contains("Sandpiper") && post.label() == Some(GENERAL),
        "{post:?}"
    );
    std::fs::rename(stage.path(TRAVEL.path), stage.path("staff/finance/travel.md")).unwrap();
    stage.until("the recall", async || stage.messages()[0].edits == 1).await;
    assert_has(
        only(stage.ask(ENGINEER, PERSONAL, question).await).text(),
        &[],
        &["Sandpiper"],
    );
    assert_has(
        &stage.run(&["verified", "list"]).await.ok(),
        &["has been restricted"],
        &[],
    );
}

#[tokio::test]
async fn a_form_that_was_opened_earlier_undoes_neither_a_change_nor_a_removal() {
    let stage = Stage::serving().await;
    let id = add(&stage, "Any bonus?", "No.", &["--readers", "members"]).await;
    let operator = stage.operator().await;
    let page = format!("/verified/{id}");
    assert_has(&operator.read(&page).await, &[r#"name="revision" value="0""#], &[]);
    let form = [
        ("revision", "0"),
        ("question", "Any bonus?"),
        ("answer", "None."),
        ("readers", "members"),
        ("owner", "1@example.com"),
    ];
    stage
        .run(&["verified", "edit", &id, "--label", "Confidential"])
        .await
        .ok();
    assert_has(
        &operator.result_of(&page, &form).await,
        &["nothing was saved", "None."],
        &[],
    );
    assert_has(&stage.run(&["verified", "list"]).await.ok(), &["Confidential"], &[]);
    stage.run(&["verified", "remove", &id]).await.ok();
    assert_has(&operator.result_of(&page, &form).await, &["nothing was saved"], &[]);
    assert_eq!(stage.run(&["verified", "list"]).await.ok(), "");
}

#[tokio::test]
async fn more_adds_nothing_to_it_and_turning_it_down_brings_the_document() {
    let mut stage = Stage::new().await;
    add(&stage, TRAVEL.question, CORRECTION, &["--readers", "members"]).await;
    stage.serve().await;
    let reply = async |text| only(stage.ask(ENGINEER, PERSONAL, text).await).text().to_owned();
    assert_has(&reply(TRAVEL.question).await, &["Sandpiper"], &[]);
    assert_has(&reply("More").await, &[], &["team lead", TRAVEL.marker]);
    assert_has(
        &reply("That's not what I meant").await,
        &[TRAVEL.marker],
        &["Sandpiper"],
    );
}

#[tokio::test]
async fn a_correction_reaches_each_question_that_lands_on_its_passage_for_its_readers_alone() {
    let stage = Stage::new().await;
    stage.write(
        "staff/starting.md",
        "# Starting\n\nThe probation period is six months. A mentor signs the review form.",
    );
    let readers = format!("group:{FINANCE_GROUP}");
    add(
        &stage,
        "How long is the probation period?",
        "Three months.",
        &["--readers", &readers],
    )
    .await;
    let reply = async |person| stage.answer(Some(person), "how long is probation").await["text"].to_string();
    assert_has(&reply(ACCOUNTANT).await, &["**Three months"], &["six"]);
    assert_has(&reply(ENGINEER).await, &["**The probation period is six"], &["Three"]);
    let beside = stage.answer(Some(ACCOUNTANT), "Who signs the review form?").await;
    assert_has(&beside["text"].to_string(), &["**A mentor", "Three months"], &["six"]);
}

#[tokio::test]
async fn a_passage_that_is_pointed_at_answers_for_the_readers_of_its_document_alone() {
    let stage = Stage::new().await;
    stage.write(
        "staff/finance/cards.md",
        "# Cards\n\n## Loss\n\nRing the Quince desk at once.\n\n## Limits\n\nAsk the desk.",
    );
    stage.index().await;
    let question = "My plastic has vanished, what now?";
    let point = async |words| {
        let options = [
            "--owner",
            "1@example.com",
            "--readers",
            "members",
            "--rests-on",
            "finance/cards.md",
        ];
        stage
            .run(
                &[
                    &["verified", "add", "--question", question, "--passage", words],
                    &options[..],
                ]
                .concat(),
            )
            .await
    };
    point("desk").await.fails(2, &["just one passage"]);
    let id = point("ring the quince").await.ok();
    // It keeps its document's readers for as long as it has that document's words.
    stage
        .run(&["verified", "edit", id.trim(), "--rests-on", "none"])
        .await
        .ok();
    let reply = async |person| stage.answer(Some(person), question).await["text"].to_string();
    assert_has(
        &reply(ACCOUNTANT).await,
        &["Cards › Loss", "Ring the Quince desk"],
        &["not sure", "**"],
    );
    assert_has(&reply(ENGINEER).await, &["no answer"], &["Quince"]);
}
