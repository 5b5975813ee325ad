//! Takes an answer out of a room, by deleting it or by editing it. Where Teams refuses one, the other is tried.

use super::Teams;
use crate::{
    chat::{Conversation, Envelope, Platform, SendError, TakenBack},
    config::RecallBy,
};

impl Teams {
    pub(super) async fn take_back(&self, message: &str, note: &Envelope<'_>) -> Result<TakenBack, SendError> {
        let delete = || self.delete(note.origin(), message);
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

    async fn delete(&self, conversation: &Conversation, message: &str) -> Result<TakenBack, SendError> {
        self.wait_to_post(&conversation.id).await;
        match self.client.delete(conversation, message).await {
            Err(SendError::Refused { status: 404, code, .. }) if code.starts_with("ActivityNotFound") => {
                Ok(TakenBack::WasGone)
            }
            result => result.map(|()| TakenBack::Now),
        }
    }
}
