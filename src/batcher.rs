//! Lets turns that run at the same time share one write to the disk, or one call to Graph.

use std::time::Duration;

use anyhow::{Result, anyhow};
use tokio::{
    sync::{Mutex, oneshot},
    task::yield_now,
    time::{Instant, sleep_until},
};

/// How long a batch waits for company, which it does only while batches have been finding some.
const LINGER: Duration = Duration::from_millis(40);
const BUSY_FOR: Duration = Duration::from_millis(500);
const MAX_ITEMS: usize = 32;

pub struct Batcher<T, R> {
    waiting: parking_lot::Mutex<Vec<(T, oneshot::Sender<Result<R>>)>>,
    /// Callers get this lock in the order that they came, and so return in that order.
    busy_until: Mutex<Instant>,
}

impl<T, R> Default for Batcher<T, R> {
    fn default() -> Self {
        Self { waiting: parking_lot::Mutex::default(), busy_until: Mutex::new(Instant::now()) }
    }
}

impl<T, R> Batcher<T, R> {
    /// Returns once `item` is done, by this call's `work` or by another's. That gives a result for each item, in order.
    pub async fn submit<F>(&self, item: T, work: impl Fn(Vec<T>) -> F) -> Result<R>
    where
        F: Future<Output = Result<Vec<R>>>,
    {
        let (reply, mut replied) = oneshot::channel();
        self.waiting.lock().push((item, reply));
        let (came, mut busy_until) = (Instant::now(), self.busy_until.lock().await);
        loop {
            match replied.try_recv() {
                Ok(result) => return result,
                Err(oneshot::error::TryRecvError::Closed) => return Err(anyhow!("its batch was cut off")),
                Err(oneshot::error::TryRecvError::Empty) => {}
            }
            match came < *busy_until && self.waiting.lock().len() < MAX_ITEMS {
                true => sleep_until(came + LINGER).await,
                // Turns that were woken together with this one can still join it.
                false => yield_now().await,
            }
            let (items, replies) = self.take();
            if items.len() > 1 {
                *busy_until = Instant::now() + BUSY_FOR;
            }
            match work(items).await {
                Ok(results) => {
                    replies.into_iter().zip(results).for_each(|(reply, result)| drop(reply.send(Ok(result))))
                }
                Err(fault) => replies.into_iter().for_each(|reply| drop(reply.send(Err(anyhow!("{fault:#}"))))),
            }
        }
    }

    fn take(&self) -> (Vec<T>, Vec<oneshot::Sender<Result<R>>>) {
        let mut waiting = self.waiting.lock();
        waiting.retain(|(_, reply)| !reply.is_closed());
        let count = waiting.len().min(MAX_ITEMS);
        waiting.drain(..count).unzip()
    }
}

#[cfg(test)]
mod tests {
    use futures_util::future::join_all;

    use super::*;

    #[tokio::test]
    async fn each_caller_gets_its_own_result_and_a_failure_reaches_only_its_batch() {
        let (batcher, sizes) = (Batcher::default(), parking_lot::Mutex::new(vec![]));
        let double = async |items: Vec<usize>| {
            sizes.lock().push(items.len());
            anyhow::ensure!(!items.contains(&40), "the disk is full");
            Ok(items.iter().map(|item| item * 2).collect())
        };
        let results = join_all((0..70).map(|item| batcher.submit(item, &double))).await;
        assert_eq!(*sizes.lock(), [32, 32, 6]);
        for (item, result) in results.into_iter().enumerate() {
            let expected = if (32..64).contains(&item) { Err("the disk is full".into()) } else { Ok(item * 2) };
            assert_eq!(result.map_err(|fault| fault.to_string()), expected);
        }
    }
}
