//! What a question asks, put the way that each later stage needs it.

use anyhow::Result;
use citewell_core::text::{self, Language};
use itertools::Itertools;

use super::{
    Question, ellipsis,
    given::given,
    glossary,
    keywords::{self, Keywords, Mask},
    quantity::Quantity,
    readings::Readings,
    spelling,
    version::{Wanted, wanted},
    words,
};
use crate::{
    answer::{context::Context, tuning::SUBJECT_WEIGHT},
    library::{Scope, today},
};

#[derive(Clone, Debug, Default)]
pub struct Analysis {
    pub keywords: Keywords,
    /// The question without its greeting, spelt right, and with acronyms spelt out.
    pub wording: String,
    /// The earlier question that this one follows up.
    pub antecedent: Option<String>,
    /// The keywords of "and in Spain?", where the rest is from the question before it.
    pub swapped_in: Mask,
    pub is_english: bool,
    /// Present if it asks how much, how long or when.
    pub quantity: Option<Quantity>,
    /// It asks whether something is so: "Is parking free?"
    pub asks_whether: bool,
    pub wanted: Wanted,
    /// The keywords that seem to name a place, a person or a group.
    pub names: Mask,
    pub readings: Readings,
}

pub async fn analyse(question: &Question, scope: &Scope, context: &Context<'_>) -> Result<Analysis> {
    let library = context.library;
    if scope.classes.is_empty() {
        return Ok(Analysis::default());
    }
    let (question, new) = &ellipsis::complete(question, context.models.as_ref()).await?;
    let index = &*library.index;
    let terms = &library.config().answers.glossary;
    let mut wording = spelling::correct(question.without_greeting(), scope, context).await?;
    let mut own = keywords::read(&wording, scope);
    let quantity = Quantity::asked_by(&wording);
    let language = keywords::language_of(&wording, scope);
    glossary::apply(terms, &mut own, &mut wording, scope, index).await?;

    let antecedent = question.antecedent();
    let subject = antecedent
        .map(|antecedent| keywords::read(antecedent, scope))
        .unwrap_or_default();
    let mut keywords = Keywords::new(own, subject);
    keywords.weigh(scope, index).await?;
    keywords.given = given(&wording, language, &keywords, today());
    Ok(Analysis {
        asks_whether: text::sentences(&wording)
            .last()
            .is_some_and(|last| matches!(words(last).first().map(String::as_str), Some("is" | "are"))),
        wanted: wanted(&wording),
        names: names(&wording, &keywords),
        swapped_in: keywords.mask(|keyword| new.contains(&keyword.word)),
        keywords,
        wording,
        antecedent: antecedent.map(String::from),
        is_english: language == Language::English,
        quantity,
        readings: question.readings.clone(),
    })
}

impl Analysis {
    /// The texts whose vectors are added up for the search by meaning, with their weights.
    pub fn for_embedder(&self) -> Vec<(String, f32)> {
        let antecedent = self.antecedent.clone().map(|antecedent| (antecedent, SUBJECT_WEIGHT));
        [(self.wording.clone(), 1.0)].into_iter().chain(antecedent).collect()
    }

    /// The question for the reranker and the judge. A follow-up gets only the earlier question's subject where
    /// possible, since the models would otherwise answer the earlier question.
    pub fn for_models(&self) -> String {
        match &self.antecedent {
            Some(antecedent) if !self.is_english => format!("{antecedent} {}", self.wording),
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

#[cfg(test)]
mod tests {
    use super::*;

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
