//! The bot and its work in the background, whoever listens for it: `serve` or the demo.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use tokio::{sync::watch, time::sleep};

use crate::{
    answer::Answerer,
    config::{CatalogSource, Engine},
    source::{Keeper, Library, StateLock},
    teams::{Bot, Inbox},
};

/// Questions wait this long for the first look at the folders. After that they are answered from what is indexed.
const FIRST_LOOK: Duration = Duration::from_secs(20);
/// The first English document may call for the judge at any time.
const JUDGE_CHECK: Duration = Duration::from_secs(5);
const JUDGE_RETRY: Duration = Duration::from_mins(5);
const NEXT_BID: Duration = Duration::from_secs(2);

pub struct Service {
    pub answerer: Arc<Answerer>,
    pub inbox: Arc<Inbox>,
    keeper: Keeper,
    has_looked: watch::Sender<bool>,
    ready: watch::Sender<bool>,
}

impl Service {
    /// Takes activities from now on, and answers them once it is opened.
    pub async fn new(library: Arc<Library>, lock: StateLock) -> Result<Self> {
        let (answerer, ready) = (Arc::new(Answerer::new(library.clone())?), watch::Sender::new(false));
        let inbox = Inbox::new(Bot::new(answerer.clone())?, ready.subscribe());
        inbox.adopt().await?;
        Ok(Self { answerer, inbox, keeper: Keeper::new(library, lock), has_looked: watch::Sender::new(false), ready })
    }

    /// Waits for an index and loads the models that suit it, but fetches no judge. Needs [`Self::run`] beside it.
    pub async fn warm_up(&self) -> Result<()> {
        self.has_looked.subscribe().wait_for(|looked| *looked).await?;
        self.library().load_models().await?;
        self.library().load_cached_judge().await.map(drop)
    }

    pub fn open(&self) {
        self.ready.send_replace(true);
        tracing::info!(models = self.library().models().map(|models| models.pair().name()), "ready");
    }

    pub fn is_open(&self) -> bool {
        *self.ready.borrow()
    }

    pub fn readiness(&self) -> watch::Receiver<bool> {
        self.ready.subscribe()
    }

    /// Never returns.
    pub async fn run(&self) {
        let library = self.library();
        let from_graph = library.config.labels.catalog == Some(CatalogSource::Graph);
        let catalog = every(if from_graph { 900 } else { 5 }, "the label catalogue can't be reloaded", || {
            library.reload_catalog()
        });
        let models = every(60, "the models that suit the documents can't be loaded", || async {
            let uses_models = library.models().is_some() || library.config.answers.engine == Engine::Llm;
            if self.is_open() && uses_models { library.load_models().await } else { Ok(()) }
        });
        let follow = async {
            if library.store.is_shared() {
                every(1, "the shared state can't be read", || library.refresh()).await;
            }
        };
        tokio::join!(Box::pin(self.lead()), self.inbox.keep_house(), catalog, models, self.keep_judge(), follow);
    }

    /// Fetches the judge while questions are answered without it, and puts it to use when it is there.
    async fn keep_judge(&self) {
        self.readiness().wait_for(|ready| *ready).await.ok();
        let mut has_failed = false;
        loop {
            let result = self.library().load_judge().await;
            if let (Err(error), false) = (&result, has_failed) {
                tracing::warn!("{error:#}");
            }
            has_failed = result.is_err();
            sleep(if has_failed { JUDGE_RETRY } else { JUDGE_CHECK }).await;
        }
    }

    /// Lets another replica take over the syncing at once.
    pub async fn resign(&self) {
        self.keeper.resign().await.ok();
    }

    /// Syncs and recalls whenever no other replica does.
    async fn lead(&self) {
        loop {
            let work = async {
                self.keeper.prepare().await?;
                let stop_waiting = async {
                    sleep(FIRST_LOOK).await;
                    self.has_looked.send_replace(true);
                };
                tokio::join!(self.keeper.keep(&self.has_looked), self.inbox.bot.keep_recalling(), stop_waiting);
                anyhow::Ok(())
            };
            let bid = async {
                self.keeper.in_charge(work).await?.transpose()?;
                if self.library().has_index().await? && !self.library().is_unsynced().await? {
                    self.library().refresh().await?;
                    self.has_looked.send_replace(true);
                }
                anyhow::Ok(())
            };
            if let Err(fault) = bid.await {
                tracing::error!(fault = format!("{fault:#}"), "the index can't be kept");
            }
            sleep(NEXT_BID).await;
        }
    }

    fn library(&self) -> &Library {
        &self.answerer.library
    }
}

/// Repeats a job for ever, and logs a fault when it first appears.
async fn every<F: Future<Output = Result<()>>>(seconds: u64, failure: &str, job: impl Fn() -> F) {
    let mut last_fault = None;
    loop {
        sleep(Duration::from_secs(seconds)).await;
        let fault = Box::pin(job()).await.err().map(|fault| format!("{fault:#}"));
        if let Some(fault) = fault.as_ref().filter(|_| fault != last_fault) {
            tracing::error!(fault, "{failure}");
        }
        last_fault = fault;
    }
}
