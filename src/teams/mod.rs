//! The bot in Microsoft Teams: from a signed activity to a cleared, rendered and recorded reply.

mod activity;
mod connector;
mod endpoint;
mod event;
mod feedback;
mod inbox;
mod markdown;
mod pace;
mod recall;
mod render;
mod rooms;
mod send;
mod stream;
mod turn;
mod verify;

use std::sync::Arc;

use anyhow::Result;

use self::{connector::Connector, rooms::Rooms};
pub use self::{
    endpoint::{accept, routes},
    event::Verified,
    inbox::Inbox,
    recall::{OUT_OF_REACH, demand_recall, whereabouts},
    verify::bot_keys,
};
use crate::{
    access::Cleared,
    answer::{Answer, Answerer},
    batcher::Batcher,
    chat::Phrases,
    source::Library,
    store::{Delivery, Store},
};

pub struct Bot {
    answerer: Arc<Answerer>,
    connector: Connector,
    rooms: Rooms,
    phrases: Phrases,
    records: Batcher<Delivery, bool>,
}

impl Bot {
    pub fn new(answerer: Arc<Answerer>) -> Result<Self> {
        let library = &answerer.library;
        let connector = Connector::new(library.tenant()?, &library.config);
        let rooms = Rooms::new(library.config.microsoft.directory_cache());
        Ok(Self { connector, rooms, phrases: Phrases::load()?, records: Batcher::default(), answerer })
    }

    fn library(&self) -> &Library {
        &self.answerer.library
    }

    fn store(&self) -> &Store {
        &self.library().store
    }
}

/// The message that Teams would get for an answer, in English.
pub fn preview(answer: &Cleared<Answer>, card_citations: bool) -> serde_json::Value {
    let style = render::Style { cards: card_citations, ..render::Style::default() };
    render::answer(answer, &Phrases::english(), render::Framing::default(), style)
}
