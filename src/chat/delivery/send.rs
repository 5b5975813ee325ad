//! Sends one reply once: within the rate limits, cleared again if it waited, recorded first, and retried by the rules.

use std::{sync::atomic::Ordering, time::Duration};

use anyhow::{Result, ensure};
use backon::Retryable;
use tokio::time::{Instant, sleep};

use super::{
    posted::Posted,
    repost::renewed,
    turn::{GIVE_UP_AFTER, Turn},
};
use crate::{
    answer::Question,
    chat::{
        message::{
            envelope::{Address, Envelope, Framing},
            event::Event,
            reply::{Body, Reply},
        },
        platform::{LiveMessage, SendError},
        respond::Sent,
        wording::phrases::Phrase,
    },
    http,
    store::{AudienceRecord, EntryId, NewEntry, NewHistory, NewSend, Outcome, Part, Route, Store, TurnStatus},
};

/// A send whose outcome is unknown is repeated once, so a message may appear twice and never more often.
const MAX_UNCONFIRMED_SENDS: usize = 2;
/// A private answer that was cleared longer ago than this is cleared again.
const CLEARANCE_HOLDS: Duration = Duration::from_millis(500);
/// A failed send that can't be taken off the record counts as unknown. So that is tried this many more times.
const STORE_RETRIES: usize = 8;
const LONGEST_STORE_PAUSE: Duration = Duration::from_secs(5);

/// Leaves in `reply` what was said in the end.
pub async fn send(
    turn: &Turn<'_>,
    part: Part,
    address: &Address,
    reply: &mut Reply,
    mut live: Option<Box<dyn LiveMessage>>,
) -> Result<Sent> {
    let store = turn.bot.store();
    let platform = &turn.bot.platform;
    let route = address.route();
    let is_first = !turn.has_sent.swap(true, Ordering::Relaxed) && !turn.is_resumed;
    let earlier = if is_first {
        vec![]
    } else {
        store.earlier_sends(turn.queued.turn, part).await?
    };
    let mut unconfirmed = earlier.len();
    if let Some(send) = earlier
        .into_iter()
        .rfind(|send| send.is_confirmed || unconfirmed >= MAX_UNCONFIRMED_SENDS)
    {
        return Ok(Sent::Earlier(send.documents));
    }
    let mut pauses = http::pauses();
    loop {
        turn.unless_stopping(platform.wait_to_post(address.conversation()))
            .await?;
        // A room is looked at again each time, since someone may have joined a moment ago.
        let is_due = route == Route::Room || reply.cleared_at.elapsed() > CLEARANCE_HOLDS;
        if is_due && !Box::pin(clear_again(turn, reply, route)).await? {
            return Ok(Sent::Refused);
        }
        let config = turn.bot.library().config();
        let framing = Framing {
            bot: config.bot.identity(turn.incoming.locale.code()),
            offers_expert: !config.desks.is_empty(),
            ..framing(turn, reply, part, route)
        };
        let envelope = Envelope::new(&turn.incoming.conversation, address, &reply.body, framing)?;
        let mut send = new_send(turn, part, unconfirmed, address, reply)?;
        send.entry.reply = envelope.plain_text();
        let sent = Sent::Now(
            send.entry
                .record
                .documents
                .iter()
                .map(|source| source.document)
                .collect(),
        );
        ensure!(is_still_ours(turn).await?, "another replica has taken the turn over");
        let retract = || store.retract_send(&send);
        match store.record_send(&send).await {
            Ok(is_new) => ensure!(is_new, "this send is already on record"),
            // The record may have been written all the same, and would then count as a send.
            Err(error) => {
                if !Store::is_unusable(&error) && (|| is_still_ours(turn)).retry(http::backoff(STORE_RETRIES)).await? {
                    retract.retry(http::backoff(STORE_RETRIES)).await?;
                }
                return Err(error);
            }
        }
        // A membership event from now on finds the record. One that came while the room was looked up is found here.
        if room_may_have_changed(turn, reply, route).await {
            retract.retry(http::backoff(STORE_RETRIES)).await?;
            continue;
        }

        let began = Instant::now();
        let posted = match &mut live {
            Some(live) => live.finish(&envelope).await,
            None => platform.post(&envelope).await,
        };
        let error = match posted {
            Ok(message) => {
                metrics::histogram!("citewell_stage_seconds", "stage" => "send").record(began.elapsed());
                confirm(turn, &send, &message).await?;
                return Ok(sent);
            }
            Err(error) => error,
        };
        tracing::warn!(%error, %route, "a send failed");
        if !matches!(error, SendError::Unknown { .. }) {
            retract.retry(http::backoff(STORE_RETRIES)).await?;
        }
        let wait = match error {
            SendError::Unknown { .. } => {
                unconfirmed += 1;
                if unconfirmed >= MAX_UNCONFIRMED_SENDS {
                    return Ok(sent);
                }
                pauses.next()
            }
            SendError::Later { wait, .. } if turn.began.elapsed() < GIVE_UP_AFTER => wait.or(pauses.next()),
            _ if error.is_about_the_message() && matches!(reply.body, Body::Answer(_)) => {
                if part == Part::Aside {
                    return Ok(Sent::Refused);
                }
                metrics::counter!("citewell_label_failures_total", "cause" => "refused").increment(1);
                reply.body = Body::Phrase(Phrase::Unsendable);
                None
            }
            SendError::Later { .. } | SendError::Refused { .. } => {
                metrics::counter!("citewell_turns_total", "outcome" => "undeliverable").increment(1);
                return Ok(Sent::Refused);
            }
        };
        turn.pause(wait.unwrap_or_default().min(GIVE_UP_AFTER), route).await?;
    }
}

