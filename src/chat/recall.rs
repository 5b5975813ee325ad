//! Takes back a room answer that the room could no longer be given.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    time::Duration,
};

use anyhow::Result;
use futures_util::{StreamExt, stream};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{
    Address, Body, Bot, Conversation, Envelope, Framing, Incoming, Locale, Phrase, Phrases, SendError, Writer,
    review::{Verdict, review},
};
use crate::{
    access::Cleared,
    answer::Answer,
    id::{DocumentId, TurnId},
    store::{
        AfterAmendment, AmendmentKind, AudienceRecord, EntryId, NewEntry, NewPostedAnswer, NewSend, Outcome, Part,
        PostedAnswer, Route, Store,
    },
};

const AT_ONCE: usize = 128;
/// They are few and soon, since the answer isn't cleared again between them.
const REPOST_ATTEMPTS: usize = 3;
const SOON: Duration = Duration::from_secs(2);
const AFTER_A_FAILURE: Duration = Duration::from_secs(15);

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
            let reason = "the platform didn't confirm this send or gave it no id, so a copy may be in the room that can't be recalled";
            return store
                .amend(due, AmendmentKind::OutOfReach, reason, AfterAmendment::Forget)
                .await;
        };
        let epoch = store.room_epoch(posted.conversation.membership()).await?;
        let verdict = if posted.is_demanded {
            Verdict::Recall("the operator asked for it".into())
        } else {
            review(self, due, &posted.conversation, &posted.answer, posted.at).await?
        };
        let (reason, relabelled) = match verdict {
            Verdict::Keep => {
                store.note_recall_failure(due, None).await?;
                return store.review_again(due, posted.next_review()).await;
            }
            Verdict::Wait => return store.review_again(due, SOON).await,
            Verdict::Recall(reason) => (reason, None),
            Verdict::Relabel(answer) => (
                format!(
                    "its label is now {}",
                    answer.label().map_or("none", |label| &label.name)
                ),
                Some(answer),
            ),
        };
        let framing = Framing {
            locale: posted.locale,
            ..Framing::default()
        };
        let address = Address::Room {
            conversation: posted.conversation.id.clone(),
        };
        let envelope = Envelope::new(&posted.conversation, &address, &Body::Phrase(Phrase::Recalled), framing)?;
        let edited = self.platform.edit(message, &envelope).await;
        if let Err(error) = &edited {
            store.note_recall_failure(due, Some(&error.to_string())).await?;
        }
        let (action, reason, next) = match edited {
            Ok(()) => (AmendmentKind::Recalled, reason, AfterAmendment::Forget),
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
        store.amend(due, action, &reason, next).await?;
        match relabelled.filter(|_| action == AmendmentKind::Recalled) {
            Some(answer) => self.post_again(posted, answer, epoch, reason).await,
            None => Ok(()),
        }
    }

    /// An edit may strip a message of its label, so an answer with a higher one is a new message.
    /// `epoch` is the room's from before the answer was cleared.
    async fn post_again(&self, earlier: Posted, answer: Cleared<Answer>, epoch: i64, reason: String) -> Result<()> {
        let store = self.store();
        let posted = Posted {
            answer: (*answer).clone(),
            at: Timestamp::now(),
            ..earlier
        };
        let turn = TurnId::now();
        let outcome = if answer.is_sure() {
            Outcome::Room
        } else {
            Outcome::Closest
        };
        let mut entry = NewEntry {
            id: EntryId::new(turn, Part::Reply, 0),
            conversation: Some(posted.conversation.id.clone()),
            audience: Some(AudienceRecord::of(answer.audience())),
            reply: Some(Writer::plain(&Phrases::of(posted.locale)).reply(&answer)),
            ..NewEntry::new(self.front(), outcome, None)
        };
        entry.record.route = Route::Room;
        entry.record.documents = answer.records();
        entry
            .record
            .reasons
            .push(format!("it replaces a recalled answer: {reason}"));
        let send = NewSend {
            turn,
            part: Part::Reply,
            entry,
            thread: String::new(),
            posted: Some(posted.to_store()?),
        };
        let address = Address::Room {
            conversation: posted.conversation.id.clone(),
        };
        let body = Body::Answer(answer);
        let envelope = Envelope::new(
            &posted.conversation,
            &address,
            &body,
            Framing {
                locale: posted.locale,
                ..Framing::default()
            },
        )?;
        for _ in 0..REPOST_ATTEMPTS {
            self.platform.wait_to_post(address.conversation()).await;
            store.record_send(&send).await?;
            if store.room_epoch(posted.conversation.membership()).await? != epoch {
                return store.retract_send(&send.entry).await;
            }
            let error = match self.platform.post(&envelope).await {
                Ok(message) => return store.confirm_send(&send, &message, None).await,
                Err(error) => error,
            };
            tracing::warn!(%error, "an answer can't be posted again with its new label");
            if !matches!(error, SendError::Unknown { .. }) {
                store.retract_send(&send.entry).await?;
            }
            match error {
                SendError::Later { wait, .. } if wait.is_none_or(|wait| wait <= AFTER_A_FAILURE) => {
                    tokio::time::sleep(wait.unwrap_or(SOON)).await
                }
                _ => break,
            }
        }
        Ok(())
    }
}
