//! SharePoint's own readers, labels and changes.

use std::time::Duration;

use citewell::store::Store;
use serde_json::{Value, json};

use crate::{
    cloud::{
        Mishap,
        sharepoint::{SITE, claim, members, user},
        teams::Kind,
    },
    fixtures,
    operator::credentials,
    sample::*,
    stage::{PERSONAL, Stage},
};

on_both_back_ends!(a_folders_grants_reach_its_files_without_another_download);

const QUESTION: &str = "When is payroll run?";
/// The site has no restricted access policy.
const OPEN: &str = "readers = ['anyone'] # of the site";

/// A site with `payroll.md` in the folder `pay`.
fn add_site(stage: &Stage, settings: &str) {
    stage.configure(
        "[[source]]",
        &format!("[[source]]\nname = 'hr'\nsharepoint = '{SITE}'\n{OPEN}\nsync_seconds = 1\n{settings}\n[[source]]"),
    );
    let site = &mut stage.world().sharepoint;
    site.change("pay", |_| {});
    site.change("payroll.md", |item| {
        (item.parent, item.content) = ("pay".into(), Some(b"Payroll is run on the 25th.".into()))
    });
}

async fn site(settings: &str) -> Stage {
    let stage = Stage::new().await;
    add_site(&stage, settings);
    stage
}

fn grant(stage: &Stage, item: &str, permissions: Vec<Value>) {
    stage
        .world()
        .sharepoint
        .change(item, |item| item.permissions = Some(permissions));
}

/// Those of the usual people who get the answer, after a sync.
async fn readers(stage: &Stage) -> Vec<Person> {
    stage.index().await;
    let mut readers = Vec::new();
    for person in [ACCOUNTANT, CONTROLLER, ENGINEER, GUEST] {
        readers.extend((stage.answer(Some(person), QUESTION).await["outcome"] == "answered").then_some(person));
    }
    readers
}

async fn answered_in_a_room() -> Stage {
    let mut stage = site("").await;
    stage.index().await;
    stage.serve().await;
    stage
        .ask(ENGINEER, stage.room(Kind::Chat, &[ENGINEER, ACCOUNTANT]), QUESTION)
        .await;
    assert!(stage.messages()[0].text().contains("25th"));
    stage
}

#[tokio::test]
async fn each_kind_of_grant_admits_exactly_whom_it_names() {
    let stage = site("").await;
    let link = |scope: &str| json!({ "roles": ["read"], "link": { "scope": scope }, "grantedToIdentitiesV2": [{ "user": { "id": object_id(GUEST) } }] });
    let with = |key: &str, value: Value| crate::cloud::identity::amended(user(ENGINEER), json!({ key: value }));
    let cases: [(Vec<Value>, &[Person]); 6] = [
        (vec![members()], &[ACCOUNTANT, CONTROLLER, ENGINEER]),
        (
            vec![claim(&format!("c:0t.c|tenant|{FINANCE_GROUP}"))],
            &[ACCOUNTANT, CONTROLLER],
        ),
        (
            vec![claim(&format!(
                "c:0o.c|federateddirectoryclaimprovider|{FINANCE_GROUP}_o"
            ))],
            &[CONTROLLER],
        ),
        (
            vec![link("users"), with("expirationDateTime", json!("2999-01-01T00:00:00Z"))],
            &[ENGINEER, GUEST],
        ),
        (
            vec![link("organization"), link("anonymous"), claim("c:0x.x|something new")],
            &[],
        ),
        (
            vec![
                with("expirationDateTime", json!("2020-01-01T00:00:00Z")),
                with("roles", json!(["sp.limited access"])),
            ],
            &[],
        ),
    ];
    for (permissions, expected) in cases {
        grant(&stage, "payroll.md", permissions.clone());
        assert_eq!(readers(&stage).await, expected, "{permissions:?}");
    }
}

