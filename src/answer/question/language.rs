//! Notices a question in a language that none of the documents has, and that the models can't bridge.

use citewell_core::text::Language;
use citewell_models::Pair;

use super::{Question, reference::Reference, words};
use crate::answer::pipeline::Pipeline;

#[derive(Clone, Copy, Debug)]
pub struct WrongLanguage {
    pub asked_in: Language,
    /// That of most of the documents which the audience may read.
    pub documents: Language,
}

pub fn mismatch(question: &Question, pipeline: &Pipeline<'_>) -> Option<WrongLanguage> {
    if pipeline
        .models
        .as_ref()
        .is_some_and(|models| models.pair() == Pair::Multilingual)
    {
        return None;
    }
    let documents = pipeline.snapshot.main_language(&pipeline.scope)?;
    let text = Reference::removed_from(question.without_greeting());
    let asked_in = foreign_language(&text, pipeline.scope.languages.iter().copied())?;
    Some(WrongLanguage { asked_in, documents })
}

/// A question is too short for a detector. One small word may be a name, so it takes two, and more than any `known` language has.
pub fn foreign_language(question: &str, known: impl Iterator<Item = Language>) -> Option<Language> {
    let words = words(question);
    let stop_words = |language: Language| words.iter().filter(|word| language.is_stop_word(word)).count();
    let in_known = known.map(stop_words).max()?;
    let likeliest = Language::ALL
        .iter()
        .copied()
        .chain(Language::SPOKEN)
        .max_by_key(|language| stop_words(*language))?;
    (stop_words(likeliest) > in_known.max(1)).then_some(likeliest)
}
