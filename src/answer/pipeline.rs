//! Runs the stages for one question and one audience.

use std::{collections::BTreeSet, sync::Arc, time::Instant};

use anyhow::{Result, bail};
use citewell_core::{
    access::{Audience, clear},
    document::Passage,
    id::DocumentId,
};
use citewell_models::Models;
use itertools::Itertools;

use super::{
    Answerer, Caveats, Finding,
    compose::{self, Decision, section::Extent},
    question::{
        Dependence, Question,
        analysis::{Analysis, analyse},
        keywords::Keywords,
        reference::Choice,
    },
    queue::{Queue, Slot},
    reader::{
        fallback,
        judge::{self, Confidence, Method},
    },
    reply::{Answer, Voice, shown::Shown},
    search::{
        candidate::Candidate,
        confirm::Confirmer,
        rank::{self, Scorer},
        retrieve::{add_versions_in_force, retrieve},
        select::{Selection, select},
        variants,
    },
    tuning::Effort,
    verified,
};
use crate::library::{
    Confirmed, Coverage, Library, Scope, Snapshot,
    index::{Entry, Hit},
};

pub struct Pipeline<'a> {
    pub library: &'a Library,
    pub audience: &'a Audience,
    pub snapshot: Arc<Snapshot>,
    pub models: Option<Arc<Models>>,
    pub confirmer: Confirmer<'a>,
    pub considered: Vec<Candidate>,
    queue: &'a Queue,
    slot: Option<Slot<'a>>,
    pub scope: Scope,
    /// The only sources to answer from, if there is such a limit.
    pub sources: Option<BTreeSet<String>>,
    pub choice: Option<Choice>,
}

/// A question's candidates, ranked, and how to judge them.
pub struct Ranking {
    pub analysis: Analysis,
    pub method: Method,
    pub selection: Selection,
}

impl<'a> Pipeline<'a> {
    pub fn new(answerer: &'a Answerer, audience: &'a Audience) -> Self {
        Self::within(answerer, answerer.library.snapshot(), audience, None)
    }

    pub fn within(
        Answerer { library, queue, .. }: &'a Answerer,
        snapshot: Arc<Snapshot>,
        audience: &'a Audience,
        sources: Option<BTreeSet<String>>,
    ) -> Self {
        Self {
            library,
            audience,
            scope: snapshot.scope_within(audience, sources.as_ref()),
            sources,
            snapshot,
            models: library.models(),
            confirmer: Confirmer::new(library, audience),
            considered: vec![],
            choice: None,
            queue,
            slot: None,
        }
    }

    /// An answer in an expert's or the documents' own words, or the closest passages, or nothing.
    pub async fn answer(&mut self, question: &Question) -> Result<Option<Answer>> {
        self.enter_queue().await?;
        let Some(mut verified) = verified::find(question, self).await? else {
            return self.answer_from_documents(question).await;
        };
        if !verified.is_sure() {
            match self.answer_from_documents(question).await? {
                Some(answer) if answer.is_sure() => return Ok(Some(answer)),
                Some(closest) => verified.append(&closest.first_quotation()),
                None => {}
            }
        }
        Ok(Some(verified))
    }

    async fn answer_from_documents(&mut self, question: &Question) -> Result<Option<Answer>> {
        if let Some([first, second]) = question.parts() {
            let parts = [self.quotable(&first).await?, self.quotable(&second).await?];
            if let Some(answer) = compose::from_parts(&parts, &self.snapshot.policy) {
                return Ok(Some(answer));
            }
        }
        Ok(compose::reply(&self.quotable(question).await?, &self.snapshot.policy))
    }

    /// The decision, with each of its passages widened to its list or table.
    async fn quotable(&mut self, question: &Question) -> Result<Decision> {
        let (mut decision, ranking) = self.decide(question).await?;
        for judged in decision.passages() {
            judged
                .section
                .widen(Extent::ListOrTable, &ranking.analysis, &self.library.store)
                .await?;
        }
        Ok(decision)
    }

    /// A question that may or may not be a follow-up is tried both ways.
    pub async fn decide(&mut self, question: &Question) -> Result<(Decision, Ranking)> {
        let in_context = self.decide_once(question).await?;
        let is_unclear = question.dependence() == Dependence::Unclear && !self.enter_queue().await?.is_reduced;
        if is_unclear && in_context.0.confidence() < Confidence::Sure {
            let alone = self.decide_once(&question.alone()).await?;
            if alone.0.confidence() > in_context.0.confidence() {
                return Ok(alone);
            }
        }
        Ok(in_context)
    }

