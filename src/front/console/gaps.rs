//! What people ask and don't find, what they say is wrong, and what can be done about each.

use std::collections::HashMap;

use anyhow::{Context, Result};
use axum::{
    Form,
    extract::Query,
    response::{IntoResponse, Redirect},
};
use citewell_core::{
    access::Person,
    id::{DocumentId, TicketId, UserId},
    text,
};
use itertools::Itertools;
use maud::{Markup, html};
use serde::Deserialize;

use super::{
    audit,
    documents::Paging,
    names::Names,
    page::{self, Page, ROWS, address, card, download, page, pager, table},
    session::Session,
};
use crate::{
    chat::Ticket,
    config::Role,
    front::{
        cases::Case,
        gaps::{self, Gap, LATEST_QUESTIONS},
    },
    library::verified::draft::{Draft, Invalid},
    microsoft::Detail,
    store::{DocumentState, Feedback, FeedbackKind, Front, SourceRecord, UnansweredQuestion, VerifiedAnswer},
};

const LONGEST_REPLY: usize = 600;

/// A gap or a complaint, by the id of one of its records.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Chosen {
    pub gap: String,
}

enum Found {
    Gap(Gap),
    Complaint(Feedback),
    Nothing,
}

impl Found {
    fn question(&self) -> Option<&str> {
        match self {
            Self::Gap(gap) => gap.wordings().first().map(|asked| asked.question.as_str()),
            Self::Complaint(complaint) => complaint.question.as_deref(),
            Self::Nothing => None,
        }
    }

    /// Closes a complaint, or those of a gap's questions that are dealt with.
    async fn close(self, session: &Session, is_dealt_with: impl Fn(&UnansweredQuestion) -> bool) -> Result<()> {
        let ids = match self {
            Self::Gap(gap) => gap
                .0
                .into_iter()
                .filter(is_dealt_with)
                .map(|asked| asked.entry)
                .collect(),
            Self::Complaint(complaint) => vec![complaint.subject],
            Self::Nothing => vec![],
        };
        session.store().gaps.close_gaps(&ids).await
    }
}

impl Chosen {
    async fn find(&self, session: &Session) -> Result<Found> {
        if self.gap.is_empty() {
            return Ok(Found::Nothing);
        }
        let mut gaps = open_gaps(session).await?.into_iter();
        if let Some(gap) = gaps.find(|gap| gap.0.iter().any(|asked| asked.entry == self.gap)) {
            return Ok(Found::Gap(gap));
        }
        let mut complaints = complaints(session).await?.into_iter();
        Ok(complaints
            .find(|complaint| complaint.subject == self.gap)
            .map_or(Found::Nothing, Found::Complaint))
    }

    pub async fn question(&self, session: &Session) -> Result<String> {
        Ok(self.find(session).await?.question().unwrap_or_default().to_owned())
    }

    /// Closes the questions that have an answer's own words, if their askers may read it. Any other that it answers
    /// closes in the background, once it has been asked again.
    pub async fn close_answered_by(&self, answer: &VerifiedAnswer, session: &Session) -> Result<()> {
        let found = self.find(session).await?;
        let is_same = |asked: &UnansweredQuestion| has_same_words(&asked.question, &answer.question);
        let askers = match &found {
            Found::Gap(gap) => gap
                .0
                .iter()
                .filter(|asked| is_same(asked))
                .filter_map(|asked| asked.asker)
                .unique()
                .collect_vec(),
            _ => vec![],
        };
        let library = session.library();
        let readers = library.readers_of(answer).await?;
        let detail = Detail::for_readers([&readers].into_iter());
        let people = library
            .tenant()?
            .directory
            .people(&askers, detail, std::slice::from_ref(&readers))
            .await;
        let admitted = people
            .iter()
            .flatten()
            .filter(|person| readers.admit(person))
            .filter_map(Person::id)
            .collect_vec();
        let may_read =
            |asker: Option<UserId>| asker.map_or(readers.admit(&Person::Unknown(None)), |id| admitted.contains(&id));
        found
            .close(session, |asked| is_same(asked) && may_read(asked.asker))
            .await
    }
}

fn has_same_words(a: &str, b: &str) -> bool {
    text::tokens(a) == text::tokens(b)
}

/// Tells which exchanges a person may see. A question or a comment may repeat what a reply showed.
struct Clearance<'a> {
    session: &'a Session,
    readable: HashMap<DocumentId, bool>,
}

impl<'a> Clearance<'a> {
    fn of(session: &'a Session) -> Self {
        Self {
            session,
            readable: HashMap::new(),
        }
    }

