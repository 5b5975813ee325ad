//! The days that a report covers.

use std::ops::Range;

use jiff::{Timestamp, ToSpan, civil::Date};
use serde::Deserialize;

use crate::{
    config::ConfigError,
    front::operator,
    store::{midnight, today},
};

const USUAL_DAYS: i8 = 30;

/// A period as a person writes it.
#[derive(Default, Deserialize, clap::Args)]
#[serde(default)]
pub struct PeriodQuery {
    /// The first day, such as 2027-01-01, in UTC [default: the 30 days up to the last]
    #[arg(long, value_name = "DATE")]
    pub since: Option<String>,
    /// The last day [default: today]
    #[arg(long, value_name = "DATE")]
    pub until: Option<String>,
}

/// Both days are in it.
#[derive(Clone, Copy)]
pub struct Period {
    pub first: Date,
    pub last: Date,
}

impl PeriodQuery {
    pub fn resolve(&self) -> Result<Period, ConfigError> {
        let [since, until] = [&self.since, &self.until].map(|day| operator::day(day.as_deref().unwrap_or_default()));
        let (since, until) = (since?, until?);
        let last = until.unwrap_or_else(today);
        let first = since.unwrap_or(last.saturating_sub((USUAL_DAYS - 1).days()));
        if first > last {
            return Err(ConfigError(format!(
                "the period ends before it begins: give a first day that is no later than {last}"
            )));
        }
        Ok(Period { first, last })
    }
}

impl Period {
    pub fn times(self) -> Range<Timestamp> {
        midnight(self.first)..self.last.tomorrow().map_or(Timestamp::MAX, midnight)
    }
}
