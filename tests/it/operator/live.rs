//! `doctor --live`, against a cloud that is set each way on what Microsoft's documentation leaves open.

use serde_json::{Value, json};

use super::credentials;
use crate::{
    cloud::{
        Call, Mishap,
        identity::amended,
        sharepoint::{Grant, Item, SITE, user},
        teams::Kind,
    },
    fixtures,
    sample::*,
    stage::Stage,
};

/// A site with a Word file, a page and a site group, and Purview.
async fn tenant() -> Stage {
    let stage = Stage::new().await;
    stage.write("app.pem", credentials::certificate_file());
    stage.configure(
        "[microsoft]",
        "[purview]\nenabled = true\n[microsoft]\ncredential = 'certificate'\ncertificate = 'app.pem'",
    );
    stage.configure(
        "[[source]]",
        &format!("[[source]]\nname = 'people'\nsharepoint = '{SITE}'\n[[source]]"),
    );
    let owner = amended(user(CONTROLLER), json!({ "roles": ["owner"] }));
    let visitors =
        json!({ "roles": ["read"], "grantedToV2": { "siteGroup": { "id": "4", "displayName": "HR Visitors" } } });
    change(&stage, "Bonus.docx", |item| {
        (item.content, item.permissions) = (
            Some(fixtures::docx("Bonuses come in March.", None)),
            Some(vec![owner, visitors]),
        );
    });
    change(&stage, "Canteen.aspx", |page| {
        (page.is_page, page.publication, page.content) = (true, Some(("published", "1.0")), Some(b"{}".into()));
    });
    stage.world().sharepoint.grant = Grant::FullControl;
    stage
}

fn change(stage: &Stage, item: &str, edit: impl FnOnce(&mut Item)) {
    stage.world().sharepoint.change(item, edit);
}

/// What it prints. It fails if and only if it has found a fault.
async fn trial(stage: &Stage) -> String {
    let outcome = stage
        .run(&["doctor", "--live", "3@example.com", "--report", "report.json"])
        .await;
    assert_eq!(outcome.code, i32::from(outcome.out.contains("FAIL")), "{outcome:?}");
    outcome.out
}

/// With one more call refused.
async fn trial_refusing(stage: &Stage, status: u16, matches: impl Fn(&Call) -> bool + Send + 'static) -> String {
    stage.world().fail(usize::MAX, matches, Mishap::Status(status));
    let said = trial(stage).await;
    stage.world().traps.clear();
    said
}

#[tokio::test]
async fn it_says_what_it_will_send_and_leaves_nothing_in_the_one_chat_that_it_writes_to() {
    let stage = tenant().await;
    let said = trial(&stage).await;
    assert!(
        said.trim_start()
            .starts_with("This sends three made-up messages to the personal chat of 3@example.com")
    );
    let passed = [
        "Cited, labelled message",
        "Mixed labels",
        "Streamed message",
        "Edit",
        "Recall by editing",
        "Recall by deleting",
        "Site's grants",
        "Restricted access policy",
        "Changes",
        "Permissions",
        "Site group",
        "Label",
        "Version",
        "Download",
        "Page",
        "ContentActivity.Write",
    ];
    for step in passed {
        assert_has(&said, &[&format!("ok    {step}:")], &["FAIL"]);
    }
    assert_has(
        &said,
        &[
            "Outsiders: beyond a probe",
            "Roster of a meeting: not tried",
            "with no backslash",
        ],
        &[],
    );
    let world = stage.world();
    assert!(world.teams.posts.iter().all(|post| post.viewers == [ENGINEER]));
    // The fake keeps a stream's last step as a post of its own.
    assert!(world.teams.posts.iter().take(3).all(|post| post.is_deleted) && world.teams.posts.len() == 4);
    let labels = world.teams.posts[1].as_sent["entities"][0]["citation"].to_string();
    assert_has(&labels, &[&PUBLIC.to_string(), &GENERAL.to_string()], &[]);
}

#[tokio::test]
async fn the_report_has_statuses_and_field_names_and_nothing_of_the_tenant() {
    let mut stage = tenant().await;
    stage.serve().await;
    stage
        .ask(ENGINEER, stage.room(Kind::Channel, &[ENGINEER]), "help")
        .await;
    trial_refusing(&stage, 403, |call| call.path.ends_with("/extractSensitivityLabels")).await;
    let report = std::fs::read_to_string(stage.path("report.json")).unwrap();
    let private = [
        "Bonus",
        "Canteen",
        "Visitors",
        "Person",
        "Team 1",
        "example",
        "people",
        "-0000-",
        "19:",
        "token",
        "127.0.0.1",
        "made-up",
    ];
    assert_has(&report, &["grantedToV2/siteGroup", "userId"], &private);
    let steps = serde_json::from_str::<Value>(&report).unwrap()["steps"].take();
    assert!(
        steps
            .as_array()
            .unwrap()
            .contains(&json!({ "step": "Label", "verdict": "fault", "status": 403 }))
    );
}

