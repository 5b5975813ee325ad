//! One document: its label, its readers, its text and the answers that cited it.

use axum::{
    extract::{Path, Query, State},
    http::StatusCode,
    response::{IntoResponse, Redirect},
};
use maud::{Markup, html};

use super::{
    Shared, audit,
    documents::{Paging, state},
    page::{self, Page, ROWS, address, card, notice, page, pager},
};
use crate::{
    access::{Audience, Person, Readers},
    chat,
    document::Placement,
    id::DocumentId,
    library::{Explanation, Policy},
    operator::{self, ago},
    store::{AuditFilter, Front, StoredDocument},
    text::counted,
    version::Profile,
};

const LATEST_ANSWERS: usize = 10;

pub async fn show(State(answerer): Shared, Path(id): Path<String>, Query(paging): Query<Paging>) -> Page {
    let store = &answerer.library.store;
    let snapshot = answerer.library.snapshot();
    let id = id.parse().unwrap_or(DocumentId(uuid::Uuid::nil()));
    let Some(stored) = store.document(id).await? else {
        return Ok(notice(
            StatusCode::NOT_FOUND,
            "No such document",
            html! { a href="/documents" { "Search the documents" } },
        ));
    };
    let document = &stored.document;
    let posted = store.count_posted_from(id).await?;
    let answers = store
        .audit(
            &AuditFilter {
                documents: vec![id],
                ..AuditFilter::default()
            },
            LATEST_ANSWERS,
        )
        .await?;
    let passages: Vec<_> = store
        .passages(id)
        .await?
        .into_iter()
        .skip(paging.skip().try_into()?)
        .take(ROWS + 1)
        .collect();
    let profile = answerer
        .library
        .profile_for(document, &Audience::alone(Person::Operator))
        .await?;
    let content = html! {
        (card("Label and readers", facts(&stored, &profile, &snapshot.policy)))
        (card("Answers that rest on it", html! {
            (audit::entries(&answers, &snapshot.policy.catalog))
            @if answers.len() == LATEST_ANSWERS { a href=(address("/audit", &[("document", &document.path)])) { "All of them, in the audit" } }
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
        "Documents",
        &document.title(),
        &format!("{} in {}", document.path, document.source),
        content,
    )
}

pub async fn recall(State(answerer): Shared, Path(id): Path<DocumentId>) -> Page {
    let store = &answerer.library.store;
    let path = store
        .document(id)
        .await?
        .map(|stored| stored.document.path)
        .unwrap_or_default();
    operator::record(
        store,
        Front::Console,
        format!("demanded the recall of {path}"),
        None,
        vec![],
    )
    .await?;
    chat::demand_recall(store, id).await?;
    Ok(Redirect::to(&address("/audit", &[("document", &path), ("recalling", "yes")])).into_response())
}

fn facts(stored: &StoredDocument, profile: &Profile, policy: &Policy) -> Markup {
    let document = &stored.document;
    let placement = policy.place(&stored.document);
    let Explanation { label, lists } = policy.explain(document);
    html! {
        @if let Placement::Held(hold) = &placement {
            ul.attention { li.warn { "It is held, because " (hold) ". " (hold.reason.remedy()) } }
        }
        dl.facts {
            dt { "State" } dd { (state(&placement)) }
            dt { "Status" } dd { (profile) }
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
            @for (list, origin) in lists { dd { code { (Readers::new(list)) } span.muted { " from " (origin) } } }
            @if document.item.is_some() {
                dt { "Grants read" }
                dd { @if stored.grants_at.is_zero() { "due again before it is cited" } @else { (ago(stored.grants_at)) } }
            }
            dt { "Last change seen" } dd { (ago(stored.changed_at)) }
            dt { "Fingerprint" } dd { code { (document.content.version.as_str()) } }
            @if let Some(link) = policy.link(document, None) { dt { "Link in citations" } dd { code { (link) } } }
        }
    }
}
