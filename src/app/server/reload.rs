//! Applies changes to `citewell.toml` while serving, and notes in the store how that went.

use std::{sync::Arc, time::Duration};

use anyhow::{Result, ensure};
use itertools::Itertools;
use tokio::time::{Instant, sleep};

use crate::{
    config::{Changes, Config},
    library::Library,
    store::{Replica, Replicas, SettingsStatus},
};

const CHECK_EVERY: Duration = Duration::from_millis(700);
/// What a change widens holds once the file has stood unchanged for this long.
const SETTLES_IN: Duration = Duration::from_secs(30);
/// A file may have been refused for a cause outside it, such as a catalogue that was still to be copied.
const RETRY_EVERY: Duration = Duration::from_secs(3);

/// The file's bytes, or why it can't be read.
type Content = Result<Vec<u8>, String>;

pub struct Reloader {
    library: Arc<Library>,
    started_with: Arc<Config>,
    replicas: Replicas,
    replica: Replica,
}

impl Reloader {
    pub fn new(library: Arc<Library>, replicas: Replicas) -> Self {
        Self {
            started_with: library.config(),
            library,
            replicas,
            replica: Replica::start(),
        }
    }

    /// Runs for ever.
    pub async fn run(&self) {
        let mut status = SettingsStatus {
            in_force: self.started_with.fingerprint(),
            ..SettingsStatus::default()
        };
        let mut changes = Changes::none(Config::clone(&self.started_with));
        let mut last_read: Option<(Content, Instant)> = None;
        let mut tried = None;
        let mut tried_at = Instant::now();
        let mut reported: Option<(SettingsStatus, Instant)> = None;
        loop {
            let read = tokio::fs::read(self.started_with.file())
                .await
                .map_err(|error| error.to_string());
            match &last_read {
                Some((last, since)) if *last == read => {
                    let has_stood = since.elapsed() >= SETTLES_IN;
                    let is_due = match status.refusal {
                        _ if tried.as_ref() != Some(&read) => true,
                        Some(_) => tried_at.elapsed() > RETRY_EVERY,
                        None => has_stood && !changes.is_settled(),
                    };
                    if is_due {
                        let applied = self.apply(&mut changes, read.clone(), has_stood).await;
                        status = next_status(status, applied);
                        (tried, tried_at) = (Some(read), Instant::now());
                    }
                }
                _ => last_read = Some((read, Instant::now())),
            }
            let is_reported = reported
                .as_ref()
                .is_some_and(|(last, at)| *last == status && at.elapsed() < SettingsStatus::RENEW_EVERY);
            if !is_reported && self.replicas.report_settings(&self.replica, &status).await.is_ok() {
                reported = Some((status.clone(), Instant::now()));
            }
            sleep(CHECK_EVERY).await;
        }
    }

    pub async fn leave(&self) {
        self.replicas.withdraw_settings(&self.replica).await.ok();
    }

    /// After an error, `changes` and the settings in force are as they were.
    async fn apply(&self, changes: &mut Changes, content: Content, has_stood: bool) -> Result<SettingsStatus> {
        let first = &self.started_with;
        let bytes = content.map_err(|error| first.error(error))?;
        ensure!(!bytes.trim_ascii().is_empty(), first.error("it is empty"));
        let config = Config::from_bytes(bytes, first.file())?;
        let status = SettingsStatus {
            in_force: config.fingerprint(),
            need_restart: config.waiting_for_restart(first),
            ..SettingsStatus::default()
        };
        if !(changes.is_settled() && config.is_written_as(&self.library.config())) {
            let mut next = changes.clone().with(config.for_running(first));
            if has_stood {
                next = next.settle();
            }
            self.library.reconfigure(&next).await?;
            *changes = next;
        }
        Ok(SettingsStatus {
            is_waiting: !changes.is_settled(),
            ..status
        })
    }
}

fn next_status(before: SettingsStatus, applied: Result<SettingsStatus>) -> SettingsStatus {
    match applied {
        Ok(status) => {
            if status.is_waiting {
                tracing::info!(
                    "what the changed configuration narrows is in force, and the rest follows in 30 seconds"
                );
            } else if status != before {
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

/// TOML's errors quote the line, into which someone may have pasted a secret.
fn without_quotation(error: &str) -> String {
    let is_quoted = |line: &&str| {
        line.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ')
            .starts_with('|')
    };
    error.lines().filter(|line| !is_quoted(line)).join(": ")
}
