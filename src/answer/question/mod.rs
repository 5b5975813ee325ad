//! The first stage: understands a message.
//!
//! [`Question`] is the message as it was typed. It says whether it follows up an earlier one, and whether it is really two.

pub mod analysis;
mod aside;
mod ellipsis;
pub mod given;
pub mod glossary;
pub mod intent;
pub mod keywords;
pub mod language;
mod link;
pub mod post;
pub mod quantity;
pub mod readings;
pub mod reference;
pub mod request;
pub mod spelling;
pub mod subject;
pub mod topic;
pub mod version;

use std::{collections::BTreeSet, sync::Arc};

use citewell_core::text::{self, Language};
use itertools::Itertools;

use self::readings::Readings;
use super::{figures::Unit, reply::shown::LastReply};
use crate::{
    answer::word_lists::{AUXILIARIES, CONJUNCTIONS, PRONOUNS, QUESTION_WORDS, Words},
    ingest::OwnFiles,
    language_model::Memo,
};

/// A question with more content words than this stands alone, whatever pronouns it has.
const WORDS_OF_A_FOLLOW_UP: usize = 3;
/// The same for one that begins with "and" or "what about".
const WORDS_OF_AN_ELLIPSIS: usize = 5;

#[derive(Clone, Debug, Default)]
pub struct Question {
    pub text: String,
    /// The asker's earlier questions, oldest first.
    pub history: Vec<String>,
    /// The only sources to answer from, if there is such a limit.
    pub sources: Option<BTreeSet<String>>,
    pub last_reply: LastReply,
    /// What the asker has sent in this chat, which is theirs alone.
    pub files: Option<Arc<OwnFiles>>,
    /// The last of `files` came with it.
    pub came_with_a_file: bool,
    /// The last of `history` is no question but a message that this one quotes.
    has_quotation: bool,
    pub readings: Readings,
    pub memo: Memo,
}

/// How much a question needs the ones before it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dependence {
    None,
    /// It has a single content word, or only its "and" joins it to them: "Who's eligible?" follows up, and "Is there
    /// parking?" doesn't.
    Unclear,
    /// It asks something new about the same subject: "Is it paid?"
    Subject,
    /// It asks the same about something new: "And in Spain?"
    Elliptical,
}

impl Question {
    pub const MAX_CHARACTERS: usize = 2000;

    pub fn new(text: &str, history: Vec<String>) -> Self {
        Self {
            text: text::shorten(&text::tidy(text), Self::MAX_CHARACTERS * 2),
            history,
            sources: None,
            last_reply: LastReply::Unrecorded,
            files: None,
            came_with_a_file: false,
            has_quotation: false,
            readings: Readings::default(),
            memo: Memo::default(),
        }
    }

    /// A quotation can say what "it" is, and is never evidence.
    pub fn quoting(mut self, quotation: Option<String>) -> Self {
        self.has_quotation = quotation.is_some();
        self.history.extend(quotation);
        self
    }

    pub fn within(self, sources: Option<BTreeSet<String>>) -> Self {
        Self { sources, ..self }
    }

    pub fn is_too_long(text: &str) -> bool {
        text.chars().count() > Self::MAX_CHARACTERS
    }

    pub fn may_follow_up(text: &str) -> bool {
        dependence(text::split_courtesies(text).1) != Dependence::None
    }

    pub fn reworded(&self, text: &str) -> Self {
        Self {
            text: Self::new(text, vec![]).text,
            ..self.clone()
        }
    }

    /// The same question and quotation, after other earlier questions.
    pub fn with_earlier(&self, mut history: Vec<String>) -> Self {
        history.extend(self.history.last().filter(|_| self.has_quotation).cloned());
        Self {
            history,
            ..self.clone()
        }
    }

    pub fn alone(&self) -> Self {
        Self {
            readings: self.readings.clone(),
            ..Self::new(&self.text, vec![])
        }
    }

    /// Without a quotation, which may be from a document of any label.
    pub fn earlier_questions(&self) -> impl Iterator<Item = &String> {
        self.history.iter().dropping_back(usize::from(self.has_quotation))
    }

