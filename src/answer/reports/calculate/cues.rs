//! The words that say what to calculate.

use citewell_core::table::{Comparison, Function, Order};

use crate::answer::{
    reports::terms::{Term, after, phrase_at},
    word_lists::{self as lists, Phrases},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cue {
    HowMany,
    HowMuch,
    Function(Function),
    Extreme(Order, Degree),
    By,
    List,
    Who,
    Not,
    Or,
    /// With another column.
    Compared(Comparison),
}

/// In what something is to be the highest or the lowest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Degree {
    /// "Highest": in one row, or in all of a group's.
    Size,
    /// "Most": in all of a group's rows.
    Amount,
    /// "The most in" or "on": in their sum, and never in their number.
    Sum,
    /// "Top": as "most", and several are wanted.
    Rank,
    /// "Maximum", which is as often the word of a rule.
    Limit,
    Price,
    Time,
}

const CUES: [(Phrases, Cue); 25] = {
    use Order::{HighestFirst, LowestFirst};
    [
        (lists::HOW_MANY, Cue::HowMany),
        (lists::HOW_MUCH, Cue::HowMuch),
        (lists::SUM, Cue::Function(Function::Sum)),
        (lists::AVERAGE, Cue::Function(Function::Average)),
        (lists::MEDIAN, Cue::Function(Function::Median)),
        (lists::DISTINCT, Cue::Function(Function::Distinct)),
        (lists::HIGHEST, Cue::Extreme(HighestFirst, Degree::Size)),
        (lists::LOWEST, Cue::Extreme(LowestFirst, Degree::Size)),
        (lists::MOST, Cue::Extreme(HighestFirst, Degree::Amount)),
        (lists::LEAST, Cue::Extreme(LowestFirst, Degree::Amount)),
        (lists::MOST_IN, Cue::Extreme(HighestFirst, Degree::Sum)),
        (lists::LEAST_IN, Cue::Extreme(LowestFirst, Degree::Sum)),
        (lists::TOP, Cue::Extreme(HighestFirst, Degree::Rank)),
        (lists::BOTTOM, Cue::Extreme(LowestFirst, Degree::Rank)),
        (lists::MAXIMUM, Cue::Extreme(HighestFirst, Degree::Limit)),
        (lists::MINIMUM, Cue::Extreme(LowestFirst, Degree::Limit)),
        (lists::DEAREST, Cue::Extreme(HighestFirst, Degree::Price)),
        (lists::CHEAPEST, Cue::Extreme(LowestFirst, Degree::Price)),
        (lists::NEWEST, Cue::Extreme(HighestFirst, Degree::Time)),
        (lists::OLDEST, Cue::Extreme(LowestFirst, Degree::Time)),
        (lists::BY, Cue::By),
        (lists::LIST, Cue::List),
        (lists::WHO, Cue::Who),
        (lists::NOT, Cue::Not),
        (lists::OR, Cue::Or),
    ]
};

impl Cue {
    /// The one that the terms begin with, and how many of them it takes.
    pub fn at(terms: &[Term]) -> Option<(Self, usize)> {
        let found = CUES
            .iter()
            .filter_map(|(phrases, cue)| Some((*cue, phrase_at(*phrases, terms)?)));
        found.max_by_key(|(_, length)| *length)
    }

    /// Whether it asks for something that no single row can give.
    pub fn needs_all_rows(self) -> bool {
        matches!(self, Self::Function(_) | Self::Extreme(..))
    }
}

pub fn has_cue(terms: &[Term]) -> bool {
    let mut cues = (0..terms.len()).filter_map(|index| Cue::at(after(terms, index)));
    cues.any(|(cue, _)| !matches!(cue, Cue::Not | Cue::Or))
}
