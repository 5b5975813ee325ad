//! Thumbs up and down: the form, and the vote.

use anyhow::Result;
use serde_json::{Value, json};

use super::{activity::Reaction, render::ADAPTIVE_CARD};
use crate::{
    chat::{Conversation, Phrase, Sender, Words},
    store::{FeedbackKind, Store},
};

pub fn form(reaction: Reaction, words: &Words) -> Value {
    let prompt = if reaction == Reaction::Like {
        Phrase::FeedbackLike
    } else {
        Phrase::FeedbackDislike
    };
    let card = json!({
        "type": "AdaptiveCard", "version": "1.5",
        "body": [
            {
                "type": "Input.Text", "id": "feedbackText", "isMultiline": true, "maxLength": 2000,
                "label": words.say(prompt), "placeholder": words.say(Phrase::FeedbackPlaceholder),
            },
            { "type": "TextBlock", "text": words.say(Phrase::FeedbackNotice), "wrap": true, "isSubtle": true, "size": "Small" },
        ],
        "actions": [{ "type": "Action.Submit", "title": words.say(Phrase::FeedbackSubmit) }],
    });
    let task =
        json!({ "title": words.say(Phrase::FeedbackTitle), "card": { "contentType": ADAPTIVE_CARD, "content": card } });
    json!({ "task": { "type": "continue", "value": task } })
}

pub async fn store(
    store: &Store,
    conversation: &Conversation,
    sender: &Sender,
    message: &str,
    reaction: Reaction,
    comment: &str,
) -> Result<()> {
    let kind = if reaction == Reaction::Like {
        FeedbackKind::Like
    } else {
        FeedbackKind::Dislike
    };
    let voter = sender.id.map_or_else(|| sender.address.clone(), |id| id.to_string());
    if !store.vote(conversation.room(), message, &voter, kind, comment).await? {
        tracing::warn!("a vote names a message that isn't on record in its conversation");
    }
    Ok(())
}
