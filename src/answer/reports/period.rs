//! The days that some words of a request stand for: "May 2025", "Q1 2026", "last month".

use citewell_core::version::{dates_in, month};
use jiff::{ToSpan, civil::Date};

use super::terms::{Term, after, word_at};
use crate::answer::word_lists::ORDINAL_ENDINGS;

/// Both days belong to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Days {
    pub first: Date,
    pub last: Date,
}

pub struct Calendar {
    pub today: Date,
    /// The year of a month that is named without one, if that can be told.
    pub year: Option<i16>,
}

impl Days {
    fn one(day: Date) -> Self {
        Self { first: day, last: day }
    }

    fn months(year: i16, month: i8, count: i8) -> Option<Self> {
        Some(Self {
            first: Date::new(year, month, 1).ok()?,
            last: Date::new(year, month + count - 1, 1).ok()?.last_of_month(),
        })
    }

    pub fn is_whole_years(self) -> bool {
        self.first == self.first.first_of_year() && self.last == self.last.last_of_year()
    }
}

impl Calendar {
    /// The period that the terms begin with, and how many of them it takes.
    pub fn period_at(&self, terms: &[Term]) -> Option<(Days, usize)> {
        self.relative(terms)
            .or_else(|| self.named_month(terms))
            .or_else(|| self.in_figures(terms))
    }

    fn relative(&self, terms: &[Term]) -> Option<(Days, usize)> {
        let steps: i64 = match word_at(terms, 0) {
            "today" => return Some((Days::one(self.today), 1)),
            "yesterday" => return Some((Days::one(self.today.yesterday().ok()?), 1)),
            "this" => 0,
            "last" | "past" => -1,
            "next" => 1,
            _ => return None,
        };
        let count = word_at(terms, 1).parse::<u8>().ok();
        let unit = terms.get(1 + usize::from(count.is_some()))?.stem.as_str();
        let steps = steps * count.map_or(1, i64::from);
        let span = match unit {
            "day" => steps.days(),
            "week" => steps.weeks(),
            "month" => steps.months(),
            "quarter" => (steps * 3).months(),
            "year" => steps.years(),
            _ => return None,
        };
        let day = self.today.checked_add(span).ok()?;
        let days = match unit {
            _ if count.is_some() || word_at(terms, 0) == "past" => Days {
                first: day.min(self.today),
                last: day.max(self.today),
            },
            "week" => {
                let first = day.checked_sub(day.weekday().to_monday_zero_offset().days()).ok()?;
                Days {
                    first,
                    last: first.checked_add(6.days()).ok()?,
                }
            }
            "month" => Days::months(day.year(), day.month(), 1)?,
            "quarter" => Days::months(day.year(), (day.month() - 1) / 3 * 3 + 1, 3)?,
            "year" => Days::months(day.year(), 1, 12)?,
            _ => Days::one(day),
        };
        Some((days, 2 + usize::from(count.is_some())))
    }

    fn named_month(&self, terms: &[Term]) -> Option<(Days, usize)> {
        let (day_before, mut length) = day_at(terms).unzip();
        let mut length = length.take().unwrap_or(0);
        length += usize::from(length > 0 && word_at(terms, length) == "of");
        let name = terms.get(length)?;
        let number = month(&name.word)?;
        length += 1;
        let day_after = day_at(after(terms, length)).filter(|_| day_before.is_none());
        length += day_after.map_or(0, |(_, length)| length);
        let (year, length) = self.year_at(terms, length)?;
        // "May" by itself is as often the verb.
        if length == 1 && name.written == "may" {
            return None;
        }
        let days = match day_before.or(day_after.map(|(day, _)| day)) {
            Some(day) => Days::one(Date::new(year, number, day).ok()?),
            None => Days::months(year, number, 1)?,
        };
        Some((days, length))
    }

    fn in_figures(&self, terms: &[Term]) -> Option<(Days, usize)> {
        let first = word_at(terms, 0);
        if let ("q", Ok(quarter @ 1..=4)) = (first, word_at(terms, 1).parse::<i8>()) {
            let (year, length) = self.year_at(terms, 2)?;
            return Some((Days::months(year, quarter * 3 - 2, 3)?, length));
        }
        if let Some(year) = year(first) {
            return Some((Days::months(year, 1, 12)?, 1));
        }
        if let Some((Some(from), Some(to))) = first.split_once('-').map(|(from, to)| (year(from), year(to))) {
            let (first, last) = (Days::months(from, 1, 12)?.first, Days::months(to, 1, 12)?.last);
            return Some((Days { first, last }, 1));
        }
        let date = dates_in(first).pop()?;
        let days = match date.day {
            Some(day) => Days::one(Date::new(date.year, date.month?, day).ok()?),
            None => Days::months(date.year, date.month?, 1)?,
        };
        Some((days, 1))
    }

    /// The year at an index or else the usual one, and the index after it.
    fn year_at(&self, terms: &[Term], index: usize) -> Option<(i16, usize)> {
        let start = index + usize::from([",", "of"].contains(&word_at(terms, index)));
        let named = year(word_at(terms, start)).map(|year| (year, start + 1));
        named.or(self.year.map(|year| (year, index)))
    }
}

pub fn year(word: &str) -> Option<i16> {
    word.parse().ok().filter(|year| (1900..2100).contains(year))
}

/// A day of the month, and how many terms it takes.
fn day_at(terms: &[Term]) -> Option<(i8, usize)> {
    let day = word_at(terms, 0).parse().ok().filter(|day| (1..=31).contains(day))?;
    Some((day, 1 + usize::from(ORDINAL_ENDINGS.has(word_at(terms, 1)))))
}