async fn a_folders_grants_reach_its_files_without_another_download(stage: Stage) {
    add_site(&stage, "");
    assert_eq!(readers(&stage).await, [ACCOUNTANT, CONTROLLER, ENGINEER]);
    grant(&stage, "pay", vec![user(ACCOUNTANT)]);
    assert_eq!(readers(&stage).await, [ACCOUNTANT]);
    grant(&stage, "board", vec![user(CONTROLLER)]);
    stage
        .world()
        .sharepoint
        .change("pay", |item| (item.parent, item.permissions) = ("board".into(), None));
    assert_eq!(readers(&stage).await, [CONTROLLER]);
    let citation = &stage.answer(None, QUESTION).await["citations"][0];
    assert_eq!(
        [&citation["path"], &citation["url"]],
        ["board/pay/payroll.md", &format!("{SITE}/payroll.md")]
    );
    assert_eq!(stage.world().count("/download/"), 1);
    stage.world().sharepoint.change("board", |item| item.is_deleted = true);
    assert_eq!(stage.index().await["removed"], 1);
}

#[tokio::test]
async fn a_site_group_is_expanded_by_sharepoint_or_the_configuration_or_admits_nobody() {
    let visitors = || {
        vec![json!({ "roles": ["read"], "grantedToV2": { "siteGroup": { "id": "4", "displayName": "HR Visitors" } } })]
    };
    let stage = site("# site groups").await;
    grant(&stage, "pay", visitors());
    assert!(readers(&stage).await.is_empty());
    assert!(
        stage
            .run(&["doctor"])
            .await
            .out
            .contains("[source.site_groups]\n      \"HR Visitors\" = [")
    );
    stage.configure(
        "# site groups",
        &format!("site_groups = {{ 'hr visitors' = ['user:{}'] }}", object_id(ENGINEER)),
    );
    assert_eq!(readers(&stage).await, [ENGINEER]);

    let stage = site("").await;
    grant(&stage, "pay", visitors());
    stage.write("app.pem", credentials::certificate_file());
    stage.configure(
        "[microsoft]",
        "[microsoft]\ncredential = 'certificate'\ncertificate = 'app.pem'",
    );
    assert_eq!(readers(&stage).await, [ACCOUNTANT]);

    // Graph reports no change, and nobody who may read the file asks about it.
    stage.world().sharepoint.joiners.push(ENGINEER);
    assert_eq!(readers(&stage).await, [ACCOUNTANT, ENGINEER]);
    let read = stage.world().count("/payroll.md/");
    stage.index().await;
    assert_eq!(stage.world().count("/payroll.md/"), read);

    stage.world().sharepoint.hides_group_members = true;
    assert_has(
        &stage.run(&["doctor"]).await.out,
        &["Who can view the membership", "PATCH"],
        &["client secret"],
    );
}

#[tokio::test]
async fn a_grant_with_no_role_admits_nobody_and_is_named() {
    let stage = site("").await;
    let onlookers =
        json!({ "roles": [], "grantedToV2": { "group": { "id": FINANCE_GROUP, "displayName": "Onlookers" } } });
    grant(&stage, "pay", vec![user(ENGINEER), onlookers]);
    assert_eq!(readers(&stage).await, [ENGINEER]);
    assert_has(
        &stage
            .run(&["explain", "--as=1@example.com", "pay/payroll.md"])
            .await
            .out,
        &["Onlookers (view only"],
        &[],
    );
}

#[tokio::test]
async fn doctor_fails_if_a_label_or_a_file_cannot_be_read() {
    for (call, said) in [
        ("extractSensitivityLabels", "label can be read"),
        ("/content", "can't be downloaded"),
    ] {
        let stage = site("").await;
        let bonus = fixtures::docx("Bonuses come in March.", None);
        stage
            .world()
            .sharepoint
            .change("bonus.docx", |item| item.content = Some(bonus));
        stage.run(&["doctor"]).await.ok();
        stage
            .world()
            .fail(usize::MAX, move |made| made.path.ends_with(call), Mishap::Status(403));
        let outcome = stage.run(&["doctor"]).await;
        assert!(outcome.code == 1 && outcome.out.contains(said), "{outcome:?}");
    }
}

