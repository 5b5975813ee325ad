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

use super::commit::update_index;
use crate::{
    library::{Library, embedding_input, vector_key},
    store::StoredDocument,
};

const PASSAGES_PER_SAVE: usize = 128;

/// Returns when every passage has a vector from the loaded models.
pub async fn embed_missing(library: &Library, progress: &ProgressBar) -> Result<()> {
    while let Some(models) = library.models() {
        let waiting = library.store.unembedded(models.pair().name()).await?;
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
    library: &Library,
    models: &Arc<Models>,
    stored: &StoredDocument,
    progress: &ProgressBar,
) -> Result<()> {
    let mut keys = Vec::new();
    for passages in library
        .store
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
        library.store.add_vectors(stored.document.id, &vectors).await?;
        progress.inc(vectors.len() as u64);
        keys.extend(vectors.into_iter().map(|(key, _)| key));
    }
    library.store.finish_vectors(stored, models.pair().name(), &keys).await
}

async fn vector_for(
    library: &Library,
    models: &Arc<Models>,
    document: &Document,
    passage: &Passage,
) -> Result<(Fingerprint, Vec<u8>)> {
    let key = vector_key(models.pair(), document, passage);
    if let Some(known) = library.store.vector(&key).await? {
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
