//! The last stage: makes a reply of the judged passages.

pub mod quote;
pub mod section;

use citewell_core::{document::Kind, text::word_count};
use itertools::Itertools;

use self::quote::Quote;
use super::{
    reader::{
        judge::{Confidence, Judged},
        key_sentence::key,
    },
    reply::{Answer, Citation, CitedDocument, Line, Note, Voice},
    search::candidate::Candidate,
    tuning::{CLOSEST_PASSAGES, CLOSEST_WORDS, Length},
};
use crate::library::{Confirmed, Policy};

/// Teams takes nine citations, and a reader fewer.
const MAX_VARIANTS: usize = 6;

/// What the judged passages come to.
pub enum Decision {
    /// The passage that answers, or several that answer differently.
    Answer(Vec<Judged>),
    /// Best first, and never empty.
    Closest(Vec<Judged>),
    Nothing,
}

impl Decision {
    /// Takes passages that are best first.
    pub fn of(mut judged: Vec<Judged>) -> Self {
        match judged.first().map(|best| best.judgement.confidence) {
            Some(Confidence::Sure) => {
                judged.truncate(1);
                Self::Answer(judged)
            }
            Some(Confidence::Close) => Self::closest(judged),
            _ => Self::Nothing,
        }
    }

    pub fn closest(judged: Vec<Judged>) -> Self {
        let worth_showing = judged
            .into_iter()
            .filter(|judged| judged.judgement.confidence > Confidence::Unrelated);
        let closest = worth_showing.take(CLOSEST_PASSAGES).collect_vec();
        if closest.is_empty() {
            Self::Nothing
        } else {
            Self::Closest(closest)
        }
    }

    pub fn confidence(&self) -> Confidence {
        match self {
            Self::Answer(_) => Confidence::Sure,
            Self::Closest(_) => Confidence::Close,
            Self::Nothing => Confidence::Unrelated,
        }
    }

    pub fn passages(&mut self) -> &mut [Judged] {
        match self {
            Self::Answer(judged) | Self::Closest(judged) => judged,
            Self::Nothing => &mut [],
        }
    }
}

pub fn reply(decision: &Decision, policy: &Policy) -> Option<Answer> {
    match decision {
        Decision::Answer(variants) if variants.len() > 1 => Some(each_variant(variants, policy)),
        Decision::Answer(best) => Some(answer(&best.iter().collect_vec(), policy)),
        Decision::Closest(judged) => Some(closest(judged, policy)),
        Decision::Nothing => None,
    }
}

/// The answers to the parts of a question, for those that have one.
pub fn from_parts(parts: &[Decision], policy: &Policy) -> Option<Answer> {
    let answers = parts
        .iter()
        .filter_map(|part| {
            if let Decision::Answer(judged) = part {
                Some(judged)
            } else {
                None
            }
        })
        .collect_vec();
    let note = if answers.len() < parts.len() {
        Some(Note::PartlyAnswered)
    } else {
        answers
            .iter()
            .any(|variants| variants.len() > 1)
            .then_some(Note::Variants)
    };
    let passages = answers
        .into_iter()
        .flat_map(|variants| variants.iter().take(MAX_VARIANTS / 2))
        .collect_vec();
    (!passages.is_empty()).then(|| Answer {
        note,
        ..answer(&passages, policy)
    })
}

fn answer(passages: &[&Judged], policy: &Policy) -> Answer {
    let mut answer = Answer::new(Voice::Quoted);
    // Two parts that one passage answers make one quotation.
    for judged in passages
        .iter()
        .unique_by(|judged| (judged.candidate.entry.document, judged.candidate.entry.position))
    {
        let mut quote = Quote::new(&judged.section, judged.judgement.lengths.answer);
        for same in passages
            .iter()
            .filter(|other| other.candidate.entry == judged.candidate.entry)
        {
            let other = Quote::new(&same.section, same.judgement.lengths.answer);
            quote.keys.extend(other.keys);
            quote.sentences.extend(other.sentences);
        }
        add_quotation(&mut answer, &judged.document, &judged.candidate, &quote, policy);
    }
    answer
}

/// The latest first, and otherwise by their paths, so that no one of them looks preferred.
fn each_variant(variants: &[Judged], policy: &Policy) -> Answer {
    let note = if variants.len() > MAX_VARIANTS {
        Note::SomeVariants
    } else {
        Note::Variants
    };
    let mut answer = Answer {
        note: Some(note),
        ..Answer::new(Voice::Quoted)
    };
    let in_order = variants.iter().take(MAX_VARIANTS).sorted_by_key(|judged| {
        let candidate = &judged.candidate;
        (
            std::cmp::Reverse(candidate.validity.date),
            &candidate.entry.path,
            candidate.entry.position,
        )
    });
    for judged in in_order {
        let length = judged.judgement.lengths.closest;
        add_quotation(
            &mut answer,
            &judged.document,
            &judged.candidate,
            &Quote::new(&judged.section, Length { cover: 0.0, ..length }),
            policy,
        );
    }
    answer
}

fn closest(judged: &[Judged], policy: &Policy) -> Answer {
    let mut answer = Answer::new(Voice::Closest);
    let mut words = 0;
    for judged in judged {
        let quote = Quote::new(&judged.section, judged.judgement.lengths.closest);
        let length = quote.words() + judged.candidate.entry.passage.heading.as_deref().map_or(0, word_count);
        // Two passages may be parts of one list.
        let mut quoted = quote
            .sentences
            .iter()
            .filter_map(|place| judged.section.sentences().get(*place));
        let is_shown = quoted.any(|sentence| answer.lines.iter().any(|line| line.text == sentence.text));
        if answer.lines.is_empty() || (words + length <= CLOSEST_WORDS && !is_shown) {
            add_quotation(&mut answer, &judged.document, &judged.candidate, &quote, policy);
            words += length;
        }
    }
    answer
}

pub fn add_quotation(answer: &mut Answer, document: &Confirmed, candidate: &Candidate, quote: &Quote, policy: &Policy) {
    let sentences = quote.section.sentences();
    let cited = if quote.keys.is_empty() {
        quote.sentences.first().copied()
    } else {
        Some(key(&quote.section.shares))
    };
    let excerpt = cited
        .and_then(|place| sentences.get(place))
        .map_or("", |sentence| &sentence.text);
    let citation = Citation {
        items: quote.item_count(),
        ..Citation::new(document, candidate, excerpt, policy)
    };
    let cited = answer.add_citation(CitedDocument::of(document, candidate, policy), citation);
    for (&place, sentence) in quote
        .sentences
        .iter()
        .filter_map(|place| Some((place, sentences.get(*place)?)))
    {
        let follows_quoted = place
            .checked_sub(1)
            .is_some_and(|before| quote.sentences.contains(&before));
        answer.lines.push(Line {
            kind: if sentence.kind == Kind::More && !follows_quoted {
                Kind::Paragraph
            } else {
                sentence.kind
            },
            is_key: answer.is_sure() && quote.keys.contains(&place),
            ..Line::quoting(sentence, cited)
        });
    }
}
