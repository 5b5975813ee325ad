//! Notices a question in a language that none of the documents has, and that the models can't bridge.

use citewell_core::{label::Ceiling, text::Language};
use citewell_models::Pair;

use super::{Question, reference::Reference, words};
use crate::answer::context::Context;

#[derive(Clone, Copy, Debug)]
pub struct WrongLanguage {
    pub asked_in: Language,
    /// That of most of the documents which the audience may read.
    pub documents: Language,
}

pub fn mismatch(
    question: &Question,
    Context {
        models,
        snapshot,
        scope,
        ..
    }: &Context,
) -> Option<WrongLanguage> {
    if models
        .as_ref()
        .is_some_and(|models| models.pair() == Pair::Multilingual)
    {
        return None;
    }
    let documents = *snapshot.languages(scope, &Ceiling::Unlimited).first()?;
    let text = Reference::removed_from(question.without_greeting());
    let asked_in = foreign_language(&text, scope.languages.iter().copied())?;
    Some(WrongLanguage { asked_in, documents })
}

/// Goes by stop words, since a question is too short for a detector. One stop word may be a name, so a foreign language
/// needs at least two, and more than any `known` language has.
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