async fn is_still_ours(turn: &Turn<'_>) -> Result<bool> {
    let store = turn.bot.store();
    Ok(!store.is_shared() || store.turn_status(turn.queued, turn.replica).await? != TurnStatus::Gone)
}

async fn room_may_have_changed(turn: &Turn<'_>, reply: &Reply, route: Route) -> bool {
    let (Route::Room, Body::Answer(_), Some(room)) = (route, &reply.body, &reply.resolved) else {
        return false;
    };
    let epoch = turn
        .bot
        .store()
        .room_epoch(turn.incoming.conversation.membership())
        .await;
    !epoch.is_ok_and(|epoch| room.epoch == Some(epoch))
}

/// Checks an answer against its audience and documents as they are now, and asks afresh if it no longer passes.
/// False if there is no question to ask, and so nothing to send.
async fn clear_again(turn: &Turn<'_>, reply: &mut Reply, route: Route) -> Result<bool> {
    let Body::Answer(answer) = &reply.body else {
        return Ok(true);
    };
    let Some(question) = reply.question.clone() else {
        let Some(now) = renewed(answer, turn, route).await? else {
            return Ok(false);
        };
        (reply.body, reply.resolved, reply.cleared_at) = (now.body, now.resolved, now.cleared_at);
        return Ok(true);
    };
    let answerer = &turn.bot.answerer;
    let resolved = turn.bot.audiences.of(&turn.incoming, route).await;
    if let Ok(Some(answer)) = answerer.clear_again(answer, &resolved.audience).await {
        reply.body = Body::Answer(answer);
        reply.resolved = Some(resolved);
        reply.cleared_at = Instant::now();
    } else {
        *reply = Reply::prepare(answerer, &question, turn.bot.audiences.of(&turn.incoming, route), None).await;
    }
    Ok(true)
}

fn framing<'a>(turn: &'a Turn<'_>, reply: &'a Reply, part: Part, route: Route) -> Framing<'a> {
    let question = reply.question.as_ref().map(|question| question.text.as_str());
    let is_where_asked = part == Part::Reply && route == turn.route();
    let is_reply = is_where_asked && (question.is_some() || route == Route::Targeted);
    Framing {
        locale: turn.incoming.locale,
        lead: reply.lead,
        caveats: reply.caveats,
        asked_elsewhere: question.filter(|_| !is_where_asked),
        // A button posts its text for all to see, and "more" needs the conversation that has the question.
        buttons_for: question.filter(|_| is_where_asked && route != Route::Targeted),
        in_reply_to: is_reply.then_some(&turn.incoming.id),
        ..Framing::default()
    }
}

fn new_send(turn: &Turn<'_>, part: Part, attempt: usize, address: &Address, reply: &Reply) -> Result<NewSend> {
    let in_room = address.route() == Route::Room;
    let outcome = match &reply.body {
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
        question: reply.question.as_ref().map(|question| question.text.clone()),
        activity: Some(turn.incoming.id.clone()).filter(|_| !matches!(turn.incoming.event, Event::Repost(_))),
        conversation: Some(address.conversation().to_owned()),
        audience: in_room.then(audience),
        ..NewEntry::new(turn.bot.platform.front(), outcome, turn.incoming.sender.id)
    };
    entry.record.route = address.route();
    entry.record.reasons.clone_from(&reply.reasons);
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
            is_question: reply
                .question
                .as_ref()
                .is_some_and(|question| !Question::is_command(&question.text)),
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

async fn confirm(turn: &Turn<'_>, send: &NewSend, message: &str) -> Result<()> {
    let store = turn.bot.store();
    let entry = &send.entry;
    let ends = turn.ends_with_its_reply().then_some(turn.queued);
    // Without its id the message can never be recalled, so this is tried for as long as the process runs.
    let mut pauses = http::pauses();
    while let Err(error) = store.confirm_send(send, message, ends).await {
        tracing::error!(error = format!("{error:#}"), entry = %entry.id, message_id = message, "a posted message can't be recorded yet");
        store.note_failure();
        store.spend_reserve().await;
        turn.unless_stopping(sleep(
            pauses.next().unwrap_or(LONGEST_STORE_PAUSE).min(LONGEST_STORE_PAUSE),
        ))
        .await?;
    }
    turn.is_dequeued.store(ends.is_some(), Ordering::Relaxed);
    if let Some(audience) = entry.audience.as_ref().filter(|audience| !audience.people.is_empty()) {
        let conversation = &turn.incoming.conversation;
        let noted = store.review_if_changed(conversation.membership(), conversation.room(), audience);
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
