//! The console's guards, and its queries on both back ends. `tests/browser/` uses its pages as a person does.

use reqwest::{Method, RequestBuilder};

use crate::{
    cloud::teams::Kind,
    sample::*,
    stage::{PERSONAL, Stage},
};

on_both_back_ends!(every_page_shows_what_happened);

const PAGES: [&str; 6] = ["/", "/documents", "/oversharing", "/gaps", "/rehearse", "/audit"];

fn request(stage: &Stage, method: Method, path: &str, cookie: &str) -> RequestBuilder {
    stage
        .http
        .request(method, format!("{}{path}", stage.server().admin_url))
        .header("cookie", cookie)
}

async fn submit(stage: &Stage, path: &str, cookie: &str, fields: &[(&str, &str)]) -> reqwest::Response {
    request(stage, Method::POST, path, cookie)
        .header("origin", &stage.server().admin_url)
        .form(fields)
        .send()
        .await
        .unwrap()
}

/// The link's pass, and the cookie that it became.
async fn sign_in(stage: &Stage) -> (String, String) {
    let pass = stage
        .run(&["console"])
        .await
        .ok()
        .trim()
        .rsplit('=')
        .next()
        .unwrap()
        .to_owned();
    let cookie = submit(stage, "/sign-in", "", &[("pass", &pass)]).await.headers()["set-cookie"]
        .to_str()
        .unwrap()
        .to_owned();
    assert!(cookie.contains("HttpOnly; SameSite=Strict"));
    (pass, cookie.split(';').next().unwrap().into())
}

#[tokio::test]
async fn nothing_opens_without_a_session_and_a_link_works_once() {
    let stage = Stage::serving().await;
    let (pass, cookie) = sign_in(&stage).await;
    assert_eq!(submit(&stage, "/sign-in", "", &[("pass", &pass)]).await.status(), 401);
    for path in PAGES {
        assert_eq!(
            request(&stage, Method::GET, path, "").send().await.unwrap().status(),
            401
        );
        let page = request(&stage, Method::GET, path, &cookie).send().await.unwrap();
        assert!(
            page.status() == 200
                && page.headers()["content-security-policy"]
                    .to_str()
                    .unwrap()
                    .starts_with("default-src 'none'")
        );
    }
    submit(&stage, "/sign-out", &cookie, &[]).await;
    assert_eq!(
        request(&stage, Method::GET, "/", &cookie)
            .send()
            .await
            .unwrap()
            .status(),
        401
    );
}

#[tokio::test]
async fn another_host_or_origin_is_refused_and_a_get_changes_nothing() {
    let stage = Stage::serving().await;
    let (_, cookie) = sign_in(&stage).await;
    let refused = [
        (
            request(&stage, Method::GET, "/", &cookie).header("host", "rebound.example.com"),
            403,
        ),
        (
            request(&stage, Method::POST, "/gaps/export", &cookie).header("origin", "http://127.0.0.1:1"),
            403,
        ),
        (request(&stage, Method::POST, "/gaps/export", &cookie), 403),
        (request(&stage, Method::GET, "/audit/export", &cookie), 405),
    ];
    for (request, status) in refused {
        assert_eq!(request.send().await.unwrap().status(), status);
    }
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
    let (_, cookie) = sign_in(&stage).await;
    let id = stage.audit(&["--document", "travel policy.md"]).await[0]["documents"][0]["document"]
        .as_str()
        .unwrap()
        .to_owned();
    let expected = [
        ("/", "<strong>50%</strong>"),
        (
            "/documents?words=TRAVEL&source=staff&state=indexed&page=0",
            "travel policy.md",
        ),
        (&format!("/documents/{id}"), "Recall 1 room answer"),
        ("/oversharing", "Every member"),
        ("/oversharing", &UNLISTED.to_string()),
        ("/gaps", "Where do zeppelins moor?"),
        ("/audit?user=1%40example.com&label=&since=", TRAVEL.question),
    ];
    for (path, text) in expected {
        assert!(
            request(&stage, Method::GET, path, &cookie)
                .send()
                .await
                .unwrap()
                .text()
                .await
                .unwrap()
                .contains(text),
            "{path} lacks {text}"
        );
    }
    let scene = [
        ("question", FORECAST.question),
        ("asker", "1@example.com"),
        ("listeners", "3@example.com"),
    ];
    assert!(
        submit(&stage, "/rehearse", &cookie, &scene)
            .await
            .text()
            .await
            .unwrap()
            .contains("Not a reader: 3@example.com")
    );
    let greeting = [("question", "Thanks!"), ("asker", "3@example.com")];
    let page = submit(&stage, "/rehearse", &cookie, &greeting)
        .await
        .text()
        .await
        .unwrap();
    assert!(page.contains("welcome") && !page.contains("No answer"), "{page}");
    assert_eq!(stage.messages().len(), 2);
    assert!(
        submit(&stage, "/audit/export", &cookie, &[])
            .await
            .text()
            .await
            .unwrap()
            .contains("rehearsed as")
    );
    stage.write(
        "gaps.jsonl",
        submit(&stage, "/gaps/export", &cookie, &[]).await.text().await.unwrap(),
    );
    assert!(
        stage
            .run(&["eval", "gaps.jsonl"])
            .await
            .ok()
            .contains("miss      Where do zeppelins moor?")
    );
    assert_eq!(
        stage
            .audit(&[])
            .await
            .iter()
            .filter(|entry| entry["reasons"][0].as_str().unwrap().starts_with("exported"))
            .count(),
        2
    );
}
