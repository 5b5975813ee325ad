//! Documents and their text. Each change gets the next revision, which is how the index and recall follow along.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result};
use citewell_core::{
    access::Readers,
    document::{Body, ClassId, Document, Passage, Placement, Presence, Reason},
    id::{DocumentId, Fingerprint, LabelId},
    text::Language,
};
use futures_util::{StreamExt, TryStreamExt};
use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sqlx::{AnyConnection, AssertSqlSafe, FromRow};

use crate::store::{advance, json, now, parsed, time};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Revision(pub i64);

pub struct Change {
    pub document: Document,
    pub placement: Placement,
    /// New text, if there is any.
    pub body: Option<Body>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DocumentState {
    Indexed,
    Held(Reason),
    Gone,
}

impl DocumentState {
    fn of(placement: &Placement) -> Self {
        match placement {
            Placement::Indexed(_) => Self::Indexed,
            Placement::Held(hold) => Self::Held(hold.reason),
            Placement::Gone => Self::Gone,
        }
    }

    /// As it is stored.
    pub fn name(self) -> &'static str {
        match self {
            Self::Indexed => "indexed",
            Self::Held(reason) => reason.into(),
            Self::Gone => "gone",
        }
    }

    pub(in crate::store) fn named(name: &str) -> Result<Self> {
        let unheld = [Self::Indexed, Self::Gone]
            .into_iter()
            .find(|state| state.name() == name);
        unheld
            .or(name.parse().ok().map(Self::Held))
            .context("a document's stored state is damaged")
    }
}

/// A document as it stands in the store.
#[derive(Clone, Debug)]
pub struct StoredDocument {
    pub document: Document,
    pub state: DocumentState,
    pub class: Option<ClassId>,
    pub revision: Revision,
    pub changed_at: Timestamp,
    pub grants_at: Timestamp,
}

/// The little that a scan needs to tell what changed.
pub struct KnownDocument {
    pub id: DocumentId,
    pub key: String,
    pub stamp: String,
    pub version: String,
    pub state: DocumentState,
}

impl KnownDocument {
    pub fn is_gone(&self) -> bool {
        self.state == DocumentState::Gone
    }
}

/// How much one access class has in one language.
#[derive(FromRow)]
pub struct ClassSize {
    #[sqlx(try_from = "i64")]
    pub class: ClassId,
    #[sqlx(try_from = "String")]
    pub language: Language,
    #[sqlx(try_from = "i64")]
    pub documents: u64,
    #[sqlx(try_from = "i64")]
    pub passages: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ClassRecord {
    pub source: String,
    pub readers: Readers,
    pub label: Option<LabelId>,
}

impl ClassRecord {
    pub fn of(document: &Document, placement: &Placement) -> Option<Self> {
        let Placement::Indexed(protection) = placement else {
            return None;
        };
        let label = protection.label.as_ref().map(|label| label.id);
        Some(Self {
            source: document.source.clone(),
            readers: protection.readers.clone(),
            label,
        })
    }

    pub fn id(&self) -> ClassId {
        let label = self.label.map(|label| label.to_string()).unwrap_or_default();
        let fingerprint = Fingerprint::of(format!("{}\n{}\n{label}", self.source, self.readers));
        ClassId(
            fingerprint
                .as_str()
                .get(..15)
                .and_then(|hex| i64::from_str_radix(hex, 16).ok())
                .unwrap_or_default(),
        )
    }
}

impl StoredDocument {
    /// Whether the store already has it so placed.
    pub fn is_placed(&self, placement: &Placement) -> bool {
        self.state == DocumentState::of(placement)
            && self.class == ClassRecord::of(&self.document, placement).map(|class| class.id())
    }
}

#[derive(FromRow)]
pub(in crate::store) struct DocumentRow {
    record: String,
    state: String,
    class: Option<i64>,
    revision: i64,
    changed_at: i64,
    grants_at: i64,
}

macro_rules! select_documents {
    ($rest:literal) => {
        sqlx::query_as::<_, $crate::store::documents::records::DocumentRow>(concat!(
            "SELECT record, state, class, revision, changed_at, grants_at FROM document ",
            $rest
        ))
    };
}
pub(in crate::store) use select_documents;

use crate::store::{DocumentWriter, Documents, SyncMarks};

pub(in crate::store) fn stored_documents(rows: Vec<DocumentRow>) -> Result<Vec<StoredDocument>> {
    let one = |row: DocumentRow| {
        Ok(StoredDocument {
            document: parsed(&row.record)?,
            state: DocumentState::named(&row.state)?,
            class: row.class.map(ClassId),
            revision: Revision(row.revision),
            changed_at: time(row.changed_at),
            grants_at: time(row.grants_at),
        })
    };
    rows.into_iter().map(one).collect()
}

impl DocumentWriter {
    /// Saves all of the changes or none.
    pub async fn save(&self, changes: &[Change]) -> Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        let mut transaction = self.db.begin().await?;
        let count = i64::try_from(changes.len())?;
        let last = advance(&mut transaction, "revision", count).await?;
        for (revision, change) in (last - count + 1..).zip(changes) {
            save_one(&mut transaction, change, revision).await?;
        }
        Ok(transaction.commit().await?)
    }

