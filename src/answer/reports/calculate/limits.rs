//! The figures and periods in a request that rows must keep to: "over $110,000", "between March and May".

use citewell_core::{
    table::{ColumnKind, Comparison, Test},
    text::Language,
};

use crate::answer::{
    figures::{SMALLEST_IN_WORDS, Unit, in_digits},
    reports::{
        period::{Calendar, Days},
        terms::{Term, after, phrase_at, word_at},
    },
    word_lists::{self as lists, Phrases},
};

const BEFORE_A_NUMBER: [(Phrases, Comparison); 7] = [
    (lists::AT_MOST, Comparison::AtMost),
    (lists::BELOW, Comparison::Below),
    (lists::LOWER_THAN, Comparison::Below),
    (lists::AT_LEAST, Comparison::AtLeast),
    (lists::ABOVE, Comparison::Above),
    (lists::HIGHER_THAN, Comparison::Above),
    (lists::EQUAL_TO, Comparison::Equal),
];
const BEFORE_A_DAY: [(Phrases, Comparison); 4] = [
    (lists::UNTIL, Comparison::AtMost),
    (lists::BEFORE, Comparison::Below),
    (lists::SINCE, Comparison::AtLeast),
    (lists::AFTER, Comparison::Above),
];
const AFTER_A_NUMBER: [(Phrases, Comparison); 2] = [
    (lists::OR_MORE, Comparison::AtLeast),
    (lists::OR_LESS, Comparison::AtMost),
];

