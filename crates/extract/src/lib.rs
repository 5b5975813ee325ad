//! From a file's bytes to its text and labels. Each format has a file here, and all of them fill an [`Outline`].

mod colour;
mod compound;
mod compound_formats;
mod contents;
mod extraction;
pub mod limits;
mod mail;
mod markers;
mod ocr;
mod office;
mod outline;
mod passages;
mod pdf;
mod plain;
mod provenance;
mod purview;
mod rtf;
mod table;
mod title;
mod transcript;
mod web;
mod worker;
mod xml;

use citewell_core::{
    document::{Format, Hold, Reason},
    text,
};
use strum::VariantArray;

pub use crate::{
    extraction::{Extraction, Recognised, Section},
    ocr::Tesseract,
    worker::{WorkerError, Workers, serve_requests},
};
use crate::{
    outline::Outline,
    web::{export, html, markdown},
};

/// Stands for words that are blacked out, so that a quotation shows the gap.
const BLACKED_OUT: &str = "███";

const RMS_FILE: &[u8] = b".pfile";
const RMS_MAIL: &[u8] = &[0x76, 0xe8, 0x04, 0x60, 0xc4, 0x11, 0xe3, 0x86];
const COMPOUND_FILE: &[u8] = &[0xd0, 0xcf, 0x11, 0xe0, 0xa1, 0xb1, 0x1a, 0xe1];

impl Extraction {
    pub fn held(name: &str, hold: Hold) -> Self {
        Self {
            format: Format::of_name(name),
            hold: Some(hold),
            ..Self::default()
        }
    }

    /// The verdict on a file that isn't worth opening, if it is one.
    pub fn unopened(name: &str, size: u64) -> Option<Self> {
        let protected = [
            "pfile", "ptxt", "pxml", "ppdf", "pjpg", "pjpeg", "ppng", "ptif", "ptiff", "pbmp", "pgif", "rpmsg",
        ];
        let extension = name.rsplit_once('.').unwrap_or_default().1.to_lowercase();
        if Format::of_name(name) == Format::Other && !protected.contains(&extension.as_str()) {
            return Some(Self::held(name, unsupported()));
        }
        (size > limits::FILE_BYTES).then(|| Self::held(name, limits::file_too_large()))
    }
}

/// Raise a format's version when its files would now be read differently. Only that format's files are read again.
pub fn version(format: Format) -> u32 {
    match format {
        Format::Word => 9,
        Format::PowerPoint => 8,
        Format::Excel => 7,
        Format::Pdf => 7,
        Format::Html => 8,
        Format::Markdown => 8,
        Format::Text => 7,
        Format::Csv => 6,
        Format::Mail => 7,
        Format::Other => 3,
    }
}

/// The version of every format.
pub fn versions() -> Vec<u32> {
    Format::VARIANTS.iter().copied().map(version).collect()
}

/// What a file is comes from its content where that has a signature, and otherwise from its name.
pub fn extract(name: &str, bytes: &[u8]) -> Extraction {
    extract_with(name, bytes, Recognised::new())
}

fn extract_with(name: &str, bytes: &[u8], recognised: Recognised) -> Extraction {
    let mut outline = Outline::new(Format::of_name(name));
    outline.recognised = recognised;
    let read = read_into(bytes, &mut outline);
    outline.finish(name, read)
}

fn read_into(bytes: &[u8], outline: &mut Outline) -> Result<(), Hold> {
    let is_text = !matches!(
        outline.format,
        Format::Word | Format::PowerPoint | Format::Excel | Format::Pdf | Format::Other
    );
    match outline.format {
        _ if bytes.starts_with(RMS_FILE) || bytes.starts_with(RMS_MAIL) => Err(rights_managed()),
        _ if bytes.starts_with(COMPOUND_FILE) => compound_formats::read(bytes, outline),
        _ if bytes.starts_with(b"PK\x03\x04") => office::read(bytes, outline),
        _ if bytes.starts_with(b"%PDF-") => pdf::read(bytes, outline),
        _ if bytes.starts_with(br"{\rtf") => rtf::read(bytes, outline),
        Format::Word | Format::Excel if export::is_archive(bytes) => export::read_archive(bytes, outline),
        Format::Word | Format::Excel if export::is_page(bytes) => export::read_page(&text::decode(bytes), outline),
        Format::Other if outline.is_embedded && export::is_archive(bytes) => export::read_archive(bytes, outline),
        Format::Other => Err(unsupported()),
        _ if bytes.is_empty() && !is_text => Err(damaged("it is empty")),
        Format::Pdf => pdf::read(bytes, outline),
        Format::Word | Format::PowerPoint | Format::Excel => {
            Err(damaged("it is not the Office file that its name says"))
        }
        Format::Mail => mail::read_eml(bytes, outline),
        Format::Html | Format::Markdown | Format::Csv | Format::Text => read_text(&text::decode(bytes), outline),
    }
}

fn read_text(text: &str, outline: &mut Outline) -> Result<(), Hold> {
    if text.trim_end_matches('\0').contains('\0') {
        return Err(damaged(
            "it is binary, or UTF-16 without a byte-order mark: save it as UTF-8",
        ));
    }
    let text = &text.replace("\r\n", "\n").replace('\r', "\n");
    match outline.format {
        Format::Html => html::read(text, outline)?,
        Format::Markdown => markdown::read(text, outline)?,
        Format::Csv if citewell_core::document::is_audit_export(text) => {
            return Err(Reason::Unsupported.because("it is an export of Citewell's own audit"));
        }
        Format::Csv => table::read_csv(text, outline),
        _ if transcript::is_one(text) => transcript::read(text, outline),
        _ => plain::read(text, outline),
    }
    Ok(())
}

fn damaged(why: impl std::fmt::Display) -> Hold {
    Reason::Unreadable.because(text::shorten(&text::tidy(&why.to_string()), 200))
}

/// A library's own message is no clause, and may mean nothing to an administrator.
fn unparsed(error: impl std::fmt::Display) -> Hold {
    damaged(format_args!("it is damaged, or is not what its name says ({error})"))
}

fn unsupported() -> Hold {
    Reason::Unsupported.because("Citewell doesn't read this kind of file")
}

fn rights_managed() -> Hold {
    Reason::Encrypted.because("it is encrypted by its sensitivity label or by rights management")
}

fn password_protected() -> Hold {
    Reason::Encrypted.because("it needs a password")
}
