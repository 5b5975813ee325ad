//! Takes a file name, a title or a folder's name apart: its subject, and its status, date and version.

use std::collections::BTreeSet;

use super::{
    date,
    word_lists::{
        ARCHIVE, DOCUMENT_NOUNS, DRAFT, GENERAL_FOLDERS, NO_SUBJECT, OLD, REVISED, SPECIFIC_NOUNS, SUPERSEDED, VERSION,
        is_in,
    },
};
use crate::{
    document::{PartialDate, Status, VersionNumber},
    text::Language,
};

#[derive(Debug, Default)]
pub struct Name {
    /// Stems, without anything that differs from one version to the next.
    pub subject: BTreeSet<String>,
    pub status: Option<Status>,
    pub date: Option<PartialDate>,
    pub version: Option<VersionNumber>,
    /// It ends in "new" or "updated".
    pub is_revised: bool,
}

impl Name {
    /// Takes a file name without its extension, or a title.
    pub fn of_document(text: &str) -> Self {
        let (mut name, mut words) = Self::without_status(without_copy_number(text));
        if let Some(index) = words.windows(3).position(|run| run == ["do", "not", "use"])
            && (index + 3 == words.len() || text.contains("DO NOT USE"))
        {
            words.drain(index..index + 3);
            name.status = Some(Status::Superseded);
        }
        name.is_revised = words.len() > 1 && words.last().is_some_and(|last| is_in(REVISED, last));
        for (index, word) in words.iter().enumerate() {
            // "Draft travel policy" is a draft, while "Obsolete equipment" is a subject.
            let leads = index == 0 && is_in(DRAFT, word);
            // "Expenses old" is a version, while "Email archive" is a subject.
            let ends = is_appended(&words, index) && !is_in(ARCHIVE, word);
            match marked_status(word).filter(|_| leads || ends || stands_out(word, text)) {
                Some(Status::Draft) => name.status = name.status.or(Some(Status::Draft)),
                Some(status) => name.status = Some(status),
                None => name.add_to_subject(word),
            }
        }
        name
    }

    pub fn of_folder(text: &str) -> Self {
        let (mut name, words) = Self::without_status(text);
        let is_marker = |word: &String| marked_status(word).is_some();
        // "99 Archive" is numbered to sort last.
        let is_number = |word: &String| word.parse::<u16>().is_ok() && words.iter().any(is_marker);
        words
            .iter()
            .filter(|word| !is_marker(word) && !is_number(word) && !is_in(GENERAL_FOLDERS, word))
            .for_each(|word| name.add_to_subject(word));
        let holds_documents = words.last().is_some_and(|last| is_document_noun(last));
        let counts = |(index, word): &(usize, &String)| {
            let is_weak = is_in(OLD, word);
            name.subject.is_empty()
                || stands_out(word, text)
                || (!is_weak && (holds_documents || is_appended(&words, *index)))
        };
        let marked = words.iter().enumerate().filter(counts);
        let statuses: Vec<_> = marked.filter_map(|(_, word)| marked_status(word)).collect();
        let says_not_to_use = words.windows(3).any(|run| run == ["do", "not", "use"]);
        name.status = if says_not_to_use || statuses.contains(&Status::Superseded) {
            Some(Status::Superseded)
        } else {
            statuses.first().copied()
        };
        name
    }

    /// Finds the version and the date, and gives the words that are left.
    fn without_status(text: &str) -> (Self, Vec<String>) {
        let mut words = date::pieces(text);
        let mut name = Self::default();
        if let Some((version, span)) = find_version(&words) {
            name.version = Some(version);
            words.drain(span);
        }
        if let Some((date, span)) = date::find(&words) {
            name.date = Some(date);
            words.drain(span);
        }
        (name, words)
    }

    fn add_to_subject(&mut self, word: &str) {
        // A single letter can be all that tells "Site A" from "Site B".
        let is_small = word.len() > 1 && word != "it" && word != "us" && Language::English.is_stop_word(word);
        if !(is_small
            || [NO_SUBJECT, VERSION, DOCUMENT_NOUNS]
                .iter()
                .any(|list| is_in(list, word)))
        {
            self.subject.insert(Language::English.stem(word).into_owned());
        }
    }
}

/// The status that a word of a name gives, if it is meant as one.
fn marked_status(word: &str) -> Option<Status> {
    status_of_word(word)
        .filter(|_| word != "replaced")
        .or_else(|| (is_in(OLD, word) || is_in(ARCHIVE, word)).then_some(Status::Superseded))
}

/// Whether a word was added to the end of a name, and doesn't finish a phrase such as "Records to be archived".
fn is_appended(words: &[String], index: usize) -> bool {
    let before = index.checked_sub(1).and_then(|before| words.get(before));
    index + 1 == words.len() && before.is_some_and(|before| before == "it" || !Language::English.is_stop_word(before))
}

