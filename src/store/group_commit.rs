//! The writes that a turn waits for. SQLite commits one transaction at a time, so those that arrive together share one,
//! and its wait for the disk.

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use async_trait::async_trait;
use sqlx::{AnyConnection, AnyPool};
use tokio::{
    sync::{mpsc, oneshot},
    time::Instant,
};

pub(super) const CONNECTION_WAIT: Duration = Duration::from_secs(10);
/// SQLite must take its write lock at the start, since it can't wait for it later.
pub(super) const BEGIN_ON_SQLITE: &str = "BEGIN IMMEDIATE";
/// So that a steady stream of writes can't put off the first one's commit.
const LARGEST_GROUP: usize = 64;

#[async_trait]
pub(super) trait Write: Send + Sync + 'static {
    /// Runs in a transaction, and may run again if another's failure rolls that back. False means that it had been written before.
    async fn apply(&self, connection: &mut AnyConnection) -> Result<bool>;
}

#[derive(Clone)]
pub(super) struct GroupCommit(mpsc::UnboundedSender<Waiting>);

struct Waiting {
    write: Box<dyn Write>,
    since: Instant,
    outcome: oneshot::Sender<Result<bool>>,
}

impl GroupCommit {
    /// Its task ends with the last clone.
    pub fn start(writer: AnyPool) -> Self {
        let (sender, mut queue) = mpsc::unbounded_channel();
        tokio::spawn(async move {
            while let Some(first) = queue.recv().await {
                commit_from(first, &mut queue, &writer).await;
            }
        });
        Self(sender)
    }

    pub async fn write(&self, write: Box<dyn Write>) -> Result<bool> {
        let (outcome, receiver) = oneshot::channel();
        self.0
            .send(Waiting {
                write,
                since: Instant::now(),
                outcome,
            })
            .ok();
        receiver.await.context("the task that writes the database has ended")?
    }
}

async fn commit_from(first: Waiting, queue: &mut mpsc::UnboundedReceiver<Waiting>, writer: &AnyPool) {
    let mut group = vec![first];
    match commit(&mut group, || queue.try_recv().ok(), writer).await {
        Err(_) if group.len() > 1 => {
            // One at a time, so that one write's error fails no other.
            for waiting in group {
                let mut alone = vec![waiting];
                let outcome = commit(&mut alone, || None, writer).await;
                send_outcomes(alone, outcome);
            }
        }
        outcome => send_outcomes(group, outcome),
    }
}

/// Applies the one write in `group`, and each that `more` gives meanwhile, which it adds to `group`.
async fn commit(
    group: &mut Vec<Waiting>,
    mut more: impl FnMut() -> Option<Waiting>,
    writer: &AnyPool,
) -> Result<Vec<bool>> {
    // While another process holds the lock, each try waits for it. Writes that have queued too long fail at once.
    if group.iter().any(|waiting| waiting.since.elapsed() > CONNECTION_WAIT) {
        return Err(anyhow!("the database is busy for too long"));
    }
    let mut transaction = writer.begin_with(BEGIN_ON_SQLITE).await?;
    let mut outcomes = Vec::new();
    while let Some(waiting) = group.get(outcomes.len()) {
        outcomes.push(waiting.write.apply(&mut transaction).await?);
        if group.len() < LARGEST_GROUP {
            group.extend(more());
        }
    }
    transaction.commit().await?;
    Ok(outcomes)
}

/// `outcomes` is an error only for a group of one, since a larger group that fails is tried again write by write.
fn send_outcomes(group: Vec<Waiting>, outcomes: Result<Vec<bool>>) {
    let outcomes = match outcomes {
        Ok(outcomes) => outcomes.into_iter().map(Ok).collect(),
        Err(error) => vec![Err(error)],
    };
    for (waiting, outcome) in group.into_iter().zip(outcomes) {
        waiting.outcome.send(outcome).ok();
    }
}

#[cfg(test)]
mod tests {
    use anyhow::ensure;
    use futures_util::future::join_all;

    use super::*;
    use crate::store::Store;

    /// Stores a setting unless it is there. Every tenth then fails.
    struct Numbered(usize);

    #[async_trait]
    impl Write for Numbered {
        async fn apply(&self, connection: &mut AnyConnection) -> Result<bool> {
            let insert = sqlx::query("INSERT INTO setting VALUES ($1, '') ON CONFLICT DO NOTHING");
            let inserted = insert.bind(self.0.to_string()).execute(connection).await?;
            ensure!(self.0 % 10 != 9, "{} fails", self.0);
            Ok(inserted.rows_affected() == 1)
        }
    }

    #[tokio::test]
    async fn each_write_has_its_own_outcome_and_a_failed_one_leaves_nothing_and_loses_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::sqlite(folder.path()).await.unwrap();
        let together = join_all([1, 2, 1].map(|number| store.db.write(Numbered(number)))).await;
        assert_eq!(Vec::from_iter(together.into_iter().flatten()), [true, true, false]);

        let outcomes = join_all((0..LARGEST_GROUP + 20).map(|number| store.db.write(Numbered(number)))).await;
        for (number, outcome) in outcomes.into_iter().enumerate() {
            let expected = match number {
                _ if number % 10 == 9 => Err(format!("{number} fails")),
                1 | 2 => Ok(false),
                _ => Ok(true),
            };
            assert_eq!(
                store.settings.setting(&number.to_string()).await.unwrap().is_some(),
                expected.is_ok()
            );
            assert_eq!(outcome.map_err(|error| error.to_string()), expected);
        }
    }
}
