//! Puts a send on record before it is made, and confirms or retracts it afterwards.

use std::time::Duration;

use anyhow::{Result, ensure};
use backon::Retryable;
use tokio::time::sleep;

use super::{
    posted::Posted,
    turn::{Turn, TurnError, TurnState},
};
use crate::{
    answer::Question,
    chat::message::{
        envelope::Address,
        event::Event,
        reply::{Body, Reply},
    },
    http,
    purview::Screening,
    store::{self, AudienceRecord, EntryId, NewEntry, NewHistory, NewSend, Outcome, Part, Route, TurnStatus},
};

/// How often retracting a failed send is tried again. A send that stays on record counts as possibly posted.
const STORE_RETRIES: usize = 8;
const LONGEST_STORE_PAUSE: Duration = Duration::from_secs(5);

pub async fn record(turn: &Turn<'_>, send: &NewSend) -> Result<()> {
    ensure!(is_still_ours(turn).await?, "another replica has taken the turn over");
    match turn.bot.store().turns.record_send(send).await {
        Ok(is_new) => ensure!(is_new, "this send is already on record"),
        // The record may have been written despite the error, and would then count as a send, so it is retracted.
        Err(error) => {
            if !store::is_unusable(&error) && (|| is_still_ours(turn)).retry(http::backoff(STORE_RETRIES)).await? {
                retract(turn, send).await?;
            }
            return Err(error);
        }
    }
    Ok(())
}

pub async fn retract(turn: &Turn<'_>, send: &NewSend) -> Result<()> {
    (|| turn.bot.store().turns.retract_send(send))
        .retry(http::backoff(STORE_RETRIES))
        .await
}

async fn is_still_ours(turn: &Turn<'_>) -> Result<bool> {
    let store = turn.bot.store();
    Ok(!store.replicas.is_shared() || store.turns.turn_status(turn.queued, turn.replica).await? != TurnStatus::Gone)
}

pub fn new_send(turn: &Turn<'_>, part: Part, attempt: usize, address: &Address, reply: &Reply) -> Result<NewSend> {
    let in_room = address.route() == Route::Room;
    let question = reply.question.as_ref().filter(|_| reply.screening.lets_through());
    let outcome = match &reply.body {
        _ if matches!(reply.screening, Screening::Blocked | Screening::NoAccount) => Outcome::Blocked,
        Body::Card(_) | Body::RoomCard(_) => Outcome::Expert,
        Body::Answer(_) if matches!(turn.incoming.event, Event::News(_)) => Outcome::Expert,
        Body::Answer(answer) if !answer.is_sure() => Outcome::Closest,
        Body::Answer(_) if in_room => Outcome::Room,
        Body::Answer(_) => Outcome::Private,
        Body::Nothing => Outcome::NoAnswer,
        Body::Outage | Body::Busy => Outcome::Outage,
        Body::Phrase(_) => Outcome::Courtesy,
    };
    let audience = || match &reply.resolved {
        Some(room) => AudienceRecord::of(&room.audience),
        None => AudienceRecord {
            unknown: true,
            ..AudienceRecord::default()
        },
    };
    let mut entry = NewEntry {
        id: EntryId::new(turn.queued.turn, part, attempt),
        took: turn.began.elapsed(),
        question: question.map(|question| question.text.clone()),
        activity: Some(turn.incoming.id.clone()).filter(|_| !matches!(turn.incoming.event, Event::Repost(_))),
        conversation: Some(address.conversation().to_owned()),
        audience: in_room.then(audience),
        is_no_gap: reply.caveats.is_about_own_files,
        purview_thread: turn
            .bot
            .purview
            .is_enabled()
            .then(|| turn.incoming.conversation.id.clone()),
        ..NewEntry::new(turn.bot.platform.front(), outcome, turn.incoming.sender.id)
    };
    entry.record.route = address.route();
    entry.record.reasons.clone_from(&reply.reasons);
    entry.record.reasons.extend(reply.screening.reason().map(String::from));
    let mut posted = None;
    if let Body::Answer(answer) = &reply.body {
        entry.record.documents = answer.records();
        if in_room {
            let shows_passages = turn.bot.library().config().teams.card_citations;
            posted = Some(Posted::new(&turn.incoming, answer, shows_passages).to_store(answer)?);
        }
    }
    Ok(NewSend {
        turn: turn.queued.turn,
        part,
        entry,
        history: NewHistory {
            thread: turn.thread(),
            is_question: question.is_some_and(|question| !Question::is_command(&question.text)),
            shown: reply
                .shown
                .as_ref()
                .filter(|_| matches!(reply.body, Body::Answer(_)))
                .map(serde_json::to_string)
                .transpose()?,
        },
        posted,
    })
}

