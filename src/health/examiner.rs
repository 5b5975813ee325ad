//! Follows the documents' changes, and examines and compares what has changed. Only the leader does this.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};
use tokio::{
    sync::watch,
    time::{Instant, sleep},
};

use super::{compare::Comparer, condition};
use crate::{
    library::Library,
    models::ModelLoader,
    store::{Examinations, Revision, StoredDocument},
};

const CHECK_EVERY: Duration = Duration::from_secs(2);
const AFTER_A_FAILURE: Duration = Duration::from_secs(60);
/// For a document whose versions' permissions can't be read.
const RETRY_AFTER: SignedDuration = SignedDuration::from_mins(10);

pub struct Examiner {
    library: Arc<Library>,
    loader: Arc<ModelLoader>,
    store: Examinations,
}

impl Examiner {
    pub fn new(library: Arc<Library>, loader: Arc<ModelLoader>, store: Examinations) -> Self {
        Self { library, loader, store }
    }

    /// Works for ever, between questions, and for at most half of the time.
    pub async fn keep_examining(self, mut ready: watch::Receiver<bool>) {
        ready.wait_for(|ready| *ready).await.ok();
        // The questions that waited for the start go first.
        sleep(CHECK_EVERY).await;
        loop {
            let began = Instant::now();
            let pause = match Box::pin(self.step()).await {
                Ok(true) => began.elapsed(),
                Ok(false) => CHECK_EVERY,
                Err(error) => {
                    tracing::warn!(error = format!("{error:#}"), "the documents can't be examined");
                    AFTER_A_FAILURE
                }
            };
            sleep(pause).await;
            while citewell_models::is_answering() {
                sleep(CHECK_EVERY).await;
            }
        }
    }

    /// Does all that is left to do, at full speed.
    pub async fn catch_up(&self) -> Result<()> {
        while Box::pin(self.step()).await? {}
        Ok(())
    }

    /// Says whether there was anything to do. Nothing is compared until every status is known.
    async fn step(&self) -> Result<bool> {
        Ok(self.queue_changes().await? || self.examine_due().await? || self.compare_some().await?)
    }

    fn embedder(&self) -> &'static str {
        self.loader.models().map_or("", |models| models.pair().embedder_id())
    }

    /// Whether some documents have yet to be examined or compared.
    pub async fn is_behind(&self) -> Result<bool> {
        let (_, changed) = self.changes().await?;
        Ok(!(changed.is_empty() && self.store.due().await?.is_empty() && self.store.uncompared().await?.is_empty()))
    }

    /// The next changes, and the settings that the cursor holds for. With other rules or models, every document has changed.
    async fn changes(&self) -> Result<(String, Vec<StoredDocument>)> {
        let documents = &self.library.documents;
        let settings = format!("{} {} ", documents.applied_policy().await?.as_str(), self.embedder());
        let cursor = self.store.cursor().await?;
        let seen = cursor.and_then(|cursor| cursor.strip_prefix(&settings)?.parse().ok());
        Ok((settings, documents.changes_after(Revision(seen.unwrap_or(0))).await?))
    }

    async fn queue_changes(&self) -> Result<bool> {
        // Other versions and other statements are found through the search index.
        let indexed = self.library.documents.indexed_revision().await?;
        let (settings, mut changed) = self.changes().await?;
        changed.retain(|stored| stored.revision <= indexed);
        let Some(last) = changed.last() else { return Ok(false) };
        let ids = changed.iter().map(|stored| stored.document.id).collect_vec();
        self.store
            .enqueue(&ids, &format!("{settings}{}", last.revision.0))
            .await?;
        Ok(true)
    }

    async fn examine_due(&self) -> Result<bool> {
        let due = self.store.due().await?;
        if due.is_empty() || self.library.documents.is_rebuilding().await? {
            return Ok(false);
        }
        self.library.refresh().await?;
        let mut results = Vec::new();
        for id in due {
            match condition::examine(&self.library, id, self.embedder()).await {
                Ok(examined) => results.push((id, examined)),
                Err(error) => {
                    tracing::debug!(error = format!("{error:#}"), "a document will be examined later");
                    self.store.postpone(id, Timestamp::now() + RETRY_AFTER).await?;
                }
            }
        }
        self.store.note_examined(&results).await?;
        Ok(true)
    }

    async fn compare_some(&self) -> Result<bool> {
        let documents = &self.library.documents;
        let uncompared = self.store.uncompared().await?;
        if uncompared.is_empty() || documents.is_rebuilding().await? {
            return Ok(false);
        }
        let models = self.loader.models();
        if models.is_some() && !documents.unembedded(self.embedder()).await?.is_empty() {
            return Ok(false);
        }
        let mut comparer = Comparer::new(&self.library, models);
        for id in uncompared {
            let found = comparer.contradictions_of(id).await?;
            self.store.note_compared(id, &found).await?;
        }
        Ok(true)
    }
}
