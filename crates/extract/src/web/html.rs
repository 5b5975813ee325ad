//! HTML, as a browser would show it.

use std::collections::HashSet;

use citewell_core::document::{Hold, Kind, Link};
use ego_tree::{NodeRef, iter::Edge};
use html5ever::tendril::TendrilSink;
use itertools::Itertools;
use scraper::{ElementRef, Html, HtmlTreeSink, Node};

use super::css;
use crate::{
    Outline, limits,
    table::{self, Header, Nested, Row, SpanningCell, Spans},
};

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

/// Its tag's name, or that of the part of a table whose role or display it has.
fn part_name<'a>(element: &ElementRef<'a>) -> &'a str {
    let declarations = element.attr("style").into_iter().flat_map(|style| style.split(';'));
    let display = declarations
        .filter_map(|declaration| declaration.split_once(':'))
        .find(|(name, _)| name.trim() == "display");
    let display = display
        .map(|(_, value)| value.trim())
        .filter(|_| element.value().name() == "div");
    match element.attr("role").or(display) {
        Some("table" | "grid") => "table",
        Some("row" | "table-row") => "tr",
        Some("cell" | "gridcell" | "table-cell") => "td",
        Some("columnheader" | "rowheader") => "th",
        _ => element.value().name(),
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

    /// The parts with these names, looking through any wrappers, but not into another table.
    fn parts<'t>(&self, parent: ElementRef<'t>, names: &[&str]) -> Vec<ElementRef<'t>> {
        let found = |child: ElementRef<'t>| match part_name(&child) {
            name if names.contains(&name) => vec![child],
            "table" => vec![],
            _ => self.parts(child, names),
        };
        parent
            .child_elements()
            .filter(|child| self.is_seen(child))
            .flat_map(found)
            .collect()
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

    fn table(&mut self, table: ElementRef) {
        if !self.is_a_grid(table) {
            return self.children(*table);
        }
        self.parts(table, &["caption"])
            .into_iter()
            .for_each(|caption| self.element(caption));
        let (rows, header) = self.grid(table);
        table::write(&rows, header, self.outline);
    }

    fn rows<'t>(&self, table: ElementRef<'t>) -> Vec<Vec<ElementRef<'t>>> {
        self.parts(table, &["tr"])
            .into_iter()
            .map(|row| self.parts(row, &["td", "th"]))
            .collect()
    }

    /// False if it only lays out the page, and so is to be read as ordinary text.
    fn is_a_grid(&self, table: ElementRef) -> bool {
        let rows = self.rows(table);
        let holds_page = || {
            table
                .descendent_elements()
                .skip(1)
                .any(|inner| matches!(part_name(&inner), "table" | "h1" | "h2" | "h3"))
        };
        rows.iter().flatten().any(is_th)
            || (rows.len() > 1 && rows.iter().any(|cells| cells.len() > 1) && !holds_page())
    }

    fn grid(&self, table: ElementRef) -> (Vec<Row>, Header) {
        let rows = self.rows(table);
        let header = match rows.iter().find(|cells| cells.len() > 1).map(Vec::as_slice) {
            Some(cells) if cells.iter().skip(1).all(is_th) => Header::Marked,
            Some([first, _]) if is_th(first) => Header::None,
            _ => Header::Unknown,
        };
        let cell = |cell: &ElementRef| {
            let span = |name: &str| {
                cell.attr(name)
                    .or(cell.attr(&format!("aria-{name}")))
                    .and_then(|span| span.parse().ok())
                    .unwrap_or(1)
            };
            SpanningCell {
                text: self.text(*cell),
                is_bold: is_bold(*cell),
                columns: span("colspan"),
                rows: span("rowspan"),
            }
        };
        let link = |anchor: ElementRef| Link::new(&self.text(anchor), anchor.attr("href")?);
        let mut spans = Spans::default();
        let row = |cells: &Vec<ElementRef>| {
            let inside = |name| cells.iter().flat_map(move |cell| self.parts(*cell, &[name]));
            let read = cells.iter().map(cell).collect_vec();
            let columns = spans.columns(read.iter().map(|cell| cell.columns));
            let mut row = spans.next_row(read.into_iter());
            row.links = inside("a").filter_map(link).take(limits::LINKS_IN_A_BLOCK).collect();
            for (column, cell) in columns.into_iter().zip(cells) {
                let inner = self.grids_in(*cell).into_iter().map(|table| self.grid(table));
                row.nested
                    .extend(inner.map(|(rows, header)| Nested { column, rows, header }));
            }
            row
        };
        (rows.iter().map(row).collect(), header)
    }

    fn grids_in<'t>(&self, parent: ElementRef<'t>) -> Vec<ElementRef<'t>> {
        let grids = |table| {
            if self.is_a_grid(table) {
                vec![table]
            } else {
                self.grids_in(table)
            }
        };
        self.parts(parent, &["table"]).into_iter().flat_map(grids).collect()
    }
}

fn is_th(cell: &ElementRef) -> bool {
    part_name(cell) == "th"
}

fn is_in_a_cell(element: &ElementRef) -> bool {
    element
        .ancestors()
        .filter_map(ElementRef::wrap)
        .any(|above| matches!(part_name(&above), "td" | "th"))
}

/// Whether a cell is a header, or has all its text in bold.
fn is_bold(cell: ElementRef) -> bool {
    let is_strong = |node: NodeRef<Node>| {
        node.value()
            .as_element()
            .is_some_and(|tag| matches!(tag.name(), "b" | "strong" | "th"))
    };
    let mut texts = cell
        .descendants()
        .filter(|node| node.value().as_text().is_some_and(|text| !text.trim().is_empty()));
    is_th(&cell)
        || texts.all(|text| {
            text.ancestors()
                .take_while(|above| above.id() != cell.id())
                .any(is_strong)
        })
}
