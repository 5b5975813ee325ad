//! Makes filters of the values and limits that a request mentions, each on the column that it belongs to.

use citewell_core::table::{Comparison, Filter, Test};
use itertools::Itertools;

use super::{
    columns::ColumnMention,
    cues::Cue,
    limits::Limits,
    mentions::Mention,
    schema::{Field, Schema},
};

/// A request's filters, and its other mentions in their order. None of them is ambiguous.
pub struct Filtered<'a> {
    pub filters: Vec<Filter>,
    pub rest: Vec<Mention<'a>>,
    /// The columns of numbers and dates that the filters compare.
    pub compared: Vec<&'a Field<'a>>,
}

/// Nothing if a value or a limit has no clear column.
pub fn split<'a>(mentions: Vec<Mention<'a>>, schema: &'a Schema<'a>) -> Option<Filtered<'a>> {
    let mut splitter = Splitter {
        left: mentions.into_iter().map(Some).collect(),
        filters: vec![],
        compared: vec![],
    };
    for index in 0..splitter.left.len() {
        match splitter.at(Some(index)).cloned() {
            Some(Mention::Values(matches)) => {
                let (field, test) = matches.into_iter().next()?;
                splitter.value(index, field, test)?;
            }
            Some(Mention::Limits(limits)) => splitter.limits(index, &limits, schema)?,
            Some(Mention::Cue(Cue::Compared(comparison))) => splitter.comparison(index, comparison)?,
            _ => {}
        }
    }
    for index in 0..splitter.left.len() {
        splitter.flag(index);
    }
    let rest = splitter.left.into_iter().flatten().collect_vec();
    let is_left_over = |mention: &Mention| matches!(mention, Mention::Cue(Cue::Not | Cue::Or));
    (!rest.iter().any(is_left_over)).then_some(Filtered {
        filters: splitter.filters,
        rest,
        compared: splitter.compared,
    })
}

struct Splitter<'a> {
    /// Each is taken once it has become a filter.
    left: Vec<Option<Mention<'a>>>,
    filters: Vec<Filter>,
    compared: Vec<&'a Field<'a>>,
}

