//! Counts and listings for the operator.

use anyhow::Result;
use jiff::Timestamp;
use sqlx::FromRow;

use super::{
    DocumentState, Outcome, Store, StoredDocument,
    documents::{select_documents, stored_documents},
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
pub struct DocumentCount {
    pub source: String,
    pub state: DocumentState,
    pub label: Option<LabelId>,
    pub documents: i64,
}

impl DocumentCount {
    pub fn is_indexed(&self) -> bool {
        self.state == DocumentState::Indexed
    }

    pub fn sum(document_counts: &[Self], wanted: impl Fn(&Self) -> bool) -> i64 {
        document_counts
            .iter()
            .filter(|count_row| wanted(count_row))
            .map(|count_row| count_row.documents)
            .sum()
    }
}

#[derive(FromRow)]
pub struct FolderCount {
    pub source: String,
    pub folder: String,
    pub unlabelled: i64,
    pub labelled: i64,
}

pub struct DayCount {
    /// Midnight, UTC.
    pub day: Timestamp,
    pub outcome: Outcome,
    pub replies: i64,
    pub total_millis: i64,
}

impl Store {
    pub async fn document_counts(&self) -> Result<Vec<DocumentCount>> {
        #[derive(FromRow)]
        struct CountRow {
            source: String,
            state: String,
            label: Option<String>,
            documents: i64,
        }
        let select = "SELECT source, state, label, COUNT(*) AS documents FROM document WHERE state <> 'gone'
                      GROUP BY state, source, label";
        let rows: Vec<CountRow> = sqlx::query_as(select).fetch_all(&self.reader).await?;
        let count_row = |CountRow {
                             source,
                             state,
                             label,
                             documents,
                         }| {
            Ok(DocumentCount {
                source,
                state: DocumentState::named(&state)?,
                label: label.and_then(|label| label.parse().ok()),
                documents,
            })
        };
        rows.into_iter().map(count_row).collect()
    }

    pub async fn find_documents(&self, filter: &DocumentFilter, skip: i64, limit: i64) -> Result<Vec<StoredDocument>> {
        let words = text::fold(&text::tidy(&filter.words))
            .replace('!', "!!")
            .replace('%', "!%")
            .replace('_', "!_");
        let query = select_documents!(
            "WHERE state <> 'gone' AND search_text LIKE $1 ESCAPE '!' AND $2 IN ('', source)
             AND ($3 IN ('', label) OR ($3 = 'none' AND label IS NULL AND state = 'indexed'))
             AND ($4 IN ('', state) OR ($4 = 'held' AND state <> 'indexed')) AND ($5 IS NULL OR class = $5)
             ORDER BY path LIMIT $6 OFFSET $7"
        );
        let query = query
            .bind(format!("%{}%", words.replace(' ', "%")))
            .bind(&filter.source)
            .bind(&filter.label);
        let query = query
            .bind(&filter.state)
            .bind(filter.class.map(|class| class.0))
            .bind(limit)
            .bind(skip);
        stored_documents(query.fetch_all(&self.reader).await?)
    }

    /// The folders that have both labelled and unlabelled documents.
    pub async fn partly_labelled_folders(&self, limit: i64) -> Result<Vec<FolderCount>> {
        let select = "SELECT source, folder, COUNT(*) - COUNT(label) AS unlabelled, COUNT(label) AS labelled
                      FROM document WHERE state = 'indexed'
                      GROUP BY source, folder HAVING COUNT(label) > 0 AND COUNT(label) < COUNT(*) ORDER BY 4 DESC LIMIT $1";
        Ok(sqlx::query_as(select).bind(limit).fetch_all(&self.reader).await?)
    }

    /// Documents with a grant to someone whom SharePoint didn't spell out.
    pub async fn with_unresolved_grants(&self) -> Result<Vec<StoredDocument>> {
        stored_documents(
            select_documents!("WHERE unresolved = 1 AND state <> 'gone' LIMIT 20000")
                .fetch_all(&self.reader)
                .await?,
        )
    }

    pub async fn day_counts(&self, since: Timestamp) -> Result<Vec<DayCount>> {
        #[derive(FromRow)]
        struct OutcomeRow {
            outcome: String,
            replies: i64,
            total_millis: i64,
        }
        let select = "SELECT outcome, COUNT(*) AS replies, CAST(SUM(millis) AS BIGINT) AS total_millis FROM audit
                      WHERE sent_at >= $1 AND sent_at < $2 GROUP BY outcome";
        let mut counts = Vec::new();
        for day in (since.as_millisecond() / DAY..=super::now() / DAY).map(|day| day * DAY) {
            let rows: Vec<OutcomeRow> = sqlx::query_as(select)
                .bind(day)
                .bind(day + DAY)
                .fetch_all(&self.reader)
                .await?;
            counts.extend(rows.into_iter().filter_map(
                |OutcomeRow {
                     outcome,
                     replies,
                     total_millis,
                 }| {
                    Some(DayCount {
                        day: time(day),
                        outcome: outcome.parse().ok()?,
                        replies,
                        total_millis,
                    })
                },
            ));
        }
        Ok(counts)
    }
}
