//! Who is calling: the user in an Entra token, and nobody without one.

use std::sync::Arc;

use axum::{
    extract::{Request, State},
    http::{HeaderMap, HeaderValue, header::WWW_AUTHENTICATE},
    middleware::Next,
    response::{IntoResponse, Response},
};
use citewell_core::id::{ClientId, TenantId, UserId};
use serde::Deserialize;

use super::Addresses;
use crate::{
    config::Config,
    microsoft::{KeySet, Tenant, TokenError, bearer},
};

/// Only [`require`] makes one.
#[derive(Clone)]
pub struct Caller {
    id: UserId,
    pub name: Option<String>,
}

impl Caller {
    pub fn id(&self) -> UserId {
        self.id
    }
}

pub struct Gate {
    v1: Arc<KeySet>,
    v2: Arc<KeySet>,
    tenant: TenantId,
    audiences: Vec<String>,
    clients: Vec<ClientId>,
    scope: String,
    challenge: Option<HeaderValue>,
}

#[derive(Deserialize)]
struct Claims {
    ver: String,
    tid: TenantId,
    oid: UserId,
    name: Option<String>,
    /// The delegated scopes. A token for an app alone, with no user, has none.
    scp: Option<String>,
    azp: Option<ClientId>,
    appid: Option<ClientId>,
}

impl Gate {
    pub fn new(tenant: &Tenant, config: &Config, addresses: &Addresses) -> Self {
        let keys = |version: &str| {
            KeySet::new(
                tenant.http.clone(),
                format!("{}{version}/.well-known/openid-configuration", addresses.authority),
                None,
            )
        };
        let challenge = format!(
            "Bearer resource_metadata=\"{}/.well-known/oauth-protected-resource/mcp\"",
            addresses.public_url
        );
        Self {
            v1: keys(""),
            v2: keys("/v2.0"),
            tenant: tenant.id,
            audiences: addresses.audiences.clone(),
            clients: config.copilot.clients.clone(),
            scope: config.copilot.scope.clone(),
            challenge: challenge.try_into().ok(),
        }
    }

    async fn check(&self, headers: &HeaderMap) -> Result<Caller, TokenError> {
        let token = bearer(headers)?;
        // The version only picks the issuer that the token is then held to.
        let unchecked = jsonwebtoken::dangerous::insecure_decode::<Claims>(token)
            .map_err(|_| TokenError::Invalid("it is not a user's"))?;
        let keys = if unchecked.claims.ver == "1.0" {
            &self.v1
        } else {
            &self.v2
        };
        let (claims, _) = keys.verify::<Claims>(token, &self.audiences).await?;
        let client = if claims.ver == "1.0" { claims.appid } else { claims.azp };
        if claims.tid != self.tenant {
            Err(TokenError::Forbidden("it is from another tenant"))
        } else if !claims
            .scp
            .is_some_and(|scopes| scopes.split(' ').any(|scope| scope == self.scope))
        {
            Err(TokenError::Forbidden("the token lacks the scope"))
        } else if !client.is_some_and(|client| self.clients.contains(&client)) {
            Err(TokenError::Forbidden("the calling app is not in `clients`"))
        } else {
            Ok(Caller {
                id: claims.oid,
                name: claims.name,
            })
        }
    }
}

pub async fn require(State(gate): State<Arc<Gate>>, mut request: Request, next: Next) -> Response {
    match gate.check(request.headers()).await {
        Ok(caller) => {
            request.extensions_mut().insert(caller);
            next.run(request).await
        }
        Err(error) => {
            let mut response = error.into_response();
            response
                .headers_mut()
                .extend(gate.challenge.clone().map(|challenge| (WWW_AUTHENTICATE, challenge)));
            response
        }
    }
}
