//! Documents in force that answer the same question differently, as a leave policy for each country does.

use std::collections::HashMap;

use citewell_core::{
    document::HEADING_SEPARATOR,
    id::DocumentId,
    text,
    version::{is_status_folder, subject_words},
};
use itertools::Itertools;

use super::candidate::Candidate;
use crate::{
    answer::{
        question::keywords::{Keywords, Mask},
        tuning::{PARALLEL, PARALLEL_IN_ONE_DOCUMENT},
    },
    library::index::Hit,
};

/// For each document that shares its title with another: the folder, file name or source that only it has.
/// Only the best `limit` hits are compared.
pub fn labels(hits: &[Hit], limit: usize) -> HashMap<DocumentId, String> {
    let documents = hits
        .iter()
        .take(limit)
        .map(|hit| &hit.entry)
        .unique_by(|entry| entry.document);
    let mut labels = HashMap::new();
    for namesakes in documents
        .into_group_map_by(|entry| &entry.title)
        .into_values()
        .filter(|group| group.len() > 1)
    {
        for entry in &namesakes {
            // "Archive" and "v2" say nothing that the status and the version don't.
            let is_telling = |name: &&str| {
                !subject_words(name).is_subset(&subject_words(&entry.title))
                    && namesakes.iter().any(|other| !other.location().contains(name))
                    && !is_status_folder(name)
            };
            let mut label = entry.location().filter(is_telling).join(HEADING_SEPARATOR);
            if label.is_empty() && namesakes.iter().any(|other| other.source != entry.source) {
                label.clone_from(&entry.source);
            }
            labels.extend((!label.is_empty()).then(|| (entry.document, text::tidy(&label))));
        }
    }
    labels
}

/// When the question names one variant, drops the others.
pub fn keep_those_named(candidates: &mut Vec<Candidate>, keywords: &Keywords) {
    let rules_out = |named: &Candidate, other: &Candidate| {
        let lacked = named.context & keywords.own & !other.keywords();
        let chooses_other = |among: Mask| among & keywords.own & !named.keywords() != 0;
        let is_sibling = named.entry.title == other.entry.title && other.variant.is_some();
        if is_sibling && lacked & named.location != 0 {
            !chooses_other(other.location)
        } else {
            lacked != 0 && !chooses_other(other.context) && are_parallel(named, other)
        }
    };
    let kept = candidates
        .iter()
        .map(|other| !candidates.iter().any(|named| rules_out(named, other)))
        .collect_vec();
    let mut kept = kept.into_iter();
    candidates.retain(|_| kept.next().unwrap_or(true));
}

/// Whether two passages say much the same of different things, but for their figures.
pub fn are_parallel(a: &Candidate, b: &Candidate) -> bool {
    let likeness = || a.vocabulary().likeness(b.vocabulary());
    let a = &a.entry;
    let b = &b.entry;
    let is_same_document = a.document == b.document;
    let needed = if is_same_document {
        PARALLEL_IN_ONE_DOCUMENT
    } else {
        PARALLEL
    };
    // Cheap tests first: this is asked of many pairs.
    !(is_same_document && a.passage.heading == b.passage.heading)
        && a.passage.sentences.len().abs_diff(b.passage.sentences.len()) <= 1
        && likeness() >= needed
}
