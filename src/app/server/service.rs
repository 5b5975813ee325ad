//! The bot and its work in the background, whoever listens for it: `serve` or the demo.

use std::{sync::Arc, time::Duration};

use anyhow::{Result, bail};
use futures_util::future::join_all;
use tokio::{
    sync::watch,
    task::JoinSet,
    time::{sleep, timeout},
};

use crate::{
    answer::Answerer,
    app::state::AppState,
    chat::Inbox,
    config::CatalogSource,
    front::{gaps, usage},
    ingest::{Indexer, StateLock},
    library::Library,
    store::Front,
};

/// Questions wait this long for the first look at the folders. After that they are answered from what is indexed.
const FIRST_SYNC: Duration = Duration::from_secs(20);
/// The first English document may call for the judge at any time.
const JUDGE_CHECK: Duration = Duration::from_secs(5);
const JUDGE_RETRY: Duration = Duration::from_mins(5);
const NEXT_ELECTION: Duration = Duration::from_secs(2);

pub struct Service {
    pub app: AppState,
    pub answerer: Arc<Answerer>,
    /// One for each chat platform.
    inboxes: Vec<Arc<Inbox>>,
    indexer: Indexer,
    has_synced: watch::Sender<bool>,
    ready: watch::Sender<bool>,
}

impl Service {
    /// Takes activities from now on, and answers them once it is opened.
    pub async fn new(app: AppState, lock: StateLock) -> Result<Arc<Self>> {
        let answerer = app.answerer();
        let ready = watch::Sender::new(false);
        let inboxes: Vec<_> = app
            .bots(&answerer)?
            .into_iter()
            .map(|bot| bot.into_inbox(ready.subscribe()))
            .collect();
        for inbox in &inboxes {
            inbox.adopt().await?;
        }
        let indexer = app.indexer(lock);
        Ok(Arc::new(Self {
            app,
            answerer,
            inboxes,
            indexer,
            has_synced: watch::Sender::new(false),
            ready,
        }))
    }

    pub fn inbox(&self, platform: Front) -> Result<Arc<Inbox>> {
        match self.inboxes.iter().find(|inbox| inbox.bot.front() == platform) {
            Some(inbox) => Ok(inbox.clone()),
            None => bail!("{platform} is not among the chat platforms"),
        }
    }

    pub fn console(&self) -> Result<axum::Router> {
        let bot = self.inbox(Front::Teams)?.bot.clone();
        crate::front::console::routes(bot, (&self.app.store).into(), self.app.loader.clone())
    }

    pub fn is_idle(&self) -> bool {
        self.inboxes.iter().all(|inbox| inbox.is_idle())
    }

    /// Finishes what turns it can.
    pub async fn drain(&self) {
        join_all(self.inboxes.iter().map(|inbox| inbox.drain())).await;
    }

    /// Waits for an index and loads the models that suit it, but fetches no judge. Needs [`Self::run`] beside it.
    pub async fn warm_up(&self) -> Result<()> {
        self.has_synced.subscribe().wait_for(|looked| *looked).await?;
        // A download needn't hold up answers if another pair can stand in.
        if self.app.loader.load_cached_models().await?.is_none() {
            self.app.loader.load_models().await?;
        }
        self.app.loader.load_cached_judge().await.map(drop)
    }

    pub fn open(&self) {
        self.ready.send_replace(true);
        tracing::info!(
            models = self.app.loader.models().map(|models| models.pair().name()),
            "ready"
        );
    }

    pub fn is_open(&self) -> bool {
        *self.ready.borrow()
    }

    pub fn readiness(&self) -> watch::Receiver<bool> {
        self.ready.subscribe()
    }

    /// Each job has a task of its own, so that none can stall another. It returns only if one has panicked.
    pub async fn run(self: &Arc<Self>) -> Result<()> {
        let mut tasks = JoinSet::new();
        tasks.spawn(self.clone().lead());
        tasks.spawn(self.clone().reload_catalog());
        tasks.spawn(self.clone().reload_models());
        tasks.spawn(self.clone().keep_judge());
        if self.app.store.replicas.is_shared() {
            tasks.spawn(self.clone().follow_shared_state());
        }
        tasks.spawn(self.clone().check_store());
        tasks.spawn(super::faults::watch(self.app.clone()));
        for inbox in &self.inboxes {
            tasks.spawn(inbox.clone().heartbeat());
        }
        tasks.join_next().await;
        bail!("a background task has ended")
    }

