//! What one person is told unasked. It goes through the inbox, so it is sent once like any reply.

use anyhow::Result;
use citewell_core::id::VerifiedId;

use super::{
    forms::{about_question, ask_form},
    owners::reminder,
    ticket::{Ticket, TicketState},
};
use crate::{
    chat::{
        delivery::{
            outbox::{Outbox, Sent},
            platform_outbox::PlatformOutbox,
            turn::{DURING_AN_OUTAGE, Turn, TurnError},
        },
        message::{
            event::News,
            reply::{Body, Reply},
        },
        wording::phrases::{Phrase, Phrases},
    },
    config::Source,
    store::Route,
};

pub async fn tell(news: &News, turn: &Turn<'_>, outbox: &PlatformOutbox<'_>) -> Result<(), TurnError> {
    let store = turn.bot.store();
    let words = Phrases::of(turn.incoming.locale);
    let card = match *news {
        News::Offer(ref question) => ask_form(&turn.bot.library().config().desks, "", question, &words),
        News::ReviewDue(id) => match store.verified.verified_answer(id).await? {
            Some(answer) => reminder(&answer, turn.bot.library().doubt_about(&answer).await?, &words),
            None => return Ok(()),
        },
        News::Delayed(id) | News::Closed(id) => {
            let Some(ticket) = Ticket::find(&store.tickets, id).await? else {
                return Ok(());
            };
            let Some(question) = ticket.stored.question.clone() else {
                return Ok(());
            };
            let phrase = match (news, ticket.progress.state) {
                (News::Delayed(_), TicketState::Open) => Phrase::DeskDelayed,
                (News::Closed(_), TicketState::Declined { .. }) => Phrase::DeskDeclined,
                (News::Closed(_), TicketState::Lapsed) => Phrase::DeskLapsed,
                (News::Closed(_), TicketState::Answered { answer, .. }) => {
                    return deliver(answer, ticket, turn, outbox).await;
                }
                _ => return Ok(()),
            };
            about_question(
                words.naming(phrase, ticket.desk_name(&turn.bot.library().config())),
                &question,
            )
        }
    };
    outbox.tell_privately(&mut Reply::card(card)).await.map(drop)
}

async fn deliver(
    id: VerifiedId,
    mut ticket: Ticket,
    turn: &Turn<'_>,
    outbox: &PlatformOutbox<'_>,
) -> Result<(), TurnError> {
    let library = turn.bot.library();
    // The snapshot says how much must be known about the asker.
    library.refresh().await?;
    let asker = outbox.audience(Route::Private).await;
    if asker.is_degraded {
        return Err(TurnError::Postponed(DURING_AN_OUTAGE));
    }
    let answer = match library
        .documents
        .document_by_key(Source::VERIFIED, &id.to_string())
        .await?
    {
        Some(stored) => turn.bot.answerer.verified(stored.document.id, &asker.audience).await?,
        None => None,
    };
    if let Some(answer) = answer {
        let mut reply = Reply {
            body: Body::Answer(answer),
            lead: Some(Phrase::ExpertAnswered),
            reasons: vec![format!("it answers the ticket {}", ticket.stored.id)],
            resolved: Some(asker),
            ..Reply::phrase(Phrase::ExpertAnswered)
        };
        let sent = outbox.tell_privately(&mut reply).await?;
        if !matches!(sent, Sent::Refused) && matches!(reply.body, Body::Answer(_)) {
            return Ok(());
        }
    }
    Ok(ticket
        .note(&turn.bot.store().tickets, |progress| progress.is_undelivered = true)
        .await?)
}
