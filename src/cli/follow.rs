//! `citewell audit --follow`

use std::{
    fs,
    io::{ErrorKind, Write},
    path::Path,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde_json::json;
use tokio::time::sleep;

use crate::{
    config::ConfigError,
    server,
    store::{AuditEntry, FeedItem, Store},
};

const POLL: Duration = Duration::from_millis(500);

#[derive(Serialize)]
struct EntryLine<'a> {
    position: i64,
    event: &'static str,
    #[serde(flatten)]
    entry: &'a AuditEntry,
}

/// Returns on SIGTERM or Ctrl-C, with the position of the last line saved.
pub async fn run(store: &Store, after: Option<u32>, file: Option<&Path>) -> Result<()> {
    let stop = server::stop_signal()?;
    let mut position = file.map_or(Ok(after.unwrap_or(0).into()), saved_position)?;
    let last = store.last_feed_position().await?;
    ensure!(
        position <= last,
        ConfigError(format!(
            "the audit ends at position {last}, before {position}: if it was restored from a backup, start again from 0"
        ))
    );
    // A file that can't be written must fail before any line is printed.
    file.map(|file| save_position(file, position)).transpose()?;
    let what = format!("began to follow the audit after position {position}");
    crate::operator::record(store, what).await?;
    while !stop.is_cancelled() {
        let items = store.feed_after(position).await?;
        let Some(last) = items.last() else {
            stop.run_until_cancelled(sleep(POLL)).await;
            continue;
        };
        items.iter().try_for_each(print)?;
        position = last.position;
        file.map(|file| save_position(file, position)).transpose()?;
    }
    Ok(())
}

fn print(
    &FeedItem {
        position,
        is_change,
        ref entry,
    }: &FeedItem,
) -> Result<()> {
    match entry {
        None => {}
        Some(entry) if is_change => say!(
            "{}",
            json!({
                "position": position, "event": "change", "entry": entry.id,
                "amendments": entry.record.amendments, "joins": entry.record.joins, "names": entry.names,
            })
        ),
        Some(entry) => say!(
            "{}",
            serde_json::to_string(&EntryLine {
                position,
                event: "entry",
                entry
            })?
        ),
    }
    Ok(())
}

fn saved_position(file: &Path) -> Result<i64> {
    let text = match fs::read_to_string(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(0),
        text => text.with_context(|| format!("can't read {}", file.display()))?,
    };
    Ok(text.trim().parse().map_err(|_| {
        ConfigError(format!(
            "{} holds no position: name a file that doesn't exist yet",
            file.display()
        ))
    })?)
}

fn save_position(file: &Path, position: i64) -> Result<()> {
    let save = || {
        let mut draft =
            tempfile::NamedTempFile::new_in(std::path::absolute(file)?.parent().context("it has no folder")?)?;
        writeln!(draft, "{position}")?;
        draft.as_file().sync_all()?;
        anyhow::Ok(draft.persist(file).map(drop)?)
    };
    save().with_context(|| format!("can't write {}", file.display()))
}
