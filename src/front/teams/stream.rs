//! Teams' streaming messages.

use std::time::Duration;

use async_trait::async_trait;
use serde_json::json;
use tokio::time::Instant;

use super::{Teams, render};
use crate::chat::{Envelope, LiveMessage, Platform, SendError};

/// Teams ends a stream after two minutes.
const LIFETIME: Duration = Duration::from_secs(110);

pub struct Stream {
    teams: Teams,
    id: String,
    began: Instant,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Open,
    /// The asker pressed Stop.
    Stopped,
    /// The reply must be a message of its own. An edit might strip it of its label.
    Failed,
}

impl State {
    /// From what Teams said when it refused a step.
    fn after_refusal(message: &str) -> Self {
        let why = message.to_lowercase();
        if why.contains("cancel") || why.contains("already completed") {
            Self::Stopped
        } else {
            Self::Failed
        }
    }
}

impl Stream {
    pub async fn start(teams: Teams, status: &Envelope<'_>) -> Option<Self> {
        let began = Instant::now();
        let info = json!({ "type": "streaminfo", "streamType": "informative", "streamSequence": 1 });
        let typing = json!({
            "type": "typing", "text": render::status_text(status), "textFormat": "markdown", "entities": [info],
            "replyToId": status.framing.in_reply_to,
        });
        teams.wait_to_post(status.address().conversation()).await;
        let posted = teams.client.post(status.origin(), status.address(), typing).await;
        let id = posted.ok().filter(|id| !id.is_empty())?;
        Some(Self {
            teams,
            id,
            began,
            state: State::Open,
        })
    }

    pub fn id(&self) -> &str {
        &self.id
    }
}

#[async_trait]
impl LiveMessage for Stream {
    async fn finish(&mut self, envelope: &Envelope<'_>) -> Result<String, SendError> {
        let teams = &self.teams;
        if self.state == State::Open && self.began.elapsed() > LIFETIME {
            self.state = State::Failed;
        }
        if self.state == State::Open {
            let info = json!({ "type": "streaminfo", "streamId": self.id, "streamType": "final" });
            let post = |message| {
                teams.client.post(
                    envelope.origin(),
                    envelope.address(),
                    render::with_entity(message, info.clone()),
                )
            };
            // Teams answers 500 to a final message that has a card citation.
            match teams.in_any_form(envelope, render::Style::default(), post).await {
                Err(SendError::Refused {
                    status: 403 | 404,
                    message,
                    ..
                }) => self.state = State::after_refusal(&message),
                sent => return sent.map(|_| self.id.clone()),
            }
        }
        match self.state {
            State::Stopped => Ok(self.id.clone()),
            State::Open | State::Failed => teams.post(envelope).await,
        }
    }
}
