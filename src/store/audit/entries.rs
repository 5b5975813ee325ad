//! The audit: who was shown what, and why.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use async_trait::async_trait;
use citewell_core::id::{DocumentId, LabelId, TurnId, UserId};
use itertools::Itertools;
use jiff::Timestamp;
use serde::Serialize;
use sqlx::{AnyConnection, AssertSqlSafe, FromRow};

use super::{
    audience::AudienceRecord,
    erased::without_erased,
    record::{Amendment, AmendmentKind, EntryId, Front, NewEntry, Outcome, Part, Record},
};
use crate::store::{
    Audit, AuditLog, People, Turns,
    group_commit::Write,
    json, now, parsed, time,
    turns::{
        history::{self, NewHistory},
        inbox::{Dequeue, Queued},
    },
};

const PAGE: usize = 1000;
/// A page ends early when its audiences take this many bytes, which is about 25,000 people.
const PAGE_BYTES: i64 = 1 << 20;
/// The bytes of the audiences of the audit entry `d`.
pub(in crate::store) const AUDIENCE_BYTES: &str = "COALESCE((SELECT bytes FROM audience WHERE id = d.audience), 0) + COALESCE((SELECT bytes FROM audience WHERE id = d.joiners), 0)";

/// For a person with more entries than this, walking back through the audit finds a page sooner than collecting all of
/// their entries.
const COMMON_PERSON: usize = 3000;
const COMMON_LABEL: usize = 20_000;

/// An empty list is no filter, and otherwise any of its values matches.
#[derive(Clone, Debug, Default)]
pub struct AuditFilter {
    pub documents: Vec<DocumentId>,
    /// Asked, or could see it.
    pub person: Option<AuditPerson>,
    pub labels: Vec<LabelId>,
    pub outcomes: Vec<Outcome>,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    /// Continues a listing that ended with this id.
    pub before: Option<String>,
}

#[derive(Clone, Copy, Debug)]
pub struct AuditPerson {
    pub id: UserId,
    /// Only a member of the tenant may join a public team.
    pub is_member: bool,
}

impl AuditFilter {
    /// Whether the filter asks who could see something. A room answer from before `since` then counts for as long as it
    /// stood.
    fn is_about_exposure(&self) -> bool {
        let has_subject = !self.documents.is_empty() || !self.labels.is_empty() || self.person.is_some();
        has_subject && self.since.is_some_and(|since| since <= Timestamp::now())
    }

