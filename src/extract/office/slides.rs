//! PowerPoint decks, as an audience sees them: no hidden slides, hidden shapes or speaker's notes.

use itertools::Itertools;
use roxmltree::Node;

use super::{
    package::{Links, Package},
    xml,
};
use crate::{
    document::{Hold, Kind},
    extract::{
        Outline,
        table::{self, Header, Row},
    },
};

pub fn read(deck: Node, links: &Links, package: &mut Package, outline: &mut Outline) -> Result<(), Hold> {
    let listed = xml::child(deck, "sldIdLst")
        .into_iter()
        .flat_map(|list| xml::children(list, "sldId"));
    for (place, entry) in listed.enumerate() {
        let Some(path) = xml::link(entry).and_then(|id| links.with_id(id)) else {
            continue;
        };
        let Some(slide) = package.part(path)? else { continue };
        let slide = xml::parse(&slide)?;
        if !slide.root_element().attribute("show").is_none_or(xml::is_on) {
            continue;
        }
        outline.fresh_page(place + 1);
        let mut shapes = xml::at(slide.root_element(), &["cSld", "spTree"])
            .map(visible_shapes)
            .unwrap_or_default();
        shapes.retain(|shape| !is_off_the_slide(*shape, deck));
        shapes.sort_by_key(|shape| !is_title(*shape));
        let links = package.links(path)?;
        for shape in shapes {
            read_shape(shape, outline);
            // SmartArt keeps its text in a part of its own.
            let diagram = shape
                .descendants()
                .find_map(|node| links.with_id(xml::attribute(node, "dm")?));
            if let Some(diagram) = diagram.map(|path| package.part(path)).transpose()?.flatten() {
                paragraphs(xml::parse(&diagram)?.root()).for_each(|item| outline.block(Kind::Bullet, &text(item)));
            }
        }
    }
    Ok(())
}

/// In reading order, with groups opened.
fn visible_shapes<'a>(group: Node<'a, 'a>) -> Vec<Node<'a, 'a>> {
    let is_hidden = |shape: Node| {
        let properties = shape.first_element_child().and_then(|first| xml::child(first, "cNvPr"));
        properties
            .and_then(|properties| properties.attribute("hidden"))
            .is_some_and(xml::is_on)
    };
    let opened = |shape: Node<'a, 'a>| match xml::name(shape) {
        _ if is_hidden(shape) || matches!(placeholder(shape), Some("ftr" | "hdr" | "sldNum" | "dt")) => vec![],
        "grpSp" | "AlternateContent" | "Choice" => visible_shapes(shape),
        "sp" | "graphicFrame" => vec![shape],
        _ => vec![],
    };
    group.children().flat_map(opened).collect()
}

/// Inside a group, positions are the group's own, so only shapes outside one can be judged.
fn is_off_the_slide(shape: Node, deck: Node) -> bool {
    let is_outside = |start: &str, length: &str| {
        let number = |node: Option<Node>, name: &str| node?.attribute(name)?.parse::<i64>().ok();
        let frame = xml::at(shape, &["spPr", "xfrm"]).or(xml::child(shape, "xfrm"))?;
        let start = number(xml::child(frame, "off"), start)?;
        let own = number(xml::child(frame, "ext"), length)?;
        Some(start >= number(xml::child(deck, "sldSz"), length)? || (start < 0 && start.saturating_add(own) <= 0))
    };
    shape.parent().is_some_and(|parent| xml::name(parent) == "spTree")
        && [is_outside("x", "cx"), is_outside("y", "cy")].contains(&Some(true))
}

fn placeholder<'a>(shape: Node<'a, '_>) -> Option<&'a str> {
    xml::at(shape, &["nvSpPr", "nvPr", "ph"]).map(|placeholder| placeholder.attribute("type").unwrap_or("body"))
}

fn is_title(shape: Node) -> bool {
    matches!(placeholder(shape), Some("title" | "ctrTitle"))
}

fn read_shape(shape: Node, outline: &mut Outline) {
    if is_title(shape) {
        let title = paragraphs(shape).map(text).join(" ");
        if outline.sections.is_empty() && placeholder(shape) == Some("ctrTitle") {
            outline.shown_title = Some(title.clone());
        }
        outline.heading(1, &title);
    } else if let Some(table) = shape.descendants().find(|node| xml::name(*node) == "tbl") {
        read_table(table, outline);
    } else {
        let mut number = 0;
        let is_list = placeholder(shape) == Some("body") && paragraphs(shape).count() > 1;
        for paragraph in paragraphs(shape) {
            let has = |mark| xml::at(paragraph, &["pPr", mark]).is_some();
            let kind = if has("buAutoNum") {
                number += 1;
                Kind::Step(number)
            } else if has("buChar") || (is_list && !has("buNone")) {
                Kind::Bullet
            } else {
                Kind::Paragraph
            };
            outline.block(kind, &text(paragraph));
        }
    }
}

fn read_table(table: Node, outline: &mut Outline) {
    let mut rows: Vec<Row> = Vec::new();
    for row in xml::children(table, "tr") {
        let span = |cell: Node| {
            cell.attribute("gridSpan")
                .and_then(|span| span.parse().ok())
                .unwrap_or(1)
        };
        let cell = |(column, cell): (usize, Node)| {
            if cell.attribute("vMerge").is_some_and(xml::is_on) {
                (
                    column,
                    span(cell),
                    rows.last()
                        .and_then(|above| above.get(column))
                        .unwrap_or_default()
                        .to_owned(),
                )
            } else {
                (column, span(cell), paragraphs(cell).map(text).join(" "))
            }
        };
        rows.push(Row::new(xml::children(row, "tc").enumerate().map(cell)));
    }
    let marked = xml::child(table, "tblPr")
        .and_then(|properties| properties.attribute("firstRow"))
        .is_some_and(xml::is_on);
    table::write(&rows, if marked { Header::Marked } else { Header::Unknown }, outline);
}

fn paragraphs<'a>(shape: Node<'a, 'a>) -> impl Iterator<Item = Node<'a, 'a>> {
    shape.descendants().filter(|node| xml::name(*node) == "p")
}

fn text(paragraph: Node) -> String {
    let setting = |text: Node, name: &str| Some(xml::child(text.parent()?, "rPr")?.attribute(name)?.to_owned());
    let is_raised =
        |text: Node| setting(text, "baseline").is_some_and(|shift| shift.parse().is_ok_and(|shift: i32| shift > 0));
    let piece = |node: Node| match xml::name(node) {
        "t" if setting(node, "strike").is_some_and(|strike| strike != "noStrike") => String::new(),
        "t" if is_raised(node) && node.text().is_some_and(|text| text.starts_with(char::is_numeric)) => {
            format!("^{}", xml::text(node))
        }
        "t" => node.text().unwrap_or_default().to_owned(),
        "br" => " ".into(),
        _ => String::new(),
    };
    paragraph.descendants().map(piece).collect()
}
