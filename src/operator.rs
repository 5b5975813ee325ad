//! What the operator does alike on the command line and in the console.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use jiff::{SignedDuration, Timestamp, civil::Date, tz::TimeZone};
use serde::{Deserialize, Serialize};

use crate::{
    access::Person,
    config::ConfigError,
    id::{DocumentId, LabelId, UserId},
    library::Library,
    microsoft::Detail,
    store::{AuditFilter, Front, NewEntry, Outcome, Owner, SourceRecord, Store},
};

/// Filters on the audit, as a person writes them. Empty ones match everything.
#[derive(Clone, Debug, Default, Serialize, Deserialize, clap::Args)]
#[serde(default)]
pub struct AuditQuery {
    /// Answers that rest on this document, by its path in its source, now or then
    #[arg(long, value_name = "PATH")]
    pub document: Option<String>,
    /// Answers that this person asked for or could see, by object id or user principal name
    #[arg(long)]
    pub user: Option<String>,
    /// Answers with a source under this label, by name or id
    #[arg(long)]
    pub label: Option<String>,
    /// From this day (2026-03-31, in UTC) or moment (2026-03-31T09:00Z)
    #[arg(long, value_name = "TIME")]
    pub since: Option<String>,
    /// Up to the end of this day, or this moment
    #[arg(long, value_name = "TIME")]
    pub until: Option<String>,
}

impl AuditQuery {
    pub async fn resolve(&self, library: &Library) -> Result<AuditFilter> {
        let mut filter = AuditFilter {
            label: given(&self.label).map(|name| label(library, name)).transpose()?,
            since: given(&self.since).map(|time| moment(time, 0)).transpose()?,
            until: given(&self.until).map(|time| moment(time, 24)).transpose()?,
            ..AuditFilter::default()
        };
        if let Some(path) = given(&self.document) {
            filter.documents = documents(&library.store, path).await?;
        }
        if let Some(name) = given(&self.user) {
            filter.person = Some(user(library, name).await?);
        }
        Ok(filter)
    }
}

fn given(field: &Option<String>) -> Option<&str> {
    field.as_deref().map(str::trim).filter(|value| !value.is_empty())
}

/// An id will do even for a label that has left the catalogue.
pub fn label(library: &Library, name: &str) -> Result<LabelId, ConfigError> {
    let by_name = |_| library.snapshot().policy.catalog.find(name).map(|label| label.id);
    name.parse()
        .or_else(by_name)
        .map_err(|error| ConfigError(error.to_string()))
}

/// A bare day means `hour` of that day.
fn moment(text: &str, hour: i64) -> Result<Timestamp, ConfigError> {
    let day = || {
        text.parse::<Date>()
            .ok()
            .filter(|_| !text.contains(':'))?
            .to_zoned_datetime(TimeZone::UTC)
            .ok()
    };
    let moment = text
        .parse()
        .ok()
        .or_else(|| day()?.timestamp().checked_add(SignedDuration::from_hours(hour)).ok());
    moment.ok_or_else(|| {
        ConfigError(format!(
            "`{text}` is not a time: write a day, as 2026-03-31, or a moment, as 2026-03-31T09:00Z"
        ))
    })
}

/// A path as the store has it, however it was typed.
pub fn stored_path(typed: &str) -> String {
    typed
        .trim()
        .split(['/', '\\'])
        .filter(|name| !matches!(*name, "" | "."))
        .join("/")
}

/// Every document that has or had this path. Finding none is an error, lest a typo read as "nobody saw it".
pub async fn documents(store: &Store, path: &str) -> Result<Vec<DocumentId>> {
    let found = Some(store.documents_ever_at(&stored_path(path)).await?).filter(|found| !found.is_empty());
    found.with_context(|| format!("no document has had the path `{path}`: give it as it is inside its source"))
}

