//! What can be asked of a table, and what comes of it. Columns go by their names. This is a stored format.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Query {
    /// A row must pass all of them.
    pub filters: Vec<Filter>,
    pub operation: Operation,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Filter {
    pub column: String,
    pub test: Test,
}

/// Text is compared without case or accents.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Test {
    /// Any of these.
    Is(Vec<String>),
    /// None of these.
    IsNot(Vec<String>),
    /// These words, each whole and in this order.
    Contains(String),
    Blank,
    Filled,
    Number(Comparison, f64),
    Date(Comparison, Date),
    /// With the number or date in another column of the same row.
    Column(Comparison, String),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Comparison {
    Below,
    AtMost,
    Equal,
    AtLeast,
    Above,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Operation {
    /// One figure for all the rows, or one for each unit.
    Total(Measure),
    /// One figure for each group.
    Groups {
        by: Grouping,
        measure: Measure,
        ranking: Option<Ranking>,
    },
    /// These columns of each row.
    Rows { columns: Vec<String> },
    /// Each distinct set of values in these columns.
    Values { columns: Vec<String> },
    /// These columns of the rows that lead in the column `by`.
    Ranked {
        columns: Vec<String>,
        by: String,
        ranking: Ranking,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Measure {
    Rows,
    Of(Function, String),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Function {
    /// How many different values there are.
    Distinct,
    Sum,
    Average,
    Median,
    Lowest,
    Highest,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grouping {
    pub column: String,
    /// For a column of dates.
    pub period: Option<Period>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Period {
    Day,
    Month,
    Quarter,
    Year,
}

/// Those that tie for the last place are all kept.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ranking {
    pub order: Order,
    pub places: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Order {
    HighestFirst,
    LowestFirst,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// Those that were asked for, of `all_lines`.
    pub lines: Vec<OutcomeLine>,
    pub all_lines: usize,
    /// How many rows went into it.
    pub rows: usize,
    /// Each column in which rows had no number, date or name and were left out, and how many.
    pub left_out: Vec<(String, usize)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OutcomeLine {
    /// A group's name, or a row's cells as they are shown.
    pub cells: Vec<String>,
    pub figure: Option<Figure>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Figure {
    pub amount: f64,
    pub unit: String,
    /// How many to show.
    pub decimals: u8,
}

/// Why a query gives nothing that could be trusted. Most name the column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Obstacle {
    /// It names a column that isn't there, or treats one as of another type.
    Misfit,
    NoRows,
    /// It asks about a period outside that of the column, which runs from the first value to the second.
    OutOfRange(String, [String; 2]),
    MixedUnits(String),
    AmbiguousDates(String),
}

impl Comparison {
    pub fn holds(self, ordering: std::cmp::Ordering) -> bool {
        match self {
            Self::Below => ordering.is_lt(),
            Self::AtMost => ordering.is_le(),
            Self::Equal => ordering.is_eq(),
            Self::AtLeast => ordering.is_ge(),
            Self::Above => ordering.is_gt(),
        }
    }
}
