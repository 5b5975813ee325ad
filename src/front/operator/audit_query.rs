//! From filters on the audit as a person writes them to the ids and times that they mean.

use anyhow::{Context, Result, ensure};
use citewell_core::{document::Document, id::UserId, text};
use itertools::Itertools;
use jiff::{SignedDuration, Timestamp, civil::Date, tz::TimeZone};
use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::{label, stored_path, user};
use crate::{
    config::ConfigError,
    library::Library,
    microsoft::only_person,
    store::{Audit, AuditFilter, AuditPerson, Outcome},
};

/// Filters on the audit, as a person writes them. Empty ones match everything.
#[derive(Clone, Debug, Default, Serialize, Deserialize, clap::Args)]
#[serde(default)]
pub struct AuditQuery {
    /// Answers that rest on this document, by its path (now or then), file name or title
    #[arg(long, value_name = "PATH")]
    pub document: Option<String>,
    /// The source of that document, where several have one like it
    #[arg(long, requires = "document")]
    pub source: Option<String>,
    /// One of room, private, closest, none, referred, blocked, outage, courtesy, streamed, operator, expert
    #[arg(long)]
    pub outcome: Option<String>,
    /// Answers that this person asked for or could see, by name, user principal name or object id
    #[arg(long)]
    pub user: Option<String>,
    /// Answers with a source under this label or a sublabel of it, by name or id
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
    /// Gives the filter, and the documents that the query names. A document that `may_read` refuses is found only by
    /// its path, and only if it is in the audit.
    pub async fn resolve(
        &self,
        library: &Library,
        audit: &Audit,
        may_read: impl Fn(&Document) -> bool,
    ) -> Result<(AuditFilter, Vec<Document>)> {
        let mut filter = AuditFilter {
            outcomes: Vec::from_iter(given(&self.outcome).map(outcome).transpose()?),
            since: given(&self.since).map(|time| moment(time, 0)).transpose()?,
            until: given(&self.until).map(|time| moment(time, 24)).transpose()?,
            ..AuditFilter::default()
        };
        let is_backwards = filter
            .since
            .zip(filter.until)
            .is_some_and(|(since, until)| since >= until);
        ensure!(
            !is_backwards,
            ConfigError("the period ends before it begins: swap its two ends".into())
        );
        if let Some(name) = given(&self.label) {
            filter.labels = library.snapshot().policy.catalog.family(label(library, name)?);
        }
        if let Some(name) = given(&self.user) {
            let id = match audit.people_named(name).await?.as_slice() {
                [] => user(library, name).await?,
                shown => only_person(name, shown)?,
            };
            filter.person = Some(AuditPerson {
                id,
                is_member: is_member(library, audit, id).await?,
            });
        }
        let mut documents = Vec::new();
        if let Some(typed) = given(&self.document) {
            documents = self.documents(library, audit, typed, may_read).await?;
            filter.documents = documents.iter().map(|document| document.id).collect();
            // The audit outlasts the store's record of a document.
            for id in audit.documents_ever_at(&stored_path(typed)).await? {
                if library.documents.document(id).await?.is_none() {
                    filter.documents.push(id);
                }
            }
            // A typo must not read as "nobody saw it".
            ensure!(
                !filter.documents.is_empty(),
                "no document has had the path, name or title `{typed}`: give it as it is inside its source"
            );
        } else {
            ensure!(
                given(&self.source).is_none(),
                ConfigError("name a document in that source too".into())
            );
        }
        Ok((filter, documents))
    }

    async fn documents(
        &self,
        library: &Library,
        audit: &Audit,
        typed: &str,
        may_read: impl Fn(&Document) -> bool,
    ) -> Result<Vec<Document>> {
        let path = stored_path(typed);
        let wanted = text::fold(&text::tidy(&path));
        let is_wanted = |name: &str| text::fold(&text::tidy(name)) == wanted;
        let mut alike = Vec::new();
        for id in audit.documents_ever_at(&path).await? {
            alike.extend(library.documents.document(id).await?.map(|stored| stored.document));
        }
        if alike.is_empty() {
            alike.extend(
                library
                    .documents
                    .documents_ever_like(&path)
                    .await?
                    .into_iter()
                    .map(|stored| stored.document),
            );
            alike.retain(|document| {
                let names = [
                    &document.path,
                    document.path.rsplit('/').next().unwrap_or_default(),
                    document.name(),
                ];
                names.into_iter().any(is_wanted) || (may_read(document) && is_wanted(&document.title()))
            });
        }
        let mut found = Vec::new();
        for document in alike {
            let cited = AuditFilter {
                documents: vec![document.id],
                ..AuditFilter::default()
            };
            if given(&self.source).is_none_or(|source| source == document.source)
                && (may_read(&document) || !audit.audit(&cited, 1).await?.is_empty())
            {
                found.push(document);
            }
        }
        Ok(found)
    }

    /// The filters that are set, for the audit.
    pub fn describe(&self) -> String {
        let set = self.fields().into_iter().filter(|(_, value)| !value.is_empty());
        let set = set
            .map(|(name, value)| format!("{name} {}", text::tidy(value)))
            .join(", ");
        if set.is_empty() { "no filter".into() } else { set }
    }

    pub fn fields(&self) -> [(&'static str, &str); 7] {
        [
            ("document", &self.document),
            ("source", &self.source),
            ("user", &self.user),
            ("label", &self.label),
            ("outcome", &self.outcome),
            ("since", &self.since),
            ("until", &self.until),
        ]
        .map(|(name, value)| (name, given(value).unwrap_or_default()))
    }
}

fn given(field: &Option<String>) -> Option<&str> {
    field.as_deref().map(str::trim).filter(|value| !value.is_empty())
}

fn outcome(name: &str) -> Result<Outcome, ConfigError> {
    let refusal = |_| {
        ConfigError(format!(
            "`{name}` is no outcome: use one of {}",
            Outcome::VARIANTS.iter().join(", ")
        ))
    };
    name.to_lowercase().parse().map_err(refusal)
}

/// With no credentials to ask the directory with, it errs on the side of listing too much.
async fn is_member(library: &Library, audit: &Audit, id: UserId) -> Result<bool> {
    if !audit.has_public_audience().await? {
        return Ok(false);
    }
    let Ok(tenant) = library.tenant() else {
        tracing::warn!("with no credentials, answers in public teams are listed as if this person were a member");
        return Ok(true);
    };
    tenant
        .directory
        .is_member(id)
        .await
        .context("the directory can't say just now whether they may join public teams")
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
