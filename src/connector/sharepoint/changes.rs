//! Lists a site's changes: what Graph reports, what that means for the stored documents, and whose permissions are old.

use std::{cmp::Reverse, sync::atomic::Ordering};

use anyhow::{Result, ensure};
use citewell_core::{
    document::{Document, Format, Item, Markers, Status},
    version::Profile,
};
use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize, de::IgnoredAny};

use super::{
    SharePoint,
    address::{self, Resolved, Target},
    delta::{Delta, Drive, File},
    groups, split_key,
};
use crate::{
    connector::{
        self, Attempt, ChangedFile, Changes, ChangesRequest, Connector, paths::check_rules, store::ConnectorStore,
    },
    microsoft::GraphError,
};

const LOOK_FOR_LIBRARIES_EVERY: SignedDuration = SignedDuration::from_hours(1);
/// Some sharing changes never show in the delta, so older permissions are read again.
const RECHECK_AFTER: SignedDuration = SignedDuration::from_hours(6);
const RECHECKED_PER_ROUND: i64 = 40;
/// With more files than this to read, fewer old permissions are rechecked, to leave the budget for reading.
const IMPORT_FILES: usize = 500;
const RECHECKED_WHILE_IMPORTING: i64 = 2;

/// Where the sync of a site stands.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Bookmark {
    /// Under another address or `exclude`, the site is listed afresh.
    made_for: Vec<String>,
    /// The extractors' versions at the last round.
    extractors: Vec<u32>,
    resolved_at: Timestamp,
    #[serde(default)]
    has_pages: bool,
    drives: Vec<Drive>,
    #[serde(default)]
    groups: groups::Known,
}

