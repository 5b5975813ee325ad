//! Fills in vectors behind the words, a little at a time, so that it can stop and resume anywhere.

use std::sync::Arc;

use anyhow::Result;
use citewell_core::{
    document::{Document, Passage},
    id::Fingerprint,
};
use citewell_models::{Models, Vector};
use futures_util::{StreamExt, TryStreamExt, stream};
use indicatif::ProgressBar;

use super::{commit::update_index, writer::LibraryWriter};
use crate::{
    library::{embedding_input, vector_key},
    store::StoredDocument,
};

const PASSAGES_PER_SAVE: usize = 128;

/// Returns when every passage has a vector from the loaded models.
pub async fn embed_missing(library: &LibraryWriter, progress: &ProgressBar) -> Result<()> {
    while let Some(models) = library.loader.models() {
        let waiting = library.documents.unembedded(models.pair().embedder_id()).await?;
        if waiting.is_empty() {
            break;
        }
        let jobs: Vec<_> = waiting
            .iter()
            .map(|stored| embed_document(library, &models, stored, progress))
            .collect();
        stream::iter(jobs).buffer_unordered(2).try_collect::<()>().await?;
        update_index(library, &library.lock_changes().await).await?;
    }
    Ok(())
}

async fn embed_document(
    library: &LibraryWriter,
    models: &Arc<Models>,
    stored: &StoredDocument,
    progress: &ProgressBar,
) -> Result<()> {
    let mut keys = Vec::new();
    for passages in library
        .documents
        .passages(stored.document.id)
        .await?
        .chunks(PASSAGES_PER_SAVE)
    {
        let jobs: Vec<_> = passages
            .iter()
            .map(|passage| vector_for(library, models, &stored.document, passage))
            .collect();
        let vectors: Vec<_> = stream::iter(jobs)
            .buffer_unordered(citewell_models::cores())
            .try_collect()
            .await?;
        library
            .document_writer
            .add_vectors(stored.document.id, &vectors)
            .await?;
        progress.inc(vectors.len() as u64);
        keys.extend(vectors.into_iter().map(|(key, _)| key));
    }
    library
        .document_writer
        .finish_vectors(stored, models.pair().embedder_id(), &keys)
        .await
}

async fn vector_for(
    library: &LibraryWriter,
    models: &Arc<Models>,
    document: &Document,
    passage: &Passage,
) -> Result<(Fingerprint, Vec<u8>)> {
    let key = vector_key(models.pair(), document, passage);
    if let Some(known) = library.documents.vector(&key).await? {
        return Ok((key, known));
    }
    metrics::counter!("citewell_passages_embedded_total").increment(1);
    Ok((
        key,
        Vector::of(&models.embed_passage(embedding_input(document, passage)).await?)
            .bytes()
            .to_vec(),
    ))
}
