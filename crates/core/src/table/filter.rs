//! The rows of a table that pass a query's filters.

use itertools::Itertools;
use jiff::civil::Date;

use super::{Column, ColumnKind, Comparison, Filter, Obstacle, Table, Test, Value, units::Units};
use crate::text;

/// Some of a table's rows.
pub struct Selection<'a> {
    pub table: &'a Table,
    pub rows: Vec<usize>,
    /// As in [`super::Outcome`].
    pub left_out: Vec<(String, usize)>,
}

impl<'a> Selection<'a> {
    pub fn of(table: &'a Table, filters: &[Filter]) -> Result<Self, Obstacle> {
        let mut selection = Self {
            table,
            rows: (0..table.rows()).collect(),
            left_out: vec![],
        };
        // Columns with blanks come last, so that only rows which might have passed are said to be left out.
        let has_blanks = |filter: &Filter| table.column(&filter.column).is_some_and(Column::has_blanks);
        for filter in filters
            .iter()
            .sorted_by_cached_key(|filter| (compares(&filter.test), has_blanks(filter)))
        {
            selection.apply(filter)?;
        }
        Ok(selection)
    }

    pub fn column(&self, name: &str) -> Result<&'a Column, Obstacle> {
        self.table.column(name).ok_or(Obstacle::Misfit)
    }

    /// Leaves out the rows that have no number or date in the column, or nothing at all in a column of text.
    pub fn require(&mut self, column: &Column) {
        let before = self.rows.len();
        self.rows.retain(|&row| match column.kind {
            ColumnKind::Text => !column.at(row).text.is_empty(),
            _ => column.at(row).meaning.is_some(),
        });
        if self.rows.len() < before {
            self.left_out.push((column.name.clone(), before - self.rows.len()));
        }
    }

    /// The one unit that the rows have in a column, if any.
    pub fn unit(&self, column: &Column) -> Result<String, Obstacle> {
        let parts = Units::of(column, self.table).split(&self.rows);
        let only = parts
            .into_iter()
            .at_most_one()
            .map_err(|_| Obstacle::MixedUnits(column.name.clone()))?;
        Ok(only.map(|(unit, _)| unit).unwrap_or_default())
    }

    fn apply(&mut self, Filter { column, test }: &Filter) -> Result<(), Obstacle> {
        let column = self.column(column)?;
        if compares(test) {
            check(column, test)?;
            self.require(column);
            self.unit(column)?;
        }
        // A name may be written only at the top of its block, so the rows with none are reported.
        if matches!(test, Test::Is(_) | Test::Contains(_)) && column.kind == ColumnKind::Text {
            self.require(column);
        }
        if let Test::Column(comparison, other) = test {
            let other = self.column(other)?;
            check(other, test)?;
            if other.is_date() != column.is_date() {
                return Err(Obstacle::Misfit);
            }
            self.require(other);
            self.rows.retain(|&row| {
                let ordering = column.at(row).position().partial_cmp(&other.at(row).position());
                ordering.is_some_and(|ordering| comparison.holds(ordering))
            });
            return Ok(());
        }
        let passes = column.values.iter().map(predicate(test)).collect_vec();
        self.rows.retain(|&row| passes.get(column.index_at(row)) == Some(&true));
        Ok(())
    }
}

fn compares(test: &Test) -> bool {
    matches!(test, Test::Number(..) | Test::Date(..) | Test::Column(..))
}

fn check(column: &Column, test: &Test) -> Result<(), Obstacle> {
    match (column.kind, test) {
        (ColumnKind::Date { is_ambiguous: true }, Test::Date(comparison, date))
            if is_at_a_year_boundary(*comparison, *date) =>
        {
            Ok(())
        }
        (ColumnKind::Date { is_ambiguous: true }, _) => Err(Obstacle::AmbiguousDates(column.name.clone())),
        (ColumnKind::Date { .. }, Test::Date(..) | Test::Column(..))
        | (ColumnKind::Number { .. } | ColumnKind::Year, Test::Number(..) | Test::Column(..)) => Ok(()),
        _ => Err(Obstacle::Misfit),
    }
}

/// Whether the line falls between two years, so that the order of day and month doesn't matter.
fn is_at_a_year_boundary(comparison: Comparison, date: Date) -> bool {
    match comparison {
        Comparison::AtLeast | Comparison::Below => date == date.first_of_year(),
        Comparison::AtMost | Comparison::Above => date == date.last_of_year(),
        Comparison::Equal => false,
    }
}

fn predicate(test: &Test) -> Box<dyn Fn(&Value) -> bool + '_> {
    let words = |text: &str| {
        let folded = text::fold(text);
        let words = folded
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty());
        format!(" {} ", words.format(" "))
    };
    match test {
        Test::Is(texts) | Test::IsNot(texts) => {
            let folded = texts.iter().map(|text| text::fold(text)).collect_vec();
            Box::new(move |value| folded.contains(&text::fold(&value.text)) == matches!(test, Test::Is(_)))
        }
        Test::Contains(part) => {
            let part = words(part);
            Box::new(move |value| words(&value.text).contains(&part))
        }
        Test::Blank => Box::new(|value| value.text.is_empty()),
        Test::Filled | Test::Column(..) => Box::new(|value| !value.text.is_empty()),
        Test::Number(comparison, bound) => Box::new(move |value| {
            let ordering = value
                .number()
                .and_then(|number| settled(number).partial_cmp(&settled(*bound)));
            ordering.is_some_and(|ordering| comparison.holds(ordering))
        }),
        Test::Date(comparison, bound) => Box::new(move |value| {
            value
                .date()
                .is_some_and(|date| comparison.holds(date.date().cmp(bound)))
        }),
    }
}

/// Without the error of binary arithmetic, by which 0.1 + 0.2 isn't 0.3.
pub fn settled(number: f64) -> f64 {
    (number * 1e9).round() / 1e9
}

/// The obstacle, if a filter asks for days or years that all lie before or after those in its column.
pub fn out_of_range(table: &Table, filters: &[Filter]) -> Option<Obstacle> {
    filters.iter().find_map(|Filter { column, test }| {
        let column = table.column(column)?;
        let (lowest, highest) = column.range()?;
        let (comparison, from_lowest, from_highest) = match (test, column.kind) {
            (Test::Date(comparison, date), _) => (
                comparison,
                date.cmp(&lowest.date()?.date()),
                date.cmp(&highest.date()?.date()),
            ),
            (Test::Number(comparison, year), ColumnKind::Year) => (
                comparison,
                year.total_cmp(&lowest.number()?),
                year.total_cmp(&highest.number()?),
            ),
            _ => return None,
        };
        let is_outside = match comparison {
            Comparison::AtMost => from_lowest.is_lt(),
            Comparison::AtLeast => from_highest.is_gt(),
            Comparison::Equal => from_lowest.is_lt() || from_highest.is_gt(),
            // "None is overdue" is an answer.
            Comparison::Below | Comparison::Above => false,
        };
        is_outside.then(|| Obstacle::OutOfRange(column.name.clone(), [lowest.text.clone(), highest.text.clone()]))
    })
}
