//! A figure or a day that a question gives, by which a table's row can be chosen.

use citewell_core::{
    document::PartialDate,
    text::{self, Language},
    version::{dates_in, month, year_in},
};
use itertools::Itertools;

use super::{
    keywords::{Keywords, Mask},
    words,
};
use crate::answer::{
    figures::{Figure, Unit, figures},
    word_lists::{ABOVE, AT_MOST, BELOW, LATEST, NEXT, PRESENT, TODAY},
};

const MAX_AMOUNTS: usize = 3;
/// How many words before or after a figure can say what it measures: "7 years of service".
const NEARBY_WORDS: usize = 3;

#[derive(Clone, Debug)]
pub struct Given {
    pub value: Value,
    /// The keywords that say it.
    pub keywords: Mask,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Amount(Amount),
    Day(PartialDate),
    /// It names no day, so in a table of periods this one counts.
    Today(PartialDate),
    /// The first occasion from this day on.
    Next(PartialDate),
    /// The last occasion up to this day.
    Latest(PartialDate),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Amount {
    pub figure: Figure,
    /// The question's words for it.
    pub written: String,
    /// 1 for "more than" the figure, -1 for "less than", and otherwise 0.
    pub side: f64,
    /// The keywords around it, which may say what it measures.
    pub nearby: Mask,
}

/// What a question gives, in the order in which it is tried on a table.
pub fn given(question: &str, language: Language, keywords: &Keywords, today: PartialDate) -> Vec<Given> {
    let own = |is_wanted: &dyn Fn(&str) -> bool| keywords.mask(|keyword| is_wanted(&keyword.word)) & keywords.own;
    if let Some(day) = day_in(question, today) {
        let parts = [Some(day.year), day.month.map(i16::from), day.day.map(i16::from)];
        let is_a_part = |word: &str| {
            word.trim_end_matches(char::is_alphabetic)
                .parse()
                .is_ok_and(|number| parts.contains(&Some(number)))
        };
        let keywords = own(&|word| is_a_part(word) || month(word).is_some());
        return vec![Given {
            value: Value::Day(day),
            keywords,
        }];
    }
    let mut given = Vec::new();
    let is_year = |figure: &Figure| {
        matches!(figure.unit, None | Some(Unit::Other(_)))
            && year_in(question).is_some_and(|year| f64::from(year) == figure.value)
    };
    // The digits of a code are no amount.
    let amounts = if keywords.required() == 0 {
        figures(question, language)
    } else {
        vec![]
    };
    for figure in amounts.into_iter().filter(|figure| !is_year(figure)).take(MAX_AMOUNTS) {
        let own = own(&|word| figures(word, language).iter().any(|own| own.value == figure.value));
        given.extend(amount(figure, question, language, keywords).map(|amount| Given {
            value: Value::Amount(amount),
            keywords: own,
        }));
    }
    let words = words(question);
    let is_about_the_past = words.iter().all(|word| word != "is");
    // Neither "next year" nor "next of kin" asks for an occasion, and "last" is also a verb.
    let qualifies =
        |(_, _, after): &(&String, &String, &String)| !language.is_stop_word(after) && Unit::named(after).is_none();
    for (before, word, _) in words.iter().tuple_windows().filter(qualifies) {
        let value = match word.as_str() {
            _ if NEXT.has(word) => Value::Next(today),
            _ if LATEST.has(word) && language.is_stop_word(before) && (is_about_the_past || word != "last") => {
                Value::Latest(today)
            }
            _ => continue,
        };
        given.push(Given {
            value,
            keywords: own(&|own| own == word),
        });
    }
    let is_in_the_present = PRESENT.occurs_in(&words.join(" ")) && year_in(question).is_none();
    if TODAY.has_any(&words) || is_in_the_present {
        given.push(Given {
            value: Value::Today(today),
            keywords: own(&|word| TODAY.has(word)),
        });
    }
    given
}

/// Absent for a reference number, as in "purchase order 48213".
fn amount(figure: Figure, question: &str, language: Language, keywords: &Keywords) -> Option<Amount> {
    let typed = question
        .split(' ')
        .map(|piece| piece.trim_end_matches(['?', ',', '.']))
        .collect_vec();
    // A figure may take several words, as "20 000" and "two thousand" do.
    let is_the_figure = |span: &[&str]| {
        figures(&span.join(" "), language)
            .iter()
            .any(|own| own.value == figure.value)
    };
    let (start, length) =
        (1..=NEARBY_WORDS).find_map(|length| Some((typed.windows(length).position(is_the_figure)?, length)))?;
    let (before, rest) = typed.split_at(start);
    let is_a_unit =
        |word: &&&str| Unit::named(&text::fold(word)).is_some() || matches!(figure.unit, Some(Unit::Other(_)));
    let written = rest
        .iter()
        .take(length)
        .chain(rest.get(length).filter(is_a_unit))
        .join(" ");
    let leading = words(&before.join(" "));
    let follows_a_noun = leading.last().is_some_and(|word| !language.is_stop_word(word));
    let is_bare = written.bytes().all(|byte| byte.is_ascii_digit());
    if follows_a_noun && is_bare && text::tokens(&written).iter().any(text::Token::is_like_a_code) {
        return None;
    }
    let around = words(
        &before
            .iter()
            .tail(NEARBY_WORDS)
            .chain(rest.iter().take(length + NEARBY_WORDS))
            .join(" "),
    );
    // "No more than" is looked for first, since it ends in "more than".
    let sides = [(AT_MOST, 0.0), (ABOVE, 1.0), (BELOW, -1.0)];
    let leading = leading.join(" ");
    let comparison = sides
        .into_iter()
        .find_map(|(phrases, side)| Some((phrases.ending(&leading)?, side)));
    Some(Amount {
        figure,
        written: comparison
            .map(|(phrase, _)| phrase)
            .into_iter()
            .chain([written.as_str()])
            .join(" "),
        side: comparison.map_or(0.0, |(_, side)| side),
        nearby: keywords.mask(|keyword| around.contains(&keyword.word)),
    })
}

/// A day that is named without its year is in this one.
fn day_in(question: &str, today: PartialDate) -> Option<PartialDate> {
    let in_this_year = |(first, second): (text::Token, text::Token)| {
        dates_in(&format!("{} {} {}", first.text, second.text, today.year))
            .into_iter()
            .find(|date| date.day.is_some() && month(&first.text).or(month(&second.text)).is_some())
    };
    let pairs = text::tokens(question)
        .into_iter()
        .filter(|token| token.text != "of")
        .tuple_windows();
    dates_in(question)
        .into_iter()
        .next()
        .or_else(|| pairs.into_iter().find_map(in_this_year))
}
