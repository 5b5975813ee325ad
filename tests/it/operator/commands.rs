//! The command line as a newcomer meets it.

use serde_json::json;

use crate::{cloud::Mishap, fixtures, sample::*, stage::Stage};

#[tokio::test]
async fn init_leads_to_a_first_answer_with_no_account() {
    let mut stage = Stage::new().await;
    stage.environment.clear();
    stage.run(&["init", "staff"]).await.fails(1, &["exists already"]);
    std::fs::remove_file(stage.path("citewell.toml")).unwrap();
    stage.run(&["index"]).await.fails(2, &["citewell init"]);
    stage.run(&["init", "nowhere"]).await.fails(2, &["not a folder"]);
    stage
        .run(&["init", "staff", "--readers", "everybody"])
        .await
        .fails(2, &["members"]);
    stage.run(&["init", "staff", "--readers", "members"]).await.ok();
    assert_eq!(
        stage.config().sources[0].readers().unwrap(),
        [citewell_core::access::Reader::Members]
    );
    std::fs::remove_file(stage.path("citewell.toml")).unwrap();
    assert!(
        stage
            .run(&["init", "staff"])
            .await
            .ok()
            .contains("Nobody in Teams may read it yet")
    );
    assert_eq!(stage.config().sources[0].readers().unwrap(), []);
    stage.configure("engine = \"local\"", "engine = 'keyword'");
    assert!(
        stage
            .run(&["ask", "Which", "agency", "books", "trains?"])
            .await
            .ok()
            .contains("Source: Travel policy [1]\n\n[1] travel policy.md")
    );
    stage.run(&["serve"]).await.fails(2, &["tenant_id"]);
}

#[tokio::test]
async fn a_mistake_in_the_configuration_is_named_with_its_line() {
    let mistakes: [(&str, &str, &[&str]); 6] = [
        ("engine =", "engin =", &["line 26", "engin", "engine"]),
        ("readers = [\"anyone\"]", "", &["lobby", "readers"]),
        ("[\"anyone\"]", "['everyone']", &["line 31", "members"]),
        (
            "[labels]",
            "[labels]\nroom_ceiling = 'Secret'",
            &["line 20", "room_ceiling", "Confidential/Finance"],
        ),
        ("https://citewell", "http://citewell", &["line 3", "https://"]),
        ("labels.json", "missing.json", &["catalog", "missing.json"]),
    ];
    for (old, new, words) in mistakes {
        let stage = Stage::new().await;
        stage.configure(old, new);
        stage.run(&["index"]).await.fails(2, words);
    }
}

#[tokio::test]
async fn a_catalogue_saved_by_powershell_works() {
    let stage = Stage::new().await;
    let text = std::fs::read_to_string(stage.path("labels.json"))
        .unwrap()
        .replace('\n', "\r\n");
    stage.write("labels.json", fixtures::utf16(&format!("\u{feff}{text}")));
    assert_eq!(
        stage.answer(None, TRAVEL.question).await["label"],
        json!({ "id": GENERAL, "name": "General" })
    );
}

#[tokio::test]
async fn inspect_gives_a_line_for_each_file() {
    let stage = Stage::new().await;
    stage.write("a.docx", fixtures::docx("Tea is free.", Some((TENANT, GENERAL))));
    stage.write("b.docx", fixtures::compound(&[("EncryptedPackage", vec![0])]));
    let lines = stage.run(&["inspect", "--json", "a.docx", "b.docx"]).await.lines();
    assert_eq!(
        lines[0]["labels"],
        json!([{ "tenant_id": TENANT, "label_id": GENERAL }])
    );
    assert_eq!(
        lines[0]["sections"],
        json!([{ "page": 1, "heading": null, "text": "Tea is free." }])
    );
    assert_eq!([&lines[0]["encrypted"], &lines[1]["encrypted"]], [false, true]);
    assert_eq!(stage.run(&["inspect", "absent.pdf"]).await.code, 1);
}

