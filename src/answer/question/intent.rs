//! What people ask for besides facts, in the four languages that Citewell speaks.

use citewell_core::{text, version::is_document_noun};
use itertools::Itertools;

use super::{Question, content_words, words};
use crate::answer::word_lists::{
    CLAUSE, DECKS, LOCATE, MORE, OTHER_DOCUMENTS, POLITE, Phrases, SOMETHING_ELSE, SUMMARISE, WHO_WROTE, WORKBOOKS,
};

#[derive(Debug)]
pub enum Intent {
    Ask,
    Continue(Box<Continuation>),
    /// With the words that name the document.
    Locate(String),
    Summarise(String),
    Author(String),
    /// With its number, such as `2.2`.
    Clause(String),
}

/// A run of "more" and "that's not what I meant" commands, with the last real question before them.
#[derive(Debug)]
pub struct Continuation {
    pub question: Question,
    /// Oldest first.
    pub commands: Vec<Command>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    More,
    SomethingElse,
}

impl Question {
    pub fn intent(&self) -> Intent {
        if let Some(continuation) = self.continuation() {
            return Intent::Continue(Box::new(continuation));
        }
        let said = plain(&self.text);
        // With no name after it, it means the document that a button or the last reply named.
        if let Some(name) = after(SUMMARISE, &format!("{said} ")) {
            return Intent::Summarise(name.trim_end().trim_end_matches("zusammen").to_owned());
        }
        // "Who wrote Hamlet?" asks for a fact.
        let is_a_document = |name: &&str| {
            let is_a_noun = |word: &str| {
                is_document_noun(word.trim_end_matches('s'))
                    || [DECKS, WORKBOOKS, OTHER_DOCUMENTS].iter().any(|list| list.has(word))
            };
            name.split(' ').any(is_a_noun) || (content_words(name).is_empty() && !self.history.is_empty())
        };
        if let Some(name) = after(WHO_WROTE, &said).filter(is_a_document) {
            return Intent::Author(name.to_owned());
        }
        if let Some(name) = after(LOCATE, &said).filter(|name| name.split(' ').any(is_document_noun)) {
            return Intent::Locate(name.to_owned());
        }
        let is_number = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
        match said
            .split(' ')
            .tuple_windows()
            .find(|(kind, number)| is_clause_word(kind) && is_number(number))
        {
            Some((_, number)) => Intent::Clause(number.to_owned()),
            None => Intent::Ask,
        }
    }

    /// "More" says nothing of what a later follow-up is about.
    pub fn without_commands(&self) -> Self {
        self.with_earlier(
            self.earlier_questions()
                .filter(|earlier| command(earlier).is_none())
                .cloned()
                .collect(),
        )
    }

    /// Whether its answer may depend on [`Question::last_reply`].
    pub fn may_refer_to_a_reply(&self) -> bool {
        let goes_on = || {
            matches!(
                self.intent(),
                Intent::Continue(_) | Intent::Summarise(_) | Intent::Author(_)
            )
        };
        self.files.is_some() || (!self.history.is_empty() && goes_on())
    }

    /// Whether it is only "more" or "that's not what I meant".
    pub fn is_command(message: &str) -> bool {
        command(message).is_some()
    }

    fn continuation(&self) -> Option<Continuation> {
        let mut commands = vec![command(&self.text)?];
        let mut history = self.earlier_questions().cloned().collect_vec();
        while let Some(earlier) = history.last().and_then(|last| command(last)) {
            commands.push(earlier);
            history.pop();
        }
        let question = Self::new(&history.pop()?, history).without_commands();
        commands.reverse();
        Some(Continuation { question, commands })
    }
}

pub fn is_clause_word(word: &str) -> bool {
    CLAUSE.has(word)
}

fn command(message: &str) -> Option<Command> {
    let whole = words(text::split_courtesies(message).1).join(" ");
    let said = plain(message);
    let is = |list: Phrases| list.has(&whole) || list.has(&said);
    [(MORE, Command::More), (SOMETHING_ELSE, Command::SomethingElse)]
        .into_iter()
        .find(|(list, _)| is(*list))
        .map(|(_, command)| command)
}

/// Folded words, without what is only polite.
fn plain(message: &str) -> String {
    let said = words(text::split_courtesies(message).1)
        .into_iter()
        .filter(|word| word != "please")
        .join(" ");
    after(POLITE, &said).unwrap_or(&said).to_owned()
}

/// What follows the longest of the phrases that `said` begins with.
fn after(phrases: Phrases, said: &str) -> Option<&str> {
    phrases
        .iter()
        .filter_map(|phrase| said.strip_prefix(phrase)?.strip_prefix(' '))
        .min_by_key(|rest| rest.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn intent(history: &[&str], text: &str) -> Intent {
        Question::new(text, history.iter().map(ToString::to_string).collect()).intent()
    }

    #[test]
    fn a_request_is_told_from_a_question_in_each_language() {
        for text in [
            "Where is the leave form?",
            "¿Dónde está el formulario de viaje?",
            "Wo finde ich den Urlaubsantrag?",
        ] {
            assert!(matches!(intent(&[], text), Intent::Locate(_)), "{text}");
        }
        for text in [
            "Can you summarise the travel policy?",
            "Résume la politique",
            "Fasse die Richtlinie zusammen",
        ] {
            assert!(matches!(intent(&[], text), Intent::Summarise(_)), "{text}");
        }
        assert!(matches!(intent(&[], "What does clause 2.2 say?"), Intent::Clause(number) if number == "2.2"));
        for text in [
            "Where is the bike shed?",
            "more",
            "Is there more leave after five years?",
        ] {
            assert!(matches!(intent(&[], text), Intent::Ask), "{text}");
        }
    }

    #[test]
    fn commands_are_counted_back_to_the_last_question() {
        let history = [
            "Who is the owner?",
            "How do I claim?",
            "more",
            "No, that's not what I meant",
            "Mehr",
        ];
        let Intent::Continue(found) = intent(&history, "More, please") else {
            panic!()
        };
        assert_eq!(
            (found.question.text.as_str(), found.commands),
            (
                "How do I claim?",
                vec![Command::More, Command::SomethingElse, Command::More, Command::More]
            )
        );
    }
}
