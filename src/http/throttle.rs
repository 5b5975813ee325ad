//! A pause that many callers share.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until};

/// A service that asks for a longer pause is asked again after this one.
const LONGEST: Duration = Duration::from_hours(1);

/// When a service tells one call to wait, all the calls that share this wait too.
#[derive(Clone, Default)]
pub struct Throttle(Arc<Mutex<Option<Instant>>>);

impl Throttle {
    pub fn pause_for(&self, wait: Duration) {
        let mut until = self.0.lock();
        *until = (*until).max(Some(Instant::now() + wait.min(LONGEST)));
    }

    pub async fn wait(&self) {
        while let Some(until) = self.paused_until() {
            sleep_until(until).await;
        }
    }

    fn paused_until(&self) -> Option<Instant> {
        self.0.lock().filter(|until| *until > Instant::now())
    }
}
