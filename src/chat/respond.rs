//! The rules of a reply: what needs no search, what the room is told, and what the asker is told in private.

use anyhow::Result;
use citewell_core::{access::decide, id::DocumentId};
use itertools::Itertools;
use tokio_util::sync::CancellationToken;

use super::{
    delivery::outbox::{Outbox, Sent},
    experts::{ask_form, asks_for_expert, question_for_expert},
    message::{
        event::Message,
        reply::{Body, Reply},
    },
    wording::{
        phrases::{Phrase, Phrases},
        small_talk::{small_talk, without_name},
    },
};
use crate::{
    answer::{Answer, Answerer, Question, asks_to_forget, has_a_question},
    config::Desk,
    purview::Screening,
    store::{Part, Route},
};

pub async fn say<O: Outbox>(phrase: Phrase, outbox: &O) -> Result<(), O::Error> {
    outbox.reply(&mut Reply::phrase(phrase)).await.map(drop)
}

pub async fn respond<O: Outbox>(message: &Message, answerer: &Answerer, outbox: &O) -> Result<(), O::Error> {
    let config = answerer.library.config();
    let name = config.bot.identity(outbox.locale().code()).name;
    let message = &Message {
        text: without_name(&message.text, name),
        ..message.clone()
    };
    if !message.files.is_empty() {
        if let Some(problem) = with_progress(outbox.read_files(&message.files), outbox).await? {
            return say(problem, outbox).await;
        }
        if small_talk(&message.text).is_some() {
            return say_what_was_read(&message.files, answerer, outbox).await;
        }
    } else if asks_to_forget(&message.text) && outbox.forget_files().await? {
        return say(Phrase::FilesForgotten, outbox).await;
    }
    if let Some(phrase) = phrase_for(message) {
        return say(phrase, outbox).await;
    }
    if !config.desks.is_empty() && asks_for_expert(&message.text) {
        return offer_expert(&config.desks, question_for_expert(&message.text), outbox).await;
    }
    // Purview sees all that is searched for, and no document's text, which the bot's own words may be.
    let quoted = message
        .quoted
        .clone()
        .filter(|_| message.quotes_a_person || !config.purview.enabled);
    let screening = outbox.screen(&quoted.iter().chain([&message.text]).join("\n")).await?;
    if !screening.lets_through() {
        return refuse(message, screening, outbox).await;
    }
    let mut question = Question::new(&message.text, outbox.history().await?)
        .quoting(quoted)
        .within(outbox.sources());
    question.came_with_a_file = !message.files.is_empty();
    question.files = match outbox.files().await {
        Ok(files) => files,
        // Trying again would hold up the chat for as long as the files are kept.
        Err(error) if outbox.forget_files().await? => {
            tracing::warn!(
                error = format!("{error:#}"),
                "the files that someone sent can't be searched"
            );
            return say(Phrase::FileUnreachable, outbox).await;
        }
        Err(error) => return Err(error.into()),
    };
    let question = after_last_reply(question, Part::Reply, outbox).await?;
    let route = outbox.route();
    // A room is answered first and from its own documents, so that nothing it sees depends on who asked.
    let mut reply = with_progress(Reply::prepare(answerer, &question, outbox.audience(route)), outbox).await;
    reply.screening = screening;
    let is_unanswered = matches!(reply.body, Body::Nothing | Body::Answer(_)) && !reply.body.is_sure_answer();
    if question.came_with_a_file && is_unanswered && !has_a_question(&message.text) {
        return say_what_was_read(&message.files, answerer, outbox).await;
    }
    let sent = outbox.reply(&mut reply).await?;
    if route != Route::Room || matches!(reply.body, Body::Busy) {
        return Ok(());
    }
    let question = after_last_reply(question, Part::Aside, outbox).await?;
    let warning = || (screening == Screening::Warned).then(|| Reply::phrase(Phrase::Warned));
    match aside(&question, &reply, &sent, answerer, outbox).await.or_else(warning) {
        Some(aside) => outbox.aside(Reply { screening, ..aside }).await,
        None => Ok(()),
    }
}

async fn with_progress<T>(work: impl Future<Output = T>, outbox: &impl Outbox) -> T {
    let ready = CancellationToken::new();
    let work = async {
        let _cancels = ready.drop_guard_ref();
        work.await
    };
    tokio::join!(work, outbox.show_progress(&ready)).0
}

