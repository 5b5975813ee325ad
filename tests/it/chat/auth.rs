//! Only Teams, for this bot and this tenant, is heard.

use serde_json::json;

use crate::{
    cloud::{Mishap, identity::*},
    sample::*,
    stage::{PERSONAL, Stage},
};

async fn status(stage: &Stage, token: &str, body: impl ToString) -> u16 {
    let request = stage
        .http
        .post(format!("{}/api/messages", stage.server().url))
        .bearer_auth(token)
        .body(body.to_string());
    request.send().await.unwrap().status().as_u16()
}

#[tokio::test]
async fn every_bad_token_is_refused() {
    let stage = Stage::serving().await;
    let activity = stage.activity(ENGINEER, PERSONAL, TRAVEL.question);
    let claims = channel_claims(&stage.url);
    let with = |changes| sign(0, "first", &amended(claims.clone(), changes));
    let unsigned = format!(
        "{}.{}.",
        base64(r#"{"alg":"none","kid":"first"}"#),
        base64(claims.to_string())
    );
    let tokens = [
        ("none", String::new()),
        ("unsigned", unsigned),
        ("forged", sign(1, "first", &claims)),
        ("unknown key", sign(1, "third", &claims)),
        ("key for another channel", sign(0, "webchat", &claims)),
        ("another issuer", with(json!({ "iss": "https://api.botframework.us" }))),
        ("another bot", with(json!({ "aud": OTHER_TENANT }))),
        ("no audience", with(json!({ "aud": null }))),
        ("expired", with(json!({ "exp": now() - 600 }))),
        ("no expiry", with(json!({ "exp": null }))),
        ("early", with(json!({ "nbf": now() + 600 }))),
        (
            "another service URL",
            with(json!({ "serviceurl": format!("{}/elsewhere/", stage.url) })),
        ),
        ("no service URL", with(json!({ "serviceurl": null }))),
        ("a user's", sign(0, "first", &user_claims(ENGINEER))),
    ];
    for (kind, token) in tokens {
        assert!([401, 403].contains(&status(&stage, &token, &activity).await), "{kind}");
    }
    assert_eq!(stage.send(&activity).await.len(), 1);
    assert_eq!(stage.messages().len(), 1);
}

#[tokio::test]
async fn other_tenants_channels_and_service_urls_are_refused() {
    let stage = Stage::serving().await;
    let activity = stage.activity(ENGINEER, PERSONAL, TRAVEL.question);
    for change in [
        json!({ "channelData": { "tenant": { "id": OTHER_TENANT } } }),
        json!({ "channelId": "webchat" }),
    ] {
        assert_eq!(
            status(&stage, &stage.token, amended(activity.clone(), change)).await,
            403
        );
    }
    for path in ["/teams-too/", "/teams/../llm/"] {
        let url = format!("{}{path}", stage.url);
        let token = sign(
            0,
            "first",
            &amended(channel_claims(&stage.url), json!({ "serviceurl": url })),
        );
        assert_eq!(
            status(&stage, &token, amended(activity.clone(), json!({ "serviceUrl": url }))).await,
            403,
            "{path}"
        );
    }
    assert!(stage.messages().is_empty());
}

#[tokio::test]
async fn bad_bodies_are_refused_and_unknown_activities_acknowledged() {
    let stage = Stage::serving().await;
    for body in ["", "{", "[]", "{}", &"[".repeat(5000)] {
        assert_eq!(status(&stage, &stage.token, body).await, 400);
    }
    assert_eq!(
        status(
            &stage,
            &stage.token,
            stage.activity(ENGINEER, PERSONAL, &"x".repeat(1 << 20))
        )
        .await,
        413
    );
    assert!(
        stage
            .send(&amended(
                stage.activity(ENGINEER, PERSONAL, "hi"),
                json!({ "type": "hologram" })
            ))
            .await
            .is_empty()
    );
}

#[tokio::test]
async fn keys_are_fetched_again_for_a_new_id_but_not_for_a_flood_and_outlive_an_outage() {
    let stage = Stage::serving().await;
    let activity = stage.activity(ENGINEER, PERSONAL, "hi");
    let claims = channel_claims(&stage.url);
    stage.deliver(&activity).await;
    stage.world().publishes_second_key = true;
    assert_eq!(status(&stage, &sign(1, "second", &claims), &activity).await, 200);
    for number in 0..10 {
        assert_eq!(
            status(&stage, &sign(1, &number.to_string(), &claims), &activity).await,
            401
        );
    }
    assert_eq!(stage.world().count("/bot/keys"), 2);
    stage
        .world()
        .fail(usize::MAX, |call| call.path.starts_with("/bot/"), Mishap::Status(503));
    stage.deliver(&activity).await;
}

#[tokio::test]
async fn the_public_listener_has_no_console_demo_or_metrics() {
    let stage = Stage::serving().await;
    for (path, expected) in [
        ("/", 404),
        ("/metrics", 404),
        ("/sign-in", 404),
        ("/demo/state", 404),
        ("/healthz", 200),
        ("/readyz", 200),
    ] {
        assert_eq!(
            stage
                .http
                .get(format!("{}{path}", stage.server().url))
                .send()
                .await
                .unwrap()
                .status(),
            expected,
            "{path}"
        );
    }
}
