//! Requests that no single passage answers: a calculation, a list of documents, a comparison, and what changed.
//!
//! Each folder reads its kind of request from the question's words, and does it in code. A language model may do the
//! reading in its place.

pub mod calculate;
pub mod changes;
pub mod compare;
pub mod find;
mod period;
pub mod terms;

use std::collections::BTreeSet;

use crate::answer::{context::Context, error::AskError, question::Question, reply::Answer};

/// A reply to such a request. The words that ask for one may also ask for a fact that some passage states.
pub struct Offer {
    pub answer: Answer,
    pub yields_to: Rival,
}

/// What an ordinary search must find for that to be the reply.
pub enum Rival {
    Nothing,
    /// An answer from another document than the offer's.
    OtherAnswer,
    /// An answer that has each of these sets of stems.
    AnswerNaming(Vec<BTreeSet<String>>),
    AnyAnswer,
    /// An answer, or closest passages from another document than the offer's.
    OtherPassages,
    AnyPassages,
}

impl Offer {
    pub fn is_final(&self) -> bool {
        matches!(self.yields_to, Rival::Nothing)
    }

    /// Whether the offer is the reply, given what the search found.
    pub fn beats(&self, found: Option<&Answer>) -> bool {
        let Some(found) = found else { return true };
        let first = found.documents().next();
        let is_other = self.answer.documents().all(|own| Some(own) != first);
        !match &self.yields_to {
            Rival::Nothing => false,
            Rival::OtherAnswer => found.is_sure() && is_other,
            Rival::AnswerNaming(sides) => {
                let quoted = found
                    .quotations()
                    .flat_map(|quotation| terms::stems(&quotation.text()))
                    .collect();
                found.is_sure() && sides.iter().all(|side| side.is_subset(&quoted))
            }
            Rival::AnyAnswer => found.is_sure(),
            Rival::OtherPassages => found.is_sure() || is_other,
            Rival::AnyPassages => true,
        }
    }
}

/// Goes by the question's own words. `part` counts from 0, and rises with each "more".
pub async fn offer(question: &Question, part: usize, context: &Context<'_>) -> Result<Option<Offer>, AskError> {
    let terms = terms::of_request(&question.text);
    if let Some(request) = find::Request::read(&terms)
        && let Some(offer) = find::list(&request, part, context).await?
    {
        return Ok(Some(offer));
    }
    if let Some(request) = changes::Request::read(&terms)
        && let Some(offer) = changes::between_versions(&request, part, context).await?
    {
        return Ok(Some(offer));
    }
    if let Some(request) = compare::Request::read(&terms)
        && let Some(offer) = Box::pin(compare::side_by_side(&request, context)).await?
    {
        return Ok(Some(offer));
    }
    Ok(calculate::by_words(question, part, context).await?)
}
