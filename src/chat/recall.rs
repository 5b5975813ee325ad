//! Takes back a room answer that the room could no longer be given. It takes proof: an outage recalls nothing.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
    time::Duration,
};

use anyhow::Result;
use futures_util::{StreamExt, stream};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Address, Body, Bot, Conversation, Envelope, Framing, Incoming, Locale, Phrase, SendError};
use crate::{
    access::{Audience, Cleared, Protection, Refusal, clear},
    answer::{Answer, CitedDocument},
    document::{Edition, Placement, Presence, Reason},
    id::DocumentId,
    label::Ceiling,
    microsoft::Detail,
    store::{AfterAmendment, AmendmentKind, AudienceRecord, NewPostedAnswer, PostedAnswer, Store},
};

const AT_ONCE: usize = 128;
const SOON: Duration = Duration::from_secs(2);
const AFTER_A_FAILURE: Duration = Duration::from_secs(15);
/// Saving or moving a file can make it vanish for a moment.
const GONE_FOR_GOOD: SignedDuration = SignedDuration::from_secs(4);

/// What is kept of a room answer for as long as it can be recalled. This is a stored format.
#[derive(Serialize, Deserialize)]
pub struct Posted {
    #[serde(rename = "place")]
    conversation: Conversation,
    locale: Locale,
    answer: Answer,
    at: Timestamp,
    /// The operator has asked for it to be taken back.
    is_demanded: bool,
}

enum Verdict {
    Keep,
    /// It isn't clear yet.
    Wait,
    Relabel(Cleared<Answer>),
    Recall(String),
}

impl Posted {
    pub fn new(incoming: &Incoming, answer: &Answer) -> Self {
        Self {
            conversation: incoming.conversation.clone(),
            locale: incoming.locale,
            answer: answer.clone(),
            at: Timestamp::now(),
            is_demanded: false,
        }
    }

    pub fn to_store(&self) -> Result<NewPostedAnswer> {
        Ok(NewPostedAnswer {
            room: self.conversation.membership().to_owned(),
            record: serde_json::to_string(self)?,
        })
    }

    /// Some changes, such as a team becoming public, send no event. A room's answers fall due together, to share a roster.
    fn next_review(&self) -> Duration {
        let every: u64 = match Timestamp::now().duration_since(self.at).as_mins() {
            ..10 => 45,
            10..1440 => 15 * 60,
            _ => 6 * 3600,
        };
        let mut room = DefaultHasher::new();
        self.conversation.room().hash(&mut room);
        Duration::from_secs(every - Timestamp::now().as_second().unsigned_abs().wrapping_add(room.finish()) % every)
    }
}

/// When and where an answer was posted.
pub fn where_posted(due: &PostedAnswer) -> Result<String> {
    let posted = due.read::<Posted>()?;
    Ok(format!(
        "{} in {}",
        posted.at.strftime("%F %T UTC"),
        posted.conversation.id
    ))
}

/// Marks every posted answer that rests on a document for recall.
pub async fn demand_recall(store: &Store, document: DocumentId) -> Result<()> {
    for due in store.answers_posted_from(document).await? {
        let posted = Posted {
            is_demanded: true,
            ..due.read()?
        };
        store.review_now(&due, &posted.to_store()?.record).await?;
    }
    Ok(())
}

impl Bot {
    /// Reviews answers as they fall due, for ever.
    pub async fn keep_recalling(&self) {
        let mut running = stream::FuturesUnordered::new();
        let mut under_way = std::collections::HashSet::new();
        let mut tick = tokio::time::interval(Duration::from_secs(1));
        loop {
            // Reviews go on while the store is asked for more, so that one slow room holds up no other.
            let more = async {
                tick.tick().await;
                self.store().schedule_reviews().await?;
                self.store().due_for_review(self.platform.front()).await
            };
            let mut more = std::pin::pin!(more);
            let due = loop {
                tokio::select! {
                    due = &mut more => break due,
                    Some(id) = running.next() => drop(under_way.remove(&id)),
                }
            };
            for due in due
                .inspect_err(|error| tracing::error!(error = format!("{error:#}"), "recall can't read the store"))
                .unwrap_or_default()
            {
                if running.len() < AT_ONCE && under_way.insert(due.id()) {
                    running.push(async move {
                        self.review(&due).await;
                        due.id()
                    });
                }
            }
        }
    }

