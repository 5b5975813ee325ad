//! Finds the date by which a document says that it is to be reviewed.

use super::{
    date,
    markers::is_about_itself,
    name::is_document_noun,
    word_lists::{BEFORE_REVIEW, NEXT, REVIEW, is_in},
};
use crate::document::PartialDate;

/// How many pieces may stand between the word and its date: "reviewed [again no later than] May 2026".
const NEAR: usize = 4;

pub fn review_date(line: &str) -> Option<PartialDate> {
    line.split([';', '|', '·']).find_map(|part| {
        let pieces = date::pieces(part);
        let words = (0..pieces.len()).filter(|&index| pieces.get(index).is_some_and(|word| is_in(REVIEW, word)));
        words.map(|index| pieces.split_at(index)).find_map(|(before, rest)| {
            let (found, span) = date::find(rest).filter(|(_, span)| span.start <= NEAR + 1)?;
            let caption = rest.get(..span.start)?;
            let month = found.month.or_else(|| last_month_of_quarter(caption.last()?));
            is_own_next_review(before, caption, part).then_some(PartialDate { month, ..found })
        })
    })
}

/// `caption` runs from the word for a review up to the date.
fn is_own_next_review(before: &[String], caption: &[String], line: &str) -> bool {
    let last = before.last().map_or("", String::as_str);
    let has_only_a_caption = before
        .iter()
        .all(|word| is_in(NEXT, word) || is_in(BEFORE_REVIEW, word) || is_document_noun(word));
    let names_a_deadline = caption
        .iter()
        .any(|word| ["date", "by", "due", "before"].contains(&word.as_str()));
    // In English a revision is a version, and is dated in the past.
    let is_past = match caption.first().map(String::as_str) {
        Some("reviewed") => last != "be",
        Some("revision") => !is_in(NEXT, last),
        _ => false,
    };
    // Captions may follow one another on a line, while "the next review of pay" is prose.
    let is_next = is_in(NEXT, last) && (has_only_a_caption || line.contains(':'));
    let is_said_of_itself = is_about_itself(before) && (["be", "for"].contains(&last) || is_in(NEXT, last));
    !is_past
        && (is_next || is_said_of_itself || (has_only_a_caption && (names_a_deadline || ["be", "for"].contains(&last))))
}

fn last_month_of_quarter(word: &str) -> Option<i8> {
    let quarter: i8 = word.strip_prefix('q')?.parse().ok()?;
    (1..=4).contains(&quarter).then(|| quarter * 3)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_documents_own_next_review_counts() {
        for (line, expected) in [
            ("Next review: March 2025", Some("2025-03")),
            ("Review date: 14 May 2024", Some("2024-05-14")),
            ("review_by: 2024-01-31", Some("2024-01-31")),
            ("Date of next review: 2026", Some("2026")),
            ("Due for review: June 2024", Some("2024-06")),
            ("To be reviewed by 30 June 2024", Some("2024-06-30")),
            ("Last reviewed: May 2023 Next review: May 2024", Some("2024-05")),
            ("Owner: HR; Review due: 2024-02-01", Some("2024-02-01")),
            ("This policy will be reviewed no later than May 2026.", Some("2026-05")),
            ("This policy is to be reviewed by the end of Q3 2026.", Some("2026-09")),
            ("Nächste Überprüfung: 01.01.2025", Some("2025-01-01")),
            ("Last reviewed: May 2023", None),
            ("Last review date: May 2023", None),
            ("Reviewed by: Legal, May 2023", None),
            ("Pay review date: 1 April 2024", None),
            ("The next review of salaries is in April 2024.", None),
            ("Revision date: 1 April 2024", None),
            ("Review 2023", None),
        ] {
            assert_eq!(
                review_date(line).map(|date| date.to_string()).as_deref(),
                expected,
                "{line}"
            );
        }
    }
}
