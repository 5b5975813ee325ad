//! Counts and listings for the operator.

use anyhow::Result;
use citewell_core::{
    document::{ClassId, Status},
    id::{DocumentId, LabelId},
    text,
};
use itertools::Itertools;
use jiff::civil::Date;
use sqlx::FromRow;

use super::records::{DocumentState, StoredDocument, select_documents, stored_documents};
use crate::store::Documents;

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
    pub status: Option<Status>,
    /// The first and the last day that it may be dated.
    pub since: Option<Date>,
    pub until: Option<Date>,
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
        // Only GUIDs, dates and the names of statuses are written into the query.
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
        let conditions = [
            filter.status.map(|status| format!("status = '{}'", status.name())),
            filter.since.map(|day| format!("dated >= '{day}'")),
            filter.until.map(|day| format!("dated > '' AND dated <= '{day}'")),
        ];
        let has_condition = match conditions.into_iter().flatten().join(" AND ").as_str() {
            "" => String::new(),
            all => format!("AND EXISTS (SELECT 1 FROM document_health WHERE document = document.id AND {all})"),
        };
        let select = format!(
            "SELECT record, state, class, revision, changed_at, grants_at FROM document
             WHERE state <> 'gone' AND $1 IN ('', source) AND (CAST($2 AS TEXT) IS NULL OR folder = $2)
                 AND ($3 IN ('', state) OR ($3 = 'held' AND state <> 'indexed')) AND ($4 IS NULL OR class = $4) {has_words} {has_label} {has_condition}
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
