//! Downloading a large file so that it can be resumed, and telling people how far it has got.

use std::{fs, path::Path, time::Duration};

use anyhow::{Context, Result, anyhow, ensure};
use indicatif::{DecimalBytes, ProgressBar, ProgressStyle};
use parking_lot::Mutex;
use reqwest::{ClientBuilder, StatusCode, header::RANGE, redirect::Policy};
use tokio::io::AsyncWriteExt;

use crate::Bundle;

/// Where the size of a download is announced.
#[derive(Clone, Copy, PartialEq)]
pub enum Announce {
    /// On standard error, with a progress bar if that is a terminal.
    Terminal,
    /// In the log, and again at each tenth.
    Log,
}

/// The progress of whatever is being fetched.
pub struct Download {
    announce: Announce,
    client_for: fn(&str) -> ClientBuilder,
    bar: Mutex<Option<ProgressBar>>,
}

/// Ends the progress bar, however the download ends.
pub(super) struct Running<'a>(&'a Download);

impl Download {
    /// `client_for` gives the HTTP settings for an address.
    pub fn new(announce: Announce, client_for: fn(&str) -> ClientBuilder) -> Self {
        Self {
            announce,
            client_for,
            bar: Mutex::default(),
        }
    }

    /// Absent while nothing is being fetched.
    pub fn percent(&self) -> Option<u64> {
        self.bar.lock().as_ref().map(percent)
    }

    pub fn say(&self, text: &str) {
        match self.announce {
            Announce::Terminal => eprintln!("{text}"),
            Announce::Log => tracing::info!("{text}"),
        }
    }

    pub(super) fn begin(&self, bundle: Bundle, bytes: u64, kept: u64, folder: &Path) -> Running<'_> {
        let size = DecimalBytes(bytes);
        let kept = DecimalBytes(kept);
        self.say(&format!(
            "Fetching {bundle}, once: {size} to download, {kept} to keep in {}.",
            folder.display()
        ));
        let bar = match self.announce {
            Announce::Terminal => ProgressBar::new(bytes),
            Announce::Log => ProgressBar::hidden(),
        };
        bar.set_length(bytes);
        if let Ok(style) = ProgressStyle::with_template("{wide_bar} {decimal_bytes}/{decimal_total_bytes} {eta}") {
            bar.set_style(style);
        }
        *self.bar.lock() = Some(bar);
        Running(self)
    }

    fn advance(&self, bytes: u64) {
        let Some(bar) = self.bar.lock().clone() else { return };
        let before = percent(&bar);
        bar.inc(bytes);
        if self.announce == Announce::Log && percent(&bar) / 10 > before / 10 {
            tracing::info!(percent = percent(&bar), "fetching");
        }
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        if let Some(bar) = self.0.bar.lock().take() {
            bar.finish_and_clear();
        }
    }
}

fn percent(bar: &ProgressBar) -> u64 {
    (bar.position() * 100 / bar.length().unwrap_or(0).max(1)).min(100)
}

pub(super) fn size_of_file(path: &Path) -> u64 {
    fs::metadata(path).map_or(0, |file| file.len())
}

/// Completes the file at `path`. A connection that breaks is opened again for as long as each one gets further.
pub(super) async fn download(url: &str, path: &Path, size: u64, progress: &Download) -> Result<()> {
    progress.advance(size_of_file(path));
    while size_of_file(path) < size {
        let before = size_of_file(path);
        let result = continue_download(url, path, size, progress).await;
        if size_of_file(path) <= before {
            return result.and(Err(anyhow!("{url} is smaller than it should be")));
        }
    }
    Ok(())
}

async fn continue_download(url: &str, path: &Path, size: u64, progress: &Download) -> Result<()> {
    // The hub redirects to its download hosts, and no token is sent.
    let client = (progress.client_for)(url)
        .redirect(Policy::limited(5))
        .timeout(Duration::from_hours(12));
    let mut request = client.read_timeout(Duration::from_mins(2)).build()?.get(url);
    let mut length = size_of_file(path);
    if length > 0 {
        request = request.header(RANGE, format!("bytes={length}-"));
    }
    let failed = |error: reqwest::Error| anyhow!("can't download {url}: {:#}", anyhow!(error.without_url()));
    let mut response = request
        .send()
        .await
        .and_then(|response| response.error_for_status())
        .map_err(failed)?;
    // A server may ignore the range, and send the whole file.
    let mut known = if response.status() == StatusCode::PARTIAL_CONTENT {
        0
    } else {
        length as usize
    };
    let unwritable = || format!("can't write {}", path.display());
    let mut file = tokio::fs::File::options()
        .create(true)
        .append(true)
        .open(path)
        .await
        .with_context(unwritable)?;
    while let Some(chunk) = response.chunk().await.map_err(failed)? {
        let new = chunk.get(known..).unwrap_or_default();
        known = known.saturating_sub(chunk.len());
        length += new.len() as u64;
        ensure!(length <= size, "{url} is larger than it should be");
        file.write_all(new).await.with_context(unwritable)?;
        // Otherwise the write may still be under way when the file's size is next read.
        file.flush().await.with_context(unwritable)?;
        progress.advance(new.len() as u64);
    }
    Ok(())
}
