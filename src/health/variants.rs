//! Tells when two statements are about different places, parties or periods, and so may well differ.

use std::collections::BTreeSet;

use citewell_core::{
    document::{Document, Passage, split_path},
    text::{self, Language},
    version::{Profile, Vocabulary, is_document_noun, month, year_in},
};
use itertools::Itertools;

use super::statement::Statement;

/// Documents with this share of their words in common were made from one template.
const SAME_TEMPLATE: f32 = 0.5;
/// Shorter documents are alike just for saying one thing.
const TEMPLATE_WORDS: usize = 80;
/// A name after one of these says where, or for whom, something holds.
const PREPOSITIONS: [&str; 7] = ["in", "at", "for", "en", "au", "para", "pour"];

/// What a document as a whole is about. Its words are folded.
pub struct Subject {
    profile: Profile,
    folder: String,
    file_name: Vec<String>,
    title: Vec<String>,
    /// Its folders, its file's name and its title.
    label: BTreeSet<String>,
    /// The stems of `label`.
    pub stems: BTreeSet<String>,
    /// Absent if it is too short for that to say anything.
    vocabulary: Option<Vocabulary>,
    words: BTreeSet<String>,
    /// The words that its sentences write in lower case, and so as no name.
    common_words: BTreeSet<String>,
    /// Such as the "Lyon" of "in Lyon".
    places: BTreeSet<String>,
}

impl Subject {
    pub fn new(document: &Document, profile: Profile, passages: &[Passage]) -> Self {
        let (folder, file_name) = split_path(&document.path);
        let label: BTreeSet<_> = folded(&format!("{folder} {file_name} {}", document.title())).collect();
        let whole = passages.iter().map(|passage| passage.in_context(None)).join(" ");
        let lower_case = words(&whole).filter(|word| word.starts_with(char::is_lowercase));
        let common_words: BTreeSet<_> = lower_case.map(text::fold).collect();
        let sentences = passages.iter().flat_map(|passage| &passage.sentences);
        let places = sentences.flat_map(|sentence| places_in(&sentence.text));
        Self {
            profile,
            folder: folder.to_owned(),
            file_name: folded(file_name).collect(),
            title: folded(&document.title()).collect(),
            vocabulary: (text::word_count(&whole) >= TEMPLATE_WORDS).then(|| Vocabulary::of(&whole)),
            words: folded(&whole).chain(label.clone()).collect(),
            places: places.filter(|place| !common_words.contains(place)).collect(),
            stems: stems(&label),
            common_words,
            label,
        }
    }

    /// Whether they are one document for two places, two parties or two periods.
    pub fn is_variant_of(&self, other: &Self) -> bool {
        let (own, theirs) = (self.profile.subject(), other.profile.subject());
        let differ_in_subject = !own.is_subset(&theirs) && !theirs.is_subset(&own);
        let vocabularies = self.vocabulary.as_ref().zip(other.vocabulary.as_ref());
        let share_a_template = vocabularies.is_some_and(|(own, theirs)| own.likeness(theirs) >= SAME_TEMPLATE);
        let are_issues = !self.profile.is_standing() && !other.profile.is_standing();
        let each_names_another = self.has_a_name_unknown_to(other) && other.has_a_name_unknown_to(self);
        (differ_in_subject && share_a_template)
            || (are_issues && self.file_name.iter().any(|word| other.file_name.contains(word)))
            || (each_names_another && self.is_in_a_series_with(other))
    }

    /// As "Norway/Terms" and "Poland/Terms" are, or "Osprey agreement" and "Wren agreement" in one folder.
    fn is_in_a_series_with(&self, other: &Self) -> bool {
        let have_a_pattern = |own: &[String], theirs: &[String]| {
            // Any name may end in "policy", or begin with the company's.
            let [own, theirs] =
                [own, theirs].map(|name| name.iter().filter(|word| !is_document_noun(word)).collect_vec());
            let begin_alike = own
                .first()
                .is_some_and(|first| theirs.first() == Some(first) && self.common_words.contains(*first));
            let end_alike = own.last().is_some_and(|last| theirs.last() == Some(last));
            let differ_in_one_word =
                own.len() == theirs.len() && own.iter().zip(&theirs).filter(|(a, b)| a != b).count() <= 1;
            (begin_alike || end_alike) && (self.folder == other.folder || differ_in_one_word)
        };
        self.file_name == other.file_name
            || have_a_pattern(&self.file_name, &other.file_name)
            || have_a_pattern(&self.title, &other.title)
    }

    fn has_a_name_unknown_to(&self, other: &Self) -> bool {
        let mut names = self.label.difference(&self.common_words);
        names.any(|name| !other.words.contains(name) && !is_document_noun(name))
    }

    /// Whether a statement, its heading or its document is for a place that the other document never mentions.
    pub fn limits_to_a_place_unknown_to(&self, statement: &Statement, other: &Self) -> bool {
        let scope = folded(statement.section())
            .chain(folded(&statement.sentence))
            .chain(self.label.clone());
        scope
            .into_iter()
            .any(|word| self.places.contains(&word) && !other.words.contains(&word))
    }

    /// Those of its file's name, or if that is the same those of its folders.
    pub fn stems_that_tell_it_from(&self, variant: &Self) -> BTreeSet<String> {
        if self.file_name == variant.file_name {
            &self.stems - &variant.stems
        } else {
            &stems(&self.file_name) - &stems(&variant.file_name)
        }
    }
}

fn stems<'a>(words: impl IntoIterator<Item = &'a String>) -> BTreeSet<String> {
    words
        .into_iter()
        .map(|word| Language::English.stem(word).into_owned())
        .collect()
}

/// Whether each statement, or its heading, names a year, and they aren't the same.
pub fn are_of_different_years(a: &Statement, b: &Statement) -> bool {
    let year = |statement: &Statement| {
        year_in(&statement.sentence.replace("FY ", "FY")).or_else(|| year_in(statement.section()))
    };
    year(a).zip(year(b)).is_some_and(|(a, b)| a != b)
}

fn places_in(sentence: &str) -> Vec<String> {
    let is_name = |word: &str| {
        let is_capitalised = word.starts_with(char::is_uppercase) && word.chars().skip(1).all(char::is_lowercase);
        (is_capitalised && month(&text::fold(word)).is_none()) || ["UK", "USA", "EU", "UAE"].contains(&word)
    };
    let without_articles = words(sentence).filter(|word| !["the", "our"].contains(word));
    let pairs = without_articles.tuple_windows();
    let named = pairs.filter(|(before, word)| PREPOSITIONS.contains(&before.to_lowercase().as_str()) && is_name(word));
    named.map(|(_, word)| text::fold(word)).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphabetic())
        .filter(|word| word.chars().nth(1).is_some())
}

fn folded(text: &str) -> impl Iterator<Item = String> {
    words(text).map(text::fold)
}
