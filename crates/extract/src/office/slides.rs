//! PowerPoint decks, as an audience sees them: no hidden slides, hidden shapes or speaker's notes.

use citewell_core::document::{Hold, Kind};
use itertools::Itertools;
use roxmltree::Node;

use super::{
    embedded, graphics,
    package::{Links, Package},
    reading_order::{self, Frame},
    symbols,
};
use crate::{
    Outline,
    table::{self, Header, Row},
    xml,
};

pub fn read(deck: Node, links: &Links, package: &mut Package, outline: &mut Outline) -> Result<(), Hold> {
    let listed = xml::child(deck, "sldIdLst")
        .into_iter()
        .flat_map(|list| xml::children(list, "sldId"));
    for (index, entry) in listed.enumerate() {
        let Some(path) = xml::link(entry).and_then(|id| links.with_id(id)) else {
            continue;
        };
        let Some(slide) = package.part(path)? else { continue };
        let slide = xml::parse(&slide)?;
        if !slide.root_element().attribute("show").is_none_or(xml::is_on) {
            continue;
        }
        outline.fresh_page(index + 1);
        let mut shapes = xml::at(slide.root_element(), &["cSld", "spTree"])
            .map(visible_shapes)
            .unwrap_or_default();
        shapes.retain(|shape| !is_off_the_slide(*shape, deck));
        let links = package.links(path)?;
        let layout = package.linked(&links, "slideLayout")?;
        for shape in in_reading_order(shapes, xml::parse(&layout)?.root_element()) {
            read_shape(shape, outline);
            let graphic = shape
                .descendants()
                .find_map(|node| links.with_id(graphics::link(node)?));
            if let Some(part) = graphic.map(|path| package.part(path)).transpose()?.flatten() {
                graphics::read(&part, outline)?;
            }
            if let Some(object) = shape.descendants().find(|node| embedded::is_embedding(*node)) {
                embedded::read(embedded::find(object, &links, package)?, outline);
            }
        }
    }
    Ok(())
}

/// The title, then the shapes with content. If the place of one is unknown, they stay in the file's order.
fn in_reading_order<'a>(shapes: Vec<Node<'a, 'a>>, layout: Node) -> Vec<Node<'a, 'a>> {
    let has_content = |shape: &Node| xml::name(*shape) == "graphicFrame" || !xml::text(*shape).trim().is_empty();
    let (mut titles, others): (Vec<_>, Vec<_>) = shapes
        .into_iter()
        .filter(has_content)
        .partition(|shape| is_title(*shape));
    let inherited = |shape: Node| {
        let slot = |shape| {
            xml::at(shape, &["nvSpPr", "nvPr", "ph"])
                .and_then(|slot| slot.attribute("idx"))
                .map(String::from)
        };
        let own = xml::at(shape, &["nvSpPr", "nvPr", "ph"])?.attribute("idx")?;
        frame(layout.descendants().find(|node| slot(*node).as_deref() == Some(own))?)
    };
    let placed: Option<Vec<_>> = others
        .iter()
        .map(|shape| Some((frame(*shape).or_else(|| inherited(*shape))?, *shape)))
        .collect();
    match placed {
        Some(mut placed) => {
            reading_order::sort(&mut placed);
            titles.extend(placed.into_iter().map(|(_, shape)| shape));
        }
        None => titles.extend(others),
    }
    titles
}

/// A shape's own place on the slide. A group has coordinates of its own, and maps them onto its place.
fn frame(shape: Node) -> Option<Frame> {
    let own = xml::at(shape, &["spPr", "xfrm"]).or(xml::child(shape, "xfrm"))?;
    let extent = |start: &str, length: &str| {
        let number = |transform, part, name| {
            xml::child(transform, part)?
                .attribute(name)?
                .parse::<i32>()
                .ok()
                .map(f64::from)
        };
        let mut from = number(own, "off", start)?;
        let mut size = number(own, "ext", length)?;
        let groups = shape.ancestors().filter(|node| xml::name(*node) == "grpSp");
        for group in groups.filter_map(|group| xml::at(group, &["grpSpPr", "xfrm"])) {
            let scale = number(group, "ext", length)? / number(group, "chExt", length)?.max(1.0);
            from = number(group, "off", start)? + (from - number(group, "chOff", start)?) * scale;
            size *= scale;
        }
        Some(from..from + size)
    };
    Some(Frame {
        across: extent("x", "cx")?,
        down: extent("y", "cy")?,
    })
}

/// The visible shapes, with each group replaced by the shapes in it.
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
            let setting = |part, name| xml::at(paragraph, &["pPr", part]).and_then(|node| node.attribute(name));
            let mark =
                setting("buChar", "char").and_then(|bullet| symbols::mark(setting("buFont", "typeface"), bullet));
            outline.block(kind, &format!("{} {}", mark.unwrap_or(' '), text(paragraph)));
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
        "t" => {
            let font = |slot| {
                node.parent()
                    .and_then(|run| xml::at(run, &["rPr", slot])?.attribute("typeface"))
            };
            symbols::shown_text(
                font("latin"),
                &symbols::with_private_signs(font("sym").or(font("latin")), node.text().unwrap_or_default()),
            )
        }
        "br" => " ".into(),
        _ => String::new(),
    };
    paragraph.descendants().map(piece).collect()
}
