//! A changed document is in the store a moment before the search finds it.

use std::time::Duration;

use anyhow::Result;
use citewell_core::access::{Audience, decide};
use jiff::{SignedDuration, Timestamp};
use tokio::time::{sleep, timeout};

use super::{Library, Snapshot};

const PATIENCE: Duration = Duration::from_secs(15);
const POLL: Duration = Duration::from_millis(100);
/// Only documents that changed within this time are waited for. Getting vectors also gives a document a new revision,
/// but the document stays searchable meanwhile.
const LATELY: SignedDuration = SignedDuration::from_mins(2);

#[derive(PartialEq)]
pub enum CatchUp {
    NothingMissed,
    /// A new search will find what was missed.
    Done,
    StillBehind,
}

impl Library {
    /// Waits for the changed documents that the audience may read, and that a search under `snapshot` could have missed.
    pub async fn catch_up(&self, snapshot: &Snapshot, audience: &Audience) -> Result<CatchUp> {
        let changed = self
            .documents
            .indexed_after(snapshot.indexed, Timestamp::now() - LATELY)
            .await?;
        let policy = self.snapshot().policy.clone();
        let missed = changed.iter().filter(|stored| {
            let protection = policy.protection(&stored.document);
            // A source's first sync adds documents all the time, and the reply says so.
            !snapshot.is_new(&stored.document.source)
                && protection.is_ok_and(|protection| decide(&protection, audience).is_ok())
        });
        let Some(needed) = missed.map(|stored| stored.revision).max() else {
            return Ok(CatchUp::NothingMissed);
        };
        let wait = async {
            while self.snapshot().indexed < needed {
                sleep(POLL).await;
                self.refresh().await.ok();
            }
        };
        Ok(timeout(PATIENCE, wait)
            .await
            .map_or(CatchUp::StillBehind, |()| CatchUp::Done))
    }
}
