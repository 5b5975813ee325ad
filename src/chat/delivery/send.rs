//! Sends one reply once: within the rate limits, cleared again if it waited, recorded first, and retried by the rules.

use std::time::Duration;

use anyhow::Result;
use tokio::time::Instant;

use super::{
    outbox::Sent,
    record::{confirm, new_send, record, retract},
    renew::clear_again,
    turn::{GIVE_UP_AFTER, Turn, TurnError, TurnState},
};
use crate::{
    answer::CitedDocument,
    chat::{
        help_channel::may_speak,
        message::{
            envelope::{Address, Envelope, Framing},
            reply::{Body, Reply},
        },
        platform::{LiveMessage, SendError},
        wording::phrases::Phrase,
    },
    config::Config,
    http,
    purview::Screening,
    store::{Part, Route},
};

/// A send whose outcome is unknown is repeated once, so a message may appear twice and never more often.
const MAX_UNCONFIRMED_SENDS: usize = 2;
/// A private answer that was cleared longer ago than this is cleared again.
const CLEARANCE_HOLDS: Duration = Duration::from_millis(500);
/// What to do after a send that the platform didn't confirm.
enum AfterFailure {
    TryAgain(Option<Duration>),
    CountAsSent,
    GiveUp,
}

/// Leaves in `reply` what was said in the end.
pub async fn send(
    turn: &Turn<'_>,
    part: Part,
    address: &Address,
    reply: &mut Reply,
    mut live: Option<Box<dyn LiveMessage>>,
) -> Result<Sent, TurnError> {
    let platform = &turn.bot.platform;
    let route = address.route();
    let earlier = turn.earlier_sends(part).await?;
    turn.advance(TurnState::MayHaveSent);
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
        if turn.is_unasked() && !may_speak(turn, reply).await? {
            return Ok(Sent::Refused);
        }
        let config = turn.bot.library().config();
        let envelope = Envelope::new(
            &turn.incoming.conversation,
            address,
            &reply.body,
            framing(turn, reply, part, route, &config),
        )?;
        let mut send = new_send(turn, part, unconfirmed, address, reply)?;
        // The audit outlives a person's own file, and is in backups.
        let quotes_own_file =
            matches!(&reply.body, Body::Answer(answer) if answer.sources.iter().any(CitedDocument::is_dropped));
        send.entry.reply = envelope.plain_text().filter(|_| !quotes_own_file);
        let sent = Sent::Now(
            send.entry
                .record
                .documents
                .iter()
                .map(|source| source.document)
                .collect(),
        );
        record(turn, &send).await?;
        // A later change of members finds the record and has the answer reviewed. This catches one that came earlier.
        if room_may_have_changed(turn, reply, route).await {
            retract(turn, &send).await?;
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
                return confirm(turn, &send, &message).await.map(|()| sent);
            }
            Err(error) => error,
        };
        tracing::warn!(%error, %route, "a send failed");
        if matches!(error, SendError::Unknown { .. }) {
            unconfirmed += 1;
        } else {
            retract(turn, &send).await?;
        }
        match after_failure(&error, turn, part, reply, unconfirmed, &mut pauses) {
            AfterFailure::TryAgain(wait) => turn.pause(wait.unwrap_or_default().min(GIVE_UP_AFTER), route).await?,
            AfterFailure::CountAsSent => return Ok(sent),
            AfterFailure::GiveUp => return Ok(Sent::Refused),
        }
    }
}

/// If the platform won't take an answer in any form, a phrase that says so takes its place in `reply`.
fn after_failure(
    error: &SendError,
    turn: &Turn<'_>,
    part: Part,
    reply: &mut Reply,
    unconfirmed: usize,
    pauses: &mut impl Iterator<Item = Duration>,
) -> AfterFailure {
    match error {
        SendError::Unknown { .. } if unconfirmed >= MAX_UNCONFIRMED_SENDS => AfterFailure::CountAsSent,
        SendError::Unknown { .. } => AfterFailure::TryAgain(pauses.next()),
        SendError::Later { wait, .. } if turn.began.elapsed() < GIVE_UP_AFTER => {
            AfterFailure::TryAgain(wait.or(pauses.next()))
        }
        _ if error.is_about_the_message() && matches!(reply.body, Body::Answer(_)) => {
            if part == Part::Aside {
                return AfterFailure::GiveUp;
            }
            metrics::counter!("citewell_label_failures_total", "cause" => "refused").increment(1);
            reply.body = Body::Phrase(Phrase::Unsendable);
            AfterFailure::TryAgain(None)
        }
        SendError::Later { .. } | SendError::Refused { .. } => {
            metrics::counter!("citewell_turns_total", "outcome" => "undeliverable").increment(1);
            AfterFailure::GiveUp
        }
    }
}

async fn room_may_have_changed(turn: &Turn<'_>, reply: &Reply, route: Route) -> bool {
    let (Route::Room, Body::Answer(_), Some(room)) = (route, &reply.body, &reply.resolved) else {
        return false;
    };
    let epoch = turn
        .bot
        .store()
        .rooms
        .room_epoch(turn.incoming.conversation.membership())
        .await;
    !epoch.is_ok_and(|epoch| room.epoch == Some(epoch))
}

fn framing<'a>(turn: &'a Turn<'_>, reply: &'a Reply, part: Part, route: Route, config: &'a Config) -> Framing<'a> {
    let question = reply.question.as_ref().map(|question| question.text.as_str());
    let is_where_asked = part == Part::Reply && route == turn.route();
    let is_reply = is_where_asked && (question.is_some() || route == Route::Targeted);
    Framing {
        locale: turn.incoming.locale,
        lead: reply.lead.or(turn.is_unasked().then_some(Phrase::Automatic)),
        asks_if_solved: turn.is_unasked() && route != Route::Targeted,
        caveats: reply.caveats,
        is_warned: reply.screening == Screening::Warned && route != Route::Room && reply.question.is_some(),
        asked_elsewhere: question.filter(|_| !is_where_asked),
        // A button posts its text for all to see, and "more" needs the conversation that has the question.
        buttons_for: question.filter(|_| is_where_asked && route != Route::Targeted),
        in_reply_to: is_reply.then_some(&turn.incoming.id),
        bot: config.bot.identity(turn.incoming.locale.code()),
        offers_expert: !config.desks.is_empty(),
    }
}
