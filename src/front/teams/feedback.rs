//! Thumbs up and down: the form, and the vote.

use anyhow::Result;
use serde_json::{Value, json};

use super::activity::Reaction;
use crate::{
    chat::{Conversation, Phrase, Sender, Words},
    store::{FeedbackKind, Votes},
};

pub fn form(reaction: Reaction, has_desk: bool, bot_name: &str, words: &Words) -> Value {
    let prompt = if reaction == Reaction::Like {
        Phrase::FeedbackLike
    } else {
        Phrase::FeedbackDislike
    };
    let notice = super::card::run(
        &words.naming(Phrase::FeedbackNotice, bot_name),
        json!({ "isSubtle": true, "size": "Small" }),
    );
    let mut body = vec![
        json!({
            "type": "Input.Text", "id": "feedbackText", "isMultiline": true, "maxLength": 2000,
            "label": words.say(prompt), "placeholder": words.say(Phrase::FeedbackPlaceholder),
        }),
        json!({ "type": "RichTextBlock", "inlines": [notice] }),
    ];
    if has_desk && reaction == Reaction::Dislike {
        body.push(json!({ "type": "Input.Toggle", "id": "askExpert", "title": words.say(Phrase::FeedbackAskExpert) }));
    }
    let submit = json!({ "type": "Action.Submit", "title": words.say(Phrase::FeedbackSubmit) });
    let content = json!({ "type": "AdaptiveCard", "version": "1.5", "body": body, "actions": [submit] });
    super::card::dialog(&words.say(Phrase::FeedbackTitle), content)
}

pub async fn store(
    votes: &Votes,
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
    if !votes.vote(conversation.room(), message, &voter, kind, comment).await? {
        tracing::warn!("a vote names a message that isn't on record in its conversation");
    }
    Ok(())
}