/// The documents that have these paths now.
pub async fn present_documents(store: &Store, paths: &[String]) -> Result<Vec<DocumentId>> {
    let mut ids = Vec::new();
    for path in paths.iter().filter(|path| !path.trim().is_empty()) {
        let found = store.documents_at(&stored_path(path)).await?;
        ensure!(
            !found.is_empty(),
            ConfigError(format!(
                "no document has the path `{path}`: give it as it is inside its source"
            ))
        );
        ids.extend(found.iter().map(|stored| stored.document.id));
    }
    Ok(ids)
}

/// The person who vouches for an answer. With no tenant to ask, the name is taken as it is written.
pub async fn owner(library: &Library, name: &str) -> Result<Owner> {
    let written = crate::text::tidy(name);
    ensure!(!written.is_empty(), ConfigError("say who owns the answer".into()));
    let Ok(tenant) = library.tenant() else {
        return Ok(Owner {
            id: name.parse().ok(),
            name: Some(written),
        });
    };
    let id = tenant.directory.find(name).await?;
    let listed = match tenant.directory.name_of(id).await {
        Ok(Some(name)) => Some(name),
        Ok(None) | Err(_) => library.store.name_of(id).await?,
    };
    Ok(Owner {
        id: Some(id),
        name: listed.or(Some(written)),
    })
}

/// Takes an object id, which needs no credentials, or a user principal name.
pub async fn user(library: &Library, name: &str) -> Result<UserId> {
    match name.parse() {
        Ok(id) => Ok(id),
        Err(_) => library.tenant()?.directory.find(name).await,
    }
}

/// What the directory says of a person now, as far as any document's readers need it.
pub async fn person(library: &Library, name: &str, detail: Detail) -> Result<Person> {
    let id = user(library, name).await?;
    match detail {
        Detail::Nothing => Ok(Person::Unknown(Some(id))),
        _ => Ok(library.tenant()?.directory.person(id, detail).await?),
    }
}

/// Puts something that the operator did or was shown into the audit.
pub async fn record(
    store: &Store,
    front: Front,
    what: String,
    question: Option<&str>,
    documents: Vec<SourceRecord>,
) -> Result<()> {
    let mut entry = NewEntry {
        question: question.map(String::from),
        ..NewEntry::new(front, Outcome::Operator, None)
    };
    entry.record.reasons = vec![what];
    entry.record.documents = documents;
    store.record(&entry).await
}

/// The labels in files that may be this tenant's and that the catalogue lacks, each with its number of documents.
pub async fn unknown_labels(library: &Library) -> Result<BTreeMap<String, usize>> {
    let snapshot = library.snapshot();
    let ours = library.config().microsoft.tenant_id;
    let mut found = BTreeMap::new();
    for document in library.store.labelled_documents().await? {
        let carried = document
            .content
            .labels
            .iter()
            .chain(document.item.iter().flat_map(|item| &item.labels));
        let own = carried.filter(|label| ours.zip(label.tenant_id).is_none_or(|(ours, theirs)| ours == theirs));
        let names = own
            .map(|label| label.label_id.to_string())
            .chain(document.content.label_name.clone());
        for name in names
            .unique()
            .filter(|name| snapshot.policy.catalog.find(name).is_err())
        {
            *found.entry(crate::text::tidy(&name)).or_default() += 1;
        }
    }
    Ok(found)
}

pub const HOW_TO_EXPORT_LABELS: &str =
    "To export your catalogue, run `Connect-IPPSSession; Get-Label | Export-Csv labels.csv` in PowerShell";

/// How long ago, in the largest unit that fits.
pub fn ago(time: Timestamp) -> String {
    let seconds = Timestamp::now().duration_since(time).as_secs();
    let units = [(86_400, "day"), (3600, "hour"), (60, "minute"), (1, "second")];
    match units.into_iter().find(|(length, _)| seconds >= *length) {
        Some((length, unit)) => format!("{} ago", crate::text::counted(seconds / length, unit)),
        None => "just now".into(),
    }
}