    /// The conditions that are inside an entry's JSON.
    fn admits(&self, entry: &AuditEntry) -> bool {
        let was_gone =
            |amendment: &Amendment| amendment.action == AmendmentKind::Recalled && Some(amendment.at) < self.since;
        let could_see = |person: AuditPerson| {
            let viewers = entry.viewers(self.until);
            entry.asker == Some(person.id)
                || viewers.people.contains(&person.id)
                || (person.is_member && viewers.all_members)
        };
        !entry.record.amendments.iter().any(was_gone)
            && self.person.filter(|_| self.until.is_some()).is_none_or(could_see)
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct AuditEntry {
    pub id: EntryId,
    pub at: Timestamp,
    pub outcome: Outcome,
    pub asker: Option<UserId>,
    pub question: Option<String>,
    pub reply: Option<String>,
    pub conversation: Option<String>,
    pub message_id: Option<String>,
    /// False when Teams never said whether the message was posted.
    pub confirmed: bool,
    pub audience: AudienceRecord,
    pub joined_later: Option<AudienceRecord>,
    /// Why it still stands though it should have been recalled.
    pub recall_failure: Option<String>,
    /// What the people and the conversation in it were called at the time, by id.
    pub names: BTreeMap<String, String>,
    #[serde(flatten)]
    pub record: Record,
}

impl AuditEntry {
    /// Its first audience, and those who had joined by `until`.
    pub fn viewers(&self, until: Option<Timestamp>) -> AudienceRecord {
        let mut later = self.joined_later.clone().unwrap_or_default();
        for join in self
            .record
            .joins
            .iter()
            .filter(|join| until.is_some_and(|until| join.at >= until))
        {
            later = later.without(&join.who);
        }
        later.add(&self.audience);
        later
    }

    pub fn name_of(&self, id: impl ToString) -> Option<&str> {
        self.names.get(&id.to_string()).map(String::as_str)
    }

    /// Of its chat or channel.
    pub fn room_name(&self) -> Option<&str> {
        self.name_of(self.conversation.as_ref()?)
    }

    fn people(&self) -> impl Iterator<Item = UserId> {
        let later = self.joined_later.iter().flat_map(|later| &later.people);
        self.audience.people.iter().chain(later).copied().chain(self.asker)
    }

    fn room(&self) -> Option<&str> {
        self.conversation.as_ref()?.split(';').next()
    }
}

#[derive(FromRow)]
struct EntryRow {
    id: String,
    sent_at: i64,
    outcome: String,
    asker: Option<String>,
    question: Option<String>,
    reply: Option<String>,
    failure: Option<String>,
    conversation: Option<String>,
    message: Option<String>,
    first_audience: Option<String>,
    later_audience: Option<String>,
    record: String,
}

pub(in crate::store) async fn insert(connection: &mut AnyConnection, entry: &NewEntry) -> Result<()> {
    let audience = match &entry.audience {
        Some(audience) => Some(audience.save(connection).await?),
        None => None,
    };
    let insert = "INSERT INTO audit (id, sent_at, outcome, millis, asker, question, activity, conversation, message, audience, record, reply, closed_at)
                  VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)";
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
        .bind(entry.reply.as_deref())
        .bind(entry.is_no_gap.then(now))
        .execute(&mut *connection)
        .await?;
    super::purview::insert_answer(connection, entry).await?;
    if !entry.record.documents.is_empty() {
        let rows =
            (1..=entry.record.documents.len()).map(|number| format!("($1, ${}, ${})", 2 * number, 2 * number + 1));
        let insert = format!(
            "INSERT INTO audit_source (entry, document, label) VALUES {} ON CONFLICT DO NOTHING",
            rows.format(", ")
        );
        let mut insert = sqlx::query(AssertSqlSafe(insert)).bind(&entry.id.0);
        for source in &entry.record.documents {
            insert = insert
                .bind(source.document.to_string())
                .bind(source.label_id.map(|label| label.to_string()));
        }
        insert.execute(connection).await?;
    }
    Ok(())
}

#[async_trait]
impl Write for NewEntry {
    async fn apply(&self, connection: &mut AnyConnection) -> Result<bool> {
        let entry = without_erased(connection, self).await?;
        insert(connection, &entry).await.map(|()| true)
    }
}

impl AuditLog {
    pub async fn record(&self, entry: &NewEntry) -> Result<()> {
        self.db.write(entry.clone()).await.map(drop)
    }

    /// Both or neither, so that a turn which is run again adds no second entry.
    pub async fn record_and_dequeue(&self, entry: &NewEntry, history: &NewHistory, turn: &Queued) -> Result<()> {
        let mut transaction = self.db.begin().await?;
        let entry = without_erased(&mut transaction, entry).await?;
        insert(&mut transaction, &entry).await?;
        history::insert(&mut transaction, turn.turn, Part::Reply, history, &entry).await?;
        Dequeue::of(turn).apply(&mut transaction).await?;
        Ok(transaction.commit().await?)
    }
}

impl Turns {
    /// Whether the audit has a question that came in this message.
    pub async fn has_question(&self, asker: UserId, activity: &str) -> Result<bool> {
        let select = sqlx::query("SELECT id FROM audit WHERE asker = $1 AND activity = $2 LIMIT 1");
        let select = select.bind(asker.to_string()).bind(activity);
        Ok(select.fetch_optional(&self.db.reader).await?.is_some())
    }

