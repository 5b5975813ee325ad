//! A question: whether it leans on earlier ones, and whether it is really two.

use itertools::Itertools;

use crate::text::{self, Language};

/// Words that point back at something said before, in the four languages that Citewell speaks.
const POINTERS: &[&str] = &[
    "it", "its", "they", "them", "their", "this", "that", "these", "those", "he", "she", "him", "his", "her", "eso",
    "esto", "ello", "lo", "cela", "ca", "elle", "dafur", "davon", "damit", "dazu", "ihn", "dies", "diese",
];
const CONJUNCTIONS: &[&str] = &["and", "y", "et", "und"];
const QUESTION_WORDS: &[&str] = &[
    "what", "who", "when", "where", "which", "how", "why", "cual", "cuando", "quien", "cuanto", "cuantos", "donde",
    "como", "quel", "quelle", "quand", "combien", "comment", "wer", "wann", "wie", "wo", "welche", "welcher",
];
/// A question with more words of its own than this stands alone, whatever pronouns it has.
const WORDS_OF_A_FOLLOW_UP: usize = 3;

#[derive(Clone, Debug, Default)]
pub struct Question {
    pub text: String,
    /// The asker's earlier questions, oldest first.
    pub history: Vec<String>,
    /// The last of `history` is no question but a message that this one quotes.
    has_quotation: bool,
}

impl Question {
    pub const MAX_CHARACTERS: usize = 2000;

    pub fn new(text: &str, history: Vec<String>) -> Self {
        Self { text: text::shorten(&text::tidy(text), Self::MAX_CHARACTERS * 2), history, has_quotation: false }
    }

    /// A quotation can say what "it" is, and is never evidence.
    pub fn quoting(mut self, quotation: Option<String>) -> Self {
        self.has_quotation = quotation.is_some();
        self.history.extend(quotation);
        self
    }

    pub(super) fn reworded(&self, text: &str) -> Self {
        Self { text: Self::new(text, vec![]).text, ..self.clone() }
    }

    /// Without a quotation, which may be from a document of any label.
    pub(super) fn earlier_questions(&self) -> impl Iterator<Item = &String> {
        self.history.iter().dropping_back(usize::from(self.has_quotation))
    }

    pub fn is_too_long(text: &str) -> bool {
        text.chars().count() > Self::MAX_CHARACTERS
    }

    /// Whether it takes its subject from the questions before it.
    pub(super) fn is_follow_up(&self) -> bool {
        !self.history.is_empty() && leans(&self.text)
    }

    /// The last earlier question that named its own subject.
    pub(super) fn subject(&self) -> Option<&str> {
        let earlier = self.history.iter().rev().find(|question| !leans(question)).or(self.history.first());
        earlier.filter(|_| self.is_follow_up()).map(String::as_str)
    }

    pub(super) fn seeks_figure(&self) -> bool {
        let words = words(&self.text);
        !measures(words.iter()).is_empty()
            || words.iter().tuple_windows().any(|(first, second)| match first.as_str() {
                "what" | "which" => ["year", "date", "time", "percentage"].contains(&second.as_str()),
                "when" | "cuando" | "cuanto" | "cuantos" | "cuantas" | "quand" | "combien" | "wann" => true,
                _ => false,
            })
    }

    /// Whether one sentence can be the whole answer, as it can't to "how", "why" or "tell me about".
    pub(super) fn seeks_fact(&self) -> bool {
        let words = words(&self.text);
        let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
        let is_open = has(&["how", "why", "explain", "about", "are", "can", "should"]);
        self.seeks_figure() || (!is_open && (has(QUESTION_WORDS) || !self.text.is_ascii()))
    }

    pub(super) fn has_conjunction(&self) -> bool {
        words(&self.text).iter().skip(1).any(|word| CONJUNCTIONS.contains(&word.as_str()))
    }

    /// "When is A, and who does B?" as two questions, the second after the first.
    pub(super) fn parts(&self) -> Option<[Self; 2]> {
        let spaced = self.text.split(' ').collect_vec();
        let is_in = |list: &[&str], word: &str| words(word).first().is_some_and(|word| list.contains(&word.as_str()));
        let is_seam = |(end, start): (&&str, &&str)| {
            end.ends_with('?') || (is_in(CONJUNCTIONS, end) && is_in(QUESTION_WORDS, start))
        };
        let (first, second) = spaced.split_at_checked(spaced.iter().tuple_windows().position(is_seam)? + 1)?;
        let first = first.iter().dropping_back(usize::from(!first.last()?.ends_with('?'))).join(" ");
        let history = self.history.iter().cloned().chain([first.clone()]).collect();
        let parts = [self.reworded(&first), Self::new(&second.join(" "), history)];
        parts.iter().all(|part| own_words(&part.text) > 0).then_some(parts)
    }
}

fn words(text: &str) -> Vec<String> {
    text::tokens(text).into_iter().map(|token| token.text).collect()
}

/// The "long" of "how long", and its like. It asks for a figure, and the sentence that gives one seldom has the word.
pub fn measures<'a>(words: impl Iterator<Item = &'a String>) -> Vec<String> {
    let is_measure = |&(before, word): &(&String, &String)| match before.as_str() {
        "how" => ["many", "much", "long", "old", "far", "often", "frequently", "soon", "big"].contains(&word.as_str()),
        "wie" => ["viel", "viele", "lang", "lange", "alt", "weit", "oft", "hoch"].contains(&word.as_str()),
        "cuanto" => word == "tiempo",
        "combien" => word == "temps",
        _ => false,
    };
    // As in "combien de temps".
    let words = words.filter(|word| *word != "de");
    words.tuple_windows().filter(is_measure).map(|(_, word)| word.clone()).collect()
}

/// In English.
pub fn has_negation(text: &str) -> bool {
    text.contains("n't")
        || text.contains("n’t")
        || words(text).iter().any(|word| ["not", "no", "never", "cannot", "neither"].contains(&word.as_str()))
}

fn own_words(text: &str) -> usize {
    let languages = [Language::English, Language::Spanish, Language::French, Language::German];
    let words = words(text);
    languages.iter().map(|language| words.iter().filter(|word| !language.is_stop_word(word)).count()).min().unwrap_or(0)
}

fn leans(text: &str) -> bool {
    let (words, own) = (words(text), own_words(text));
    let goes_on = match words.as_slice() {
        [first, ..] if CONJUNCTIONS.contains(&first.as_str()) => true,
        [_, second, ..] => second == "about",
        _ => false,
    };
    own == 0 || (own <= WORDS_OF_A_FOLLOW_UP && (goes_on || words.iter().any(|word| POINTERS.contains(&word.as_str()))))
}
