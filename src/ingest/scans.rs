//! OCR of scanned pages. It comes after the sync, and takes one page at a time in a worker of its own.

use std::{collections::btree_map::Entry, sync::Arc, time::Duration};

use anyhow::{Context, Result, ensure};
use citewell_core::{document::Document, id::Fingerprint};
use citewell_extract::{Tesseract, Workers};
use indicatif::ProgressBar;
use tokio::{
    task::spawn_blocking,
    time::{Instant, sleep},
};

use super::{
    commit::{Edit, commit_text},
    writer::LibraryWriter,
};
use crate::connector::{ChangedFile, Fetched};

const CHECK_EVERY: Duration = Duration::from_secs(5);
/// How often OCR is tried even if no document has changed: Tesseract may have been installed, or a download may work
/// now.
const RETRY_EVERY: Duration = Duration::from_secs(60);

/// Runs for ever.
pub async fn keep_recognising(library: Arc<LibraryWriter>) {
    let mut last_look = None;
    loop {
        sleep(CHECK_EVERY).await;
        let revision = library.documents.revision().await.ok();
        let is_due = last_look.is_none_or(|(seen, at): (_, Instant)| seen != revision || at.elapsed() > RETRY_EVERY);
        if is_due && library.is_unsynced().await.is_ok_and(|is_unsynced| !is_unsynced) {
            if let Err(error) = recognise_waiting(&library, &ProgressBar::hidden()).await {
                tracing::error!(error = format!("{error:#}"), "scans can't be read");
            }
            last_look = Some((revision, Instant::now()));
        }
    }
}

/// Does nothing without Tesseract. A document that fails is left for the next time.
pub async fn recognise_waiting(library: &Arc<LibraryWriter>, progress: &ProgressBar) -> Result<()> {
    let waiting = library.documents.waiting_for_ocr().await?;
    if waiting.is_empty() {
        return Ok(());
    }
    let Some(tesseract) = Tesseract::find().await else {
        return Ok(());
    };
    progress.set_length(
        waiting
            .iter()
            .map(|stored| stored.document.content.scans.waiting.len() as u64)
            .sum(),
    );
    let workers = Workers::new(1);
    for stored in waiting {
        let id = stored.document.id;
        if let Err(error) = recognise(library, stored.document, &tesseract, &workers, progress).await {
            tracing::warn!(document = %id, error = format!("{error:#}"), "a scan will be tried again");
        }
    }
    Ok(())
}

async fn recognise(
    library: &Arc<LibraryWriter>,
    document: Document,
    tesseract: &Tesseract,
    workers: &Workers,
    progress: &ProgressBar,
) -> Result<()> {
    let connector = library.connector(
        library
            .config()
            .source(&document.source)
            .context("its source is gone")?,
    )?;
    let Fetched::Bytes(bytes) = connector.content(&ChangedFile::default(), &document).await? else {
        return Ok(());
    };
    let (version, bytes) = spawn_blocking(move || (Fingerprint::of(&bytes), bytes)).await?;
    ensure!(version == document.content.version, "it has changed since it was read");
    let mut recognised = library.documents.recognised_pages(&version).await?;
    for &page in &document.content.scans.waiting {
        if let Entry::Vacant(slot) = recognised.entry(page) {
            let text = workers.recognise(&bytes, page, tesseract).await?;
            library
                .document_writer
                .add_recognised_page(&version, page, slot.insert(text))
                .await?;
        }
        progress.inc(1);
    }
    let extraction = workers.extract_with(&document.path, &bytes, recognised).await?;
    commit_text(library, Edit::read(document, extraction, version).await?).await
}
