//! People and groups by their names, both ways.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use citewell_core::{access::Reader, text};
use itertools::Itertools;
use tokio::time::timeout;

use crate::{
    config::ConfigError,
    library::Library,
    microsoft::{Directory, no_such_person},
    store::{Owner, People},
};

const NAME_TIME: Duration = Duration::from_secs(3);
const MOST_READERS: usize = 100;
const UNAVAILABLE: &str = "the directory can't be asked just now";

/// The person who vouches for an answer. With no tenant to ask, the name is taken as it is written.
pub async fn owner(library: &Library, name: &str) -> Result<Owner> {
    let written = text::tidy(name);
    ensure!(!written.is_empty(), ConfigError("say who owns the answer".into()));
    let Ok(tenant) = library.tenant() else {
        return Ok(Owner {
            id: name.parse().ok(),
            name: Some(written),
        });
    };
    let id = tenant.directory.find(name).await?;
    let listed = tenant.directory.name_of(id).await.context(UNAVAILABLE)?;
    let listed = listed.with_context(|| no_such_person(&written))?;
    Ok(Owner {
        id: Some(id),
        name: Some(if listed.is_empty() { written } else { listed }),
    })
}

/// Of a user or a group: from the directory, or as last seen if that can't say.
pub async fn name_of(library: &Library, people: &People, reader: Reader) -> Result<Option<String>> {
    let (id, tenant) = match (reader, library.tenant()) {
        (Reader::User(id), Ok(tenant)) => (id.0, tenant),
        (Reader::Group(id), Ok(tenant)) => (id.0, tenant),
        _ => return Ok(None),
    };
    match timeout(NAME_TIME, tenant.directory.name_of_reader(reader)).await {
        Ok(Ok(Some(name))) if !name.is_empty() => Ok(Some(name)),
        _ => people.name_of(id).await,
    }
}

/// A reader as [`readers`] takes it: by name, unless that would be read as something else, as a group called "Members" would.
pub async fn written(library: &Library, people: &People, reader: Reader) -> Result<String> {
    let name = name_of(library, people, reader).await?;
    Ok(name
        .filter(|name| Reader::list(name).is_err())
        .unwrap_or_else(|| reader.to_string()))
}

/// From a list of names and ids. Each must be in the directory, or be among the readers from `before`.
pub async fn readers(library: &Library, people: &People, list: &str, before: &[Reader]) -> Result<Vec<Reader>> {
    let count = list
        .split([',', ';', '\n'])
        .filter(|entry| !entry.trim().is_empty())
        .count();
    ensure!(
        count <= MOST_READERS,
        ConfigError(format!(
            "name at most {MOST_READERS} readers: a group may stand for more"
        ))
    );
    let mut known = Vec::new();
    for &reader in before {
        known.push((written(library, people, reader).await?, reader));
    }
    let directory = library.tenant().ok().map(|tenant| &tenant.directory);
    let finder = Finder { directory, known };
    let mut readers = Vec::new();
    for line in list
        .lines()
        .map(text::tidy)
        .filter(|line| !line.is_empty())
        .collect_vec()
    {
        // A name may have a comma in it.
        let whole = if Reader::list(&line).is_ok() {
            vec![]
        } else {
            finder.named(&line).await?
        };
        if !whole.is_empty() {
            readers.extend(whole);
            continue;
        }
        for entry in entries(&line).collect_vec() {
            readers.extend(finder.entry(entry).await?);
        }
    }
    Ok(readers)
}

fn entries(line: &str) -> impl Iterator<Item = &str> {
    line.split([',', ';']).map(str::trim).filter(|entry| !entry.is_empty())
}

struct Finder<'a> {
    directory: Option<&'a Directory>,
    /// The answer's present readers, as they are written.
    known: Vec<(String, Reader)>,
}

impl Finder<'_> {
    async fn entry(&self, entry: &str) -> Result<Vec<Reader>> {
        let found = match (entry.parse::<Reader>(), self.directory) {
            (Ok(reader @ (Reader::Group(_) | Reader::User(_))), Some(directory)) if !self.has(reader) => {
                let name = directory.name_of_reader(reader).await.context(UNAVAILABLE)?;
                Vec::from_iter(name.map(|_| reader))
            }
            (Ok(reader), _) => vec![reader],
            (Err(problem), None) => bail!(ConfigError(problem)),
            (Err(_), Some(_)) => self.named(entry).await?,
        };
        let how = "give a group's or a person's full name, their address, `members` or `anyone`";
        ensure!(
            !found.is_empty(),
            ConfigError(format!("there is no such group or person as `{entry}`: {how}"))
        );
        Ok(found)
    }

    fn has(&self, reader: Reader) -> bool {
        self.known.iter().any(|(_, known)| *known == reader)
    }

    async fn named(&self, name: &str) -> Result<Vec<Reader>> {
        let known = self
            .known
            .iter()
            .filter(|(known, _)| known == name)
            .map(|(_, reader)| *reader)
            .collect_vec();
        let Some(directory) = self.directory.filter(|_| known.is_empty()) else {
            return Ok(known);
        };
        let mut found = directory
            .groups_named(name)
            .await
            .context(UNAVAILABLE)?
            .into_iter()
            .map(Reader::Group)
            .collect_vec();
        found.extend(
            directory
                .people_named(name)
                .await
                .context(UNAVAILABLE)?
                .into_iter()
                .map(Reader::User),
        );
        ensure!(
            found.len() < 2,
            ConfigError(format!(
                "several are called `{name}`: give an address, or one of {}",
                found.iter().join(", ")
            ))
        );
        Ok(found)
    }
}
