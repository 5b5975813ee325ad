//! The console's guards, and its queries on both back ends. `tests/browser/` uses its pages as a person does.

use reqwest::Method;

use crate::{
    cloud::teams::Kind,
    sample::*,
    stage::{PERSONAL, Stage},
};

on_both_back_ends!(every_page_shows_what_happened);

const PAGES: [&str; 10] = [
    "/",
    "/documents",
    "/oversharing",
    "/gaps",
    "/verified",
    "/content",
    "/rooms",
    "/usage",
    "/rehearse",
    "/audit",
];

#[tokio::test]
async fn nothing_opens_without_a_session() {
    let stage = Stage::serving().await;
    let operator = stage.operator().await;
    for path in PAGES {
        assert_eq!(stage.browser().get(path).await.status(), 401);
        let page = operator.get(path).await;
        assert!(
            page.status() == 200
                && page.headers()["content-security-policy"]
                    .to_str()
                    .unwrap()
                    .starts_with("default-src 'none'")
        );
    }
    operator.submit("/sign-out", &[]).await;
    assert_eq!(operator.get("/").await.status(), 401);
}

#[tokio::test]
async fn a_link_works_for_one_visit_however_often_its_button_is_pressed() {
    let stage = Stage::serving().await;
    let pass = stage.console_pass().await;
    let mut browser = stage.browser();
    let form = [("pass", pass.as_str()), ("visit", "first")];
    let (_lost, second) = tokio::join!(browser.submit("/sign-in", &form), browser.submit("/sign-in", &form));
    browser.keep_cookies(&second);
    assert_eq!(browser.get("/").await.status(), 200);
    assert_eq!(
        browser
            .submit("/sign-in", &[("pass", &pass), ("visit", "another")])
            .await
            .status(),
        401
    );
    assert_eq!(browser.submit("/sign-in", &[("pass", &pass)]).await.status(), 401);
    assert_eq!(stage.audit(&[]).await.len(), 1);
}

#[tokio::test]
async fn another_host_or_origin_is_refused_and_a_get_changes_nothing() {
    let stage = Stage::serving().await;
    let mut operator = stage.operator().await;
    for (request, status) in [
        (
            operator
                .request(Method::POST, "/gaps/export")
                .header("origin", "http://127.0.0.1:1"),
            403,
        ),
        (operator.request(Method::POST, "/gaps/export"), 403),
        (operator.request(Method::GET, "/audit/export"), 405),
    ] {
        assert_eq!(request.send().await.unwrap().status(), status);
    }
    operator.origin = "http://rebound.example.com".into();
    assert_eq!(operator.get("/").await.status(), 403);
    assert_eq!(stage.audit(&[]).await.len(), 1);
}

async fn every_page_shows_what_happened(mut stage: Stage) {
    stage.write("staff/notes.md", "Notes without a label.");
    stage.publish(Document {
        path: "staff/odd.md",
        label: Some(UNLISTED),
        ..WIFI
    });
    stage.serve().await;
    stage
        .ask(
            ENGINEER,
            stage.room(Kind::Chat, &[ENGINEER, ACCOUNTANT]),
            TRAVEL.question,
        )
        .await;
    stage.ask(ENGINEER, PERSONAL, "Where do zeppelins moor?").await;
    let operator = stage.operator().await;
    let id = stage.audit(&["--document", "travel policy.md"]).await[0]["documents"][0]["document"].take();
    for (path, text) in [
        ("/", "<strong>50%</strong>"),
        (
            "/documents?words=policy+TRAVEL&source=staff&state=indexed&page=0",
            "travel policy.md",
        ),
        (
            &format!("/documents?label={CONFIDENTIAL}&folder=/finance"),
            "forecast.md",
        ),
        (&format!("/documents/{}", id.as_str().unwrap()), "Recall 1 room answer"),
        ("/oversharing", "Every member"),
        ("/oversharing", &UNLISTED.to_string()),
        ("/gaps", "Where do zeppelins moor?"),
        ("/rooms", "Person 1, Person 3"),
        ("/audit?user=1%40example.com&label=&since=", TRAVEL.question),
        (&format!("/audit?label={GENERAL}&outcome=room"), TRAVEL.marker),
    ] {
        assert_has(&operator.read(path).await, &[text], &[]);
    }

    let scene = [
        ("question", FORECAST.question),
        ("asker", "1@example.com"),
        ("listeners", "3@example.com"),
    ];
    assert_has(
        &operator.result_of("/rehearse", &scene).await,
        &["Not a reader: 3@example.com"],
        &[],
    );
    assert_eq!(stage.messages().len(), 2);
    assert_has(&operator.result_of("/audit/export", &[]).await, &["rehearsed as"], &[]);

    stage.write("gaps.jsonl", operator.result_of("/gaps/export", &[]).await);
    assert_has(
        &stage.run(&["eval", "gaps.jsonl"]).await.ok(),
        &["miss      Where do zeppelins moor?"],
        &[],
    );
    let exports = stage
        .audit(&[])
        .await
        .into_iter()
        .filter(|entry| entry["reasons"][0].as_str().unwrap().starts_with("exported"));
    assert_eq!(exports.count(), 2);
}
