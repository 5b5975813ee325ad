//! Picks the rows of a table, or the items of a list, whose band holds a given figure or whose date is the one asked for.

use citewell_core::{
    document::{CELL_SEPARATOR, Cell, Kind, PartialDate, Sentence},
    text::Language,
    version::dates_in,
};
use itertools::Itertools;

use super::{bands::Band, candidate::keywords_in};
use crate::answer::{
    figures::{Unit, figures, pieces},
    question::{
        given::{Amount, Given, Value},
        keywords::Keywords,
        words,
    },
    word_lists::STARTS,
};

const SAMPLED_ROWS: usize = 20;

#[derive(Clone, Debug, Default)]
pub struct Pick {
    /// The indexes of all the sentences that were compared, rising.
    pub compared: Vec<usize>,
    /// Those that fit, each as the models read it: saying outright what they can't work out.
    pub fitting: Vec<(usize, String)>,
}

/// A sentence with its index in the passage.
pub type Item<'a> = (usize, &'a Sentence);

/// Absent if the items have no column that `given` could be looked up in.
pub fn pick(items: &[Item], given: &Given, keywords: &Keywords, language: Language) -> Option<Pick> {
    let captions = items
        .iter()
        .flat_map(|(_, item)| item.cells())
        .map(|cell| cell.caption)
        .unique();
    let mut columns = captions.map(|caption| Column {
        items,
        caption,
        language,
    });
    match &given.value {
        Value::Amount(amount) => {
            let fitting = columns.filter(Column::has_bands).filter_map(|column| {
                let (relation, value) = column.relation(amount, keywords)?;
                Some((relation, column.by_band(value, amount, keywords)?))
            });
            fitting.min_by_key(|(relation, _)| *relation).map(|(_, pick)| pick)
        }
        Value::Day(day) => columns.find_map(|column| column.on(*day, &in_words(*day))),
        Value::Today(today) => {
            // Unless it says "today", a question isn't about the one row that happens to have today's date.
            let is_meant = |pick: &Pick| given.keywords != 0 || pick.fitting.len() == 1;
            let mut columns = columns.filter(|column| given.keywords != 0 || column.has_periods());
            columns.find_map(|column| column.on(*today, "today")).filter(is_meant)
        }
        Value::Next(today) | Value::Latest(today) => {
            // A column "Next inspection" is found by its words.
            let is_said = items
                .iter()
                .any(|(_, item)| keywords_in(&item.text, language, keywords) & given.keywords != 0);
            let is_next = matches!(given.value, Value::Next(_));
            let word = keywords.among(given.keywords).map(|keyword| &keyword.word).join(" ");
            columns
                .filter(|_| !is_said)
                .find_map(|column| column.nearest(*today, is_next, &word))
        }
    }
}

/// What shows that a column measures the same as a given figure. The strongest is first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Relation {
    UnitAndHeader,
    Unit,
    Header,
}

struct Column<'a> {
    items: &'a [Item<'a>],
    /// Absent for a list.
    caption: Option<&'a str>,
    language: Language,
}

