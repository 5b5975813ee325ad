//! The answers that experts have given, as a source. Each is a document whose title is its question.

use std::collections::HashMap;

use anyhow::Result;
use async_trait::async_trait;

use super::{
    ChangedFile, Changes, ChangesRequest, Checked, Connector, Fetched, PermissionsError, Purpose, Watch, stamp,
};
use crate::{
    config::Source,
    document::{Document, Format, Grants, Item, Kind, Reason, Sentence, Verification},
    extract::{Extraction, Section},
    id::Fingerprint,
    label::FileLabel,
    store::{Store, VerifiedAnswer},
    text::{self, counted},
};

pub struct VerifiedAnswers(pub Store);

impl VerifiedAnswers {
    async fn behind(&self, document: &Document) -> Result<Option<VerifiedAnswer>> {
        self.0.verified_answer(document.key.parse()?).await
    }
}

#[async_trait]
impl Connector for VerifiedAnswers {
    async fn changes(&self, _request: &ChangesRequest<'_>) -> Result<Changes> {
        let known = self.0.known(Source::VERIFIED).await?;
        let mut known: HashMap<_, _> = known.into_iter().map(|known| (known.key.clone(), known)).collect();
        let mut changes = Changes::default();
        for answer in self.0.verified_answers().await? {
            let key = answer.id.to_string();
            let path = format!("{key}.txt");
            let doubt = self.0.doubt_about(&answer).await?;
            let stamp = stamp(&path, Fingerprint::of(serde_json::to_vec(&(&answer, doubt))?).as_str());
            let stored = known.remove(&key);
            if stored.as_ref().is_none_or(|stored| stored.stamp != stamp) {
                changes.files.push(ChangedFile {
                    key,
                    path,
                    stamp,
                    is_known: stored.is_some(),
                    hold: doubt.map(|doubt| Reason::NeedsReview.because(doubt)),
                    item: Some(Item::default()),
                    ..ChangedFile::default()
                });
            }
        }
        for removed in known.into_values().filter(|known| !known.is_gone()) {
            if let Some(mut stored) = self.0.document(removed.id).await? {
                // These are a person's question and a person's name, and the removal may be an erasure.
                stored.document.content.title = None;
                stored.document.item = Some(Item::default());
                changes.removed.push(stored.document);
            }
        }
        Ok(changes)
    }

    async fn permissions(&self, document: &mut Document, _purpose: Purpose) -> Result<(), PermissionsError> {
        let answer = self.behind(document).await.map_err(|error| PermissionsError {
            error,
            blocks_content: true,
        })?;
        document.item = Some(answer.map_or_else(Item::for_nobody, item));
        Ok(())
    }

    async fn content(&self, _file: &ChangedFile, document: &Document) -> Result<Fetched> {
        let Some(answer) = self
            .behind(document)
            .await?
            .filter(|answer| document.item == Some(item(answer.clone())))
        else {
            return Ok(Fetched::Changing);
        };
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
            found: counted(self.0.verified_answers().await?.len(), "answer"),
            notes: vec![],
        })
    }

    async fn watch(&self) -> Watch {
        // A change to any document may be one that an answer rests on.
        Watch::on_store(self.0.clone(), |store| async move {
            Ok(store.content_revision().await? + store.revision().await?.0)
        })
    }
}

fn item(answer: VerifiedAnswer) -> Item {
    Item {
        labels: Vec::from_iter(answer.label.map(|label_id| FileLabel {
            tenant_id: None,
            label_id,
        })),
        grants: Some(Grants {
            readers: answer.readers.into_iter().collect(),
            ..Grants::default()
        }),
        verification: Some(Verification {
            by: answer.owner.name,
            on: answer.verified_on,
        }),
        ..Item::default()
    }
}
