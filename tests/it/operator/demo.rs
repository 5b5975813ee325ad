//! The demo's guards, and what it does with no page. `tests/browser/` uses the page itself.

use std::process::Stdio;

use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::Child,
};

use crate::{
    cloud::identity::amended,
    sample::*,
    stage::{PERSONAL, Stage},
};

/// On the stage's staff folder, with no models to be had.
async fn start(stage: &Stage) -> (Child, String) {
    let mut command = stage.command(&["demo", "--port", "0", "--docs", "staff"]);
    command
        .env("HF_ENDPOINT", format!("{}/hub", stage.url))
        .env("CITEWELL_MODELS", stage.path("models"))
        .env("TMPDIR", stage.folder.path());
    let mut demo = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let line = BufReader::new(demo.stdout.as_mut().unwrap())
        .lines()
        .next_line()
        .await
        .unwrap()
        .unwrap();
    let address = line
        .split(' ')
        .find(|word| word.starts_with("http"))
        .unwrap()
        .to_owned();
    (demo, address)
}

#[tokio::test]
async fn it_says_what_it_lacks_and_refuses_proxies_other_hosts_and_other_sites() {
    let stage = Stage::new().await;
    let (_demo, address) = start(&stage).await;
    let get = |path: &str| stage.http.get(format!("{address}{path}"));
    let state = async || get("demo/state").send().await.unwrap().json::<Value>().await.unwrap();
    stage
        .until("the demo", async || state().await["progress"].is_null())
        .await;
    let state = state().await;
    let bare = format!("{}/", url::Url::parse(&address).unwrap().origin().ascii_serialization());
    for path in [
        "",
        "demo/state",
        "files/documents/merger.md",
        "api/messages",
        "cloud/graph/v1.0/users/x",
    ] {
        assert_eq!(
            stage.http.get(format!("{bare}{path}")).send().await.unwrap().status(),
            404,
            "{path}"
        );
    }
    let notices = state["notices"].to_string();
    assert!(
        state["engine"] == "keyword"
            && ["by keyword", &GENERAL.to_string(), "Get-Label"]
                .iter()
                .all(|part| notices.contains(part)),
        "{notices}"
    );
    for (name, value) in [
        ("x-forwarded-for", "192.0.2.1"),
        ("host", "tunnel.example.com"),
        ("origin", "https://example.com"),
        ("sec-fetch-site", "cross-site"),
    ] {
        assert_eq!(
            get("demo/state").header(name, value).send().await.unwrap().status(),
            403,
            "{name}"
        );
    }
    assert_eq!(get("files/documents/merger.md").send().await.unwrap().status(), 200);
    assert_eq!(
        get("files/documents/..%2Fcitewell.toml").send().await.unwrap().status(),
        404
    );
}

#[tokio::test]
async fn the_playgrounds_unsigned_activities_are_answered_on_loopback_only() {
    let stage = Stage::new().await;
    let (_demo, address) = start(&stage).await;
    let mut activity = stage.activity(ENGINEER, PERSONAL, TRAVEL.question);
    activity["from"] = json!({ "id": "user-id-0", "aadObjectId": "00000000-0000-0000-0000-0000000000020" });
    let post = async |activity: &Value| {
        stage
            .http
            .post(format!("{address}api/messages"))
            .json(activity)
            .send()
            .await
            .unwrap()
            .status()
    };
    assert_eq!(
        post(&amended(
            activity.clone(),
            json!({ "serviceUrl": "https://connector.invalid/" })
        ))
        .await,
        400
    );
    assert_eq!(post(&activity).await, 200);
    stage
        .until("the reply", async || {
            stage
                .world()
                .calls
                .iter()
                .any(|call| call.is_message() && call.body.to_string().contains(TRAVEL.marker))
        })
        .await;
}

#[tokio::test]
async fn a_bad_catalogue_is_blamed_on_its_option() {
    let stage = Stage::new().await;
    stage.write("labels.csv", "Name\nSecret");
    let refused = stage
        .run(&["demo", "--port", "0", "--docs", "staff", "--labels", "labels.csv"])
        .await;
    assert!(
        refused.code == 2 && refused.err.starts_with("error: --labels labels.csv"),
        "{refused:?}"
    );
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_name_that_is_not_utf8_has_a_link_that_works() {
    let stage = Stage::new().await;
    let name = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"caf\xe9.md");
    std::fs::write(stage.path("staff").join(name), "Coffee is free.").unwrap();
    let (_demo, address) = start(&stage).await;
    let download = async || {
        stage
            .text_at(&format!("{address}files/documents/caf%EF%BF%BD.md?download"))
            .await
    };
    stage
        .until("the file", async || download().await == "Coffee is free.")
        .await;
}
