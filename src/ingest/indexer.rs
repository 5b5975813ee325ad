//! The one process at a time that syncs the sources and writes the index.

use std::{future::pending, pin::pin, sync::Arc, time::Duration};

use anyhow::Result;
use citewell_core::document::{Document, Hold, Placement};
use citewell_extract::Workers;
use indicatif::{ProgressBar, ProgressStyle};
use jiff::{SignedDuration, Timestamp};
use tokio::{
    sync::{mpsc, watch},
    task::JoinSet,
    time::{sleep, timeout},
};
use tokio_util::task::AbortOnDropHandle;

use super::{
    StateLock,
    embedding::embed_missing,
    placement::apply_policy,
    scans,
    source_tasks::{self, AFTER_AN_ERROR, HOUSEKEEPING, open},
    sync::RoundEnd,
    writer::LibraryWriter,
};
use crate::{
    config::Source,
    library::Library,
    models::ModelLoader,
    store::{Replica, Replicas, Retention, Store},
};

const LEASE: Duration = Duration::from_secs(15);
const LEASE_NAME: &str = "leader";
const RETENTION_CHECK: Duration = Duration::from_hours(1);
/// A file that is rewritten all the time can't hold up `index` for more than this many rounds.
const MAX_ROUNDS: usize = 3;

pub struct Indexer {
    library: Arc<LibraryWriter>,
    replicas: Replicas,
    retention: Retention,
    replica: Replica,
    /// One pool for all sources.
    workers: Arc<Workers>,
    _lock: StateLock,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Everything,
    /// The folders, and a site only if it has yet to be read or is withheld.
    Folders,
}

#[derive(Default)]
pub struct Report {
    pub indexed: u64,
    pub unchanged: u64,
    pub removed: u64,
    pub held: Vec<(Document, Hold)>,
    pub partly_read: Vec<Document>,
    /// Each source that failed, and why.
    pub errors: Vec<(String, String)>,
}

impl Indexer {
    pub fn new(
        library: Arc<Library>,
        loader: Arc<ModelLoader>,
        workers: Arc<Workers>,
        store: &Store,
        lock: StateLock,
    ) -> Self {
        Self {
            library: Arc::new(LibraryWriter::new(library, loader, store)),
            replicas: store.replicas.clone(),
            retention: store.retention.clone(),
            replica: Replica::start(),
            workers,
            _lock: lock,
        }
    }

    /// Does `work` while holding the lease. Gives nothing if another replica has the lease, or takes it meanwhile.
    pub async fn as_leader<T>(&self, work: impl Future<Output = T>) -> Result<Option<T>> {
        let replicas = self.replicas.clone();
        if !replicas.is_shared() {
            return Ok(Some(work.await));
        }
        let replica = self.replica.clone();
        if !replicas.hold_lease(LEASE_NAME, &replica, LEASE).await? {
            return Ok(None);
        }
        let renewal = AbortOnDropHandle::new(tokio::spawn(async move {
            // Stops well before the lease runs out, so that two leaders never overlap.
            while let Ok(Ok(true)) = timeout(LEASE / 3, replicas.hold_lease(LEASE_NAME, &replica, LEASE)).await {
                sleep(LEASE / 5).await;
            }
        }));
        let done = tokio::select! { done = work => Some(done), _ = renewal => None };
        self.resign().await?;
        Ok(done)
    }

    pub async fn resign(&self) -> Result<()> {
        self.replicas.release_leases(&self.replica).await
    }

    /// Applies the configuration to what is stored, and brings the index up to it.
    pub async fn prepare(&self) -> Result<()> {
        apply_policy(&self.library, &self.library.lock_changes().await).await
    }