impl Column<'_> {
    /// Each item that has a cell in this column, with that cell and the one after it.
    fn cells(&self) -> impl Iterator<Item = (Item<'_>, Cell<'_>, Option<Cell<'_>>)> {
        self.items.iter().filter_map(|&(index, item)| {
            let mut cells = item.cells().into_iter().skip_while(|cell| cell.caption != self.caption);
            Some(((index, item), cells.next()?, cells.next()))
        })
    }

    /// Going by its first rows, which is quick for a long table.
    fn has_bands(&self) -> bool {
        self.cells()
            .take(SAMPLED_ROWS)
            .any(|(_, cell, _)| Band::of(cell, self.language).is_some())
    }

    /// With the figure in the column's own unit. Absent if nothing shows that the column measures the same.
    fn relation(&self, Amount { figure, nearby, .. }: &Amount, keywords: &Keywords) -> Option<(Relation, f64)> {
        let in_header = keywords_in(self.caption.unwrap_or_default(), self.language, keywords);
        let is_named = in_header & nearby != 0;
        let text = self
            .cells()
            .take(SAMPLED_ROWS)
            .map(|(_, cell, _)| cell.to_string())
            .join(" ");
        let pieces = pieces(&text, self.language);
        let unit = pieces
            .iter()
            .filter_map(|piece| Unit::named(piece.word()))
            .dedup()
            .at_most_one()
            .ok()?;
        let has_stem = |stem: &str| pieces.iter().any(|piece| self.language.stem(piece.word()) == stem);
        let by_unit = if is_named {
            Relation::UnitAndHeader
        } else {
            Relation::Unit
        };
        match (&figure.unit, unit) {
            (Some(Unit::Other(stem)), _) if has_stem(stem) => Some((by_unit, figure.value)),
            (Some(unit), Some(own)) if *unit == own => Some((by_unit, figure.value)),
            (Some(Unit::Time(days)), Some(Unit::Time(own))) if is_named => Some((by_unit, figure.value * days / own)),
            (Some(Unit::Other(_)) | None, _) | (Some(_), None) if is_named => Some((Relation::Header, figure.value)),
            (Some(Unit::Money), None) if in_header & keywords.own != 0 => Some((Relation::Header, figure.value)),
            _ => None,
        }
    }

    fn by_band(&self, value: f64, Amount { written, side, .. }: &Amount, keywords: &Keywords) -> Option<Pick> {
        let band = |cell: Cell| Band::of(cell, self.language);
        let is_bare = |cell: &Cell| {
            figures(cell.value, self.language).len() == 1
                && Band::of(Cell { caption: None, ..*cell }, self.language).is_none()
        };
        let banded = self.cells().filter_map(|(item, cell, next)| {
            let end = next.filter(|next| is_bare(&cell) && is_bare(next)).and_then(band);
            Some((item, band(cell)?.ending_at(end)))
        });
        let mut banded = banded.collect_vec();
        let is_a_scale = banded.len() > 1;
        // Among "1 to 4" and "6 to 9", the "5" is a band too.
        let single = |(item, cell, _): (_, Cell, _)| {
            Some((
                item,
                Band::of_one_figure(cell.value, self.language).filter(|_| band(cell).is_none())?,
            ))
        };
        banded.extend(self.cells().filter_map(single));
        banded.sort_by_key(|((index, _), _)| *index);
        // In a table with several scales, as for giving and for receiving, the question's words must choose.
        let is_one_scale =
            banded.is_sorted_by(|a, b| a.1.precedes(b.1)) || banded.is_sorted_by(|a, b| b.1.precedes(a.1));
        // "More than 5,000" is in the band from 5,001, and "over 0.5" in the one from 0.5.
        let holding = |step: f64| {
            banded
                .iter()
                .filter(|(_, band)| band.holds(value + side * step))
                .collect_vec()
        };
        let holding = [1e-6, 1.0]
            .into_iter()
            .map(holding)
            .find(|holding| !holding.is_empty())
            .unwrap_or_default();
        // A limit for each city is no scale, and the city that is named keeps its row.
        let is_named = |item: &Sentence| {
            let name = item
                .cells()
                .into_iter()
                .next()
                .filter(|first| first.caption != self.caption);
            name.is_some_and(|name| {
                keywords_in(name.value, self.language, keywords) & keywords.own & !keywords.figures() != 0
            })
        };
        if self.items.iter().any(|(_, item)| is_named(item)) && !holding.iter().any(|((_, item), _)| is_named(item)) {
            return None;
        }
        let ends = [holding.first(), holding.last()];
        let narrowest = holding
            .iter()
            .filter(|(_, band)| !is_one_scale || !ends.iter().flatten().any(|(_, other)| band.extends(*other)));
        let fitting = narrowest.into_iter().map(|(item, _)| {
            self.restated(*item, |cell| {
                if cell.caption.is_some() {
                    Cell { value: written, ..cell }.to_string()
                } else {
                    format!("For {written}: {cell}")
                }
            })
        });
        is_a_scale.then(|| Pick {
            compared: banded.iter().map(|((index, _), _)| *index).collect(),
            fitting: fitting.collect(),
        })
    }

    /// Each row with the date in its cell, and the end of its period if the cell or the next one gives that.
    fn dated(&self) -> Vec<(Item<'_>, PartialDate, Option<PartialDate>)> {
        let rows = self
            .cells()
            .filter(|((_, item), ..)| item.kind == Kind::Row || self.items.len() > 2);
        let dated = rows.filter_map(|(item, cell, next)| {
            let mut dates = dates_in(cell.value)
                .into_iter()
                .chain(next.into_iter().flat_map(|next| dates_in(next.value)));
            let start = dates.next().filter(|_| !dates_in(cell.value).is_empty())?;
            Some((item, start, dates.next().filter(|end| end.is_after(start))))
        });
        dated.collect()
    }

    /// The rows for that day, or else for a period that has it. Absent if there are none, since the day may be beside the point.
    fn on(&self, day: PartialDate, written: &str) -> Option<Pick> {
        let dated = self.dated();
        let holds_until_the_next = self.has_starts();
        let has_periods = self.has_periods();
        let holds = |(_, start, end): &&(Item, PartialDate, Option<PartialDate>)| {
            let last_day = end.or((!holds_until_the_next).then_some(*start));
            !start.is_after(day) && last_day.is_none_or(|last_day| !day.is_after(last_day))
        };
        let mut holding = dated.iter().filter(holds).collect_vec();
        if holds_until_the_next {
            holding = holding.into_iter().max_set_by_key(|(_, start, _)| *start);
        }
        let fitting = holding
            .into_iter()
            .map(|(item, ..)| dated_as(*item, written, has_periods))
            .collect_vec();
        (dated.len() > 1 && !fitting.is_empty()).then(|| Pick {
            compared: dated.iter().map(|((index, _), ..)| *index).collect(),
            fitting,
        })
    }

    /// `word` is the question's "next" or "last".
    fn nearest(&self, today: PartialDate, is_next: bool, word: &str) -> Option<Pick> {
        let dated = self.dated();
        let nearest = if is_next {
            dated
                .iter()
                .filter(|(_, start, _)| !today.is_after(*start))
                .min_set_by_key(|(_, start, _)| *start)
        } else {
            dated
                .iter()
                .filter(|(_, start, _)| !start.is_after(today))
                .max_set_by_key(|(_, start, _)| *start)
        };
        let fitting = nearest
            .into_iter()
            .map(|(item, ..)| self.restated(*item, |cell| format!("{cell} (the {word} one)")));
        (!dated.is_empty()).then(|| Pick {
            compared: dated.iter().map(|((index, _), ..)| *index).collect(),
            fitting: fitting.collect(),
        })
    }

    /// Whether each row holds from its date until the next row's.
    fn has_starts(&self) -> bool {
        STARTS.has_any(&words(self.caption.unwrap_or_default()))
    }

    fn has_periods(&self) -> bool {
        let mut first_rows = self.cells().take(SAMPLED_ROWS);
        self.has_starts()
            || first_rows.all(|(_, cell, next)| {
                dates_in(cell.value).len() + next.map_or(0, |next| dates_in(next.value).len()) > 1
            })
    }

    /// The row with its cell in this column rewritten.
    fn restated(&self, (index, item): Item, rewrite: impl Fn(Cell) -> String) -> (usize, String) {
        let cell = |cell: Cell| {
            if cell.caption == self.caption {
                rewrite(cell)
            } else {
                cell.to_string()
            }
        };
        (index, item.cells().into_iter().map(cell).join(CELL_SEPARATOR))
    }
}

/// The row with `day` as it was asked, and without its period.
fn dated_as((index, item): Item, day: &str, has_periods: bool) -> (usize, String) {
    let others = item
        .cells()
        .into_iter()
        .filter(|cell| cell.caption.is_none() || !has_periods || dates_in(cell.value).is_empty());
    let cells = [format!("Date: {day}")]
        .into_iter()
        .chain(others.map(|cell| cell.to_string()));
    (index, cells.format(CELL_SEPARATOR).to_string())
}

/// As "12 June 2026".
fn in_words(PartialDate { year, month, day }: PartialDate) -> String {
    let date = jiff::civil::Date::new(year, month.unwrap_or(1), day.unwrap_or(1));
    let format = if day.is_some() { "%-d %B %Y" } else { "%B %Y" };
    date.map_or_else(|_| year.to_string(), |date| date.strftime(format).to_string())
}
