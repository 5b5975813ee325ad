//! Reads one changed file: its permissions, which is quick, and then its content, which may be slow.

use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

use anyhow::{Result, anyhow};
use backon::Retryable;
use citewell_core::{
    document::{Document, Edition, Format, PartialDate, Presence, Reason},
    id::Fingerprint,
};
use citewell_extract::{Extraction, WorkerError, Workers};
use futures_util::FutureExt;
use jiff::{Timestamp, tz::Offset};
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore, mpsc},
    task::spawn_blocking,
};

use super::commit::Edit;
use crate::{
    config::Source,
    connector::{self, ChangedFile, Connector, Fetched, PermissionsError, Purpose},
    http,
    library::Library,
    store::Documents,
};

const PERMISSION_CHECKS_AT_ONCE: usize = 4;

pub struct FileLoader {
    documents: Documents,
    source: Source,
    /// How long permissions are trusted without being read again.
    permissions_lifetime: Duration,
    connector: Arc<dyn Connector>,
    workers: Arc<Workers>,
    updates: mpsc::Sender<ReadUpdate>,
    /// Three queues, so that a change of permissions waits for no download, and an edit for no import.
    permission_checks: Arc<Semaphore>,
    edited_files: Arc<Semaphore>,
    new_files: Arc<Semaphore>,
}

pub struct ReadUpdate {
    pub file: Arc<ChangedFile>,
    pub step: Result<Step>,
}

pub enum Step {
    /// Its permissions have changed, and its new content is still to come.
    Restricted(Document),
    Finished(Finished),
    /// It changed while it was being read.
    Changing,
}

pub struct Finished {
    pub change: Difference,
    /// When its permissions were read. Absent if anything failed, and it is to be tried again.
    pub permissions_read_at: Option<Timestamp>,
}

pub enum Difference {
    New(Edit),
    Edited(Edit),
    /// The same content under a new stamp.
    Restamped(Document),
    None,
}

impl FileLoader {
    pub fn new(
        library: &Library,
        source: &Source,
        connector: Arc<dyn Connector>,
        workers: Arc<Workers>,
        updates: mpsc::Sender<ReadUpdate>,
    ) -> Self {
        Self {
            documents: library.documents.clone(),
            permissions_lifetime: library.config().microsoft.directory_cache(),
            source: source.clone(),
            connector,
            workers,
            updates,
            permission_checks: Arc::new(Semaphore::new(PERMISSION_CHECKS_AT_ONCE)),
            edited_files: Arc::new(Semaphore::new(citewell_models::cores() + 1)),
            new_files: Arc::new(Semaphore::new(citewell_models::cores() + 1)),
        }
    }

    /// Joins the queue now, since spawned tasks start in no order. The future reads the file, and sends what it finds.
    pub fn run(self: Arc<Self>, file: Arc<ChangedFile>) -> impl Future<Output = ()> {
        let queue = if file.is_known {
            &self.permission_checks
        } else {
            &self.new_files
        };
        let mut turn = Box::pin(tokio::task::unconstrained(queue.clone().acquire_owned()));
        let at_once = (&mut turn).now_or_never();
        async move {
            // The permit is held until the result is taken, which bounds the text in memory.
            let mut permit = match at_once {
                Some(permit) => permit.ok(),
                None => turn.await.ok(),
            };
            let reading = AssertUnwindSafe(Box::pin(self.read(&file, &mut permit)));
            let step = reading.catch_unwind().await;
            let step = step.unwrap_or_else(|_| Err(anyhow!("reading a file ended in a panic")));
            self.updates.send(ReadUpdate { file, step }).await.ok();
        }
    }

