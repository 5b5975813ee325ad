//! The version in force, variants, and that what is hidden changes nothing.

use serde_json::json;

use crate::{
    cloud::teams::Kind,
    sample::*,
    stage::{PERSONAL, Stage, only},
};

on_both_back_ends!(
    the_version_in_force_answers_unless_another_is_asked_for,
    the_latest_of_a_long_series_answers,
    a_typo_becomes_the_commonest_readable_word
);

const LIMIT: &str = "What is the hotel limit?";

fn policy(opening: &str, limit: u32) -> String {
    format!("# Hotel policy\n\n{opening}\n\n## Rooms\n\nThe hotel limit is £{limit} a night.\n")
}

async fn the_version_in_force_answers_unless_another_is_asked_for(stage: Stage) {
    stage.write("staff/Hotels 2020.md", policy("Effective from 1 January 2020.", 120));
    stage.write(
        "staff/hotels_final.md",
        policy("Version 3; Effective date: 21/03/2024", 150),
    );
    stage.write("staff/Hotels 2090.md", policy("Effective from 1 January 2090.", 900));
    stage.write("staff/Hotels DRAFT.md", policy("", 175));
    stage.write("staff/Archive/Rooms.md", policy("", 80));
    assert_eq!(
        stage.reply(LIMIT).await,
        "*Rooms*\n\n**The hotel limit is £150 a night.**\n\nSource: Hotel policy (2024-03-21, version 3) [1]"
    );
    for (question, limit, said) in [
        ("What was the hotel limit in 2020?", "£120", "superseded"),
        ("What is the hotel limit in the draft?", "£175", "draft"),
        ("What is the hotel limit in 2090?", "£900", "not yet in force"),
    ] {
        let reply = stage.reply(question).await;
        assert!(
            reply.contains(limit) && reply.contains(said) && reply.matches('£').count() == 1,
            "{reply}"
        );
    }
    let explained = stage
        .run(&["explain", "--as", &object_id(ENGINEER).to_string(), "Hotels 2020.md"])
        .await
        .ok();
    assert!(
        explained.contains("superseded, because hotels_final.md is a later version; effective 2020-01-01"),
        "{explained}"
    );
}

#[tokio::test]
async fn a_superseded_rule_is_the_answer_only_when_it_is_all_there_is() {
    let stage = Stage::new().await;
    stage.write("staff/Hotels v1.md", policy("SUPERSEDED", 120));
    let alone = stage.reply(LIMIT).await;
    assert!(
        alone.starts_with("This is from a document that is no longer in force.") && alone.contains("**"),
        "{alone}"
    );
    stage.write("staff/Hotels v2.md", "# Hotel policy\n\nBook through the desk.");
    let dropped = stage.answer(None, LIMIT).await;
    assert_eq!(
        [&dropped["outcome"], &dropped["closest"][1]["status"]],
        ["no_answer", "superseded"],
        "{dropped}"
    );
}

#[tokio::test]
async fn a_rule_overrides_the_status_and_excluded_files_are_not_stored() {
    let stage = Stage::new().await;
    stage.write("staff/Archive/Hotels.md", policy("", 80));
    stage.write("staff/Hotels.md", policy("", 150));
    stage.write("staff/Kim/Personal/diary.md", "The hotel limit is £999 a night.");
    stage.index().await;
    stage.configure("url_base", "exclude = ['**/personal/**', 'nothing']\nurl_base");
    let rules = "[[source.rule]]\nglob = 'Archive'\nstatus = 'current'\n[[source.rule]]\nglob = 'Hotels.md'\nstatus = 'draft'\n";
    stage.configure("[[source.rule]]", &format!("{rules}[[source.rule]]"));
    let reply = stage.reply(LIMIT).await;
    assert!(
        reply.contains("**The hotel limit is £80") && reply.matches('£').count() == 1,
        "{reply}"
    );
    let store = citewell::store::Store::open(&stage.config()).await.unwrap();
    assert!(
        store
            .documents
            .documents_at("Kim/Personal/diary.md")
            .await
            .unwrap()
            .is_empty()
    );
}

