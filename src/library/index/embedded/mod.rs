//! The index inside the process: tantivy, with vectors in its columns so that one commit covers everything.

mod schema;
mod segment;
mod segments;

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result};
use async_trait::async_trait;
use parking_lot::{Mutex, RwLock};
use tantivy::{IndexWriter, Term};
use tokio::task::spawn_blocking;

use self::{schema::Fields, segments::Segments};
use super::{Classes, Entry, Hit, Index, Query, Stamp, Update};
use crate::store::Revision;

/// Searching this few passages takes less time than handing the search to another thread.
const SMALL: u64 = 5000;
const WRITER_BYTES: usize = 48 << 20;

pub struct Embedded(Arc<Inner>);

struct Inner {
    /// Absent for an index in memory.
    folder: Option<PathBuf>,
    store: String,
    /// Absent while there is no usable index.
    segments: RwLock<Option<Arc<Segments>>>,
    writer: Mutex<Option<IndexWriter>>,
}

impl Embedded {
    /// `store` is the identity of the store that it follows. A missing or damaged index opens as one with no position.
    pub async fn open(folder: &Path, store: String) -> Result<Self> {
        let index = Self::new(Some(folder.to_owned()), store);
        let folder = folder.to_owned();
        // A damaged file can make tantivy panic, which counts as one more way of being unusable.
        let opened = spawn_blocking(move || Segments::new(&schema::open(&folder)?, None)).await;
        *index.0.segments.write() = opened.ok().and_then(Result::ok).map(Arc::new);
        Ok(index)
    }

    pub fn in_memory() -> Self {
        Self::new(None, String::new())
    }

    fn new(folder: Option<PathBuf>, store: String) -> Self {
        Self(Arc::new(Inner {
            folder,
            store,
            segments: RwLock::default(),
            writer: Mutex::default(),
        }))
    }

    async fn read<T: Send + 'static>(&self, job: impl FnOnce(&Segments) -> Result<T> + Send + 'static) -> Result<T> {
        let segments = self.0.segments()?;
        if segments.passages() <= SMALL {
            job(&segments)
        } else {
            spawn_blocking(move || job(&segments)).await?
        }
    }

    async fn write(
        &self,
        job: impl FnOnce(&Inner, &mut Option<IndexWriter>) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        let inner = self.0.clone();
        spawn_blocking(move || job(&inner, &mut inner.writer.lock()))
            .await?
            .context("can't write the search index")
    }
}

impl Inner {
    fn segments(&self) -> Result<Arc<Segments>> {
        self.segments
            .read()
            .clone()
            .context("the search index is still being built")
    }

    fn commit(
        &self,
        index: &tantivy::Index,
        slot: &mut Option<IndexWriter>,
        updates: Vec<Update>,
        position: Revision,
    ) -> Result<()> {
        // The writer is taken out of its slot, so that after a failure the next commit starts with a new, clean one.
        let mut writer = slot
            .take()
            .map_or_else(|| index.writer_with_num_threads(1, WRITER_BYTES), Ok)?;
        let fields = Fields::new().0;
        for Update { document, contents } in updates {
            writer.delete_term(Term::from_field_text(fields.document, &document.to_string()));
            let Some(contents) = contents else { continue };
            for (entry, vector) in &contents.entries {
                writer.add_document(fields.document(&contents, entry, vector.as_ref())?)?;
            }
        }
        let mut commit = writer.prepare_commit()?;
        commit.set_payload(&serde_json::to_string(&Stamp::new(&self.store, position))?);
        commit.commit()?;
        // There may be many indexes in memory, and each writer has threads and a buffer.
        *slot = self.folder.is_some().then_some(writer);
        self.reload(index)
    }

    fn reload(&self, index: &tantivy::Index) -> Result<()> {
        let segments = Segments::new(index, self.segments().ok().as_deref())?;
        *self.segments.write() = Some(Arc::new(segments));
        Ok(())
    }
}

#[async_trait]
impl Index for Embedded {
    async fn search(&self, query: Query) -> Result<Vec<Hit>> {
        self.read(move |segments| segments.search(&query)).await
    }

    async fn frequencies(&self, terms: Vec<String>, classes: Classes) -> Result<Vec<u32>> {
        self.read(move |segments| segments.frequencies(&terms, &classes)).await
    }

    async fn tagged(&self, tags: Vec<String>, classes: Classes) -> Result<Vec<Arc<Entry>>> {
        self.read(move |segments| segments.tagged(&tags, &classes)).await
    }

    async fn near_words(&self, word: String, edits: u8, classes: Classes) -> Result<Vec<(String, u32)>> {
        self.read(move |segments| segments.near_words(&word, edits, &classes))
            .await
    }

    async fn position(&self, latest: Revision) -> Result<Option<Revision>> {
        if let Some(folder) = &self.0.folder
            && !tokio::fs::try_exists(folder.join("meta.json")).await?
        {
            return Ok(None);
        }
        let stamp = self.0.segments().ok().map(|segments| segments.stamp.clone());
        Ok(stamp
            .filter(|stamp| stamp.follows(&self.0.store, latest))
            .map(|stamp| stamp.position))
    }

    async fn clear(&self) -> Result<()> {
        self.write(|inner, writer| {
            *writer = None;
            *inner.segments.write() = None;
            if let Some(folder) = &inner.folder {
                fs::create_dir_all(folder)?;
                for entry in fs::read_dir(folder)? {
                    let entry = entry?;
                    if schema::is_index_file(&entry.file_name().to_string_lossy()) {
                        fs::remove_file(entry.path())?;
                    }
                }
            }
            inner.commit(
                &schema::create(inner.folder.as_deref())?,
                writer,
                vec![],
                Revision::default(),
            )
        })
        .await
    }

    async fn apply(&self, updates: Vec<Update>, position: Revision) -> Result<()> {
        self.write(move |inner, writer| inner.commit(inner.segments()?.index(), writer, updates, position))
            .await
    }

    async fn settle(&self) -> Result<()> {
        self.write(|inner, writer| match writer.take() {
            Some(writer) => writer
                .wait_merging_threads()
                .map_err(Into::into)
                .and_then(|()| inner.reload(inner.segments()?.index())),
            None => Ok(()),
        })
        .await
    }
}