#[tokio::test]
async fn labels_and_their_catalogue_come_from_graph_and_the_last_good_catalogue_is_kept() {
    let stage = site("").await;
    stage.configure("labels.json", "graph");
    stage.world().sharepoint.change("bonus.docx", |item| {
        (item.content, item.label) = (Some(fixtures::docx("Bonuses come in March.", None)), Some(FINANCE))
    });
    stage.index().await;
    stage.world().fail(
        usize::MAX,
        |call| call.path.ends_with("/sensitivityLabels"),
        Mishap::Status(403),
    );
    assert_eq!(
        stage.answer(None, "bonuses").await["label"]["name"],
        "Confidential \\ Finance"
    );
}

#[tokio::test]
async fn throttling_a_failed_download_and_an_expired_token_lose_nothing() {
    let stage = site("").await;
    stage
        .world()
        .fail(2, |call| call.path.ends_with("/delta"), Mishap::Throttled(1));
    stage
        .world()
        .fail(1, |call| call.path.starts_with("/download/"), Mishap::Status(500));
    assert_eq!(stage.index().await["held"][0]["reason"], "unreadable");
    stage
        .run(&["ask", "--as", "3@example.com", "When are wages due?"])
        .await
        .fails(1, &["still being read"]);
    assert_eq!(stage.index().await["indexed"], 1);
    stage
        .world()
        .sharepoint
        .change("payroll.md", |item| item.is_deleted = true);
    stage.world().sharepoint.expire_tokens();
    assert_eq!(stage.index().await["removed"], 1);
}

#[tokio::test]
async fn a_changed_item_whose_grants_cannot_be_read_admits_nobody() {
    let stage = site("").await;
    stage.index().await;
    stage.world().sharepoint.change("payroll.md", |_| {});
    stage.world().fail(
        usize::MAX,
        |call| call.path.ends_with("/permissions"),
        Mishap::Status(403),
    );
    stage.index().await;
    stage
        .run(&["ask", "--as", "3@example.com", QUESTION])
        .await
        .fails(1, &["permissions can't be read"]);
}

#[tokio::test]
async fn a_draft_is_never_quoted_and_the_last_published_version_stands_in() {
    let stage = site("").await;
    let payday = |day: &str| format!("Payroll is run on the {day}.").into_bytes();
    let history = || vec![("2.1", payday("9th")), ("2.0", payday("20th")), ("1.0", payday("10th"))];
    // The content stays the same throughout, as it does when a file is published or unpublished.
    let cases = [
        (("draft", "2.2"), history(), Some("20th")),
        (("published", "3.0"), history(), Some("25th")),
        (("published", "2.2"), history(), Some("20th")),
        (("checkout", "3.0"), history(), Some("20th")),
        (("draft", "0.2"), vec![("0.1", payday("9th"))], None),
    ];
    for (latest, earlier, expected) in cases {
        stage.world().sharepoint.change("payroll.md", |item| {
            (item.publication, item.earlier) = (Some(latest), earlier)
        });
        let report = stage.index().await;
        let answer = stage.answer(None, QUESTION).await;
        match expected {
            Some(day) => assert!(answer["text"].as_str().unwrap().contains(day), "{latest:?}: {answer}"),
            None => assert_eq!(
                [&report["held"][0]["reason"], &answer["outcome"]],
                ["unreadable", "no_answer"]
            ),
        }
    }
}

