//! Who is using the console, and what they may see and do. Roles are looked up for each request.

use std::sync::Arc;

use anyhow::Result;
use axum::{
    extract::FromRequestParts,
    http::{StatusCode, request::Parts},
};
use citewell_core::{
    access::{Audience, Person, Reader, decide},
    document::Document,
    id::DocumentId,
};

use super::{Console, store::ConsoleStore};
use crate::{
    config::Role,
    library::{Confirmed, Library},
    microsoft::Detail,
    store::{Front, NewEntry, Outcome, SignedIn, SourceRecord},
};

const SECTIONS: [(&str, &str, Role); 10] = [
    ("Overview", "/", Role::Operator),
    ("Documents", "/documents", Role::Operator),
    ("Oversharing", "/oversharing", Role::Operator),
    ("Gaps", "/gaps", Role::Editor),
    ("Verified", "/verified", Role::Editor),
    ("Content", "/content", Role::Editor),
    ("Rooms", "/rooms", Role::Operator),
    ("Rehearse", "/rehearse", Role::Operator),
    ("Usage", "/usage", Role::Operator),
    ("Audit", "/audit", Role::Auditor),
];

/// Only `roles::require` gives one to a page.
#[derive(Clone)]
pub struct Session {
    pub(super) console: Arc<Console>,
    pub person: Person,
    pub name: Option<String>,
    roles: Vec<Role>,
}

impl<S: Sync> FromRequestParts<S> for Session {
    type Rejection = StatusCode;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, StatusCode> {
        parts.extensions.remove().ok_or(StatusCode::UNAUTHORIZED)
    }
}

impl Session {
    pub(super) async fn of(console: Arc<Console>, signed_in: SignedIn) -> Result<Self> {
        let SignedIn::As(id) = signed_in else {
            return Ok(Self {
                console,
                person: Person::Operator,
                name: None,
                roles: vec![Role::Operator],
            });
        };
        let library = console.bot.library();
        let person = library.tenant()?.directory.person(id, Detail::Groups).await?;
        let config = library.config();
        let grants = config.console.iter().flat_map(|console| console.grants());
        let roles = grants
            .filter(|(_, group)| Reader::Group(*group).admits(&person))
            .map(|(role, _)| role)
            .collect();
        Ok(Self {
            name: console.store.people.name_of(id).await?,
            console,
            person,
            roles,
        })
    }

    pub fn library(&self) -> &Library {
        self.console.bot.library()
    }

    pub fn store(&self) -> &ConsoleStore {
        &self.console.store
    }

    /// An operator has every role.
    pub fn has(&self, role: Role) -> bool {
        self.roles.contains(&role) || self.roles.contains(&Role::Operator)
    }

    /// The name and address of each section that they may open.
    pub fn sections(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        SECTIONS
            .into_iter()
            .filter(|(.., role)| self.has(*role))
            .map(|(name, address, _)| (name, address))
    }

    pub fn may_read(&self, document: &Document) -> bool {
        let protection = || self.library().snapshot().policy.protection(document);
        self.has(Role::Operator)
            || protection().is_ok_and(|protection| decide(&protection, &Audience::alone(self.person.clone())).is_ok())
    }

    /// As the bot decides it. A document whose permissions can't be read just now counts as hidden.
    pub async fn may_read_now(&self, id: DocumentId) -> bool {
        self.has(Role::Operator) || self.readable(id).await.is_some()
    }

    /// Whether they may see what was said from a document. An earlier version may have been for other eyes, unless its
    /// readers were the same.
    pub async fn may_see_what_was_said(&self, source: &SourceRecord) -> bool {
        self.has(Role::Operator)
            || self.readable(source.document).await.is_some_and(|now| {
                now.document.content.version == source.version
                    || Some(now.protection.readers.fingerprint()) == source.readers
            })
    }

    async fn readable(&self, id: DocumentId) -> Option<Confirmed> {
        let confirmed = self.library().confirm(id, None).await.ok().flatten();
        confirmed.filter(|confirmed| self.may_read(&confirmed.document))
    }

    /// The person whose rights apply to documents.
    pub fn reader(&self) -> Person {
        if self.has(Role::Operator) {
            Person::Operator
        } else {
            self.person.clone()
        }
    }

    /// An audit entry for something that they did.
    pub fn entry(&self, what: String) -> NewEntry {
        NewEntry::of_action(Front::Console, Outcome::Operator, self.person.id(), what)
    }

    pub async fn record(&self, what: String) -> Result<()> {
        self.store().audit_log.record(&self.entry(what)).await
    }
}
