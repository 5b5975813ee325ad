//! The typed tables of the workbooks and CSV files that were last asked about.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use citewell_core::{
    document::Document,
    id::{DocumentId, Fingerprint},
    table::Table,
};
use moka::future::Cache;

use super::Library;

const MOST_BYTES: u64 = 128 << 20;

pub(super) struct TableCache(Cache<(DocumentId, Fingerprint, String), Arc<[Table]>>);

impl Default for TableCache {
    fn default() -> Self {
        let bytes = |tables: &[Table]| tables.iter().map(Table::bytes).sum::<usize>();
        let cache = Cache::builder()
            .time_to_idle(Duration::from_mins(10))
            .weigher(move |_, tables: &Arc<[Table]>| bytes(tables).try_into().unwrap_or(u32::MAX))
            .max_capacity(MOST_BYTES);
        Self(cache.build())
    }
}

impl Library {
    /// None if the document has changed since that version.
    pub async fn tables(&self, document: &Document) -> Result<Arc<[Table]>> {
        let version = &document.content.version;
        let read = async { anyhow::Ok(self.documents.tables(document.id, version).await?.into()) };
        // The stamp changes when a later release reads the same bytes anew.
        let key = (document.id, version.clone(), document.stamp.clone());
        let tables = self.tables.0.try_get_with_by_ref(&key, read).await;
        let tables = tables.map_err(|error| anyhow::anyhow!("{error:#}"))?;
        if tables.is_empty() {
            self.tables.0.invalidate(&key).await;
        }
        Ok(tables)
    }
}
