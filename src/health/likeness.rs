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
/// With their headings, statements about one thing have at least this cosine.
const SAME_IN_CONTEXT: f32 = 0.62;
const SURELY_THE_SAME: f32 = 0.75;
const SAME_BY_WORDS: f32 = 0.5;

pub struct Resemblance {
    /// For choosing among statements.
    pub score: f32,
    pub sameness: Sameness,
}

/// Whether two statements are about the same thing.
#[derive(Clone, Copy, PartialEq)]
pub enum Sameness {
    No,
    Perhaps,
    Surely,
}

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

    pub async fn of(&mut self, a: &Statement, b: &Statement) -> Result<Resemblance> {
        let Some(models) = self.models.clone() else {
            // A short sentence that says little has all its words in many a longer one.
            let score = a.share_in(&b.stems).min(b.share_in(&a.stems));
            let sameness = if score > SAME_BY_WORDS {
                Sameness::Surely
            } else {
                Sameness::No
            };
            return Ok(Resemblance { score, sameness });
        };
        let in_context = self.cosine(&models, a.in_context(), b.in_context()).await?;
        let cosine = in_context.midpoint(self.cosine(&models, a.wording.clone(), b.wording.clone()).await?);
        if cosine < WORTH_RERANKING {
            return Ok(Resemblance {
                score: cosine,
                sameness: Sameness::No,
            });
        }
        // One may say more than the other, and then answers it without being answered by it.
        let forwards = models
            .relevance_in_background(a.wording.clone(), b.in_context())
            .await?;
        let backwards = models
            .relevance_in_background(b.wording.clone(), a.in_context())
            .await?;
        let relevance = RERANKER_WEIGHT * forwards.max(backwards);
        let score = cosine + relevance;
        let sameness = if score <= SAME_BY_MEANING || in_context < SAME_IN_CONTEXT {
            Sameness::No
        } else if in_context + relevance >= SURELY_THE_SAME {
            Sameness::Surely
        } else if a.names_its_subject && b.names_its_subject {
            Sameness::Perhaps
        } else {
            Sameness::No
        };
        Ok(Resemblance { score, sameness })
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
