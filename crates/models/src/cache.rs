//! The folder that holds the models, and filling it.

use std::{
    env, fs,
    io::Read,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use aws_lc_rs::digest;
use tokio::task::spawn_blocking;

use crate::{
    Bundle, Download,
    convert::convert,
    download::{download, size_of_file},
    published::{File, Model},
};

#[derive(Clone, Debug)]
pub struct ModelCache(pub PathBuf);

/// A file that the cache should have, and where it comes from.
struct ModelFile {
    folder: PathBuf,
    url: String,
    published: File,
    kept: File,
}

impl ModelCache {
    /// `CITEWELL_MODELS` comes before `folder`, and with neither it is in the user's cache.
    pub fn new(folder: Option<&Path>) -> Self {
        let chosen = env::var_os("CITEWELL_MODELS")
            .map(PathBuf::from)
            .or_else(|| folder.map(PathBuf::from));
        Self(chosen.unwrap_or_else(|| {
            dirs::cache_dir()
                .unwrap_or_else(|| ".cache".into())
                .join("citewell/models")
        }))
    }

    pub(super) fn folder(&self, model: &Model) -> PathBuf {
        self.0.join(model.name).join(model.revision)
    }

    fn files(&self, bundle: Bundle) -> Vec<ModelFile> {
        let hub = env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".into());
        let mut files = Vec::new();
        for model in bundle.models() {
            for (published, kept) in model.published_and_kept() {
                let url = format!(
                    "{}/{}/resolve/{}/{}",
                    hub.trim_end_matches('/'),
                    model.name,
                    model.revision,
                    published.name
                );
                files.push(ModelFile {
                    folder: self.folder(model),
                    url,
                    published,
                    kept,
                });
            }
        }
        files
    }

    /// Whether every file is there, at its size.
    pub fn has(&self, bundle: Bundle) -> bool {
        self.files(bundle)
            .iter()
            .all(|file| size_of_file(&file.path()) == file.kept.size)
    }

    /// Whether every file matches its checksum.
    pub async fn is_intact(&self, bundle: Bundle) -> bool {
        self.missing(bundle).await.is_empty()
    }

    async fn missing(&self, bundle: Bundle) -> Vec<ModelFile> {
        let mut missing = Vec::new();
        for file in self.files(bundle) {
            if !matches(file.path(), file.kept).await {
                missing.push(file);
            }
        }
        missing
    }

    /// Downloads what is missing or damaged, going on from where an earlier try stopped.
    pub async fn fetch(&self, bundle: Bundle, progress: &Download) -> Result<()> {
        if self.is_intact(bundle).await {
            return Ok(());
        }
        let _lock = self
            .lock(bundle, progress)
            .await
            .with_context(|| format!("can't write to {}", self.0.display()))?;
        let missing = self.missing(bundle).await;
        if missing.is_empty() {
            return Ok(());
        }
        let sum = |size: fn(&ModelFile) -> u64| missing.iter().map(size).sum();
        let _running = progress.begin(
            bundle,
            sum(|file| file.published.size),
            sum(|file| file.kept.size),
            &self.0,
        );
        for file in &missing {
            download(&file.url, &file.partial(), file.published.size, progress).await?;
            file.install().await?;
        }
        Ok(())
    }

    /// Makes processes that share the cache take turns, so that each file is fetched once.
    async fn lock(&self, bundle: Bundle, progress: &Download) -> Result<fs::File> {
        for model in bundle.models() {
            fs::create_dir_all(self.folder(model))?;
        }
        // The last is the one that two bundles may share.
        let last = bundle.models().last().context("a bundle has no model")?;
        let file = fs::File::create(self.folder(last).join("fetch.lock"))?;
        let mut has_said = false;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(fs::TryLockError::Error(error)) => return Err(error.into()),
                Err(fs::TryLockError::WouldBlock) if has_said => tokio::time::sleep(Duration::from_millis(500)).await,
                Err(fs::TryLockError::WouldBlock) => {
                    progress.say(&format!(
                        "Waiting for another Citewell process, which is fetching {bundle}."
                    ));
                    has_said = true;
                }
            }
        }
    }
}

impl ModelFile {
    fn path(&self) -> PathBuf {
        self.folder.join(self.kept.name)
    }

    fn partial(&self) -> PathBuf {
        self.folder.join(format!("{}.part", self.published.name))
    }

    /// Checks the download, converts it if need be, and puts the result in place in one step.
    async fn install(&self) -> Result<()> {
        if !matches(self.partial(), self.published).await {
            fs::remove_file(self.partial())?;
            anyhow::bail!("{} doesn't match its checksum", self.url);
        }
        let mut finished = self.partial();
        if self.kept.name != self.published.name {
            finished = self.folder.join(format!("{}.part", self.kept.name));
            let from = self.partial();
            let to = finished.clone();
            let converted = spawn_blocking(move || convert(&from, &to)).await?;
            converted.with_context(|| format!("can't write {}", finished.display()))?;
            ensure!(
                matches(finished.clone(), self.kept).await,
                "{} doesn't match its checksum",
                finished.display()
            );
            fs::remove_file(self.partial())?;
        }
        // They are public files, and the service may run as another user than the one who fetched them.
        #[cfg(unix)]
        fs::set_permissions(&finished, std::os::unix::fs::PermissionsExt::from_mode(0o644))?;
        Ok(fs::rename(finished, self.path())?)
    }
}

async fn matches(path: PathBuf, expected: File) -> bool {
    let check = move || size_of_file(&path) == expected.size && sha256(&path).is_ok_and(|sum| sum == expected.sha256);
    spawn_blocking(check).await.unwrap_or(false)
}

fn sha256(path: &Path) -> std::io::Result<String> {
    let mut file = fs::File::open(path)?;
    let mut hash = digest::Context::new(&digest::SHA256);
    let mut buffer = vec![0; 1 << 16];
    while let read @ 1.. = file.read(&mut buffer)? {
        hash.update(buffer.get(..read).unwrap_or_default());
    }
    Ok(hex::encode(hash.finish()))
}
