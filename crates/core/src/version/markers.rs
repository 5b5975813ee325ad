//! Reads what a document's front matter and opening lines say about its validity.

use itertools::Itertools;

use super::{
    date,
    name::{find_version, is_document_noun, status_of_word},
    review::review_date,
    word_lists::{EFFECTIVE, EXPIRES, ISSUED, ITSELF, REPLACES, THIS, VERBS},
};
use crate::{
    document::{Markers, PartialDate, Status},
    text,
};

/// How many pieces may stand between a marker and its date: "effective [as from the] 1 May 2026".
const NEAR: usize = 3;

/// The lines of a document in which it may speak of itself, each list in order.
#[derive(Default)]
pub struct MarkerLines<'a> {
    /// Its first sentences, table rows and `key: value` lines. The first of each kind of marker in them counts.
    pub opening: &'a [&'a str],
    /// These count only with the caption "Status".
    pub first_page: &'a [&'a str],
    /// These count only if they give a version.
    pub first_pages: &'a [&'a str],
    /// Its last lines. These and all the others may give the date of its next review.
    pub closing: &'a [&'a str],
}

/// The lines about earlier versions, as in a revision history, don't count at all.
pub fn read_markers(
    MarkerLines {
        opening,
        first_page,
        first_pages,
        closing,
    }: MarkerLines,
) -> Markers {
    // "Version 3 is on the intranet." is prose, and no line of a history.
    let is_entry =
        |line: &str| line.contains(':') || !date::pieces(line).iter().any(|word| VERBS.contains(&word.as_str()));
    let version = |line: &str| first_markers(&[line]).version.filter(|_| is_entry(line));
    let latest = opening.iter().chain(first_pages).filter_map(|line| version(line)).max();
    let is_latest = |line: &&str| version(line).is_none_or(|version| Some(version) == latest);
    let mut lines: Vec<_> = opening.iter().copied().filter(is_latest).collect();
    lines.extend(
        first_pages
            .iter()
            .copied()
            .filter(|line| version(line).is_some())
            .filter(is_latest),
    );
    let mut markers = first_markers(&lines);
    // Several lines with a status are a register of other things.
    let captioned = first_page
        .iter()
        .copied()
        .filter(is_latest)
        .filter(|line| after_status_caption(line).is_some());
    if let Ok(line) = captioned.exactly_one() {
        markers.status = markers
            .status
            .or_else(|| Some((captioned_status(line)?, text::shorten(line.trim(), 80))));
    }
    // "Review date" may also be the day on which it was last reviewed.
    let begins = markers.issued.max(markers.effective);
    let reviews = [opening, first_pages, closing]
        .concat()
        .into_iter()
        .filter_map(review_date);
    markers.review = reviews
        .filter(|review| begins.is_none_or(|begins| review.is_after(begins)))
        .max();
    markers
}

/// The words after "Status:" or "Policy status:", wherever in the line that stands.
fn after_status_caption(line: &str) -> Option<Vec<String>> {
    line.split(':').tuple_windows().find_map(|(caption, value)| {
        let is_first = line.starts_with(caption);
        let caption = caption.rsplit([';', '|', '·']).next()?;
        let words = date::pieces(caption);
        let (last, before) = words.split_last()?;
        // In "Owner: Finance Status: Retired", the words before "Status" are the value of another caption.
        let is_own =
            before.last().is_none_or(|word| is_document_noun(word)) || (!is_first && caption.contains("Status"));
        (["status", "estado", "statut"].contains(&last.as_str()) && is_own).then(|| date::pieces(value))
    })
}

fn captioned_status(line: &str) -> Option<Status> {
    let words = after_status_caption(line)?;
    match words.iter().map(String::as_str).collect_vec().as_slice() {
        ["no", "longer", ..] | ["rescinded" | "revoked" | "repealed" | "inactive", ..] => Some(Status::Superseded),
        [word, ..] => status_of_word(word),
        [] => None,
    }
}

fn first_markers(lines: &[&str]) -> Markers {
    let mut markers = Markers::default();
    for line in lines.iter().flat_map(|line| line.split([';', '|', '·'])) {
        let pieces = date::pieces(line);
        markers.status = markers
            .status
            .or_else(|| Some((status(line, &pieces)?, text::shorten(line.trim(), 80))));
        let replaces = pieces.iter().position(|piece| REPLACES.contains(&piece.as_str()));
        let is_about_itself = is_about_itself(&pieces);
        // What follows "replaces" is about another document.
        let (own, replaced) = pieces.split_at(replaces.unwrap_or(pieces.len()));
        if is_said_of_itself(own) && replaced.len() > 1 {
            markers
                .replaces
                .get_or_insert_with(|| replaced.get(1..).unwrap_or_default().join(" "));
        }
        read_dates(own, is_about_itself, &mut markers);
        if let Some((version, span)) = find_version(own)
            && (span.start == 0 || is_about_itself || own.first().is_some_and(|first| is_document_noun(first)))
        {
            markers.version.get_or_insert(version);
        }
    }
    markers
}

