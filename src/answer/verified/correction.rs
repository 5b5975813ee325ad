//! A verified answer corrects the passage that its own question would have been answered from.
//!
//! That is worked out for each reply and not stored, so it follows the passage when its document is edited or moved.

use anyhow::Result;

use super::{Related, same_question::asks_alike};
use crate::{
    answer::{
        compose::Composed,
        context::Context,
        question::{
            Question,
            analysis::{Analysis, analyse},
            keywords::Keyword,
        },
        reader::{decision::Decision, judgement::Judged, local::BestPassage, passage_reader::PassageReader},
        search::{
            Evidence,
            candidate::Candidate,
            rank::{Scorer, rank},
        },
        tuning::Effort,
    },
    library::index::Hit,
};

/// How much of a reply a verified answer corrects.
pub enum Reach {
    Nothing,
    /// With the text of a sentence that doesn't lead the reply, and may be quoted in it.
    Neighbour(String),
    Passage,
    /// The very sentence in bold, and nothing in the two questions' words sets them apart.
    Sentence,
}

pub async fn reach(related: &Related, composed: &Composed, asked: &Analysis, context: &Context<'_>) -> Result<Reach> {
    let Some(answer) = &composed.answer else {
        return Ok(Reach::Nothing);
    };
    let theirs = Question::new(&related.candidate.entry.title, vec![]);
    let theirs = analyse(&theirs, &context.scope, context).await?;
    for (position, citation, source) in answer.cited() {
        let is_cited = |candidate: &&Candidate| {
            candidate.entry.document == source.document && candidate.entry.passage.text() == citation.context
        };
        let mut considered = composed
            .considered
            .iter()
            .map(|considered| &considered.ranked.candidate);
        let Some(cited) = considered.find(is_cited) else {
            continue;
        };
        let Some(corrected) = answer_in(cited, &theirs, context).await? else {
            continue;
        };
        let key = corrected.key_sentence().map(|key| key.text.clone()).unwrap_or_default();
        if position > 1 || (answer.is_sure() && key != citation.excerpt) {
            return Ok(Reach::Neighbour(key));
        }
        // The answer for interns doesn't stand for everyone's, unless the passage is about interns too.
        let is_asked = |keyword: &Keyword| asked.keywords.list.iter().any(|own| own.stems == keyword.stems);
        let is_as_broad = theirs
            .keywords
            .among(theirs.keywords.own & !corrected.candidate.keywords())
            .all(is_asked);
        // "How far can probation be extended?" picks something in the passage that the verified answer doesn't mention.
        let picks_another_fact = asked.keywords.own & cited.keywords() & !related.candidate.keywords() != 0;
        let is_plain_answer = answer.is_sure() && answer.note.is_none();
        let is_same = is_plain_answer && is_as_broad && !picks_another_fact && asks_alike(&related.candidate, asked);
        return Ok(if is_same { Reach::Sentence } else { Reach::Passage });
    }
    Ok(Reach::Nothing)
}

/// What the passage alone would answer to a question.
async fn answer_in(passage: &Candidate, question: &Analysis, context: &Context<'_>) -> Result<Option<Judged>> {
    // No search has put the passage forward for that question, so only the reranker can speak for it.
    let hit = Hit {
        entry: passage.entry.clone(),
        score: 0.0,
        cosine: Some(0.0),
    };
    let candidates = vec![Candidate::new(hit, &question.keywords)];
    let scorer = Scorer::choose(context.models.as_ref(), &candidates, &question.keywords);
    let evidence = Evidence {
        applicable: rank(candidates, question, &scorer).await?,
        analysis: question,
        others: vec![],
        scorer,
    };
    Ok(
        match BestPassage(Effort::USUAL).read(&evidence, context).await?.decision {
            Decision::Answer(judged) => judged.into_iter().next(),
            _ => None,
        },
    )
}