    async fn reload_catalog(self: Arc<Self>) {
        let library = self.library();
        let pause = || {
            if library.config().labels.catalog == Some(CatalogSource::Graph) {
                900
            } else {
                5
            }
        };
        self.repeat(pause, "the label catalogue can't be reloaded", || {
            library.reload_catalog()
        })
        .await;
    }

    async fn reload_models(self: Arc<Self>) {
        self.readiness().wait_for(|ready| *ready).await.ok();
        self.repeat(
            || 60,
            "the models that suit the documents can't be loaded",
            || self.app.loader.load_models(),
        )
        .await;
    }

    /// Repeats a job for ever: after `seconds`, or at once when the settings change. An error is logged when it first appears.
    async fn repeat<F: Future<Output = Result<()>>>(
        &self,
        seconds: impl Fn() -> u64,
        failure: &str,
        job: impl Fn() -> F,
    ) {
        let mut changes = self.library().settings_changes();
        let mut last_error = None;
        loop {
            timeout(Duration::from_secs(seconds()), changes.changed()).await.ok();
            let error = Box::pin(job()).await.err().map(|error| format!("{error:#}"));
            if let Some(error) = error.as_ref().filter(|_| error != last_error) {
                tracing::error!(error, "{failure}");
            }
            last_error = error;
        }
    }

    async fn follow_shared_state(self: Arc<Self>) {
        self.repeat(|| 1, "the shared state can't be read", || self.library().refresh())
            .await;
    }

    async fn check_store(self: Arc<Self>) {
        self.app.store.health.keep_reserve().await.ok();
        self.repeat(
            || 15,
            "the database can't be written",
            || self.app.store.health.check_writing(),
        )
        .await;
    }

    /// Fetches the judge while questions are answered without it, and puts it to use when it is there.
    async fn keep_judge(self: Arc<Self>) {
        self.readiness().wait_for(|ready| *ready).await.ok();
        let mut has_failed = false;
        loop {
            let result = self.app.loader.load_judge().await;
            if let (Err(error), false) = (&result, has_failed) {
                tracing::warn!("{error:#}");
            }
            has_failed = result.is_err();
            sleep(if has_failed { JUDGE_RETRY } else { JUDGE_CHECK }).await;
        }
    }

    /// Lets another replica take over the syncing at once.
    pub async fn resign(&self) {
        self.indexer.resign().await.ok();
    }

    /// Syncs and recalls whenever no other replica does.
    async fn lead(self: Arc<Self>) {
        loop {
            if let Err(error) = self.lead_or_follow().await {
                tracing::error!(error = format!("{error:#}"), "the index can't be kept");
            }
            sleep(NEXT_ELECTION).await;
        }
    }

    async fn lead_or_follow(&self) -> Result<()> {
        self.indexer.as_leader(self.sync_and_recall()).await?.transpose()?;
        let library = self.library();
        if library.has_index().await? && !library.is_unsynced().await? {
            library.refresh().await?;
            self.has_synced.send_replace(true);
        }
        Ok(())
    }

    async fn sync_and_recall(&self) -> Result<()> {
        self.indexer.prepare().await?;
        let mut tasks = JoinSet::new();
        for inbox in self.inboxes.iter().cloned() {
            tasks.spawn(inbox.clone().keep_desks());
            tasks.spawn(inbox.bot.clone().keep_alerting());
            tasks.spawn(inbox.keep_recalling());
        }
        tasks.spawn(self.app.purview.clone().keep_sending());
        let store = &self.app.store;
        tasks.spawn(gaps::keep_closing(
            self.answerer.clone(),
            store.gaps.clone(),
            store.settings.clone(),
            self.readiness(),
        ));
        tasks.spawn(self.app.examiner().keep_examining(self.readiness()));
        tasks.spawn(usage::keep_tallying(store.audit.clone()));
        let stop_waiting = async {
            sleep(FIRST_SYNC).await;
            self.has_synced.send_replace(true);
            tasks.join_next().await;
        };
        tokio::select! { () = self.indexer.run(&self.has_synced) => {}, () = stop_waiting => {} }
        bail!("a task of the sync or of recall has ended")
    }

    fn library(&self) -> &Library {
        &self.answerer.library
    }
}
