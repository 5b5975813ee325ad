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
    id::{DocumentId, Fingerprint},
};

use super::{Console, store::ConsoleStore};
use crate::{
    config::Role,
    library::Library,
    microsoft::Detail,
    store::{Front, NewEntry, Outcome, SignedIn},
};

const SECTIONS: [(&str, &str, Role); 8] = [
    ("Overview", "/", Role::Operator),
    ("Documents", "/documents", Role::Operator),
    ("Oversharing", "/oversharing", Role::Operator),
    ("Gaps", "/gaps", Role::Editor),
    ("Verified", "/verified", Role::Editor),
    ("Rooms", "/rooms", Role::Operator),
    ("Rehearse", "/rehearse", Role::Operator),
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
    pub async fn may_read_now(&self, id: DocumentId, version: Option<&Fingerprint>) -> bool {
        if self.has(Role::Operator) {
            return true;
        }
        let confirmed = self.library().confirm(id, version).await.ok().flatten();
        confirmed.is_some_and(|confirmed| self.may_read(&confirmed.document))
    }

    /// An audit entry for something that they did.
    pub fn entry(&self, what: String) -> NewEntry {
        NewEntry::of_action(Front::Console, Outcome::Operator, self.person.id(), what)
    }

    pub async fn record(&self, what: String) -> Result<()> {
        self.store().audit_log.record(&self.entry(what)).await
    }
}
