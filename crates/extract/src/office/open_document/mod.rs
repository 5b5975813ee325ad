//! OpenDocument text, spreadsheets and presentations.

mod grid;
mod styles;
mod text;

use citewell_core::document::{Format, Hold};
use itertools::Itertools;
use roxmltree::Node;

use self::{styles::Styles, text::TextWalker};
use super::{
    package::Package,
    reading_order::{self, Frame},
};
use crate::{Outline, damaged, password_protected, purview, unsupported, xml};

pub fn read(package: &mut Package, outline: &mut Outline) -> Result<(), Hold> {
    if package
        .part("META-INF/manifest.xml")?
        .is_some_and(|manifest| manifest.contains("encryption-data"))
    {
        return Err(password_protected());
    }
    if let Some(meta) = package.part("meta.xml")? {
        let meta = xml::parse(&meta)?;
        let named = |name| meta.descendants().filter(move |node| xml::name(*node) == name);
        let property = |node| Some((xml::attribute(node, "name")?.to_owned(), xml::text(node)));
        outline.labels = purview::from_properties(named("user-defined").filter_map(property));
        outline.stated_title = named("title").next().map(xml::text);
        outline.stated_author = named("initial-creator").next().map(xml::text);
        outline.stated_saved = named("date").next().map(xml::text);
    }
    let content = package.part("content.xml")?.unwrap_or_default();
    let content = xml::parse(&content)?;
    let shared = package.part("styles.xml")?.unwrap_or_else(|| "<none/>".into());
    let shared = xml::parse(&shared)?;
    let styles = Styles::new(shared.root_element(), content.root_element());
    let body = xml::child(content.root_element(), "body").and_then(|body| body.first_element_child());
    let body = body.ok_or_else(|| damaged("it has no body"))?;
    outline.format = match xml::name(body) {
        "text" => Format::Word,
        "spreadsheet" => Format::Excel,
        "presentation" => Format::PowerPoint,
        _ => return Err(unsupported()),
    };
    let mut walker = TextWalker::new(&styles, outline);
    match xml::name(body) {
        "spreadsheet" => {
            for (number, sheet) in (1..).zip(xml::children(body, "table").filter(|sheet| !styles.hides(*sheet))) {
                let (cells, merged) = grid::sheet(sheet, &styles, |cell| walker.text(cell))?;
                cells.write(
                    number,
                    xml::attribute(sheet, "name").unwrap_or_default(),
                    &merged,
                    walker.outline,
                );
            }
        }
        "presentation" => {
            for (number, slide) in (1..)
                .zip(xml::children(body, "page"))
                .filter(|(_, slide)| !styles.hides(*slide))
            {
                walker.outline.fresh_page(number);
                read_slide(slide, &mut walker)?;
            }
        }
        _ => walker.blocks(body)?,
    }
    Ok(())
}

fn read_slide<'a>(slide: Node<'a, 'a>, walker: &mut TextWalker<'a, '_>) -> Result<(), Hold> {
    let class = |shape: &Node<'a, 'a>| xml::attribute(*shape, "class");
    let is_furniture =
        |shape: &Node<'a, 'a>| matches!(class(shape), Some("footer" | "header" | "page-number" | "date-time"));
    let shapes = slide
        .children()
        .filter(|shape| shape.is_element() && walker.is_seen(*shape) && !is_furniture(shape));
    let (titles, mut others): (Vec<_>, Vec<_>) = shapes.partition(|shape| class(shape) == Some("title"));
    let title = titles.into_iter().map(|title| walker.text(title)).join(" ");
    walker.outline.heading(1, &title);
    if let Some(mut placed) = others
        .iter()
        .map(|shape| Some((frame(*shape)?, *shape)))
        .collect::<Option<Vec<_>>>()
    {
        reading_order::sort(&mut placed);
        others = placed.into_iter().map(|(_, shape)| shape).collect();
    }
    others.into_iter().try_for_each(|shape| walker.blocks(shape))
}

/// One file has one unit of length throughout, so the unit is ignored.
fn frame(shape: Node) -> Option<Frame> {
    let length = |name| {
        xml::attribute(shape, name)?
            .trim_end_matches(char::is_alphabetic)
            .parse::<f64>()
            .ok()
    };
    let extent = |start, size| Some(length(start)?..length(start)? + length(size)?);
    Some(Frame {
        across: extent("x", "width")?,
        down: extent("y", "height")?,
    })
}
