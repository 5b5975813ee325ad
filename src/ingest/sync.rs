//! The sync of one source. Removals and moves are committed as soon as they are listed. Each changed file is read in a
//! task of its own, which goes on from one round to the next.

use std::{
    collections::{HashMap, HashSet},
    mem::take,
    pin::Pin,
    sync::Arc,
    time::Duration,
};

use anyhow::Result;
use citewell_core::{
    document::{Document, Placement, Presence, Root},
    id::DocumentId,
};
use citewell_extract::Workers;
use indicatif::ProgressBar;
use jiff::{SignedDuration, Timestamp};
use tokio::{
    sync::mpsc,
    time::{Instant, MissedTickBehavior, interval_at},
};
use tokio_util::task::AbortOnDropHandle;

use super::{
    commit::{Batch, Edit},
    read::{Difference, FileLoader, Finished, ReadUpdate, Step},
    writer::LibraryWriter,
};
use crate::{
    config::Source,
    connector::{Attempt, ChangedFile, ChangesRequest, Connector},
    store::SyncProgress,
};

/// So that documents become searchable as a long import goes.
const COMMIT_EVERY: Duration = Duration::from_secs(2);
const SHORT_OUTAGE: SignedDuration = SignedDuration::from_mins(5);

pub struct SourceSync {
    pub connector: Arc<dyn Connector>,
    library: Arc<LibraryWriter>,
    source: String,
    loader: Arc<FileLoader>,
    updates: mpsc::Receiver<ReadUpdate>,
    /// By key. Dropping one stops it.
    reading: HashMap<String, ReadTask>,
    unsaved: Unsaved,
    /// As in the last listing.
    missing: HashMap<String, DocumentId>,
    /// The documents that no source has any more, by key. A new file with that key is one of them.
    retired: HashMap<String, DocumentId>,
    root: Root,
    /// Set for a sync that runs once, and so can't wait to try a file again.
    progress: Option<ProgressBar>,
    /// Since when there have been files to read, and how many of them have been.
    backlog: (Instant, u32),
    pub indexed: u64,
    /// Documents that were answering, and haven't turned up under another name.
    pub removed: HashSet<DocumentId>,
}

struct ReadTask {
    file: Arc<ChangedFile>,
    _task: AbortOnDropHandle<()>,
}

#[derive(Default)]
struct Unsaved {
    batch: Batch,
    restamped: Vec<Document>,
    permissions_read: Vec<(String, Timestamp)>,
    attempts: Vec<Attempt>,
}

#[derive(PartialEq)]
pub enum RoundEnd {
    /// Every listed file has been read.
    Finished,
    /// A file changed while it was read.
    Unsettled,
    /// The next round is due, and files are still being read.
    Interrupted,
}

impl SourceSync {
    pub fn new(
        library: Arc<LibraryWriter>,
        source: &Source,
        workers: Arc<Workers>,
        progress: Option<ProgressBar>,
    ) -> Result<Self> {
        let connector = library.connector(source)?;
        let (sender, updates) = mpsc::channel(16);
        Ok(Self {
            loader: Arc::new(FileLoader::new(&library, source, connector.clone(), workers, sender)),
            connector,
            library,
            source: source.name.clone(),
            updates,
            reading: HashMap::new(),
            unsaved: Unsaved::default(),
            missing: HashMap::new(),
            retired: HashMap::new(),
            root: source.root(),
            progress,
            backlog: (Instant::now(), 0),
            indexed: 0,
            removed: HashSet::new(),
        })
    }

    /// Lists the changes, and saves what is read until all is done or `next_round` comes. An error withholds the source.
    pub async fn round(&mut self, next_round: Pin<&mut impl Future<Output = ()>>) -> Result<RoundEnd> {
        let result = self.try_round(next_round).await;
        if let Err(error) = &result {
            self.unsaved = Unsaved::default();
            if !self.is_short_outage(error).await? {
                self.reading.clear();
                self.library
                    .document_writer
                    .set_error(&self.source, &format!("{error:#}"))
                    .await?;
            }
        }
        self.library.refresh().await?;
        result
    }

    async fn try_round(&mut self, mut next_round: Pin<&mut impl Future<Output = ()>>) -> Result<RoundEnd> {
        self.list().await?;
        let mut commits = interval_at(Instant::now() + COMMIT_EVERY, COMMIT_EVERY);
        commits.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut end = RoundEnd::Finished;
        while !self.reading.is_empty() && end != RoundEnd::Interrupted {
            tokio::select! {
                Some(update) = self.updates.recv() => {
                    if matches!(update.step, Ok(Step::Changing)) {
                        end = RoundEnd::Unsettled;
                    }
                    self.take_in(update).await?;
                }
                _ = commits.tick() => {
                    self.save().await?;
                    self.note_progress().await?;
                }
                () = &mut next_round => end = RoundEnd::Interrupted,
            }
        }
        self.save().await?;
        let attempts = take(&mut self.unsaved.attempts);
        if !attempts.is_empty() {
            self.connector
                .acknowledge(&self.library.connector_store, &attempts)
                .await?;
        }
        if end == RoundEnd::Interrupted {
            self.note_progress().await?;
        } else {
            self.library.document_writer.note_synced(&self.source).await?;
        }
        Ok(end)
    }

