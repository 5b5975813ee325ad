//! A channel where the bot answers posts that don't mention it. It speaks only when it is sure, and else not at all.

use std::time::Duration;

use anyhow::Result;
use citewell_core::id::{Fingerprint, TurnId, UserId};
use jiff::{SignedDuration, Timestamp};
use strum::AsRefStr;
use tokio::{sync::MutexGuard, time::sleep};

use super::{
    Bot,
    delivery::{
        outbox::{Outbox, Sent},
        platform_outbox::PlatformOutbox,
        record::record_silence,
        turn::{Turn, TurnError},
    },
    experts::asks_for_expert,
    message::{
        event::{Conversation, Event, Message, Sender},
        reply::{Body, Reply},
    },
    respond::say,
    wording::phrases::{Locale, Phrase, Phrases},
};
use crate::{
    answer::{Question, Voice, asked_in_post},
    store::{FeedbackKind, Part, Route},
};

/// After an outage, people may have answered a post without the bot hearing of it.
const TOO_LATE: SignedDuration = SignedDuration::from_mins(15);
const WHILE_BUSY: Duration = Duration::from_millis(250);

/// A message in a channel that doesn't mention the bot.
pub enum Overheard {
    /// It starts a thread.
    Post(String),
    /// It is within a thread.
    Reply(String),
}

impl Bot {
    /// What goes into the inbox, if anything. Nothing else is kept of the message.
    pub async fn overhear(
        &self,
        heard: Overheard,
        conversation: &Conversation,
        sender: &Sender,
    ) -> Result<Option<Event>> {
        if !self.library().config().listens_in(conversation.room()) {
            return Ok(None);
        }
        let text = match heard {
            Overheard::Post(text) => return Ok(asked_in_post(&text).map(Event::Post)),
            Overheard::Reply(text) => text,
        };
        self.note_reply(conversation).await?;
        // A button under an answer may say its words without a mention.
        let Some(author) = sender.id.filter(|_| says_solved(&text) || asks_for_expert(&text)) else {
            return Ok(None);
        };
        let answered = self.store().votes.last_answer(&conversation.id, author).await?;
        // An answer that went to the author alone doesn't count, since the thanks would tell the room of it.
        Ok(answered.filter(|answer| answer.is_in_a_room).map(|_| {
            Event::Message(Message {
                text,
                ..Message::default()
            })
        }))
    }

    /// Someone has written in a thread or deleted its post, so the post needs no answer.
    pub async fn note_reply(&self, thread: &Conversation) -> Result<()> {
        if self.library().config().listens_in(thread.room()) {
            self.store().turns.note_seen(&reply_in(thread), self.front()).await?;
        }
        Ok(())
    }
}

fn reply_in(thread: &Conversation) -> Fingerprint {
    Fingerprint::of(format!("reply\n{}", thread.id))
}

/// Whether the post still waits for an answer.
async fn is_open(turn: &Turn<'_>) -> Result<bool> {
    let thread = &turn.incoming.conversation;
    Ok(turn.queued.turn > TurnId::first_at(Timestamp::now() - TOO_LATE)
        && turn.bot.library().config().listens_in(thread.room())
        && !turn.bot.store().turns.has_seen(&reply_in(thread)).await?)
}

/// One answer from documents in force, with no doubt and no question back.
fn is_worth_saying(reply: &Reply) -> bool {
    matches!(&reply.body, Body::Answer(answer) if answer.is_settled() && answer.voice != Voice::Outline && !answer.asks_or_declines())
}

/// It is asked again just before each send, since the reply or the thread may have changed.
pub(super) async fn may_speak(turn: &Turn<'_>, reply: &Reply) -> Result<bool> {
    Ok(is_worth_saying(reply) && is_open(turn).await?)
}

pub(super) async fn consider(text: &str, turn: &Turn<'_>, outbox: &PlatformOutbox<'_>) -> Result<(), TurnError> {
    for part in [Part::Reply, Part::Aside] {
        if turn.earlier_sends(part).await?.iter().any(|send| send.is_confirmed) {
            return Ok(());
        }
    }
    let outcome = answer(text, turn, outbox).await?;
    metrics::counter!("citewell_posts_total", "outcome" => outcome.as_ref().to_owned()).increment(1);
    Ok(())
}

