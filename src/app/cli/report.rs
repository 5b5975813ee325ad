//! `citewell report`

use std::{io::Write, time::Duration};

use anyhow::Result;
use citewell_core::{
    access::Person,
    text::{counted, tidy},
};
use serde_json::{Map, json};
use strum::VariantArray;
use tokio::time::{sleep, timeout};

use crate::{
    app::AppState,
    config::Config,
    front::{
        operator,
        usage::{PeriodQuery, Usage},
    },
    health::{Finding, Viewer},
    store::FindingKind,
};

/// How long to wait for a running `serve` to examine what has just changed.
const PATIENCE: Duration = Duration::from_secs(15);

#[derive(clap::Subcommand)]
pub enum Report {
    /// List contradictions, stale documents, duplicates and what wasn't read, the most cited first
    Content {
        /// Print the lists as JSON
        #[arg(long)]
        json: bool,
    },
    /// Count questions, people, outcomes, votes, waits, topics, documents, tickets and tokens
    #[command(after_help = "Example:\n  citewell report usage --since 2027-01-01 --until 2027-03-31 --csv > usage.csv")]
    Usage {
        #[command(flatten)]
        period: PeriodQuery,
        /// Print it as JSON
        #[arg(long)]
        json: bool,
        /// Print it as CSV, with one figure to a row
        #[arg(long, conflicts_with = "json")]
        csv: bool,
    },
}

impl Report {
    pub async fn run(self, config: Config) -> Result<()> {
        match self {
            Self::Content { json } => content(config, json).await,
            Self::Usage { period, json, csv } => {
                let period = period.resolve()?;
                let app = AppState::open(config, None).await?;
                let usage = Usage::measure(&(&app.store).into(), &app.library.config(), period).await?;
                match (json, csv) {
                    (true, _) => Ok(say!("{}", json!(usage))),
                    (_, true) => Ok(std::io::stdout().write_all(&usage.csv()?)?),
                    _ => print_usage(&usage),
                }
            }
        }
    }
}

async fn content(config: Config, as_json: bool) -> Result<()> {
    let (app, is_alone) = super::ask::synced_state(config).await?;
    let examiner = app.examiner();
    if is_alone {
        examiner.catch_up().await?;
    } else {
        let caught_up = async {
            while examiner.is_behind().await? {
                sleep(Duration::from_millis(200)).await;
            }
            anyhow::Ok(())
        };
        if timeout(PATIENCE, caught_up).await.ok().transpose()?.is_none() {
            eprintln!("warning: some documents have yet to be examined, so the lists may grow");
        }
    }
    let viewer = Viewer::new(&app.library, &app.store.findings, Person::Operator);
    let mut lists = Map::new();
    for &kind in FindingKind::VARIANTS {
        let findings = viewer.findings(kind, false, usize::MAX).await?;
        if as_json {
            lists.insert(kind.to_string(), json!(findings));
        } else {
            say!("{}: {}", kind.heading(), findings.len());
            findings.iter().try_for_each(print_finding)?;
            say!("");
        }
    }
    if as_json {
        say!("{}", json!(lists));
    }
    operator::record(&app.store.audit_log, "reported on the content".into()).await
}

fn print_finding(finding: &Finding) -> Result<()> {
    say!("\n  Cited {}", counted(finding.citations, "time"));
    for document in &finding.documents {
        let author = document.author.as_ref().map(|author| format!(", by {}", tidy(author)));
        say!(
            "  {}: {}{}",
            document.source,
            tidy(&document.path),
            author.unwrap_or_default()
        );
        if let Some(statement) = &document.statement {
            let page = statement.page.map(|page| format!(" (page {page})"));
            say!("      {}{}", statement.text, page.unwrap_or_default());
        }
    }
    if let Some(why) = &finding.why {
        let successor = finding
            .successor
            .as_ref()
            .map(|later| format!(" See {}", tidy(&later.path)));
        say!("      {}{}", tidy(why), successor.unwrap_or_default());
    }
    Ok(())
}

fn print_usage(usage: &Usage) -> Result<()> {
    say!("From {} to {}, in UTC\n", usage.since, usage.until);
    for (figure, name) in usage.headlines() {
        say!("{figure:>10}  {name}");
    }
    if !usage.topics.is_empty() {
        say!("\nTopics, among {}", counted(usage.topic_sample, "question"));
    }
    for topic in &usage.topics {
        say!("{:>10}  {}", topic.questions, topic.topic);
    }
    if !usage.documents.is_empty() {
        say!("\nAnswers from each document");
    }
    for document in &usage.documents {
        say!(
            "{:>10}  {}: {}",
            document.answers,
            document.source,
            tidy(&document.path)
        );
    }
    for desk in &usage.desks {
        say!(
            "\n{}: {}, {} answered, {} open",
            desk.desk,
            counted(desk.tickets, "ticket"),
            desk.answered,
            desk.open
        );
        say!("{:>10}  median time to an answer", desk.median_time());
    }
    Ok(())
}
