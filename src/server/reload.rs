//! Applies changes to `citewell.toml` while serving, and notes in the store how that went.

use std::{sync::Arc, time::Duration};

use anyhow::{Result, ensure};
use itertools::Itertools;
use tokio::time::{Instant, sleep};

use crate::{
    config::Config,
    library::Library,
    store::{Replica, SettingsStatus},
};

const CHECK_EVERY: Duration = Duration::from_millis(700);
/// A file may have been refused for a cause outside it, such as a catalogue that was still to be copied.
const RETRY_EVERY: Duration = Duration::from_secs(3);

pub struct Reloader {
    library: Arc<Library>,
    started_with: Arc<Config>,
    replica: Replica,
}

impl Reloader {
    pub fn new(library: Arc<Library>) -> Self {
        Self {
            started_with: library.config(),
            library,
            replica: Replica::start(),
        }
    }

    /// Runs for ever.
    pub async fn run(&self) {
        let mut status = SettingsStatus {
            in_force: self.started_with.fingerprint(),
            ..SettingsStatus::default()
        };
        let mut last_read = None;
        let mut tried = None;
        let mut tried_at = Instant::now();
        let mut reported: Option<(SettingsStatus, Instant)> = None;
        loop {
            let read = Some(
                tokio::fs::read(self.started_with.file())
                    .await
                    .map_err(|error| error.to_string()),
            );
            let is_due = read != tried || (status.refusal.is_some() && tried_at.elapsed() > RETRY_EVERY);
            // A file that differs from the last look may be half written, and lack a rule that its end will have.
            if is_due
                && read == last_read
                && let Some(content) = read.clone()
            {
                status = self.next_status(status, content).await;
                (tried, tried_at) = (read.clone(), Instant::now());
            }
            last_read = read;
            let is_reported = reported
                .as_ref()
                .is_some_and(|(last, at)| *last == status && at.elapsed() < SettingsStatus::RENEW_EVERY);
            if !is_reported && self.library.store.report_settings(&self.replica, &status).await.is_ok() {
                reported = Some((status.clone(), Instant::now()));
            }
            sleep(CHECK_EVERY).await;
        }
    }

    pub async fn leave(&self) {
        self.library.store.withdraw_settings(&self.replica).await.ok();
    }

    async fn next_status(&self, before: SettingsStatus, content: Result<Vec<u8>, String>) -> SettingsStatus {
        match self.apply(content).await {
            Ok(status) => {
                if status != before {
                    tracing::info!("the changed configuration is in force");
                }
                if !status.need_restart.is_empty() {
                    tracing::warn!(
                        settings = status.need_restart.join(", "),
                        "some changed settings need a restart"
                    );
                }
                status
            }
            Err(error) => {
                let refusal = without_quotation(&format!("{error:#}"));
                if before.refusal.as_ref() != Some(&refusal) {
                    tracing::error!(
                        error = refusal,
                        "the changed configuration is refused, and the last good one stays in force"
                    );
                }
                SettingsStatus {
                    refusal: Some(refusal),
                    ..before
                }
            }
        }
    }

    async fn apply(&self, content: Result<Vec<u8>, String>) -> Result<SettingsStatus> {
        let first = &self.started_with;
        let bytes = content.map_err(|error| first.error(error))?;
        ensure!(!bytes.trim_ascii().is_empty(), first.error("it is empty"));
        let config = Config::from_bytes(bytes, first.file())?;
        let status = SettingsStatus {
            in_force: config.fingerprint(),
            refusal: None,
            need_restart: config.waiting_for_restart(first),
        };
        if !config.is_written_as(&self.library.config()) {
            self.library.reconfigure(config.for_running(first)).await?;
        }
        Ok(status)
    }
}

/// TOML's errors quote the line, into which someone may have pasted a secret.
fn without_quotation(error: &str) -> String {
    let is_quoted = |line: &&str| {
        line.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ')
            .starts_with('|')
    };
    error.lines().filter(|line| !is_quoted(line)).join(": ")
}
