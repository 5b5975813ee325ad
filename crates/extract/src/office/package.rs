//! The zip around an Office file: its parts, and the links between them.

use std::{
    collections::HashMap,
    io::{Cursor, Read},
};

use citewell_core::document::Hold;
use zip::ZipArchive;

use crate::{limits, unparsed, xml};

pub struct Package<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    /// Part names have no letter case.
    indexes: HashMap<String, usize>,
    bytes_left: u64,
}

/// Id, kind and the part or the web address that each leads to.
#[derive(Default)]
pub struct Links(Vec<(String, String, String)>);

impl Links {
    pub fn with_id(&self, wanted: &str) -> Option<&str> {
        self.0
            .iter()
            .find(|(id, ..)| id == wanted)
            .map(|(.., path)| path.as_str())
    }

    pub fn of_kind(&self, wanted: &'static str) -> Option<&str> {
        self.all_of_kind(wanted).next()
    }

    pub fn all_of_kind(&self, wanted: &'static str) -> impl Iterator<Item = &str> {
        self.0
            .iter()
            .filter(move |(_, kind, _)| kind == wanted)
            .map(|(.., path)| path.as_str())
    }
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, Hold> {
        let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(unparsed)?;
        let mut indexes = HashMap::new();
        let mut declared = 0u64;
        for index in 0..zip.len() {
            let entry = zip.by_index_raw(index).map_err(unparsed)?;
            declared = declared.saturating_add(entry.size());
            indexes.insert(
                String::from_utf8_lossy(entry.name_raw())
                    .to_lowercase()
                    .replace('\\', "/"),
                index,
            );
        }
        if declared > limits::UNZIPPED_BYTES {
            return Err(unzips_too_large());
        }
        Ok(Self {
            zip,
            indexes,
            bytes_left: limits::UNZIPPED_BYTES,
        })
    }

    pub fn has(&self, path: &str) -> bool {
        self.indexes.contains_key(&path.to_lowercase())
    }

    pub fn part(&mut self, path: &str) -> Result<Option<String>, Hold> {
        Ok(self
            .bytes(path)?
            .map(|bytes| encoding_rs::UTF_8.decode(&bytes).0.into_owned()))
    }

    pub fn bytes(&mut self, path: &str) -> Result<Option<Vec<u8>>, Hold> {
        let Some(&index) = self.indexes.get(&path.to_lowercase()) else {
            return Ok(None);
        };
        let mut bytes = Vec::new();
        // The declared sizes come from the file itself, so what is really read counts too.
        self.zip
            .by_index(index)
            .map_err(unparsed)?
            .take(self.bytes_left + 1)
            .read_to_end(&mut bytes)
            .map_err(unparsed)?;
        self.bytes_left = self
            .bytes_left
            .checked_sub(bytes.len() as u64)
            .ok_or_else(unzips_too_large)?;
        Ok(Some(bytes))
    }

    /// The part that `links` has of this kind, or an empty element.
    pub fn linked(&mut self, links: &Links, kind: &'static str) -> Result<String, Hold> {
        Ok(links
            .of_kind(kind)
            .map(|path| self.part(path))
            .transpose()?
            .flatten()
            .unwrap_or_else(|| "<none/>".into()))
    }

    /// The links from a part, or with an empty path from the package itself.
    pub fn links(&mut self, path: &str) -> Result<Links, Hold> {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let Some(list) = self.part(&resolve(folder, &format!("_rels/{name}.rels")))? else {
            return Ok(Links::default());
        };
        let list = xml::parse(&list)?;
        let link = |link: roxmltree::Node| {
            let kind = link.attribute("Type")?.rsplit('/').next()?;
            let target = link.attribute("Target")?;
            let target = if kind == "hyperlink" {
                target.to_owned()
            } else {
                resolve(folder, target)
            };
            Some((link.attribute("Id")?.to_owned(), kind.to_owned(), target))
        };
        Ok(Links(list.root_element().children().filter_map(link).collect()))
    }
}

fn resolve(folder: &str, target: &str) -> String {
    let mut names = Vec::new();
    let start = if target.starts_with('/') { "" } else { folder };
    for name in start.split('/').chain(target.split('/')) {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()),
            _ => names.push(name),
        }
    }
    names.join("/")
}

fn unzips_too_large() -> Hold {
    limits::exceeded("its unzipped size", limits::UNZIPPED_BYTES)
}
