//! Sends Purview what is queued for it. A record that was sent just before a crash is sent again, with the same id.

use std::time::Duration;

use anyhow::{Result, ensure};
use futures_util::future::join_all;
use tokio::time::sleep;

use super::{Purview, api::Api};
use crate::store::QueuedActivity;

const AT_ONCE: i64 = 32;
const TICK: Duration = Duration::from_secs(1);
/// For one record, and for all of them while none gets through.
const LONGEST_WAIT: Duration = Duration::from_hours(1);
const LONGEST_PAUSE: Duration = Duration::from_mins(1);

impl Purview {
    /// Runs for ever, on one replica.
    pub async fn keep_sending(self) {
        let mut pause = TICK;
        loop {
            match self.send_due().await {
                Ok(0) => sleep(TICK).await,
                Ok(_) => pause = TICK,
                Err(error) => {
                    tracing::warn!(
                        error = format!("{error:#}"),
                        "Purview's records wait: see `citewell doctor`"
                    );
                    sleep(pause).await;
                    pause = LONGEST_PAUSE.min(pause * 2);
                }
            }
        }
    }

    /// Gives how many were due, or an error if none of them went.
    async fn send_due(&self) -> Result<usize> {
        if !self.is_enabled() {
            return Ok(0);
        }
        let due = self.queue.due(AT_ONCE).await?;
        let results = join_all(due.iter().map(|queued| self.send_or_postpone(queued))).await;
        results.into_iter().reduce(Result::or).transpose()?;
        Ok(due.len())
    }

    async fn send_or_postpone(&self, queued: &QueuedActivity) -> Result<()> {
        let id = &queued.activity.id;
        let Err(error) = self.send(queued).await else {
            return self.queue.remove(id).await;
        };
        let wait = TICK.saturating_mul(2_u32.saturating_pow(queued.failures + 1));
        self.queue
            .postpone(id, wait.min(LONGEST_WAIT), &format!("{error:#}"))
            .await?;
        Err(error)
    }

    async fn send(&self, QueuedActivity { activity, question, .. }: &QueuedActivity) -> Result<()> {
        let Some(text) = question else {
            return Ok(Api::new(self.library.tenant()?).record(activity).await?);
        };
        let scopes = self.scopes_of(activity.person).await?;
        let processed = self.process(activity, text, &scopes, false).await?;
        ensure!(!processed.has_errors(), "Purview failed to process a question");
        Ok(())
    }
}
