//! Changing `citewell.toml` while serving.

use crate::{
    cloud::teams::Kind,
    sample::*,
    stage::{PERSONAL, Stage, only},
};

on_both_back_ends!(a_new_rule_holds_and_recalls);

async fn a_new_rule_holds_and_recalls(mut stage: Stage) {
    stage.serve().await;
    assert!(
        only(
            stage
                .ask(ENGINEER, stage.room(Kind::Chat, &[ENGINEER]), TRAVEL.question)
                .await
        )
        .shows(TRAVEL)
    );
    stage.configure(
        "[[source.rule]]",
        &format!("[[source.rule]]\nglob = 'travel*'\nreaders = ['group:{FINANCE_GROUP}']\n[[source.rule]]"),
    );
    stage.until("the recall", async || stage.messages()[0].edits == 1).await;
    assert!(!only(stage.ask(ENGINEER, PERSONAL, TRAVEL.question).await).shows(TRAVEL));
    assert!(only(stage.ask(ACCOUNTANT, PERSONAL, TRAVEL.question).await).shows(TRAVEL));
}

async fn until_said(stage: &Stage, question: &str, condition: impl Fn(&str) -> bool) {
    let mut askers = 100..;
    stage
        .until(question, async || {
            condition(only(stage.ask(askers.next().unwrap(), PERSONAL, question).await).text())
        })
        .await;
}

#[tokio::test]
async fn sources_the_glossary_and_the_bots_words_come_and_go() {
    let stage = Stage::serving().await;
    stage.write("yard/mast.md", "Zeppelins moor at the north mast.");
    let added = "[answers.glossary]\nLTA = 'zeppelins'\n[bot]\ncontact = 'Reception'\n[[source]]\nname = 'yard'\nfolder = 'yard'\nreaders = ['anyone']\n[[source]]";
    stage.configure("[[source]]", added);
    until_said(&stage, "Where does an LTA moor?", |text| text.contains("north mast")).await;
    until_said(&stage, "Beehives?", |text| text.contains("Reception")).await;
    stage.configure(added, "[[source]]");
    until_said(&stage, "Where do zeppelins moor?", |text| {
        text == "I found no answer in the documents that you may read."
    })
    .await;
}

#[tokio::test]
async fn a_bad_file_or_a_setting_that_needs_a_restart_is_said_everywhere() {
    let stage = Stage::serving().await;
    let operator = stage.operator().await;
    let good = std::fs::read_to_string(stage.path("citewell.toml")).unwrap();
    let explain = ["explain", "--as", "3@example.com", "merger.md"];
    for (bad, cause) in [
        (format!("password = 'hunter2\n{good}"), "line 1"),
        (
            good.replace("[labels]", "[labels]\nroom_ceiling = 'Secret'"),
            "no label `Secret`",
        ),
        (String::new(), "it is empty"),
    ] {
        stage.write("citewell.toml", &bad);
        stage
            .until(cause, async || operator.read("/").await.contains(cause))
            .await;
        assert_has(&stage.log(), &[cause, "last good one stays"], &["hunter2"]);
        assert_has(&stage.metrics().await, &["citewell_config_refused 1"], &[]);
        for command in [&["doctor"][..], &explain] {
            let said = stage.run(command).await;
            assert_has(&(said.out + &said.err), &["last good"], &[]);
        }
        assert!(only(stage.ask(ENGINEER, PERSONAL, TRAVEL.question).await).shows(TRAVEL));
    }
    stage.write(
        "citewell.toml",
        good.replace("directory_cache_seconds = 60", "directory_cache_seconds = 5"),
    );
    stage
        .until("the note", async || {
            stage.metrics().await.contains("citewell_config_needs_restart 1")
        })
        .await;
    assert_has(&stage.metrics().await, &["citewell_config_refused 0"], &[]);
    for said in [
        operator.read("/").await,
        stage.run(&["doctor"]).await.out,
        stage.run(&explain).await.ok(),
    ] {
        assert_has(
            &said,
            &["need a restart of `citewell serve`: microsoft"],
            &["last good"],
        );
    }
}

#[tokio::test]
#[ignore = "needs the servers that .ci/servers starts"]
async fn replicas_whose_configurations_differ_say_so() {
    let mut stage = Stage::clustered().await;
    stage.serve().await;
    let same = std::fs::read_to_string(stage.path("citewell.toml")).unwrap();
    stage.write("other.toml", format!("{same}\n[bot]\nname = 'Other'"));
    stage.environment.push(("CITEWELL_CONFIG", "other.toml".into()));
    stage.serve().await;
    stage
        .until("the difference", async || {
            stage.metrics().await.contains("citewell_config_differs 1")
        })
        .await;
    assert_has(&stage.run(&["doctor"]).await.out, &["configurations differ"], &[]);
    stage.write("other.toml", format!("# The same again.\n{same}"));
    stage
        .until("its end", async || {
            stage.metrics().await.contains("citewell_config_differs 0")
        })
        .await;
}

#[tokio::test]
async fn of_one_change_the_narrowing_holds_at_once_and_the_widening_waits() {
    let stage = Stage::serving().await;
    stage.configure("glob = \"finance\"", "glob = 'travel*'");
    until_said(&stage, TRAVEL.question, |text| !text.contains(TRAVEL.marker)).await;
    assert!(!only(stage.ask(ENGINEER, PERSONAL, FORECAST.question).await).shows(FORECAST));
    assert_has(&stage.run(&["doctor"]).await.out, &["unchanged for 30 seconds"], &[]);
}
