//! Asking a person when the documents have no answer, and keeping what they say.
//!
//! A press only changes a ticket in the store. `desk` then brings the channel's card and the asker up to date with it,
//! so that neither a crash nor a second press can do anything twice.

mod desk;
mod forms;
mod news;
mod owners;
mod press;
mod ticket;

use citewell_core::text;

pub use self::ticket::{Ticket, TicketState};
pub(super) use self::{forms::ask_form, news::tell};

/// Folded words. A message must end with one of these, and have little else.
const REQUESTS: &[&str] = &[
    "ask an expert",
    "to an expert",
    "to a person",
    "to a real person",
    "to a human",
    "to someone",
    "to somebody",
    "with a person",
    "with a human",
    "with someone",
    "preguntar a un experto",
    "con una persona",
    "demander a un expert",
    "a une personne",
    "a quelqu un",
    "experten fragen",
    "mit einem menschen sprechen",
    "mit einer person sprechen",
];
const LEADING_WORDS: &str = "i d want would like need can could may let me please talk speak chat to quiero puedo hablar \
    je veux voudrais peux parler ich will mochte kann bitte einen";

/// Whether a message asks for a person, and not for a fact.
pub fn asks_for_expert(message: &str) -> bool {
    is_request(message) || question_for_expert(message).is_some()
}

/// The question in "Ask an expert: Are sabbaticals possible?", which is what a button says.
pub fn question_for_expert(message: &str) -> Option<&str> {
    let (request, question) = message.split_once(':')?;
    Some(question.trim()).filter(|question| !question.is_empty() && is_request(request))
}

fn is_request(message: &str) -> bool {
    let tokens = text::tokens(text::split_courtesies(message).1).into_iter();
    let said = tokens
        .map(|token| token.text)
        .filter(|word| word != "please")
        .collect::<Vec<_>>()
        .join(" ");
    let is_leading = |word: &str| LEADING_WORDS.split_whitespace().any(|known| known == word);
    let mut starts = REQUESTS.iter().filter_map(|request| said.strip_suffix(request));
    starts.any(|start| start.split_whitespace().all(is_leading))
}