    /// Notes new stamps on files whose content is the same. Nothing follows from that, so there is no new revision.
    pub async fn restamp(&self, documents: &[Document]) -> Result<()> {
        if documents.is_empty() {
            return Ok(());
        }
        let mut transaction = self.db.begin().await?;
        for document in documents {
            let update = sqlx::query("UPDATE document SET stamp = $1, record = $2 WHERE id = $3");
            update
                .bind(&document.stamp)
                .bind(json(document)?)
                .bind(document.id.to_string())
                .execute(&mut *transaction)
                .await?;
        }
        Ok(transaction.commit().await?)
    }
}

impl Documents {
    pub async fn revision(&self) -> Result<Revision> {
        self.db.counter("revision").await.map(Revision)
    }

    /// When the latest change to any document was saved.
    pub async fn last_change(&self) -> Result<Timestamp> {
        let select = sqlx::query_scalar("SELECT changed_at FROM document ORDER BY revision DESC LIMIT 1");
        Ok(time(select.fetch_optional(&self.db.reader).await?.unwrap_or(0)))
    }

    pub async fn document(&self, id: DocumentId) -> Result<Option<StoredDocument>> {
        let row = select_documents!("WHERE id = $1")
            .bind(id.to_string())
            .fetch_optional(&self.db.reader)
            .await?;
        Ok(stored_documents(row.into_iter().collect())?.pop())
    }

    pub async fn documents_with_id_prefix(&self, prefix: &str) -> Result<Vec<StoredDocument>> {
        let bound = |digit: &str| {
            let rest = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"
                .get(prefix.len()..)
                .unwrap_or_default();
            format!("{prefix}{}", rest.replace('x', digit))
        };
        let query = select_documents!("WHERE id BETWEEN $1 AND $2 AND class IS NOT NULL ORDER BY id");
        stored_documents(
            query
                .bind(bound("0"))
                .bind(bound("f"))
                .fetch_all(&self.db.reader)
                .await?,
        )
    }

    /// In every source.
    pub async fn documents_at(&self, path: &str) -> Result<Vec<StoredDocument>> {
        stored_documents(
            select_documents!("WHERE path = $1 AND state <> 'gone' ORDER BY source")
                .bind(path)
                .fetch_all(&self.db.reader)
                .await?,
        )
    }

    pub async fn document_by_key(&self, source: &str, key: &str) -> Result<Option<StoredDocument>> {
        let query = select_documents!("WHERE source = $1 AND source_key = $2 ORDER BY state <> 'gone', revision");
        Ok(stored_documents(query.bind(source).bind(key).fetch_all(&self.db.reader).await?)?.pop())
    }

    /// The next documents to have changed, in order.
    pub async fn changes_after(&self, revision: Revision) -> Result<Vec<StoredDocument>> {
        let query = select_documents!("WHERE revision > $1 ORDER BY revision LIMIT 500");
        stored_documents(query.bind(revision.0).fetch_all(&self.db.reader).await?)
    }

