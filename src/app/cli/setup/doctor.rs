//! `citewell doctor`

use std::{
    fs::File,
    io::{self, IsTerminal, Write},
    path::PathBuf,
};

use anyhow::{Context, Result, ensure};
use citewell_core::text::counted;
use clap::Args;
use serde_json::json;

use crate::{
    app::{
        AppState,
        doctor::{self, Check, live},
        server::stop_signal,
    },
    config::Config,
    microsoft::{Severity, Tried},
};

#[derive(Args)]
pub struct Doctor {
    /// Try the real Teams, SharePoint and Purview calls instead, with made-up messages in this person's own chat
    #[arg(long, value_name = "USER")]
    live: Option<String>,
    /// Save the trial's statuses and field names for a bug report, with no text, names, ids or tokens
    #[arg(long, value_name = "FILE", requires = "live")]
    report: Option<PathBuf>,
}

#[derive(Default)]
struct Terminal {
    faults: usize,
    tried: Vec<Tried>,
}

impl Doctor {
    pub async fn run(self, config: Config) -> Result<()> {
        let mut terminal = Terminal::default();
        let create = |path: &PathBuf| File::create(path).with_context(|| format!("can't write {}", path.display()));
        let file = self.report.as_ref().map(create).transpose()?;
        match &self.live {
            None => doctor::examine(config, &mut |check| terminal.print(check)).await,
            Some(user) => {
                let app = AppState::open(config, None).await?;
                let stop = stop_signal()?;
                live::run(&app, user, &mut terminal, &stop).await?;
                ensure!(
                    !stop.is_cancelled(),
                    "the trial was stopped, so the rest of it wasn't tried"
                );
            }
        }
        if let Some(mut file) = file {
            let report = json!({ "citewell": env!("CARGO_PKG_VERSION"), "steps": terminal.tried });
            writeln!(file, "{report:#}").context("can't write the report")?;
        }
        ensure!(terminal.faults == 0, "{} to fix", counted(terminal.faults, "fault"));
        Ok(())
    }
}

impl Terminal {
    fn print(
        &mut self,
        Check {
            subject,
            verdict,
            detail,
        }: Check,
    ) {
        self.faults += usize::from(verdict == Severity::Fault);
        let mark = match verdict {
            Severity::Good => "ok",
            Severity::Note => "note",
            Severity::Fault => "FAIL",
        };
        writeln!(
            io::stdout(),
            "{mark:<5} {subject}: {}",
            detail.replace('\n', "\n      ")
        )
        .ok();
    }
}

impl live::Watcher for Terminal {
    fn result(&mut self, tried: Tried) {
        self.print(Check::from(&tried));
        self.tried.push(tried);
    }

    async fn pause(&mut self, text: &str) {
        writeln!(io::stdout(), "\n{text}\n").ok();
        if io::stdin().is_terminal() {
            writeln!(io::stdout(), "Press Enter to go on, or Ctrl-C to stop.").ok();
            tokio::task::spawn_blocking(|| io::stdin().read_line(&mut String::new()))
                .await
                .ok();
        }
    }
}
