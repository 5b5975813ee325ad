//! How a passage is laid out in tantivy.

use std::path::Path;

use anyhow::{Result, ensure};
use citewell_models::{Pair, Vector};
use tantivy::{
    Index, IndexSettings, TantivyDocument,
    schema::{FAST, Field, IndexRecordOption, STORED, STRING, Schema, TextFieldIndexing, TextOptions},
};

use crate::library::index::{Contents, Entry, terms::Terms};

pub const CLASS: &str = "class";
pub const MODEL: &str = "model";
pub const SKETCH: &str = "sketch";
pub const VECTOR: &str = "vector";

#[derive(Clone, Copy)]
pub struct Fields {
    pub document: Field,
    pub stems: Field,
    pub spellings: Field,
    pub entry: Field,
    class: Field,
    model: Field,
    sketch: Field,
    vector: Field,
}

/// Zero stands for a passage that has no vector yet.
pub fn model_tag(pair: Pair) -> u8 {
    pair as u8 + 1
}

impl Fields {
    pub fn new() -> (Self, Schema) {
        let mut schema = Schema::builder();
        let split_at_spaces = |record| {
            let indexing = TextFieldIndexing::default()
                .set_tokenizer("whitespace")
                .set_index_option(record);
            TextOptions::default().set_indexing_options(indexing)
        };
        let fields = Self {
            document: schema.add_text_field("document", STRING),
            stems: schema.add_text_field("stems", split_at_spaces(IndexRecordOption::WithFreqs)),
            spellings: schema.add_text_field("spellings", split_at_spaces(IndexRecordOption::Basic)),
            entry: schema.add_bytes_field("entry", STORED),
            class: schema.add_i64_field(CLASS, FAST),
            model: schema.add_u64_field(MODEL, FAST),
            sketch: schema.add_u64_field(SKETCH, FAST),
            // As numbers, eight bytes to each: a bytes column is a sorted dictionary, which is slow to read at random.
            vector: schema.add_u64_field(VECTOR, FAST),
        };
        (fields, schema.build())
    }

    pub fn document(
        &self,
        contents: &Contents,
        entry: &Entry,
        vector: Option<&(Pair, Vector)>,
    ) -> Result<TantivyDocument> {
        let terms = Terms::of(entry, &contents.tags);
        let mut document = TantivyDocument::new();
        document.add_text(self.document, entry.document.to_string());
        document.add_text(self.stems, terms.stems);
        document.add_text(self.spellings, terms.spellings);
        document.add_bytes(self.entry, &serde_json::to_vec(entry)?);
        document.add_i64(self.class, contents.class.0);
        document.add_u64(self.model, vector.map_or(0, |(pair, _)| model_tag(*pair).into()));
        if let Some((_, vector)) = vector {
            vector
                .sketch()
                .into_iter()
                .for_each(|bits| document.add_u64(self.sketch, bits));
            vector
                .bytes()
                .as_chunks()
                .0
                .iter()
                .for_each(|bytes| document.add_u64(self.vector, u64::from_le_bytes(*bytes)));
        }
        Ok(document)
    }
}

/// Whatever else someone keeps in the folder is not Citewell's to delete.
pub fn is_index_file(name: &str) -> bool {
    let is_segment = name
        .split_once('.')
        .is_some_and(|(id, _)| uuid::Uuid::try_parse(id).is_ok());
    is_segment || name == "meta.json" || name == ".managed.json" || name.starts_with(".tantivy-")
}

/// Without a folder, it is kept in memory.
pub fn create(folder: Option<&Path>) -> Result<Index> {
    // Small blocks, since a search reads a few passages from all over.
    let settings = IndexSettings {
        docstore_blocksize: 2048,
        ..IndexSettings::default()
    };
    let builder = Index::builder().schema(Fields::new().1).settings(settings);
    Ok(match folder {
        Some(folder) => builder.create_in_dir(folder)?,
        None => builder.create_in_ram()?,
    })
}

pub fn open(folder: &Path) -> Result<Index> {
    let index = Index::open_in_dir(folder)?;
    ensure!(
        index.schema() == Fields::new().1 && index.validate_checksum()?.is_empty(),
        "the index is outdated or damaged"
    );
    Ok(index)
}
