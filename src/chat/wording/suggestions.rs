//! What the asker may want to say next, for a platform that shows buttons.

use citewell_core::text;
use itertools::Itertools;

use super::phrases::{Phrase, Words};
use crate::answer::{Answer, Note, Question, Quotation, Reference, Voice};

/// In bytes. A longer question isn't repeated in a button.
const LONGEST_REPEATED: usize = 500;

pub struct Suggestion {
    pub title: String,
    /// What pressing it says in the asker's name. That is recorded as their question, so it has nothing from a document.
    pub message: String,
}

impl Suggestion {
    pub fn saying(phrase: Phrase, words: &Words) -> Self {
        Self {
            title: words.say(phrase),
            message: words.say(phrase),
        }
    }

    /// It names its question, since it may be pressed after others have been asked.
    pub fn asking_an_expert(question: Option<&str>, words: &Words) -> Self {
        let mut suggestion = Self::saying(Phrase::AskExpert, words);
        let question = question.map(Reference::removed_from);
        if let Some(question) =
            question.filter(|question| question.len() <= LONGEST_REPEATED && !Question::is_command(question))
        {
            suggestion.message = format!("{}: {question}", suggestion.message);
        }
        suggestion
    }
}

/// Best first.
pub fn suggestions(answer: &Answer, question: &str, words: &Words) -> Vec<Suggestion> {
    let saying = |phrase| Suggestion::saying(phrase, words);
    let is_cut_short = answer.citations.first().is_some_and(|first| first.items.is_some());
    match (answer.voice, answer.note) {
        (_, Some(Note::Variants | Note::SomeVariants)) => {
            let quotations = answer.quotations().collect_vec();
            let question = Reference::removed_from(question);
            let choice = |quotation| {
                Some(Suggestion {
                    title: telling_name(quotation, &quotations)?,
                    message: format!("{question} {}", Reference::to_passage(quotation)),
                })
            };
            quotations
                .iter()
                .filter_map(choice)
                .unique_by(|choice| choice.title.clone())
                .collect()
        }
        (_, Some(Note::SectionGoesOn)) => vec![saying(Phrase::More)],
        (_, Some(Note::EndOfSection)) => vec![],
        (Voice::Quoted, None) if is_cut_short => vec![saying(Phrase::More)],
        (Voice::Closest, _) if !answer.lines.is_empty() => vec![saying(Phrase::More), saying(Phrase::SomethingElse)],
        (Voice::Document, _) => {
            let message = answer
                .sources
                .first()
                .map(|source| words.naming(Phrase::Summarise, &Reference::to_document(source.document).to_string()));
            message
                .map(|message| Suggestion {
                    title: words.say(Phrase::ShowOutline),
                    message,
                })
                .into_iter()
                .collect()
        }
        _ => vec![],
    }
}

/// The first of its variant, title and heading that no other quotation has.
fn telling_name(quotation: &Quotation, all: &[Quotation]) -> Option<String> {
    let names = |quotation: &Quotation| {
        let Quotation { citation, source, .. } = quotation;
        [
            citation.variant.clone(),
            Some(source.title.clone()),
            citation.heading.clone(),
        ]
    };
    let others = all
        .iter()
        .filter(|other| other.position != quotation.position)
        .flat_map(names)
        .flatten()
        .collect_vec();
    names(quotation)
        .into_iter()
        .flatten()
        .find(|name| !others.contains(name))
        .map(|name| text::shorten(&name, 60))
}
