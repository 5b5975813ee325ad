//! What is embedded for a passage, and the key under which its vector is stored.

use citewell_core::{
    document::{Document, Passage},
    id::Fingerprint,
};
use citewell_models::Pair;

/// The file's name is left out, so that renaming it changes nothing.
pub fn embedding_input(document: &Document, passage: &Passage) -> String {
    passage.in_context(document.content.title.as_deref())
}

/// What a passage's vector is stored under.
pub fn vector_key(pair: Pair, document: &Document, passage: &Passage) -> Fingerprint {
    Fingerprint::of(format!(
        "{}\n{}",
        pair.embedder_id(),
        embedding_input(document, passage)
    ))
}
