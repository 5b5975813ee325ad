//! Who is allowed to read a document.

use std::{collections::BTreeSet, fmt, str::FromStr};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Person;
use crate::id::{Fingerprint, GroupId, UserId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Reader {
    Anyone,
    Members,
    Group(GroupId),
    User(UserId),
}

impl Reader {
    /// From entries with commas between them.
    pub fn list(entries: &str) -> Result<Vec<Self>, String> {
        let entries = entries.split([',', ';', '\n']).filter(|entry| !entry.trim().is_empty());
        entries.map(str::parse).collect()
    }

    pub fn admits(&self, person: &Person) -> bool {
        match (self, person) {
            (Self::Anyone, _) | (_, Person::Operator) | (Self::Members, Person::AnyMember) => true,
            (Self::Members, Person::Account { is_member, .. }) => *is_member,
            (Self::Group(group), Person::Account { groups, .. }) => groups.contains(group),
            (Self::User(user), Person::Account { id, .. }) => user == id,
            (_, Person::AnyMember | Person::Unknown(_)) => false,
        }
    }
}

impl FromStr for Reader {
    type Err = String;

    fn from_str(entry: &str) -> Result<Self, String> {
        let lower = entry.trim().to_lowercase();
        let reader = match lower.split_once(':') {
            None if lower == "anyone" => Some(Self::Anyone),
            None if lower == "members" => Some(Self::Members),
            Some(("group", id)) => id.parse().ok().map(Self::Group),
            Some(("user", id)) => id.parse().ok().map(Self::User),
            _ => None,
        };
        reader.ok_or_else(|| {
            format!("`{entry}` can't be in `readers`: write anyone, members, group:<object id> or user:<object id>")
        })
    }
}

impl fmt::Display for Reader {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Anyone => out.write_str("anyone"),
            Self::Members => out.write_str("members"),
            Self::Group(id) => write!(out, "group:{id}"),
            Self::User(id) => write!(out, "user:{id}"),
        }
    }
}

impl TryFrom<String> for Reader {
    type Error = String;

    fn try_from(entry: String) -> Result<Self, String> {
        entry.parse()
    }
}

impl From<Reader> for String {
    fn from(reader: Reader) -> Self {
        reader.to_string()
    }
}

/// One or more lists. A person must be admitted by some entry of every list, so a further list can only narrow.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Readers(BTreeSet<BTreeSet<Reader>>);

impl Readers {
    pub fn new(list: impl IntoIterator<Item = Reader>) -> Self {
        Self([list.into_iter().collect()].into())
    }

    pub fn narrowed(mut self, list: impl IntoIterator<Item = Reader>) -> Self {
        self.0.insert(list.into_iter().collect());
        self
    }

    pub fn admit(&self, person: &Person) -> bool {
        *person == Person::Operator
            || self
                .0
                .iter()
                .all(|list| list.iter().any(|reader| reader.admits(person)))
    }

    /// Whether these surely admit all whom `other` admits, whoever is in the groups.
    pub fn include(&self, other: &Self) -> bool {
        self.0
            .iter()
            .all(|list| list.contains(&Reader::Anyone) || other.0.iter().any(|narrower| narrower.is_subset(list)))
    }

    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of(self.to_string())
    }

    pub fn lists(&self) -> impl Iterator<Item = &BTreeSet<Reader>> {
        self.0.iter()
    }

    pub fn groups(&self) -> impl Iterator<Item = GroupId> + '_ {
        self.entries().filter_map(|reader| match reader {
            Reader::Group(id) => Some(id),
            _ => None,
        })
    }

    pub fn entries(&self) -> impl Iterator<Item = Reader> + '_ {
        self.0.iter().flatten().copied()
    }
}

impl fmt::Display for Readers {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let list = |list: &BTreeSet<Reader>| {
            if list.is_empty() {
                "nobody".into()
            } else {
                list.iter().join(" or ")
            }
        };
        self.0.iter().map(list).format("; and also ").fmt(out)
    }
}
