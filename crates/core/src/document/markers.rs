//! What a document says about its own validity.

use std::{cmp::Ordering, fmt};

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantArray};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, EnumString, IntoStaticStr, VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Status {
    #[default]
    Current,
    Draft,
    Superseded,
    /// It takes effect on a later day.
    NotYetInForce,
}

impl Status {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl fmt::Display for Status {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Current => "current",
            Self::Draft => "draft",
            Self::Superseded => "superseded",
            Self::NotYetInForce => "not yet in force",
        })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Markers {
    /// The status that it gives itself, and the words in which it does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<(Status, String)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effective: Option<PartialDate>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires: Option<PartialDate>,
    /// When it was written, issued or last revised.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub issued: Option<PartialDate>,
    /// When it is next to be reviewed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review: Option<PartialDate>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<VersionNumber>,
    /// The words after "replaces".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replaces: Option<String>,
}

/// A year, a month or a day.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PartialDate {
    pub year: i16,
    pub month: Option<i8>,
    pub day: Option<i8>,
}

impl PartialDate {
    /// Compares only what both give, so 2026 is neither before nor after March 2026.
    pub fn is_after(self, other: Self) -> bool {
        let part = |own: Option<i8>, others: Option<i8>| own.zip(others).map_or(Ordering::Equal, |(a, b)| a.cmp(&b));
        self.year
            .cmp(&other.year)
            .then(part(self.month, other.month))
            .then(part(self.day, other.day))
            .is_gt()
    }

    /// Absent for a day that no month has.
    pub fn first_day(self) -> Option<Date> {
        Date::new(self.year, self.month.unwrap_or(1), self.day.unwrap_or(1)).ok()
    }

    pub fn last_day(self) -> Option<Date> {
        let first = self.first_day()?;
        Some(match (self.month, self.day) {
            (None, _) => first.last_of_year(),
            (Some(_), None) => first.last_of_month(),
            (Some(_), Some(_)) => first,
        })
    }
}

impl From<Date> for PartialDate {
    fn from(date: Date) -> Self {
        Self {
            year: date.year(),
            month: Some(date.month()),
            day: Some(date.day()),
        }
    }
}

/// As ISO 8601, which reads the same in every language.
impl fmt::Display for PartialDate {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", self.year)?;
        self.month
            .into_iter()
            .chain(self.day)
            .try_for_each(|part| write!(out, "-{part:02}"))
    }
}

/// Such as 2.10, which comes after 2.9, or revision B.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct VersionNumber(Vec<u16>);

impl VersionNumber {
    /// A letter is kept as a number from here on, above any that `parse` gives.
    const LETTERS: u16 = 1000;

    pub fn of_letter(text: &str) -> Option<Self> {
        let [letter @ b'a'..=b'z'] = text.as_bytes() else {
            return None;
        };
        Some(Self(vec![Self::LETTERS + u16::from(letter.to_ascii_uppercase())]))
    }

    pub fn is_after_the_first(&self) -> bool {
        *self > Self(vec![1]) && Some(self) != Self::of_letter("a").as_ref()
    }

    /// Takes `2`, `2.1` or `v2.1`. A year is no version number.
    pub fn parse(text: &str) -> Option<Self> {
        let parts = text
            .trim_start_matches(['v', 'V'])
            .split('.')
            .map(|part| part.parse().ok().filter(|part| *part < Self::LETTERS));
        let mut parts: Vec<u16> = parts.collect::<Option<_>>()?;
        // 2.0 is 2.
        while parts.len() > 1 && parts.last() == Some(&0) {
            parts.pop();
        }
        Some(Self(parts))
    }
}

impl fmt::Display for VersionNumber {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let letter = |part: u16| u8::try_from(part.checked_sub(Self::LETTERS)?).ok().map(char::from);
        let parts = self
            .0
            .iter()
            .map(|&part| letter(part).map_or_else(|| part.to_string(), String::from));
        out.write_str(&parts.collect::<Vec<_>>().join("."))
    }
}

/// A document's status, date and version, as a reply names them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Validity {
    pub status: Status,
    pub date: Option<PartialDate>,
    pub version: Option<VersionNumber>,
}
