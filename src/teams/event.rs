//! What an activity comes down to. This is what waits in the inbox, so its shape is a stored format.

use serde::{Deserialize, Serialize};

use super::activity::Activity;
use crate::{
    chat::{Locale, Phrase},
    config::SecureUrl,
    http::is_loopback,
    id::UserId,
};

/// An activity that is known to come from Teams, for this tenant.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Verified {
    pub(super) id: String,
    pub(super) place: Place,
    pub(super) sender: Sender,
    pub(super) locale: Locale,
    pub(super) event: Event,
}

impl Verified {
    /// For the demo alone: takes an activity with no token, as long as its replies stay on this machine.
    pub(crate) fn unsigned_on_loopback(json: serde_json::Value) -> Option<Self> {
        let activity: Activity = serde_json::from_value(json).ok()?;
        let service_url = SecureUrl::try_from(activity.service_url.clone()).ok().filter(|url| is_loopback(url))?;
        Some(activity.into_verified(service_url))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Place {
    pub service_url: SecureUrl,
    /// In a channel, with the thread.
    pub conversation: String,
    pub room: Room,
    /// How Teams addresses the bot.
    pub bot: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Room {
    Personal,
    Chat,
    Channel { team: Option<String> },
}

impl Place {
    /// The chat or channel, without the thread.
    pub fn room_id(&self) -> &str {
        self.conversation.split(';').next().unwrap_or_default()
    }

    /// What a change of members applies to: in a team, that is every channel.
    pub fn membership(&self) -> &str {
        match &self.room {
            Room::Channel { team: Some(team) } => team,
            _ => self.room_id(),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sender {
    /// Teams' own id for the person, which is good only for writing to them.
    pub address: String,
    pub id: Option<UserId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Event {
    Message(Message),
    /// A message that gets this phrase and no search.
    Declined {
        phrase: Phrase,
        is_targeted: bool,
    },
    Deleted,
    Installed,
    Uninstalled,
    RoomChanged,
    FeedbackForm(Reaction),
    Feedback {
        reaction: Reaction,
        comment: String,
        message: String,
    },
    UnknownInvoke,
    Ignored,
}

impl Event {
    pub fn is_targeted(&self) -> bool {
        matches!(self, Self::Message(Message { is_targeted: true, .. }) | Self::Declined { is_targeted: true, .. })
    }

    pub fn declined(&self, phrase: Phrase) -> Self {
        Self::Declined { phrase, is_targeted: self.is_targeted() }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Message {
    pub text: String,
    /// The start of a message that it quotes.
    pub quoted: Option<String>,
    /// Only the asker and the bot can see it.
    pub is_targeted: bool,
    pub has_file: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reaction {
    Like,
    Dislike,
}