    /// Syncs once, and returns when the vectors are complete.
    pub async fn sync_once(&self, reach: Reach) -> Result<Report> {
        let library = &self.library;
        let mut report = Report::default();
        self.prepare().await?;
        let states = library.documents.sources().await?;
        let is_known = |source: &Source| {
            states
                .get(&source.name)
                .is_some_and(|state| state.synced_at.is_some() && state.error.is_none())
        };
        for source in library.config().all_sources() {
            if (reach == Reach::Everything || source.is_local() || !is_known(source))
                && let Err(error) = self.sync_source_once(source, &mut report).await
            {
                report.errors.push((source.name.clone(), format!("{error:#}")));
            }
        }
        self.workers.stop_idle();
        if reach == Reach::Everything {
            let progress = progress("Reading scans", 0)?;
            scans::recognise_waiting(library, &progress).await?;
            progress.finish_and_clear();
        }
        library.loader.load_models().await?;
        if let Some(models) = library.loader.models() {
            let progress = progress(
                "Embedding",
                library
                    .documents
                    .unembedded_passages(models.pair().embedder_id())
                    .await?,
            )?;
            embed_missing(library, &progress).await?;
            progress.finish_and_clear();
        }
        library.index.settle().await?;
        let snapshot = library.snapshot();
        report.unchanged = snapshot
            .classes
            .iter()
            .map(|class| class.documents)
            .sum::<u64>()
            .saturating_sub(report.indexed);
        report.partly_read = library
            .documents
            .partly_read()
            .await?
            .into_iter()
            .map(|stored| stored.document)
            .collect();
        for stored in library.documents.held().await? {
            if let Placement::Held(hold) = snapshot.policy.place(&stored.document) {
                report.held.push((stored.document, hold));
            }
        }
        Ok(report)
    }

    async fn sync_source_once(&self, source: &Source, report: &mut Report) -> Result<()> {
        let progress = progress(&format!("Reading {}", source.name), 0)?;
        let mut sync = open(&self.library, source, &self.workers, Some(progress.clone())).await?;
        let mut result = Ok(RoundEnd::Unsettled);
        for _ in 0..MAX_ROUNDS {
            if matches!(result, Ok(RoundEnd::Unsettled)) {
                result = sync.round(pin!(pending())).await;
            }
        }
        progress.finish_and_clear();
        report.indexed += sync.indexed;
        report.removed += sync.removed.len() as u64;
        result.map(drop)
    }

    /// Keeps everything in sync, with a task for each source. `looked` becomes true once each folder has had a round.
    /// It returns only if a task has panicked.
    pub async fn run(&self, looked: &watch::Sender<bool>) {
        let mut tasks = JoinSet::new();
        // The channel closes when the last folder drops its sender.
        let (first_round, mut first_rounds) = mpsc::channel::<()>(1);
        tasks.spawn(source_tasks::follow_settings(
            self.library.clone(),
            self.workers.clone(),
            first_round,
        ));
        tasks.spawn(scans::keep_recognising(self.library.clone()));
        tasks.spawn(embed(self.library.clone()));
        tasks.spawn(apply_retention(self.library.clone(), self.retention.clone()));
        first_rounds.recv().await;
        looked.send_replace(true);
        tasks.join_next().await;
    }
}

async fn embed(library: Arc<LibraryWriter>) {
    loop {
        match embed_missing(&library, &ProgressBar::hidden()).await {
            Ok(()) => library.has_new_text.notified().await,
            Err(error) => {
                tracing::error!(error = format!("{error:#}"), "vectors can't be filled in");
                sleep(AFTER_AN_ERROR).await;
            }
        }
    }
}

async fn apply_retention(library: Arc<LibraryWriter>, retention: Retention) {
    sleep(HOUSEKEEPING).await;
    loop {
        if let Err(error) = delete_expired(&library, &retention).await {
            tracing::error!(error = format!("{error:#}"), "expired records can't be deleted");
        }
        sleep(RETENTION_CHECK).await;
    }
}

async fn delete_expired(library: &Library, retention: &Retention) -> Result<()> {
    let now = retention.advance_retention_time(Timestamp::now()).await?;
    if Timestamp::now().duration_since(now) > SignedDuration::from_hours(24) {
        tracing::warn!(retention_time = %now, "the clock has jumped or Citewell was stopped for long: retention catches up slowly");
    }
    retention.delete_items_expired_by(now).await?;
    let days = i64::from(library.config().audit.retention_days);
    retention
        .delete_expired((days > 0).then(|| now - SignedDuration::from_hours(24 * days)))
        .await
}

/// Shows only on a terminal.
fn progress(doing: &str, length: u64) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len} {eta}")?;
    Ok(ProgressBar::new(length)
        .with_style(style)
        .with_message(doing.to_owned()))
}
