//! Paces the sync by Graph's resource units, at two thirds of what the tenant allows in a minute.
//!
//! That share is just under the limit for a day. Graph names a tenant's limit only once four fifths of it are used,
//! so the pace starts at the smallest tenants' share and rises until Graph reports or throttles.

use std::{num::NonZeroU32, time::Duration};

use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until};

use crate::http::Throttle;

const SHARE: f64 = 2.0 / 3.0;
/// Units a minute, for the smallest and the largest tenants.
const LOWEST_LIMIT: f64 = 1200.0;
const HIGHEST_LIMIT: f64 = 6000.0;
/// Small enough that the report at four fifths comes before the limit does.
const STEP: f64 = 1.2;
const STEP_EVERY: Duration = Duration::from_secs(60);
/// This much of the budget can be spent at once.
const BURST: Duration = Duration::from_secs(15);

/// What Graph charges for a call, in its resource units.
#[derive(Clone, Copy)]
pub enum Cost {
    Item = 1,
    List = 2,
    Permissions = 5,
}

pub struct Budget(Mutex<Pace>);

struct Pace {
    per_minute: f64,
    is_fixed: bool,
    is_rising: bool,
    /// When the units spent so far will have been earned back, at the present pace.
    earned_at: Instant,
    /// Since when calls have had to wait, at this pace.
    waiting_since: Option<Instant>,
}

impl Budget {
    pub fn new(configured: Option<NonZeroU32>) -> Self {
        Self(Mutex::new(Pace {
            per_minute: configured.map_or(LOWEST_LIMIT * SHARE, |units| units.get().into()),
            is_fixed: configured.is_some(),
            is_rising: configured.is_none(),
            earned_at: Instant::now(),
            waiting_since: None,
        }))
    }

    pub async fn spend(&self, cost: Cost, throttle: &Throttle) {
        let turn = self.0.lock().book(
            cost,
            Instant::now(),
            throttle.reported_limit(),
            throttle.has_ever_paused(),
        );
        if let Some(turn) = turn {
            sleep_until(turn).await;
        }
    }
}

impl Pace {
    /// Gives the time for the call, unless that is now.
    fn book(&mut self, cost: Cost, now: Instant, reported_limit: Option<u32>, was_throttled: bool) -> Option<Instant> {
        if let Some(limit) = reported_limit.filter(|_| !self.is_fixed) {
            self.per_minute = f64::from(limit) * SHARE;
            self.is_rising = false;
        } else if self.is_rising && was_throttled {
            self.per_minute = self.per_minute.max(LOWEST_LIMIT) * SHARE;
            self.is_rising = false;
        } else if self.is_rising && self.waiting_since.is_some_and(|since| now - since > STEP_EVERY) {
            self.per_minute = (self.per_minute * STEP).min(HIGHEST_LIMIT * SHARE);
            self.waiting_since = None;
        }
        if self.earned_at < now {
            self.earned_at = now;
            self.waiting_since = None;
        }
        self.earned_at += Duration::from_secs_f64(60.0 * f64::from(cost as u8) / self.per_minute);
        let wait = self.earned_at.saturating_duration_since(now).checked_sub(BURST)?;
        self.waiting_since.get_or_insert(now);
        Some(now + wait)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The units spent in the last of 20 busy minutes, against a tenant that reports as Microsoft documents.
    fn settled_pace(limit: u32, reports: bool) -> u32 {
        let mut pace = Budget::new(None).0.into_inner();
        let began = Instant::now();
        let mut now = began;
        let mut minutes = [0; 21];
        let mut reported = None;
        while now - began < Duration::from_mins(20) {
            let was_throttled = minutes.iter().any(|spent| *spent > limit);
            assert!(!(was_throttled && reports));
            now = pace.book(Cost::Item, now, reported, was_throttled).unwrap_or(now);
            let spent = &mut minutes[(now - began).as_secs() as usize / 60];
            *spent += 1;
            reported = reported.or((reports && *spent * 5 >= limit * 4).then_some(limit));
        }
        minutes[19]
    }

    #[test]
    fn it_settles_near_two_thirds_of_any_tenants_limit() {
        for limit in [1200, 2400, 3600, 6000] {
            assert!(settled_pace(limit, true).abs_diff(limit * 2 / 3) <= 2, "{limit}");
            assert!(
                (limit / 2..limit * 4 / 5).contains(&settled_pace(limit, false)),
                "{limit}"
            );
        }
    }
}
