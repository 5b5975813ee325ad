//! Who could see a message, as the audit keeps it.

use std::{collections::BTreeSet, fmt};

use anyhow::Result;
use citewell_core::{
    access::{Audience, Person},
    id::{Fingerprint, UserId},
};
use serde::{Deserialize, Serialize};
use sqlx::AnyConnection;

use crate::store::json;

/// Everyone who could see a message.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct AudienceRecord {
    pub people: BTreeSet<UserId>,
    /// Also someone without an object id, or whom the roster didn't show.
    pub unknown: bool,
    /// Also every member of the tenant, since the team is public.
    pub all_members: bool,
}

impl fmt::Display for AudienceRecord {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let people = match self.people.len() {
            0 => None,
            1 => Some("1 person".to_owned()),
            count => Some(format!("{count} people")),
        };
        let others = [
            self.unknown.then(|| "unknown people".into()),
            self.all_members.then(|| "all members".into()),
        ];
        out.pad(
            &people
                .into_iter()
                .chain(others.into_iter().flatten())
                .collect::<Vec<_>>()
                .join(" and "),
        )
    }
}

impl AudienceRecord {
    pub fn of(audience: &Audience) -> Self {
        let people = audience.people();
        Self {
            people: people.iter().filter_map(Person::id).collect(),
            unknown: people.contains(&Person::Unknown(None)),
            all_members: people.contains(&Person::AnyMember),
        }
    }

    pub fn add(&mut self, other: &Self) {
        self.people.extend(&other.people);
        self.unknown |= other.unknown;
        self.all_members |= other.all_members;
    }

    pub fn without(&self, other: &Self) -> Self {
        Self {
            people: &self.people - &other.people,
            unknown: self.unknown && !other.unknown,
            all_members: self.all_members && !other.all_members,
        }
    }

    /// Stores it once, however many entries have it, and returns its id.
    pub(in crate::store) async fn save(&self, connection: &mut AnyConnection) -> Result<String> {
        let record = json(self)?;
        let id = Fingerprint::of(&record).as_str().to_owned();
        let insert = sqlx::query("INSERT INTO audience VALUES ($1, $2, $3) ON CONFLICT DO NOTHING")
            .bind(&id)
            .bind(&record)
            .bind(i64::try_from(record.len())?);
        if insert.execute(&mut *connection).await?.rows_affected() == 1 {
            let everyone = self.all_members.then(|| "*".to_owned());
            for person in self.people.iter().map(UserId::to_string).chain(everyone) {
                let insert = sqlx::query("INSERT INTO audience_member VALUES ($1, $2)");
                insert.bind(person).bind(&id).execute(&mut *connection).await?;
            }
        }
        Ok(id)
    }
}
