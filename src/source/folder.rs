//! One round on a folder: compare it with the store, and read what differs.

use std::{
    collections::{HashMap, HashSet},
    fs::File,
    io::{self, Read},
    time::Instant,
};

use anyhow::{Context, Result, bail};
use futures_util::{StreamExt, TryStreamExt, stream};
use parking_lot::Mutex;
use tokio::task::spawn_blocking;

use super::{
    Library, Pace, Round,
    indexing::{Batch, Edit},
    scan::{self, Found, Scan},
};
use crate::{
    config::{Folder, Source},
    document::{Document, Presence, Reason},
    extract::{self, Extraction, Workers},
    id::{DocumentId, Fingerprint},
    models,
    store::Known,
};

enum Outcome {
    Edited(Edit),
    /// The same content under a new stamp.
    Restamped(Document),
    Same,
    /// It changed while it was being read.
    Moving,
}

struct Progress<'a> {
    batch: Batch<'a>,
    /// Documents that were answering and haven't turned up under another name.
    removed: HashSet<DocumentId>,
    restamped: Vec<Document>,
    left: usize,
}

impl Progress<'_> {
    async fn note(&mut self, outcome: Outcome) -> Result<()> {
        self.left -= usize::from(!matches!(outcome, Outcome::Moving));
        match outcome {
            Outcome::Edited(edit) => {
                self.removed.remove(&edit.document.id);
                self.batch.add(edit).await?;
            }
            Outcome::Restamped(document) => self.restamped.push(document),
            Outcome::Same | Outcome::Moving => {}
        }
        Ok(())
    }
}

struct Reader<'a> {
    library: &'a Library,
    source: &'a str,
    workers: Workers,
    /// Documents that are gone, by content, one of which a new file may turn out to be.
    missing: Mutex<HashMap<String, DocumentId>>,
}

pub async fn sync(library: &Library, source: &Source, folder: &Folder, pace: &Pace) -> Result<Round> {
    let began = Instant::now();
    let arguments = (library.config.clone(), source.clone(), folder.clone());
    let mut scan = spawn_blocking(move || scan::scan(&arguments.0, &arguments.1, &arguments.2)).await??;
    let policy = library.view().policy.clone();
    scan.files.retain(|file| !policy.excludes(&source.name, &file.path));
    scan.closed.retain(|folder| !policy.excludes(&source.name, folder));
    let known = library.store.known(&source.name).await?;
    if scan.is_bare && known.iter().any(|known| !known.is_gone) {
        bail!(
            "the folder {} is suddenly empty: mount it, or if that is meant put a file named .keep in it",
            folder.path.display()
        );
    }
    let deadline = pace.slice.map(|slice| Instant::now() + slice.max(began.elapsed() * 10));
    let (changed, absent) = compare(scan, known);

    // Removals come first, so that they never wait for reading. A renamed file comes back below with its old id.
    let (mut batch, mut removed) = (Batch::new(library), HashSet::new());
    for known in absent.iter().filter(|known| !known.is_gone) {
        batch.add(Edit::removal(stored(library, known.id).await?, Presence::Deleted)).await?;
        removed.extend(known.is_indexed.then_some(known.id));
    }
    let missing = Mutex::new(absent.into_iter().map(|known| (known.version, known.id)).collect());
    let reader = Reader { library, source: &source.name, workers: Workers::default(), missing };
    pace.progress.inc_length(changed.len() as u64);
    let progress = tokio::sync::Mutex::new(Progress { batch, removed, restamped: vec![], left: changed.len() });
    let in_time =
        changed.into_iter().take_while(|(_, known)| known.is_some() || deadline.is_none_or(|at| Instant::now() < at));
    // Saving is part of each file's own future, so that no other stands still meanwhile with a connection in hand.
    let read = async |(file, known)| {
        let outcome = reader.read(file, known).await?;
        pace.progress.inc(1);
        progress.lock().await.note(outcome).await
    };
    stream::iter(in_time).map(Ok).try_for_each_concurrent(models::cores() + 1, read).await?;
    let Progress { mut batch, removed, restamped, left } = progress.into_inner();
    library.store.restamp(&restamped).await?;
    Ok(Round { indexed: batch.commit().await?, removed: removed.len() as u64, unfinished: left > 0 })
}