impl<'a> Splitter<'a> {
    fn at(&self, index: Option<usize>) -> Option<&Mention<'a>> {
        self.left.get(index?)?.as_ref()
    }

    fn column_at(&self, index: Option<usize>) -> Option<ColumnMention<'a>> {
        self.at(index)?.columns().first().copied()
    }

    fn take(&mut self, index: Option<usize>) {
        index.and_then(|index| self.left.get_mut(index)).map(Option::take);
    }

    fn take_cue(&mut self, index: Option<usize>, cue: Cue) -> bool {
        let is_there = matches!(self.at(index), Some(Mention::Cue(own)) if *own == cue);
        self.take(index.filter(|_| is_there));
        is_there
    }

    fn add(&mut self, field: &Field, test: Test) {
        self.filters.push(Filter {
            column: field.name(),
            test,
        });
    }

    fn value(&mut self, index: usize, field: &'a Field<'a>, test: Test) -> Option<()> {
        self.take(Some(index));
        let is_own = |splitter: &Self, index| {
            splitter
                .column_at(index)
                .is_some_and(|column| column.field.name() == field.name())
        };
        let mut before = index.checked_sub(1);
        // "Assigned by QA" and "owned by QA" group nothing.
        if self.take_cue(before, Cue::By) {
            before = index.checked_sub(2);
        }
        let mut is_negated = self.take_cue(before, Cue::Not);
        before = before.and_then(|before| before.checked_sub(usize::from(is_negated)));
        if is_own(self, Some(index + 1)) {
            self.take(Some(index + 1));
        } else if is_own(self, before) {
            self.take(before);
            is_negated |= self.take_cue(before.and_then(|before| before.checked_sub(1)), Cue::Not);
        }
        let same = self.filters.iter().position(|filter| filter.column == field.name());
        if same.is_some() {
            self.take_cue(index.checked_sub(1), Cue::Or);
        }
        let known = same.and_then(|same| self.filters.get_mut(same));
        match (known.map(|filter| &mut filter.test), test) {
            (Some(Test::Is(known)), Test::Is(texts)) if !is_negated => known.extend(texts),
            (Some(Test::IsNot(known)), Test::Is(texts)) => known.extend(texts),
            (Some(_), _) => return None,
            (None, Test::Is(texts)) if is_negated => self.add(field, Test::IsNot(texts)),
            (None, _) if is_negated => return None,
            (None, test) => self.add(field, test),
        }
        Some(())
    }

    fn limits(&mut self, index: usize, limits: &Limits, schema: &'a Schema<'a>) -> Option<()> {
        let fits = |field: &Field| {
            limits.tests(field.column.kind).is_some()
                && limits.amounts().iter().all(|amount| field.takes(&amount.unit_word))
        };
        let fitting = |index: Option<usize>| {
            let column = self
                .column_at(index)
                .filter(|column| fits(column.field) && column.period.is_none())?;
            Some((index, column.field))
        };
        let beside = fitting(index.checked_sub(1)).or_else(|| fitting(Some(index + 1)));
        let field = match (limits, beside) {
            // It says how many to rank, as in "top 3".
            (Limits::Figure(_), _) if self.is_a_count(index) => return Some(()),
            (Limits::Figure(_), None) => return None,
            // "Which year from 1982 to 2002" still asks for a year.
            (_, Some((place, field))) => {
                let is_asked_for = matches!(
                    self.at(place.and_then(|place| place.checked_sub(1))),
                    Some(Mention::Cue(Cue::List | Cue::By))
                );
                self.take(place.filter(|_| !is_asked_for || field.column.is_number()));
                field
            }
            (_, None) => {
                let mentioned = (0..self.left.len())
                    .filter_map(|index| self.column_at(Some(index)))
                    .map(|column| column.field);
                let mentioned = mentioned
                    .filter(|field| fits(field))
                    .unique_by(|field| field.name())
                    .collect_vec();
                let unit = limits.amounts().first().and_then(|amount| amount.unit.clone());
                let by_unit = schema.fields_where(|field| fits(field) && (unit.is_none() || field.unit() == unit));
                // Dollars aren't compared with a quantity because the table's money is in pounds.
                let has_the_unit = unit.is_some() && schema.fields.iter().any(|field| field.unit() == unit);
                let any = schema.fields_where(|field| fits(field) && !has_the_unit);
                let mut choices = [mentioned, by_unit, any].into_iter();
                choices
                    .find(|fields| !fields.is_empty())?
                    .into_iter()
                    .exactly_one()
                    .ok()?
            }
        };
        // No row is in two periods at once.
        let is_period =
            matches!(limits, Limits::Days(days) if days.iter().all(|(comparison, _)| *comparison == Comparison::Equal));
        if is_period && self.filters.iter().any(|filter| filter.column == field.name()) {
            return None;
        }
        self.take(Some(index));
        for test in limits.tests(field.column.kind)? {
            self.add(field, test);
        }
        self.compared.push(field);
        Some(())
    }

    fn is_a_count(&self, index: usize) -> bool {
        let ranks = self
            .left
            .iter()
            .flatten()
            .any(|mention| matches!(mention, Mention::Cue(Cue::Extreme(..))));
        let is_cue = |index| matches!(self.at(index), Some(Mention::Cue(Cue::Extreme(..) | Cue::List)));
        ranks && (index == 0 || is_cue(index.checked_sub(1)) || is_cue(Some(index + 1)))
    }

    fn comparison(&mut self, index: usize, comparison: Comparison) -> Option<()> {
        let places = [index.checked_sub(1), Some(index + 1)];
        let [left, right] = places.map(|place| self.column_at(place).map(|column| column.field));
        self.add(left?, Test::Column(comparison, right?.name()));
        self.compared.extend([left?, right?]);
        places
            .into_iter()
            .chain([Some(index)])
            .for_each(|place| self.take(place));
        Some(())
    }

    /// A column that is a filter by itself: "remote" where it holds yes and no, or "without an owner".
    fn flag(&mut self, index: usize) {
        let Some(ColumnMention { field, .. }) = self.column_at(Some(index)) else {
            return;
        };
        let before = index.checked_sub(1);
        let is_grouped = matches!(self.at(before), Some(Mention::Cue(Cue::By)));
        let test = match (field.affirmatives(), self.take_cue(before, Cue::Not)) {
            (Some(yes), true) => Test::IsNot(yes),
            (Some(yes), false) if !is_grouped => Test::Is(yes),
            (None, true) if field.column.is_number() && !field.column.has_blanks() => {
                Test::Number(Comparison::Equal, 0.0)
            }
            (None, true) => Test::Blank,
            _ => return,
        };
        self.take(Some(index));
        self.add(field, test);
    }
}
