//! A loaded embedder and reranker.

use std::sync::Arc;

use anyhow::{Context, Result};
use tokio::task::spawn_blocking;

use crate::{
    Bundle, ModelCache, Pair,
    cores::{self, Work},
    encoder::Encoder,
    published::Model,
};

pub struct Models {
    pair: Pair,
    embedder: Encoder,
    reranker: Encoder,
}

impl Models {
    pub async fn load(cache: &ModelCache, pair: Pair) -> Result<Arc<Self>> {
        let load = async |model: &Model| {
            let folder = cache.folder(model);
            let damaged = format!(
                "the model in {} is damaged: run `{}`",
                folder.display(),
                Bundle::Pair(pair).command()
            );
            spawn_blocking(move || Encoder::load(&folder)).await?.context(damaged)
        };
        let [embedder, reranker] = pair.models();
        let (embedder, reranker) = tokio::try_join!(load(embedder), load(reranker))?;
        Ok(Arc::new(Self {
            pair,
            embedder,
            reranker,
        }))
    }

    pub fn pair(&self) -> Pair {
        self.pair
    }

    /// Whether the word is among the tens of thousands of commonest words, and so is no typo.
    pub fn knows(&self, word: &str) -> bool {
        self.embedder.has_word(word)
    }

    /// Of unit length.
    pub async fn embed(self: &Arc<Self>, text: String) -> Result<Vec<f32>> {
        let models = self.clone();
        cores::run(Work::Short, move || models.embedder.embed(&text)).await
    }

    /// Embeds a passage for indexing, and gives way to questions.
    pub async fn embed_passage(self: &Arc<Self>, text: String) -> Result<Vec<f32>> {
        let models = self.clone();
        cores::run(Work::Background, move || models.embedder.embed(&text)).await
    }

    /// A raw logit: higher when the passage answers the question.
    pub async fn relevance(self: &Arc<Self>, question: String, passage: String) -> Result<f32> {
        let models = self.clone();
        cores::run(Work::Short, move || models.reranker.classify(&question, &passage)).await
    }

    /// The same, but it gives way to questions.
    pub async fn relevance_in_background(self: &Arc<Self>, question: String, passage: String) -> Result<f32> {
        let models = self.clone();
        cores::run(Work::Background, move || models.reranker.classify(&question, &passage)).await
    }
}
