//! The small commands on the stored state: `erase`, `console`, `push-token`, `backup` and `migrate`.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use citewell_core::text::counted;

use crate::{
    app::AppState,
    config::Config,
    front::{console, operator},
    ingest::StateLock,
    store::{self, ConsoleToken, Store},
};

/// Opening would make a new database, and whatever was done to it would seem to have worked.
fn require_state(config: &Config) -> Result<()> {
    let file = store::sqlite_file(&config.state_dir);
    ensure!(
        config.cluster.is_some() || file.exists(),
        "there is no database at {}: check `state_dir`",
        file.display()
    );
    Ok(())
}

pub async fn erase(config: Config, user: &str) -> Result<()> {
    require_state(&config)?;
    let app = AppState::open(config, None).await?;
    let person = operator::user(&app.library, user).await?;
    let questions = format!(
        "the question in {}",
        counted(app.store.retention.erase(person).await?, "record")
    );
    operator::record(&app.store.audit_log, format!("erased {questions} of {person}")).await?;
    Ok(say!(
        "Erased {questions} and all feedback of {person}. Who could see which document stays in the audit."
    ))
}

pub async fn console(config: &Config) -> Result<()> {
    say!(
        "{}",
        console::sign_in_link(&Store::open(config).await?.console_tokens, config.admin_listen).await?
    );
    eprintln!(
        "It works once, within {} minutes, while `citewell serve` is running.",
        ConsoleToken::Link.lifetime().as_secs() / 60
    );
    Ok(())
}

pub async fn push_token(config: &Config, name: &str) -> Result<()> {
    if config.source(name).and_then(|source| source.push()).is_none() {
        bail!(config.error(format!("there is no source `{name}` with `push = true`")));
    }
    let store = Store::open(config).await?;
    operator::record(&store.audit_log, format!("made a new push token for {name}")).await?;
    Ok(say!("{}", store.pushed_items.issue_push_token(name).await?))
}

pub async fn backup(config: &Config, file: &Path) -> Result<()> {
    ensure!(
        config.cluster.is_none(),
        "the state is in PostgreSQL: back it up with pg_dump"
    );
    require_state(config)?;
    Store::backup(&config.state_dir, file)
        .await
        .with_context(|| format!("can't back up to {}", file.display()))?;
    Ok(say!(
        "Wrote {}. To restore it, stop Citewell and put it, as citewell.db, in an empty `state_dir`.",
        file.display()
    ))
}

pub async fn migrate(config: &Config) -> Result<()> {
    let cluster = config
        .cluster
        .as_ref()
        .ok_or_else(|| config.error("add the [cluster] table to move to first"))?;
    let file = store::sqlite_file(&config.state_dir);
    ensure!(file.exists(), "there is no database to move at {}", file.display());
    let _lock =
        StateLock::on_folder(&config.state_dir)?.context("Citewell is running on this `state_dir`: stop it first")?;
    // Opening the database may migrate it to the latest format, so a copy is opened.
    let copy = tempfile::tempdir_in(&config.state_dir)?;
    Store::backup(&config.state_dir, &store::sqlite_file(copy.path())).await?;
    let from = Store::sqlite(copy.path()).await?;
    let to = Store::postgres(cluster.postgres.get_ref()).await?;
    for (table, rows) in from.copy_into(&to).await? {
        say!("{rows:>10}  {table}");
    }
    Ok(say!(
        "Copied. `citewell serve` now builds the index on OpenSearch. {} is left as it was.",
        file.display()
    ))
}
