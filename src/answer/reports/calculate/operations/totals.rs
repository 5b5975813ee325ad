//! Counts, sums and averages, of all the rows or of each group.

use citewell_core::table::{Function, Measure};
use itertools::Itertools;

use super::{Meant, Words};
use crate::answer::{
    figures::Unit,
    reports::calculate::{cues::Cue, mentions::Mention, schema::Field},
    word_lists as lists,
};

impl Words<'_> {
    /// "How many", which may count rows, count a column's values or add up a quantity.
    pub fn count(&self) -> Option<Meant> {
        let from_cue = self
            .request
            .rest
            .iter()
            .skip_while(|mention| !matches!(mention, Mention::Cue(Cue::HowMany)));
        let mut nouns = from_cue.take_while(|mention| !matches!(mention, Mention::Cue(Cue::By | Cue::List)));
        let noun = nouns.find(|mention| matches!(mention, Mention::Columns(_) | Mention::RowNoun));
        let column = noun.and_then(|noun| noun.columns().first());
        let amounts = self.numbers.iter().filter(|number| !number.names_rows);
        let amount = amounts.map(|number| number.field).at_most_one().ok()?;
        if !self.may_ignore(&self.subjects_but(column)) || self.has_loose_by() {
            return None;
        }
        let has_filters = !self.request.filters.is_empty();
        let (measures, is_plain) = match (column, amount) {
            (Some(column), _) if column.period.is_some() => return None,
            (Some(column), None) if !column.field.column.is_number() => {
                let is_repeated = column.field.column.values().len() < self.schema.table.rows();
                let distinct = Measure::Of(Function::Distinct, column.field.name());
                let measure = if is_repeated { distinct } else { Measure::Rows };
                (
                    vec![measure],
                    has_filters || self.has(Cue::Function(Function::Distinct)),
                )
            }
            (Some(column), Some(_)) if !column.field.column.is_number() => return None,
            // "How many laptops do we have?", where a laptop is a value.
            _ if noun.is_none() && has_filters => {
                let quantities = self
                    .schema
                    .fields_where(|field| is_countable(field) && field.has_word(lists::QUANTITIES));
                (quantities.into_iter().map(sum).chain([Measure::Rows]).collect(), false)
            }
            _ if noun.is_none() => return None,
            (_, None) => (vec![Measure::Rows], has_filters),
            // "How many hours" adds up, and "how many payments" counts the rows of a column "Payment".
            (Some(column), Some(amount)) if !column.names_rows => {
                let is_quantity =
                    amount.terms.iter().any(|term| term.is_plural()) || amount.has_word(lists::QUANTITIES);
                let adds_up = is_quantity && is_countable(amount);
                (vec![if adds_up { sum(amount) } else { Measure::Rows }], false)
            }
            // "How many parts are in stock?"
            (_, Some(amount)) if is_countable(amount) => (vec![sum(amount), Measure::Rows], false),
            (_, Some(_)) => return None,
        };
        Some(Meant {
            operations: measures
                .into_iter()
                .map(|measure| self.total_or_groups(measure))
                .collect(),
            is_plain: is_plain || self.group.is_some(),
        })
    }

    /// "Total", "average", "how much", or a column by another.
    pub fn figure(&self) -> Option<Meant> {
        if self.has_loose_by() || !self.may_ignore(&self.subjects) {
            return None;
        }
        let said = self.function().filter(|function| *function != Function::Distinct);
        let has_noun = !self.subjects.is_empty() || self.has_row_noun();
        let speaks_of_rows = self.numbers_name_rows() && (has_noun || !self.numbers.is_empty());
        // "Which customers have a total over 200" would be a filter on groups.
        let filters_groups = self.has(Cue::List)
            && !self.subjects.is_empty()
            && !self.request.compared.is_empty()
            && self.numbers.is_empty();
        let measure = match (said, self.measured()) {
            // "Tasks by status".
            (None, _) if self.group.is_some() && speaks_of_rows && !self.has(Cue::HowMuch) => Measure::Rows,
            // "Total tasks".
            (Some(Function::Sum), None) if self.numbers.is_empty() && has_noun => Measure::Rows,
            (Some(_), _) if filters_groups || (self.has(Cue::HowMany) && self.numbers_name_rows()) => return None,
            (Some(function), Some(field)) => Measure::Of(function, field.name()),
            (None, Some(field)) if field.is_additive() && (self.group.is_some() || self.has(Cue::HowMuch)) => {
                sum(field)
            }
            _ => return None,
        };
        let is_implied = self.numbers.iter().any(|number| number.implied.is_some());
        Some(Meant {
            operations: vec![self.total_or_groups(measure)],
            is_plain: (said.is_some() && !is_implied) || self.group.is_some(),
        })
    }
}

fn sum(field: &Field) -> Measure {
    Measure::Of(Function::Sum, field.name())
}

fn is_countable(field: &Field) -> bool {
    field.is_additive() && field.unit() != Some(Unit::Money)
}
