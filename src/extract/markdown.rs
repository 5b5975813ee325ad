//! Markdown, with its label in the front matter. It is read as the HTML that it stands for.

use std::collections::HashSet;

use pulldown_cmark::{Event, Options, Parser};

use super::{Outline, html, template_tags::without_template_tags};
use crate::{document::Hold, label::FileLabel};

const NEED_NO_CLOSING: [&str; 12] = ["br", "hr", "img", "input", "link", "meta", "p", "li", "tr", "td", "th", "a"];

pub fn read(text: &str, outline: &mut Outline) -> Result<(), Hold> {
    let (front, body) = front_matter(text).unwrap_or(("", text));
    outline.stated_title = setting(front.lines(), "title");
    outline.properties =
        front.lines().filter(|line| !line.starts_with([' ', '\t'])).take(50).map(String::from).collect();
    // A label still counts when the front matter around it is mistyped: ignoring it would expose the document.
    let opening = body.lines().take(20).take_while(|line| !line.starts_with("```"));
    if let Some(label) = setting(front.lines().chain(opening), "sensitivity_label") {
        match label.parse() {
            Ok(label_id) => outline.labels.push(FileLabel { tenant_id: None, label_id }),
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
        let name = html.trim_start().strip_prefix('<').map(|tag| tag_name(tag).to_lowercase()).unwrap_or_default();
        !name.is_empty() && !closed.contains(name.as_str()) && !NEED_NO_CLOSING.contains(&name.as_str())
    };
    let events = Parser::new_ext(body, options).map(|event| match event {
        Event::Html(html) | Event::InlineHtml(html) if is_placeholder(&html) => Event::Text(html),
        event => event,
    });
    write(events, outline)
}

fn tag_name(tag: &str) -> &str {
    tag.split(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or_default()
}

pub fn write<'a>(events: impl Iterator<Item = Event<'a>>, outline: &mut Outline) -> Result<(), Hold> {
    let mut page = String::new();
    pulldown_cmark::html::push_html(&mut page, events.filter(|event| !matches!(event, Event::FootnoteReference(_))));
    html::read(&page, outline)
}

/// What stands between the opening fences, and what follows them.
fn front_matter(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start();
    let fence =
        ["---", "+++"].into_iter().find(|fence| text.lines().next().is_some_and(|line| line.trim_end() == *fence))?;
    let (front, body) = text.strip_prefix(fence)?.split_once(&format!("\n{fence}"))?;
    let first = front.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'))?;
    first.split_once([':', '=']).filter(|(key, _)| key.split_whitespace().count() <= 2).map(|_| (front, body))
}

fn setting<'a>(mut lines: impl Iterator<Item = &'a str>, key: &str) -> Option<String> {
    let plain = |key: &str| key.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let (_, value) =
        lines.by_ref().filter_map(|line| line.split_once([':', '='])).find(|(name, _)| plain(name) == plain(key))?;
    // YAML may also give it on the next line, alone or as a list.
    let value = match value.split(" #").next()?.trim() {
        "" | ">" | ">-" | "|" | "|-" => {
            lines.next().filter(|line| line.starts_with([' ', '\t', '-']))?.trim_start_matches([' ', '\t', '-'])
        }
        value => value,
    };
    let value = value.trim().trim_matches(['[', ']', '"', '\'', '“', '”', '‘', '’']);
    (!value.is_empty()).then(|| value.to_owned())
}
