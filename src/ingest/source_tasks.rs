//! Keeps one task running for each source, as the settings come and go.

use std::{collections::HashMap, future::pending, pin::pin, sync::Arc, time::Duration};

use anyhow::Result;
use citewell_extract::Workers;
use indicatif::ProgressBar;
use serde_json::{Value, json};
use tokio::{
    sync::mpsc,
    time::{sleep, timeout},
};
use tokio_util::task::AbortOnDropHandle;

use super::{
    placement::apply_policy,
    sync::{RoundEnd, SourceSync},
    writer::LibraryWriter,
};
use crate::config::{Config, Source};

pub const AFTER_AN_ERROR: Duration = Duration::from_secs(5);
pub const HOUSEKEEPING: Duration = Duration::from_secs(5);
const UNSETTLED_PAUSE: Duration = Duration::from_millis(200);

struct SourceTask {
    settings: Value,
    task: AbortOnDropHandle<()>,
}

/// Runs for ever. Each local source that is there at the start drops a clone of `first_round` after its first round.
pub async fn follow_settings(library: Arc<LibraryWriter>, workers: Arc<Workers>, first_round: mpsc::Sender<()>) {
    let mut changes = library.settings_changes();
    let mut first_round = Some(first_round);
    let mut running = HashMap::<String, SourceTask>::new();
    loop {
        // No task is stopped in the middle of a commit, and none starts before the documents are in their new sources.
        let lock = library.lock_changes().await;
        let config = library.config();
        stop_outdated(&mut running, &config).await;
        let applied = apply_policy(&library, &lock).await;
        drop(lock);
        if let Err(error) = applied {
            tracing::error!(error = format!("{error:#}"), "the policy can't be applied");
            sleep(AFTER_AN_ERROR).await;
            continue;
        }
        for source in config.all_sources() {
            running.entry(source.name.clone()).or_insert_with(|| {
                let first_round = first_round.clone().filter(|_| source.is_local());
                let task = tokio::spawn(follow(library.clone(), source.clone(), workers.clone(), first_round));
                SourceTask {
                    settings: settings(source, &config),
                    task: AbortOnDropHandle::new(task),
                }
            });
        }
        drop(first_round.take());
        timeout(HOUSEKEEPING, changes.changed()).await.ok();
        workers.stop_idle();
    }
}

/// All that a source's task was made from. Which files are a folder's own depends on the other sources.
fn settings(source: &Source, config: &Config) -> Value {
    let around = source
        .folder()
        .map(|_| json!([config.sources, format!("{:?}", config.labels.catalog)]));
    json!([source, source.sync_every, around])
}

/// Also clears away a task that has panicked, so that it is started again.
async fn stop_outdated(running: &mut HashMap<String, SourceTask>, config: &Config) {
    let is_outdated = |name: &String, following: &mut SourceTask| {
        following.task.is_finished()
            || config
                .source(name)
                .is_none_or(|source| settings(source, config) != following.settings)
    };
    for (_, SourceTask { task, .. }) in running.extract_if(is_outdated).collect::<Vec<_>>() {
        task.abort();
        task.await.ok();
    }
}

/// A source that can't be opened is withheld.
pub async fn open(
    library: &Arc<LibraryWriter>,
    source: &Source,
    workers: &Arc<Workers>,
    progress: Option<ProgressBar>,
) -> Result<SourceSync> {
    let opened = SourceSync::new(library.clone(), source, workers.clone(), progress);
    if let Err(error) = &opened {
        library
            .document_writer
            .set_error(&source.name, &format!("{error:#}"))
            .await?;
        library.refresh().await?;
    }
    opened
}

async fn follow(
    library: Arc<LibraryWriter>,
    source: Source,
    workers: Arc<Workers>,
    mut first_round: Option<mpsc::Sender<()>>,
) {
    let mut sync = match open(&library, &source, &workers, None).await {
        Ok(sync) => sync,
        Err(error) => {
            tracing::error!(
                source = source.name,
                error = format!("{error:#}"),
                "the source can't be opened"
            );
            drop(first_round);
            return pending().await;
        }
    };
    let mut last_error = None;
    loop {
        // A folder that comes back after an error is another folder to the system, so it is watched afresh.
        let watch = sync.connector.watch().await;
        let error = loop {
            let mut next_round = pin!(watch.wait(source.sync_every));
            let end = sync.round(next_round.as_mut()).await;
            drop(first_round.take());
            sync.removed.clear();
            match end {
                Ok(RoundEnd::Finished) => next_round.await,
                Ok(RoundEnd::Unsettled) => sleep(UNSETTLED_PAUSE).await,
                Ok(RoundEnd::Interrupted) => {}
                Err(error) => break format!("{error:#}"),
            }
            last_error = None;
        };
        if last_error.as_ref() != Some(&error) {
            tracing::error!(source = source.name, error, "the source can't be synced");
        }
        last_error = Some(error);
        sleep(if source.is_local() {
            AFTER_AN_ERROR
        } else {
            source.sync_every
        })
        .await;
    }
}
