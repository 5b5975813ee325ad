//! Which models suit the configuration and the documents, and loading them.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use anyhow::{Context, Result};
use citewell_models::{Announce, Bundle, Download, Judge, JudgeSize, ModelCache, Models, Pair};
use parking_lot::RwLock;

use crate::{
    config::{Engine, JudgeChoice, ModelChoice},
    library::Library,
};

/// Holds the models that are in use, and replaces them as the settings and the documents' languages change.
pub struct ModelLoader {
    library: Arc<Library>,
    pair: RwLock<Option<Arc<Models>>>,
    /// Pairs that are no longer in use, and that some documents still have their vectors from.
    former: RwLock<Vec<Arc<Models>>>,
    has_reported_substitute: AtomicBool,
    judge: RwLock<Option<Arc<Judge>>>,
    download: Download,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum JudgeStatus {
    /// The settings or the documents' languages call for none.
    NotWanted,
    Ready,
    Fetching {
        percent: u64,
    },
    Missing,
}

impl JudgeStatus {
    /// What to tell the operator, if anything.
    pub fn notice(self) -> Option<String> {
        match self {
            Self::NotWanted | Self::Ready => None,
            Self::Fetching { percent } => Some(format!("The judge is being fetched ({percent}%). {WITHOUT_JUDGE}")),
            Self::Missing => Some(format!("The judge hasn't been fetched. {WITHOUT_JUDGE}")),
        }
    }
}

const WITHOUT_JUDGE: &str = "Until it is there, more replies are closest passages and fewer are answers in bold.";

impl ModelLoader {
    /// It loads nothing yet. `announce` is where downloads are reported.
    pub fn new(library: Arc<Library>, announce: Announce) -> Self {
        Self {
            library,
            pair: RwLock::default(),
            former: RwLock::default(),
            has_reported_substitute: AtomicBool::default(),
            judge: RwLock::default(),
            download: Download::new(announce, crate::http::client_for),
        }
    }

    /// The embedder and the reranker, if they are loaded.
    pub fn models(&self) -> Option<Arc<Models>> {
        let is_wanted = self.library.config().answers.engine != Engine::Keyword;
        self.pair.read().clone().filter(|_| is_wanted)
    }

    /// Every pair by which a question has to be embedded, the one in use first.
    pub fn embedders(&self) -> Vec<Arc<Models>> {
        let Some(models) = self.models() else { return vec![] };
        let former = self.former.read();
        let others = former.iter().filter(|former| former.pair() != models.pair());
        [&models].into_iter().chain(others).cloned().collect()
    }

    pub fn judge(&self) -> Option<Arc<Judge>> {
        let config = self.library.config();
        let wanted = judge_size(config.answers.judge).filter(|_| config.answers.engine != Engine::Keyword);
        self.judge.read().clone().filter(|judge| Some(judge.size()) == wanted)
    }

    /// How far the download of any model is, while there is one.
    pub fn download_percent(&self) -> Option<u64> {
        self.download.percent()
    }

    fn model_cache(&self) -> ModelCache {
        ModelCache::new(self.library.config().answers.models_dir.as_deref())
    }

    /// The pair that suits the configuration and the documents.
    pub fn wanted_pair(&self) -> Pair {
        let at_hand = || {
            [Pair::English, Pair::Multilingual]
                .into_iter()
                .find(|&pair| self.model_cache().has(Bundle::Pair(pair)))
        };
        chosen_pair(self.library.config().answers.models)
            .or(self.library.snapshot().fitting_pair)
            .or_else(at_hand)
            .unwrap_or(Pair::English)
    }

    /// The wanted pair, and then those that may be used while it is missing.
    fn usable_pairs(&self) -> Vec<Pair> {
        let is_automatic = self.library.config().answers.models == ModelChoice::Auto;
        match self.wanted_pair() {
            Pair::English => vec![Pair::English, Pair::Small],
            Pair::Multilingual if is_automatic => vec![Pair::Multilingual, Pair::English, Pair::Small],
            pair => vec![pair],
        }
    }

    /// The judge reads English alone, and only passages that the reranker has ordered.
    pub fn wanted_judge(&self) -> Option<JudgeSize> {
        let snapshot = self.library.snapshot();
        let has_use = self.library.config().answers.engine != Engine::Keyword
            && (snapshot.classes.is_empty() || snapshot.has_english());
        judge_size(self.library.config().answers.judge).filter(|_| has_use)
    }

    pub fn judge_status(&self) -> JudgeStatus {
        let is_wanted = self.wanted_judge().is_some() && self.library.config().answers.engine == Engine::Local;
        match self.download.percent() {
            _ if self.judge().is_some() => JudgeStatus::Ready,
            _ if !is_wanted || self.models().is_none() => JudgeStatus::NotWanted,
            Some(percent) => JudgeStatus::Fetching { percent },
            None => JudgeStatus::Missing,
        }
    }

