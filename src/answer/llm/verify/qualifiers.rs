//! Small words that reverse a rule: must and may, before and after, over and under.

use super::{
    lexicon::Qualifier,
    words::{Role, Word, clauses, meaningful},
};

#[derive(PartialEq)]
enum Axis {
    Duty,
    Time,
    Amount,
}

impl Qualifier {
    fn axis(self) -> Axis {
        match self {
            Self::Must | Self::Should | Self::May => Axis::Duty,
            Self::Before | Self::After => Axis::Time,
            Self::Over | Self::Under => Axis::Amount,
        }
    }

    fn negated(self) -> Self {
        match self {
            Self::Before => Self::After,
            Self::After => Self::Before,
            Self::Over => Self::Under,
            Self::Under => Self::Over,
            // "May not", "must not" and "should not" all forbid.
            Self::Must | Self::Should | Self::May => Self::Must,
        }
    }
}

/// Each with its index. "No later than" means before, and "by" does so ahead of a date.
fn qualifiers(clause: &[Word]) -> Vec<(usize, Qualifier)> {
    let negation = clause.iter().position(|word| word.role == Role::Negation);
    let mut found = Vec::new();
    for (at, word) in clause.iter().enumerate() {
        let is_deadline = word.stem == "by"
            && clause
                .get(at + 1)
                .is_some_and(|next| matches!(next.role, Role::Figure | Role::Measure));
        let Some(qualifier) = word.qualifier.or(is_deadline.then_some(Qualifier::Before)) else {
            continue;
        };
        let is_negated = negation.is_some_and(|negation| negation < at || qualifier.axis() == Axis::Duty);
        found.push((at, if is_negated { qualifier.negated() } else { qualifier }));
    }
    found
}

/// Each qualifier in a claim's clause must agree with the passage: with the one at the same figure, if there is a figure,
/// and otherwise with those in the clause or sentence that it restates.
pub fn keeps_qualifiers(clause: &[Word], evidence: &[Word]) -> bool {
    let shared = |source: &&[Word]| meaningful(clause).filter(|word| word.is_in(source)).count();
    let Some(restated) = clauses(evidence).max_by_key(shared) else {
        return true;
    };
    let sentence = restated.first().map(|word| word.sentence);
    qualifiers(clause).into_iter().all(|(at, own)| {
        let on_axis = |source: &[Word], figure: Option<&Word>| -> Vec<Qualifier> {
            let is_wanted =
                |at: usize| figure.is_none_or(|figure| figure_at(source, at).is_some_and(|other| other.is(figure)));
            let all = qualifiers(source)
                .into_iter()
                .filter(|(at, other)| other.axis() == own.axis() && is_wanted(*at));
            all.map(|(_, other)| other).collect()
        };
        let in_sentence = clauses(evidence).filter(|source| source.first().map(|word| word.sentence) == sentence);
        let figure = figure_at(clause, at).filter(|_| own.axis() != Axis::Duty);
        let nearest_first = [
            figure
                .map(|figure| {
                    clauses(evidence)
                        .flat_map(|source| on_axis(source, Some(figure)))
                        .collect()
                })
                .unwrap_or_default(),
            on_axis(restated, None),
            in_sentence.flat_map(|source| on_axis(source, None)).collect(),
        ];
        nearest_first
            .iter()
            .find(|stated| !stated.is_empty())
            .is_none_or(|stated| stated.contains(&own))
    })
}

/// The figure that a qualifier stands just ahead of, as in "more than 20".
fn figure_at(clause: &[Word], at: usize) -> Option<&Word> {
    clause
        .iter()
        .skip(at + 1)
        .take(3)
        .find(|word| word.role == Role::Figure)
}
