//! Access tokens for the services that Citewell calls.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, bail};
use backon::Retryable;
use citewell_core::id::{ClientId, TenantId};
use jiff::{SignedDuration, Timestamp};
use moka::{Expiry, future::Cache};
use reqwest::{RequestBuilder, Response, StatusCode};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;

use super::credential::{Credential, ManagedIdentity};
use crate::{config::Microsoft, http};

const RENEW_EARLY: Duration = Duration::from_mins(5);
const CERTIFICATE_NOTICE: SignedDuration = SignedDuration::from_hours(30 * 24);

pub struct Tokens {
    http: reqwest::Client,
    url: String,
    client_id: ClientId,
    token_exchange: &'static str,
    credential: Credential,
    by_resource: Cache<String, Token>,
    is_refused: AtomicBool,
}

/// The token service's word that the credential itself is no good, as when it has expired.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Refusal(String);

#[derive(Clone)]
struct Token {
    secret: SecretString,
    lifetime: Duration,
}

struct BeforeItExpires;

impl Expiry<String, Token> for BeforeItExpires {
    fn expire_after_create(&self, _: &String, token: &Token, _: Instant) -> Option<Duration> {
        Some(token.lifetime.saturating_sub(RENEW_EARLY).max(token.lifetime / 2))
    }
}

impl Tokens {
    pub(super) fn new(
        http: reqwest::Client,
        settings: &Microsoft,
        tenant: TenantId,
        client_id: ClientId,
        credential: Credential,
    ) -> Self {
        Self {
            http,
            url: format!("{}/{tenant}/oauth2/v2.0/token", settings.login()),
            client_id,
            token_exchange: settings.cloud.token_exchange(),
            credential,
            by_resource: Cache::builder().expire_after(BeforeItExpires).build(),
            is_refused: AtomicBool::default(),
        }
    }

    /// `resource` is the scope without `/.default`.
    pub async fn get(&self, resource: &str) -> Result<SecretString> {
        let token = self
            .by_resource
            .try_get_with_by_ref(resource, Box::pin(self.acquire(resource)))
            .await;
        token
            .map(|token| token.secret)
            .map_err(|error| anyhow!("no token for {resource}: {error:#}"))
    }

    /// Sends a request with a token, which after a 401 is renewed once. The outer error means that nothing was sent.
    pub async fn send(
        &self,
        resource: &str,
        request: impl Fn() -> RequestBuilder,
    ) -> Result<reqwest::Result<Response>> {
        let sent = request()
            .bearer_auth(self.get(resource).await?.expose_secret())
            .send()
            .await;
        if !sent
            .as_ref()
            .is_ok_and(|response| response.status() == StatusCode::UNAUTHORIZED)
        {
            return Ok(sent);
        }
        self.by_resource.invalidate(resource).await;
        Ok(request()
            .bearer_auth(self.get(resource).await?.expose_secret())
            .send()
            .await)
    }

    /// The application permissions that a token names, if it can be read. Microsoft doesn't promise that it can.
    pub async fn roles(&self, resource: &str) -> Option<Vec<String>> {
        let token = self.get(resource).await.ok()?;
        let claims = jsonwebtoken::dangerous::insecure_decode::<Value>(token.expose_secret())
            .ok()?
            .claims;
        Some(serde_json::from_value(claims.get("roles")?.clone()).unwrap_or_default())
    }

    /// Gets a new token before the last has expired. If that fails, the last stays in use.
    pub async fn renew(&self, resource: &str) -> Result<()> {
        let token = self.acquire(resource).await?;
        self.by_resource.invalidate(resource).await;
        self.by_resource.insert(resource.to_owned(), token).await;
        Ok(())
    }

    /// Whether the credential was refused when it was last judged.
    pub fn is_refused(&self) -> bool {
        self.is_refused.load(Ordering::Relaxed)
    }

