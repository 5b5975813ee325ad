//! How much Citewell was used in a period, for those who pay for it.

use axum::{
    Form,
    extract::Query,
    response::{IntoResponse, Redirect},
};
use citewell_core::text::counted;
use itertools::Itertools;
use jiff::{ToSpan, civil::Date};
use maud::{Markup, html};

use super::{
    chart::{self, Column},
    page::{self, Page, card, document_link, download, field, page, problem, table},
    session::Session,
};
use crate::{
    front::usage::{Counts, FEWEST_PEOPLE, PeriodQuery, Usage},
    store::today,
};

/// With more days than this, a chart has a column for each week, or for several.
const MOST_COLUMNS: usize = 45;

type Series = (&'static str, &'static str, fn(&Counts) -> i64);

/// Each with its class and its name.
const SERIES: [Series; 4] = [
    ("room", "Answered", |counts| counts.answered),
    ("closest", "Unsure", |counts| counts.unsure),
    ("none", "Not found", |counts| counts.not_found),
    ("outage", "Failed", |counts| counts.failed),
];

pub async fn show(session: Session, Query(query): Query<PeriodQuery>) -> Page {
    let (days, report) = match query.resolve() {
        Ok(period) => {
            let usage = Usage::measure(session.store(), &session.library().config(), period).await?;
            ([period.first, period.last].map(|day| day.to_string()), report(&usage))
        }
        Err(error) => (
            [query.since, query.until].map(Option::unwrap_or_default),
            problem(&error.into()),
        ),
    };
    let [since, until] = &days;
    let content = html! {
        section.card {
            form.filters action="/usage" {
                (field("From (UTC)", "since", "date", since))
                (field("To (UTC)", "until", "date", until))
                button.primary { "Show" }
                button formmethod="post" formaction="/usage/export" { "Export CSV" }
            }
        }
        (report)
    };
    let lede = "Questions in Teams and Copilot, as far back as the audit is kept. Nobody who asked is named.";
    page(&session, "Usage", "Usage", lede, content)
}

pub async fn export(session: Session, Form(query): Form<PeriodQuery>) -> Page {
    let Ok(period) = query.resolve() else {
        let [since, until] = [query.since, query.until].map(Option::unwrap_or_default);
        return Ok(Redirect::to(&page::address("/usage", &[("since", &since), ("until", &until)])).into_response());
    };
    let usage = Usage::measure(session.store(), &session.library().config(), period).await?;
    session
        .record(format!("exported the usage from {} to {}", period.first, period.last))
        .await?;
    download("usage.csv", "text/csv; charset=utf-8", usage.csv()?.into())
}

fn report(usage: &Usage) -> Markup {
    let topics = usage
        .topics
        .iter()
        .map(|topic| (topic.topic.clone(), topic.questions as i64))
        .collect_vec();
    let documents = usage.documents.iter().map(|document| {
        html! {
            td { (document_link(document.id, &document.path)) div.muted { (document.source) } }
            td.num { (document.answers) }
        }
    });
    let desks = usage.desks.iter().map(|desk| html! {
        td { (desk.desk) } td.num { (desk.tickets) } td.num { (desk.answered) } td.num { (desk.open) } td.num { (desk.median_time()) }
    });
    html! {
        (page::stats(usage.headlines()))
        div.grid {
            (over_time(usage))
            (card("Topics", html! {
                p.muted { "Words that " (FEWEST_PEOPLE) " people or more used, among " (counted(usage.topic_sample, "question")) "." }
                @if topics.is_empty() { p.empty { "Too few people have asked about the same thing." } } @else { (chart::bars("Questions on each topic", &topics)) }
            }))
            (card("Most cited documents", table(&["Document", "#Answers"], documents, "No document was cited.")))
        }
        (card("Desks", table(&["Desk", "#Tickets", "#Answered", "#Open", "#Median time to an answer"], desks, "No question was sent to a desk.")))
    }
}

fn over_time(usage: &Usage) -> Markup {
    let Some(first_asked) = usage.days.first().map(|first| first.day) else {
        return card(
            "Questions",
            html! { p.empty { "Nobody asked a question in this period." } },
        );
    };
    // The chart starts at most 30 days before the first question, and ends today at the latest.
    let first = usage.since.max(first_asked.saturating_sub(30.days()));
    let days = first
        .series(1.day())
        .take_while(|day| *day <= usage.until.min(today()))
        .collect_vec();
    let span = if days.len() <= MOST_COLUMNS {
        1
    } else {
        days.len().div_ceil(MOST_COLUMNS * 7) * 7
    };
    let columns = |parts: &dyn Fn(&[&Counts]) -> chart::Parts| {
        let column = |days: &[Date]| Column {
            caption: days
                .first()
                .map(|day| day.strftime("%-d %b").to_string())
                .unwrap_or_default(),
            parts: parts(
                &usage
                    .days
                    .iter()
                    .filter(|asked| days.contains(&asked.day))
                    .map(|asked| &asked.counts)
                    .collect_vec(),
            ),
        };
        days.chunks(span).map(column).collect_vec()
    };
    let questions = columns(&|days| {
        SERIES
            .map(|(class, _, count)| (class, days.iter().copied().map(count).sum::<i64>() as f64))
            .into()
    });
    let people = columns(&|days| vec![("bar", days.iter().map(|counts| counts.people).max().unwrap_or(0) as f64)]);
    let (questions_title, people_title) = match span {
        1 => ("Questions a day".to_owned(), "People a day".to_owned()),
        _ => (
            format!("Questions in {span} days"),
            format!("People on the busiest of {span} days"),
        ),
    };
    html! {
        (card(&questions_title, html! {
            (chart::columns(&questions_title, "", &questions))
            ul.legend { @for (class, name, _) in SERIES { li class=(class) { (name) } } }
        }))
        (card(&people_title, chart::columns(&people_title, "", &people)))
    }
}
