//! `citewell audit --follow`

use std::{
    fs::{self, File},
    io::{ErrorKind, Seek, Write},
    path::Path,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde_json::json;
use tokio::time::sleep;

use crate::{
    app::server,
    config::{Config, ConfigError},
    store::{self, AuditEntry, FeedItem, Store},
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
pub async fn run(store: &Store, config: &Config, after: Option<u32>, file: Option<&Path>) -> Result<()> {
    let stop = server::stop_signal()?;
    let database = database_file(config);
    let mut position = file.map_or(Ok(after.unwrap_or(0).into()), saved_position)?;
    let last = store.audit.last_feed_position().await?;
    ensure!(
        position <= last || file.is_some(),
        ConfigError(format!(
            "the audit ends at position {last}, before {position}: if it was restored from a backup, start again from 0"
        ))
    );
    // A file that can't be written must fail before any line is printed.
    let mut saved = file.map(|file| PositionFile::open(file, position)).transpose()?;
    let what = format!("began to follow the audit after position {position}");
    crate::front::operator::record(&store.audit_log, what).await?;
    while !stop.is_cancelled() {
        ensure!(
            database_file(config) == database,
            "the database was replaced, as by a restore: run this command again, and it goes on from its position file"
        );
        if store.audit.last_feed_position().await? < position {
            eprintln!(
                "warning: the audit was restored from a backup, so some entries may come again under new positions"
            );
            store.audit_log.continue_feed_after(position).await?;
        }
        let items = store.audit.feed_after(position).await?;
        for item in &items {
            print(item)?;
            position = item.position;
            saved.as_mut().map(|saved| saved.write(position)).transpose()?;
        }
        if items.is_empty() {
            stop.run_until_cancelled(sleep(POLL)).await;
        }
    }
    Ok(())
}

/// The SQLite file's inode, which shows when the file has been replaced. Only Unix lets an open file be replaced.
fn database_file(config: &Config) -> Option<u64> {
    let metadata = fs::metadata(store::sqlite_file(&config.state_dir)).ok();
    #[cfg(unix)]
    let inode = metadata.map(|metadata| std::os::unix::fs::MetadataExt::ino(&metadata));
    #[cfg(not(unix))]
    let inode = metadata.map(|_| 0);
    inode.filter(|_| config.cluster.is_none())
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

/// The file is overwritten after each line, so a kill repeats at most one line. Positions only rise, so each write
/// covers the whole of the last.
struct PositionFile<'a> {
    path: &'a Path,
    file: File,
}

impl<'a> PositionFile<'a> {
    fn open(path: &'a Path, position: i64) -> Result<Self> {
        let create = || {
            let mut draft =
                tempfile::NamedTempFile::new_in(std::path::absolute(path)?.parent().context("it has no folder")?)?;
            writeln!(draft, "{position}")?;
            draft.as_file().sync_all()?;
            anyhow::Ok(draft.persist(path)?)
        };
        let file = create().with_context(|| format!("can't write {}", path.display()))?;
        Ok(Self { path, file })
    }

    fn write(&mut self, position: i64) -> Result<()> {
        let written = self
            .file
            .rewind()
            .and_then(|()| self.file.write_all(format!("{position}\n").as_bytes()));
        written.with_context(|| format!("can't write {}", self.path.display()))
    }
}
