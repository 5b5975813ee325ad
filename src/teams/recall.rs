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
use serde_json::{Value, json};

use super::{
    Bot, Verified,
    connector::Failure,
    event::Place,
    render::{self, Framing, Style},
};
use crate::{
    access::{Audience, Cleared, Protection, Refusal, clear},
    answer::{Answer, Source},
    chat::{Locale, Phrase},
    document::{Edition, Placement, Presence, Reason},
    id::DocumentId,
    label::Ceiling,
    microsoft::Detail,
    store::{Due, Listeners, Standing, Store},
};

/// What the audit says of a message that should have been edited, and couldn't be.
pub const OUT_OF_REACH: &str = "out of reach";
const AT_ONCE: usize = 128;
const SOON: Duration = Duration::from_secs(2);
const AFTER_A_FAILURE: Duration = Duration::from_secs(15);
/// Saving or moving a file can make it vanish for a moment.
const GONE_FOR_GOOD: SignedDuration = SignedDuration::from_secs(4);

/// What is kept of a room answer for as long as it stands. This is a stored format.
#[derive(Serialize, Deserialize)]
pub struct Posted {
    place: Place,
    locale: Locale,
    answer: Answer,
    at: Timestamp,
    /// The operator has asked for it to be taken back.
    is_demanded: bool,
}

enum Verdict {
    Stands,
    /// It isn't clear yet.
    Wait,
    Relabel(Cleared<Answer>),
    Recall(String),
}

impl Posted {
    pub fn new(activity: &Verified, answer: &Answer) -> Self {
        Self {
            place: activity.place.clone(),
            locale: activity.locale,
            answer: answer.clone(),
            at: Timestamp::now(),
            is_demanded: false,
        }
    }

    pub fn standing(&self) -> Result<Standing> {
        Ok(Standing { room: self.place.membership().to_owned(), message: serde_json::to_string(self)? })
    }

    /// Some changes, such as a team becoming public, send no event. A room's answers fall due together, to share a roster.
    fn next_review(&self) -> Duration {
        let every: u64 = match Timestamp::now().duration_since(self.at).as_mins() {
            ..10 => 45,
            10..1440 => 15 * 60,
            _ => 6 * 3600,
        };
        let mut room = DefaultHasher::new();
        self.place.room_id().hash(&mut room);
        Duration::from_secs(every - Timestamp::now().as_second().unsigned_abs().wrapping_add(room.finish()) % every)
    }
}

/// When and where a standing answer was posted.
pub fn whereabouts(due: &Due) -> Result<String> {
    let posted = due.read::<Posted>()?;
    Ok(format!("{} in {}", posted.at.strftime("%F %T UTC"), posted.place.conversation))
}

/// Marks every standing answer that rests on a document for recall.
pub async fn demand_recall(store: &Store, document: DocumentId) -> Result<()> {
    for due in store.standing_on(document).await? {
        let posted = Posted { is_demanded: true, ..due.read()? };
        store.restate(&due, &posted.standing()?.message).await?;
    }
    Ok(())
}

impl Bot {
    /// Reviews answers as they fall due, for ever.
    pub async fn keep_recalling(&self) {
        let (mut running, mut under_way) = (stream::FuturesUnordered::new(), std::collections::HashSet::new());
        let mut tick = tokio::time::interval(Duration::from_secs(1));
        loop {
            // Reviews go on while the store is asked for more, so that one slow room holds up no other.
            let more = async {
                tick.tick().await;
                self.store().schedule_reviews().await?;
                self.store().due_for_review().await
            };
            let mut more = std::pin::pin!(more);
            let due = loop {
                tokio::select! {
                    due = &mut more => break due,
                    Some(id) = running.next() => drop(under_way.remove(&id)),
                }
            };
            for due in due
                .inspect_err(|fault| tracing::error!(fault = format!("{fault:#}"), "recall can't read the store"))
                .unwrap_or_default()
            {
                if running.len() < AT_ONCE && under_way.insert(due.id.to_string()) {
                    running.push(async move {
                        self.review(&due).await;
                        due.id.to_string()
                    });
                }
            }
        }
    }

