//! A sentence that gives a figure, and whether another's figures differ from its own.

use std::collections::BTreeSet;

use citewell_core::{
    document::{Kind, Passage, Sentence, last_heading},
    text::{self, Language},
    version,
};
use itertools::Itertools;

use crate::answer::{
    figures::{self, Figure, Unit},
    word_lists::PRONOUNS,
};

/// With more figures it is a row of data, in which any two would differ.
const MOST_FIGURES: usize = 4;
/// With fewer words, it doesn't say what its figure is of.
const FEWEST_WORDS: usize = 2;
/// Figures that are further apart are of different things, as a day's hours and a year's are.
const WIDEST_RATIO: f64 = 12.0;

#[derive(Clone, Debug)]
pub struct Statement {
    pub sentence: String,
    pub heading: Option<String>,
    pub page: Option<u32>,
    figures: Vec<(f64, Unit)>,
    /// The "night" of "per night".
    rates: BTreeSet<String>,
    /// Of its words, without the figures and their units.
    pub stems: BTreeSet<String>,
    /// What it says, with every figure the same.
    pub wording: String,
    /// A table's row, or a sentence that begins with "it", takes its subject from the text around it.
    pub names_its_subject: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Relation {
    /// They measure nothing in common.
    Unrelated,
    Agree,
    Differ,
}

impl Statement {
    pub fn all_in(passage: &Passage, language: Language) -> impl Iterator<Item = Self> {
        let sentences = passage.sentences.iter();
        sentences.filter_map(move |sentence| Self::of(sentence, passage, language))
    }

    fn of(sentence: &Sentence, passage: &Passage, language: Language) -> Option<Self> {
        let in_digits = with_single_periods(&figures::in_digits(&sentence.text, language, 0.0));
        if !in_digits.contains(|c: char| c.is_ascii_digit()) {
            return None;
        }
        let without_codes = in_digits.split(' ').filter(|word| !is_a_code(word)).join(" ");
        // A figure's unit is never in the next cell or clause.
        let figures = without_codes
            .split(';')
            .flat_map(|part| figures::figures(part, language));
        let figures = figures.filter_map(amount).collect_vec();
        let words = text::tokens(&in_digits).into_iter().map(|token| token.text);
        let words =
            words.filter(|word| word.len() > 2 && !word.contains(char::is_numeric) && Unit::named(word).is_none());
        let stems: BTreeSet<_> = words
            .filter(|word| !language.is_stop_word(word))
            .map(|word| language.stem(&word).into_owned())
            .collect();
        let is_a_statement = (1..=MOST_FIGURES).contains(&figures.len()) && stems.len() >= FEWEST_WORDS;
        is_a_statement.then(|| Self {
            sentence: sentence.text.clone(),
            heading: passage.heading.clone(),
            page: passage.page,
            figures,
            rates: rates(&sentence.text),
            stems,
            wording: without_figures(&in_digits),
            names_its_subject: sentence.kind != Kind::Row && !begins_with_a_pronoun(&sentence.text),
        })
    }

    /// The lowest heading above it.
    pub fn section(&self) -> &str {
        last_heading(self.heading.as_deref().unwrap_or_default())
    }

    /// They differ if each has a figure that the other lacks, of the same kind. One may well say less than the other.
    pub fn relation_to(&self, other: &Self) -> Relation {
        let are_alike = |(a, b): (&(f64, Unit), &(f64, Unit))| {
            let (low, high) = (size(a).min(size(b)), size(a).max(size(b)));
            a.1.measures_the_same_as(&b.1) && high <= low * WIDEST_RATIO
        };
        if !self.rates.is_empty() && !other.rates.is_empty() && self.rates.is_disjoint(&other.rates) {
            Relation::Unrelated
        } else if self
            .lacking_in(other)
            .cartesian_product(other.lacking_in(self))
            .any(are_alike)
        {
            Relation::Differ
        } else if self.figures.iter().cartesian_product(&other.figures).any(are_alike) {
            Relation::Agree
        } else {
            Relation::Unrelated
        }
    }

    fn lacking_in<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a (f64, Unit)> + Clone {
        let figures = self.figures.iter();
        figures.filter(|own| !other.figures.iter().any(|theirs| are_equal(own, theirs)))
    }

    /// As a model reads it.
    pub fn in_context(&self) -> String {
        format!("{}: {}", self.section(), self.wording)
    }

