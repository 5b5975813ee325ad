//! Signing in to the console with Entra, and what each role may see and do.

use reqwest::Method;
use serde_json::{Value, json};
use uuid::Uuid;

use crate::{
    cloud::identity::{self, Granted},
    sample::*,
    stage::{Browser, PERSONAL, Stage},
};

const URL: &str = "https://console.example.com";
const OPERATOR: Person = 11;
pub const AUDITOR: Person = 12;
pub const EDITOR: Person = 13;

fn group(person: Person) -> Uuid {
    Uuid::from_u128(0x99 << 120 | u128::from(person))
}

pub async fn with_roles() -> Stage {
    let mut stage = Stage::new().await;
    let [operators, auditors, editors] = [OPERATOR, AUDITOR, EDITOR].map(group);
    stage.configure("[labels]", &format!("[console]\nurl = '{URL}'\noperators = ['{operators}']\nauditors = ['{auditors}']\neditors = ['{editors}']\n[labels]"));
    stage.configure("directory_cache_seconds = 60", "directory_cache_seconds = 0");
    stage.world().memberships = [OPERATOR, AUDITOR, EDITOR].map(|person| (person, group(person))).into();
    stage.serve().await;
    stage
}

/// Goes as far as Entra's redirect. Gives the browser and the address that it is sent back to.
async fn visit_entra(stage: &Stage, person: Person, claims: Value) -> (Browser<'_>, String) {
    let mut browser = Browser {
        origin: URL.into(),
        ..stage.browser()
    };
    let response = browser.get("/sign-in/entra").await;
    browser.keep_cookies(&response);
    let address: url::Url = response.headers()["location"].to_str().unwrap().parse().unwrap();
    let request: std::collections::HashMap<_, _> = address.query_pairs().into_owned().collect();
    assert_eq!(
        [&request["code_challenge_method"], &request["redirect_uri"]],
        ["S256", &format!("{URL}/sign-in/done")]
    );
    let usual = identity::amended(
        identity::user_claims(person),
        json!({ "nonce": request["nonce"], "name": format!("Person {person}") }),
    );
    let code = Uuid::new_v4().to_string();
    let back = format!("/sign-in/done?code={code}&state={}", request["state"]);
    stage.world().sign_ins.insert(
        code,
        Granted {
            request,
            claims: identity::amended(usual, claims),
        },
    );
    (browser, back)
}

pub async fn sign_in(stage: &Stage, person: Person) -> Browser<'_> {
    let (mut browser, back) = visit_entra(stage, person, json!({})).await;
    let response = browser.get(&back).await;
    assert!(
        response
            .headers()
            .get_all("set-cookie")
            .iter()
            .all(|cookie| cookie.to_str().unwrap().ends_with("; Secure"))
    );
    browser.keep_cookies(&response);
    browser
}

#[tokio::test]
async fn it_is_off_until_configured() {
    let stage = Stage::serving().await;
    assert_eq!(stage.browser().get("/sign-in/entra").await.status(), 404);
    assert_has(&stage.browser().read("/").await, &["citewell console"], &["Microsoft"]);
    assert_eq!(
        Browser {
            origin: URL.into(),
            ..stage.browser()
        }
        .get("/")
        .await
        .status(),
        403
    );
}

#[tokio::test]
async fn a_wrong_state_code_token_or_person_gets_no_session() {
    let stage = with_roles().await;
    let refused = async |browser: &Browser<'_>, back: &str, why: &str| {
        let response = browser.get(back).await;
        assert!(response.status() == 401 && !format!("{:?}", response.headers()).contains("citewell_80"));
        assert_has(&response.text().await.unwrap(), &[why], &[]);
    };
    for (person, claims, why) in [
        (OPERATOR, json!({ "tid": OTHER_TENANT }), "another tenant"),
        (OPERATOR, json!({ "aud": OTHER_TENANT }), "another audience"),
        (OPERATOR, json!({ "nonce": "old" }), "another sign-in"),
        (OPERATOR, json!({ "exp": 1 }), "expired"),
        (ENGINEER, json!({}), "a group that has a role"),
    ] {
        let (browser, back) = visit_entra(&stage, person, claims).await;
        refused(&browser, &back, why).await;
    }
    let (browser, back) = visit_entra(&stage, OPERATOR, json!({})).await;
    let (other, _) = visit_entra(&stage, OPERATOR, json!({})).await;
    refused(&browser, &format!("{back}x"), "begun in this browser").await;
    refused(&other, &back, "begun in this browser").await;
    assert_eq!(browser.get(&back).await.status(), 200);
    refused(&browser, &back, "already redeemed").await;
    assert_eq!(browser.get("/metrics").await.status(), 404);
    assert_eq!(stage.operator().await.get("/").await.status(), 200);
}

