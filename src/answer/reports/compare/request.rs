//! Reads a request to compare things: which they are, and on which points.

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::answer::{
    reports::{
        find::is_noun,
        terms::{self, Term, after, phrase_at, word_at},
    },
    word_lists as lists,
};

pub const MOST_SIDES: usize = 3;
const MOST_POINTS: usize = 3;
const WORDS_OF_A_SIDE: usize = 8;

#[derive(Debug, PartialEq)]
pub struct Request {
    /// As they were typed.
    pub sides: Vec<String>,
    /// Empty if it asks how they differ in general.
    pub points: Vec<String>,
    /// It says "compare" or "differ", and doesn't only ask which is more.
    pub is_explicit: bool,
}

impl Request {
    pub fn read(terms: &[Term]) -> Option<Self> {
        let (terms, further_point) = split_off_second_question(terms);
        let position = |word: &str| terms.iter().position(|term| term.word == word);
        let is_explicit = terms.iter().any(|term| {
            lists::COMPARING.has(&term.word)
                && (term.word != "different" || position("between").or(position("from")).is_some())
        });
        let has_comparative = terms.iter().any(|term| compared_by(term).is_some())
            || (["is", "are"].contains(&word_at(terms, 1)) && word_at(terms, 2).ends_with("er"));
        let split = |index: usize| (terms.get(..index).unwrap_or_default(), after(terms, index + 1));
        let (mut point, mut sides) =
            if let Some((before, rest)) = position("between").filter(|_| is_explicit).map(split) {
                let (point, sides) = listed(rest, false);
                ([before, &point].concat(), sides)
            } else if is_explicit {
                listed(terms, true)
            } else if let Some((first, second)) = position("than")
                .filter(|_| has_comparative && lists::AUXILIARIES.has(word_at(terms, 0)))
                .map(split)
            {
                let end = first.iter().position(|term| compared_by(term).is_some())?;
                (
                    after(first, end).to_vec(),
                    vec![first.get(..end)?.to_vec(), second.to_vec()],
                )
            } else {
                let list = position(",").or(position(":")).filter(|_| {
                    has_comparative && position("or").is_some() && ["which", "who", "what"].contains(&word_at(terms, 0))
                });
                let (before, rest) = split(list?);
                (before.to_vec(), listed(rest, false).1)
            };
        sides = sides
            .iter()
            .map(|side| trimmed(side).to_vec())
            .filter(|side| !side.is_empty())
            .collect();
        point.extend(take_shared_words(&mut sides));
        let is_a_thing = |side: &Vec<Term>| {
            side.len() <= WORDS_OF_A_SIDE
                && side.iter().any(|term| !term.is_figure())
                && !side.first().is_some_and(|first| first.is_figure() && !is_explicit)
        };
        if !(2..=MOST_SIDES).contains(&sides.len()) || !sides.iter().all(is_a_thing) {
            return None;
        }
        let points = point
            .split(|term| ["and", ","].contains(&term.word.as_str()))
            .chain([further_point])
            .filter_map(as_point);
        Some(Self {
            sides: sides.iter().map(terms::written).collect(),
            points: points.take(MOST_POINTS).collect(),
            is_explicit,
        })
    }

    /// For each side, the stems that tell it from the others.
    pub fn marks(&self) -> Vec<BTreeSet<String>> {
        let stems = |side: &String| {
            let own = terms::terms(side)
                .into_iter()
                .filter(|term| !term.is_stop_word() && !is_noun(term));
            own.map(|term| term.stem).collect::<BTreeSet<_>>()
        };
        let all = self.sides.iter().map(stems).collect_vec();
        let telling = |own: &BTreeSet<String>| {
            let unshared: BTreeSet<_> = own
                .iter()
                .filter(|stem| !all.iter().all(|other| other.contains(*stem)))
                .cloned()
                .collect();
            if unshared.is_empty() { own.clone() } else { unshared }
        };
        all.iter().map(telling).collect()
    }
}

/// In "which is lighter, A or B, and what do they cost?", the second question is another point.
fn split_off_second_question(terms: &[Term]) -> (&[Term], &[Term]) {
    let begins_one =
        |index: &usize| word_at(terms, *index) == "and" && ["what", "how"].contains(&word_at(terms, index + 1));
    terms.split_at((0..terms.len()).find(begins_one).unwrap_or(terms.len()))
}

fn compared_by(term: &Term) -> Option<&'static str> {
    lists::COMPARATIVES
        .iter()
        .find(|(words, _)| words.has(&term.word))
        .map(|(_, point)| *point)
}

