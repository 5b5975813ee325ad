//! One activity from the inbox: who listens, what they may be told, and where it goes.

use std::time::Duration;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use serde_json::json;
use tokio::time::{Instant, timeout, timeout_at};
use tokio_util::sync::CancellationToken;

use super::{
    Bot, Verified,
    connector::Address,
    event::{Event, Message, Room},
    rooms::Resolved,
    send::Sent,
    stream::Stream,
};
use crate::{
    access::{Cleared, decide},
    answer::{Answer, Progress, Question},
    chat::{Phrase, small_talk},
    config::Cloud,
    store::{Part, Queued, Replica, Route},
};

/// How long a question can be followed up.
const HISTORY: SignedDuration = SignedDuration::from_mins(30);
/// Past this, which includes finding out who listens, the asker is told of an outage.
const ANSWER_TIME: Duration = Duration::from_secs(55);

/// The process is stopping, and the turn stays in the inbox.
#[derive(Debug, thiserror::Error)]
#[error("interrupted by shutdown")]
pub struct Interrupted;

pub struct Turn<'a> {
    pub bot: &'a Bot,
    pub queued: &'a Queued,
    pub replica: &'a Replica,
    pub activity: Verified,
    pub is_resumed: bool,
    pub began: Instant,
    pub stopping: &'a CancellationToken,
}

#[derive(Clone)]
pub enum Content {
    /// An answer, or closest passages.
    Answer(Cleared<Answer>),
    Nothing,
    Outage,
    Words(Phrase),
}

impl Content {
    fn is_answer(&self) -> bool {
        matches!(self, Self::Answer(answer) if answer.is_sure())
    }
}

/// What is to be said, and to whom.
#[derive(Clone)]
pub struct Reply {
    pub content: Content,
    /// Absent for words that anyone may hear.
    pub listeners: Option<Resolved>,
    pub question: Option<Question>,
    /// For the audit.
    pub reasons: Vec<String>,
    pub made: Instant,
}

impl Reply {
    pub fn words(phrase: Phrase) -> Self {
        Self { content: Content::Words(phrase), listeners: None, question: None, reasons: vec![], made: Instant::now() }
    }
}

