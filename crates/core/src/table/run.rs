//! Runs a query over all of a table's rows.

use std::{collections::HashMap, ops::Range};

use itertools::Itertools;

use super::{
    Column, ColumnKind, Figure, Function, Grouping, Measure, Obstacle, Operation, Order, Outcome, OutcomeLine, Period,
    Query, Ranking, Table, Value,
    filter::{Selection, out_of_range, settled},
    units::Units,
};
use crate::text;

impl Table {
    /// Gives only the outcome's lines in `window`.
    pub fn run(&self, query: &Query, window: Range<usize>) -> Result<Outcome, Obstacle> {
        let mut selection = Selection::of(self, &query.filters)?;
        if let Some(obstacle) = out_of_range(self, &query.filters) {
            return Err(obstacle);
        }
        let (lines, all_lines) = match &query.operation {
            Operation::Total(measure) => within(total(&mut selection, measure)?, window),
            Operation::Groups { by, measure, ranking } => {
                within(groups(&mut selection, by, measure, *ranking)?, window)
            }
            Operation::Rows { columns } => cells(&selection, columns, selection.rows.clone(), window)?,
            Operation::Values { columns } => {
                let rows = first_of_each(&mut selection, columns)?;
                cells(&selection, columns, rows, window)?
            }
            Operation::Ranked { columns, by, ranking } => {
                let rows = ranked(&mut selection, by, *ranking)?;
                cells(&selection, columns, rows, window)?
            }
        };
        Ok(Outcome {
            lines,
            all_lines,
            rows: selection.rows.len(),
            left_out: selection.left_out,
        })
    }
}

/// Those in the window, and how many there are in all.
fn within<T>(all: Vec<T>, window: Range<usize>) -> (Vec<T>, usize) {
    let count = all.len();
    (all.into_iter().take(window.end).skip(window.start).collect(), count)
}

fn total(selection: &mut Selection, measure: &Measure) -> Result<Vec<OutcomeLine>, Obstacle> {
    let measurer = Measurer::new(selection, measure)?;
    let parts = match measurer.numbers() {
        Some(_) if selection.rows.is_empty() => return Err(Obstacle::NoRows),
        Some(column) => Units::of(column, selection.table).split(&selection.rows),
        None => vec![(String::new(), selection.rows.clone())],
    };
    let line = |(unit, rows): &(String, Vec<usize>)| OutcomeLine {
        cells: vec![],
        figure: Some(measurer.figure(measurer.amount(rows), unit)),
    };
    Ok(parts.iter().map(line).collect())
}

fn groups(
    selection: &mut Selection,
    by: &Grouping,
    measure: &Measure,
    ranking: Option<Ranking>,
) -> Result<Vec<OutcomeLine>, Obstacle> {
    let column = selection.column(&by.column)?;
    match (column.kind, by.period) {
        (_, None) | (ColumnKind::Date { .. }, Some(Period::Year)) | (ColumnKind::Date { is_ambiguous: false }, _) => {}
        (ColumnKind::Date { .. }, _) => return Err(Obstacle::AmbiguousDates(column.name.clone())),
        _ => return Err(Obstacle::Misfit),
    }
    selection.require(column);
    let measurer = Measurer::new(selection, measure)?;
    let unit = measurer
        .numbers()
        .map_or(Ok(String::new()), |numbers| selection.unit(numbers))?;
    if selection.rows.is_empty() {
        return Err(Obstacle::NoRows);
    }
    let names = Names::of(column, by.period);
    let members = selection.rows.iter().copied().into_group_map_by(|&row| names.at(row));
    let mut amounts = members
        .iter()
        .map(|(&group, rows)| (group, measurer.amount(rows)))
        .collect_vec();
    amounts.sort_by_key(|(group, _)| *group);
    let value = |group: usize| column.values.get(group);
    let amounts = match ranking {
        Some(ranking) => leaders(amounts, ranking),
        None if column.kind == ColumnKind::Text => sorted(amounts, Order::HighestFirst),
        None => {
            let position = |group| value(group).and_then(Value::position).unwrap_or_default();
            amounts.sort_by(|a, b| position(a.0).total_cmp(&position(b.0)));
            amounts
        }
    };
    let line = |(group, amount)| OutcomeLine {
        cells: value(group)
            .map(|value| group_name(value, by.period))
            .into_iter()
            .collect(),
        figure: Some(measurer.figure(amount, &unit)),
    };
    Ok(amounts.into_iter().map(line).collect())
}

/// The first row with each distinct set of values.
fn first_of_each(selection: &mut Selection, columns: &[String]) -> Result<Vec<usize>, Obstacle> {
    let columns: Vec<_> = columns.iter().map(|name| selection.column(name)).try_collect()?;
    selection.require(columns.first().ok_or(Obstacle::Misfit)?);
    let names = columns.into_iter().map(|column| Names::of(column, None)).collect_vec();
    let values = |row: &usize| names.iter().map(|names| names.at(*row)).collect_vec();
    Ok(selection.rows.iter().copied().unique_by(values).collect())
}

fn ranked(selection: &mut Selection, by: &str, ranking: Ranking) -> Result<Vec<usize>, Obstacle> {
    let column = selection.column(by)?;
    match column.kind {
        ColumnKind::Text => return Err(Obstacle::Misfit),
        ColumnKind::Date { is_ambiguous: true } => return Err(Obstacle::AmbiguousDates(column.name.clone())),
        _ => {}
    }
    selection.require(column);
    selection.unit(column)?;
    if selection.rows.is_empty() {
        return Err(Obstacle::NoRows);
    }
    let positions = selection
        .rows
        .iter()
        .filter_map(|&row| Some((row, column.at(row).position()?)));
    Ok(leaders(positions.collect(), ranking)
        .into_iter()
        .map(|(row, _)| row)
        .collect())
}

