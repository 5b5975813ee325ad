//! Writes a calculation in words that the asker can check: what was computed, over which rows, and what was left out.

use citewell_core::table::{
    Comparison, Figure, Filter, Function, Grouping, Measure, Obstacle, Operation, Order, OutcomeLine, Period, Ranking,
    Test,
};
use itertools::Itertools;

use super::{Phrase, Writer};
use crate::answer::{Answer, report::Calculation};

impl Writer<'_> {
    pub(super) fn calculations(&self, calculations: &[Calculation], answer: &Answer) -> Vec<String> {
        let mut paragraphs = Vec::from_iter(self.warning(answer));
        if calculations.len() > 1 {
            let lead = if answer.citations.len() > 1 {
                Phrase::SeveralTables
            } else {
                Phrase::SeveralReadings
            };
            paragraphs.push(self.words.say(lead));
        }
        for of_one_table in calculations.chunk_by(|a, b| a.citation == b.citation) {
            let index = of_one_table.first().map_or(0, |first| first.citation);
            let sheet = answer
                .citations
                .get(index)
                .and_then(|citation| citation.heading.as_deref());
            paragraphs.extend(sheet.map(|sheet| format!("*{}*", (self.escape)(sheet))));
            paragraphs.extend(
                of_one_table
                    .iter()
                    .flat_map(|one| self.calculation(one, calculations.len() == 1)),
            );
            paragraphs.push(self.source_line(&[self.reference_to(index, answer)]));
        }
        paragraphs
    }

    pub(super) fn cannot_calculate(&self, cause: Option<&(Obstacle, Vec<Filter>)>, answer: &Answer) -> Vec<String> {
        let why = cause.and_then(|(obstacle, filters)| match obstacle {
            Obstacle::Misfit => None,
            Obstacle::NoRows => Some(self.words.naming(Phrase::NoRows, &self.conditions(filters))),
            Obstacle::OutOfRange(column, [first, last]) => {
                let range = format!("{} – {}", (self.escape)(first), (self.escape)(last));
                Some(self.words.relating(Phrase::OutOfRange, &(self.escape)(column), &range))
            }
            Obstacle::MixedUnits(column) => Some(self.words.naming(Phrase::MixedUnits, &(self.escape)(column))),
            Obstacle::AmbiguousDates(column) => Some(self.words.naming(Phrase::AmbiguousDates, &(self.escape)(column))),
        });
        let lead = [self.words.say(Phrase::CannotCalculate)]
            .into_iter()
            .chain(why)
            .join(" ");
        let file = self.words.naming(Phrase::NearestTable, &self.reference_to(0, answer));
        let address = answer
            .sources
            .first()
            .map(|source| (self.escape)(source.url.as_ref().unwrap_or(&source.path)));
        [lead, file].into_iter().chain(address).collect()
    }

    fn calculation(&self, calculation: &Calculation, is_bold: bool) -> Vec<String> {
        let Calculation { query, outcome, .. } = calculation;
        let what = [self.operation(&query.operation), self.conditions(&query.filters)]
            .into_iter()
            .filter(|part| !part.is_empty())
            .join(" ");
        let rows = self.words.relating(
            Phrase::RowsOf,
            &self.count(outcome.rows),
            &self.count(calculation.table_rows),
        );
        let bold = if is_bold { "**" } else { "" };
        let line = |line: &OutcomeLine| self.outcome_line(line, &query.operation);
        let mut paragraphs = match outcome.lines.as_slice() {
            [] if calculation.skipped > 0 => vec![],
            [] => vec![format!(
                "{bold}{what}: {}{bold} ({rows})",
                self.words.say(Phrase::NoneFits)
            )],
            [only] if only.cells.is_empty() => vec![format!("{bold}{what}: {}{bold} ({rows})", line(only))],
            [only] if outcome.all_lines == 1 => {
                vec![format!("{what} ({rows}):"), format!("{bold}{}{bold}", line(only))]
            }
            lines => vec![
                format!("{what} ({rows}):"),
                lines.iter().map(|one| format!("- {}", line(one))).join("\n"),
            ],
        };
        let shown = calculation.skipped + outcome.lines.len();
        let mut notes = Vec::new();
        notes.extend((shown < outcome.all_lines).then(|| {
            self.words
                .relating(Phrase::ShownSoFar, &self.count(shown), &self.count(outcome.all_lines))
        }));
        notes.extend(
            (matches!(query.operation, Operation::Total(_)) && outcome.all_lines > 1)
                .then(|| self.words.say(Phrase::EachUnit)),
        );
        for (column, rows) in &outcome.left_out {
            notes.push(self.words.counting(Phrase::RowsLeftOut, *rows, &(self.escape)(column)));
        }
        notes.extend(
            (calculation.total_rows > 0)
                .then(|| self.words.counting(Phrase::TotalsLeftOut, calculation.total_rows, "")),
        );
        paragraphs.extend(Some(notes.join(" ")).filter(|notes| !notes.is_empty()));
        paragraphs
    }

    fn outcome_line(&self, line: &OutcomeLine, operation: &Operation) -> String {
        let cells = line.cells.iter().map(|cell| (self.escape)(cell));
        match operation {
            Operation::Rows { columns } | Operation::Values { columns } | Operation::Ranked { columns, .. }
                if columns.len() > 1 =>
            {
                let filled = columns.iter().zip(cells).filter(|(_, cell)| !cell.is_empty());
                filled
                    .map(|(column, cell)| format!("{}: {cell}", (self.escape)(column)))
                    .join("; ")
            }
            _ => cells
                .chain(line.figure.iter().map(|figure| self.figure(figure)))
                .join(": "),
        }
    }

    fn operation(&self, operation: &Operation) -> String {
        match operation {
            Operation::Total(measure) => self.measure(measure),
            Operation::Groups { by, measure, ranking } => {
                let groups = self
                    .words
                    .relating(Phrase::GroupedBy, &self.measure(measure), &self.grouping(by));
                ranking.map_or_else(|| groups.clone(), |ranking| self.ranked(ranking, &groups))
            }
            Operation::Rows { .. } => self.words.say(Phrase::Rows),
            Operation::Values { columns } => self.words.naming(
                Phrase::ValuesOf,
                &(self.escape)(columns.first().map_or("", String::as_str)),
            ),
            Operation::Ranked { by, ranking, .. } => self.ranked(*ranking, &(self.escape)(by)),
        }
    }

    fn ranked(&self, Ranking { order, places }: Ranking, what: &str) -> String {
        let phrase = if order == Order::HighestFirst {
            Phrase::Highest
        } else {
            Phrase::Lowest
        };
        self.words.counting(phrase, places, what)
    }

    fn measure(&self, measure: &Measure) -> String {
        let Measure::Of(function, column) = measure else {
            return self.words.say(Phrase::NumberOfRows);
        };
        let phrase = match function {
            Function::Distinct => Phrase::NumberOfValues,
            Function::Sum => Phrase::SumOf,
            Function::Average => Phrase::AverageOf,
            Function::Median => Phrase::MedianOf,
            Function::Lowest => Phrase::Lowest,
            Function::Highest => Phrase::Highest,
        };
        self.words.counting(phrase, 1, &(self.escape)(column))
    }

    fn grouping(&self, Grouping { column, period }: &Grouping) -> String {
        let period = match period {
            None => "",
            Some(Period::Day) => "day",
            Some(Period::Month) => "month",
            Some(Period::Quarter) => "quarter",
            Some(Period::Year) => "year",
        };
        self.words.relating(Phrase::PeriodOf, &(self.escape)(column), period)
    }

    /// "Where …", or nothing.
    fn conditions(&self, filters: &[Filter]) -> String {
        if filters.is_empty() {
            return String::new();
        }
        let all = filters.iter().map(|filter| self.condition(filter));
        self.words.naming(
            Phrase::Where,
            &all.collect_vec().join(&format!(" {} ", self.words.say(Phrase::And))),
        )
    }

    fn condition(&self, Filter { column, test }: &Filter) -> String {
        let any_of = |texts: &[String]| {
            texts
                .iter()
                .map(|text| (self.escape)(text))
                .join(&format!(" {} ", self.words.say(Phrase::Or)))
        };
        let of_numbers = |comparison: &Comparison| match comparison {
            Comparison::Below => Phrase::IsBelow,
            Comparison::AtMost => Phrase::IsAtMost,
            Comparison::Equal => Phrase::Is,
            Comparison::AtLeast => Phrase::IsAtLeast,
            Comparison::Above => Phrase::IsAbove,
        };
        let of_dates = |comparison: &Comparison| match comparison {
            Comparison::Below => Phrase::IsBefore,
            Comparison::AtMost => Phrase::IsUntil,
            Comparison::Equal => Phrase::Is,
            Comparison::AtLeast => Phrase::IsFrom,
            Comparison::Above => Phrase::IsAfter,
        };
        let (phrase, value) = match test {
            Test::Is(texts) => (Phrase::Is, any_of(texts)),
            Test::IsNot(texts) => (Phrase::IsNot, any_of(texts)),
            Test::Contains(text) => (Phrase::Contains, (self.escape)(text)),
            Test::Blank => (Phrase::IsBlank, String::new()),
            Test::Filled => (Phrase::IsFilled, String::new()),
            // Four digits may be a year.
            Test::Number(comparison, number) if number.abs() < 10_000.0 && number.fract() == 0.0 => {
                (of_numbers(comparison), number.to_string())
            }
            Test::Number(comparison, number) => (of_numbers(comparison), self.number(&number.to_string())),
            Test::Date(comparison, date) => (of_dates(comparison), date.to_string()),
            Test::Column(comparison, other) => (of_numbers(comparison), (self.escape)(other)),
        };
        self.words.relating(phrase, &(self.escape)(column), &value)
    }

    fn figure(&self, Figure { amount, unit, decimals }: &Figure) -> String {
        let digits = self.number(&format!("{:.*}", usize::from(*decimals), amount.abs()));
        let sign = if *amount < 0.0 { "−" } else { "" };
        match unit.as_str() {
            "" | "%" => format!("{sign}{digits}{unit}"),
            "$" | "€" | "£" | "¥" | "₹" => format!("{sign}{}", self.words.relating(Phrase::Money, unit, &digits)),
            _ => format!("{sign}{digits} {}", (self.escape)(unit)),
        }
    }

    pub(super) fn count(&self, count: usize) -> String {
        self.number(&count.to_string())
    }

    /// Takes digits with a point, and gives them with the separators of the asker's language.
    fn number(&self, plain: &str) -> String {
        let (whole, fraction) = plain
            .split_once('.')
            .map_or((plain, None), |(whole, fraction)| (whole, Some(fraction)));
        let (sign, digits) = whole.split_at(usize::from(whole.starts_with('-')));
        let groups = digits
            .as_bytes()
            .rchunks(3)
            .rev()
            .map(String::from_utf8_lossy)
            .join(&self.words.say(Phrase::ThousandsSeparator));
        let fraction = fraction.map(|fraction| format!("{}{fraction}", self.words.say(Phrase::DecimalSeparator)));
        format!("{sign}{groups}{}", fraction.unwrap_or_default())
    }
}
