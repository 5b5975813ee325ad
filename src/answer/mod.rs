//! From a question and its audience to a reply that the audience may see. Every front end asks here.
//!
//! The stages are `analysis`, `retrieve`, `select`, `rank`, `judge` and `compose`. `pipeline` runs them in that order,
//! and `tuning` holds every number that was fitted to questions.

mod analysis;
mod candidate;
mod compose;
mod confirm;
mod continuation;
mod fallback;
mod glossary;
mod intent;
mod judge;
mod key_sentence;
mod keywords;
mod language;
mod llm;
mod lookup;
mod pipeline;
mod question;
mod queue;
mod quote;
mod rank;
mod readings;
mod reply;
mod retrieve;
mod same_question;
mod section;
mod select;
mod spelling;
#[cfg(test)]
pub(crate) mod testing;
mod topic;
mod tuning;
mod unread;
mod variants;
mod verified;

use std::sync::Arc;

use anyhow::Result;
use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::sync::watch;

pub use self::{
    candidate::Candidate,
    judge::Confidence,
    language::WrongLanguage,
    llm::{Llm, is_supported},
    question::Question,
    queue::Overloaded,
    reply::{Answer, Citation, CitedDocument, Line, Note, Quotation, Voice, without_markers},
};
use self::{intent::Intent, pipeline::Pipeline, queue::Queue};
use crate::{
    access::{Audience, Cleared, Person, clear},
    config::{Config, Engine},
    id::DocumentId,
    library::Library,
};

/// How many of the best documents for a question can be expected to hold its answer.
const LEADING_DOCUMENTS: usize = 8;
/// More than one, since a question also waits for the store and for SharePoint.
const QUESTIONS_PER_CORE: usize = 8;

/// Where the checked start of an answer is put while the rest is still being written.
pub type Progress = watch::Sender<Option<Cleared<Answer>>>;

pub struct Answerer {
    pub library: Arc<Library>,
    /// The language model, with the settings that it was made from.
    llm: Mutex<Option<(Arc<Config>, Arc<Llm>)>>,
    queue: Queue,
}

pub struct Finding {
    /// An answer or closest passages. Absent when nothing that the audience may read comes close.
    pub answer: Option<Cleared<Answer>>,
    /// The passages that were ranked, best first.
    pub considered: Vec<Candidate>,
    pub wrong_language: Option<WrongLanguage>,
}

impl Answerer {
    pub fn new(library: Arc<Library>) -> Self {
        Self {
            library,
            llm: Mutex::default(),
            queue: Queue::new(crate::models::cores() * QUESTIONS_PER_CORE),
        }
    }

    fn llm(&self, config: &Arc<Config>) -> Result<Option<Arc<Llm>>> {
        let Some(settings) = config
            .answers
            .llm
            .as_ref()
            .filter(|_| config.answers.engine == Engine::Llm)
        else {
            return Ok(None);
        };
        let mut made = self.llm.lock();
        if !made.as_ref().is_some_and(|(from, _)| Arc::ptr_eq(from, config)) {
            *made = Some((config.clone(), Arc::new(Llm::new(settings)?)));
        }
        Ok(made.as_ref().map(|(_, llm)| llm.clone()))
    }

    /// An error is an outage, which must never be told as "nothing found".
    pub async fn ask(&self, question: &Question, audience: &Audience, progress: Option<&Progress>) -> Result<Finding> {
        let snapshot = self.library.snapshot();
        let llm = self.llm(&snapshot.config)?;
        let question = &topic::narrow(question, &snapshot, audience);
        let mut pipeline = Pipeline::within(self, snapshot, audience, question.sources.clone());
        let requested = match question.intent() {
            Intent::Ask => None,
            Intent::Continue(earlier) => {
                let answer = continuation::reply(&earlier, &mut pipeline).await?;
                return pipeline.finish(answer);
            }
            Intent::Locate(name) => lookup::document(&name, &mut pipeline).await?,
            Intent::Summarise(name) => lookup::outline(&name, question, 0, &mut pipeline).await?,
            Intent::Clause(number) => lookup::clause(&number, question, 0, &mut pipeline).await?,
        };
        let mut question = question.without_commands();
        let mut answer = requested;
        if answer.is_none() {
            if let Some(llm) = &llm {
                pipeline.leave_queue();
                question = llm.rewrite(&question, &pipeline).await?.unwrap_or(question);
            }
            answer = pipeline.answer(&question).await?;
        }
        if let (Some(quoted), Some(llm)) = (answer.clone().filter(Answer::can_be_rephrased), &llm) {
            pipeline.leave_queue();
            answer = llm.phrase(&question, quoted, &mut pipeline, progress).await;
        }
        let answer = unread::add_to(answer, &question, &pipeline).await?;
        let wrong_language = language::mismatch(&question, &pipeline);
        Ok(Finding {
            wrong_language,
            ..pipeline.finish(answer)?
        })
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

    /// Whether a question has an answer now, which is asked only if a document that bears on it has changed since
    /// `since`. No language model is asked, and nothing is shown to anyone.
    pub async fn has_new_answer(
        &self,
        question: &Question,
        since: Timestamp,
        asker: impl Future<Output = Result<Audience>>,
    ) -> Result<bool> {
        let everything = Audience::alone(Person::Operator);
        let mut has_news = false;
        for id in Pipeline::new(self, &everything)
            .leading_documents(question, LEADING_DOCUMENTS)
            .await?
        {
            has_news |= self
                .library
                .store
                .document(id)
                .await?
                .is_some_and(|stored| stored.changed_at > since);
        }
        if !has_news {
            return Ok(false);
        }
        let answer = Pipeline::new(self, &asker.await?)
            .answer(&question.without_commands())
            .await?;
        Ok(answer.is_some_and(|answer| answer.is_sure() && answer.note != Some(Note::PartlyAnswered)))
    }

    /// One verified answer, if it is in use and the audience may read it.
    pub async fn verified(&self, id: DocumentId, audience: &Audience) -> Result<Option<Cleared<Answer>>> {
        let Some(document) = self.library.confirm(id, None).await? else {
            return Ok(None);
        };
        let answer = verified::whole(&document, &self.library).await?;
        Ok(answer.and_then(|answer| clear(answer, audience).ok()))
    }

    /// Checks an answer that has waited against its documents and its audience as they are now.
    pub async fn clear_again(&self, answer: &Answer, audience: &Audience) -> Result<Option<Cleared<Answer>>> {
        let mut answer = answer.clone();
        for source in &mut answer.sources {
            let confirmed = if source.is_unread {
                self.library.confirm_unread(source.document, audience).await?
            } else {
                self.library.confirm(source.document, Some(&source.version)).await?
            };
            match confirmed {
                Some(confirmed) => source.protection = confirmed.protection,
                None => return Ok(None),
            }
        }
        Ok(clear(answer, audience).ok())
    }
}
