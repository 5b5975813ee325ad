//! Keeps calls to Teams under its limits: for the whole app, and for each conversation.

use std::time::Duration;

use governor::DefaultKeyedRateLimiter;
use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until};

use crate::{chat::room_of, http::quota};

/// Calls are shared out among slots of this length. Any one second touches at most six.
const SLOT: Duration = Duration::from_millis(200);
/// Past this many conversations, the idle ones are forgotten.
const MAX_REMEMBERED: usize = 10_000;

pub struct RateLimit {
    calls_per_slot: u32,
    /// The start of the last slot that has calls booked, and how many. A slot's calls are all made when it starts.
    booked: Mutex<(Instant, u32)>,
    /// Together these keep each conversation under 7 a second, 8 in 2 s, 60 in 30 s and 1,800 an hour.
    each_conversation: [DefaultKeyedRateLimiter<String>; 2],
}

impl RateLimit {
    pub fn new(calls_per_second: u32) -> Self {
        Self {
            calls_per_slot: (calls_per_second / 6).max(1),
            booked: Mutex::new((Instant::now(), 0)),
            each_conversation: [quota(1.8, 4), quota(0.4, 360)].map(DefaultKeyedRateLimiter::keyed),
        }
    }

    pub async fn any_call(&self) {
        let now = Instant::now();
        let turn = {
            let mut booked = self.booked.lock();
            *booked = match *booked {
                (start, _) if start + SLOT <= now => (now, 1),
                (start, calls) if calls < self.calls_per_slot => (start, calls + 1),
                (start, _) => (start + SLOT, 1),
            };
            booked.0
        };
        if turn > now {
            sleep_until(turn).await;
        }
    }

    pub async fn write_to(&self, conversation: &str) {
        let room = room_of(conversation).to_owned();
        for limiter in &self.each_conversation {
            if limiter.len() > MAX_REMEMBERED {
                limiter.retain_recent();
            }
            limiter.until_key_ready(&room).await;
        }
        self.any_call().await;
    }
}