    /// Loads the wanted pair unless it is loaded. The `local` engine fetches it; `llm` does without.
    pub async fn load_models(&self) -> Result<()> {
        let wanted = self.wanted_pair();
        let loaded = self.load_cached_models().await?;
        if loaded == Some(wanted) || self.library.config().answers.engine != Engine::Local {
            return Ok(());
        }
        let bundle = Bundle::Pair(wanted);
        match (self.model_cache().fetch(bundle, &self.download).await, loaded) {
            (Ok(()), _) => self.load_cached_models().await.map(drop),
            (Err(error), None) => Err(error.context(missing_models(wanted))),
            (Err(error), Some(substitute)) => {
                if !self.has_reported_substitute.swap(true, Ordering::Relaxed) {
                    let name = substitute.name();
                    let notice = format!("{bundle} can't be fetched, so the {name} ones stay in use: {error:#}");
                    self.download.say(&notice);
                }
                Ok(())
            }
        }
    }

    /// Loads the best usable pair that needs no download, and says which that is.
    pub async fn load_cached_models(&self) -> Result<Option<Pair>> {
        if self.library.config().answers.engine == Engine::Keyword {
            return Ok(None);
        }
        for pair in self.usable_pairs() {
            let Some(models) = self.cached(pair).await? else {
                continue;
            };
            self.keep_former_pairs(pair).await?;
            let replaced = self.pair.write().replace(models);
            if replaced.is_none_or(|replaced| replaced.pair() != pair) {
                self.library.has_new_text.notify_one();
            }
            return Ok(Some(pair));
        }
        Ok(None)
    }

    /// Embedding a collection again takes long, and until then its passages are found by the vectors that they have.
    async fn keep_former_pairs(&self, in_use: Pair) -> Result<()> {
        let mut former = Vec::new();
        for pair in Pair::ALL.into_iter().filter(|&pair| pair != in_use) {
            if self.library.documents.has_vectors_from(pair.embedder_id()).await? {
                former.extend(self.cached(pair).await?);
            }
        }
        *self.former.write() = former;
        Ok(())
    }

    /// From memory, or else from the disk if it is there and intact.
    async fn cached(&self, pair: Pair) -> Result<Option<Arc<Models>>> {
        if let Some(loaded) = self.embedders().into_iter().find(|models| models.pair() == pair) {
            return Ok(Some(loaded));
        }
        let cache = self.model_cache();
        if !cache.has(Bundle::Pair(pair)) {
            return Ok(None);
        }
        let (is_intact, models) = tokio::join!(cache.is_intact(Bundle::Pair(pair)), Models::load(&cache, pair));
        is_intact.then_some(models).transpose()
    }

    /// Fetches the wanted judge if it is missing or damaged. The `llm` engine does without.
    pub async fn fetch_judge(&self) -> Result<()> {
        let Some(size) = self
            .judge_to_load()
            .filter(|_| self.library.config().answers.engine == Engine::Local)
        else {
            return Ok(());
        };
        let fetched = self.model_cache().fetch(Bundle::Judge(size), &self.download).await;
        fetched.with_context(|| missing_judge(size))
    }

    /// Loads the wanted judge if it is there and matches its checksum. Says whether there is nothing left to load.
    pub async fn load_cached_judge(&self) -> Result<bool> {
        let Some(size) = self.judge_to_load() else {
            return Ok(true);
        };
        let cache = self.model_cache();
        if !cache.has(Bundle::Judge(size)) {
            return Ok(false);
        }
        let (is_intact, judge) = tokio::join!(cache.is_intact(Bundle::Judge(size)), Judge::load(&cache, size));
        if is_intact {
            *self.judge.write() = Some(judge?);
            tracing::info!(size = size.name(), "the judge is in use");
        }
        Ok(is_intact)
    }

    /// Loads the wanted judge, and fetches it first if need be.
    pub async fn load_judge(&self) -> Result<()> {
        if !self.load_cached_judge().await? {
            self.fetch_judge().await?;
            self.load_cached_judge().await?;
        }
        Ok(())
    }

    fn judge_to_load(&self) -> Option<JudgeSize> {
        self.wanted_judge()
            .filter(|_| self.models().is_some() && self.judge().is_none())
    }
}

/// Absent if the documents decide.
pub fn chosen_pair(choice: ModelChoice) -> Option<Pair> {
    match choice {
        ModelChoice::Auto => None,
        ModelChoice::English => Some(Pair::English),
        ModelChoice::Small => Some(Pair::Small),
        ModelChoice::Multilingual => Some(Pair::Multilingual),
    }
}

pub fn judge_size(choice: JudgeChoice) -> Option<JudgeSize> {
    match choice {
        JudgeChoice::Large => Some(JudgeSize::Large),
        JudgeChoice::Small => Some(JudgeSize::Small),
        JudgeChoice::None => None,
    }
}

fn missing_models(pair: Pair) -> String {
    format!(
        "{} are missing or damaged, and can't be fetched. {}",
        Bundle::Pair(pair),
        remedy(Bundle::Pair(pair), "engine = \"keyword\"")
    )
}

pub fn missing_judge(size: JudgeSize) -> String {
    let judge = Bundle::Judge(size);
    format!(
        "{judge} is missing or damaged. {WITHOUT_JUDGE} {}",
        remedy(judge, "judge = \"none\"")
    )
}

fn remedy(bundle: Bundle, setting: &str) -> String {
    format!(
        "Either run `{} --to FOLDER` on a machine with a network and name that folder in `models_dir`, or set \
         `{setting}`, both under [answers]",
        bundle.command()
    )
}
