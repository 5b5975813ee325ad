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
    pub(super) kind: RequestKind,
    /// The documents to find, the sides to compare, or the document that changed.
    pub(super) things: Vec<String>,
    /// What they are to be compared on. It may be empty.
    pub(super) point: String,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum RequestKind {
    Calculate,
    Find,
    Compare,
    Changes,
    #[default]
    #[serde(other)]
    Fact,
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
    #[serde(default)]
    kind: RequestKind,
    #[serde(default)]
    things: Vec<String>,
    #[serde(default)]
    point: String,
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
            schema: schema::object([
                ("question", schema::text()),
                ("searches", schema::list(schema::text())),
                (
                    "kind",
                    schema::one_of(&["fact", "calculate", "find", "compare", "changes"]),
                ),
                ("things", schema::list(schema::text())),
                ("point", schema::text()),
            ]),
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
            kind: reply.kind,
            things: reply
                .things
                .iter()
                .map(|thing| Search::new(thing).text)
                .filter(|thing| !thing.is_empty())
                .collect(),
            point: Search::new(&reply.point).text,
        })
    }

    /// For what one side of a comparison says on its point.
    pub(super) fn for_side(&self, side: &str) -> Self {
        let about = if self.point.is_empty() {
            side.to_owned()
        } else {
            format!("{side}: {}", self.point)
        };
        let standalone = Question::new(&format!("What is said of this alone? {about}"), vec![]);
        let own = self.searches.iter().filter(|search| {
            search.text.contains(side)
                && self
                    .things
                    .iter()
                    .all(|other| other == side || !search.text.contains(other))
        });
        Self {
            asked: Asked::new(&standalone),
            standalone,
            searches: [about.as_str()]
                .into_iter()
                .chain(own.map(|search| search.text.as_str()))
                .map(Search::new)
                .collect(),
            kind: RequestKind::Fact,
            things: vec![],
            point: String::new(),
        }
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
