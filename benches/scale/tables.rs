//! A sum over a CSV file of 100,000 rows and of a million, through `citewell ask --batch`.

use std::{
    fmt::Write,
    fs,
    path::Path,
    process::Command,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};

use crate::files::index;

const QUESTION: &str = r#"{"question": "What is the total quantity at Depot 7?"}"#;

pub async fn run() -> Result<()> {
    for count in [100_000, 1_000_000] {
        let folder = tempfile::tempdir()?;
        let random = &mut fastrand::Rng::with_seed(4);
        fs::create_dir(folder.path().join("files"))?;
        fs::write(
            folder.path().join("citewell.toml"),
            "answers.engine = 'keyword'\n[[source]]\nname = 'all'\nfolder = 'files'\nreaders = ['anyone']",
        )?;
        let mut rows = "Order,Site,Quantity\n".to_owned();
        for number in 0..count {
            writeln!(rows, "N{number},Depot {},{}", random.u8(..40), random.u16(1..900))?;
        }
        fs::write(folder.path().join("files/orders.csv"), rows)?;
        // A file that was written a moment ago is read again whatever its times say.
        tokio::time::sleep(Duration::from_secs(3)).await;
        let (read, peak) = index(folder.path(), "1 indexed")?;
        let [none, one, eleven] = [0, 1, 11].map(|questions| ask(folder.path(), questions));
        let (none, one, eleven) = (none?, one?, eleven?);
        println!(
            "{count} rows: indexed in {read:.1?} and {peak} MB; the first sum {:.0?}, each later one {:.0?}",
            one.saturating_sub(none),
            eleven.saturating_sub(one) / 10
        );
    }
    Ok(())
}

fn ask(folder: &Path, questions: usize) -> Result<Duration> {
    fs::write(
        folder.join("questions.jsonl"),
        format!("{QUESTION}\n").repeat(questions),
    )?;
    let began = Instant::now();
    let output = Command::new(env!("CARGO_BIN_EXE_citewell"))
        .args(["ask", "--batch", "questions.jsonl"])
        .current_dir(folder)
        .output()?;
    let sums = String::from_utf8(output.stdout)?.matches("Sum of Quantity").count();
    ensure!(sums == questions, "expected a sum for each question");
    Ok(began.elapsed())
}