    /// Says whether it came to an end. If not, it is tried again later.
    pub async fn review(&self, due: &PostedAnswer) -> bool {
        let Err(error) = Box::pin(self.act_on(due)).await else {
            return true;
        };
        tracing::warn!(entry = %due.id(), error = format!("{error:#}"), "an answer can't be reviewed now");
        let age = due.read::<Posted>().map_or(Duration::MAX, |posted| {
            Timestamp::now().duration_since(posted.at).unsigned_abs()
        });
        let pause = match error.downcast_ref() {
            Some(SendError::Later { wait, .. }) => wait.unwrap_or(SOON),
            Some(SendError::Unknown { .. }) => SOON,
            _ => (age / 1000).clamp(AFTER_A_FAILURE, Duration::from_hours(1)),
        };
        self.store().review_again(due, pause).await.ok();
        false
    }

    async fn act_on(&self, due: &PostedAnswer) -> Result<()> {
        let store = self.store();
        let posted = due.read::<Posted>()?;
        let Some(message) = due.message.as_deref().filter(|id| !id.is_empty()) else {
            if Timestamp::now().duration_since(posted.at) < SignedDuration::from_mins(5) {
                return store.review_again(due, SOON).await;
            }
            let reason = "the platform gave no id for the message, so it can't be recalled";
            return store
                .amend(due, AmendmentKind::OutOfReach, reason, AfterAmendment::Forget)
                .await;
        };
        let (body, action, reason, next) = match self.verdict(due, &posted).await? {
            Verdict::Keep => return store.review_again(due, posted.next_review()).await,
            Verdict::Wait => return store.review_again(due, SOON).await,
            Verdict::Recall(reason) => (
                Body::Phrase(Phrase::Recalled),
                AmendmentKind::Recalled,
                reason,
                AfterAmendment::Forget,
            ),
            Verdict::Relabel(answer) => {
                let reason = format!(
                    "its label is now {}",
                    answer.label().map_or("none", |label| &label.name)
                );
                let relabelled = Posted {
                    conversation: posted.conversation.clone(),
                    answer: (*answer).clone(),
                    ..posted
                };
                (
                    Body::Answer(answer),
                    AmendmentKind::Relabelled,
                    reason,
                    AfterAmendment::Replace(relabelled.to_store()?.record),
                )
            }
        };
        let config = self.library().config();
        let framing = Framing {
            locale: posted.locale,
            contact: config.bot.contact.as_deref(),
            ..Framing::default()
        };
        let address = Address::Room {
            conversation: posted.conversation.id.clone(),
        };
        let envelope = Envelope::new(&posted.conversation, &address, &body, framing)?;
        let (action, reason, next) = match self.platform.edit(message, &envelope).await {
            Ok(()) => (action, reason, next),
            Err(error @ SendError::Refused { status: 404, .. }) => (
                AmendmentKind::OutOfReach,
                format!("{reason}, but {error}"),
                AfterAmendment::Forget,
            ),
            // A bot that was blocked or removed may be let back in, so this one is tried again.
            Err(error @ SendError::Refused { status: 403, .. }) => {
                store
                    .amend(
                        due,
                        AmendmentKind::OutOfReach,
                        &format!("{reason}, but {error}"),
                        AfterAmendment::Keep,
                    )
                    .await?;
                return Err(error.into());
            }
            Err(error) => return Err(error.into()),
        };
        tracing::info!(entry = %due.id(), %action, "a posted answer was amended");
        metrics::counter!("citewell_recalls_total", "action" => action.to_string()).increment(1);
        store.amend(due, action, &reason, next).await
    }

