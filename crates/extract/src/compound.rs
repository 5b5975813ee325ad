//! Compound files: Office's older formats, Outlook's messages, and the wrapper of every encrypted Office file.

use std::{
    collections::HashMap,
    io::{Cursor, Read},
};

pub struct Compound<'a>(cfb::CompoundFile<Cursor<&'a [u8]>>);

impl<'a> Compound<'a> {
    pub fn open(bytes: &'a [u8]) -> std::io::Result<Self> {
        cfb::CompoundFile::open(Cursor::new(bytes)).map(Self)
    }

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

    pub fn has(&self, path: &str) -> bool {
        self.0.exists(format!("/{path}"))
    }
}

pub fn u16_at(bytes: &[u8], at: usize) -> Option<u16> {
    Some(u16::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}

pub fn u32_at(bytes: &[u8], at: usize) -> Option<usize> {
    u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?).try_into().ok()
}

/// The names and values in the second, user-defined set of a property stream ([MS-OLEPS]).
pub fn custom_properties(stream: &[u8]) -> Option<Vec<(String, String)>> {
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
