//! `citewell doctor`

use std::io::{self, Write};

use anyhow::{Result, ensure};
use citewell_core::text::counted;

use crate::{
    app::doctor::{self, Check, Severity},
    config::Config,
};

pub async fn run(config: Config) -> Result<()> {
    let mut faults = 0;
    let mut print = |Check {
                         subject,
                         verdict,
                         detail,
                     }| {
        faults += usize::from(verdict == Severity::Fault);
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
    };
    doctor::examine(config, &mut print).await;
    ensure!(faults == 0, "{} to fix", counted(faults, "fault"));
    Ok(())
}
