//! What every stage of one question may read.

use std::{collections::BTreeSet, sync::Arc, time::Instant};

use anyhow::Result;
use citewell_core::{access::Audience, document::Passage, id::DocumentId};
use citewell_models::{Judge, Models};

use super::{
    choice::Choice,
    confirm::Confirmer,
    queue::{Overloaded, Queue, Slot},
    reply::CitedDocument,
    tuning::Effort,
};
use crate::{
    language_model::Calls,
    library::{Confirmed, Library, Scope, Snapshot},
};

pub struct Context<'a> {
    pub library: &'a Library,
    pub audience: &'a Audience,
    pub snapshot: Arc<Snapshot>,
    /// What the audience may read, within `sources`.
    pub scope: Scope,
    /// The only sources to answer from, if there is such a limit.
    pub sources: Option<BTreeSet<String>>,
    /// The document or passage that a button named.
    pub choice: Option<Choice>,
    pub models: Option<Arc<Models>>,
    /// Those of `models`, and any that some passages still have their vectors from.
    pub embedders: Vec<Arc<Models>>,
    pub judge: Option<Arc<Judge>>,
    /// Present if the language model may be asked, and may see any document in the scope.
    pub llm: Option<Calls>,
    pub confirmer: Confirmer<'a>,
    pub queue: &'a Queue,
}

impl<'a> Context<'a> {
    /// Waits in the queue, and says how much work the question may have.
    pub async fn enter_queue(&self) -> Result<(Slot<'a>, Effort), Overloaded> {
        let refused = |_: &_| metrics::counter!("citewell_overloaded_total").increment(1);
        let slot = self.queue.enter().await.inspect_err(refused)?;
        let effort = if self.snapshot.config.answers.thorough {
            Effort::THOROUGH
        } else if slot.is_under_load && self.models.is_some() {
            Effort::UNDER_LOAD
        } else {
            Effort::USUAL
        };
        Ok((slot, effort))
    }

    /// The ceiling may have been lowered while the model was planning, so the latest one must allow it too.
    pub fn may_go_to_model(&self, Confirmed { document, protection }: &Confirmed) -> bool {
        let allows = |snapshot: &Snapshot| snapshot.policy.may_go_to_model(document, protection.label.as_ref());
        allows(&self.snapshot) && allows(&self.library.snapshot())
    }

    pub fn includes_source(&self, source: &str) -> bool {
        self.sources.as_ref().is_none_or(|sources| sources.contains(source))
    }

    /// A document that was named by its id, if it may be answered from here.
    pub async fn confirm(&self, id: DocumentId) -> Option<Confirmed> {
        let found = self.confirmer.document(id).await;
        found.filter(|found| self.includes_source(&found.document.source))
    }

    /// With its status among the versions that the audience may read.
    pub async fn cited(&self, found: &Confirmed) -> Result<CitedDocument> {
        Ok(CitedDocument {
            validity: self.library.profile_for(&found.document, self.audience).await?.validity,
            ..CitedDocument::new(found, &self.snapshot.policy)
        })
    }

    /// As [`Self::confirm`], with its passages.
    pub async fn document(&self, id: DocumentId) -> Result<Option<(Confirmed, Vec<Passage>)>> {
        let Some(found) = self.confirm(id).await else {
            return Ok(None);
        };
        let passages = self
            .library
            .documents
            .passages_of_version(id, &found.document.content.version)
            .await?;
        Ok(Some((found, passages)))
    }
}

pub fn record_time(stage: &'static str, began: Instant) {
    metrics::histogram!("citewell_stage_seconds", "stage" => stage).record(began.elapsed());
}
