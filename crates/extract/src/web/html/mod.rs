//! HTML, as a browser would show it.

mod tables;

use std::collections::HashSet;

use citewell_core::document::{Hold, Kind, Link};
use ego_tree::{NodeRef, iter::Edge};
use html5ever::tendril::TendrilSink;
use itertools::Itertools;
use scraper::{ElementRef, Html, HtmlTreeSink, Node};

use self::tables::{is_in_a_cell, part_name};
use super::css;
use crate::{Outline, limits};

const UNSEEN: &[&str] = &[
    "head", "script", "style", "template", "noscript", "nav", "svg", "iframe", "object", "select", "dialog", "del",
    "s", "strike", "rt", "rp",
];
const INLINE: &[&str] = &[
    "a", "abbr", "b", "bdi", "bdo", "big", "cite", "code", "data", "dfn", "em", "font", "i", "img", "input", "ins",
    "kbd", "label", "mark", "nobr", "q", "ruby", "samp", "small", "span", "strong", "sub", "sup", "time", "tt", "u",
    "var", "wbr",
];

const CHARACTERS_BETWEEN_CHECKS: usize = 4096;

/// The parser's time grows with the square of the depth, so it is stopped as soon as that is too great.
fn parse(page: &str) -> Result<Html, Hold> {
    let mut parser =
        html5ever::parse_document(HtmlTreeSink::new(Html::new_document()), html5ever::ParseOpts::default());
    for piece in &page.chars().chunks(CHARACTERS_BETWEEN_CHECKS) {
        parser.process(piece.collect::<String>().into());
        let html = parser.tokenizer.sink.sink.0.borrow();
        if html
            .tree
            .nodes()
            .next_back()
            .is_some_and(|latest| latest.ancestors().count() > limits::NESTING)
        {
            return Err(limits::too_deep());
        }
    }
    Ok(parser.finish())
}

pub fn read(page: &str, outline: &mut Outline) -> Result<(), Hold> {
    let mut html = parse(page)?;
    let mut depth = 0;
    for edge in html.tree.root().traverse() {
        depth = if matches!(edge, Edge::Open(_)) {
            depth + 1
        } else {
            depth - 1
        };
        if depth > limits::NESTING {
            return Err(limits::too_deep());
        }
    }
    let panels = panels(&html);
    let styled = css::apply(&html, |element| unfolds(element, &panels));
    for &id in &styled.invisible_text {
        if let Some(mut text) = html.tree.get_mut(id) {
            text.detach();
        }
    }
    let named = |name: &'static str| {
        html.root_element()
            .descendent_elements()
            .filter(move |e| e.value().name() == name)
    };
    let title = named("head")
        .flat_map(|head| head.child_elements())
        .find(|child| child.value().name() == "title");
    outline.stated_title = outline
        .stated_title
        .take()
        .or(title.map(|title| title.text().collect()));
    let author = named("meta").find(|meta| meta.attr("name") == Some("author"));
    let author = author.and_then(|meta| meta.attr("content")).map(String::from);
    outline.stated_author = outline.stated_author.take().or(author);
    let mut reader = PageWalker {
        outline,
        styled,
        panels,
        kind: Kind::Paragraph,
        line: String::new(),
    };
    reader.children(html.tree.root());
    reader.end_block();
    Ok(())
}

/// Keeps a raised figure from running into the one before it: 10⁶ is not 106.
fn raised(element: &ElementRef) -> &'static str {
    let is_figure = element
        .text()
        .next()
        .is_some_and(|text| text.starts_with(|c: char| c.is_ascii_digit()));
    if element.value().name() == "sup" && is_figure {
        "^"
    } else {
        ""
    }
}

fn unfolds(element: &ElementRef, panels: &HashSet<String>) -> bool {
    element.attr("hidden") == Some("until-found")
        || element.attr("role") == Some("tabpanel")
        || element.value().id().is_some_and(|id| panels.contains(id))
}

/// The ids of the elements that a click unfolds. Pop-up menus don't count, since they are navigation.
fn panels(html: &Html) -> HashSet<String> {
    let controls = html
        .root_element()
        .descendent_elements()
        .filter(|control| control.attr("aria-haspopup").is_none());
    let mut ids = HashSet::new();
    for control in controls {
        ids.extend(
            control
                .attr("aria-controls")
                .unwrap_or_default()
                .split_whitespace()
                .map(String::from),
        );
        if matches!(
            control.attr("data-bs-toggle").or(control.attr("data-toggle")),
            Some("collapse" | "tab" | "pill")
        ) {
            let target = ["data-bs-target", "data-target", "href"]
                .into_iter()
                .find_map(|name| control.attr(name));
            ids.extend(target.and_then(|target| target.strip_prefix('#')).map(String::from));
        }
    }
    ids
}

/// What a check box, a filled field or an icon shows in place of text.
fn sign<'a>(element: &ElementRef<'a>) -> Option<&'a str> {
    match (element.value().name(), element.attr("type")) {
        ("input", Some("checkbox" | "radio")) => Some(if element.attr("checked").is_some() {
            "☒"
        } else {
            "☐"
        }),
        ("input", None | Some("text" | "number" | "date" | "email" | "tel")) => element.attr("value"),
        ("i" | "span", _) if element.children().next().is_none() => {
            let drawn = || {
                element
                    .value()
                    .classes()
                    .find_map(icon)
                    .filter(|_| is_in_a_cell(element))
            };
            element.attr("aria-label").or(element.attr("title")).or_else(drawn)
        }
        _ => None,
    }
}

