//! What the operator does alike on the command line and in the console.

mod audit_query;
mod names;

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use citewell_core::{
    access::Person,
    document::Document,
    id::{DocumentId, LabelId, UserId},
};
use itertools::Itertools;
use jiff::{Timestamp, civil::Date};

pub use self::{
    audit_query::AuditQuery,
    names::{name_of, owner, readers, written},
};
use crate::{
    config::{Config, ConfigError, Source},
    library::Library,
    microsoft::Detail,
    store::{Audit, AuditLog, Documents, Front, NewEntry, Outcome, Replicas},
};

/// An id will do even for a label that has left the catalogue.
pub fn label(library: &Library, name: &str) -> Result<LabelId, ConfigError> {
    let by_name = |_| library.snapshot().policy.catalog.find(name).map(|label| label.id);
    name.parse()
        .or_else(by_name)
        .map_err(|error| ConfigError(error.to_string()))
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
pub async fn documents(audit: &Audit, path: &str) -> Result<Vec<DocumentId>> {
    let found = Some(audit.documents_ever_at(&stored_path(path)).await?).filter(|found| !found.is_empty());
    found.with_context(|| format!("no document has had the path `{path}`: give it as it is inside its source"))
}

/// The documents that have these paths now.
pub async fn present_documents(
    documents: &Documents,
    paths: &[String],
    may_read: impl Fn(&Document) -> bool,
) -> Result<Vec<DocumentId>> {
    let mut ids = Vec::new();
    for path in paths.iter().filter(|path| !path.trim().is_empty()) {
        let mut found = documents.documents_at(&stored_path(path)).await?;
        found.retain(|stored| may_read(&stored.document));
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

/// Its path, or for a verified answer its question.
pub fn place_of(document: &Document) -> String {
    match (document.source == Source::VERIFIED, &document.content.title) {
        (true, Some(question)) => question.clone(),
        (true, None) => "a verified answer that was removed".into(),
        (false, _) => document.path.clone(),
    }
}

/// Nothing if nothing was typed.
pub fn day(typed: &str) -> Result<Option<Date>, ConfigError> {
    let refusal = |_| ConfigError(format!("`{typed}` is not a day: write it as 2027-03-31"));
    let typed = Some(typed.trim()).filter(|typed| !typed.is_empty());
    typed
        .map(|typed| Date::strptime("%F", typed).map_err(refusal))
        .transpose()
}

/// What to know about the settings of the processes that are serving. `own` is the file as this process has read it.
pub async fn settings_notices(replicas: &Replicas, own: Option<&Config>) -> Result<Vec<String>> {
    let running = replicas.settings_statuses().await?;
    let refusals = running.iter().filter_map(|status| status.refusal.as_ref()).unique();
    let mut notices = refusals
        .map(|why| format!("The changed configuration is refused, and the last good one stays in force. {why}"))
        .collect_vec();
    if running.iter().any(|status| status.is_waiting) {
        notices.push("The configuration has changed. What it narrows is in force, and the rest follows once the file has stood unchanged for 30 seconds".into());
    }
    let waiting = running
        .iter()
        .flat_map(|status| &status.need_restart)
        .unique()
        .join(", ");
    if !waiting.is_empty() {
        notices.push(format!(
            "These settings have changed, and need a restart of `citewell serve`: {waiting}"
        ));
    }
    match running
        .iter()
        .map(|status| &status.in_force)
        .unique()
        .collect_vec()
        .as_slice()
    {
        [_, _, ..] => notices.push("The replicas' configurations differ: give each the same file".into()),
        [in_force] if notices.is_empty() && own.is_some_and(|own| own.fingerprint() != **in_force) => {
            notices.push("`citewell serve` has other settings than this file. It takes up a change to its own file within 5 seconds".into());
        }
        _ => {}
    }
    Ok(notices)
}

/// Takes an object id, which needs no credentials, a user principal name or a full name.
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

/// Puts something that was done on the command line into the audit.
pub async fn record(audit_log: &AuditLog, what: String) -> Result<()> {
    audit_log
        .record(&NewEntry::of_action(Front::Cli, Outcome::Operator, None, what))
        .await
}

/// The labels in files that may be this tenant's and that the catalogue lacks, each with its number of documents.
pub async fn unknown_labels(library: &Library) -> Result<BTreeMap<String, usize>> {
    let snapshot = library.snapshot();
    let ours = library.config().microsoft.tenant_id;
    let mut found = BTreeMap::new();
    for document in library.documents.labelled_documents().await? {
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
            *found.entry(citewell_core::text::tidy(&name)).or_default() += 1;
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
        Some((length, unit)) => format!("{} ago", citewell_core::text::counted(seconds / length, unit)),
        None => "just now".into(),
    }
}
