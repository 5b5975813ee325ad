//! Reads a request for what changed between versions.

use citewell_core::document::VersionNumber;

use crate::answer::{
    reports::{
        find::is_noun,
        period::year,
        terms::{Term, word_at},
    },
    word_lists as lists,
};

pub struct Request {
    /// The versions that it names, if any.
    pub versions: Vec<Named>,
    /// Its other words. They name the document, and perhaps a subject in it.
    pub words: Vec<Term>,
}

#[derive(Clone, PartialEq)]
pub enum Named {
    Year(i16),
    Number(VersionNumber),
    Draft,
}

impl Request {
    pub fn read(terms: &[Term]) -> Option<Self> {
        let request = Self::of(terms);
        let speaks_of_versions = request.versions.len() > 1
            || terms.iter().any(|term| lists::VERSIONS.has(&term.word))
            || names_a_new_document(terms);
        let compares = terms.iter().any(|term| lists::COMPARING.has(&term.word));
        let asks_for_changes = (0..terms.len()).any(|index| asks_for_changes(terms, index));
        (asks_for_changes || (compares && speaks_of_versions)).then_some(request)
    }

    /// For words that are known to ask for changes.
    pub fn of(terms: &[Term]) -> Self {
        let is_version_word =
            |term: &Term| lists::VERSIONS.has(&term.word) || ["v", "rev"].contains(&term.word.as_str());
        let has_numbers = terms.iter().any(is_version_word);
        let mut request = Self {
            versions: vec![],
            words: vec![],
        };
        for term in terms {
            let number = VersionNumber::parse(&term.word)
                .filter(|_| term.is_figure() && (has_numbers || term.word.contains('.')));
            let draft = (term.word == "draft").then_some(Named::Draft);
            let is_frame = term.is_stop_word()
                || is_version_word(term)
                || [lists::CHANGING, lists::COMPARING, lists::BEFORE_CHANGES]
                    .iter()
                    .any(|list| list.has(&term.word))
                || ["since", "must", "one", "two"].contains(&term.word.as_str());
            match year(&term.word)
                .map(Named::Year)
                .or(number.map(Named::Number))
                .or(draft)
            {
                Some(named) if !request.versions.contains(&named) => request.versions.push(named),
                None if !is_frame => request.words.push(term.clone()),
                _ => {}
            }
        }
        request
    }

    /// The words that aren't in the documents' names.
    pub fn subject(&self, is_in_name: impl Fn(&Term) -> bool) -> Vec<Term> {
        self.words
            .iter()
            .filter(|term| !is_in_name(term) && !is_noun(term))
            .cloned()
            .collect()
    }
}

/// Whether "new" comes before a word for a document, as in "the new travel policy".
fn names_a_new_document(terms: &[Term]) -> bool {
    let mut name = terms
        .iter()
        .skip_while(|term| term.word != "new" || term.is_capitalised());
    name.any(is_noun)
}

/// By the word at an index. "How do I change my password?" and "the new laptop" ask for no changes.
fn asks_for_changes(terms: &[Term], index: usize) -> bool {
    let mut before = terms.iter().take(index);
    let is_at_the_start = before.all(|term| term.is_stop_word() || lists::BEFORE_CHANGES.has(&term.word));
    let is_personal = terms.iter().any(|term| term.word == "i");
    match word_at(terms, index) {
        "changed" => is_at_the_start || ["how", "has", "have", "what", "which"].contains(&word_at(terms, 0)),
        "change" => word_at(terms, 0) == "did" || word_at(terms, 1) == "did",
        "new" => is_at_the_start && ["in", "about", "since"].contains(&word_at(terms, index + 1)),
        word => lists::CHANGING.has(word) && is_at_the_start && !is_personal,
    }
}