    /// When the certificate ends, if that is soon or past.
    pub fn certificate_ending(&self) -> Option<Timestamp> {
        let Credential::Certificate(certificate) = &self.credential else {
            return None;
        };
        certificate
            .ends_at
            .filter(|end| *end < Timestamp::now() + CERTIFICATE_NOTICE)
    }

    pub fn client_id(&self) -> ClientId {
        self.client_id
    }

    /// SharePoint's own API refuses tokens that were got with a client secret.
    pub fn opens_sharepoint(&self) -> bool {
        !matches!(self.credential, Credential::Secret(_))
    }

    async fn acquire(&self, resource: &str) -> Result<Token> {
        let token = self.request(resource).await;
        if token.as_ref().err().is_none_or(|error| error.is::<Refusal>()) {
            self.is_refused.store(token.is_err(), Ordering::Relaxed);
        }
        token
    }

    async fn request(&self, resource: &str) -> Result<Token> {
        if let Credential::ManagedIdentity(identity) = &self.credential {
            return fetch(|| identity.request(self.client_id, resource)).await;
        }
        let mut form = self.proof(self.client_id).await?;
        form.push(("grant_type", "client_credentials".into()));
        form.push(("client_id", self.client_id.to_string()));
        form.push(("scope", format!("{resource}/.default")));
        fetch(|| self.http.post(&self.url).form(&form)).await
    }

    /// The fields by which a request for a token shows that it comes from this app registration.
    pub(super) async fn proof(&self, client: ClientId) -> Result<Vec<(&'static str, String)>> {
        let vouched = async |identity: &ManagedIdentity, id| {
            anyhow::Ok(
                fetch(|| identity.request(id, self.token_exchange))
                    .await?
                    .secret
                    .expose_secret()
                    .to_owned(),
            )
        };
        let assertion = match &self.credential {
            Credential::Secret(secret) => return Ok(vec![("client_secret", secret.expose_secret().to_owned())]),
            Credential::Certificate(certificate) => certificate.assertion(client, &self.url)?,
            Credential::FederatedFile(file) => tokio::fs::read_to_string(file)
                .await
                .context("can't read AZURE_FEDERATED_TOKEN_FILE")?
                .trim()
                .to_owned(),
            Credential::FederatedIdentity(identity, id) => vouched(identity, *id).await?,
            Credential::ManagedIdentity(identity) => vouched(identity, self.client_id).await?,
        };
        let kind = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";
        Ok(vec![
            ("client_assertion_type", kind.to_owned()),
            ("client_assertion", assertion),
        ])
    }
}

async fn fetch(request: impl Fn() -> RequestBuilder) -> Result<Token> {
    let send = || async {
        match request().send().await {
            // A VM's metadata service answers 404 and 410 while it is being updated.
            Ok(response) if !matches!(response.status().as_u16(), 404 | 410 | 429 | 500..) => Ok(response),
            passing => Err(passing),
        }
    };
    let last = send.retry(http::backoff(2)).await.or_else(|passing| passing);
    let response = last.map_err(|error| anyhow!(http::describe(error)))?;
    let status = response.status();
    let reply: Value = response.json().await.unwrap_or_default();
    let text = |key: &str| reply.get(key).and_then(Value::as_str);
    let number = |key: &str| reply.get(key)?.as_i64().or_else(|| text(key)?.parse().ok());
    let Some(secret) = text("access_token").filter(|_| status.is_success()) else {
        let why = text("error_description").and_then(|why| why.lines().next());
        let why = format!("{status}: {}", why.unwrap_or("no reason given"));
        if status == StatusCode::UNAUTHORIZED || matches!(text("error"), Some("invalid_client" | "unauthorized_client"))
        {
            bail!(Refusal(why));
        }
        bail!(why)
    };
    let seconds = number("expires_on")
        .map(|on| on - Timestamp::now().as_second())
        .or(number("expires_in"));
    Ok(Token {
        secret: secret.into(),
        lifetime: Duration::from_secs(seconds.unwrap_or(0).max(0).unsigned_abs()),
    })
}
