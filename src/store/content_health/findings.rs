//! The lists of what is wrong with the documents, the most cited first.

use std::fmt;

use anyhow::Result;
use citewell_core::{document::ClassId, id::DocumentId};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use sqlx::{AssertSqlSafe, FromRow};

use crate::store::{Findings, today};

/// A group of duplicates lists no more copies than this.
const MOST_COPIES: i64 = 200;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, strum::Display, strum::VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum FindingKind {
    Contradictions,
    Stale,
    Duplicates,
    Unread,
}

impl FindingKind {
    pub fn heading(self) -> &'static str {
        match self {
            Self::Contradictions => "Contradictions",
            Self::Stale => "Stale documents",
            Self::Duplicates => "Duplicates",
            Self::Unread => "Not read",
        }
    }
}

/// It changes with the text that the finding is about, so a dismissal lasts until then.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct FindingId(String);

impl fmt::Display for FindingId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}

#[derive(Clone, Copy)]
pub struct FindingQuery<'a> {
    pub kind: FindingKind,
    pub is_dismissed: bool,
    /// Only the indexed documents in these classes count. Absent for all.
    pub classes: Option<&'a [ClassId]>,
}

#[derive(FromRow)]
pub struct ListedFinding {
    #[sqlx(try_from = "String")]
    pub id: FindingId,
    /// A document's id, the fingerprint of the duplicates' text, or a contradiction's id.
    pub subject: String,
    pub citations: i64,
}

impl TryFrom<String> for FindingId {
    type Error = &'static str;

    fn try_from(id: String) -> Result<Self, Self::Error> {
        let is_valid = id.len() <= 100 && id.chars().all(|c| c.is_ascii_alphanumeric() || " -".contains(c));
        is_valid.then_some(Self(id)).ok_or("it is not the id of a finding")
    }
}

impl FindingQuery<'_> {
    /// The condition that a row of `document` is one that counts. Only numbers are written into it.
    fn counts(&self, row: &str) -> String {
        match self.classes {
            Some(classes) => format!(
                "{row}.class IN (-1{})",
                classes.iter().map(|class| format!(", {}", class.0)).join("")
            ),
            None => format!("{row}.class IS NOT NULL"),
        }
    }

    /// Each finding's `subject`, the `text` that it lasts for, its `citations`, and a `name` to order it by.
    fn select(&self) -> String {
        let cited = |row: &str| format!("(SELECT COUNT(*) FROM audit_source WHERE audit_source.document = {row}.id)");
        let (counts, citations) = (self.counts("d"), cited("d"));
        let examined = "document_health h JOIN document d ON d.id = h.document";
        match self.kind {
            FindingKind::Contradictions => format!(
                "SELECT c.id AS subject, '' AS text, {citations} + {} AS citations, d.path AS name
                 FROM contradiction c JOIN document d ON d.id = c.one JOIN document e ON e.id = c.other WHERE {counts} AND {}",
                cited("e"),
                self.counts("e")
            ),
            FindingKind::Stale => format!(
                "SELECT d.id AS subject, ' ' || h.text AS text, {citations} AS citations, d.path AS name FROM {examined}
                 WHERE (h.status = 'superseded' OR (h.status = 'current' AND h.review_by > '' AND h.review_by < '{}')) AND {counts}",
                today()
            ),
            FindingKind::Duplicates => format!(
                "SELECT h.text AS subject, '' AS text, CAST(SUM({citations}) AS BIGINT) AS citations, MIN(d.path) AS name FROM {examined}
                 WHERE h.text IN (SELECT text FROM document_health GROUP BY text HAVING COUNT(*) > 1) AND {counts}
                 GROUP BY h.text HAVING COUNT(*) > 1"
            ),
            FindingKind::Unread => format!(
                "SELECT d.id AS subject, ' ' || d.version AS text, {citations} AS citations, d.path AS name FROM {examined}
                 WHERE h.is_partly_read = 1 AND {counts}
                 UNION ALL SELECT d.id, ' ' || d.version, {citations}, d.path FROM document d
                 WHERE d.state IN ('encrypted', 'unreadable', 'no_text', 'too_large')"
            ),
        }
    }
}

impl Findings {
    /// Held documents have no class, and are listed whoever may know of them.
    pub async fn list(&self, query: FindingQuery<'_>, limit: i64) -> Result<Vec<ListedFinding>> {
        let id = format!("'{} ' || f.subject || f.text", query.kind);
        let select = format!(
            "SELECT {id} AS id, subject, citations FROM ({}) f WHERE {} EXISTS (SELECT 1 FROM dismissal WHERE dismissal.id = {id})
             ORDER BY citations DESC, name, subject LIMIT $1",
            query.select(),
            if query.is_dismissed { "" } else { "NOT" },
        );
        let select = sqlx::query_as(AssertSqlSafe(select)).bind(limit);
        Ok(select.fetch_all(&self.db.reader).await?)
    }

    /// The documents that have the text with this fingerprint.
    pub async fn copies(&self, query: FindingQuery<'_>, text: &str) -> Result<Vec<DocumentId>> {
        let select = format!(
            "SELECT d.id FROM document_health h JOIN document d ON d.id = h.document WHERE h.text = $1 AND {}
             ORDER BY d.path, d.source LIMIT {MOST_COPIES}",
            query.counts("d")
        );
        let select = sqlx::query_scalar::<_, String>(AssertSqlSafe(select)).bind(text);
        let ids = select.fetch_all(&self.db.reader).await?;
        ids.iter().map(|id| Ok(id.parse()?)).collect()
    }

    pub async fn set_dismissed(&self, id: &FindingId, is_dismissed: bool) -> Result<()> {
        let statement = if is_dismissed {
            "INSERT INTO dismissal VALUES ($1) ON CONFLICT DO NOTHING"
        } else {
            "DELETE FROM dismissal WHERE id = $1"
        };
        sqlx::query(statement).bind(&id.0).execute(&self.db.writer).await?;
        Ok(())
    }
}
