//! What each kind of event gets.

use std::sync::Arc;

use tokio::sync::watch;

use super::{
    bot::Bot,
    delivery::{
        platform_outbox::PlatformOutbox,
        repost::repost,
        turn::{Turn, TurnError},
    },
    experts, help_channel,
    inbox::Inbox,
    message::event::{Event, Incoming},
    respond::{respond, say},
    wording::phrases::Phrase,
};

impl Bot {
    /// It takes events at once, and answers them when `ready` is true.
    pub fn into_inbox(self, ready: watch::Receiver<bool>) -> Arc<Inbox> {
        Inbox::new(self, |turn| Box::pin(handle(turn)), ready)
    }
}

async fn handle(turn: &Turn<'_>) -> Result<(), TurnError> {
    let Incoming {
        id,
        conversation,
        sender,
        event,
        ..
    } = &turn.incoming;
    let outbox = PlatformOutbox::new(turn);
    match (event, sender.id) {
        (Event::Message(message), Some(asker)) if help_channel::says_solved(&message.text) => {
            help_channel::note_solved(asker, turn, &outbox).await
        }
        (Event::Post(question), _) => help_channel::consider(question, turn, &outbox).await,
        (Event::Message(message), _) => respond(message, &turn.bot.answerer, &outbox).await,
        (Event::Declined { phrase, .. }, _) => say(*phrase, &outbox).await,
        (Event::Installed, _) => {
            turn.bot.store().rooms.note_installed(conversation.membership()).await?;
            say(Phrase::Welcome, &outbox).await
        }
        (Event::Repost(answer), _) => repost(answer, turn, &outbox).await,
        (Event::Uninstalled, _) => {
            turn.bot.store().rooms.forget_rooms(conversation.membership()).await?;
            Ok(turn.bot.store().turns.forget_history(conversation.room()).await?)
        }
        (Event::News(news), _) => experts::tell(news, turn, &outbox).await,
        (Event::Deleted, Some(author)) => Ok(turn.bot.store().turns.withdraw_question(author, id).await?),
        (Event::Deleted, None) | (Event::Passed, _) => Ok(()),
    }
}
