//! What the documents' owners should fix: contradictions, stale documents, duplicates, and what wasn't read.

use anyhow::Result;
use axum::{
    Form,
    extract::Query,
    response::{IntoResponse, Redirect},
};
use citewell_core::text::counted;
use futures_util::future::try_join_all;
use maud::{Markup, html};
use serde::Deserialize;
use strum::VariantArray;

use super::{
    page::{Page, address, card, document_link, page, pager},
    session::Session,
};
use crate::{
    config::Role,
    health::{Finding, NamedDocument, Viewer},
    store::{FindingId, FindingKind},
};

const ON_A_PAGE: usize = 20;
/// Each page is found by going through those before it.
const LAST_PAGE: u32 = 500;

/// Which findings are on show. With no kind, the first of each.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub struct View {
    kind: Option<FindingKind>,
    dismissed: bool,
    page: u32,
}

impl View {
    fn address(self, path: &str) -> String {
        let kind = self.kind.map(|kind| kind.to_string()).unwrap_or_default();
        let page = if self.page > 0 {
            self.page.to_string()
        } else {
            String::new()
        };
        address(
            path,
            &[
                ("kind", &kind),
                ("dismissed", if self.dismissed { "true" } else { "" }),
                ("page", &page),
            ],
        )
    }
}

pub async fn show(session: Session, Query(view): Query<View>) -> Page {
    let viewer = Viewer::new(session.library(), &session.store().findings, session.reader());
    let kinds = FindingKind::VARIANTS
        .iter()
        .filter(|kind| view.kind.is_none_or(|chosen| chosen == **kind));
    let lists = try_join_all(
        kinds
            .map(|kind| list(&session, &viewer, *kind, view))
            .collect::<Vec<_>>(),
    )
    .await?;
    let other = View {
        dismissed: !view.dismissed,
        ..View::default()
    };
    let content = html! {
        @if viewer.is_incomplete() { ul.attention { li.warn { "Some documents are out of reach or still being read, so these lists may lack something." } } }
        @for list in lists { (list) }
        a href=(other.address("/content")) { @if view.dismissed { "Back to what is open" } @else { "See what has been dismissed" } }
    };
    let (title, lede) = if view.dismissed {
        ("Dismissed findings", "Each comes back by itself when its text changes.")
    } else {
        (
            "Content",
            "What the documents' owners should fix, the most cited first. Changed documents are looked at in the background.",
        )
    };
    page(&session, "Content", title, lede, content)
}

async fn list(session: &Session, viewer: &Viewer<'_>, kind: FindingKind, view: View) -> Result<Markup> {
    let skip = view.page.min(LAST_PAGE) as usize * ON_A_PAGE;
    let findings = viewer.findings(kind, view.dismissed, skip + ON_A_PAGE + 1).await?;
    let at_page = |page| {
        View {
            kind: Some(kind),
            page,
            ..view
        }
        .address("/content")
    };
    let none = match kind {
        _ if view.dismissed => "None has been dismissed.",
        FindingKind::Contradictions => "No two documents in force were found to give different figures for one thing.",
        FindingKind::Stale => "No document is past its review date, or retired and still in place.",
        FindingKind::Duplicates => "No two documents have the same text.",
        FindingKind::Unread => "Every document was read whole.",
    };
    Ok(card(
        kind.heading(),
        html! {
            @if findings.len() <= skip { p.empty { (none) } }
            @for found in findings.iter().skip(skip).take(ON_A_PAGE) { (finding(session, found, view)) }
            (pager(view.page, findings.len() > skip + ON_A_PAGE && view.page < LAST_PAGE, at_page))
        },
    ))
}

fn finding(session: &Session, finding: &Finding, view: View) -> Markup {
    html! {
        article.finding {
            div.sides { @for document in &finding.documents { div { (side(session, document)) } } }
            @if let Some(why) = &finding.why {
                p { (why) @if let Some(later) = &finding.successor { " See " (name(session, later, &later.path)) "." } }
            }
            form.actions method="post" action=(view.address("/content/dismiss")) {
                input type="hidden" name="id" value=(finding.id);
                span.muted { "Cited " (counted(finding.citations, "time")) }
                button { @if view.dismissed { "Restore" } @else { "Dismiss" } }
            }
        }
    }
}

fn side(session: &Session, document: &NamedDocument) -> Markup {
    html! {
        (name(session, document, &document.title))
        div.muted { (document.source) ": " (document.path) " · " (document.author.as_deref().unwrap_or("no author named")) }
        @if let Some(statement) = &document.statement {
            blockquote.passage {
                div.muted {
                    @if let Some(page) = statement.page { "Page " (page) @if statement.heading.is_some() { " · " } }
                    @if let Some(heading) = &statement.heading { (heading) }
                }
                (statement.text)
            }
        }
    }
}

/// An editor has no page for a document, and is led to the file itself.
fn name(session: &Session, document: &NamedDocument, text: &str) -> Markup {
    match &document.url {
        _ if session.has(Role::Operator) => document_link(document.id, text),
        Some(url) if url.starts_with("https://") => html! { a href=(url) { (text) } },
        _ => html! { strong { (text) } },
    }
}

#[derive(Deserialize)]
pub struct Chosen {
    id: FindingId,
}

/// Among the dismissed findings, it restores one.
pub async fn dismiss(session: Session, Query(view): Query<View>, Form(Chosen { id }): Form<Chosen>) -> Page {
    session.store().findings.set_dismissed(&id, !view.dismissed).await?;
    let what = if view.dismissed { "restored" } else { "dismissed" };
    session.record(format!("{what} the finding {id}")).await?;
    Ok(Redirect::to(&view.address("/content")).into_response())
}
