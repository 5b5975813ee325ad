//! Compound files: Office's older formats, Outlook's messages, and the wrapper of every encrypted Office file.

use std::{
    collections::HashMap,
    io::{Cursor, Read},
};

use citewell_core::{document::Hold, text};

use crate::{Outline, damaged, mail, office, password_protected, purview, rights_managed, unsupported};

pub struct Compound<'a>(cfb::CompoundFile<Cursor<&'a [u8]>>);

impl Compound<'_> {
    pub fn stream(&mut self, path: &str) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        self.0
            .open_stream(format!("/{path}"))
            .ok()?
            .read_to_end(&mut bytes)
            .ok()?;
        Some(bytes)
    }

    pub fn top_level_names(&self) -> Vec<String> {
        self.0
            .read_root_storage()
            .map(|entry| entry.name().to_owned())
            .collect()
    }

    fn has(&self, path: &str) -> bool {
        self.0.exists(format!("/{path}"))
    }
}

pub fn read(bytes: &[u8], outline: &mut Outline) -> Result<(), Hold> {
    let mut file = Compound(cfb::CompoundFile::open(Cursor::new(bytes)).map_err(damaged)?);
    if file.has("__properties_version1.0") {
        return mail::read_msg(&mut file, outline);
    }
    let properties = file.stream("\u{5}DocumentSummaryInformation").unwrap_or_default();
    let named = custom_properties(&properties);
    outline.labels = purview::from_properties(named.clone().unwrap_or_default());
    if let Some(info) = file.stream("\u{6}DataSpaces/TransformInfo/LabelInfo") {
        let labels = purview::overridden_by(text::decode(&info).trim_matches('\0'), outline.labels.clone());
        outline.labels = labels.unwrap_or(std::mem::take(&mut outline.labels));
    }
    let workbook = file.stream("Workbook").or_else(|| file.stream("Book"));
    let word = file.stream("WordDocument");
    let word_flags = word.as_deref().and_then(|word| u16_at(word, 10));
    let locked = word_flags.is_some_and(|flags| flags & 0x0100 != 0)
        || workbook.as_deref().is_some_and(office::xls::is_encrypted);
    if file.has("EncryptionInfo") || file.has("EncryptedSummary") || locked {
        Err(password_protected())
    } else if file.has("EncryptedPackage") || file.has("\u{9}DRMContent") {
        // The older kind also holds a readable notice, which is not the document.
        Err(rights_managed())
    } else if named.is_none()
        && properties
            .windows(5)
            .any(|bytes| bytes == b"MSIP_" || bytes == b"M\0S\0I")
    {
        Err(damaged("its label can't be read"))
    } else if let Some(workbook) = workbook {
        office::xls::read(bytes, &workbook, outline)
    } else if word.is_some() || file.has("PowerPoint Document") {
        office::legacy::read(bytes, word.as_deref(), outline)
    } else {
        Err(unsupported())
    }
}

pub fn u16_at(bytes: &[u8], at: usize) -> Option<u16> {
    Some(u16::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}

pub fn u32_at(bytes: &[u8], at: usize) -> Option<usize> {
    u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?).try_into().ok()
}

/// The names and values in the second, user-defined set of a property stream ([MS-OLEPS]).
fn custom_properties(stream: &[u8]) -> Option<Vec<(String, String)>> {
    const DICTIONARY: usize = 0;
    const CODE_PAGE: usize = 1;
    const UTF16: u16 = 1200;
    let set = stream.get(u32_at(stream, 64).filter(|_| u32_at(stream, 24) == Some(2))?..)?;
    let entry = |n: usize| Some((u32_at(set, 8 + n * 8)?, set.get(u32_at(set, 12 + n * 8)?..)?));
    let values: HashMap<usize, &[u8]> = (0..u32_at(set, 4)?).map(entry).collect::<Option<_>>()?;
    let wide = values.get(&CODE_PAGE).and_then(|value| u16_at(value, 4)) == Some(UTF16);
    let string = |bytes: &[u8], wide: bool| {
        let encoding = if wide {
            encoding_rs::UTF_16LE
        } else {
            encoding_rs::WINDOWS_1252
        };
        encoding
            .decode_without_bom_handling(bytes)
            .0
            .trim_end_matches('\0')
            .to_owned()
    };
    let value = |bytes: &[u8]| match u16_at(bytes, 0)? {
        0x0b => Some((u16_at(bytes, 4)? != 0).to_string()),
        0x1e => Some(string(bytes.get(8..8 + u32_at(bytes, 4)?)?, wide)),
        0x1f => Some(string(bytes.get(8..8 + 2 * u32_at(bytes, 4)?)?, true)),
        _ => None,
    };
    let dictionary = values.get(&DICTIONARY)?;
    let mut at = 4;
    let mut properties = Vec::new();
    for _ in 0..u32_at(dictionary, 0)? {
        let length = u32_at(dictionary, at + 4)? * if wide { 2 } else { 1 };
        let name = string(dictionary.get(at + 8..at + 8 + length)?, wide);
        properties.extend(
            values
                .get(&u32_at(dictionary, at)?)
                .and_then(|bytes| value(bytes))
                .map(|value| (name, value)),
        );
        at += 8 + if wide { length.next_multiple_of(4) } else { length };
    }
    Some(properties)
}
