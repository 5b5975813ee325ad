//! The third call: the model words the answer. It is given an [`Answer`], so it sees only what the reply cites.

use citewell_core::{document::Kind, text};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{asked::Asked, cited::Cited, orders::may_give_orders};
use crate::{
    answer::reply::{Answer, Line},
    language_model::{Calls, ModelError, Prompt, schema},
};

pub struct Task {
    step: &'static str,
    instructions: &'static str,
    max_sentences: usize,
}

impl Task {
    pub const ANSWER: Self = Self {
        step: "write",
        instructions: include_str!("prompts/write.txt"),
        max_sentences: 3,
    };
    pub const SUMMARY: Self = Self {
        step: "summarise",
        instructions: include_str!("prompts/summarise.txt"),
        max_sentences: 5,
    };
}

/// A sentence of the model's that has yet to be checked.
#[derive(Serialize, Deserialize)]
pub struct Claim {
    pub text: String,
    /// Numbered from 1, as the answer's citations are.
    #[serde(default)]
    pub quotations: Vec<usize>,
}

#[derive(Deserialize)]
struct Reply {
    sentences: Vec<Claim>,
}

/// Gives no sentence if a quotation may be giving orders to the model.
pub async fn write(task: Task, asked: &Asked, answer: &Answer, calls: &Calls) -> Result<Vec<Claim>, ModelError> {
    let quotations = Cited::quotations(answer);
    if quotations
        .iter()
        .flat_map(|cited| cited.heading.iter().chain([&cited.document, &cited.text]))
        .any(|text| may_give_orders(text))
    {
        return Ok(vec![]);
    }
    let sentence = schema::object([
        ("text", schema::text()),
        ("quotations", schema::list(schema::integer())),
    ]);
    let prompt = Prompt {
        step: task.step,
        instructions: task.instructions,
        input: json!({ "quotations": quotations, "asked": asked }),
        schema: schema::object([("sentences", schema::list(sentence))]),
    };
    let Reply { sentences } = calls.ask(prompt).await?;
    let tidied = |claim: Claim| {
        // Code adds the marks, so any that the model wrote go.
        let mark = |text: String, number: &usize| text.replace(&format!(" [{number}]"), "");
        let quotations = claim
            .quotations
            .into_iter()
            .sorted()
            .dedup()
            .take(answer.citations.len() + 1)
            .collect_vec();
        Claim {
            text: quotations.iter().fold(text::tidy(&claim.text), mark),
            quotations,
        }
    };
    Ok(sentences.into_iter().take(task.max_sentences).map(tidied).collect())
}

impl Claim {
    pub fn into_line(self) -> Line {
        Line {
            whole: None,
            kind: Kind::More,
            text: self.text,
            links: vec![],
            is_key: false,
            cites: self
                .quotations
                .iter()
                .filter_map(|number| number.checked_sub(1))
                .collect(),
        }
    }
}
