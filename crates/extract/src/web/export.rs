//! Web pages that wikis and reporting tools export under an Office name, and that Word inserts into a document.

use citewell_core::{document::Hold, text};
use mail_parser::{MessageParser, PartType};

use super::html;
use crate::{Outline, damaged};

/// What a file is shows within this many bytes.
const OPENING: usize = 2000;

fn opening(bytes: &[u8]) -> String {
    text::decode(bytes.get(..OPENING).unwrap_or(bytes))
        .trim_start()
        .to_lowercase()
}

/// A page in MIME, with its pictures.
pub fn is_archive(bytes: &[u8]) -> bool {
    opening(bytes)
        .lines()
        .take_while(|line| !line.is_empty())
        .any(|line| line.starts_with("mime-version:"))
}

pub fn is_page(bytes: &[u8]) -> bool {
    let opening = opening(bytes);
    opening.starts_with('<')
        && ["<html", "<table", "<!doctype html"]
            .iter()
            .any(|tag| opening.contains(tag))
}

pub fn read_archive(bytes: &[u8], outline: &mut Outline) -> Result<(), Hold> {
    let archive = MessageParser::default()
        .parse(bytes)
        .ok_or_else(|| damaged("it is not a web archive"))?;
    let pages = archive.parts.iter().filter_map(|part| match &part.body {
        PartType::Html(page) => Some(page),
        _ => None,
    });
    // Its later pages are frames and headers, or a workbook's sheets, of which some may be hidden.
    pages.take(1).try_for_each(|page| read_page(page, outline))
}

pub fn read_page(page: &str, outline: &mut Outline) -> Result<(), Hold> {
    if page.contains("MSIP_Label") {
        return Err(damaged(
            "its label can't be read from a web page: save it in Office's own format",
        ));
    }
    html::read(page, outline)
}
