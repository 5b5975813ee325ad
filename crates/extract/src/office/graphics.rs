//! Charts and SmartArt, which Word and PowerPoint keep in parts of their own.

use std::collections::BTreeMap;

use citewell_core::document::{Hold, Kind};
use itertools::Itertools;
use roxmltree::Node;

use super::sheet::Display;
use crate::{Outline, xml};

/// The id of the link to its part, if the element stands for a chart or a diagram.
pub fn link<'a>(node: Node<'a, '_>) -> Option<&'a str> {
    match xml::name(node) {
        "chart" => xml::link(node),
        "relIds" => xml::attribute(node, "dm"),
        _ => None,
    }
}

pub fn read(part: &str, outline: &mut Outline) -> Result<(), Hold> {
    let part = xml::parse(part)?;
    let root = part.root_element();
    if xml::name(root) == "chartSpace" {
        read_chart(root, outline);
    } else {
        for paragraph in named(root, "p") {
            outline.block(Kind::Bullet, &named(paragraph, "t").map(xml::text).join(""));
        }
    }
    Ok(())
}

fn named<'a>(root: Node<'a, 'a>, name: &'static str) -> impl Iterator<Item = Node<'a, 'a>> {
    root.descendants().filter(move |node| xml::name(*node) == name)
}

/// A row for each category, with the value of each series. The chart keeps a copy of the cells that it shows.
fn read_chart(chart: Node, outline: &mut Outline) {
    if let Some(title) = xml::at(chart, &["chart", "title"]) {
        outline.block(
            Kind::Paragraph,
            &named(title, "t").chain(named(title, "v")).map(xml::text).join(""),
        );
    }
    let mut rows: Vec<(String, Vec<String>)> = Vec::new();
    let mut row_indexes = BTreeMap::new();
    for series in named(chart, "ser") {
        let name = xml::child(series, "tx").map(|name| named(name, "v").map(xml::text).join(" "));
        let categories = points(xml::child(series, "cat").or(xml::child(series, "xVal")));
        for (index, value) in points(xml::child(series, "val").or(xml::child(series, "yVal"))) {
            let Some(category) = categories.get(&index) else {
                continue;
            };
            let row = *row_indexes.entry((index, category.clone())).or_insert_with(|| {
                rows.push((category.clone(), vec![]));
                rows.len() - 1
            });
            if let Some((_, values)) = rows.get_mut(row) {
                values.push(name.iter().chain([&value]).join(": "));
            }
        }
    }
    if rows.is_empty() {
        outline.skip("a chart");
    }
    for (category, values) in rows {
        outline.block(Kind::Row, &format!("{category}; {}", values.join("; ")));
    }
}

/// A series' values or categories as they are displayed, by index. Of categories with several levels, the innermost.
fn points(data: Option<Node>) -> BTreeMap<u32, String> {
    let Some(data) = data else { return BTreeMap::new() };
    let code = named(data, "formatCode").next().map(xml::text);
    let mut display = Display::new(false);
    let point = |point: Node| {
        let value = xml::text(xml::child(point, "v")?);
        let number = value.parse().ok().filter(|_| code.is_some());
        let shown = number.map_or(value, |number| {
            display.cell(&calamine::Data::Float(number), None, code.as_deref())
        });
        Some((point.attribute("idx")?.parse().ok()?, shown))
    };
    named(named(data, "lvl").next().unwrap_or(data), "pt")
        .filter_map(point)
        .collect()
}
