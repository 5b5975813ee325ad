//! Finds a date in a line of text or a file name, in English, Spanish, French or German.

use std::ops::{Range, RangeInclusive};

use crate::{document::PartialDate, text};

const YEARS: RangeInclusive<i16> = 1980..=2099;
/// Folded.
const MONTHS: [&str; 12] = [
    "january jan enero janvier januar",
    "february feb febrero fevrier februar",
    "march mar marzo mars marz",
    "april apr abril avril",
    "may mayo mai",
    "june jun junio juin juni",
    "july jul julio juillet juli",
    "august aug agosto aout",
    "september sep sept septiembre septembre",
    "october oct octubre octobre oktober",
    "november nov noviembre novembre",
    "december dec diciembre decembre dezember",
];

/// Folded runs of letters and digits. A version number such as `v2.1` stays whole.
pub fn pieces(text: &str) -> Vec<String> {
    let folded = text::fold(text);
    let mut pieces = Vec::new();
    for run in folded
        .split(|c: char| !c.is_alphanumeric() && c != '.')
        .map(|run| run.trim_matches('.'))
    {
        let is_version = |part: &str| part.len() <= 2 && part.bytes().all(|byte| byte.is_ascii_digit());
        if run.trim_start_matches('v').split('.').all(is_version) {
            pieces.push(run.to_owned());
        } else {
            pieces.extend(run.split('.').map(String::from));
        }
    }
    // The "de" of "1 de enero de 2026" and the "of" of "1st of May".
    pieces.retain(|piece| !["", "de", "of"].contains(&piece.as_str()));
    pieces
}

/// The first date, and the pieces that it takes up.
pub fn find(pieces: &[String]) -> Option<(PartialDate, Range<usize>)> {
    (0..pieces.len()).find_map(|start| {
        let (date, length) = at_start(pieces.get(start..)?)?;
        Some((date, start..start + length))
    })
}

/// Each date in a text that gives at least a month.
pub fn dates_in(text: &str) -> Vec<PartialDate> {
    let pieces = pieces(text);
    let mut rest = pieces.as_slice();
    let mut dates = Vec::new();
    while let Some((date, span)) = find(rest) {
        dates.extend(date.month.map(|_| date));
        rest = rest.get(span.end..).unwrap_or_default();
    }
    dates
}

/// The first year that stands in a text as a word of its own.
pub fn year_in(text: &str) -> Option<i16> {
    pieces(text).iter().find_map(|piece| year(piece))
}

fn at_start(pieces: &[String]) -> Option<(PartialDate, usize)> {
    let piece = |index: usize| pieces.get(index).map_or("", String::as_str);
    let first = piece(0);
    let second = piece(1);
    let third = piece(2);
    let date = |year, month, day| PartialDate { year, month, day };
    if first.len() == 8
        && let Ok(compact) = jiff::civil::Date::strptime("%Y%m%d", first)
        && YEARS.contains(&compact.year())
    {
        return Some((compact.into(), 1));
    }
    if let Some(year) = year(first) {
        let month = number(second, 12)
            .filter(|_| second.len() == 2)
            .or_else(|| month(second));
        let day = month.and(number(third, 31));
        // The 26 of "2025-26" is the next year.
        let spans_years = month.is_none()
            && [(year + 1) % 100, year + 1]
                .iter()
                .any(|next| second.parse() == Ok(*next));
        return Some((
            date(year, month, day),
            1 + usize::from(month.is_some() || spans_years) + usize::from(day.is_some()),
        ));
    }
    if let Some(year) = year(second)
        && let Some(month) = month(first)
    {
        return Some((date(year, Some(month), None), 2));
    }
    let year = year(third)?;
    let (month, day) = match (number(first, 31), number(second, 31)) {
        (Some(day), None) => (Some(month(second)?), Some(day)),
        (None, Some(day)) => (Some(month(first)?), Some(day)),
        (Some(day), Some(month)) if month <= 12 && (day > 12 || day == month) => (Some(month), Some(day)),
        (Some(month), Some(day)) if month <= 12 && day > 12 => (Some(month), Some(day)),
        // 3/4/2026 is in March or in April, depending on who wrote it.
        (Some(_), Some(_)) => (None, None),
        (None, None) => return None,
    };
    Some((date(year, month, day), 3))
}

fn year(piece: &str) -> Option<i16> {
    let year = match piece.strip_prefix("fy") {
        Some(fiscal) if fiscal.len() == 2 => 2000 + fiscal.parse::<i16>().ok()?,
        Some(fiscal) => fiscal.parse().ok()?,
        None => piece.parse().ok()?,
    };
    YEARS.contains(&year).then_some(year)
}

/// The number of the month that a folded word names.
pub fn month(piece: &str) -> Option<i8> {
    (1..)
        .zip(MONTHS)
        .find(|(_, names)| names.contains(piece) && names.split(' ').any(|name| name == piece))
        .map(|(month, _)| month)
}

/// From 1 to `most`, perhaps as an ordinal.
fn number(piece: &str, most: i8) -> Option<i8> {
    let digits = ["st", "nd", "rd", "th", "er"]
        .iter()
        .find_map(|ending| piece.strip_suffix(ending))
        .unwrap_or(piece);
    digits.parse().ok().filter(|number| (1..=most).contains(number))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn date_in(text: &str) -> Option<String> {
        find(&pieces(text)).map(|(date, _)| date.to_string())
    }

    #[test]
    fn a_day_reads_the_same_however_it_is_written() {
        for written in [
            "from 21 March 2026.",
            "March 21st, 2026",
            "2026-03-21",
            "policy_20260321",
            "21.03.2026",
            "3/21/2026",
            "el 21 de marzo de 2026",
            "ab 21. März 2026",
        ] {
            assert_eq!(date_in(written).as_deref(), Some("2026-03-21"), "{written}");
        }
    }

    #[test]
    fn what_is_ambiguous_or_partial_gives_no_more_than_is_sure() {
        assert_eq!(date_in("3/4/2026").as_deref(), Some("2026"));
        assert_eq!(date_in("Handbook 2025-26").as_deref(), Some("2025"));
        assert_eq!(date_in("FY25 plan").as_deref(), Some("2025"));
        assert_eq!(date_in("POL-1037, extension 4400"), None);
    }

    proptest! {
        #[test]
        fn a_date_is_in_range_and_inside_its_text(text in "((19|20)?[0-9]{1,2}|may|fy|v|[ ./-]){0,12}") {
            let pieces = pieces(&text);
            if let Some((date, span)) = find(&pieces) {
                prop_assert!(YEARS.contains(&date.year) && date.month.is_none_or(|month| (1..=12).contains(&month)));
                prop_assert!(span.end <= pieces.len() && (date.day.is_none() || date.month.is_some()));
            }
        }
    }
}
