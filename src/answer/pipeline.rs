//! Runs the stages for one question and one audience.

use std::{sync::Arc, time::Instant};

use anyhow::{Result, bail};
use tokio::sync::Semaphore;

use super::{
    Answer, Answerer, Candidate, Confidence, Finding, Question, Voice,
    analysis::{Analysis, analyse},
    compose,
    confirm::Confirmer,
    judge::{self, Judged},
    question::Dependence,
    rank::{self, Scorer},
    retrieve::retrieve,
    tuning::Effort,
};
use crate::{
    access::{Audience, clear},
    models::{self, Models},
    source::{Library, Scope, View},
};

/// With more model runs than this waiting for each core, a question gets less of the models.
const OVERLOADED: usize = 8;

pub struct Pipeline<'a> {
    pub library: &'a Library,
    pub audience: &'a Audience,
    pub view: Arc<View>,
    pub models: Option<Arc<Models>>,
    pub confirmer: Confirmer<'a>,
    pub considered: Vec<Candidate>,
    searches: &'a Semaphore,
    scope: Scope,
}

struct Ranking {
    analysis: Analysis,
    scorer: Scorer,
    candidates: Vec<Candidate>,
}

impl<'a> Pipeline<'a> {
    pub fn new(Answerer { library, searches, .. }: &'a Answerer, audience: &'a Audience) -> Self {
        let view = library.view();
        Self {
            library,
            audience,
            scope: view.scope(audience),
            view,
            models: library.models(),
            confirmer: Confirmer::new(library, audience),
            considered: vec![],
            searches,
        }
    }

    /// An answer in the documents' own words, or the closest passages, or nothing.
    pub async fn answer(&mut self, question: &Question) -> Result<Option<Answer>> {
        if let Some([first, second]) = question.parts() {
            let parts = [self.judged(&first).await?, self.judged(&second).await?];
            if parts.iter().any(|judged| is_sure(judged)) {
                return Ok(compose::from_parts(&parts, &self.view.policy));
            }
        }
        let mut judged = self.judged(question).await?;
        if question.dependence() == Dependence::Unclear && !is_sure(&judged) {
            let alone = self.judged(&question.alone()).await?;
            if confidence(&alone) > confidence(&judged).max(Confidence::Distant) {
                judged = alone;
            }
        }
        Ok(compose::reply(&judged, &self.view.policy))
    }

    /// The passages that are about the question, whether or not they answer it.
    pub async fn passages(&mut self, question: &Question, limit: usize) -> Result<Option<Answer>> {
        let _permit = self.searches.acquire().await?;
        let ranking = self.ranked(question, self.effort()).await?;
        let mut answer = Answer::new(Voice::Quoted);
        for candidate in ranking.candidates.iter().filter(|candidate| candidate.is_relevant) {
            if answer.citations.len() < limit
                && let Some(document) = self.confirmer.confirm(&candidate.entry).await
            {
                answer.add_passage(&document, &candidate.entry.passage, &self.view.policy);
            }
        }
        Ok(Some(answer).filter(|answer| !answer.citations.is_empty()))
    }

    pub async fn finds_anything(&self, question: &Question) -> Result<bool> {
        let analysis = analyse(question, self.library, &self.scope).await?;
        Ok(!retrieve(&analysis, self.library, &self.scope, None, 1).await?.is_empty())
    }

    /// Clears the reply. Anything short of an answer is an outage if some document couldn't be searched.
    pub fn finish(self, answer: Option<Answer>) -> Result<Finding> {
        if !answer.as_ref().is_some_and(Answer::is_sure) {
            if let Some(outage) = self.confirmer.outage {
                return Err(outage);
            }
            if self.scope.is_partial {
                bail!("a source is withheld: see `citewell doctor`");
            }
        }
        let answer = answer.map(|answer| clear(answer, self.audience)).transpose()?;
        Ok(Finding { answer, considered: self.considered })
    }

    fn effort(&self) -> Effort {
        if self.library.config.answers.thorough {
            Effort::THOROUGH
        } else if models::backlog() > OVERLOADED {
            Effort::UNDER_LOAD
        } else {
            Effort::USUAL
        }
    }

    async fn ranked(&self, question: &Question, effort: Effort) -> Result<Ranking> {
        let began = Instant::now();
        let analysis = analyse(question, self.library, &self.scope).await?;
        let mut candidates =
            retrieve(&analysis, self.library, &self.scope, self.models.as_ref(), effort.ranked).await?;
        record_time("retrieve", began);

        let began = Instant::now();
        let scorer = Scorer::choose(self.models.as_ref(), &candidates);
        rank::rank(&mut candidates, &analysis, &scorer).await?;
        record_time("rank", began);
        Ok(Ranking { analysis, scorer, candidates })
    }

    /// Best first.
    async fn judged(&mut self, question: &Question) -> Result<Vec<Judged>> {
        let _permit = self.searches.acquire().await?;
        let effort = self.effort();
        let Ranking { analysis, scorer, mut candidates } = self.ranked(question, effort).await?;

        let began = Instant::now();
        let method = judge::Method::choose(scorer, self.library.judge(), &analysis, &candidates);
        let judged = judge::best(&mut candidates, &analysis, &method, &mut self.confirmer, effort).await?;
        record_time("judge", began);
        self.considered.extend(candidates);
        Ok(judged)
    }
}

fn confidence(judged: &[Judged]) -> Confidence {
    judged.first().map_or(Confidence::Unrelated, |best| best.judgement.confidence)
}

fn is_sure(judged: &[Judged]) -> bool {
    confidence(judged) == Confidence::Sure
}

fn record_time(stage: &'static str, began: Instant) {
    metrics::histogram!("citewell_stage_seconds", "stage" => stage).record(began.elapsed());
}