    /// The passages that are about the question, whether or not they answer it.
    pub async fn passages(&mut self, question: &Question, limit: usize) -> Result<Option<Answer>> {
        let effort = self.enter_queue().await?;
        let ranking = self.ranked(question, effort).await?;
        let mut answer = Answer::new(Voice::Quoted);
        let Selection { applicable, others } = &ranking.selection;
        for candidate in applicable
            .iter()
            .chain(others)
            .filter(|candidate| candidate.is_relevant)
        {
            if answer.citations.len() < limit
                && let Some(document) = self.confirmer.confirm(&candidate.entry).await
            {
                answer.add_passage(&document, candidate, &self.snapshot.policy);
            }
        }
        Ok(Some(answer).filter(|answer| !answer.citations.is_empty()))
    }

    /// The documents whose passages the search puts first, verified answers among them.
    pub async fn leading_documents(&self, question: &Question, limit: usize) -> Result<Vec<DocumentId>> {
        let scope = self.snapshot.with_verified(&self.scope);
        let analysis = analyse(question, self.library, &scope).await?;
        let hits = retrieve(&analysis, self.library, &scope, self.models.as_ref()).await?;
        Ok(hits.iter().map(|hit| hit.entry.document).unique().take(limit).collect())
    }

    pub async fn finds_anything(&self, question: &Question) -> Result<bool> {
        let analysis = analyse(question, self.library, &self.scope).await?;
        Ok(!retrieve(&analysis, self.library, &self.scope, None).await?.is_empty())
    }

    /// A document that was named by its id, with its passages, if it may be answered from here.
    pub async fn read(&mut self, id: DocumentId) -> Result<Option<(Confirmed, Vec<Passage>)>> {
        let is_included = |source: &String| self.sources.as_ref().is_none_or(|sources| sources.contains(source));
        let Some(found) = self
            .confirmer
            .document(id)
            .await
            .filter(|found| is_included(&found.document.source))
        else {
            return Ok(None);
        };
        let passages = self
            .library
            .store
            .passages_of_version(id, &found.document.content.version)
            .await?;
        Ok(Some((found.clone(), passages)))
    }

    /// For a passage that no search has found.
    pub async fn candidate(
        &self,
        found: &Confirmed,
        position: usize,
        passage: Passage,
        keywords: &Keywords,
    ) -> Result<Candidate> {
        let entry = Arc::new(Entry::new(&found.document, position, passage));
        let mut candidate = Candidate::new(Hit { entry, score: 1.0 }, keywords);
        candidate.validity = self.library.profile_for(&found.document, self.audience).await?.validity;
        Ok(candidate)
    }

    /// Clears the reply. Anything short of a whole answer from a document in force is an outage if some document that has
    /// answered before couldn't be searched. If some have yet to be read, the reply says so.
    pub fn finish(self, answer: Option<Answer>) -> Result<Finding> {
        let is_settled = answer.as_ref().is_some_and(Answer::is_settled);
        let coverage = if is_settled {
            Coverage::Whole
        } else {
            self.scope.coverage
        };
        if let Some(outage) = self.confirmer.outage.filter(|_| !is_settled) {
            return Err(outage);
        }
        if coverage == Coverage::Interrupted || (coverage == Coverage::NeverRead && answer.is_none()) {
            bail!("a source is withheld or a file is still being read: see `citewell doctor`");
        }
        Ok(Finding {
            shown: answer.as_ref().map(Shown::of),
            answer: answer.map(|answer| clear(answer, self.audience)).transpose()?,
            considered: self.considered,
            caveats: Caveats {
                is_incomplete: coverage != Coverage::Whole,
                wrong_language: None,
            },
        })
    }

    /// Waits in the queue, once for all of a question's stages, and says how much work the question may have.
    async fn enter_queue(&mut self) -> Result<Effort> {
        if self.slot.is_none() {
            let refused = |_: &_| metrics::counter!("citewell_overloaded_total").increment(1);
            self.slot = Some(self.queue.enter().await.inspect_err(refused)?);
        }
        let is_under_load = self.slot.as_ref().is_some_and(|slot| slot.is_under_load);
        Ok(if self.library.config().answers.thorough {
            Effort::THOROUGH
        } else if is_under_load && self.models.is_some() {
            Effort::UNDER_LOAD
        } else {
            Effort::USUAL
        })
    }

