//! A PDF's title and labels, and whether it is only the wrapper of a protected file.

use citewell_core::{document::Hold, text};
use hayro::hayro_syntax::{
    Pdf,
    object::{Dict, FromBytes, Object, Stream},
};
use itertools::Itertools;

use super::objects;
use crate::{Outline, damaged, purview, rights_managed, xml};

const LABEL_PREFIX: &str = "MSIP_Label_";

pub fn read(pdf: &Pdf, bytes: &[u8], outline: &mut Outline) -> Result<(), Hold> {
    let metadata = pdf.metadata();
    outline.stated_title = metadata.title.as_deref().map(objects::decode);
    outline.stated_author = metadata.author.as_deref().map(objects::decode);
    let saved = metadata.modification_date.as_ref().or(metadata.creation_date.as_ref());
    outline.stated_saved = saved.map(|at| format!("{}-{:02}-{:02}", at.year, at.month, at.day));
    let catalog: Dict = pdf
        .xref()
        .get(pdf.xref().root_id())
        .ok_or_else(|| damaged("it has no catalogue"))?;

    // The library gives only the standard entries of the information dictionary, so any dictionary may be it.
    let mut properties = Vec::new();
    let mut is_wrapper = false;
    let attached = objects::list(&catalog, "AF");
    let dictionaries = pdf.objects().into_iter().chain(attached).filter_map(Object::into_dict);
    for dictionary in dictionaries.chain(information_in_trailers(bytes)) {
        properties.extend(label_properties(&dictionary));
        // A rights-managed PDF is an ordinary one-page notice, with the real document attached.
        is_wrapper |= objects::name(&dictionary, "AFRelationship") == "EncryptedPayload";
    }

    let xmp = catalog
        .get::<Stream>("Metadata")
        .and_then(|stream| stream.decoded().ok());
    let xmp = text::decode(&xmp.unwrap_or_default());
    match xml::parse(xmp.trim_matches(|c: char| c.is_whitespace() || c == '\0')) {
        Ok(packet) => properties.extend(packet.descendants().flat_map(xml::properties)),
        Err(_) if xmp.contains(LABEL_PREFIX) && purview::from_properties(properties.clone()).is_empty() => {
            return Err(damaged("its label can't be read"));
        }
        Err(_) => {}
    }
    outline.labels = purview::from_properties(properties);
    if is_wrapper { Err(rights_managed()) } else { Ok(()) }
}

/// Some programs write the dictionary into the trailer, where it is no object of its own.
fn information_in_trailers(bytes: &[u8]) -> impl Iterator<Item = Dict<'_>> {
    const KEY: &[u8] = b"/Info";
    const MOST_REVISIONS: usize = 100;
    let starts = bytes
        .windows(KEY.len())
        .positions(|window| window == KEY)
        .rev()
        .take(MOST_REVISIONS);
    starts.filter_map(|start| Dict::from_bytes(bytes.get(start + KEY.len()..)?.trim_ascii_start()))
}

fn label_properties(dictionary: &Dict) -> Vec<(String, String)> {
    let is_of_a_label = |key: &[u8]| {
        key.get(..LABEL_PREFIX.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(LABEL_PREFIX.as_bytes()))
    };
    let keys = dictionary.keys().filter(|key| is_of_a_label(key));
    keys.filter_map(|key| {
        let value = match dictionary.get(&*key)? {
            Object::Boolean(flag) => flag.to_string(),
            value => objects::text_of(value)?,
        };
        Some((String::from_utf8_lossy(&key).into_owned(), value))
    })
    .collect()
}
