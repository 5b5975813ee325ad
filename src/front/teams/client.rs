//! Teams' REST API for bots.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use backon::Retryable;
use citewell_core::id::TenantId;
use reqwest::Method;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::rate_limit::RateLimit;
use crate::{
    chat::{Address, Conversation, SendError},
    config::{Config, SecureUrl},
    http::{self, segment},
    microsoft::{Tenant, Tokens},
};

/// For a call with its retries.
const CALL_TIME: Duration = Duration::from_secs(15);
const LONGEST_WAIT: Duration = Duration::from_secs(10);

/// The keys of [`Conversation::routing`]: where its API is, and how Teams addresses the bot.
pub const SERVICE_URL: &str = "service_url";
pub const BOT: &str = "bot";

pub struct Client {
    http: reqwest::Client,
    tokens: Arc<Tokens>,
    tenant: TenantId,
    resource: &'static str,
    /// Wait for [`RateLimit::write_to`] before each post, edit and deletion.
    pub rate_limit: RateLimit,
}

impl Client {
    pub fn new(tenant: &Tenant, config: &Config) -> Self {
        Self {
            http: tenant.http.clone(),
            tokens: tenant.tokens.clone(),
            tenant: tenant.id,
            resource: config.microsoft.cloud.bot_framework(),
            rate_limit: RateLimit::new(config.teams.requests_per_second),
        }
    }

    /// One attempt. Gives the message's id, which may be empty.
    pub async fn post(
        &self,
        origin: &Conversation,
        address: &Address,
        mut activity: Value,
    ) -> Result<String, SendError> {
        let mut path = format!("/conversations/{}/activities", segment(address.conversation()));
        if let Some(fields) = activity.as_object_mut() {
            fields.insert("from".into(), json!({ "id": origin.routing.get(BOT) }));
            fields.insert("conversation".into(), json!({ "id": address.conversation() }));
            if let Address::Targeted { person, .. } = address {
                fields.insert("recipient".into(), json!({ "id": person, "isTargeted": true }));
                path.push_str("?isTargetedActivity=true");
            }
        }
        self.call(Method::POST, origin, &path, Some(&activity))
            .await
            .map(|reply| id_in(&reply))
    }

    /// One attempt to replace a message that isn't targeted.
    pub async fn put(&self, origin: &Conversation, message: &str, activity: Value) -> Result<(), SendError> {
        self.call(Method::PUT, origin, &path_of(origin, message), Some(&activity))
            .await
            .map(drop)
    }

    /// One attempt to delete a message that isn't targeted.
    pub async fn delete(&self, origin: &Conversation, message: &str) -> Result<(), SendError> {
        self.call(Method::DELETE, origin, &path_of(origin, message), None)
            .await
            .map(drop)
    }

    /// One attempt. Gives the new thread, and the id of its first message.
    pub async fn start_thread(
        &self,
        channel: &Conversation,
        activity: Value,
    ) -> Result<(Conversation, String), SendError> {
        let request = json!({
            "isGroup": true,
            "bot": { "id": channel.routing.get(BOT) },
            "tenantId": self.tenant,
            "channelData": { "channel": { "id": channel.room() }, "tenant": { "id": self.tenant } },
            "activity": activity,
        });
        let reply = self
            .call(Method::POST, channel, "/conversations", Some(&request))
            .await?;
        let thread = Conversation {
            id: id_in(&reply),
            ..channel.clone()
        };
        match reply.get("activityId").and_then(Value::as_str) {
            Some(message) if thread.room() == channel.room() => Ok((thread, message.to_owned())),
            _ => Err(SendError::Unknown {
                why: "it gave no id".into(),
            }),
        }
    }

    /// The id of the 1:1 chat with a person.
    pub async fn open_chat(&self, origin: &Conversation, person: &str) -> Result<String, SendError> {
        let request = json!({
            "isGroup": false, "bot": { "id": origin.routing.get(BOT) }, "members": [{ "id": person }],
            "tenantId": self.tenant, "channelData": { "tenant": { "id": self.tenant } },
        });
        let id = id_in(
            &self
                .repeatable(Method::POST, origin, "/conversations", Some(&request))
                .await?,
        );
        // Were it the room's own id, the private answer would go to the room.
        let is_apart = !id.is_empty() && !id.starts_with(origin.room());
        is_apart.then_some(id).ok_or_else(|| refusal("NoConversation"))
    }

