//! What Citewell has worked out from whole tables or documents, where no passage holds the answer. It is plain data,
//! which a front end puts into the asker's language. This is a stored format.

use citewell_core::{
    document::PartialDate,
    table::{Filter, Obstacle, Outcome, Query},
};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Report {
    /// Several if the question fits several tables, or can be read in several ways.
    Calculations(Vec<Calculation>),
    /// The citation is the table. With what stood in the way, if the question was understood.
    CannotCalculate(Option<(Obstacle, Vec<Filter>)>),
    List(DocumentList),
    /// Of the document that is cited.
    Author(Option<String>),
    /// The answer's quotations are the sides that say something. These are the names of those that don't.
    Comparison {
        silent: Vec<String>,
    },
    /// From the first document that is cited to the second.
    Changes(ChangeList),
    /// Of the document that is cited.
    NoOtherVersion,
}

impl Report {
    /// Keeps the first half of its lines, for a message that is too large.
    pub fn halve(&mut self) {
        fn halve<T>(lines: &mut Vec<T>) {
            lines.truncate(lines.len().div_ceil(2));
        }
        match self {
            Self::Calculations(all) => all.iter_mut().for_each(|one| halve(&mut one.outcome.lines)),
            Self::Changes(list) => halve(&mut list.changes),
            _ => {}
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calculation {
    /// An index in the answer's citations.
    pub citation: usize,
    pub query: Query,
    pub outcome: Outcome,
    /// How many lines earlier replies have shown.
    pub skipped: usize,
    pub table_rows: usize,
    /// Rows of the table that only add up others.
    pub total_rows: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DocumentList {
    /// One for each of the answer's citations.
    pub entries: Vec<ListEntry>,
    pub count: DocumentCount,
}

/// With older versions counted in.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum DocumentCount {
    Exactly(usize),
    AtLeast(usize),
    /// None was saved in the period that was asked about, and the list has the latest instead.
    NoneInPeriod,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ListEntry {
    pub author: Option<String>,
    pub saved: Option<PartialDate>,
    /// Its older versions, as indexes in the answer's sources.
    pub earlier: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChangeList {
    /// Those that this reply shows.
    pub changes: Vec<Change>,
    /// These three count all that were found.
    pub changed: usize,
    pub added: usize,
    pub removed: usize,
    /// Only those on the subject that was asked about were looked for.
    pub is_narrowed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub heading: Option<String>,
    pub edit: Edit,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Edit {
    Changed {
        before: Vec<Run>,
        after: Vec<Run>,
    },
    /// It is closer to the subject that was asked about than any change.
    Unchanged(String),
    Added(String),
    Removed(String),
    /// A heading that only the later version has.
    SectionAdded(String),
    SectionRemoved(String),
}

/// Some of a statement's words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub text: String,
    pub differs: bool,
}
