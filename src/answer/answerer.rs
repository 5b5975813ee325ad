//! What the front ends call: it sets up a question's context, runs the stages, and clears the reply.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use anyhow::{Result, bail};
use citewell_core::{
    access::{Audience, Cleared, Person, Recipient, clear},
    id::DocumentId,
    text::Language,
};
use itertools::Itertools;
use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::time::Instant;

use super::{
    compose::Composed,
    confirm::Confirmer,
    context::Context,
    error::AskError,
    llm, pipeline,
    question::{
        Question,
        analysis::analyse,
        intent::Intent,
        language::{self, WrongLanguage},
        reference, topic,
    },
    queue::Queue,
    reader::decision::Considered,
    reply::{Answer, Note, Voice, shown::Shown},
    requests::{
        continuation::{self, Continued},
        lookup, unread,
    },
    search::{gather, retrieve::retrieve},
};
use crate::{
    config::Config,
    language_model::{Calls, Endpoint, ModelError},
    library::{CatchUp, Coverage, Library, Snapshot},
    models::ModelLoader,
    store::LlmUsage,
};

/// How many of the best documents for a question can be expected to hold its answer.
const LEADING_DOCUMENTS: usize = 8;
/// More than one, since a question also waits for the store and for SharePoint.
const QUESTIONS_PER_CORE: usize = 8;
/// What the language model must leave of a deadline, for the local engine to answer in its place.
const FALLBACK_TIME: Duration = Duration::from_secs(10);

/// The language model, with the settings that it was made from.
type MadeEndpoint = (Arc<Config>, Arc<Endpoint>);

#[derive(Clone)]
pub struct Answerer {
    /// What it answers from.
    pub library: Arc<Library>,
    /// The organisation's, whose settings choose the language model.
    shared: Arc<Library>,
    loader: Arc<ModelLoader>,
    endpoint: Arc<Mutex<Option<MadeEndpoint>>>,
    llm_usage: LlmUsage,
    queue: Arc<Queue>,
}

pub struct Finding {
    /// An answer or closest passages. Absent when nothing that the audience may read comes close.
    pub answer: Option<Cleared<Answer>>,
    /// The passages that were ranked, best first.
    pub considered: Vec<Considered>,
    pub caveats: Caveats,
    pub shown: Option<Shown>,
}

/// What to say beside a reply that isn't a whole answer.
#[derive(Clone, Copy, Default)]
pub struct Caveats {
    pub wrong_language: Option<WrongLanguage>,
    /// The question's language, if it is plainly not English.
    pub asked_in: Option<Language>,
    /// Why the local engine answered in the language model's place.
    pub fallback: Option<ModelError>,
    /// Some documents that the audience may read are still being read.
    pub is_incomplete: bool,
    /// Only the files that the asker has sent were searched.
    pub is_about_own_files: bool,
}

impl Answerer {
    pub fn new(library: Arc<Library>, loader: Arc<ModelLoader>, llm_usage: LlmUsage) -> Self {
        Self {
            shared: library.clone(),
            library,
            loader,
            endpoint: Arc::default(),
            llm_usage,
            queue: Arc::new(Queue::new(citewell_models::cores() * QUESTIONS_PER_CORE)),
        }
    }

    /// It shares this one's queue and models.
    pub(super) fn over(&self, library: Arc<Library>) -> Self {
        Self {
            library,
            ..self.clone()
        }
    }

    /// Whether each core has a question to work on.
    pub fn is_busy(&self) -> bool {
        self.queue.at_work() >= citewell_models::cores()
    }

    /// `deadline` is when the caller will stop waiting.
    pub async fn ask(
        &self,
        question: &Question,
        audience: &Audience,
        deadline: Option<Instant>,
    ) -> Result<Finding, AskError> {
        match (&question.files, audience.recipient()) {
            (Some(files), Recipient::Person(_)) => {
                Box::pin(self.ask_with_files(question, files, audience, deadline)).await
            }
            _ => self.ask_library(question, audience, deadline).await,
        }
    }

