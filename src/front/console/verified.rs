//! The answers that experts vouch for, and the questions that wait at the desks.

use std::collections::HashMap;

use anyhow::Result;
use axum::{
    Form,
    extract::{Path, Query},
    http::StatusCode,
    response::{IntoResponse, Redirect},
};
use citewell_core::{
    access::Reader,
    id::{DocumentId, VerifiedId},
    text,
};
use futures_util::future::try_join_all;
use itertools::Itertools;
use maud::{Markup, html};
use serde::Deserialize;

use super::{
    documents::Paging,
    gaps::Chosen,
    page::{self, Page, ROWS, card, field, label_options, page, pager, table, text_area},
    session::Session,
};
use crate::{
    chat::{Ticket, TicketState},
    config::{Config, Desk, Role},
    front::operator,
    library::verified::draft::{self, Draft},
    store::{DocumentState, VerifiedAnswer},
};

/// How many of the latest tickets are read, to find those to show an editor.
const LATEST_TICKETS: i64 = 2000;

/// What is in the form, as it was typed.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Fields {
    gap: String,
    /// Of the answer as it was when the form was opened. Empty for a new one.
    revision: String,
    question: String,
    answer: String,
    passage: String,
    owner: String,
    readers: String,
    label: String,
    review_by: String,
    rests_on: String,
    has_gone_document: bool,
    drops_gone_documents: bool,
}

pub async fn list(session: Session, Query(paging): Query<Paging>) -> Page {
    let library = session.library();
    let snapshot = library.snapshot();
    let catalog = &snapshot.policy.catalog;
    let mut answers = Vec::new();
    for answer in library.verified.verified_answers().await? {
        if may_read(&session, &answer).await? {
            answers.push(answer);
        }
    }
    let skip = usize::try_from(paging.skip())?;
    let departed = draft::departed_owners(library, &answers).await.unwrap_or_default();
    let shown = || answers.iter().skip(skip).take(ROWS);
    let readers = shown().flat_map(|answer| answer.readers.clone()).unique().collect_vec();
    let names: HashMap<_, _> = readers
        .iter()
        .copied()
        .zip(written(&session, &readers).await?)
        .collect();
    let mut rows = Vec::new();
    for answer in shown() {
        let doubt = library.doubt_about(answer).await?;
        rows.push(html! {
            td { a href={ "/verified/" (answer.id) } { (answer.question) } div.muted { (text::shorten(&answer.answer, 200)) } }
            td {
                (answer.owner.name.as_deref().unwrap_or("Erased"))
                @if answer.owner.id.is_some_and(|owner| departed.contains(&owner)) { div { span.state.warn { "Has left" } } }
            }
            td { @for name in answer.readers.iter().filter_map(|reader| names.get(reader)) { div { (name) } } }
            td { (page::label(answer.label.and_then(|id| catalog.get(id)), catalog)) }
            td {
                @match doubt {
                    Some(doubt) => { span.state.warn { "Not used" } div.muted { "Because " (doubt) "." } }
                    None => { span.state.good { "In use" } div.muted { "Until " (answer.review_by) } }
                }
            }
        });
    }
    let mut tickets: Vec<_> = session
        .store()
        .tickets
        .latest_tickets(LATEST_TICKETS)
        .await?
        .into_iter()
        .map(Ticket::read)
        .try_collect()?;
    let is_expert = |desk: &Desk| Reader::Group(desk.experts).admits(&session.person);
    tickets.retain(|ticket| session.has(Role::Operator) || ticket.desk(&snapshot.config).is_some_and(is_expert));
    tickets.truncate(ROWS);
    let content = html! {
        (card("Verified answers", html! {
            (table(&["Question", "Owner", "Readers", "Label", "State"], rows, "Nobody has verified an answer yet."))
            (pager(paging.page, answers.len() > skip + ROWS, |page| format!("/verified?page={page}")))
            p { a.button href="/verified/new" { "Add an answer" } }
        }))
        @if !(tickets.is_empty() && snapshot.config.desks.is_empty()) {
            (card("Latest tickets", table(&["Opened", "Question", "Desk", "State"], tickets.iter().map(|ticket| ticket_row(ticket, &snapshot.config)), "Nobody has asked a desk that you are in.")))
        }
    };
    page(
        &session,
        "Verified",
        "Verified answers",
        "What experts vouch for. Each comes before the documents for its own question.",
        content,
    )
}

/// Each by its name, as the form takes it.
async fn written(session: &Session, readers: &[Reader]) -> Result<Vec<String>> {
    let name = |reader: &Reader| operator::written(session.library(), &session.store().people, *reader);
    try_join_all(readers.iter().map(name)).await
}

