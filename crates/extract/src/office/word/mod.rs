//! Word documents, as they read with all changes accepted.

mod styles;
mod tabbed;
mod tables;

use std::collections::HashMap;

use citewell_core::{
    document::{Hold, Kind, Link},
    text::word_count,
};
use itertools::Itertools;
use roxmltree::{Node, NodeId};

use self::{
    styles::{Role, Styles},
    tables::is_a_grid,
};
use super::{
    embedded::{self, Embedded},
    graphics,
    numbering::Marker,
    package::{Links, Package},
    symbols,
};
use crate::{BLACKED_OUT, Outline, limits, xml};

/// Marks in a paragraph's text: a break that the author made, and one where Word last laid out a new page.
const FORCED_BREAK: char = '\u{c}';
const NATURAL_BREAK: char = '\u{b}';

/// More than this on one page means that the file doesn't record where its pages end.
const WORDS_ON_A_PAGE: usize = 450;
/// A longer description is of a picture.
const WORDS_OF_AN_ICON: usize = 5;
const MAX_HEADERS: usize = 12;

pub fn read(document: Node, links: &Links, package: &mut Package, outline: &mut Outline) -> Result<(), Hold> {
    let parts: Vec<_> = ["styles", "numbering", "footnotes", "endnotes"]
        .iter()
        .map(|kind| package.linked(links, kind))
        .try_collect()?;
    let parts: Vec<_> = parts.iter().map(|part| xml::parse(part)).try_collect()?;
    let Some((styles, numbering, footnotes, endnotes)) = parts.iter().map(|part| part.root_element()).collect_tuple()
    else {
        return Ok(());
    };
    let notes = footnotes.children().chain(endnotes.children());
    let notes = notes
        .filter_map(|note| Some(((xml::name(note), xml::attribute(note, "id")?), note)))
        .collect();
    let mut graphics = HashMap::new();
    for id in document.descendants().filter_map(graphics::link) {
        graphics.insert(
            id,
            links
                .with_id(id)
                .map(|path| package.part(path))
                .transpose()?
                .flatten()
                .unwrap_or_default(),
        );
    }
    let mut embedded = HashMap::new();
    for node in document.descendants().filter(|node| embedded::is_embedding(*node)) {
        embedded.extend(embedded::find(node, links, package)?.map(|file| (node.id(), file)));
    }
    let margins = links
        .all_of_kind("header")
        .chain(links.all_of_kind("footer"))
        .take(MAX_HEADERS);
    let margins: Vec<_> = margins
        .filter_map(|path| package.part(path).transpose())
        .try_collect()?;
    let margins = margins.iter().filter_map(|part| xml::parse(part).ok()).collect_vec();
    outline.page = Some(1);
    let mut walker = BodyWalker {
        styles: Styles::new(styles, numbering),
        notes,
        graphics,
        embedded,
        links,
        outline,
        page_has_text: false,
    };
    walker.blocks(document);
    margins
        .iter()
        .for_each(|margin| walker.running_lines(margin.root_element()));

    let laid_out = document
        .descendants()
        .any(|node| xml::name(node) == "lastRenderedPageBreak");
    let words = outline
        .sections
        .iter()
        .map(|section| (section.page, word_count(&section.text())))
        .into_grouping_map()
        .sum();
    if !laid_out && words.values().any(|&words| words > WORDS_ON_A_PAGE) {
        outline.sections.iter_mut().for_each(|section| section.page = None);
    }
    Ok(())
}

struct BodyWalker<'a, 'o> {
    styles: Styles<'a>,
    notes: HashMap<(&'a str, &'a str), Node<'a, 'a>>,
    /// The parts of charts and diagrams, by the ids of their links.
    graphics: HashMap<&'a str, String>,
    embedded: HashMap<NodeId, Embedded>,
    links: &'o Links,
    outline: &'o mut Outline,
    page_has_text: bool,
}

/// The visible text of a paragraph or a cell.
#[derive(Default)]
struct Gathered<'a> {
    text: String,
    has_plain_run: bool,
    links: Vec<Link>,
    /// Text boxes, notes and graphics, which follow it.
    asides: Vec<Node<'a, 'a>>,
    /// Those inside a cell.
    tables: Vec<Node<'a, 'a>>,
}

