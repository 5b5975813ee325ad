//! What is to be said to one audience.

use std::time::Duration;

use citewell_core::access::Cleared;
use tokio::time::{Instant, timeout_at};

use super::{
    card::{Card, RoomCard},
    resolved::Resolved,
};
use crate::{
    answer::{Answer, Answerer, AskError, Caveats, Question, Shown},
    chat::wording::phrases::Phrase,
    purview::Screening,
};

/// Past this, which includes finding the audience, the asker is told of an outage.
const ANSWER_TIME: Duration = Duration::from_secs(55);

#[derive(Clone)]
pub enum Body {
    /// An answer, or closest passages.
    Answer(Cleared<Answer>),
    Nothing,
    Outage,
    /// Nothing was searched, since too many questions are waiting.
    Busy,
    Phrase(Phrase),
    /// For one person, with nothing in it that isn't their own.
    Card(Card),
    RoomCard(Cleared<RoomCard>),
}

impl Body {
    pub fn is_sure_answer(&self) -> bool {
        matches!(self, Self::Answer(answer) if answer.is_sure())
    }
}

#[derive(Clone)]
pub struct Reply {
    pub body: Body,
    /// Absent for a phrase that anyone may see.
    pub resolved: Option<Resolved>,
    pub question: Option<Question>,
    /// Comes before an answer that nobody has just asked for.
    pub lead: Option<Phrase>,
    pub caveats: Caveats,
    pub screening: Screening,
    pub shown: Option<Shown>,
    /// For the audit.
    pub reasons: Vec<String>,
    pub cleared_at: Instant,
}

impl Reply {
    pub fn phrase(phrase: Phrase) -> Self {
        Self {
            body: Body::Phrase(phrase),
            resolved: None,
            question: None,
            lead: None,
            caveats: Caveats::default(),
            screening: Screening::Allowed,
            shown: None,
            reasons: vec![],
            cleared_at: Instant::now(),
        }
    }

    pub fn card(card: Card) -> Self {
        Self {
            body: Body::Card(card),
            ..Self::phrase(Phrase::AskExpert)
        }
    }

    /// Answers from the documents that all of the audience may read.
    pub async fn prepare(answerer: &Answerer, question: &Question, audience: impl Future<Output = Resolved>) -> Self {
        let deadline = Instant::now() + ANSWER_TIME;
        let resolved = audience.await;
        let cleared_at = Instant::now();
        let asked = timeout_at(
            deadline,
            Box::pin(answerer.ask(question, &resolved.audience, Some(deadline))),
        )
        .await;
        let asked = asked.map_err(|late| AskError::Outage(late.into())).flatten();
        let caveats = asked.as_ref().map(|finding| finding.caveats).unwrap_or_default();
        let shown = asked.as_ref().ok().and_then(|finding| finding.shown.clone());
        let (body, reason) = match asked.map(|finding| finding.answer) {
            Ok(Some(answer)) if answer.is_sure() || !resolved.is_degraded => {
                (Body::Answer(answer), "everyone who could see it may read every source")
            }
            Ok(None) if !resolved.is_degraded => (Body::Nothing, "no source that everyone there may read answers it"),
            Ok(_) => (Body::Outage, "only documents for anyone could be searched"),
            Err(AskError::Overloaded(_)) => (Body::Busy, "too many questions were waiting"),
            Err(AskError::Outage(error)) => {
                tracing::error!(error = format!("{error:#}"), "the question can't be answered");
                (Body::Outage, "the documents couldn't all be searched")
            }
        };
        let mut reasons = vec![reason.to_owned()];
        reasons.extend(resolved.problems.clone());
        reasons.extend(
            caveats
                .fallback
                .map(|cause| format!("the local engine answered in the language model's place: {cause}")),
        );
        Self {
            body,
            resolved: Some(resolved),
            question: Some(question.clone()),
            lead: None,
            caveats,
            screening: Screening::Allowed,
            shown,
            reasons,
            cleared_at,
        }
    }
}
