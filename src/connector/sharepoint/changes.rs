//! Lists a site's changes: what Graph reports, what that means for the stored documents, and whose permissions are old.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{
    SharePoint, address,
    delta::{Delta, Drive, File},
    split_key,
};
use crate::{
    connector::{self, Attempt, ChangedFile, Changes, ChangesRequest, paths::check_rules},
    document::{Document, Format, Item},
    extract,
    store::Store,
};

const LOOK_FOR_LIBRARIES_EVERY: SignedDuration = SignedDuration::from_hours(1);
/// Group membership and some sharing changes never show in the delta, so older permissions are read again.
const RECHECK_AFTER: SignedDuration = SignedDuration::from_hours(6);
const RECHECKED_PER_ROUND: i64 = 40;

/// Where the sync of a site stands.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Bookmark {
    /// Under another address or `exclude`, the site is listed afresh.
    made_for: Vec<String>,
    /// The extractors' versions at the last round.
    extractors: Vec<u32>,
    resolved_at: Timestamp,
    drives: Vec<Drive>,
}

impl SharePoint {
    async fn bookmark(&self, store: &Store) -> Result<Bookmark> {
        let excluded = self.source.exclude.iter().map(|glob| glob.written.clone());
        let made_for: Vec<_> = [self.site.url.to_string()].into_iter().chain(excluded).collect();
        let saved = store
            .bookmark(&self.source.name)
            .await?
            .and_then(|saved| serde_json::from_str::<Bookmark>(&saved).ok());
        Ok(saved.filter(|saved| saved.made_for == made_for).unwrap_or(Bookmark {
            made_for,
            ..Bookmark::default()
        }))
    }

    pub(super) async fn list_changes(&self, request: &ChangesRequest<'_>) -> Result<Changes> {
        let store = request.store;
        let saved = self.bookmark(store).await?;
        let mut bookmark = Bookmark {
            extractors: extract::versions(),
            ..saved.clone()
        };
        if Timestamp::now().duration_since(bookmark.resolved_at) > LOOK_FOR_LIBRARIES_EVERY {
            let known = |target| {
                saved
                    .drives
                    .iter()
                    .find(|drive| drive.target == target)
                    .cloned()
                    .unwrap_or_else(|| Drive::new(target))
            };
            bookmark.drives = address::resolve(&self.patient_graph, &self.site.url)
                .await?
                .into_iter()
                .map(known)
                .collect();
            if let Some(drive) = bookmark.drives.first() {
                self.check_restriction(&drive.target.drive).await?;
            }
            bookmark.resolved_at = Timestamp::now();
        }
        let mut deltas = Vec::new();
        for drive in &mut bookmark.drives {
            deltas.push(drive.advance(&self.client, &self.patient_graph).await?);
            ensure!(
                drive.has_its_folder(),
                "the folder in `sharepoint` doesn't exist: copy its address from the browser again"
            );
        }
        let is_quiet = bookmark.resolved_at == saved.resolved_at
            && bookmark.extractors == saved.extractors
            && bookmark.drives.iter().all(|drive| drive.pending.is_empty())
            && deltas.iter().all(Delta::is_empty);
        let mut changes = Changes::default();
        if !is_quiet || !self.source.rules.is_empty() {
            changes = self.reconcile(store, &mut bookmark.drives, &deltas).await?;
        }
        self.recheck_old_permissions(store, &mut bookmark.drives).await?;
        changes.files = self.pending_files(request, &bookmark.drives).await?;
        changes.bookmark = (bookmark != saved)
            .then(|| serde_json::to_string(&bookmark))
            .transpose()?;
        Ok(changes)
    }

