//! What a citation links to: the document as Citewell has read it, with the cited sentence marked, or the file itself.

use std::{fs, path::PathBuf};

use anyhow::{Context, Result};
use axum::{
    extract::{Path, Query, State},
    http::{StatusCode, header},
    response::{Html, IntoResponse, Response},
};
use citewell_core::{
    document::{Document, Format, Kind, Passage, Sentence},
    text,
};
use itertools::Itertools;
use maud::{DOCTYPE, Markup, html};
use serde::Deserialize;

use super::handler::{Reply, Shared};
use crate::config::Config;

#[derive(Deserialize)]
pub struct View {
    /// The start of the cited sentence.
    quote: Option<String>,
    download: Option<String>,
}

/// Serves only indexed documents. An original file other than a PDF is a download, so that no script in it can run.
pub async fn show(
    State(demo): Shared,
    Path((source, path)): Path<(String, String)>,
    Query(view): Query<View>,
) -> Reply<Response> {
    let store = &demo.service.app.store;
    let found = store
        .documents
        .documents_at(&path)
        .await?
        .into_iter()
        .find(|stored| stored.document.source == source && stored.class.is_some());
    let Some(document) = found.map(|stored| stored.document) else {
        return Ok(StatusCode::NOT_FOUND.into_response());
    };
    let is_pdf = document.content.format == Format::Pdf;
    if !is_pdf && view.download.is_none() {
        return Ok(Html(
            page(
                &document,
                &store.documents.passages(document.id).await?,
                view.quote.as_deref(),
            )
            .into_string(),
        )
        .into_response());
    }
    let bytes = tokio::fs::read(on_disk(&demo.library().config(), &document)?).await?;
    Ok(if is_pdf {
        // A browser's own viewer needs inline styles.
        (
            [
                (header::CONTENT_TYPE, "application/pdf"),
                (header::CONTENT_SECURITY_POLICY, "frame-ancestors 'none'"),
            ],
            bytes,
        )
            .into_response()
    } else {
        ([(header::CONTENT_DISPOSITION, "attachment")], bytes).into_response()
    })
}

/// Finds a document's file by listing each folder, since the stored path can't spell a name that isn't UTF-8.
fn on_disk(config: &Config, document: &Document) -> Result<PathBuf> {
    let folder = config
        .source(&document.source)
        .and_then(|source| source.folder())
        .context("There is no such source.")?;
    let mut place = folder.path.clone();
    for name in document.path.split('/') {
        let entry = fs::read_dir(&place)?
            .flatten()
            .find(|entry| entry.file_name().to_string_lossy() == name);
        place = entry.context("The file is gone.")?.path();
    }
    Ok(place)
}

fn page(document: &Document, passages: &[Passage], quote: Option<&str>) -> Markup {
    // A citation's text may be cut short, and has lost what looks like a citation's mark.
    let words = |text: &str| text::tokens(text).into_iter().map(|token| token.text).join(" ");
    let quote = quote.map(|quote| {
        words(
            quote
                .strip_suffix('…')
                .map_or(quote, |cut| cut.rsplit_once(' ').map_or(cut, |(whole, _)| whole)),
        )
    });
    let mut sentences = passages.iter().flat_map(|passage| &passage.sentences);
    let cited = quote
        .filter(|quote| !quote.is_empty())
        .and_then(|quote| sentences.find(|sentence| words(&sentence.text).contains(&quote)));
    let draw = |sentence: &Sentence| {
        html! {
            @match sentence.kind { Kind::Bullet => "• ", Kind::Step(number) => { (number) ". " } _ => {} }
            @if cited.is_some_and(|cited| std::ptr::eq(cited, sentence)) { mark #cited { (sentence.text) } } @else { (sentence.text) } " "
        }
    };
    html! {
        (DOCTYPE)
        html lang=(document.content.language.code()) {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (document.title()) }
                link rel="icon" href="/assets/icon.svg";
                link rel="stylesheet" href="/assets/base.css";
                link rel="stylesheet" href="/assets/document.css";
            }
            body { main {
                h1 { (document.title()) }
                p.muted { (document.path) ", as Citewell reads it. " a href="?download" { "Download the file" } }
                @for section in passages.chunk_by(|a, b| a.heading == b.heading) {
                    @if let Some(heading) = section.first().and_then(|passage| passage.heading.as_ref()).filter(|heading| **heading != document.title()) { h2 { (heading) } }
                    @for passage in section {
                        @for paragraph in passage.sentences.chunk_by(|_, next| next.kind == Kind::More) { p { @for sentence in paragraph { (draw(sentence)) } } }
                    }
                }
            } }
        }
    }
}
