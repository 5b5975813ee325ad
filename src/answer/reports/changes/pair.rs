//! Finds the two versions that a request is about. The audience must be able to read both.

use std::{cmp::Reverse, collections::BTreeSet};

use anyhow::Result;
use citewell_core::{document::Status, id::DocumentId};
use itertools::Itertools;

use super::request::{Named, Request};
use crate::{
    answer::{
        context::Context,
        question::{Question, analysis::analyse},
        reports::{
            find::{is_noun, versions_of},
            terms,
        },
        search::retrieve::retrieve,
    },
    library::{Confirmed, Version},
};

const FOUND_BY_NAME: usize = 20;
const FOUND_BY_TEXT: usize = 3;

pub struct Pair {
    pub earlier: Confirmed,
    pub later: Confirmed,
    /// The stems of both paths and titles.
    pub names: BTreeSet<String>,
    /// The request has a word of them.
    pub is_named: bool,
}

struct Known<'a> {
    document: Confirmed,
    version: &'a Version,
    name: BTreeSet<String>,
}

pub async fn find(request: &Request, context: &Context<'_>) -> Result<Option<Pair>> {
    let by_name = by_name(request, context).await?;
    let by_text = by_text(request, context).await?;
    let versions = versions_of(&by_name.iter().chain(&by_text).copied().unique().collect_vec(), context).await?;
    let mut known = Vec::new();
    for (id, version) in &versions {
        let has_relatives = version.has_earlier
            || !version.successors.is_empty()
            || versions
                .iter()
                .any(|(other, its)| other != id && its.profile.has_subject_of(&version.profile));
        if has_relatives && let Some(document) = context.confirm(*id).await {
            let name = terms::stems(&format!("{} {}", document.document.path, document.document.title()));
            known.push(Known {
                document,
                version,
                name,
            });
        }
    }
    known.sort_by(|a, b| a.document.document.path.cmp(&b.document.document.path));
    let named = |pair: &[&Known; 2]| {
        request
            .words
            .iter()
            .filter(|word| !is_noun(word) && pair.iter().any(|one| one.name.contains(&word.stem)))
            .count()
    };
    let found_at = |pair: &[&Known; 2]| {
        by_text
            .iter()
            .position(|id| pair.iter().any(|one| one.document.document.id == *id))
    };
    let pairs = known
        .iter()
        .cartesian_product(&known)
        .map(|(earlier, later)| [earlier, later]);
    let is_meant = |pair: &[&Known; 2]| {
        let has_a_name_alike = pair.iter().any(|one| by_name.contains(&one.document.document.id));
        named(pair) > 0 || found_at(pair).is_some() || (has_a_name_alike && !request.versions.is_empty())
    };
    let fitting = pairs
        .filter(|pair| are_versions(pair, request) && is_meant(pair))
        .collect_vec();
    // What changed is what the version before it said, and a draft was never in force.
    let has_a_better_earlier = |[earlier, later]: &[&Known; 2]| {
        let replaces_it = |[other, same]: &[&Known; 2]| std::ptr::eq(*same, *later) && !other.is(&Named::Draft);
        earlier.is(&Named::Draft) && fitting.iter().any(replaces_it)
    };
    let best = fitting
        .iter()
        .copied()
        .filter(|pair| !has_a_better_earlier(pair))
        .max_by_key(|pair @ [earlier, later]| {
            let is_named_as_later = request.versions.iter().any(|version| later.is(version));
            let is_in_force = later.version.profile.validity.status == Status::Current;
            (
                named(pair),
                Reverse(found_at(pair).unwrap_or(usize::MAX)),
                is_named_as_later,
                is_in_force,
                earlier.version.profile.recency(),
            )
        });
    Ok(best.map(|pair @ [earlier, later]| Pair {
        earlier: earlier.document.clone(),
        later: later.document.clone(),
        names: &earlier.name | &later.name,
        is_named: named(&pair) > 0 || request.versions.len() > 1,
    }))
}

impl Known<'_> {
    fn is(&self, named: &Named) -> bool {
        let (date, number) = self.version.profile.recency();
        match named {
            Named::Year(year) => date.is_some_and(|date| date.year == *year) || self.name.contains(&year.to_string()),
            Named::Number(wanted) => number == Some(wanted),
            Named::Draft => self.version.profile.validity.status == Status::Draft,
        }
    }
}

fn are_versions([earlier, later]: &[&Known; 2], request: &Request) -> bool {
    let (old, new) = (&earlier.version.profile, &later.version.profile);
    let is_successor = earlier.version.successors.contains(&later.document.document.id);
    let is_later = match (old.validity.status, new.validity.status) {
        (Status::Current, Status::Draft) => request.versions.contains(&Named::Draft),
        (Status::Superseded, Status::Current) => true,
        // Otherwise they may be the variants for two countries, unless the asker says that they are versions.
        _ => request.versions.len() > 1 && old.recency() < new.recency(),
    };
    let has_those_named = request
        .versions
        .iter()
        .all(|version| earlier.is(version) || later.is(version));
    let each_is_named = request.versions.len() < 2
        || [earlier, later]
            .iter()
            .all(|one| request.versions.iter().any(|version| one.is(version)));
    (is_successor || (is_later && old.has_subject_of(new))) && has_those_named && each_is_named
}

async fn by_name(request: &Request, context: &Context<'_>) -> Result<Vec<DocumentId>> {
    let roots = request.words.iter().map(|word| terms::root(&word.stem)).collect_vec();
    if roots.is_empty() {
        return Ok(context
            .choice
            .iter()
            .map(|choice| choice.document.document.id)
            .collect());
    }
    let mut files = context.library.documents.named_with(&roots).await?;
    files.retain(|file| context.scope.classes.contains(&file.class));
    let shared = |text: &str| roots.iter().filter(|root| text.contains(*root)).count();
    files.sort_by_cached_key(|file| (Reverse(shared(&file.text)), file.path.clone()));
    Ok(files.iter().take(FOUND_BY_NAME).map(|file| file.id).collect())
}

async fn by_text(request: &Request, context: &Context<'_>) -> Result<Vec<DocumentId>> {
    let analysis = analyse(
        &Question::new(&terms::written(&request.words), vec![]),
        &context.scope,
        context,
    )
    .await?;
    let hits = retrieve(&analysis, context.library, &context.scope, &context.embedders).await?;
    Ok(hits
        .iter()
        .map(|hit| hit.entry.document)
        .unique()
        .take(FOUND_BY_TEXT)
        .collect())
}
