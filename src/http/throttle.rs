//! A pause that many callers share.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use reqwest::Response;
use tokio::time::{Instant, sleep_until};

/// A service that asks for a longer pause is asked again after this one.
const LONGEST: Duration = Duration::from_hours(1);

/// When a service tells one call to wait, all the calls that share this wait too.
#[derive(Clone, Default)]
pub struct Throttle(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    until: Option<Instant>,
    reported_limit: Option<u32>,
}

impl Throttle {
    pub fn pause_for(&self, wait: Duration) {
        let until = &mut self.0.lock().until;
        *until = (*until).max(Some(Instant::now() + wait.min(LONGEST)));
    }

    /// Reads the `RateLimit` headers, and leaves the last tenth of the limit to calls that someone waits for.
    pub fn observe(&self, response: &Response) {
        let number = |name: &str| response.headers().get(name)?.to_str().ok()?.trim().parse::<u32>().ok();
        let Some(limit) = number("ratelimit-limit").filter(|limit| *limit > 0) else {
            return;
        };
        self.0.lock().reported_limit = Some(limit);
        if let (Some(remaining), Some(reset)) = (number("ratelimit-remaining"), number("ratelimit-reset"))
            && remaining <= limit / 10
        {
            self.pause_for(Duration::from_secs(reset.into()));
        }
    }

    pub fn reported_limit(&self) -> Option<u32> {
        self.0.lock().reported_limit
    }

    pub async fn wait(&self) {
        while let Some(until) = self.paused_until() {
            sleep_until(until).await;
        }
    }

    fn paused_until(&self) -> Option<Instant> {
        self.0.lock().until.filter(|until| *until > Instant::now())
    }
}
