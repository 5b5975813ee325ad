//! Compares things or documents on a point: each side's own words under its name, or that it doesn't say.

mod request;

use std::collections::BTreeSet;

use anyhow::Result;
use citewell_core::document::Kind;
use itertools::Itertools;

pub use self::request::{MOST_SIDES, Request};
use super::{Offer, Rival, terms};
use crate::{
    answer::{
        compose,
        context::Context,
        question::{Question, analysis::analyse},
        reader::{decision::Decision, local::BestPassage, passage_reader::PassageReader},
        reply::{Answer, Line, Voice, report::Report},
        search::{self, candidate::Candidate, select::Selection},
        tuning::Effort,
    },
    library::index::DEPTH,
};

/// Of each side's passages, for each point.
const RANKED: usize = 10;

/// What was found for one side on one point.
pub enum Finding {
    Says(Answer),
    /// Something may answer, and nothing surely does.
    Unclear(Answer),
    /// Passages about the side were found, and none is on the point.
    Silent,
    /// Nothing about the side was found at all.
    Unknown,
}

/// Nothing if no side says anything.
pub async fn side_by_side(request: &Request, context: &Context<'_>) -> Result<Option<Offer>> {
    let marks = request.marks();
    let mut sides = Vec::new();
    for (name, own) in request.sides.iter().zip(&marks) {
        let others = marks.iter().filter(|other| *other != own).collect_vec();
        let side = Side { name, own, others };
        let mut findings = Vec::new();
        for point in request
            .points
            .iter()
            .map(Some)
            .chain(request.points.is_empty().then_some(None))
        {
            findings.push(side.on(point.map(String::as_str), context).await?);
        }
        sides.push((name.clone(), findings));
    }
    Ok(together(sides).map(|answer| {
        let is_clear = answer.is_sure() && request.is_explicit && !request.points.is_empty();
        let yields_to = if is_clear {
            Rival::Nothing
        } else {
            Rival::AnswerNaming(marks)
        };
        Offer { answer, yields_to }
    }))
}

/// Takes each side's name and findings. It is sure only if each of them is.
pub fn together(sides: Vec<(String, Vec<Finding>)>) -> Option<Answer> {
    let mut answer = Answer::new(Voice::Quoted);
    let mut silent = Vec::new();
    let mut is_sure = true;
    for (name, findings) in sides {
        let quoted_before = answer.lines.len();
        let points = findings.len();
        for finding in findings {
            is_sure &= matches!(finding, Finding::Says(_)) || (matches!(finding, Finding::Silent) && points == 1);
            if let Finding::Says(mut found) | Finding::Unclear(mut found) = finding {
                found
                    .citations
                    .iter_mut()
                    .for_each(|citation| citation.variant = Some(name.clone()));
                let own = answer.lines.iter_mut().skip(quoted_before);
                // Two points may be answered in one paragraph.
                for line in own {
                    let same = found.lines.extract_if(.., |new| new.text == line.text);
                    line.is_key |= same.collect_vec().iter().any(|new| new.is_key);
                }
                answer.append(&found);
            }
        }
        if answer.lines.len() == quoted_before {
            silent.push(name);
        }
    }
    if !is_sure {
        answer = answer.into_closest();
    }
    answer.report = Some(Report::Comparison { silent });
    Some(answer).filter(|answer| !answer.lines.is_empty())
}

/// Only the paragraph or item that answers, since the sides are to be read against each other.
fn to_the_point(mut answer: Answer, on_point: impl Fn(&str) -> usize) -> Answer {
    if !answer.lines.iter().any(|line| line.is_key) {
        let best = answer.lines.iter_mut().max_set_by_key(|line| on_point(&line.text));
        if let Ok(only) = best.into_iter().exactly_one() {
            only.is_key = on_point(&only.text) > 0;
        }
    }
    // A sentence that leads into a list says nothing without it.
    let leads_in = |(line, next): (&Line, &Line)| {
        line.is_key && next.kind.is_list_item() && (line.text.ends_with(':') || line.kind == Kind::Paragraph)
    };
    if answer.lines.iter().any(|line| line.is_key) && !answer.lines.iter().tuple_windows().any(leads_in) {
        let blocks = answer.lines.chunk_by(|_, next| next.kind == Kind::More);
        answer.lines = blocks
            .filter(|block| block.iter().any(|line| line.is_key))
            .flatten()
            .cloned()
            .collect();
        answer.citations.iter_mut().for_each(|citation| citation.items = None);
    }
    answer
}

