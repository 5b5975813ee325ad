//! `citewell index` on 1,000 and 10,000 Word and PDF files, and again with nothing changed.

use std::{
    fs,
    path::Path,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use itertools::Itertools;

use crate::{fixtures, memory, synthetic};

pub async fn run() -> Result<()> {
    for count in [1000, 10_000] {
        let folder = tempfile::tempdir()?;
        let random = &mut fastrand::Rng::with_seed(3);
        fs::write(
            folder.path().join("citewell.toml"),
            "answers.engine = 'keyword'\n[[source]]\nname = 'all'\nfolder = '.'\nreaders = ['anyone']",
        )?;
        for number in 0..count {
            let pages = [(); 2].map(|()| (0..15).map(|_| synthetic::sentence(random)).join("\n"));
            let (kind, bytes) = match number % 2 {
                0 => ("docx", fixtures::docx(&pages.join("\n"), None)),
                _ => ("pdf", fixtures::pdf(&pages.each_ref().map(String::as_str), None)),
            };
            fs::write(folder.path().join(format!("{number}.{kind}")), bytes)?;
        }
        // A file that was written a moment ago is read again whatever its times say.
        tokio::time::sleep(Duration::from_secs(3)).await;
        let (first, peak) = index(folder.path(), &format!("{count} indexed"))?;
        let (again, _) = index(folder.path(), &format!("0 indexed, {count} unchanged"))?;
        println!(
            "{count} files: {first:.1?} and {peak} MB; unchanged {again:.0?}, or {:.1}%",
            100.0 * again.div_duration_f64(first)
        );
    }
    Ok(())
}

/// The time, and the main process's peak memory.
pub fn index(folder: &Path, report: &str) -> Result<(Duration, u64)> {
    let began = Instant::now();
    let mut peak = 0;
    let mut process = Command::new(env!("CARGO_BIN_EXE_citewell"))
        .arg("index")
        .current_dir(folder)
        .stdout(Stdio::piped())
        .spawn()?;
    while process.try_wait()?.is_none() {
        peak = memory(&process.id().to_string(), "VmHWM").unwrap_or(peak);
        std::thread::sleep(Duration::from_millis(5));
    }
    let took = began.elapsed();
    ensure!(
        process.wait_with_output()?.stdout.starts_with(report.as_bytes()),
        "expected {report}"
    );
    Ok((took, peak))
}