    /// Those that are indexed though some page or part wasn't read.
    pub async fn partly_read(&self) -> Result<Vec<StoredDocument>> {
        let query =
            select_documents!(r#"WHERE state = 'indexed' AND record LIKE '%"unread":["%' ORDER BY source, path"#);
        stored_documents(query.fetch_all(&self.db.reader).await?)
    }

    /// Those that couldn't be read for a cause that may pass, such as a failed download.
    pub async fn to_be_retried(&self, since: Timestamp) -> Result<Vec<StoredDocument>> {
        let query = select_documents!("WHERE state = 'unreadable' AND stamp = '' AND changed_at > $1");
        stored_documents(query.bind(since.as_millisecond()).fetch_all(&self.db.reader).await?)
    }

    pub async fn held(&self) -> Result<Vec<StoredDocument>> {
        let query = select_documents!("WHERE state NOT IN ('indexed', 'gone') ORDER BY source, path");
        stored_documents(query.fetch_all(&self.db.reader).await?)
    }

    /// Those that are gone first, and otherwise the oldest change first.
    pub async fn known(&self, source: &str) -> Result<Vec<KnownDocument>> {
        #[derive(FromRow)]
        struct KnownRow {
            id: String,
            source_key: String,
            stamp: String,
            version: String,
            state: String,
        }
        let select = "SELECT id, source_key, stamp, version, state FROM document WHERE source = $1 ORDER BY state <> 'gone', revision";
        let known = sqlx::query_as(select).bind(source).fetch(&self.db.reader).map(|row| {
            let KnownRow {
                id,
                source_key,
                stamp,
                version,
                state,
            } = row?;
            Ok(KnownDocument {
                id: id.parse()?,
                key: source_key,
                stamp,
                version,
                state: DocumentState::named(&state)?,
            })
        });
        known.try_collect().await
    }

    /// Those of `keys` whose document is stored and isn't gone.
    pub async fn present_keys(&self, source: &str, keys: &[&str]) -> Result<HashSet<String>> {
        let mut present = HashSet::new();
        for keys in keys.chunks(500) {
            let places = (2..keys.len() + 2).join(", $");
            let sql = format!(
                "SELECT source_key FROM document WHERE source = $1 AND state <> 'gone' AND source_key IN (${places})"
            );
            let mut select = sqlx::query_scalar::<_, String>(AssertSqlSafe(sql)).bind(source);
            for key in keys {
                select = select.bind(*key);
            }
            present.extend(select.fetch_all(&self.db.reader).await?);
        }
        Ok(present)
    }

    /// The documents that no source has any more, by key.
    pub async fn retired(&self) -> Result<HashMap<String, DocumentId>> {
        let select = sqlx::query_as("SELECT source_key, id FROM document WHERE is_retired = 1 ORDER BY revision");
        let rows: Vec<(String, String)> = select.fetch_all(&self.db.reader).await?;
        rows.into_iter().map(|(key, id)| Ok((key, id.parse()?))).collect()
    }

    /// The latest of the indexed documents that have a later revision, and have changed since `since`.
    pub async fn indexed_after(&self, revision: Revision, since: Timestamp) -> Result<Vec<StoredDocument>> {
        let query = select_documents!(
            "WHERE revision > CAST($1 AS BIGINT) AND changed_at + 0 > $2 AND class IS NOT NULL ORDER BY revision DESC LIMIT 500"
        );
        stored_documents(
            query
                .bind(revision.0)
                .bind(since.as_millisecond())
                .fetch_all(&self.db.reader)
                .await?,
        )
    }

    /// The first of the indexed documents that changed between these times.
    pub async fn changed_between(&self, from: Timestamp, to: Timestamp) -> Result<Vec<StoredDocument>> {
        let query = select_documents!(
            "WHERE changed_at > $1 AND changed_at < $2 AND class IS NOT NULL ORDER BY changed_at LIMIT 200"
        );
        stored_documents(
            query
                .bind(from.as_millisecond())
                .bind(to.as_millisecond())
                .fetch_all(&self.db.reader)
                .await?,
        )
    }

    /// The documents that have exactly this content, and have changed since `since`.
    pub async fn copies(&self, version: &Fingerprint, since: Timestamp) -> Result<Vec<StoredDocument>> {
        let query = select_documents!("WHERE version = $1 AND state <> 'gone' AND changed_at > $2");
        stored_documents(
            query
                .bind(version.as_str())
                .bind(since.as_millisecond())
                .fetch_all(&self.db.reader)
                .await?,
        )
    }

    pub async fn passages(&self, document: DocumentId) -> Result<Vec<Passage>> {
        let query = sqlx::query_scalar::<_, String>("SELECT passages FROM content WHERE document = $1");
        query
            .bind(document.to_string())
            .fetch_optional(&self.db.reader)
            .await?
            .map_or(Ok(vec![]), |text| parsed(&text))
    }

    /// None if the document has changed since that version, and so may have another label or other readers.
    pub async fn passages_of_version(&self, document: DocumentId, version: &Fingerprint) -> Result<Vec<Passage>> {
        let select =
            "SELECT content.passages FROM content JOIN document ON id = document WHERE id = $1 AND version = $2";
        let query = sqlx::query_scalar::<_, String>(select)
            .bind(document.to_string())
            .bind(version.as_str());
        query
            .fetch_optional(&self.db.reader)
            .await?
            .map_or(Ok(vec![]), |text| parsed(&text))
    }

    /// The files that couldn't be read and have one of these folded texts in their path.
    pub async fn unread_with(&self, texts: [&str; 3]) -> Result<Vec<StoredDocument>> {
        let mut query = select_documents!(
            "WHERE state IN ('encrypted', 'unsupported', 'unreadable', 'no_text', 'too_large')
             AND (search_text LIKE CAST($1 AS TEXT) OR search_text LIKE CAST($2 AS TEXT) OR search_text LIKE CAST($3 AS TEXT))
             ORDER BY path, source"
        );
        for text in texts {
            query = query.bind(super::listing::like(text));
        }
        stored_documents(query.fetch_all(&self.db.reader).await?)
    }

    pub async fn classes(&self) -> Result<Vec<(ClassId, ClassRecord)>> {
        let rows: Vec<(i64, String)> = sqlx::query_as("SELECT id, record FROM class")
            .fetch_all(&self.db.reader)
            .await?;
        rows.into_iter()
            .map(|(id, record)| Ok((ClassId(id), parsed(&record)?)))
            .collect()
    }

    pub async fn class_sizes(&self) -> Result<Vec<ClassSize>> {
        let select =
            "SELECT class, language, COUNT(*) AS documents, CAST(SUM(passages) AS BIGINT) AS passages FROM document
                      WHERE state = 'indexed' GROUP BY class, language";
        Ok(sqlx::query_as(select).fetch_all(&self.db.reader).await?)
    }

    /// All that aren't gone.
    pub async fn documents_in(&self, source: &str) -> Result<Vec<Document>> {
        let select =
            sqlx::query_scalar::<_, String>("SELECT record FROM document WHERE source = $1 AND state <> 'gone'");
        select
            .bind(source)
            .fetch(&self.db.reader)
            .map(|record| parsed(&record?))
            .try_collect()
            .await
    }

    /// Those that came with a label of their own, known or not.
    pub async fn labelled_documents(&self) -> Result<Vec<Document>> {
        let select = r#"SELECT record FROM document WHERE state <> 'gone' AND (record LIKE '%"label_id":%' OR record LIKE '%"label_name":"%')"#;
        sqlx::query_scalar::<_, String>(select)
            .fetch(&self.db.reader)
            .map(|record| parsed(&record?))
            .try_collect()
            .await
    }

    /// Oldest first.
    pub async fn grants_older_than(&self, source: &str, age: Timestamp, limit: i64) -> Result<Vec<StoredDocument>> {
        let query =
            select_documents!("WHERE state = 'indexed' AND source = $1 AND grants_at < $2 ORDER BY grants_at LIMIT $3");
        stored_documents(
            query
                .bind(source)
                .bind(age.as_millisecond())
                .bind(limit)
                .fetch_all(&self.db.reader)
                .await?,
        )
    }
}

impl SyncMarks {
    /// Has these documents' grants read from their source before they are next cited or reviewed.
    pub async fn expire_grants(&self, source: &str, keys: Vec<String>) -> Result<()> {
        let dates: Vec<_> = keys.into_iter().map(|key| (key, Timestamp::UNIX_EPOCH)).collect();
        self.set_grants_read_at(source, &dates).await
    }

