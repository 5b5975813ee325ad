//! Signing keys, the tokens that they sign, and the token service.

use std::{collections::HashMap, sync::LazyLock};

use aws_lc_rs::{
    digest::{SHA256, digest},
    rand::SystemRandom,
    rsa::{KeyPair, KeySize},
    signature::{KeyPair as _, RSA_PKCS1_SHA256},
};
use axum::response::Response;
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use serde_json::{Value, json};

use super::{Call, World, reply};
use crate::sample::{CLIENT, Person, SECRET, TENANT, object_id};

pub static KEYS: LazyLock<[KeyPair; 2]> =
    LazyLock::new(|| [(); 2].map(|()| KeyPair::generate(KeySize::Rsa2048).unwrap()));

pub fn base64(bytes: impl AsRef<[u8]>) -> String {
    URL_SAFE_NO_PAD.encode(bytes)
}

pub fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}

pub fn sign(key: usize, key_id: &str, claims: &Value) -> String {
    let signed = format!(
        "{}.{}",
        base64(json!({ "alg": "RS256", "kid": key_id }).to_string()),
        base64(claims.to_string())
    );
    let mut signature = vec![0; KEYS[key].public_modulus_len()];
    KEYS[key]
        .sign(
            &RSA_PKCS1_SHA256,
            &SystemRandom::new(),
            signed.as_bytes(),
            &mut signature,
        )
        .unwrap();
    format!("{signed}.{}", base64(signature))
}

/// `claims` with `changes` applied. A null removes the claim.
pub fn amended(mut claims: Value, changes: Value) -> Value {
    let fields = claims.as_object_mut().unwrap();
    fields.extend(changes.as_object().unwrap().clone());
    fields.retain(|_, value| !value.is_null());
    claims
}

pub fn channel_claims(cloud: &str) -> Value {
    json!({ "iss": "https://api.botframework.com", "aud": CLIENT, "serviceurl": format!("{cloud}/teams/"), "nbf": now() - 5, "exp": now() + 7200 })
}

pub fn user_claims(person: Person) -> Value {
    json!({
        "iss": "https://issuer.example.com/v2.0", "aud": CLIENT, "ver": "2.0", "tid": TENANT, "oid": object_id(person),
        "scp": "access_as_user", "azp": "ab3be6b7-f5df-413d-ac2d-abf1e3fd9c0b", "exp": now() + 3600,
    })
}

/// A sign-in that Entra has granted, and whose code has yet to be redeemed.
pub struct Granted {
    /// The parameters with which the browser came.
    pub request: HashMap<String, String>,
    pub claims: Value,
}

/// Takes each code once, and only with the verifier and the address that it was made for.
fn redeem(world: &mut World, call: &Call) -> Response {
    let sent = &call.parameters;
    let is_proved = |granted: &Granted| {
        let challenge = base64(digest(&SHA256, sent["code_verifier"].as_bytes()));
        granted.request["code_challenge"] == challenge && granted.request["redirect_uri"] == sent["redirect_uri"]
    };
    match world.sign_ins.remove(&sent["code"]).filter(is_proved) {
        Some(granted) => reply(
            200,
            json!({ "token_type": "Bearer", "access_token": "unused", "id_token": sign(0, "first", &granted.claims) }),
        ),
        None => reply(
            400,
            json!({ "error": "invalid_grant", "error_description": "AADSTS54005: The code was already redeemed." }),
        ),
    }
}

pub fn answer(world: &mut World, call: &Call, names: &[&str]) -> Response {
    if call.parameters.contains_key("code")
        && call
            .parameters
            .get("client_secret")
            .is_some_and(|secret| secret == SECRET)
    {
        return redeem(world, call);
    }
    let discovery = |issuer: &str| {
        reply(
            200,
            json!({ "issuer": issuer, "jwks_uri": format!("{}/bot/keys", world.url) }),
        )
    };
    let grant = |resource: &str| {
        let token = format!(
            "token {} for {}",
            world.calls.len(),
            resource.trim_end_matches("/.default")
        );
        reply(200, json!({ "access_token": token, "expires_in": 3600 }))
    };
    let parameter = |name: &str| call.parameters.get(name).map_or("", String::as_str);
    match names {
        ["bot", "discovery"] => discovery("https://api.botframework.com"),
        ["login", _, "v2.0", ".well-known", _] => discovery("https://issuer.example.com/v2.0"),
        ["login", _, ".well-known", _] => discovery("https://issuer.example.com/"),
        ["bot", "keys"] => {
            let key = |key: usize, id: &str, channel: &str| {
                let n = KEYS[key].public_key().modulus();
                let e = KEYS[key].public_key().exponent();
                let n = base64(n.big_endian_without_leading_zero());
                let e = base64(e.big_endian_without_leading_zero());
                json!({ "kty": "RSA", "kid": id, "n": n, "e": e, "endorsements": [channel] })
            };
            let second = world.publishes_second_key.then(|| key(1, "second", "msteams"));
            let keys: Vec<_> = [key(0, "first", "msteams"), key(0, "webchat", "webchat")]
                .into_iter()
                .chain(second)
                .collect();
            reply(200, json!({ "keys": keys }))
        }
        ["login", .., "token"] if parameter("client_secret") == SECRET || !parameter("client_assertion").is_empty() => {
            grant(parameter("scope"))
        }
        ["identity"] if call.headers.contains_key("metadata") => grant(parameter("resource")),
        _ => reply(
            401,
            json!({ "error_description": "AADSTS7000215: Invalid client secret provided." }),
        ),
    }
}