    /// The room got the notice, and the asker then got an answer.
    pub async fn note_referred(&self, turn: TurnId) -> Result<()> {
        let update = "UPDATE audit SET outcome = $1 WHERE outcome = $2 AND id IN (SELECT id FROM send WHERE turn = $3 AND part = $4)";
        sqlx::query(update)
            .bind(Outcome::Referred.as_ref())
            .bind(Outcome::NoAnswer.as_ref())
            .bind(turn.to_string())
            .bind(Part::Reply.as_ref())
            .execute(&self.db.writer)
            .await?;
        Ok(())
    }
}

impl Audit {
    /// Newest first.
    pub async fn audit(&self, filter: &AuditFilter, limit: usize) -> Result<Vec<AuditEntry>> {
        let mut filter = filter.clone();
        let mut found = Vec::new();
        while found.len() < limit
            && let Some(page) = self.page_of(&mut filter, limit - found.len()).await?
        {
            found.extend(page);
        }
        Ok(found)
    }

    /// The next page of a whole listing, or none at its end. Moves `filter` on.
    pub async fn audit_page(&self, filter: &mut AuditFilter) -> Result<Option<Vec<AuditEntry>>> {
        self.page_of(filter, PAGE).await
    }

    async fn page_of(&self, filter: &mut AuditFilter, limit: usize) -> Result<Option<Vec<AuditEntry>>> {
        let conditions = self.conditions(filter).await?.join(" AND ");
        let bound = |time: Timestamp| TurnId::first_at(time).to_string();
        let end = bound(filter.until.unwrap_or(Timestamp::MAX));
        let select =
            format!("SELECT d.id, {AUDIENCE_BYTES} FROM audit d WHERE {conditions} ORDER BY d.id DESC LIMIT {limit}");
        let select = sqlx::query_as::<_, (String, i64)>(AssertSqlSafe(select))
            .bind(bound(filter.since.unwrap_or_default()))
            .bind(filter.before.clone().map_or(end.clone(), |before| before.min(end)));
        let ids = within_a_page(select.fetch_all(&self.db.reader).await?);
        let Some(last) = ids.last() else { return Ok(None) };
        filter.before = Some(last.clone());
        let mut page = self.entries(&ids).await?;
        page.retain(|entry| filter.admits(entry));
        Ok(Some(page))
    }

    async fn has_more_than(&self, rows: usize, select: &str) -> Result<bool> {
        let probe = sqlx::query(AssertSqlSafe(format!("{select} LIMIT 1 OFFSET {rows}")));
        Ok(probe.fetch_optional(&self.db.reader).await?.is_some())
    }

    /// Everyone who could see any entry that matches.
    pub async fn audit_viewers(&self, filter: &AuditFilter) -> Result<(AudienceRecord, BTreeMap<String, String>)> {
        let mut filter = filter.clone();
        let mut viewers = AudienceRecord::default();
        let mut names = BTreeMap::new();
        while let Some(page) = self.audit_page(&mut filter).await? {
            for entry in page {
                viewers.add(&entry.viewers(filter.until));
                names.extend(entry.names);
            }
        }
        Ok((viewers, names))
    }

    pub async fn entry(&self, id: &str) -> Result<Option<AuditEntry>> {
        Ok(self.entries(&[id.to_owned()]).await?.pop())
    }

    /// The people whom it shows under this name.
    pub async fn people_named(&self, name: &str) -> Result<Vec<UserId>> {
        People { db: self.db.clone() }.people_named(name).await
    }

    /// Whether any answer was given in a public team.
    pub async fn has_public_audience(&self) -> Result<bool> {
        self.has_more_than(0, "SELECT 1 FROM audience_member WHERE person = '*'")
            .await
    }

    /// Every document that has this path now, or once had it.
    pub async fn documents_ever_at(&self, path: &str) -> Result<Vec<DocumentId>> {
        let select = "SELECT document FROM document_path WHERE path = $1";
        let ids: Vec<String> = sqlx::query_scalar(select).bind(path).fetch_all(&self.db.reader).await?;
        ids.iter().map(|id| Ok(id.parse()?)).collect()
    }

