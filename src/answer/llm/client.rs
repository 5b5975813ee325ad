//! An OpenAI-compatible chat endpoint.

use std::time::Duration;

use reqwest::{Response, header::CONTENT_TYPE};
use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value, json};

use crate::{
    config::{self, LlmAuth},
    http,
    library::Library,
};

const MAX_REPLY_BYTES: usize = 1 << 20;

pub struct Llm {
    http: reqwest::Client,
    settings: config::Llm,
    key: Option<SecretString>,
}

/// Why the model's wording wasn't used. None of these quotes the model.
#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error("timeout")]
    Timeout,
    #[error("unreachable")]
    Unreachable,
    #[error("no_token")]
    NoToken,
    #[error("status_{0}")]
    Status(u16),
    #[error("content_filter")]
    Filtered,
    #[error("cut_off")]
    CutOff,
    #[error("malformed")]
    Malformed,
    #[error("unsupported")]
    Unsupported,
}

impl ModelError {
    pub fn report(&self) {
        tracing::warn!(cause = %self, "the language model's wording is not used");
        metrics::counter!("citewell_llm_fallbacks_total", "cause" => self.to_string()).increment(1);
    }
}

impl From<reqwest::Error> for ModelError {
    fn from(error: reqwest::Error) -> Self {
        if error.is_timeout() {
            Self::Timeout
        } else {
            Self::Unreachable
        }
    }
}

impl Llm {
    pub fn new(settings: &config::Llm) -> anyhow::Result<Self> {
        let http = http::client_for(settings.url.as_str())
            .timeout(Duration::from_secs(settings.timeout_seconds))
            .build()?;
        Ok(Self {
            http,
            settings: settings.clone(),
            key: config::secret("LLM_API_KEY"),
        })
    }

    pub async fn complete(&self, library: &Library, instructions: &str, prompt: &str) -> Result<String, ModelError> {
        let mut reply = self.begin(library, instructions, prompt, false).await?;
        while !reply.advance().await? {}
        Ok(reply.text)
    }

    pub async fn begin(
        &self,
        library: &Library,
        instructions: &str,
        prompt: &str,
        stream: bool,
    ) -> Result<Completion, ModelError> {
        // No temperature is set, since reasoning models refuse it. Nor is a length limit, whose name differs by server.
        let messages = [
            json!({ "role": "system", "content": instructions }),
            json!({ "role": "user", "content": prompt }),
        ];
        let body = json!({ "model": self.settings.model, "messages": messages, "stream": stream });
        // Azure's older addresses carry their version as a query.
        let mut url = (*self.settings.url).clone();
        url.set_path(&format!("{}/chat/completions", url.path().trim_end_matches('/')));
        let request = || self.http.post(url.clone()).json(&body);
        let response = match (self.settings.auth, &self.key) {
            (LlmAuth::Entra, _) => {
                let tenant = library.tenant().map_err(|_| ModelError::NoToken)?;
                let resource = library.config().microsoft.cloud.cognitive_services();
                tenant
                    .tokens
                    .send(resource, request)
                    .await
                    .map_err(|_| ModelError::NoToken)??
            }
            (LlmAuth::Key, Some(key)) => {
                request()
                    .bearer_auth(key.expose_secret())
                    .header("api-key", key.expose_secret())
                    .send()
                    .await?
            }
            (LlmAuth::Key, None) => request().send().await?,
        };
        if !response.status().is_success() {
            return Err(ModelError::Status(response.status().as_u16()));
        }
        let is_stream = response
            .headers()
            .get(CONTENT_TYPE)
            .is_some_and(|kind| kind.as_bytes().starts_with(b"text/event-stream"));
        Ok(Completion {
            response,
            is_stream,
            unread: vec![],
            received: 0,
            text: String::new(),
        })
    }
}

pub struct Completion {
    response: Response,
    is_stream: bool,
    unread: Vec<u8>,
    received: usize,
    text: String,
}

impl Completion {
    /// The text that has been received so far.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Reads on, and says whether the reply is complete.
    pub async fn advance(&mut self) -> Result<bool, ModelError> {
        if let Some(end) = self
            .unread
            .iter()
            .position(|&byte| byte == b'\n')
            .filter(|_| self.is_stream)
        {
            let line: Vec<u8> = self.unread.drain(..=end).collect();
            return match line.strip_prefix(b"data:").map(<[u8]>::trim_ascii) {
                Some(b"[DONE]") => Ok(true),
                Some(event) => self.take(event, "/choices/0/delta/content"),
                None => Ok(false),
            };
        }
        match self.response.chunk().await? {
            Some(chunk) => {
                self.received += chunk.len();
                self.unread.extend_from_slice(&chunk);
                if self.received > MAX_REPLY_BYTES {
                    Err(ModelError::CutOff)
                } else {
                    Ok(false)
                }
            }
            None if self.is_stream => Err(ModelError::CutOff),
            None => {
                let whole = std::mem::take(&mut self.unread);
                self.take(&whole, "/choices/0/message/content")?;
                if self.text.is_empty() {
                    Err(ModelError::Malformed)
                } else {
                    Ok(true)
                }
            }
        }
    }

    fn take(&mut self, json: &[u8], content: &str) -> Result<bool, ModelError> {
        let json: Value = serde_json::from_slice(json)
            .ok()
            .filter(|json: &Value| json.get("error").is_none())
            .ok_or(ModelError::Malformed)?;
        self.text
            .push_str(json.pointer(content).and_then(Value::as_str).unwrap_or_default());
        match json.pointer("/choices/0/finish_reason").and_then(Value::as_str) {
            None | Some("") => Ok(false),
            Some("content_filter") => Err(ModelError::Filtered),
            Some("length") => Err(ModelError::CutOff),
            Some(_) => Ok(true),
        }
    }
}