    /// For while it waits for a language model, which uses none of this machine.
    pub fn leave_queue(&mut self) {
        self.slot = None;
    }

    /// The first three stages.
    pub async fn search(&mut self, question: &Question, limit: usize) -> Result<(Analysis, Selection)> {
        let began = Instant::now();
        let analysis = analyse(question, self.library, &self.scope).await?;
        let mut hits = retrieve(&analysis, self.library, &self.scope, self.models.as_ref()).await?;
        self.confirm_variants(&mut hits, limit).await?;
        let entries = hits.iter().map(|hit| &*hit.entry).collect();
        let versions = self.library.versions(entries, self.audience, &self.scope).await?;
        add_versions_in_force(&mut hits, &versions, &analysis, self.library, &self.scope).await?;
        let selection = select(hits, &versions, &analysis, self.choice.as_ref(), limit);
        record_time("retrieve", began);
        Ok((analysis, selection))
    }

    /// Variants show in each other's replies, so one that the audience may no longer read must go before they are compared.
    async fn confirm_variants(&mut self, hits: &mut Vec<Hit>, limit: usize) -> Result<()> {
        let labelled = variants::labels(hits, limit);
        let titles = hits
            .iter()
            .filter(|hit| labelled.contains_key(&hit.entry.document))
            .map(|hit| hit.entry.title.clone())
            .collect_vec();
        let mut gone = Vec::new();
        for hit in hits.iter().take(limit).filter(|hit| titles.contains(&hit.entry.title)) {
            if self.confirmer.require(&hit.entry).await?.is_none() {
                gone.push(hit.entry.document);
            }
        }
        hits.retain(|hit| !gone.contains(&hit.entry.document));
        Ok(())
    }

    async fn ranked(&mut self, question: &Question, effort: Effort) -> Result<Ranking> {
        let (analysis, mut selection) = self.search(question, effort.ranked).await?;
        let began = Instant::now();
        let best = selection.applicable.first().or(selection.others.first());
        let scorer = Scorer::choose(self.models.as_ref(), best);
        rank::rank(&mut selection.applicable, &analysis, &scorer).await?;
        rank::rank(&mut selection.others, &analysis, &scorer).await?;
        record_time("rank", began);
        let best = selection.applicable.first().or(selection.others.first());
        Ok(Ranking {
            method: Method::choose(scorer, self.library.judge(), &analysis, best),
            analysis,
            selection,
        })
    }

    async fn decide_once(&mut self, question: &Question) -> Result<(Decision, Ranking)> {
        let effort = self.enter_queue().await?;
        let mut ranking = self.ranked(question, effort).await?;
        let Ranking {
            analysis,
            method,
            selection,
        } = &mut ranking;

        let began = Instant::now();
        let confirmer = &mut self.confirmer;
        let mut decision =
            Decision::of(judge::best(&mut selection.applicable, analysis, method, confirmer, effort).await?);
        // A version that isn't in force may answer only once those in force have been given every chance.
        let may_fall_back = !effort.is_reduced || selection.applicable.is_empty();
        if decision.confidence() < Confidence::Sure && !selection.others.is_empty() && may_fall_back {
            let others = Decision::of(judge::best(&mut selection.others, analysis, method, confirmer, effort).await?);
            decision = fallback::combine(decision, others, &selection.applicable, analysis, method, confirmer).await?;
        } else if let Decision::Answer(answers) = &mut decision
            && let Some(best) = answers.first()
        {
            let rivals = variants::rivals(best, &selection.applicable, analysis, method, confirmer).await?;
            // Asked about Italy, the other countries' answers are only close.
            let is_variant = best.candidate.variant.is_some() || !rivals.is_empty();
            let is_about_another = is_variant && analysis.names & !best.candidate.keywords() != 0;
            answers.extend(rivals);
            if is_about_another {
                decision = Decision::closest(std::mem::take(answers));
            }
        }
        record_time("judge", began);
        self.considered
            .extend(selection.applicable.iter().chain(&selection.others).cloned());
        Ok((decision, ranking))
    }
}

fn record_time(stage: &'static str, began: Instant) {
    metrics::histogram!("citewell_stage_seconds", "stage" => stage).record(began.elapsed());
}
