//! Of the passages that were found, keeps those from the version and the variant that is asked about.

use std::collections::HashSet;

use citewell_core::{
    document::{Format, Status},
    id::DocumentId,
    version::year_in,
};
use itertools::Itertools;

use super::{candidate::Candidate, variants};
use crate::{
    answer::{
        choice::Choice,
        question::{
            analysis::Analysis,
            keywords::Keywords,
            version::{Wanted, draft_phrase},
            words,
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
            if let Wanted::Year(year) = analysis.wanted
                && applies
                && speaks_for(year, &candidate.entry, version, versions)
            {
                candidate.hold_in(year, &analysis.keywords);
            }
        }
        candidate.variant = labels.get(&candidate.entry.document).cloned();
        candidate.applies = applies;
        candidate
    };
    let wanted = available(analysis, &hits, versions);
    let (applicable, others): (Vec<_>, Vec<_>) = hits
        .into_iter()
        .enumerate()
        .partition(|(_, hit)| applies(&hit.entry, versions, &wanted));

    // Of copies, the one that applies is cited.
    let mut seen = HashSet::new();
    let mut is_new = |(_, hit): &(usize, Hit)| seen.insert(hit.entry.passage.text());
    let mut applicable = applicable
        .into_iter()
        .filter(&mut is_new)
        .map(|(_, hit)| candidate(hit, true))
        .filter(|candidate| !is_about_others_only(candidate))
        .take(limit)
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
fn available(analysis: &Analysis, hits: &[Hit], versions: &Versions) -> Wanted {
    let wanted = &analysis.wanted;
    // Where a document in force speaks of "the draft budget", that is the question's subject and no version.
    let is_in_force = |hit: &&Hit| applies(&hit.entry, versions, &Wanted::InForce);
    let speaks_of = |phrase: &String| {
        hits.iter()
            .filter(is_in_force)
            .any(|hit| words(&hit.entry.passage.text()).join(" ").contains(phrase))
    };
    if *wanted == Wanted::Status(Status::Draft) && draft_phrase(&analysis.wording).as_ref().is_some_and(speaks_of) {
        return Wanted::InForce;
    }
    let exists = versions.values().any(|version| match *wanted {
        Wanted::InForce => true,
        Wanted::Number(ref number) => is_one_of_several(version) && version.profile.recency().1 == Some(number),
        Wanted::Status(status) => version.profile.validity.status == status,
        Wanted::Year(year) => is_one_of_several(version) && held_in(year, version, versions),
    });
    if exists { wanted.clone() } else { Wanted::InForce }
}

fn applies(entry: &Entry, versions: &Versions, wanted: &Wanted) -> bool {
    let Some(version) = versions.get(&entry.document) else {
        return false;
    };
    let is_wanted = match *wanted {
        Wanted::Number(ref number) if is_one_of_several(version) => version.profile.recency().1 == Some(number),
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
        (None, status) => status == Status::Current && year >= today().year,
        (Some(began), Status::Draft) => began == year && year > today().year,
        // With no known successor, nothing says when the version ended, so it counts only for the year in which it
        // began.
        (Some(began), Status::Superseded) if version.successors.is_empty() => began == year,
        (Some(began), _) => began <= year && !version.successors.iter().any(had_begun),
    }
}

/// Whether a passage that doesn't name a year says what holds in it. Its document is the version for that year, or the
/// year is this one and the document stands until it is replaced.
fn speaks_for(year: i16, entry: &Entry, version: &Version, versions: &Versions) -> bool {
    let is_for_another = entry.passage.heading.iter().any(|heading| year_in(heading).is_some());
    let is_its_version = is_one_of_several(version) && held_in(year, version, versions);
    !is_for_another && version.profile.is_standing() && (is_its_version || year == today().year)
}

/// As a part of a long table is, when none of its rows has the code, band or date that was asked for.
fn is_about_others_only(candidate: &Candidate) -> bool {
    candidate.matches.iter().all(|sentence| sentence.is_ruled_out)
}

/// A passage must have the code that was asked for, or be from a document that has it and not be about another.
fn keep_those_with_the_code(candidates: &mut Vec<Candidate>, keywords: &Keywords) {
    if keywords.required() == 0 {
        return;
    }
    let has_code = |candidate: &Candidate| candidate.keywords() & keywords.required() != 0;
    let documents: HashSet<_> = candidates
        .iter()
        .filter(|candidate| has_code(candidate))
        .map(|candidate| candidate.entry.document)
        .collect();
    candidates.retain(|candidate| {
        let is_ruled_out = candidate.matches.iter().any(|sentence| sentence.is_ruled_out);
        has_code(candidate) || (documents.contains(&candidate.entry.document) && !is_ruled_out)
    });
}
