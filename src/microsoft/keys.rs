//! An issuer's signing keys, and the checks that every incoming token must pass.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Result, anyhow, ensure};
use axum::{
    http::{HeaderMap, StatusCode, header::AUTHORIZATION},
    response::{IntoResponse, Response},
};
use jsonwebtoken::{Algorithm, DecodingKey, Validation};
use parking_lot::RwLock;
use serde::{Deserialize, de::DeserializeOwned};
use tokio::sync::Mutex;

use crate::{config::SecureUrl, http};

const REFRESH_AFTER: Duration = Duration::from_hours(12);
/// How long keys outlive an outage of the metadata service.
const TRUST_FOR: Duration = Duration::from_hours(72);
const BETWEEN_UNKNOWN_IDS: Duration = Duration::from_mins(5);
const BETWEEN_FAILURES: Duration = Duration::from_secs(5);
const CLOCK_SKEW_SECONDS: u64 = 300;

#[derive(Debug, thiserror::Error)]
pub enum TokenError {
    #[error("the token is not valid: {0}")]
    Invalid(&'static str),
    #[error("this caller is not allowed: {0}")]
    Forbidden(&'static str),
    #[error("the signing keys can't be fetched")]
    NoKeys,
}

impl IntoResponse for TokenError {
    fn into_response(self) -> Response {
        tracing::warn!(error = %self, "a request is refused");
        let status = match self {
            Self::Invalid(_) => StatusCode::UNAUTHORIZED,
            Self::Forbidden(_) => StatusCode::FORBIDDEN,
            Self::NoKeys => StatusCode::SERVICE_UNAVAILABLE,
        };
        (status, self.to_string()).into_response()
    }
}

pub fn bearer(headers: &HeaderMap) -> Result<&str, TokenError> {
    let value = headers
        .get(AUTHORIZATION)
        .and_then(|value| value.to_str().ok()?.split_once(' '));
    let token = value
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map(|(_, token)| token.trim());
    token.ok_or(TokenError::Invalid("there is none"))
}

pub struct KeySet {
    http: reqwest::Client,
    discovery_url: String,
    /// Overrides the discovery document's.
    issuer: Option<&'static str>,
    published: RwLock<Option<Arc<Published>>>,
    /// Held during a fetch, so there is one at a time.
    fetches: Mutex<Fetches>,
}

#[derive(Default)]
struct Fetches {
    last_failure: Option<Instant>,
    last_for_unknown_id: Option<Instant>,
}

struct Published {
    issuer: String,
    keys: HashMap<String, (DecodingKey, Vec<String>)>,
    at: Instant,
}

impl KeySet {
    pub fn new(http: reqwest::Client, discovery_url: String, issuer: Option<&'static str>) -> Arc<Self> {
        Arc::new(Self {
            http,
            discovery_url,
            issuer,
            published: RwLock::default(),
            fetches: Mutex::default(),
        })
    }

    /// Checks signature, issuer, audience and lifetime. Returns the claims, and the channels that the key is endorsed for.
    pub async fn verify<T: DeserializeOwned>(
        self: &Arc<Self>,
        token: &str,
        audiences: &[String],
    ) -> Result<(T, Vec<String>), TokenError> {
        let header = jsonwebtoken::decode_header(token).map_err(|_| TokenError::Invalid("it is not a signed JWT"))?;
        let id = header
            .kid
            .filter(|_| header.alg == Algorithm::RS256)
            .ok_or(TokenError::Invalid("it is not RS256 with a key id"))?;
        let published = self.published_with(&id).await.ok_or(TokenError::NoKeys)?;
        let (key, endorsements) = published
            .keys
            .get(&id)
            .ok_or(TokenError::Invalid("its key is unknown"))?;
        let mut rules = Validation::new(Algorithm::RS256);
        rules.leeway = CLOCK_SKEW_SECONDS;
        rules.validate_nbf = true;
        rules.set_required_spec_claims(&["exp", "iss", "aud"]);
        rules.set_issuer(&[self.issuer.unwrap_or(&published.issuer)]);
        rules.set_audience(audiences);
        let decoded = jsonwebtoken::decode(token, key, &rules).map_err(|error| {
            use jsonwebtoken::errors::ErrorKind;
            TokenError::Invalid(match error.kind() {
                ErrorKind::InvalidAudience => "it is for another audience",
                ErrorKind::InvalidIssuer => "it is from another issuer",
                ErrorKind::ExpiredSignature | ErrorKind::ImmatureSignature => "it has expired, or is not valid yet",
                _ => "its signature is wrong, or a claim is missing",
            })
        })?;
        Ok((decoded.claims, endorsements.clone()))
    }

    fn trusted(&self) -> Option<Arc<Published>> {
        self.published
            .read()
            .clone()
            .filter(|published| published.at.elapsed() < TRUST_FOR)
    }

    /// The keys, fetched again if they lack `id` and the rate allows.
    async fn published_with(self: &Arc<Self>, id: &str) -> Option<Arc<Published>> {
        let having_id = || self.trusted().filter(|published| published.keys.contains_key(id));
        if let Some(published) = having_id() {
            if published.at.elapsed() > REFRESH_AFTER {
                let keys = self.clone();
                tokio::spawn(async move {
                    if let Ok(mut fetches) = keys.fetches.try_lock() {
                        keys.refresh(&mut fetches).await;
                    }
                });
            }
            return Some(published);
        }
        let mut fetches = self.fetches.lock().await;
        if self.trusted().is_none() {
            self.refresh(&mut fetches).await;
        } else if having_id().is_none()
            && fetches
                .last_for_unknown_id
                .is_none_or(|at| at.elapsed() > BETWEEN_UNKNOWN_IDS)
        {
            fetches.last_for_unknown_id = self.refresh(&mut fetches).await.then(Instant::now);
        }
        self.trusted()
    }

    async fn refresh(&self, fetches: &mut Fetches) -> bool {
        if fetches.last_failure.is_some_and(|at| at.elapsed() < BETWEEN_FAILURES) {
            return false;
        }
        let fetched = self
            .fetch()
            .await
            .inspect_err(|error| tracing::warn!(%error, "signing keys can't be fetched"));
        fetches.last_failure = fetched.is_err().then(Instant::now);
        fetched.is_ok()
    }

    /// Fetches the keys now, and says how many there are.
    pub async fn fetch(&self) -> Result<usize> {
        #[derive(Deserialize)]
        struct Discovery {
            issuer: String,
            jwks_uri: SecureUrl,
        }
        #[derive(Deserialize)]
        struct Keys {
            keys: Vec<Key>,
        }
        #[derive(Deserialize)]
        struct Key {
            kid: Option<String>,
            n: Option<String>,
            e: Option<String>,
            endorsements: Option<Vec<String>>,
        }
        let Discovery { issuer, jwks_uri } = self.get(&self.discovery_url).await?;
        let usable = |key: Key| {
            let decoding = DecodingKey::from_rsa_components(&key.n?, &key.e?).ok()?;
            Some((key.kid?, (decoding, key.endorsements.unwrap_or_default())))
        };
        let keys: HashMap<_, _> = self
            .get::<Keys>(jwks_uri.as_str())
            .await?
            .keys
            .into_iter()
            .filter_map(usable)
            .collect();
        let count = keys.len();
        ensure!(count > 0, "the issuer lists no RSA keys");
        *self.published.write() = Some(Arc::new(Published {
            issuer,
            keys,
            at: Instant::now(),
        }));
        Ok(count)
    }

    async fn get<T: DeserializeOwned>(&self, url: &str) -> Result<T> {
        let get = async {
            self.http
                .get(url)
                .timeout(Duration::from_secs(5))
                .send()
                .await?
                .error_for_status()?
                .json()
                .await
        };
        get.await.map_err(|error| anyhow!("{url}: {}", http::describe(error)))
    }
}
