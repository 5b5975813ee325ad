//! Calls to Microsoft Graph, with its paging, batching and throttling.

use std::{sync::Arc, time::Duration};

use backon::Retryable;
use parking_lot::Mutex;
use reqwest::{Method, RequestBuilder, Response};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::Tokens;
use crate::{config::Microsoft, http};

const RETRIES: usize = 3;
/// Stops a listing whose links go round in a circle.
const MAX_PAGES: usize = 5000;

#[derive(Clone, Debug, thiserror::Error)]
pub enum GraphError {
    #[error("Microsoft Graph answered {status} {code}")]
    Refused {
        status: u16,
        code: String,
        retry_after: Option<Duration>,
    },
    #[error("Microsoft Graph can't be reached: {0}")]
    Unreachable(String),
}

impl GraphError {
    pub fn status(&self) -> Option<u16> {
        match self {
            Self::Refused { status, .. } => Some(*status),
            Self::Unreachable(_) => None,
        }
    }

    pub fn is_passing(&self) -> bool {
        self.status().is_none_or(|status| status == 429 || status >= 500)
    }

    fn refused(status: u16, body: &Value, retry_after: Option<Duration>) -> Self {
        let code = body
            .pointer("/error/code")
            .and_then(Value::as_str)
            .unwrap_or_default()
            .to_owned();
        Self::Refused {
            status,
            code,
            retry_after,
        }
    }

    pub fn malformed() -> Self {
        Self::Unreachable("its reply has an unexpected shape".into())
    }
}

#[derive(Deserialize)]
pub struct Page<T> {
    pub value: Vec<T>,
    #[serde(rename = "@odata.nextLink")]
    pub next: Option<String>,
    #[serde(rename = "@odata.deltaLink")]
    pub delta: Option<String>,
}

#[derive(Clone)]
pub struct Graph {
    http: reqwest::Client,
    tokens: Arc<Tokens>,
    base: String,
    resource: &'static str,
    /// The longest that one call goes on waiting and retrying.
    patience: Duration,
    throttle: Option<http::Throttle>,
}

impl Graph {
    pub(super) fn new(http: reqwest::Client, tokens: Arc<Tokens>, settings: &Microsoft) -> Self {
        let base = format!("{}/v1.0", settings.graph());
        Self {
            http,
            tokens,
            base,
            resource: settings.cloud.graph(),
            patience: Duration::from_secs(12),
            throttle: None,
        }
    }

    /// For work that nobody is waiting for, which can sit out a long `Retry-After`. All that share `throttle` do so together.
    pub fn patient(&self, throttle: http::Throttle) -> Self {
        Self {
            patience: Duration::from_mins(10),
            throttle: Some(throttle),
            ..self.clone()
        }
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T, GraphError> {
        self.json(Method::GET, path, |request| {
            request.header("Prefer", "include-unknown-enum-members")
        })
        .await
    }

    pub async fn roles(&self) -> Option<Vec<String>> {
        self.tokens.roles(self.resource).await
    }

    /// The whole address of a path, for a person to call.
    pub fn address(&self, path: &str) -> String {
        format!("{}{path}", self.base)
    }

    /// Every page of a listing.
    pub async fn list<T: DeserializeOwned>(&self, path: &str) -> Result<Vec<T>, GraphError> {
        let mut all = Vec::new();
        let mut next = path.to_owned();
        for _ in 0..MAX_PAGES {
            let page: Page<T> = self.get(&next).await?;
            all.extend(page.value);
            match page.next {
                Some(link) => next = link,
                None => return Ok(all),
            }
        }
        Err(GraphError::Unreachable("a listing never ends".into()))
    }

    pub async fn json<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        complete: impl Fn(RequestBuilder) -> RequestBuilder,
    ) -> Result<T, GraphError> {
        self.send(method, path, complete)
            .await?
            .json()
            .await
            .map_err(|_| GraphError::malformed())
    }