    /// Whether it can't be understood without the message that it quotes.
    pub fn needs_its_quotation(&self) -> bool {
        self.has_quotation && self.dependence() != Dependence::None
    }

    pub fn without_greeting(&self) -> &str {
        text::split_courtesies(&self.text).1
    }

    pub fn dependence(&self) -> Dependence {
        if self.history.is_empty() {
            Dependence::None
        } else {
            dependence(self.without_greeting())
        }
    }

    /// For a follow-up, the last earlier question that named its own subject.
    pub fn antecedent(&self) -> Option<&str> {
        if self.dependence() == Dependence::None {
            return None;
        }
        let mut earlier = self.history.iter().map(|earlier| text::split_courtesies(earlier).1);
        earlier
            .clone()
            .rfind(|earlier| names_its_subject(earlier))
            .or_else(|| earlier.next())
    }

    /// The two questions that it is made of, if it is two.
    pub fn parts(&self) -> Option<[Self; 2]> {
        let pieces = self.without_greeting().split(' ').collect_vec();
        if let Some([first, second]) = two_objects(&pieces) {
            return Some([self.reworded(&first), self.reworded(&second)]);
        }
        let [first, second] = two_clauses(&pieces)?;
        let history = self.history.iter().cloned().chain([first.clone()]).collect();
        Some([self.reworded(&first), Self::new(&second, history)])
    }
}

/// "When is A, and who does B?", or "When is A? Who does B?"
fn two_clauses(pieces: &[&str]) -> Option<[String; 2]> {
    let is_boundary = |(end, start): (&&str, &&str)| {
        let begins_question = is_among(QUESTION_WORDS, start);
        (end.ends_with('?') && (begins_question || is_among(CONJUNCTIONS, start)))
            || (is_among(CONJUNCTIONS, end) && begins_question)
    };
    let (first, second) = pieces.split_at_checked(pieces.iter().tuple_windows().position(is_boundary)? + 1)?;
    let conjunction = usize::from(!first.last()?.ends_with('?'));
    let first = first.iter().dropping_back(conjunction).join(" ");
    let second = second.join(" ");
    let is_question = first.ends_with('?') || words(&first).iter().any(|word| QUESTION_WORDS.has(word));
    (is_question && content_words(&first).len() > 1 && !content_words(&second).is_empty()).then_some([first, second])
}

/// "What are the A and the B of X?", in English.
fn two_objects(pieces: &[&str]) -> Option<[String; 2]> {
    let (opening, rest) = pieces.split_at_checked(3)?;
    let [asks, verb, article] = opening else { return None };
    if !is_among(QUESTION_WORDS, asks) || !["is", "are"].contains(verb) || *article != "the" {
        return None;
    }
    let (first, rest) = rest.split_at(rest.windows(2).position(|pair| pair == ["and", "the"])?);
    let rest = rest.get(2..)?;
    let (second, shared) = rest.split_at(
        rest.iter()
            .position(|piece| ["of", "for", "in", "at"].contains(piece))?,
    );
    if first
        .iter()
        .chain(second)
        .any(|piece| Language::English.is_stop_word(piece))
        || first.len() > 2
    {
        return None;
    }
    Some([first, second].map(|object| format!("{asks} is the {} {}", object.join(" "), shared.join(" "))))
}

fn is_among(list: Words, piece: &str) -> bool {
    words(piece).first().is_some_and(|word| list.has(word))
}

pub fn words(text: &str) -> Vec<String> {
    text::tokens(text).into_iter().map(|token| token.text).collect()
}

/// Without the stop words of whichever spoken language leaves the fewest.
pub fn content_words(text: &str) -> Vec<String> {
    let words = words(text);
    let in_language = |language: Language| {
        words
            .iter()
            .filter(|word| !language.is_stop_word(word))
            .cloned()
            .collect_vec()
    };
    Language::SPOKEN
        .into_iter()
        .map(in_language)
        .min_by_key(Vec::len)
        .unwrap_or_default()
}

