//! Counts and listings for the operator.

use anyhow::{Context, Result};
use citewell_core::{
    document::ClassId,
    id::{DocumentId, LabelId},
    text,
};
use itertools::Itertools;
use jiff::Timestamp;
use sqlx::FromRow;
use strum::VariantArray;

use super::records::{DocumentState, StoredDocument, select_documents, stored_documents};
use crate::store::{Audit, Documents, time};

const DAY: i64 = 86_400_000;

/// More of a search's words than this are ignored.
const MAX_WORDS: usize = 16;

/// Empty fields match everything.
#[derive(Debug, Default)]
pub struct DocumentFilter {
    /// In any order.
    pub words: String,
    pub source: String,
    /// Matches the documents directly in this folder, and not those in its subfolders.
    pub folder: Option<String>,
    pub label: Option<LabelFilter>,
    /// `indexed`, `held`, or a reason for holding.
    pub state: String,
    pub class: Option<ClassId>,
}

#[derive(Debug)]
pub struct LabelFilter {
    /// Matches a document with any of these labels. An empty list matches documents with no label.
    pub labels: Vec<LabelId>,
    /// The held documents that match, whose labels the store doesn't list.
    pub held: Vec<DocumentId>,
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

/// How a question ended. Of a question's several replies, the one that is last in this list counts.
#[derive(Clone, Copy, Debug, PartialEq, strum::VariantArray)]
pub enum Ending {
    NoAnswer,
    Closest,
    Outage,
    /// The platform never said whether it was posted.
    Unconfirmed,
    Private,
    Room,
}

pub struct DayCount {
    /// Midnight, UTC.
    pub day: Timestamp,
    pub ending: Ending,
    pub questions: i64,
    pub total_millis: i64,
}

impl Documents {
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
        let rows: Vec<CountRow> = sqlx::query_as(select).fetch_all(&self.db.reader).await?;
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
        let words = filter
            .words
            .split_whitespace()
            .take(MAX_WORDS)
            .map(containing)
            .collect_vec();
        let has_words = (7..7 + words.len())
            .map(|place| format!("AND search_text LIKE ${place} ESCAPE '!'"))
            .join(" ");
        // Only GUIDs are written into the query.
        let has_label = filter
            .label
            .as_ref()
            .map_or_else(String::new, |LabelFilter { labels, held }| {
                let labels = labels.iter().join("','");
                format!(
                    "AND ((state = 'indexed' AND COALESCE(label, '') IN ('{labels}')) OR id IN ('{}'))",
                    held.iter().join("','")
                )
            });
        let select = format!(
            "SELECT record, state, class, revision, changed_at, grants_at FROM document
             WHERE state <> 'gone' AND $1 IN ('', source) AND (CAST($2 AS TEXT) IS NULL OR folder = $2)
                 AND ($3 IN ('', state) OR ($3 = 'held' AND state <> 'indexed')) AND ($4 IS NULL OR class = $4) {has_words} {has_label}
             ORDER BY path, source LIMIT $5 OFFSET $6"
        );
        let query = sqlx::query_as(sqlx::AssertSqlSafe(select))
            .bind(&filter.source)
            .bind(filter.folder.as_deref())
            .bind(&filter.state);
        let query = query.bind(filter.class.map(|class| class.0)).bind(limit).bind(skip);
        stored_documents(
            words
                .into_iter()
                .fold(query, |query, word| query.bind(word))
                .fetch_all(&self.db.reader)
                .await?,
        )
    }

    /// Those with this text in their path or title, deleted ones too.
    pub async fn documents_ever_like(&self, text: &str) -> Result<Vec<StoredDocument>> {
        let query =
            select_documents!("WHERE search_text LIKE $1 ESCAPE '!' ORDER BY path, source").bind(containing(text));
        stored_documents(query.fetch_all(&self.db.reader).await?)
    }

    /// The folders that have both labelled and unlabelled documents.
    pub async fn partly_labelled_folders(&self, limit: i64) -> Result<Vec<FolderCount>> {
        let select = "SELECT source, folder, COUNT(*) - COUNT(label) AS unlabelled, COUNT(label) AS labelled
                      FROM document WHERE state = 'indexed'
                      GROUP BY source, folder HAVING COUNT(label) > 0 AND COUNT(label) < COUNT(*) ORDER BY 4 DESC LIMIT $1";
        Ok(sqlx::query_as(select).bind(limit).fetch_all(&self.db.reader).await?)
    }

    /// Documents with a grant to someone whom SharePoint didn't spell out.
    pub async fn with_unresolved_grants(&self) -> Result<Vec<StoredDocument>> {
        stored_documents(
            select_documents!("WHERE unresolved = 1 AND state <> 'gone' LIMIT 20000")
                .fetch_all(&self.db.reader)
                .await?,
        )
    }
}

impl Audit {
    pub async fn day_counts(&self, since: Timestamp) -> Result<Vec<DayCount>> {
        // The numbers are indexes in `Ending`. An answer that was posted again with a new label had no question.
        let select = "SELECT CAST(ending AS BIGINT), COUNT(*), CAST(SUM(millis) AS BIGINT) FROM (
                SELECT MAX(millis) AS millis, MAX(CASE
                    WHEN outcome = 'none' THEN 0 WHEN outcome = 'closest' THEN 1 WHEN outcome = 'outage' THEN 2
                    WHEN message IS NULL AND activity IS NOT NULL THEN 3 WHEN outcome = 'private' THEN 4 ELSE 5 END) AS ending
                FROM audit WHERE sent_at >= $1 AND sent_at < $2 AND outcome IN ('none', 'closest', 'outage', 'private', 'room')
                    AND (activity IS NOT NULL OR (asker IS NOT NULL AND audience IS NULL))
                GROUP BY SUBSTR(id, 1, 32)) turns
            GROUP BY ending";
        let mut counts = Vec::new();
        for day in (since.as_millisecond() / DAY..=crate::store::now() / DAY).map(|day| day * DAY) {
            let rows: Vec<(i64, i64, i64)> = sqlx::query_as(select)
                .bind(day)
                .bind(day + DAY)
                .fetch_all(&self.db.reader)
                .await?;
            for (index, questions, total_millis) in rows {
                let ending = *Ending::VARIANTS
                    .get(usize::try_from(index)?)
                    .context("a question has no known ending")?;
                counts.push(DayCount {
                    day: time(day),
                    ending,
                    questions,
                    total_millis,
                });
            }
        }
        Ok(counts)
    }
}

/// A pattern for `LIKE`, with `!` as its escape.
fn containing(text: &str) -> String {
    format!(
        "%{}%",
        text::fold(&text::tidy(text))
            .replace('!', "!!")
            .replace('%', "!%")
            .replace('_', "!_")
    )
}
