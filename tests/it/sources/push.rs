//! Documents that another system sends.

use base64::Engine;
use reqwest::Method;
use serde_json::{Value, json};

use crate::{
    cloud::{identity::amended, teams::Kind},
    fixtures,
    sample::*,
    stage::{Stage, only},
};

on_both_back_ends!(
    an_item_answers_its_readers_and_is_recalled_when_unshared_or_deleted,
    late_writes_uploads_and_expiry
);

const QUESTION: &str = "Which gateway does the VPN use?";

struct Sender {
    stage: Stage,
    token: String,
}

impl Sender {
    async fn on(mut stage: Stage) -> Self {
        let source =
            |name| format!("[[source]]\nname = '{name}'\npush = true\nreaders = ['members']\nsync_seconds = 1\n");
        stage.configure("[[source]]", &format!("{}{}[[source]]", source("kb"), source("other")));
        stage.serve().await;
        Self {
            token: stage.run(&["push-token", "kb"]).await.ok().trim().into(),
            stage,
        }
    }

    async fn call(&self, method: Method, path: &str, body: &Value) -> (u16, Value) {
        let request = self
            .stage
            .http
            .request(method, format!("{}/api/v1/sources/kb/{path}", self.stage.server().url));
        let response = request.bearer_auth(&self.token).json(body).send().await.unwrap();
        (response.status().as_u16(), response.json().await.unwrap_or_default())
    }

    async fn put(&self, id: &str, changes: Value) -> u16 {
        self.call(Method::PUT, &format!("items/{id}"), &item(changes)).await.0
    }

    async fn until_cited(&self, question: &str, path: Option<&str>) {
        let cited = async || self.stage.answer(Some(ENGINEER), question).await["citations"][0]["path"].as_str() == path;
        self.stage.until(question, cited).await;
    }
}

fn item(changes: Value) -> Value {
    let usual = json!({
        "acl": [{ "type": "everyone", "value": TENANT, "accessType": "grant" }],
        "properties": { "title": "VPN guide", "url": "https://kb.example.com/7", "author": "Somebody" },
        "content": { "type": "html", "value": "<meta charset=windows-1252><p>The VPN uses the gateway Zürich.</p>" },
        "informationProtectionLabel": { "sensitivityLabelId": GENERAL },
    });
    amended(usual, changes)
}

fn text(words: &str) -> Value {
    json!({ "content": { "type": "text", "value": words }, "properties": null })
}

async fn an_item_answers_its_readers_and_is_recalled_when_unshared_or_deleted(stage: Stage) {
    let sender = Sender::on(stage).await;
    let stage = &sender.stage;
    assert_eq!(sender.put("vpn", json!({})).await, 200);
    sender.until_cited(QUESTION, Some("vpn.html")).await;
    for asker in [ENGINEER, ACCOUNTANT] {
        let post = only(stage.ask(asker, stage.room(Kind::Chat, &[asker]), QUESTION).await);
        assert!(post.text().contains("Zürich") && post.label() == Some(GENERAL));
        assert_eq!(
            [&post.citations()[0]["name"], &post.citations()[0]["url"]],
            ["VPN guide", "https://kb.example.com/7"]
        );
    }
    let grant = |kind: &str, id: uuid::Uuid| json!({ "type": kind, "value": id, "accessType": "grant" });
    sender
        .put(
            "vpn",
            json!({ "acl": [grant("group", FINANCE_GROUP), grant("user", object_id(GUEST))] }),
        )
        .await;
    stage.until("one recall", async || stage.messages()[0].edits == 1).await;
    assert_eq!(stage.messages()[1].edits, 0);
    assert_eq!(stage.answer(Some(GUEST), QUESTION).await["outcome"], "no_answer");
    assert_eq!(sender.call(Method::DELETE, "items/vpn", &json!(null)).await.0, 204);
    stage.until("the other", async || stage.messages()[1].edits == 1).await;
}

