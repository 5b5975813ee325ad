//! Keeps two processes from writing to one `state_dir`. A cluster uses a lease in its database instead.

use std::{
    fs::{self, File, TryLockError},
    path::Path,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use tokio::time::{Instant, sleep};

use crate::config::Config;

pub struct StateLock {
    _file: Option<File>,
}

impl StateLock {
    /// Nothing if another process has it.
    pub fn take(config: &Config) -> Result<Option<Self>> {
        if config.cluster.is_some() {
            Ok(Some(Self { _file: None }))
        } else {
            Self::on_folder(&config.state_dir)
        }
    }

    pub async fn wait(config: &Config, patience: Duration) -> Result<Self> {
        let deadline = Instant::now() + patience;
        loop {
            if let Some(lock) = Self::take(config)? {
                return Ok(lock);
            }
            ensure!(
                Instant::now() < deadline,
                "another Citewell is using {}. If that is `citewell serve`, it syncs by itself, and `citewell doctor` shows \
                 how far it is. Otherwise wait for it, or stop it",
                config.state_dir.display()
            );
            sleep(Duration::from_millis(100)).await;
        }
    }

    pub fn on_folder(state_dir: &Path) -> Result<Option<Self>> {
        let file = fs::create_dir_all(state_dir).and_then(|()| File::create(state_dir.join("lock")));
        let file = file.with_context(|| format!("can't write to `state_dir` {}", state_dir.display()))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self { _file: Some(file) })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => {
                Err(error).context("`state_dir` must be on a local disk that can lock files")
            }
        }
    }
}