async fn may_read(session: &Session, answer: &VerifiedAnswer) -> Result<bool> {
    let is_own = answer.owner.id.is_some() && answer.owner.id == session.person.id();
    Ok(session.has(Role::Operator) || is_own || session.library().readers_of(answer).await?.admit(&session.person))
}

/// The answer, if this person may read it.
async fn readable(session: &Session, id: VerifiedId) -> Result<Option<VerifiedAnswer>> {
    Ok(match session.store().verified.verified_answer(id).await? {
        Some(answer) if may_read(session, &answer).await? => Some(answer),
        _ => None,
    })
}

/// The documents that an answer rests on, as one person sees them.
#[derive(Default)]
struct Bases {
    paths: Vec<String>,
    /// Those that are gone, or that the person may not read.
    unlisted: Vec<DocumentId>,
    is_any_gone: bool,
}

async fn bases(session: &Session, answer: &VerifiedAnswer) -> Result<Bases> {
    let mut bases = Bases::default();
    for basis in &answer.rests_on {
        let stored = session.store().documents.document(basis.document).await?;
        let stored = stored.filter(|stored| stored.state != DocumentState::Gone);
        bases.is_any_gone |= stored.is_none();
        match stored {
            Some(stored) if session.may_read(&stored.document) => bases.paths.push(stored.document.path),
            _ => bases.unlisted.push(basis.document),
        }
    }
    Ok(bases)
}

fn no_such_answer() -> Page {
    Ok(page::notice(
        StatusCode::NOT_FOUND,
        "No such verified answer",
        html! { a href="/verified" { "See the verified answers" } },
    ))
}

fn ticket_row(ticket: &Ticket, config: &Config) -> Markup {
    let progress = &ticket.progress;
    let obstacle = progress.obstacle.as_ref().filter(|_| !progress.state.is_closed());
    let (tone, state) = match progress.state {
        _ if obstacle.is_some() => ("bad", "Not shown to the desk"),
        _ if progress.is_undelivered => ("bad", "Answered, not delivered"),
        TicketState::Open => ("warn", "Open"),
        TicketState::Taken { .. } => ("warn", "Taken"),
        TicketState::Answered { .. } => ("good", "Answered"),
        TicketState::Declined { .. } => ("", "Declined"),
        TicketState::Lapsed => ("bad", "Lapsed"),
        TicketState::Withdrawn => ("", "Withdrawn"),
    };
    html! {
        td { (page::time(ticket.stored.opened_at)) }
        td { (ticket.stored.question.as_deref().unwrap_or("Erased")) }
        td { (ticket.desk_name(config)) }
        td { span class={ "state " (tone) } { (state) } @if let Some(obstacle) = obstacle { div.muted { "Because " (obstacle) "." } } }
    }
}

pub async fn new(session: Session, Query(chosen): Query<Chosen>) -> Page {
    let fields = Fields {
        question: chosen.question(&session).await?,
        gap: chosen.gap,
        review_by: Draft::usual_review_date().to_string(),
        ..Fields::default()
    };
    // The id is chosen now, so that a second press adds nothing.
    form(&session, VerifiedId(uuid::Uuid::new_v4()), None, &fields, html! {})
}

pub async fn show(session: Session, Path(id): Path<VerifiedId>) -> Page {
    let Some(answer) = readable(&session, id).await? else {
        return no_such_answer();
    };
    let draft = Draft::of(&answer);
    let bases = bases(&session, &answer).await?;
    let has_lapsed = answer.review_by < crate::store::today();
    let fields = Fields {
        revision: answer.revision.to_string(),
        question: draft.question,
        answer: draft.answer,
        readers: written(&session, &draft.readers).await?.join("\n"),
        label: draft.label.iter().join(""),
        review_by: if has_lapsed {
            draft.review_by
        } else {
            answer.review_by.to_string()
        },
        rests_on: bases.paths.join("\n"),
        has_gone_document: bases.is_any_gone,
        ..Fields::default()
    };
    let note = html! {
        @if has_lapsed { ul.attention { li.warn { "Its last day was " (answer.review_by) ". Saving it puts it in use again, until the day below." } } }
    };
    form(&session, id, Some(&answer), &fields, note)
}