#[tokio::test]
async fn what_cannot_be_honoured_is_refused_with_its_cause() {
    let mut sender = Sender::on(Stage::new().await).await;
    let entry = |kind: &str, value: Value, access: &str| json!({ "acl": [{ "type": kind, "value": value, "accessType": access }] });
    for (changes, cause) in [
        (json!({ "acl": null }), "`acl`"),
        (entry("user", json!(object_id(GUEST)), "deny"), "`deny`"),
        (entry("externalGroup", json!("staff"), "grant"), "must be an Entra"),
        (entry("user", json!("kim@example.com"), "grant"), "object id"),
        (entry("everyone", json!(OTHER_TENANT), "grant"), "another tenant"),
        (json!({ "informationProtectionLable": {} }), "unknown field"),
        (json!({ "properties": { "url": "javascript:alert(1)" } }), "web address"),
        (
            json!({ "content": { "type": "file", "name": "a.exe", "value": "" } }),
            "guide.docx",
        ),
    ] {
        let (status, reply) = sender.call(Method::PUT, "items/vpn", &item(changes)).await;
        assert!(
            status == 400 && reply["error"]["message"].as_str().unwrap().contains(cause),
            "{reply}"
        );
    }
    assert_eq!(sender.put("a%2Fb", json!({})).await, 400);

    let stage = &sender.stage;
    stage.run(&["push-token", "staff"]).await.fails(2, &["push = true"]);
    let others = stage.run(&["push-token", "other"]).await.ok().trim().to_owned();
    let newer = stage.run(&["push-token", "kb"]).await.ok().trim().to_owned();
    assert!(!String::from_utf8_lossy(&std::fs::read(stage.path("state/citewell.db-wal")).unwrap()).contains(&newer));
    let get = async |path| stage.text_at(&format!("{}{path}", stage.server().url)).await;
    assert!(
        get("/api/v1/sources/openapi.json").await.contains("put_item")
            && !get("/openapi.json").await.contains("put_item")
    );
    for (token, status) in [
        (sender.token.clone(), 401),
        (others, 401),
        (String::new(), 401),
        (newer, 200),
    ] {
        sender.token = token;
        assert_eq!(sender.put("vpn", json!({})).await, status);
    }
    let too_large = text(&"x".repeat(41 << 20));
    // On a connection of its own, which the refusal closes.
    let request = sender
        .stage
        .http
        .put(format!("{}/api/v1/sources/kb/items/big", sender.stage.server().url))
        .header("connection", "close");
    let sent = request.bearer_auth(&sender.token).json(&item(too_large)).send().await;
    assert!(sent.is_err() || sent.unwrap().status() == 413);
    let mut refused = false;
    for _ in 0..20 {
        let burst = futures_util::future::join_all((0..200).map(|_| sender.put("vpn", json!({ "acl": null })))).await;
        refused |= burst.contains(&429);
        if refused {
            break;
        }
    }
    assert!(refused);
}

async fn late_writes_uploads_and_expiry(stage: Stage) {
    let sender = Sender::on(stage).await;
    let post = async |path: &str| sender.call(Method::POST, path, &json!(null)).await;
    let begin = async || format!("uploads/{}/finish", post("uploads").await.1["id"].as_str().unwrap());
    for (version, status) in [(5, 200), (4, 409), (5, 200)] {
        assert_eq!(sender.put("vpn", json!({ "version": version })).await, status);
    }
    assert_eq!(
        sender.call(Method::DELETE, "items/vpn?version=6", &json!(null)).await.0,
        204
    );
    for (version, status) in [(6, 409), (7, 200)] {
        assert_eq!(sender.put("vpn", json!({ "version": version })).await, status);
    }
    sender.put("kites", text("Kites fly on Mondays.")).await;

    let abandoned = begin().await;
    assert_eq!(post(&abandoned).await.0, 409);
    sender.put("bees", text("Bees swarm in May.")).await;
    let whole = begin().await;
    assert_eq!(post(&abandoned).await.0, 409);
    sender.until_cited("Do kites fly?", Some("kites.txt")).await;
    sender.put("bees", text("Bees swarm in May.")).await;
    assert_eq!(sender.put("vpn", json!({ "version": 1 })).await, 409);
    assert_eq!(post(&whole).await.1["removed"], 1);
    sender.until_cited("Do kites fly?", None).await;
    sender.until_cited(QUESTION, Some("vpn.html")).await;

    sender
        .stage
        .sql("UPDATE pushed_item SET expires_at = expires_at - 604800000")
        .await;
    sender.put("bees", text("Bees swarm in May.")).await;
    sender.until_cited(QUESTION, None).await;
    sender.until_cited("Do bees swarm?", Some("bees.txt")).await;
}

