//! Which version of a document a question asks about.

use citewell_core::{
    document::{Status, VersionNumber},
    version::{is_document_noun, version_in, year_in},
};
use itertools::Itertools;

use super::words;
use crate::{
    answer::word_lists::{DRAFT, EARLIER, Words},
    library::today,
};

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Wanted {
    #[default]
    InForce,
    Year(i16),
    Number(VersionNumber),
    /// "The draft", or "the old policy".
    Status(Status),
}

pub fn wanted(question: &str) -> Wanted {
    let words = words(question);
    let words = words.iter().map(String::as_str).collect_vec();
    let names_document = |word: &&str| is_document_noun(word) || ["version", "rule", "rules"].contains(word);
    let qualifies_document = |list: Words| {
        words
            .iter()
            .skip_while(|word| !list.has(word))
            .skip(1)
            .take(3)
            .any(names_document)
    };
    let says = |phrase: [&str; 2]| words.windows(2).any(|pair| pair == phrase);
    let is_carried_over = says(["from", "last"]) || says(["since", "last"]);
    if asks_for_draft(&words) {
        Wanted::Status(Status::Draft)
    } else if let Some(number) = version_in(question) {
        Wanted::Number(number)
    } else if let Some(year) = year_in(question) {
        Wanted::Year(year)
    } else if says(["last", "year"]) && !is_carried_over {
        Wanted::Year(today().year - 1)
    } else if says(["next", "year"]) && (words.contains(&"will") || says(["year", "s"])) {
        Wanted::Year(today().year + 1)
    } else if qualifies_document(EARLIER) {
        Wanted::Status(Status::Superseded)
    } else {
        Wanted::InForce
    }
}

/// "How do I draft a contract?" asks for no version. Nor does "Who approves the draft budget?", where the draft is
/// what the question is about and not where its answer is.
fn asks_for_draft(words: &[&str]) -> bool {
    let Some(index) = words.iter().position(|word| DRAFT.has(word)) else {
        return false;
    };
    let before = words.iter().take(index).rev().copied().collect_vec();
    let is_verb_or_any = matches!(before.first(), Some(&("to" | "i" | "we" | "a")));
    let is_the_source = before
        .iter()
        .take(3)
        .any(|word| ["in", "under", "per", "according"].contains(word))
        || words.iter().any(|word| ["say", "says"].contains(word));
    let is_about_handling = matches!(words.first(), Some(&("who" | "when" | "where")));
    !is_verb_or_any && (is_the_source || !is_about_handling)
}

/// "draft budget" of "How is the draft budget reviewed?"
pub fn draft_phrase(question: &str) -> Option<String> {
    let pair = words(question)
        .into_iter()
        .tuple_windows()
        .find(|(word, _)| DRAFT.has(word));
    pair.map(|(draft, noun)| format!("{draft} {noun}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_question_about_another_version_asks_for_one() {
        for (question, expected) in [
            ("What was the limit in 2024?", Wanted::Year(2024)),
            ("What does the 2031 draft say?", Wanted::Status(Status::Draft)),
            (
                "What did the old travel policy allow?",
                Wanted::Status(Status::Superseded),
            ),
            ("How do I draft a contract?", Wanted::InForce),
            ("Where are archived emails kept?", Wanted::InForce),
            ("Who approves the draft budget?", Wanted::InForce),
            (
                "Who approves travel under the draft policy?",
                Wanted::Status(Status::Draft),
            ),
            ("How old must a child be?", Wanted::InForce),
            ("Can I carry days over to next year?", Wanted::InForce),
        ] {
            assert_eq!(wanted(question), expected, "{question}");
        }
    }
}