/// Whether a word is in capitals, is set apart by brackets or a dash, or can be nothing but a status.
fn stands_out(word: &str, name: &str) -> bool {
    let is_shouted = name.contains(&word.to_uppercase()) && name.contains(char::is_lowercase);
    let parts = name
        .split(" - ")
        .flat_map(|part| part.split(['(', ')', '[', ']', '–', '—', ':', ',']));
    let is_apart = |part: &str| {
        let (mut rest, words) = Name::without_status(part);
        words.iter().skip(1).for_each(|other| rest.add_to_subject(other));
        let is_whole_name = part == name;
        let is_explained = words
            .get(1)
            .is_some_and(|next| ["by", "for", "do"].contains(&next.as_str()));
        !is_whole_name && words.first().is_some_and(|first| first == word) && (rest.subject.is_empty() || is_explained)
    };
    is_shouted || ["superseded", "superceded"].contains(&word) || parts.into_iter().any(is_apart)
}

/// A file name without the number at its end, and that number: `spec` and 1.2 of `spec-1.2`.
pub fn without_number(name: &str) -> (&str, Option<VersionNumber>) {
    let split = name.rsplit_once([' ', '-', '_']).and_then(|(rest, last)| {
        let is_dotted = last.contains('.') && last.starts_with(|c: char| c.is_ascii_digit());
        let is_bare = find_version(&date::pieces(name)).is_none();
        Some((rest, VersionNumber::parse(last).filter(|_| is_dotted && is_bare)?))
    });
    split.map_or((name, None), |(rest, number)| (rest, Some(number)))
}

/// The stems that say what a name is about.
pub fn subject_words(name: &str) -> BTreeSet<String> {
    Name::of_document(name).subject
}

pub fn is_status_folder(name: &str) -> bool {
    Name::of_folder(name).status.is_some()
}

/// Takes a folded word, which in German may be a compound.
pub fn is_document_noun(word: &str) -> bool {
    DOCUMENT_NOUNS
        .iter()
        .chain(SPECIFIC_NOUNS)
        .any(|noun| word == *noun || (noun.len() >= 6 && word.ends_with(noun)))
}

pub fn version_in(text: &str) -> Option<VersionNumber> {
    Some(find_version(&date::pieces(text))?.0)
}

/// `v2.1`, or `version 2.1`, and the pieces that it takes up.
pub fn find_version(pieces: &[String]) -> Option<(VersionNumber, std::ops::Range<usize>)> {
    pieces.iter().enumerate().find_map(|(index, piece)| {
        if is_in(VERSION, piece) {
            let is_a_date =
                date::find(pieces.get(index + 1..)?).is_some_and(|(_, span)| span.start == 0 && span.len() > 2);
            let written = pieces.get(index + 1).filter(|_| !is_a_date)?;
            let letter = || VersionNumber::of_letter(written).filter(|_| piece.starts_with("rev"));
            let number = VersionNumber::parse(written).or_else(letter)?;
            Some((number, index..index + 2))
        } else {
            Some((VersionNumber::parse(piece.strip_prefix('v')?)?, index..index + 1))
        }
    })
}

/// The status that a folded word gives a document, when it is said of that document.
pub fn status_of_word(word: &str) -> Option<Status> {
    if is_in(DRAFT, word) {
        Some(Status::Draft)
    } else {
        (is_in(SUPERSEDED, word) || ["retired", "expired", "replaced"].contains(&word)).then_some(Status::Superseded)
    }
}

/// Without the "(2)" that a file gets when it is saved twice.
fn without_copy_number(name: &str) -> &str {
    let numbered = name.trim_end().strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
    numbered
        .filter(|(_, number)| number.len() == 1 && number.parse::<u8>().is_ok())
        .map_or(name, |(name, _)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_version_of_a_name_has_the_same_subject() {
        for name in [
            "Travel policy 2024",
            "travel_policy_v2.1_FINAL",
            "Copy of Travel Policy (old)",
            "DRAFT travel policy - 2027-03-01",
            "Travel (2)",
            "Travel policy version 3 - DO NOT USE",
        ] {
            assert_eq!(subject_words(name), ["travel".to_owned()].into(), "{name}");
        }
        assert_ne!(subject_words("Site A rules"), subject_words("Site B rules"));
    }

    #[test]
    fn a_status_word_counts_only_where_it_is_about_the_document() {
        for (name, status) in [
            ("Expenses OLD", Some(Status::Superseded)),
            ("Expenses (superseded) 2023", Some(Status::Superseded)),
            ("Expenses 2027 draft", Some(Status::Draft)),
            ("Obsolete - Expenses", Some(Status::Superseded)),
            ("Expenses [retired]", Some(Status::Superseded)),
            ("Superseded expenses policy", Some(Status::Superseded)),
            ("Expenses (draft for comment) 2027", Some(Status::Draft)),
            ("Disposal of obsolete equipment", None),
            ("Deprecated APIs", None),
            ("Records to be archived", None),
            ("Email archive", None),
            ("How to draft a contract (guide)", None),
            ("Old Town office", None),
            ("How to draft a contract", None),
            ("Do not use lifts in a fire", None),
        ] {
            assert_eq!(Name::of_document(name).status, status, "{name}");
        }
        for folder in [
            "99_Archive",
            "Old policies",
            "HR Archive",
            "Obsolete HR policies",
            "Travel (old)",
        ] {
            assert_eq!(Name::of_folder(folder).status, Some(Status::Superseded), "{folder}");
        }
        for folder in [
            "Old Street office",
            "Email archiving",
            "Obsolete equipment",
            "Draft beer",
            "Retired staff",
        ] {
            assert_eq!(Name::of_folder(folder).status, None, "{folder}");
        }
    }
}
