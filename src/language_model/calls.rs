//! The calls that are made for one question.

use std::{collections::HashMap, sync::Arc};

use citewell_core::id::Fingerprint;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use tokio::time::Instant;

use super::{completion::object_in, endpoint::Endpoint, error::ModelError, prompt::Prompt};

/// What the model has said for one message, so that a room and its asker share each call that is the same for both.
///
/// It isn't kept across messages, where a quick reply would show that somebody else had asked the same.
#[derive(Clone, Debug, Default)]
pub struct Memo(Arc<Mutex<Said>>);

#[derive(Debug, Default)]
struct Said {
    replies: HashMap<Fingerprint, String>,
    /// Once there is one, no new call is made, so that nobody waits twice for a model that is down.
    failure: Option<ModelError>,
}

#[derive(Clone)]
pub struct Calls {
    endpoint: Arc<Endpoint>,
    memo: Memo,
    deadline: Instant,
}

impl Calls {
    /// They end by `latest`, even if the settings allow more time.
    pub async fn begin(endpoint: Arc<Endpoint>, memo: Memo, latest: Option<Instant>) -> Self {
        // A message that has begun may finish, or its tokens would have been spent for nothing.
        let has_begun = !memo.0.lock().replies.is_empty();
        if !has_begun && !endpoint.has_tokens_left().await {
            memo.0.lock().failure = Some(ModelError::DailyLimit);
        }
        let allowed = Instant::now() + endpoint.time_allowed();
        Self {
            endpoint,
            memo,
            deadline: latest.map_or(allowed, |latest| latest.min(allowed)),
        }
    }

    pub async fn ask<T: DeserializeOwned>(&self, prompt: Prompt) -> Result<T, ModelError> {
        let key = Fingerprint::of(format!("{}{}", prompt.step, prompt.input));
        if let Some(known) = self.memo.0.lock().replies.get(&key) {
            return object_in(known);
        }
        if let Some(failure) = self.failure() {
            return Err(failure);
        }
        let text = self.endpoint.complete(&prompt, self.deadline).await?;
        let reply = object_in(&text);
        self.memo.0.lock().replies.insert(key, text);
        reply
    }

    /// Records why the local engine answers in the model's place.
    pub fn give_up(&self, cause: ModelError) {
        tracing::warn!(%cause, "the language model gave no answer, so the local engine does");
        metrics::counter!("citewell_llm_fallbacks_total", "cause" => cause.to_string()).increment(1);
        self.memo.0.lock().failure = Some(cause);
    }

    pub fn failure(&self) -> Option<ModelError> {
        self.memo.0.lock().failure
    }
}
