//! A conversation with the bot on any chat platform: who is told what, where, and that it is sent once.

mod alerts;
mod audience;
mod bot;
mod delivery;
mod dropped;
mod experts;
mod handle;
mod help_channel;
mod inbox;
mod message;
mod platform;
mod recall;
mod rehearsal;
mod respond;
mod rooms;
mod store;
mod wording;

pub use self::{
    bot::Bot,
    delivery::{platform_outbox::HISTORY, posted::where_posted},
    experts::{Ticket, TicketState},
    help_channel::Overheard,
    inbox::{Admission, Inbox},
    message::{
        card::{Action, Button, Card, CardPart, FieldName, Input, Press, PressResponse, RoomCard},
        envelope::{Address, Envelope, Framing},
        event::{Conversation, ConversationKind, Event, Incoming, Message, News, Sender, room_of},
        reply::{Body, Reply},
    },
    platform::{DownloadError, LiveMessage, Platform, Roster, SendError, TakenBack},
    rehearsal::{RealRoom, Rehearsed, rehearse},
    rooms::NamedRoom,
    store::ChatStore,
    wording::{
        phrases::{Locale, Phrase, Phrases, Words},
        small_talk::small_talk,
        suggestions::{Suggestion, suggestions},
        writer::Writer,
    },
};
