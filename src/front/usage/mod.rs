//! How much Citewell was used in a period, and how that went. It names no asker.

mod export;
mod period;
mod topics;

use std::{cmp::Reverse, collections::BTreeMap, time::Duration};

use anyhow::Result;
use citewell_core::id::{DocumentId, UserId};
use itertools::Itertools;
use jiff::civil::Date;
use serde::Serialize;
use tokio::time::{Instant, sleep};

pub use self::{
    period::{Period, PeriodQuery},
    topics::{FEWEST_PEOPLE, Topic},
};
use super::{console::ConsoleStore, operator};
use crate::{
    answer::Question,
    chat::{Ticket, TicketState},
    config::Config,
    store::{Audit, Ending, FeedbackKind, Tally},
};

const TALLY_EVERY: Duration = Duration::from_mins(10);
const MOST_DOCUMENTS: usize = 20;
/// With more questions than this, the topics are those of a sample from each day.
const TOPIC_SAMPLE: i64 = 3000;

#[derive(Serialize)]
pub struct Usage {
    pub since: Date,
    pub until: Date,
    #[serde(flatten)]
    pub totals: Counts,
    /// Those who asked on more than one day.
    pub returning_people: usize,
    pub thumbs_up: i64,
    pub thumbs_down: i64,
    pub problem_reports: i64,
    pub median_wait_ms: Option<i64>,
    pub p95_wait_ms: Option<i64>,
    pub llm_calls: i64,
    pub input_tokens: i64,
    pub output_tokens: i64,
    /// Only those on which something was asked.
    pub days: Vec<Day>,
    /// How many questions the topics were taken from.
    pub topic_sample: usize,
    pub topics: Vec<Topic>,
    pub documents: Vec<CitedDocument>,
    pub desks: Vec<DeskUse>,
}

#[derive(Serialize)]
pub struct Counts {
    pub questions: i64,
    pub people: usize,
    pub answered: i64,
    /// They got closest passages.
    pub unsure: i64,
    pub not_found: i64,
    /// They met an outage, or their answer may not have arrived.
    pub failed: i64,
}

#[derive(Serialize)]
pub struct Day {
    pub day: Date,
    #[serde(flatten)]
    pub counts: Counts,
}

#[derive(Serialize)]
pub struct CitedDocument {
    pub id: DocumentId,
    pub source: String,
    pub path: String,
    pub answers: i64,
}

#[derive(Serialize)]
pub struct DeskUse {
    pub desk: String,
    pub tickets: usize,
    pub answered: usize,
    pub open: usize,
    pub median_minutes_to_answer: Option<i64>,
}

impl Counts {
    fn of<'a>(tallies: impl Iterator<Item = &'a Tally> + Clone, people: usize) -> Self {
        let count = |endings: &[Ending]| tallies.clone().map(|tally| tally.count(endings)).sum();
        Self {
            questions: tallies.clone().map(Tally::questions).sum(),
            people,
            answered: count(&[Ending::Room, Ending::Private]),
            unsure: count(&[Ending::Closest]),
            not_found: count(&[Ending::NoAnswer]),
            failed: count(&[Ending::Outage, Ending::Unconfirmed]),
        }
    }
}

impl Usage {
    pub async fn measure(store: &ConsoleStore, config: &Config, period: Period) -> Result<Self> {
        let tallies = store.audit.tallies(period.first, period.last).await?;
        let days_of_each = tallies.values().flat_map(|tally| &tally.people).counts();
        let totals = Counts::of(tallies.values(), days_of_each.len());
        let waits = tallies
            .values()
            .flat_map(|tally| tally.waits.clone())
            .into_grouping_map()
            .sum();
        let waits: BTreeMap<_, _> = waits.into_iter().collect();
        let votes = |kind| store.votes.feedback_count(kind, period.times());
        let mut tokens = store.llm_usage.since(period.first).await?;
        tokens.retain(|used| used.day <= period.last.to_string());
        let sample = sample_of_questions(store, &tallies, totals.questions).await?;
        let day = |(day, tally): (&Date, &Tally)| Day {
            day: *day,
            counts: Counts::of([tally].into_iter(), tally.people.len()),
        };
        Ok(Self {
            since: period.first,
            until: period.last,
            returning_people: days_of_each.values().filter(|days| **days > 1).count(),
            thumbs_up: votes(FeedbackKind::Like).await?,
            thumbs_down: votes(FeedbackKind::Dislike).await?,
            problem_reports: votes(FeedbackKind::Problem).await?,
            median_wait_ms: percentile(&waits, 50),
            p95_wait_ms: percentile(&waits, 95),
            llm_calls: tokens.iter().map(|used| used.calls).sum(),
            input_tokens: tokens.iter().map(|used| used.input_tokens).sum(),
            output_tokens: tokens.iter().map(|used| used.output_tokens).sum(),
            days: tallies.iter().map(day).collect(),
            topic_sample: sample.len(),
            topics: tokio::task::spawn_blocking(move || topics::topics(&sample)).await?,
            documents: most_cited(store, &tallies).await?,
            desks: desks(store, config, period).await?,
            totals,
        })
    }