    /// The filter as SQL conditions. Only GUIDs and the names of outcomes are written into the SQL. `$1` and `$2` bound
    /// the ids.
    async fn conditions(&self, filter: &AuditFilter) -> Result<Vec<String>> {
        let start = if filter.is_about_exposure() {
            "(d.id >= $1 OR (d.audience IS NOT NULL AND d.outcome IN ('room', 'closest')))"
        } else {
            "d.id >= $1"
        };
        let mut conditions = vec![format!("{start} AND d.id < $2")];
        if !filter.documents.is_empty() {
            let documents = filter.documents.iter().join("','");
            conditions.push(format!(
                "d.id IN (SELECT entry FROM audit_source WHERE document IN ('{documents}'))"
            ));
        }
        if !filter.outcomes.is_empty() {
            conditions.push(format!("d.outcome IN ('{}')", filter.outcomes.iter().join("','")));
        }
        if let Some(AuditPerson { id, is_member }) = filter.person {
            let everyone = if is_member { ", '*'" } else { "" };
            let rooms = format!("(SELECT audience FROM audience_member WHERE person IN ('{id}'{everyone}))");
            let own = format!(
                "SELECT id FROM audit WHERE asker = '{id}' UNION ALL SELECT id FROM audit WHERE audience IN {rooms}
                 UNION ALL SELECT id FROM audit WHERE joiners IN {rooms}"
            );
            conditions.push(if self.has_more_than(COMMON_PERSON, &own).await? {
                // A CASE keeps the database from using its indexes to collect all of the person's entries.
                format!("CASE WHEN d.asker = '{id}' OR d.audience IN {rooms} OR d.joiners IN {rooms} THEN 1 END = 1")
            } else {
                format!("d.id IN ({own})")
            });
        }
        if !filter.labels.is_empty() {
            let own = format!(
                "SELECT entry FROM audit_source WHERE label IN ('{}')",
                filter.labels.iter().join("','")
            );
            conditions.push(if self.has_more_than(COMMON_LABEL, &own).await? {
                format!("({own} AND entry = d.id LIMIT 1) IS NOT NULL")
            } else {
                format!("d.id IN ({own})")
            });
        }
        Ok(conditions)
    }

    /// Newest first.
    pub(in crate::store) async fn entries(&self, ids: &[String]) -> Result<Vec<AuditEntry>> {
        let select = format!(
            "SELECT d.id, sent_at, outcome, d.asker, question, reply, conversation, d.message, failure,
                 first.record AS first_audience, later.record AS later_audience, d.record
             FROM audit d LEFT JOIN audience first ON first.id = d.audience LEFT JOIN audience later ON later.id = d.joiners
                 LEFT JOIN posted_answer posted ON posted.id = d.id
             WHERE d.id IN (${}) ORDER BY d.id DESC",
            (1..=ids.len()).join(", $")
        );
        let query = sqlx::query_as::<_, EntryRow>(AssertSqlSafe(select));
        let query = ids.iter().fold(query, |query, id| query.bind(id));
        let mut entries: Vec<_> = query
            .fetch_all(&self.db.reader)
            .await?
            .into_iter()
            .map(entry)
            .try_collect()?;
        let people = entries
            .iter()
            .flat_map(AuditEntry::people)
            .unique()
            .map(|id| id.to_string());
        let ids = people
            .chain(entries.iter().filter_map(AuditEntry::room).map(String::from))
            .collect();
        let names = People { db: self.db.clone() }.names(ids).await?;
        for entry in &mut entries {
            let then = |id: &str| names.at(id, entry.at).map(String::from);
            let people = entry
                .people()
                .map(|id| id.to_string())
                .filter_map(|id| Some((id.clone(), then(&id)?)));
            entry.names = people
                .chain(entry.conversation.clone().zip(entry.room().and_then(then)))
                .collect();
        }
        Ok(entries)
    }
}

/// Takes rows with the bytes of their audiences, and keeps the first of them that fit in a page.
pub(in crate::store) fn within_a_page<T>(rows: Vec<(T, i64)>) -> Vec<T> {
    let mut total = 0;
    let fitting = rows.into_iter().take_while_inclusive(|(_, bytes)| {
        total += bytes;
        total < PAGE_BYTES
    });
    fitting.map(|(row, _)| row).collect()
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
        reply: row.reply,
        recall_failure: row.failure,
        names: BTreeMap::new(),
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
