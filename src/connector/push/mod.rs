//! The items that another system has sent through the push API, as a source.

use std::collections::HashMap;

use anyhow::Result;
use async_trait::async_trait;
use citewell_core::{
    document::{Document, Item, Reason},
    text::counted,
};

use super::{
    ChangedFile, Changes, ChangesRequest, Checked, Connector, Fetched, PermissionsError, Purpose, Watch,
    paths::check_rules, stamp, store::ConnectorStore,
};
use crate::{
    config::Source,
    store::{ListedItem, SentContent},
};

pub struct PushConnector {
    source: Source,
    store: ConnectorStore,
}

impl PushConnector {
    pub fn new(source: &Source, store: &ConnectorStore) -> Self {
        Self {
            source: source.clone(),
            store: store.clone(),
        }
    }
}

#[async_trait]
impl Connector for PushConnector {
    async fn changes(&self, request: &ChangesRequest<'_>) -> Result<Changes> {
        let known = self.store.documents.known(&self.source.name).await?;
        let mut known: HashMap<_, _> = known.into_iter().map(|known| (known.key.clone(), known)).collect();
        let items = self.store.pushed_items.pushed_items(&self.source.name).await?;
        let mut changes = Changes::default();
        if !items.is_empty() {
            changes.refusal = check_rules(&self.source.rules, items.iter().map(|item| item.path.as_str())).err();
        }
        for ListedItem {
            id,
            path,
            stamp: own,
            is_expired,
        } in items
        {
            if (request.excludes)(&path) {
                self.store.pushed_items.discard_item(&self.source.name, &id).await?;
                continue;
            }
            let stamp = stamp(&path, if is_expired { "expired" } else { &own });
            let stored = known.remove(&id);
            if stored.as_ref().is_none_or(|stored| stored.stamp != stamp) {
                changes.files.push(ChangedFile {
                    key: id,
                    path,
                    stamp,
                    is_known: stored.is_some(),
                    // An expired item is held and not removed: its sender hasn't deleted it, so its answers aren't
                    // recalled.
                    hold: is_expired.then(|| Reason::Expired.because("it wasn't sent again within `expire_hours`")),
                    item: Some(Item::default()),
                    ..ChangedFile::default()
                });
            }
        }
        for removed in known.into_values().filter(|known| !known.is_gone()) {
            changes.removed.extend(
                self.store
                    .documents
                    .document(removed.id)
                    .await?
                    .map(|stored| stored.document),
            );
        }
        Ok(changes)
    }

    async fn permissions(&self, document: &mut Document, _purpose: Purpose) -> Result<(), PermissionsError> {
        let item = self
            .store
            .pushed_items
            .pushed_item(&self.source.name, &document.key)
            .await;
        let item = item.map_err(|error| PermissionsError {
            error,
            blocks_content: true,
        })?;
        document.item = Some(item.unwrap_or_default());
        Ok(())
    }

    async fn content(&self, _file: &ChangedFile, document: &Document) -> Result<Fetched> {
        // Content that has come since the listing has another stamp, and may be meant for other readers.
        let is_as_listed = |sent: &SentContent| {
            stamp(&document.path, &sent.stamp) == document.stamp && document.item.as_ref() == Some(&sent.item)
        };
        let sent = self
            .store
            .pushed_items
            .pushed_content(&self.source.name, &document.key)
            .await?;
        Ok(sent
            .filter(is_as_listed)
            .map_or(Fetched::Changing, |sent| Fetched::Bytes(sent.content)))
    }

    async fn check(&self) -> Result<Checked> {
        let items = self.store.pushed_items.pushed_items(&self.source.name).await?.len();
        let notes = (items == 0)
            .then(|| "It has no items. `citewell push-token` prints a token for the system that sends them".into());
        Ok(Checked {
            found: counted(items, "item"),
            notes: notes.into_iter().collect(),
        })
    }

    async fn watch(&self) -> Watch {
        Watch::on_store(self.store.documents.clone(), |documents| async move {
            documents.content_revision().await
        })
    }
}
