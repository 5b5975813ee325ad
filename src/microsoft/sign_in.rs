//! Signing a person in with Microsoft Entra: OpenID Connect's authorisation code flow, with PKCE.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use citewell_core::id::{Fingerprint, TenantId, UserId};
use oauth2::{
    AuthUrl, AuthorizationCode, CsrfToken, EndpointNotSet, EndpointSet, ExtraTokenFields, HttpRequest, HttpResponse,
    PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, RequestTokenError, Scope, StandardRevocableToken,
    StandardTokenResponse, TokenUrl,
    basic::{BasicErrorResponse, BasicRevocationErrorResponse, BasicTokenIntrospectionResponse, BasicTokenType},
};
use serde::{Deserialize, Serialize};
use url::Url;

use super::{KeySet, Tenant};
use crate::{
    config::{Console, Microsoft},
    http,
};

type Client = oauth2::Client<
    BasicErrorResponse,
    StandardTokenResponse<IdToken, BasicTokenType>,
    BasicTokenIntrospectionResponse,
    StandardRevocableToken,
    BasicRevocationErrorResponse,
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointSet,
>;

#[derive(Debug, Serialize, Deserialize)]
struct IdToken {
    id_token: String,
}

impl ExtraTokenFields for IdToken {}

pub struct SignIn {
    authority: String,
    keys: Arc<KeySet>,
}

/// What the browser that begins a sign-in keeps, so that no other can finish it.
pub struct Attempt {
    pub state: String,
    pub verifier: String,
}

impl Attempt {
    fn nonce(&self) -> String {
        Fingerprint::of(format!("nonce {}", self.verifier)).as_str().to_owned()
    }
}

#[derive(Deserialize)]
pub struct Claims {
    pub oid: UserId,
    pub name: Option<String>,
    tid: TenantId,
    nonce: String,
}

impl SignIn {
    pub fn new(tenant: &Tenant, settings: &Microsoft) -> Self {
        let authority = format!("{}/{}", settings.login(), tenant.id);
        let discovery = format!("{authority}/v2.0/.well-known/openid-configuration");
        Self {
            keys: KeySet::new(tenant.http.clone(), discovery, None),
            authority,
        }
    }

    fn client(&self, tenant: &Tenant, console: &Console) -> Result<Client> {
        let id = console.client_id.unwrap_or(tenant.client_id);
        Ok(oauth2::Client::new(oauth2::ClientId::new(id.to_string()))
            .set_auth_uri(AuthUrl::new(format!("{}/oauth2/v2.0/authorize", self.authority))?)
            .set_token_uri(TokenUrl::new(format!("{}/oauth2/v2.0/token", self.authority))?)
            .set_redirect_uri(RedirectUrl::new(console.redirect_url())?))
    }

    /// Gives the address to send the browser to.
    pub fn begin(&self, tenant: &Tenant, console: &Console) -> Result<(Url, Attempt)> {
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let attempt = Attempt {
            state: CsrfToken::new_random().into_secret(),
            verifier: verifier.into_secret(),
        };
        let (address, _) = self
            .client(tenant, console)?
            .authorize_url(|| CsrfToken::new(attempt.state.clone()))
            .add_scopes(["openid", "profile"].map(|scope| Scope::new(scope.into())))
            .add_extra_param("nonce", attempt.nonce())
            .add_extra_param("prompt", "select_account")
            .set_pkce_challenge(challenge)
            .url();
        Ok((address, attempt))
    }

    /// `state` and `code` are what the browser came back with.
    pub async fn finish(
        &self,
        tenant: &Tenant,
        console: &Console,
        attempt: &Attempt,
        state: &str,
        code: &str,
    ) -> Result<Claims> {
        ensure!(state == attempt.state, "it wasn't begun in this browser");
        let client_id = console.client_id.unwrap_or(tenant.client_id);
        let client = self.client(tenant, console)?;
        let mut request = client
            .exchange_code(AuthorizationCode::new(code.into()))
            .set_pkce_verifier(PkceCodeVerifier::new(attempt.verifier.clone()));
        for (name, value) in tenant.tokens.proof(client_id).await? {
            request = request.add_extra_param(name, value);
        }
        let http = tenant.http.clone();
        let tokens = request
            .request_async(&move |request| send(http.clone(), request))
            .await
            .map_err(|error| match error {
                RequestTokenError::ServerResponse(refusal) => {
                    let why = refusal.error_description().and_then(|why| why.lines().next());
                    anyhow!(
                        "Microsoft Entra refused it: {}",
                        why.unwrap_or(refusal.error().as_ref())
                    )
                }
                RequestTokenError::Request(error) => {
                    anyhow!("Microsoft Entra can't be reached: {}", http::describe(error))
                }
                _ => anyhow!("Microsoft Entra's reply has an unexpected shape"),
            })?;
        let audience = [client_id.to_string()];
        let verified = self
            .keys
            .verify::<Claims>(&tokens.extra_fields().id_token, &audience)
            .await;
        let (claims, _) = verified.context("its token is refused")?;
        ensure!(claims.tid == tenant.id, "the account is in another tenant");
        ensure!(claims.nonce == attempt.nonce(), "its token is from another sign-in");
        Ok(claims)
    }
}

async fn send(http: reqwest::Client, request: HttpRequest) -> reqwest::Result<HttpResponse> {
    let reply = http.execute(request.try_into()?).await?;
    let mut response = HttpResponse::default();
    *response.status_mut() = reply.status();
    *response.headers_mut() = reply.headers().clone();
    *response.body_mut() = reply.bytes().await?.into();
    Ok(response)
}
