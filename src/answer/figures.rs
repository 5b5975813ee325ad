//! The figures in a text, in digits or in words, each with its unit.

use citewell_core::text::{self, Language};
use itertools::Itertools;
use text2num::{get_interpreter_for, replace_numbers_in_text};

use super::word_lists::{CURRENCIES, ORDINAL_ENDINGS, TIME_UNITS};

/// In words, a smaller number is as often an article or a pronoun: "one must", "ein Tag", "first".
pub const SMALLEST_IN_WORDS: f64 = 2.0;

/// A figure, a folded word or a sign such as `+`.
#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    Number(f64),
    Word(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    pub value: f64,
    pub unit: Option<Unit>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Unit {
    Money,
    Percent,
    /// With its length in days.
    Time(f64),
    /// The stem of the word after the figure.
    Other(String),
}

impl Piece {
    pub fn word(&self) -> &str {
        match self {
            Self::Number(_) => "",
            Self::Word(word) => word,
        }
    }
}

impl Unit {
    /// Of a word or sign that is a unit wherever it stands.
    pub fn named(word: &str) -> Option<Self> {
        let time = TIME_UNITS.iter().find(|(names, _)| names.has(word));
        match word {
            "%" | "percent" => Some(Self::Percent),
            _ if CURRENCIES.has(word) => Some(Self::Money),
            _ => time.map(|(_, days)| Self::Time(*days)),
        }
    }

    pub fn measures_the_same_as(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Time(_), Self::Time(_))) || self == other
    }
}

pub fn in_digits(text: &str, language: Language, smallest: f64) -> String {
    match get_interpreter_for(language.code()) {
        Some(interpreter) => replace_numbers_in_text(text, &interpreter, smallest),
        None => text.to_owned(),
    }
}

/// French and Polish write 1500 as "1 500".
pub fn without_spaces_in_figures(text: &str) -> String {
    let mut joined = String::new();
    for word in text.split_whitespace() {
        let is_group = word.chars().take_while(char::is_ascii_digit).count() == 3;
        if !(is_group && joined.ends_with(|c: char| c.is_ascii_digit())) {
            joined.push(' ');
        }
        joined.push_str(word);
    }
    joined
}

pub fn pieces(text: &str, language: Language) -> Vec<Piece> {
    // "Two-week" has a figure, and "twenty-two" stays one without its hyphen.
    let spaced = without_spaces_in_figures(&text::fold(text))
        .replace('-', " - ")
        .replace("ty - ", "ty ");
    let characters = in_digits(&spaced, language, SMALLEST_IN_WORDS).chars().collect_vec();
    let is_digit = |index: Option<usize>| {
        index
            .and_then(|index| characters.get(index))
            .is_some_and(char::is_ascii_digit)
    };
    let class = |&(index, character): &(usize, &char)| match character {
        '0'..='9' => Class::Digit,
        '.' | ',' if is_digit(index.checked_sub(1)) && is_digit(Some(index + 1)) => Class::Digit,
        '+' | '-' | '–' | '<' | '>' | '≤' | '≥' | '%' | '$' | '€' | '£' => Class::Sign(index),
        letter if letter.is_alphabetic() => Class::Letter,
        _ => Class::Space,
    };
    let names_a_power = spaced.contains("thousand") || spaced.contains("illion");
    let mut pieces = Vec::new();
    for (class, run) in &characters.iter().enumerate().chunk_by(class) {
        let run: String = run.map(|(_, character)| character).collect();
        let is_money = matches!(pieces.as_slice(), [.., Piece::Word(sign), _] if CURRENCIES.has(sign));
        match (class, run.as_str(), pieces.last_mut()) {
            (Class::Space, ..) => {}
            // "1.5 million" has become two figures.
            (Class::Digit, "1000" | "1000000" | "1000000000", Some(Piece::Number(number))) if names_a_power => {
                *number *= run.parse().unwrap_or(1.0);
            }
            (Class::Digit, ..) => {
                let number = text::tokens(&run).first().and_then(|token| token.text.parse().ok());
                pieces.push(number.map_or(Piece::Word(run), Piece::Number));
            }
            (_, "k", Some(Piece::Number(number))) => *number *= 1e3,
            (_, "mn", Some(Piece::Number(number))) => *number *= 1e6,
            // With no currency before it, "2m" is a length.
            (_, "m", Some(Piece::Number(number))) if is_money => *number *= 1e6,
            (_, "bn", Some(Piece::Number(number))) => *number *= 1e9,
            (_, "cent", Some(Piece::Word(per))) if per == "per" => per.push_str("cent"),
            _ => pieces.push(Piece::Word(run)),
        }
    }
    pieces
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Digit,
    Letter,
    /// With its position, so that two signs are two pieces.
    Sign(usize),
    Space,
}

pub fn figures(text: &str, language: Language) -> Vec<Figure> {
    let pieces = pieces(text, language);
    let figure = |(index, piece): (usize, &Piece)| {
        let Piece::Number(value) = *piece else { return None };
        let (before, rest) = pieces.split_at(index);
        if rest.get(1).is_some_and(|ending| ORDINAL_ENDINGS.has(ending.word())) {
            return None;
        }
        // The unit may be the second word, as in "5 working days".
        let after = rest.iter().skip(1).map(Piece::word).filter(|word| *word != "-");
        let mut after = after
            .take(2)
            .take_while(|word| !word.is_empty() && !language.is_stop_word(word));
        let currency = before
            .last()
            .and_then(|sign| Unit::named(sign.word()))
            .filter(|unit| *unit == Unit::Money);
        let unit = currency
            .or_else(|| after.clone().find_map(Unit::named))
            .or_else(|| after.next().map(|word| Unit::Other(language.stem(word).into_owned())));
        Some(Figure { value, unit })
    };
    pieces.iter().enumerate().filter_map(figure).collect()
}

pub fn has_figure(text: &str, language: Language) -> bool {
    text.contains(|c: char| c.is_ascii_digit()) || !figures(text, language).is_empty()
}

pub fn units(text: &str, language: Language) -> Vec<Unit> {
    figures(text, language)
        .into_iter()
        .filter_map(|figure| figure.unit)
        .collect()
}

/// Whether two texts each give a length of time, or an amount of money, or a number of the same things.
pub fn measure_the_same(a: &str, b: &str, language: Language) -> bool {
    let [a, b] = [a, b].map(|text| units(text, language));
    a.iter().cartesian_product(&b).any(|(a, b)| a.measures_the_same_as(b))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_figure_is_read_with_its_unit_however_it_is_written() {
        for (text, value, unit) in [
            ("a two-week loan", 2.0, Some(Unit::Time(7.0))),
            ("Twenty-two working days", 22.0, Some(Unit::Time(1.0))),
            ("a 20,000 euro order", 20_000.0, Some(Unit::Money)),
            ("about £20k.", 20_000.0, Some(Unit::Money)),
            ("€2m", 2e6, Some(Unit::Money)),
            ("€20 000", 20_000.0, Some(Unit::Money)),
            ("£1.5 million", 1.5e6, Some(Unit::Money)),
            ("2.5%", 2.5, Some(Unit::Percent)),
            ("four per cent of pay", 4.0, Some(Unit::Percent)),
            ("for 12 guests", 12.0, Some(Unit::Other("guest".into()))),
            ("the sixth digit is 5", 5.0, None),
            ("a salary of 52750?", 52_750.0, None),
        ] {
            assert_eq!(figures(text, Language::English), [Figure { value, unit }], "{text}");
        }
    }
}
