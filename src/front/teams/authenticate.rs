//! Establishes that an activity came from Teams, for this bot and this tenant.

use std::sync::Arc;

use axum::http::HeaderMap;
use serde::Deserialize;

use super::{Authenticated, activity::Activity};
use crate::{
    config::{Microsoft, SecureUrl},
    microsoft::{KeySet, Tenant, TokenError, bearer},
};

const TEAMS: &str = "msteams";

pub fn bot_keys(http: reqwest::Client, settings: &Microsoft) -> Arc<KeySet> {
    KeySet::new(http, settings.bot_openid(), Some(settings.cloud.bot_framework()))
}

pub struct TokenCheck {
    keys: Arc<KeySet>,
    audience: [String; 1],
}

impl TokenCheck {
    pub fn new(tenant: &Tenant, settings: &Microsoft) -> Self {
        let keys = bot_keys(tenant.http.clone(), settings);
        Self {
            keys,
            audience: [tenant.client_id.to_string()],
        }
    }

    pub async fn pass(&self, headers: &HeaderMap) -> Result<ChannelToken, TokenError> {
        #[derive(Deserialize)]
        struct Claims {
            serviceurl: String,
        }
        let (claims, endorsements) = self.keys.verify::<Claims>(bearer(headers)?, &self.audience).await?;
        Ok(ChannelToken {
            service_url: claims.serviceurl,
            endorsements,
        })
    }
}

/// A token that the Bot Framework signed for this bot. It has yet to be held against the activity.
pub struct ChannelToken {
    service_url: String,
    endorsements: Vec<String>,
}

impl ChannelToken {
    pub fn vouch_for(
        self,
        activity: Activity,
        tenant: &Tenant,
        settings: &Microsoft,
    ) -> Result<Authenticated, TokenError> {
        if self.service_url.trim_end_matches('/') != activity.service_url.trim_end_matches('/') {
            return Err(TokenError::Invalid("it is for another service URL"));
        }
        if activity.channel_id != TEAMS
            || !(self.endorsements.is_empty() || self.endorsements.iter().any(|channel| channel == TEAMS))
        {
            return Err(TokenError::Forbidden("the channel is not Teams"));
        }
        let tenants = activity.tenants();
        if tenants.is_empty() || !tenants.iter().all(|id| id.parse().is_ok_and(|id| tenant.id == id)) {
            return Err(TokenError::Forbidden("it is from another tenant"));
        }
        match SecureUrl::try_from(activity.service_url.clone()) {
            Ok(url) if settings.is_service_url(&url) => Ok(activity.into_authenticated(&url)),
            refused => {
                let host = refused.as_ref().ok().and_then(|url| url.host_str());
                tracing::warn!(
                    host,
                    "a service URL was refused: if it is Microsoft's, list it in `service_urls`"
                );
                Err(TokenError::Forbidden("the service URL is not one of this cloud's"))
            }
        }
    }
}
