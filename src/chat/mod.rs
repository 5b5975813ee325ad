//! A conversation with the bot on any chat platform: who is told what, where, and that it is sent once.

mod audience;
pub mod delivery;
mod experts;
mod inbox;
pub mod message;
mod platform;
mod recall;
mod rehearsal;
mod respond;
mod rooms;
pub mod wording;

use std::sync::Arc;

use self::audience::Audiences;
pub use self::{
    delivery::{platform_outbox::HISTORY, posted::where_posted},
    experts::{Ticket, TicketState},
    inbox::{Admission, Inbox},
    message::{
        card::{Action, Button, Card, CardPart, FieldName, Input, Press, PressResponse, RoomCard},
        envelope::{Address, Envelope, Framing},
        event::{Conversation, ConversationKind, Event, Incoming, Message, News, Sender, room_of},
        reply::{Body, Reply},
    },
    platform::{LiveMessage, Platform, Roster, SendError},
    rehearsal::{Rehearsed, rehearse},
    rooms::NamedRoom,
    wording::{
        phrases::{Locale, Phrase, Phrases, Words},
        small_talk::small_talk,
        suggestions::{Suggestion, suggestions},
        writer::Writer,
    },
};
use crate::{
    answer::Answerer,
    library::Library,
    store::{Front, Store},
};

/// Citewell on one chat platform.
pub struct Bot {
    pub answerer: Arc<Answerer>,
    platform: Arc<dyn Platform>,
    audiences: Audiences,
}

impl Bot {
    pub fn new(answerer: Arc<Answerer>, platform: Arc<dyn Platform>) -> Self {
        let audiences = Audiences::new(answerer.library.clone(), platform.clone());
        Self {
            answerer,
            platform,
            audiences,
        }
    }

    pub fn front(&self) -> Front {
        self.platform.front()
    }

    pub fn library(&self) -> &Library {
        &self.answerer.library
    }

    pub fn store(&self) -> &Store {
        &self.library().store
    }
}
