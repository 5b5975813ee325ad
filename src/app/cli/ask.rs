//! `citewell ask`

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Result, bail, ensure};
use citewell_core::{
    access::{Audience, Cleared, Person},
    document::Status,
    label::Label,
    text::tidy,
};
use futures_util::{StreamExt, TryStreamExt, stream};
use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    answer::{Answer, Answerer, Citation, CitedDocument, Finding, Question},
    app::{
        AppState,
        eval::{Case, read_cases},
    },
    chat::{Phrase, Phrases, Writer, small_talk},
    config::{Config, ConfigError},
    front::operator,
    ingest::StateLock,
    library::Library,
    store::{AuditLog, Front, NewEntry, Outcome},
};

#[derive(clap::Args)]
pub struct Ask {
    /// Ask as this person, by object id or user principal name. Otherwise every document may answer
    #[arg(long = "as", value_name = "USER")]
    user: Option<String>,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
    /// Answer each line of {"question", "history"} in this file with a line of JSON
    #[arg(long, value_name = "FILE", conflicts_with = "question")]
    batch: Option<PathBuf>,
    #[arg(required_unless_present = "batch")]
    question: Vec<String>,
}

impl Ask {
    pub async fn run(self, config: Config) -> Result<()> {
        let question = self.question.join(" ");
        let cases = match &self.batch {
            Some(file) => cases_in(file)?,
            None if question.trim().is_empty() || Question::is_too_long(&question) => {
                bail!(ConfigError(format!(
                    "a question must have 1 to {} characters",
                    Question::MAX_CHARACTERS
                )))
            }
            None => vec![Case {
                question,
                ..Case::default()
            }],
        };
        let asker = Asker::new(config, self.user.as_deref()).await?;
        let words = Phrases::english();
        let config = asker.answerer.library.config();
        let writer = || Writer::plain(&words).speaking_as(config.bot.identity("en"));
        let reply = async |case: &Case| match small_talk(&case.question) {
            Some(phrase) => anyhow::Ok((None, writer().phrase(phrase), writer())),
            None => {
                let finding = asker.ask(case).await?;
                let writer = writer().noting(finding.caveats);
                Ok((finding.answer, writer.nothing(Phrase::NoAnswer), writer))
            }
        };
        let mut replies = stream::iter(&cases).map(reply).buffered(citewell_models::cores());
        while let Some((answer, otherwise, writer)) = replies.try_next().await? {
            match answer {
                _ if self.json || self.batch.is_some() => say!("{}", as_json(answer.as_ref(), &otherwise, &writer)),
                Some(answer) => say!("{}", as_text(&answer, &writer)),
                None => say!("{otherwise}"),
            }
        }
        Ok(())
    }
}

pub fn cases_in(file: &Path) -> Result<Vec<Case>, ConfigError> {
    read_cases(&super::read(file)?).map_err(|error| ConfigError(format!("{}: {error:#}", file.display())))
}

/// Asks as the operator or in someone's place, and leaves a record of each question.
pub struct Asker {
    answerer: Arc<Answerer>,
    audit_log: AuditLog,
    audience: Audience,
    capacity: String,
}

impl Asker {
    pub async fn new(config: Config, user: Option<&str>) -> Result<Self> {
        let (app, _) = synced_state(config).await?;
        let judge = app.loader.load_judge().await;
        judge.unwrap_or_else(|error| eprintln!("warning: {error:#}"));
        let person = match user {
            Some(user) => operator::person(&app.library, user, app.library.snapshot().detail).await?,
            None => Person::Operator,
        };
        let capacity = person.id().map_or_else(
            || "asked by the operator".into(),
            |id| format!("asked by the operator as {id}"),
        );
        Ok(Self {
            answerer: app.answerer(),
            audit_log: app.store.audit_log,
            audience: Audience::alone(person),
            capacity,
        })
    }

