//! The kind of figure that a question asks for.

use citewell_core::{text::Language, version::month};
use itertools::Itertools;

use super::{keywords, words};
use crate::answer::{
    figures::{Figure, Unit, figures, has_figure},
    word_lists::{ASKS_FOR_A_FIGURE, FREQUENCIES},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quantity {
    Duration,
    Frequency,
    Price,
    Moment,
    Any,
}

impl Quantity {
    pub fn asked_by(question: &str) -> Option<Self> {
        let words = words(question);
        let padded = words.iter().map(String::as_str).chain(["", ""]);
        let named = padded.tuple_windows().find_map(|phrase| match phrase {
            ("what" | "which", "percentage" | "percent" | "price", _) => Some(Self::Price),
            ("how", "long", _) => Some(Self::Duration),
            ("how", "often" | "frequently", _) => Some(Self::Frequency),
            ("how", "much", "is" | "are" | "do" | "does") => Some(Self::Price),
            ("when", "is" | "are" | "was" | "do" | "does" | "did" | "will", _) => Some(Self::Moment),
            (word, ..) => ASKS_FOR_A_FIGURE.has(word).then_some(Self::Any),
        });
        named.or((!keywords::measures(&words).is_empty()).then_some(Self::Any))
    }

    pub fn is_given_by(self, sentence: &str, language: Language) -> bool {
        let has_unit = |is_wanted: fn(&Unit) -> bool| {
            figures(sentence, language)
                .iter()
                .any(|figure| figure.unit.as_ref().is_some_and(is_wanted))
        };
        match self {
            Self::Duration => has_unit(|unit| matches!(unit, Unit::Time(_))),
            Self::Frequency => has_figure(sentence, language) || FREQUENCIES.has_any(&words(sentence)),
            Self::Price => has_unit(|unit| matches!(unit, Unit::Money | Unit::Percent)),
            Self::Moment => {
                // "May" is more often the verb.
                let is_a_time = |word: &String| {
                    word == "within" || word.ends_with("day") || (word != "may" && month(word).is_some())
                };
                let is_no_length = |figure: &Figure| !matches!(figure.unit, Some(Unit::Time(_)));
                sentence.contains(|c: char| c.is_ascii_digit())
                    || figures(sentence, language).iter().any(is_no_length)
                    || words(sentence).iter().any(is_a_time)
            }
            Self::Any => has_figure(sentence, language),
        }
    }
}
