//! OpenDocument's paragraphs, headings and lists, as they read with all changes accepted.

use citewell_core::document::{Hold, Kind};
use itertools::Itertools;
use roxmltree::Node;

use super::{
    grid::{self, number},
    styles::Styles,
};
use crate::{
    BLACKED_OUT, Outline,
    office::{numbering::spelt, symbols},
    table, xml,
};

/// Deleted text, comments, speaker's notes, the table of contents, and what describes a shape.
const UNSEEN: [&str; 11] = [
    "tracked-changes",
    "annotation",
    "notes",
    "table-of-content",
    "title",
    "desc",
    "note-citation",
    "number",
    "hidden-text",
    "forms",
    "scripts",
];
const LEVELS: usize = 10;

pub struct TextWalker<'a, 'o> {
    pub styles: &'o Styles<'a>,
    pub outline: &'o mut Outline,
    headings: Counters,
    items: Counters,
    /// The marker that the next paragraph gets, if it begins a list item.
    marker: Option<(Kind, String)>,
}

#[derive(Default)]
struct Counters([u32; LEVELS]);

impl Counters {
    /// Counts an item at a level from 1, and gives its number as `style` shows it, if it shows one.
    fn next(&mut self, style: Option<Node>, level: usize, restart: Option<u32>) -> Option<String> {
        let of_level = |level: usize| {
            style?
                .children()
                .find(|node| number(*node, "level") == Some(level as u32))
        };
        let (own, deeper) = self.0.get_mut(level.checked_sub(1)?..)?.split_first_mut()?;
        let first = of_level(level).and_then(|own| number(own, "start-value")).unwrap_or(1);
        *own = restart.unwrap_or((*own + 1).max(first));
        deeper.fill(0);
        let own = of_level(level)
            .filter(|own| xml::attribute(*own, "num-format").is_some_and(|format| !format.is_empty()))?;
        let spell = |(count, level): (&u32, usize)| {
            let format = match of_level(level).and_then(|node| xml::attribute(node, "num-format")) {
                Some("a") => "lowerLetter",
                Some("A") => "upperLetter",
                Some("i") => "lowerRoman",
                Some("I") => "upperRoman",
                _ => "decimal",
            };
            spelt(*count, format)
        };
        let shown = number(own, "display-levels").unwrap_or(1) as usize;
        let figures = self
            .0
            .iter()
            .zip(1..=level)
            .skip(level.saturating_sub(shown))
            .map(spell)
            .join(".");
        let affix = |name| xml::attribute(own, name).unwrap_or_default();
        Some(format!("{}{figures}{}", affix("num-prefix"), affix("num-suffix")))
    }
}

impl<'a, 'o> TextWalker<'a, 'o> {
    pub fn new(styles: &'o Styles<'a>, outline: &'o mut Outline) -> Self {
        Self {
            styles,
            outline,
            headings: Counters::default(),
            items: Counters::default(),
            marker: None,
        }
    }

    pub fn is_seen(&self, element: Node) -> bool {
        let is_hidden_field =
            |child: Node| xml::name(child) == "hidden-paragraph" && xml::attribute(child, "is-hidden") != Some("false");
        !UNSEEN.contains(&xml::name(element))
            && !matches!(xml::attribute(element, "display"), Some("none" | "condition"))
            && !element.children().any(is_hidden_field)
    }

    pub fn blocks(&mut self, parent: Node<'a, 'a>) -> Result<(), Hold> {
        for child in parent.children().filter(Node::is_element) {
            match xml::name(child) {
                _ if !self.is_seen(child) => {}
                "h" => {
                    let level = number(child, "outline-level").unwrap_or(1).min(LEVELS as u32);
                    let own = self.headings.next(self.styles.outline, level as usize, None);
                    let marker = self
                        .marker
                        .take()
                        .map(|(_, text)| text)
                        .filter(|text| !text.is_empty())
                        .or(own);
                    let text = self.text(child);
                    self.outline
                        .heading(level as u8, &format!("{} {text}", marker.unwrap_or_default()));
                }
                "p" => {
                    let (kind, marker) = self.marker.take().unwrap_or((Kind::Paragraph, String::new()));
                    let marker = if matches!(kind, Kind::Step(_)) { "" } else { &marker };
                    let text = self.text(child);
                    if !text.trim().is_empty() {
                        self.outline.block(kind, &format!("{marker} {text}"));
                    }
                }
                "list" => self.list(child)?,
                "table" => {
                    let (rows, header) = grid::table(child, self.styles, |cell| self.text(cell))?;
                    table::write(&rows, header, self.outline);
                }
                "object" | "object-ole" => self.outline.skip("an embedded object"),
                _ => self.blocks(child)?,
            }
        }
        Ok(())
    }

    fn list(&mut self, list: Node<'a, 'a>) -> Result<(), Hold> {
        let lists = list.ancestors().filter(|node| xml::name(*node) == "list").collect_vec();
        let style = lists.iter().find_map(|list| self.styles.of(*list));
        let goes_on = xml::attribute(list, "continue-numbering") == Some("true")
            || xml::attribute(list, "continue-list").is_some();
        if lists.len() == 1 && !goes_on {
            self.items = Counters::default();
        }
        for item in list.children().filter(Node::is_element) {
            // An item that only holds a deeper list shows no number, and takes none if it goes on from before.
            let has_text = item
                .first_element_child()
                .is_some_and(|first| xml::name(first) != "list");
            if xml::name(item) == "list-item" && has_text {
                let marker = self
                    .items
                    .next(style, lists.len(), number(item, "start-value"))
                    .unwrap_or_default();
                let kind = match marker.trim_end_matches(['.', ')']).parse() {
                    Ok(step) => Kind::Step(step),
                    Err(_) if marker.starts_with(char::is_numeric) => Kind::Paragraph,
                    Err(_) => Kind::Bullet,
                };
                self.marker = Some((kind, marker));
            }
            self.blocks(item)?;
            self.marker = None;
        }
        Ok(())
    }

    /// All the visible text inside, on one line.
    pub fn text(&mut self, parent: Node<'a, 'a>) -> String {
        let mut text = String::new();
        for child in parent.children() {
            match (child.is_text(), xml::name(child)) {
                (true, _) if self.styles.voids(parent) => {}
                (true, _) if self.styles.covers(parent) => text.push_str(BLACKED_OUT),
                (true, _) => {
                    let own = &symbols::with_private_signs(self.styles.font(parent), child.text().unwrap_or_default());
                    // 10⁶ is not 106.
                    let is_exponent = own.starts_with(char::is_numeric) && self.styles.is_raised(parent);
                    text.extend([if is_exponent { "^" } else { "" }, own]);
                }
                _ if !self.is_seen(child) => {}
                (_, "s" | "tab" | "line-break") => text.push(' '),
                (_, "object" | "object-ole") => self.outline.skip("an embedded object"),
                (_, "binary-data") => {}
                (_, "note") => text.push_str(&format!(" ({})", self.text(child).trim())),
                (_, "p" | "h") => text.push_str(&format!(" {} ", self.text(child))),
                _ => text.push_str(&self.text(child)),
            }
        }
        text
    }
}
