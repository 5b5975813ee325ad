//! The four ways in which Citewell proves who it is.

use std::{env, fs, path::PathBuf};

use anyhow::{Context, Result};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use citewell_core::id::ClientId;
use jiff::Timestamp;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use secrecy::{ExposeSecret, SecretString};
use serde_json::json;
use x509_cert::der::Decode;

use crate::config::{self, ConfigError, Microsoft, SecureUrl};

pub enum Credential {
    Secret(SecretString),
    Certificate(Certificate),
    /// An assertion in a file that the platform keeps fresh, as on Kubernetes.
    FederatedFile(PathBuf),
    FederatedIdentity(ManagedIdentity, ClientId),
    ManagedIdentity(ManagedIdentity),
}

impl Credential {
    /// Uses the configured kind alone: one that is missing never leads to trying another.
    pub fn new(settings: &Microsoft, secret: Option<SecretString>) -> Result<Self> {
        Ok(
            match (settings.credential, &settings.certificate, settings.identity_client_id) {
                (config::Credential::Secret, ..) => Self::Secret(secret.ok_or_else(|| {
                    ConfigError(
                        "CLIENT_SECRET is not set: put the Value of the app's client secret in the environment".into(),
                    )
                })?),
                (config::Credential::Certificate, file, _) => {
                    let file = file.clone().unwrap_or_default();
                    let read = fs::read(&file)
                        .map_err(anyhow::Error::from)
                        .and_then(|pem| Certificate::parse(&pem));
                    Self::Certificate(
                        read.map_err(|error| ConfigError(format!("`certificate` {}: {error:#}", file.display())))?,
                    )
                }
                (config::Credential::Federated, _, Some(id)) => {
                    Self::FederatedIdentity(ManagedIdentity::new(settings)?, id)
                }
                (config::Credential::Federated, _, None) => {
                    let unset = "a federated credential needs `identity_client_id`, or AZURE_FEDERATED_TOKEN_FILE in the environment";
                    Self::FederatedFile(
                        env::var_os("AZURE_FEDERATED_TOKEN_FILE")
                            .ok_or_else(|| ConfigError(unset.into()))?
                            .into(),
                    )
                }
                (config::Credential::ManagedIdentity, ..) => Self::ManagedIdentity(ManagedIdentity::new(settings)?),
            },
        )
    }
}

pub struct Certificate {
    key: EncodingKey,
    thumbprint: String,
    /// Entra is the judge of the certificate, so one whose dates can't be read is used all the same.
    pub ends_at: Option<Timestamp>,
}

impl Certificate {
    fn parse(file: &[u8]) -> Result<Self> {
        let blocks = pem::parse_many(file)?;
        let find = |tags: &[&str]| blocks.iter().find(|block| tags.contains(&block.tag()));
        let certificate = find(&["CERTIFICATE"]).context("it must hold the certificate, as PEM, beside the key")?;
        let key =
            find(&["PRIVATE KEY", "RSA PRIVATE KEY"]).context("it must hold the RSA key, as PEM, with no password")?;
        let thumbprint = aws_lc_rs::digest::digest(&aws_lc_rs::digest::SHA256, certificate.contents());
        Ok(Self {
            key: EncodingKey::from_rsa_pem(pem::encode(key).as_bytes())?,
            thumbprint: URL_SAFE_NO_PAD.encode(thumbprint),
            ends_at: end_of(certificate.contents()),
        })
    }

    pub fn assertion(&self, client: ClientId, token_url: &str) -> Result<String> {
        let mut header = Header::new(Algorithm::PS256);
        header.x5t_s256 = Some(self.thumbprint.clone());
        let now = Timestamp::now().as_second();
        let claims = json!({
            "aud": token_url, "iss": client, "sub": client, "jti": uuid::Uuid::new_v4(), "iat": now, "nbf": now, "exp": now + 300,
        });
        Ok(jsonwebtoken::encode(&header, &claims, &self.key)?)
    }
}

fn end_of(certificate: &[u8]) -> Option<Timestamp> {
    let certificate = x509_cert::Certificate::from_der(certificate).ok()?;
    let end = certificate.tbs_certificate().validity().not_after.to_unix_duration();
    Timestamp::UNIX_EPOCH.checked_add(end).ok()
}

pub struct ManagedIdentity {
    http: reqwest::Client,
    url: String,
    /// App Service and Container Apps have one; a VM has none.
    platform_secret: Option<SecretString>,
}

impl ManagedIdentity {
    const ON_A_VM: &str = "http://169.254.169.254/metadata/identity/oauth2/token";

    fn new(settings: &Microsoft) -> Result<Self> {
        let configured = settings.endpoints.managed_identity.as_ref().map(SecureUrl::to_string);
        let url = configured
            .or_else(|| env::var("IDENTITY_ENDPOINT").ok())
            .unwrap_or_else(|| Self::ON_A_VM.into());
        Ok(Self {
            http: crate::http::client().no_proxy().build()?,
            url,
            platform_secret: config::secret("IDENTITY_HEADER"),
        })
    }

    pub fn request(&self, identity: ClientId, resource: &str) -> reqwest::RequestBuilder {
        let request = self
            .http
            .get(&self.url)
            .query(&[("resource", resource), ("client_id", &identity.to_string())]);
        match &self.platform_secret {
            Some(secret) => request
                .query(&[("api-version", "2019-08-01")])
                .header("X-IDENTITY-HEADER", secret.expose_secret()),
            None => request
                .query(&[("api-version", "2018-02-01")])
                .header("Metadata", "true"),
        }
    }
}