fn form(session: &Session, id: VerifiedId, stored: Option<&VerifiedAnswer>, fields: &Fields, problem: Markup) -> Page {
    let owner = match stored.map_or(session.name.as_ref(), |stored| stored.owner.name.as_ref()) {
        Some(name) => format!("Owner (leave it empty for {name})"),
        None => "Owner (name or user principal name)".into(),
    };
    let mut labels = label_options(&session.library().snapshot().policy.catalog).collect::<Vec<_>>();
    // A label that the catalogue lacks needs an option too, or the browser would choose "No label".
    if !fields.label.is_empty() && labels.iter().all(|(id, _)| *id != fields.label) {
        labels.push((fields.label.clone(), "One that the catalogue lacks".into()));
    }
    let content = html! {
        (problem)
        section.card {
            form.stack method="post" action={ "/verified/" (id) } {
                input type="hidden" name="gap" value=(fields.gap);
                input type="hidden" name="revision" value=(fields.revision);
                (field("Question", "question", "text", &fields.question))
                (text_area("Answer", "answer", &fields.answer))
                (field(&owner, "owner", "text", &fields.owner))
                (text_area("Readers, one to a line: a group's or a person's name, members for every employee, or anyone", "readers", &fields.readers))
                label {
                    span { "Label" }
                    select name="label" {
                        option value="" { "No label" }
                        @for (id, name) in labels { option value=(id) selected[id == fields.label] { (name) } }
                    }
                }
                (field("Use it until", "review_by", "date", &fields.review_by))
                (text_area("Stop using it if one of these documents changes (a path on each line)", "rests_on", &fields.rests_on))
                (field("In the place of an answer, quote the passage of that document that has these words", "passage", "text", &fields.passage))
                @if fields.has_gone_document {
                    input type="hidden" name="has_gone_document" value="true";
                    label {
                        input type="checkbox" name="drops_gone_documents" value="true" required checked[fields.drops_gone_documents];
                        "A document that it rested on is gone, or was renamed and changed. Let it rest only on those above."
                    }
                }
                button.primary { @if stored.is_some() { "Save and confirm" } @else { "Keep this answer" } }
            }
        }
        @if stored.is_some() {
            section.card {
                form.stack method="post" action={ "/verified/" (id) "/remove" } {
                    label { input type="checkbox" required; "Remove it, and take it back from the rooms that were given it." }
                    button.danger { "Remove" }
                }
            }
        }
    };
    let title = if stored.is_some() {
        "Verified answer"
    } else {
        "Add an answer"
    };
    page(
        session,
        "Verified",
        title,
        "Its readers get it in place of the documents, with its owner's name and today's date.",
        content,
    )
}

impl Fields {
    async fn verify(
        &self,
        session: &Session,
        id: VerifiedId,
        stored: Option<&VerifiedAnswer>,
    ) -> Result<VerifiedAnswer> {
        let library = session.library();
        let paths = self.rests_on.lines().map(String::from).collect_vec();
        let mut draft = Draft {
            question: self.question.clone(),
            answer: self.answer.clone(),
            readers: operator::readers(
                library,
                &session.store().people,
                &self.readers,
                stored.map_or(&[], |stored| &stored.readers),
            )
            .await?,
            label: (!self.label.is_empty()).then(|| self.label.parse()).transpose()?,
            review_by: self.review_by.clone(),
            rests_on: operator::present_documents(&library.documents, &paths, |document| session.may_read(document))
                .await?,
            passage: draft::Pointer::to_words(&self.passage),
            earlier_quotation: stored.and_then(draft::Quotation::of),
            drops_gone_documents: self.drops_gone_documents,
        };
        // A passage is looked for only in documents that this person may read.
        if let Some(stored) = stored.filter(|_| draft.passage.is_none()) {
            draft.rests_on.extend(bases(session, stored).await?.unlisted);
        }
        let owner = match (self.owner.trim(), stored, session.person.id()) {
            ("", Some(stored), _) => stored.owner.clone(),
            ("", None, Some(id)) => operator::owner(library, &id.to_string()).await?,
            (name, ..) => operator::owner(library, name).await?,
        };
        Ok(draft.verify_for_use(library, id, owner).await??)
    }
}

pub async fn save(session: Session, Path(id): Path<VerifiedId>, Form(fields): Form<Fields>) -> Page {
    let library = session.library();
    let stored = library.verified.verified_answer(id).await?;
    if let Some(stored) = &stored
        && !may_read(&session, stored).await?
    {
        return no_such_answer();
    }
    let save = async {
        let answer = fields.verify(&session, id, stored.as_ref()).await?;
        let writer = &session.store().verified_writer;
        writer.save_verified(&answer, fields.revision.parse().ok()).await??;
        anyhow::Ok(answer)
    };
    let answer = match save.await {
        Ok(answer) => answer,
        Err(error) => return form(&session, id, stored.as_ref(), &fields, page::problem(&error)),
    };
    Chosen { gap: fields.gap }.close_answered_by(&answer, &session).await?;
    let what = if stored.is_some() { "confirmed" } else { "added" };
    session.record(format!("{what} the verified answer {id}")).await?;
    Ok(Redirect::to("/verified").into_response())
}

pub async fn remove(session: Session, Path(id): Path<VerifiedId>) -> Page {
    if readable(&session, id).await?.is_some() && session.store().verified_writer.remove_verified(id).await? {
        session.record(format!("removed the verified answer {id}")).await?;
    }
    Ok(Redirect::to("/verified").into_response())
}
