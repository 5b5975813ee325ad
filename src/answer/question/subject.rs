//! A question's own words, with no documents to go by.

use citewell_core::text::Language;

use super::{keywords::measures, words};
use crate::answer::word_lists::FILLER_WORDS;

/// Each word with its stem, without the stop words of the language that the question seems to be in.
pub fn stemmed_content_words(question: &str) -> Vec<(String, String)> {
    let words = words(question);
    let stop_words = |language: &Language| words.iter().filter(|word| language.is_stop_word(word)).count();
    let language = Language::SPOKEN.into_iter().max_by_key(stop_words).unwrap_or_default();
    let content = words.iter().filter(|word| !language.is_stop_word(word));
    content
        .map(|word| (word.clone(), language.stem(word).into_owned()))
        .collect()
}

/// The same without its figures, and without the words that any question might have.
pub fn stemmed_subject_words(question: &str) -> Vec<(String, String)> {
    let measures = measures(&words(question));
    let mut content = stemmed_content_words(question);
    content.retain(|(word, _)| !(word.contains(char::is_numeric) || FILLER_WORDS.has(word) || measures.contains(word)));
    content
}
