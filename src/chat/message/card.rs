//! A card or a form, in no platform's terms. It never holds text from a document.

use std::collections::HashMap;

use citewell_core::{
    access::{Derived, Protection, Reader, Readers},
    id::{TicketId, VerifiedId},
};
use serde::{Deserialize, Serialize};

use crate::chat::wording::phrases::Phrase;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Card {
    pub parts: Vec<CardPart>,
    pub buttons: Vec<Button>,
}

/// All text is shown as it is written.
#[derive(Clone, Debug, Serialize)]
pub enum CardPart {
    Title(String),
    Text(String),
    Note(String),
    Problem(String),
    Field {
        name: FieldName,
        caption: String,
        value: String,
        input: Input,
    },
}

#[derive(Clone, Copy, Debug, Serialize, strum::AsRefStr)]
#[strum(serialize_all = "snake_case")]
pub enum FieldName {
    Question,
    Desk,
    Answer,
    Readers,
    Label,
    ReviewBy,
    RestsOn,
    Passage,
}

#[derive(Clone, Debug, Serialize)]
pub enum Input {
    Text,
    Date,
    /// Each value, and what it is called.
    Choice(Vec<(String, String)>),
}

#[derive(Clone, Debug, Serialize)]
pub struct Button {
    pub title: String,
    pub action: Action,
}

/// What a button does. The value comes back from the person's device, so it can't be trusted.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub enum Action {
    /// `form` identifies the form, so that pressing its button twice sends only one question.
    Ask {
        form: uuid::Uuid,
        /// The checksum of the desks that it offered.
        #[serde(default)]
        desks: u32,
    },
    Take {
        ticket: TicketId,
    },
    Decline {
        ticket: TicketId,
    },
    OpenAnswer {
        ticket: TicketId,
    },
    Answer {
        ticket: TicketId,
    },
    OpenReview {
        verified: VerifiedId,
    },
    Confirm {
        verified: VerifiedId,
        /// Of the answer as the form showed it.
        #[serde(default)]
        revision: u32,
    },
    Remove {
        verified: VerifiedId,
    },
}

impl Action {
    pub fn opens_dialog(self) -> bool {
        matches!(self, Self::OpenAnswer { .. } | Self::OpenReview { .. })
    }
}

/// A pressed button, with what was in the fields beside it.
pub struct Press {
    pub action: Action,
    pub fields: HashMap<String, String>,
}

impl Press {
    pub fn field(&self, name: FieldName) -> &str {
        self.fields.get(name.as_ref()).map_or("", String::as_str)
    }
}

/// What the person who pressed is shown, and nobody else.
pub enum PressResponse {
    Say(Phrase),
    /// In place of the card that was pressed. The phrase says the same where that can't be done.
    Replace(Card, Phrase),
    /// With its title.
    Dialog(Card, Phrase),
}

impl PressResponse {
    pub fn phrase(&self) -> Phrase {
        match self {
            Self::Say(phrase) | Self::Replace(_, phrase) | Self::Dialog(_, phrase) => *phrase,
        }
    }
}

/// A card for a desk's channel, with who may see it.
#[derive(Clone, Debug)]
pub struct RoomCard {
    pub card: Card,
    protection: Protection,
}

impl RoomCard {
    pub fn new(card: Card, reader: Reader) -> Self {
        Self {
            card,
            protection: Protection {
                readers: Readers::new([reader]),
                label: None,
            },
        }
    }
}

impl Derived for RoomCard {
    fn protections(&self) -> impl Iterator<Item = &Protection> {
        std::iter::once(&self.protection)
    }
}
