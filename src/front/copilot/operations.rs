//! The three operations, defined once. The MCP tools, the OpenAPI file and the plugin manifests all come from here.

use std::time::{Duration, Instant};

use citewell_core::{
    access::{Audience, decide},
    id::TurnId,
    text,
};
use serde_json::{Map, Value, json};

use super::{Copilot, caller::Caller, results};
use crate::{
    answer::{AskError, CitedDocument, Finding, Question},
    purview::{Asked, Screening},
    store::{Front, NewEntry, Outcome},
};

/// Copilot gives up after 45 s.
const DEADLINE: Duration = Duration::from_secs(40);

pub struct Operation {
    pub name: &'static str,
    pub title: &'static str,
    pub description: &'static str,
    pub(super) path: &'static str,
    /// Name and description. Each is a required string.
    parameters: &'static [(&'static str, &'static str)],
    action: Action,
}

#[derive(Clone, Copy, PartialEq)]
enum Action {
    Search,
    Ask,
    Report,
}

pub static OPERATIONS: [Operation; 3] = [
    Operation {
        name: "search_documents",
        title: "Search documents",
        description: "Find passages in the organisation's documents that the signed-in user may read, with their sensitivity labels.",
        path: "/api/v1/search",
        parameters: &[("query", "What to look for, in the words that a document would use.")],
        action: Action::Search,
    },
    Operation {
        name: "ask_question",
        title: "Ask a question",
        description: "Get a short, cited answer from the organisation's documents that the signed-in user may read. It also calculates over spreadsheets, lists documents, compares, and says what changed between versions.",
        path: "/api/v1/ask",
        parameters: &[(
            "question",
            "A question that can be understood without the conversation before it.",
        )],
        action: Action::Ask,
    },
    Operation {
        name: "report_problem",
        title: "Report a problem",
        description: "Send your comment about this document, with your name, to the people who run Citewell in your organisation.",
        path: "/api/v1/reports",
        parameters: &[
            ("document", "The `document` id of a result, copied exactly."),
            (
                "comment",
                "What is wrong, outdated or unclear, in the user's own words.",
            ),
        ],
        action: Action::Report,
    },
];

#[derive(Debug, thiserror::Error)]
pub enum CallError {
    #[error("`{0}` must be a text of 1 to {max} characters.", max = Question::MAX_CHARACTERS)]
    BadArgument(&'static str),
    /// The same for a document that doesn't exist and one that the caller may not read.
    #[error("There is no such document. Use the `document` id of a search result.")]
    NoSuchDocument,
    #[error("Too many requests. Wait a moment, then try again.")]
    TooFast,
    #[error("Citewell can't answer right now, because a service that it relies on is unavailable. Try again shortly.")]
    Outage,
}

impl From<anyhow::Error> for CallError {
    fn from(error: anyhow::Error) -> Self {
        metrics::counter!("citewell_turns_total", "outcome" => Outcome::Outage.to_string()).increment(1);
        tracing::error!(error = format!("{error:#}"), "a Copilot request can't be answered");
        Self::Outage
    }
}

impl From<AskError> for CallError {
    fn from(error: AskError) -> Self {
        match error {
            AskError::Outage(error) => error.into(),
            AskError::Overloaded(_) => {
                metrics::counter!("citewell_turns_total", "outcome" => Outcome::Outage.to_string()).increment(1);
                Self::TooFast
            }
        }
    }
}

impl Operation {
    /// Copilot asks the user before it calls an operation that writes.
    pub fn writes(&self) -> bool {
        self.action == Action::Report
    }

    pub fn input_schema(&self) -> Value {
        let property = |(name, description): &(&str, &str)| {
            (
                (*name).to_owned(),
                json!({ "type": "string", "description": description }),
            )
        };
        let required: Vec<_> = self.parameters.iter().map(|(name, _)| name).collect();
        json!({ "type": "object", "properties": self.parameters.iter().map(property).collect::<Map<_, _>>(), "required": required })
    }

