//! Counts and listings for the operator.

use anyhow::Result;
use jiff::Timestamp;

use super::{
    Filed, Outcome, Store,
    documents::{filed, select_filed},
    time,
};
use crate::{document::ClassId, id::LabelId, text};

const DAY: i64 = 86_400_000;

/// Empty fields match everything.
#[derive(Debug, Default, serde::Deserialize)]
#[serde(default)]
pub struct DocumentFilter {
    pub words: String,
    pub source: String,
    /// A label's id, or `none`.
    pub label: String,
    /// `indexed`, `held`, or a reason for holding.
    pub state: String,
    pub class: Option<ClassId>,
}

/// How many documents of a source are in one state with one label.
pub struct Tally {
    pub source: String,
    pub state: String,
    pub label: Option<LabelId>,
    pub documents: i64,
}

impl Tally {
    pub fn is_indexed(&self) -> bool {
        self.state == "indexed"
    }

    pub fn sum(tallies: &[Self], wanted: impl Fn(&Self) -> bool) -> i64 {
        tallies.iter().filter(|tally| wanted(tally)).map(|tally| tally.documents).sum()
    }
}

pub struct DayCount {
    /// Midnight, UTC.
    pub day: Timestamp,
    pub outcome: Outcome,
    pub replies: i64,
    pub total_millis: i64,
}

impl Store {
    pub async fn tallies(&self) -> Result<Vec<Tally>> {
        let select =
            "SELECT source, state, label, COUNT(*) FROM document WHERE state <> 'gone' GROUP BY state, source, label";
        let rows: Vec<(String, String, Option<String>, i64)> = sqlx::query_as(select).fetch_all(&self.reader).await?;
        let tally = |(source, state, label, documents): (_, _, Option<String>, _)| Tally {
            source,
            state,
            label: label.and_then(|label| label.parse().ok()),
            documents,
        };
        Ok(rows.into_iter().map(tally).collect())
    }

    pub async fn find_documents(&self, filter: &DocumentFilter, skip: i64, limit: i64) -> Result<Vec<Filed>> {
        let words = text::fold(&text::tidy(&filter.words)).replace('!', "!!").replace('%', "!%").replace('_', "!_");
        let query = select_filed!(
            "WHERE state <> 'gone' AND search_text LIKE $1 ESCAPE '!' AND $2 IN ('', source)
             AND ($3 IN ('', label) OR ($3 = 'none' AND label IS NULL AND state = 'indexed'))
             AND ($4 IN ('', state) OR ($4 = 'held' AND state <> 'indexed')) AND ($5 IS NULL OR class = $5)
             ORDER BY path LIMIT $6 OFFSET $7"
        );
        let query = query.bind(format!("%{}%", words.replace(' ', "%"))).bind(&filter.source).bind(&filter.label);
        let query = query.bind(&filter.state).bind(filter.class.map(|class| class.0)).bind(limit).bind(skip);
        filed(query.fetch_all(&self.reader).await?)
    }

    /// Source, folder, and how many of its documents are unlabelled and labelled, where there are both.
    pub async fn partly_labelled_folders(&self, limit: i64) -> Result<Vec<(String, String, i64, i64)>> {
        let select = "SELECT source, folder, COUNT(*) - COUNT(label), COUNT(label) FROM document WHERE state = 'indexed'
                      GROUP BY source, folder HAVING COUNT(label) > 0 AND COUNT(label) < COUNT(*) ORDER BY 4 DESC LIMIT $1";
        Ok(sqlx::query_as(select).bind(limit).fetch_all(&self.reader).await?)
    }

    /// Documents with a grant to someone whom SharePoint didn't spell out.
    pub async fn with_unresolved_grants(&self) -> Result<Vec<Filed>> {
        filed(select_filed!("WHERE unresolved = 1 AND state <> 'gone' LIMIT 20000").fetch_all(&self.reader).await?)
    }

    pub async fn day_counts(&self, since: Timestamp) -> Result<Vec<DayCount>> {
        let select = "SELECT outcome, COUNT(*), CAST(SUM(millis) AS BIGINT) FROM delivery
                      WHERE sent_at >= $1 AND sent_at < $2 GROUP BY outcome";
        let mut counts = Vec::new();
        for day in (since.as_millisecond() / DAY..=super::now() / DAY).map(|day| day * DAY) {
            let rows: Vec<(String, i64, i64)> =
                sqlx::query_as(select).bind(day).bind(day + DAY).fetch_all(&self.reader).await?;
            counts.extend(rows.into_iter().filter_map(|(outcome, replies, total_millis)| {
                Some(DayCount { day: time(day), outcome: Outcome::named(&outcome)?, replies, total_millis })
            }));
        }
        Ok(counts)
    }

    /// The latest questions that got no answer, or only closest passages, each with its asker.
    pub async fn unanswered(&self, limit: i64) -> Result<Vec<(String, Option<String>)>> {
        let select =
            "SELECT question, asker FROM delivery WHERE outcome IN ('none', 'closest') AND question IS NOT NULL
                      ORDER BY id DESC LIMIT $1";
        Ok(sqlx::query_as(select).bind(limit).fetch_all(&self.reader).await?)
    }
}
