//! The fourth call: which of the model's sentences follow from their quotations.

use citewell_core::text::word_count;
use itertools::Itertools;
use serde::Deserialize;
use serde_json::json;

use super::{asked::Asked, cited::Cited, facts, write::Claim};
use crate::{
    answer::question::Question,
    language_model::{Calls, ModelError, Prompt, schema},
};

const MAX_SENTENCE_WORDS: usize = 80;

pub struct Checked {
    /// In their order. Each is absent if it failed.
    pub claims: Vec<Option<Claim>>,
    /// Whether the quotations themselves answer the question.
    pub quotations_answer: bool,
}

#[derive(Deserialize)]
struct Reply {
    #[serde(default)]
    sentences: Vec<Verdict>,
    quotations_answer: bool,
}

#[derive(Deserialize)]
struct Verdict {
    sentence: usize,
    follows: bool,
}

pub async fn check(
    claims: Vec<Claim>,
    asked: &Asked,
    quotations: &[Cited],
    calls: &Calls,
) -> Result<Checked, ModelError> {
    let claims = claims
        .into_iter()
        .map(|claim| Some(claim).filter(|claim| passes_fact_checks(claim, asked, quotations)));
    let claims = claims.collect_vec();
    let sentences = (1..).zip(&claims).filter_map(|(number, claim)| {
        let Claim { text, quotations } = claim.as_ref()?;
        Some(json!({ "sentence": number, "text": text, "quotations": quotations }))
    });
    // The fault comes before the verdict, so that a model that doesn't reason has looked for one.
    let verdict = schema::object([
        ("sentence", schema::integer()),
        ("fault", schema::text()),
        ("follows", schema::boolean()),
    ]);
    let prompt = Prompt {
        step: "check",
        instructions: include_str!("prompts/check.txt"),
        input: json!({ "quotations": quotations, "asked": asked, "sentences": sentences.collect_vec() }),
        schema: schema::object([
            ("sentences", schema::list(verdict)),
            ("quotations_answer", schema::boolean()),
        ]),
    };
    let reply: Reply = calls.ask(prompt).await?;
    let follows = |number: usize| {
        let verdicts = reply.sentences.iter().filter(|verdict| verdict.sentence == number);
        verdicts.map(|verdict| verdict.follows).all_equal_value() == Ok(true)
    };
    let claims = (1..)
        .zip(claims)
        .map(|(number, claim)| claim.filter(|_| follows(number)))
        .collect_vec();
    let dropped = claims.iter().filter(|claim| claim.is_none()).count();
    metrics::counter!("citewell_llm_sentences_dropped_total").increment(dropped as u64);
    Ok(Checked {
        claims,
        quotations_answer: reply.quotations_answer,
    })
}

/// It must cite quotations that exist, and have no figure, name or address of its own.
fn passes_fact_checks(claim: &Claim, asked: &Asked, quotations: &[Cited]) -> bool {
    let words_of = |number: &usize| {
        quotations
            .iter()
            .find(|cited| cited.number == *number)
            .map(Cited::all_words)
    };
    let quoted: Option<Vec<_>> = claim.quotations.iter().map(words_of).collect();
    (1..=MAX_SENTENCE_WORDS).contains(&word_count(&claim.text))
        && quoted.is_some_and(|quoted| {
            !quoted.is_empty() && facts::are_given(&claim.text, &quoted.join("\n"), &asked.own_words())
        })
}

/// Whether a sentence would be kept, as the reply to `question` from `passage`.
pub async fn is_faithful(sentence: &str, passage: &str, question: &str, calls: &Calls) -> Result<bool, ModelError> {
    let asked = Asked::new(&Question::new(question, vec![]));
    let quotations = [Cited {
        number: 1,
        text: passage.into(),
        ..Cited::default()
    }];
    let claim = Claim {
        text: sentence.into(),
        quotations: vec![1],
    };
    if !passes_fact_checks(&claim, &asked, &quotations) {
        return Ok(false);
    }
    let checked = check(vec![claim], &asked, &quotations, calls).await?;
    Ok(checked.claims.iter().all(Option::is_some))
}
