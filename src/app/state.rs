//! Opens the state that every command shares. From here each part is given only the handles that it needs.

use std::sync::Arc;

use anyhow::Result;
use citewell_extract::Workers;
use citewell_models::Announce;

use crate::{
    answer::Answerer,
    chat::{Bot, Platform},
    config::Config,
    front::teams::Teams,
    health::Examiner,
    ingest::{DroppedFileReader, Indexer, Reach, Report, StateLock},
    library::Library,
    microsoft::Tenant,
    models::ModelLoader,
    purview::Purview,
    store::Store,
};

#[derive(Clone)]
pub struct AppState {
    pub store: Store,
    pub library: Arc<Library>,
    pub loader: Arc<ModelLoader>,
    pub purview: Purview,
    workers: Arc<Workers>,
}

impl AppState {
    /// Without a `tenant`, one is made from the configuration when it is first needed.
    pub async fn open(config: Config, tenant: Option<Tenant>) -> Result<Self> {
        Self::open_announcing(config, tenant, Announce::Terminal).await
    }

    /// `announce` is where downloads of models are reported.
    pub async fn open_announcing(config: Config, tenant: Option<Tenant>, announce: Announce) -> Result<Self> {
        let store = Store::open(&config).await?;
        let library = Library::open(config, tenant, &store).await?;
        let loader = Arc::new(ModelLoader::new(library.clone(), announce));
        let purview = Purview::new(library.clone(), store.purview_queue.clone());
        Ok(Self {
            store,
            library,
            loader,
            purview,
            workers: Arc::new(Workers::new(citewell_models::cores() + 1)),
        })
    }

    pub fn answerer(&self) -> Arc<Answerer> {
        Arc::new(Answerer::new(
            self.library.clone(),
            self.loader.clone(),
            self.store.llm_usage.clone(),
        ))
    }

    pub fn examiner(&self) -> Examiner {
        Examiner::new(
            self.library.clone(),
            self.loader.clone(),
            self.store.examinations.clone(),
        )
    }

    pub fn indexer(&self, lock: StateLock) -> Indexer {
        Indexer::new(
            self.library.clone(),
            self.loader.clone(),
            self.workers.clone(),
            &self.store,
            lock,
        )
    }

    /// Reads what has changed in the folders. Absent if another replica leads.
    pub async fn sync_folders(&self, lock: StateLock) -> Result<Option<Report>> {
        let indexer = self.indexer(lock);
        indexer.as_leader(indexer.sync_once(Reach::Folders)).await?.transpose()
    }

    /// One for each chat platform that Citewell speaks on.
    pub fn bots(&self, answerer: &Arc<Answerer>) -> Result<Vec<Bot>> {
        let platforms: [Arc<dyn Platform>; _] =
            [Arc::new(Teams::new(self.library.clone(), self.store.people.clone())?)];
        let files = || {
            DroppedFileReader::new(
                self.store.dropped_files.clone(),
                self.library.clone(),
                self.loader.clone(),
                self.workers.clone(),
            )
        };
        let bot = |platform| {
            Bot::new(
                answerer.clone(),
                self.purview.clone(),
                files(),
                platform,
                (&self.store).into(),
            )
        };
        Ok(platforms.into_iter().map(bot).collect())
    }
}