    /// Whether the person may read `cited`, the documents behind the exchange, and those behind any question that the
    /// exchange follows up.
    async fn covers(&mut self, entry: &str, question: Option<&str>, cited: &[SourceRecord]) -> Result<bool> {
        if self.session.has(Role::Operator) {
            return Ok(true);
        }
        let store = self.session.store();
        let mut documents = store.gaps.documents_of_exchange(entry).await?;
        documents.extend(cited.iter().map(|source| source.document));
        if let Some(question) = question
            && let Some(earlier) = gaps::antecedent(&store.gaps, entry, question).await?
        {
            documents.extend(store.gaps.documents_of_exchange(&earlier.entry).await?);
        }
        for document in documents {
            let is_readable = match self.readable.get(&document) {
                Some(known) => *known,
                None => self.session.may_read_now(document).await,
            };
            self.readable.insert(document, is_readable);
            if !is_readable {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

async fn open_gaps(session: &Session) -> Result<Vec<Gap>> {
    let mut clearance = Clearance::of(session);
    let mut visible = Vec::new();
    for asked in session.store().gaps.unanswered(LATEST_QUESTIONS).await? {
        if clearance.covers(&asked.entry, Some(&asked.question), &[]).await? {
            visible.push(asked);
        }
    }
    gaps::grouped(visible).await
}

async fn complaints(session: &Session) -> Result<Vec<Feedback>> {
    let mut clearance = Clearance::of(session);
    let mut visible = Vec::new();
    for complaint in session.store().votes.complaints(0, LATEST_QUESTIONS).await? {
        if clearance
            .covers(&complaint.subject, complaint.question.as_deref(), &complaint.sources)
            .await?
        {
            visible.push(complaint);
        }
    }
    Ok(visible)
}

fn actions(id: &str, has_question: bool, has_desk: bool) -> Markup {
    html! {
        td {
            form.actions method="post" action="/gaps/done" {
                input type="hidden" name="gap" value=(id);
                @if has_question {
                    a.button href=(address("/verified/new", &[("gap", id)])) { "Answer this" }
                    @if has_desk { a.button href=(address("/gaps/send", &[("gap", id)])) { "Send to a desk" } }
                }
                button { "Done" }
            }
        }
    }
}

pub async fn show(session: Session, Query(paging): Query<Paging>) -> Page {
    let snapshot = session.library().snapshot();
    let has_desk = !snapshot.config.desks.is_empty();
    let gaps = open_gaps(&session).await?;
    let skip = usize::try_from(paging.skip())?;
    let complaints = complaints(&session).await?;
    let mut gap_rows = Vec::new();
    for gap in gaps.iter().skip(skip).take(ROWS) {
        gap_rows.push(gap_row(&session, gap, has_desk).await?);
    }
    let mut complaint_rows = Vec::new();
    for feedback in complaints.iter().skip(skip).take(ROWS) {
        complaint_rows.push(complaint_row(&session, feedback, has_desk).await?);
    }
    let can_export = !gaps.is_empty() || complaints.iter().any(|feedback| feedback.question.is_some());
    let content = html! {
        (card("Unanswered questions", html! {
            p.muted {
                "The latest " (LATEST_QUESTIONS) ", grouped by likeness. The answer may be in a document that the asker may not read. "
                "A question goes from here by itself once its asker would get an answer."
            }
            (table(&["Question", "#People", "#Times", "What to do"], gap_rows, "No unanswered questions."))
        }))
        (card("Thumbs down and problem reports", table(&["When", "Kind", "Question and comment", "Sources", "What to do"], complaint_rows, "Nobody has complained.")))
        (pager(paging.page, complaints.len().max(gaps.len()) > skip + ROWS, |page| format!("/gaps?page={page}")))
        @if can_export {
            form method="post" action="/gaps/export" { button { "Export as questions for citewell eval" } }
        }
    };
    page(
        &session,
        "Gaps",
        "Gaps",
        "What people can't find, and what they say is wrong.",
        content,
    )
}

async fn gap_row(session: &Session, gap: &Gap, has_desk: bool) -> Result<Markup> {
    Ok(html! {
        td {
            @for (index, asked) in gap.wordings().into_iter().enumerate() {
                div.muted[index > 0] { (asked.question) }
                (subject(session, &asked.entry, &asked.question).await?)
            }
        }
        td.num { (gap.people()) }
        td.num { (gap.0.len()) }
        (actions(gap.0.first().map_or("", |asked| &asked.entry), true, has_desk))
    })
}

async fn complaint_row(session: &Session, feedback: &Feedback, has_desk: bool) -> Result<Markup> {
    let names = Names::of(session, &feedback.sources, []).await?;
    let mut entry = session.store().audit.entry(&feedback.subject).await?;
    let had_reply = entry.as_ref().is_some_and(|entry| entry.reply.is_some());
    audit::hide_unreadable(session, entry.as_mut_slice()).await;
    Ok(html! {
        td { (page::time(feedback.at)) }
        td { @if feedback.kind == FeedbackKind::Problem { span.state.bad { "Problem" } } @else { span.state.warn { "Thumbs down" } } }
        td {
            @if let Some(question) = &feedback.question { div { (question) } (subject(session, &feedback.subject, question).await?) }
            @if !feedback.comment.is_empty() { q.muted { (feedback.comment) } }
            @match entry.and_then(|entry| entry.reply) {
                Some(reply) => blockquote.passage { div.muted { "The reply" } p.said { (text::shorten(&reply, LONGEST_REPLY)) } },
                None => @if had_reply { div.muted { (audit::HIDDEN) } },
            }
        }
        td { (page::sources(session, &names, &feedback.sources)) }
        (actions(&feedback.subject, feedback.question.is_some(), has_desk))
    })
}

/// What a follow-up is about. To an editor the earlier question is its asker's private matter, so its document is named.
async fn subject(session: &Session, entry: &str, question: &str) -> Result<Markup> {
    let store = session.store();
    let Some(earlier) = gaps::antecedent(&store.gaps, entry, question).await? else {
        return Ok(html! {});
    };
    if session.has(Role::Operator) {
        return Ok(html! { div.muted { "After " q { (earlier.question) } } });
    }
    let document = match store.gaps.documents_of_exchange(&earlier.entry).await?.first() {
        Some(&id) => store.documents.document(id).await?,
        None => None,
    };
    Ok(html! {
        div.muted { @if let Some(stored) = document { "After a question about " q { (stored.document.title()) } } @else { "After another question that got no answer" } }
    })
}

pub async fn done(session: Session, Form(chosen): Form<Chosen>) -> Page {
    chosen.find(&session).await?.close(&session, |_| true).await?;
    session
        .record(format!("closed the gap {}", text::tidy(&chosen.gap)))
        .await?;
    Ok(Redirect::to("/gaps").into_response())
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ForDesk {
    gap: String,
    question: String,
    desk: String,
}

pub async fn offer_desks(session: Session, Query(chosen): Query<Chosen>) -> Page {
    let question = chosen.question(&session).await?;
    desk_form(
        &session,
        &ForDesk {
            gap: chosen.gap,
            question,
            desk: String::new(),
        },
        html! {},
    )
}

fn desk_form(session: &Session, form: &ForDesk, problem: Markup) -> Page {
    let content = html! {
        (problem)
        section.card {
            form.stack method="post" action="/gaps/send" {
                input type="hidden" name="gap" value=(form.gap);
                (page::text_area("Question", "question", &form.question))
                label {
                    span { "Desk" }
                    select name="desk" { @for desk in &session.library().config().desks { option selected[desk.name == form.desk] value=(desk.name) { (desk.name) } } }
                }
                button.primary { "Send" }
            }
        }
    };
    page(
        session,
        "Gaps",
        "Send to a desk",
        "Only this question goes to the desk's channel, with nobody's name. Take out anything personal.",
        content,
    )
}

pub async fn send(session: Session, Form(form): Form<ForDesk>) -> Page {
    let library = session.library();
    let question = text::tidy(&form.question);
    if !Draft::has_text(&question) {
        return desk_form(&session, &form, page::problem(&Invalid::Question.into()));
    }
    let config = library.config();
    let desk = config
        .desk(&form.desk)
        .context("That desk is no longer in the configuration.")?;
    // A second press gives the same id.
    let id = TicketId(uuid::Uuid::new_v5(
        &uuid::Uuid::nil(),
        format!("{} {question}", form.gap).as_bytes(),
    ));
    Ticket::new(id, desk, &question)
        .open(
            &session.store().tickets,
            Front::Teams,
            Front::Console,
            session.person.id(),
        )
        .await?;
    // The row's other questions may need other answers.
    let found = Chosen { gap: form.gap }.find(&session).await?;
    let offered = found.question().unwrap_or_default().to_owned();
    let was_sent = |asked: &UnansweredQuestion| {
        [&offered, &question]
            .iter()
            .any(|sent| has_same_words(&asked.question, sent))
    };
    found.close(&session, was_sent).await?;
    Ok(Redirect::to("/verified").into_response())
}

/// Exports every wording of each gap, and each complaint with its sources marked as wrong to cite.
pub async fn export(session: Session) -> Page {
    let store = session.store();
    let mut asked = Vec::new();
    for gap in open_gaps(&session).await? {
        asked.extend(
            gap.wordings()
                .into_iter()
                .map(|asked| (asked.entry.clone(), asked.question.clone(), vec![])),
        );
    }
    for complaint in complaints(&session).await? {
        // `eval` knows a document by the path that it has now, and refuses one that is gone.
        let mut wrong = Vec::new();
        if let Some(source) = complaint.sources.first() {
            let stored = store.documents.document(source.document).await?;
            wrong.extend(
                stored
                    .filter(|stored| stored.state != DocumentState::Gone)
                    .map(|stored| stored.document.path),
            );
        }
        asked.extend(complaint.question.map(|question| (complaint.subject, question, wrong)));
    }
    let mut lines = Vec::new();
    for (entry, question, wrong_sources) in asked {
        // An operator can read every question in the audit. To an editor, an earlier one is the asker's private matter.
        let earlier = gaps::antecedent(&store.gaps, &entry, &question)
            .await?
            .filter(|_| session.has(Role::Operator));
        let history = earlier.into_iter().map(|earlier| earlier.question).collect();
        lines.push(
            serde_json::to_string(&Case {
                question,
                history,
                wrong_sources,
                answerable: Some(true),
                ..Case::default()
            })? + "\n",
        );
    }
    session.record("exported the gaps".into()).await?;
    download(
        "gaps.jsonl",
        "application/jsonl",
        lines.into_iter().unique().collect::<String>().into(),
    )
}