/// The point and the sides of "the P of A and B" or "A and B on P". `has_frame` if "compare … with" is still in it.
fn listed(terms: &[Term], has_frame: bool) -> (Vec<Term>, Vec<Vec<Term>>) {
    let is_separator = |term: &Term| {
        let joins = ["and", "or", ",", "vs", "versus"].contains(&term.word.as_str());
        joins || (has_frame && ["with", "to", "from", "against"].contains(&term.word.as_str()))
    };
    let has_separator = |terms: &[Term]| terms.iter().any(is_separator);
    let cut = |index: usize| (terms.get(..index).unwrap_or_default(), after(terms, index));
    let trailing = (0..terms.len()).find_map(|index| {
        let (before, rest) = cut(index);
        let is_last = ["for", "in", ":"].contains(&word_at(rest, 0))
            && !has_separator(rest)
            && !before.last().is_some_and(is_separator)
            && before.iter().all(|term| term.word != word_at(rest, 0));
        let length = phrase_at(lists::ON_A_POINT, rest).or(is_last.then_some(1))?;
        has_separator(before).then(|| (before, after(rest, length)))
    });
    let (list, point) = trailing.unwrap_or((terms, &[]));
    let leading = (0..list.len()).find(|&index| {
        ["of", "for", "in", "at", ":"].contains(&word_at(list, index)) && has_separator(after(list, index))
    });
    let (before, list) = list.split_at(leading.unwrap_or(0));
    (
        [before, point].concat(),
        list.split(is_separator).map(<[Term]>::to_vec).collect(),
    )
}

/// Without the small words and the words of the request at its ends.
fn trimmed(mut terms: &[Term]) -> &[Term] {
    let is_frame = |term: &Term| {
        (term.is_stop_word() && !(term.word.len() == 1 && term.is_capitalised())) || lists::COMPARING.has(&term.word)
    };
    while let [first, rest @ ..] = terms
        && is_frame(first)
    {
        terms = rest;
    }
    while let [rest @ .., last] = terms
        && is_frame(last)
    {
        terms = rest;
    }
    terms
}

/// "Payment terms" of "Alder and Cedar payment terms", and "replaced" of "a lost fleet card replaced faster than a lost
/// purchase card".
fn take_shared_words(sides: &mut [Vec<Term>]) -> Vec<Term> {
    let [first, .., last] = sides else { return vec![] };
    if let Some(head) = last
        .last()
        .and_then(|head| first.iter().position(|term| term.stem == head.stem))
    {
        return first.split_off(head + 1);
    }
    let is_in_a_name = |term: &&Term| term.is_capitalised() || term.is_figure() || term.word == "s";
    let name = last.iter().take_while(is_in_a_name).count();
    match first.as_slice() {
        _ if name > 0 && first.iter().all(|term| is_in_a_name(&term)) => last.split_off(name),
        [_] => last.split_off(1),
        _ => vec![],
    }
}

fn as_point(terms: &[Term]) -> Option<String> {
    let terms = trimmed(terms);
    // Before a noun, as in "the heavier load", the noun is the point.
    let word = |(index, term): (usize, &Term)| match (compared_by(term), terms.get(index + 1)) {
        (Some(_), Some(next)) if !next.is_stop_word() && !next.word.ends_with("ed") => String::new(),
        (Some(point), _) => point.to_owned(),
        (None, _) => term.written.clone(),
    };
    let words = terms
        .iter()
        .enumerate()
        .map(word)
        .filter(|word| !word.is_empty())
        .join(" ");
    let says_something = terms
        .iter()
        .any(|term| !is_noun(term) && !term.is_stop_word() && compared_by(term) != Some(""));
    says_something.then_some(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sides_and_the_points_are_told_apart() {
        for (request, sides, points) in [
            (
                "Compare the Gale 2 and the Breeze Lite on price and weight",
                "Gale 2|Breeze Lite",
                "price|weight",
            ),
            (
                "What is the difference between the Oak and Elm notice periods?",
                "Oak|Elm",
                "notice periods",
            ),
            (
                "How do the warranties of the Gale 45L and the Breeze differ?",
                "Gale 45L|Breeze",
                "warranties",
            ),
            (
                "compare annual leave in Norway, Poland and Portugal",
                "Norway|Poland|Portugal",
                "annual leave",
            ),
            (
                "Who is cheaper for a repair, Oak Roofing or Elm Water?",
                "Oak Roofing|Elm Water",
                "price for a repair",
            ),
            (
                "Which is louder, the Gale or the Breeze, and what do they weigh?",
                "Gale|Breeze",
                "louder|weigh",
            ),
            (
                "Which has the longer cable, the Gale or the Breeze?",
                "Gale|Breeze",
                "cable",
            ),
            (
                "Is a lost door key replaced faster than a lost desk key?",
                "lost door key|lost desk key",
                "time replaced",
            ),
            ("sick leave vs annual leave", "sick leave|annual leave", ""),
        ] {
            let read = Request::read(&terms::of_request(request)).unwrap();
            assert_eq!(
                (read.sides.join("|"), read.points.join("|")),
                (sides.into(), points.into())
            );
        }
        for fact in [
            "Can I take more than 10 days?",
            "Can I use a different laptop and phone?",
            "Is tea or coffee free?",
        ] {
            assert_eq!(Request::read(&terms::of_request(fact)), None, "{fact}");
        }
    }
}
