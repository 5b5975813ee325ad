//! Finding documents by words, source, label, state, status and date.

use anyhow::{Context, Result};
use axum::extract::Query;
use citewell_core::document::{ClassId, Document, Placement, Reason, Status};
use maud::{Markup, html};
use serde::Deserialize;
use strum::VariantArray;

use super::{
    page::{self, Page, ROWS, address, choice, document_link, field, label_options, page, pager, table},
    session::Session,
};
use crate::{
    config::Source,
    front::operator,
    library::{Library, Snapshot},
    store::{Condition, DocumentFilter, LabelFilter, StoredDocument},
};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Paging {
    pub page: u32,
}

impl Paging {
    pub fn skip(&self) -> i64 {
        i64::from(self.page) * ROWS as i64
    }
}

/// Empty fields match everything.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Search {
    words: String,
    source: String,
    /// From the top of its source, which is `/`.
    folder: String,
    /// A label's id, or `none`.
    label: String,
    state: String,
    class: Option<ClassId>,
    status: String,
    since: String,
    until: String,
}

impl Search {
    async fn filter(&self, library: &Library) -> Result<DocumentFilter> {
        Ok(DocumentFilter {
            words: self.words.clone(),
            source: self.source.clone(),
            folder: self.folder.strip_prefix('/').map(String::from),
            label: if self.label.is_empty() {
                None
            } else {
                Some(self.label_filter(library).await?)
            },
            state: self.state.clone(),
            class: self.class,
            status: (!self.status.is_empty())
                .then(|| self.status.parse())
                .transpose()
                .ok()
                .context("choose one of the statuses in the list")?,
            since: operator::day(&self.since)?,
            until: operator::day(&self.until)?,
        })
    }

    async fn label_filter(&self, library: &Library) -> Result<LabelFilter> {
        let policy = &library.snapshot().policy;
        let labels = if self.label == "none" {
            vec![]
        } else {
            policy.catalog.family(operator::label(library, &self.label)?)
        };
        let has_it = |document: &Document| match policy.explain(document).label {
            Ok(Some((label, _))) => labels.contains(&label.id),
            Ok(None) => labels.is_empty(),
            Err(_) => false,
        };
        let held = if self.state == "indexed" {
            vec![]
        } else {
            library.documents.held().await?
        };
        let held = held
            .iter()
            .map(|stored| &stored.document)
            .filter(|document| has_it(document));
        Ok(LabelFilter {
            held: held.map(|document| document.id).collect(),
            labels,
        })
    }
}

pub async fn list(session: Session, Query(filter): Query<Search>, Query(paging): Query<Paging>) -> Page {
    let library = session.library();
    let snapshot = library.snapshot();
    let (found, refusal) = match filter.filter(library).await {
        Ok(filter) => (
            library
                .documents
                .find_documents(&filter, paging.skip(), ROWS as i64 + 1)
                .await?,
            None,
        ),
        Err(error) => (vec![], Some(error)),
    };
    let config = library.config();
    let sources = config
        .all_sources()
        .map(|source| (source.name.clone(), source.name.clone()));
    let reasons = Reason::VARIANTS.iter().copied().map(|reason| {
        (
            reason.name().to_owned(),
            format!("Held: {}", reason.name().replace('_', " ")),
        )
    });
    let states = [("indexed".into(), "Indexed".into()), ("held".into(), "Held".into())]
        .into_iter()
        .chain(reasons);
    let class = filter.class.map(|class| class.0.to_string()).unwrap_or_default();
    let at_page = |page: u32| {
        let Search {
            words,
            source,
            folder,
            label,
            state,
            status,
            since,
            until,
            ..
        } = &filter;
        address(
            "/documents",
            &[
                ("words", words),
                ("source", source),
                ("folder", folder),
                ("label", label),
                ("state", state),
                ("status", status),
                ("since", since),
                ("until", until),
                ("class", &class),
                ("page", &page.to_string()),
            ],
        )
    };
    let statuses = Status::VARIANTS
        .iter()
        .map(|status| (status.name().to_owned(), capitalised(&status.to_string())));
    let mut rows = Vec::new();
    for StoredDocument { document, .. } in found.iter().take(ROWS) {
        rows.push(row(
            document,
            library.documents.condition(document.id).await?,
            &snapshot,
        ));
    }
    let content = html! {
        section.card {
            form.filters action="/documents" {
                (field("Title or path", "words", "search", &filter.words))
                (choice("Source", "source", &filter.source, sources))
                (choice("Label", "label", &filter.label, label_options(&snapshot.policy.catalog).chain([("none".into(), "No label".into())])))
                (choice("State", "state", &filter.state, states))
                (choice("Status", "status", &filter.status, statuses))
                (field("Dated from", "since", "date", &filter.since))
                (field("Dated to", "until", "date", &filter.until))
                button.primary { "Search" }
            }
            @match &refusal {
                Some(error) => (page::problem(error)),
                None => (table(&["Document", "Source", "Label", "State", "Status", "Dated", "#Passages"], rows, "No document matches.")),
            }
            (pager(paging.page, found.len() > ROWS, at_page))
        }
    };
    page(
        &session,
        "Documents",
        "Documents",
        "What Citewell answers from, and what it can't read.",
        content,
    )
}

fn capitalised(words: &str) -> String {
    let (first, rest) = words.split_at_checked(1).unwrap_or_default();
    first.to_uppercase() + rest
}

fn row(document: &Document, condition: Option<Condition>, snapshot: &Snapshot) -> Markup {
    let policy = &snapshot.policy;
    html! {
        td { (document_link(document.id, &document.title())) @if document.source != Source::VERIFIED { div.muted { (document.path) } } }
        td { (document.source) }
        td { @if let Ok(label) = policy.explain(document).label { (page::label(label.map(|(label, _)| label), &policy.catalog)) } }
        td { (state(document, snapshot)) }
        td { @if let Some(condition) = &condition { (capitalised(&condition.status.to_string())) } }
        td.day { @if let Some(day) = condition.and_then(|condition| condition.dated) { (day) } }
        td.num { (document.content.passages) }
    }
}

pub fn state(document: &Document, snapshot: &Snapshot) -> Markup {
    match snapshot.policy.place(document) {
        Placement::Indexed(_) if snapshot.is_withheld(&document.source) => {
            html! { span.state.bad { "Withheld with its source" } }
        }
        Placement::Indexed(_) => html! { span.state.good { "Indexed" } },
        Placement::Held(hold) => html! { span.state.warn { "Held: " (hold.reason.name().replace('_', " ")) } },
        Placement::Gone => html! { span.state { "Gone" } },
    }
}
