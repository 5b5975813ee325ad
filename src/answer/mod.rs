//! From a question and its audience to a reply that the audience may see. Every front end asks here.
//!
//! The stages are `analysis`, `retrieve`, `rank`, `judge` and `compose`. `pipeline` runs them in that order, and `tuning`
//! holds every number that was fitted to questions.

mod analysis;
mod candidate;
mod compose;
mod confirm;
mod glossary;
mod judge;
mod key_sentence;
mod keywords;
mod llm;
mod pipeline;
mod question;
mod quote;
mod rank;
mod reply;
mod retrieve;
mod spelling;
#[cfg(test)]
mod testing;
mod tuning;

use std::sync::Arc;

use anyhow::Result;
use tokio::sync::{Semaphore, watch};

use self::pipeline::Pipeline;
pub use self::{
    candidate::Candidate,
    judge::Confidence,
    llm::{Llm, is_supported},
    question::Question,
    reply::{Answer, Citation, Line, Quotation, Source, Voice, without_markers},
};
use crate::{
    access::{Audience, Cleared, clear},
    config::Engine,
    source::Library,
};

/// Where the checked start of an answer is put while the rest is still being written.
pub type Progress = watch::Sender<Option<Cleared<Answer>>>;

pub struct Answerer {
    pub library: Arc<Library>,
    llm: Option<Llm>,
    /// Bounds the searches under way, so that under load questions finish in turn and not all late.
    searches: Semaphore,
}

pub struct Finding {
    /// An answer or closest passages. Absent when nothing that the audience may read comes close.
    pub answer: Option<Cleared<Answer>>,
    /// The passages that were ranked, best first.
    pub considered: Vec<Candidate>,
}

impl Answerer {
    pub fn new(library: Arc<Library>) -> Result<Self> {
        let settings = library.config.answers.llm.as_ref().filter(|_| library.config.answers.engine == Engine::Llm);
        Ok(Self {
            llm: settings.map(Llm::new).transpose()?,
            library,
            searches: Semaphore::new(crate::models::cores() * 8),
        })
    }

    /// An error is an outage, which must never be told as "nothing found".
    pub async fn ask(&self, question: &Question, audience: &Audience, progress: Option<&Progress>) -> Result<Finding> {
        let mut pipeline = Pipeline::new(self, audience);
        let rewritten = match &self.llm {
            Some(llm) => llm.rewrite(question, &pipeline).await?,
            None => None,
        };
        let question = rewritten.as_ref().unwrap_or(question);
        let answer = match (pipeline.answer(question).await?, &self.llm) {
            (Some(quoted), Some(llm)) => llm.phrase(question, quoted, &mut pipeline, progress).await,
            (answer, _) => answer,
        };
        pipeline.finish(answer)
    }

    /// The best passages, whole, as the citations of an answer with no text.
    pub async fn search(
        &self,
        question: &Question,
        audience: &Audience,
        limit: usize,
    ) -> Result<Option<Cleared<Answer>>> {
        let mut pipeline = Pipeline::new(self, audience);
        let found = pipeline.passages(question, limit).await?;
        Ok(pipeline.finish(found)?.answer)
    }

    /// Checks an answer that has waited against its documents and its audience as they are now.
    pub async fn clear_again(&self, answer: &Answer, audience: &Audience) -> Result<Option<Cleared<Answer>>> {
        let mut answer = answer.clone();
        for source in &mut answer.sources {
            match self.library.confirm(source.document, Some(&source.version)).await? {
                Some(confirmed) => source.protection = confirmed.protection,
                None => return Ok(None),
            }
        }
        Ok(clear(answer, audience).ok())
    }
}
