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
use serde_json::Value;

use super::{
    names::Names,
    page::{self, Page, card, document_link, field, page, problem, table},
    session::Session,
};
use crate::{
    answer::{Confidence, Considered, Question},
    chat::{self, Body, Framing, Rehearsed, Reply},
    front::{operator, teams},
    library::Library,
    microsoft::no_such_person,
    store::{NewEntry, Route},
};

const MAX_LISTENERS: usize = 50;
const MOST_NAMED: usize = 10;
const ANY_MEMBER: &str = "any member who joins";
const STRANGER: &str = "the stranger";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Scene {
    question: String,
    earlier: String,
    asker: String,
    /// The id of a room that the bot is in, or nothing.
    room: String,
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
    show(&session, &Scene::default(), html! {}).await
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
        Some(played) => show(&session, &played.scene, played.result.clone()).await,
        None => {
            let gone = problem(&anyhow!("That result is no longer kept: rehearse it again."));
            show(&session, &Scene::default(), gone).await
        }
    }
}

async fn show(session: &Session, scene: &Scene, result: Markup) -> Page {
    let mut rooms = session.console.bot.named_rooms().await?;
    rooms.sort_by(|a, b| a.name.cmp(&b.name));
    let content = html! {
        (result)
        section.card {
            form.stack method="post" action="/rehearse" {
                (field("Question", "question", "text", &scene.question))
                (field("Asked by (name or user principal name)", "asker", "text", &scene.asker))
                label {
                    span { "Room, with its members and its limit on sources" }
                    select name="room" {
                        option value="" { "None: only the people below" }
                        @for room in &rooms { option value=(room.id) selected[room.id == scene.room] { (room.name.as_ref().unwrap_or(&room.id)) } }
                    }
                }
                label { span { "Others in the room, one to a line (none for a personal chat)" } textarea name="listeners" rows="3" { (scene.listeners) } }
                (page::text_area("Their earlier questions, one to a line, for a follow-up", "earlier", &scene.earlier))
                label { input type="checkbox" name="public_team" checked[scene.public_team.is_some()]; "The team is public" }
                label { input type="checkbox" name="stranger" checked[scene.stranger.is_some()]; "Someone anonymous or external is there" }
                button.primary { "Rehearse" }
            }
        }
    };
    page(
        session,
        "Rehearse",
        "Rehearse",
        "See what Citewell would say, and why. Nothing is sent to Teams, and the rehearsal goes into the audit.",
        content,
    )
}

/// Adds those of a room's people who aren't in the cast yet.
async fn add_members(cast: &mut Cast, people: &[Person], session: &Session) -> Result<()> {
    let ids = people.iter().filter_map(Person::id).map(|id| id.to_string()).collect();
    let names = session.store().people.names(ids).await?;
    let named = cast.iter().filter_map(|(_, person)| person.id()).collect_vec();
    for person in people
        .iter()
        .filter(|person| person.id().is_none_or(|id| !named.contains(&id)))
    {
        let name = match (person.id(), person) {
            (Some(id), _) => names.now(id).map_or_else(|| id.to_string(), String::from),
            (None, Person::AnyMember) => ANY_MEMBER.into(),
            (None, _) => STRANGER.into(),
        };
        cast.push((name, person.clone()));
    }
    Ok(())
}

