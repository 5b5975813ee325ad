//! `citewell recall`

use std::time::Duration;

use anyhow::{Result, bail, ensure};
use citewell_core::{
    id::DocumentId,
    text::{counted, tidy},
};
use futures_util::future::join_all;
use itertools::Itertools;
use tokio::{
    sync::watch,
    time::{Instant, sleep},
};

use crate::{
    app::AppState,
    chat,
    config::{Config, ConfigError},
    front::operator,
    ingest::StateLock,
    store::{AmendmentKind, AuditFilter, Store},
};

const PATIENCE: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub struct Recall {
    /// The document's path inside its source
    #[arg(long, value_name = "PATH")]
    document: String,
    /// The source, where several have that path
    #[arg(long)]
    source: Option<String>,
    /// List the answers, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Recall {
    /// A recall can't be undone, so the path must leave no doubt.
    async fn documents(&self, store: &Store) -> Result<Vec<DocumentId>> {
        let mut found = Vec::new();
        for id in operator::documents(&store.audit, &self.document).await? {
            found.push((
                id,
                store
                    .documents
                    .document(id)
                    .await?
                    .map(|stored| stored.document.source)
                    .unwrap_or_default(),
            ));
        }
        let sources = found.iter().map(|(_, source)| source).unique().join(", ");
        found.retain(|(_, source)| self.source.as_ref().is_none_or(|wanted| wanted == source));
        if found.iter().map(|(_, source)| source).all_equal_value().is_err() {
            bail!(ConfigError(format!(
                "say with --source which of these sources is meant: {sources}"
            )));
        }
        Ok(found.into_iter().map(|(id, _)| id).collect())
    }
    pub async fn run(self, config: Config) -> Result<()> {
        let lock = if self.dry_run { None } else { StateLock::take(&config)? };
        let app = AppState::open(config, None).await?;
        let store = &app.store;
        let documents = self.documents(&app.store).await?;
        let posted = async || {
            let mut all = Vec::new();
            for &document in &documents {
                all.extend(store.posted.answers_posted_from(document).await?);
            }
            anyhow::Ok(all)
        };
        let targets = posted().await?;
        if self.dry_run {
            for due in &targets {
                say!("{}", tidy(&chat::where_posted(due)?));
            }
            return Ok(say!("{} would be taken back.", counted(targets.len(), "room answer")));
        }
        operator::record(&store.audit_log, format!("demanded the recall of {}", self.document)).await?;
        for &document in &documents {
            store.posted.demand_recall(document).await?;
        }
        // With no `serve` to make the edits, they are made from here.
        let indexer = lock.map(|lock| app.indexer(lock));
        let deadline = Instant::now() + PATIENCE;
        let mut left = posted().await?;
        while !left.is_empty() && Instant::now() < deadline {
            if let Some(indexer) = &indexer {
                for bot in app.bots(&app.answerer())? {
                    let ids = left
                        .iter()
                        .filter(|due| due.is_on(bot.front()))
                        .map(|due| due.id())
                        .collect_vec();
                    let inbox = bot.into_inbox(watch::channel(false).1);
                    indexer
                        .as_leader(join_all(ids.iter().map(|id| inbox.review(id))))
                        .await?;
                }
            }
            sleep(Duration::from_secs(1)).await;
            left = posted().await?;
        }
        let ended: Vec<_> = targets
            .iter()
            .filter(|due| left.iter().all(|open| open.id() != due.id()))
            .collect();
        let mut filter = AuditFilter {
            documents: documents.clone(),
            ..AuditFilter::default()
        };
        let mut unreached = 0;
        while let Some(page) = store.audit.audit_page(&mut filter).await? {
            let amended = page.iter().filter(|entry| ended.iter().any(|due| due.id() == entry.id));
            unreached += amended
                .filter(|entry| {
                    entry
                        .record
                        .amendments
                        .last()
                        .is_some_and(|last| last.action == AmendmentKind::OutOfReach)
                })
                .count();
        }
        say!("{} taken back.", counted(ended.len() - unreached, "room answer"));
        ensure!(
            left.is_empty(),
            "{} more are queued, and `citewell serve` keeps trying",
            left.len()
        );
        ensure!(
            unreached == 0,
            "{unreached} more are out of reach: `citewell audit --json` has the reasons"
        );
        Ok(())
    }
}
