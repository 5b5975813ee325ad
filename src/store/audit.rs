//! The audit: who was shown what, and why.

use anyhow::{Context, Result};
use itertools::Itertools;
use jiff::Timestamp;
use serde::Serialize;
use sqlx::{AnyConnection, FromRow};

use super::{AudienceRecord, EntryId, Front, NewEntry, Outcome, Part, Record, Store, json, now, parsed, time};
use crate::id::{DocumentId, LabelId, TurnId, UserId};

const PAGE: usize = 1000;

#[derive(Clone, Debug, Default)]
pub struct AuditFilter {
    /// Any of these; none for no filter.
    pub documents: Vec<DocumentId>,
    /// Asked, or could see it.
    pub person: Option<UserId>,
    pub label: Option<LabelId>,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    /// Continues a listing that ended with this id.
    pub before: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct AuditEntry {
    pub id: EntryId,
    pub at: Timestamp,
    pub outcome: Outcome,
    pub asker: Option<UserId>,
    pub question: Option<String>,
    pub conversation: Option<String>,
    pub message_id: Option<String>,
    /// False when Teams never said whether the message was posted.
    pub confirmed: bool,
    pub audience: AudienceRecord,
    pub joined_later: Option<AudienceRecord>,
    #[serde(flatten)]
    pub record: Record,
}

#[derive(FromRow)]
struct EntryRow {
    id: String,
    sent_at: i64,
    outcome: String,
    asker: Option<String>,
    question: Option<String>,
    conversation: Option<String>,
    message: Option<String>,
    first_audience: Option<String>,
    later_audience: Option<String>,
    record: String,
}

pub(super) async fn insert(connection: &mut AnyConnection, entry: &NewEntry) -> Result<()> {
    let audience = match &entry.audience {
        Some(audience) => Some(audience.save(connection).await?),
        None => None,
    };
    let insert = "INSERT INTO audit (id, sent_at, outcome, millis, asker, question, activity, conversation, message, audience, record)
                  VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)";
    sqlx::query(insert)
        .bind(&entry.id.0)
        .bind(now())
        .bind(entry.outcome.as_ref())
        .bind(i64::try_from(entry.took.as_millis())?)
        .bind(entry.asker.map(|asker| asker.to_string()))
        .bind(entry.question.as_deref())
        .bind(entry.activity.as_deref())
        .bind(entry.conversation.as_deref())
        .bind(entry.message.as_deref())
        .bind(audience)
        .bind(json(&entry.record)?)
        .execute(&mut *connection)
        .await?;
    for source in &entry.record.documents {
        sqlx::query("INSERT INTO audit_source (document, entry, label) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING")
            .bind(source.document.to_string())
            .bind(&entry.id.0)
            .bind(source.label_id.map(|label| label.to_string()))
            .execute(&mut *connection)
            .await?;
    }
    Ok(())
}

impl Store {
    pub async fn record(&self, entry: &NewEntry) -> Result<()> {
        self.within_time_limit(async {
            let mut transaction = self.begin().await?;
            insert(&mut transaction, entry).await?;
            Ok(transaction.commit().await?)
        })
        .await
    }

    /// The room got the notice, and the asker then got an answer.
    pub async fn note_referred(&self, turn: TurnId) -> Result<()> {
        let update = "UPDATE audit SET outcome = $1 WHERE outcome = $2 AND id IN (SELECT id FROM send WHERE turn = $3 AND part = $4)";
        sqlx::query(update)
            .bind(Outcome::Referred.as_ref())
            .bind(Outcome::NoAnswer.as_ref())
            .bind(turn.to_string())
            .bind(Part::Reply.as_ref())
            .execute(&self.writer)
            .await?;
        Ok(())
    }

