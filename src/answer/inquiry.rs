//! The work on one question for one audience: retrieve, rank, confirm with the store, and quote.

use std::{collections::HashMap, sync::Arc, time::Instant};

use anyhow::{Result, anyhow};
use futures_util::future::try_join_all;
use tokio::sync::Semaphore;

use super::{
    Answer, Answerer, Candidate, Finding, Question, Voice,
    candidate::has_figure,
    keywords::Keywords,
    quote::{Breadth, Quote},
    rank,
    retrieve::retrieve,
};
use crate::{
    access::{Audience, clear, decide},
    id::DocumentId,
    models::{Models, Pair},
    source::{Confirmed, Library, Scope, View},
    text::Language,
};

const MAX_WORDS: usize = 112;
/// Kept free for a sentence of the runner-up, when its logit is within `CLOSE` of the best.
const RUNNER_UP_WORDS: usize = 35;
const CLOSE: f32 = 7.0;
/// When no sentence has even this share of the question, the words can't tell which one answers it.
const TELLING_SHARE: f32 = 0.15;

pub struct Inquiry<'a> {
    pub library: &'a Library,
    pub audience: &'a Audience,
    pub view: Arc<View>,
    pub models: Option<Arc<Models>>,
    pub considered: Vec<Candidate>,
    searches: &'a Semaphore,
    scope: Scope,
    confirmed: HashMap<DocumentId, Option<Confirmed>>,
    /// Why something that might have answered couldn't be looked at.
    outage: Option<anyhow::Error>,
}

impl<'a> Inquiry<'a> {
    pub fn new(Answerer { library, searches, .. }: &'a Answerer, audience: &'a Audience) -> Self {
        let view = library.view();
        let scope = view.scope(audience);
        let outage = scope.is_partial.then(|| anyhow!("a source is withheld: see `citewell doctor`"));
        Self {
            library,
            audience,
            view,
            models: library.models(),
            considered: vec![],
            searches,
            scope,
            confirmed: HashMap::new(),
            outage,
        }
    }

    pub fn conclude(self, answer: Option<Answer>) -> Result<Finding> {
        let answer = answer.map(|answer| clear(answer, self.audience)).transpose()?;
        match self.outage {
            Some(outage) if answer.is_none() => Err(outage),
            _ => Ok(Finding { answer, considered: self.considered }),
        }
    }

    /// The candidate's document, if the store still has that version and the audience may still read it.
    pub async fn confirm(&mut self, candidate: &Candidate) -> Option<Confirmed> {
        let entry = &candidate.entry;
        if !self.confirmed.contains_key(&entry.document) {
            let confirmed = self.library.confirm(entry.document, None).await.unwrap_or_else(|outage| {
                tracing::warn!(document = %entry.document, fault = format!("{outage:#}"), "a document is withheld");
                self.outage = Some(outage);
                None
            });
            self.confirmed
                .insert(entry.document, confirmed.filter(|found| decide(&found.protection, self.audience).is_ok()));
        }
        self.confirmed.get(&entry.document)?.clone().filter(|found| found.document.content.version == entry.version)
    }

    pub async fn finds_anything(&self, question: &Question) -> Result<bool> {
        Ok(!retrieve(self.library, &self.scope, None, question).await?.1.is_empty())
    }

    async fn ranked(&mut self, question: &Question, thorough: bool) -> Result<(Keywords, Vec<Candidate>)> {
        let _turn = self.searches.acquire().await?;
        let began = Instant::now();
        let (keywords, mut candidates) = retrieve(self.library, &self.scope, self.models.as_ref(), question).await?;
        metrics::histogram!("citewell_stage_seconds", "stage" => "retrieve").record(began.elapsed());
        let began = Instant::now();
        match candidates.first().and_then(|best| self.judge_of(best)) {
            Some(models) => rank::by_model(&mut candidates, &keywords, question, models, thorough).await?,
            None => rank::by_words(&mut candidates, &keywords),
        }
        metrics::histogram!("citewell_stage_seconds", "stage" => "rank").record(began.elapsed());
        self.considered.extend(candidates.iter().cloned());
        Ok((keywords, candidates))
    }

    /// The English models are confidently wrong about other languages, so those are judged by their words.
    fn judge_of(&self, candidate: &Candidate) -> Option<&Arc<Models>> {
        self.models
            .as_ref()
            .filter(|models| models.pair() == Pair::Multilingual || candidate.entry.language == Language::English)
    }

    pub async fn passages(&mut self, question: &Question, limit: usize) -> Result<Option<Answer>> {
        let mut answer = Answer::new(Voice::Quoted);
        for candidate in self.ranked(question, true).await?.1.iter().filter(|candidate| candidate.answers) {
            if answer.citations.len() < limit
                && let Some(document) = self.confirm(candidate).await
            {
                answer.add_passage(&document, &candidate.entry.passage, &self.view.policy);
            }
        }
        Ok(Some(answer).filter(|answer| !answer.citations.is_empty()))
    }

    /// The answer in the documents' own words.
    pub async fn quote(&mut self, question: &Question) -> Result<Option<Answer>> {
        let mut quotes = Vec::new();

        for part in question.parts().iter().flatten() {
            quotes.extend(self.quotes(part, MAX_WORDS / 2).await?);
        }

        if quotes.len() < 2 {
            let whole = self.quotes(question, MAX_WORDS).await?;
            quotes = if whole.is_empty() { quotes } else { whole };
        }
        let mut answer = Answer::new(Voice::Quoted);
        for quote in merged(quotes) {
            if let Some(document) = self.confirm(&quote.0.candidate).await {
                answer.add_quote(&document, &quote.0, &quote.1, &self.view.policy);
            }
        }
        Ok(Some(answer).filter(|answer| !answer.citations.is_empty()))
    }

