//! What Word's styles and numbering make of a paragraph or a run.

use std::collections::HashMap;

use roxmltree::Node;

use super::{
    colour::Colour,
    numbering::{Marker, Numbering},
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
    numbering: Numbering<'a>,
}

impl<'a> Styles<'a> {
    pub fn new(styles: Node<'a, 'a>, numbering: Node<'a, 'a>) -> Self {
        let styles =
            xml::children(styles, "style").filter_map(|style| Some((xml::attribute(style, "styleId")?, style)));
        Self {
            styles: styles.collect(),
            numbering: Numbering::new(numbering),
        }
    }

    /// The style with this id, then the one that it is based on, and so on.
    fn lineage(&self, id: Option<&str>) -> impl Iterator<Item = Node<'a, 'a>> {
        let find = |id: Option<&str>| self.styles.get(id?).copied();
        std::iter::successors(find(id), move |style| find(xml::value(*style, &["basedOn"]))).take(MAX_ANCESTORS)
    }

    /// Whether a property such as `vanish` is on for a run: by itself, by its style, or by its paragraph's.
    pub fn run_has(&self, run: Node, paragraph: Node, property: &'static str) -> bool {
        let styles = self
            .lineage(xml::value(run, &["rPr", "rStyle"]))
            .chain(self.lineage(xml::value(paragraph, &["pPr", "pStyle"])));
        let inherited = || { styles }.find_map(|style| xml::switch(style, &["rPr", property]));
        xml::switch(run, &["rPr", property]).or_else(inherited).unwrap_or(false)
    }

    /// Only where nothing could be behind it: no shading, table, shape or coloured page.
    pub fn is_white_on_white(&self, run: Node, paragraph: Node) -> bool {
        let is_shaded = |node: Node| {
            ["pPr", "rPr"].iter().any(|part| {
                ["shd", "highlight"]
                    .iter()
                    .any(|fill| xml::at(node, &[part, fill]).is_some())
            })
        };
        let is_backdrop = |node: Node| {
            matches!(xml::name(node), "tc" | "txbxContent")
                || (xml::name(node) == "document" && xml::child(node, "background").is_some())
        };
        xml::value(run, &["rPr", "color"]).is_some_and(|colour| colour.eq_ignore_ascii_case("FFFFFF"))
            && !(is_shaded(run) || is_shaded(paragraph) || run.ancestors().any(is_backdrop))
            && !self.lineage(xml::value(paragraph, &["pPr", "pStyle"])).any(is_shaded)
    }

    /// Whether a run has the colour of what is behind it. Over dark shading, though not under a black highlighter, text of no
    /// set colour turns white.
    pub fn is_covered(&self, run: Node<'a, 'a>, paragraph: Node<'a, 'a>) -> bool {
        let paragraph_styles = || self.lineage(xml::value(paragraph, &["pPr", "pStyle"]));
        let of_run = |property: &'static str| {
            let run_styles = self.lineage(xml::value(run, &["rPr", "rStyle"]));
            let mut nearest_first = std::iter::once(run).chain(run_styles).chain(paragraph_styles());
            nearest_first.find_map(|node| xml::at(node, &["rPr", property]))
        };
        let ink = of_run("color").and_then(|colour| Colour::from_hex(xml::attribute(colour, "val")?));
        if let Some(highlight) =
            of_run("highlight").and_then(|highlight| Colour::of_highlight(xml::attribute(highlight, "val")?))
        {
            return ink.unwrap_or(Colour::BLACK).is_like(highlight);
        }
        let of_paragraph = std::iter::once(paragraph)
            .chain(paragraph_styles())
            .find_map(|node| xml::at(node, &["pPr", "shd"]));
        let containers = paragraph
            .ancestors()
            .take_while(|node| xml::name(*node) != "txbxContent");
        let of_containers =
            containers.filter_map(|node| xml::at(node, &["tcPr", "shd"]).or(xml::at(node, &["tblPr", "shd"])));
        let backdrop = of_run("shd")
            .into_iter()
            .chain(of_paragraph)
            .chain(of_containers)
            .find_map(Colour::of_shading);
        ink.zip(backdrop).is_some_and(|(ink, backdrop)| ink.is_like(backdrop))
    }

    /// The font of a run's Latin text, where it or its styles name one.
    pub fn font(&self, run: Node<'a, 'a>, paragraph: Node<'a, 'a>) -> Option<&'a str> {
        let styles = self
            .lineage(xml::value(run, &["rPr", "rStyle"]))
            .chain(self.lineage(xml::value(paragraph, &["pPr", "pStyle"])));
        std::iter::once(run)
            .chain(styles)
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