    pub async fn ask(&self, case: &Case) -> Result<Finding> {
        let question = case.to_question();
        let finding = self.answerer.ask(&question, &self.audience, None).await?;
        let mut entry = NewEntry {
            question: Some(question.text),
            reply: finding
                .answer
                .as_ref()
                .map(|answer| Writer::plain(&Phrases::english()).reply(answer)),
            ..NewEntry::of_action(Front::Cli, Outcome::Operator, None, self.capacity.clone())
        };
        entry.record.documents = finding.answer.iter().flat_map(|answer| answer.records()).collect();
        self.audit_log.record(&entry).await?;
        Ok(finding)
    }

    pub fn library(&self) -> &Library {
        &self.answerer.library
    }
}

/// Brings the index up to date and loads its models. False if another process is keeping it.
pub async fn synced_state(config: Config) -> Result<(AppState, bool)> {
    let lock = StateLock::take(&config)?;
    let app = AppState::open(config, None).await?;
    let report = match lock {
        Some(lock) => app.sync_folders(lock).await?,
        None => None,
    };
    if let Some(Err(error)) = report.as_ref().map(super::index::every_source_synced) {
        eprintln!("{error}");
    }
    let is_empty = app.library.snapshot().classes.is_empty() && app.library.is_unsynced().await?;
    ensure!(
        app.library.has_index().await? && !is_empty,
        "there is no index yet: run `citewell index`, or wait for the one that is running"
    );
    app.loader.load_models().await?;
    Ok((app, report.is_some()))
}

fn as_json(answer: Option<&Cleared<Answer>>, otherwise: &str, writer: &Writer) -> Value {
    let Some(answer) = answer else {
        return json!({ "outcome": "no_answer", "text": otherwise, "label": null, "citations": [], "closest": [] });
    };
    let mut citations = Vec::new();
    let mut closest = Vec::new();
    if answer.is_sure() {
        citations.extend(
            answer
                .cited()
                .map(|(position, citation, source)| reference(position, citation, source, None)),
        );
    } else {
        closest.extend(answer.quotations().map(|quotation| {
            reference(
                quotation.position,
                quotation.citation,
                quotation.source,
                Some(quotation.text()),
            )
        }));
    }
    json!({
        "outcome": if answer.is_sure() { "answered" } else { "no_answer" },
        "text": writer.reply(answer),
        "label": label(answer.label()), "citations": citations, "closest": closest,
    })
}

#[derive(Serialize)]
struct Reference<'a> {
    position: usize,
    source: &'a str,
    path: &'a str,
    title: &'a str,
    page: Option<u32>,
    url: Option<&'a str>,
    label: Option<Value>,
    status: Status,
    date: Option<String>,
    version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
}

fn reference<'a>(
    position: usize,
    citation: &'a Citation,
    source: &'a CitedDocument,
    text: Option<String>,
) -> Reference<'a> {
    Reference {
        position,
        source: &source.source,
        path: &source.path,
        title: &source.title,
        page: citation.page,
        url: citation.url.as_deref(),
        label: label(source.label()),
        status: source.validity.status,
        date: source.validity.date.map(|date| date.to_string()),
        version: source.validity.version.as_ref().map(ToString::to_string),
        text,
    }
}

fn label(label: Option<&Label>) -> Option<Value> {
    label.map(|label| json!({ "id": label.id, "name": label.name }))
}

fn as_text(answer: &Cleared<Answer>, writer: &Writer) -> String {
    let citations = answer.cited().map(|(position, citation, source)| {
        let details = [
            Some(tidy(&source.path)),
            citation.page.map(|page| format!("page {page}")),
            source.label().map(|label| label.name.clone()),
            citation.url.clone(),
        ];
        format!("[{position}] {}", details.into_iter().flatten().join(", "))
    });
    let label = answer.label().map(|label| format!("Label: {}", label.name));
    format!("{}\n\n{}", writer.reply(answer), citations.chain(label).join("\n"))
}