    pub async fn get(&self, origin: &Conversation, path: &str) -> Result<Value, SendError> {
        self.repeatable(Method::GET, origin, path, None).await
    }

    async fn repeatable(
        &self,
        method: Method,
        origin: &Conversation,
        path: &str,
        body: Option<&Value>,
    ) -> Result<Value, SendError> {
        let is_retry = AtomicBool::new(false);
        let call = || async {
            if is_retry.swap(true, Ordering::Relaxed) {
                self.rate_limit.any_call().await;
            }
            self.call(method.clone(), origin, path, body).await
        };
        let pause = |error: &SendError, usual: Option<Duration>| match error {
            SendError::Later { wait, .. } => usual
                .map(|usual| wait.unwrap_or(usual))
                .filter(|pause| *pause <= LONGEST_WAIT),
            SendError::Unknown { .. } => usual,
            _ => None,
        };
        // Waiting for Citewell's own rate limit is no failure of Teams, so it comes before the time limit.
        self.rate_limit.any_call().await;
        let result = timeout(CALL_TIME, call.retry(http::backoff(2)).adjust(pause)).await;
        result.unwrap_or_else(|_| {
            Err(SendError::Later {
                why: "it takes too long".into(),
                wait: None,
            })
        })
    }

    async fn call(
        &self,
        method: Method,
        origin: &Conversation,
        path: &str,
        body: Option<&Value>,
    ) -> Result<Value, SendError> {
        let service_url = origin
            .routing
            .get(SERVICE_URL)
            .and_then(|url| SecureUrl::try_from(url.clone()).ok());
        let url = service_url
            .ok_or_else(|| refusal("NoServiceUrl"))?
            .with(&format!("/v3{path}"));
        let request = || {
            let request = self.http.request(method.clone(), &url);
            if let Some(body) = body {
                request.json(body)
            } else {
                request
            }
        };
        let response = match self.tokens.send(self.resource, request).await {
            Ok(Ok(response)) => response,
            Err(no_token) => {
                return Err(SendError::Later {
                    why: no_token.to_string(),
                    wait: None,
                });
            }
            Ok(Err(error)) if error.is_connect() => {
                return Err(SendError::Later {
                    why: http::describe(error),
                    wait: None,
                });
            }
            Ok(Err(error)) => {
                return Err(SendError::Unknown {
                    why: http::describe(error),
                });
            }
        };
        let status = response.status();
        let wait = http::retry_after(&response);
        if !status.is_success() {
            let header = |name| response.headers().get(name).and_then(|value| value.to_str().ok());
            tracing::warn!(
                status = status.as_u16(),
                operation = header("X-Correlating-OperationId"),
                cv = header("MS-CV"),
                "Teams answered with an error"
            );
        }
        let reply: Value = response.json().await.unwrap_or_default();
        let text = |pointer| {
            reply
                .pointer(pointer)
                .and_then(Value::as_str)
                .unwrap_or_default()
                .to_owned()
        };
        match status.as_u16() {
            200..300 => Ok(reply),
            412 | 429 | 503 => Err(SendError::Later {
                why: status.to_string(),
                wait,
            }),
            500.. => Err(SendError::Unknown {
                why: status.to_string(),
            }),
            status => Err(SendError::Refused {
                status,
                code: text("/error/code"),
                message: text("/error/message"),
            }),
        }
    }
}

fn path_of(conversation: &Conversation, message: &str) -> String {
    format!(
        "/conversations/{}/activities/{}",
        segment(&conversation.id),
        segment(message)
    )
}

fn id_in(reply: &Value) -> String {
    reply.get("id").and_then(Value::as_str).unwrap_or_default().to_owned()
}

/// For what can't be sent although Teams gave no error.
fn refusal(code: &str) -> SendError {
    SendError::Refused {
        status: 200,
        code: code.into(),
        message: String::new(),
    }
}
