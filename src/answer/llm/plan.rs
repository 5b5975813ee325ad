//! The first call: the model restates the question and writes searches. It sees no document.

use citewell_core::text;
use itertools::Itertools;
use serde::Deserialize;
use serde_json::json;

use super::asked::Asked;
use crate::{
    answer::{context::Context, question::Question},
    language_model::{Calls, ModelError, Prompt, schema},
};

const MAX_LANGUAGES: usize = 4;
/// Three in the main language, and one in each other.
const MAX_SEARCHES: usize = 2 + MAX_LANGUAGES;
const SEARCH_CHARACTERS: usize = 200;

pub struct Plan {
    pub(super) asked: Asked,
    /// The question, needing no earlier one.
    pub standalone: Question,
    pub(super) searches: Vec<String>,
}

#[derive(Deserialize)]
struct Reply {
    question: String,
    searches: Vec<String>,
}

impl Plan {
    pub async fn make(question: &Question, calls: &Calls, context: &Context<'_>) -> Result<Self, ModelError> {
        let snapshot = &context.snapshot;
        let languages = snapshot.languages(&context.scope, &snapshot.policy.llm_ceiling);
        let languages = languages.iter().take(MAX_LANGUAGES).map(|language| language.own_name());
        let mut asked = Asked::new(question);
        let prompt = Prompt {
            step: "plan",
            instructions: include_str!("prompts/plan.txt"),
            input: json!({ "document_languages": languages.collect_vec(), "asked": asked }),
            schema: schema::object([("question", schema::text()), ("searches", schema::list(schema::text()))]),
        };
        let reply: Reply = calls.ask(prompt).await?;
        let restated = question.reworded(&reply.question).alone();
        if restated.text.is_empty() {
            return Err(ModelError::Malformed);
        }
        let searches = reply.searches.iter().take(MAX_SEARCHES).map(|search| as_search(search));
        let searches = [restated.text.clone()].into_iter().chain(searches).unique().collect();
        // A first question stands alone already, and the asker's words are surer than the model's.
        let standalone = if asked.has_earlier_questions() {
            asked.meaning = Some(restated.text.clone());
            restated
        } else {
            question.alone()
        };
        Ok(Self {
            asked,
            standalone,
            searches,
        })
    }
}

pub(super) fn as_search(written: &str) -> String {
    text::shorten(&text::tidy(written), SEARCH_CHARACTERS)
}
