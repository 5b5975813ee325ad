//! What a platform hands to the inbox. It waits there as JSON, so its shape is a stored format.

use std::collections::BTreeMap;

use citewell_core::id::{DocumentId, TicketId, UserId, VerifiedId};
use serde::{Deserialize, Serialize};

use crate::{
    answer::Answer,
    chat::wording::phrases::{Locale, Phrase},
};

/// Something that happened in a conversation. The platform has checked that it is genuine.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Incoming {
    /// The same for a redelivery.
    pub id: String,
    pub conversation: Conversation,
    pub sender: Sender,
    pub locale: Locale,
    pub event: Event,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Conversation {
    /// For a thread: the id of its room, a semicolon, and whatever names the thread.
    #[serde(rename = "conversation")]
    pub id: String,
    #[serde(rename = "room")]
    pub kind: ConversationKind,
    /// What else the platform needs to write there.
    #[serde(flatten)]
    pub routing: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ConversationKind {
    Personal,
    Chat,
    Channel { team: Option<String> },
}

/// The chat or channel that a conversation is in, without its thread.
pub fn room_of(conversation: &str) -> &str {
    conversation.split(';').next().unwrap_or_default()
}

impl Conversation {
    pub fn room(&self) -> &str {
        room_of(&self.id)
    }

    /// What a change of members applies to: in a team, that is every channel.
    pub fn membership(&self) -> &str {
        match &self.kind {
            ConversationKind::Channel { team: Some(team) } => team,
            _ => self.room(),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sender {
    /// The platform's own id for the person, which is good only for writing to them.
    pub address: String,
    pub id: Option<UserId>,
}

impl Sender {
    /// For what the bot says to a room unasked.
    pub fn nobody() -> Self {
        Self {
            address: String::new(),
            id: None,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Event {
    Message(Message),
    /// The question in a help channel's post, which didn't mention the bot.
    Post(String),
    /// A post that is left alone.
    Passed,
    /// A message that gets this phrase and no search.
    Declined {
        phrase: Phrase,
        is_targeted: bool,
    },
    Deleted,
    Installed,
    Uninstalled,
    /// Something to tell the sender in private, though they have asked nothing.
    News(News),
    /// A room answer that was recalled for its label, and is to be posted under the new one.
    Repost(Box<Answer>),
}

impl Event {
    pub fn is_targeted(&self) -> bool {
        matches!(
            self,
            Self::Message(Message { is_targeted: true, .. }) | Self::Declined { is_targeted: true, .. }
        )
    }

    /// Whether it holds something that its sender wrote or was told.
    pub fn has_words(&self) -> bool {
        matches!(
            self,
            Self::Message(_) | Self::Post(_) | Self::News(News::Offer(_)) | Self::Repost(_)
        )
    }

    pub fn declined(&self, phrase: Phrase) -> Self {
        match self {
            Self::Post(_) | Self::Passed => Self::Passed,
            _ => Self::Declined {
                phrase,
                is_targeted: self.is_targeted(),
            },
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Message {
    pub text: String,
    /// The start of a message that it quotes.
    pub quoted: Option<String>,
    /// What it quotes is known not to be the bot's own.
    #[serde(default)]
    pub quotes_a_person: bool,
    /// Only the asker and the bot can see it.
    pub is_targeted: bool,
    /// It has an attachment of any kind.
    pub has_file: bool,
    /// Those that wait in the store to be read.
    #[serde(default)]
    pub files: Vec<DocumentId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum News {
    /// The form for asking an expert, with this question in it.
    Offer(String),
    Delayed(TicketId),
    Closed(TicketId),
    ReviewDue(VerifiedId),
}
