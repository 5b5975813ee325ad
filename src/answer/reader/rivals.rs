//! Finds the passages that answer as well as the best one does, but differently.

use std::collections::BTreeSet;

use anyhow::Result;
use citewell_core::{
    document::{Kind, Sentence},
    text::Language,
    version::{likeness, subject_words},
};
use itertools::Itertools;

use super::{
    judgement::{Judged, Judgement},
    key_sentence::{all_on, is_guessed_row, key},
    method::Method,
};
use crate::answer::{
    confidence::Confidence,
    confirm::Confirmer,
    figures::{figures, has_figure, units},
    question::{
        analysis::Analysis,
        keywords::{Keywords, Mask},
    },
    search::{candidate::Candidate, rank::Ranked},
    tuning::{GREATEST_LEAD, LEAD_OF_A_RIVAL, PARALLEL, PARALLEL_IN_ONE_DOCUMENT, RIVALS_JUDGED},
};

/// The other passages that fit the question as well as `best` does, and give another answer.
pub async fn rivals(
    best: &Judged,
    others: &[Ranked],
    analysis: &Analysis,
    method: &Method,
    confirmer: &Confirmer<'_>,
) -> Result<Vec<Judged>> {
    let mut rivals: Vec<Judged> = Vec::new();
    let mut passes = 0;
    let language = best.candidate.entry.language;
    for ranked in others {
        let candidate = &ranked.candidate;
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
            Rivalry::Parallel(index) => Judgement {
                shares: all_on(index, candidate),
                verdict: None,
                ..best.judgement.clone()
            },
            Rivalry::Possible if passes < RIVALS_JUDGED => {
                passes += 1;
                let is_namesake = candidate.entry.title == best.candidate.entry.title;
                method
                    .judge(
                        ranked,
                        if is_namesake { GREATEST_LEAD } else { LEAD_OF_A_RIVAL },
                        analysis,
                    )
                    .await?
            }
            Rivalry::Possible => continue,
        };
        let sentence = candidate.entry.passage.sentences.get(key(&judgement.shares));
        let differs = best
            .key_sentence()
            .zip(sentence)
            .is_some_and(|(own, other)| give_different_answers(own, other, language));
        if judgement.confidence == Confidence::Sure
            && differs
            && !is_guessed_row(candidate, key(&judgement.shares), analysis)
            && let Some(document) = confirmer.require(&candidate.entry).await?
        {
            rivals.push(Judged {
                candidate: candidate.clone(),
                document,
                judgement,
            });
        }
    }
    Ok(rivals)
}

enum Rivalry {
    /// The sentence at this index is worded as the answer is.
    Parallel(usize),
    /// It is worded otherwise, and has to be judged.
    Possible,
}

fn rivalry(best: &Judged, other: &Candidate, keywords: &Keywords) -> Option<Rivalry> {
    let answer = best.key_sentence()?;
    let language = best.candidate.entry.language;
    let matched = |candidate: &Candidate, index: usize| -> Mask {
        let sentence = candidate
            .matches
            .get(index)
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
    let differs = |sentence: &Sentence| give_different_answers(answer, sentence, language);
    let fitting = sentences
        .iter()
        .enumerate()
        .filter(|(index, sentence)| {
            other.matches.get(*index).is_some_and(|found| !found.is_ruled_out)
                && needed & !matched(other, *index) == 0
                && differs(sentence)
        })
        .collect_vec();

    let alike = if is_same_document {
        PARALLEL_IN_ONE_DOCUMENT
    } else {
        PARALLEL
    };
    let may_be_parallel = |sentence: &Sentence| {
        (is_namesake || has_figure(&answer.text, language)) && !(is_same_document && sentence.kind == Kind::Row)
    };
    let scored = fitting
        .iter()
        .filter(|(_, sentence)| may_be_parallel(sentence))
        .map(|(index, sentence)| (*index, likeness(&answer.text, &sentence.text)));
    if let Some((index, _)) = scored
        .filter(|(_, score)| *score >= alike)
        .min_by(|a, b| b.1.total_cmp(&a.1))
    {
        return Some(Rivalry::Parallel(index));
    }
    let has_same_unit = |sentence: &Sentence| {
        units(&answer.text, language)
            .iter()
            .any(|unit| units(&sentence.text, language).contains(unit))
    };
    let is_possible = if is_namesake {
        sentences.iter().any(differs)
    } else {
        !is_same_document && fitting.iter().any(|(_, sentence)| has_same_unit(sentence))
    };
    is_possible.then_some(Rivalry::Possible)
}

/// Each has a figure that the other lacks. Without figures, each has a word that the other lacks.
fn give_different_answers(a: &Sentence, b: &Sentence, language: Language) -> bool {
    let values = |sentence: &Sentence| -> BTreeSet<_> {
        figures(&sentence.text, language)
            .iter()
            .map(|figure| figure.value.to_string())
            .collect()
    };
    let mut own = values(a);
    let mut others = values(b);
    if own.is_empty() && others.is_empty() {
        own = subject_words(&a.text);
        others = subject_words(&b.text);
    }
    !own.is_subset(&others) && !others.is_subset(&own)
}
