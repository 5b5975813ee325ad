//! The audit summed by day. The sums of a day that is over are kept, so that a long period is quick to report.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap, HashSet},
};

use anyhow::Result;
use citewell_core::id::{DocumentId, UserId};
use itertools::Itertools;
use jiff::{SignedDuration, Timestamp, ToSpan, civil::Date};
use serde::{Deserialize, Serialize};
use sqlx::{AssertSqlSafe, FromRow};

use super::record::Outcome;
use crate::store::{Audit, day_of, json, midnight, parsed, time, today};

/// A day's last turns may still be sending for a while after it.
const SETTLES_IN: SignedDuration = SignedDuration::from_hours(1);
const DOCUMENTS_KEPT: usize = 1000;
/// The replies to questions between two times. An answer that was posted again with a new label had no question,
/// and the reply to a file that came alone has an empty one.
const REPLIES: &str = "sent_at >= $1 AND sent_at < $2 AND outcome IN ('none', 'closest', 'outage', 'private', 'room')
                       AND (activity IS NOT NULL OR (asker IS NOT NULL AND audience IS NULL))
                       AND (question IS NULL OR question <> '')";

/// How a question ended. Of a question's several replies, the one that is last in this list counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Ending {
    NoAnswer,
    Closest,
    Outage,
    /// The platform never said whether it was posted.
    Unconfirmed,
    Private,
    Room,
}

/// One day's questions.
#[derive(Default, Serialize, Deserialize)]
pub struct Tally {
    endings: BTreeMap<Ending, i64>,
    pub total_millis: i64,
    /// How many questions took each number of milliseconds, to two digits.
    pub waits: BTreeMap<i64, i64>,
    /// Each asker's id folded to 64 bits, which is enough to count them by.
    pub people: HashSet<u64>,
    /// The most cited documents, each with the number of its answers.
    pub cited: Vec<(DocumentId, i64)>,
}

#[derive(FromRow)]
struct ReplyRow {
    id: String,
    outcome: String,
    millis: i64,
    asker: Option<String>,
    is_unconfirmed: i64,
    record: String,
}

impl ReplyRow {
    fn ending(&self) -> Ending {
        match self.outcome.parse() {
            Ok(Outcome::Closest) => Ending::Closest,
            Ok(Outcome::Outage) => Ending::Outage,
            Ok(Outcome::Private | Outcome::Room) if self.is_unconfirmed == 1 => Ending::Unconfirmed,
            Ok(Outcome::Private) => Ending::Private,
            Ok(Outcome::Room) => Ending::Room,
            _ => Ending::NoAnswer,
        }
    }

    fn cited(&self) -> Result<Vec<DocumentId>> {
        #[derive(Deserialize)]
        struct Record {
            documents: Vec<Cited>,
        }
        #[derive(Deserialize)]
        struct Cited {
            document: DocumentId,
        }
        let documents = parsed::<Record>(&self.record)?.documents;
        Ok(documents.into_iter().map(|cited| cited.document).collect())
    }
}

impl Tally {
    pub fn count(&self, endings: &[Ending]) -> i64 {
        endings.iter().filter_map(|ending| self.endings.get(ending)).sum()
    }

    pub fn questions(&self) -> i64 {
        self.endings.values().sum()
    }

    fn of(mut replies: Vec<ReplyRow>) -> Result<Self> {
        let mut tally = Self::default();
        let mut cited = HashMap::<DocumentId, i64>::new();
        replies.sort_by(|a, b| a.id.cmp(&b.id));
        for turn in replies.chunk_by(|a, b| a.id.get(..32) == b.id.get(..32)) {
            let Some(ending) = turn.iter().map(ReplyRow::ending).max() else {
                continue;
            };
            let millis = turn.iter().map(|reply| reply.millis).max().unwrap_or(0);
            let step = 10_i64.pow(millis.max(1).ilog10().saturating_sub(1));
            *tally.endings.entry(ending).or_default() += 1;
            *tally.waits.entry((millis + step / 2) / step * step).or_default() += 1;
            tally.total_millis += millis;
            let askers = turn
                .iter()
                .filter_map(|reply| reply.asker.as_ref()?.parse::<UserId>().ok());
            tally
                .people
                .extend(askers.map(|id| id.0.as_u64_pair()).map(|(high, low)| high ^ low));
            let answers = turn.iter().filter(|reply| reply.ending() >= Ending::Unconfirmed);
            let documents: Vec<_> = answers.map(ReplyRow::cited).flatten_ok().try_collect()?;
            for document in documents.into_iter().unique() {
                *cited.entry(document).or_default() += 1;
            }
        }
        tally.cited = cited
            .into_iter()
            .k_smallest_by_key(DOCUMENTS_KEPT, |&(id, count)| (Reverse(count), id))
            .collect();
        Ok(tally)
    }
}

