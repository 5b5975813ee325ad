//! The audit, filtered, a page at a time or exported whole.

use axum::{
    Form,
    body::Body,
    extract::{Query, State},
};
use futures_util::{StreamExt, stream};
use maud::{Markup, html};
use serde::Deserialize;

use super::{
    Shared,
    page::{self, Page, ROWS, address, choice, download, field, label_options, page, problem, table},
};
use crate::{
    label::Catalog,
    operator::{self, AuditQuery},
    store::{AuditEntry, AuditFilter, Front, Outcome},
};

#[derive(Default, Deserialize)]
pub struct Position {
    before: Option<String>,
    /// Set by the recall button.
    recalling: Option<String>,
}

pub async fn show(State(answerer): Shared, Query(query): Query<AuditQuery>, Query(position): Query<Position>) -> Page {
    let library = &answerer.library;
    let snapshot = answerer.library.snapshot();
    let found = async {
        library
            .store
            .audit(
                &AuditFilter {
                    before: position.before.clone(),
                    ..query.resolve(library).await?
                },
                ROWS + 1,
            )
            .await
    }
    .await;
    let [document, user, label, since, until] =
        [&query.document, &query.user, &query.label, &query.since, &query.until]
            .map(|value| value.as_deref().unwrap_or_default());
    let from = |before: &str| {
        address(
            "/audit",
            &[
                ("document", document),
                ("user", user),
                ("label", label),
                ("since", since),
                ("until", until),
                ("before", before),
            ],
        )
    };
    let content = html! {
        @if position.recalling.is_some() { ul.attention { li.good { "The answers are being taken back. Reload to see each one marked." } } }
        section.card {
            form.filters action="/audit" {
                (field("Document path", "document", "text", document))
                (field("Asked or could see it", "user", "text", user))
                (choice("Label", "label", label, label_options(&snapshot.policy.catalog)))
                (field("From", "since", "date", since))
                (field("To", "until", "date", until))
                button.primary { "Filter" }
                button formmethod="post" formaction="/audit/export" { "Export CSV" }
            }
            @match &found {
                Err(error) => (problem(error)),
                Ok(found) => {
                    (entries(found.get(..ROWS).unwrap_or(found), &snapshot.policy.catalog))
                    nav.pager aria-label="Pages" {
                        @if position.before.is_some() { a.button href=(from("")) { "Newest" } }
                        @if let Some(last) = found.get(ROWS - 1).filter(|_| found.len() > ROWS) { a.button href=(from(&last.id.to_string())) { "Older" } }
                    }
                }
            }
        }
    };
    page(
        "Audit",
        "Audit",
        "Every delivery, newest first: who asked, who could see it, and what it rested on.",
        content,
    )
}

pub async fn export(State(answerer): Shared, Form(query): Form<AuditQuery>) -> Page {
    let (Ok(filter), store) = (query.resolve(&answerer.library).await, answerer.library.store.clone()) else {
        return show(State(answerer), Query(query), Query(Position::default())).await;
    };
    operator::record(
        &store,
        Front::Console,
        format!("exported the audit with {}", serde_json::to_string(&query)?),
        None,
        vec![],
    )
    .await?;
    let pages = stream::try_unfold((store, filter), async |(store, mut filter)| {
        let Some(page) = store.audit_page(&mut filter).await? else {
            return Ok(None);
        };
        anyhow::Ok(Some((AuditEntry::csv(&page, false)?, (store, filter))))
    });
    download(
        "audit.csv",
        "text/csv; charset=utf-8",
        Body::from_stream(stream::iter([AuditEntry::csv(&[], true)]).chain(pages)),
    )
}

pub fn entries(entries: &[AuditEntry], catalog: &Catalog) -> Markup {
    table(
        &["When", "Outcome", "Question", "Could see it", "Sources"],
        entries.iter().map(|entry| row(entry, catalog)),
        "Nothing is on record.",
    )
}

fn row(entry: &AuditEntry, catalog: &Catalog) -> Markup {
    const PEOPLE_LISTED: usize = 20;
    let (tone, outcome) = match entry.outcome {
        Outcome::Room => ("good", "In the room"),
        Outcome::Private => ("good", "Privately"),
        Outcome::Referred => ("warn", "Neutral notice"),
        Outcome::Closest => ("warn", "Closest passages"),
        Outcome::NoAnswer => ("warn", "No answer"),
        Outcome::Outage => ("bad", "Outage"),
        Outcome::Courtesy => ("", "Small talk"),
        Outcome::Streamed => ("", "Streamed"),
        Outcome::Operator => ("", "Operator"),
        Outcome::Expert => ("", "Expert"),
    };
    html! {
        td { (page::time(entry.at)) div.muted { (entry.record.front.to_string()) } }
        td {
            span class={ "state " (tone) } { (outcome) }
            @for amendment in &entry.record.amendments { div.muted { strong { (amendment.action) } ": " (amendment.reason) } }
        }
        td {
            @if let Some(question) = &entry.question { (question) }
            @if let Some(asker) = entry.asker { div.muted { "asked by " a href={ "/audit?user=" (asker) } { (asker) } } }
            @for reason in &entry.record.reasons { div.muted { (reason) } }
        }
        td {
            @if entry.outcome == Outcome::Operator { "the operator" } @else {
                details {
                    summary { (entry.audience) @if entry.joined_later.is_some() { ", and more later" } }
                    @let everyone = entry.audience.people.iter().chain(entry.joined_later.iter().flat_map(|later| &later.people));
                    @for person in everyone.clone().take(PEOPLE_LISTED) { div { code { (person) } @if Some(*person) == entry.asker { " asked" } } }
                    @if everyone.count() > PEOPLE_LISTED { div.muted { "The export lists everyone." } }
                }
            }
        }
        td { (page::sources(&entry.record.documents, catalog)) }
    }
}
