//! Questions take turns, and one that couldn't finish in time is refused before any work is done for it.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::{
    sync::{Semaphore, SemaphorePermit},
    time::{Instant, timeout},
};

/// Leaves time for the work itself within Copilot's 40 seconds, the shortest deadline.
const LONGEST_WAIT: Duration = Duration::from_secs(20);
/// The weight of the latest question in the running mean of their cost.
const LATEST_WEIGHT: f32 = 0.1;

#[derive(Debug, thiserror::Error)]
#[error("more questions are waiting than can be answered in time")]
pub struct Overloaded;

pub struct Queue {
    size: usize,
    free: Semaphore,
    /// Held by each question that waits, so its count is the length of the queue.
    waiting: Arc<()>,
    /// How much longer each question makes those behind it wait.
    cost: Mutex<Duration>,
}

/// The right to work on one question.
pub struct Slot<'a> {
    queue: &'a Queue,
    began: Instant,
    /// Others were waiting when it began.
    pub is_under_load: bool,
    _permit: SemaphorePermit<'a>,
}

impl Queue {
    /// `size` questions are worked on at once.
    pub fn new(size: usize) -> Self {
        Self {
            size,
            free: Semaphore::new(size),
            waiting: Arc::default(),
            cost: Mutex::default(),
        }
    }

    pub async fn enter(&self) -> Result<Slot<'_>, Overloaded> {
        let expected_wait = self.cost.lock().mul_f32(self.length() as f32);
        // The limit is half the longest wait, so that few questions join the queue only to time out in it.
        if expected_wait > LONGEST_WAIT / 2 {
            return Err(Overloaded);
        }
        let waiting = self.waiting.clone();
        let Ok(Ok(permit)) = timeout(LONGEST_WAIT, self.free.acquire()).await else {
            return Err(Overloaded);
        };
        drop(waiting);
        Ok(Slot {
            queue: self,
            began: Instant::now(),
            is_under_load: self.length() > 0,
            _permit: permit,
        })
    }

    pub fn at_work(&self) -> usize {
        self.size - self.free.available_permits()
    }

    fn length(&self) -> usize {
        Arc::strong_count(&self.waiting) - 1
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        let sharing = self.queue.at_work().max(1);
        let own = self.began.elapsed().div_f32(sharing as f32);
        let mut cost = self.queue.cost.lock();
        *cost = cost.mul_f32(1.0 - LATEST_WEIGHT) + own.mul_f32(LATEST_WEIGHT);
    }
}

#[cfg(test)]
mod tests {
    use futures_util::future::join_all;
    use tokio::time::sleep;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn at_ten_times_its_capacity_it_stays_busy_and_refuses_the_rest_at_once() {
        let queue = Queue::new(4);
        let ask = async |number: u64| {
            sleep(Duration::from_millis(number * 50)).await;
            let asked = Instant::now();
            let slot = queue.enter().await;
            if slot.is_ok() {
                sleep(Duration::from_secs(2)).await;
            }
            (slot.is_ok(), asked.elapsed())
        };
        let (answered, refused): (Vec<_>, Vec<_>) = join_all((0..3600).map(ask))
            .await
            .into_iter()
            .partition(|(is_answered, _)| *is_answered);
        assert!(answered.len() >= 360, "{}", answered.len());
        assert!(
            answered
                .iter()
                .all(|(_, took)| *took <= LONGEST_WAIT + Duration::from_secs(2))
        );
        let late = refused.iter().filter(|(_, took)| !took.is_zero()).count();
        assert!(late * 20 < refused.len(), "{late}");
        assert!(!queue.enter().await.unwrap().is_under_load);
    }
}
