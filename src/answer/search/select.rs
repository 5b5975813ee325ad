//! Of the passages that were found, keeps those from the version and the variant that is asked about.

use std::collections::HashSet;

use citewell_core::{
    document::{Format, Status},
    id::DocumentId,
};
use itertools::Itertools;

use super::{candidate::Candidate, variants};
use crate::{
    answer::{
        choice::Choice,
        question::{
            analysis::{Analysis, Wanted},
            keywords::Keywords,
        },
    },
    library::{
        Version, Versions,
        index::{Entry, Hit},
        today,
    },
};

/// How many passages from versions that don't apply are kept, in case they are all there is.
const MAX_OTHERS: usize = 3;

pub struct Selection {
    pub applicable: Vec<Candidate>,
    /// From drafts, from superseded versions and from quoted mail.
    pub others: Vec<Candidate>,
}

/// Keeps the order of the hits, and at most `limit` that apply.
pub fn select(
    mut hits: Vec<Hit>,
    versions: &Versions,
    analysis: &Analysis,
    choice: Option<&Choice>,
    limit: usize,
) -> Selection {
    let labels = variants::labels(&hits, limit);
    if let Some(choice) = choice {
        choice.narrow(&mut hits);
    }
    let quoted_mail = hits
        .iter()
        .filter(|hit| hit.entry.passage.is_quoted_mail)
        .map(|hit| hit.entry.passage.text())
        .collect_vec();
    // A mail that a later one quotes is no longer the last word.
    let was_replied_to = |entry: &Entry| {
        Format::of_name(&entry.path) == Format::Mail
            && quoted_mail.iter().any(|quoted| quoted.contains(&entry.passage.text()))
    };
    hits.retain(|hit| hit.entry.passage.is_quoted_mail || !was_replied_to(&hit.entry));
    let candidate = |hit: Hit, applies: bool| {
        let mut candidate = Candidate::new(hit, &analysis.keywords);
        if let Some(version) = versions.get(&candidate.entry.document) {
            candidate.validity = version.profile.validity.clone();
            candidate.successors.clone_from(&version.successors);
        }
        candidate.variant = labels.get(&candidate.entry.document).cloned();
        candidate.applies = applies;
        candidate
    };
    let wanted = available(analysis.wanted, versions);
    let (applicable, others): (Vec<_>, Vec<_>) = hits
        .into_iter()
        .enumerate()
        .partition(|(_, hit)| applies(&hit.entry, versions, wanted));

    // Of copies, the one that applies is cited.
    let mut seen = HashSet::new();
    let mut is_new = |(_, hit): &(usize, Hit)| seen.insert(hit.entry.passage.text());
    let mut applicable = applicable
        .into_iter()
        .filter(&mut is_new)
        .take(limit)
        .map(|(_, hit)| candidate(hit, true))
        .collect_vec();
    let others = others
        .into_iter()
        .filter(|(index, _)| *index < limit)
        .filter(is_new)
        .take(MAX_OTHERS);
    let mut others = others.map(|(_, hit)| candidate(hit, false)).collect_vec();
    for candidates in [&mut applicable, &mut others] {
        keep_those_with_the_code(candidates, &analysis.keywords);
        variants::keep_those_named(candidates, &analysis.keywords);
    }
    Selection { applicable, others }
}

/// A question that asks for a version which isn't there gets the one in force.
fn available(wanted: Wanted, versions: &Versions) -> Wanted {
    let exists = versions.values().any(|version| match wanted {
        Wanted::InForce => true,
        Wanted::Status(status) => version.profile.validity.status == status,
        Wanted::Year(year) => is_one_of_several(version) && held_in(year, version, versions),
    });
    if exists { wanted } else { Wanted::InForce }
}

fn applies(entry: &Entry, versions: &Versions, wanted: Wanted) -> bool {
    let Some(version) = versions.get(&entry.document) else {
        return false;
    };
    let is_wanted = match wanted {
        Wanted::Status(status) if has_version_with(status, version, versions) => {
            version.profile.validity.status == status
        }
        Wanted::Year(year) if is_one_of_several(version) => held_in(year, version, versions),
        _ => version.profile.validity.status == Status::Current,
    };
    is_wanted && !entry.passage.is_quoted_mail
}

/// Whether it has the status itself, or another version of it has.
fn has_version_with(status: Status, version: &Version, versions: &Versions) -> bool {
    let mut with_status = versions
        .values()
        .filter(|other| other.profile.validity.status == status);
    version.profile.validity.status == status
        || (status == Status::Superseded && version.has_earlier)
        || with_status.any(|other| other.profile.has_subject_of(&version.profile))
}

fn is_one_of_several(version: &Version) -> bool {
    version.has_earlier || version.profile.validity.status != Status::Current || !version.successors.is_empty()
}

/// Whether a version was, or will be, the one in force at the end of a year.
fn held_in(year: i16, version: &Version, versions: &Versions) -> bool {
    let began = |version: &Version| version.profile.validity.date.map(|date| date.year);
    let had_begun = |successor: &DocumentId| {
        versions
            .get(successor)
            .and_then(began)
            .is_none_or(|began| began <= year)
    };
    match (began(version), version.profile.validity.status) {
        (None, _) => false,
        (Some(began), Status::Draft) => began == year && year > today().year,
        // With no known successor, nothing says when the version ended, so it counts only for the year in which it
        // began.
        (Some(began), Status::Superseded) if version.successors.is_empty() => began == year,
        (Some(began), _) => began <= year && !version.successors.iter().any(had_begun),
    }
}

/// A passage must have the code that was asked for, or be from a document that has it and not be about another.
fn keep_those_with_the_code(candidates: &mut Vec<Candidate>, keywords: &Keywords) {
    if keywords.codes() == 0 {
        return;
    }
    let has_code = |candidate: &Candidate| candidate.keywords() & keywords.codes() != 0;
    let documents: HashSet<_> = candidates
        .iter()
        .filter(|candidate| has_code(candidate))
        .map(|candidate| candidate.entry.document)
        .collect();
    candidates.retain(|candidate| {
        let has_other_code = candidate.matches.iter().any(|sentence| sentence.has_other_code);
        has_code(candidate) || (documents.contains(&candidate.entry.document) && !has_other_code)
    });
}
