//! One document: its label, its readers, its text and the answers that cited it.

use std::{collections::HashMap, time::Duration};

use anyhow::Context;
use axum::{
    extract::{Path, Query},
    http::StatusCode,
    response::{IntoResponse, Redirect},
};
use citewell_core::{
    access::{Audience, Person, Reader},
    document::{Document, Placement},
    id::DocumentId,
    text::counted,
    version::Profile,
};
use futures_util::future::try_join_all;
use itertools::Itertools;
use maud::{Markup, html};
use strum::VariantArray;
use tokio::time::{Instant, sleep};

use super::{
    audit,
    documents::{Paging, state},
    page::{self, Page, ROWS, address, card, notice, page, pager},
    session::Session,
};
use crate::{
    front::operator::{self, ago},
    library::{Explanation, Snapshot},
    store::{AuditFilter, Outcome, StoredDocument},
};

const LATEST_ANSWERS: usize = 10;
const READERS_NAMED: usize = 40;
/// The button waits this long, so that the next page can mostly say how it went.
const RECALL_TIME: Duration = Duration::from_secs(3);

pub async fn show(session: Session, Path(id): Path<String>, Query(paging): Query<Paging>) -> Page {
    let store = session.store();
    let snapshot = session.library().snapshot();
    let id = id.parse().unwrap_or(DocumentId(uuid::Uuid::nil()));
    let Some(stored) = store.documents.document(id).await? else {
        return Ok(notice(
            StatusCode::NOT_FOUND,
            "No such document",
            html! { a href="/documents" { "Search the documents" } },
        ));
    };
    let document = &stored.document;
    let posted = store.posted.count_posted_from(id).await?;
    let answers = store
        .audit
        .audit(
            &AuditFilter {
                documents: vec![id],
                outcomes: Outcome::VARIANTS
                    .iter()
                    .copied()
                    .filter(|outcome| *outcome != Outcome::Operator)
                    .collect(),
                ..AuditFilter::default()
            },
            LATEST_ANSWERS,
        )
        .await?;
    let passages: Vec<_> = store
        .documents
        .passages(id)
        .await?
        .into_iter()
        .skip(paging.skip().try_into()?)
        .take(ROWS + 1)
        .collect();
    let profile = session
        .library()
        .profile_for(document, &Audience::alone(Person::Operator))
        .await?;
    let lists = snapshot.policy.explain(document).lists;
    let readers = lists
        .iter()
        .flat_map(|(list, _)| list)
        .copied()
        .unique()
        .take(READERS_NAMED)
        .collect_vec();
    let found = try_join_all(
        readers
            .iter()
            .map(|reader| operator::name_of(session.library(), &session.store().people, *reader)),
    )
    .await?;
    let names = readers
        .into_iter()
        .zip(found)
        .filter_map(|(reader, name)| Some((reader, name?)))
        .collect();
    let content = html! {
        (card("Label and readers", facts(&stored, &profile, &snapshot, &names)))
        (card("Answers that rest on it", html! {
            (audit::entries(&session, &answers).await?)
            @if answers.len() == LATEST_ANSWERS { a href=(address("/audit", &[("document", &document.path), ("source", &document.source)])) { "All of them, in the audit" } }
            @if posted > 0 {
                form.stack method="post" action={ "/documents/" (id) "/recall" } {
                    label { input type="checkbox" required; "Replace each with a neutral note. This can't be undone." }
                    button.danger { "Recall " (counted(posted, "room answer")) }
                }
            }
        }))
        (card("Passages", html! {
            @if !document.content.unread.is_empty() { p.muted { "Not read: " (document.content.unread.join(", ")) "." } }
            @for passage in passages.iter().take(ROWS) { (page::passage(passage)) }
            @if passages.is_empty() { p.empty { "Citewell has no text from it." } }
            (pager(paging.page, passages.len() > ROWS, |page| format!("/documents/{id}?page={page}")))
        }))
    };
    page(
        &session,
        "Documents",
        &document.title(),
        &format!("{} in {}", operator::place_of(document), document.source),
        content,
    )
}

pub async fn recall(session: Session, Path(id): Path<DocumentId>) -> Page {
    let store = session.store();
    let Document { path, source, .. } = store
        .documents
        .document(id)
        .await?
        .context("There is no such document.")?
        .document;
    session.record(format!("demanded the recall of {path}")).await?;
    store.posted.demand_recall(id).await?;
    let deadline = Instant::now() + RECALL_TIME;
    while Instant::now() < deadline
        && store
            .posted
            .answers_posted_from(id)
            .await?
            .iter()
            .any(|answer| answer.failure.is_none())
    {
        sleep(Duration::from_millis(200)).await;
    }
    Ok(Redirect::to(&address(
        "/audit",
        &[("document", &path), ("source", &source), ("recalling", &id.to_string())],
    ))
    .into_response())
}

fn facts(stored: &StoredDocument, profile: &Profile, snapshot: &Snapshot, names: &HashMap<Reader, String>) -> Markup {
    let policy = &snapshot.policy;
    let document = &stored.document;
    let placement = policy.place(&stored.document);
    let Explanation { label, lists } = policy.explain(document);
    // Old grants are read again before they are used, and the sync backdates those that it can't vouch for.
    let are_grants_due = stored.grants_at + snapshot.config.microsoft.directory_cache() < jiff::Timestamp::now();
    html! {
        @if let Placement::Held(hold) = &placement {
            ul.attention { li.warn { "It is held, because " (hold) ". " (hold.reason.remedy()) } }
        }
        dl.facts {
            dt { "State" } dd { (state(document, snapshot)) }
            dt { "Status" } dd { (profile) }
            @if let Some(day) = document.content.markers.review { dt { "Next review" } dd { (day) } }
            @if let Some(author) = &document.content.author { dt { "Author" } dd { (author) } }
            dt { "Label" }
            dd {
                @match label {
                    Ok(Some((label, origin))) => {
                        (page::label(Some(label), &policy.catalog)) " from " (origin)
                        @if !policy.room_ceiling.allows(Some(label)) { ". It is above the room ceiling, so it is answered only privately." }
                    }
                    Ok(None) => (page::label(None, &policy.catalog)),
                    Err(_) => "Not in the catalogue",
                }
            }
            dt { "Readers" @if lists.len() > 1 { " (must be on every list)" } }
            @for (list, origin) in lists { dd {
                    @for reader in &list { div { @if let Some(name) = names.get(reader) { (name) " " } code { (reader) } } }
                    @if list.is_empty() { div { "Nobody" } }
                    span.muted { "from " (origin) }
                } }
            @if document.item.is_some() {
                dt { "Grants read" }
                dd { @if are_grants_due { "due again before it is cited" } @else { (ago(stored.grants_at)) } }
            }
            dt { "Last change seen" } dd { (ago(stored.changed_at)) }
            dt { "Fingerprint" } dd { code { (document.content.version.as_str()) } }
            @if let Some(link) = policy.link(document, None) { dt { "Link in citations" } dd { code { (link) } } }
        }
    }
}
