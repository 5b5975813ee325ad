//! One round on a SharePoint source: take the changes, work through what is pending, and sweep old grants.

use std::{collections::HashMap, time::Instant};

use anyhow::{Result, ensure};
use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{
    Client, address,
    client::Cost,
    delta::{Changes, Drive, File},
};
use crate::{
    config::{Site, Source},
    document::{Document, Edition, Format, Presence, Reason},
    extract::{self, Extraction, Workers, limits},
    id::Fingerprint,
    microsoft::Graph,
    source::{
        Library, Pace, Round, check_rules,
        indexing::{Batch, Edit},
    },
};

const FILES_AT_ONCE: usize = 4;
const LOOK_FOR_LIBRARIES_EVERY: SignedDuration = SignedDuration::from_hours(1);
const SWEEP_AFTER: SignedDuration = SignedDuration::from_hours(6);
const SWEPT_PER_ROUND: i64 = 40;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Bookmark {
    /// What it was made for. Under another address, reader or `exclude` the sync starts afresh.
    made_for: String,
    resolved_at: Timestamp,
    drives: Vec<Drive>,
}

struct Syncer<'a> {
    library: &'a Library,
    source: &'a Source,
    client: &'a Client,
    graph: Graph,
    workers: Workers,
}

pub async fn sync(library: &Library, source: &Source, site: &Site, pace: &Pace) -> Result<Round> {
    let (store, graph) = (&library.store, library.tenant()?.graph.patient());
    let syncer = Syncer { library, source, client: Client::of(library).await?, graph, workers: Workers::default() };
    let excluded: Vec<_> = source.exclude.iter().map(|glob| &glob.written).collect();
    let made_for = format!("{} {} {excluded:?}", site.url, extract::VERSION);
    let saved = store.bookmark(&source.name).await?.and_then(|saved| serde_json::from_str::<Bookmark>(&saved).ok());
    let saved = saved.filter(|saved| saved.made_for == made_for).unwrap_or_default();
    let mut bookmark = Bookmark { made_for, ..saved.clone() };

    let resolves = Timestamp::now().duration_since(bookmark.resolved_at) > LOOK_FOR_LIBRARIES_EVERY;
    if resolves {
        let known = |target| {
            saved.drives.iter().find(|drive| drive.target == target).cloned().unwrap_or_else(|| Drive::new(target))
        };
        bookmark.drives = address::resolve(&syncer.graph, &site.url).await?.into_iter().map(known).collect();
        bookmark.resolved_at = Timestamp::now();
    }
    let mut changes = Vec::new();
    for drive in &mut bookmark.drives {
        changes.push(drive.advance(syncer.client, &syncer.graph).await?);
        ensure!(
            drive.has_its_folder(),
            "the folder in `sharepoint` doesn't exist: copy its address from the browser again"
        );
    }
    let edits = syncer.reconcile(&mut bookmark.drives, &changes, resolves).await?;

    let mut batch = Batch::new(library);
    let mut round = Round::default();
    for edit in edits {
        round.removed += u64::from(edit.document.presence == Presence::Deleted);
        batch.add(edit).await?;
    }
    batch.commit().await?;
    syncer.sweep(&mut bookmark.drives).await?;
    round.unfinished = syncer.work(&mut bookmark.drives, &mut batch, pace).await?;
    round.indexed = batch.commit().await?;
    if bookmark != saved {
        store.set_bookmark(&source.name, &serde_json::to_string(&bookmark)?).await?;
    }
    Ok(round)
}

/// Has a stored document looked at again, with no download unless its stamp says so.
fn as_pending(document: &Document) -> File {
    let item = document.item.clone().unwrap_or_default();
    let name = document.path.rsplit('/').next().unwrap_or_default().to_owned();
    File { name, folder: item.folder, url: item.url, stamp: document.stamp.clone(), ..File::default() }
}