pub fn dependence(text: &str) -> Dependence {
    let words = words(text);
    let count = content_words(text).len();
    let has = |list: Words| list.has_any(&words);
    let is_elliptical = match words.as_slice() {
        [first, ..] if CONJUNCTIONS.has(first) && !has(QUESTION_WORDS) => true,
        _ => words
            .iter()
            .take(3)
            .tuple_windows()
            .any(|(asks, about)| about == "about" && is_among(QUESTION_WORDS, asks)),
    };
    let goes_on = words.first().is_some_and(|first| CONJUNCTIONS.has(first));
    match count {
        0 => Dependence::Subject,
        _ if is_elliptical
            && count <= WORDS_OF_AN_ELLIPSIS
            && !words.iter().take(2).any(|word| AUXILIARIES.has(word)) =>
        {
            Dependence::Elliptical
        }
        _ if count > WORDS_OF_A_FOLLOW_UP => Dependence::None,
        _ if pronoun_in(&words).is_some() => Dependence::Subject,
        _ if goes_on || count == 1 => Dependence::Unclear,
        _ => Dependence::None,
    }
}

/// The index of a word that stands for something said before. The "it" of "is it possible to" and the "this" of "this
/// year" don't.
fn pronoun_in(words: &[String]) -> Option<usize> {
    (0..words.len()).find(|&index| {
        let at = |offset: isize| {
            index
                .checked_add_signed(offset)
                .and_then(|index| words.get(index))
                .map_or("", String::as_str)
        };
        let is_content = |word: &str| !word.is_empty() && !Language::English.is_stop_word(word);
        match at(0) {
            "it" => {
                !(at(-1) == "is" && is_content(at(1)) && ["to", "that", "if"].contains(&at(2)) && !at(3).is_empty())
            }
            "this" | "that" if Unit::named(at(1)).is_some() => false,
            word => PRONOUNS.has(word),
        }
    })
}

fn names_its_subject(text: &str) -> bool {
    match dependence(text) {
        Dependence::None => true,
        // Its one content word must be a noun: a name, or a word after an article or "what is".
        Dependence::Unclear => {
            let content = content_words(text);
            let words = words(text);
            let before = words
                .iter()
                .take_while(|word| !content.contains(word))
                .map(String::as_str)
                .collect_vec();
            let has_name = content.len() > 1
                || text
                    .split(' ')
                    .skip(1)
                    .any(|piece| piece.len() > 2 && piece.starts_with(char::is_uppercase));
            has_name
                || matches!(
                    before.as_slice(),
                    [] | ["what", _] | [.., "a" | "an" | "the" | "my" | "our"]
                )
        }
        Dependence::Subject | Dependence::Elliptical => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(history: &[&str], text: &str) -> Question {
        Question::new(text, history.iter().map(ToString::to_string).collect())
    }

    #[test]
    fn a_follow_up_goes_back_to_the_last_question_that_named_a_subject() {
        let history = ["How long is annual leave?", "What is FMLA?", "Who's eligible?"];
        assert_eq!(after(&history, "is it paid?").antecedent(), Some("What is FMLA?"));
        assert_eq!(
            after(&history, "Thanks. Where are parking permits issued?").antecedent(),
            None
        );
    }

    #[test]
    fn each_kind_of_follow_up_is_told_apart() {
        for (text, expected) in [
            ("And in Spain?", Dependence::Elliptical),
            ("what about after 15 years?", Dependence::Elliptical),
            ("and how long do I have to use it?", Dependence::Subject),
            ("up to how much?", Dependence::Subject),
            ("Who's eligible?", Dependence::Unclear),
            ("Who approves travel expenses?", Dependence::None),
        ] {
            assert_eq!(after(&["How long is leave?"], text).dependence(), expected, "{text}");
        }
    }

    #[test]
    fn two_questions_in_one_are_split_and_others_are_not() {
        let parts = |text: &str| after(&[], text).parts().map(|parts| parts.map(|part| part.text));
        assert_eq!(
            parts("What are the venue and the budget of Project Osprey?").unwrap(),
            [
                "What is the venue of Project Osprey?",
                "What is the budget of Project Osprey?"
            ]
        );
        assert_eq!(
            parts("When is the fire drill and who runs it?").unwrap(),
            ["When is the fire drill", "who runs it?"]
        );
        assert_eq!(parts("What are the terms and conditions of the loan?"), None);
        assert_eq!(parts("Can you help me? How long is parental leave?"), None);
    }
}
