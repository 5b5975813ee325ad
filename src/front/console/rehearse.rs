//! Asks as any person before any listeners, and sends nothing to Teams.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use axum::{
    Form,
    extract::Path,
    response::{IntoResponse, Redirect},
};
use citewell_core::{
    access::{Audience, Person, Protection, Refusal, decide},
    document::Status,
    text,
};
use itertools::Itertools;
use maud::{Markup, html};
use serde::Deserialize;

use super::{
    page::{self, Page, card, document_link, field, page, problem, table},
    session::Session,
};
use crate::{
    answer::{Confidence, Considered, Question},
    chat::{self, Body, Phrase, Phrases, Rehearsed, Reply, Writer},
    front::{operator, teams},
    library::Library,
    microsoft::no_such_person,
    store::NewEntry,
};

const MAX_LISTENERS: usize = 50;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Scene {
    question: String,
    earlier: String,
    asker: String,
    listeners: String,
    public_team: Option<String>,
    stranger: Option<String>,
}

/// Each person as the operator named them, the asker first.
type Cast = Vec<(String, Person)>;

pub struct Played {
    scene: Scene,
    result: Markup,
}

pub async fn blank(session: Session) -> Page {
    show(&session, &Scene::default(), html! {})
}

pub async fn run(session: Session, Form(scene): Form<Scene>) -> Page {
    let result = Box::pin(scene.play(&session))
        .await
        .unwrap_or_else(|error| problem(&error));
    let id = uuid::Uuid::new_v4();
    session
        .console
        .rehearsals
        .insert(id, Arc::new(Played { scene, result }))
        .await;
    Ok(Redirect::to(&format!("/rehearse/{id}")).into_response())
}

pub async fn result(session: Session, Path(id): Path<uuid::Uuid>) -> Page {
    match session.console.rehearsals.get(&id).await {
        Some(played) => show(&session, &played.scene, played.result.clone()),
        None => show(
            &session,
            &Scene::default(),
            problem(&anyhow!("That result is no longer kept: rehearse it again.")),
        ),
    }
}

fn show(session: &Session, scene: &Scene, result: Markup) -> Page {
    let content = html! {
        section.card {
            form.stack method="post" action="/rehearse" {
                (field("Question", "question", "text", &scene.question))
                                (field("Asked by (user principal name or object id)", "asker", "text", &scene.asker))
                label { span { "Others in the room, one to a line (none for a personal chat)" } textarea name="listeners" rows="3" { (scene.listeners) } }
                (page::text_area("Their earlier questions, one to a line, for a follow-up", "earlier", &scene.earlier))
                label { input type="checkbox" name="public_team" checked[scene.public_team.is_some()]; "The team is public" }
                label { input type="checkbox" name="stranger" checked[scene.stranger.is_some()]; "Someone anonymous or external is there" }
                button.primary { "Rehearse" }
            }
        }
        (result)
    };
    page(
        session,
        "Rehearse",
        "Rehearse",
        "See what Citewell would say, and why. Nothing is sent to Teams, and the rehearsal goes into the audit.",
        content,
    )
}

impl Scene {
    async fn cast(&self, library: &Library) -> Result<Cast> {
        let listeners = self
            .listeners
            .split(['\n', ',', ';'])
            .map(str::trim)
            .filter(|name| !name.is_empty())
            .collect_vec();
        ensure!(
            !self.question.trim().is_empty() && !self.asker.trim().is_empty(),
            "Give a question, and who asks it."
        );
        ensure!(
            listeners.len() <= MAX_LISTENERS,
            "Name at most {MAX_LISTENERS} listeners."
        );
        let mut cast = Cast::new();
        for name in [self.asker.trim()].into_iter().chain(listeners) {
            let id = operator::user(library, name).await?;
            let listed = library
                .tenant()?
                .directory
                .name_of(id)
                .await
                .context("the directory can't be asked just now")?;
            ensure!(listed.is_some(), no_such_person(name));
            cast.push((
                name.to_owned(),
                operator::person(library, &id.to_string(), library.snapshot().detail).await?,
            ));
        }
        cast.extend(
            self.public_team
                .as_ref()
                .map(|_| ("any member who joins".into(), Person::AnyMember)),
        );
        cast.extend(
            self.stranger
                .as_ref()
                .map(|_| ("the stranger".into(), Person::Unknown(None))),
        );
        Ok(cast)
    }