impl SharePoint {
    async fn bookmark(&self, store: &ConnectorStore) -> Result<Bookmark> {
        let excluded = self.source.exclude.iter().map(|glob| glob.written.clone());
        let made_for: Vec<_> = [self.site.url.to_string()].into_iter().chain(excluded).collect();
        let saved = store
            .documents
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
            extractors: citewell_extract::versions(),
            has_pages: self.site.pages,
            ..saved.clone()
        };
        if Timestamp::now().duration_since(bookmark.resolved_at) > LOOK_FOR_LIBRARIES_EVERY
            || bookmark.has_pages != saved.has_pages
        {
            bookmark.drives = self.drives(&saved.drives).await?;
            bookmark.resolved_at = Timestamp::now();
        }
        let mut restriction = None;
        if let Some(drive) = bookmark.drives.first() {
            restriction = self.restriction(&drive.target.drive).await?;
        }
        // A site that has been listed is followed for its removals, even while it is withheld.
        if let Some(restriction) = restriction.take_if(|_| saved.drives.is_empty()) {
            return Err(restriction);
        }
        let mut deltas = Vec::new();
        for mut drive in std::mem::take(&mut bookmark.drives) {
            match self.advance(&mut drive).await? {
                Some(delta) => deltas.push(delta),
                None => continue,
            }
            bookmark.drives.push(drive);
        }
        let is_quiet = bookmark.resolved_at == saved.resolved_at
            && bookmark.drives.len() == saved.drives.len()
            && bookmark.extractors == saved.extractors
            && bookmark.drives.iter().all(|drive| drive.pending.is_empty())
            && deltas.iter().all(Delta::is_empty);
        let mut changes = Changes::default();
        if !is_quiet || !self.rules_match.load(Ordering::Relaxed) {
            changes = self.reconcile(store, &mut bookmark.drives, &deltas).await?;
            self.rules_match.store(changes.refusal.is_none(), Ordering::Relaxed);
        }
        self.recheck_old_permissions(store, &mut bookmark.drives, &changes.removed)
            .await?;
        if let Err(error) = self
            .recheck_changed_groups(store, &mut bookmark, &changes.removed)
            .await
        {
            tracing::warn!(
                source = self.source.name,
                error = format!("{error:#}"),
                "the site's groups can't be listed again"
            );
        }
        changes.files = self.pending_files(request, &bookmark.drives).await?;
        changes.is_unrestricted =
            self.source.may_be_restricted() && restriction.is_none() && !bookmark.drives.is_empty();
        changes.refusal = restriction.or(changes.refusal);
        changes.bookmark = (bookmark != saved)
            .then(|| serde_json::to_string(&bookmark))
            .transpose()?;
        Ok(changes)
    }

    /// The site's libraries, each with its sync's position. A library that Graph no longer lists is kept, since being
    /// unlisted doesn't prove that it was deleted.
    async fn drives(&self, known: &[Drive]) -> Result<Vec<Drive>> {
        let resumed = |target: Target| {
            let same = known.iter().find(|drive| drive.target == target);
            same.cloned().unwrap_or_else(|| Drive::new(target))
        };
        let mut drives: Vec<_> = self.libraries().await?.into_iter().map(resumed).collect();
        for drive in known
            .iter()
            .filter(|drive| self.site.pages || !drive.target.holds_pages())
        {
            let is_listed = drives.iter().any(|listed| listed.target.drive == drive.target.drive);
            if !is_listed {
                drives.push(drive.clone());
            }
        }
        Ok(drives)
    }

    /// Nothing if the library has been deleted: Graph no longer lists it, and finds neither it nor its changes.
    async fn advance(&self, drive: &mut Drive) -> Result<Option<Delta>> {
        let error = match drive.advance(&self.client, &self.patient_graph).await {
            Ok(delta) => {
                let problem = "the folder in `sharepoint` doesn't exist: copy its address from the browser again";
                ensure!(drive.has_its_folder(), problem);
                return Ok(Some(delta));
            }
            Err(error) if self.is_passing(&error) => return Err(error),
            Err(error) => error,
        };
        let target = &drive.target;
        let is_missing = error.downcast_ref().and_then(GraphError::status) == Some(404);
        if is_missing || !target.holds_pages() {
            let is_listed = self
                .libraries()
                .await?
                .iter()
                .any(|listed| listed.drive == target.drive);
            if is_listed && !target.holds_pages() {
                return Err(error);
            }
            let found = self
                .patient_graph
                .get::<IgnoredAny>(&format!("/drives/{}", target.drive))
                .await;
            if is_missing && !is_listed && found.is_err_and(|error| error.status() == Some(404)) {
                return Ok(None);
            }
        }
        // Some tenants never let the pages be listed, which must not withhold the files. Each document is checked before it is cited.
        tracing::warn!(
            source = self.source.name,
            error = format!("{error:#}"),
            "a library can't be listed: see `citewell doctor`"
        );
        Ok(Some(Delta::default()))
    }

    async fn libraries(&self) -> Result<Vec<Target>> {
        let Resolved {
            mut libraries,
            whole_site,
        } = address::resolve(&self.patient_graph, &self.site.url).await?;
        if let Some(site) = whole_site.filter(|_| self.site.pages) {
            match address::pages_library(&self.patient_graph, &site).await {
                Err(error) if !error.is_passing() => {}
                found => libraries.extend(found?),
            }
        }
        Ok(libraries)
    }

    /// Finds the removals and the moves, and makes pending all that is under a touched folder.
    async fn reconcile(&self, store: &ConnectorStore, drives: &mut [Drive], deltas: &[Delta]) -> Result<Changes> {
        let mut changes = Changes::default();
        let mut paths: Vec<String> = drives.iter().flat_map(Drive::folder_paths).collect();
        for document in store.documents.documents_in(&self.source.name).await? {
            let (drive_id, id) = split_key(&document.key);
            let Some((drive, delta)) = drives
                .iter_mut()
                .zip(deltas)
                .find(|(drive, _)| drive.target.drive == drive_id)
            else {
                changes.removed.push(document);
                continue;
            };
            if !drive.has_been_listed() {
                paths.push(document.path);
                continue;
            }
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
                        inherits_from: None,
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
                        unconfirmed.push(format!("{}/{id}", drive.target.drive));
                    }
                    drive.pending.insert(id, file);
                }
                paths.push(path);
            }
            // Until its turn comes, a changed file has its permissions read before it is cited.
            store.sync_marks.expire_grants(&self.source.name, unconfirmed).await?;
        }
        changes.refusal = check_rules(&self.source.rules, paths.iter().map(String::as_str)).err();
        Ok(changes)
    }

    async fn recheck_old_permissions(
        &self,
        store: &ConnectorStore,
        drives: &mut [Drive],
        removed: &[Document],
    ) -> Result<()> {
        let is_importing = drives.iter().map(|drive| drive.pending.len()).sum::<usize>() > IMPORT_FILES;
        let limit = if is_importing {
            RECHECKED_WHILE_IMPORTING
        } else {
            RECHECKED_PER_ROUND
        };
        let oldest = store
            .documents
            .grants_older_than(&self.source.name, Timestamp::now() - RECHECK_AFTER, limit);
        for stored in oldest.await? {
            recheck(&stored.document, drives, removed);
        }
        Ok(())
    }

    /// Has the permissions read again of each file that names a group whose members have changed.
    async fn recheck_changed_groups(
        &self,
        store: &ConnectorStore,
        bookmark: &mut Bookmark,
        removed: &[Document],
    ) -> Result<()> {
        let Some(drive) = bookmark.drives.first().filter(|_| !bookmark.groups.is_empty()) else {
            return Ok(());
        };
        if !self
            .client
            .groups
            .is_due(&self.source.name, self.client.watches_groups_every)
        {
            return Ok(());
        }
        let changed = self
            .client
            .changed_groups(&self.patient_graph, &drive.target.drive, &bookmark.groups)
            .await?;
        if changed.is_empty() {
            return Ok(());
        }
        for document in store.documents.documents_in(&self.source.name).await? {
            let grants = document.item.iter().filter_map(|item| item.grants.as_ref());
            let mut named = grants.flat_map(|grants| &grants.listed_groups);
            if named.any(|(key, then)| changed.get(key).is_some_and(|now| now != then)) {
                recheck(&document, &mut bookmark.drives, removed);
            }
        }
        bookmark.groups.extend(changed);
        Ok(())
    }

    async fn pending_files(&self, request: &ChangesRequest<'_>, drives: &[Drive]) -> Result<Vec<ChangedFile>> {
        let mut files = Vec::new();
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
                let order = (is_unlikely(&path), Reverse(file.modified_at));
                let listed = ChangedFile {
                    inherits_from: file.inherits_from.clone(),
                    key,
                    path,
                    stamp: connector::stamp(&file.name, &file.content_tag),
                    size: file.size,
                    item: Some(Item {
                        url: file.url.clone(),
                        folder: file.folder.clone(),
                        ..Item::default()
                    }),
                    modified_at: Some(file.modified_at),
                    reported_at: file.reported_at,
                    ..ChangedFile::default()
                };
                files.push((order, listed));
            }
        }
        files.sort_by_key(|(order, _)| *order);
        let mut files = files.into_iter().map(|(_, file)| file).collect_vec();
        let keys = files.iter().map(|file| file.key.as_str()).collect_vec();
        let known = request.store.documents.present_keys(&self.source.name, &keys).await?;
        for file in &mut files {
            file.is_known = known.contains(&file.key);
        }
        Ok(files)
    }

    pub(super) async fn note_attempts(&self, store: &ConnectorStore, attempts: &[Attempt]) -> Result<()> {
        let mut bookmark = self.bookmark(store).await?;
        for drive in &bookmark.drives {
            self.client.groups.add_seen(&drive.target.drive, &mut bookmark.groups);
        }
        for attempt in attempts {
            let (drive_id, id) = split_key(&attempt.key);
            if let Some(drive) = bookmark.drives.iter_mut().find(|drive| drive.target.drive == drive_id) {
                drive.note_attempt(id, attempt.is_complete);
            }
        }
        store
            .sync_marks
            .set_bookmark(&self.source.name, &serde_json::to_string(&bookmark)?)
            .await
    }
}

/// The `removed` are still in the store, and reading one again would bring it back.
fn recheck(document: &Document, drives: &mut [Drive], removed: &[Document]) {
    let (drive_id, id) = split_key(&document.key);
    let file = as_pending(document);
    let has_it = |drive: &&mut Drive| drive.target.drive == drive_id && drive.path(&file.folder, &file.name).is_some();
    if let Some(drive) = drives.iter_mut().find(has_it)
        && removed.iter().all(|gone| gone.id != document.id)
    {
        drive.pending.entry(id.to_owned()).or_insert(file);
    }
}

/// Prose answers more questions than figures or mail do, and an archive or a draft few.
fn is_unlikely(path: &str) -> bool {
    let is_prose = matches!(
        Format::of_name(path),
        Format::Word | Format::Pdf | Format::Html | Format::Markdown
    );
    !is_prose
        || Profile::new("", path, "", &Markers::default(), jiff::civil::Date::MAX.into())
            .validity
            .status
            != Status::Current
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
