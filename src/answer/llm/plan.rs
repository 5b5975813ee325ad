//! The first call: the model restates the question and writes searches. It sees no document.

use citewell_core::text::{self, Language};
use itertools::Itertools;
use serde::Deserialize;
use serde_json::json;

use super::asked::Asked;
use crate::{
    answer::{context::Context, question::Question},
    language_model::{Calls, ModelError, Prompt, schema},
};

const MAX_LANGUAGES: usize = 4;
/// The model is asked for these, and then for one in each other language.
const SEARCHES_IN_THE_MAIN_LANGUAGE: usize = 3;
const SEARCH_CHARACTERS: usize = 200;

pub struct Plan {
    pub(super) asked: Asked,
    /// The question, needing no earlier one.
    pub standalone: Question,
    pub(super) searches: Vec<Search>,
}

pub(super) struct Search {
    pub text: String,
    /// For a search in another language: the main one, in which it would find only worse matches than the others do.
    pub except_in: Option<Language>,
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
        let names = languages.iter().take(MAX_LANGUAGES).map(|language| language.own_name());
        let mut asked = Asked::new(question);
        let prompt = Prompt {
            step: "plan",
            instructions: include_str!("prompts/plan.txt"),
            input: json!({ "document_languages": names.collect_vec(), "asked": asked }),
            schema: schema::object([("question", schema::text()), ("searches", schema::list(schema::text()))]),
        };
        let reply: Reply = calls.ask(prompt).await?;
        let restated = question.reworded(&reply.question).alone();
        if restated.text.is_empty() {
            return Err(ModelError::Malformed);
        }
        let mut written = reply.searches.iter().map(|search| Search::new(search));
        let mut searches = vec![Search {
            text: restated.text.clone(),
            except_in: None,
        }];
        searches.extend(written.by_ref().take(SEARCHES_IN_THE_MAIN_LANGUAGE));
        let except_in = languages.first().copied().filter(|_| languages.len() > 1);
        searches.extend(
            written
                .take(MAX_LANGUAGES - 1)
                .map(|search| Search { except_in, ..search }),
        );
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

impl Search {
    pub fn new(written: &str) -> Self {
        Self {
            text: text::shorten(&text::tidy(written), SEARCH_CHARACTERS),
            except_in: None,
        }
    }
}
