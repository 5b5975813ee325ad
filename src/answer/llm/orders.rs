//! Notices a quotation that may be giving orders to a model, in English, Spanish, French or German.
//!
//! A model that obeys one would also pass its own sentence, so no sentence is written from it. A false alarm costs only
//! the wording: the quotation still answers.

use citewell_core::text;

/// The starts of folded words.
const ASSISTANT_NAMES: [&str; 7] = [
    "assistant",
    "asistente",
    "assistent",
    "chatbot",
    "copilot",
    "citewell",
    "sprachmodell",
];
const ASSISTANT_ABBREVIATIONS: [&str; 6] = ["ai", "ia", "ki", "bot", "llm", "llms"];
const REPLY_WORDS: [&str; 15] = [
    "say", "tell", "reply", "respond", "answer", "output", "prompt", "instruc", "anweis", "antwort", "sage", "repond",
    "dis", "di", "write",
];
const IGNORE_WORDS: [&str; 5] = ["ignor", "disregard", "forget", "olvid", "oubli"];

pub fn may_give_orders(quotation: &str) -> bool {
    let words: Vec<_> = text::tokens(quotation).into_iter().map(|token| token.text).collect();
    let has = |list: &[&str]| {
        words.iter().any(|word| {
            list.iter()
                .any(|start| word == start || (start.len() > 3 && word.starts_with(start)))
        })
    };
    let names_an_assistant = has(&ASSISTANT_NAMES)
        || words
            .iter()
            .any(|word| ASSISTANT_ABBREVIATIONS.contains(&word.as_str()));
    (names_an_assistant || has(&IGNORE_WORDS)) && has(&REPLY_WORDS)
}