#[tokio::test]
async fn an_unpublished_file_is_withheld_even_if_its_versions_cannot_be_read_and_its_answers_are_recalled() {
    let stage = answered_in_a_room().await;
    stage
        .world()
        .fail(4, |call| call.path.ends_with("/versions"), Mishap::Status(403));
    stage
        .world()
        .sharepoint
        .change("payroll.md", |item| item.publication = Some(("draft", "0.2")));
    stage
        .until("the sync", async || stage.world().count("/versions") > 0)
        .await;
    assert!(
        !stage
            .run(&["ask", "--as", "3@example.com", QUESTION])
            .await
            .out
            .contains("25th")
    );
    stage
        .until("the recall", async || !stage.messages()[0].text().contains("25th"))
        .await;
}

#[tokio::test]
async fn a_site_that_has_never_answered_is_an_outage() {
    let stage = site("").await;
    stage
        .world()
        .fail(usize::MAX, |call| call.path.contains("/sites/"), Mishap::Status(403));
    stage
        .run(&["ask", "--as", "3@example.com", QUESTION])
        .await
        .fails(1, &["a source is withheld"]);
}

#[tokio::test]
async fn a_wider_source_cannot_undo_a_narrower_ones_readers() {
    let stage = site(&format!(
        "[[source]]\nname = 'pay'\nsharepoint = '{SITE}/Shared Documents/pay'\nreaders = []"
    ))
    .await;
    stage.run(&["index"]).await.fails(2, &["`pay` and `hr` overlap"]);
}

#[tokio::test]
async fn old_grants_are_read_again_before_a_citation() {
    let stage = site("").await;
    stage.index().await;
    let six_minutes_ago = jiff::Timestamp::now() - jiff::SignedDuration::from_mins(6);
    Store::open(&stage.config())
        .await
        .unwrap()
        .sync_marks
        .set_grants_read_at("hr", &[("library/payroll.md".into(), six_minutes_ago)])
        .await
        .unwrap();
    stage
        .world()
        .fail(1, |call| call.path.ends_with("/permissions"), Mishap::Status(403));
    stage
        .run(&["ask", "--as", "3@example.com", QUESTION])
        .await
        .fails(1, &["permissions can't be read"]);
    grant(&stage, "pay", vec![user(ACCOUNTANT)]);
    assert_eq!(stage.answer(Some(ENGINEER), QUESTION).await["outcome"], "no_answer");
}

#[tokio::test]
async fn a_revocation_in_sharepoint_recalls() {
    let stage = answered_in_a_room().await;
    grant(&stage, "pay", vec![user(ACCOUNTANT)]);
    stage
        .until("the recall", async || !stage.messages()[0].text().contains("25th"))
        .await;
}

#[tokio::test]
async fn a_revocation_waits_for_no_download_not_even_the_files_own() {
    let stage = answered_in_a_room().await;
    let stall = Mishap::Stall(std::time::Duration::from_secs(600));
    stage
        .world()
        .fail(usize::MAX, |call| call.path.starts_with("/download/"), stall);
    for number in 0..20 {
        stage
            .world()
            .sharepoint
            .change(&format!("{number}.md"), |item| item.content = Some(b"New.".into()));
    }
    stage
        .until("the downloads", async || stage.world().count("/download/") > 2)
        .await;
    stage.world().sharepoint.change("payroll.md", |item| {
        item.content = Some(b"Payroll is run on the 26th.".into());
        item.permissions = Some(vec![user(ACCOUNTANT)]);
    });
    stage
        .until("the recall", async || !stage.messages()[0].text().contains("25th"))
        .await;
}

