//! How surely two statements are about the same thing, whatever their figures.

use std::{collections::HashMap, sync::Arc};

use anyhow::Result;
use citewell_models::{Models, Pair, Vector, cosine};

use super::statement::Statement;

// These were fitted on contradictions that were planted among real files.
const SAME_BY_MEANING: f32 = 0.65;
/// What one point of the reranker's adds to the cosine.
const RERANKER_WEIGHT: f32 = 0.015;
/// Below this cosine the reranker can't make up the difference, and isn't asked.
const WORTH_RERANKING: f32 = 0.52;
const SAME_BY_WORDS: f32 = 0.5;

/// Embeds each text at most once.
pub struct Likeness {
    models: Option<Arc<Models>>,
    embeddings: HashMap<String, Arc<Vec<f32>>>,
}

impl Likeness {
    pub fn new(models: Option<Arc<Models>>) -> Self {
        Self {
            models,
            embeddings: HashMap::new(),
        }
    }

    /// Above zero if they are about the same thing.
    pub async fn of(&mut self, a: &Statement, b: &Statement) -> Result<f32> {
        let Some(models) = self.models.clone() else {
            // A short sentence that says little has all its words in many a longer one.
            return Ok(a.share_in(&b.stems).min(b.share_in(&a.stems)) - SAME_BY_WORDS);
        };
        let in_context = self.cosine(&models, a.in_context(), b.in_context()).await?;
        let cosine = in_context.midpoint(self.cosine(&models, a.wording.clone(), b.wording.clone()).await?);
        if cosine < WORTH_RERANKING {
            return Ok(cosine - SAME_BY_MEANING);
        }
        // One may say more than the other, and then answers it without being answered by it.
        let forwards = models
            .relevance_in_background(a.wording.clone(), b.in_context())
            .await?;
        let backwards = models
            .relevance_in_background(b.wording.clone(), a.in_context())
            .await?;
        Ok(cosine + RERANKER_WEIGHT * forwards.max(backwards) - SAME_BY_MEANING)
    }

    /// What to search by, if there are models.
    pub async fn meaning(&mut self, statement: &Statement) -> Result<Option<(Pair, Vector)>> {
        let Some(models) = self.models.clone() else {
            return Ok(None);
        };
        let embedding = self.embed(&models, statement.in_context()).await?;
        Ok(Some((models.pair(), Vector::of(&embedding))))
    }

    async fn cosine(&mut self, models: &Arc<Models>, a: String, b: String) -> Result<f32> {
        Ok(cosine(&self.embed(models, a).await?, &self.embed(models, b).await?))
    }

    async fn embed(&mut self, models: &Arc<Models>, text: String) -> Result<Arc<Vec<f32>>> {
        if let Some(known) = self.embeddings.get(&text) {
            return Ok(known.clone());
        }
        let embedding = Arc::new(models.embed_passage(text.clone()).await?);
        self.embeddings.insert(text, embedding.clone());
        Ok(embedding)
    }
}
