//! Runs the models, each run on one core, so that answering and indexing share the machine in turn.

use std::sync::{
    Arc, LazyLock,
    atomic::{AtomicUsize, Ordering},
};

use anyhow::Result;
use parking_lot::Mutex;
use rten::ThreadPool;
use tokio::{sync::Semaphore, task::spawn_blocking};

static COUNT: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
static FREE: LazyLock<Semaphore> = LazyLock::new(|| Semaphore::new(cores()));
static IDLE_POOLS: Mutex<Vec<Arc<ThreadPool>>> = Mutex::new(Vec::new());
static WAITING: AtomicUsize = AtomicUsize::new(0);

/// How many things to do at once when each keeps a core busy.
pub fn cores() -> usize {
    *COUNT
}

/// Runs that are waiting for a core, for each core.
pub fn backlog() -> usize {
    WAITING.load(Ordering::Relaxed) / cores()
}

/// Waits for a free core, and gives `job` a pool of one thread.
pub(super) async fn run<T: Send + 'static>(
    job: impl FnOnce(Arc<ThreadPool>) -> Result<T> + Send + 'static,
) -> Result<T> {
    let waiting = Waiting::join();
    let core = FREE.acquire().await?;
    drop(waiting);
    spawn_blocking(move || {
        let pool = IDLE_POOLS
            .lock()
            .pop()
            .unwrap_or_else(|| Arc::new(ThreadPool::with_num_threads(1)));
        let result = job(pool.clone());
        IDLE_POOLS.lock().push(pool);
        drop(core);
        result
    })
    .await?
}

/// Counts itself for as long as it lives, so a cancelled wait is counted out too.
struct Waiting;

impl Waiting {
    fn join() -> Self {
        WAITING.fetch_add(1, Ordering::Relaxed);
        Self
    }
}

impl Drop for Waiting {
    fn drop(&mut self) {
        WAITING.fetch_sub(1, Ordering::Relaxed);
    }
}
