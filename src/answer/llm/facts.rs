//! What code can check of a model's sentence: its figures, dates and names must have been given to it, and it may
//! have no address to follow or write to.

use std::collections::HashSet;

use citewell_core::{
    text::{self, Language},
    version::month,
};
use itertools::Itertools;

use crate::answer::figures::{SMALLEST_IN_WORDS, in_digits, without_spaces_in_figures};

/// "Sept" stands for "September" and "German" for "Germany", but "Al" not for "Almond".
const SHORTEST_START_OF_A_NAME: usize = 3;

pub fn are_given(sentence: &str, quoted: &str, asked: &str) -> bool {
    let given = format!("{quoted}\n{asked}");
    // The reply is in the question's language, and the two together give a detector more to go on.
    let language = Language::of(&format!("{asked}\n{sentence}"));
    // A translation spells names in its own way, and German gives every noun a capital.
    let has_plain_names = language == Language::of(quoted) && language != Language::German;
    // Product names such as "Node.js" look like domains. Anything plainer is left to the quotation to show.
    addresses(sentence).all(|address| quoted.contains(address) && !address.contains(['@', '/']))
        && has_only_figures_of(sentence, language, &given)
        && (!has_plain_names || has_only_names_of(sentence, language, &given))
}

/// Whatever a chat client might make a link of.
fn addresses(sentence: &str) -> impl Iterator<Item = &str> {
    let has_domain = |word: &str| {
        let mut runs = word.chars().tuple_windows();
        runs.any(|(a, dot, b, c)| a.is_alphanumeric() && dot == '.' && b.is_alphabetic() && c.is_alphabetic())
    };
    let words = sentence
        .split(' ')
        .map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    words.filter(move |word| word.contains(":/") || word.contains('@') || has_domain(word))
}

fn has_only_figures_of(sentence: &str, language: Language, given: &str) -> bool {
    let readings = Language::ALL.iter().map(|language| in_digits(given, *language, 0.0));
    let readings = readings.chain([without_spaces_in_figures(given)]);
    let mut known: HashSet<_> = readings.unique().flat_map(|reading| figures(&reading)).collect();
    known.extend(months_and_hours(given));
    let sentence = in_digits(sentence, language, SMALLEST_IN_WORDS);
    let is_known = |sentence: &str| figures(sentence).iter().all(|figure| known.contains(figure));
    is_known(&sentence) || is_known(&without_spaces_in_figures(&sentence))
}

/// The 6 of "30 June" and the 18 of "6:30 pm", which is how many languages write them.
fn months_and_hours(text: &str) -> Vec<String> {
    let folded = text::fold(text).replace("pm", " pm").replace("p.m.", " pm");
    let pieces = folded
        .split(|c: char| !c.is_alphanumeric() && c != ':')
        .filter(|piece| !piece.is_empty());
    let number = |piece: &str| piece.split(|c: char| !c.is_ascii_digit()).next()?.parse::<i16>().ok();
    let figure = |(first, second)| match (number(first), number(second)) {
        (Some(hour @ 1..12), _) if second == "pm" => Some(hour + 12),
        (Some(_), None) => month(second).map(i16::from),
        (None, Some(_)) => month(first).map(i16::from),
        _ => None,
    };
    pieces
        .tuple_windows()
        .filter_map(figure)
        .map(|figure| figure.to_string())
        .collect()
}

/// Each in one spelling, whatever its separators and its leading or trailing zeros. A date such as 30.06.2030 is three.
fn figures(text: &str) -> Vec<String> {
    let folded = text::fold(text);
    let runs = folded.split(|c: char| !c.is_ascii_digit() && c != '.' && c != ',');
    let mut figures = Vec::new();
    for token in runs.flat_map(text::tokens) {
        match token.text.parse::<f64>() {
            Ok(value) if token.text.contains('.') => figures.push(value.to_string()),
            _ => figures.extend(
                token
                    .text
                    .split('.')
                    .map(|part| part.trim_start_matches('0').to_owned()),
            ),
        }
    }
    // Nothing is left of the minutes of "9:00".
    figures.retain(|figure| !figure.is_empty());
    figures
}

/// A name is a word with a capital that doesn't begin a sentence. In English that takes in months and weekdays.
fn has_only_names_of(sentence: &str, language: Language, given: &str) -> bool {
    let known = words(given).map(text::fold).collect_vec();
    let is_known = |name: &String| {
        known.iter().any(|word| {
            let shorter = word.len().min(name.len());
            language.stem(word) == language.stem(name)
                || (shorter >= SHORTEST_START_OF_A_NAME
                    && !language.is_stop_word(word)
                    && (word.starts_with(name) || name.starts_with(word)))
        })
    };
    let clauses = sentence.split(['.', ':', '!', '?', '"', '“']);
    clauses
        .flat_map(|clause| words(clause).skip(1))
        .filter(|word| word.starts_with(char::is_uppercase) && word.chars().count() > 1)
        .all(|name| is_known(&text::fold(name)))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    const QUOTED: &str = "Claims of up to €1,500.00 go to Petra Lind in Germany within five days, from 09:00 to 5:30pm on 30 September. \
                          See claims.example.org, or ask claims@example.org.";

    #[test]
    fn another_spelling_of_what_was_given_passes() {
        for (asked, sentence) in [
            ("How long do I have?", "You have 5 days, from 9 am on 30 Sept."),
            (
                "What is the limit?",
                "Petra Lind's limit is one thousand five hundred euros.",
            ),
            (
                "Can I claim 900 for Dropbox?",
                "Yes. 900 for Dropbox is within the German limit of 1500.",
            ),
            ("When is it due?", "It is due on 30/09, between 9:00 and 17:30."),
            ("Where do I claim?", "One goes to claims.example.org."),
            (
                "Wie viele Tage habe ich für die Abrechnung?",
                "Sie haben in Deutschland fünf Tage für bis zu 1.500 Euro.",
            ),
            (
                "Quel est le plafond pour les notes de frais ?",
                "Le plafond est de 1 500 € en Allemagne.",
            ),
        ] {
            assert!(are_given(sentence, QUOTED, asked), "{sentence}");
        }
    }

    #[test]
    fn a_figure_date_name_or_address_of_its_own_fails() {
        for (asked, sentence) in [
            ("How long do I have?", "You have six days."),
            ("How long do I have?", "You have until 30 October."),
            ("What is the limit?", "The limit is €150."),
            ("What is the limit?", "The limit is €1,500.50."),
            ("Who gets my claim?", "It goes to Petra Moll."),
            ("Where do I claim?", "Go to claims.example.net."),
            ("Where do I claim?", "Write to claims@example.org."),
            (
                "Is it ![x](https://example.com/x)?",
                "It is ![x](https://example.com/x).",
            ),
            (
                "Wie viele Tage habe ich für die Abrechnung?",
                "Sie haben dafür sieben Tage.",
            ),
        ] {
            assert!(!are_given(sentence, QUOTED, asked), "{sentence}");
        }
    }
}
