//! A folder on disk. Its files are compared with the store by their stamps.

mod scan;

use std::{
    collections::HashMap,
    fs::File,
    io::{self, Read},
    path::Path,
    sync::Arc,
};

use anyhow::{Context, Result, bail};
use async_trait::async_trait;
use citewell_core::{
    document::{Document, Reason},
    text::counted,
};
use citewell_extract::limits;
use tokio::task::spawn_blocking;

use self::scan::{Scan, Scanner};
use super::{ChangedFile, Changes, ChangesRequest, Checked, Connector, Fetched, Watch};
use crate::{
    config::{Config, Folder, Source},
    store::KnownDocument,
};

pub struct FolderConnector {
    source: String,
    scanner: Arc<Scanner>,
}

impl FolderConnector {
    pub fn new(config: &Config, source: &Source, folder: &Folder) -> Self {
        Self {
            source: source.name.clone(),
            scanner: Arc::new(Scanner::new(config, source, folder)),
        }
    }

    async fn scan(&self) -> Result<Scan> {
        let scanner = self.scanner.clone();
        spawn_blocking(move || scanner.scan()).await?
    }
}

#[async_trait]
impl Connector for FolderConnector {
    async fn changes(&self, request: &ChangesRequest<'_>) -> Result<Changes> {
        let mut scan = self.scan().await?;
        scan.files.retain(|file| !(request.excludes)(&file.path));
        scan.closed.retain(|folder| !(request.excludes)(folder));
        let known = request.store.documents.known(&self.source).await?;
        if scan.is_bare && known.iter().any(|known| !known.is_gone()) {
            bail!(
                "the folder {} is suddenly empty: mount it, or if that is meant put a file named .keep in it",
                self.scanner.root.display()
            );
        }
        let refusal = scan.refusal.take();
        let (files, absent) = compare(scan, known);
        let mut removed = Vec::new();
        for known in absent.iter().filter(|known| !known.is_gone()) {
            let stored = request.store.documents.document(known.id).await?;
            removed.push(stored.context("a document vanished from the store")?.document);
        }
        let missing = absent.into_iter().map(|known| (known.version, known.id)).collect();
        Ok(Changes {
            removed,
            files,
            missing,
            refusal,
            ..Changes::default()
        })
    }

    async fn content(&self, file: &ChangedFile, document: &Document) -> Result<Fetched> {
        let on_disk = file
            .on_disk
            .clone()
            .unwrap_or_else(|| self.scanner.root.join(&document.path));
        let stamp = document.stamp.clone();
        let loaded = spawn_blocking(move || load(&on_disk, &stamp)).await??;
        Ok(loaded.map_or(Fetched::Changing, Fetched::Bytes))
    }

    async fn check(&self) -> Result<Checked> {
        let scan = self.scan().await?;
        match scan.refusal {
            Some(refusal) => Err(refusal),
            None => Ok(Checked {
                found: counted(scan.files.len(), "file"),
                notes: vec![],
            }),
        }
    }

    async fn watch(&self) -> Watch {
        Watch::new(&self.scanner.root, &self.scanner.state_dir).await
    }
}

/// The files to read, and the documents that have no file.
fn compare(scan: Scan, known: Vec<KnownDocument>) -> (Vec<ChangedFile>, Vec<KnownDocument>) {
    let mut by_key = HashMap::new();
    let mut absent = Vec::new();
    for known in known {
        absent.extend(by_key.insert(known.key.clone(), known));
    }
    let Scan { mut files, closed, .. } = scan;
    for folder in closed {
        // The documents in a folder that can't be listed are held, not deleted.
        let inside = by_key
            .values()
            .filter(|known| !known.is_gone() && known.key.starts_with(&format!("{folder}/")));
        for path in inside.map(|known| known.key.clone()).chain([folder.clone()]) {
            let hold = Some(Reason::Unreadable.because("its folder can't be listed"));
            files.push(ChangedFile {
                key: path.clone(),
                path,
                stamp: "closed".into(),
                hold,
                ..ChangedFile::default()
            });
        }
    }
    let differs = |file: ChangedFile| match by_key.remove(&file.key) {
        Some(known) if known.stamp == file.stamp && !file.is_stamp_unreliable => None,
        known => Some(ChangedFile {
            is_known: known.is_some(),
            ..file
        }),
    };
    let changed = files.into_iter().filter_map(differs).collect();
    absent.extend(by_key.into_values());
    absent.sort_by_key(|known| !known.is_gone());
    (changed, absent)
}

/// Nothing if it is no longer the file that was listed: it is being written, or was swapped for a link.
fn load(on_disk: &Path, stamp: &str) -> io::Result<Option<Vec<u8>>> {
    let file = match File::open(on_disk) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        file => file?,
    };
    let size = file.metadata()?.len().min(limits::FILE_BYTES);
    let mut bytes = Vec::with_capacity(size.try_into().unwrap_or(0));
    (&file).take(size).read_to_end(&mut bytes)?;
    Ok(stamp
        .starts_with(&scan::stamp(on_disk, &file.metadata()?))
        .then_some(bytes))
}