    async fn read(&self, file: &Arc<ChangedFile>, permit: &mut Option<OwnedSemaphorePermit>) -> Result<Step> {
        let began = Timestamp::now();
        let before = self
            .documents
            .document_by_key(&self.source.name, &file.key)
            .await?
            .map(|stored| stored.document);
        let mut document = listed_as(
            file,
            before
                .clone()
                .unwrap_or_else(|| Document::new(&self.source.name, &file.key)),
        );
        document.root = Some(self.source.root());
        let unopened = file.hold.clone().map(|hold| Extraction::held(&file.path, hold));
        if let Some(extraction) = unopened.or_else(|| Extraction::unopened(&file.path, file.size)) {
            // Answers may have been posted from an earlier version, and recall goes by the permissions.
            let mut failed = None;
            if document.item.as_ref().is_some_and(|item| item.grants.is_some()) {
                failed = self.connector.permissions(&mut document, Purpose::Sync).await.err();
            }
            let edit = Edit::read(document, extraction, Fingerprint::default()).await?;
            return Ok(finished(
                before.as_ref(),
                edit,
                began,
                failed.map(|failed| failed.error),
            ));
        }

        let failed = match before {
            None => self.connector.first_permissions(file, &mut document).await.err(),
            Some(_) => self.connector.permissions(&mut document, Purpose::Sync).await.err(),
        };
        if let Some(before) = &before {
            if !file.is_stamp_unreliable && has_same_content(before, &document) {
                let edit = Edit { document, body: None };
                return Ok(finished(Some(before), edit, began, failed.map(|failed| failed.error)));
            }
            if let Some(restricted) = restricted(before, &document) {
                self.updates
                    .send(ReadUpdate {
                        file: file.clone(),
                        step: Ok(Step::Restricted(restricted)),
                    })
                    .await
                    .ok();
            }
        }
        if file.is_known {
            *permit = None;
            *permit = self.edited_files.clone().acquire_owned().await.ok();
        }

        let Some((edit, error)) = self.read_content(file, before.as_ref(), document, failed).await? else {
            return Ok(Step::Changing);
        };
        // Permissions taken from the file's folder or content are dated back, so that they are read afresh before the
        // file is cited.
        let is_presumed =
            before.is_none() && (file.inherits_from.is_some() || !edit.document.content.labels.is_empty());
        let read_at = if is_presumed {
            // By an hour more, in case the setting is raised afterwards.
            began - self.permissions_lifetime - Duration::from_hours(1)
        } else {
            began
        };
        Ok(finished(before.as_ref(), edit, read_at, error))
    }

    /// Gives the edit, and any error for which the file is to be tried again. Nothing if the file changed while it was
    /// being read.
    async fn read_content(
        &self,
        file: &ChangedFile,
        before: Option<&Document>,
        document: Document,
        failed: Option<PermissionsError>,
    ) -> Result<Option<(Edit, Option<anyhow::Error>)>> {
        let (fetched, mut error) = match failed {
            Some(PermissionsError {
                error,
                blocks_content: true,
            }) => (Err(error), None),
            failed => (
                self.connector.content(file, &document).await,
                failed.map(|failed| failed.error),
            ),
        };
        let held = |hold| Extraction::held(&file.path, hold);
        let listed = document.clone();
        let mut edit = match fetched {
            Ok(Fetched::Changing) => return Ok(None),
            Ok(Fetched::Bytes(bytes)) => Ok(self.extract(before, document, bytes).await?),
            Ok(Fetched::Text(extraction)) => {
                let version = Fingerprint::of(serde_json::to_vec(&extraction)?);
                Ok(Edit::read(document, *extraction, version).await?)
            }
            Ok(Fetched::Held(hold)) => Ok(Edit::read(document, held(hold), Fingerprint::default()).await?),
            Err(cause) => Err(cause),
        };
        if let Ok(Edit {
            document,
            body: Some(_),
        }) = &mut edit
        {
            document.content.saved = document.content.saved.or_else(|| listed_day(file, document));
        }
        if let (None, Ok(read)) = (before, &mut edit)
            && let Err(cause) = self.connector.complete(&mut read.document).await
        {
            edit = Err(cause);
        }
        let edit = match edit {
            Ok(edit) => edit,
            Err(cause) => {
                let hold = Reason::Unreadable.because(format_args!("it can't be fetched ({cause})"));
                error = Some(cause);
                Edit::read(
                    Document {
                        stamp: String::new(),
                        ..listed
                    },
                    held(hold),
                    Fingerprint::default(),
                )
                .await?
            }
        };
        Ok(Some((edit, error)))
    }

