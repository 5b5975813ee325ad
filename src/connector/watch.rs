//! Wakes a source's sync when something in it changes.

use std::{path::Path, sync::Arc, time::Duration};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::{sync::Notify, time::sleep};
use tokio_util::task::AbortOnDropHandle;

use crate::store::Documents;

/// Saving a file takes several steps, which are best seen together.
const SETTLE: Duration = Duration::from_millis(400);
const POLL: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Watch {
    changed: Arc<Notify>,
    _watcher: Option<RecommendedWatcher>,
    _polling: Option<AbortOnDropHandle<()>>,
}

impl Watch {
    /// A folder that can't be watched is left to the timer.
    pub async fn new(folder: &Path, state_dir: &Path) -> Self {
        let changed = Arc::new(Notify::new());
        let folder = folder.to_owned();
        let state_dir = state_dir.to_owned();
        let signal = changed.clone();
        let on_event = move |event: notify::Result<Event>| {
            let is_own =
                |event: &Event| !event.paths.is_empty() && event.paths.iter().all(|path| path.starts_with(&state_dir));
            if !event.is_ok_and(|event| event.kind.is_access() || is_own(&event)) {
                signal.notify_one();
            }
        };
        let start = move || {
            let mut watcher = RecommendedWatcher::new(on_event, notify::Config::default().with_follow_symlinks(false))?;
            watcher.watch(&folder, RecursiveMode::Recursive).map(|()| watcher)
        };
        Self {
            changed,
            _watcher: tokio::task::spawn_blocking(start).await.ok().and_then(Result::ok),
            _polling: None,
        }
    }

    /// For a source in the store, which another process may change. `revision` rises with each change.
    pub fn on_store<F>(documents: Documents, revision: impl Fn(Documents) -> F + Send + 'static) -> Self
    where
        F: Future<Output = anyhow::Result<i64>> + Send,
    {
        let changed = Arc::new(Notify::new());
        let signal = changed.clone();
        let polling = tokio::spawn(async move {
            let mut seen = None;
            loop {
                let latest = revision(documents.clone()).await.ok();
                if std::mem::replace(&mut seen, latest) != latest {
                    signal.notify_one();
                }
                sleep(POLL).await;
            }
        });
        Self {
            changed,
            _watcher: None,
            _polling: Some(AbortOnDropHandle::new(polling)),
        }
    }

    /// Returns after a change, or after `longest`.
    pub async fn wait(&self, longest: Duration) {
        if tokio::time::timeout(longest, self.changed.notified()).await.is_ok() {
            sleep(SETTLE).await;
        }
    }
}
