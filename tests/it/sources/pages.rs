//! A SharePoint site's pages and news.

use serde_json::json;

use crate::{
    cloud::{
        Call, Mishap,
        sharepoint::{SITE, user},
        teams::Kind,
    },
    sample::*,
    stage::{Stage, only},
};

const QUESTION: &str = "When does the canteen open?";

fn publish(stage: &Stage, name: &str, publication: (&'static str, &'static str), text: &str) {
    let viewer = json!({ "data": { "serverProcessedContent": {
        "searchablePlainTexts": [{ "key": "items[0].title", "value": "Layoff list" }],
        "links": [{ "key": "serverRelativeUrl", "value": "/sites/hr/Shared Documents/layoffs.md" }],
    } } });
    let note = json!({ "data": { "serverProcessedContent": { "searchablePlainTexts": [{ "key": "description", "value": "Soup costs <2 euros." }] } } });
    let layout = json!({
        "horizontalSections": [{ "columns": [{ "webparts": [{ "innerHtml": format!("<p>{text}</p>") }, viewer] }] }],
        "verticalSection": { "webparts": [note] },
    });
    stage.world().sharepoint.change(name, |page| {
        if let (Some(("published", version)), Some(content)) = (page.publication, page.content.clone()) {
            page.earlier.insert(0, (version, content));
        }
        (page.is_page, page.publication, page.content) = (true, Some(publication), Some(layout.to_string().into()));
    });
}

async fn site() -> Stage {
    let stage = Stage::new().await;
    stage.configure(
        "[[source]]",
        &format!("[[source]]\nname = 'hr'\nsharepoint = '{SITE}'\nreaders = ['anyone']\nsync_seconds = 1\n# pages\n[[source]]"),
    );
    publish(&stage, "Canteen.aspx", ("published", "1.0"), "The canteen opens at 7.");
    stage
}

async fn synced_reply(stage: &Stage, question: &str) -> String {
    stage.index().await;
    stage.reply(question).await
}

#[tokio::test]
async fn only_published_text_answers_and_a_damaged_page_costs_only_itself() {
    let stage = site().await;
    publish(
        &stage,
        "Plans.aspx",
        ("checkout", "0.1"),
        "The canteen opens never again.",
    );
    publish(&stage, "Broken.aspx", ("published", "1.0"), "");
    stage
        .world()
        .sharepoint
        .change("Broken.aspx", |page| page.content = Some(b"?".into()));
    assert_eq!(stage.index().await["held"].as_array().unwrap().len(), 2);
    let citation = &stage.answer(Some(ENGINEER), QUESTION).await["citations"][0];
    assert_eq!(
        [&citation["path"], &citation["title"], &citation["url"]],
        ["SitePages/Canteen.aspx", "Canteen", &format!("{SITE}/Canteen.aspx")]
    );
    assert_has(&stage.reply("What does soup cost?").await, &["<2 euros"], &[]);
    assert_has(&stage.reply("Is there a layoff list?").await, &["no answer"], &[]);

    publish(&stage, "Canteen.aspx", ("checkout", "1.1"), "The canteen opens at 8.");
    assert_has(&synced_reply(&stage, QUESTION).await, &["at 7"], &["at 8", "never"]);
    publish(&stage, "Canteen.aspx", ("published", "2.0"), "The canteen opens at 9.");
    assert_has(&synced_reply(&stage, QUESTION).await, &["at 9"], &[]);
    // The published version changes unseen, and a draft hides it.
    publish(&stage, "Canteen.aspx", ("published", "3.0"), "The canteen opens at 10.");
    publish(&stage, "Canteen.aspx", ("checkout", "3.1"), "The canteen opens at 11.");
    assert_has(&synced_reply(&stage, QUESTION).await, &[], &["at 9", "at 11"]);
}

#[tokio::test]
async fn unsharing_and_deleting_a_page_recall_its_answers() {
    let mut stage = site().await;
    stage.index().await;
    stage.serve().await;
    for asker in [ENGINEER, ACCOUNTANT] {
        assert_has(
            only(stage.ask(asker, stage.room(Kind::Chat, &[asker]), QUESTION).await).text(),
            &["at 7"],
            &[],
        );
    }
    stage
        .world()
        .sharepoint
        .change("Canteen.aspx", |page| page.permissions = Some(vec![user(ACCOUNTANT)]));
    stage.until("one recall", async || stage.messages()[0].edits == 1).await;
    assert_eq!(stage.messages()[1].edits, 0);
    stage
        .world()
        .sharepoint
        .change("Canteen.aspx", |page| page.is_deleted = true);
    stage.until("the other", async || stage.messages()[1].edits == 1).await;
}

#[tokio::test]
async fn pages_whose_permissions_are_closed_admit_nobody_and_the_files_go_on() {
    for closed in [
        "/drives/pages/items/Canteen.aspx/permissions",
        "/drives/pages/root/delta",
    ] {
        let stage = site().await;
        stage.world().sharepoint.change("payroll.md", |file| {
            file.content = Some(b"Payroll is run on the 25th.".into())
        });
        stage
            .world()
            .fail(usize::MAX, move |call| call.path.ends_with(closed), Mishap::Status(403));
        stage.index().await;
        assert_eq!(stage.answer(Some(ENGINEER), QUESTION).await["outcome"], "no_answer");
        assert_eq!(
            stage.answer(Some(ENGINEER), "When is payroll run?").await["outcome"],
            "answered"
        );
        assert_has(
            &stage.run(&["doctor"]).await.out,
            &["Its pages admit nobody, because", "403"],
            &[],
        );
    }
}

#[tokio::test]
async fn throttling_and_a_kill_lose_no_page_and_the_setting_turns_them_off() {
    let mut stage = site().await;
    let is_page = |call: &Call| call.path.contains("/pages/page-");
    stage
        .world()
        .fail(1, is_page, Mishap::Stall(std::time::Duration::from_secs(9)));
    stage.world().fail(1, is_page, Mishap::Throttled(1));
    stage.serve().await;
    stage
        .until("the fetch", async || stage.world().calls.iter().any(is_page))
        .await;
    stage.kill().await;
    assert_has(&synced_reply(&stage, QUESTION).await, &["at 7"], &[]);
    assert_has(
        &stage.run(&["doctor"]).await.out,
        &["It has 1 page, and one's permissions name 1 reader"],
        &[],
    );
    stage.configure("# pages", "pages = false");
    assert_has(&synced_reply(&stage, QUESTION).await, &["no answer"], &[]);
}

#[tokio::test]
async fn a_refused_listing_of_the_pages_removes_none() {
    let stage = site().await;
    stage.index().await;
    for refused in ["/drives/pages/root/delta", "/sites/hr/drives"] {
        // The libraries are looked for again.
        stage
            .sql(r#"UPDATE source SET bookmark = REPLACE(bookmark, '"resolved_at":"20', '"resolved_at":"19')"#)
            .await;
        let is_for_pages = move |call: &crate::cloud::Call| {
            call.path.ends_with(refused) && (refused.contains("pages") || call.parameters.contains_key("$select"))
        };
        stage.world().fail(1, is_for_pages, crate::cloud::Mishap::Status(403));
        assert_eq!(stage.index().await["removed"], 0, "{refused}");
        assert_has(&stage.reply("When does the canteen open?").await, &["at 7"], &[]);
    }
}
