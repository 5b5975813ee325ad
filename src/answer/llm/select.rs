//! The second call: the model reads the passages, and copies the words that answer.

use itertools::Itertools;
use serde::Deserialize;
use serde_json::json;

use super::{
    asked::Asked,
    cited::Cited,
    locate::{Span, locate},
    passage::Prompted,
    plan::Search,
};
use crate::language_model::{Calls, ModelError, Prompt, schema};

const MAX_QUOTATIONS: usize = 30;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Coverage {
    Full,
    /// Documents that apply equally give different answers.
    Conflict,
    /// Some of the things that were asked are answered.
    Part,
    /// A rule bears on the question, but the fact isn't stated.
    Related,
    None,
}

pub struct Selected {
    pub coverage: Coverage,
    /// The most direct first, and one for each passage. Empty only if the coverage is `None`.
    pub picks: Vec<Pick>,
    /// One more search that the model would like.
    pub search: Option<Search>,
}

/// The words that were quoted from one passage.
pub struct Pick {
    /// An index in the passages.
    pub passage: usize,
    pub spans: Vec<Span>,
}

#[derive(Deserialize)]
struct Reply {
    #[serde(default)]
    quotations: Vec<Copied>,
    coverage: Coverage,
    search: Option<String>,
}

#[derive(Deserialize)]
pub struct Copied {
    passage: usize,
    text: String,
}

impl Copied {
    pub fn list_schema() -> serde_json::Value {
        schema::list(schema::object([
            ("passage", schema::integer()),
            ("text", schema::text()),
        ]))
    }
}

pub async fn select(asked: &Asked, passages: &[Prompted], calls: &Calls) -> Result<Selected, ModelError> {
    let numbered = (1..)
        .zip(passages)
        .map(|(number, passage)| Cited::passage(number, passage));
    let prompt = Prompt {
        step: "select",
        instructions: include_str!("prompts/select.txt"),
        input: json!({ "passages": numbered.collect_vec(), "asked": asked }),
        schema: schema::object([
            ("quotations", Copied::list_schema()),
            (
                "coverage",
                schema::one_of(&["full", "conflict", "part", "related", "none"]),
            ),
            ("search", schema::text()),
        ]),
    };
    let reply: Reply = calls.ask(prompt).await?;
    let picks = match reply.coverage {
        Coverage::None => vec![],
        _ => picks(&reply.quotations, passages),
    };
    let coverage = match reply.coverage {
        Coverage::Related if reply.quotations.is_empty() => Coverage::None,
        Coverage::None => Coverage::None,
        _ if picks.is_empty() => return Err(ModelError::InventedQuotation),
        coverage => coverage,
    };
    let search = reply.search.as_deref().map(Search::new);
    Ok(Selected {
        coverage,
        picks,
        search: search.filter(|search| !search.text.is_empty() && coverage != Coverage::Full),
    })
}

/// Leaves out each quotation that isn't in the passage which the model names.
pub fn picks(quotations: &[Copied], passages: &[Prompted]) -> Vec<Pick> {
    let find = |copied: &Copied| {
        let passage = copied.passage.checked_sub(1)?;
        Some(Pick {
            passage,
            spans: locate(&copied.text, passages.get(passage)?.sentences())?,
        })
    };
    let mut picks: Vec<Pick> = Vec::new();
    for found in quotations.iter().take(MAX_QUOTATIONS).filter_map(find) {
        match picks.iter_mut().find(|pick| pick.passage == found.passage) {
            Some(pick) => pick.spans.extend(found.spans),
            None => picks.push(found),
        }
    }
    picks
}