    async fn verdict(&self, due: &PostedAnswer, posted: &Posted) -> Result<Verdict> {
        if posted.is_demanded {
            return Ok(Verdict::Recall("the operator asked for it".into()));
        }
        let mut answer = posted.answer.clone();
        let mut is_unclear = false;
        for source in &mut answer.sources {
            match self.protection_now(source).await? {
                Ok(protection) => source.protection = protection,
                Err(Verdict::Recall(reason)) => return Ok(Verdict::Recall(format!("{} {reason}", source.path))),
                Err(_) => is_unclear = true,
            }
        }
        let ceiling = self.library().snapshot().policy.room_ceiling.clone();
        if !ceiling.allows(answer.label()) {
            return Ok(Verdict::Recall(Refusal::AboveCeiling.to_string()));
        }
        let roster = match self.audiences.roster(&posted.conversation).await {
            Ok(roster) => roster,
            Err(_) if is_unclear => return Ok(Verdict::Wait),
            // The document has changed, so whoever saw the answer at first is enough to judge by.
            Err(error) if answer != posted.answer => {
                Arc::new(self.store().first_audience(due).await?.ok_or(error)?.into())
            }
            Err(error) => return Err(error),
        };
        let detail = Detail::for_readers(answer.sources.iter().map(|source| &source.protection.readers));
        let audience = Audience::room(
            posted.conversation.room(),
            self.audiences.people(&roster, detail).await?,
            ceiling,
        );
        self.store().note_joiners(due, &AudienceRecord::of(&audience)).await?;
        let labels = |answer: &Answer| {
            answer
                .sources
                .iter()
                .map(|source| source.label().map(|label| label.id))
                .collect::<Vec<_>>()
        };
        Ok(match clear(answer, &audience) {
            Err(refusal) => Verdict::Recall(refusal.to_string()),
            Ok(answer) if labels(&answer) != labels(&posted.answer) => Verdict::Relabel(answer),
            Ok(_) if is_unclear => Verdict::Wait,
            Ok(_) => Verdict::Keep,
        })
    }

    /// A source's readers and label as far as they are known, or a verdict where it has none.
    async fn protection_now(&self, source: &CitedDocument) -> Result<Result<Protection, Verdict>> {
        let policy = self.library().snapshot().policy.clone();
        // The quoted text keeps the label that it had, even if a later version has a lower one.
        let before = source
            .label()
            .map(|label| policy.catalog.get(label.id).unwrap_or(label).clone());
        let unchanged = Protection {
            readers: source.protection.readers.clone(),
            label: before.clone(),
        };
        let Some(stored) = self.store().document(source.document).await? else {
            return Ok(Ok(unchanged));
        };
        let document = &stored.document;
        let is_still_only_named = source.is_unread && matches!(policy.room_ceiling, Ceiling::Unlimited);
        let was_changed = document.content.version != source.version || document.item.is_some();
        Ok(match policy.place(document) {
            Placement::Gone if document.presence == Presence::Deleted => {
                // Only a finished round shows that it wasn't renamed.
                let synced_at = self
                    .store()
                    .sources()
                    .await?
                    .get(&document.source)
                    .map(|state| state.synced_at);
                let is_settled = synced_at.is_none_or(|at| at >= Some(stored.changed_at))
                    && Timestamp::now() > stored.changed_at + GONE_FOR_GOOD;
                Err(if is_settled {
                    Verdict::Recall("was deleted".into())
                } else {
                    Verdict::Wait
                })
            }
            Placement::Held(hold)
                if was_changed
                    && !is_still_only_named
                    && matches!(hold.reason, Reason::Encrypted | Reason::UnknownLabel) =>
            {
                Err(Verdict::Recall(format!("is held: {hold}")))
            }
            Placement::Held(_)
                if document
                    .item
                    .as_ref()
                    .is_some_and(|item| item.edition == Edition::Unpublished) =>
            {
                Err(Verdict::Recall("is no longer published".into()))
            }
            Placement::Gone => Ok(unchanged),
            Placement::Indexed(_) | Placement::Held(_) => Ok(match policy.protection(document) {
                Ok(now) if document.item.as_ref().is_none_or(|item| item.grants.is_some()) => Protection {
                    readers: now.readers,
                    label: now.label.max(before),
                },
                _ => unchanged,
            }),
        })
    }
}