#[tokio::test]
async fn variants_are_each_given_with_a_button_and_a_named_one_alone() {
    let mut stage = Stage::new().await;
    for (country, days) in [("France", 27), ("Germany", 30), ("Poland", 26)] {
        stage.write(
            &format!("staff/{country}/Leave.md"),
            format!("# Annual leave\n\nEmployees get {days} days of annual leave."),
        );
    }
    stage.serve().await;
    let all = only(
        stage
            .ask(ENGINEER, PERSONAL, "How many days of annual leave do employees get?")
            .await,
    );
    assert!(
        all.text().starts_with("The documents give different answers."),
        "{all:?}"
    );
    assert!(
        all.text().contains("*Germany*\n\n**Employees get 30 days") && all.citations().len() == 3,
        "{all:?}"
    );
    let button = &all.activity["suggestedActions"]["actions"][2];
    assert_eq!([&button["type"], &button["title"]], ["imBack", "Poland"]);
    assert_has(button["value"].as_str().unwrap(), &["How many days"], &["Poland"]);
    let chosen = only(stage.ask(ENGINEER, PERSONAL, button["value"].as_str().unwrap()).await);
    assert_eq!(
        chosen.text(),
        "*Poland*\n\n**Employees get 26 days of annual leave.**\n\nSource: Annual leave [1]"
    );
    assert_eq!(
        stage
            .answer(None, "How many days of annual leave do employees get in Italy?")
            .await["outcome"],
        "no_answer"
    );
}

#[tokio::test]
async fn reports_of_two_years_are_both_in_force_and_so_are_documents_that_disagree() {
    let stage = Stage::new().await;
    stage.write("staff/Annual report 2022.md", "Turnover was 9 million.");
    stage.write("staff/Annual report 2023.md", "Turnover was 11 million.");
    let reply = stage.answer(None, "What was the turnover in 2022?").await;
    assert_eq!(
        [&reply["citations"][0]["path"], &reply["citations"][0]["status"]],
        ["Annual report 2022.md", "current"]
    );
    stage.write("staff/Welcome.md", "The notice period is 30 days.");
    stage.write("staff/Contracts.md", "For all staff the notice period is 60 days.");
    let both = stage.reply("What is the notice period?").await;
    assert!(both.contains("30 days") && both.contains("60 days"), "{both}");
}

#[tokio::test]
async fn a_reply_comes_before_the_mail_that_it_quotes() {
    let stage = Stage::new().await;
    let header = "From: kim@example.com\nDate: Tue, 10 Mar 2020 09:12:00 +0000\nSubject: RE: Timesheets\n";
    let own = "Sorry, I was wrong below: make that Wednesday.";
    for body in [
        format!("\n{own}\n\nOn 9 March 2020, Kim wrote:\n> The timesheet deadline is Friday."),
        format!(
            "Content-Type: text/html\n\n<p>{own}</p><p>From: Kim<br>Sent: Monday</p><p>The timesheet deadline is Friday.</p>"
        ),
    ] {
        stage.write("staff/reply.eml", format!("{header}{body}"));
        let reply = stage.answer(None, "What is the timesheet deadline?").await;
        assert_eq!(reply["closest"][0]["text"], own, "{reply}");
        assert!(
            reply["text"]
                .as_str()
                .unwrap()
                .contains("(2020-03-10, quoted from an earlier mail) [2]"),
            "{reply}"
        );
    }
}

#[tokio::test]
async fn a_room_gets_the_version_that_all_may_read_and_the_asker_the_later_one_with_their_question() {
    let mut stage = Stage::new().await;
    stage.write("staff/Hotels.md", policy("Effective from 1 January 2020.", 120));
    stage.write(
        "staff/finance/Lodging.md",
        "# Lodging\n\nThis policy replaces the Hotel policy.\n\n## Rooms\n\nThe hotel limit is £150.",
    );
    stage.serve().await;
    let posts = stage
        .ask(ACCOUNTANT, stage.room(Kind::Chat, &[ACCOUNTANT, ENGINEER]), LIMIT)
        .await;
    assert!(
        posts[0].text().contains("**The hotel limit is £120") && !posts[0].text().contains("superseded"),
        "{posts:?}"
    );
    assert!(
        posts[1].text().contains(&format!("“{LIMIT}”")) && posts[1].text().contains("£150"),
        "{posts:?}"
    );
}

