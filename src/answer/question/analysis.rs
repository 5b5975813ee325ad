//! What a question asks, put the way that each later stage needs it.

use anyhow::Result;
use citewell_core::{
    document::Status,
    text::{self, Language},
    version::{is_document_noun, year_in},
};
use itertools::Itertools;

use super::{
    Dependence, Question, glossary,
    keywords::{self, Keywords, Mask},
    readings::Readings,
    spelling, words,
};
use crate::{
    answer::{
        context::Context,
        tuning::{HISTORY_WEIGHTS, SUBJECT_WEIGHT},
    },
    library::{Scope, today},
};

#[derive(Clone, Debug, Default)]
pub struct Analysis {
    pub keywords: Keywords,
    /// The question without its greeting, spelt right, and with acronyms spelt out.
    pub wording: String,
    /// The earlier question that this one follows up.
    pub antecedent: Option<String>,
    /// Earlier questions, each with its weight in the search.
    pub history: Vec<(String, f32)>,
    pub is_elliptical: bool,
    pub is_english: bool,
    /// It asks how much, how long or when.
    pub seeks_figure: bool,
    pub wanted: Wanted,
    /// The keywords that seem to name a place, a person or a group.
    pub names: Mask,
    pub readings: Readings,
}

/// Which version of a document a question asks about.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Wanted {
    #[default]
    InForce,
    Year(i16),
    /// "The draft", or "the old policy".
    Status(Status),
}

pub async fn analyse(question: &Question, scope: &Scope, context: &Context<'_>) -> Result<Analysis> {
    let library = context.library;
    if scope.classes.is_empty() {
        return Ok(Analysis::default());
    }
    let index = &*library.index;
    let terms = &library.config().answers.glossary;
    let mut wording = spelling::correct(question.without_greeting(), scope, context).await?;
    let mut own = keywords::read(&wording, scope);
    let seeks_figure = seeks_figure(&wording);
    let is_english = keywords::language_of(&wording, scope) == Language::English;
    glossary::apply(terms, &mut own, &mut wording, scope, index).await?;

    let antecedent = question.antecedent();
    let subject = antecedent
        .map(|antecedent| keywords::read(antecedent, scope))
        .unwrap_or_default();
    let mut keywords = Keywords::new(own, subject);
    keywords.weigh(scope, index).await?;
    Ok(Analysis {
        wanted: wanted(&wording),
        names: names(&wording, &keywords),
        keywords,
        wording,
        antecedent: antecedent.map(String::from),
        history: question.history.iter().rev().cloned().zip(HISTORY_WEIGHTS).collect(),
        is_elliptical: question.dependence() == Dependence::Elliptical,
        is_english,
        seeks_figure,
        readings: question.readings.clone(),
    })
}

impl Analysis {
    /// The texts whose vectors are added up for the search by meaning, with their weights.
    pub fn for_embedder(&self) -> Vec<(String, f32)> {
        let antecedent = self.antecedent.clone().map(|antecedent| (antecedent, SUBJECT_WEIGHT));
        [(self.wording.clone(), 1.0)]
            .into_iter()
            .chain(self.history.clone())
            .chain(antecedent)
            .collect()
    }

    /// The question for the reranker and the judge. A follow-up gets only the earlier question's subject where
    /// possible, since the models would otherwise answer the earlier question.
    pub fn for_models(&self) -> String {
        match &self.antecedent {
            Some(antecedent) if self.is_elliptical || !self.is_english => format!("{antecedent} {}", self.wording),
            Some(antecedent) => format!("Regarding {}: {}", subject_of(antecedent), self.wording),
            None => self.wording.clone(),
        }
    }
}

/// An English question's last sentence from its first content word on: "paid leave" of "How long is paid leave?"
fn subject_of(question: &str) -> String {
    let last = text::sentences(question).pop().unwrap_or_default();
    let measures = keywords::measures(&words(&last));
    let is_small = |piece: &&str| {
        words(piece)
            .iter()
            .all(|word| Language::English.is_stop_word(word) || measures.contains(word))
    };
    last.split(' ')
        .skip_while(is_small)
        .join(" ")
        .trim_end_matches(['?', '.', '!'])
        .to_owned()
}

/// Words with a capital inside a sentence, and words after "in" that no document has.
fn names(question: &str, keywords: &Keywords) -> Mask {
    let mut names = 0;
    for (before, piece) in question.split(' ').tuple_windows() {
        let has_capital = piece.starts_with(char::is_uppercase) && !before.ends_with(['.', '?', '!', ':']);
        let written = words(piece);
        names |= keywords.mask(|keyword| {
            written.contains(&keyword.word) && (has_capital || (before == "in" && keyword.passages == 0))
        });
    }
    names & keywords.own
}

pub fn wanted(question: &str) -> Wanted {
    const DRAFT: &[&str] = &["draft", "proposed", "borrador", "brouillon", "entwurf"];
    const EARLIER: &[&str] = &[
        "old",
        "previous",
        "former",
        "earlier",
        "superseded",
        "archived",
        "antigua",
        "anterior",
        "ancienne",
        "alte",
        "alten",
    ];
    let words = words(question);
    let words = words.iter().map(String::as_str).collect_vec();
    let names_document = |word: &&str| is_document_noun(word) || ["version", "rule", "rules"].contains(word);
    let qualifies_document = |list: &[&str]| {
        words
            .iter()
            .skip_while(|word| !list.contains(word))
            .skip(1)
            .take(3)
            .any(names_document)
    };
    // "How do I draft a contract?" and "Who reviews a draft?" ask for no version.
    let is_the_draft = |pair: &[&str]| matches!(pair, [before, word] if DRAFT.contains(word) && !["to", "i", "we", "a"].contains(before));
    let asks_for_draft = words.windows(2).any(is_the_draft) || words.first().is_some_and(|first| DRAFT.contains(first));
    let says = |phrase: [&str; 2]| words.windows(2).any(|pair| pair == phrase);
    let is_carried_over = says(["from", "last"]) || says(["since", "last"]);
    if asks_for_draft {
        Wanted::Status(Status::Draft)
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

fn seeks_figure(question: &str) -> bool {
    let words = words(question);
    let asks = |(first, second): (&String, &String)| match first.as_str() {
        "what" | "which" => ["year", "date", "time", "percentage"].contains(&second.as_str()),
        "when" | "cuando" | "cuanto" | "cuantos" | "cuantas" | "quand" | "combien" | "wann" => true,
        _ => false,
    };
    !keywords::measures(&words).is_empty() || words.iter().tuple_windows().any(asks)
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
            ("How old must a child be?", Wanted::InForce),
            ("Can I carry days over to next year?", Wanted::InForce),
        ] {
            assert_eq!(wanted(question), expected, "{question}");
        }
    }

    #[test]
    fn the_judge_gets_a_follow_up_with_its_subject_and_without_the_earlier_question() {
        let analysis = Analysis {
            wording: "Who approves it?".into(),
            antecedent: Some("I'm new. How long is paid parental leave?".into()),
            is_english: true,
            ..Analysis::default()
        };
        assert_eq!(analysis.for_models(), "Regarding paid parental leave: Who approves it?");
    }
}