    /// The best passage's, and another where the question asks for two things and that has only one.
    async fn quotes(&mut self, question: &Question, max_words: usize) -> Result<Vec<Quote>> {
        let (keywords, candidates) = self.ranked(question, self.library.config.answers.thorough).await?;
        let Some(best) = self.first_confirmed(candidates.iter().filter(|candidate| candidate.answers)).await else {
            return Ok(vec![]);
        };
        let scores = self.sentence_scores(best, &keywords).await?;
        let breadth = Quote::breadth_for(best, &keywords, &scores);
        let first = Quote::new(best.clone(), &scores, breadth, max_words);

        let missing = keywords.own & !(best.context | best.sentences.get(first.key).copied().unwrap_or(0));
        let other_half = |candidate: &Candidate| {
            let fits = candidate.fits(&keywords).into_iter().zip(&candidate.sentences);
            let fills = |(fit, &sentence): (f32, &u64)| {
                Some(keywords.share(sentence, missing))
                    .filter(|&share| share >= 0.4 && fit >= 0.45)
                    .map_or(0.0, |share| share + fit)
            };
            fits.map(fills).collect::<Vec<_>>()
        };
        let top = |candidate: &Candidate| other_half(candidate).into_iter().fold(0.0, f32::max);
        let mut fillers: Vec<_> =
            candidates.iter().filter(|candidate| question.has_conjunction() && top(candidate) > 0.0).collect();
        fillers.sort_by(|a, b| top(b).total_cmp(&top(a)));
        if let Some(filler) = self.first_confirmed(fillers.into_iter()).await {
            let second = Quote::new(filler.clone(), &other_half(filler), Breadth::Needed, max_words / 3);
            return Ok(vec![
                Quote::new(best.clone(), &scores, breadth, max_words.saturating_sub(second.words())),
                second,
            ]);
        }
        // Where no sentence stands out, the runner-up may have the answer. From the same document it can't raise the label.
        let is_close = |other: &&Candidate| match best.relevance.zip(other.relevance) {
            Some((own, others)) => own - others < CLOSE,
            None => other.found >= best.found * 0.7,
        };
        let others = candidates
            .iter()
            .filter(|other| other.answers && other.entry != best.entry && other.entry.document == best.entry.document);
        let Some(other) = others.take(1).find(is_close).filter(|_| breadth == Breadth::Passage) else {
            return Ok(vec![first]);
        };
        let fits = other.fits(&keywords);
        let reserved = Quote::new(other.clone(), &fits, Breadth::Needed, 0).words().min(RUNNER_UP_WORDS);
        let first = Quote::new(best.clone(), &scores, breadth, max_words.saturating_sub(reserved));
        let left = (max_words + 8).saturating_sub(first.words());
        let second = Quote::new(
            other.clone(),
            &fits,
            if keywords.seeks_fact { Breadth::Needed } else { Breadth::Passage },
            left.saturating_sub(20),
        );
        Ok([first].into_iter().chain(Some(second.in_support()).filter(|second| second.words() <= left)).collect())
    }

    async fn first_confirmed<'c>(&mut self, candidates: impl Iterator<Item = &'c Candidate>) -> Option<&'c Candidate> {
        for candidate in candidates {
            if self.confirm(candidate).await.is_some() {
                return Some(candidate);
            }
        }
        None
    }

    /// By their words where those tell the sentences apart, and otherwise by the reranker.
    async fn sentence_scores(&self, candidate: &Candidate, keywords: &Keywords) -> Result<Vec<f32>> {
        let mut scores = candidate.fits(keywords);
        let sentences = &candidate.entry.passage.sentences;
        for ((score, &mask), sentence) in scores.iter_mut().zip(&candidate.sentences).zip(sentences) {
            let gives_figure = keywords.seeks_figure && has_figure(&sentence.text);
            *score += if *score > 0.0 {
                0.2 * keywords.share(mask, keywords.subject) + 0.15 * f32::from(gives_figure)
            } else {
                0.0
            };
        }
        let by_words = candidate
            .sentences
            .iter()
            .map(|&mask| keywords.share(mask & !candidate.context, keywords.own))
            .fold(0.0, f32::max);
        let is_unclear = by_words < TELLING_SHARE
            && (2..=10).contains(&sentences.len())
            && !candidate.about_siblings.contains(&true);
        if let Some(models) = self.judge_of(candidate).filter(|_| is_unclear) {
            let logits = try_join_all(
                sentences.iter().map(|sentence| models.relevance(keywords.wording.clone(), sentence.text.clone())),
            )
            .await?;
            let best = logits.iter().copied().fold(f32::MIN, f32::max);
            scores.iter_mut().zip(logits).for_each(|(score, logit)| *score += ((logit - best) / 3.0).exp());
        }
        Ok(scores)
    }
}

/// Quotes from one passage become one, with all their key sentences.
fn merged(quotes: Vec<Quote>) -> Vec<(Quote, Vec<usize>)> {
    let mut merged: Vec<(Quote, Vec<usize>)> = Vec::new();
    for quote in quotes {
        match merged.iter_mut().find(|(known, _)| known.candidate.entry == quote.candidate.entry) {
            Some((known, keys)) => {
                keys.extend(quote.answers.then_some(quote.key));
                known.sentences.extend(quote.sentences);
            }
            None => {
                let keys = quote.answers.then_some(quote.key).into_iter().collect();
                merged.push((quote, keys));
            }
        }
    }
    merged
}