    /// Says whether it came to an end. If not, it is tried again later.
    pub async fn review(&self, due: &Due) -> bool {
        let Err(fault) = Box::pin(self.act_on(due)).await else { return true };
        tracing::warn!(delivery = %due.id, fault = format!("{fault:#}"), "an answer can't be reviewed now");
        let age = due
            .read::<Posted>()
            .map_or(Duration::MAX, |posted| Timestamp::now().duration_since(posted.at).unsigned_abs());
        let pause = match fault.downcast_ref() {
            Some(Failure::Later { wait, .. }) => wait.unwrap_or(SOON),
            Some(Failure::Unknown { .. }) => SOON,
            _ => (age / 1000).clamp(AFTER_A_FAILURE, Duration::from_hours(1)),
        };
        self.store().review_again(due, pause).await.ok();
        false
    }

    async fn act_on(&self, due: &Due) -> Result<()> {
        let (store, posted) = (self.store(), due.read::<Posted>()?);
        let Some(message) = due.message_id.as_deref().filter(|id| !id.is_empty()) else {
            return match Timestamp::now().duration_since(posted.at) < SignedDuration::from_mins(5) {
                true => store.review_again(due, SOON).await,
                false => {
                    store
                        .amend(due, OUT_OF_REACH, "Teams gave no id for the message, so it can't be recalled", None)
                        .await
                }
            };
        };
        let words = self.phrases.spoken_in(posted.locale);
        let (edits, action, reason, standing) = match self.verdict(due, &posted).await? {
            Verdict::Stands => return store.review_again(due, posted.next_review()).await,
            Verdict::Wait => return store.review_again(due, SOON).await,
            Verdict::Recall(reason) => {
                // An edit keeps what it doesn't mention, so the citations and the buttons are replaced by none.
                let mut note = render::words(&words.say(Phrase::Recalled));
                if let Some(fields) = note.as_object_mut() {
                    fields.insert("entities".into(), json!([]));
                    fields.insert("suggestedActions".into(), json!({ "actions": [] }));
                }
                (vec![note], "recalled", reason, None)
            }
            Verdict::Relabel(answer) => {
                let style = Style { cards: self.library().config.teams.card_citations, ..Style::default() };
                let framing = Framing { contact: self.library().config.bot.contact.as_deref(), ..Framing::default() };
                let edits = [style]
                    .into_iter()
                    .chain(style.plainer())
                    .map(|style| render::answer(&answer, &words, framing, style))
                    .collect();
                let reason = format!("its label is now {}", answer.label().map_or("none", |label| &label.name));
                let standing =
                    Posted { place: posted.place.clone(), answer: (*answer).clone(), ..posted }.standing()?;
                (edits, "relabelled", reason, Some(standing.message))
            }
        };
        let (action, reason, standing) = match self.edit(&posted.place, message, edits).await {
            Ok(()) => (action, reason, standing),
            Err(failure @ Failure::Refused { status: 404, .. }) => {
                (OUT_OF_REACH, format!("{reason}, but {failure}"), None)
            }
            // A bot that was blocked or removed may be let back in, so this one is tried again.
            Err(failure @ Failure::Refused { status: 403, .. }) => {
                store.amend(due, OUT_OF_REACH, &format!("{reason}, but {failure}"), Some(due.standing())).await?;
                return Err(failure.into());
            }
            Err(failure) => return Err(failure.into()),
        };
        tracing::info!(delivery = %due.id, action, "a standing answer was amended");
        metrics::counter!("citewell_recalls_total", "action" => action).increment(1);
        store.amend(due, action, &reason, standing.as_deref()).await
    }

    /// Tries each form of the message in turn, for as long as Teams finds it malformed.
    async fn edit(&self, place: &Place, message: &str, mut forms: Vec<Value>) -> Result<(), Failure> {
        forms.dedup();
        let mut result = Ok(());
        for form in &forms {
            self.connector.pace.write_to(&place.conversation).await;
            result = self.connector.put(place, message, form).await;
            if !matches!(result, Err(Failure::Refused { status: 400 | 413, .. })) {
                break;
            }
        }
        result
    }

