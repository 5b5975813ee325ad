//! `citewell index`

use std::time::Duration;

use anyhow::{Context, Result, bail};
use citewell_core::text::tidy;
use itertools::Itertools;
use serde_json::json;

use crate::{
    app::AppState,
    config::Config,
    ingest::{Reach, Report, StateLock},
};

#[derive(clap::Args)]
pub struct Index {
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

impl Index {
    pub async fn run(self, config: Config) -> Result<()> {
        if config.sources.is_empty() {
            eprintln!("There is no [[source]] table, so nothing will be answered.");
        }
        let lock = StateLock::wait(&config, Duration::from_secs(2)).await?;
        let app = AppState::open(config, None).await?;
        let indexer = app.indexer(lock);
        let report = indexer.as_leader(indexer.sync_once(Reach::Everything)).await?;
        let report =
            report.context("a replica of `citewell serve` is syncing the sources, and sees changes by itself")??;
        app.loader
            .fetch_judge()
            .await
            .unwrap_or_else(|error| eprintln!("warning: {error:#}"));
        let Report {
            indexed,
            unchanged,
            removed,
            held,
            partly_read,
            ..
        } = &report;
        if self.json {
            let held = held.iter().map(|(document, hold)| {
                json!({ "source": document.source, "path": document.path, "reason": hold.reason, "detail": hold.detail })
            });
            let partly_read = partly_read.iter().map(|document| json!({ "source": document.source, "path": document.path, "unread": document.content.unread }));
            let report = json!({
                "indexed": indexed, "unchanged": unchanged, "removed": removed, "held": held.collect_vec(),
                "partly_read": partly_read.collect_vec(),
            });
            say!("{report}");
        } else {
            say!(
                "{indexed} indexed, {unchanged} unchanged, {removed} removed, {} held",
                held.len()
            );
            for (reason, documents) in &held
                .iter()
                .sorted_by_key(|(_, hold)| hold.reason.name())
                .chunk_by(|(_, hold)| hold.reason)
            {
                say!("\nHeld as {}. {}", reason.name(), reason.remedy());
                for (document, hold) in documents {
                    say!("  {}: {} ({hold})", document.source, tidy(&document.path));
                }
            }
            if !partly_read.is_empty() {
                say!("\nIndexed without these parts, which can't be read:");
            }
            for document in partly_read {
                say!(
                    "  {}: {}: {}",
                    document.source,
                    tidy(&document.path),
                    document.content.unread.join(", ")
                );
            }
        }
        every_source_synced(&report)
    }
}

pub fn every_source_synced(report: &Report) -> Result<()> {
    if !report.errors.is_empty() {
        bail!(
            "{}",
            report
                .errors
                .iter()
                .map(|(source, error)| format!("source `{source}` is withheld: {error}"))
                .join("\n")
        );
    }
    Ok(())
}