fn cells(
    selection: &Selection,
    columns: &[String],
    rows: Vec<usize>,
    window: Range<usize>,
) -> Result<(Vec<OutcomeLine>, usize), Obstacle> {
    let columns: Vec<_> = columns.iter().map(|name| selection.column(name)).try_collect()?;
    if columns.is_empty() {
        return Err(Obstacle::Misfit);
    }
    let (rows, count) = within(rows, window);
    let line = |row| OutcomeLine {
        cells: columns.iter().map(|column| column.at(row).text.clone()).collect(),
        figure: None,
    };
    Ok((rows.into_iter().map(line).collect(), count))
}

fn sorted(mut items: Vec<(usize, f64)>, order: Order) -> Vec<(usize, f64)> {
    items.sort_by(|a, b| match order {
        Order::HighestFirst => b.1.total_cmp(&a.1),
        Order::LowestFirst => a.1.total_cmp(&b.1),
    });
    items
}

fn leaders(items: Vec<(usize, f64)>, Ranking { order, places }: Ranking) -> Vec<(usize, f64)> {
    let mut items = sorted(items, order);
    let last = items.get(places.saturating_sub(1)).map(|(_, amount)| *amount);
    let ties = items
        .iter()
        .skip(places)
        .take_while(|(_, amount)| Some(*amount) == last)
        .count();
    items.truncate(places.saturating_add(ties));
    items
}

/// Tells which of a column's values are the same but for case and accents, or lie in the same period.
struct Names<'a> {
    column: &'a Column,
    /// For each value, the index of the first that is the same.
    firsts: Vec<usize>,
}

impl<'a> Names<'a> {
    fn of(column: &'a Column, period: Option<Period>) -> Self {
        let mut seen = HashMap::new();
        let first = |(index, value)| *seen.entry(text::fold(&group_name(value, period))).or_insert(index);
        Self {
            column,
            firsts: column.values.iter().enumerate().map(first).collect(),
        }
    }

    fn at(&self, row: usize) -> usize {
        self.firsts.get(self.column.index_at(row)).copied().unwrap_or(0)
    }
}

fn group_name(value: &Value, period: Option<Period>) -> String {
    match value.date().zip(period) {
        Some((date, Period::Day)) => date.date().to_string(),
        Some((date, Period::Month)) => format!("{}-{:02}", date.year(), date.month()),
        Some((date, Period::Quarter)) => format!("{} Q{}", date.year(), (date.month() + 2) / 3),
        Some((date, Period::Year)) => date.year().to_string(),
        None => value.text.clone(),
    }
}

/// A measure that has been checked against its table.
enum Measurer<'a> {
    Rows,
    Distinct(Names<'a>),
    Numbers(Function, &'a Column),
}

impl<'a> Measurer<'a> {
    /// Leaves out the rows that it can't measure.
    fn new(selection: &mut Selection<'a>, measure: &Measure) -> Result<Self, Obstacle> {
        let Measure::Of(function, column) = measure else {
            return Ok(Self::Rows);
        };
        let column = selection.column(column)?;
        selection.require(column);
        match function {
            Function::Distinct => Ok(Self::Distinct(Names::of(column, None))),
            _ if column.is_number() => Ok(Self::Numbers(*function, column)),
            _ => Err(Obstacle::Misfit),
        }
    }

    fn numbers(&self) -> Option<&'a Column> {
        match self {
            Self::Numbers(_, column) => Some(column),
            Self::Rows | Self::Distinct(_) => None,
        }
    }

    fn amount(&self, rows: &[usize]) -> f64 {
        let (function, column) = match self {
            Self::Rows => return rows.len() as f64,
            Self::Distinct(names) => return rows.iter().map(|&row| names.at(row)).unique().count() as f64,
            Self::Numbers(function, column) => (function, column),
        };
        let numbers = rows.iter().filter_map(|&row| column.at(row).number());
        settled(match function {
            Function::Sum | Function::Distinct => numbers.sum(),
            Function::Average => numbers.sum::<f64>() / rows.len() as f64,
            Function::Median => {
                let sorted = numbers.sorted_by(f64::total_cmp).collect_vec();
                let middle = [sorted.len().saturating_sub(1) / 2, sorted.len() / 2];
                middle.iter().filter_map(|&index| sorted.get(index)).sum::<f64>() / 2.0
            }
            Function::Lowest => numbers.fold(f64::INFINITY, f64::min),
            Function::Highest => numbers.fold(f64::NEG_INFINITY, f64::max),
        })
    }

    fn figure(&self, amount: f64, unit: &str) -> Figure {
        let shown = match self.numbers().map(|column| column.kind) {
            Some(ColumnKind::Number { decimals }) => decimals,
            _ => 0,
        };
        // A column of whole numbers can have an average that isn't one, and so can one that is shown rounded.
        let is_whole = (amount - amount.round()).abs() < 0.5 / 10_f64.powi(shown.max(2).into());
        Figure {
            amount,
            unit: unit.to_owned(),
            decimals: if is_whole { 0 } else { shown.max(2) },
        }
    }
}
