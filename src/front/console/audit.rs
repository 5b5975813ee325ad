//! The audit, filtered, a page at a time or exported whole.

use std::collections::HashMap;

use anyhow::Result;
use axum::{
    Form,
    body::Body,
    extract::Query,
    response::{IntoResponse, Redirect},
};
use citewell_core::{
    id::{DocumentId, UserId},
    text::{self, counted},
};
use futures_util::{StreamExt, stream};
use itertools::Itertools;
use maud::{Markup, html};
use serde::Deserialize;
use strum::VariantArray;

use super::{
    names::Names,
    page::{self, Page, ROWS, address, choice, download, field, label_options, page, problem, table},
    session::Session,
};
use crate::{
    config::Role,
    front::operator::AuditQuery,
    store::{AudienceRecord, AuditEntry, AuditFilter, Outcome},
};

const PEOPLE_LISTED: usize = 200;
pub const HIDDEN: &str = "The reply isn't shown: you may not read its source as it was then, or that is gone.";

#[derive(Default, Deserialize)]
pub struct Position {
    before: Option<String>,
    /// The document whose answers are being recalled, just after the recall button was pressed.
    recalling: Option<DocumentId>,
}

pub async fn show(session: Session, Query(query): Query<AuditQuery>, Query(position): Query<Position>) -> Page {
    let snapshot = session.library().snapshot();
    let [document, source, user, label, outcome, since, until] = query.fields().map(|(_, value)| value);
    let sources = snapshot
        .config
        .all_sources()
        .filter(|_| session.has(Role::Operator))
        .map(|source| (source.name.clone(), source.name.clone()));
    let outcomes = Outcome::VARIANTS
        .iter()
        .map(|outcome| (outcome.to_string(), appearance(*outcome).1.to_owned()));
    let found = results(&session, &query, position.before).await;
    let content = html! {
        @if let Some(document) = position.recalling { (recall_status(&session, document).await?) }
        section.card {
            form.filters action="/audit" {
                (field("Document (path, name or title)", "document", "text", document))
                @if session.has(Role::Operator) { (choice("Its source", "source", source, sources)) } @else { (field("Its source", "source", "text", source)) }
                (field("Asked or could see it", "user", "text", user))
                (choice("Label", "label", label, label_options(&snapshot.policy.catalog)))
                (choice("Outcome", "outcome", outcome, outcomes))
                (field("From (UTC)", "since", "date", since))
                (field("To (UTC)", "until", "date", until))
                button.primary { "Filter" }
                button formmethod="post" formaction="/audit/export" { "Export CSV" }
            }
            (found.unwrap_or_else(|error| problem(&error)))
        }
    };
    page(
        &session,
        "Audit",
        "Audit",
        "Every delivery, newest first: who asked, who could see it, and what it rested on.",
        content,
    )
}

async fn results(session: &Session, query: &AuditQuery, before: Option<String>) -> Result<Markup> {
    let (filter, documents) = query
        .resolve(session.library(), &session.store().audit, |document| {
            session.may_read(document)
        })
        .await?;
    let is_first_page = before.is_none();
    let mut found = session
        .store()
        .audit
        .audit(
            &AuditFilter {
                before,
                ..filter.clone()
            },
            ROWS + 1,
        )
        .await?;
    let has_more = found.len() > ROWS;
    found.truncate(ROWS);
    hide_unreadable(session, &mut found).await;
    let from = |before: &str| address("/audit", &[&query.fields()[..], &[("before", before)]].concat());
    let places = documents
        .iter()
        .map(|document| (&document.source, &document.path))
        .unique()
        .collect_vec();
    Ok(html! {
        @if places.len() > 1 {
            ul.attention { li.warn {
                "Several documents match, and all are listed. For one alone, choose"
                @for (source, path) in places {
                    @let fields = [&[("document", path.as_str()), ("source", source.as_str())], query.fields().get(2..).unwrap_or_default()].concat();
                    div { a href=(address("/audit", &fields)) { (path) " in " (source) } }
                }
            } }
        }
        @if is_first_page && !found.is_empty() && !documents.is_empty() { (everyone(session, &filter).await?) }
        (entries(session, &found).await?)
        nav.pager aria-label="Pages" {
            @if !is_first_page { a.button href=(from("")) { "Newest" } }
            @if let Some(last) = found.last().filter(|_| has_more) { a.button href=(from(&last.id.to_string())) { "Older" } }
        }
    })
}

async fn everyone(session: &Session, filter: &AuditFilter) -> Result<Markup> {
    let (viewers, names) = session.store().audit.audit_viewers(filter).await?;
    let people = viewers
        .people
        .iter()
        .map(|id| (names.get(&id.to_string()).map(String::as_str), *id))
        .sorted();
    Ok(html! {
        @if viewers != AudienceRecord::default() {
            details.everyone {
                summary { "In all, " (viewers) " could see these" }
                @for (name, id) in people.take(PEOPLE_LISTED) { div { (person(id, name)) } }
                @if viewers.people.len() > PEOPLE_LISTED { div.muted { "The export lists everyone." } }
            }
        }
    })
}

async fn recall_status(session: &Session, document: DocumentId) -> Result<Markup> {
    let left = session.store().posted.answers_posted_from(document).await?;
    let failing = left.iter().filter(|answer| answer.failure.is_some()).count();
    Ok(html! {
        ul.attention {
            @if failing > 0 { li.bad { "Still failing: " (counted(failing, "answer")) " can't be taken back yet. Citewell keeps trying." } }
            @else if !left.is_empty() { li.warn { (counted(left.len(), "answer")) " yet to be taken back. Reload to see each one marked." } }
            @else { li { "No recall is waiting. Each row says what became of its answer." } }
        }
    })
}

