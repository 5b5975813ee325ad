//! Reads the files that a person has sent, and makes them a library of that person's own, in memory.
//!
//! The store has their text, so any replica can make the same library.

use std::{sync::Arc, time::Duration};

use anyhow::{Result, anyhow};
use citewell_core::{
    document::{Document, Placement, Reason},
    id::{DocumentId, Fingerprint, UserId},
};
use citewell_extract::{Extraction, Workers};
use indicatif::ProgressBar;
use moka::future::Cache;
use tokio::{sync::Semaphore, task::spawn_blocking, time::timeout};
use tokio_util::task::AbortOnDropHandle;

use super::{
    commit::{Batch, Edit},
    embedding::embed_missing,
    writer::LibraryWriter,
};
use crate::{
    config::Source,
    library::Library,
    models::ModelLoader,
    store::{DroppedFiles, MOST_TEXT_BYTES, NewFile, Store},
};

const READ_AT_ONCE: usize = 4;
/// What all libraries may take together, and a rough figure for what one takes.
const MEMORY_BYTES: u64 = 512 << 20;
const EMPTY_LIBRARY_BYTES: usize = 4 << 20;
const BYTES_FOR_EACH_OF_TEXT: usize = 6;
const UNUSED_FOR: Duration = Duration::from_mins(5);
/// Words can be searched at once. A question waits this long for meanings too, and the rest come behind it.
const EMBEDDING_TIME: Duration = Duration::from_secs(2);
/// More would keep the processor from other people's questions for minutes.
const MOST_EMBEDDED_PASSAGES: u32 = 1000;

pub struct DroppedFileReader {
    pub store: DroppedFiles,
    shared: Arc<Library>,
    loader: Arc<ModelLoader>,
    workers: Arc<Workers>,
    /// A file is in memory from its download until it has been read.
    pub read_permits: Semaphore,
    /// By the files' ids and the policy.
    libraries: Cache<(Vec<DocumentId>, Fingerprint), Arc<OwnFiles>>,
}

pub struct OwnFiles {
    pub library: Arc<Library>,
    /// Ids and names, oldest first.
    pub files: Vec<(DocumentId, String)>,
    bytes: usize,
    _embedding: Option<AbortOnDropHandle<Result<()>>>,
}

impl std::fmt::Debug for OwnFiles {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("OwnFiles").finish_non_exhaustive()
    }
}

impl DroppedFileReader {
    pub fn new(store: DroppedFiles, shared: Arc<Library>, loader: Arc<ModelLoader>, workers: Arc<Workers>) -> Self {
        let libraries = Cache::builder()
            .time_to_idle(UNUSED_FOR)
            .max_capacity(MEMORY_BYTES)
            .weigher(|_, own: &Arc<OwnFiles>| own.bytes.try_into().unwrap_or(u32::MAX))
            .eviction_policy(moka::policy::EvictionPolicy::lru())
            .build();
        Self {
            store,
            shared,
            loader,
            workers,
            read_permits: Semaphore::new(READ_AT_ONCE),
            libraries,
        }
    }

    /// Keeps the file's text, or gives the reason why it can't answer.
    pub async fn read(&self, person: UserId, file: &NewFile, bytes: &[u8]) -> Result<Result<(), Reason>> {
        let extraction = self.workers.extract(&file.name, bytes).await?;
        let (text, extraction) = spawn_blocking(move || (serde_json::to_string(&extraction), extraction)).await?;
        let text = text?;
        if text.len() > MOST_TEXT_BYTES {
            return Ok(Err(Reason::TooLarge));
        }
        let document = as_edit(file.id, &file.name, extraction).await?.document;
        match self.shared.policy_for_dropped_files()?.1.place(&document) {
            Placement::Held(hold) => Ok(Err(hold.reason)),
            _ => self.store.save(person, file, &text).await.map(Ok),
        }
    }

    /// Nothing if the person has none.
    pub async fn files_of(&self, person: UserId) -> Result<Option<Arc<OwnFiles>>> {
        let files = self.store.held_for(person).await?;
        if files.is_empty() {
            return Ok(None);
        }
        let key = (
            files.iter().map(|(id, _)| *id).collect(),
            self.shared.snapshot().policy.fingerprint.clone(),
        );
        let built = self.libraries.try_get_with(key, Box::pin(self.build(files))).await;
        built.map(Some).map_err(|error| anyhow!("{error:#}"))
    }

    /// Says whether there was anything to forget.
    pub async fn forget(&self, person: UserId) -> Result<bool> {
        let files = self.store.held_for(person).await?;
        for (id, _) in &files {
            self.store.remove(*id).await?;
        }
        for (key, _) in &self.libraries {
            if files.iter().any(|(id, _)| key.0.contains(id)) {
                self.libraries.invalidate(&*key).await;
            }
        }
        Ok(!files.is_empty())
    }

    pub async fn forget_expired(&self) -> Result<()> {
        self.libraries.run_pending_tasks().await;
        self.store.remove_expired().await
    }

    async fn build(&self, files: Vec<(DocumentId, String)>) -> Result<Arc<OwnFiles>> {
        let store = Store::in_memory().await?;
        let library = self.shared.for_dropped_files(&store).await?;
        let writer = LibraryWriter::new(library.clone(), self.loader.clone(), &store);
        writer.document_writer.note_listed(Source::DROPPED, None).await?;
        writer.document_writer.note_synced(Source::DROPPED).await?;
        let (mut batch, mut bytes, mut passages) = (Batch::default(), EMPTY_LIBRARY_BYTES, 0);
        for (id, name) in &files {
            let Some(text) = self.store.extraction(*id).await? else {
                continue;
            };
            bytes += text.len() * BYTES_FOR_EACH_OF_TEXT;
            let extraction = spawn_blocking(move || serde_json::from_str(&text).ok()).await?;
            // Another release may have written it, and the parser's message could quote it.
            let Some(extraction) = extraction else { continue };
            let edit = as_edit(*id, name, extraction).await?;
            passages += edit.document.content.passages;
            batch.add(edit);
        }
        batch.commit(&writer).await?;
        let mut embedding = None;
        if passages <= MOST_EMBEDDED_PASSAGES {
            let embed = async move { embed_missing(&writer, &ProgressBar::hidden()).await };
            let mut task = AbortOnDropHandle::new(tokio::spawn(embed));
            embedding = timeout(EMBEDDING_TIME, &mut task).await.is_err().then_some(task);
        }
        Ok(Arc::new(OwnFiles {
            library,
            files,
            bytes,
            _embedding: embedding,
        }))
    }
}

async fn as_edit(id: DocumentId, name: &str, extraction: Extraction) -> Result<Edit> {
    let document = Document {
        id,
        ..Document::new(Source::DROPPED, name)
    };
    Edit::read(document, extraction, Fingerprint::of(id.to_string())).await
}
