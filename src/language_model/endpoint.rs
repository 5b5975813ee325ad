//! An OpenAI-compatible chat endpoint.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use anyhow::Result;
use reqwest::{Response, StatusCode};
use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep, timeout_at};

use super::{
    completion::{Completion, Usage},
    error::ModelError,
    prompt::Prompt,
};
use crate::{
    config::{self, LlmAuth},
    http,
    library::Library,
    store::LlmUsage,
};

const MAX_REPLY_BYTES: usize = 1 << 20;
/// If a busy server asks for a longer wait, the local engine's answer is the better one to give.
const LONGEST_WAIT: Duration = Duration::from_secs(3);

pub struct Endpoint {
    http: reqwest::Client,
    settings: config::Llm,
    key: Option<SecretString>,
    /// For the bot's own credential.
    library: Arc<Library>,
    usage: LlmUsage,
    /// The server has refused a request that it then took without its optional fields.
    needs_plain_requests: AtomicBool,
}

impl Endpoint {
    pub fn new(settings: &config::Llm, library: Arc<Library>, usage: LlmUsage) -> Result<Self> {
        let http =
            http::client_for(settings.url.as_str()).timeout(Duration::from_secs(settings.timeout_seconds.into()));
        Ok(Self {
            http: http.build()?,
            settings: settings.clone(),
            key: config::secret("LLM_API_KEY"),
            library,
            usage,
            needs_plain_requests: AtomicBool::default(),
        })
    }

    /// How long one question's calls may take together.
    pub(super) fn time_allowed(&self) -> Duration {
        Duration::from_secs(self.settings.timeout_seconds.into())
    }

    /// While the count can't be read, none are.
    pub(super) async fn has_tokens_left(&self) -> bool {
        match self.settings.tokens_per_day {
            Some(limit) => self.usage.tokens_today().await.is_ok_and(|used| used < limit),
            None => true,
        }
    }

    /// The reply's text. Its tokens are counted whether or not it is of any use.
    pub(super) async fn complete(&self, prompt: &Prompt, deadline: Instant) -> Result<String, ModelError> {
        let began = Instant::now();
        let completion = timeout_at(deadline, self.request(prompt)).await;
        let completion = completion.unwrap_or(Err(ModelError::Timeout));
        metrics::histogram!("citewell_stage_seconds", "stage" => prompt.step).record(began.elapsed());
        let reported = completion.as_ref().ok().and_then(|completion| completion.usage);
        let text = completion.and_then(Completion::into_text);
        // What a filter or the model declines says nothing of whether it works.
        if !matches!(text, Err(ModelError::Filtered | ModelError::Refusal)) {
            self.usage.note_outcome(text.is_err()).await.ok();
        }
        // A server bills nothing for a request that it turned away.
        if !matches!(
            text,
            Err(ModelError::Unreachable | ModelError::NoToken | ModelError::Status(_))
        ) {
            let input = format!("{}{}{}", prompt.instructions, prompt.input, prompt.schema);
            let usage = reported.unwrap_or_else(|| Usage::estimated(&input, text.as_deref().unwrap_or_default()));
            self.count(prompt.step, usage).await;
        }
        text
    }

    async fn count(&self, step: &'static str, usage: Usage) {
        metrics::counter!("citewell_llm_calls_total", "step" => step).increment(1);
        for (kind, tokens) in [("input", usage.prompt_tokens), ("output", usage.completion_tokens)] {
            metrics::counter!("citewell_llm_tokens_total", "kind" => kind).increment(tokens.into());
        }
        if let Err(error) = self.usage.add_call(usage.prompt_tokens, usage.completion_tokens).await {
            tracing::warn!(
                error = format!("{error:#}"),
                "the language model's tokens can't be recorded"
            );
        }
    }

    async fn request(&self, prompt: &Prompt) -> Result<Completion, ModelError> {
        // No temperature is set, since reasoning models refuse it. Nor is a length limit, whose name differs by server.
        let plain = json!({
            "model": self.settings.model,
            "messages": [
                { "role": "system", "content": prompt.instructions },
                { "role": "user", "content": prompt.input.to_string() },
            ],
        });
        if self.needs_plain_requests.load(Ordering::Relaxed) {
            return self.post(&plain).await;
        }
        match self.post(&self.with_options(plain.clone(), prompt)).await {
            Err(ModelError::Status(status @ (400 | 422))) => {
                let completion = self.post(&plain).await?;
                tracing::warn!(
                    status,
                    "the language model refuses a schema or `reasoning_effort`, so both are left out"
                );
                self.needs_plain_requests.store(true, Ordering::Relaxed);
                Ok(completion)
            }
            other => other,
        }
    }

    fn with_options(&self, mut body: Value, prompt: &Prompt) -> Value {
        if let Some(fields) = body.as_object_mut() {
            let schema = json!({ "name": prompt.step, "strict": true, "schema": prompt.schema });
            fields.insert(
                "response_format".into(),
                json!({ "type": "json_schema", "json_schema": schema }),
            );
            if let Some(effort) = &self.settings.reasoning_effort {
                fields.insert("reasoning_effort".into(), json!(effort));
            }
        }
        body
    }

    async fn post(&self, body: &Value) -> Result<Completion, ModelError> {
        let mut response = self.send(body).await?;
        if let Some(wait) = wait_asked_for(&response).filter(|wait| *wait <= LONGEST_WAIT) {
            sleep(wait).await;
            response = self.send(body).await?;
        }
        let status = response.status();
        let bytes = http::body_within(response, MAX_REPLY_BYTES)
            .await?
            .ok_or(ModelError::CutOff)?;
        if status.is_success() {
            return serde_json::from_slice(&bytes).map_err(|_| ModelError::Malformed);
        }
        let refusal: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        Err(match refusal.pointer("/error/code").and_then(Value::as_str) {
            Some("content_filter") => ModelError::Filtered,
            _ => ModelError::Status(status.as_u16()),
        })
    }

    async fn send(&self, body: &Value) -> Result<Response, ModelError> {
        // Azure's older addresses carry their version as a query.
        let mut url = (*self.settings.url).clone();
        url.set_path(&format!("{}/chat/completions", url.path().trim_end_matches('/')));
        let request = || self.http.post(url.clone()).json(body);
        let sent = match (self.settings.auth, &self.key) {
            (LlmAuth::Entra, _) => {
                let tokens = &self.library.tenant().map_err(|_| ModelError::NoToken)?.tokens;
                let resource = self.library.config().microsoft.cloud.cognitive_services();
                tokens.send(resource, request).await.map_err(|_| ModelError::NoToken)?
            }
            (LlmAuth::Key, Some(key)) => {
                let key = key.expose_secret();
                request().bearer_auth(key).header("api-key", key).send().await
            }
            (LlmAuth::Key, None) => request().send().await,
        };
        Ok(sent?)
    }
}

fn wait_asked_for(response: &Response) -> Option<Duration> {
    if ![StatusCode::TOO_MANY_REQUESTS, StatusCode::SERVICE_UNAVAILABLE].contains(&response.status()) {
        return None;
    }
    let header = response.headers().get("retry-after-ms");
    let milliseconds = header.and_then(|value| value.to_str().ok()?.parse().ok());
    milliseconds
        .map(Duration::from_millis)
        .or_else(|| http::retry_after(response))
}