/// Takes out what was said from documents that this person may not read, unless it was said to them.
pub async fn hide_unreadable(session: &Session, entries: &mut [AuditEntry]) {
    let mut readable = HashMap::new();
    for entry in entries {
        let was_there = session
            .person
            .id()
            .is_some_and(|id| entry.audience.people.contains(&id));
        let mut is_hidden = false;
        for source in entry.record.documents.iter().filter(|_| !was_there).collect_vec() {
            let key = (source.document, source.version.clone(), source.readers.clone());
            if !readable.contains_key(&key) {
                readable.insert(key.clone(), session.may_see_what_was_said(source).await);
            }
            is_hidden |= readable.get(&key) != Some(&true);
        }
        if is_hidden && entry.reply.take().is_some() {
            entry.record.reasons.push(HIDDEN.into());
        }
    }
}

pub async fn export(session: Session, Form(query): Form<AuditQuery>) -> Page {
    let Ok((filter, _)) = query
        .resolve(session.library(), &session.store().audit, |document| {
            session.may_read(document)
        })
        .await
    else {
        return Ok(Redirect::to(&address("/audit", &query.fields())).into_response());
    };
    session
        .record(format!("exported the audit with {}", query.describe()))
        .await?;
    let pages = stream::try_unfold((session, filter), async |(session, mut filter)| {
        let Some(mut page) = session.store().audit.audit_page(&mut filter).await? else {
            return Ok(None);
        };
        hide_unreadable(&session, &mut page).await;
        anyhow::Ok(Some((AuditEntry::csv(&page, false)?, (session, filter))))
    });
    download(
        "audit.csv",
        "text/csv; charset=utf-8",
        Body::from_stream(stream::iter([AuditEntry::csv(&[], true)]).chain(pages)),
    )
}

pub async fn entries(session: &Session, entries: &[AuditEntry]) -> Result<Markup> {
    let sources = entries
        .iter()
        .flat_map(|entry| entry.record.documents.clone())
        .collect_vec();
    let reasons = entries
        .iter()
        .flat_map(|entry| entry.record.reasons.clone())
        .collect_vec();
    let names = Names::of(session, &sources, reasons).await?;
    let rows = entries.iter().map(|entry| row(session, &names, entry));
    Ok(table(
        &["When", "Outcome", "Question", "Could see it", "Sources"],
        rows,
        "Nothing is on record.",
    ))
}

/// Its tone and its name.
fn appearance(outcome: Outcome) -> (&'static str, &'static str) {
    match outcome {
        Outcome::Room => ("good", "In the room"),
        Outcome::Private => ("good", "Privately"),
        Outcome::Referred => ("warn", "Neutral notice"),
        Outcome::Closest => ("warn", "Closest passages"),
        Outcome::NoAnswer => ("warn", "No answer"),
        Outcome::Outage => ("bad", "Outage"),
        Outcome::Courtesy => ("", "Small talk"),
        Outcome::Blocked => ("", "Blocked by Purview"),
        Outcome::Streamed => ("", "Streamed"),
        Outcome::Operator => ("", "Operator"),
        Outcome::Expert => ("", "Expert"),
    }
}

fn person(id: UserId, name: Option<&str>) -> Markup {
    html! { a href={ "/audit?user=" (id) } title=(id) { @if let Some(name) = name { (name) } @else { (id) } } }
}

fn row(session: &Session, names: &Names, entry: &AuditEntry) -> Markup {
    let (tone, outcome) = appearance(entry.outcome);
    html! {
        td { (page::time(entry.at)) div.muted { (entry.room_name().map_or_else(|| entry.record.front.to_string(), String::from)) } }
        td {
            @if entry.confirmed { span class={ "state " (tone) } { (outcome) } }
            @else { span.state.bad { "Unconfirmed" } div.muted { (outcome) ", if it was posted: Teams never said." } }
            @if let Some(failure) = &entry.recall_failure { div { span.state.bad { "Still failing" } } div.muted { "It can't be recalled yet: " (failure) "." } }
            @for amendment in &entry.record.amendments { div.muted { strong { (amendment.action) } ": " (amendment.reason) } }
        }
        td {
            @if let Some(question) = &entry.question { (question) }
            @if let Some(asker) = entry.asker {
                div.muted { @if matches!(entry.outcome, Outcome::Operator | Outcome::Expert) { "by " } @else { "asked by " } (person(asker, entry.name_of(asker))) }
            }
            @for reason in &entry.record.reasons { div.muted { (names.put_in(reason)) } }
            @if let Some(reply) = &entry.reply { (said(reply)) }
        }
        td { @if entry.outcome == Outcome::Operator && entry.asker.is_none() { "the operator" } @else { (audience(entry)) } }
        td { (page::sources(session, names, &entry.record.documents)) }
    }
}

fn said(reply: &str) -> Markup {
    html! { details { summary { "What was said" } p.said { (text::shorten(reply, 1500)) } } }
}

fn audience(entry: &AuditEntry) -> Markup {
    const IN_A_ROW: usize = 12;
    let joined_at = |id| {
        entry
            .record
            .joins
            .iter()
            .find(|join| join.who.people.contains(id))
            .map(|join| join.at)
    };
    let later = entry.joined_later.iter().flat_map(|later| &later.people);
    let everyone = later.chain(&entry.audience.people).collect_vec();
    html! {
        details {
            summary { (entry.audience) @if let Some(later) = &entry.joined_later { ", and later " (later) } }
            @for &id in everyone.iter().take(IN_A_ROW) {
                div { (person(*id, entry.name_of(id))) @if let Some(at) = joined_at(id) { span.muted { " joined " (at.strftime("%F %R UTC").to_string()) } } }
            }
            @if everyone.len() > IN_A_ROW { div.muted { "The export lists everyone." } }
        }
    }
}