impl Syncer<'_> {
    /// Compares the changes with the store. Returns the removals and moves, which need no call and so
    /// wait for nothing, and makes pending all that is under a touched folder.
    async fn reconcile(&self, drives: &mut [Drive], changes: &[Changes], thorough: bool) -> Result<Vec<Edit>> {
        let is_quiet = |(drive, changes): (&Drive, &Changes)| {
            drive.pending.is_empty()
                && changes.deleted.is_empty()
                && changes.touched.is_empty()
                && changes.everything.is_none()
        };
        if !thorough && self.source.rules.is_empty() && drives.iter().zip(changes).all(is_quiet) {
            return Ok(vec![]);
        }
        let (store, mut edits) = (&self.library.store, Vec::new());
        let mut paths: Vec<String> = drives.iter().flat_map(Drive::folder_paths).collect();
        for document in store.documents_in(&self.source.name).await? {
            let (drive_id, id) = document.key.split_once('/').unwrap_or_default();
            let Some((drive, changes)) =
                drives.iter_mut().zip(changes).find(|(drive, _)| drive.target.drive == drive_id)
            else {
                edits.push(Edit::removal(document, Presence::Deleted));
                continue;
            };
            let file = drive.pending.get(id).cloned().unwrap_or_else(|| as_pending(&document));
            let is_listed =
                !changes.deleted.contains(id) && changes.everything.as_ref().is_none_or(|all| all.contains(id));
            let Some(path) =
                drive.path(&file.folder, &file.name).filter(|path| is_listed && !self.source.excludes(path))
            else {
                edits.push(Edit::removal(document, Presence::Deleted));
                continue;
            };
            if drive.lineage(&file.folder).any(|folder| changes.touched.contains(folder)) {
                drive.pending.insert(id.to_owned(), file);
            }
            if path != document.path && Format::of_name(&path) == Format::of_name(&document.path) {
                edits.push(Edit { document: Document { path: path.clone(), ..document }, passages: None });
            }
            paths.push(path);
        }
        for drive in drives {
            let pending = std::mem::take(&mut drive.pending).into_iter();
            let placed =
                pending.filter_map(|(id, file)| drive.path(&file.folder, &file.name).map(|path| (path, (id, file))));
            let (pending_paths, pending): (Vec<_>, Vec<_>) = placed.unzip();
            let wanted = pending_paths.iter().zip(pending).filter(|(path, _)| !self.source.excludes(path));
            drive.pending = wanted.map(|(_, file)| file).collect();
            paths.extend(pending_paths);
            // Until its turn comes, a changed file has its grants read before it is cited.
            let keys = drive
                .pending
                .iter()
                .filter(|(_, file)| file.failures == 0)
                .map(|(id, _)| format!("{}/{id}", drive.target.drive));
            store
                .date_grants(&self.source.name, &keys.map(|key| (key, Timestamp::UNIX_EPOCH)).collect::<Vec<_>>())
                .await?;
        }
        check_rules(&self.source.rules, paths.iter().map(String::as_str))?;
        Ok(edits)
    }

    /// Group membership and some sharing changes never show in the delta.
    async fn sweep(&self, drives: &mut [Drive]) -> Result<()> {
        for filed in self
            .library
            .store
            .grants_older_than(&self.source.name, Timestamp::now() - SWEEP_AFTER, SWEPT_PER_ROUND)
            .await?
        {
            let (drive_id, id) = filed.document.key.split_once('/').unwrap_or_default();
            let file = as_pending(&filed.document);
            let drive = drives
                .iter_mut()
                .find(|drive| drive.target.drive == drive_id && drive.path(&file.folder, &file.name).is_some());
            if let Some(drive) = drive {
                drive.pending.entry(id.to_owned()).or_insert(file);
            }
        }
        Ok(())
    }

    /// Says whether time ran out with files left.
    async fn work(&self, drives: &mut [Drive], batch: &mut Batch<'_>, pace: &Pace) -> Result<bool> {
        let stamps: HashMap<_, _> = match drives.iter().all(|drive| drive.pending.is_empty()) {
            true => return Ok(false),
            false => self
                .library
                .store
                .known(&self.source.name)
                .await?
                .into_iter()
                .filter(|known| !known.is_gone)
                .map(|known| (known.key, known.stamp))
                .collect(),
        };
        let mut due = Vec::new();
        for (place, drive) in drives.iter().enumerate() {
            let ready =
                drive.pending.iter().filter(|(_, file)| pace.slice.is_none() || file.retry_at <= Timestamp::now());
            due.extend(ready.filter_map(|(id, file)| {
                Some((
                    place,
                    format!("{}/{id}", drive.target.drive),
                    drive.path(&file.folder, &file.name)?,
                    file.clone(),
                ))
            }));
        }
        // First the documents that are answering with outdated text, then those whose grants are in doubt, then new ones.
        due.sort_by_key(|(_, key, _, file)| stamps.get(key).map_or(2, |stamp| u8::from(*stamp == file.stamp)));
        pace.progress.inc_length(due.len() as u64);
        let (count, deadline) = (due.len(), pace.slice.map(|slice| Instant::now() + slice * 4));
        let in_time = due.into_iter().take_while(|_| deadline.is_none_or(|at| Instant::now() < at));
        let progress = tokio::sync::Mutex::new((batch, Vec::new()));
        // Saving is part of each file's own future, so that no other stands still meanwhile with a connection in hand.
        let read = async |(place, key, path, file): (usize, String, String, File)| {
            let (edit, is_complete) = self.read(&key, path, &file).await?;
            let (batch, tried) = &mut *progress.lock().await;
            tried.push((place, key, is_complete.then(Timestamp::now)));
            pace.progress.inc(1);
            if let Some(edit) = edit { batch.add(edit).await } else { Ok(()) }
        };
        stream::iter(in_time).map(Ok).try_for_each_concurrent(FILES_AT_ONCE, read).await?;
        let (batch, tried) = progress.into_inner();
        batch.commit().await?;
        let (is_unfinished, mut confirmed) = (tried.len() < count, Vec::new());
        for (place, key, completed_at) in tried {
            if let Some(drive) = drives.get_mut(place) {
                drive.note_attempt(key.split_once('/').unwrap_or_default().1, completed_at.is_some());
            }
            confirmed.extend(completed_at.map(|at| (key, at)));
        }
        self.library.store.date_grants(&self.source.name, &confirmed).await?;
        Ok(is_unfinished)
    }

    /// The edit, if anything changed, and whether all of the file could be read.
    async fn read(&self, key: &str, path: String, file: &File) -> Result<(Option<Edit>, bool)> {
        let (drive, id) = key.split_once('/').unwrap_or_default();
        let before = self.library.store.document_by_key(&self.source.name, key).await?.map(|filed| filed.document);
        let mut document = before.clone().unwrap_or_else(|| Document::new(&self.source.name, key));
        let mut is_new_content =
            document.stamp != file.stamp || Format::of_name(&document.path) != Format::of_name(&path);
        (document.path, document.stamp) = (path, file.stamp.clone());
        let mut item = document.item.take().unwrap_or_default();
        (item.url, item.folder) = (file.url.clone(), file.folder.clone());
        let mut faults = Vec::new();

        let mut content = Extraction::unopened(&file.name, file.size).map(|verdict| (verdict, Fingerprint::default()));
        if content.is_none() {
            self.client.spend(Cost::Permissions).await;
            // After a failure the old grants only pick whom to tell of an outage: a citation needs them read afresh.
            item.grants = self
                .client
                .grants(&self.graph, drive, id)
                .await
                .map_err(|fault| faults.push(fault))
                .ok()
                .or(item.grants);
            let mut obstacle = None;
            if Client::may_label(&file.name) {
                self.client.spend(Cost::Item).await;
                match self.client.labels(&self.graph, drive, id).await {
                    Ok(labels) => item.labels = labels,
                    Err(fault) => obstacle = Some(anyhow::Error::new(fault).context("its label can't be read")),
                }
            }
            self.client.spend(Cost::Item).await;
            match self.client.edition(&self.graph, drive, id).await {
                Ok(edition) => is_new_content |= std::mem::replace(&mut item.edition, edition) != item.edition,
                Err(fault) => obstacle = Some(anyhow::Error::new(fault).context("its versions can't be read")),
            }

            if is_new_content {
                let downloaded = match obstacle.take() {
                    None => self.download(drive, id, &file.name, &item.edition).await?,
                    Some(fault) => Err(fault),
                };
                content = Some(downloaded.unwrap_or_else(|fault| {
                    document.stamp.clear();
                    let held = Extraction::held(&file.name, Reason::Unreadable.because(&fault));
                    faults.push(fault);
                    (held, Fingerprint::default())
                }));
            }
            faults.extend(obstacle);
        }
        if let Some(fault) = faults.first() {
            tracing::warn!(document = %document.id, fault = format!("{fault:#}"), "a SharePoint file will be tried again");
        }
        document.item = Some(item);
        let edit = match content {
            Some((extraction, version)) => Edit::read(document, extraction, version).await?,
            None => Edit { document, passages: None },
        };
        Ok((Some(edit).filter(|edit| before.as_ref() != Some(&edit.document)), faults.is_empty()))
    }

    /// The outer error is the machine's, the inner one the download's.
    async fn download(
        &self,
        drive: &str,
        id: &str,
        name: &str,
        edition: &Edition,
    ) -> Result<Result<(Extraction, Fingerprint)>> {
        let version = match edition {
            Edition::Latest => None,
            Edition::Earlier(version) => Some(version.as_str()),
            Edition::Unpublished => {
                let hold =
                    Reason::Unreadable.because("it is a draft with no published version: publish it, or check it in");
                return Ok(Ok((Extraction::held(name, hold), Fingerprint::default())));
            }
        };
        let download = async {
            self.client.spend(Cost::Item).await;
            let bytes = self.client.download(&self.graph, drive, id, version).await?;
            self.client.spend(Cost::Item).await;
            ensure!(self.client.edition(&self.graph, drive, id).await? == *edition, "it changed while it was read");
            Ok(bytes)
        };
        Ok(match download.await {
            Ok(Some(bytes)) => Ok((self.workers.extract(name, &bytes).await?, Fingerprint::of(&bytes))),
            Ok(None) => Ok((Extraction::held(name, limits::file_too_large()), Fingerprint::default())),
            Err(fault) => Err(fault),
        })
    }
}