impl Turn<'_> {
    pub async fn run(&self) -> Result<()> {
        let (store, Verified { place, sender, event, id, .. }) = (self.bot.store(), &self.activity);
        match (event, sender.id) {
            (Event::Message(message), _) => self.message(message).await,
            (Event::Declined { phrase, .. }, _) => self.say(*phrase).await,
            (Event::Installed, _) => self.say(Phrase::Welcome).await,
            (Event::Uninstalled, _) => store.forget_history(place.room_id(), Timestamp::now() - HISTORY).await,
            (Event::Deleted, Some(author)) => store.forget_question(author, id).await,
            _ => Ok(()),
        }
    }

    async fn message(&self, message: &Message) -> Result<()> {
        let courtesy = match small_talk(&message.text) {
            _ if message.has_file => Some(Phrase::Attachment),
            _ if Question::is_too_long(&message.text) => Some(Phrase::TooLong),
            small_talk => small_talk,
        };
        if let Some(phrase) = courtesy {
            return self.say(phrase).await;
        }
        let history = match self.activity.sender.id {
            Some(asker) => {
                self.bot.store().history(asker, &self.thread(), Timestamp::now() - HISTORY, self.queued.turn).await?
            }
            None => vec![],
        };
        let question = Question::new(&message.text, history).quoting(message.quoted.clone());
        match self.route() {
            Route::Room => self.answer_room(&question).await,
            Route::Targeted => {
                self.send_privately(Part::Reply, self.prepare(&question, Route::Targeted, None).await).await
            }
            Route::Private => self.answer_chat(&question).await,
        }
    }

    /// Where a reply to this activity goes.
    pub fn route(&self) -> Route {
        match self.activity.place.room {
            Room::Personal => Route::Private,
            _ if self.activity.event.is_targeted() => Route::Targeted,
            _ => Route::Room,
        }
    }

    /// What was asked in private never shapes an answer to the room, so it has a history of its own.
    pub fn thread(&self) -> String {
        format!(
            "{}{}",
            self.activity.place.conversation,
            if self.route() == Route::Targeted { " targeted" } else { "" }
        )
    }

    pub fn here(&self) -> Address {
        Address::Open { conversation: self.activity.place.conversation.clone() }
    }

    async fn say(&self, phrase: Phrase) -> Result<()> {
        match self.route() {
            Route::Targeted => self.send_privately(Part::Reply, Reply::words(phrase)).await,
            route => {
                self.send(Part::Reply, route, self.here(), &mut Reply::words(phrase), Stream::None).await.map(drop)
            }
        }
    }

    async fn answer_chat(&self, question: &Question) -> Result<()> {
        let (progress, written) = tokio::sync::watch::channel(None);
        let prepare = async move { self.prepare(question, Route::Private, Some(&progress)).await };
        let (mut reply, stream) = tokio::join!(prepare, self.stream(written));
        self.send(Part::Reply, Route::Private, self.here(), &mut reply, stream).await.map(drop)
    }

    /// The room is answered first and from its own documents, so that nothing it sees depends on who asked.
    async fn answer_room(&self, question: &Question) -> Result<()> {
        let (mut reply, _) = tokio::join!(
            self.prepare(question, Route::Room, None),
            timeout(Duration::from_secs(2), self.show_typing())
        );
        let sent = self.send(Part::Reply, Route::Room, self.here(), &mut reply, Stream::None).await?;
        let (shown, asker) = (
            if let Sent::Done(documents) = &sent { documents.as_slice() } else { &[] },
            self.bot.alone(&self.activity.sender).await,
        );
        let view = self.bot.library().view();
        let reads_no_more = reply
            .listeners
            .as_ref()
            .is_some_and(|room| !asker.is_degraded && view.scope(&room.audience) == view.scope(&asker.audience));
        if reads_no_more && !self.is_resumed && matches!(sent, Sent::Done(_)) {
            return Ok(());
        }
        let mut aside = self.ask(question, asker, None, Instant::now() + ANSWER_TIME).await;
        match (&aside.content, &reply.listeners) {
            (Content::Answer(answer), Some(room)) if answer.adds_to(shown, reply.content.is_answer()) => {
                let refused = answer
                    .sources
                    .iter()
                    .filter_map(|source| Some((source, decide(&source.protection, &room.audience).err()?)));
                aside.reasons.extend(
                    refused.map(|(source, why)| format!("The room wasn't given {}, because {why}", source.path)),
                );
                self.send_privately(Part::Aside, aside).await?;
                self.bot.store().note_referred(self.queued.turn).await
            }
            (Content::Outage, _) if !reply.content.is_answer() && !matches!(reply.content, Content::Outage) => {
                self.send_privately(Part::Aside, aside).await
            }
            _ => Ok(()),
        }
    }

    async fn show_typing(&self) {
        let Verified { place, .. } = &self.activity;
        self.bot.connector.pace.write_to(&place.conversation).await;
        self.bot.connector.post(place, &self.here(), json!({ "type": "typing" })).await.ok();
    }

    /// By the 1:1 chat or a targeted message, whichever suits and works. Never by the room.
    async fn send_privately(&self, part: Part, mut reply: Reply) -> Result<()> {
        let Verified { place, sender, .. } = &self.activity;
        // In the other clouds nobody has shown that a targeted message stays private.
        let routes: &[Route] = match (self.bot.library().config.microsoft.cloud, part) {
            (Cloud::Public, Part::Reply) => &[Route::Targeted, Route::Private],
            (Cloud::Public, Part::Aside) => &[Route::Private, Route::Targeted],
            _ => &[Route::Private],
        };
        for &route in routes {
            let address = match route {
                Route::Targeted => {
                    Address::Targeted { conversation: place.conversation.clone(), recipient: sender.address.clone() }
                }
                _ => match self.bot.connector.open_chat(place, &sender.address).await {
                    Ok(conversation) => Address::Open { conversation },
                    Err(failure) => {
                        tracing::warn!(%failure, "the 1:1 chat can't be opened");
                        continue;
                    }
                },
            };
            if let Sent::Done(_) = self.send(part, route, address, &mut reply, Stream::None).await? {
                break;
            }
        }
        Ok(())
    }

    pub async fn listeners(&self, route: Route) -> Resolved {
        let (began, Verified { place, sender, .. }) = (Instant::now(), &self.activity);
        let listeners =
            if route == Route::Room { self.bot.whole_room(place, sender).await } else { self.bot.alone(sender).await };
        metrics::histogram!("citewell_stage_seconds", "stage" => "audience").record(began.elapsed());
        listeners
    }

    pub async fn prepare(&self, question: &Question, route: Route, progress: Option<&Progress>) -> Reply {
        let deadline = Instant::now() + ANSWER_TIME;
        self.ask(question, self.listeners(route).await, progress, deadline).await
    }

    async fn ask(
        &self,
        question: &Question,
        listeners: Resolved,
        progress: Option<&Progress>,
        deadline: Instant,
    ) -> Reply {
        let made = Instant::now();
        let asked =
            timeout_at(deadline, Box::pin(self.bot.answerer.ask(question, &listeners.audience, progress))).await;
        let (content, reason) = match asked.map_err(anyhow::Error::from).flatten().map(|finding| finding.answer) {
            Ok(Some(answer)) if answer.is_sure() || !listeners.is_degraded => {
                (Content::Answer(answer), "everyone who could see it may read every source")
            }
            Ok(None) if !listeners.is_degraded => {
                (Content::Nothing, "no source that everyone there may read answers it")
            }
            Ok(_) => (Content::Outage, "only documents for anyone could be searched"),
            Err(fault) => {
                tracing::error!(fault = format!("{fault:#}"), "the question can't be answered");
                (Content::Outage, "the documents couldn't all be searched")
            }
        };
        let reasons = [reason.to_owned()].into_iter().chain(listeners.doubts.clone()).collect();
        Reply { content, listeners: Some(listeners), question: Some(question.clone()), reasons, made }
    }
}