#[derive(AsRefStr)]
#[strum(serialize_all = "lowercase")]
enum PostOutcome {
    Answered,
    Silent,
    Left,
}

async fn answer(text: &str, turn: &Turn<'_>, outbox: &PlatformOutbox<'_>) -> Result<PostOutcome, TurnError> {
    if !is_open(turn).await? {
        return Ok(PostOutcome::Left);
    }
    let question = Question::new(text, vec![]).within(outbox.sources());
    let screening = outbox.screen(text).await?;
    let mut reply = Reply {
        body: Body::Outage,
        screening,
        ..Reply::phrase(Phrase::Outage)
    };
    for route in [Route::Room, Route::Private] {
        if !screening.lets_through()
            || (route == Route::Private && !reads_more_than_the_room(&question, &reply, turn, outbox).await)
        {
            break;
        }
        let Some(one_at_a_time) = wait_until_idle(turn).await? else {
            return Ok(PostOutcome::Left);
        };
        reply = Reply::prepare(&turn.bot.answerer, &question, outbox.audience(route)).await;
        reply.screening = screening;
        drop(one_at_a_time);
        if !is_worth_saying(&reply) {
            continue;
        }
        let sent = match route {
            Route::Room => outbox.reply(&mut reply).await?,
            Route::Private | Route::Targeted => outbox.send_privately(Part::Aside, &mut reply).await?,
        };
        match sent {
            Sent::Now(_) | Sent::Earlier(_) => return Ok(PostOutcome::Answered),
            Sent::Refused if is_worth_saying(&reply) => return Ok(PostOutcome::Left),
            // The room or a document changed at the last moment.
            Sent::Refused => {}
        }
    }
    record_silence(turn, &reply).await?;
    Ok(PostOutcome::Silent)
}

/// Questions that were put to the bot come first. Nothing if the post no longer waits for an answer by then.
async fn wait_until_idle<'a>(turn: &Turn<'a>) -> Result<Option<MutexGuard<'a, ()>>, TurnError> {
    let one_at_a_time = turn.unless_stopping(turn.bot.post_lock.lock()).await?;
    while is_open(turn).await? {
        if !turn.bot.answerer.is_busy() {
            return Ok(Some(one_at_a_time));
        }
        turn.unless_stopping(sleep(WHILE_BUSY)).await?;
    }
    Ok(None)
}

async fn reads_more_than_the_room(
    question: &Question,
    in_room: &Reply,
    turn: &Turn<'_>,
    outbox: &PlatformOutbox<'_>,
) -> bool {
    let snapshot = turn.bot.library().snapshot();
    let author = outbox.audience(Route::Private).await;
    let scope = |audience| snapshot.scope_within(audience, question.sources.as_ref());
    in_room
        .resolved
        .as_ref()
        .is_none_or(|room| scope(&room.audience) != scope(&author.audience))
}

/// Whether a message is the button's own words, in any language.
pub(super) fn says_solved(message: &str) -> bool {
    let said = message.trim_end_matches(['.', '!']).to_lowercase();
    Locale::all().any(|locale| Phrases::of(locale).say(Phrase::Solved).to_lowercase() == said)
}

/// It counts as a thumb up for the asker's last answer there.
pub(super) async fn note_solved(asker: UserId, turn: &Turn<'_>, outbox: &PlatformOutbox<'_>) -> Result<(), TurnError> {
    let (votes, conversation) = (&turn.bot.store().votes, &turn.incoming.conversation.id);
    if let Some(answer) = votes.last_answer(conversation, asker).await? {
        votes
            .vote(
                conversation,
                &answer.message,
                &asker.to_string(),
                FeedbackKind::Like,
                "",
            )
            .await?;
    }
    say(Phrase::GladItHelped, outbox).await
}
