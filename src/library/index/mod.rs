//! The search index. It is derived from the store, and proposes passages: the store has the last word on each.

mod embedded;
mod fusion;
mod opensearch;
mod terms;

use std::{collections::HashSet, sync::Arc};

use anyhow::Result;
use async_trait::async_trait;
use citewell_core::{
    document::{ClassId, Document, Markers, Passage, split_path},
    id::{DocumentId, Fingerprint},
    text::Language,
};
use citewell_models::{Pair, Vector};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

pub use self::{embedded::Embedded, opensearch::OpenSearch};
use crate::store::Revision;

/// Raise this when the fields or the analysis change, and every index rebuilds itself.
const FORMAT: u32 = 3;
/// How many passages each of the two searches, by words and by meaning, puts forward.
pub const DEPTH: usize = 50;
/// Counting the passages that have a term stops here: by then it is a common word.
pub const COMMON: u32 = 500;

/// OpenSearch gives no more hits than this.
const MAX_TAGGED: usize = 10_000;

/// The access classes that a search may look in.
pub type Classes = Arc<HashSet<ClassId>>;

/// A passage, with what it takes to judge it and to find its document.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub document: DocumentId,
    pub version: Fingerprint,
    pub source: String,
    pub path: String,
    pub title: String,
    pub markers: Markers,
    pub language: Language,
    /// The passage's index among its document's passages.
    pub position: usize,
    pub passage: Passage,
}

impl Entry {
    /// Stands for a whole document, where only its versions matter.
    pub fn without_text(document: &Document) -> Self {
        Self::new(document, 0, Passage::default())
    }

    pub fn new(document: &Document, position: usize, passage: Passage) -> Self {
        Self {
            document: document.id,
            version: document.content.version.clone(),
            source: document.source.clone(),
            path: document.path.clone(),
            title: document.title(),
            markers: document.content.markers.clone(),
            language: document.content.language,
            position,
            passage,
        }
    }

    /// The names of its folders, outermost first, and of its file.
    pub fn location(&self) -> impl DoubleEndedIterator<Item = &str> + Clone {
        let (folders, name) = split_path(&self.path);
        folders.split('/').filter(|folder| !folder.is_empty()).chain([name])
    }

    /// Where the passage stands: its document's title and its heading.
    pub fn context(&self) -> String {
        [self.title.as_str()]
            .into_iter()
            .chain(self.passage.heading.as_deref())
            .dedup()
            .join(": ")
    }
}

/// Replaces all that the index has of one document.
pub struct Update {
    pub document: DocumentId,
    /// Absent to remove it.
    pub contents: Option<Contents>,
}

pub struct Contents {
    pub class: ClassId,
    /// Terms that find the document, and that no question has. Its first passage carries them.
    pub tags: Vec<String>,
    pub entries: Vec<(Entry, Option<(Pair, Vector)>)>,
}

#[derive(Clone)]
pub struct Query {
    /// Stems and their weights. They are never parsed, so a question can't be query syntax.
    pub terms: Vec<(String, f32)>,
    /// The question by each embedder that some passages have their vectors from.
    pub meaning: Vec<(Pair, Vector)>,
    /// The weight of meaning in the score, from 0 to 1. Words have the rest.
    pub meaning_share: f32,
    pub classes: Classes,
    /// If there are any, only these documents are searched, and only by words.
    pub documents: Vec<DocumentId>,
    pub limit: usize,
}

#[derive(Clone, Debug)]
pub struct Hit {
    pub entry: Arc<Entry>,
    /// From 0 to 1, relative to the other hits.
    pub score: f32,
    /// Of its vector and the question's. For one that only its words found, the lowest of the other hits'.
    pub cosine: Option<f32>,
}

/// What the index was made from, and how far it has got.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Stamp {
    format: u32,
    store: String,
    position: Revision,
}

impl Stamp {
    fn new(store: &str, position: Revision) -> Self {
        Self {
            format: FORMAT,
            store: store.to_owned(),
            position,
        }
    }

    /// An index that is ahead of its store outlived a restore from backup.
    fn follows(&self, store: &str, latest: Revision) -> bool {
        self.format == FORMAT && self.store == store && self.position <= latest
    }
}

/// Every search filters by class before it takes the best, so hidden passages never crowd out readable ones.
#[async_trait]
pub trait Index: Send + Sync {
    /// Best first.
    async fn search(&self, query: Query) -> Result<Vec<Hit>>;

    /// For each term, how many passages have it, up to [`COMMON`].
    async fn frequencies(&self, terms: Vec<String>, classes: Classes) -> Result<Vec<u32>>;

    /// The first passage of each document that has one of these tags, up to [`MAX_TAGGED`].
    async fn tagged(&self, tags: Vec<String>, classes: Classes) -> Result<Vec<Arc<Entry>>>;

    /// Each word with the same first letter and within `edits` of this one, with how many passages have it, up to [`COMMON`].
    async fn near_words(&self, word: String, edits: u8, classes: Classes) -> Result<Vec<(String, u32)>>;

    /// The last of the store's changes that it has, or none if it is missing or wasn't made from this store.
    async fn position(&self, latest: Revision) -> Result<Option<Revision>>;

    /// Starts again from nothing.
    async fn clear(&self) -> Result<()>;

    /// The updates are searchable on return.
    async fn apply(&self, updates: Vec<Update>, position: Revision) -> Result<()>;

    /// Finishes work in the background, before the process ends.
    async fn settle(&self) -> Result<()> {
        Ok(())
    }
}
