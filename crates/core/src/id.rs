//! Identifiers. Each kind is a type of its own, so that one can't be passed for another.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, de};
use sha2::{Digest, Sha256};
use uuid::Uuid;

#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not a GUID, such as 11111111-2222-3333-4444-555555555555")]
pub struct NotAGuid(String);

macro_rules! guid {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
        pub struct $name(pub Uuid);

        impl FromStr for $name {
            type Err = NotAGuid;

            /// Takes any letter case, with or without braces.
            fn from_str(text: &str) -> Result<Self, NotAGuid> {
                Uuid::try_parse(text.trim()).map(Self).map_err(|_| NotAGuid(text.to_owned()))
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                String::deserialize(from)?.parse().map_err(de::Error::custom)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
                self.0.fmt(out)
            }
        }
    )*};
}

guid! {
    /// A Microsoft Entra tenant.
    TenantId;
    /// An app registration or a managed identity.
    ClientId;
    /// A person's Entra object id.
    UserId;
    /// A group's Entra object id.
    GroupId;
    /// A Purview sensitivity label. Unique only within its tenant.
    LabelId;
    /// A document. Random, so it says nothing about the document and survives renaming.
    DocumentId;
    /// A question that was sent to a desk.
    TicketId;
    /// An answer that an expert has given.
    VerifiedId;
}

/// One question or event and all that follows from it. As text, these sort by time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TurnId(Uuid);

impl TurnId {
    pub fn now() -> Self {
        Self(Uuid::now_v7())
    }

    /// Sorts before every turn that began at `time` or later.
    pub fn first_at(time: jiff::Timestamp) -> Self {
        Self(Uuid::from_u128(
            u128::try_from(time.as_millisecond()).unwrap_or(0) << 80,
        ))
    }
}

impl FromStr for TurnId {
    type Err = uuid::Error;

    fn from_str(text: &str) -> Result<Self, uuid::Error> {
        text.parse().map(Self)
    }
}

impl fmt::Display for TurnId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.simple().fmt(out)
    }
}

/// Identifies content: the first 128 bits of its SHA-256.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Fingerprint(String);

impl Fingerprint {
    pub fn of(content: impl AsRef<[u8]>) -> Self {
        Self(hex::encode(Sha256::digest(content).split_at(16).0))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// 256 random bits, as hexadecimal digits.
pub fn secret() -> anyhow::Result<String> {
    let mut random = [0; 32];
    getrandom::fill(&mut random)?;
    Ok(hex::encode(random))
}
