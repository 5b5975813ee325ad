//! Documents and their text. Each change gets the next revision, which is how the index and recall follow along.

use anyhow::Result;
use futures_util::{StreamExt, TryStreamExt};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sqlx::AnyConnection;

use super::{Lane, Store, advance, json, now, parsed, time};
use crate::{
    access::Readers,
    document::{ClassId, Document, Passage, Placement},
    id::{DocumentId, Fingerprint, LabelId},
    text::Language,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Revision(pub i64);

pub struct Change {
    pub document: Document,
    pub placement: Placement,
    /// New text, if there is any.
    pub passages: Option<Vec<Passage>>,
}

/// A document as it stands in the store.
#[derive(Clone, Debug)]
pub struct Filed {
    pub document: Document,
    /// `indexed`, `gone`, or the reason for holding it.
    pub state: String,
    pub class: Option<ClassId>,
    pub revision: Revision,
    pub changed_at: Timestamp,
    pub grants_at: Timestamp,
}

/// The little that a scan needs to tell what changed.
pub struct Known {
    pub id: DocumentId,
    pub key: String,
    pub stamp: String,
    pub version: String,
    pub is_indexed: bool,
    pub is_gone: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ClassRecord {
    pub source: String,
    pub readers: Readers,
    pub label: Option<LabelId>,
}

impl ClassRecord {
    pub fn of(document: &Document, placement: &Placement) -> Option<Self> {
        let Placement::Indexed(protection) = placement else { return None };
        let label = protection.label.as_ref().map(|label| label.id);
        Some(Self { source: document.source.clone(), readers: protection.readers.clone(), label })
    }

    pub fn id(&self) -> ClassId {
        let fingerprint = Fingerprint::of(format!("{}\n{}\n{:?}", self.source, self.readers, self.label));
        ClassId(fingerprint.as_str().get(..15).and_then(|hex| i64::from_str_radix(hex, 16).ok()).unwrap_or_default())
    }
}

impl Filed {
    /// Whether the store already has it so placed.
    pub fn is_placed(&self, placement: &Placement) -> bool {
        self.state == state(placement)
            && self.class == ClassRecord::of(&self.document, placement).map(|class| class.id())
    }
}

fn state(placement: &Placement) -> &'static str {
    match placement {
        Placement::Indexed(_) => "indexed",
        Placement::Held(hold) => hold.reason.name(),
        Placement::Gone => "gone",
    }
}

pub(super) type FiledRow = (String, String, Option<i64>, i64, i64, i64);

macro_rules! select_filed {
    ($rest:literal) => {
        sqlx::query_as::<_, $crate::store::documents::FiledRow>(concat!(
            "SELECT record, state, class, revision, changed_at, grants_at FROM document ",
            $rest
        ))
    };
}
pub(super) use select_filed;

pub(super) fn filed(rows: Vec<FiledRow>) -> Result<Vec<Filed>> {
    let one = |(record, state, class, revision, changed_at, grants_at): FiledRow| {
        let (class, revision) = (class.map(ClassId), Revision(revision));
        Ok(Filed {
            document: parsed(&record)?,
            state,
            class,
            revision,
            changed_at: time(changed_at),
            grants_at: time(grants_at),
        })
    };
    rows.into_iter().map(one).collect()
}

impl Store {
    /// Saves all of the changes or none.
    pub async fn save(&self, changes: &[Change]) -> Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        let mut transaction = self.begin().await?;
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
        let mut transaction = self.begin().await?;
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

    pub async fn revision(&self) -> Result<Revision> {
        self.counter("revision").await.map(Revision)
    }

    pub async fn document(&self, id: DocumentId) -> Result<Option<Filed>> {
        let row = select_filed!("WHERE id = $1")
            .bind(id.to_string())
            .fetch_optional(&mut *self.lane(Lane::Quick).await?)
            .await?;
        Ok(filed(row.into_iter().collect())?.pop())
    }

    /// In every source.
    pub async fn documents_at(&self, path: &str) -> Result<Vec<Filed>> {
        filed(
            select_filed!("WHERE path = $1 AND state <> 'gone' ORDER BY source")
                .bind(path)
                .fetch_all(&self.reader)
                .await?,
        )
    }

    pub async fn document_by_key(&self, source: &str, key: &str) -> Result<Option<Filed>> {
        let query = select_filed!("WHERE source = $1 AND source_key = $2 ORDER BY revision");
        Ok(filed(query.bind(source).bind(key).fetch_all(&self.reader).await?)?.pop())
    }

    /// The next documents to have changed, in order.
    pub async fn changes_after(&self, revision: Revision) -> Result<Vec<Filed>> {
        let query = select_filed!("WHERE revision > $1 ORDER BY revision LIMIT 500");
        filed(query.bind(revision.0).fetch_all(&self.reader).await?)
    }

    pub async fn held(&self) -> Result<Vec<Filed>> {
        let query = select_filed!("WHERE state NOT IN ('indexed', 'gone') ORDER BY source, path");
        filed(query.fetch_all(&self.reader).await?)
    }

    /// Oldest change first.
    pub async fn known(&self, source: &str) -> Result<Vec<Known>> {
        let select = "SELECT id, source_key, stamp, version, state FROM document WHERE source = $1 ORDER BY revision";
        let rows =
            sqlx::query_as::<_, (String, String, String, String, String)>(select).bind(source).fetch(&self.reader);
        let known = rows.map(|row| {
            let (id, key, stamp, version, state) = row?;
            Ok(Known { id: id.parse()?, key, stamp, version, is_indexed: state == "indexed", is_gone: state == "gone" })
        });
        known.try_collect().await
    }

    pub async fn passages(&self, document: DocumentId) -> Result<Vec<Passage>> {
        let query = sqlx::query_scalar::<_, String>("SELECT passages FROM content WHERE document = $1");
        query.bind(document.to_string()).fetch_optional(&self.reader).await?.map_or(Ok(vec![]), |text| parsed(&text))
    }

    /// None if the document has changed since that version, and so may have another label or other readers.
    pub async fn passages_of_version(&self, document: DocumentId, version: &Fingerprint) -> Result<Vec<Passage>> {
        let select =
            "SELECT content.passages FROM content JOIN document ON id = document WHERE id = $1 AND version = $2";
        let query = sqlx::query_scalar::<_, String>(select).bind(document.to_string()).bind(version.as_str());
        query.fetch_optional(&self.reader).await?.map_or(Ok(vec![]), |text| parsed(&text))
    }

    /// The files that couldn't be read and have this folded text in their path.
    pub async fn unread_with(&self, text: &str) -> Result<Vec<Filed>> {
        let query = select_filed!(
            "WHERE state IN ('encrypted', 'unsupported', 'unreadable', 'no_text', 'too_large') AND search_text LIKE $1
             ORDER BY path, source"
        );
        let pattern = format!("%{}%", text.replace(|c: char| !c.is_alphanumeric(), "_"));
        filed(query.bind(pattern).fetch_all(&self.reader).await?)
    }

    pub async fn classes(&self) -> Result<Vec<(ClassId, ClassRecord)>> {
        let rows: Vec<(i64, String)> = sqlx::query_as("SELECT id, record FROM class").fetch_all(&self.reader).await?;
        rows.into_iter().map(|(id, record)| Ok((ClassId(id), parsed(&record)?))).collect()
    }

    /// How many documents and passages each class has in each language.
    pub async fn class_sizes(&self) -> Result<Vec<(ClassId, Language, u64, u64)>> {
        let select = "SELECT class, language, COUNT(*), CAST(SUM(passages) AS BIGINT) FROM document
                      WHERE state = 'indexed' GROUP BY class, language";
        let rows: Vec<(i64, String, i64, i64)> = sqlx::query_as(select).fetch_all(&self.reader).await?;
        let size = |(class, language, documents, passages): (i64, String, i64, i64)| {
            (ClassId(class), Language::from_code(&language), documents.unsigned_abs(), passages.unsigned_abs())
        };
        Ok(rows.into_iter().map(size).collect())
    }

    /// All that aren't gone.
    pub async fn documents_in(&self, source: &str) -> Result<Vec<Document>> {
        let select =
            sqlx::query_scalar::<_, String>("SELECT record FROM document WHERE source = $1 AND state <> 'gone'");
        select.bind(source).fetch(&self.reader).map(|record| parsed(&record?)).try_collect().await
    }

    /// Those that came with a label of their own, known or not.
    pub async fn labelled_documents(&self) -> Result<Vec<Document>> {
        let select = r#"SELECT record FROM document WHERE state <> 'gone' AND (record LIKE '%"label_id":%' OR record LIKE '%"label_name":"%')"#;
        sqlx::query_scalar::<_, String>(select).fetch(&self.reader).map(|record| parsed(&record?)).try_collect().await
    }

    /// Notes, for each key, when SharePoint last confirmed that document's grants.
    pub async fn date_grants(&self, source: &str, dates: &[(String, Timestamp)]) -> Result<()> {
        if dates.is_empty() {
            return Ok(());
        }
        let mut transaction = self.begin().await?;
        for (key, at) in dates {
            let update = sqlx::query("UPDATE document SET grants_at = $1 WHERE source = $2 AND source_key = $3");
            update.bind(at.as_millisecond()).bind(source).bind(key).execute(&mut *transaction).await?;
        }
        Ok(transaction.commit().await?)
    }

    /// Oldest first.
    pub async fn grants_older_than(&self, source: &str, age: Timestamp, limit: i64) -> Result<Vec<Filed>> {
        let query =
            select_filed!("WHERE state = 'indexed' AND source = $1 AND grants_at < $2 ORDER BY grants_at LIMIT $3");
        filed(query.bind(source).bind(age.as_millisecond()).bind(limit).fetch_all(&self.reader).await?)
    }
}

async fn save_one(connection: &mut AnyConnection, change: &Change, revision: i64) -> Result<()> {
    let Change { document, placement, passages } = change;
    let id = document.id.to_string();
    let class = ClassRecord::of(document, placement);
    if let Some(class) = &class {
        let insert = sqlx::query("INSERT INTO class VALUES ($1, $2) ON CONFLICT DO NOTHING");
        insert.bind(class.id().0).bind(json(class)?).execute(&mut *connection).await?;
    }
    let grants = document.item.as_ref().and_then(|item| item.grants.as_ref());
    let upsert = "INSERT INTO document VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, '', $15, $16, 0, $17)
        ON CONFLICT (id) DO UPDATE SET source_key = $3, path = $4, folder = $5, search_text = $6, stamp = $7, version = $8,
            state = $9, class = $10, label = $11, language = $12, passages = $13, unresolved = $14, revision = $15,
            changed_at = $16, record = $17, embedded_by = CASE WHEN $18 = 1 THEN '' ELSE document.embedded_by END";
    sqlx::query(upsert)
        .bind(&id)
        .bind(&document.source)
        .bind(&document.key)
        .bind(&document.path)
        .bind(document.path.rsplit_once('/').unwrap_or_default().0)
        .bind(crate::text::fold(&format!("{} {}", document.path, document.title())))
        .bind(&document.stamp)
        .bind(document.content.version.as_str())
        .bind(state(placement))
        .bind(class.as_ref().map(|class| class.id().0))
        .bind(class.and_then(|class| class.label).map(|label| label.to_string()))
        .bind(document.content.language.code())
        .bind(i64::from(document.content.passages))
        .bind(i64::from(grants.is_some_and(|grants| !(grants.site_groups.is_empty() && grants.unresolved.is_empty()))))
        .bind(revision)
        .bind(now())
        .bind(json(document)?)
        .bind(i64::from(passages.is_some()))
        .execute(&mut *connection)
        .await?;
    let insert = sqlx::query("INSERT INTO document_path VALUES ($1, $2) ON CONFLICT DO NOTHING");
    insert.bind(&document.path).bind(&id).execute(&mut *connection).await?;
    if let Some(passages) = passages {
        let upsert =
            "INSERT INTO content VALUES ($1, $2) ON CONFLICT (document) DO UPDATE SET passages = excluded.passages";
        sqlx::query(upsert).bind(&id).bind(json(passages)?).execute(connection).await?;
    }
    Ok(())
}
