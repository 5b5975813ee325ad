//! A PDF's title and label, from its Info and XMP, and whether it is encrypted.

use citewell_core::{document::Hold, text};
use itertools::Itertools;
use lopdf::{Dictionary, Document, Object};

use crate::{Outline, damaged, password_protected, purview, rights_managed, xml};

pub fn read(bytes: &[u8], outline: &mut Outline) -> Result<Document, Hold> {
    let declares_encryption = || bytes.windows(8).any(|window| window == b"/Encrypt");
    let pdf = Document::load_mem(bytes).map_err(|error| {
        if declares_encryption() {
            password_protected()
        } else {
            damaged(error)
        }
    })?;
    if pdf.is_encrypted() {
        return Err(password_protected());
    }
    let info = pdf
        .trailer
        .get_deref(b"Info", &pdf)
        .and_then(Object::as_dict)
        .into_iter()
        .flat_map(Dictionary::iter);
    let entry = |(name, value): (&Vec<u8>, &Object)| {
        let value = match pdf.dereference(value).ok()?.1 {
            Object::Boolean(flag) => flag.to_string(),
            value => lopdf::decode_text_string(value).ok()?,
        };
        Some((String::from_utf8_lossy(name).into_owned(), value))
    };
    let mut properties = info.filter_map(entry).collect_vec();
    outline.stated_title = properties
        .iter()
        .find(|(name, _)| name == "Title")
        .map(|(_, title)| title.clone());

    let catalog = pdf.catalog().map_err(damaged)?;
    let xmp = catalog
        .get_deref(b"Metadata", &pdf)
        .and_then(Object::as_stream)
        .and_then(|stream| stream.get_plain_content());
    let xmp = text::decode(&xmp.unwrap_or_default());
    match xml::parse(xmp.trim_matches(|c: char| c.is_whitespace() || c == '\0')) {
        Ok(packet) => properties.extend(packet.descendants().flat_map(xml::properties)),
        Err(_) if xmp.contains("MSIP_Label_") && purview::from_properties(properties.clone()).is_empty() => {
            return Err(damaged("its label can't be read"));
        }
        Err(_) => {}
    }
    outline.labels = purview::from_properties(properties);

    // A rights-managed PDF is an ordinary one-page notice, with the real document attached.
    let carries_payload = |object: &Object| {
        let relationship = object
            .as_dict()
            .and_then(|file| file.get(b"AFRelationship"))
            .and_then(Object::as_name);
        relationship.is_ok_and(|name| name == b"EncryptedPayload")
    };
    let attached = catalog
        .get_deref(b"AF", &pdf)
        .and_then(Object::as_array)
        .into_iter()
        .flatten();
    if pdf.objects.values().chain(attached).any(carries_payload) {
        Err(rights_managed())
    } else {
        Ok(pdf)
    }
}