impl Audit {
    /// The day of the oldest entry.
    pub async fn first_day(&self) -> Result<Option<Date>> {
        let select = sqlx::query_scalar("SELECT sent_at FROM audit ORDER BY sent_at LIMIT 1");
        Ok(select.fetch_optional(&self.db.reader).await?.map(time).map(day_of))
    }

    /// Each day from `first` to `last` on which something was asked.
    pub async fn tallies(&self, first: Date, last: Date) -> Result<BTreeMap<Date, Tally>> {
        let first = first.max(self.first_day().await?.unwrap_or(Date::MAX));
        let select = sqlx::query_as("SELECT day, record FROM usage_day WHERE day >= $1 AND day <= $2");
        let select = select.bind(first.to_string()).bind(last.to_string());
        let kept: Vec<(String, String)> = select.fetch_all(&self.db.reader).await?;
        let mut tallies = BTreeMap::<Date, Tally>::new();
        for (day, record) in kept {
            tallies.insert(day.parse()?, parsed(&record)?);
        }
        for day in first.series(1.day()).take_while(|day| *day <= last.min(today())) {
            if !tallies.contains_key(&day)
                && let Some(tally) = self.tally(day).await?
            {
                tallies.insert(day, tally);
            }
        }
        Ok(tallies)
    }

    /// Keeps the sums of the latest day that is over and has none. Says whether there was one.
    pub async fn tally_a_past_day(&self) -> Result<bool> {
        let first = self.first_day().await?.unwrap_or(Date::MAX);
        let kept: Vec<String> = sqlx::query_scalar("SELECT day FROM usage_day")
            .fetch_all(&self.db.reader)
            .await?;
        let kept: HashSet<_> = kept.into_iter().collect();
        let over = day_of(Timestamp::now() - SETTLES_IN).series(-1.day()).skip(1);
        for day in over.take_while(|day| *day >= first) {
            if !kept.contains(&day.to_string()) && self.tally(day).await?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    async fn tally(&self, day: Date) -> Result<Option<Tally>> {
        let end = midnight(day.tomorrow()?);
        let select = format!(
            "SELECT id, outcome, millis, asker, record,
                 CAST(CASE WHEN message IS NULL AND activity IS NOT NULL THEN 1 ELSE 0 END AS BIGINT) AS is_unconfirmed
             FROM audit WHERE {REPLIES}"
        );
        let select = sqlx::query_as(AssertSqlSafe(select)).bind(midnight(day).as_millisecond());
        let replies = select.bind(end.as_millisecond()).fetch_all(&self.db.reader).await?;
        if replies.is_empty() {
            return Ok(None);
        }
        let tally = Tally::of(replies)?;
        if end + SETTLES_IN < Timestamp::now() {
            let insert = sqlx::query("INSERT INTO usage_day VALUES ($1, $2) ON CONFLICT DO NOTHING");
            insert
                .bind(day.to_string())
                .bind(json(&tally)?)
                .execute(&self.db.writer)
                .await?;
        }
        Ok(Some(tally))
    }

    /// Some of a day's questions, each with its asker, from after its first `skip` entries.
    pub async fn questions_on(&self, day: Date, skip: i64, limit: i64) -> Result<Vec<(UserId, String)>> {
        let select = format!(
            "SELECT id, asker, question FROM audit WHERE {REPLIES} AND asker IS NOT NULL AND question IS NOT NULL ORDER BY sent_at LIMIT $3"
        );
        let start =
            sqlx::query_scalar("SELECT sent_at FROM audit WHERE sent_at >= $1 ORDER BY sent_at LIMIT 1 OFFSET $2");
        let start = start.bind(midnight(day).as_millisecond()).bind(skip);
        let start: Option<i64> = start.fetch_optional(&self.db.reader).await?;
        let select = sqlx::query_as(AssertSqlSafe(select)).bind(start.unwrap_or(i64::MAX));
        let select = select.bind(midnight(day.tomorrow()?).as_millisecond()).bind(limit);
        let rows: Vec<(String, String, String)> = select.fetch_all(&self.db.reader).await?;
        let turns = rows.into_iter().unique_by(|(id, ..)| id.get(..32).map(String::from));
        turns
            .map(|(_, asker, question)| Ok((asker.parse()?, question)))
            .collect()
    }
}