#[derive(Clone, Debug, PartialEq)]
pub enum Limits {
    /// A figure with nothing said of it, as in "top 3".
    Figure(Amount),
    Amounts(Vec<(Comparison, Amount)>),
    Days(Vec<(Comparison, Days)>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Amount {
    pub value: f64,
    pub unit: Option<Unit>,
    /// The word or sign of its unit, or nothing.
    pub unit_word: String,
}

impl Limits {
    /// Those that the terms begin with, and how many of them they take.
    pub fn at(terms: &[Term], calendar: Option<&Calendar>) -> Option<(Self, usize)> {
        let period = |start: usize| {
            calendar?
                .period_at(after(terms, start))
                .map(|(days, length)| (days, start + length))
        };
        let amount = |start: usize| amount_at(after(terms, start)).map(|(amount, length)| (amount, start + length));
        let has_opening = ["between", "from"].contains(&word_at(terms, 0));
        // With no opening, "and" lists two and spans nothing.
        let joins = |index: usize| {
            let word = word_at(terms, index);
            (lists::THROUGH.has(word) && (has_opening || word != "and")).then_some(index + 1)
        };
        if let Some((from, end)) = period(has_opening.into())
            && let Some((to, end)) = joins(end).and_then(period)
        {
            return Some((
                Self::Days(vec![(Comparison::AtLeast, from), (Comparison::AtMost, to)]),
                end,
            ));
        }
        if let Some((from, end)) = amount(has_opening.into())
            && let Some((to, end)) = joins(end).and_then(amount)
        {
            return Some((
                Self::Amounts(vec![(Comparison::AtLeast, from), (Comparison::AtMost, to)]),
                end,
            ));
        }
        let (comparison, start) = comparison_at(&BEFORE_A_DAY, terms)
            .unwrap_or((Comparison::Equal, usize::from(word_at(terms, 0) == "from")));
        if let Some((days, end)) = period(start) {
            return Some((Self::Days(vec![(comparison, days)]), end));
        }
        if let Some((comparison, start)) = comparison_of_numbers(terms) {
            return amount(start).map(|(amount, end)| (Self::Amounts(vec![(comparison, amount)]), end));
        }
        let (figure, end) = amount(0)?;
        Some(match comparison_at(&AFTER_A_NUMBER, after(terms, end)) {
            Some((comparison, length)) => (Self::Amounts(vec![(comparison, figure)]), end + length),
            None => (Self::Figure(figure), end),
        })
    }

    /// Nothing if a column of this kind can't be held to them.
    pub fn tests(&self, kind: ColumnKind) -> Option<Vec<Test>> {
        let of_days = |(comparison, days): &(Comparison, Days)| match comparison {
            Comparison::Equal if days.first == days.last => vec![(Comparison::Equal, days.first)],
            Comparison::Equal => vec![(Comparison::AtLeast, days.first), (Comparison::AtMost, days.last)],
            Comparison::Below | Comparison::AtLeast => vec![(*comparison, days.first)],
            Comparison::Above | Comparison::AtMost => vec![(*comparison, days.last)],
        };
        Some(match (self, kind) {
            (Self::Figure(figure), ColumnKind::Number { .. }) => vec![Test::Number(Comparison::Equal, figure.value)],
            (Self::Amounts(limits), ColumnKind::Number { .. }) => limits
                .iter()
                .map(|(comparison, amount)| Test::Number(*comparison, amount.value))
                .collect(),
            (Self::Days(limits), ColumnKind::Date { .. }) => limits
                .iter()
                .flat_map(of_days)
                .map(|(comparison, day)| Test::Date(comparison, day))
                .collect(),
            (Self::Days(limits), ColumnKind::Year) => match limits.as_slice() {
                _ if limits.iter().any(|(_, days)| !days.is_whole_years()) => return None,
                [(Comparison::Equal, days)] if days.first.year() == days.last.year() => {
                    vec![Test::Number(Comparison::Equal, days.first.year().into())]
                }
                _ => limits
                    .iter()
                    .flat_map(of_days)
                    .map(|(comparison, day)| Test::Number(comparison, day.year().into()))
                    .collect(),
            },
            _ => return None,
        })
    }

    pub fn amounts(&self) -> Vec<&Amount> {
        match self {
            Self::Figure(amount) => vec![amount],
            Self::Amounts(limits) => limits.iter().map(|(_, amount)| amount).collect(),
            Self::Days(_) => vec![],
        }
    }
}

pub fn comparison_of_numbers(terms: &[Term]) -> Option<(Comparison, usize)> {
    comparison_at(&BEFORE_A_NUMBER, terms)
}

fn comparison_at(phrases: &[(Phrases, Comparison)], terms: &[Term]) -> Option<(Comparison, usize)> {
    let found = phrases
        .iter()
        .filter_map(|(phrases, comparison)| Some((*comparison, phrase_at(*phrases, terms)?)));
    found.max_by_key(|(_, length)| *length)
}

fn amount_at(terms: &[Term]) -> Option<(Amount, usize)> {
    let has_sign = Unit::named(word_at(terms, 0)) == Some(Unit::Money);
    let mut end = usize::from(has_sign);
    let digits = match word_at(terms, end) {
        "zero" => "0".to_owned(),
        word => in_digits(word, Language::English, SMALLEST_IN_WORDS),
    };
    let is_figure = digits.ends_with(|c: char| c.is_ascii_digit());
    let is_grouped = digits
        .split(',')
        .skip(1)
        .all(|group| group.split('.').next().is_some_and(|group| group.len() == 3));
    let mut value: f64 = digits
        .replace(',', "")
        .parse()
        .ok()
        .filter(|_| is_figure && is_grouped)?;
    end += 1;
    let scale = match word_at(terms, end) {
        "k" | "thousand" => Some(1e3),
        "m" | "mn" | "million" => Some(1e6),
        "bn" | "billion" => Some(1e9),
        _ => None,
    };
    value *= scale.unwrap_or(1.0);
    end += usize::from(scale.is_some());
    let unit_word = word_at(terms, if has_sign { 0 } else { end });
    let unit = Unit::named(unit_word);
    end += usize::from(unit.is_some() && !has_sign);
    let unit_word = if unit.is_some() { unit_word } else { "" }.to_owned();
    Some((Amount { value, unit, unit_word }, end))
}
