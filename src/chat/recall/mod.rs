//! Takes back a room answer that the room could no longer be given.

mod schedule;
mod source;
mod verdict;

use std::{collections::HashSet, panic::AssertUnwindSafe, sync::Arc, time::Duration};

use anyhow::{Context, Result};
use futures_util::FutureExt;
use jiff::{SignedDuration, Timestamp};
use tokio::{task::JoinSet, time::sleep};

use self::{
    schedule::schedule_reviews,
    verdict::{Verdict, review},
};
pub use super::delivery::posted::Posted;
use super::{
    delivery::posted::PostedSource,
    inbox::Inbox,
    message::{
        envelope::{Address, Envelope, Framing},
        event::{Event, Incoming, Sender},
        reply::Body,
    },
    platform::{PostError, SendError, TakenBack},
    wording::phrases::Phrase,
};
use crate::{
    answer::Answer,
    store::{AfterAmendment, AmendmentKind, EntryId, PostedAnswer, Setbacks},
};

const AT_ONCE: usize = 128;
/// How often the store is asked for more: when idle, and when reviews have just ended.
const TICK: Duration = Duration::from_secs(1);
const BUSY_TICK: Duration = Duration::from_millis(50);
const SOON: Duration = Duration::from_secs(2);
const AFTER_A_FAILURE: Duration = Duration::from_secs(10);
const LONGEST_PAUSE: Duration = Duration::from_hours(6);
/// The longest pause between reviews when a service is down, as opposed to refusing the call.
const LONGEST_PAUSE_IN_AN_OUTAGE: Duration = Duration::from_mins(5);
/// A send that has no id after this long is taken to have none.
const CONFIRMATION_TIME: SignedDuration = SignedDuration::from_mins(5);
/// An answer that has waited is reviewed as soon as its send is confirmed.
const ONE_WAIT: Setbacks = Setbacks {
    waits: 1,
    outages: 0,
    refusals: 0,
};

impl Inbox {
    /// Reviews answers as they fall due, for ever.
    pub async fn keep_recalling(self: Arc<Self>) {
        let scheduling = async {
            loop {
                if let Err(error) = schedule_reviews(self.bot.library(), self.bot.store()).await {
                    tracing::error!(error = format!("{error:#}"), "recall can't find out what has changed");
                }
                sleep(TICK).await;
            }
        };
        tokio::join!(scheduling, self.keep_reviewing());
    }

    /// Each review has a task, so that one slow room holds up no other.
    async fn keep_reviewing(self: &Arc<Self>) {
        let mut running = JoinSet::new();
        let mut under_way = HashSet::new();
        loop {
            let due = self
                .bot
                .store()
                .posted
                .due_for_review(self.bot.front(), AT_ONCE * 2)
                .await;
            let due =
                due.inspect_err(|error| tracing::error!(error = format!("{error:#}"), "recall can't read the store"));
            for id in due.unwrap_or_default() {
                if running.len() < AT_ONCE && under_way.insert(id.clone()) {
                    let inbox = self.clone();
                    running.spawn(async move {
                        AssertUnwindSafe(inbox.review(&id)).catch_unwind().await.ok();
                        id
                    });
                }
            }
            let ended = tokio::select! { Some(ended) = running.join_next() => ended.ok(), () = sleep(TICK) => None };
            sleep(BUSY_TICK).await;
            for id in ended
                .into_iter()
                .chain(std::iter::from_fn(|| running.try_join_next()?.ok()))
            {
                under_way.remove(&id);
            }
        }
    }

    /// Reviews one posted answer. After an error, the review is scheduled again.
    pub async fn review(self: &Arc<Self>, id: &EntryId) {
        let store = self.bot.store();
        let Ok(Some(due)) = store.posted.posted_answer(id).await else {
            return sleep(SOON).await;
        };
        let Err(error) = Box::pin(self.act_on(&due)).await else {
            return;
        };
        tracing::warn!(entry = %id, %error, "an answer can't be reviewed now");
        let mut setbacks = due.setbacks;
        let pause = match error {
            PostError::Platform(SendError::Later { wait: Some(wait), .. }) => wait,
            PostError::Platform(SendError::Refused { .. }) => {
                back_off(&mut setbacks.refusals, AFTER_A_FAILURE, LONGEST_PAUSE)
            }
            _ => back_off(&mut setbacks.outages, SOON, LONGEST_PAUSE_IN_AN_OUTAGE),
        };
        if store.posted.review_again(&due, Some(pause), setbacks).await.is_err() {
            sleep(pause.min(AFTER_A_FAILURE)).await;
        }
    }