    /// The share of its words that are among these.
    pub fn share_in(&self, stems: &BTreeSet<String>) -> f32 {
        self.stems.intersection(stems).count() as f32 / self.stems.len() as f32
    }
}

/// Nothing for a year, a day of a month, or the "one" of "one form".
fn amount(Figure { value, unit }: Figure) -> Option<(f64, Unit)> {
    let is_no_count =
        |word: &str| value <= 1.0 || value.fract() > 0.0 || (1900.0..2100.0).contains(&value) || is_a_month(word);
    unit.filter(|unit| !matches!(unit, Unit::Other(word) if is_no_count(word)))
        .map(|unit| (value, unit))
}

/// Such as "POL-1037".
fn is_a_code(word: &str) -> bool {
    word.split_once('-').is_some_and(|(letters, rest)| {
        letters.ends_with(char::is_uppercase) && rest.starts_with(|c: char| c.is_ascii_digit())
    })
}

fn begins_with_a_pronoun(sentence: &str) -> bool {
    text::tokens(sentence)
        .first()
        .is_some_and(|word| PRONOUNS.has(&word.text))
}

/// A stem may have lost or changed its month's last letters.
fn is_a_month(stem: &str) -> bool {
    let without_ending = ["", "er", "y", "e"].map(|ending| format!("{}{ending}", stem.trim_end_matches('i')));
    without_ending.iter().any(|word| version::month(word).is_some())
}

/// Writes the 1 that "within a week" and "every month" leave out.
fn with_single_periods(text: &str) -> String {
    let words = text.split(' ').collect_vec();
    let word = |index: Option<usize>| {
        let word = index.and_then(|index| words.get(index)).copied().unwrap_or_default();
        word.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase()
    };
    let spelled_out = words.iter().enumerate().map(|(index, written)| {
        let is_before_a_period = matches!(Unit::named(&word(Some(index + 1))), Some(Unit::Time(_)));
        match (word(index.checked_sub(1)).as_str(), word(Some(index)).as_str()) {
            ("once" | "within" | "least" | "than" | "to", "a" | "an") if is_before_a_period => "1",
            (_, "every") if is_before_a_period => "every 1",
            (_, "annually") => "every 1 year",
            _ => written,
        }
    });
    spelled_out.collect_vec().join(" ")
}

fn rates(text: &str) -> BTreeSet<String> {
    let words = text::tokens(text).into_iter().map(|token| token.text).tuple_windows();
    words
        .filter(|(before, word)| before == "per" && word != "cent")
        .map(|(_, word)| word)
        .collect()
}

fn without_figures(text: &str) -> String {
    let runs = text.chars().chunk_by(char::is_ascii_digit);
    let masked = runs
        .into_iter()
        .map(|(is_figure, run)| if is_figure { "5".to_owned() } else { run.collect() });
    masked.collect()
}

fn size((value, unit): &(f64, Unit)) -> f64 {
    match unit {
        Unit::Time(days) => value * days,
        _ => *value,
    }
}

/// Two weeks are 14 days or 10 working days, and never 15.
fn are_equal(a: &(f64, Unit), b: &(f64, Unit)) -> bool {
    let readings = |figure: &(f64, Unit)| match figure {
        (weeks, Unit::Time(7.0)) => vec![weeks * 7.0, weeks * 5.0],
        (months, Unit::Time(30.0)) => vec![
            months * 28.0,
            months * 30.0,
            months * 31.0,
            (months * 365.0 / 12.0).round(),
        ],
        (years, Unit::Time(360.0)) => vec![years * 360.0, years * 364.0, years * 365.0],
        _ => vec![size(figure)],
    };
    let is_close = |(a, b): (f64, f64)| (a - b).abs() <= a * 1e-9;
    if a.1 == b.1 {
        is_close((a.0, b.0))
    } else {
        a.1.measures_the_same_as(&b.1) && readings(a).into_iter().cartesian_product(readings(b)).any(is_close)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn statement(text: &str) -> Option<Statement> {
        Statement::of(
            &Sentence::new(Kind::Paragraph, text),
            &Passage::default(),
            Language::English,
        )
    }

    #[test]
    fn figures_are_compared_whatever_their_units_and_spelling() {
        for (a, b, expected) in [
            ("two weeks", "15 days", Relation::Differ),
            ("two weeks", "14 days", Relation::Agree),
            ("two weeks", "ten working days", Relation::Agree),
            ("one year", "12 months", Relation::Agree),
            ("one week", "48 hours", Relation::Differ),
            ("three (3) months", "90 days", Relation::Agree),
            ("$1,500", "1500 dollars", Relation::Agree),
            ("$1,500", "$2k", Relation::Differ),
            ("5 days or $100", "5 days", Relation::Agree),
            ("12 characters", "eight characters", Relation::Differ),
            ("12 characters", "8 days", Relation::Unrelated),
            ("at least a week", "3 days", Relation::Differ),
            ("every month", "30 days", Relation::Agree),
            ("$50 per day", "$125 per person", Relation::Unrelated),
            ("5% per year", "four per cent", Relation::Differ),
            ("£50", "seventy-five pounds", Relation::Differ),
            ("2 hours", "2 years", Relation::Unrelated),
        ] {
            let [a, b] = [a, b].map(|figure| statement(&format!("The written notice must cover {figure}.")).unwrap());
            assert_eq!(
                [a.relation_to(&b), b.relation_to(&a)],
                [expected; 2],
                "{} {}",
                a.sentence,
                b.sentence
            );
        }
    }

    #[test]
    fn a_date_or_a_code_is_no_figure() {
        for date in [
            "31 January",
            "1 September",
            "30 June",
            "the 2024 season",
            "one form",
            "POL-1037 courier",
        ] {
            assert!(
                statement(&format!("Send the written notice by {date}.")).is_none(),
                "{date}"
            );
        }
    }
}