impl<'a> BodyWalker<'a, '_> {
    fn blocks(&mut self, parent: Node<'a, 'a>) {
        if embedded::is_embedding(parent) {
            let is_in_body = parent.ancestors().any(|above| xml::name(above) == "body");
            let file = is_in_body.then(|| self.embedded.remove(&parent.id())).flatten();
            return embedded::read(file, self.outline);
        }
        if let Some(part) = graphics::link(parent).and_then(|id| self.graphics.remove(id))
            && graphics::read(&part, self.outline).is_err()
        {
            self.outline.skip("a chart or diagram");
        }
        let children = parent.children().filter(Node::is_element);
        let children = children
            .map(|child| {
                (
                    child,
                    tabbed::columns(child).filter(|_| matches!(self.styles.role(child), Role::Text)),
                )
            })
            .collect_vec();
        for run in children.chunk_by(|a, b| a.1.is_some() && a.1 == b.1) {
            if run
                .first()
                .and_then(|first| first.1)
                .is_some_and(|columns| tabbed::is_a_table(columns, run.len()))
            {
                self.tabbed_table(run.iter().map(|(paragraph, _)| *paragraph));
                continue;
            }
            for &(child, _) in run {
                match xml::name(child) {
                    "p" => self.paragraph(child),
                    "tbl" => self.table(child),
                    _ if is_unseen(child) => {}
                    _ => self.blocks(child),
                }
            }
        }
    }

    fn running_lines(&mut self, margin: Node<'a, 'a>) {
        for paragraph in margin
            .descendants()
            .filter(|node| xml::name(*node) == "p" && !node.ancestors().any(is_unseen))
        {
            let mut found = Gathered::default();
            self.gather(paragraph, paragraph, &mut found);
            found
                .text
                .split('\t')
                .for_each(|line| self.outline.note_running_line(line));
        }
    }

    fn paragraph(&mut self, paragraph: Node<'a, 'a>) {
        let mut found = Gathered::default();
        self.gather(paragraph, paragraph, &mut found);
        self.outline.links = std::mem::take(&mut found.links);
        if xml::switch(paragraph, &["pPr", "pageBreakBefore"]) == Some(true) {
            self.turn_page(NATURAL_BREAK);
        }
        let marker = self.styles.marker(paragraph);
        let is_bold_line = !found.has_plain_run
            && reads_like_a_heading(&found.text)
            && !matches!(marker, Some(Marker::Bullet(_) | Marker::Step(_) | Marker::Item(_)));
        let role = if found.text.trim().is_empty() {
            Role::Contents
        } else {
            self.styles.role(paragraph)
        };
        let mut kind = match marker {
            Some(Marker::Step(number)) => Kind::Step(number),
            Some(Marker::Bullet(_) | Marker::Item(_)) => Kind::Bullet,
            Some(Marker::Clause(_)) | None => Kind::Paragraph,
        };
        let is_step = matches!((&role, kind), (Role::Text, Kind::Step(_)));
        if let Some(marker) = marker.filter(|_| !is_step)
            && let Some(start) = found.text.find(|c: char| !c.is_whitespace())
        {
            found.text.insert_str(start, &format!("{} ", marker.text()));
        }
        for piece in found.text.split_inclusive([FORCED_BREAK, NATURAL_BREAK]) {
            match role {
                _ if piece.trim().is_empty() => {}
                Role::Contents => {}
                Role::Title => {
                    self.outline.shown_title.get_or_insert_with(|| piece.to_owned());
                    self.outline.heading(0, piece);
                }
                Role::Heading(level) => self.outline.heading(level, piece),
                Role::Text if is_bold_line => self.outline.heading(u8::MAX, piece),
                Role::Text => {
                    let typed = Kind::of_typed_item(piece).filter(|_| kind == Kind::Paragraph);
                    let (own_kind, text) = typed.unwrap_or((kind, piece));
                    self.outline.block(own_kind, text);
                    kind = Kind::More;
                }
            }
            self.page_has_text |= !piece.trim().is_empty();
            self.turn_page(piece.chars().next_back().unwrap_or_default());
        }
        self.outline.links.clear();
        found.asides.into_iter().for_each(|aside| self.blocks(aside));
        if xml::at(paragraph, &["pPr", "sectPr"]).is_some() && next_section_starts_a_page(paragraph) {
            self.turn_page(NATURAL_BREAK);
        }
    }

    /// Word notes a natural break right after a forced one too, which is the same new page.
    fn turn_page(&mut self, mark: char) {
        if mark == FORCED_BREAK || (mark == NATURAL_BREAK && self.page_has_text) {
            self.outline.page = self.outline.page.map(|page| page + 1);
            self.page_has_text = false;
        }
    }

    fn gather(&mut self, parent: Node<'a, 'a>, paragraph: Node<'a, 'a>, found: &mut Gathered<'a>) {
        for child in parent.children() {
            match xml::name(child) {
                "t" if self.styles.is_covered(parent, paragraph) => found
                    .text
                    .extend((!found.text.ends_with(BLACKED_OUT)).then_some(BLACKED_OUT)),
                "t" => {
                    let text = child.text().unwrap_or_default();
                    found.has_plain_run |= !text.trim().is_empty() && !self.styles.run_has(parent, paragraph, "b");
                    // 10⁶ is not 106.
                    let is_raised = xml::value(parent, &["rPr", "vertAlign"]) == Some("superscript")
                        && text.starts_with(char::is_numeric);
                    let text = symbols::shown_text(self.styles.font(parent, paragraph), text);
                    found.text.extend([if is_raised { "^" } else { "" }, &text]);
                }
                "sym" | "symEx" => {
                    let code = xml::attribute(child, "char").and_then(|code| u32::from_str_radix(code, 16).ok());
                    found.text.extend(
                        code.and_then(|code| symbols::shown(xml::attribute(child, "font").unwrap_or_default(), code)),
                    );
                }
                "ffData" => found.text.push_str(form_field(child).unwrap_or_default()),
                "chart" | "relIds" | "OLEObject" | "altChunk" => found.asides.push(child),
                // In a table, an icon is often the whole answer.
                "docPr" if paragraph.parent().is_some_and(|parent| xml::name(parent) == "tc") => {
                    found.text.extend(
                        child
                            .attribute("descr")
                            .filter(|meaning| word_count(meaning) <= WORDS_OF_AN_ICON),
                    );
                }
                part @ ("den" | "sup") if !xml::text(child).trim().is_empty() => {
                    found.text.push(if part == "den" { '/' } else { '^' });
                    self.gather(child, paragraph, found);
                }
                "br" if xml::attribute(child, "type") == Some("page") => found.text.push(FORCED_BREAK),
                "lastRenderedPageBreak" => found.text.push(NATURAL_BREAK),
                "br" | "cr" => found.text.push(' '),
                "tab" | "ptab" => found.text.push('\t'),
                "tbl" if is_a_grid(child) => found.tables.push(child),
                "noBreakHyphen" => found.text.push('-'),
                "hyperlink" if found.links.len() < limits::LINKS_IN_A_BLOCK => {
                    let start = found.text.len();
                    self.gather(child, paragraph, found);
                    // A note's links are listed in a part of its own, under ids that mean something else here.
                    let is_in_body = child.ancestors().any(|above| xml::name(above) == "body");
                    let address = xml::attribute(child, "id")
                        .filter(|_| is_in_body)
                        .and_then(|id| self.links.with_id(id));
                    let words = found.text.get(start..).unwrap_or_default();
                    found
                        .links
                        .extend(address.and_then(|address| Link::new(words, address)));
                }
                "txbxContent" => found.asides.push(child),
                reference @ ("footnoteReference" | "endnoteReference") => {
                    let key = (
                        reference.trim_end_matches("Reference"),
                        xml::attribute(child, "id").unwrap_or_default(),
                    );
                    found.asides.extend(self.notes.remove(&key));
                }
                "p" => {
                    if let Some(marker) = self.styles.marker(child) {
                        found.text.push_str(&format!("{} ", marker.text()));
                    }
                    self.gather(child, child, found);
                    found.text.push(' ');
                }
                "r" if ["vanish", "strike", "dstrike"]
                    .iter()
                    .any(|void| self.styles.run_has(child, paragraph, void)) => {}
                "r" if self.styles.is_white_on_white(child, paragraph) => {}
                name if name == "pPr" || is_unseen(child) => {}
                _ => self.gather(child, paragraph, found),
            }
        }
    }
}