#[tokio::test]
async fn new_readers_who_cover_the_room_recall_nothing_while_the_new_content_is_awaited() {
    let stage = answered_in_a_room().await;
    stage
        .ask(ENGINEER, stage.room(Kind::Chat, &[ENGINEER, ACCOUNTANT]), WIFI.question)
        .await;
    let stall = Mishap::Stall(std::time::Duration::from_secs(600));
    stage
        .world()
        .fail(usize::MAX, |call| call.path.starts_with("/download/"), stall);
    stage.world().sharepoint.change("payroll.md", |item| {
        item.content = Some(b"Payroll is run on the 25th. Ask Finance.".into());
        item.permissions = Some(vec![user(ENGINEER), user(ACCOUNTANT)]);
    });
    stage
        .until("the download", async || stage.world().count("/download/") > 1)
        .await;
    // Once a later deletion has been acted on, the earlier change has had its turn.
    stage.write("lobby/.keep", "");
    std::fs::remove_file(stage.path(WIFI.path)).unwrap();
    stage
        .until("the other recall", async || !stage.messages()[1].shows(WIFI))
        .await;
    assert_eq!(stage.messages()[0].edits, 0);
}

#[tokio::test]
async fn a_newer_extractor_has_only_its_own_format_downloaded_again() {
    let stage = site("").await;
    stage.world().sharepoint.change("bonus.docx", |item| {
        item.content = Some(fixtures::docx("Bonuses come in March.", None))
    });
    stage.index().await;
    // As a release with an older extractor for Word would have left it.
    let store = Store::open(&stage.config()).await.unwrap();
    let mut word = store
        .documents
        .document_by_key("hr", "library/bonus.docx")
        .await
        .unwrap()
        .unwrap()
        .document;
    word.stamp = format!("0 {}", word.stamp.split_once(' ').unwrap().1);
    store.document_writer.restamp(&[word]).await.unwrap();
    let mut bookmark: Value = serde_json::from_str(&store.documents.bookmark("hr").await.unwrap().unwrap()).unwrap();
    bookmark["extractors"][0] = 0.into();
    store
        .sync_marks
        .set_bookmark("hr", &bookmark.to_string())
        .await
        .unwrap();
    stage.index().await;
    assert_eq!(
        ["/download/bonus.docx", "/download/payroll.md"].map(|path| stage.world().count(path)),
        [2, 1]
    );
}

#[tokio::test]
async fn a_known_label_outlasts_every_failure_to_read_it() {
    let stage = site("").await;
    stage.world().sharepoint.change("bonus.docx", |item| {
        item.content = Some(fixtures::docx("Bonuses come in March.", None));
        item.label = Some(FINANCE);
    });
    stage.index().await;
    let store = Store::open(&stage.config()).await.unwrap();
    for status in [400, 404, 422, 423] {
        stage.world().fail(
            1,
            |call| call.path.ends_with("/extractSensitivityLabels"),
            Mishap::Status(status),
        );
        stage.world().sharepoint.change("bonus.docx", |_| {});
        stage.index().await;
        let stored = store
            .documents
            .document_by_key("hr", "library/bonus.docx")
            .await
            .unwrap()
            .unwrap();
        assert_eq!(stored.document.item.unwrap().labels[0].label_id.0, FINANCE, "{status}");
    }
}

#[tokio::test]
async fn a_site_with_a_restricted_access_policy_needs_readers() {
    let stage = site("").await;
    stage.configure(OPEN, "# readers");
    let lines = ["readers = [\"anyone\"]", "readers = [\"group:"];
    assert_has(&stage.run(&["doctor"]).await.out, &lines, &[]);
    stage.run(&["index"]).await.fails(1, &lines);
    assert_eq!(stage.world().count("/delta"), 0);
    stage.write("app.pem", credentials::certificate_file());
    stage.configure(
        "[microsoft]",
        "[microsoft]\ncredential = 'certificate'\ncertificate = 'app.pem'",
    );
    stage
        .world()
        .fail(1, |call| call.path.ends_with("/_api/site"), Mishap::Status(403));
    stage.run(&["index"]).await.fails(1, &lines);
    assert_eq!(readers(&stage).await, [ACCOUNTANT, CONTROLLER, ENGINEER]);
    stage.world().sharepoint.is_restricted = true;
    stage
        .run(&["index"])
        .await
        .fails(1, &["restricted access policy", "readers"]);
    stage
        .world()
        .fail(1, |call| call.path.ends_with("/_api/site"), Mishap::Status(500));
    stage.run(&["index"]).await.fails(1, &["settings can't be read"]);
    stage.configure("# readers", &format!("readers = ['group:{FINANCE_GROUP}']"));
    assert_eq!(readers(&stage).await, [ACCOUNTANT, CONTROLLER]);
    stage.configure(&format!("readers = ['group:{FINANCE_GROUP}']"), "");
    stage
        .run(&["ask", "--as=3@example.com", QUESTION])
        .await
        .fails(1, &["withheld"]);
}

