//! Lists the documents that fit a request, with older versions under the one in force.

mod matching;
mod request;

use std::cmp::Reverse;

use anyhow::Result;
use citewell_core::{
    document::{Content, Status},
    id::DocumentId,
};
use itertools::Itertools;

pub use self::request::{Request, is_noun};
use super::{Offer, Rival};
use crate::{
    answer::{
        context::Context,
        reply::{
            Answer, CitedDocument, Note, Voice,
            report::{DocumentCount, DocumentList, ListEntry, Report},
        },
    },
    library::{Versions, index::Entry},
};

/// Each is a citation, and a Teams message has room for no more.
const IN_A_REPLY: usize = 9;
/// "More" goes no further. Past this, a list is only of use if it is narrowed.
const MOST_LISTED: usize = 180;
const EARLIER_VERSIONS_NAMED: usize = 3;
/// Where none is from the period that was asked about.
const LATEST_INSTEAD: usize = 3;

/// Nothing if no document fits.
pub async fn list(request: &Request, part: usize, context: &Context<'_>) -> Result<Option<Offer>> {
    let matching::Matches { mut files, is_partial } = matching::matches(request, context).await?;
    let mut is_in_period = true;
    if let Some(days) = request.saved {
        files.retain(|file| !file.saved.is_empty());
        files.sort_by_key(|file| Reverse(file.saved.clone()));
        let period = days.first.to_string()..=days.last.to_string();
        is_in_period = files.iter().any(|file| period.contains(&file.saved));
        files.retain(|file| !is_in_period || period.contains(&file.saved));
        files.truncate(if is_in_period { usize::MAX } else { LATEST_INSTEAD });
    }
    let ids = files.iter().take(MOST_LISTED).map(|file| file.id).collect_vec();
    let versions = versions_of(&ids, context).await?;
    let families = by_family(&ids, &versions);

    let mut answer = Answer::new(if is_in_period { Voice::Reported } else { Voice::Closest });
    let mut entries = Vec::new();
    let mut total = files.len();
    for (id, earlier) in families.iter().skip(part * IN_A_REPLY).take(IN_A_REPLY) {
        let Some((source, found)) = cited(*id, &versions, context).await else {
            total -= 1;
            continue;
        };
        answer.cite_whole(&source);
        let mut entry = ListEntry {
            author: found.author,
            saved: found.saved,
            earlier: vec![],
        };
        for id in earlier.iter().take(EARLIER_VERSIONS_NAMED) {
            match cited(*id, &versions, context).await {
                Some((source, _)) => entry.earlier.push(answer.add_source(source)),
                None => total -= 1,
            }
        }
        entries.push(entry);
    }
    if entries.is_empty() {
        return Ok(None);
    }
    let count = match (is_in_period, is_partial) {
        (false, _) => DocumentCount::NoneInPeriod,
        (true, true) => DocumentCount::AtLeast(total),
        (true, false) => DocumentCount::Exactly(total),
    };
    let goes_on = families.len() > (part + 1) * IN_A_REPLY;
    answer.note = if !goes_on && files.len() > MOST_LISTED {
        Some(Note::SomeVariants)
    } else {
        Note::of_part(part, goes_on)
    };
    answer.report = Some(Report::List(DocumentList { entries, count }));
    // "Is there a policy on pets?" is better answered by what the policy says.
    let may_ask_for_a_fact = (!request.wants_all || request.asks_where) && request.noun.is_some();
    let yields_to = if may_ask_for_a_fact {
        Rival::AnyAnswer
    } else {
        Rival::Nothing
    };
    Ok(Some(Offer { answer, yields_to }))
}

/// The one document that words such as "the deck about leasing" fit.
pub async fn described_as(words: &str, context: &Context<'_>) -> Result<Option<DocumentId>> {
    let Some(request) = Request::for_documents(words).filter(|request| !request.wants_all) else {
        return Ok(None);
    };
    let files = matching::matches(&request, context).await?.files;
    Ok(files.into_iter().exactly_one().ok().map(|file| file.id))
}

/// Covers these documents, and their later versions.
pub async fn versions_of(ids: &[DocumentId], context: &Context<'_>) -> Result<Versions> {
    let mut entries = Vec::new();
    for id in ids {
        let stored = context.library.documents.document(*id).await?;
        entries.extend(stored.map(|stored| Entry::without_text(&stored.document)));
    }
    context
        .library
        .versions(entries.iter().collect(), context.audience, &context.scope)
        .await
}

/// Each document that no other of them supersedes, with those that it does. What is in force comes first.
fn by_family(ids: &[DocumentId], versions: &Versions) -> Vec<(DocumentId, Vec<DocumentId>)> {
    let status = |id: &DocumentId| versions.get(id).map(|version| version.profile.validity.status);
    let successor = |id: &DocumentId| {
        let later = &versions
            .get(id)
            .filter(|_| status(id) == Some(Status::Superseded))?
            .successors;
        later
            .iter()
            .copied()
            .find(|later| ids.contains(later) && status(later) == Some(Status::Current))
    };
    let leading = ids
        .iter()
        .filter(|id| successor(id).is_none())
        .sorted_by_key(|id| status(id) != Some(Status::Current));
    let family = |id: &DocumentId| {
        (
            *id,
            ids.iter()
                .copied()
                .filter(|other| successor(other) == Some(*id))
                .collect(),
        )
    };
    leading.map(family).collect()
}

async fn cited(id: DocumentId, versions: &Versions, context: &Context<'_>) -> Option<(CitedDocument, Content)> {
    let found = context.confirm(id).await?;
    let source = CitedDocument {
        validity: versions.get(&id)?.profile.validity.clone(),
        ..CitedDocument::new(&found, &context.snapshot.policy)
    };
    Some((source, found.document.content))
}
