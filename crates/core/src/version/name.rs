//! Takes a file name, a title or a folder's name apart: its subject, and its status, date and version.

use std::collections::BTreeSet;

use super::date;
use crate::{
    document::{PartialDate, Status, VersionNumber},
    text::Language,
};

/// All these lists are folded.
const DRAFT: &[&str] = &[
    "draft",
    "drafts",
    "proposed",
    "wip",
    "borrador",
    "borradores",
    "brouillon",
    "brouillons",
    "entwurf",
    "entwurfe",
];
const SUPERSEDED: &[&str] = &[
    "superseded",
    "superceded",
    "obsolete",
    "deprecated",
    "withdrawn",
    "outdated",
    "archived",
    "obsoleto",
    "obsoleta",
    "derogado",
    "derogada",
    "perime",
    "perimee",
    "veraltet",
    "ungultig",
];
/// These mark a status only as a folder's whole name or a name's last word, unlike in "Old Town office".
const OLD: &[&str] = &[
    "old", "archive", "archives", "previous", "retired", "expired", "antiguo", "antiguos", "archivo", "ancien",
    "anciens", "ancienne", "alt", "archiv",
];
const VERSION: &[&str] = &[
    "version", "ver", "rev", "revision", "v", "issue", "edition", "fassung", "stand",
];
const REVISED: &[&str] = &["new", "updated", "revised", "latest", "neu"];
/// People add these to a name to tell one version from another.
const NO_SUBJECT: &[&str] = &[
    "final", "copy", "new", "latest", "current", "updated", "revised", "approved", "signed", "versions", "copia",
    "copie", "kopie", "neu", "aktuell", "zz", "z", "company", "shared", "general",
];
/// General words for a document. They can stand for one another, so a name's subject leaves them out.
const DOCUMENT_NOUNS: &[&str] = &[
    "policy",
    "policies",
    "document",
    "documents",
    "doc",
    "docs",
    "file",
    "politica",
    "politicas",
    "politique",
    "politiques",
    "richtlinie",
    "richtlinien",
    "documento",
    "dokument",
];
const SPECIFIC_NOUNS: &[&str] = &[
    "form",
    "template",
    "handbook",
    "guide",
    "manual",
    "checklist",
    "procedure",
    "report",
    "presentation",
    "formulario",
    "plantilla",
    "guia",
    "formulaire",
    "modele",
    "manuel",
    "formular",
    "vorlage",
    "handbuch",
    "antrag",
];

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
        let last = words.len().saturating_sub(1);
        for (index, word) in words.iter().enumerate() {
            let stands_out = (index == last && last > 0)
                || (text.contains(&word.to_uppercase()) && text.contains(char::is_lowercase));
            if is_in(SUPERSEDED, word) || (is_in(OLD, word) && stands_out) {
                name.status = Some(Status::Superseded);
            } else if is_in(DRAFT, word) && (stands_out || index == 0 || text.contains('(')) {
                name.status = name.status.or(Some(Status::Draft));
            } else {
                name.add_to_subject(word);
            }
        }
        name
    }

    pub fn of_folder(text: &str) -> Self {
        let (mut name, words) = Self::without_status(text);
        let is_marker = |word: &String| [SUPERSEDED, OLD, DRAFT].iter().any(|list| is_in(list, word));
        // "99 Archive" is numbered to sort last.
        let is_number = |word: &String| word.parse::<u16>().is_ok() && words.iter().any(is_marker);
        words
            .iter()
            .filter(|word| !is_marker(word) && !is_number(word))
            .for_each(|word| name.add_to_subject(word));
        let has = |list: &[&str]| words.iter().any(|word| is_in(list, word));
        let says_not_to_use = words.windows(3).any(|run| run == ["do", "not", "use"]);
        let is_archive = words.last().is_some_and(|last| last.starts_with("archiv"));
        if has(SUPERSEDED) || says_not_to_use || is_archive || (has(OLD) && name.subject.is_empty()) {
            name.status = Some(Status::Superseded);
        } else if has(DRAFT) {
            name.status = Some(Status::Draft);
        }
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

fn is_in(list: &[&str], word: &str) -> bool {
    list.contains(&word)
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
            ("Old Town office", None),
            ("How to draft a contract", None),
            ("Do not use lifts in a fire", None),
        ] {
            assert_eq!(Name::of_document(name).status, status, "{name}");
        }
        assert_eq!(Name::of_folder("99_Archive").status, Some(Status::Superseded));
        assert_eq!(Name::of_folder("Old policies").status, Some(Status::Superseded));
        assert_eq!(Name::of_folder("Old Street office").status, None);
    }
}
