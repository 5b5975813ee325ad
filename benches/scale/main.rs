//! How Citewell copes with size. `cargo bench -- NAME` runs one of `answers`, `overload`, `files`, `tables`,
//! `retrieval`, `neighbours`, `console` and `audit`.

#![allow(
    clippy::unwrap_used,
    clippy::indexing_slicing,
    reason = "a benchmark fails by panicking"
)]

mod answers;
mod console;
mod files;
#[allow(dead_code, reason = "shared with the tests")]
#[path = "../../crates/extract/tests/formats/fixtures.rs"]
mod fixtures;
mod neighbours;
mod retrieval;
#[allow(dead_code, unused_imports, reason = "shared with the tests")]
#[path = "../../tests/it/sample.rs"]
mod sample;
mod synthetic;
mod tables;

use std::{path::Path, time::Duration};

// As in the program.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let arguments: Vec<_> = std::env::args()
        .skip(1)
        .filter(|argument| argument != "--bench")
        .collect();
    let is_wanted = |name: &str| arguments.is_empty() || arguments.iter().any(|argument| argument == name);
    if let [step, folder] = arguments.as_slice()
        && step == retrieval::MEASURE
    {
        return retrieval::measure(Path::new(folder)).await;
    }
    if is_wanted("answers") || is_wanted("overload") {
        answers::run(is_wanted("overload")).await?;
    }
    if is_wanted("neighbours") {
        neighbours::run().await?;
    }
    if is_wanted("audit") {
        console::audit_of_one_person().await?;
    }
    if is_wanted("files") {
        files::run().await?;
    }
    if is_wanted("tables") {
        tables::run().await?;
    }
    if is_wanted("retrieval") {
        retrieval::run().await?;
    }
    if is_wanted("console") {
        console::run().await?;
    }
    Ok(())
}

/// A figure such as `VmHWM` of a process, in MB. Linux only.
fn memory(process: &str, figure: &str) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    Some(
        status
            .lines()
            .find(|line| line.starts_with(figure))?
            .split_whitespace()
            .nth(1)?
            .parse::<u64>()
            .ok()?
            / 1024,
    )
}

fn spread(mut times: Vec<Duration>) -> String {
    times.sort();
    format!(
        "median {:.1?}, 95th percentile {:.1?}",
        times[times.len() / 2],
        times[times.len() * 95 / 100]
    )
}