    async fn verdict(&self, due: &Due, posted: &Posted) -> Result<Verdict> {
        if posted.is_demanded {
            return Ok(Verdict::Recall("the operator asked for it".into()));
        }
        let (mut answer, mut is_unclear) = (posted.answer.clone(), false);
        for source in &mut answer.sources {
            match self.protection_now(source).await? {
                Ok(protection) => source.protection = protection,
                Err(Verdict::Recall(reason)) => return Ok(Verdict::Recall(format!("{} {reason}", source.path))),
                Err(_) => is_unclear = true,
            }
        }
        let ceiling = self.library().view().policy.room_ceiling.clone();
        if !ceiling.allows(answer.label()) {
            return Ok(Verdict::Recall(Refusal::AboveCeiling.to_string()));
        }
        let roster = match self.roster(&posted.place).await {
            Ok(roster) => roster,
            Err(_) if is_unclear => return Ok(Verdict::Wait),
            // The document has changed, so whoever saw the answer at first is enough to judge by.
            Err(fault) if answer != posted.answer => {
                Arc::new(self.store().first_listeners(due).await?.ok_or(fault)?.into())
            }
            Err(fault) => return Err(fault),
        };
        let detail = Detail::for_readers(answer.sources.iter().map(|source| &source.protection.readers));
        let audience = Audience::room(self.people(&roster, detail).await?, ceiling);
        self.store().note_listeners(due, &Listeners::of(&audience)).await?;
        let labels = |answer: &Answer| {
            answer.sources.iter().map(|source| source.label().map(|label| label.id)).collect::<Vec<_>>()
        };
        Ok(match clear(answer, &audience) {
            Err(refusal) => Verdict::Recall(refusal.to_string()),
            Ok(answer) if labels(&answer) != labels(&posted.answer) => Verdict::Relabel(answer),
            Ok(_) if is_unclear => Verdict::Wait,
            Ok(_) => Verdict::Stands,
        })
    }

    /// A source's readers and label as far as they are known, or a verdict where it has none.
    async fn protection_now(&self, source: &Source) -> Result<Result<Protection, Verdict>> {
        let policy = self.library().view().policy.clone();
        // The quoted text keeps the label that it had, even if a later version has a lower one.
        let before = source.label().map(|label| policy.catalog.get(label.id).unwrap_or(label).clone());
        let unchanged = Protection { readers: source.protection.readers.clone(), label: before.clone() };
        let Some(filed) = self.store().document(source.document).await? else { return Ok(Ok(unchanged)) };
        let document = &filed.document;
        let is_still_only_named = source.is_unread && matches!(policy.room_ceiling, Ceiling::Unlimited);
        let was_changed = document.content.version != source.version || document.item.is_some();
        Ok(match policy.place(document) {
            Placement::Gone if document.presence == Presence::Deleted => {
                // Only a finished round shows that it wasn't renamed.
                let synced_at = self.store().sources().await?.get(&document.source).map(|state| state.synced_at);
                let is_settled = synced_at.is_none_or(|at| at >= Some(filed.changed_at))
                    && Timestamp::now() > filed.changed_at + GONE_FOR_GOOD;
                Err(if is_settled { Verdict::Recall("was deleted".into()) } else { Verdict::Wait })
            }
            Placement::Held(hold)
                if was_changed
                    && !is_still_only_named
                    && matches!(hold.reason, Reason::Encrypted | Reason::UnknownLabel) =>
            {
                Err(Verdict::Recall(format!("is held: {hold}")))
            }
            Placement::Held(_) if document.item.as_ref().is_some_and(|item| item.edition == Edition::Unpublished) => {
                Err(Verdict::Recall("is no longer published".into()))
            }
            Placement::Gone => Ok(unchanged),
            Placement::Indexed(_) | Placement::Held(_) => Ok(match policy.protection(document) {
                Ok(now) if document.item.as_ref().is_none_or(|item| item.grants.is_some()) => {
                    Protection { readers: now.readers, label: now.label.max(before) }
                }
                _ => unchanged,
            }),
        })
    }
}
