//! Markdown, with its label in the front matter. It is read as the HTML that it stands for.

use std::collections::HashSet;

use citewell_core::{document::Hold, label::FileLabel};
use pulldown_cmark::{Event, Options, Parser};

use super::{front_matter, html, template_tags::without_template_tags};
use crate::Outline;

const LABEL_KEY: &str = "sensitivity_label";
const NEED_NO_CLOSING: [&str; 12] = [
    "br", "hr", "img", "input", "link", "meta", "p", "li", "tr", "td", "th", "a",
];

pub fn read(text: &str, outline: &mut Outline) -> Result<(), Hold> {
    let (front, body) = front_matter::split(text).unwrap_or(("", text));
    let settings = front_matter::settings(front.lines());
    outline.stated_title = front_matter::find(&settings, "title");
    outline.properties = settings
        .iter()
        .take(50)
        .map(|(key, value)| format!("{key}: {value}"))
        .collect();
    // A label still counts when it is indented or its fences are mistyped: ignoring it would expose the document.
    let opening = body.lines().take(20).take_while(|line| !line.starts_with("```"));
    let from_label = front
        .lines()
        .chain(opening)
        .skip_while(|line| !front_matter::has_key(line, LABEL_KEY));
    if let Some(label) = front_matter::find(&front_matter::settings(from_label), LABEL_KEY) {
        match label.parse() {
            Ok(label_id) => outline.labels.push(FileLabel {
                tenant_id: None,
                label_id,
            }),
            Err(_) => outline.label_name = Some(label),
        }
    }
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_OLD_FOOTNOTES;
    let body = &without_template_tags(body);
    let lower = body.to_lowercase();
    let closed: HashSet<_> = lower.split("</").skip(1).map(tag_name).collect();
    // A placeholder such as `<template>` is text. As a tag that never closes, it would swallow the rest.
    let is_placeholder = |html: &str| {
        let name = html
            .trim_start()
            .strip_prefix('<')
            .map(|tag| tag_name(tag).to_lowercase())
            .unwrap_or_default();
        !name.is_empty() && !closed.contains(name.as_str()) && !NEED_NO_CLOSING.contains(&name.as_str())
    };
    let events = Parser::new_ext(body, options).map(|event| match event {
        Event::Html(html) | Event::InlineHtml(html) if is_placeholder(&html) => Event::Text(html),
        event => event,
    });
    write(events, outline)
}

fn tag_name(tag: &str) -> &str {
    tag.split(|c: char| !c.is_ascii_alphanumeric())
        .next()
        .unwrap_or_default()
}

pub fn write<'a>(events: impl Iterator<Item = Event<'a>>, outline: &mut Outline) -> Result<(), Hold> {
    let mut page = String::new();
    pulldown_cmark::html::push_html(
        &mut page,
        events.filter(|event| !matches!(event, Event::FootnoteReference(_))),
    );
    html::read(&page, outline)
}
