//! Shares the cores among model runs. A question's runs come first, and a long one takes the cores that are idle.

use std::{
    sync::{
        LazyLock,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use anyhow::Result;
use parking_lot::Mutex;
use rayon::{ThreadPool, ThreadPoolBuilder};
use tokio::{sync::Semaphore, task::spawn_blocking, time::sleep};

/// Each further thread adds more waiting for the others, and less speed.
const MOST_THREADS: usize = 4;
const BACKGROUND_PAUSE: Duration = Duration::from_millis(50);
/// After this many pauses a background run goes ahead, so that indexing never stops altogether.
const MOST_PAUSES: usize = 40;

static COUNT: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
static FREE: LazyLock<Semaphore> = LazyLock::new(|| Semaphore::new(cores()));
static IDLE_POOLS: Mutex<Vec<ThreadPool>> = Mutex::new(Vec::new());
static FOR_QUESTIONS: AtomicUsize = AtomicUsize::new(0);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Work {
    /// For a question, and too short to gain from more threads.
    Short,
    /// For a question.
    Long,
    Background,
}

/// How many things to do at once when each keeps a core busy.
pub fn cores() -> usize {
    *COUNT
}

/// Whether a model is running, or about to, for a question.
pub fn is_answering() -> bool {
    FOR_QUESTIONS.load(Ordering::Relaxed) > 0
}

/// Waits for a free core, and runs `job` in a pool with a thread for each core that it got.
pub(super) async fn run<T: Send + 'static>(work: Work, job: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let _counted = (work != Work::Background).then(ForQuestion::count);
    for _ in (0..MOST_PAUSES).take_while(|_| work == Work::Background && is_answering()) {
        sleep(BACKGROUND_PAUSE).await;
    }
    let mut held = FREE.acquire().await?;
    let is_alone = work == Work::Long && FOR_QUESTIONS.load(Ordering::Relaxed) == 1;
    while is_alone
        && held.num_permits() < MOST_THREADS
        && let Ok(idle) = FREE.try_acquire()
    {
        held.merge(idle);
    }
    spawn_blocking(move || {
        let pool = take_pool(held.num_permits())?;
        let result = pool.install(job);
        IDLE_POOLS.lock().push(pool);
        drop(held);
        result
    })
    .await?
}

fn take_pool(threads: usize) -> Result<ThreadPool> {
    let mut idle = IDLE_POOLS.lock();
    match idle.iter().position(|pool| pool.current_num_threads() == threads) {
        Some(index) => Ok(idle.swap_remove(index)),
        None => Ok(ThreadPoolBuilder::new()
            .num_threads(threads)
            .thread_name(|_| "model".into())
            .build()?),
    }
}

/// Counts one run in `FOR_QUESTIONS` until it is dropped, so a cancelled run stops counting too.
struct ForQuestion;

impl ForQuestion {
    fn count() -> Self {
        FOR_QUESTIONS.fetch_add(1, Ordering::Relaxed);
        Self
    }
}

impl Drop for ForQuestion {
    fn drop(&mut self) {
        FOR_QUESTIONS.fetch_sub(1, Ordering::Relaxed);
    }
}
