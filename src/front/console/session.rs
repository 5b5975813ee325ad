//! Who is using the console, and what they may see and do. Roles are looked up for each request.

use std::sync::Arc;

use anyhow::Result;
use axum::{
    extract::{FromRequestParts, Request, State},
    http::{StatusCode, request::Parts},
    middleware::Next,
    response::{IntoResponse, Redirect},
};
use citewell_core::{
    access::{Audience, Person, Reader, decide},
    document::Document,
    id::{DocumentId, Fingerprint},
};
use maud::html;

use super::{
    Console,
    page::{Page, SECTIONS, notice},
    sign_in,
};
use crate::{
    config::Role,
    library::Library,
    microsoft::Detail,
    store::{Front, NewEntry, Outcome, SignedIn, Store},
};

/// Only [`require`] gives one to a page.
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
            name: library.store.name_of(id).await?,
            console,
            person,
            roles,
        })
    }

    pub fn library(&self) -> &Library {
        self.console.bot.library()
    }

    pub fn store(&self) -> &Store {
        &self.library().store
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
        self.store().record(&self.entry(what)).await
    }
}

pub(super) async fn require(
    State((console, role)): State<(Arc<Console>, Role)>,
    mut request: Request,
    next: Next,
) -> Page {
    let secret = sign_in::session_secret(request.headers()).to_owned();
    let Some(signed_in) = console.bot.store().session(&secret).await? else {
        return Ok(sign_in::signed_out(&console, "You are signed out."));
    };
    let Ok(session) = Session::of(console, signed_in).await else {
        let why = html! { p.lede { "The directory can't say just now which role you have. Try again shortly." } };
        return Ok(notice(
            StatusCode::SERVICE_UNAVAILABLE,
            "Microsoft Graph is unavailable",
            why,
        ));
    };
    if session.has(role) {
        request.extensions_mut().insert(session);
        return Ok(next.run(request).await);
    }
    let first_section = session.sections().next();
    Ok(match first_section {
        Some((_, address)) if request.uri().path() == "/" => Redirect::to(address).into_response(),
        _ => notice(
            StatusCode::FORBIDDEN,
            "That isn't open to you",
            html! {
                p.lede { "You aren't in a group whose role allows it. Whoever runs Citewell can add you to one." }
                @if let Some((name, address)) = first_section { a href=(address) { "Go to " (name) } }
                form method="post" action="/sign-out" { button { "Sign out" } }
            },
        ),
    })
}
