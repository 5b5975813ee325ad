//! Lists of rows, and the rows or groups that lead.

use citewell_core::table::{Comparison, Filter, Function, Measure, Operation, Order, Ranking, Test};
use itertools::Itertools;

use super::{Meant, Words, groups};
use crate::answer::reports::calculate::{
    columns::ColumnMention,
    cues::{Cue, Degree},
    limits::Limits,
    mentions::Mention,
    schema::Field,
};

/// How many "the top customers" are.
const USUAL_PLACES: usize = 5;

impl<'a> Words<'a> {
    pub fn list(&self) -> Option<Meant> {
        let subject = self.asked_for();
        let is_asked = if self.has(Cue::Who) {
            subject.is_some()
        } else {
            self.has(Cue::List)
        };
        let is_function = |mention: &Mention| matches!(mention, Mention::Cue(Cue::Function(function)) if *function != Function::Distinct);
        let asks_for_a_figure = self.has(Cue::HowMuch) || self.request.rest.iter().any(is_function);
        if !is_asked || asks_for_a_figure || self.group.is_some() {
            return None;
        }
        let operation = match subject {
            Some(subject) if subject.period.is_some() => return None,
            Some(subject) if self.has_groups(subject.field) => Operation::Values {
                columns: self.shown(vec![subject.field]),
            },
            // "What is the fee?" asks for no list.
            None if !self.has_row_noun() && (self.numbers.is_empty() || self.request.filters.is_empty()) => {
                return None;
            }
            _ => Operation::Rows {
                columns: self.shown(self.schema.labels()),
            },
        };
        let is_a_limit = |filter: &Filter| match filter.test {
            Test::Number(comparison, _) | Test::Date(comparison, _) | Test::Column(comparison, _) => {
                comparison != Comparison::Equal
            }
            _ => false,
        };
        Some(Meant {
            operations: vec![operation],
            is_plain: self.request.filters.iter().any(is_a_limit),
        })
    }

    pub fn extreme(&self, order: Order, degree: Degree) -> Option<Meant> {
        let figure = self.request.rest.iter().find_map(|mention| match mention {
            Mention::Limits(Limits::Figure(figure)) => Some(figure.value as usize),
            _ => None,
        });
        let usual = if degree == Degree::Rank { USUAL_PLACES } else { 1 };
        let ranking = Ranking {
            order,
            places: figure.unwrap_or(usual).max(1),
        };
        let operations = match self.group {
            None => self.ranked(ranking, degree)?,
            Some(_) if figure.is_some() || self.function().is_some() => return None,
            Some(group) => {
                let function = match order {
                    Order::HighestFirst => Function::Highest,
                    Order::LowestFirst => Function::Lowest,
                };
                vec![groups(group, Measure::Of(function, self.measured()?.name()), None)]
            }
        };
        Some(Meant {
            operations,
            is_plain: degree != Degree::Limit && degree != Degree::Time,
        })
    }

    fn ranked(&self, ranking: Ranking, degree: Degree) -> Option<Vec<Operation>> {
        if degree == Degree::Time {
            let dates = self.subjects.iter().filter(|subject| subject.field.is_temporal());
            return Some(vec![self.leading_rows(dates.exactly_one().ok()?.field, ranking)]);
        }
        let is_a_group = |subject: &ColumnMention| {
            subject.period.is_some() || self.has_groups(subject.field) || self.function().is_some()
        };
        if let Some(subject) = self.asked_for().filter(is_a_group) {
            return self.leading_groups(subject, ranking, degree);
        }
        let is_of_rows = matches!(self.function(), None | Some(Function::Sum)) && !self.has(Cue::HowMany);
        let field = self.measured().filter(|_| is_of_rows || !self.numbers.is_empty())?;
        Some(vec![self.leading_rows(field, ranking)])
    }

    fn leading_rows(&self, by: &'a Field<'a>, ranking: Ranking) -> Operation {
        let subject = self.asked_for().map(|subject| subject.field);
        let shown = self.shown(subject.into_iter().chain(self.schema.labels()).collect());
        Operation::Ranked {
            columns: shown.into_iter().chain([by.name()]).unique().collect(),
            by: by.name(),
            ranking,
        }
    }

    /// Where a name has several rows, "the highest" may be by their sum or by one of them.
    fn leading_groups(&self, subject: ColumnMention<'a>, ranking: Ranking, degree: Degree) -> Option<Vec<Operation>> {
        let ranked = |measure| groups(subject, measure, Some(ranking));
        let others = self.subjects_but(Some(&subject));
        // "Who made the most claims" counts, and "who claimed the most" doesn't.
        let has_noun = self.request.rest.iter().tuple_windows().any(|pair| {
            matches!(
                pair,
                (Mention::Cue(Cue::Extreme(..)), Mention::Columns(_) | Mention::RowNoun)
            )
        });
        let asks_how_many =
            self.has(Cue::HowMany) || (degree == Degree::Amount && has_noun && self.function().is_none());
        if asks_how_many && self.numbers_name_rows() {
            let counted = others
                .iter()
                .find(|other| other.field.is_text() && self.has_groups(other.field));
            let distinct = counted.map(|counted| Measure::Of(Function::Distinct, counted.field.name()));
            return Some(vec![ranked(distinct.unwrap_or(Measure::Rows))]);
        }
        let field = self.measured().filter(|_| self.may_ignore(&others))?;
        let of = |function| ranked(Measure::Of(function, field.name()));
        let rows = self.leading_rows(field, ranking);
        let implied = self.numbers.iter().find_map(|number| match number.implied {
            Some(Cue::Function(function)) => Some(function),
            _ => None,
        });
        Some(match (self.function().or(implied), degree) {
            (Some(function), _) => vec![of(function)],
            (None, Degree::Price) => vec![rows],
            (None, _) if !field.is_additive() => vec![rows, of(Function::Average)],
            (None, Degree::Amount | Degree::Sum | Degree::Rank) => vec![of(Function::Sum)],
            // "The biggest deal" is one row.
            (None, _) if self.numbers_name_rows() && !self.numbers.is_empty() => vec![rows],
            (None, _) => vec![of(Function::Sum), rows],
        })
    }
}
