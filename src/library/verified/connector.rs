//! The answers that experts have given, as a source. Each is a document whose title is its question.

use std::{collections::HashMap, sync::Arc};

use anyhow::Result;
use async_trait::async_trait;
use citewell_core::{
    document::{Document, Format, Item, Kind, Reason, Sentence},
    id::Fingerprint,
    text::{self, counted},
};
use citewell_extract::{Extraction, Section};

use super::Standing;
use crate::{
    config::Source,
    connector::{
        ChangedFile, Changes, ChangesRequest, Checked, Connector, Fetched, PermissionsError, Purpose, Watch, stamp,
    },
    library::Library,
    store::VerifiedAnswer,
};

pub struct VerifiedConnector(pub Arc<Library>);

impl VerifiedConnector {
    async fn listed(&self, answer: &VerifiedAnswer) -> Result<(ChangedFile, Item)> {
        let Standing { item, doubt } = self.0.standing(answer, None).await?;
        let path = format!("{}.txt", answer.id);
        let file = ChangedFile {
            key: answer.id.to_string(),
            stamp: stamp(
                &path,
                Fingerprint::of(serde_json::to_vec(&(answer, &item, doubt))?).as_str(),
            ),
            path,
            hold: doubt.map(|doubt| Reason::NeedsReview.because(doubt)),
            item: Some(Item::default()),
            ..ChangedFile::default()
        };
        Ok((file, item))
    }
}

#[async_trait]
impl Connector for VerifiedConnector {
    async fn changes(&self, ChangesRequest { store, .. }: &ChangesRequest<'_>) -> Result<Changes> {
        let known = store.documents.known(Source::VERIFIED).await?;
        let mut known: HashMap<_, _> = known.into_iter().map(|known| (known.key.clone(), known)).collect();
        let mut changes = Changes::default();
        for answer in self.0.verified.verified_answers().await? {
            let (file, _) = self.listed(&answer).await?;
            let stored = known.remove(&file.key);
            if stored.as_ref().is_none_or(|stored| stored.stamp != file.stamp) {
                changes.files.push(ChangedFile {
                    is_known: stored.is_some(),
                    ..file
                });
            }
        }
        for removed in known.into_values().filter(|known| !known.is_gone()) {
            if let Some(mut stored) = store.documents.document(removed.id).await? {
                // The title is a person's question and the item names the owner. Both go, since the removal may be an
                // erasure.
                stored.document.content.title = None;
                stored.document.item = Some(Item::default());
                changes.removed.push(stored.document);
            }
        }
        Ok(changes)
    }

    async fn permissions(&self, document: &mut Document, _purpose: Purpose) -> Result<(), PermissionsError> {
        let item = self
            .0
            .verified_item(document, None)
            .await
            .map_err(|error| PermissionsError {
                error,
                blocks_content: true,
            })?;
        document.item = Some(item);
        Ok(())
    }

    async fn content(&self, _file: &ChangedFile, document: &Document) -> Result<Fetched> {
        let Some(answer) = self.0.verified.verified_answer(document.key.parse()?).await? else {
            return Ok(Fetched::Changing);
        };
        let (file, item) = self.listed(&answer).await?;
        if file.stamp != document.stamp || document.item != Some(item) {
            return Ok(Fetched::Changing);
        }
        let block = |line: &str| {
            let (kind, text) = Kind::of_typed_item(line).unwrap_or((Kind::Paragraph, line));
            Sentence::new(kind, text::tidy(text))
        };
        let blocks = answer.answer.lines().map(block).filter(|block| !block.text.is_empty());
        Ok(Fetched::Text(Box::new(Extraction {
            format: Format::Text,
            sections: vec![Section {
                blocks: blocks.collect(),
                ..Section::default()
            }],
            title: Some(answer.question),
            ..Extraction::default()
        })))
    }

    async fn check(&self) -> Result<Checked> {
        Ok(Checked {
            found: counted(self.0.verified.verified_answers().await?.len(), "answer"),
            notes: vec![],
        })
    }

    async fn watch(&self) -> Watch {
        // A change to any document may be one that an answer rests on.
        Watch::on_store(self.0.documents.clone(), |documents| async move {
            Ok(documents.content_revision().await? + documents.revision().await?.0)
        })
    }
}