#[tokio::test]
async fn a_batch_is_answered_in_order_and_eval_shows_what_changed() {
    let stage = Stage::new().await;
    stage.write("lobby/lockers.md", "To be written.");
    let follow_up =
        json!({ "question": "Who approves them?", "history": [TRAVEL.question], "answers": ["team lead"], "id": 7 });
    stage.write(
        "q.jsonl",
        format!(
            "{follow_up}\n{}\n{}",
            json!({ "question": "coin", "sources": ["lockers.md"] }),
            json!({ "question": "zeppelin" })
        ),
    );
    let outcomes: Vec<_> = stage
        .run(&["ask", "--batch", "q.jsonl"])
        .await
        .lines()
        .iter()
        .map(|reply| reply["outcome"].clone())
        .collect();
    assert_eq!(outcomes, ["answered", "no_answer", "no_answer"]);
    assert!(
        stage
            .run(&["eval", "q.jsonl", "--save", "before.json"])
            .await
            .ok()
            .contains("miss      coin")
    );
    stage
        .run(&["eval", "q.jsonl", "--save", "q.jsonl"])
        .await
        .fails(2, &["not a run"]);
    stage.write("lobby/lockers.md", "Lockers take a coin.");
    stage.index().await;
    let report = stage.run(&["eval", "q.jsonl", "--compare", "before.json"]).await.ok();
    assert!(
        report.contains("fixed     coin") && report.contains("1.00  (+1.00)"),
        "{report}"
    );
}

#[tokio::test]
async fn without_models_or_a_network_serve_names_both_fixes() {
    let mut stage = Stage::new().await;
    stage.environment.extend([
        ("HF_ENDPOINT", format!("{}/hub", stage.url)),
        ("CITEWELL_MODELS", stage.path("models").display().to_string()),
    ]);
    stage.configure("\"keyword\"", "'local'");
    stage
        .run(&["serve"])
        .await
        .fails(1, &["citewell models fetch", "engine = \"keyword\""]);
}

#[tokio::test]
async fn doctor_passes_a_whole_set_up_and_names_the_fix_for_each_fault() {
    let mut stage = Stage::new().await;
    assert!(
        stage
            .run(&["doctor"])
            .await
            .ok()
            .contains(&format!("ok    Reader group:{FINANCE_GROUP}: Finance"))
    );
    let mut expect = async |change: &dyn Fn(&mut Stage), words: &[&str]| {
        change(&mut stage);
        let outcome = stage.run(&["doctor"]).await;
        assert!(
            outcome.code == 1 && words.iter().all(|word| outcome.out.contains(word)),
            "{words:?}: {outcome:?}"
        );
    };
    expect(
        &|stage| stage.configure("group:9", "group:8"),
        &["FAIL  Reader group:8", "Object ID"],
    )
    .await;
    expect(
        &|stage| {
            stage
                .world()
                .fail(9, |call| call.path.contains("/users"), Mishap::Status(403))
        },
        &["User.Read.All, and Grant admin consent"],
    )
    .await;
    expect(&|stage| stage.environment[0].1 = "wrong".into(), &["not its Secret ID"]).await;
    expect(
        &|stage| stage.configure("client_id", "# client_id"),
        &["Application (client) ID", "ok    Source staff: 3 files"],
    )
    .await;
}

#[tokio::test]
async fn no_command_overwrites_a_stranger_or_pretends_on_a_missing_database() {
    let stage = Stage::new().await;
    stage
        .run(&["package", "--out", "labels.json"])
        .await
        .fails(1, &["not a package"]);
    stage.run(&["backup", "copy.db"]).await.fails(1, &["no database"]);
    stage
        .run(&["erase", "--user", "3@example.com"])
        .await
        .fails(1, &["no database"]);
    stage.configure("listen", "state_dir = '.'\nlisten");
    stage.run(&["index"]).await.fails(2, &["folder of its own"]);
}

#[tokio::test]
async fn completions_and_help_need_no_configuration() {
    let stage = Stage::new().await;
    assert!(
        stage
            .run(&["--config", "absent", "completions", "bash"])
            .await
            .ok()
            .contains("--dry-run")
    );
    assert!(stage.run(&["ask", "--help"]).await.ok().contains("Examples:"));
    assert_eq!(stage.run(&["ask"]).await.code, 2);
}

#[tokio::test]
async fn a_configuration_that_is_not_utf8_is_refused_and_a_byte_order_mark_is_not() {
    let stage = Stage::new().await;
    let text = std::fs::read_to_string(stage.path("citewell.toml")).unwrap();
    stage.write("citewell.toml", format!("\u{feff}{text}"));
    assert_eq!(stage.index().await["indexed"], 4);
    stage.write("citewell.toml", [b"# caf\xe9\n", text.as_bytes()].concat());
    stage.run(&["index"]).await.fails(2, &["save it as UTF-8"]);
}
