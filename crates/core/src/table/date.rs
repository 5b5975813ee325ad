//! A cell's text as a date, perhaps with a time of day.

use jiff::civil::{Date, DateTime, Time};

use crate::{text, version::month};

/// Two digits below this are a year of this century, as Excel takes them.
const CENTURY_PIVOT: i16 = 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FieldOrder {
    DayFirst,
    MonthFirst,
}

/// A date as it is written. Which day it is may depend on the order of its fields.
pub struct Written {
    day_first: Option<Date>,
    month_first: Option<Date>,
    time: Time,
}

impl Written {
    pub fn of(cell: &str) -> Option<Self> {
        const LONGEST: usize = 40;
        if cell.len() > LONGEST || !cell.contains(|c: char| c.is_ascii_digit()) {
            return None;
        }
        let folded = text::fold(cell);
        let (day, time) = match folded.split_once(':') {
            Some((before, _)) => folded.split_at(before.rfind([' ', 't'])?),
            None => (folded.as_str(), ""),
        };
        let fields: Vec<_> = day
            .split(['-', '/', '.', ',', ' '])
            .filter(|field| !["", "de"].contains(field))
            .collect();
        let (day_first, month_first) = match *fields.as_slice() {
            [year, month, day] if year.len() == 4 && year.parse::<i16>().is_ok() => both(date(year, month, day)),
            [first, second, year] if month(first).is_some() => both(date(year, first, second)),
            [first, second, year] if month(second).is_some() => both(date(year, second, first)),
            // Nobody writes the month first with dots. With a short year, it is as likely a version or a clause.
            [first, second, year] if day.contains('.') => {
                both(date(year, second, first).filter(|_| first.len() == 2 || year.len() == 4))
            }
            [first, second, year] => (date(year, second, first), date(year, first, second)),
            [year, month] if year.len() == 4 && month.len() == 2 && day.contains('-') => both(date(year, month, "1")),
            [name, year] if month(name).is_some() && year.len() == 4 => both(date(year, name, "1")),
            _ => return None,
        };
        day_first.or(month_first)?;
        Some(Self {
            day_first,
            month_first,
            time: time_of_day(time).unwrap_or_default(),
        })
    }

    pub fn read(&self, order: FieldOrder) -> Option<DateTime> {
        let date = match order {
            FieldOrder::DayFirst => self.day_first.or(self.month_first),
            FieldOrder::MonthFirst => self.month_first.or(self.day_first),
        };
        date.map(|date| date.to_datetime(self.time))
    }

    /// The order that it must have, if only one gives a date.
    pub fn evident_order(&self) -> Option<FieldOrder> {
        match (self.day_first, self.month_first) {
            (Some(_), None) => Some(FieldOrder::DayFirst),
            (None, Some(_)) => Some(FieldOrder::MonthFirst),
            _ => None,
        }
    }

    pub fn is_ambiguous(&self) -> bool {
        self.day_first.zip(self.month_first).is_some_and(|(a, b)| a != b)
    }
}

fn both(date: Option<Date>) -> (Option<Date>, Option<Date>) {
    (date, date)
}

fn date(year: &str, month_field: &str, day: &str) -> Option<Date> {
    let year = match (year.len(), year.parse::<i16>().ok()?) {
        (2, short @ ..CENTURY_PIVOT) => 2000 + short,
        (2, short) => 1900 + short,
        (4, year @ 1900..2200) => year,
        _ => return None,
    };
    let month = month_field.parse().ok().or_else(|| month(month_field))?;
    let day = day.trim_end_matches(['s', 't', 'n', 'd', 'r', 'h']).parse().ok()?;
    Date::new(year, month, day).ok()
}

fn time_of_day(text: &str) -> Option<Time> {
    let mut fields = text
        .split(|c: char| !c.is_ascii_digit())
        .filter_map(|field| field.parse::<i8>().ok());
    let hour = match fields.next()? {
        hour if text.ends_with("pm") => hour % 12 + 12,
        hour if text.ends_with("am") => hour % 12,
        hour => hour,
    };
    Time::new(hour, fields.next()?, fields.next().unwrap_or(0), 0).ok()
}