struct Side<'a> {
    name: &'a str,
    /// The stems that tell it from the others.
    own: &'a BTreeSet<String>,
    others: Vec<&'a BTreeSet<String>>,
}

/// Where a passage names a side.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Naming {
    Nowhere,
    InItsText,
    /// In its document's name or its heading, so all of it is about the side.
    AboveIt,
}

impl Side<'_> {
    async fn on(&self, point: Option<&str>, context: &Context<'_>) -> Result<Finding> {
        let question = point.map_or_else(
            || format!("What is {}?", self.name),
            |point| format!("What is the {point} for {}?", self.name),
        );
        let analysis = analyse(&Question::new(&question, vec![]), &context.scope, context).await?;
        let mut found = search::candidates(&analysis, DEPTH, context).await?.applicable;
        found.retain(|candidate| self.naming(candidate) > Naming::Nowhere);
        if found.is_empty() {
            return Ok(Finding::Unknown);
        }
        let wanted = terms::stems(point.unwrap_or_default());
        let on_point = |text: &str| terms::stems(text).intersection(&wanted).count();
        let has_own_passages = found.iter().any(|candidate| self.naming(candidate) == Naming::AboveIt);
        found.retain(|candidate| {
            let mut sentences = candidate.entry.passage.sentences.iter();
            !has_own_passages
                || self.naming(candidate) == Naming::AboveIt
                || sentences.any(|sentence| self.is_in(&sentence.text) && on_point(&sentence.text) > 0)
        });
        found.truncate(RANKED);
        let selection = Selection {
            applicable: found,
            others: vec![],
        };
        let evidence = search::ranked(selection, &analysis, context).await?;
        let decision = BestPassage(Effort::USUAL).read(&evidence, context).await?.decision;
        let words_found = evidence
            .all()
            .map(|ranked| on_point(&ranked.candidate.entry.passage.in_context(None)));
        let words_found = words_found.max().unwrap_or(0);
        // A passage is close merely for having the side's name.
        let may_answer = context.models.is_some() && !matches!(decision, Decision::Closest(_));
        if !may_answer && !wanted.is_empty() && words_found == 0 {
            return Ok(Finding::Silent);
        }
        let Some(best) = decision.passages().first() else {
            return Ok(if words_found == wanted.len() {
                Finding::Unknown
            } else {
                Finding::Silent
            });
        };
        let only = if matches!(decision, Decision::Closest(_)) {
            Decision::Closest(vec![best.clone()])
        } else {
            Decision::Answer(vec![best.clone()])
        };
        let Some(answer) = compose::reply(&only, &analysis, context).await? else {
            return Ok(Finding::Silent);
        };
        let quoted = answer.quotations().map(|quotation| quotation.text()).join(" ");
        let is_about_the_side = self.naming(&best.candidate) == Naming::AboveIt || self.is_in(&quoted);
        let is_on_point = answer.is_sure() || (!wanted.is_empty() && on_point(&quoted) == wanted.len());
        Ok(match point {
            _ if !is_about_the_side || !is_on_point => Finding::Unclear(answer),
            Some(_) => Finding::Says(to_the_point(answer, on_point)),
            None => Finding::Says(answer),
        })
    }

    fn is_in(&self, text: &str) -> bool {
        self.own.is_subset(&terms::stems(text))
    }

    fn naming(&self, candidate: &Candidate) -> Naming {
        let entry = &candidate.entry;
        let above = terms::stems(&format!("{} {}", entry.path, entry.context()));
        let names_another_side = self
            .others
            .iter()
            .any(|other| other.is_subset(&above) && !other.is_subset(self.own));
        match (self.own.is_subset(&above), names_another_side) {
            (true, false) => Naming::AboveIt,
            (false, true) => Naming::Nowhere,
            _ if self.is_in(&entry.passage.in_context(None)) => Naming::InItsText,
            _ => Naming::Nowhere,
        }
    }
}