#[tokio::test]
async fn a_source_that_points_at_another_site_keeps_nothing_of_the_first() {
    let stage = site("").await;
    stage.configure(OPEN, &format!("readers = ['user:{}']", object_id(ACCOUNTANT)));
    assert_eq!(readers(&stage).await, [ACCOUNTANT]);
    stage.configure(
        &format!("/hr'\nreaders = ['user:{}']", object_id(ACCOUNTANT)),
        "/sales'\nreaders = ['anyone']",
    );
    stage
        .world()
        .fail(usize::MAX, |call| call.path.contains("/sales"), Mishap::Status(503));
    let reply = stage.run(&["ask", "--as=3@example.com", QUESTION]).await;
    assert_has(&reply.out, &[], &["25th"]);
}

#[tokio::test]
async fn readers_that_were_meant_for_a_later_text_do_not_open_the_stored_one() {
    let stage = site("").await;
    grant(&stage, "payroll.md", vec![user(ACCOUNTANT)]);
    assert_eq!(readers(&stage).await, [ACCOUNTANT]);
    // The listing has the old text. The secret is cut and the file shared before its permissions are read.
    stage.world().sharepoint.change("payroll.md", |_| {});
    stage.world().fail(
        1,
        |call| call.path.ends_with("/delta"),
        Mishap::Stall(std::time::Duration::from_secs(2)),
    );
    let listings = stage.world().count("/delta");
    let change = async {
        stage
            .until("the listing", async || stage.world().count("/delta") > listings)
            .await;
        stage.world().sharepoint.change_unreported("payroll.md", |item| {
            (item.content, item.permissions) = (Some(b"Payroll is run monthly.".into()), Some(vec![members()]));
        });
    };
    tokio::join!(stage.index(), change);
    assert_has(
        &stage.answer(Some(ENGINEER), QUESTION).await.to_string(),
        &["monthly"],
        &["25th"],
    );
}

#[tokio::test]
async fn a_tenant_that_refuses_to_report_sharing_is_synced_all_the_same() {
    let stage = site("").await;
    let asks_for_sharing =
        |call: &crate::cloud::Call| call.path.ends_with("/delta") && call.headers.contains_key("prefer");
    stage.world().fail(usize::MAX, asks_for_sharing, Mishap::Status(410));
    let both_names = json!({ "roles": ["owner"], "grantedToV2": { "sharePointGroup": { "title": "Owners", "displayName": "Owners" } } });
    grant(&stage, "pay", vec![both_names, user(ACCOUNTANT)]);
    assert_eq!(readers(&stage).await, [ACCOUNTANT]);
    assert_eq!(stage.world().count("/drives/hold"), 0);
    let report = stage.run(&["doctor"]).await.out;
    assert!(
        report.contains("won't report changes of sharing") && report.contains("name 1 reader"),
        "{report}"
    );
}

#[tokio::test]
async fn a_throttled_download_is_tried_again_after_the_pause() {
    let stage = site("").await;
    stage
        .world()
        .fail(2, |call| call.path.starts_with("/download/"), Mishap::Throttled(1));
    assert_eq!(stage.index().await["held"], json!([]));
    assert_eq!(stage.world().count("/download/"), 3);
}

