//! Folders as they really are: changing, littered, overlapping, and sometimes gone.

use std::fs;

use serde_json::{Value, json};

use crate::{
    fixtures::{self, paragraph, word},
    sample::*,
    stage::Stage,
};

on_both_back_ends!(index_counts_what_changed, serve_follows_additions_edits_and_deletions);

fn counts(report: &Value) -> [u64; 3] {
    ["indexed", "unchanged", "removed"].map(|key| report[key].as_u64().unwrap())
}

async fn index_counts_what_changed(stage: Stage) {
    assert_eq!(counts(&stage.index().await), [4, 0, 0]);
    assert_eq!(counts(&stage.index().await), [0, 4, 0]);
    let file = stage.path(TRAVEL.path);
    let label = Some(RESTRICTED);
    let modified = file.metadata().unwrap().modified().unwrap();
    fs::write(&file, Document { label, ..TRAVEL }.markdown()).unwrap();
    fs::File::open(&file).unwrap().set_modified(modified).unwrap();
    fs::remove_file(stage.path(MERGER.path)).unwrap();
    assert_eq!(counts(&stage.index().await), [1, 2, 1]);
    assert_eq!(
        stage.answer(None, TRAVEL.question).await["label"]["id"],
        json!(RESTRICTED)
    );
}

async fn serve_follows_additions_edits_and_deletions(mut stage: Stage) {
    stage.serve().await;
    let until = async |text: &str| {
        stage
            .until(text, async || {
                stage.answer(None, "lockers").await["text"]
                    .as_str()
                    .unwrap()
                    .contains(text)
            })
            .await
    };
    stage.write("staff/new/lockers.docx", fixtures::docx("Lockers take a coin.", None));
    until("coin").await;
    stage.write("staff/new/lockers.docx", "no longer a Word file");
    until("no answer").await;
    stage.write("staff/new/lockers.docx", fixtures::docx("Lockers take a token.", None));
    until("token").await;
    fs::remove_dir_all(stage.path("staff/new")).unwrap();
    until("no answer").await;
    stage.run(&["index"]).await.fails(1, &["citewell serve"]);
}

#[tokio::test]
async fn a_missing_or_suddenly_empty_folder_is_withheld_and_nothing_is_deleted() {
    let stage = Stage::new().await;
    stage.index().await;
    fs::rename(stage.path("lobby"), stage.path("away")).unwrap();
    stage
        .run(&["index"])
        .await
        .fails(1, &["lobby", "can't read the folder"]);
    fs::create_dir(stage.path("lobby")).unwrap();
    stage.run(&["index"]).await.fails(1, &["suddenly empty"]);
    stage.run(&["ask", WIFI.question]).await.fails(1, &["withheld"]);
    fs::rename(stage.path("away"), stage.path("lobby")).unwrap();
    assert_eq!(counts(&stage.index().await), [0, 4, 0]);
}

#[tokio::test]
async fn renaming_a_restricted_folder_withholds_its_source() {
    let stage = Stage::new().await;
    stage.index().await;
    fs::rename(stage.path("staff/finance"), stage.path("staff/money")).unwrap();
    stage
        .run(&["index"])
        .await
        .fails(1, &["glob = \"finance\"", "optional = true"]);
    assert!(
        !stage
            .run(&["ask", "--as", "3@example.com", FORECAST.question])
            .await
            .out
            .contains(FORECAST.marker)
    );
}

#[cfg(unix)]
#[tokio::test]
async fn neither_a_link_nor_an_overlapping_source_widens_a_files_readers() {
    let stage = Stage::new().await;
    std::os::unix::fs::symlink(stage.path(FORECAST.path), stage.path("lobby/forecast.md")).unwrap();
    std::os::unix::fs::symlink(stage.path("staff"), stage.path("lobby/staff")).unwrap();
    stage.configure(
        "[[source]]",
        "[[source]]\nname = 'inner'\nfolder = 'staff/finance'\nreaders = ['anyone']\n[[source]]",
    );
    for (person, outcome) in [(GUEST, "no_answer"), (ENGINEER, "no_answer"), (ACCOUNTANT, "answered")] {
        assert_eq!(stage.answer(Some(person), FORECAST.question).await["outcome"], outcome);
    }
}