impl Scene {
    async fn cast(&self, library: &Library) -> Result<Cast> {
        let listeners = self
            .listeners
            .split(['\n', ';'])
            // A comma parts addresses and ids, and may be inside a name.
            .flat_map(|line| line.split(move |c| c == ',' && line.contains(['@', '-'])))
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
                .map(|_| (ANY_MEMBER.into(), Person::AnyMember)),
        );
        cast.extend(self.stranger.as_ref().map(|_| (STRANGER.into(), Person::Unknown(None))));
        Ok(cast)
    }

    async fn play(&self, session: &Session) -> Result<Markup> {
        let answerer = &session.console.bot.answerer;
        let library = session.library();
        let mut cast = self.cast(library).await?;
        let mut sources = None;
        if !self.room.is_empty() {
            let real = session.console.bot.real_room(&self.room).await?;
            add_members(&mut cast, &real.people, session).await?;
            sources = real.sources;
        }
        let history = self
            .earlier
            .lines()
            .map(text::tidy)
            .filter(|earlier| !earlier.is_empty())
            .collect_vec();
        let people = cast.iter().map(|(_, person)| person.clone()).collect_vec();
        let asker = Audience::alone(people.first().cloned().unwrap_or(Person::Unknown(None)));
        let ceiling = library.snapshot().policy.room_ceiling.clone();
        let room =
            (people.len() > 1 || !self.room.is_empty()).then(|| Audience::room("rehearsal", people.clone(), ceiling));
        let Rehearsed { reply, aside } = chat::rehearse(
            answerer,
            &self.question,
            &history,
            &asker,
            room.as_ref(),
            sources.as_ref(),
        )
        .await?;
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
        let mut what = format!(
            "rehearsed as {}",
            people
                .iter()
                .filter_map(Person::id)
                .take(MAX_LISTENERS + 1)
                .join(" with ")
        );
        if !self.room.is_empty() {
            what += &format!(" in {}", self.room);
        }
        let mut entry = NewEntry {
            question: Some(question.text),
            ..session.entry(what)
        };
        entry.record.documents = shown.into_iter().unique_by(|source| source.document).collect();
        session.store().audit_log.record(&entry).await?;
        Ok(html! {
            @if room.is_some() {
                (card("The room gets", message(reply.as_ref(), Route::Room, None, session).await?))
                (card("The asker also gets, privately", message(aside.as_ref(), Route::Private, Some(&self.question), session).await?))
            } @else {
                (card("The asker gets", message(reply.as_ref(), Route::Private, None, session).await?))
            }
            @if was_searched {
                (card("Passages weighed for the asker", table(&["Passage", "#Search", "#Reranker", "#Judge", "Answers", "Decision"], rows, "The search found nothing that the asker may read.")))
            }
        })
    }
}

/// As Teams would show it. `asked_elsewhere` is the question, if that was put in a room and this goes to its asker alone.
async fn message(
    reply: Option<&Reply>,
    route: Route,
    asked_elsewhere: Option<&str>,
    session: &Session,
) -> Result<Markup> {
    let Some(reply) = reply else {
        return Ok(html! { p.empty { "Nothing more." } });
    };
    let snapshot = session.library().snapshot();
    let config = &snapshot.config;
    let question = reply.question.as_ref().map(|question| question.text.as_str());
    let framing = Framing {
        bot: config.bot.identity("en"),
        caveats: reply.caveats,
        offers_expert: !config.desks.is_empty(),
        lead: reply.lead,
        asked_elsewhere,
        buttons_for: question.filter(|_| asked_elsewhere.is_none()),
        ..Framing::default()
    };
    let activity = teams::preview(&reply.body, route, framing, config.teams.card_citations);
    let text = activity
        .get("text")
        .and_then(Value::as_str)
        .unwrap_or("The form for asking an expert.");
    let answer = match &reply.body {
        Body::Answer(answer) => Some(answer),
        _ => None,
    };
    let records = answer.map(|answer| answer.records()).unwrap_or_default();
    let names = Names::of(session, &records, []).await?;
    Ok(html! {
        @if let Some(answer) = answer { (page::label(answer.label(), &snapshot.policy.catalog)) }
        div.message { (page::markdown(text)) }
        (page::sources(session, &names, &records))
        details { summary { "The message that Teams would get" } pre { (serde_json::to_string_pretty(&activity)?) } }
    })
}

fn row(
    Considered { ranked, judgement }: &Considered,
    protection: &Protection,
    room: Option<&Audience>,
    cast: &Cast,
    library: &Library,
) -> Markup {
    let mut barred = cast.iter().filter(|(_, person)| !protection.readers.admit(person));
    let named = barred.by_ref().take(MOST_NAMED).map(|(name, _)| name).join(", ");
    let barred = match barred.count() {
        0 => named,
        more => format!("{named}, and {more} more"),
    };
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