/// The icon fonts' usual names for a tick and a cross, as in `fa-check`.
fn icon(class: &str) -> Option<&'static str> {
    match class.split_once('-')? {
        ("fa" | "bi" | "glyphicon" | "icon", "check" | "ok" | "check-circle" | "circle-check") => Some("✓"),
        ("fa" | "bi" | "glyphicon" | "icon", "times" | "xmark" | "x" | "remove" | "close") => Some("✗"),
        _ => None,
    }
}

struct PageWalker<'a> {
    outline: &'a mut Outline,
    styled: css::Styled,
    /// The ids of the elements that a click unfolds.
    panels: HashSet<String>,
    kind: Kind,
    line: String,
}

impl PageWalker<'_> {
    fn is_seen(&self, element: &ElementRef) -> bool {
        let tag = element.value();
        let in_content = || {
            element
                .ancestors()
                .filter_map(ElementRef::wrap)
                .any(|e| matches!(e.value().name(), "article" | "main" | "section"))
        };
        let is_heading = |element: ElementRef| matches!(element.value().name().as_bytes(), [b'h', b'1'..=b'6']);
        let is_furniture = match tag.name() {
            "footer" => !in_content(),
            "header" => !in_content() && !element.descendent_elements().any(is_heading),
            // A list of questions often has each in a button, which unfolds its answer.
            "button" => {
                !element.parent().and_then(ElementRef::wrap).is_some_and(is_heading)
                    && !element.text().any(|text| text.contains('?'))
                    && tag.attr("aria-controls").is_none()
            }
            _ => false,
        };
        let is_folded = tag.attr("hidden").is_some() && !unfolds(element, &self.panels);
        !(UNSEEN.contains(&tag.name())
            || is_furniture
            || self.styled.struck.contains(&element.id())
            || self.styled.hidden.contains(&element.id())
            || is_folded)
    }

    fn children(&mut self, parent: NodeRef<Node>) {
        for child in parent.children() {
            if let Some(text) = child.value().as_text() {
                self.line.push_str(text);
            } else if let Some(element) = ElementRef::wrap(child).filter(|element| self.is_seen(element)) {
                self.element(element);
            }
        }
    }

    fn element(&mut self, element: ElementRef) {
        match element.value().name() {
            name if INLINE.contains(&name) => {
                self.note_link(element);
                self.line.extend(sign(&element).map(|sign| format!(" {sign} ")));
                self.line.push_str(raised(&element));
                return self.children(*element);
            }
            "br" => return self.line.push(' '),
            _ => self.end_block(),
        }
        match part_name(&element).as_bytes() {
            [b'h', level @ b'1'..=b'6'] => self.outline.heading(level - b'0', &self.text(element)),
            b"ul" | b"ol" => self.list(element),
            b"table" => self.table(element),
            b"pre" => self
                .text(element)
                .lines()
                .for_each(|line| self.outline.block(Kind::Paragraph, line)),
            _ => self.children(*element),
        }
        self.end_block();
    }

    fn end_block(&mut self) {
        if !self.line.trim().is_empty() {
            self.outline
                .block(std::mem::replace(&mut self.kind, Kind::Paragraph), &self.line);
        }
        self.line.clear();
        self.outline.links.clear();
    }

    fn note_link(&mut self, element: ElementRef) {
        if let Some(address) = element
            .attr("href")
            .filter(|_| self.outline.links.len() < limits::LINKS_IN_A_BLOCK)
        {
            let link = Link::new(&self.text(element), address);
            self.outline.links.extend(link);
        }
    }

    fn list(&mut self, list: ElementRef) {
        let mut numbers = list
            .attr("start")
            .and_then(|start| start.parse::<u16>().ok())
            .map_or(1, u32::from)..;
        for child in list.child_elements() {
            if self.is_seen(&child) {
                let is_step = list.value().name() == "ol" && child.value().name() == "li";
                self.kind = is_step
                    .then(|| numbers.next())
                    .flatten()
                    .map_or(Kind::Bullet, Kind::Step);
                self.element(child);
            }
        }
        self.kind = Kind::Paragraph;
    }

    /// All the visible text inside, on one line.
    fn text(&self, parent: ElementRef) -> String {
        let piece = |child: NodeRef<Node>| match ElementRef::wrap(child).filter(|element| self.is_seen(element)) {
            // In a table, a picture is often the whole answer: a tick or a cross.
            Some(element) if element.value().name() == "img" && is_in_a_cell(&element) => {
                format!(" {} ", element.attr("alt").unwrap_or_default())
            }
            Some(element) if part_name(&element) == "table" && is_in_a_cell(&element) && self.is_a_grid(element) => {
                " ".into()
            }
            Some(element) if let Some(sign) = sign(&element) => format!(" {sign} "),
            Some(element) if INLINE.contains(&element.value().name()) => {
                format!("{}{}", raised(&element), self.text(element))
            }
            Some(element) if element.value().name() == "li" => format!(" • {} ", self.text(element)),
            Some(element) => format!(" {} ", self.text(element)),
            None => child.value().as_text().map(|text| text.to_string()).unwrap_or_default(),
        };
        parent.children().map(piece).collect()
    }
}