async fn say_what_was_read<O: Outbox>(ids: &[DocumentId], answerer: &Answerer, outbox: &O) -> Result<(), O::Error> {
    let Some(own) = outbox.files().await? else {
        return say(Phrase::FileExpired, outbox).await;
    };
    let asker = outbox.audience(Route::Private).await;
    let finding = answerer
        .files_read(&own, ids, &asker.audience)
        .await
        .map_err(anyhow::Error::from)?;
    let Some(answer) = finding.answer else {
        return say(Phrase::FileExpired, outbox).await;
    };
    let mut reply = Reply {
        body: Body::Answer(answer),
        // An empty question puts this reply in the history, so that "it" in the next question is the file.
        question: Some(Question::default()),
        shown: finding.shown,
        resolved: Some(asker),
        ..Reply::phrase(Phrase::FileExpired)
    };
    outbox.reply(&mut reply).await.map(drop)
}

/// Only the asker is told why. A room gets the notice that it would get for a question with no answer.
async fn refuse<O: Outbox>(message: &Message, screening: Screening, outbox: &O) -> Result<(), O::Error> {
    let phrase = if screening == Screening::Blocked {
        Phrase::Blocked
    } else {
        Phrase::NeedsAccount
    };
    let mut why = Reply {
        question: Some(Question::new(&message.text, vec![])),
        screening,
        ..Reply::phrase(phrase)
    };
    if screening == Screening::Failed {
        why.body = Body::Outage;
    } else if outbox.route() == Route::Room {
        outbox
            .reply(&mut Reply {
                body: Body::Nothing,
                ..why.clone()
            })
            .await?;
        return outbox.aside(why).await;
    }
    outbox.reply(&mut why).await.map(drop)
}

async fn after_last_reply(mut question: Question, part: Part, outbox: &impl Outbox) -> Result<Question> {
    if question.may_refer_to_a_reply() {
        question.last_reply = outbox.last_reply(part).await?;
    }
    Ok(question)
}

async fn offer_expert<O: Outbox>(desks: &[Desk], named: Option<&str>, outbox: &O) -> Result<(), O::Error> {
    if outbox.route() != Route::Private {
        say(Phrase::SeeOurChat, outbox).await?;
    }
    let question = match named {
        Some(question) => question.to_owned(),
        None => outbox.last_question().await?.unwrap_or_default(),
    };
    let form = ask_form(desks, "", &question, &Phrases::of(outbox.locale()));
    outbox.tell_privately(&mut Reply::card(form)).await.map(drop)
}

/// What a message gets in place of a search, if anything.
fn phrase_for(message: &Message) -> Option<Phrase> {
    if message.has_file && message.files.is_empty() {
        Some(Phrase::Attachment)
    } else if Question::is_too_long(&message.text) {
        Some(Phrase::TooLong)
    } else {
        small_talk(&message.text)
    }
}

/// What the asker's own documents add to the room's reply.
async fn aside(
    question: &Question,
    in_room: &Reply,
    sent: &Sent,
    answerer: &Answerer,
    outbox: &impl Outbox,
) -> Option<Reply> {
    let room = &in_room.resolved.as_ref()?.audience;
    let asker = outbox.audience(Route::Private).await;
    let snapshot = answerer.library.snapshot();
    let scope = |audience| snapshot.scope_within(audience, question.sources.as_ref());
    let reads_no_more = !asker.is_degraded && scope(room) == scope(&asker.audience);
    let shown = match sent {
        Sent::Now(_) if reads_no_more => return None,
        Sent::Now(documents) | Sent::Earlier(documents) => documents.as_slice(),
        Sent::Refused => &[],
    };
    let mut aside = Reply::prepare(answerer, question, async { asker }).await;
    let room_has_answer = in_room.body.is_sure_answer();
    // With other passages beside them, a language model may pick another of the room's own documents.
    let room_may_read = |answer: &Answer| {
        answer
            .sources
            .iter()
            .all(|source| decide(&source.protection, room).is_ok())
    };
    match &aside.body {
        Body::Answer(answer) if room_has_answer && !shown.is_empty() && room_may_read(answer) => None,
        Body::Answer(answer) if answer.adds_to(shown, room_has_answer) => {
            for source in &answer.sources {
                if let Err(why) = decide(&source.protection, room) {
                    aside
                        .reasons
                        .push(format!("The room wasn't given {}, because {why}", source.path));
                }
            }
            Some(aside)
        }
        Body::Outage | Body::Busy if !room_has_answer && !matches!(in_room.body, Body::Outage) => Some(aside),
        Body::Nothing if aside.caveats.is_incomplete && !in_room.caveats.is_incomplete && !room_has_answer => {
            Some(aside)
        }
        _ => None,
    }
}
