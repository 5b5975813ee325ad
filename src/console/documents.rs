//! Finding documents by words, source, label and state.

use axum::extract::{Query, State};
use maud::{Markup, html};
use serde::Deserialize;

use super::{
    Shared,
    page::{self, Page, ROWS, address, choice, document_link, field, label_options, page, pager, table},
};
use crate::{
    document::{Document, Placement, Reason},
    library::Policy,
    store::DocumentFilter,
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

pub async fn list(State(answerer): Shared, Query(filter): Query<DocumentFilter>, Query(paging): Query<Paging>) -> Page {
    let library = &answerer.library;
    let snapshot = answerer.library.snapshot();
    let found = library
        .store
        .find_documents(&filter, paging.skip(), ROWS as i64 + 1)
        .await?;
    let config = library.config();
    let sources = config
        .sources
        .iter()
        .map(|source| (source.name.clone(), source.name.clone()));
    let reasons = <Reason as strum::VariantArray>::VARIANTS.iter().copied().map(|reason| {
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
        let DocumentFilter {
            words,
            source,
            label,
            state,
            ..
        } = &filter;
        address(
            "/documents",
            &[
                ("words", words),
                ("source", source),
                ("label", label),
                ("state", state),
                ("class", &class),
                ("page", &page.to_string()),
            ],
        )
    };
    let rows = found
        .iter()
        .take(ROWS)
        .map(|stored| row(&stored.document, &snapshot.policy));
    let content = html! {
        section.card {
            form.filters action="/documents" {
                (field("Title or path", "words", "search", &filter.words))
                (choice("Source", "source", &filter.source, sources))
                (choice("Label", "label", &filter.label, label_options(&snapshot.policy.catalog).chain([("none".into(), "No label".into())])))
                (choice("State", "state", &filter.state, states))
                button.primary { "Search" }
            }
            (table(&["Document", "Source", "Label", "State", "#Passages"], rows, "No document matches."))
            (pager(paging.page, found.len() > ROWS, at_page))
        }
    };
    page(
        "Documents",
        "Documents",
        "What Citewell answers from, and what it can't read.",
        content,
    )
}

fn row(document: &Document, policy: &Policy) -> Markup {
    let placement = policy.place(document);
    html! {
        td { (document_link(document.id, &document.title())) div.muted { (document.path) } }
        td { (document.source) }
        td { @if let Ok(label) = policy.explain(document).label { (page::label(label.map(|(label, _)| label), &policy.catalog)) } }
        td { (state(&placement)) }
        td.num { (document.content.passages) }
    }
}

pub fn state(placement: &Placement) -> Markup {
    match placement {
        Placement::Indexed(_) => html! { span.state.good { "Indexed" } },
        Placement::Held(hold) => html! { span.state.warn { "Held: " (hold.reason.name().replace('_', " ")) } },
        Placement::Gone => html! { span.state { "Gone" } },
    }
}