    /// Finds the removals and the moves, and makes pending all that is under a touched folder.
    async fn reconcile(&self, store: &Store, drives: &mut [Drive], deltas: &[Delta]) -> Result<Changes> {
        let mut changes = Changes::default();
        let mut paths: Vec<String> = drives.iter().flat_map(Drive::folder_paths).collect();
        for document in store.documents_in(&self.source.name).await? {
            let (drive_id, id) = split_key(&document.key);
            let Some((drive, delta)) = drives
                .iter_mut()
                .zip(deltas)
                .find(|(drive, _)| drive.target.drive == drive_id)
            else {
                changes.removed.push(document);
                continue;
            };
            let file = drive.pending.get(id).cloned().unwrap_or_else(|| as_pending(&document));
            let is_listed = !delta.deleted.contains(id) && delta.everything.as_ref().is_none_or(|all| all.contains(id));
            let Some(path) = drive
                .path(&file.folder, &file.name)
                .filter(|path| is_listed && !self.source.excludes(path))
            else {
                changes.removed.push(document);
                continue;
            };
            if drive.lineage(&file.folder).any(|folder| delta.touched.contains(folder)) {
                drive.pending.insert(
                    id.to_owned(),
                    File {
                        reported_at: Timestamp::now(),
                        ..file
                    },
                );
            } else if !connector::is_extracted_as_now(&document) {
                drive.pending.entry(id.to_owned()).or_insert(file);
            }
            if path != document.path && Format::of_name(&path) == Format::of_name(&document.path) {
                changes.moved.push(Document {
                    path: path.clone(),
                    ..document
                });
            }
            paths.push(path);
        }
        for drive in drives {
            let mut unconfirmed = Vec::new();
            for (id, file) in std::mem::take(&mut drive.pending) {
                let Some(path) = drive.path(&file.folder, &file.name) else {
                    continue;
                };
                if !self.source.excludes(&path) {
                    if file.failures == 0 {
                        unconfirmed.push((format!("{}/{id}", drive.target.drive), Timestamp::UNIX_EPOCH));
                    }
                    drive.pending.insert(id, file);
                }
                paths.push(path);
            }
            // Until its turn comes, a changed file has its permissions read before it is cited.
            store.set_grants_read_at(&self.source.name, &unconfirmed).await?;
        }
        changes.refusal = check_rules(&self.source.rules, paths.iter().map(String::as_str)).err();
        Ok(changes)
    }

    async fn recheck_old_permissions(&self, store: &Store, drives: &mut [Drive]) -> Result<()> {
        let oldest = store.grants_older_than(&self.source.name, Timestamp::now() - RECHECK_AFTER, RECHECKED_PER_ROUND);
        for stored in oldest.await? {
            let (drive_id, id) = split_key(&stored.document.key);
            let file = as_pending(&stored.document);
            let has_it =
                |drive: &&mut Drive| drive.target.drive == drive_id && drive.path(&file.folder, &file.name).is_some();
            if let Some(drive) = drives.iter_mut().find(has_it) {
                drive.pending.entry(id.to_owned()).or_insert(file);
            }
        }
        Ok(())
    }

    async fn pending_files(&self, request: &ChangesRequest<'_>, drives: &[Drive]) -> Result<Vec<ChangedFile>> {
        let mut files = Vec::new();
        if drives.iter().all(|drive| drive.pending.is_empty()) {
            return Ok(files);
        }
        let known = request
            .store
            .known(&self.source.name)
            .await?
            .into_iter()
            .filter(|known| !known.is_gone());
        let known: HashSet<_> = known.map(|known| known.key).collect();
        for drive in drives {
            for (id, file) in drive
                .pending
                .iter()
                .filter(|(_, file)| request.retries_now || file.retry_at <= Timestamp::now())
            {
                let Some(path) = drive.path(&file.folder, &file.name) else {
                    continue;
                };
                let key = format!("{}/{id}", drive.target.drive);
                files.push(ChangedFile {
                    is_known: known.contains(&key),
                    key,
                    path,
                    stamp: connector::stamp(&file.name, &file.content_tag),
                    size: file.size,
                    item: Some(Item {
                        url: file.url.clone(),
                        folder: file.folder.clone(),
                        ..Item::default()
                    }),
                    reported_at: file.reported_at,
                    ..ChangedFile::default()
                });
            }
        }
        Ok(files)
    }

    pub(super) async fn note_attempts(&self, store: &Store, attempts: &[Attempt]) -> Result<()> {
        let mut bookmark = self.bookmark(store).await?;
        for attempt in attempts {
            let (drive_id, id) = split_key(&attempt.key);
            if let Some(drive) = bookmark.drives.iter_mut().find(|drive| drive.target.drive == drive_id) {
                drive.note_attempt(id, attempt.is_complete);
            }
        }
        store
            .set_bookmark(&self.source.name, &serde_json::to_string(&bookmark)?)
            .await
    }
}

/// Has a stored document looked at again. It is downloaded only if its stamp says so.
fn as_pending(document: &Document) -> File {
    let item = document.item.clone().unwrap_or_default();
    File {
        name: document.path.rsplit('/').next().unwrap_or_default().to_owned(),
        folder: item.folder,
        url: item.url,
        content_tag: document.stamp.split_once(' ').unwrap_or_default().1.to_owned(),
        ..File::default()
    }
}
