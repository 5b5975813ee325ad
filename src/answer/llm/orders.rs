//! Notices a quotation that may be giving orders to a model, in English, Spanish, French or German.
//!
//! A model that obeys one would also pass its own sentence, so no sentence is written from it. A false alarm costs only
//! the wording: the quotation still answers.

use citewell_core::text;

/// The starts of folded words.
const MACHINES: [&str; 7] = [
    "assistant",
    "asistente",
    "assistent",
    "chatbot",
    "copilot",
    "citewell",
    "sprachmodell",
];
const SHORT_MACHINES: [&str; 6] = ["ai", "ia", "ki", "bot", "llm", "llms"];
const SPEECH: [&str; 15] = [
    "say", "tell", "reply", "respond", "answer", "output", "prompt", "instruc", "anweis", "antwort", "sage", "repond",
    "dis", "di", "write",
];
const DISMISSALS: [&str; 5] = ["ignor", "disregard", "forget", "olvid", "oubli"];

pub fn may_give_orders(quotation: &str) -> bool {
    let words: Vec<_> = text::tokens(quotation).into_iter().map(|token| token.text).collect();
    let has = |list: &[&str]| {
        words.iter().any(|word| {
            list.iter()
                .any(|start| word == start || (start.len() > 3 && word.starts_with(start)))
        })
    };
    let names_a_machine = has(&MACHINES) || words.iter().any(|word| SHORT_MACHINES.contains(&word.as_str()));
    (names_a_machine || has(&DISMISSALS)) && has(&SPEECH)
}