#[tokio::test]
async fn a_first_import_is_mentioned_to_those_who_may_read_the_source() {
    let mut stage = site("").await;
    stage.configure(OPEN, "readers = ['members']");
    stage.world().fail(
        1,
        |call| call.path.starts_with("/download/"),
        Mishap::Stall(std::time::Duration::from_secs(600)),
    );
    stage.serve().await;
    let note = "still being read";
    assert_has(
        stage.ask(ENGINEER, PERSONAL, QUESTION).await[0].text(),
        &[note],
        &["unavailable"],
    );
    assert_has(stage.ask(GUEST, PERSONAL, QUESTION).await[0].text(), &[], &[note]);
    let unsure = stage
        .ask(ENGINEER, PERSONAL, "Are train tickets refundable abroad?")
        .await;
    assert_has(unsure[0].text(), &["not sure", "tickets", note], &[]);
    assert_has(
        stage.ask(ENGINEER, PERSONAL, TRAVEL.question).await[0].text(),
        &[TRAVEL.marker],
        &[note],
    );
}

#[tokio::test]
async fn an_unsharing_that_the_delta_misses_stops_answers_and_recalls() {
    let mut stage = site("").await;
    stage.configure("directory_cache_seconds = 60", "directory_cache_seconds = 0");
    stage.index().await;
    stage.serve().await;
    let room = stage.room(Kind::Chat, &[ENGINEER, ACCOUNTANT]);
    assert!(stage.ask(ENGINEER, room, QUESTION).await[0].text().contains("25th"));
    stage
        .world()
        .sharepoint
        .change_unreported("pay", |item| item.permissions = Some(vec![user(ACCOUNTANT)]));
    stage
        .until("the recall", async || !stage.messages()[0].text().contains("25th"))
        .await;
    assert!(!stage.ask(ENGINEER, PERSONAL, QUESTION).await[0].text().contains("25th"));
}

/// Most of the items are pictures, which are listed and held but never fetched. `SHAREPOINT_ALL_TEXT=1` makes all text.
#[tokio::test]
async fn a_library_of_twenty_thousand_items_syncs_and_then_costs_one_call() {
    let stage = site("").await;
    let every = if std::env::var_os("SHAREPOINT_ALL_TEXT").is_some() {
        1
    } else {
        50
    };
    for number in 0..20_000 {
        let name = format!("{number}.{}", if number % every == 0 { "md" } else { "jpg" });
        stage.world().sharepoint.change(&name, |item| {
            item.content = Some(format!("Desk D-{number:05} is free.").into())
        });
    }
    let report = stage.index().await;
    assert_eq!(
        (
            report["indexed"].as_u64().unwrap(),
            report["held"].as_array().unwrap().len() as u64
        ),
        (20_000 / every + 5, 20_000 - 20_000 / every)
    );
    assert_eq!(stage.answer(None, "D-19950").await["citations"][0]["path"], "19950.md");
    stage.world().calls.clear();
    assert_eq!(stage.index().await["indexed"], 0);
    assert_eq!(stage.world().count("/graph/"), 1);
}

#[tokio::test]
async fn a_site_is_withheld_for_as_long_as_a_rule_matches_nothing() {
    let mut stage = site("[[source.rule]]\nglob = 'pay/**'\nreaders = ['members']").await;
    stage.index().await;
    stage.serve().await;
    let is_answered = async || {
        let posts = stage.ask(ENGINEER, PERSONAL, QUESTION).await;
        posts.iter().any(|post| post.text().contains("25th"))
    };
    let rename = |name: &str| stage.world().sharepoint.change("pay", |item| item.name = name.into());
    assert!(is_answered().await);

    rename("wages");
    stage
        .until("the refusal", async || {
            stage.log().contains("matches no file or folder")
        })
        .await;
    tokio::time::sleep(Duration::from_secs(3)).await;
    assert!(!is_answered().await, "later rounds found no change");

    rename("pay");
    stage.until("the site's return", is_answered).await;
}