    /// Each total as it is shown, with its name.
    pub fn headlines(&self) -> Vec<(String, &'static str)> {
        let totals = &self.totals;
        let wait = |millis: Option<i64>| {
            millis.map_or_else(|| "–".into(), |millis| format!("{}\u{a0}s", millis as f64 / 1000.0))
        };
        let mut headlines = vec![
            (totals.questions.to_string(), "questions"),
            (totals.people.to_string(), "people"),
            (self.returning_people.to_string(), "came back on another day"),
            (totals.answered.to_string(), "answered"),
            (totals.unsure.to_string(), "unsure"),
            (totals.not_found.to_string(), "not found"),
            (totals.failed.to_string(), "met an outage, or may not have arrived"),
            (self.thumbs_up.to_string(), "thumbs up"),
            (self.thumbs_down.to_string(), "thumbs down"),
            (self.problem_reports.to_string(), "problem reports"),
            (wait(self.median_wait_ms), "median wait"),
            (wait(self.p95_wait_ms), "longest wait for 95 in 100"),
        ];
        if self.llm_calls > 0 {
            headlines.push((self.input_tokens.to_string(), "tokens sent to the language model"));
            headlines.push((self.output_tokens.to_string(), "tokens that it wrote"));
        }
        headlines
    }
}

impl DeskUse {
    pub fn median_time(&self) -> String {
        match self.median_minutes_to_answer {
            None => "–".into(),
            Some(minutes @ ..120) => format!("{minutes} min"),
            Some(minutes) => format!("{:.1} h", minutes as f64 / 60.0),
        }
    }
}

/// Sums each day of the audit once it is over, so that no report has to. Runs for ever.
pub async fn keep_tallying(audit: Audit) {
    loop {
        let began = Instant::now();
        let has_more = audit.tally_a_past_day().await.unwrap_or_else(|error| {
            tracing::warn!(error = format!("{error:#}"), "the audit can't be summed");
            false
        });
        sleep(if has_more { began.elapsed() } else { TALLY_EVERY }).await;
    }
}

/// `counts` says how often each value occurs.
fn percentile(counts: &BTreeMap<i64, i64>, percent: i64) -> Option<i64> {
    let total: i64 = counts.values().sum();
    let mut seen = 0;
    counts.iter().find_map(|(value, count)| {
        seen += count;
        (seen * 100 >= total * percent).then_some(*value)
    })
}

async fn sample_of_questions(
    store: &ConsoleStore,
    tallies: &BTreeMap<Date, Tally>,
    total: i64,
) -> Result<Vec<(UserId, String)>> {
    let mut sample = Vec::new();
    for (day, tally) in tallies {
        let share = if total > TOPIC_SAMPLE {
            (tally.questions() * TOPIC_SAMPLE / total).max(1)
        } else {
            i64::MAX
        };
        // Each day's sample is from another time of day, so that no time zone has them all.
        let percent = i64::from(day.day_of_year()) * 62 % 100;
        let skip = (tally.questions() - share).max(0) * percent / 100;
        sample.extend(store.audit.questions_on(*day, skip, share).await?);
    }
    sample.retain(|(_, question)| !Question::is_command(question));
    Ok(sample)
}

/// Files that people sent aren't among the documents, and so aren't named.
async fn most_cited(store: &ConsoleStore, tallies: &BTreeMap<Date, Tally>) -> Result<Vec<CitedDocument>> {
    let answers = tallies
        .values()
        .flat_map(|tally| tally.cited.clone())
        .into_grouping_map()
        .sum();
    let mut documents = Vec::new();
    for (id, answers) in answers
        .into_iter()
        .sorted_by_key(|&(id, answers)| (Reverse(answers), id))
    {
        if documents.len() == MOST_DOCUMENTS {
            break;
        }
        documents.extend(store.documents.document(id).await?.map(|stored| CitedDocument {
            id,
            path: operator::place_of(&stored.document),
            source: stored.document.source,
            answers,
        }));
    }
    documents.sort_by(|a, b| b.answers.cmp(&a.answers).then(a.path.cmp(&b.path)));
    Ok(documents)
}

async fn desks(store: &ConsoleStore, config: &Config, period: Period) -> Result<Vec<DeskUse>> {
    let stored = store.tickets.tickets_opened_in(period.times()).await?;
    let tickets: Vec<_> = stored.into_iter().map(Ticket::read).try_collect()?;
    let by_desk = tickets
        .iter()
        .into_group_map_by(|ticket| ticket.desk_name(config).to_owned());
    let desk = |(desk, tickets): (String, Vec<&Ticket>)| {
        let answered = tickets
            .iter()
            .filter(|ticket| matches!(ticket.progress.state, TicketState::Answered { .. }));
        let waits = answered
            .clone()
            .filter_map(|ticket| Some(ticket.progress.closed_at?.duration_since(ticket.stored.opened_at)));
        let minutes = waits.map(|wait| (wait.as_mins(), 1)).into_grouping_map().sum();
        DeskUse {
            desk,
            tickets: tickets.len(),
            answered: answered.count(),
            open: tickets
                .iter()
                .filter(|ticket| !ticket.progress.state.is_closed())
                .count(),
            median_minutes_to_answer: percentile(&minutes.into_iter().collect(), 50),
        }
    };
    Ok(by_desk
        .into_iter()
        .map(desk)
        .sorted_by(|a, b| a.desk.cmp(&b.desk))
        .collect())
}