    async fn extract(&self, before: Option<&Document>, mut document: Document, bytes: Vec<u8>) -> Result<Edit> {
        let (version, bytes) = spawn_blocking(move || (Fingerprint::of(&bytes), bytes)).await?;
        let has_this_text = |before: &Document| {
            before.content.version == version
                && before.presence == Presence::Present
                && connector::is_extracted_as_now(before)
                && has_same_format(before, &document)
        };
        if before.is_some_and(has_this_text) {
            return Ok(Edit { document, body: None });
        }
        let extract = || self.workers.extract(&document.path, &bytes);
        let extraction = match extract
            .retry(http::backoff(1))
            .when(|error| matches!(error, WorkerError::Killed))
            .await
        {
            Err(error @ WorkerError::Killed) => {
                document.stamp.clear();
                Extraction::held(&document.path, Reason::Unreadable.because(error))
            }
            extraction => extraction?,
        };
        Edit::read(document, extraction, version).await
    }
}

fn listed_as(file: &ChangedFile, mut document: Document) -> Document {
    document.path.clone_from(&file.path);
    document.stamp.clone_from(&file.stamp);
    if let Some(listed) = &file.item {
        let item = document.item.get_or_insert_default();
        item.url.clone_from(&listed.url);
        item.folder.clone_from(&listed.folder);
    }
    document
}

/// Nothing where the source's date may be that of a draft, which the document's readers can't see.
fn listed_day(file: &ChangedFile, document: &Document) -> Option<PartialDate> {
    let is_latest = document
        .item
        .as_ref()
        .is_none_or(|item| item.edition == Edition::Latest);
    let modified = file.modified_at.filter(|at| is_latest && *at > Timestamp::UNIX_EPOCH)?;
    Some(Offset::UTC.to_datetime(modified).date().into())
}

fn has_same_format(a: &Document, b: &Document) -> bool {
    Format::of_name(&a.path) == Format::of_name(&b.path)
}

fn has_same_content(a: &Document, b: &Document) -> bool {
    let edition = |document: &Document| document.item.as_ref().map(|item| item.edition.clone());
    // A draft changes a page's stamp, and not what its readers see.
    let is_same_page = matches!(edition(a), Some(Edition::Published(_)))
        && a.content.hold.is_none()
        && connector::is_extracted_as_now(a);
    (a.stamp == b.stamp || is_same_page) && edition(a) == edition(b) && has_same_format(a, b)
}

/// The stored document under both its old and its new permissions, if that changes it.
fn restricted(stored: &Document, now: &Document) -> Option<Document> {
    let mut restricted = stored.clone();
    restricted.item.as_mut()?.restrict_by(now.item.as_ref()?);
    // With no stamp it is read again, even if the file goes back to what it was.
    (restricted != *stored).then_some(Document {
        stamp: String::new(),
        ..restricted
    })
}

fn finished(before: Option<&Document>, edit: Edit, began: Timestamp, error: Option<anyhow::Error>) -> Step {
    if let Some(error) = &error {
        tracing::warn!(document = %edit.document.id, error = format!("{error:#}"), "a file will be tried again");
    }
    let has_stamp = !edit.document.stamp.is_empty();
    let is_only_restamped = |before: &Document| {
        edit.body.is_none()
            && Document {
                stamp: edit.document.stamp.clone(),
                ..before.clone()
            } == edit.document
    };
    let change = match before {
        None => Difference::New(edit),
        Some(before) if *before == edit.document => Difference::None,
        Some(before) if is_only_restamped(before) => Difference::Restamped(edit.document),
        Some(_) => Difference::Edited(edit),
    };
    Step::Finished(Finished {
        change,
        permissions_read_at: (error.is_none() && has_stamp).then_some(began),
    })
}
