//! XML by local names, so that the strict and the transitional namespaces read alike.

use citewell_core::document::Hold;
use roxmltree::{Document, Node};

use crate::{limits, unparsed};

/// Refuses DTDs, and nesting that the recursive readers couldn't follow.
pub fn parse(text: &str) -> Result<Document<'_>, Hold> {
    let mut reader = quick_xml::Reader::from_str(text);
    let mut depth = 0usize;
    loop {
        use quick_xml::events::Event;
        match reader.read_event() {
            Ok(Event::Start(_)) if depth >= limits::NESTING => return Err(limits::too_deep()),
            Ok(Event::Start(_)) => depth += 1,
            Ok(Event::End(_)) => depth = depth.saturating_sub(1),
            Ok(Event::Eof) => return Document::parse(text).map_err(unparsed),
            Ok(_) => {}
            Err(error) => return Err(unparsed(error)),
        }
    }
}

pub fn name<'a>(node: Node<'a, '_>) -> &'a str {
    node.tag_name().name()
}

pub fn children<'a, 'i>(parent: Node<'a, 'i>, wanted: &'static str) -> impl Iterator<Item = Node<'a, 'i>> {
    parent.children().filter(move |child| name(*child) == wanted)
}

pub fn child<'a, 'i>(parent: Node<'a, 'i>, wanted: &'static str) -> Option<Node<'a, 'i>> {
    children(parent, wanted).next()
}

pub fn at<'a, 'i>(parent: Node<'a, 'i>, path: &[&'static str]) -> Option<Node<'a, 'i>> {
    path.iter().try_fold(parent, |parent, name| child(parent, name))
}

pub fn attribute<'a>(node: Node<'a, '_>, wanted: &str) -> Option<&'a str> {
    node.attributes()
        .find(|attribute| attribute.name() == wanted)
        .map(|attribute| attribute.value())
}

/// The `r:id` of an element, which may have a plain `id` too.
pub fn link<'a>(node: Node<'a, '_>) -> Option<&'a str> {
    node.attributes()
        .find(|attribute| attribute.name() == "id" && attribute.namespace().is_some())
        .map(|id| id.value())
}

/// The `val` of the element at `path`.
pub fn value<'a>(parent: Node<'a, '_>, path: &[&'static str]) -> Option<&'a str> {
    attribute(at(parent, path)?, "val")
}

/// A switch such as `<w:b/>`, which is on unless its value says otherwise.
pub fn switch(parent: Node, path: &[&'static str]) -> Option<bool> {
    at(parent, path).map(|element| attribute(element, "val").is_none_or(is_on))
}

pub fn is_on(value: &str) -> bool {
    !matches!(value, "0" | "false" | "off")
}

pub fn text(node: Node) -> String {
    node.descendants()
        .filter(Node::is_text)
        .filter_map(|text| text.text())
        .collect()
}

/// An element's own name and text, and those of its attributes. XMP writes a property either way.
pub fn properties(node: Node) -> Vec<(String, String)> {
    let attributes = node
        .attributes()
        .map(|attribute| (attribute.name().to_owned(), attribute.value().to_owned()));
    attributes
        .chain([(name(node).to_owned(), node.text().unwrap_or_default().to_owned())])
        .collect()
}