#[tokio::test]
async fn litter_and_the_state_folder_are_skipped_and_bad_files_harm_nothing() {
    let stage = Stage::new().await;
    stage.configure("listen", "state_dir = 'lobby/state'\nlisten");
    for name in [
        "~$draft.docx",
        ".~lock.a.docx#",
        "Thumbs.db",
        ".git/notes.md",
        "bad.pdf",
        "photo.jpg",
    ] {
        stage.write(&format!("lobby/{name}"), "Words.");
    }
    fs::File::create(stage.path("lobby/huge.txt"))
        .unwrap()
        .set_len(1 << 30)
        .unwrap();
    let report = stage.index().await;
    let held: Vec<_> = report["held"]
        .as_array()
        .unwrap()
        .iter()
        .map(|held| [&held["path"], &held["reason"]])
        .collect();
    assert_eq!(
        held,
        [
            ["bad.pdf", "unreadable"],
            ["huge.txt", "too_large"],
            ["photo.jpg", "unsupported"]
        ]
    );
    assert_eq!(counts(&report), [4, 0, 0]);
}

#[tokio::test]
async fn new_readers_and_a_removed_source_apply_without_indexing() {
    let stage = Stage::new().await;
    stage.index().await;
    stage.configure("readers = [\"anyone\"]", "readers = ['members']");
    assert_eq!(stage.answer(Some(GUEST), WIFI.question).await["outcome"], "no_answer");
    stage.configure(
        "[[source]]\nname = \"lobby\"\nfolder = \"lobby\"\nreaders = ['members']",
        "",
    );
    assert_eq!(stage.answer(None, WIFI.question).await["outcome"], "no_answer");
}

#[tokio::test]
async fn a_damaged_index_is_rebuilt() {
    let stage = Stage::new().await;
    stage.index().await;
    for file in fs::read_dir(stage.path("state/index"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        if file.extension().is_some_and(|extension| extension == "idx") {
            fs::write(file, "damage").unwrap();
        }
    }
    stage.write("state/index/mine.txt", "Not Citewell's.");
    assert_eq!(stage.answer(None, WIFI.question).await["outcome"], "answered");
    assert!(stage.path("state/index/mine.txt").exists());
}

#[tokio::test]
async fn ask_sees_the_folders_as_they_are_and_never_quotes_an_exported_audit() {
    let stage = Stage::new().await;
    stage
        .answer(None, "Are zeppelins allowed on the visitor wifi network?")
        .await;
    stage.write("lobby/audit.csv", stage.run(&["audit", "--csv"]).await.ok());
    fs::remove_file(stage.path(TRAVEL.path)).unwrap();
    for question in ["zeppelins", TRAVEL.question] {
        assert_eq!(stage.answer(None, question).await["outcome"], "no_answer");
    }
}

#[tokio::test]
async fn killing_index_at_any_moment_leaves_it_able_to_finish() {
    let stage = Stage::new().await;
    for number in 0..200 {
        stage.write(
            &format!("lobby/{number}.docx"),
            fixtures::docx(&format!("Room R-{number:03} has a window."), None),
        );
    }
    for millis in [20, 60, 150, 300, 600] {
        let mut index = stage
            .command(&["index"])
            .stdout(std::process::Stdio::null())
            .spawn()
            .unwrap();
        tokio::time::sleep(std::time::Duration::from_millis(millis)).await;
        index.kill().await.ok();
    }
    assert_eq!(counts(&stage.index().await).iter().sum::<u64>(), 204);
    assert_eq!(stage.answer(None, "R-199").await["citations"][0]["path"], "199.docx");
}

#[tokio::test]
async fn parts_that_were_not_read_are_listed() {
    let stage = Stage::new().await;
    stage.write(
        "staff/plan.docx",
        word(
            &(paragraph("The plan follows.") + "<w:p><w:r><w:OLEObject/></w:r></w:p>"),
            &[],
        ),
    );
    let unread = json!(["an embedded object (page 1)"]);
    assert_eq!(
        stage.index().await["partly_read"],
        json!([{ "source": "staff", "path": "plan.docx", "unread": unread }])
    );
    assert_eq!(
        stage.run(&["inspect", "--json", "staff/plan.docx"]).await.json()["unread"],
        unread
    );
}
