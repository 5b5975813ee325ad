//! The frame around every page, and the parts that recur in them. The templates escape all text.

use axum::{
    body::Body,
    http::{StatusCode, header},
    response::{Html, IntoResponse, Response},
};
use citewell_core::{
    document::Passage,
    id::DocumentId,
    label::{Catalog, Label},
};
use jiff::Timestamp;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::{names::Names, session::Session};
use crate::{config::Role, store::SourceRecord};

pub const ROWS: usize = 50;
pub type Page = Result<Response, Trouble>;

pub struct Trouble(anyhow::Error);

impl<E: Into<anyhow::Error>> From<E> for Trouble {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for Trouble {
    fn into_response(self) -> Response {
        notice(
            StatusCode::INTERNAL_SERVER_ERROR,
            "That didn't work",
            html! { (problem(&self.0)) a href="/" { "Back to the console" } },
        )
    }
}

fn frame(title: &str, navigation: Markup, main: Markup) -> Html<String> {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · Citewell" }
                link rel="icon" href="/assets/icon.svg";
                link rel="stylesheet" href="/assets/base.css";
                link rel="stylesheet" href="/assets/console.css";
            }
            body { header.top { a.brand href="/" { "Citewell" } (navigation) } (main) }
        }
    };
    Html(page.into_string())
}

/// `section` names the entry in the navigation that the page belongs to.
pub fn page(session: &Session, section: &str, title: &str, lede: &str, content: Markup) -> Page {
    let navigation = html! {
        nav aria-label="Console" {
            @for (name, address) in session.sections() { a href=(address) aria-current=[(name == section).then_some("page")] { (name) } }
        }
        form method="post" action="/sign-out" { @if let Some(name) = &session.name { span.who { (name) } } button { "Sign out" } }
    };
    Ok(frame(
        title,
        navigation,
        html! { main { h1 { (title) } p.lede { (lede) } (content) } },
    )
    .into_response())
}

/// A page that shows nothing of the documents.
pub fn notice(status: StatusCode, title: &str, content: Markup) -> Response {
    (
        status,
        frame(title, html! {}, html! { main.narrow { h1 { (title) } (content) } }),
    )
        .into_response()
}

/// Puts a page in the place of the bare text with which the router refuses an address or a form.
pub async fn explain_refusal(response: Response) -> Response {
    let is_page = response
        .headers()
        .get(header::CONTENT_TYPE)
        .is_some_and(|kind| kind.as_bytes().starts_with(b"text/html"));
    let (title, why) = match response.status() {
        status if is_page || !status.is_client_error() => return response,
        StatusCode::NOT_FOUND => ("No such page", "There is nothing at this address."),
        StatusCode::METHOD_NOT_ALLOWED => (
            "No such page",
            "This address belongs to a button, and can't be opened by itself.",
        ),
        StatusCode::PAYLOAD_TOO_LARGE => ("That is too long", "Go back, and shorten what you typed."),
        _ => (
            "That address isn't right",
            "A part of it, such as a page's number or an id, can't be read.",
        ),
    };
    notice(
        response.status(),
        title,
        html! { p.lede { (why) } a href="/" { "Back to the console" } },
    )
}

pub fn problem(error: &anyhow::Error) -> Markup {
    html! { ul.attention role="alert" { li.bad { (format!("{error:#}")) } } }
}

pub fn download(name: &str, kind: &str, body: Body) -> Page {
    let headers = [
        (header::CONTENT_TYPE, kind.to_owned()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}\"")),
    ];
    Ok((headers, body).into_response())
}

pub fn card(title: &str, content: Markup) -> Markup {
    html! { section.card { h2 { (title) } (content) } }
}

/// A heading that starts with `#` is that of a column of numbers.
pub fn table(headings: &[&str], rows: impl IntoIterator<Item = Markup>, if_empty: &str) -> Markup {
    let rows: Vec<_> = rows.into_iter().collect();
    html! {
        @if rows.is_empty() {
            p.empty { (if_empty) }
        } @else {
            div.scroll tabindex="0" role="region" aria-label={ "Table of " (headings.join(", ").replace('#', "")) } {
                table {
                    thead { tr { @for heading in headings { th.num[heading.starts_with('#')] scope="col" { (heading.trim_start_matches('#')) } } } }
                    tbody { @for row in rows { tr { (row) } } }
                }
            }
        }
    }
}