/// Takes what stands before "replaces": nothing, "it", or "this standard".
fn is_said_of_itself(subject: &[String]) -> bool {
    let is_short_subject = subject.len() <= 4
        && subject
            .first()
            .is_none_or(|first| first == "it" || THIS.contains(&first.as_str()));
    is_short_subject || is_about_itself(subject)
}

/// Whether a sentence begins with words such as "This policy" or "This travel policy".
pub(super) fn is_about_itself(pieces: &[String]) -> bool {
    let names_itself = |piece: &String| is_document_noun(piece) || ITSELF.contains(&piece.as_str());
    pieces.first().is_some_and(|first| THIS.contains(&first.as_str())) && pieces.iter().take(4).any(names_itself)
}

fn read_dates(pieces: &[String], is_about_itself: bool, markers: &mut Markers) {
    let Some((date, span)) = date::find(pieces) else { return };
    let (before, rest) = pieces.split_at(span.start);
    let rest = rest.get(span.len()..).unwrap_or_default();
    let near = before.get(before.len().saturating_sub(NEAR + 1)..).unwrap_or_default();
    let has = |pieces: &[String], list: &[&str]| pieces.iter().any(|piece| list.contains(&piece.as_str()));
    // In "Fares are valid until May 2020" the date is not the document's.
    let is_caption = |list: &[&str]| {
        let opening = before.iter().take_while(|piece| !list.contains(&piece.as_str()));
        let is_lead = |piece: &String| ["last", "in", "en", "takes", "mise", "a", "it"].contains(&piece.as_str());
        has(near, list)
            && opening
                .into_iter()
                .all(|piece| is_lead(piece) || is_document_noun(piece))
    };
    let about_validity = is_caption(EFFECTIVE) || (is_about_itself && has(before, EFFECTIVE));
    let ends = has(before.last_chunk::<1>().map_or(&[], |last| last), EXPIRES);
    if (about_validity && ends) || is_caption(&["expires", "expired", "expiry"]) {
        markers.expires.get_or_insert(date);
    } else if about_validity {
        markers.effective.get_or_insert(date);
        markers.expires = markers.expires.or_else(|| end_of_period(rest));
    } else if is_caption(ISSUED) && !has(before, &["review", "next"]) {
        markers.issued.get_or_insert(date);
    }
}

/// The second date of "from … to …".
fn end_of_period(rest: &[String]) -> Option<PartialDate> {
    let (date, span) = date::find(rest)?;
    (span.start <= 2 && EXPIRES.contains(&rest.first()?.as_str())).then_some(date)
}

fn status(line: &str, pieces: &[String]) -> Option<Status> {
    let words: Vec<_> = pieces.iter().map(String::as_str).collect();
    let words = match words.as_slice() {
        ["note" | "warning" | "important" | "notice", rest @ ..] => rest,
        all => all,
    };
    let is_shouted = |word: &str| line.contains(&word.to_uppercase());
    match words {
        ["draft", "false"] => None,
        ["status" | "estado" | "statut", stated, ..] | ["document", "status", stated, ..] if !line.contains(':') => {
            status_of_word(stated)
        }
        _ if after_status_caption(line).is_some() => captioned_status(line),
        ["do", "not", "use"] | ["no", "longer", "in", "force" | "use", ..] => Some(Status::Superseded),
        ["do", "not", "use", "this", noun, ..] if is_document_noun(noun) || ITSELF.contains(noun) => {
            Some(Status::Superseded)
        }
        [only] | [only, "true" | "by" | "on" | "for" | "version" | "not" | "do", ..] => status_of_word(only),
        [first, ..] if is_shouted(first) && status_of_word(first).is_some() => status_of_word(first),
        _ if is_about_itself(pieces.get(pieces.len() - words.len()..)?) || words.starts_with(&["this", "is", "a"]) => {
            said_of_itself(words)
        }
        _ => None,
    }
}

