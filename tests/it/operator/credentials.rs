//! The ways in which Citewell proves who it is. The managed identity's endpoint is always the fake one.

use aws_lc_rs::{digest, encoding::AsDer, signature::KeyPair};
use jsonwebtoken::{Algorithm, DecodingKey, Validation};

use crate::{
    cloud::identity::{KEYS, base64},
    sample::*,
    stage::Stage,
};

/// Signs in, and gives the assertion that went to the token service, if one did.
async fn sign_in(stage: &mut Stage, settings: &str) -> Option<String> {
    stage.environment.retain(|(name, _)| *name != "CLIENT_SECRET");
    stage.configure("[microsoft]", &format!("[microsoft]\n{settings}"));
    assert_eq!(
        stage.answer(Some(ENGINEER), TRAVEL.question).await["outcome"],
        "answered"
    );
    stage
        .world()
        .calls
        .iter()
        .find_map(|call| call.parameters.get("client_assertion").cloned())
}

/// Only a certificate's hash is ever used, so any bytes will do for it.
pub fn certificate_file() -> String {
    pem::encode_many(&[
        pem::Pem::new("CERTIFICATE", *b"certificate"),
        pem::Pem::new("PRIVATE KEY", KEYS[1].as_der().unwrap().as_ref()),
    ])
}

#[tokio::test]
async fn a_certificate_signs_an_assertion_for_the_token_service() {
    let mut stage = Stage::new().await;
    stage.write("app.pem", certificate_file());
    let assertion = sign_in(&mut stage, "credential = 'certificate'\ncertificate = 'app.pem'")
        .await
        .unwrap();
    let mut rules = Validation::new(Algorithm::PS256);
    rules.set_audience(&[format!("{}/login/{TENANT}/oauth2/v2.0/token", stage.url)]);
    let token = jsonwebtoken::decode::<serde_json::Value>(
        &assertion,
        &DecodingKey::from_rsa_der(KEYS[1].public_key().as_ref()),
        &rules,
    )
    .unwrap();
    assert_eq!(
        token.header.x5t_s256,
        Some(base64(digest::digest(&digest::SHA256, b"certificate")))
    );
    assert_eq!(token.claims["sub"], CLIENT.to_string());
}

#[tokio::test]
async fn a_federated_credential_comes_from_a_file_or_a_managed_identity() {
    let mut stage = Stage::new().await;
    stage.write("token", "from the platform\n");
    stage.environment.push(("AZURE_FEDERATED_TOKEN_FILE", "token".into()));
    assert_eq!(
        sign_in(&mut stage, "credential = 'federated'").await.unwrap(),
        "from the platform"
    );
    let assertion = sign_in(
        &mut Stage::new().await,
        &format!("credential = 'federated'\nidentity_client_id = '{OTHER_TENANT}'"),
    )
    .await;
    assert!(assertion.unwrap().ends_with("for api://AzureADTokenExchange"));
}

#[tokio::test]
async fn a_managed_identity_is_used_when_configured_and_never_probed() {
    let mut stage = Stage::new().await;
    stage.environment.clear();
    stage.run(&["serve"]).await.fails(2, &["CLIENT_SECRET"]);
    assert!(stage.world().calls.is_empty());
    assert_eq!(sign_in(&mut stage, "credential = 'managed-identity'").await, None);
    assert_eq!(stage.world().count("/login/"), 0);
}