/// Each round adds hidden versions, drafts, variants, near-spellings and unreadable files, drawn at random.
#[tokio::test]
async fn documents_that_the_asker_may_not_read_change_no_reply() {
    let stage = Stage::new().await;
    // The folder's name is no part of a subject, so hidden files can be versions of readable ones.
    stage.configure("glob = \"finance\"", "glob = '{finance,documents}'");
    stage.write("staff/Hotels 2020.md", policy("Effective from 1 January 2020.", 120));
    stage.write("staff/Archive/Taxis.md", "# Taxis\n\nThe taxi limit is £30.");
    stage.write("staff/Spain/Leave.md", "# Leave\n\nEmployees get 23 days of leave.");
    stage.write(
        "staff/Leave request form.md",
        "# Leave request form\n\n## Name\n\nWrite it.\n\n## Dates\n\nGive both.",
    );
    let questions = [
        LIMIT,
        "What was the hotel limit in 2023?",
        "What is the hotel limit in the draft?",
        "What is the taxi limit?",
        "How many days of leave do employees get?",
        "How many days of leave do employees get in Italy?",
        "Where is the leave request form?",
        "Summarise the leave request form",
        "What is the bonnus scheme?",
        "Where is the bonus scheme document?",
    ];
    let lines = questions.iter().flat_map(|question| {
        let after = |command: &str| json!({ "question": command, "history": [question] });
        [
            json!({ "question": question }),
            after("more"),
            after("that's not what I meant"),
        ]
    });
    stage.write(
        "questions.jsonl",
        lines.map(|line| format!("{line}\n")).collect::<String>(),
    );
    let replies = async |person| {
        stage
            .run(&[
                "ask",
                "--batch",
                "questions.jsonl",
                "--as",
                &object_id(person).to_string(),
            ])
            .await
            .lines()
    };
    let before = replies(ENGINEER).await;

    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..6 {
        for _ in 0..4 {
            let year = random.u32(2018..2026);
            let figure = random.u32(200..999);
            let (name, text) = match random.u8(0..7) {
                0 => (
                    format!("Hotels {year}.md"),
                    policy(&format!("Effective from 1 May {year}."), figure),
                ),
                1 => (
                    format!("Lodging {figure}.md"),
                    "This policy replaces the Hotel policy.".into(),
                ),
                2 => ("Hotels draft.md".into(), policy("", figure)),
                3 => (
                    format!("Taxis {year}.md"),
                    format!("# Taxis\n\nThe taxi limit is £{figure}."),
                ),
                4 => (
                    "Italy/Leave.md".into(),
                    format!("# Leave\n\nEmployees get {figure} days of leave."),
                ),
                5 => (
                    format!("Leave request form v{}.md", figure % 9),
                    "The bonus scheme has a form.".into(),
                ),
                _ => ("Bonus scheme.doc".into(), "unreadable".into()),
            };
            stage.write(&format!("staff/documents/{name}"), text);
        }
        assert_eq!(replies(ENGINEER).await, before);
    }
    assert_ne!(
        replies(ACCOUNTANT).await[0],
        before[0],
        "the hidden documents must matter to their readers"
    );
}

#[tokio::test]
async fn a_named_site_is_not_answered_for_by_another_and_a_register_has_no_status() {
    let stage = Stage::new().await;
    stage.write(
        "staff/Site - Leeds.md",
        "# Site guide\n\n## Parking\n\nParking costs £3 a day.",
    );
    stage.write(
        "staff/Site - Porto.md",
        "# Site guide\n\n## Hours\n\nThe office opens at 8.",
    );
    assert!(!stage.reply("How much does parking cost in Porto?").await.contains("£3"));
    stage.write("staff/assets.csv", "Asset,Status\nPlotter,Retired\nScanner,In use\n");
    assert_eq!(
        stage.answer(None, "What is the status of the scanner?").await["citations"][0]["status"],
        "current"
    );
}