fn is_unseen(node: Node) -> bool {
    match xml::name(node) {
        // Deleted or moved away, a second copy of a text box, and a reading aid.
        "del" | "moveFrom" | "Fallback" | "rt" => true,
        "tr" => xml::at(node, &["trPr", "del"]).is_some(),
        "sdt" => xml::switch(node, &["sdtPr", "showingPlcHdr"]) == Some(true),
        "anchor" | "inline" => xml::child(node, "docPr")
            .and_then(|shape| shape.attribute("hidden"))
            .is_some_and(xml::is_on),
        _ => false,
    }
}

/// Many authors make a heading by bolding a line. A bold line that states something is text.
fn reads_like_a_heading(line: &str) -> bool {
    const VERBS: [&str; 11] = [
        "is", "are", "must", "may", "will", "can", "cannot", "not", "never", "no", "do",
    ];
    let states = || {
        line.split_whitespace()
            .any(|word| VERBS.contains(&word.to_lowercase().as_str()))
            || line.contains(": ")
    };
    line.len() < 80 && !line.trim_end().ends_with(['.', '!', ',']) && (line.trim_end().ends_with('?') || !states())
}

/// The state of a check box or a drop-down list. A text field has its text in runs.
fn form_field<'a>(field: Node<'a, 'a>) -> Option<&'a str> {
    if let Some(check_box) = xml::child(field, "checkBox") {
        let is_checked = xml::switch(check_box, &["checked"]).or(xml::switch(check_box, &["default"]));
        return Some(if is_checked == Some(true) { "☒" } else { "☐" });
    }
    let list = xml::child(field, "ddList")?;
    let chosen = xml::value(list, &["result"])
        .or(xml::value(list, &["default"]))
        .map_or(Some(0), |index| index.parse().ok())?;
    xml::attribute(xml::children(list, "listEntry").nth(chosen)?, "val")
}

/// A section's settings stand at its end, and say how it began.
fn next_section_starts_a_page(last_paragraph: Node) -> bool {
    let settings = |node| xml::at(node, &["pPr", "sectPr"]).or(Some(node).filter(|node| xml::name(*node) == "sectPr"));
    let next = last_paragraph.next_siblings().skip(1).find_map(settings);
    next.is_some_and(|next| !matches!(xml::value(next, &["type"]), Some("continuous" | "nextColumn")))
}
