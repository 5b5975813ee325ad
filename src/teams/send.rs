//! Gets one reply to Teams, once: paced, cleared again if it waited, recorded first, and retried by the rules.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::{
    connector::{Address, Failure},
    recall::Posted,
    render::{self, Framing, Style},
    stream::Stream,
    turn::{Content, Interrupted, Reply, Turn},
};
use crate::{
    chat::Phrase,
    http,
    id::DocumentId,
    store::{Claim, Delivery, DeliveryId, Front, Listeners, Outcome, Part, Route},
};

/// A send whose outcome is unknown is repeated once. It may then stand twice, and never more.
const MAX_DOUBTS: usize = 2;
const GIVE_UP_AFTER: Duration = Duration::from_hours(6);
/// A private answer that is younger than this was cleared a moment ago.
const FRESH: Duration = Duration::from_millis(500);

pub enum Sent {
    /// It was posted, or may have been, with these sources.
    Done(Vec<DocumentId>),
    /// Nothing was posted, and nothing will be by this route.
    Refused,
}

impl Turn<'_> {
    /// Leaves in `reply` what was said in the end.
    pub async fn send(
        &self,
        part: Part,
        route: Route,
        address: Address,
        reply: &mut Reply,
        mut stream: Stream,
    ) -> Result<Sent> {
        let (store, connector) = (self.bot.store(), &self.bot.connector);
        let earlier = if self.is_resumed { store.earlier_sends(self.queued.turn, part).await? } else { vec![] };
        let mut doubts = earlier.len();
        if let Some((record, _)) = earlier.iter().rfind(|(_, is_confirmed)| *is_confirmed || doubts >= MAX_DOUBTS) {
            return Ok(Sent::Done(record.documents.iter().map(|source| source.document).collect()));
        }
        let mut style = Style { cards: self.bot.library().config.teams.card_citations, ..Style::default() };
        let mut pauses = http::backoff(usize::MAX);
        loop {
            self.stopping
                .run_until_cancelled(connector.pace.write_to(address.conversation()))
                .await
                .ok_or(Interrupted)?;
            // A room is looked at again each time, since a membership event may have come a moment ago.
            if route == Route::Room || reply.made.elapsed() > FRESH {
                Box::pin(self.clear_again(reply, route)).await;
            }
            let delivery = self.delivery(DeliveryId::new(self.queued.turn, part, doubts), route, &address, reply)?;
            let done = Sent::Done(delivery.record.documents.iter().map(|source| source.document).collect());
            let message = self.render(reply, part, route, &address, style);
            ensure!(self.is_still_ours().await?, "another replica has taken the turn over");
            let record = async |all: Vec<Delivery>| store.record_all(&all).await;
            ensure!(self.bot.records.submit(delivery.clone(), &record).await?, "this send is already on record");
            // A membership event from now on finds the record. One that came while the room was looked up is found here.
            if self.room_may_have_changed(reply, route).await {
                patiently(|| store.retract(&delivery)).await?;
                continue;
            }
            let began = Instant::now();
            let failure = match self.transmit(&address, message.clone(), &mut stream).await {
                Ok(id) => {
                    metrics::histogram!("citewell_stage_seconds", "stage" => "send").record(began.elapsed());
                    return self.conclude(&delivery, &id, style).await.map(|()| done);
                }
                Err(failure) => failure,
            };
            tracing::warn!(%failure, route = route.name(), "a send failed");
            if !matches!(failure, Failure::Unknown { .. }) {
                patiently(|| store.retract(&delivery)).await?;
            }
            let differs = |other: &Style| self.render(reply, part, route, &address, *other) != message;
            let wait = match failure {
                Failure::Unknown { may_repeat, .. } => {
                    doubts += 1;
                    if !may_repeat || doubts >= MAX_DOUBTS {
                        return Ok(done);
                    }
                    pauses.next()
                }
                Failure::Later { wait, .. } if self.began.elapsed() < GIVE_UP_AFTER => wait.or(pauses.next()),
                Failure::Refused { status: status @ (400 | 413), .. }
                    if matches!(reply.content, Content::Answer(_)) =>
                {
                    match if status == 400 { style.plainer().find(differs) } else { style.smaller().find(differs) } {
                        Some(next) => style = next,
                        None if part == Part::Aside => return Ok(Sent::Refused),
                        None => {
                            metrics::counter!("citewell_label_failures_total", "cause" => "refused").increment(1);
                            reply.content = Content::Words(Phrase::Unsendable);
                        }
                    }
                    None
                }
                Failure::Later { .. } | Failure::Refused { .. } => {
                    metrics::counter!("citewell_turns_total", "outcome" => "undeliverable").increment(1);
                    return Ok(Sent::Refused);
                }
            };
            self.stopping
                .run_until_cancelled(sleep(wait.unwrap_or_default().min(GIVE_UP_AFTER)))
                .await
                .ok_or(Interrupted)?;
        }
    }

    async fn is_still_ours(&self) -> Result<bool> {
        let store = self.bot.store();
        Ok(!store.is_shared() || store.claim_on(self.queued, self.replica).await? != Claim::Gone)
    }

    async fn room_may_have_changed(&self, reply: &Reply, route: Route) -> bool {
        let (Route::Room, Content::Answer(_), Some(room)) = (route, &reply.content, &reply.listeners) else {
            return false;
        };
        !self.bot.store().room_epoch(self.activity.place.membership()).await.is_ok_and(|now| room.epoch == Some(now))
    }

    /// Checks an answer against its audience and documents as they are now, and asks afresh if it no longer passes.
    async fn clear_again(&self, reply: &mut Reply, route: Route) {
        let (Content::Answer(answer), Some(question)) = (&reply.content, reply.question.clone()) else { return };
        let listeners = self.listeners(route).await;
        match self.bot.answerer.clear_again(answer, &listeners.audience).await {
            Ok(Some(answer)) => {
                (reply.content, reply.listeners, reply.made) =
                    (Content::Answer(answer), Some(listeners), Instant::now())
            }
            Ok(None) | Err(_) => *reply = self.prepare(&question, route, None).await,
        }
    }

    fn render(&self, reply: &Reply, part: Part, route: Route, address: &Address, style: Style) -> Value {
        let words = self.bot.phrases.spoken_in(self.activity.locale);
        let contact = self.bot.library().config.bot.contact.as_deref();
        let question = reply.question.as_ref().map(|question| question.text.as_str());
        let is_where_asked = part == Part::Reply && route == self.route();
        let framing = Framing {
            contact,
            asked_elsewhere: question.filter(|_| !is_where_asked),
            // A button posts its text for all to see, and "more" needs the conversation that has the question.
            buttons_for: question.filter(|_| is_where_asked && route != Route::Targeted),
        };
        let message = match &reply.content {
            Content::Answer(answer) => render::answer(answer, &words, framing, style),
            Content::Nothing if route == Route::Room => render::nothing(Phrase::RoomNotice, &words, contact),
            Content::Nothing => render::nothing(Phrase::NoAnswer, &words, contact),
            Content::Outage => render::words(&words.say(Phrase::Outage)),
            Content::Words(phrase) => render::words(&words.say(*phrase)),
        };
        match address {
            Address::Targeted { .. } if self.route() == Route::Targeted => {
                render::with_entity(message, json!({ "type": "targetedMessageInfo", "messageId": self.activity.id }))
            }
            _ if *address == self.here() && reply.question.is_some() => render::in_reply_to(message, &self.activity.id),
            _ => message,
        }
    }

    fn delivery(&self, id: DeliveryId, route: Route, address: &Address, reply: &Reply) -> Result<Delivery> {
        let (outcome, answer) = match &reply.content {
            Content::Answer(answer) if !answer.is_sure() => (Outcome::Closest, Some(&**answer)),
            Content::Answer(answer) => {
                (if route == Route::Room { Outcome::Room } else { Outcome::Private }, Some(&**answer))
            }
            Content::Nothing => (Outcome::NoAnswer, None),
            Content::Outage => (Outcome::Outage, None),
            Content::Words(_) => (Outcome::Courtesy, None),
        };
        let in_room = route == Route::Room;
        let mut delivery = Delivery {
            id,
            took: self.began.elapsed(),
            question: reply.question.as_ref().map(|question| question.text.clone()),
            activity: Some(self.activity.id.clone()),
            thread: Some(self.thread()),
            conversation: Some(address.conversation().to_owned()),
            listeners: in_room.then(|| {
                reply
                    .listeners
                    .as_ref()
                    .map_or(Listeners { unknown: true, ..Listeners::default() }, |room| Listeners::of(&room.audience))
            }),
            standing: answer
                .filter(|_| in_room)
                .map(|answer| Posted::new(&self.activity, answer).standing())
                .transpose()?,
            ..Delivery::new(Front::Teams, outcome, self.activity.sender.id)
        };
        delivery.record.route = route;
        delivery.record.documents = answer.map(|answer| answer.records()).unwrap_or_default();
        delivery.record.reasons.clone_from(&reply.reasons);
        Ok(delivery)
    }

    async fn conclude(&self, delivery: &Delivery, message: &str, style: Style) -> Result<()> {
        let store = self.bot.store();
        patiently(|| store.confirm(&delivery.id, message)).await?;
        if let Some(listeners) = delivery.listeners.as_ref().filter(|listeners| !listeners.people.is_empty()) {
            let place = &self.activity.place;
            store.review_if_changed(place.membership(), place.room_id(), listeners).await?;
        }
        if style.labels != render::Labels::All {
            tracing::warn!(labels = ?style.labels, "Teams took the message only with plainer labels");
            metrics::counter!("citewell_label_failures_total", "cause" => "ladder").increment(1);
        }
        let (outcome, millis) = (delivery.outcome.name(), self.began.elapsed().as_millis() as u64);
        metrics::counter!("citewell_turns_total", "outcome" => outcome).increment(1);
        metrics::histogram!("citewell_stage_seconds", "stage" => "turn").record(self.began.elapsed());
        tracing::info!(
            outcome,
            route = delivery.record.route.name(),
            sources = delivery.record.documents.len(),
            millis,
            "sent"
        );
        Ok(())
    }
}

/// For noting what became of a send. Were that lost, the send would count as one in doubt, and be repeated or given up.
async fn patiently<F: Future<Output = Result<()>>>(note: impl Fn() -> F) -> Result<()> {
    let mut pauses = http::backoff(8);
    while let Err(fault) = note().await {
        sleep(pauses.next().ok_or(fault)?).await;
    }
    Ok(())
}