    /// `path` starts after the version, or is a link that Graph gave. A redirect is returned as it is.
    pub async fn send(
        &self,
        method: Method,
        path: &str,
        complete: impl Fn(RequestBuilder) -> RequestBuilder,
    ) -> Result<Response, GraphError> {
        let url = format!("{}{}", self.base, path.strip_prefix(&self.base).unwrap_or(path));
        if !url.strip_prefix(&self.base).is_some_and(|rest| rest.starts_with('/')) {
            return Err(GraphError::Unreachable("it gave a link to another host".into()));
        }
        let send = || async {
            if let Some(throttle) = &self.throttle {
                throttle.wait().await;
            }
            let sent = self
                .tokens
                .send(self.resource, || complete(self.http.request(method.clone(), &url)))
                .await;
            if let (Some(throttle), Ok(Ok(response))) = (&self.throttle, &sent) {
                throttle.observe(response);
            }
            match sent {
                Ok(Ok(response)) if response.status().as_u16() < 400 => Ok(Ok(response)),
                Ok(Ok(response)) => {
                    let status = response.status().as_u16();
                    let wait = http::retry_after(&response);
                    if let (Some(throttle), Some(wait)) = (&self.throttle, wait) {
                        throttle.pause_for(wait);
                    }
                    Err(GraphError::refused(
                        status,
                        &response.json().await.unwrap_or_default(),
                        wait,
                    ))
                }
                Ok(Err(network)) => Err(GraphError::Unreachable(http::describe(network))),
                // Getting the token has had its own retries.
                Err(no_token) => Ok(Err(GraphError::Unreachable(no_token.to_string()))),
            }
        };
        send.retry(http::backoff(RETRIES))
            .when(GraphError::is_passing)
            .adjust(self.pause())
            .await?
    }

    /// Makes up to 20 requests in one call. Each gives its body, or nothing for a 404; any other failure fails them all.
    pub async fn batch(&self, requests: &[Value]) -> Result<Vec<Option<Value>>, GraphError> {
        #[derive(Deserialize)]
        struct Replies {
            responses: Vec<Reply>,
        }
        #[derive(Deserialize)]
        struct Reply {
            id: String,
            status: u16,
            #[serde(default)]
            headers: Value,
            #[serde(default)]
            body: Value,
        }
        let results: Mutex<Vec<Option<Option<Value>>>> = Mutex::new(vec![None; requests.len()]);
        let send_open = || async {
            let is_open: Vec<_> = results.lock().iter().map(Option::is_none).collect();
            let open = requests
                .iter()
                .zip(is_open)
                .enumerate()
                .filter(|(_, (_, is_open))| *is_open);
            let numbered = open.filter_map(|(id, (request, _))| {
                let mut request = request.as_object()?.clone();
                request.insert("id".into(), id.to_string().into());
                Some(request)
            });
            let body = json!({ "requests": numbered.collect::<Vec<_>>() });
            let replies: Replies = match self.json(Method::POST, "/$batch", |request| request.json(&body)).await {
                Ok(replies) => replies,
                // The call as a whole has had its own retries.
                Err(error) => return Ok(Err(error)),
            };
            let mut results = results.lock();
            let mut error = GraphError::malformed();
            for reply in replies.responses {
                let result = reply
                    .id
                    .parse()
                    .ok()
                    .and_then(|id: usize| results.get_mut(id))
                    .ok_or_else(GraphError::malformed)?;
                match reply.status {
                    200..300 => *result = Some(Some(reply.body)),
                    404 => *result = Some(None),
                    status => {
                        let wait = reply
                            .headers
                            .get("Retry-After")
                            .and_then(|wait| wait.as_str()?.parse().ok());
                        error = GraphError::refused(status, &reply.body, wait.map(Duration::from_secs));
                    }
                }
            }
            results.iter().cloned().collect::<Option<_>>().map(Ok).ok_or(error)
        };
        send_open
            .retry(http::backoff(RETRIES))
            .when(GraphError::is_passing)
            .adjust(self.pause())
            .await?
    }

    /// Follows `Retry-After` as often as Graph sends it, and gives up when a pause would outlast the patience.
    fn pause(&self) -> impl FnMut(&GraphError, Option<Duration>) -> Option<Duration> + use<> {
        let deadline = Instant::now() + self.patience;
        move |error, usual| {
            let pause = match error {
                GraphError::Refused {
                    retry_after: Some(told),
                    ..
                } => Some(*told.max(&Duration::from_millis(200))),
                _ => usual,
            };
            pause.filter(|pause| *pause < deadline.saturating_duration_since(Instant::now()))
        }
    }
}