#[tokio::test]
async fn what_teams_refuses_is_named_with_its_fix() {
    let stage = tenant().await;
    let has_two_labels = |call: &Call| {
        call.body["entities"][0]["citation"][1].is_object() && call.body.to_string().contains(&PUBLIC.to_string())
    };
    assert_has(
        &trial_refusing(&stage, 400, has_two_labels).await,
        &["note  Mixed labels", "ok    Cited"],
        &["FAIL"],
    );
    assert_has(
        &trial_refusing(&stage, 403, |call| call.body["type"] == "typing").await,
        &["note  Streamed"],
        &["FAIL"],
    );
    let is_recall = |call: &Call| call.body["entities"] == json!([]);
    assert_has(
        &trial_refusing(&stage, 400, is_recall).await,
        &["note  Recall by editing", "ok    Recall by deleting"],
        &["FAIL"],
    );
    assert_has(
        &trial_refusing(&stage, 400, |call| call.method == "DELETE").await,
        &["FAIL  Recall by deleting"],
        &[],
    );
    let said = trial_refusing(&stage, 403, |call| call.path.ends_with("/v3/conversations")).await;
    assert_has(
        &said,
        &["FAIL  Personal chat", "Add the app for that person", "ok    Download"],
        &[],
    );
    assert_has(
        &trial_refusing(&stage, 402, |call| call.path.ends_with("/processContent")).await,
        &["billing"],
        &[],
    );
}

#[tokio::test]
async fn a_roster_that_lacks_someone_whom_graph_lists_is_a_fault() {
    let mut stage = tenant().await;
    stage.serve().await;
    let [meeting, ..] =
        [Kind::Meeting, Kind::Channel, Kind::SharedChannel].map(|kind| stage.room(kind, &[ENGINEER, ACCOUNTANT]));
    for room in meeting..meeting + 3 {
        stage.ask(ENGINEER, room, "help").await;
    }
    let kinds = [
        "ok    Roster of a meeting",
        "ok    Roster of a standard channel",
        "ok    Roster of a shared channel",
    ];
    assert_has(
        &trial(&stage).await,
        &kinds,
        &["FAIL", "Roster of a meeting: not tried"],
    );
    stage
        .world()
        .teams
        .rooms
        .entry(meeting)
        .and_modify(|room| room.indirect = vec![GUEST]);
    assert_has(
        &trial(&stage).await,
        &["FAIL  Roster of a meeting", "Graph lists 1 more"],
        &[],
    );
    let said = trial_refusing(&stage, 403, |call| call.path.contains("/chats/")).await;
    assert_has(&said, &["note  Roster of a meeting", "ChatMember.Read.All"], &["FAIL"]);
    assert_has(
        &trial_refusing(&stage, 403, |call| call.path.ends_with("/allMembers")).await,
        &["FAIL  Roster: "],
        &[],
    );
}

#[tokio::test]
async fn too_little_access_to_a_site_is_told_from_enough() {
    let stage = tenant().await;
    let said = trial_refusing(&stage, 403, |call| call.path.ends_with("/sites/hr/permissions")).await;
    assert_has(&said, &["note  Site's grants", "Sites.FullControl.All"], &["FAIL"]);
    change(&stage, "Bonus.docx", |item| {
        item.permissions = Some(vec![user(ENGINEER)])
    });
    stage.world().sharepoint.refuses_preferences = true;
    assert_has(
        &trial(&stage).await,
        &["note  Permissions", "no owner", "note  Changes"],
        &["FAIL"],
    );
    stage.world().sharepoint.grant = Grant::Read;
    assert_has(
        &trial(&stage).await,
        &["FAIL  Permissions", "FAIL  Page", "fullcontrol"],
        &[],
    );
}

#[tokio::test]
async fn what_graph_says_of_drafts_is_held_against_what_they_are() {
    let stage = tenant().await;
    assert_has(
        &trial(&stage).await,
        &[
            "Awaiting approval: in people, not tried",
            "Checked out: in people, not tried",
        ],
        &[],
    );
    for (name, level) in [("Pending.md", "draft"), ("Taken.md", "checkout")] {
        change(&stage, name, |item| {
            (item.content, item.earlier) = (Some(b"New.".into()), vec![("2.0", b"Old.".into())]);
            (item.publication, item.awaits_approval) = (Some((level, "3.0")), level == "draft");
        });
    }
    assert_has(
        &trial(&stage).await,
        &["ok    Awaiting approval", "ok    Checked out", "reads 2.0"],
        &["FAIL"],
    );
    change(&stage, "Pending.md", |item| {
        item.publication = Some(("published", "3.0"))
    });
    change(&stage, "Taken.md", |item| item.is_latest_checked_in = true);
    assert_has(
        &trial(&stage).await,
        &["FAIL  Awaiting approval", "note  Checked out", "which is checked in"],
        &[],
    );
}