    pub(super) async fn ask_library(
        &self,
        question: &Question,
        audience: &Audience,
        deadline: Option<Instant>,
    ) -> Result<Finding, AskError> {
        let snapshot = self.library.snapshot();
        let deadline = deadline.map(|deadline| deadline - FALLBACK_TIME);
        let mut finding = self.ask_under(snapshot.clone(), question, audience, deadline).await?;
        if !finding.answer.as_ref().is_some_and(|answer| answer.is_settled()) {
            match self.library.catch_up(&snapshot, audience).await? {
                CatchUp::NothingMissed => {}
                CatchUp::Done => {
                    return Box::pin(self.ask_under(self.library.snapshot(), question, audience, deadline)).await;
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
        model_deadline: Option<Instant>,
    ) -> Result<Finding, AskError> {
        let mut question = topic::narrow(question, &snapshot, audience);
        let mut context = self.context(snapshot, audience, question.sources.clone());
        context.choice = reference::take_off(&mut question, &self.library, audience).await?;
        context.llm = self.calls_for(&question, &context, model_deadline).await?;
        if let Intent::Continue(earlier) = question.intent() {
            let continued = Box::pin(continuation::reply(*earlier, question.last_reply, &mut context));
            let Continued { composed, shown } = continued.await?;
            return Ok(Finding {
                shown,
                ..finish(composed, context)?
            });
        }
        let mut composed = lookup::requested(&question, &context).await?;
        let question = question.without_commands();
        match (&composed.answer, &context.llm) {
            (None, _) => composed = Box::pin(pipeline::answer(&question, 0, &context)).await?,
            (Some(outline), Some(calls)) if outline.voice == Voice::Outline => {
                match Box::pin(llm::summarise(&question, outline, calls, &context)).await {
                    Ok(summary) => composed.answer = summary.or(composed.answer),
                    Err(failure) => failure.fall_back(calls)?,
                }
            }
            _ => {}
        }
        composed.answer = unread::add_to(composed.answer, &question, &context).await?;
        // The language model reads any language.
        let was_local = context.llm.as_ref().is_none_or(|calls| calls.failure().is_some());
        let wrong_language = language::mismatch(&question, &context).filter(|_| was_local);
        let mut finding = finish(composed, context)?;
        finding.caveats.wrong_language = wrong_language;
        finding.caveats.asked_in = language::foreign_language(&question.text, [Language::English].into_iter());
        Ok(finding)
    }

    /// The passages that are about the question, whether or not they answer it: whole, as the citations of an answer with no text.
    pub async fn search(&self, question: &Question, audience: &Audience, limit: usize) -> Result<Finding, AskError> {
        let context = self.context(self.library.snapshot(), audience, None);
        let (_slot, effort) = context.enter_queue().await?;
        let analysis = analyse(question, &context.scope, &context).await?;
        let evidence = gather(&analysis, effort.ranked, &context).await?;
        let mut answer = Answer::new(Voice::Quoted);
        for ranked in evidence.all().filter(|ranked| ranked.is_relevant) {
            if answer.citations.len() < limit
                && let Some(document) = context.confirmer.confirm(&ranked.candidate.entry).await
            {
                answer.add_passage(&document, &ranked.candidate, &context.snapshot.policy);
            }
        }
        let answer = Some(answer).filter(|answer| !answer.citations.is_empty());
        Ok(finish(Composed::of(answer), context)?)
    }

    /// Whether a question has an answer now, which is asked only if a document that bears on it has changed since
    /// `since`. No language model is asked, and nothing is shown to anyone.
    pub async fn has_new_answer(
        &self,
        question: &Question,
        since: Timestamp,
        asker: impl Future<Output = Result<Audience>>,
    ) -> Result<bool> {
        let mut has_news = false;
        for id in self.leading_documents(question).await? {
            let stored = self.library.documents.document(id).await?;
            has_news |= stored.is_some_and(|stored| stored.changed_at > since);
        }
        if !has_news {
            return Ok(false);
        }
        let asker = asker.await?;
        let context = self.context(self.library.snapshot(), &asker, None);
        let answer = pipeline::answer(&question.without_commands(), 0, &context)
            .await?
            .answer;
        Ok(answer.is_some_and(|answer| answer.is_sure() && answer.note != Some(Note::PartlyAnswered)))
    }

    /// The documents whose passages the search puts first, whoever may read them. Verified answers count too.
    async fn leading_documents(&self, question: &Question) -> Result<Vec<DocumentId>> {
        let operator = Audience::alone(Person::Operator);
        let context = self.context(self.library.snapshot(), &operator, None);
        let scope = context.snapshot.with_verified(&context.scope);
        let analysis = analyse(question, &scope, &context).await?;
        let hits = retrieve(&analysis, &self.library, &scope, &context.embedders).await?;
        Ok(hits
            .iter()
            .map(|hit| hit.entry.document)
            .unique()
            .take(LEADING_DOCUMENTS)
            .collect())
    }

    pub(super) fn context<'a>(
        &'a self,
        snapshot: Arc<Snapshot>,
        audience: &'a Audience,
        sources: Option<BTreeSet<String>>,
    ) -> Context<'a> {
        Context {
            library: &self.library,
            audience,
            scope: snapshot.scope_within(audience, sources.as_ref()),
            snapshot,
            sources,
            choice: None,
            models: self.loader.models(),
            embedders: self.loader.embedders(),
            judge: self.loader.judge(),
            llm: None,
            confirmer: Confirmer::new(&self.library, audience),
            queue: &self.queue,
        }
    }

    /// Absent if the model could be shown no document, or not the message that the question is about.
    async fn calls_for(
        &self,
        question: &Question,
        context: &Context<'_>,
        deadline: Option<Instant>,
    ) -> Result<Option<Calls>> {
        let snapshot = &context.snapshot;
        let Some(endpoint) = self.endpoint(&self.shared.config())? else {
            return Ok(None);
        };
        let has_documents = snapshot
            .classes_within(&context.scope, &snapshot.policy.llm_ceiling)
            .next()
            .is_some();
        if !has_documents || question.needs_its_quotation() {
            return Ok(None);
        }
        Ok(Some(Calls::begin(endpoint, question.memo.clone(), deadline).await))
    }

    /// The language model that these settings use, if any.
    pub fn endpoint(&self, config: &Arc<Config>) -> Result<Option<Arc<Endpoint>>> {
        let Some(settings) = config.answers.llm_in_use() else {
            return Ok(None);
        };
        let mut made = self.endpoint.lock();
        if !made.as_ref().is_some_and(|(from, _)| Arc::ptr_eq(from, config)) {
            let endpoint = Endpoint::new(settings, self.shared.clone(), self.llm_usage.clone())?;
            *made = Some((config.clone(), Arc::new(endpoint)));
        }
        Ok(made.as_ref().map(|(_, endpoint)| endpoint.clone()))
    }
}

/// Clears the reply. Anything short of a whole answer from a document in force is an outage if some document that has
/// answered before couldn't be searched. If some have yet to be read, the reply says so.
pub(super) fn finish(Composed { answer, considered }: Composed, context: Context) -> Result<Finding> {
    let is_settled = answer.as_ref().is_some_and(Answer::is_settled);
    let stands_alone = is_settled && !answer.as_ref().is_some_and(Answer::rests_on_all_documents);
    let coverage = if stands_alone {
        Coverage::Whole
    } else {
        context.scope.coverage
    };
    if let Some(failure) = context.confirmer.into_failure().filter(|_| !stands_alone) {
        return Err(failure);
    }
    if (coverage == Coverage::Interrupted && !is_settled) || (coverage == Coverage::NeverRead && answer.is_none()) {
        bail!("a source is withheld or a file is still being read: see `citewell doctor`");
    }
    Ok(Finding {
        shown: answer.as_ref().map(Shown::of),
        answer: answer.map(|answer| clear(answer, context.audience)).transpose()?,
        considered,
        caveats: Caveats {
            is_incomplete: coverage != Coverage::Whole,
            fallback: context.llm.as_ref().and_then(Calls::failure),
            ..Caveats::default()
        },
    })
}
