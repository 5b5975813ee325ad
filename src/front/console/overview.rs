//! Whether Citewell is healthy, with what needs attention first.

use std::collections::BTreeMap;

use anyhow::Result;
use citewell_core::text::counted;
use itertools::Itertools;
use jiff::{Timestamp, ToSpan, civil::Date};
use maud::{Markup, html};

use super::{
    chart::{self, Column},
    oversharing,
    page::{self, Page, address, card, page, table},
    session::Session,
};
use crate::{
    chat::Ticket,
    config::Source,
    front::operator::{self, ago},
    library::Library,
    store::{DayUsage, DocumentCount, Ending, FeedbackKind, SourceState, Tally, midnight, today},
};

const DAYS: i64 = 14;
/// Each with its class and its name.
const SERIES: [(&str, &str, Ending); 6] = [
    ("room", "In the room", Ending::Room),
    ("private", "Privately", Ending::Private),
    ("closest", "Closest passages", Ending::Closest),
    ("none", "No answer", Ending::NoAnswer),
    ("outage", "Outage", Ending::Outage),
    ("unconfirmed", "Unconfirmed", Ending::Unconfirmed),
];

pub async fn show(session: Session) -> Page {
    let library = session.library();
    let store = session.store();
    let first = today().checked_sub((DAYS - 1).days())?;
    let since = midnight(first);
    let (tallies, document_counts, states) = tokio::try_join!(
        store.audit.tallies(first, today()),
        store.documents.document_counts(),
        store.documents.sources()
    )?;

    let mut votes = Vec::new();
    for (name, kind) in [
        ("Thumbs up", FeedbackKind::Like),
        ("Thumbs down", FeedbackKind::Dislike),
        ("Problem reports", FeedbackKind::Problem),
    ] {
        votes.push((
            name.to_owned(),
            store.votes.feedback_count(kind, since..Timestamp::MAX).await?,
        ));
    }
    let replies = |wanted: &[Ending]| tallies.values().map(|tally| tally.count(wanted)).sum::<i64>();
    let questions = replies(&SERIES.map(|(.., ending)| ending));
    let share = |part: i64, unit: &str| {
        (part + questions / 2)
            .checked_div(questions)
            .map_or_else(|| "–".into(), |share| format!("{share}{unit}"))
    };
    let stats = [
        (questions.to_string(), "questions"),
        (share(replies(&[Ending::Room, Ending::Private]) * 100, "%"), "answered"),
        (
            share(tallies.values().map(|tally| tally.total_millis).sum(), " ms"),
            "mean answer time",
        ),
        (
            DocumentCount::sum(&document_counts, |count_row| count_row.is_indexed()).to_string(),
            "documents indexed",
        ),
    ];
    let tokens = tokens(&session, first).await?;
    let content = html! {
        (card("Needs attention", attention(&session, &document_counts, &states, [Ending::Outage, Ending::Unconfirmed].map(|ending| replies(&[ending]))).await?))
        (page::stats(stats))
        div.grid {
            (days(&tallies, first))
            (tokens)
            (card("Documents by label", by_label(library, &document_counts)))
            (card("Feedback", chart::bars("Votes and problem reports", &votes)))
        }
        (card("Sources", sources(library, &document_counts, &states)))
    };
    page(
        &session,
        "Overview",
        "Overview",
        &format!("The last {DAYS} days. Times are in UTC."),
        content,
    )
}

