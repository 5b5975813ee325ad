//! A message with its address. A platform sends nothing else, and an answer fits only the address that it was cleared for.

use citewell_core::access::Recipient;

use super::{
    event::{Conversation, room_of},
    reply::Body,
};
use crate::{
    answer::Caveats,
    chat::wording::{
        phrases::{Locale, Phrase, Phrases},
        writer::Writer,
    },
    config::Identity,
    store::Route,
};

#[derive(Clone, Debug, PartialEq)]
pub enum Address {
    Room {
        conversation: String,
    },
    /// The 1:1 chat with a person.
    Private {
        conversation: String,
        person: String,
    },
    /// In a room, but for one person's eyes.
    Targeted {
        conversation: String,
        person: String,
    },
}

impl Address {
    pub fn conversation(&self) -> &str {
        match self {
            Self::Room { conversation } | Self::Private { conversation, .. } | Self::Targeted { conversation, .. } => {
                conversation
            }
        }
    }

    pub fn route(&self) -> Route {
        match self {
            Self::Room { .. } => Route::Room,
            Self::Private { .. } => Route::Private,
            Self::Targeted { .. } => Route::Targeted,
        }
    }

    fn recipient(&self) -> Recipient {
        match self {
            Self::Room { conversation } => Recipient::Room(room_of(conversation).to_owned()),
            Self::Private { person, .. } | Self::Targeted { person, .. } => Recipient::Person(person.clone()),
        }
    }
}

/// What a message says besides its body.
#[derive(Clone, Copy, Default)]
pub struct Framing<'a> {
    pub locale: Locale,
    pub bot: Identity<'a>,
    pub caveats: Caveats,
    /// A policy warns the asker of what their question says.
    pub is_warned: bool,
    /// There is a desk to send a question to.
    pub offers_expert: bool,
    pub lead: Option<Phrase>,
    /// Its buttons are those of an answer to a help channel's post.
    pub asks_if_solved: bool,
    /// The question, when it was asked in a room and is answered to the asker alone.
    pub asked_elsewhere: Option<&'a str>,
    /// The question, when the message may offer buttons.
    pub buttons_for: Option<&'a str>,
    /// The id of the message that it replies to.
    pub in_reply_to: Option<&'a str>,
}

pub struct Envelope<'a> {
    origin: &'a Conversation,
    address: &'a Address,
    body: &'a Body,
    pub framing: Framing<'a>,
}

#[derive(Debug, thiserror::Error)]
#[error("the answer was cleared for another address")]
pub struct WrongAddress;

impl<'a> Envelope<'a> {
    /// `origin` is the conversation in which the bot was asked.
    pub fn new(
        origin: &'a Conversation,
        address: &'a Address,
        body: &'a Body,
        framing: Framing<'a>,
    ) -> Result<Self, WrongAddress> {
        match body {
            Body::Answer(answer) if *answer.audience().recipient() != address.recipient() => Err(WrongAddress),
            Body::RoomCard(card) if *card.audience().recipient() != address.recipient() => Err(WrongAddress),
            Body::Card(_) if address.route() != Route::Private => Err(WrongAddress),
            _ => Ok(Self {
                origin,
                address,
                body,
                framing,
            }),
        }
    }

    /// What it says, for the audit. A card's own entry says what it was.
    pub fn plain_text(&self) -> Option<String> {
        let Framing {
            locale,
            bot,
            offers_expert,
            caveats,
            ..
        } = self.framing;
        let words = Phrases::of(locale);
        let writer = Writer::plain(&words)
            .speaking_as(bot)
            .offering_expert(offers_expert)
            .noting(caveats);
        match (self.body, self.address) {
            (Body::Answer(answer), _) => Some(writer.reply(answer)),
            (Body::Nothing, Address::Room { .. }) => Some(writer.nothing(Phrase::RoomNotice)),
            (Body::Nothing, _) => Some(writer.nothing(Phrase::NoAnswer)),
            (Body::Busy, _) => Some(writer.phrase(Phrase::TooFast)),
            (Body::Outage, _) => Some(writer.phrase(Phrase::Outage)),
            (Body::Phrase(phrase), _) => Some(writer.phrase(*phrase)),
            (Body::Card(_) | Body::RoomCard(_), _) => None,
        }
    }

    pub fn origin(&self) -> &Conversation {
        self.origin
    }

    pub fn address(&self) -> &Address {
        self.address
    }

    pub fn body(&self) -> &Body {
        self.body
    }
}

#[cfg(test)]
mod tests {
    use citewell_core::{
        access::{Audience, Person, clear},
        label::Ceiling,
    };

    use super::*;
    use crate::{answer::testing, chat::message::event::ConversationKind};

    #[test]
    fn an_answer_fits_only_the_address_that_it_was_cleared_for() {
        let origin = Conversation {
            id: "room".into(),
            kind: ConversationKind::Chat,
            routing: [].into(),
        };
        let addresses = [
            Address::Room {
                conversation: "room;thread".into(),
            },
            Address::Room {
                conversation: "other room".into(),
            },
            Address::Private {
                conversation: "chat".into(),
                person: "kim".into(),
            },
            Address::Targeted {
                conversation: "room".into(),
                person: "kim".into(),
            },
            Address::Targeted {
                conversation: "room".into(),
                person: "lee".into(),
            },
        ];
        let fits = |audience: Audience| {
            let body = Body::Answer(clear(testing::answer(), &audience).unwrap());
            addresses
                .each_ref()
                .map(|address| Envelope::new(&origin, address, &body, Framing::default()).is_ok())
        };
        assert_eq!(
            fits(Audience::room("room", vec![Person::Operator], Ceiling::Unlimited)),
            [true, false, false, false, false]
        );
        assert_eq!(
            fits(Audience::at_address("kim", Person::Operator)),
            [false, false, true, true, false]
        );
        assert_eq!(fits(Audience::alone(Person::Operator)), [false; 5]);
    }
}
