//! What a chat platform must do for the bot.

use std::time::Duration;

use anyhow::Result;
use async_trait::async_trait;
use citewell_core::id::UserId;

use super::message::{envelope::Envelope, event::Conversation};
use crate::store::{AudienceRecord, Front, NewFile, Part, Route};

/// A platform's endpoint must also call `Rooms::note_room_change` whenever a room's members may have changed.
#[async_trait]
pub trait Platform: Send + Sync {
    /// Its name in the store and the audit.
    fn front(&self) -> Front;

    /// Everyone who can see a message in a room. It must fail if it can't be sure.
    async fn roster(&self, conversation: &Conversation) -> Result<Roster>;

    /// The ways to reach one person from a room, best first.
    fn private_routes(&self, part: Part) -> &'static [Route];

    /// The id of the 1:1 chat with a person who is in `conversation`.
    async fn open_chat(&self, conversation: &Conversation, person: &str) -> Result<String, SendError>;

    /// Waits until the platform's rate limits allow a message. It comes before the last access check.
    async fn wait_to_post(&self, conversation: &str);

    /// Tries again only with a plainer form of a message that was refused. Gives the message's id, which may be empty.
    async fn post(&self, envelope: &Envelope<'_>) -> Result<String, SendError>;

    /// One attempt to post in a channel, as the start of a thread. Gives that thread and the message's id.
    async fn start_thread(&self, envelope: &Envelope<'_>) -> Result<(Conversation, String), SendError>;

    /// The id and name of each channel in the team that this one is in.
    async fn channels(&self, channel: &Conversation) -> Result<Vec<(String, String)>>;

    /// One attempt to replace a message in a room with a phrase or a card.
    async fn edit(&self, message: &str, envelope: &Envelope<'_>) -> Result<(), SendError>;

    /// One attempt to take an answer out of a room. `note` may take its place.
    async fn recall(&self, message: &str, note: &Envelope<'_>) -> Result<TakenBack, SendError>;

    /// Fetches a file that someone has sent.
    async fn download(&self, file: &NewFile) -> Result<Vec<u8>, DownloadError>;

    async fn show_typing(&self, _conversation: &Conversation) {}

    /// Shows `status` in a message that the reply can replace, if the platform has such messages.
    async fn start_live_message(&self, _status: &Envelope<'_>) -> Option<Box<dyn LiveMessage>> {
        None
    }
}

/// A status that is shown until the reply is ready.
#[async_trait]
pub trait LiveMessage: Send + Sync {
    /// As [`Platform::post`], but the message takes this one's place.
    async fn finish(&mut self, envelope: &Envelope<'_>) -> Result<String, SendError>;
}

/// The members of a room.
#[derive(Default)]
pub struct Roster {
    pub people: Vec<UserId>,
    /// Someone there has no object id.
    pub has_anonymous: bool,
    /// Any member of the tenant may join.
    pub is_open_to_members: bool,
}

impl From<AudienceRecord> for Roster {
    fn from(audience: AudienceRecord) -> Self {
        Self {
            people: audience.people.into_iter().collect(),
            has_anonymous: audience.unknown,
            is_open_to_members: audience.all_members,
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum SendError {
    /// Nothing was posted, and it may work later.
    #[error("the platform is busy or can't be reached: {why}")]
    Later { why: String, wait: Option<Duration> },
    /// It may or may not have been posted.
    #[error("the platform didn't say what became of it: {why}")]
    Unknown { why: String },
    /// Nothing was posted. `status` is as in HTTP. `message` is for telling cases apart, and is never logged.
    #[error("the platform refused it with {status} {code}")]
    Refused { status: u16, code: String, message: String },
}

/// Why work that ends in a message has failed. If the platform is the cause, that says when to try again.
#[derive(Debug, thiserror::Error)]
pub enum PostError {
    #[error(transparent)]
    Platform(#[from] SendError),
    #[error("{0:#}")]
    Failed(#[from] anyhow::Error),
}

pub enum DownloadError {
    /// Its address isn't the organisation's own.
    Elsewhere,
    Expired,
    TooLarge,
    /// It never has the address in it.
    Failed(anyhow::Error),
}

pub enum TakenBack {
    Now,
    /// An earlier attempt went through, or someone else has deleted the message.
    WasGone,
}

impl SendError {
    /// Of an edit or a deletion: the message is there, and the bot may not change it that way.
    pub fn refuses_the_change(&self) -> bool {
        matches!(
            self,
            Self::Refused {
                status: 400 | 403 | 405,
                ..
            }
        )
    }

    /// Whether another message to the same address might be taken.
    pub fn is_about_the_message(&self) -> bool {
        matches!(self, Self::Refused { status: 400 | 413, .. })
    }
}
