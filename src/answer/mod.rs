//! From a question and its audience to a reply that the audience may see. Every front end asks here.
//!
//! The stages are `analysis`, `retrieve`, `select`, `rank`, `judge` and `compose`. `pipeline` runs them in that order,
//! and `tuning` holds every number that was fitted to questions.

mod compose;
mod llm;
mod pipeline;
mod question;
mod queue;
pub mod reader;
mod reply;
pub mod requests;
pub mod search;
#[cfg(test)]
pub(crate) mod testing;
mod tuning;
mod verified;

use std::sync::Arc;

use anyhow::Result;
use citewell_core::{
    access::{Audience, Cleared, Person, clear},
    id::DocumentId,
};
use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::sync::watch;

pub use self::{
    llm::{Llm, is_supported},
    question::{Question, language::WrongLanguage, reference::Reference},
    queue::Overloaded,
    reader::judge::Confidence,
    reply::{
        Answer, Citation, CitedDocument, Line, Note, Quotation, Voice,
        shown::{LastReply, Shown},
        without_markers,
    },
    search::candidate::Candidate,
};
use self::{
    pipeline::Pipeline,
    question::{intent::Intent, language, reference, topic},
    queue::Queue,
    requests::{continuation, lookup, unread},
};
use crate::{
    config::{Config, Engine},
    library::{CatchUp, Confirmed, Library, Snapshot},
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
    pub caveats: Caveats,
    pub shown: Option<Shown>,
}

/// What to say beside a reply that isn't a whole answer.
#[derive(Clone, Copy, Default)]
pub struct Caveats {
    pub wrong_language: Option<WrongLanguage>,
    /// Some documents that the audience may read are still being read.
    pub is_incomplete: bool,
}

impl Answerer {
    pub fn new(library: Arc<Library>) -> Self {
        Self {
            library,
            llm: Mutex::default(),
            queue: Queue::new(citewell_models::cores() * QUESTIONS_PER_CORE),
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
        let mut finding = self.ask_under(snapshot.clone(), question, audience, progress).await?;
        if !finding.answer.as_ref().is_some_and(|answer| answer.is_settled()) {
            match self.library.catch_up(&snapshot, audience).await? {
                CatchUp::NothingMissed => {}
                CatchUp::Done => {
                    return Box::pin(self.ask_under(self.library.snapshot(), question, audience, progress)).await;
                }
                CatchUp::StillBehind => finding.caveats.is_incomplete = true,
            }
        }
        Ok(finding)
    }

    async fn ask_under(
        &self,
        snapshot: Arc<Snapshot>,
        question: &Question,
        audience: &Audience,
        progress: Option<&Progress>,
    ) -> Result<Finding> {
        let llm = self.llm(&snapshot.config)?;
        let mut question = topic::narrow(question, &snapshot, audience);
        let mut pipeline = Pipeline::within(self, snapshot, audience, question.sources.clone());
        pipeline.choice = reference::take_off(&mut question, &self.library, audience).await?;
        if let Intent::Continue(earlier) = question.intent() {
            let (answer, shown) = Box::pin(continuation::reply(*earlier, question.last_reply, &mut pipeline))
                .await?
                .unzip();
            return Ok(Finding {
                shown,
                ..pipeline.finish(answer)?
            });
        }
        let mut answer = lookup::requested(&question, &mut pipeline).await?;
        let mut question = question.without_commands();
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
        let mut finding = pipeline.finish(answer)?;
        finding.caveats.wrong_language = wrong_language;
        Ok(finding)
    }

    /// The best passages, whole, as the citations of an answer with no text.
    pub async fn search(&self, question: &Question, audience: &Audience, limit: usize) -> Result<Finding> {
        let mut pipeline = Pipeline::new(self, audience);
        let found = pipeline.passages(question, limit).await?;
        pipeline.finish(found)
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
            match self.confirm(source, audience).await? {
                Some(now) if now.document.content.version == source.version && now.document.title() == source.title => {
                    source.protection = now.protection;
                }
                _ => return Ok(None),
            }
        }
        Ok(clear(answer, audience).ok())
    }

    /// The same for an answer that has no question to ask again. Its documents may have changed, as long as they still have its words.
    pub async fn renew(&self, answer: &Answer, audience: &Audience) -> Result<Option<Cleared<Answer>>> {
        let snapshot = self.library.snapshot();
        let mut renewed = answer.clone();
        for (index, source) in renewed.sources.iter_mut().enumerate() {
            let Some(now) = self.confirm(source, audience).await? else {
                return Ok(None);
            };
            let has_words = match answer.wording_from(source, snapshot.config.teams.card_citations) {
                _ if now.document.content.version == source.version => true,
                Some(wording) => self.library.has_wording(&now.document, &wording).await?,
                None => false,
            };
            if !has_words {
                return Ok(None);
            }
            for citation in renewed.citations.iter_mut().filter(|citation| citation.source == index) {
                citation.url = snapshot.policy.link(&now.document, citation.page);
                if citation.excerpt == source.title {
                    citation.excerpt = now.document.title();
                }
            }
            *source = CitedDocument {
                validity: source.validity.clone(),
                is_unread: source.is_unread,
                ..CitedDocument::new(&now, &snapshot.policy)
            };
        }
        Ok(clear(renewed, audience).ok())
    }

    async fn confirm(&self, source: &CitedDocument, audience: &Audience) -> Result<Option<Confirmed>> {
        if source.is_unread {
            self.library.confirm_unread(source.document, audience).await
        } else {
            self.library.confirm(source.document, None).await
        }
    }
}
