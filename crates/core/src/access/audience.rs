//! The people who would see a message.

use std::{collections::BTreeSet, sync::Arc};

use crate::{
    id::{GroupId, UserId},
    label::Ceiling,
};

#[derive(Clone, Debug, PartialEq)]
pub enum Person {
    /// Whoever runs a command on the server, and so has the files anyway.
    Operator,
    /// An enabled account of this tenant.
    Account {
        id: UserId,
        is_member: bool,
        groups: BTreeSet<GroupId>,
    },
    /// Stands for every member of the tenant, any of whom may join a public team.
    AnyMember,
    /// Anonymous, external, disabled, or not established.
    Unknown(Option<UserId>),
}

impl Person {
    pub fn id(&self) -> Option<UserId> {
        match self {
            Self::Account { id, .. } => Some(*id),
            Self::Unknown(id) => *id,
            Self::Operator | Self::AnyMember => None,
        }
    }
}

/// Where a message for an audience may be sent.
#[derive(Clone, Debug, PartialEq)]
pub enum Recipient {
    /// Nowhere: it goes back as the response to the request that asked.
    Caller,
    /// To one person, by their address on the chat platform.
    Person(String),
    /// To a chat or a channel, by its id.
    Room(String),
}

/// Everyone who would see a message. Never empty, since everything could be shown to nobody.
#[derive(Clone, Debug, PartialEq)]
pub struct Audience {
    people: Arc<[Person]>,
    ceiling: Ceiling,
    recipient: Recipient,
}

impl Audience {
    /// The person who made a request.
    pub fn alone(person: Person) -> Self {
        Self {
            people: [person].into(),
            ceiling: Ceiling::Unlimited,
            recipient: Recipient::Caller,
        }
    }

    /// One person on a chat platform.
    pub fn at_address(address: &str, person: Person) -> Self {
        Self {
            recipient: Recipient::Person(address.into()),
            ..Self::alone(person)
        }
    }

    /// The people in a room, who may be shown nothing above `ceiling`.
    pub fn room(id: &str, mut people: Vec<Person>, ceiling: Ceiling) -> Self {
        if people.is_empty() {
            people.push(Person::Unknown(None));
        }
        Self {
            people: people.into(),
            ceiling,
            recipient: Recipient::Room(id.into()),
        }
    }

    pub fn recipient(&self) -> &Recipient {
        &self.recipient
    }

    pub fn people(&self) -> &[Person] {
        &self.people
    }

    pub fn ceiling(&self) -> &Ceiling {
        &self.ceiling
    }
}