/// The files to read, known ones first, and the documents that have no file.
fn compare(scan: Scan, known: Vec<Known>) -> (Vec<(Found, Option<DocumentId>)>, Vec<Known>) {
    let (mut by_key, mut absent) = (HashMap::new(), Vec::new());
    for known in known {
        absent.extend(by_key.insert(known.key.clone(), known));
    }
    let Scan { mut files, closed, .. } = scan;
    for folder in closed {
        // What is inside is held, not deleted.
        let inside = by_key.values().filter(|known| !known.is_gone && known.key.starts_with(&format!("{folder}/")));
        for path in inside.map(|known| known.key.clone()).chain([folder.clone()]).collect::<Vec<_>>() {
            let hold = Some(Reason::Unreadable.because("its folder can't be listed"));
            files.push(Found { path, location: folder.clone().into(), stamp: "closed".into(), size: 0, hold });
        }
    }
    let differs = |file: Found| match by_key.remove(&file.path) {
        Some(known) if known.stamp == file.stamp && !file.stamp.ends_with("unsettled") => None,
        known => Some((file, known.map(|known| known.id))),
    };
    let mut changed: Vec<_> = files.into_iter().filter_map(differs).collect();
    changed.sort_by_key(|(_, known)| known.is_none());
    absent.extend(by_key.into_values());
    absent.sort_by_key(|known| !known.is_gone);
    (changed, absent)
}

async fn stored(library: &Library, id: DocumentId) -> Result<Document> {
    Ok(library.store.document(id).await?.context("a document vanished from the store")?.document)
}

impl Reader<'_> {
    async fn read(&self, file: Found, known: Option<DocumentId>) -> Result<Outcome> {
        let before = match known {
            Some(id) => Some(stored(self.library, id).await?),
            None => None,
        };
        let mut document = before.clone().unwrap_or_else(|| Document::new(self.source, &file.path));
        let was_read_alike = document.stamp.starts_with(&format!("{} ", extract::VERSION));
        document.stamp.clone_from(&file.stamp);
        let unopened = file
            .hold
            .clone()
            .map(|hold| Extraction::held(&file.path, hold))
            .or_else(|| Extraction::unopened(&file.path, file.size));
        let (extraction, version) = match unopened {
            Some(verdict) => (verdict, Fingerprint::default()),
            None => match spawn_blocking(move || load(&file)).await? {
                Ok(None) => return Ok(Outcome::Moving),
                Ok(Some((_, version))) if version == document.content.version && was_read_alike => {
                    return Ok(Outcome::Restamped(document));
                }
                Ok(Some((bytes, version))) => {
                    if before.is_none() {
                        document.id = self.missing.lock().remove(version.as_str()).unwrap_or(document.id);
                    }
                    (self.workers.extract(&document.path, &bytes).await?, version)
                }
                Err(fault) => {
                    document.stamp.clear();
                    (Extraction::held(&document.path, Reason::Unreadable.because(fault)), Fingerprint::default())
                }
            },
        };
        let edit = Edit::read(document, extraction, version).await?;
        Ok(if before.as_ref() == Some(&edit.document) { Outcome::Same } else { Outcome::Edited(edit) })
    }
}

/// Nothing if it is no longer the file that was listed: it is being written, or was swapped for a link.
fn load(found: &Found) -> io::Result<Option<(Vec<u8>, Fingerprint)>> {
    let file = match File::open(&found.location) {
        Err(fault) if fault.kind() == io::ErrorKind::NotFound => return Ok(None),
        file => file?,
    };
    let mut bytes = Vec::with_capacity(found.size.try_into().unwrap_or(0));
    (&file).take(found.size).read_to_end(&mut bytes)?;
    let version = Fingerprint::of(&bytes);
    Ok(found.stamp.starts_with(&scan::stamp(&file.metadata()?)).then_some((bytes, version)))
}
