//! What goes into the audit.

use std::{fmt, time::Duration};

use citewell_core::id::{DocumentId, Fingerprint, LabelId, TurnId, UserId};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::{AsRefStr, Display, EnumString};

use super::audience::AudienceRecord;

/// A turn sends a reply where it was asked, and perhaps an aside to the asker alone.
#[derive(Clone, Copy, Debug, PartialEq, AsRefStr)]
#[strum(serialize_all = "lowercase")]
pub enum Part {
    Reply,
    Aside,
}

/// Names an audit entry, and the send and the posted answer that go with it. Ids sort by time.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct EntryId(pub(in crate::store) String);

impl EntryId {
    /// `attempt` counts the earlier sends of this part whose outcome is unknown. Each keeps its own entry.
    pub fn new(turn: TurnId, part: Part, attempt: usize) -> Self {
        let letter = if part == Part::Reply { 'a' } else { 'b' };
        Self(format!("{turn}{letter}{attempt}"))
    }

    /// For a turn that ends with nothing sent.
    pub fn of_silence(turn: TurnId) -> Self {
        Self(format!("{turn}c0"))
    }
}

impl fmt::Display for EntryId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, AsRefStr, Display, EnumString, strum::VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Outcome {
    Room,
    Private,
    /// Passages that may not answer the question.
    Closest,
    #[serde(rename = "none")]
    #[strum(serialize = "none")]
    NoAnswer,
    /// The room got the notice, and the asker an answer.
    Referred,
    Outage,
    /// A greeting, help, or a refusal: no search was made.
    Courtesy,
    /// The first sentences of an answer, ahead of its final message. Only entries from 0.2.0 and before have it.
    Streamed,
    /// The operator asked, rehearsed, exported or erased something.
    Operator,
    /// A step in asking an expert, or in keeping their answer.
    Expert,
    /// A policy in Purview kept the question from being searched.
    Blocked,
}

/// The front end through which a question came.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, AsRefStr, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Front {
    Teams,
    Mcp,
    Rest,
    Cli,
    Console,
}

/// The way that a message takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, AsRefStr, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Route {
    Room,
    /// The asker's 1:1 chat.
    Private,
    /// A message in a room that only the asker sees.
    Targeted,
}

/// A document as it was when it shaped an answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SourceRecord {
    pub document: DocumentId,
    pub source: String,
    pub path: String,
    pub version: Fingerprint,
    pub label_id: Option<LabelId>,
    pub label: Option<String>,
    /// Tells whether its readers are still the same. Absent in entries from before format 9.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub readers: Option<Fingerprint>,
}

/// A later edit of a message by recall.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Amendment {
    pub at: Timestamp,
    pub action: AmendmentKind,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum AmendmentKind {
    Recalled,
    /// Only in entries from format 1.
    Relabelled,
    /// The message should have been edited, and couldn't be.
    #[serde(rename = "out of reach")]
    #[strum(serialize = "out of reach")]
    OutOfReach,
}

/// The part of an audit entry that is stored as JSON.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub front: Front,
    pub route: Route,
    pub documents: Vec<SourceRecord>,
    pub reasons: Vec<String>,
    pub amendments: Vec<Amendment>,
    #[serde(default)]
    pub joins: Vec<Join>,
}

/// People who were found in a room after its answer was posted.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Join {
    pub at: Timestamp,
    #[serde(flatten)]
    pub who: AudienceRecord,
}

#[derive(Clone, Debug)]
pub struct NewEntry {
    pub id: EntryId,
    pub outcome: Outcome,
    pub took: Duration,
    pub asker: Option<UserId>,
    pub question: Option<String>,
    /// What was said, as plain text.
    pub reply: Option<String>,
    /// The id of the message that asked.
    pub activity: Option<String>,
    pub conversation: Option<String>,
    /// The id of the message that answered, if it has been posted already.
    pub message: Option<String>,
    /// Absent for the asker alone.
    pub audience: Option<AudienceRecord>,
    pub record: Record,
    /// If Purview is to be told of the answer: the thread that its question was in.
    pub purview_thread: Option<String>,
    /// Even with no answer, the question says nothing of what the organisation's documents lack.
    pub is_no_gap: bool,
}

impl NewEntry {
    /// Something that a person did, and that is no reply to a question.
    pub fn of_action(front: Front, outcome: Outcome, person: Option<UserId>, what: String) -> Self {
        let mut entry = Self::new(front, outcome, person);
        entry.message = Some(String::new());
        entry.record.reasons = vec![what];
        entry
    }

    /// A reply to one person, with nothing else yet known about it.
    pub fn new(front: Front, outcome: Outcome, asker: Option<UserId>) -> Self {
        Self {
            id: EntryId::new(TurnId::now(), Part::Reply, 0),
            outcome,
            took: Duration::ZERO,
            asker,
            question: None,
            reply: None,
            activity: None,
            conversation: None,
            message: None,
            audience: None,
            record: Record {
                front,
                route: Route::Private,
                documents: vec![],
                reasons: vec![],
                amendments: vec![],
                joins: vec![],
            },
            purview_thread: None,
            is_no_gap: false,
        }
    }
}