/// `address` gives the address of a page by its number, from 0.
pub fn pager(current: u32, has_more: bool, address: impl Fn(u32) -> String) -> Markup {
    html! {
        @if current > 0 || has_more {
            nav.pager aria-label="Pages" {
                @if current > 0 { a.button href=(address(current - 1)) { "Previous" } }
                span { "Page " (u64::from(current) + 1) }
                @if has_more { a.button href=(address(current.saturating_add(1))) { "Next" } }
            }
        }
    }
}

/// An address with those of the parameters that have a value.
pub fn address(path: &str, parameters: &[(&str, &str)]) -> String {
    let given = parameters.iter().filter(|(_, value)| !value.is_empty());
    format!(
        "{path}?{}",
        url::form_urlencoded::Serializer::new(String::new())
            .extend_pairs(given)
            .finish()
    )
}

pub fn field(caption: &str, name: &str, kind: &str, value: &str) -> Markup {
    html! { label { span { (caption) } input type=(kind) name=(name) value=(value); } }
}

pub fn text_area(caption: &str, name: &str, value: &str) -> Markup {
    html! { label { span { (caption) } textarea name=(name) rows="4" { (value) } } }
}

/// Takes each option's value and text.
pub fn choice(caption: &str, name: &str, chosen: &str, options: impl IntoIterator<Item = (String, String)>) -> Markup {
    html! {
        label {
            span { (caption) }
            select name=(name) {
                option value="" { "Any" }
                @for (value, text) in options { option value=(value) selected[value == chosen] { (text) } }
            }
        }
    }
}

pub fn label_options(catalog: &Catalog) -> impl Iterator<Item = (String, String)> {
    catalog
        .labels()
        .iter()
        .map(|label| (label.id.to_string(), label.name.clone()))
}

pub fn label(label: Option<&Label>, catalog: &Catalog) -> Markup {
    match label {
        Some(label) => html! { span class={ "label rank-" (catalog.shade(label)) } { (label.name) } },
        None => html! { span.label.none { "No label" } },
    }
}

pub fn time(at: Timestamp) -> Markup {
    html! { time datetime=(at.to_string()) { (at.strftime("%F %R UTC").to_string()) } }
}

pub fn document_link(id: DocumentId, text: &str) -> Markup {
    html! { a href={ "/documents/" (id) } { (text) } }
}

/// Documents, each with the label that it had then.
pub fn sources(session: &Session, names: &Names, records: &[SourceRecord]) -> Markup {
    let catalog = &session.library().snapshot().policy.catalog;
    html! {
        @for source in records {
            div {
                span.muted { (source.source) ": " }
                @if session.has(Role::Operator) { (document_link(source.document, names.of_source(source))) } @else { (names.of_source(source)) }
                " "
                @match (source.label_id.and_then(|id| catalog.get(id)), &source.label) {
                    (None, Some(name)) => span.label { (name) },
                    (known, _) => (label(known, catalog)),
                }
            }
        }
    }
}

/// A message's Markdown. Any HTML in it stays text, and nothing in it is a link or a picture.
pub fn markdown(text: &str) -> Markup {
    let events = Parser::new(text).filter_map(|event| match event {
        Event::Html(raw) | Event::InlineHtml(raw) => Some(Event::Text(raw)),
        Event::Start(Tag::Link { .. } | Tag::Image { .. }) | Event::End(TagEnd::Link | TagEnd::Image) => None,
        other => Some(other),
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    PreEscaped(html)
}

/// Each figure above its name.
pub fn stats<'a>(figures: impl IntoIterator<Item = (String, &'a str)>) -> Markup {
    html! { div.stats { @for (figure, name) in figures { div.stat { strong { (figure) } span { (name) } } } } }
}

pub fn passage(passage: &Passage) -> Markup {
    let place: Vec<_> = passage
        .page
        .map(|page| format!("Page {page}"))
        .into_iter()
        .chain(passage.heading.clone())
        .collect();
    html! { blockquote.passage { @if !place.is_empty() { div.muted { (place.join(" · ")) } } (passage.text()) } }
}