#[tokio::test]
async fn each_role_opens_its_own_routes_until_its_holder_leaves_the_group() {
    let stage = with_roles().await;
    let id = Uuid::max();
    let routes = [
        (
            OPERATOR,
            format!(
                "GET /documents,GET /documents/{id},POST /documents/{id}/recall,GET /oversharing,GET /rooms,GET /usage,POST /usage/export,GET /rehearse,POST /rehearse,GET /rehearse/{id}"
            ),
        ),
        (AUDITOR, "GET /audit,POST /audit/export".into()),
        (
            EDITOR,
            format!(
                "GET /content,POST /content/dismiss,GET /gaps,POST /gaps/export,POST /gaps/done,GET /gaps/send,POST /gaps/send,GET /verified,GET /verified/new,GET /verified/{id},POST /verified/{id},POST /verified/{id}/remove"
            ),
        ),
    ];
    for (person, home) in [(OPERATOR, None), (AUDITOR, Some("/audit")), (EDITOR, Some("/gaps"))] {
        let browser = sign_in(&stage, person).await;
        for (holder, routes) in &routes {
            for (method, path) in routes.split(',').map(|route| route.split_once(' ').unwrap()) {
                let status = if method == Method::GET {
                    browser.get(path).await
                } else {
                    browser.submit(path, &[]).await
                }
                .status();
                assert!(
                    status != 401 && (status == 403) != [OPERATOR, *holder].contains(&person),
                    "{person}: {method} {path}: {status}"
                );
            }
        }
        assert_eq!(
            browser
                .get("/")
                .await
                .headers()
                .get("location")
                .map(|next| next.to_str().unwrap()),
            home
        );
        stage.world().memberships.retain(|(member, _)| *member != person);
        assert_eq!(browser.get(home.unwrap_or("/")).await.status(), 403);
    }
    let done = stage.audit(&["--user", "12@example.com"]).await;
    assert_eq!(
        [
            &done[0]["reasons"][0],
            &done[0]["names"][object_id(AUDITOR).to_string()]
        ],
        ["exported the audit with no filter", "Person 12"]
    );
}

#[tokio::test]
async fn an_auditor_and_an_editor_see_nothing_of_what_they_may_not_read() {
    let stage = with_roles().await;
    stage.write("staff/finance/uncited.md", "Nobody asks about this.");
    for document in [TRAVEL, FORECAST] {
        stage.ask(ACCOUNTANT, PERSONAL, document.question).await;
        let mut vote = stage.activity(ACCOUNTANT, PERSONAL, "");
        vote["replyToId"] = (stage.world().teams.posts.len() - 1).to_string().into();
        (vote["type"], vote["name"]) = ("invoke".into(), "message/submitAction".into());
        vote["value"] = json!({ "actionValue": { "reaction": "dislike", "feedback": json!({ "feedbackText": document.marker }).to_string() } });
        stage.send(&vote).await;
    }
    let finance = format!("group:{FINANCE_GROUP}");
    let add = [
        "verified",
        "add",
        "--question",
        "What is the bonus pool?",
        "--answer",
        "Nine.",
        "--owner",
        "1@example.com",
        "--readers",
        &finance,
    ];
    let hidden = format!("/verified/{}", stage.run(&add).await.ok().trim());

    let auditor = sign_in(&stage, AUDITOR).await;
    for shown in [
        auditor.read("/audit").await,
        auditor.result_of("/audit/export", &[]).await,
    ] {
        assert_has(
            &shown,
            &[TRAVEL.marker, "finance/forecast.md", "Finance"],
            &[FORECAST.marker, FORECAST.title],
        );
    }
    for name in ["Revenue+forecast", "finance/uncited.md"] {
        assert_has(
            &auditor.read(&format!("/audit?document={name}")).await,
            &["no document has had"],
            &[],
        );
    }

    let editor = sign_in(&stage, EDITOR).await;
    for shown in [editor.read("/gaps").await, editor.result_of("/gaps/export", &[]).await] {
        assert_has(&shown, &["travel policy.md"], &["forecast", FORECAST.marker]);
    }
    assert_has(&editor.read("/verified").await, &[], &["bonus pool"]);
    let mut form = vec![
        ("question", "Any bonus?"),
        ("answer", "No."),
        ("owner", "13@example.com"),
        ("readers", "members"),
    ];
    assert_eq!(
        [
            editor.get(&hidden).await.status(),
            editor.submit(&hidden, &form).await.status()
        ],
        [404; 2]
    );
    editor.submit(&format!("{hidden}/remove"), &[]).await;
    assert_has(&stage.run(&["verified", "list"]).await.ok(), &["bonus pool"], &[]);
    form.push(("rests_on", "finance/forecast.md"));
    assert_has(
        &editor.result_of(&format!("/verified/{}", Uuid::max()), &form).await,
        &["no document has the path"],
        &[],
    );
}

#[tokio::test]
async fn an_editor_sees_no_exchange_that_rested_on_a_hidden_document_and_no_other_desks_question() {
    let stage = with_roles().await;
    let questions = [
        WIFI.question,
        "Does the revenue forecast depend on the Hoopoe contract or Quillwort leases?",
        "Is it leaked?",
        "Are sabbaticals possible in winter?",
    ];
    for question in questions {
        stage.ask(ACCOUNTANT, PERSONAL, question).await;
    }
    assert_has(
        &sign_in(&stage, OPERATOR).await.read("/gaps").await,
        &["Hoopoe", "leaked", "sabbaticals"],
        &[],
    );
    let editor = sign_in(&stage, EDITOR).await;
    for shown in [editor.read("/gaps").await, editor.result_of("/gaps/export", &[]).await] {
        assert_has(&shown, &["sabbaticals"], &["Hoopoe", "leaked", "wifi"]);
    }

    let desk = |name, experts| format!("[[desk]]\nname = '{name}'\nchannel = '19:{name}'\nexperts = '{experts}'\n");
    stage.configure(
        "[labels]",
        &format!("{}{}[labels]", desk("1", group(EDITOR)), desk("2", FINANCE_GROUP)),
    );
    stage
        .until("the desks", async || {
            editor.read("/gaps").await.contains("Send to a desk")
        })
        .await;
    for (desk, question) in [("1", "Where is the bike shed?"), ("2", "Is my pay rise secret?")] {
        editor
            .submit("/gaps/send", &[("desk", desk), ("question", question)])
            .await;
    }
    assert_has(&editor.read("/verified").await, &["bike shed"], &["pay rise"]);
}