    /// As MCP lists it, and as the plugin manifest pins it.
    pub fn tool(&self) -> Value {
        json!({
            "name": self.name, "title": self.title, "description": self.description, "inputSchema": self.input_schema(),
            "annotations": { "readOnlyHint": !self.writes() },
        })
    }
}

impl Copilot {
    pub(super) async fn call(
        &self,
        operation: &Operation,
        arguments: &Value,
        caller: &Caller,
        front: Front,
    ) -> Result<Value, CallError> {
        let argument = |name: &'static str| {
            let value = arguments.get(name).and_then(Value::as_str).map(text::tidy);
            value
                .filter(|value| !value.is_empty() && !Question::is_too_long(value))
                .ok_or(CallError::BadArgument(name))
        };
        for (name, _) in operation.parameters {
            argument(name)?;
        }
        self.callers.check_key(&caller.id()).map_err(|_| CallError::TooFast)?;
        let deadline = tokio::time::Instant::now() + DEADLINE;
        let perform = async {
            self.ready
                .clone()
                .wait_for(|ready| *ready)
                .await
                .map_err(|_| CallError::Outage)?;
            match operation.action {
                Action::Search => {
                    self.look_up(Action::Search, &argument("query")?, caller, front, deadline)
                        .await
                }
                Action::Ask => {
                    self.look_up(Action::Ask, &argument("question")?, caller, front, deadline)
                        .await
                }
                Action::Report => self.report(caller, &argument("document")?, &argument("comment")?).await,
            }
        };
        tokio::time::timeout_at(deadline, Box::pin(perform))
            .await
            .unwrap_or(Err(CallError::Outage))
    }

    async fn audience(&self, caller: &Caller) -> anyhow::Result<Audience> {
        let library = &self.answerer.library;
        Ok(Audience::alone(
            library
                .tenant()?
                .directory
                .person(caller.id(), library.snapshot().detail)
                .await?,
        ))
    }

    async fn look_up(
        &self,
        action: Action,
        text: &str,
        caller: &Caller,
        front: Front,
        deadline: tokio::time::Instant,
    ) -> Result<Value, CallError> {
        let began = Instant::now();
        let thread = TurnId::now().to_string();
        let asked = Asked {
            id: thread.clone(),
            thread: &thread,
            person: Some(caller.id()),
            text,
        };
        let screening = self.purview.screen(asked).await;
        if !screening.lets_through() {
            return self.refuse(screening, caller, front).await;
        }
        let audience = self.audience(caller).await?;
        let question = Question::new(text, vec![]);
        let Finding { answer, caveats, .. } = match action {
            Action::Search => {
                self.answerer
                    .search(&question, &audience, results::MAX_PASSAGES)
                    .await?
            }
            _ => self.answerer.ask(&question, &audience, Some(deadline)).await?,
        };
        let outcome = match &answer {
            Some(answer) if answer.is_sure() => Outcome::Private,
            Some(_) => Outcome::Closest,
            None => Outcome::NoAnswer,
        };
        let reply = results::render(
            answer.as_ref(),
            caveats,
            screening == Screening::Warned,
            action == Action::Ask,
        );
        let mut entry = NewEntry {
            took: began.elapsed(),
            question: Some(question.text),
            reply: Some(results::as_text(&reply)),
            purview_thread: self.purview.is_enabled().then_some(thread),
            ..NewEntry::new(front, outcome, Some(caller.id()))
        };
        entry.record.documents = answer.iter().flat_map(|answer| answer.records()).collect();
        entry
            .record
            .reasons
            .push("only what the caller may read was searched".into());
        entry.record.reasons.extend(screening.reason().map(String::from));
        self.people
            .note_names(caller.name.clone().map(|name| (caller.id().to_string(), name)))
            .await?;
        self.audit_log.record(&entry).await?;
        metrics::counter!("citewell_turns_total", "outcome" => outcome.to_string()).increment(1);
        Ok(reply)
    }

    async fn refuse(&self, screening: Screening, caller: &Caller, front: Front) -> Result<Value, CallError> {
        let outcome = if screening == Screening::Failed {
            Outcome::Outage
        } else {
            Outcome::Blocked
        };
        let reason = screening.reason().unwrap_or_default().to_owned();
        self.audit_log
            .record(&NewEntry::of_action(front, outcome, Some(caller.id()), reason))
            .await?;
        metrics::counter!("citewell_turns_total", "outcome" => outcome.to_string()).increment(1);
        (outcome == Outcome::Blocked)
            .then(results::blocked)
            .ok_or(CallError::Outage)
    }

    /// Copilot's confirmation is no authorisation, so the caller's access is checked here.
    async fn report(&self, caller: &Caller, document: &str, comment: &str) -> Result<Value, CallError> {
        let library = &self.answerer.library;
        let audience = self.audience(caller).await?;
        let confirmed = library
            .confirm(document.parse().map_err(|_| CallError::NoSuchDocument)?, None)
            .await
            .ok()
            .flatten();
        let confirmed = confirmed
            .filter(|found| decide(&found.protection, &audience).is_ok())
            .ok_or(CallError::NoSuchDocument)?;
        self.votes
            .report_problem(
                caller.id(),
                CitedDocument::new(&confirmed, &library.snapshot().policy).record(),
                comment,
            )
            .await?;
        Ok(json!({ "outcome": "reported" }))
    }
}