async fn attention(
    session: &Session,
    document_counts: &[DocumentCount],
    states: &BTreeMap<String, SourceState>,
    [outages, unconfirmed]: [i64; 2],
) -> Result<Markup> {
    let library = session.library();
    let mut items = Vec::new();
    items.extend(
        operator::settings_notices(&session.store().replicas, None)
            .await?
            .iter()
            .map(|notice| html! { li.bad { (notice) } }),
    );
    for (id, answers) in session.store().posted.failing_recalls().await?.into_iter().counts() {
        let Some(stored) = library.documents.document(id).await? else {
            continue;
        };
        let link = address(
            "/audit",
            &[("document", &stored.document.path), ("source", &stored.document.source)],
        );
        items.push(html! { li.bad { "Still failing: the recall of " a href=(link) { (counted(answers, "answer")) " from " (stored.document.path) } "." } });
    }
    for source in &library.config().sources {
        let state = states.get(&source.name).cloned().unwrap_or_default();
        let is_late = |at: Timestamp| {
            Timestamp::now().duration_since(at).unsigned_abs()
                > (source.sync_every * 10).max(std::time::Duration::from_mins(10))
        };
        match (state.error, state.synced_at) {
            (Some(error), _) => {
                items.push(html! { li.bad { "Source " strong { (source.name) } " is withheld: " (error) } })
            }
            (None, None) => {
                items.push(html! { li.warn { "Source " strong { (source.name) } " hasn't finished its first sync" @if let Some(progress) = state.progress { ": " (progress) } "." } })
            }
            (None, Some(at)) if is_late(at) => {
                items.push(html! { li.warn { "Source " strong { (source.name) } " was last synced " (ago(at)) "." } })
            }
            _ if DocumentCount::sum(document_counts, |count_row| count_row.source == source.name) == 0 => {
                items.push(html! { li.warn { "Source " strong { (source.name) } " has no documents." } });
            }
            _ => {}
        }
    }
    items.extend(
        session
            .console
            .loader
            .judge_status()
            .notice()
            .map(|notice| html! { li.warn { (notice) } }),
    );
    if let Some(limit) = library.config().answers.llm_in_use().and_then(|llm| llm.tokens_per_day)
        && session.store().llm_usage.tokens_today().await? >= limit
    {
        items.push(html! { li.warn { "The language model has used its " code { "tokens_per_day" } ", so the local engine answers until midnight, UTC." } });
    }
    let overshared = oversharing::broad_and_sensitive(&library.snapshot())
        .iter()
        .map(|class| class.documents)
        .sum::<u64>() as i64;
    let waiting = session.store().turns.inbox_depth().await?;
    let tickets = session
        .store()
        .tickets
        .latest_tickets(500)
        .await?
        .into_iter()
        .filter_map(|stored| Ticket::read(stored).ok());
    let stuck = tickets
        .filter(|ticket| ticket.progress.obstacle.is_some() && !ticket.progress.state.is_closed())
        .count();
    let findings = [
        (
            stuck as i64,
            "ticket",
            " can't be shown to the desk.",
            "/verified".to_owned(),
        ),
        (
            outages,
            "question",
            " met an outage. The log has the causes.",
            "/audit?outcome=outage".to_owned(),
        ),
        (
            unconfirmed,
            "answer",
            " may not have arrived: Teams never confirmed the send.",
            "/audit".to_owned(),
        ),
        (
            if waiting > 20 { waiting } else { 0 },
            "question",
            " in the inbox, still to be answered.",
            "/audit".to_owned(),
        ),
        (
            DocumentCount::sum(document_counts, |count_row| !count_row.is_indexed()),
            "document",
            " held, and not answering.",
            address("/documents", &[("state", "held")]),
        ),
        (
            overshared,
            "sensitive document",
            " open to the whole organisation.",
            "/oversharing".to_owned(),
        ),
    ];
    for (count, noun, rest, link) in findings.into_iter().filter(|(count, ..)| *count > 0) {
        items.push(html! { li.warn { a href=(link) { (counted(count, noun)) } (rest) } });
    }
    Ok(
        html! { ul.attention { @for item in &items { (item) } @if items.is_empty() { li.good { "Nothing. Every source is in sync, and no document is held." } } } },
    )
}

fn each_day(first: Date, parts: impl Fn(Date) -> chart::Parts) -> Vec<Column> {
    let days = first.series(1.day()).take_while(|day| *day <= today());
    days.map(|day| Column {
        caption: day.strftime("%-d %b").to_string(),
        parts: parts(day),
    })
    .collect()
}

