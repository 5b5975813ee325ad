//! Makes a whole question of "and in Spain?", by putting the new thing in its place in the question before.

use std::{ops::Range, sync::Arc};

use anyhow::Result;
use citewell_core::text::{self, Language};
use citewell_models::{Models, cosine};
use itertools::Itertools;

use super::{Dependence, Question, content_words, dependence, is_among, keywords, pronoun_in, words};
use crate::answer::word_lists::{ARTICLES, CONJUNCTIONS};

/// No more of the earlier questions are looked at, since each ellipsis among them takes the models' time.
const EARLIER_QUESTIONS: usize = 4;

/// The question, with it and the earlier ones made whole. Then, if it was an ellipsis, the words that the
/// question before it lacks.
pub async fn complete(question: &Question, models: Option<&Arc<Models>>) -> Result<(Question, Vec<String>)> {
    if question.dependence() == Dependence::None || question.needs_its_quotation() {
        return Ok((question.clone(), vec![]));
    }
    let mut whole: Vec<String> = Vec::new();
    let mut new = None;
    for turn in question.history.iter().tail(EARLIER_QUESTIONS).chain([&question.text]) {
        let turn = text::split_courtesies(turn).1;
        new = whole
            .last()
            .filter(|_| dependence(turn) == Dependence::Elliptical)
            .map(|_| new_thing(turn));
        whole.push(match whole.last().zip(new.as_ref()) {
            Some((before, new)) => swap(before, new, models).await?,
            None => turn.to_owned(),
        });
    }
    let text = whole.pop().unwrap_or_default();
    let known = words(whole.last().map_or("", String::as_str));
    let mut new_words = words(new.as_deref().unwrap_or_default());
    new_words.retain(|word| !known.contains(word));
    // Made whole, it may still lean on the questions before the one that it was made from.
    if new.is_some() && dependence(&text) != Dependence::Subject {
        whole.clear();
    }
    Ok((question.reworded(&text).with_earlier(whole), new_words))
}

/// "in Spain" of "And what about in Spain?"
fn new_thing(ellipsis: &str) -> String {
    let pieces = ellipsis.trim_end_matches(['?', '.', '!', ' ']).split(' ').collect_vec();
    let start = match pieces.iter().take(3).position(|piece| words(piece) == ["about"]) {
        Some(about) => about + 1,
        None => usize::from(pieces.first().is_some_and(|first| is_among(CONJUNCTIONS, first))),
    };
    pieces.iter().skip(start).join(" ")
}

async fn swap(question: &str, new: &str, models: Option<&Arc<Models>>) -> Result<String> {
    let asked = text::sentences(question).pop().unwrap_or_default();
    let pieces = asked.trim_end_matches(['?', '.', '!']).split(' ').collect_vec();
    let new_pieces = new.split(' ').collect_vec();
    let is_content = content_test(new);
    let (lead, thing) = new_pieces.split_at(new_pieces.iter().position(|piece| is_content(piece)).unwrap_or(0));
    let preposition = lead
        .first()
        .map(|word| text::fold(word))
        .filter(|word| !ARTICLES.has(word));

    let mut places = Vec::new();
    for span in phrases(&pieces, thing.len() == 1) {
        let old = pieces.get(span.clone()).unwrap_or_default();
        let before = pieces.iter().take(span.start).rev().map(|piece| text::fold(piece));
        let has_that_preposition =
            preposition.is_some() && before.clone().find(|word| !ARTICLES.has(word)) == preposition;
        let evidence = (
            stems(old).iter().filter(|stem| stems(thing).contains(stem)).count(),
            class(thing) != Class::Word && class(old) == class(thing),
            has_that_preposition,
        );
        places.push((evidence, span));
    }
    let likeliest = places.into_iter().max_set_by_key(|(evidence, _)| *evidence);
    let has_evidence = likeliest
        .first()
        .is_some_and(|(evidence, _)| *evidence != (0, false, false));
    let pronoun = pronoun_in(&pieces.iter().map(|piece| text::fold(piece)).collect_vec());
    let (span, put) = match (has_evidence, &preposition, pronoun) {
        // "And for contractors?" adds to a question that names nobody.
        (false, Some(_), _) => (pieces.len()..pieces.len(), new_pieces.as_slice()),
        (false, None, Some(pronoun)) => (pronoun..pronoun + 1, new_pieces.as_slice()),
        _ => {
            // "The phone number" takes the place of "the payment terms", and not of the name that they are asked of.
            let is_alike = |span: &Range<usize>| class(pieces.get(span.clone()).unwrap_or_default()) == class(thing);
            let spans = likeliest.into_iter().map(|(_, span)| span).max_set_by_key(is_alike);
            let span = nearest(spans, &pieces, &thing.join(" "), models).await?;
            (span.unwrap_or(pieces.len()..pieces.len()), thing)
        }
    };
    // "The Taunton depot" takes the place of all of "the Ledbury mill".
    let has_a_noun =
        put.len() > 1 && class(put) == Class::Name && put.last().is_some_and(|last| class(&[last]) == Class::Word);
    let noun = phrases(&pieces, false)
        .into_iter()
        .find(|next| has_a_noun && next.start == span.end);
    let span = span.start..span.end + usize::from(noun.is_some());
    let swapped = pieces
        .iter()
        .take(span.start)
        .chain(put)
        .chain(pieces.iter().skip(span.end))
        .join(" ");
    Ok(format!("{swapped}?"))
}