/// "This policy has been superseded", but not "This policy will be superseded" or "This policy replaced another".
fn said_of_itself(words: &[&str]) -> Option<Status> {
    let verb = words
        .iter()
        .take(6)
        .position(|word| ["is", "are", "was", "been", "ist", "est", "esta", "es"].contains(word))?;
    let mut said = words
        .get(verb + 1..)?
        .iter()
        .copied()
        .skip_while(|word| ["a", "an", "now", "still", "un", "ein"].contains(word));
    match (said.next()?, said.next(), said.next()) {
        ("no", Some("longer"), Some("in" | "valid" | "current")) | ("out", Some("date"), _) => Some(Status::Superseded),
        (word, ..) => status_of_word(word),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_history_gives_its_latest_version_in_either_order() {
        let mut history = [
            "Version 1.0, issued 3 May 2015: first issue.",
            "Date: 9 June 2020; Version: 2.0; Change: tapes",
        ];
        for _ in 0..2 {
            let Markers { version, issued, .. } = from_opening(&history);
            assert_eq!((version.unwrap().to_string(), issued.unwrap().year), ("2".into(), 2020));
            history.reverse();
        }
    }

    #[test]
    fn an_old_line_of_the_history_gives_no_version_date_or_status() {
        let history = [
            "Version: 0.1; Date: 3 May 2015; Status: Draft",
            "Version: 3.0; Change: all",
        ];
        let found = read_markers(MarkerLines {
            opening: &history[..1],
            first_page: &history,
            first_pages: &history,
            closing: &[],
        });
        assert_eq!(
            (found.version.unwrap().to_string(), found.issued, found.status),
            ("3".into(), None, None)
        );
    }

    #[test]
    fn a_caption_gives_the_status_further_down_unless_there_are_several() {
        let status = |lines: &[&str]| {
            read_markers(MarkerLines {
                first_page: lines,
                ..MarkerLines::default()
            })
            .status
            .map(|(status, _)| status)
        };
        for line in [
            "Status: Retired",
            "Policy status: no longer in use",
            "Owner: Finance Status: Retired Page: 1",
        ] {
            assert_eq!(status(&[line]), Some(Status::Superseded), "{line}");
        }
        assert_eq!(status(&["Employment status: Retired"]), None);
        assert_eq!(status(&["Status: Retired", "Status: In use"]), None);
    }

    #[test]
    fn a_sentence_about_a_later_version_leaves_this_one_retired() {
        let found = from_opening(&[
            "Version: 2.0; Status: Retired",
            "Version 3.0 (2026) is on the intranet.",
        ]);
        assert_eq!(
            (found.version.unwrap().to_string(), found.status.unwrap().0),
            ("2".into(), Status::Superseded)
        );
    }

    fn from_opening(opening: &[&str]) -> Markers {
        read_markers(MarkerLines {
            opening,
            ..MarkerLines::default()
        })
    }

    fn markers(line: &str) -> Markers {
        from_opening(&[line])
    }

    #[test]
    fn a_status_counts_only_when_it_is_the_document_s_own() {
        for (line, expected) in [
            ("SUPERSEDED – see the intranet.", Some(Status::Superseded)),
            ("Do not use.", Some(Status::Superseded)),
            (
                "Note: this travel policy has been replaced by the 2026 one.",
                Some(Status::Superseded),
            ),
            ("This document is no longer in force.", Some(Status::Superseded)),
            ("Owner: Finance; Status: Draft", Some(Status::Draft)),
            ("draft: true", Some(Status::Draft)),
            ("This is a draft for comment.", Some(Status::Draft)),
            ("draft: false", None),
            ("Do not use the lift.", None),
            ("Draft your request in the portal.", None),
            ("Obsolete laptops are recycled.", None),
            ("This policy replaced the old one.", None),
        ] {
            assert_eq!(markers(line).status.map(|(status, _)| status), expected, "{line}");
        }
    }

    #[test]
    fn each_date_goes_to_its_marker() {
        let dates = |line: &str| {
            let found = markers(line);
            [found.effective, found.expires, found.issued]
                .map(|date| date.map(|date| date.to_string()).unwrap_or_default())
        };
        assert_eq!(dates("Effective from 1 January 2026."), ["2026-01-01", "", ""]);
        assert_eq!(dates("effective_date: 2026-01-01"), ["2026-01-01", "", ""]);
        assert_eq!(
            dates("This policy applies from May 2024 to April 2025."),
            ["2024-05", "2025-04", ""]
        );
        assert_eq!(dates("Gültig bis 31.12.2024"), ["", "2024-12-31", ""]);
        assert_eq!(dates("Last updated: 3 June 2025"), ["", "", "2025-06-03"]);
        assert_eq!(dates("Date of next review: June 2027"), ["", "", ""]);
        assert_eq!(dates("Old badges are valid until May 2020."), ["", "", ""]);
    }

    #[test]
    fn the_version_and_date_of_what_it_replaces_are_not_its_own() {
        let found = markers("This policy replaces the Travel policy, version 2, effective 1 May 2024.");
        assert_eq!((found.version, found.effective), (None, None));
        assert!(found.replaces.unwrap().starts_with("the travel policy"));
    }
}