    /// Newest first.
    pub async fn audit(&self, filter: &AuditFilter, limit: usize) -> Result<Vec<AuditEntry>> {
        // Only ids, which are GUIDs by type, are written into the query.
        let mut conditions = vec!["d.id >= $1 AND d.id < $2".to_owned()];
        let sourced = |condition: String| format!("d.id IN (SELECT entry FROM audit_source WHERE {condition})");
        if !filter.documents.is_empty() {
            conditions.push(sourced(format!(
                "document IN ('{}')",
                filter.documents.iter().join("','")
            )));
        }
        conditions.extend(filter.person.map(|person| {
            let rooms = format!("(SELECT audience FROM audience_member WHERE person IN ('{person}', '*'))");
            format!(
                "d.id IN (SELECT id FROM audit WHERE asker = '{person}' UNION ALL SELECT id FROM audit
                 WHERE audience IN {rooms} UNION ALL SELECT id FROM audit WHERE joiners IN {rooms})"
            )
        }));
        if let Some(label) = filter.label {
            // A rare label is quickest found from its own rows, and a common one by walking back through the audit.
            let probe =
                sqlx::query("SELECT 1 FROM audit_source WHERE label = $1 LIMIT 1 OFFSET 20000").bind(label.to_string());
            conditions.push(match probe.fetch_optional(&self.reader).await? {
                None => sourced(format!("label = '{label}'")),
                Some(_) => {
                    format!("(SELECT 1 FROM audit_source WHERE label = '{label}' AND entry = d.id LIMIT 1) = 1")
                }
            });
        }
        let select = format!(
            "SELECT d.id, sent_at, outcome, asker, question, conversation, message, first.record AS first_audience,
                    later.record AS later_audience, d.record
             FROM audit d LEFT JOIN audience first ON first.id = d.audience LEFT JOIN audience later ON later.id = d.joiners
             WHERE {} ORDER BY d.id DESC LIMIT {limit}",
            conditions.join(" AND ")
        );
        let bound = |time: Timestamp| TurnId::first_at(time).to_string();
        let end = bound(filter.until.unwrap_or(Timestamp::MAX));
        let query = sqlx::query_as::<_, EntryRow>(sqlx::AssertSqlSafe(select))
            .bind(bound(filter.since.unwrap_or_default()))
            .bind(filter.before.clone().map_or(end.clone(), |before| before.min(end)));
        query.fetch_all(&self.reader).await?.into_iter().map(entry).collect()
    }

    /// The next page of a whole listing, or none at its end. Moves `filter` on.
    pub async fn audit_page(&self, filter: &mut AuditFilter) -> Result<Option<Vec<AuditEntry>>> {
        let page = self.audit(filter, PAGE).await?;
        let Some(last) = page.last() else { return Ok(None) };
        filter.before = Some(last.id.to_string());
        Ok(Some(page))
    }

    /// Every document that has this path now, or once had it.
    pub async fn documents_ever_at(&self, path: &str) -> Result<Vec<DocumentId>> {
        let select = "SELECT document FROM document_path WHERE path = $1";
        let ids: Vec<String> = sqlx::query_scalar(select).bind(path).fetch_all(&self.reader).await?;
        ids.iter().map(|id| Ok(id.parse()?)).collect()
    }
}

fn entry(row: EntryRow) -> Result<AuditEntry> {
    let asker: Option<UserId> = row.asker.map(|asker| asker.parse()).transpose()?;
    let record: Record = parsed(&row.record)?;
    let alone = || AudienceRecord {
        people: asker.into_iter().collect(),
        ..AudienceRecord::default()
    };
    // These front ends reply to the request itself, so there is no send to confirm.
    let is_direct_reply = matches!(record.front, Front::Mcp | Front::Rest | Front::Cli | Front::Console);
    Ok(AuditEntry {
        id: EntryId(row.id),
        at: time(row.sent_at),
        outcome: row.outcome.parse().context("a stored outcome is damaged")?,
        asker,
        question: row.question,
        conversation: row.conversation,
        confirmed: row.message.is_some() || is_direct_reply,
        message_id: row.message,
        audience: row
            .first_audience
            .as_deref()
            .map(parsed)
            .transpose()?
            .unwrap_or_else(alone),
        joined_later: row.later_audience.as_deref().map(parsed).transpose()?,
        record,
    })
}
