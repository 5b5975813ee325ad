//! Who wrote a file and when it was last saved, as far as the file says.

use citewell_core::{document::PartialDate, text};
use jiff::civil::Date;

use crate::outline::Outline;

const OPENING_LINES: usize = 12;
const LONGEST_NAME: usize = 80;
/// Folded captions before a name.
const CAPTIONS: [&str; 7] = [
    "author",
    "authors",
    "written by",
    "prepared by",
    "autor",
    "auteur",
    "verfasser",
];
/// Folded words in what programs and default accounts write in the place of a name.
const NO_PERSON: [&str; 22] = [
    "user",
    "admin",
    "administrator",
    "owner",
    "author",
    "unknown",
    "anonymous",
    "unspecified",
    "un",
    "default",
    "microsoft",
    "python",
    "openpyxl",
    "poi",
    "reportlab",
    "pptxgenjs",
    "sheetjs",
    "aspose",
    "libreoffice",
    "usuario",
    "utilisateur",
    "benutzer",
];
/// This library makes files from a template of its own, and leaves the template's date in them.
const TEMPLATE_AUTHOR: &str = "python-docx";

/// A name at the top of the text comes first, since the properties are often those of a template.
pub fn author(outline: &Outline) -> Option<String> {
    let blocks = outline.sections.iter().flat_map(|section| &section.blocks);
    // In a register, a column of authors is about other documents.
    let opening = blocks.take(OPENING_LINES).filter(|block| block.cells().len() == 1);
    let mut lines = outline.properties.iter().chain(opening.map(|block| &block.text));
    let in_text = lines.find_map(|line| {
        let (caption, name) = line.split_once(':')?;
        CAPTIONS.contains(&text::fold(caption).trim()).then(|| text::tidy(name))
    });
    let is_person = |name: &String| {
        !text::tokens(name)
            .iter()
            .any(|word| NO_PERSON.contains(&word.text.as_str()))
    };
    let stated = outline.stated_author.as_deref();
    let mut names = in_text.into_iter().chain(stated.map(text::tidy).filter(is_person));
    names.find(|name| name.len() <= LONGEST_NAME && name.contains(char::is_alphabetic))
}

pub fn saved(outline: &Outline) -> Option<PartialDate> {
    let day: Date = outline
        .stated_saved
        .as_deref()?
        .trim()
        .get(.."2026-01-31".len())?
        .parse()
        .ok()?;
    let is_from_template = outline.stated_author.as_deref() == Some(TEMPLATE_AUTHOR);
    // Earlier years are the zero of some clock.
    (day.year() > 1990 && !is_from_template).then(|| day.into())
}
