//! What Word's styles and numbering make of a paragraph or a run.

use std::collections::HashMap;

use roxmltree::Node;

use crate::{
    office::{
        colour::Colour,
        numbering::{Marker, Numbering},
    },
    xml,
};

/// Ends a chain of styles that are based on each other in a circle.
const MAX_ANCESTORS: usize = 20;

pub enum Role {
    Title,
    Heading(u8),
    /// A line of the table of contents, which only repeats a heading.
    Contents,
    Text,
}

pub struct Styles<'a> {
    styles: HashMap<&'a str, Node<'a, 'a>>,
    /// The style of a paragraph that names none.
    usual_style: Option<&'a str>,
    run_defaults: Option<Node<'a, 'a>>,
    numbering: Numbering<'a>,
}

impl<'a> Styles<'a> {
    pub fn new(styles: Node<'a, 'a>, numbering: Node<'a, 'a>) -> Self {
        let all = || xml::children(styles, "style");
        let is_usual = |style: &Node| {
            xml::attribute(*style, "type") == Some("paragraph")
                && matches!(xml::attribute(*style, "default"), Some("1" | "true"))
        };
        Self {
            styles: all()
                .filter_map(|style| Some((xml::attribute(style, "styleId")?, style)))
                .collect(),
            usual_style: all().find(is_usual).and_then(|style| xml::attribute(style, "styleId")),
            run_defaults: xml::at(styles, &["docDefaults", "rPrDefault"]),
            numbering: Numbering::new(numbering),
        }
    }

    /// The style with this id, then the one that it is based on, and so on.
    fn lineage(&self, id: Option<&str>) -> impl Iterator<Item = Node<'a, 'a>> {
        let find = |id: Option<&str>| self.styles.get(id?).copied();
        std::iter::successors(find(id), move |style| find(xml::value(*style, &["basedOn"]))).take(MAX_ANCESTORS)
    }

    fn of_paragraph(&self, paragraph: Node<'a, 'a>) -> impl Iterator<Item = Node<'a, 'a>> {
        self.lineage(xml::value(paragraph, &["pPr", "pStyle"]).or(self.usual_style))
    }

    fn of_table(&self, table: Node<'a, 'a>) -> impl Iterator<Item = Node<'a, 'a>> {
        self.lineage(xml::value(table, &["tblPr", "tblStyle"]))
    }

    /// All that may set a run's properties, nearest first.
    fn formatting(&self, run: Node<'a, 'a>, paragraph: Node<'a, 'a>) -> impl Iterator<Item = Node<'a, 'a>> {
        let table = paragraph.ancestors().find(|node| xml::name(*node) == "tbl");
        std::iter::once(run)
            .chain(self.lineage(xml::value(run, &["rPr", "rStyle"])))
            .chain(self.of_paragraph(paragraph))
            .chain(table.into_iter().flat_map(|table| self.of_table(table)))
            .chain(self.run_defaults)
    }

    fn property(&self, run: Node<'a, 'a>, paragraph: Node<'a, 'a>, name: &'static str) -> Option<Node<'a, 'a>> {
        self.formatting(run, paragraph)
            .find_map(|node| xml::at(node, &["rPr", name]))
    }

    /// Whether a property such as `vanish` is on for a run, by itself or by a style.
    pub fn run_has(&self, run: Node<'a, 'a>, paragraph: Node<'a, 'a>, property: &'static str) -> bool {
        let mut nearest_first = self.formatting(run, paragraph);
        nearest_first
            .find_map(|node| xml::switch(node, &["rPr", property]))
            .unwrap_or(false)
    }

    fn ink(&self, run: Node<'a, 'a>, paragraph: Node<'a, 'a>) -> Option<Colour> {
        Colour::from_hex(xml::attribute(self.property(run, paragraph, "color")?, "val")?)
    }

    fn highlight(&self, run: Node<'a, 'a>, paragraph: Node<'a, 'a>) -> Option<Colour> {
        Colour::of_highlight(xml::attribute(self.property(run, paragraph, "highlight")?, "val")?)
    }

    fn shading(&self, run: Node<'a, 'a>, paragraph: Node<'a, 'a>) -> Option<Colour> {
        let of_paragraph = std::iter::once(paragraph)
            .chain(self.of_paragraph(paragraph))
            .find_map(|node| xml::at(node, &["pPr", "shd"]));
        let containers = paragraph
            .ancestors()
            .take_while(|node| xml::name(*node) != "txbxContent");
        let of_containers =
            containers.filter_map(|node| xml::at(node, &["tcPr", "shd"]).or(xml::at(node, &["tblPr", "shd"])));
        self.property(run, paragraph, "shd")
            .into_iter()
            .chain(of_paragraph)
            .chain(of_containers)
            .find_map(Colour::of_shading)
    }

