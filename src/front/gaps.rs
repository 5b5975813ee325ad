//! The questions that got no answer: grouped for the operator, and closed when the documents come to answer them.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashMap},
    sync::Arc,
    time::Duration,
};

use anyhow::Result;
use citewell_core::{
    access::{Audience, Person},
    text,
};
use itertools::Itertools;
use jiff::Timestamp;
use tokio::{
    sync::watch,
    time::{Instant, sleep},
};

use super::operator;
use crate::{
    answer::{Answerer, Question, stemmed_content_words},
    chat::HISTORY,
    store::{EarlierQuestion, Gaps, Revision, Settings, UnansweredQuestion},
};

pub const LATEST_QUESTIONS: i64 = 5000;
const CHECK_EVERY: Duration = Duration::from_secs(5);
/// The setting that says up to when the documents' changes have been tried on the gaps.
const CHECKED: &str = "gaps checked";
/// After asking a gap's question again, the task sleeps this many times as long as the asking took.
const REST: u32 = 4;

/// Questions that are about the same thing, newest first.
pub struct Gap(pub Vec<UnansweredQuestion>);

impl Gap {
    /// The latest asking of each wording, the commonest first.
    pub fn wordings(&self) -> Vec<&UnansweredQuestion> {
        let counts = self.0.iter().counts_by(|asked| &asked.question);
        let distinct = self.0.iter().unique_by(|asked| &asked.question);
        distinct
            .sorted_by_key(|asked| Reverse(counts.get(&asked.question)))
            .collect()
    }

    pub fn people(&self) -> usize {
        self.0.iter().unique_by(|asked| asked.asker).count()
    }
}

/// Groups questions into gaps. The gap that the most people have met comes first.
pub async fn grouped(questions: Vec<UnansweredQuestion>) -> Result<Vec<Gap>> {
    Ok(tokio::task::spawn_blocking(|| group(questions)).await?)
}

/// The earlier question that a follow-up needs, and no other that its asker has put.
pub async fn antecedent(gaps: &Gaps, entry: &str, question: &str) -> Result<Option<EarlierQuestion>> {
    if !Question::may_follow_up(question) {
        return Ok(None);
    }
    let earlier = gaps.asked_before(entry, HISTORY).await?;
    let question = Question::new(
        question,
        earlier.iter().map(|earlier| earlier.question.clone()).collect(),
    )
    .without_commands();
    let subject = question.antecedent();
    Ok(earlier
        .into_iter()
        .rfind(|earlier| subject.is_some_and(|subject| earlier.question.ends_with(subject))))
}

/// A question joins a group whose first question has all of its words, or the other way round, with at most one more.
/// Where each has a word of its own, as with two kinds of leave, they need two answers.
fn group(questions: Vec<UnansweredQuestion>) -> Vec<Gap> {
    let mut gaps = Vec::<Gap>::new();
    let mut by_subject = HashMap::<BTreeSet<String>, usize>::new();
    let mut by_part = HashMap::<BTreeSet<String>, usize>::new();
    for asked in questions
        .into_iter()
        .filter(|asked| !Question::is_command(&asked.question))
    {
        let mut stems: BTreeSet<_> = stemmed_content_words(&asked.question)
            .into_iter()
            .map(|(_, stem)| stem)
            .collect();
        if stems.len() < 2 {
            stems.insert(if stems.is_empty() {
                text::fold(&asked.question)
            } else {
                String::new()
            });
        }
        let parts = stems.iter().filter(|_| (3..=12).contains(&stems.len()));
        let parts = parts
            .map(|left_out| &stems - &BTreeSet::from([left_out.clone()]))
            .collect_vec();
        let known = by_subject
            .get(&stems)
            .or(by_part.get(&stems))
            .or(parts.iter().find_map(|part| by_subject.get(part)));
        match known.and_then(|index| gaps.get_mut(*index)) {
            Some(gap) => gap.0.push(asked),
            None => {
                by_part.extend(parts.into_iter().map(|part| (part, gaps.len())));
                by_subject.insert(stems, gaps.len());
                gaps.push(Gap(vec![asked]));
            }
        }
    }
    gaps.sort_by_cached_key(|gap| Reverse((gap.people(), gap.0.len())));
    gaps
}

/// Whenever documents have changed, asks the open questions again as their askers, for ever.
pub async fn keep_closing(answerer: Arc<Answerer>, gaps: Gaps, settings: Settings, mut ready: watch::Receiver<bool>) {
    ready.wait_for(|ready| *ready).await.ok();
    let mut checked = Revision::default();
    loop {
        sleep(CHECK_EVERY).await;
        let pass = async {
            let latest = answerer.library.documents.revision().await?;
            if latest != checked {
                Box::pin(close_answered(&answerer, &gaps, &settings)).await?;
            }
            anyhow::Ok(latest)
        };
        match pass.await {
            Ok(latest) => checked = latest,
            Err(error) => {
                tracing::warn!(error = format!("{error:#}"), "the gaps can't be tried again");
                sleep(CHECK_EVERY * 12).await;
            }
        }
    }
}

async fn close_answered(answerer: &Answerer, gaps: &Gaps, settings: &Settings) -> Result<()> {
    let library = &answerer.library;
    let began = Timestamp::now();
    library.refresh().await?;
    let checked = settings
        .setting(CHECKED)
        .await?
        .and_then(|time| time.parse().ok())
        .unwrap_or_default();
    let last_change = library.documents.last_change().await?;
    let open = gaps.unanswered(LATEST_QUESTIONS).await?;
    for asked in open.into_iter().filter(|asked| asked.at.max(checked) < last_change) {
        while citewell_models::is_answering() {
            sleep(CHECK_EVERY).await;
        }
        let started = Instant::now();
        let earlier = gaps.asked_before(&asked.entry, HISTORY).await?.into_iter();
        let question = Question::new(&asked.question, earlier.map(|earlier| earlier.question).collect());
        let asker = async {
            Ok(Audience::alone(match asked.asker {
                Some(id) => operator::person(library, &id.to_string(), library.snapshot().detail).await?,
                None => Person::Unknown(None),
            }))
        };
        if answerer.has_new_answer(&question, asked.at.max(checked), asker).await? {
            gaps.close_gaps(&[asked.entry]).await?;
        }
        sleep(started.elapsed() * REST).await;
    }
    // A document is saved a moment before the search finds it.
    settings
        .set(CHECKED, &(began - jiff::SignedDuration::from_secs(30)).to_string())
        .await
}
