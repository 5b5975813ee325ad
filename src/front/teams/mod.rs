//! Microsoft Teams as a chat platform: its activities and their tokens, its rosters, its messages and its REST API.

mod activity;
mod authenticate;
mod card;
mod client;
mod endpoint;
mod feedback;
mod files;
mod markdown;
mod rate_limit;
mod recall;
mod render;
mod roster;
mod stream;
pub mod trial;

use std::sync::Arc;

use anyhow::Result;
use async_trait::async_trait;
use serde_json::{Value, json};

pub use self::{
    activity::Authenticated,
    authenticate::bot_keys,
    endpoint::{accept, routes},
};
use self::{
    client::Client,
    render::{Labels, Style},
    stream::Stream,
};
use crate::{
    chat::{
        Address, Body, Conversation, DownloadError, Envelope, Framing, LiveMessage, Platform, Roster, SendError,
        TakenBack,
    },
    config::Cloud,
    library::Library,
    store::{Front, NewFile, Part, People, Route},
};

#[derive(Clone)]
pub struct Teams {
    library: Arc<Library>,
    people: People,
    client: Arc<Client>,
}

impl Teams {
    pub fn new(library: Arc<Library>, people: People) -> Result<Self> {
        let client = Arc::new(Client::new(library.tenant()?, &library.config()));
        Ok(Self {
            library,
            people,
            client,
        })
    }

    /// Sends the message, and plainer or smaller forms of it for as long as Teams finds it malformed or too large.
    async fn in_any_form<T, F>(
        &self,
        envelope: &Envelope<'_>,
        mut style: Style,
        send: impl Fn(Value) -> F,
    ) -> Result<T, SendError>
    where
        F: Future<Output = Result<T, SendError>>,
    {
        loop {
            let message = render::message(envelope, style);
            let result = send(message.clone()).await;
            let differs = |other: &Style| render::message(envelope, *other) != message;
            let next = match &result {
                Err(SendError::Refused { status: 400, .. }) => style.plainer().find(differs),
                Err(SendError::Refused { status: 413, .. }) => style.smaller().find(differs),
                _ => None,
            };
            let Some(next) = next else {
                if result.is_ok() && style.labels != Labels::All {
                    tracing::warn!(labels = ?style.labels, "Teams took the message only with plainer labels");
                    metrics::counter!("citewell_label_failures_total", "cause" => "ladder").increment(1);
                }
                return result;
            };
            style = next;
            self.wait_to_post(envelope.address().conversation()).await;
        }
    }
}

#[async_trait]
impl Platform for Teams {
    fn front(&self) -> Front {
        Front::Teams
    }

    async fn roster(&self, conversation: &Conversation) -> Result<Roster> {
        self.fetch_roster(conversation).await
    }

    fn private_routes(&self, part: Part) -> &'static [Route] {
        match (self.library.config().microsoft.cloud, part) {
            (Cloud::Public, Part::Reply) => &[Route::Targeted, Route::Private],
            (Cloud::Public, Part::Aside) => &[Route::Private, Route::Targeted],
            // In the other clouds nobody has shown that a targeted message stays private.
            _ => &[Route::Private],
        }
    }

    async fn open_chat(&self, conversation: &Conversation, person: &str) -> Result<String, SendError> {
        self.client.open_chat(conversation, person).await
    }

    async fn wait_to_post(&self, conversation: &str) {
        self.client.rate_limit.write_to(conversation).await;
    }

    async fn post(&self, envelope: &Envelope<'_>) -> Result<String, SendError> {
        let style = Style {
            cards: self.library.config().teams.card_citations,
            ..Style::default()
        };
        self.in_any_form(envelope, style, |message| {
            self.client.post(envelope.origin(), envelope.address(), message)
        })
        .await
    }

    async fn start_thread(&self, envelope: &Envelope<'_>) -> Result<(Conversation, String), SendError> {
        self.client
            .start_thread(envelope.origin(), render::message(envelope, Style::default()))
            .await
    }

    async fn channels(&self, channel: &Conversation) -> Result<Vec<(String, String)>> {
        self.fetch_channels(channel).await
    }

    async fn edit(&self, id: &str, envelope: &Envelope<'_>) -> Result<(), SendError> {
        self.wait_to_post(envelope.address().conversation()).await;
        let mut message = render::message(envelope, Style::default());
        if matches!(envelope.body(), Body::Phrase(_)) {
            message = render::without_citations(message);
        }
        self.client.put(envelope.origin(), id, message).await
    }

    async fn download(&self, file: &NewFile) -> Result<Vec<u8>, DownloadError> {
        self.download_file(file).await
    }

    async fn recall(&self, message: &str, note: &Envelope<'_>) -> Result<TakenBack, SendError> {
        self.take_back(message, note).await
    }

    async fn show_typing(&self, conversation: &Conversation) {
        self.wait_to_post(&conversation.id).await;
        let address = Address::Room {
            conversation: conversation.id.clone(),
        };
        self.client
            .post(conversation, &address, json!({ "type": "typing" }))
            .await
            .ok();
    }

    async fn start_live_message(&self, status: &Envelope<'_>) -> Option<Box<dyn LiveMessage>> {
        Some(Box::new(Stream::start(self.clone(), status).await?))
    }
}

/// The message that Teams would get.
pub fn preview(body: &Body, route: Route, framing: Framing, card_citations: bool) -> Value {
    let style = Style {
        cards: card_citations,
        ..Style::default()
    };
    render::body(body, route, framing, style)
}
