//! Office's zipped formats, OpenDocument, and the older Excel one, which shares their way of showing cells.

pub mod colour;
mod embedded;
mod graphics;
pub mod legacy;
mod numbering;
mod open_document;
mod package;
mod reading_order;
mod sheet;
mod slides;
pub mod symbols;
mod word;
pub mod xls;
mod xlsx;

use citewell_core::document::{Format, Hold};

use self::package::Package;
use crate::{Outline, damaged, purview, unsupported, xml};

pub fn read(bytes: &[u8], outline: &mut Outline) -> Result<(), Hold> {
    let mut package = Package::open(bytes)?;
    if package.has("content.xml") {
        return open_document::read(&mut package, outline);
    }
    let links = package.links("")?;
    let mut part = |kind: &'static str, usual: &str| package.part(links.of_kind(kind).unwrap_or(usual));

    if let Some(custom) = part("custom-properties", "docProps/custom.xml")? {
        let properties = xml::parse(&custom)?;
        let named = |property: roxmltree::Node| Some((property.attribute("name")?.to_owned(), xml::text(property)));
        outline.labels = purview::from_properties(properties.root_element().children().filter_map(named));
    }
    if let Some(info) = part("classificationlabels", "docMetadata/LabelInfo.xml")? {
        outline.labels = purview::overridden_by(&info, std::mem::take(&mut outline.labels))?;
    }
    if let Some(core) = part("core-properties", "docProps/core.xml")? {
        let core = xml::parse(&core).ok();
        let property = |name| xml::child(core.as_ref()?.root_element(), name).map(xml::text);
        outline.stated_title = property("title");
        outline.stated_author = property("creator");
        outline.stated_saved = property("modified");
    }

    let usual = ["word/document.xml", "ppt/presentation.xml", "xl/workbook.xml"]
        .into_iter()
        .find(|path| package.has(path));
    let path = links
        .of_kind("officeDocument")
        .or(usual)
        .filter(|path| !path.ends_with(".bin"))
        .ok_or_else(unsupported)?;
    let main = package.part(path)?.ok_or_else(|| damaged("its main part is missing"))?;
    let main = xml::parse(&main)?;
    let root = main.root_element();
    let links = package.links(path)?;
    outline.format = match xml::name(root) {
        "document" => Format::Word,
        "presentation" => Format::PowerPoint,
        "workbook" => Format::Excel,
        _ => return Err(unsupported()),
    };
    match outline.format {
        Format::Word => word::read(root, &links, &mut package, outline),
        Format::PowerPoint => slides::read(root, &links, &mut package, outline),
        _ => xlsx::read(bytes, root, &links, &mut package, outline),
    }
}