/// Empty unless a language model is in use, or was in these days.
async fn tokens(session: &Session, first: Date) -> Result<Markup> {
    let usage = session.store().llm_usage.since(first).await?;
    let config = session.library().config();
    let settings = config.answers.llm_in_use();
    if settings.is_none() && usage.is_empty() {
        return Ok(html! {});
    }
    let on = |day: Date| {
        let day = day.to_string();
        usage.iter().find(|used| used.day == day).map_or(0, DayUsage::tokens)
    };
    let total = |figure: fn(&DayUsage) -> i64| usage.iter().map(figure).sum::<i64>();
    let thousands = each_day(first, |day| vec![("bar", (on(day) as f64 / 100.0).ceil() / 10.0)]);
    Ok(card(
        "Language model tokens",
        html! {
            (chart::columns("Thousands of tokens on each day", "k", &thousands))
            p.muted {
                "Today: " (on(today()))
                @if let Some(limit) = settings.and_then(|llm| llm.tokens_per_day) { " of " (limit) }
                ". In all: " (total(|day| day.input_tokens)) " in and " (total(|day| day.output_tokens)) " out, in "
                (counted(total(|day| day.calls), "call")) "."
            }
        },
    ))
}

fn days(tallies: &BTreeMap<Date, Tally>, first: Date) -> Markup {
    let columns =
        |parts: fn(&Tally) -> chart::Parts| each_day(first, |day| tallies.get(&day).map(parts).unwrap_or_default());
    let by_outcome = columns(|tally| {
        SERIES
            .map(|(class, _, ending)| (class, tally.count(&[ending]) as f64))
            .into()
    });
    let times = columns(|tally| vec![("bar", (tally.total_millis / tally.questions().max(1)) as f64)]);
    let or_empty = |chart: Markup| {
        if tallies.is_empty() {
            html! { p.empty { "Nobody has asked a question yet." } }
        } else {
            chart
        }
    };
    let legend = html! { ul.legend { @for (class, name, _) in SERIES { li class=(class) { (name) } } } };
    html! {
        (card("Questions a day", or_empty(html! { (chart::columns("Questions a day, by outcome", "", &by_outcome)) (legend) })))
        (card("Answer time", or_empty(chart::columns("Mean answer time on each day", " ms", &times))))
    }
}

fn by_label(library: &Library, document_counts: &[DocumentCount]) -> Markup {
    let snapshot = library.snapshot();
    let labels = snapshot
        .policy
        .catalog
        .labels()
        .iter()
        .map(|label| (label.name.clone(), Some(label.id)));
    let count = |(name, id)| {
        (
            name,
            DocumentCount::sum(document_counts, |count_row| {
                count_row.is_indexed() && count_row.label == id
            }),
        )
    };
    let bars = [("No label".to_owned(), None)]
        .into_iter()
        .chain(labels)
        .map(count)
        .filter(|(_, documents)| *documents > 0)
        .collect_vec();
    if bars.is_empty() {
        html! { p.empty { "No document is indexed yet." } }
    } else {
        chart::bars("Documents by label", &bars)
    }
}

fn sources(library: &Library, document_counts: &[DocumentCount], states: &BTreeMap<String, SourceState>) -> Markup {
    let row = |name: &String| {
        let state = states.get(name).cloned().unwrap_or_default();
        let count = |indexed: bool| {
            DocumentCount::sum(document_counts, |count_row| {
                count_row.source == *name && count_row.is_indexed() == indexed
            })
        };
        html! {
            td { a href=(address("/documents", &[("source", name)])) { (name) } }
            td {
                @match (&state.error, state.synced_at) {
                    (Some(_), _) => span.state.bad { "Withheld" },
                    (None, None) => span.state.warn { "Syncing" },
                    (None, Some(_)) if state.progress.is_some() => span.state.warn { "Syncing" },
                    (None, Some(_)) => span.state.good { "In sync" },
                }
                @if let Some(progress) = state.progress.filter(|_| state.error.is_none()) { div.muted { (progress) } }
            }
            td { (state.synced_at.map_or_else(|| "never".into(), ago)) }
            td.num { (count(true)) }
            td.num { (count(false)) }
        }
    };
    let config = library.config();
    let has_verified = document_counts
        .iter()
        .any(|count_row| count_row.source == Source::VERIFIED);
    let listed = config
        .all_sources()
        .filter(|source| has_verified || source.name != Source::VERIFIED);
    let rows = listed.map(|source| row(&source.name));
    table(
        &["Source", "State", "Last sync", "#Indexed", "#Held"],
        rows,
        "No source is configured.",
    )
}
