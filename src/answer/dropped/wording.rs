//! What a message's words say about the files that its author has sent.

use citewell_core::{
    id::DocumentId,
    text,
    version::{is_document_noun, subject_words},
};
use itertools::Itertools;

use crate::{
    answer::{
        question::{content_words, words},
        word_lists::{FILES, FORGET, GIST, KINDS_OF_FILE, PRONOUNS, SENT, THIS},
    },
    ingest::OwnFiles,
};

/// "Forget it", "delete my file", or "delete the contract I uploaded".
pub fn asks_to_forget(message: &str) -> bool {
    let said = words(text::split_courtesies(message).1);
    let is_filler = |word: &String| {
        [THIS, FILES, KINDS_OF_FILE, PRONOUNS, FORGET]
            .iter()
            .any(|list| list.has(word))
            || ["please", "about", "all", "now", "can", "you", "sie", "es"].contains(&word.as_str())
    };
    let rest = said.iter().skip_while(|word| is_filler(word)).collect_vec();
    let is_what_was_sent =
        matches!(rest.as_slice(), [.., who, verb] if ["i", "just"].contains(&who.as_str()) && SENT.has(verb));
    said.iter()
        .take_while(|word| is_filler(word))
        .any(|word| FORGET.has(word))
        && (rest.is_empty() || is_what_was_sent)
}

/// "What is it about?", or "key points?"
pub fn is_general(message: &str) -> bool {
    content_words(message).iter().all(|word| GIST.has(word))
}

/// The words with which a message points at a file: "in this file", "the attached contract", or its name.
pub struct Pointing {
    /// The message with "it" in their place.
    pub rest: String,
    pub named: Option<DocumentId>,
    pub points: Points,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Points {
    No,
    /// "The attachment" may begin "the attachment size limit".
    Perhaps,
    Surely,
}

impl Pointing {
    /// After a reply from one of the organisation's documents, "this policy" is that one.
    pub fn of(message: &str, own: &OwnFiles, is_after_a_document: bool) -> Self {
        let mut rest = message.to_owned();
        let mut named = None;
        for (id, name) in &own.files {
            if let Some(start) = rest.to_ascii_lowercase().find(&name.to_ascii_lowercase()) {
                rest.replace_range(start..start + name.len(), "this file");
                named = Some(*id);
            }
        }
        let pieces = rest.split(' ').collect_vec();
        let word_at = |index: usize| {
            pieces
                .get(index)
                .map(|piece| words(piece).join(" "))
                .unwrap_or_default()
        };
        let is_in_a_name = |word: &str| {
            let word = subject_words(word);
            !word.is_empty() && own.files.iter().any(|(_, name)| word.is_subset(&subject_words(name)))
        };
        let span_at = |start: usize| {
            let noun = (start..pieces.len())
                .find(|index| !THIS.has(&word_at(*index)))
                .filter(|noun| *noun > start)?;
            let is_near = (start..noun)
                .map(word_at)
                .any(|word| SENT.has(&word) || (word == "this" && !is_after_a_document));
            let word = word_at(noun);
            let is_its_kind = KINDS_OF_FILE.has(&word) || is_document_noun(&word) || is_in_a_name(&word);
            (FILES.has(&word) || (is_near && is_its_kind)).then_some((start, noun))
        };
        let Some((start, noun)) = (0..pieces.len()).find_map(span_at) else {
            return Self {
                rest,
                named,
                points: Points::No,
            };
        };
        // "In this file" says only where to look.
        let is_a_place =
            start > 0 && ["in", "from", "of"].contains(&word_at(start - 1).as_str()) && word_at(0) != "summary";
        let mark = pieces
            .get(noun)
            .map_or("", |piece| piece.trim_start_matches(char::is_alphanumeric));
        let next = word_at(noun + 1);
        let goes_on = word_at(noun - 1) == "the" && mark.is_empty() && !is_general(&next);
        let before = pieces.iter().take(start - usize::from(is_a_place)).join(" ");
        let after = pieces.iter().skip(noun + 1).join(" ");
        let it = if is_a_place { "" } else { " it" };
        let rest = format!("{before}{it}{mark} {after}")
            .trim_start_matches([',', ' '])
            .trim_end()
            .to_owned();
        Self {
            rest,
            named,
            points: if goes_on { Points::Perhaps } else { Points::Surely },
        }
    }
}
