//! A question that names the source to look in: "in handbook: how long is leave?"

use citewell_core::{access::Audience, text};

use super::{Dependence, Question};
use crate::{answer::word_lists::IN_A_SOURCE, library::Snapshot};

/// Takes the source's name off the question and its history, and keeps it for follow-ups.
pub fn narrow(question: &Question, snapshot: &Snapshot, audience: &Audience) -> Question {
    // A source of which the audience may read nothing is no source to them, so they can't find out that it exists.
    let split = |message: &str| {
        let (start, rest) = text::split_courtesies(message).1.split_once(':')?;
        let (preposition, name) = start.split_once(' ')?;
        let source = snapshot.readable_source(name, audience)?;
        let is_allowed = question.sources.as_ref().is_none_or(|sources| sources.contains(source));
        let is_named = IN_A_SOURCE.has(&text::fold(preposition)) && !rest.trim().is_empty();
        (is_named && is_allowed).then(|| (source.to_owned(), rest.trim().to_owned()))
    };
    let mut narrowed = question.clone();
    let mut named = None;
    for message in narrowed.history.iter_mut().chain([&mut narrowed.text]) {
        if let Some((source, rest)) = split(message) {
            named = Some(source);
            *message = rest;
        } else if named.is_some() && !follows_up(message) {
            named = None;
        }
    }
    narrowed.sources = named.map(|source| [source].into()).or(narrowed.sources);
    narrowed
}

pub fn follows_up(message: &str) -> bool {
    let dependence = super::dependence(text::split_courtesies(message).1);
    Question::is_command(message) || matches!(dependence, Dependence::Subject | Dependence::Elliptical)
}
