//! `POST /api/messages`: authenticate, parse, then act at once or put it in the inbox.

use std::sync::Arc;

use anyhow::Result;
use axum::{
    Json, Router,
    body::Bytes,
    extract::{DefaultBodyLimit, State},
    http::{HeaderMap, StatusCode, header::RETRY_AFTER},
    response::{IntoResponse, Response},
    routing::post,
};

use super::{
    Authenticated,
    activity::Request,
    authenticate::TokenCheck,
    card::{self, PressKind},
    feedback,
};
use crate::chat::{Admission, Bot, Conversation, ConversationKind, Event, Inbox, Incoming, News, Phrases, Sender};

const MAX_BODY_BYTES: usize = 1 << 20;

pub fn routes(inbox: Arc<Inbox>) -> Result<Router> {
    let library = inbox.bot.library();
    let check = Arc::new(TokenCheck::new(library.tenant()?, &library.config().microsoft));
    Ok(Router::new()
        .route("/api/messages", post(receive))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .with_state((inbox, check)))
}

async fn receive(
    State((inbox, check)): State<(Arc<Inbox>, Arc<TokenCheck>)>,
    headers: HeaderMap,
    body: Bytes,
) -> axum::response::Result<Response> {
    let library = inbox.bot.library();
    let tenant = library.tenant().map_err(|_| StatusCode::SERVICE_UNAVAILABLE)?;
    let token = check.pass(&headers).await?;
    let activity = serde_json::from_slice(&body)
        .map_err(|_| (StatusCode::BAD_REQUEST, "The body is not a Bot Framework activity."))?;
    let verified = token.vouch_for(activity, tenant, &library.config().microsoft)?;
    Ok(accept(inbox, verified).await)
}

/// Success means that the activity is on disk, or needs nothing more.
pub async fn accept(inbox: Arc<Inbox>, activity: Authenticated) -> Response {
    // A task of its own, so that a caller who hangs up can't leave it half done.
    let store = inbox.bot.store().clone();
    let handled = tokio::spawn(handle(inbox, activity))
        .await
        .map_err(anyhow::Error::from)
        .flatten();
    handled.unwrap_or_else(|error| {
        store.health.note_failure();
        tracing::error!(
            error = format!("{error:#}"),
            "an activity can't be stored, so it is refused"
        );
        (StatusCode::SERVICE_UNAVAILABLE, [(RETRY_AFTER, "5")]).into_response()
    })
}

async fn handle(inbox: Arc<Inbox>, activity: Authenticated) -> Result<Response> {
    let Authenticated {
        id,
        conversation,
        sender,
        locale,
        mut request,
        names,
        files,
        is_in_a_thread,
    } = activity;
    let store = inbox.bot.store();
    match request {
        Request::Overheard(heard) => {
            let event = inbox.bot.overhear(heard, &conversation, &sender).await?;
            request = event.map_or(Request::Ignored, Request::Turn);
        }
        // What only the bot can see answers nobody.
        Request::Turn(Event::Message(ref message)) if is_in_a_thread && !message.is_targeted => {
            inbox.bot.note_reply(&conversation).await?
        }
        // With the permission to listen, every deletion in the team arrives.
        Request::Turn(Event::Deleted) if matches!(conversation.kind, ConversationKind::Channel { .. }) => {
            if !was_a_question(&inbox, &conversation, &sender, &id).await? {
                request = Request::Ignored;
            } else if !is_in_a_thread {
                inbox.bot.note_reply(&conversation).await?;
            }
        }
        _ => {}
    }
    let changes_members = matches!(
        request,
        Request::RoomChanged | Request::Turn(Event::Installed | Event::Uninstalled)
    );
    if changes_members && conversation.kind != ConversationKind::Personal {
        store.rooms.note_room_change(conversation.membership()).await?;
    }
    if let Request::Turn(event @ (Event::Message(_) | Event::Post(_))) = request {
        // A redelivery would store the address of a file that has been forgotten.
        if !files.is_empty() && !inbox.has_admitted(&conversation, &id).await? {
            for (person, file) in files.iter().filter_map(|file| Some((sender.id?, file))) {
                inbox.bot.files.store.add(person, file).await?;
            }
        }
        let incoming = Incoming {
            id,
            conversation: conversation.clone(),
            sender,
            locale,
            event,
        };
        // Both writes run at once, so that they share a commit.
        return tokio::join!(note(&inbox.bot, names, &conversation), admit(&inbox, incoming)).1;
    }
    if !matches!(request, Request::Ignored | Request::UnknownInvoke) {
        note(&inbox.bot, names, &conversation).await;
    }
    let config = inbox.bot.library().config();
    let has_desk = !config.desks.is_empty();
    let words = Phrases::of(locale);
    let event = match request {
        Request::Ignored | Request::Overheard(_) | Request::RoomChanged => return Ok(StatusCode::OK.into_response()),
        Request::UnknownInvoke => return Ok(StatusCode::NOT_IMPLEMENTED.into_response()),
        Request::FeedbackForm(reaction) => {
            return Ok(Json(feedback::form(
                reaction,
                has_desk,
                config.bot.identity(locale.code()).name,
                &words,
            ))
            .into_response());
        }
        Request::Feedback {
            reaction,
            comment,
            asks_expert,
            message,
        } => {
            feedback::store(&store.votes, &conversation, &sender, &message, reaction, &comment).await?;
            // Teams shows an error unless this has no body.
            let Some(voter) = sender.id.filter(|_| asks_expert && has_desk) else {
                return Ok(StatusCode::OK.into_response());
            };
            Event::News(News::Offer(
                store.votes.question_behind(&message, voter).await?.unwrap_or_default(),
            ))
        }
        Request::Press(press, kind) => {
            let response = Box::pin(inbox.bot.press(&press, &conversation, &sender, locale)).await;
            if kind != PressKind::Message {
                return Ok(Json(card::response(&response, kind, &words)).into_response());
            }
            Event::Declined {
                phrase: response.phrase(),
                is_targeted: true,
            }
        }
        Request::Turn(event) => event,
    };
    admit(
        &inbox,
        Incoming {
            id,
            conversation,
            sender,
            locale,
            event,
        },
    )
    .await
}

async fn was_a_question(inbox: &Inbox, conversation: &Conversation, sender: &Sender, id: &str) -> Result<bool> {
    let Some(author) = sender.id else { return Ok(false) };
    Ok(inbox.has_admitted(conversation, id).await? || inbox.bot.store().turns.has_question(author, id).await?)
}

/// Stores the names and the conversation. A failure is only logged, so that it keeps nobody from an answer.
async fn note(bot: &Bot, names: Vec<(String, String)>, conversation: &Conversation) {
    let names = bot.store().people.note_names(names).await;
    if let Err(error) = names.and(bot.note_conversation(conversation).await) {
        tracing::warn!(error = format!("{error:#}"), "a name or a room can't be noted");
    }
}

async fn admit(inbox: &Arc<Inbox>, incoming: Incoming) -> Result<Response> {
    Ok(match inbox.admit(incoming).await? {
        Admission::Stored => StatusCode::OK.into_response(),
        Admission::TooMany => (StatusCode::TOO_MANY_REQUESTS, [(RETRY_AFTER, "10")]).into_response(),
    })
}