    async fn play(&self, session: &Session) -> Result<Markup> {
        let answerer = &session.console.bot.answerer;
        let library = session.library();
        let cast = self.cast(library).await?;
        let history = self
            .earlier
            .lines()
            .map(text::tidy)
            .filter(|earlier| !earlier.is_empty())
            .collect_vec();
        let people = cast.iter().map(|(_, person)| person.clone()).collect_vec();
        let asker = Audience::alone(people.first().cloned().unwrap_or(Person::Unknown(None)));
        let ceiling = library.snapshot().policy.room_ceiling.clone();
        let room = (people.len() > 1).then(|| Audience::room("rehearsal", people.clone(), ceiling));
        let Rehearsed { reply, aside } =
            chat::rehearse(answerer, &self.question, &history, &asker, room.as_ref()).await?;
        let mut shown = Vec::new();
        for said in reply.iter().chain(&aside) {
            if let Body::Answer(answer) = &said.body {
                shown.extend(answer.records());
            }
        }

        // The rehearsal's own question has the language model's replies, so that it isn't asked twice.
        let asked = reply.as_ref().and_then(|reply| reply.question.clone());
        let question = asked.unwrap_or_else(|| Question::new(&self.question, history));
        let was_searched = reply
            .as_ref()
            .is_some_and(|reply| matches!(reply.body, Body::Answer(_) | Body::Nothing));
        let considered = if was_searched {
            answerer.ask(&question, &asker, None).await?.considered
        } else {
            vec![]
        };
        let mut rows = Vec::new();
        for passage in considered
            .iter()
            .unique_by(|passage| passage.ranked.candidate.entry.passage.text())
        {
            let Some(confirmed) = library.confirm(passage.ranked.candidate.entry.document, None).await? else {
                continue;
            };
            rows.push(row(passage, &confirmed.protection, room.as_ref(), &cast, library));
            shown.push(crate::answer::CitedDocument::new(&confirmed, &library.snapshot().policy).record());
        }
        let what = format!("rehearsed as {}", people.iter().filter_map(Person::id).join(" with "));
        let mut entry = NewEntry {
            question: Some(question.text),
            ..session.entry(what)
        };
        entry.record.documents = shown.into_iter().unique_by(|source| source.document).collect();
        session.store().audit_log.record(&entry).await?;
        Ok(html! {
            @if room.is_some() {
                (card("The room gets", message(reply.as_ref(), Phrase::RoomNotice, session)?))
                (card("The asker also gets, privately", message(aside.as_ref(), Phrase::NoAnswer, session)?))
            } @else {
                (card("The asker gets", message(reply.as_ref(), Phrase::NoAnswer, session)?))
            }
            @if was_searched {
                (card("Passages weighed for the asker", table(&["Passage", "#Search", "#Reranker", "#Judge", "Answers", "Decision"], rows, "The search found nothing that the asker may read.")))
            }
        })
    }
}

/// `notice` is what is said there when there is no answer.
fn message(reply: Option<&Reply>, notice: Phrase, session: &Session) -> Result<Markup> {
    let library = session.library();
    let Some(reply) = reply else {
        return Ok(html! { p.empty { "Nothing more." } });
    };
    let config = library.config();
    let words = Phrases::english();
    let writer = Writer::plain(&words)
        .speaking_as(config.bot.identity("en"))
        .offering_expert(!config.desks.is_empty())
        .noting(reply.caveats);
    let said = |text: String| Ok(html! { p.said { (text) } });
    let answer = match &reply.body {
        Body::Answer(answer) => answer,
        Body::Phrase(phrase) => return said(writer.phrase(*phrase)),
        Body::Busy => return said(writer.phrase(Phrase::TooFast)),
        Body::Outage => return said(writer.phrase(Phrase::Outage)),
        Body::Nothing => return said(writer.nothing(notice)),
        Body::Card(_) | Body::RoomCard(_) => return Ok(html! { p { "The form for asking an expert." } }),
    };
    let catalog = &library.snapshot().policy.catalog;
    let activity = serde_json::to_string_pretty(&teams::preview(answer, library.config().teams.card_citations))?;
    Ok(html! {
        (page::label(answer.label(), catalog))
        @if answer.report.is_some() { pre { (writer.reply(answer)) } }
        @if !answer.is_sure() && answer.report.is_none() { p { "Closest passages: Citewell says that it isn't sure." } }
        @if !answer.wording.is_empty() && answer.report.is_none() { p.said { (answer.wording.iter().map(|line| &line.text).join(" ")) } }
        @for quotation in answer.quotations().filter(|_| answer.report.is_none()) {
            blockquote.passage {
                @if let Some(heading) = quotation.heading() { div { em { (heading) } } }
                @for line in quotation.lines {
                    @if line.is_key { strong { (line.text) } } @else { (line.text) }
                    " "
                }
                "[" (quotation.position) "]"
                @if quotation.source.validity.status != Status::Current { " (" (quotation.source.validity.status) ")" }
            }
        }
        (page::sources(session, &answer.records()))
        details { summary { "The message that Teams would get" } pre { (activity) } }
    })
}

fn row(
    Considered { ranked, judgement }: &Considered,
    protection: &Protection,
    room: Option<&Audience>,
    cast: &Cast,
    library: &Library,
) -> Markup {
    let barred = cast
        .iter()
        .filter(|(_, person)| !protection.readers.admit(person))
        .map(|(name, _)| name)
        .join(", ");
    let figure = |value: Option<f32>| value.map_or_else(|| "–".into(), |value| format!("{value:.1}"));
    let (candidate, judgement) = (&ranked.candidate, judgement.as_ref());
    html! {
        td {
            (document_link(candidate.entry.document, &candidate.entry.title)) " " (page::label(protection.label.as_ref(), &library.snapshot().policy.catalog))
            @if candidate.validity.status != Status::Current { " " span.state.warn { (candidate.validity.status) } }
            div.muted { (text::shorten(&candidate.entry.passage.text(), 240)) }
        }
        td.num { (format!("{:.2}", candidate.search_score)) }
        td.num { (figure(ranked.relevance)) }
        td.num { (figure(judgement.and_then(|judgement| judgement.verdict))) }
        td {
            @match judgement.map(|judgement| judgement.confidence) {
                Some(Confidence::Sure) => "Yes",
                Some(Confidence::Close) => "Not sure",
                Some(Confidence::Distant | Confidence::Unrelated) => "No",
                None => "Not judged",
            }
        }
        td {
            @match room.map_or(Ok(()), |room| decide(protection, room)) {
                Ok(()) => span.state.good { "Cleared" },
                Err(Refusal::AboveCeiling) => { span.state.warn { "Private only" } div.muted { "Its label is above the room ceiling." } }
                Err(Refusal::NotAReader | Refusal::NoSource) => { span.state.warn { "Private only" } div.muted { "Not a reader: " (barred) } }
            }
        }
    }
}