#[tokio::test]
async fn an_acknowledged_file_survives_a_kill_and_a_backup() {
    let mut sender = Sender::on(Stage::new().await).await;
    let bytes = base64::engine::general_purpose::STANDARD.encode(fixtures::docx(
        "The VPN uses the gateway Oslo.",
        Some((TENANT, CONFIDENTIAL)),
    ));
    assert_eq!(
        sender
            .put(
                "vpn",
                json!({ "content": { "type": "file", "name": "Guide.DOCX", "value": bytes } })
            )
            .await,
        200
    );
    sender.stage.kill().await;
    let stage = &sender.stage;
    stage.run(&["backup", "copy.db"]).await.ok();
    std::fs::remove_dir_all(stage.path("state")).unwrap();
    stage.write("state/citewell.db", std::fs::read(stage.path("copy.db")).unwrap());
    assert_eq!(
        stage.answer(Some(ENGINEER), QUESTION).await["label"]["name"],
        "Confidential"
    );
}

#[tokio::test]
#[ignore = "needs the servers that .ci/servers starts"]
async fn items_tokens_and_verified_answers_move_to_a_cluster() {
    let mut sender = Sender::on(Stage::new().await).await;
    sender.put("vpn", json!({})).await;
    sender.stage.kill().await;
    let add = [
        "verified",
        "add",
        "--question",
        "Any beehives?",
        "--answer",
        "Two.",
        "--owner",
        "1@example.com",
        "--readers",
        "members",
    ];
    sender.stage.run(&add).await.ok();
    sender.stage.join_cluster().await;
    sender.stage.run(&["migrate"]).await.ok();
    sender.stage.serve().await;
    sender.until_cited(QUESTION, Some("vpn.html")).await;
    assert_has(&sender.stage.reply("Any beehives?").await, &["Two."], &[]);
    assert_eq!(sender.put("vpn", json!({})).await, 200);
}

