//! Paces the sync by Graph's resource units, at two thirds of what the tenant allows in a minute.
//!
//! That share is just under the limit for a day. SharePoint seldom names a tenant's limit, so it is taken to be that of
//! the smallest tenants.

use std::{num::NonZeroU32, time::Duration};

use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until};

use crate::http::Throttle;

const SHARE: f64 = 2.0 / 3.0;
/// In units a minute.
const LOWEST_LIMIT: u32 = 1200;
/// This much of the budget can be spent at once.
const BURST: Duration = Duration::from_secs(15);

/// What Graph charges for a call, in its resource units.
#[derive(Clone, Copy)]
pub enum Cost {
    Item = 1,
    List = 2,
    Permissions = 5,
}

pub struct Budget {
    configured: Option<NonZeroU32>,
    /// When the units spent so far will have been earned back.
    earned_at: Mutex<Instant>,
}

impl Budget {
    pub fn new(configured: Option<NonZeroU32>) -> Self {
        Self {
            configured,
            earned_at: Mutex::new(Instant::now()),
        }
    }

    pub async fn spend(&self, cost: Cost, throttle: &Throttle) {
        if let Some(turn) = self.book(cost, Instant::now(), throttle.reported_limit()) {
            sleep_until(turn).await;
        }
    }

    /// Gives the time for the call, unless that is now.
    fn book(&self, cost: Cost, now: Instant, reported_limit: Option<u32>) -> Option<Instant> {
        let share = f64::from(reported_limit.unwrap_or(LOWEST_LIMIT)) * SHARE;
        let per_minute = self.configured.map_or(share, |units| units.get().into());
        let mut earned_at = self.earned_at.lock();
        *earned_at = now.max(*earned_at) + Duration::from_secs_f64(60.0 * f64::from(cost as u8) / per_minute);
        Some(now + earned_at.duration_since(now).checked_sub(BURST)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The units spent in the last of 20 busy minutes.
    fn settled_pace(configured: u32, reported: Option<u32>) -> usize {
        let budget = Budget::new(NonZeroU32::new(configured));
        let began = Instant::now();
        let calls = std::iter::successors(Some(began), |&now| {
            Some(budget.book(Cost::Item, now, reported).unwrap_or(now))
        });
        let minutes = calls.map(|now| (now - began).as_secs() / 60);
        minutes
            .take_while(|minute| *minute < 20)
            .filter(|minute| *minute == 19)
            .count()
    }

    #[test]
    fn it_goes_faster_only_if_sharepoint_or_the_operator_says_so() {
        for (configured, reported, pace) in [(0, None, 800), (0, Some(6000), 4000), (2000, Some(6000), 2000)] {
            assert!(settled_pace(configured, reported).abs_diff(pace) <= 2, "{pace}");
        }
    }
}
