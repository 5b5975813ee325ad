//! Documents in force that answer the same question differently, as a leave policy for each country does.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use citewell_core::{
    document::{HEADING_SEPARATOR, Kind, Sentence},
    id::DocumentId,
    text,
    version::{is_status_folder, likeness, subject_words},
};
use itertools::Itertools;

use super::{candidate::Candidate, confirm::Confirmer};
use crate::{
    answer::{
        question::{
            analysis::Analysis,
            keywords::{Keywords, Mask},
        },
        reader::{
            judge::{Confidence, Judged, Judgement, Method},
            key_sentence::{all_on, key},
        },
        tuning::{PARALLEL, PARALLEL_IN_ONE_DOCUMENT, RIVALS_JUDGED},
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

/// The other candidates that fit the question as well as `best` does, and give another answer.
pub async fn rivals(
    best: &Judged,
    candidates: &[Candidate],
    analysis: &Analysis,
    method: &Method,
    confirmer: &mut Confirmer<'_>,
) -> Result<Vec<Judged>> {
    let mut rivals: Vec<Judged> = Vec::new();
    let mut passes = 0;
    for candidate in candidates {
        let is_known = |known: &Judged| {
            let known = &known.candidate.entry;
            let entry = &candidate.entry;
            known.document == entry.document
                && (known.document != best.candidate.entry.document || known.passage.heading == entry.passage.heading)
        };
        if [best].into_iter().chain(&rivals).any(is_known) {
            continue;
        }
        let Some(rivalry) = rivalry(best, candidate, &analysis.keywords) else {
            continue;
        };
        let judgement = match rivalry {
            Rivalry::Parallel(place) => Judgement {
                shares: all_on(place, candidate),
                verdict: None,
                ..best.judgement.clone()
            },
            Rivalry::Possible if passes < RIVALS_JUDGED => {
                passes += 1;
                method.judge(candidate, f32::MAX, analysis).await?
            }
            Rivalry::Possible => continue,
        };
        let sentence = candidate.entry.passage.sentences.get(key(&judgement.shares));
        let differs = best
            .key_sentence()
            .zip(sentence)
            .is_some_and(|(own, other)| give_different_answers(own, other));
        if judgement.confidence == Confidence::Sure
            && differs
            && let Some(document) = confirmer.require(&candidate.entry).await?
        {
            rivals.push(Judged::new(candidate.clone(), document, judgement, analysis));
        }
    }
    Ok(rivals)
}

enum Rivalry {
    /// The sentence at this place is worded as the answer is.
    Parallel(usize),
    /// It is worded otherwise, and has to be judged.
    Possible,
}

fn rivalry(best: &Judged, other: &Candidate, keywords: &Keywords) -> Option<Rivalry> {
    let answer = best.key_sentence()?;
    let matched = |candidate: &Candidate, place: usize| -> Mask {
        let sentence = candidate
            .matches
            .get(place)
            .map_or(0, |found| found.keywords | found.inherited);
        (sentence | candidate.context) & (keywords.own | keywords.subject)
    };
    // A keyword in the title, heading or folder of one and not in the other means that the question has chosen.
    if best.candidate.context & (keywords.own | keywords.subject) & !other.keywords() != 0 {
        return None;
    }
    let needed = matched(&best.candidate, key(&best.judgement.shares));
    let is_same_document = best.candidate.entry.document == other.entry.document;
    let is_namesake = !is_same_document && best.candidate.entry.title == other.entry.title;
    let sentences = &other.entry.passage.sentences;
    let differs = |sentence: &Sentence| give_different_answers(answer, sentence);
    let fitting = sentences
        .iter()
        .enumerate()
        .filter(|(place, sentence)| needed & !matched(other, *place) == 0 && differs(sentence))
        .collect_vec();

    let alike = if is_same_document {
        PARALLEL_IN_ONE_DOCUMENT
    } else {
        PARALLEL
    };
    let may_be_parallel = |sentence: &Sentence| {
        (is_namesake || !figures(&answer.text).is_empty()) && !(is_same_document && sentence.kind == Kind::Row)
    };
    let scored = fitting
        .iter()
        .filter(|(_, sentence)| may_be_parallel(sentence))
        .map(|(place, sentence)| (*place, likeness(&answer.text, &sentence.text)));
    if let Some((place, _)) = scored
        .filter(|(_, score)| *score >= alike)
        .min_by(|a, b| b.1.total_cmp(&a.1))
    {
        return Some(Rivalry::Parallel(place));
    }
    let has_same_unit = |sentence: &Sentence| !units(&answer.text).is_disjoint(&units(&sentence.text));
    let is_possible = if is_namesake {
        sentences.iter().any(differs)
    } else {
        !is_same_document && fitting.iter().any(|(_, sentence)| has_same_unit(sentence))
    };
    is_possible.then_some(Rivalry::Possible)
}

/// Each has a figure that the other lacks. Without figures, each has a word that the other lacks.
fn give_different_answers(a: &Sentence, b: &Sentence) -> bool {
    let mut own = figures(&a.text);
    let mut others = figures(&b.text);
    if own.is_empty() && others.is_empty() {
        own = subject_words(&a.text);
        others = subject_words(&b.text);
    }
    !own.is_subset(&others) && !others.is_subset(&own)
}

fn figures(sentence: &str) -> BTreeSet<String> {
    with_digits(sentence)
        .filter(|word| word.contains(char::is_numeric))
        .collect()
}

/// A sentence's words, with "six" as "6".
fn with_digits(sentence: &str) -> impl Iterator<Item = String> {
    const NUMBERS: [&str; 11] = [
        "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
    ];
    text::tokens(sentence).into_iter().map(|token| {
        NUMBERS
            .iter()
            .position(|number| *number == token.text)
            .map_or(token.text, |place| (place + 2).to_string())
    })
}

/// The word after each figure, and each sign of a currency or a percentage.
fn units(sentence: &str) -> BTreeSet<String> {
    let words = with_digits(sentence).tuple_windows();
    let is_unit = |(figure, word): &(String, String)| {
        figure.starts_with(char::is_numeric)
            && word.starts_with(char::is_alphabetic)
            && !text::Language::English.is_stop_word(word)
    };
    let signs = sentence.matches(['$', '£', '€', '%']).map(String::from);
    words.filter(is_unit).map(|(_, word)| word).chain(signs).collect()
}