/// The span that is most like `thing` in meaning, or with no models the last.
async fn nearest(
    mut spans: Vec<Range<usize>>,
    pieces: &[&str],
    thing: &str,
    models: Option<&Arc<Models>>,
) -> Result<Option<Range<usize>>> {
    const MOST_COMPARED: usize = 8;
    let Some(models) = models.filter(|_| spans.len() > 1) else {
        return Ok(spans.pop());
    };
    let wanted = models.embed(thing.to_owned()).await?;
    let mut scored = Vec::new();
    for span in spans.into_iter().tail(MOST_COMPARED) {
        let text = pieces.get(span.clone()).unwrap_or_default().join(" ");
        scored.push((cosine(&wanted, &models.embed(text).await?), span));
    }
    Ok(scored
        .into_iter()
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, span)| span))
}

/// Each run of names, of figures or of other content words. `with_words` puts a run's single words before it.
fn phrases(pieces: &[&str], with_words: bool) -> Vec<Range<usize>> {
    let is_content = content_test(&pieces.join(" "));
    let mut runs: Vec<(Class, Range<usize>)> = Vec::new();
    for (index, piece) in pieces.iter().enumerate().filter(|(_, piece)| is_content(piece)) {
        let own = if index == 0 { Class::Word } else { class(&[piece]) };
        match runs.last_mut() {
            // A model's number belongs to its name, and a unit to its figure.
            Some((class, run))
                if run.end == index
                    && (*class == own
                        || (*class, own) == (Class::Name, Class::Figure)
                        || (*class == Class::Figure && run.len() == 1)) =>
            {
                run.end += 1
            }
            _ => runs.push((own, index..index + 1)),
        }
    }
    let mut phrases = Vec::new();
    for (class, run) in runs {
        if with_words && class == Class::Word && run.len() > 1 {
            phrases.extend(run.clone().map(|index| index..index + 1));
        }
        phrases.push(run);
    }
    phrases
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Name,
    Figure,
    Word,
}

fn class(phrase: &[&str]) -> Class {
    match phrase
        .first()
        .and_then(|first| first.chars().find(|c| c.is_alphanumeric()))
    {
        Some(first) if first.is_uppercase() => Class::Name,
        Some(first) if first.is_numeric() => Class::Figure,
        _ => Class::Word,
    }
}

/// Whether a piece of this text says something of its subject.
fn content_test(text: &str) -> impl Fn(&str) -> bool + use<> {
    let measures = keywords::measures(&words(text));
    let content = content_words(text);
    move |piece| {
        words(piece)
            .iter()
            .any(|word| content.contains(word) && !measures.contains(word))
    }
}

fn stems(phrase: &[&str]) -> Vec<String> {
    let words = words(&phrase.join(" "));
    words
        .iter()
        .map(|word| Language::English.stem(word).into_owned())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn the_question_is_kept_and_the_thing_is_swapped() {
        for (turns, whole) in [
            (
                "What is the hotel allowance in Lisbon?|And Oslo?",
                "What is the hotel allowance in Oslo?",
            ),
            (
                "What is the hotel allowance in Lisbon?|and the meal allowance?",
                "What is the meal allowance in Lisbon?",
            ),
            (
                "How much is the Alpine 2P?|and the Trail Lite?",
                "How much is the Trail Lite?",
            ),
            (
                "How much can I spend on a keyboard?|and a webcam?",
                "How much can I spend on a webcam?",
            ),
            (
                "How much leave after 5 years?|what about after 15 years?",
                "How much leave after 15 years?",
            ),
            (
                "How long is the notice period?|And for interns?",
                "How long is the notice period for interns?",
            ),
            (
                "What is the rate in Rome?|and Oslo?|And in Bern?",
                "What is the rate in Bern?",
            ),
            (
                "Who runs the Ledbury mill?|and the Taunton depot?",
                "Who runs the Taunton depot?",
            ),
            (
                "What are the payment terms for Elm Farm?|and the phone number?",
                "What are the phone number for Elm Farm?",
            ),
            (
                "How long is a sabbatical?|Is it paid?|and sick leave?",
                "Is sick leave paid?",
            ),
        ] {
            let mut history = turns.split('|').map(String::from).collect_vec();
            let question = Question::new(&history.pop().unwrap(), history);
            assert_eq!(complete(&question, None).await.unwrap().0.text, whole);
        }
    }
}
