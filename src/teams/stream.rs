//! In a personal chat, a slow answer shows a status, and then any checked sentences that carry no label.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::{
    sync::watch,
    time::{Instant, sleep_until, timeout},
};

use super::{
    connector::{Address, Failure},
    render,
    turn::Turn,
};
use crate::{
    access::Cleared,
    answer::Answer,
    chat::Phrase,
    store::{Delivery, Front, Outcome},
};

const SLOW: Duration = Duration::from_secs(2);
const BETWEEN_UPDATES: Duration = Duration::from_secs(1);
/// Teams ends a stream after two minutes.
const LIFETIME: Duration = Duration::from_secs(110);

pub enum Stream {
    None,
    Open {
        id: String,
        began: Instant,
    },
    /// It can only be replaced by an edit.
    Expired {
        id: String,
    },
    /// The asker pressed Stop.
    Stopped {
        id: String,
    },
}

impl Stream {
    /// What becomes of a stream when Teams refuses a step of it.
    fn refused(id: String, message: &str) -> Self {
        match message.to_lowercase() {
            why if why.contains("cancel") || why.contains("already completed") => Self::Stopped { id },
            why if why.contains("exceeded streaming time") || why.contains("previously streamed") => {
                Self::Expired { id }
            }
            _ => Self::None,
        }
    }
}

impl Turn<'_> {
    /// Streams until the sender of `written` is dropped, which is when the answer is ready.
    pub async fn stream(&self, mut written: watch::Receiver<Option<Cleared<Answer>>>) -> Stream {
        if self.is_resumed || matches!(timeout(SLOW, written.changed()).await, Ok(Err(_))) {
            return Stream::None;
        }
        let words = self.bot.phrases.spoken_in(self.activity.locale);
        let (began, status) = (Instant::now(), words.say(Phrase::Searching));
        let id = match self
            .step(&status, json!({ "type": "streaminfo", "streamType": "informative", "streamSequence": 1 }))
            .await
        {
            Ok(id) if !id.is_empty() => id,
            _ => return Stream::None,
        };
        let (mut sequence, mut next) = (1, began + BETWEEN_UPDATES);
        written.mark_changed();
        while written.changed().await.is_ok() {
            sleep_until(next).await;
            let Some(answer) = written.borrow_and_update().clone() else { continue };
            if written.has_changed().is_err() || (sequence == 1 && !self.record_stream(&answer, &id).await) {
                break;
            }
            (sequence, next) = (sequence + 1, Instant::now() + BETWEEN_UPDATES);
            let info =
                json!({ "type": "streaminfo", "streamId": id, "streamType": "streaming", "streamSequence": sequence });
            if let Err(Failure::Refused { message, .. }) = self.step(&render::text(&answer, &words), info).await {
                return Stream::refused(id, &message);
            }
        }
        sleep_until(next).await;
        Stream::Open { id, began }
    }

    async fn step(&self, text: &str, info: Value) -> Result<String, Failure> {
        let typing = json!({ "type": "typing", "text": text, "textFormat": "markdown", "entities": [info], "replyToId": self.activity.id });
        self.bot.connector.pace.write_to(&self.activity.place.conversation).await;
        self.bot.connector.post(&self.activity.place, &self.here(), typing).await
    }

    /// Streamed text stays on screen even if no final message follows, so it has a record of its own.
    async fn record_stream(&self, answer: &Answer, id: &str) -> bool {
        let mut delivery = Delivery::new(Front::Teams, Outcome::Streamed, self.activity.sender.id);
        delivery.conversation = Some(self.activity.place.conversation.clone());
        delivery.record.documents = answer.records();
        delivery.record.reasons.push(format!("streamed into message {id}"));
        self.bot.store().record(&delivery).await.is_ok() && self.bot.store().confirm(&delivery.id, "").await.is_ok()
    }

    /// One attempt to post a message, as the end of the stream if there is one. Gives its id.
    pub async fn transmit(&self, address: &Address, message: Value, stream: &mut Stream) -> Result<String, Failure> {
        let (connector, place) = (&self.bot.connector, &self.activity.place);
        if let Stream::Open { id, began } = stream {
            let id = id.clone();
            let last = render::with_entity(
                message.clone(),
                json!({ "type": "streaminfo", "streamId": id, "streamType": "final" }),
            );
            *stream = match began.elapsed() > LIFETIME {
                true => Stream::Expired { id },
                false => match connector.post(place, address, last).await {
                    Err(Failure::Refused { status: 403 | 404, message, .. }) => Stream::refused(id, &message),
                    sent => return sent.map(|_| id),
                },
            };
        }
        match stream {
            Stream::Stopped { id } => Ok(id.clone()),
            Stream::Expired { id } => match connector.put(place, id, &message).await {
                Err(Failure::Refused { status: 403 | 404, .. }) => connector.post(place, address, message).await,
                edited => edited.map(|()| id.clone()),
            },
            Stream::None | Stream::Open { .. } => connector.post(place, address, message).await,
        }
    }
}
