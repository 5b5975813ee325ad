//! A conversation with the bot on any chat platform: who is told what, where, and that it is sent once.

mod audience;
mod card;
mod envelope;
mod event;
mod experts;
mod inbox;
mod outbox;
mod phrases;
mod platform;
mod recall;
mod rehearsal;
mod reply;
mod repost;
mod respond;
mod rooms;
mod send;
mod small_talk;
mod stream;
mod suggestions;
mod turn;
mod writer;

use std::sync::Arc;

use self::audience::Audiences;
pub use self::{
    card::{Action, Button, Card, CardPart, FieldName, Input, Press, PressResponse, RoomCard},
    envelope::{Address, Envelope, Framing},
    event::{Conversation, ConversationKind, Event, Incoming, Message, Sender, room_of},
    experts::{News, Ticket, TicketState},
    inbox::{Admission, Inbox},
    outbox::HISTORY,
    phrases::{Locale, Phrase, Phrases, Words},
    platform::{LiveMessage, Platform, Roster, SendError},
    recall::where_posted,
    rehearsal::{Rehearsed, rehearse},
    reply::{Body, Reply},
    rooms::NamedRoom,
    small_talk::small_talk,
    suggestions::{Suggestion, suggestions},
    writer::Writer,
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