    /// Notes, for each key, when SharePoint last confirmed that document's grants.
    pub async fn set_grants_read_at(&self, source: &str, dates: &[(String, Timestamp)]) -> Result<()> {
        if dates.is_empty() {
            return Ok(());
        }
        let mut transaction = self.db.begin().await?;
        for (key, at) in dates {
            let update = sqlx::query("UPDATE document SET grants_at = $1 WHERE source = $2 AND source_key = $3");
            update
                .bind(at.as_millisecond())
                .bind(source)
                .bind(key)
                .execute(&mut *transaction)
                .await?;
        }
        Ok(transaction.commit().await?)
    }
}

pub(in crate::store) async fn save_one(connection: &mut AnyConnection, change: &Change, revision: i64) -> Result<()> {
    let Change {
        document,
        placement,
        body,
    } = change;
    let id = document.id.to_string();
    let class = ClassRecord::of(document, placement);
    if let Some(class) = &class {
        let insert = sqlx::query("INSERT INTO class VALUES ($1, $2) ON CONFLICT DO NOTHING");
        insert
            .bind(class.id().0)
            .bind(json(class)?)
            .execute(&mut *connection)
            .await?;
    }
    let grants = document.item.as_ref().and_then(|item| item.grants.as_ref());
    let upsert = "INSERT INTO document (id, source, source_key, path, folder, search_text, stamp, version, state, class, label,
            language, passages, unresolved, embedded_by, revision, changed_at, grants_at, record, is_retired, saved)
        VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, '', $15, $16, 0, $17, $19, $20)
        ON CONFLICT (id) DO UPDATE SET source = $2, source_key = $3, path = $4, folder = $5, search_text = $6, stamp = $7, version = $8,
            state = $9, class = $10, label = $11, language = $12, passages = $13, unresolved = $14, revision = $15,
            changed_at = $16, record = $17, is_retired = $19, saved = $20,
            embedded_by = CASE WHEN $18 = 1 THEN '' ELSE document.embedded_by END";
    sqlx::query(upsert)
        .bind(&id)
        .bind(&document.source)
        .bind(&document.key)
        .bind(&document.path)
        .bind(document.path.rsplit_once('/').unwrap_or_default().0)
        .bind(citewell_core::text::fold(&format!(
            "{} {}",
            document.path,
            document.title()
        )))
        .bind(&document.stamp)
        .bind(document.content.version.as_str())
        .bind(DocumentState::of(placement).name())
        .bind(class.as_ref().map(|class| class.id().0))
        .bind(class.and_then(|class| class.label).map(|label| label.to_string()))
        .bind(document.content.language.code())
        .bind(i64::from(document.content.passages))
        .bind(i64::from(grants.is_some_and(|grants| {
            !(grants.site_groups.is_empty() && grants.unresolved.is_empty())
        })))
        .bind(revision)
        .bind(now())
        .bind(json(document)?)
        .bind(i64::from(body.is_some()))
        .bind(i64::from(document.presence == Presence::Retired))
        .bind(document.content.saved.map(|day| day.to_string()).unwrap_or_default())
        .execute(&mut *connection)
        .await?;
    let insert = sqlx::query("INSERT INTO document_path VALUES ($1, $2) ON CONFLICT DO NOTHING");
    insert.bind(&document.path).bind(&id).execute(&mut *connection).await?;
    if let Some(Body { passages, tables }) = body {
        let upsert =
            "INSERT INTO content VALUES ($1, $2) ON CONFLICT (document) DO UPDATE SET passages = excluded.passages";
        sqlx::query(upsert)
            .bind(&id)
            .bind(json(passages)?)
            .execute(&mut *connection)
            .await?;
        super::tables::save(connection, document, tables).await?;
    }
    Ok(())
}