    /// Only where nothing could be behind it: no shading, shape, coloured page, or table whose style shades some cells.
    pub fn is_white_on_white(&self, run: Node<'a, 'a>, paragraph: Node<'a, 'a>) -> bool {
        let is_white = |colour: Colour| colour.is_like(Colour::WHITE);
        let is_shading = |node: Node| xml::name(node) == "shd" && Colour::of_shading(node).is_some();
        let is_backdrop = |node: Node<'a, 'a>| match xml::name(node) {
            "txbxContent" => true,
            "tbl" => self.of_table(node).any(|style| style.descendants().any(is_shading)),
            "document" => xml::child(node, "background").is_some_and(|background| {
                background.has_children()
                    || !xml::attribute(background, "color")
                        .and_then(Colour::from_hex)
                        .is_some_and(is_white)
            }),
            _ => false,
        };
        self.ink(run, paragraph).is_some_and(is_white)
            && self
                .highlight(run, paragraph)
                .or(self.shading(run, paragraph))
                .is_none()
            && !run.ancestors().any(is_backdrop)
    }

    /// Whether a run has the colour of what is behind it. Over dark shading, though not under a black highlighter, text of no
    /// set colour turns white.
    pub fn is_covered(&self, run: Node<'a, 'a>, paragraph: Node<'a, 'a>) -> bool {
        match (self.ink(run, paragraph), self.highlight(run, paragraph)) {
            (ink, Some(highlight)) => ink.unwrap_or(Colour::BLACK).is_like(highlight),
            (Some(ink), None) => self.shading(run, paragraph).is_some_and(|shading| ink.is_like(shading)),
            (None, None) => false,
        }
    }

    /// The font of a run's Latin text, where it or its styles name one.
    pub fn font(&self, run: Node<'a, 'a>, paragraph: Node<'a, 'a>) -> Option<&'a str> {
        self.formatting(run, paragraph)
            .find_map(|node| xml::attribute(xml::at(node, &["rPr", "rFonts"])?, "ascii"))
    }

    /// Counts the paragraph if it is numbered, so call it once for each, in order.
    pub fn marker(&mut self, paragraph: Node<'a, 'a>) -> Option<Marker> {
        // A paragraph whose mark is deleted or hidden has no number of its own.
        if xml::at(paragraph, &["pPr", "rPr", "del"]).is_some()
            || xml::switch(paragraph, &["pPr", "rPr", "vanish"]) == Some(true)
        {
            return None;
        }
        let setting = |name: &'static str| {
            let mut nearest_first =
                std::iter::once(paragraph).chain(self.lineage(xml::value(paragraph, &["pPr", "pStyle"])));
            nearest_first.find_map(|node| xml::value(node, &["pPr", "numPr", name]))
        };
        let list = setting("numId").filter(|&list| list != "0")?;
        let depth = setting("ilvl").and_then(|depth| depth.parse().ok()).unwrap_or(0);
        Some(self.numbering.next(list, depth).unwrap_or(Marker::Bullet(None)))
    }

    pub fn role(&self, paragraph: Node<'a, 'a>) -> Role {
        let id = xml::value(paragraph, &["pPr", "pStyle"]);
        let name = self
            .lineage(id)
            .next()
            .and_then(|style| xml::value(style, &["name"]))
            .or(id)
            .unwrap_or_default();
        let name = name.to_lowercase().replace(' ', "");
        let setting = |path: &[&'static str]| {
            [paragraph]
                .into_iter()
                .chain(self.lineage(id))
                .find_map(|node| xml::value(node, path))
        };
        let outline_level = setting(&["pPr", "outlineLvl"])
            .and_then(|level| level.parse::<u8>().ok())
            .filter(|&level| level < 9);
        let level = name
            .strip_prefix("heading")
            .and_then(|level| level.parse().ok())
            .or(outline_level.map(|level| level + 1));
        match level {
            _ if name == "title" => Role::Title,
            _ if name.starts_with("toc") => Role::Contents,
            Some(level) => Role::Heading(level),
            None => Role::Text,
        }
    }
}
