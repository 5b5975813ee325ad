//! What people ask and don't find, and what they say is wrong.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashMap, HashSet},
};

use anyhow::Result;
use axum::extract::{Query, State};
use itertools::Itertools;
use maud::html;

use super::{
    Shared,
    documents::Paging,
    page::{self, Page, ROWS, card, download, page, pager, table},
};
use crate::{
    eval::Case,
    operator,
    store::{FeedbackKind, Front, Store},
    text::{self, Language},
};

const LATEST_QUESTIONS: i64 = 5000;

/// Questions that are about the same thing.
#[derive(Default)]
struct Gap {
    wordings: Vec<String>,
    askers: HashSet<Option<String>>,
    stems: usize,
}

impl Gap {
    /// Each wording once, the commonest first.
    fn distinct(&self) -> Vec<&String> {
        let counts = self.wordings.iter().counts();
        self.wordings
            .iter()
            .unique()
            .sorted_by_key(|wording| Reverse(counts.get(wording)))
            .collect()
    }
}

/// A question joins the group whose first question shares the most of its words, if that is half of all their words.
fn group(questions: Vec<(String, Option<String>)>) -> Vec<Gap> {
    let mut gaps = Vec::<Gap>::new();
    let mut by_stem = HashMap::<String, Vec<usize>>::new();
    for (question, asker) in questions {
        let words = text::tokens(&question)
            .into_iter()
            .filter(|token| !Language::English.is_stop_word(&token.text));
        let stems: BTreeSet<_> = words
            .map(|token| Language::English.stem(&token.text).into_owned())
            .collect();
        let shared = stems
            .iter()
            .filter_map(|stem| by_stem.get(stem))
            .flatten()
            .copied()
            .counts();
        let is_alike = |(place, shared): &(usize, usize)| {
            gaps.get(*place)
                .is_some_and(|gap| shared * 3 >= gap.stems + stems.len())
        };
        let place = shared
            .into_iter()
            .filter(is_alike)
            .max_by_key(|(place, shared)| (*shared, Reverse(*place)))
            .map(|(place, _)| place);
        let place = place.unwrap_or_else(|| {
            gaps.push(Gap {
                stems: stems.len(),
                ..Gap::default()
            });
            stems
                .into_iter()
                .for_each(|stem| by_stem.entry(stem).or_default().push(gaps.len() - 1));
            gaps.len() - 1
        });
        if let Some(gap) = gaps.get_mut(place) {
            gap.wordings.push(question);
            gap.askers.insert(asker);
        }
    }
    gaps.sort_by_key(|gap| Reverse((gap.askers.len(), gap.wordings.len())));
    gaps
}

async fn gaps(store: &Store) -> Result<Vec<Gap>> {
    let questions = store.unanswered(LATEST_QUESTIONS).await?;
    Ok(tokio::task::spawn_blocking(|| {
        group(
            questions
                .into_iter()
                .map(|asked| (asked.question, asked.asker))
                .collect(),
        )
    })
    .await?)
}

pub async fn show(State(answerer): Shared, Query(paging): Query<Paging>) -> Page {
    let store = &answerer.library.store;
    let snapshot = answerer.library.snapshot();
    let gaps = gaps(store).await?;
    let complaints = store.complaints(paging.skip(), ROWS as i64 + 1).await?;
    let skip = usize::try_from(paging.skip())?;
    let gap_rows = gaps.iter().skip(skip).take(ROWS).map(|gap| html! {
        td { @for (place, wording) in gap.distinct().into_iter().take(3).enumerate() { div.muted[place > 0] { (wording) } } }
        td.num { (gap.askers.len()) }
        td.num { (gap.wordings.len()) }
    });
    let complaint_rows = complaints.iter().take(ROWS).map(|feedback| html! {
        td { (page::time(feedback.at)) }
        td { @if feedback.kind == FeedbackKind::Problem { span.state.bad { "Problem" } } @else { span.state.warn { "Thumbs down" } } }
        td { @if let Some(question) = &feedback.question { div { (question) } } @if !feedback.comment.is_empty() { q.muted { (feedback.comment) } } }
        td { (page::sources(&feedback.sources, &snapshot.policy.catalog)) }
    });
    let content = html! {
        (card("Unanswered questions", html! {
            p.muted { "The latest " (LATEST_QUESTIONS) ", grouped by likeness. The answer may be in a document that the asker may not read." }
            (table(&["Question", "#People", "#Times"], gap_rows, "No unanswered questions."))
        }))
        (card("Thumbs down and problem reports", table(&["When", "Kind", "Question and comment", "Sources"], complaint_rows, "Nobody has complained.")))
        (pager(paging.page, complaints.len() > ROWS || gaps.len() > skip + ROWS, |page| format!("/gaps?page={page}")))
        @if !(gaps.is_empty() && complaints.is_empty()) {
            form method="post" action="/gaps/export" { button { "Export as questions for citewell eval" } }
        }
    };
    page(
        "Gaps",
        "Gaps",
        "What people can't find, and what they say is wrong.",
        content,
    )
}

pub async fn export(State(answerer): Shared) -> Page {
    let store = &answerer.library.store;
    let gaps = gaps(store).await?;
    let complaints = store.complaints(0, LATEST_QUESTIONS).await?;
    let unanswered = gaps
        .iter()
        .filter_map(|gap| gap.distinct().first().map(|wording| (*wording).clone()));
    let questions = unanswered
        .chain(complaints.into_iter().filter_map(|feedback| feedback.question))
        .unique();
    let line = |question| {
        serde_json::to_string(&Case {
            question,
            answerable: Some(true),
            ..Case::default()
        })
        .map(|line| line + "\n")
    };
    let lines: String = questions.map(line).try_collect()?;
    operator::record(store, Front::Console, "exported the gaps".into(), None, vec![]).await?;
    download("gaps.jsonl", "application/jsonl", lines.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn like_questions_are_one_gap_and_people_count_before_repeats() {
        let asked = [
            ("Is there a gym?", "a"),
            ("Is there a gym?", "a"),
            ("is there a GYM", "a"),
            ("Where can I park my bike?", "a"),
            ("Bike parking?", "b"),
        ];
        let gaps = group(
            asked
                .map(|(question, asker)| (question.to_owned(), Some(asker.to_owned())))
                .into(),
        );
        let summary = gaps
            .iter()
            .map(|gap| (gap.distinct()[0].as_str(), gap.askers.len(), gap.wordings.len()))
            .collect_vec();
        assert_eq!(
            summary,
            [("Where can I park my bike?", 2, 2), ("Is there a gym?", 1, 3)]
        );
    }
}