    async fn list(&mut self) -> Result<()> {
        let library = self.library.clone();
        let policy = library.snapshot().policy.clone();
        let excludes = |path: &str| policy.excludes(&self.source, path);
        let request = ChangesRequest {
            store: &library.connector_store,
            excludes: &excludes,
            retries_now: self.progress.is_some(),
        };
        let changes = self.connector.changes(&request).await?;
        for document in changes.removed {
            if matches!(policy.place(&document), Placement::Indexed(_)) {
                self.removed.insert(document.id);
            }
            self.add(Edit::removal(document, Presence::Deleted)).await?;
        }
        for document in changes.moved {
            self.add(Edit { document, body: None }).await?;
        }
        self.save().await?;
        if let Some(refusal) = changes.refusal {
            return Err(refusal);
        }
        if let Some(bookmark) = &changes.bookmark {
            library
                .connector_store
                .sync_marks
                .set_bookmark(&self.source, bookmark)
                .await?;
        }
        let unrestricted = changes.is_unrestricted.then_some(&self.root);
        library.document_writer.note_listed(&self.source, unrestricted).await?;
        library.refresh().await?;
        self.missing = changes.missing;
        if changes.files.iter().any(|file| !file.is_known) {
            self.retired = library.documents.retired().await?;
        }
        self.start_reading(changes.files);
        Ok(())
    }

    /// Stops reading whatever is no longer listed as it was.
    fn start_reading(&mut self, files: Vec<ChangedFile>) {
        if let Some(progress) = &self.progress {
            progress.inc_length(files.len() as u64);
        }
        if self.reading.is_empty() {
            self.backlog = (Instant::now(), 0);
        }
        let mut under_way = take(&mut self.reading);
        for file in files {
            let reading = under_way
                .remove(&file.key)
                .filter(|reading| *reading.file == file)
                .unwrap_or_else(|| {
                    let file = Arc::new(file);
                    let task = tokio::spawn(self.loader.clone().run(file.clone()));
                    ReadTask {
                        file,
                        _task: AbortOnDropHandle::new(task),
                    }
                });
            self.reading.insert(reading.file.key.clone(), reading);
        }
    }

    async fn take_in(&mut self, ReadUpdate { file, step }: ReadUpdate) -> Result<()> {
        if !self
            .reading
            .get(&file.key)
            .is_some_and(|reading| Arc::ptr_eq(&reading.file, &file))
        {
            return Ok(());
        }
        if !matches!(step, Ok(Step::Restricted(_))) {
            self.reading.remove(&file.key);
            self.backlog.1 += 1;
            if let Some(progress) = &self.progress {
                progress.inc(1);
            }
        }
        let Finished {
            change,
            permissions_read_at,
        } = match step? {
            Step::Restricted(document) => {
                self.unsaved.batch.add(Edit { document, body: None });
                return self.save().await;
            }
            Step::Changing => return Ok(()),
            Step::Finished(finished) => finished,
        };
        let has_new_permissions = matches!(change, Difference::Edited(Edit { body: None, .. }));
        match change {
            Difference::New(mut edit) => {
                let version = edit.document.content.version.as_str();
                let renamed = edit.has_content().then(|| self.missing.remove(version)).flatten();
                if let Some(renamed) = renamed.or_else(|| self.retired.remove(&file.key)) {
                    edit.document.id = renamed;
                    self.removed.remove(&renamed);
                }
                self.add(edit).await?;
            }
            Difference::Edited(edit) => self.add(edit).await?,
            Difference::Restamped(document) => self.unsaved.restamped.push(document),
            Difference::None => {}
        }
        if file.item.is_some() {
            self.unsaved
                .permissions_read
                .extend(permissions_read_at.map(|at| (file.key.clone(), at)));
        }
        self.unsaved.attempts.push(Attempt {
            key: file.key.clone(),
            is_complete: permissions_read_at.is_some(),
        });
        if has_new_permissions && self.updates.is_empty() {
            self.save().await?;
        }
        Ok(())
    }

    async fn note_progress(&self) -> Result<()> {
        let (began, read) = self.backlog;
        let progress = SyncProgress {
            read,
            left: self.reading.len().try_into()?,
            seconds: began.elapsed().as_secs().try_into()?,
        };
        self.library.document_writer.note_progress(&self.source, progress).await
    }

    async fn add(&mut self, edit: Edit) -> Result<()> {
        self.unsaved.batch.add(edit);
        if self.unsaved.batch.is_full() {
            self.save().await
        } else {
            Ok(())
        }
    }

    async fn save(&mut self) -> Result<()> {
        self.indexed += self.unsaved.batch.commit(&self.library).await?;
        self.library
            .document_writer
            .restamp(&take(&mut self.unsaved.restamped))
            .await?;
        self.library
            .connector_store
            .sync_marks
            .set_grants_read_at(&self.source, &take(&mut self.unsaved.permissions_read))
            .await
    }

    /// A short outage withholds nothing: a document's permissions are checked anyway before it is cited.
    async fn is_short_outage(&self, error: &anyhow::Error) -> Result<bool> {
        let synced_at = self
            .library
            .documents
            .sources()
            .await?
            .remove(&self.source)
            .and_then(|state| state.synced_at);
        let is_recent = synced_at.is_some_and(|at| Timestamp::now().duration_since(at) < SHORT_OUTAGE);
        Ok(is_recent && self.connector.is_passing(error))
    }
}
