//! A grant on chosen sites only, and what a first sync costs.

use crate::{
    cloud::{
        Call, Mishap,
        sharepoint::{Grant, SITE, user},
    },
    fixtures,
    sample::*,
    stage::Stage,
};

const FILES: usize = 100;

/// A tenth of its files are the accountant's alone, by their folder or by themselves. Half carry their own label.
async fn site(grant: Grant) -> Stage {
    let stage = Stage::new().await;
    stage.configure(
        "[[source]]",
        &format!("[[source]]\nname = 'hr'\nsharepoint = '{SITE}'\nreaders = ['anyone']\nsync_seconds = 1\n[[source]]"),
    );
    let mut world = stage.world();
    let site = &mut world.sharepoint;
    site.grant = grant;
    site.change("open", |_| {});
    site.change("closed", |folder| folder.permissions = Some(vec![user(ACCOUNTANT)]));
    for number in 0..FILES {
        site.change(&format!("{number}.docx"), |file| {
            let text = format!("Locker L-{number} has the code {number}7.");
            file.content = Some(fixtures::docx(&text, (number % 2 == 0).then_some((TENANT, GENERAL))));
            file.label = Some(GENERAL);
            file.parent = if number < 5 { "closed" } else { "open" }.into();
            file.permissions = (5..10).contains(&number).then(|| vec![user(ACCOUNTANT)]);
        });
    }
    drop(world);
    stage
}

/// By Microsoft's table.
fn units(stage: &Stage) -> usize {
    let cost = |call: &Call| match call.path.rsplit('/').next().unwrap() {
        _ if !call.path.starts_with("/graph/v1.0/drives") && !call.path.starts_with("/graph/v1.0/sites") => 0,
        "permissions" => 5,
        "delta" | "drives" | "versions" => 2,
        _ => 1,
    };
    stage.world().calls.iter().map(cost).sum()
}

async fn may_read(stage: &Stage, person: Person, number: usize) -> bool {
    let reply = stage
        .answer(Some(person), &format!("What is the code of locker L-{number}?"))
        .await;
    assert!(reply["outcome"] != "answered" || reply["label"]["name"] == "General");
    reply["outcome"] == "answered"
}

#[tokio::test]
async fn with_full_control_a_first_sync_reads_permissions_only_where_they_are_set() {
    for (grant, most) in [(Grant::FullControl, 4.5), (Grant::EverySite, 9.0)] {
        let stage = site(grant).await;
        stage.index().await;
        let each = units(&stage) as f64 / FILES as f64;
        println!("{each} units for each file");
        assert!(each <= most, "{each}");
        for (person, number, expected) in [
            (ENGINEER, 1, false),
            (ENGINEER, 7, false),
            (ACCOUNTANT, 7, true),
            (ENGINEER, 20, true),
            (ENGINEER, 21, true),
        ] {
            assert_eq!(
                may_read(&stage, person, number).await,
                expected,
                "{person} and {number}"
            );
        }
    }
}

#[tokio::test]
async fn permissions_that_were_taken_from_a_folder_are_read_before_a_citation() {
    let stage = site(Grant::FullControl).await;
    stage.index().await;
    stage
        .world()
        .sharepoint
        .change_unreported("21.docx", |file| file.permissions = Some(vec![user(ACCOUNTANT)]));
    assert!(!may_read(&stage, ENGINEER, 21).await);
    stage
        .world()
        .sharepoint
        .change("open", |folder| folder.permissions = Some(vec![user(CONTROLLER)]));
    stage
        .world()
        .sharepoint
        .change("closed", |folder| folder.is_deleted = true);
    assert_eq!(stage.index().await["removed"], 5);
    assert!(may_read(&stage, CONTROLLER, 30).await && !may_read(&stage, ENGINEER, 30).await);
}

#[tokio::test]
async fn doctor_names_the_grant_and_prints_the_request_for_a_missing_one() {
    let request = format!(
        r#"/sites/example.sharepoint.com:/sites/hr:/permissions
      {{"roles":["read"],"grantedToIdentities":[{{"application":{{"id":"{CLIENT}""#
    );
    let raise = "/permissions/ID\n      {\"roles\":[\"fullcontrol\"]}".to_owned();
    for (grant, mark, said) in [
        (Grant::OtherSites, "FAIL", request),
        (Grant::Read, "FAIL", raise),
        (
            Grant::FullControl,
            "ok  ",
            "full control of this site. One file's permissions name 1 reader".into(),
        ),
    ] {
        let stage = site(grant).await;
        assert_has(
            &stage.run(&["doctor"]).await.out,
            &[&format!("{mark}  Source hr:"), &said],
            &[],
        );
    }
    let stage = site(Grant::Read).await;
    stage.index().await;
    assert!(!may_read(&stage, ENGINEER, 20).await);
}

#[tokio::test]
async fn likely_files_come_first_the_console_shows_how_far_it_is_and_a_kill_loses_nothing() {
    let mut stage = site(Grant::FullControl).await;
    stage.configure("units_per_minute = 10000000", "units_per_minute = 300");
    stage.world().sharepoint.change("Archive", |_| {});
    stage.world().sharepoint.change("10.docx", |file| {
        (file.parent, file.modified) = ("Archive".into(), Some("2026-06-01T00:00:00Z"))
    });
    stage
        .world()
        .sharepoint
        .change("99.docx", |file| file.modified = Some("2026-01-01T00:00:00Z"));
    stage.serve().await;
    let operator = stage.operator().await;
    stage
        .until("progress", async || operator.read("/").await.contains(" left."))
        .await;
    assert_eq!([stage.world().count("/download/99.docx")], [1]);
    assert_eq!(stage.world().count("/download/10.docx"), 0);
    stage.kill().await;
    stage.configure("units_per_minute = 300", "units_per_minute = 10000000");
    stage
        .world()
        .fail(1, |call| call.path.ends_with("/content"), Mishap::Throttled(1));
    let report = stage.index().await;
    assert_eq!(
        report["indexed"].as_u64().unwrap() + report["unchanged"].as_u64().unwrap(),
        (FILES + DOCUMENTS.len()) as u64
    );
}

#[tokio::test]
async fn a_file_that_is_deleted_when_its_permissions_are_due_to_be_read_again_stays_deleted() {
    let stage = site(Grant::FullControl).await;
    stage.index().await;
    stage
        .sql("UPDATE document SET grants_at = 0 WHERE path LIKE '%/20.docx'")
        .await;
    stage
        .world()
        .sharepoint
        .change("20.docx", |file| file.is_deleted = true);
    let calls = stage.world().count("/20.docx");
    assert_eq!(stage.index().await["removed"], 1);
    assert_eq!(stage.world().count("/20.docx"), calls);
    assert!(!may_read(&stage, ENGINEER, 20).await);
}
