//! What is kept of a room answer for as long as it can be recalled. It holds no text. This is a stored format.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    time::Duration,
};

use anyhow::Result;
use citewell_core::{
    access::Protection,
    id::{DocumentId, Fingerprint},
};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    answer::Answer,
    chat::{
        message::event::{Conversation, Incoming},
        wording::phrases::Locale,
    },
    store::{NewPostedAnswer, PostedAnswer},
};

#[derive(Clone, Serialize, Deserialize)]
pub struct Posted {
    pub conversation: Conversation,
    pub locale: Locale,
    pub at: Timestamp,
    /// In the order of the answer's own.
    pub sources: Vec<PostedSource>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct PostedSource {
    pub document: DocumentId,
    /// The last version of the document that is known to have had the answer's words.
    pub version: Fingerprint,
    /// The readers that those words last had, and the label that is on the message.
    pub protection: Protection,
    pub is_unread: bool,
    pub title: Fingerprint,
    /// See [`Answer::wording_from`].
    #[serde(default)]
    pub wording: Option<Vec<Fingerprint>>,
}

impl Posted {
    /// `shows_passages` is true if a citation opens the whole passage around its sentence.
    pub fn new(incoming: &Incoming, answer: &Answer, shows_passages: bool) -> Self {
        let sources = answer.sources.iter().map(|source| PostedSource {
            document: source.document,
            version: source.version.clone(),
            protection: source.protection.clone(),
            is_unread: source.is_unread,
            title: Fingerprint::of(&source.title),
            wording: answer.wording_from(source, shows_passages),
        });
        Self {
            conversation: incoming.conversation.clone(),
            locale: incoming.locale,
            at: Timestamp::now(),
            sources: sources.collect(),
        }
    }

    pub fn to_store(&self, answer: &Answer) -> Result<NewPostedAnswer> {
        Ok(NewPostedAnswer {
            room: self.conversation.membership().to_owned(),
            record: serde_json::to_string(self)?,
            answer: serde_json::to_string(answer)?,
        })
    }

    /// Some changes, such as a team becoming public, send no event. A room's answers fall due together, to share a roster.
    pub fn next_review(&self) -> Duration {
        const MONTH: i64 = 30 * 1440;
        let every: u64 = match Timestamp::now().duration_since(self.at).as_mins() {
            ..10 => 45,
            10..1440 => 15 * 60,
            1440..MONTH => 3600,
            _ => 6 * 3600,
        };
        let mut room = DefaultHasher::new();
        self.conversation.room().hash(&mut room);
        Duration::from_secs(every - Timestamp::now().as_second().unsigned_abs().wrapping_add(room.finish()) % every)
    }
}

/// When and where an answer was posted.
pub fn where_posted(due: &PostedAnswer) -> Result<String> {
    let posted = due.read::<Posted>()?;
    Ok(format!(
        "{} in {}",
        posted.at.strftime("%F %T UTC"),
        posted.conversation.id
    ))
}
