//! Reads what a document's front matter and opening lines say about its validity.

use super::{
    date,
    name::{find_version, is_document_noun, status_of_word},
};
use crate::{
    document::{Markers, PartialDate, Status},
    text,
};

/// Folded words that a date follows.
const EFFECTIVE: &[&str] = &[
    "effective",
    "effect",
    "force",
    "valid",
    "applies",
    "vigor",
    "vigente",
    "vigueur",
    "applicable",
    "gultig",
    "gilt",
    "kraft",
];
const EXPIRES: &[&str] = &["until", "to", "expires", "expired", "expiry", "hasta", "jusqu", "bis"];
const ISSUED: &[&str] = &[
    "date",
    "dated",
    "updated",
    "revised",
    "issued",
    "published",
    "approved",
    "version",
    "fecha",
    "actualizado",
    "datum",
    "stand",
    "jour",
];
const REPLACES: &[&str] = &[
    "replaces",
    "supersedes",
    "supercedes",
    "sustituye",
    "reemplaza",
    "remplace",
    "ersetzt",
];
/// Begin a sentence that is about the document itself.
const THIS: &[&str] = &[
    "this", "these", "este", "esta", "ce", "cette", "diese", "dieses", "dieser",
];
const ITSELF: &[&str] = &[
    "version",
    "page",
    "rules",
    "edition",
    "fassung",
    "guidance",
    "guidelines",
    "standard",
    "code",
    "terms",
];
/// How many pieces may stand between a marker and its date: "effective [as from the] 1 May 2026".
const NEAR: usize = 3;

/// Takes sentences, table rows and `key: value` lines, in order. The first of each kind of marker counts, but of a
/// history of dated versions it is the latest.
pub fn read_markers<'a>(lines: impl Iterator<Item = &'a str>) -> Markers {
    let lines: Vec<_> = lines.collect();
    let mut markers = first_markers(&lines);
    let dated = |line: &&str| {
        let Markers { version, issued, .. } = first_markers(&[line]);
        version.zip(issued)
    };
    let history: Vec<_> = lines.iter().filter_map(dated).collect();
    let is_from_history = history
        .first()
        .is_some_and(|(first, _)| markers.version.as_ref() == Some(first));
    if let Some((version, issued)) = history.into_iter().max().filter(|_| is_from_history) {
        markers.issued = markers.issued.max(Some(issued));
        markers.version = Some(version);
    }
    markers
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
fn is_about_itself(pieces: &[String]) -> bool {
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
        ["status" | "estado" | "statut", stated, ..] | ["document", "status", stated, ..] => status_of_word(stated),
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
            let Markers { version, issued, .. } = read_markers(history.into_iter());
            assert_eq!((version.unwrap().to_string(), issued.unwrap().year), ("2".into(), 2020));
            history.reverse();
        }
    }

    fn markers(line: &str) -> Markers {
        read_markers([line].into_iter())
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