/// For a post that gets no reply. Its question counts as a gap, unless it couldn't be searched.
pub async fn record_silence(turn: &Turn<'_>, reply: &Reply) -> Result<()> {
    let outcome = match reply.body {
        _ if matches!(reply.screening, Screening::Blocked | Screening::NoAccount) => Outcome::Blocked,
        Body::Outage | Body::Busy => Outcome::Outage,
        _ => Outcome::NoAnswer,
    };
    let why = "it was posted in a help channel and had no sure answer, so nothing was sent".to_owned();
    let mut entry = NewEntry {
        took: turn.began.elapsed(),
        question: reply.question.as_ref().map(|question| question.text.clone()),
        activity: Some(turn.incoming.id.clone()),
        conversation: Some(turn.incoming.conversation.id.clone()),
        ..NewEntry::of_action(turn.bot.platform.front(), outcome, turn.incoming.sender.id, why)
    };
    entry.id = EntryId::of_silence(turn.queued.turn);
    entry.record.route = Route::Room;
    entry.record.reasons.extend(reply.screening.reason().map(String::from));
    // It can be followed up like a post that was answered in private, so that the room can't tell the two apart.
    let history = NewHistory {
        thread: turn.thread(),
        is_question: true,
        shown: None,
    };
    turn.bot
        .store()
        .audit_log
        .record_and_dequeue(&entry, &history, turn.queued)
        .await?;
    turn.advance(TurnState::Dequeued);
    Ok(())
}

pub async fn confirm(turn: &Turn<'_>, send: &NewSend, message: &str) -> Result<(), TurnError> {
    let store = turn.bot.store();
    let entry = &send.entry;
    let ends = turn.ends_with_its_reply().then_some(turn.queued);
    // Without its id the message can never be recalled, so this is tried for as long as the process runs.
    let mut pauses = http::pauses();
    while let Err(error) = store.turns.confirm_send(send, message, ends).await {
        tracing::error!(error = format!("{error:#}"), entry = %entry.id, message_id = message, "a posted message can't be recorded yet");
        store.health.note_failure();
        store.health.spend_reserve().await;
        turn.unless_stopping(sleep(
            pauses.next().unwrap_or(LONGEST_STORE_PAUSE).min(LONGEST_STORE_PAUSE),
        ))
        .await?;
    }
    if ends.is_some() {
        turn.advance(TurnState::Dequeued);
    }
    if let Some(audience) = entry.audience.as_ref().filter(|audience| !audience.people.is_empty()) {
        let conversation = &turn.incoming.conversation;
        let noted = store
            .posted
            .review_if_changed(conversation.membership(), conversation.room(), audience);
        if let Err(error) = noted.await {
            tracing::warn!(error = format!("{error:#}"), "a room's members can't be noted");
        }
    }
    let took = turn.began.elapsed();
    metrics::counter!("citewell_turns_total", "outcome" => entry.outcome.to_string()).increment(1);
    metrics::histogram!("citewell_stage_seconds", "stage" => "turn").record(took);
    tracing::info!(
        outcome = entry.outcome.as_ref(),
        route = entry.record.route.as_ref(),
        sources = entry.record.documents.len(),
        millis = took.as_millis() as u64,
        "sent"
    );
    Ok(())
}
