//! A document inside a document, as far as the page shows it: an inserted file, or a worksheet placed as an object.

use citewell_core::document::{Format, Hold};
use roxmltree::Node;

use super::package::{Links, Package};
use crate::{Outline, read_into, xml};

pub struct Embedded {
    name: String,
    bytes: Vec<u8>,
    is_object: bool,
}

pub fn is_embedding(node: Node) -> bool {
    matches!(xml::name(node), "altChunk" | "OLEObject" | "oleObj")
}

/// The file behind `node`, unless the page shows only its icon.
pub fn find(node: Node, links: &Links, package: &mut Package) -> Result<Option<Embedded>, Hold> {
    let is_icon = node.attribute("DrawAspect") == Some("Icon") || node.attribute("showAsIcon").is_some_and(xml::is_on);
    let Some(path) = xml::link(node).and_then(|id| links.with_id(id)).filter(|_| !is_icon) else {
        return Ok(None);
    };
    Ok(package.bytes(path)?.map(|bytes| Embedded {
        name: path.to_owned(),
        bytes,
        is_object: xml::name(node) != "altChunk",
    }))
}

pub fn read(embedded: Option<Embedded>, outline: &mut Outline) {
    match embedded.and_then(|embedded| shown_part(&embedded, outline)) {
        Some(inner) => outline.append(inner),
        None => outline.skip("an embedded object"),
    }
}

fn shown_part(embedded: &Embedded, host: &Outline) -> Option<Outline> {
    // Files can be nested without end, and each level has limits of its own.
    if host.is_embedded || (embedded.is_object && !embedded.bytes.starts_with(b"PK")) {
        return None;
    }
    let mut inner = Outline::new(Format::of_name(&embedded.name));
    inner.is_embedded = true;
    read_into(&embedded.bytes, &mut inner).ok()?;
    // Only a workbook records which part of it an object shows.
    let is_shown = !embedded.is_object || inner.format == Format::Excel;
    // An embedded file with a label of its own is left out, since its text would go out under the host's label.
    let has_own_label = inner.label_name.is_some() || inner.labels.iter().any(|label| !host.labels.contains(label));
    (is_shown && !has_own_label).then_some(inner)
}