    async fn act_on(self: &Arc<Self>, due: &PostedAnswer) -> Result<(), PostError> {
        let store = self.bot.store();
        let posted = due.read::<Posted>()?;
        let Some(message) = due.message.as_deref().filter(|id| !id.is_empty()) else {
            if due.message.is_none() && Timestamp::now().duration_since(posted.at) < CONFIRMATION_TIME {
                return Ok(store.posted.review_again(due, Some(AFTER_A_FAILURE), ONE_WAIT).await?);
            }
            let reason = "the platform didn't confirm this send or gave it no id, so a copy may be in the room that can't be recalled";
            return Ok(self.set_aside(due, reason).await?);
        };
        if store.rooms.has_left(posted.conversation.membership()).await? {
            return Ok(self
                .set_aside(
                    due,
                    "the app was removed from the room, so it isn't checked until the app is back",
                )
                .await?);
        }
        let verdict = if due.is_demanded() {
            Verdict::Recall("the operator asked for it".into())
        } else {
            review(&self.bot, due, &posted).await?
        };
        match verdict {
            Verdict::Keep(sources) => {
                if sources != posted.sources {
                    let documents: Vec<_> = sources.iter().map(|source| source.document).collect();
                    let record = serde_json::to_string(&Posted {
                        sources,
                        ..posted.clone()
                    })
                    .context("its record can't be written")?;
                    store.posted.update_posted(due, &record, &documents).await?;
                }
                store.posted.note_recall_failure(due, None).await?;
                store
                    .posted
                    .review_again(due, Some(posted.next_review()), Setbacks::default())
                    .await?;
            }
            Verdict::Wait => {
                let waits = due.setbacks.waits + 1;
                store
                    .posted
                    .review_again(due, Some(SOON), Setbacks { waits, ..due.setbacks })
                    .await?;
            }
            Verdict::Recall(reason) => self.recall(due, &posted, message, &reason, None).await?,
            Verdict::Relabel { label, sources } => {
                let again = repost(due, &posted, &sources)?;
                self.recall(due, &posted, message, &format!("its label is now {label}"), again)
                    .await?;
            }
        }
        Ok(())
    }

    /// Notes in the audit that an answer can't be reached for editing. Only a new cause has it reviewed again.
    async fn set_aside(&self, due: &PostedAnswer, reason: &str) -> Result<()> {
        let store = self.bot.store();
        store
            .posted
            .amend(due, AmendmentKind::OutOfReach, reason, AfterAmendment::Keep)
            .await?;
        store.posted.review_again(due, None, ONE_WAIT).await
    }

    async fn recall(
        self: &Arc<Self>,
        due: &PostedAnswer,
        posted: &Posted,
        message: &str,
        reason: &str,
        then: Option<Incoming>,
    ) -> Result<(), PostError> {
        let store = self.bot.store();
        let framing = Framing {
            locale: posted.locale,
            ..Framing::default()
        };
        let address = Address::Room {
            conversation: posted.conversation.id.clone(),
        };
        let envelope = Envelope::new(&posted.conversation, &address, &Body::Phrase(Phrase::Recalled), framing)
            .context("the note has no address")?;
        let taken_back = self.bot.platform.recall(message, &envelope).await;
        // What a person has deleted isn't posted again.
        let then = then.filter(|_| match taken_back {
            Ok(TakenBack::Now) => true,
            Ok(TakenBack::WasGone) => due.setbacks.outages > 0,
            Err(_) => false,
        });
        let (action, reason) = match taken_back {
            Ok(_) => (AmendmentKind::Recalled, reason.to_owned()),
            Err(error @ SendError::Refused { status: 404, .. }) => {
                (AmendmentKind::OutOfReach, format!("{reason}, but {error}"))
            }
            Err(error) => {
                store.posted.note_recall_failure(due, Some(&error.to_string())).await?;
                // A bot that was blocked or removed may be let back in, so this one is tried again too.
                if error.refuses_the_change() {
                    let reason = format!("{reason}, but {error}");
                    store
                        .posted
                        .amend(due, AmendmentKind::OutOfReach, &reason, AfterAmendment::Keep)
                        .await?;
                }
                return Err(error.into());
            }
        };
        // The inbox takes a repost only once, so a crash before the next step only repeats the recall.
        if let Some(incoming) = then {
            self.enqueue(incoming).await?;
        }
        tracing::info!(entry = %due.id(), %action, "a posted answer was amended");
        metrics::counter!("citewell_recalls_total", "action" => action.to_string()).increment(1);
        Ok(store.posted.amend(due, action, &reason, AfterAmendment::Forget).await?)
    }
}

/// Counts a failure. Each further one makes the pause four times as long.
fn back_off(failures: &mut u32, first: Duration, longest: Duration) -> Duration {
    *failures += 1;
    first.saturating_mul(4_u32.saturating_pow(*failures - 1)).min(longest)
}

/// An edit may strip a message of its label, so an answer with a higher one is a new message. Nothing if its text has been erased.
fn repost(due: &PostedAnswer, posted: &Posted, sources: &[PostedSource]) -> Result<Option<Incoming>> {
    let Some(mut answer) = due.answer::<Answer>()? else {
        return Ok(None);
    };
    for (cited, now) in answer.sources.iter_mut().zip(sources) {
        cited.document = now.document;
    }
    Ok(Some(Incoming {
        id: due.id().to_string(),
        conversation: posted.conversation.clone(),
        sender: Sender {
            id: due.asker(),
            ..Sender::nobody()
        },
        locale: posted.locale,
        event: Event::Repost(Box::new(answer)),
    }))
}
