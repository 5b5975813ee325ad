//! Pairs of statements that give different figures for the same thing.

use anyhow::Result;
use citewell_core::id::{DocumentId, Fingerprint};
use serde::{Deserialize, Serialize};

use crate::store::{Documents, Examinations, Findings, json, parsed};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Contradiction {
    /// In the order of their documents' ids.
    pub sides: [Side; 2],
    /// They may be about different things: an editor sees the pair, and a reply doesn't.
    #[serde(default)]
    pub is_doubtful: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Side {
    pub document: DocumentId,
    pub version: Fingerprint,
    pub sentence: String,
    pub heading: Option<String>,
    pub page: Option<u32>,
}

impl Contradiction {
    pub fn new(mut sides: [Side; 2], is_doubtful: bool) -> Self {
        sides.sort_by_key(|side| side.document);
        Self { sides, is_doubtful }
    }

    /// It outlasts any edit that leaves both sentences as they are.
    fn id(&self) -> Fingerprint {
        let sides = self
            .sides
            .iter()
            .map(|side| format!("{}\n{}\n", side.document, side.sentence));
        Fingerprint::of(sides.collect::<String>())
    }
}

impl Examinations {
    /// The documents whose statements have yet to be compared with the others'.
    pub async fn uncompared(&self) -> Result<Vec<DocumentId>> {
        let select = "SELECT document FROM document_health WHERE is_compared = 0 LIMIT 8";
        let ids: Vec<String> = sqlx::query_scalar(select).fetch_all(&self.db.reader).await?;
        ids.iter().map(|id| Ok(id.parse()?)).collect()
    }

    pub async fn note_compared(&self, document: DocumentId, found: &[Contradiction]) -> Result<()> {
        let mut transaction = self.db.begin().await?;
        for contradiction in found {
            let [one, other] = &contradiction.sides;
            sqlx::query("INSERT INTO contradiction VALUES ($1, $2, $3, $4) ON CONFLICT (id) DO UPDATE SET record = $4")
                .bind(contradiction.id().as_str())
                .bind(one.document.to_string())
                .bind(other.document.to_string())
                .bind(json(contradiction)?)
                .execute(&mut *transaction)
                .await?;
        }
        sqlx::query("UPDATE document_health SET is_compared = 1 WHERE document = $1")
            .bind(document.to_string())
            .execute(&mut *transaction)
            .await?;
        Ok(transaction.commit().await?)
    }
}

impl Documents {
    /// Those that nobody has dismissed.
    pub async fn contradictions_of(&self, document: DocumentId) -> Result<Vec<Contradiction>> {
        let select = "SELECT record FROM contradiction WHERE (one = $1 OR other = $1)
                      AND NOT EXISTS (SELECT 1 FROM dismissal WHERE dismissal.id = 'contradictions ' || contradiction.id)
                      ORDER BY id";
        let select = sqlx::query_scalar::<_, String>(select).bind(document.to_string());
        let records = select.fetch_all(&self.db.reader).await?;
        records.iter().map(|record| parsed(record)).collect()
    }
}

impl Findings {
    pub async fn contradiction(&self, id: &str) -> Result<Option<Contradiction>> {
        let select = sqlx::query_scalar::<_, String>("SELECT record FROM contradiction WHERE id = $1").bind(id);
        let record = select.fetch_optional(&self.db.reader).await?;
        record.as_deref().map(parsed).transpose()
    }
}