async fn the_latest_of_a_long_series_answers(stage: Stage) {
    for month in 0..150 {
        let date = format!("{}-{:02}", 2010 + month / 12, month % 12 + 1);
        let text = policy(&format!("Effective from {date}-01."), 100 + month);
        stage.write(&format!("staff/Hotels {date}.md"), text);
    }
    let reply = stage.reply(LIMIT).await;
    assert!(
        reply.contains("**The hotel limit is £249 a night.**") && !reply.contains("superseded"),
        "{reply}"
    );
    assert!(stage.reply("What was the hotel limit in 2011?").await.contains("£123"));
}

async fn a_typo_becomes_the_commonest_readable_word(stage: Stage) {
    for number in 0..10 {
        stage.write(
            &format!("staff/finance/{number}.md"),
            format!("The carket of crate {number} is sealed."),
        );
    }
    stage.write("staff/a.md", "The carket is kept in the cellar.");
    stage.write("staff/y.md", "The carpet is kept in the attic.");
    stage.write("staff/z.md", "Each carpet is cleaned in May.");
    let reply = stage.answer(Some(ENGINEER), "Where is the carpket kept?").await;
    assert!(reply["text"].as_str().unwrap().contains("attic"), "{reply}");
}

#[tokio::test]
async fn a_status_needs_evidence_about_the_document_itself() {
    let stage = Stage::new().await;
    let leave = |title: &str, year: u32, weeks: u32| {
        format!(
            "# {title}\n\nEffective 1 May {year}.\n\n{title} lasts {weeks} weeks. Shared leave is booked in the portal."
        )
    };
    stage.write("staff/Parental leave.md", leave("Parental leave", 2020, 20));
    stage.write(
        "staff/Shared parental leave.md",
        leave("Shared parental leave", 2022, 37),
    );
    stage.write(
        "staff/Disposal of obsolete equipment.md",
        "Old screens go to Wombat Recycling.",
    );
    stage.write(
        "staff/Email archiving/rules.md",
        "Mailboxes are emptied after nine years.",
    );
    let preamble = "This page has a long opening. ".repeat(20);
    stage.write(
        "staff/badges.md",
        format!("# Badges\n\n{preamble}\n\nStatus: Retired\n\n## Colour\n\nVisitor badges are orange."),
    );
    for (number, seconds) in [("1.2", 30), ("2.1", 45)] {
        stage.write(
            &format!("staff/spec-{number}.md"),
            format!("The gateway timeout is {seconds} seconds."),
        );
    }
    for (question, has, status) in [
        ("How long does parental leave last?", "20 weeks", "current"),
        ("Where do old screens go?", "Wombat", "current"),
        ("When are mailboxes emptied?", "nine years", "current"),
        ("What colour are visitor badges?", "orange", "superseded"),
        ("What is the gateway timeout?", "45 seconds", "current"),
        ("What was the gateway timeout in version 1.2?", "is 30", "superseded"),
    ] {
        let reply = stage.answer(None, question).await;
        let cited = [&reply["citations"], &reply["closest"]]
            .map(|list| list.as_array().unwrap().clone())
            .concat();
        assert_has(reply["text"].as_str().unwrap(), &[has], &[]);
        assert!(cited.iter().all(|cited| cited["status"] == status), "{reply}");
    }
}

#[tokio::test]
async fn naming_this_year_gets_the_policy_in_force_and_no_other_year_s_list() {
    let stage = Stage::new().await;
    stage.write("staff/Hotel policy 2020.md", policy("Effective 1 May 2020.", 90));
    stage.write("staff/Closures 2020.md", "The winter closure starts on 23 December.");
    let year = citewell::store::today().year();
    assert_has(
        &stage.reply(&format!("What is the hotel limit in {year}?")).await,
        &["**The hotel limit is £90"],
        &[],
    );
    assert_has(
        &stage
            .reply(&format!("When does the winter closure start in {year}?"))
            .await,
        &[],
        &["**"],
    );
}
