//! Takes an answer out of a room, by deleting it or by editing it. Where Teams refuses one, the other is tried.

use std::time::Duration;

use moka::future::Cache;

use super::{Teams, render};
use crate::{
    chat::{Body, Envelope, Phrase, Platform, SendError, TakenBack},
    config::RecallBy,
};

/// Many answers may go at once, and one note in a conversation is enough for them.
const BETWEEN_NOTES: Duration = Duration::from_mins(10);

/// The conversations that have lately been told of a deleted answer.
#[derive(Clone)]
pub struct Noted(Cache<String, ()>);

impl Default for Noted {
    fn default() -> Self {
        Self(Cache::builder().time_to_live(BETWEEN_NOTES).build())
    }
}

impl Teams {
    pub(super) async fn take_back(
        &self,
        message: &str,
        note: &Envelope<'_>,
        is_posted_again: bool,
    ) -> Result<TakenBack, SendError> {
        let delete = || self.delete_with_note(message, note, is_posted_again);
        match self.library.config().teams.recall {
            RecallBy::Delete => match delete().await {
                // An edit may leave the citations, so the deletion still counts as failed and is tried again.
                Err(error) if error.refuses_the_change() => self.edit(message, note).await.and(Err(error)),
                result => result,
            },
            RecallBy::Edit => match self.edit(message, note).await {
                Err(error) if error.refuses_the_change() => delete().await,
                result => result.map(|()| TakenBack::Now),
            },
        }
    }

    async fn delete_with_note(
        &self,
        message: &str,
        note: &Envelope<'_>,
        is_posted_again: bool,
    ) -> Result<TakenBack, SendError> {
        let conversation = note.origin();
        self.wait_to_post(&conversation.id).await;
        match self.client.delete(conversation, message).await {
            Err(SendError::Refused { status: 404, code, .. }) if code.starts_with("ActivityNotFound") => {
                return Ok(TakenBack::WasGone);
            }
            result => result?,
        }
        if is_posted_again
            || !self
                .noted
                .0
                .entry_by_ref(&conversation.id)
                .or_default()
                .await
                .is_fresh()
        {
            return Ok(TakenBack::Now);
        }
        // The answer is gone, so a note that fails isn't tried again.
        if let Ok(note) = Envelope::new(
            conversation,
            note.address(),
            &Body::Phrase(Phrase::RecalledEarlier),
            note.framing,
        ) {
            self.wait_to_post(&conversation.id).await;
            let message = render::message(&note, render::Style::default());
            self.client.post(conversation, note.address(), message).await.ok();
        }
        Ok(TakenBack::Now)
    }
}