#[tokio::test]
async fn the_manuals_script_brings_in_a_wiki_and_removes_what_has_left_it_only_when_told_to() {
    let sender = Sender::on(Stage::new().await).await;
    let stage = &sender.stage;
    stage.write("wiki/vpn guide.html", "<p>The VPN uses the gateway Oslo.</p>");
    stage.write("wiki/kites.html", "<p>Kites fly on Mondays.</p>");
    let run = async |options: &[&str]| {
        let mut python = tokio::process::Command::new("python3");
        python.args([
            concat!(env!("CARGO_MANIFEST_DIR"), "/docs/push-wiki.py"),
            &format!("{}/api/v1/sources/kb", stage.server().url),
            "wiki",
        ]);
        let output = python
            .args(options)
            .env("PUSH_TOKEN", &sender.token)
            .env("no_proxy", "*")
            .current_dir(stage.folder.path())
            .output()
            .await
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    run(&[]).await;
    sender.until_cited(QUESTION, Some("vpn guide.html")).await;
    std::fs::remove_file(stage.path("wiki/vpn guide.html")).unwrap();
    assert_eq!(run(&[]).await.trim(), "1 sent, 0 removed");
    assert_eq!(run(&["--replace"]).await.trim(), "1 sent, 1 removed");
    sender.until_cited(QUESTION, None).await;
}

#[tokio::test]
async fn a_write_with_no_version_revives_no_deleted_item_and_an_excluded_one_is_not_kept() {
    let stage = Stage::new().await;
    let sender = Sender::on(stage).await;
    sender.put("vpn", json!({ "version": 5 })).await;
    sender.call(Method::DELETE, "items/vpn?version=6", &json!({})).await;
    assert_eq!(
        [
            sender.put("vpn", json!({})).await,
            sender.put("vpn", json!({ "version": 7 })).await
        ],
        [409, 200]
    );

    sender.put("old-hr", text("Quince is the earlier word.")).await;
    let Sender { mut stage, token } = sender;
    stage.kill().await;
    stage.configure("push = true", "push = true\nexclude = ['*hr*']");
    stage.serve().await;
    let sender = Sender { stage, token };
    let (_, reply) = sender
        .call(Method::PUT, "items/new-hr", &item(text("Medlar is the later word.")))
        .await;
    assert_eq!(reply["excluded"], true);
    sender.stage.run(&["backup", "copy.db"]).await.ok();
    let copy = std::fs::read(sender.stage.path("copy.db")).unwrap();
    assert_has(&String::from_utf8_lossy(&copy), &["gateway"], &["Quince", "Medlar"]);
}

#[tokio::test]
async fn an_item_that_is_being_read_again_still_answers_and_ends_as_it_was_last_sent() {
    let sender = Sender::on(Stage::new().await).await;
    let filler: String = (0..3000)
        .map(|bay| format!("Bay {bay} is swept each morning.\n\n"))
        .collect();
    let people = [ENGINEER, ACCOUNTANT]
        .map(|person| json!({ "type": "user", "value": object_id(person), "accessType": "grant" }));
    let version = |name: &str, readers: usize| {
        amended(
            text(&format!("The VPN uses the gateway {name}.\n\n{filler}")),
            json!({ "acl": people[..readers] }),
        )
    };
    sender.put("vpn", version("Oslo", 1)).await;
    sender.until_cited(QUESTION, Some("vpn.txt")).await;
    let reply = async || {
        only(sender.stage.ask(ENGINEER, crate::stage::PERSONAL, QUESTION).await)
            .text()
            .to_owned()
    };
    for (name, readers) in [("Bergen", 2), ("Oslo", 1), ("Bergen", 1), ("Oslo", 2)] {
        sender.put("vpn", version(name, readers)).await;
        for _ in 0..4 {
            assert_has(&reply().await, &["uses the gateway"], &[]);
            tokio::time::sleep(std::time::Duration::from_millis(250)).await;
        }
    }
    sender
        .stage
        .until("the last text", async || reply().await.contains("Oslo"))
        .await;
}

#[tokio::test]
async fn slow_uploads_hold_up_no_deletion() {
    use tokio::io::AsyncWriteExt;
    let sender = Sender::on(Stage::new().await).await;
    let mut uploads = Vec::new();
    for number in 0..12 {
        let address = sender.stage.server().url.trim_start_matches("http://");
        let mut upload = tokio::net::TcpStream::connect(address).await.unwrap();
        let head = format!(
            "PUT /api/v1/sources/kb/items/{number} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {}\r\nContent-Length: 30000000\r\n\r\n{{",
            sender.token
        );
        upload.write_all(head.as_bytes()).await.unwrap();
        uploads.push(upload);
    }
    assert_eq!(sender.put("vpn", json!({})).await, 200);
    assert_eq!(sender.call(Method::DELETE, "items/vpn", &json!({})).await.0, 204);
    // The uploads are still open, so none was waited for.
    assert!(uploads.iter().all(|upload| upload.try_read(&mut [0]).is_err()));
}
